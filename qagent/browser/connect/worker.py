"""One worker's place at a browser."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict
from playwright.async_api import Browser, BrowserContext, Page

from qagent.browser.connect.headers import send_headers
from qagent.browser.connect.reuse import ReusablePage
from qagent.config.model import Config


@dataclass(frozen=True, repr=False)
class SavedLogin:
    """What a login left in the browser."""

    url: str
    cookies: list[Any]
    # The entries of local storage, and those of session storage.
    stored: list[list[list[str]]]


class Worker:
    def __init__(self, config: Config, browser: Browser, device: dict[str, Any]) -> None:
        self.browser = browser
        # Clearing a page takes Chromium's own protocol.
        self.can_reuse = config.browser.engine == "chromium"
        self.spare: ReusablePage | None = None
        self.logins: dict[Hashable, SavedLogin] = {}
        self._config = config
        self._device = device

    async def new_context(self, **options: Any) -> BrowserContext:
        settings, fill = self._config.browser, self._config.environment.fill
        size = {"viewport": asdict(settings.viewport)} if settings.viewport else {}
        emulation: dict[str, Any] = self._device | size | options
        return await self.browser.new_context(
            **emulation,
            locale=fill(settings.locale),
            timezone_id=settings.timezone and fill(settings.timezone),
            ignore_https_errors=settings.ignore_https_errors,
        )

    async def new_page(self, context: BrowserContext) -> Page:
        page = await context.new_page()
        # In a person's own browser, headers set for the whole of it would reach their tabs too.
        if self._config.browser.headers and self._config.browser.attaches:
            await send_headers(self._config, await context.new_cdp_session(page))
        return page
