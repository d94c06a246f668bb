"""A session that lists a flow's state-changing requests, and can keep one of them from the app."""

import contextlib
from collections import Counter
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import BrowserContext, Error, Request, Response, Route

from qagent.browser.connect.worker import Worker
from qagent.browser.session import Session
from qagent.browser.site import Site
from qagent.browser.watch import READING_METHODS
from qagent.prove.mutations import Broken, Sent, steady_path


class MutatingSession(Session):
    def __init__(self, site: Site, worker: Worker, broken: Broken | None, *, observing: bool) -> None:
        super().__init__(site, worker, discovering=observing)
        self._broken = broken
        # The step of the flow under proof. None during its parents and the `after` steps, which are left alone.
        self.step: int | None = None
        self.last_action = 0
        self.sent: dict[Sent, int] = {}
        self.locations: dict[Sent, str] = {}
        self.idle_navigations: set[tuple[int, int]] = set()
        self._navigations: Counter[int] = Counter()
        self._requests: dict[Request, Sent] = {}

    @property
    def _may_reuse(self) -> bool:
        return False

    async def _new_context(self, **options: Any) -> BrowserContext:
        context = await super()._new_context(**options)
        await context.route("**/*", self._on_request)
        context.on("response", self._on_response)
        return context

    async def goto(self, link: str) -> None:
        # A role's first page is opened by no action.
        if self.step is not None and self.page.url != "about:blank":
            if self.page.url.rstrip("/") == self.site.address(link).rstrip("/"):
                self.idle_navigations.add((self.step, self._navigations[self.step]))
            self._navigations[self.step] += 1
        await super().goto(link)

    def _note(self, request: Request) -> Sent | None:
        if self.step is None or request.method in READING_METHODS or request.resource_type == "ping":
            return None
        if not self.site.allows(request.url) or self.site.ignores(request.url, self.watch.ignored):
            return None
        path = steady_path(request.url, self.values["unique"])
        sent = Sent(request.method, path, sum((one.method, one.path) == (request.method, path) for one in self.sent))
        self.sent[sent], self._requests[request] = self.last_action, sent
        return sent

    def _on_response(self, response: Response) -> None:
        sent, location = self._requests.get(response.request), response.headers.get("location")
        # 307 and 308 would send the request on.
        if sent and location and response.status in (301, 302, 303):
            url = urljoin(response.url, location)
            # An address with an id would lead a mutant to what the baseline made.
            if self.site.allows(url) and "*" not in steady_path(url, self.values["unique"]):
                self.locations[sent] = url

    async def _on_request(self, route: Route) -> None:
        sent, broken = self._note(route.request), self._broken
        # The page may close while a request waits here.
        with contextlib.suppress(Error):
            if not broken or sent != broken.request:
                await route.fallback()
            elif broken.how != "swallowed":
                await route.fulfill(status=500, content_type="text/plain", body="Internal Server Error")
            elif not route.request.is_navigation_request():
                await route.fulfill(json={})
            elif broken.location:
                await route.fulfill(status=303, headers={"Location": broken.location})
            else:
                await route.fulfill(status=204)
