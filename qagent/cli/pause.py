"""Waits for the person at the terminal while a browser is open."""

import asyncio
import contextlib
import os
import sys
import threading

from qagent.core.run import FlowResult
from qagent.report.console import ConsoleReporter


async def line_typed() -> str:
    """Empty at the end of the input. The loop goes on meanwhile, since the page's dialogs are answered from it."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        line = b""
        # Not through `sys.stdin`, whose lock would keep the interpreter from ending after Ctrl-C.
        with contextlib.suppress(OSError):
            line = os.read(sys.stdin.fileno(), 4096)
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    return (await lines.get()).decode(errors="replace")


async def wait_for_enter(reporter: ConsoleReporter, result: FlowResult) -> None:
    with reporter.paused(result):
        await line_typed()
