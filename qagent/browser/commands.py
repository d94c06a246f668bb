"""Runs the team's own commands: an argument list, never a shell."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Sequence

from qagent.browser.site import redactor_for
from qagent.config.model import Config
from qagent.core.errors import StepError

_TAIL = 600


async def run_command(config: Config, argv: Sequence[str], seconds: float) -> str:
    """Return what it printed. A command that fails says nothing about the app, so that is a `StepError`."""
    redact = redactor_for(config).text
    try:
        process = await asyncio.create_subprocess_exec(
            *argv,
            cwd=config.folder,
            env=os.environ | config.environment.variables(),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise StepError(redact(f"{argv[0]} could not be started: {getattr(error, 'strerror', error)}")) from None
    try:
        output, errors = await asyncio.wait_for(process.communicate(), seconds)
    except TimeoutError:
        raise StepError(redact(f"{argv[0]} had not ended after {seconds:g}s")) from None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    if process.returncode:
        said = redact((output + errors).decode(errors="replace"))[-_TAIL:].strip()
        raise StepError(redact(f"{argv[0]} exited with {process.returncode}") + (said and f": {said}"))
    return output.decode(errors="replace")
