"""What a login left in the browser, kept in memory so that another context can start from it."""

import json

from qagent.browser.checks.judge import judge
from qagent.browser.connect.reuse import origin_of
from qagent.browser.connect.worker import SavedLogin
from qagent.browser.session import Session
from qagent.core.errors import StepFailed

_READ = "[localStorage, sessionStorage].map((storage) => Object.entries(storage))"
_WRITE = """([origin, stored]) => {
  if (window !== top || location.origin !== origin) return;
  [localStorage, sessionStorage].forEach((storage, at) => stored[at].forEach((pair) => storage.setItem(...pair)));
}"""
_SECONDS_TO_LOOK_SIGNED_IN = 0.3


async def save_login(session: Session) -> SavedLogin:
    await session.ready()
    page = session.page
    return SavedLogin(page.url, await page.context.cookies(), await page.evaluate(_READ))


async def open_with_storage(session: Session, url: str, stored: list[list[list[str]]]) -> None:
    """The entries are in place before the page's own scripts run."""
    if not any(stored):
        return await session.goto(url)
    async with await session.page.add_init_script(f"({_WRITE})({json.dumps([origin_of(url), stored])})"):
        return await session.goto(url)


async def resume_login(session: Session, saved: SavedLogin) -> bool:
    """Open the page that the login led to. False when that is no longer what the app gives."""
    page = session.page
    await page.context.add_cookies(saved.cookies)
    await open_with_storage(session, saved.url, saved.stored)
    try:
        await judge(session, None, "toBeSignedIn", [], patience=_SECONDS_TO_LOOK_SIGNED_IN)
    except StepFailed:
        if session.watch.fatal:
            raise
        return False
    return page.url == saved.url
