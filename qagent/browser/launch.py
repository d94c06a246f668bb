"""Starts the one browser of a command."""

import asyncio
import contextlib
from typing import Any, Self
from urllib.parse import urlsplit

from playwright.async_api import Browser, Error, Playwright, async_playwright

from qagent.browser.find import find_browser
from qagent.config.model import Config
from qagent.core.errors import QAgentError


class Launcher:
    """Hands out the browser, and starts another if that one has crashed."""

    def __init__(self, config: Config, *, headed: bool = False) -> None:
        self.config = config
        self.headed = headed
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._lock = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._playwright:
            # Stopping the driver closes its browsers.
            await self._playwright.stop()

    async def browser(self) -> Browser:
        async with self._lock:
            if not (self._browser and self._browser.is_connected()):
                self._browser = await self._launch()
                await self._send_headers(self._browser)
            return self._browser

    async def _launch(self) -> Browser:
        settings = self.config.browser
        if settings.provider != "playwright-local" and (settings.url or settings.provider != "chrome-devtools"):
            raise QAgentError(f'browser.provider "{settings.provider}" is not available. Use "playwright-local".')
        path = find_browser(headed=self.headed)
        if not self._playwright:
            self._playwright = await async_playwright().start()
            self._playwright.selectors.set_test_id_attribute(settings.test_id_attribute or "data-testid")
        args = [self.config.environment.fill(arg) for arg in settings.args]
        try:
            return await self._playwright.chromium.launch(executable_path=path, headless=not self.headed, args=args)
        except Error as error:
            cause = error.message.partition("\n")[0]
            hint = "--headed needs a display" if self.headed else "check browser.args, or run: qagent doctor"
            raise QAgentError(f"The browser {path} did not start ({cause}); {hint}.") from None

    async def _send_headers(self, browser: Browser) -> None:
        """Playwright's own extra headers go to every host, and a route's follow a redirect to another one."""
        headers = {name: self.config.environment.fill(value) for name, value in self.config.browser.headers.items()}
        if not headers:
            return
        host = urlsplit(self.config.app_url).netloc.rpartition("@")[2]
        session = await browser.new_browser_cdp_session()

        async def resume(paused: dict[str, Any]) -> None:
            request = paused["request"]
            extra = headers if urlsplit(request["url"]).netloc == host else {}
            merged = [{"name": name, "value": value} for name, value in (request["headers"] | extra).items()]
            with contextlib.suppress(Error):
                await session.send("Fetch.continueRequest", {"requestId": paused["requestId"], "headers": merged})

        session.on("Fetch.requestPaused", resume)
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": f"*://{host}/*"}]})
