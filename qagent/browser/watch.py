"""Errors that a page shows to its console and its network, whatever the flow checks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from playwright.async_api import ConsoleMessage, Request, Response, WebError

from qagent.browser.page_events import source_of
from qagent.browser.site import Site
from qagent.core.redaction import DISTINCTIVE_LENGTH
from qagent.core.run import Severity

READING_METHODS = ("GET", "HEAD", "OPTIONS")
_MOST_KEPT = 50
_LONGEST = 1000
SESSION_HEADERS = ("authorization", "proxy-authorization", "x-api-key", "x-auth-token")


@dataclass(frozen=True)
class Observed:
    severity: Severity
    text: str


class Watch:
    def __init__(self, site: Site, is_staged: Callable[[Request], bool], *, server_errors_fail: bool) -> None:
        self._is_staged = is_staged
        self._server_errors_fail = server_errors_fail
        self._site = site
        self._observed: dict[Observed, None] = {}
        # The running flow's own patterns.
        self.ignored: tuple[str, ...] = ()
        # The first error that fails the flow.
        self.fatal: Observed | None = None

    def listeners(self) -> Iterator[tuple[Any, Any]]:
        yield "response", self._note_tokens
        if self._site.config.checks.console:
            yield from (("console", self._on_console), ("weberror", self._on_exception))
        if self._site.config.checks.network:
            yield from (("response", self._on_response), ("requestfailed", self._on_failure))

    @property
    def has_news(self) -> bool:
        return bool(self._observed)

    def forgive(self) -> None:
        """For a step that is tried whatever became of the one before it."""
        self.fatal = None

    def drain(self) -> list[Observed]:
        """What was observed since the last call. It is redacted only now, when more of the session is known."""
        observed, self._observed = list(self._observed), {}
        return list(dict.fromkeys(map(self._redacted, observed)))

    def _redacted(self, observed: Observed) -> Observed:
        return Observed(observed.severity, self._site.redactor.text(observed.text)[:_LONGEST])

    def _note_tokens(self, response: Response) -> None:
        headers = response.request.headers
        tokens = {headers[name].rpartition(" ")[2]: f"{name} header" for name in SESSION_HEADERS if name in headers}
        # An app with no login yet sends "Bearer undefined".
        self._site.conceal({one: name for one, name in tokens.items() if len(one) >= 2 * DISTINCTIVE_LENGTH})

    def _note(self, severity: Severity, text: str, source: str = "") -> None:
        if any(self._site.ignores(one, self.ignored) for one in (text, source) if one):
            return
        observed = Observed(severity, text)
        if severity == "high" and self._server_errors_fail:
            self.fatal = self.fatal or self._redacted(observed)
        if severity == "high" or len(self._observed) < _MOST_KEPT:
            self._observed[observed] = None

    def _on_console(self, message: ConsoleMessage) -> None:
        # The browser logs each failed request as well, and those are reported from the network.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self._note("low", f"console error: {message.text}", message.location["url"])

    def _on_exception(self, event: WebError) -> None:
        source = source_of(event)
        foreign = source and not self._site.allows(source)
        self._note("low" if foreign else "medium", f"uncaught exception: {event.error.message}", source)

    def _on_response(self, response: Response) -> None:
        if response.status < 400 or self._is_staged(response.request):
            return
        request = response.request
        severity: Severity = "low"
        if response.status >= 500 and self._site.allows(response.url):
            severity = "high" if request.is_navigation_request() or request.method not in READING_METHODS else "medium"
        self._note(severity, f"{request.method} {response.url} answered {response.status}")

    def _on_failure(self, request: Request) -> None:
        if request.failure and "ABORTED" not in request.failure and not self._is_staged(request):
            self._note("low", f"{request.method} {request.url} failed: {request.failure}")
