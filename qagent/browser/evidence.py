"""Screenshots and traces, with the secrets taken out."""

import asyncio
import contextlib
import io
import json
import re
import tempfile
import zipfile
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from playwright.async_api import Error, Locator

from qagent.browser.session import Session
from qagent.browser.watch import SESSION_HEADERS
from qagent.config.sensitive import is_secret_header
from qagent.core.errors import FailureSpot
from qagent.core.files import write_atomically
from qagent.core.redaction import DISTINCTIVE_LENGTH, Redactor

# Settings are kept in cookies too, and a page may well show one: a time zone, an email address, a product's slug.
_WORDING = re.compile(r".*[\s@].*|(?:(?:[A-Z]?[a-z]+|\d{1,4})(?:[-_/.+:,]|$))+")
_TRACE_LOGS = (".trace", ".network", ".stacks")
# The trace viewer goes by the values of these.
_TRACE_STRUCTURE = ("type", "class", "method", "callId", "pageId", "frameId", "sha1", "_sha1", "snapshotName")
# A trace that starts late has not seen the style sheets load. It does record one that a script has touched.
_TOUCH_STYLES = """() => {
  for (const sheet of document.styleSheets) {
    try { sheet.deleteRule(sheet.insertRule('x{}', sheet.cssRules.length)); } catch {}
  }
}"""


async def note_session_cookies(session: Session) -> None:
    for cookie in await session.page.context.cookies():
        value = unquote(cookie["value"]).strip('"')
        is_wording = bool(_WORDING.fullmatch(value))
        if is_secret_header(cookie["name"]) or cookie["name"].lower().endswith("sid"):
            shortest = DISTINCTIVE_LENGTH * (2 if is_wording else 1)
        elif is_wording:
            continue
        else:
            shortest = 2 * DISTINCTIVE_LENGTH
        if len(value) >= shortest:
            session.site.conceal(dict.fromkeys((value, cookie["value"]), f"cookie {cookie['name']}"))


async def stop_loading(session: Session) -> None:
    """A page that is waiting for its next document answers no call, so it could give no evidence."""
    if session.engine == "chromium":
        devtools = await session.page.context.new_cdp_session(session.page)
        await devtools.send("Page.stopLoading")


async def showing_secrets(session: Session) -> list[Locator]:
    """Values are read out of the page and compared here, because a secret handed to a page's script is a leak."""
    redactor = session.site.redactor
    masked = []
    for frame in (frame for frame in session.page.frames if frame.url):
        fields = frame.locator("input:not([type=password]), textarea")
        values = await fields.evaluate_all("fields => fields.map(field => field.value)")
        masked += [fields.nth(index) for index, value in enumerate(values) if redactor.text(value) != value]
        text = "\n".join(await frame.locator("body").all_text_contents())
        # The text above leaves out shadow roots, so each plain secret is looked for as well.
        plain = [secret for secret in session.site.config.environment.secrets() if secret in redactor.secrets]
        masked += map(frame.get_by_text, {*redactor.found_in(text), *plain})
    return masked


async def shows_a_secret(session: Session) -> bool:
    places = await showing_secrets(session) if session.site.redactor.secrets else []
    return any(await asyncio.gather(*(place.filter(visible=True).count() for place in places)))


async def take_screenshot(session: Session, seconds: float = 5, **framing: Any) -> bytes:
    await note_session_cookies(session)
    return await session.page.screenshot(mask=await showing_secrets(session), timeout=seconds * 1000, **framing)


@contextlib.asynccontextmanager
async def _marked(session: Session, spot: FailureSpot) -> AsyncIterator[None]:
    # A check of two elements holds the other's locator, which cannot be sent to a page.
    check = spot.check and json.loads(json.dumps(spot.check, default=lambda _: None))
    # A picture with no mark is better than none.
    with contextlib.suppress(Error):
        if spot.elements:
            await spot.elements.evaluate_all("(all, check) => window.__qagent?.markSpot(all, check)", check)
        else:
            await session.page.evaluate("check => window.__qagent?.markSpot(null, check)", check)
    yield
    unmarking = (frame.evaluate("window.__qagent?.unmarkSpot()") for frame in session.page.frames if frame.url)
    await asyncio.gather(*unmarking, return_exceptions=True)


async def save_screenshot(session: Session, path: Path, spot: FailureSpot | None = None) -> None:
    """Scrolls to the `spot` and marks it."""
    async with _marked(session, spot) if spot else contextlib.nullcontext():
        write_atomically(path, await take_screenshot(session))


def _session_values(network_log: bytes) -> Iterator[tuple[str, str]]:
    for line in network_log.splitlines():
        exchange = json.loads(line).get("snapshot", {})
        for side in (exchange.get("request", {}), exchange.get("response", {})):
            yield from ((cookie["value"], f"cookie {cookie['name']}") for cookie in side.get("cookies", ()))
            for header in side.get("headers", ()):
                if header["name"].lower() in SESSION_HEADERS:
                    yield header["value"].rpartition(" ")[2], f"{header['name']} header"


def _redacted(data: Any, redactor: Redactor, key: str = "") -> Any:
    """Only texts change, so that a secret such as 1234 or "time" leaves the numbers and keys of a log alone."""
    if isinstance(data, dict):
        return {redactor.distinctive(name): _redacted(item, redactor, name) for name, item in data.items()}
    if isinstance(data, list):
        return [_redacted(item, redactor) for item in data]
    if isinstance(data, str):
        return redactor.distinctive(data) if key in _TRACE_STRUCTURE else redactor.text(data)
    return data


def _redacted_log(log: bytes, redactor: Redactor) -> bytes:
    lines = (line for line in log.splitlines() if line.strip())
    return b"\n".join(
        line if redactor.data(line) == line else json.dumps(_redacted(json.loads(line), redactor)).encode()
        for line in lines
    )


def redact_archive(source: Path, redactor: Redactor) -> bytes:
    # Here every cookie counts, which would garble the pages and reports of the flows that follow.
    redactor = Redactor(redactor.secrets)
    cleaned = io.BytesIO()
    with zipfile.ZipFile(source) as raw, zipfile.ZipFile(cleaned, "w", zipfile.ZIP_DEFLATED) as clean:
        for name in (name for name in raw.namelist() if name.endswith(".network")):
            found = _session_values(raw.read(name))
            redactor.add({value: label for value, label in found if len(value) >= DISTINCTIVE_LENGTH})
        for name in raw.namelist():
            content, is_log = raw.read(name), name.endswith(_TRACE_LOGS) and "/" not in name
            clean.writestr(name, _redacted_log(content, redactor) if is_log else redactor.data(content))
    return cleaned.getvalue()


async def save_trace(session: Session, path: Path, steps: Sequence[str]) -> None:
    """Tracing slows every step, so a walk that was not traced gets one with its steps and the page it ended on."""
    tracing = session.page.context.tracing
    if not session.tracing:
        await tracing.start(snapshots=True)
        for step in steps[:-1]:
            await tracing.group(step)
            await tracing.group_end()
        await tracing.group(steps[-1] if steps else "start")
        await session.page.evaluate(_TOUCH_STYLES)
        await tracing.group_end()
    with tempfile.TemporaryDirectory() as folder:
        await tracing.stop(path=Path(folder, "trace.zip"))
        write_atomically(path, redact_archive(Path(folder, "trace.zip"), session.site.redactor))
