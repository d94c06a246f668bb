"""Compares a page with its baseline. `runtime/spec/pictures.ts` is its twin."""

import asyncio
import sys
import time
from base64 import b64decode, b64encode
from collections.abc import Sequence
from pathlib import Path

from playwright.async_api import Locator

from qagent.browser.evidence import showing_secrets
from qagent.browser.session import Session
from qagent.config.model import Config
from qagent.core.errors import ElementNotFound, PictureDiffers, StepError
from qagent.script.page_code import picture_code

_RETRY_SECONDS = 0.2


def baseline_path(config: Config, file: str, engine: str) -> Path:
    """Each system draws text in its own way, and so has its own."""
    return config.scripts_folder / f"{file}.{engine}-{sys.platform}.png"


async def _take(session: Session, place: Locator | None, masks: Sequence[Locator]) -> bytes:
    hidden = [*masks, *await showing_secrets(session)]
    if not place:
        return await session.page.screenshot(full_page=True, mask=hidden, animations="disabled", scale="css")
    if (count := await place.count()) != 1:
        raise ElementNotFound("one element to take a picture of", f"its locator matches {count}")
    return await place.screenshot(mask=hidden, animations="disabled", scale="css")


async def _difference(session: Session, baseline: bytes, seen: bytes, tolerance: float) -> dict[str, str] | None:
    if seen == baseline:
        return None
    given = [b64encode(baseline).decode(), b64encode(seen).decode(), tolerance]
    found: dict[str, str] | None = await session.page.evaluate(picture_code(), given)
    return found


async def keep_baseline(
    session: Session, file: str, *, place: Locator | None = None, masks: Sequence[Locator] = (), tolerance: float = 0
) -> None:
    """While compiling, for one that is not there yet or is to be replaced."""
    site, path = session.site, baseline_path(session.site.config, file, session.engine)
    if site.new_baselines is None or path in site.new_baselines or (path.is_file() and not site.replaces_baselines):
        return
    await session.certain()
    deadline = time.monotonic() + session.timeouts.expect
    last = await _take(session, place, masks)
    while True:
        await asyncio.sleep(_RETRY_SECONDS)
        now = await _take(session, place, masks)
        if not await _difference(session, last, now, tolerance):
            site.new_baselines[path] = now
            return
        if time.monotonic() > deadline:
            raise StepError("the picture keeps changing. Leave out what moves, as in: except for the Clock section")
        last = now


async def looks_like(
    session: Session, file: str, *, place: Locator | None = None, masks: Sequence[Locator] = (), tolerance: float = 0
) -> None:
    config = session.site.config
    path = baseline_path(config, file, session.engine)
    baseline = (session.site.new_baselines or {}).get(path) or (path.read_bytes() if path.is_file() else b"")
    if not baseline.startswith(b"\x89PNG"):
        name = path.relative_to(config.folder).as_posix()
        if baseline:
            raise StepError(f"{name} is not a PNG picture. Restore it from git, or run: qagent compile --force")
        raise StepError(f"there is no baseline {name}. On this kind of system, run: qagent compile")
    deadline = time.monotonic() + session.timeouts.expect
    while found := await _difference(session, baseline, seen := await _take(session, place, masks), tolerance):
        if time.monotonic() > deadline:
            marked = {"difference": b64decode(found["difference"])} if "difference" in found else {}
            pictures = {"expected": baseline, "seen": seen} | marked
            raise PictureDiffers(f"it to look like {path.name}", found["seen"], path, pictures)
        await asyncio.sleep(_RETRY_SECONDS)
