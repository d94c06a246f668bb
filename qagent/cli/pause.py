"""`qagent test --pause`."""

import asyncio
import contextlib
import os
import sys
import threading

from qagent.core.run import FlowResult
from qagent.report.console import ConsoleReporter


async def enter_pressed() -> None:
    """The loop goes on meanwhile, because the page's requests and dialogs are answered from it."""
    loop = asyncio.get_running_loop()
    entered = asyncio.Event()

    def read() -> None:
        # Not through `sys.stdin`, whose lock would keep the interpreter from ending after Ctrl-C.
        with contextlib.suppress(OSError):
            os.read(sys.stdin.fileno(), 4096)
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(entered.set)

    threading.Thread(target=read, daemon=True).start()
    await entered.wait()


async def wait_for_enter(reporter: ConsoleReporter, result: FlowResult) -> None:
    with reporter.paused(result):
        await enter_pressed()
