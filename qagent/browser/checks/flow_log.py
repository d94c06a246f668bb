"""What a flow's pages sent, logged and copied. `runtime/spec/flow-log.ts` is its twin."""

import asyncio
import re
from collections.abc import Iterator
from email import policy
from email.parser import BytesParser
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playwright.async_api import ConsoleMessage, Error, Request, Response, WebError

from qagent.browser.page_events import source_of
from qagent.browser.site import Site
from qagent.browser.values import first_broken, flattened, parsed
from qagent.browser.watch import READING_METHODS
from qagent.core.errors import StepError
from qagent.core.files import SHARED
from qagent.script.page_code import route_source

_MOST_MESSAGES = 1000


def _fields(request: Request) -> dict[str, str]:
    """Those of its query, and over them those of its body, be that JSON or a form."""
    kind, body = request.headers.get("content-type", ""), request.post_data_buffer or b""
    text = body.decode(errors="replace")
    data = parsed(text)
    if "multipart/form-data" in kind:
        parts = BytesParser(policy=policy.HTTP).parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).iter_parts()
        data = {
            str(part.get_param("name", header="content-disposition")): part.get_filename()
            or bytes(part.get_payload(decode=True) or b"").decode(errors="replace")
            for part in parts
        }
    elif "urlencoded" in kind and isinstance(data, str):
        data = dict(parse_qsl(text, keep_blank_values=True))
    query = dict(parse_qsl(urlsplit(request.url).query, keep_blank_values=True))
    headers = {f":header.{name}": value for name, value in request.headers.items()}
    return query | dict(flattened(data)) | headers | {":body": text}


async def _body_of(response: Response) -> str:
    try:
        return (await asyncio.wait_for(response.body(), SHARED["slowestScriptMs"] / 1000)).decode(errors="replace")
    except (Error, TimeoutError):
        raise StepError(SHARED["answerNotKept"]) from None


class FlowLog:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.clipboard = ""
        self.begin_flow()

    def begin_flow(self) -> None:
        self._actions = 0
        self._clear()

    def _clear(self) -> None:
        # Each with the number of actions that came before it.
        self._requests: dict[Request, int] = {}
        self._responses: dict[Request, Response] = {}
        self._console: list[dict[str, str]] = []
        # For each route, the number of actions when a check of it last passed.
        self._checked: dict[str, int] = {}
        self._windows: dict[str, int] = {}

    def note_action(self) -> None:
        self._actions += 1

    def note_navigation(self) -> None:
        """A flow that begins by going somewhere did not ask for the page that it was opened on."""
        if self._actions == 1:
            self._clear()

    def listeners(self) -> Iterator[tuple[Any, Any]]:
        yield from (("request", self._on_request), ("response", self._on_response))
        yield from (("console", self._on_console), ("weberror", self._on_exception))

    def _on_request(self, request: Request) -> None:
        self._requests[request] = self._actions

    def _on_response(self, response: Response) -> None:
        self._responses[response.request] = response

    def _log(self, kind: str, text: str, source: str) -> None:
        if kind == "error" or len(self._console) < _MOST_MESSAGES:
            self._console.append({"type": kind, "text": text, "source": source})

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "debug" and message.text.startswith(SHARED["clipboardMark"]):
            self.clipboard = message.text.removeprefix(SHARED["clipboardMark"])
        # That is the browser's own word on a request, and not the page's.
        elif not message.text.startswith("Failed to load resource"):
            self._log("error" if message.type == "assert" else message.type, message.text, message.location["url"])

    def _on_exception(self, event: WebError) -> None:
        self._log("error", event.error.message, source_of(event))

    def console(self, ignored: tuple[str, ...]) -> list[dict[str, str]]:
        return [
            one
            for one in self._console
            if not any(self._site.ignores(text, ignored) for text in (one["text"], one["source"]) if text)
        ][:_MOST_MESSAGES]

    def _since(self, claim: dict[str, Any]) -> int:
        """A request that an earlier step has checked is no evidence that a later action sent another."""
        route = claim["name"]
        if self._checked.get(route, self._actions) < self._actions:
            self._windows[route] = self._checked[route] + 1
        self._checked[route] = self._actions
        is_counted = "count" in claim or claim.get("quantifier") == "every"
        return self._actions if claim.get("fresh") else 0 if is_counted else self._windows.get(route, 0)

    async def _fault(self, request: Request, conditions: list[dict[str, Any]]) -> str | None:
        values = _fields(request)
        if response := self._responses.get(request):
            values[":status"] = str(response.status)
            if any(one["path"].startswith(":answer") for one in conditions):
                values |= flattened(parsed(await _body_of(response)), ":answer")
        self._site.conceal_among(values)
        broken = first_broken(values, conditions, "the request", self._site.redactor.text)
        return f"for {broken[0]}, {broken[1]}" if broken else None

    async def requests(self, claim: dict[str, Any]) -> dict[str, Any]:
        method, _, address = claim["name"].rpartition(" ")
        pattern, since, conditions = route_source(address), self._since(claim), claim.get("conditions")
        sent = [one for one, at in self._requests.items() if at >= since and "DISCONNECTED" not in (one.failure or "")]
        own = [one for one in sent if method in ("", one.method) and re.search(pattern, one.url)]
        others = [
            one for one in reversed(sent) if one.resource_type in ("fetch", "xhr") or one.method not in READING_METHODS
        ]
        return {
            "requests": [
                {"text": one.method, "fault": conditions and await self._fault(one, conditions)} for one in own
            ],
            "otherRequests": list(dict.fromkeys(f"{one.method} {urlsplit(one.url).path}" for one in others))[:5],
        }
