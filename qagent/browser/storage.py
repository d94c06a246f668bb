"""Sets and reads what the browser keeps for a page. `runtime/spec/overrides.ts` has its twins."""

from urllib.parse import urlsplit

from playwright.async_api import Page

from qagent.browser.connect.reuse import origin_of
from qagent.browser.session import Session
from qagent.core.errors import StepError

_STORE = """([kind, name, value]) =>
  name === null ? window[kind].clear()
  : value === null ? window[kind].removeItem(name) : window[kind].setItem(name, value)
"""


async def cookie_values(page: Page, name: str | None) -> list[str]:
    """Whatever their paths, so that one which is kept for another part of the app is not taken to be gone."""
    host = f".{urlsplit(page.url).hostname}"
    cookies = await page.context.cookies()
    return [
        one["value"]
        for one in cookies
        if name in (None, one["name"]) and host.endswith(f".{one['domain'].lstrip('.')}")
    ]


async def store(session: Session, kind: str, name: str | None, value: str | None) -> None:
    page = session.page
    if kind == "clipboard":
        session.log.clipboard = value or ""
    elif not session.site.allows(page.url):
        raise StepError("no page of the app is open, and cookies and storage belong to one. Navigate first")
    elif kind != "cookie":
        await page.evaluate(_STORE, [kind, name, value])
    elif name is None or value is None:
        await page.context.clear_cookies(name=name)
    else:
        await page.context.add_cookies([{"name": name, "value": value, "url": origin_of(page.url)}])
