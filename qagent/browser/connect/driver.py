"""Starts Playwright's driver. It takes as long to load as QAgent does, so a command can have the two load together."""

import asyncio
import contextlib
import os
from collections.abc import Iterator

from playwright.async_api import Playwright, async_playwright

from qagent.core.files import user_cache

# Enough turns of the loop for the driver's process to be spawned.
_TURNS_TO_SPAWN = 10
_early: asyncio.Task[Playwright] | None = None


async def _start() -> Playwright:
    # Node then compiles the driver once, and not at each start. Code is run from there, so it is the user's own.
    if (cache := user_cache()).is_absolute():
        os.environ.setdefault("NODE_COMPILE_CACHE", str(cache / "node"))
    return await async_playwright().start()


async def start_driver(*, anew: bool = False) -> Playwright:
    """`anew` is for a driver that must see variables which were set since the command began."""
    global _early
    if not _early or _early.get_loop() is not asyncio.get_running_loop():
        return await _start()
    starting, _early = _early, None
    playwright = await starting
    if not anew:
        return playwright
    await playwright.stop()
    return await _start()


def new_loop() -> asyncio.AbstractEventLoop:
    """The one on which a driver is waiting, if there is one."""
    return _early.get_loop() if _early and not _early.get_loop().is_closed() else asyncio.new_event_loop()


@contextlib.contextmanager
def driver_loading() -> Iterator[None]:
    global _early
    loop = asyncio.new_event_loop()
    _early = loop.create_task(_start())
    for _ in range(_TURNS_TO_SPAWN):
        loop.run_until_complete(asyncio.sleep(0))
    try:
        yield
    finally:
        unused, _early = _early, None
        if unused and not loop.is_closed():
            with contextlib.suppress(Exception):
                loop.run_until_complete(loop.run_until_complete(unused).stop())
            loop.close()
