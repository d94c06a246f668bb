"""Runs the team's own commands: an argument list, never a shell."""

import asyncio
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from qagent.browser.site import redactor_for
from qagent.config.model import Config
from qagent.core.errors import StepError
from qagent.core.files import SHARED
from qagent.core.processes import kill_with_children

_TAIL = 600


def on_windows(argv: Sequence[str], variables: Mapping[str, str]) -> list[str]:
    """Windows finds only an .exe by its bare name, and has cmd.exe read the arguments of a batch file."""
    program, *arguments = argv
    named = {name.upper(): value for name, value in variables.items()}
    endings = named.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    folders = [] if re.search(r"[\\/.]", program) else filter(None, named.get("PATH", "").split(";"))
    paths = (Path(folder, program + ending) for folder in folders for ending in endings)
    found = str(next((path for path in paths if path.is_file()), program))
    if found.lower().endswith((".cmd", ".bat")) and re.search(SHARED["batchSyntax"], "".join(arguments)):
        raise ValueError('it is a batch file, whose arguments cannot hold any of & | < > ^ % ! " or a line break')
    return [found, *arguments]


async def run_command(config: Config, argv: Sequence[str], seconds: float) -> str:
    """Return what it printed. A command that fails says nothing about the app, so that is a `StepError`."""
    redact = redactor_for(config).text
    variables = os.environ | config.environment.variables()
    try:
        process = await asyncio.create_subprocess_exec(
            *(on_windows(argv, variables) if sys.platform == "win32" else argv),
            cwd=config.folder,
            env=variables,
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
            kill_with_children(process.pid)
            await process.wait()
    if process.returncode:
        said = redact((output + errors).decode(errors="replace"))[-_TAIL:].strip()
        raise StepError(redact(f"{argv[0]} exited with {process.returncode}") + (said and f": {said}"))
    return output.decode(errors="replace")
