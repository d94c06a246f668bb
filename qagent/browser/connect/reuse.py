"""Lets a worker's next flow have the same page, with nothing left in it but static files and compiled scripts.

A new context costs a process, and its scripts are fetched and compiled again. Clearing one is much cheaper, but only
sure for one page on one origin. A context in which anything more has happened is not used again.
"""

import asyncio
import re
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error, Frame, Page, Request, Response

from qagent.core.files import SHARED

_STATIC = ("script", "stylesheet", "font", "image", "media", "manifest")
_ALWAYS_ASKED_AGAIN = re.compile(r"no-store|no-cache|max-age=0(?!\d)", re.IGNORECASE)
_FOR_EVERYBODY = re.compile(r"\b(public|immutable)\b", re.IGNORECASE)
_RESET_SECONDS = 3
# A page's process, and the driver's records of it, grow with every document.
_MOST_USES = 25


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower().removesuffix({"http": ":80", "https": ":443"}.get(parts.scheme, ""))
    return f"{parts.scheme}://{host}"


def is_challenge(response: Response) -> bool:
    """Whether the browser itself would ask a person for a name and a password."""
    schemes = response.headers.get("www-authenticate", "")
    return response.status == 401 and bool(re.search(SHARED["challenge"], schemes, re.IGNORECASE))


def _may_be_reused_unasked(response: Response) -> bool:
    """Whether the HTTP cache could answer with this and not ask the app."""
    headers = response.headers
    control = headers.get("cache-control", "")
    lasting = (
        "max-age" in control or "expires" in headers or "last-modified" in headers or response.status in (301, 308)
    )
    return lasting and response.request.method == "GET" and not _ALWAYS_ASKED_AGAIN.search(control)


async def _reset_history(devtools: CDPSession) -> None:
    """For a moment after a navigation, the browser does not count the new document as active."""
    while True:
        try:
            await devtools.send("Page.resetNavigationHistory")
            return
        except Error as error:
            if "Not attached to an active page" not in error.message:
                raise
        await asyncio.sleep(0.01)


class ReusablePage:
    def __init__(self, page: Page, app_url: str) -> None:
        self.page = page
        self._viewport = page.viewport_size
        self._origin = origin_of(app_url)
        self._devtools: CDPSession | None = None
        self._spoiled = False
        self._uses = 0
        self._cache_holds_data = False
        # Whose flow had it last.
        self.role = ""
        # A cached file that the app did not mark as everybody's may depend on who asked.
        self._cache_may_be_personal = False
        self._beacons: set[Request] = set()
        page.context.on("page", self._spoil)
        page.context.on("serviceworker", self._spoil)
        page.on("crash", self._spoil)
        page.on("download", self._spoil)
        page.on("framenavigated", self._on_navigated)
        page.on("request", self._on_request)
        page.on("response", self._on_response)

    def _spoil(self, _: object) -> None:
        self._spoiled = True

    def _on_navigated(self, frame: Frame) -> None:
        self._spoiled |= not frame.url.startswith("about:") and origin_of(frame.url) != self._origin

    def _on_request(self, request: Request) -> None:
        # It outlives its page, and its answer could set a cookie for the next flow.
        if request.resource_type == "ping":
            self._beacons.add(request)

    def _on_response(self, response: Response) -> None:
        self._beacons.discard(response.request)
        # The browser remembers what answered such a challenge, and nothing makes it forget.
        self._spoiled |= is_challenge(response)
        if not _may_be_reused_unasked(response):
            return
        control = response.headers.get("cache-control", "")
        if response.request.resource_type not in _STATIC:
            self._cache_holds_data = True
        elif "private" in control.lower():
            # Clearing the cache does not reach the copy that the page's process keeps.
            self._spoiled = True
        else:
            self._cache_may_be_personal |= not _FOR_EVERYBODY.search(control)

    def suits(self, role: str) -> bool:
        return role == self.role or not self._cache_may_be_personal

    async def reset(self) -> bool:
        """Whether the page is as a new one would be."""
        self._uses += 1
        self._spoiled |= self._uses >= _MOST_USES or self.page.viewport_size != self._viewport
        try:
            async with asyncio.timeout(_RESET_SECONDS):
                # A flow with no role may have logged in as anybody.
                if self._cache_may_be_personal and not self.role and not self._spoiled:
                    self._spoiled = bool(await self.page.context.cookies())
                return not self._spoiled and await self._clear() and not (self._spoiled or self._beacons)
        except (Error, TimeoutError):
            return False

    async def _clear(self) -> bool:
        page = self.page
        devtools = self._devtools = self._devtools or await page.context.new_cdp_session(page)
        # A blank page that the app's own page opens has the app's origin, and so can clear its session storage.
        left = asyncio.ensure_future(page.wait_for_event("framenavigated", lambda frame: frame is page.main_frame))
        try:
            if not await page.evaluate("window.__qagent?.leave()"):
                return False
            await left
        finally:
            left.cancel()
        last = "sessionStorage.clear(), (name = ''), `${origin} ${location}`"
        where, *_ = await asyncio.gather(
            devtools.send("Runtime.evaluate", {"expression": last}),
            devtools.send("Storage.clearDataForOrigin", {"origin": self._origin, "storageTypes": "all"}),
            _reset_history(devtools),
            page.context.clear_cookies(),
            page.mouse.move(-1, -1),
            *([devtools.send("Network.clearBrowserCache")] if self._cache_holds_data else []),
        )
        self._cache_holds_data = False
        return bool(where["result"].get("value") == f"{self._origin} about:blank")
