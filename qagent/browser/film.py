"""Films one flow, for `--video`."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from playwright.async_api import Error, Page

from qagent.browser.evidence import note_session_cookies, shows_a_secret
from qagent.browser.session import Session


class Film:
    """It is of the page that the flow was on last."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium encodes this itself. The other needs Playwright's ffmpeg.
        self.ending = "mp4" if session.engine == "chromium" else "webm"
        self._file = Path(self._folder.name, f"film.{self.ending}")
        self._page: Page | None = None
        # Why there is none to keep.
        self.obstacle: str | None = None

    async def _stop(self) -> None:
        with contextlib.suppress(Error):
            if self._page:
                await self._page.screencast.stop()

    async def follow(self) -> None:
        """Before each step, and after the last."""
        page = self._session.page
        with contextlib.suppress(Error):
            await note_session_cookies(self._session)
            if await shows_a_secret(self._session):
                self.obstacle = "the page showed a secret"
        if page is not self._page and not self.obstacle:
            await self._stop()
            self._page = page
            try:
                await page.screencast.start(path=self._file, size=page.viewport_size)
            except Error as error:
                self.obstacle = error.message.partition("\n")[0]

    async def end(self, path: Path | None) -> bool:
        """Whether it was kept at the path."""
        with self._folder:
            await self._stop()
            if not path or self.obstacle or not self._file.is_file():
                return False
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self._file, path)
            return True
