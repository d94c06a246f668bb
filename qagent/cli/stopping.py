"""Ends a run in good order when the process is told to stop."""

import asyncio
import contextlib
import signal
from collections.abc import Coroutine
from typing import Any

from qagent.core.run import Run


def run_until_stopped(work: Coroutine[Any, Any, Run]) -> Run:
    """SIGTERM, which is how CI cancels a job, unwinds the run as Ctrl-C does: hooks run, and the app is stopped."""
    terminated = False

    async def main() -> Run:
        task = asyncio.current_task()

        def stop() -> None:
            nonlocal terminated
            if task and not terminated:
                terminated = True
                task.cancel()

        # Windows has no such handlers, and only the main thread may set one.
        with contextlib.suppress(NotImplementedError, RuntimeError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)
        return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        if not terminated:
            raise
        raise SystemExit(128 + signal.SIGTERM) from None
