"""Adds `browser.headers` to the requests for the app's host."""

import contextlib
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error

from qagent.config.model import Config


async def send_headers(config: Config, devtools: CDPSession) -> None:
    """Playwright's own extra headers go to every host, and a route's follow a redirect to another one."""
    headers = {name: config.environment.fill(value) for name, value in config.browser.headers.items()}
    host = urlsplit(config.app_url).netloc.rpartition("@")[2]

    async def resume(paused: dict[str, Any]) -> None:
        request = paused["request"]
        extra = headers if urlsplit(request["url"]).netloc == host else {}
        merged = [{"name": name, "value": value} for name, value in (request["headers"] | extra).items()]
        with contextlib.suppress(Error):
            await devtools.send("Fetch.continueRequest", {"requestId": paused["requestId"], "headers": merged})

    devtools.on("Fetch.requestPaused", resume)
    await devtools.send("Fetch.enable", {"patterns": [{"urlPattern": f"*://{host}/*"}]})
