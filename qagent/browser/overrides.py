"""What a flow changes of the world around its pages, until it ends. `runtime/spec/overrides.ts` is its twin."""

import asyncio
import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playwright.async_api import BrowserContext, Error, Page, Request, Route

from qagent.core.errors import StepError
from qagent.script.hashing import stringify
from qagent.script.page_code import route_source


@dataclass
class MockedRoute:
    method: str
    url: str
    # As `lower` gives them.
    options: dict[str, Any]
    used: bool = False

    def fits(self, request: Request) -> bool:
        return self.method in ("", request.method) and bool(re.search(route_source(self.url), request.url))

    @property
    def answer(self) -> dict[str, Any] | None:
        given = self.options
        if not given.keys() & {"status", "json", "text", "headers"}:
            return None
        is_json = "json" in given or given.get("text", "").lstrip().startswith(("{", "["))
        kind = "application/json" if is_json else "text/html" if given.get("text", "")[:1] == "<" else "text/plain"
        own = {name.lower(): value for name, value in given.get("headers", {}).items()}
        body = stringify(given["json"]) if "json" in given else given.get("text", "")
        headers = {"content-type": f"{kind}; charset=utf-8"} | own
        return {"status": given.get("status", 200), "body": body, "headers": headers}


class Overrides:
    def __init__(self, contexts: Sequence[BrowserContext]) -> None:
        """`contexts` is the session's own list, and so stays current."""
        self._contexts = contexts
        # Newest first.
        self._mocks: list[MockedRoute] = []
        self._offline = False
        self._skew: float = 0
        self._sizes: dict[Page, Any] = {}
        self._routed: set[BrowserContext] = set()
        self._answered: set[Request] = set()
        # The pages can then serve no other session.
        self.were_used = False

    def answered(self, request: Request) -> bool:
        """Whether what became of it was the flow's doing, and not the app's."""
        return request in self._answered or self._offline

    def unused_mocks(self) -> list[str]:
        return [f"{one.method} {one.url}".strip() for one in self._mocks if not one.used]

    async def _on_request(self, route: Route) -> None:
        mock = None if self._offline else next((one for one in self._mocks if one.fits(route.request)), None)
        # The page may close while a request waits here.
        with contextlib.suppress(Error):
            if mock:
                mock.used = True
                await asyncio.sleep(mock.options.get("delay", 0))
            if not mock or not (mock.answer or mock.options.get("drop")):
                await route.fallback()
                return
            self._answered.add(route.request)
            await (route.fulfill(**mock.answer) if mock.answer else route.abort("connectionreset"))

    def _script(self) -> str:
        mocks = [
            {"method": one.method, "pattern": route_source(one.url), "held": "delay" in one.options}
            for one in self._mocks
        ]
        return f"window.__qagent?.override({json.dumps({'mocks': mocks, 'skew': self._skew})})"

    async def apply(self, context: BrowserContext, now: str | None = None) -> None:
        """For the documents that are to come, and with `now` or the same script, for those that are open."""
        if self._mocks and context not in self._routed:
            self._routed.add(context)
            await context.route("**/*", self._on_request)
        await context.set_offline(self._offline)
        await context.add_init_script(self._script())
        for frame in [frame for page in context.pages for frame in page.frames if frame.url]:
            # A timer that is run may lead to another page.
            with contextlib.suppress(Error):
                await frame.evaluate(now or self._script())

    async def _changed(self, now: str | None = None) -> None:
        self.were_used = True
        for context in self._contexts:
            await self.apply(context, now)

    async def mock(self, method: str, url: str, **options: Any) -> None:
        self._mocks.insert(0, MockedRoute(method, url, options))
        await self._changed()

    async def set_offline(self, offline: bool) -> None:
        self._offline = offline
        await self._changed()

    async def set_clock(self, page: Page, time: str) -> None:
        skew = await page.evaluate("time => window.__qagent?.skewFor(time)", time)
        if skew is None:
            raise StepError(f'"{time}" is not a time. Write it as in "2031-03-04 09:00"')
        self._skew = skew
        await self._changed()

    async def advance_clock(self, seconds: float) -> None:
        self._skew += seconds * 1000
        await self._changed(f"window.__qagent?.advanceClock({seconds * 1000})")

    async def resize(self, page: Page, width: int, height: int) -> None:
        self._sizes.setdefault(page, page.viewport_size)
        await page.set_viewport_size({"width": width, "height": height})

    async def undo(self) -> None:
        sizes, self._sizes = self._sizes, {}
        for page, size in sizes.items():
            if size and not page.is_closed():
                await page.set_viewport_size(size)
        if self._mocks or self._offline or self._skew:
            self._mocks, self._offline, self._skew = [], False, 0
            await self._changed()
