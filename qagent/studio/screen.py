"""The live picture of the app's page, and the pointer and keys that are passed on to it."""

import asyncio
import contextlib
from base64 import b64encode
from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct
from playwright.async_api import Error, Page

from qagent.browser.evidence import shows_a_secret, take_screenshot
from qagent.browser.session import Session

_SECONDS_A_FRAME = 0.08
# Masking changes the page, and so brings on the next frame.
_SECONDS_A_MASKED_FRAME = 0.5
_QUALITY = 80


class Input(Struct, forbid_unknown_fields=True):
    kind: Literal["move", "down", "up", "wheel", "key", "text"]
    # In the page's pixels.
    x: float = 0
    y: float = 0
    button: Literal["left", "middle", "right"] = "left"
    count: int = 1
    held: list[Literal["Alt", "ControlOrMeta", "Shift"]] = []
    by: tuple[float, float] = (0, 0)
    text: str = ""


async def pass_on(page: Page, given: Input) -> None:
    mouse, keyboard = page.mouse, page.keyboard
    if given.kind == "key":
        await keyboard.press("+".join([*given.held, given.text]))
    elif given.kind == "text":
        await (keyboard.type(given.text) if len(given.text) == 1 else keyboard.insert_text(given.text))
    else:
        await mouse.move(given.x, given.y)
    if given.kind == "wheel":
        await mouse.wheel(*given.by)
    elif given.kind in ("down", "up"):
        for key in given.held:
            await keyboard.down(key)
        await (mouse.down if given.kind == "down" else mouse.up)(button=given.button, click_count=given.count)
        for key in given.held:
            await keyboard.up(key)


class Screen:
    """It follows the session from page to page."""

    def __init__(self, session: Callable[[], Session | None], show: Callable[[dict[str, Any]], None]) -> None:
        self._session, self._show = session, show
        self._page: Page | None = None
        self._frame: bytes | None = None

    def _on_frame(self, frame: Any) -> None:
        self._frame = frame["data"]

    async def _follow(self, page: Page) -> None:
        last, self._page, self._frame = self._page, page, None
        if last and not last.is_closed():
            await last.screencast.stop()
        await page.screencast.start(on_frame=self._on_frame, quality=_QUALITY, size=page.viewport_size)

    async def _show_latest(self, session: Session) -> float:
        """Gives the seconds until the next."""
        if session.page is not self._page:
            await self._follow(session.page)
        frame, self._frame = self._frame, None
        if not frame:
            return _SECONDS_A_FRAME
        try:
            if is_masked := await shows_a_secret(session):
                frame = await take_screenshot(session, type="jpeg", quality=_QUALITY, scale="css")
        except Error:
            # The page is being replaced, and there may be no later frame.
            self._frame = self._frame or frame
            raise
        picture = {"jpeg": b64encode(frame).decode(), "url": session.site.redactor.text(session.page.url)}
        self._show(picture | {"size": session.page.viewport_size})
        return _SECONDS_A_MASKED_FRAME if is_masked else _SECONDS_A_FRAME

    async def keep_showing(self) -> None:
        while True:
            pause = _SECONDS_A_FRAME
            with contextlib.suppress(Error):
                if session := self._session():
                    pause = await self._show_latest(session)
            await asyncio.sleep(pause)
