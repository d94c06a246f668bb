"""Runs a file of a skill's `scripts/` for a model: an argument list, never a shell."""

import asyncio
import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from qagent.config.model import Config
from qagent.core.processes import kill_with_children
from qagent.knowledge.notes import Skill
from qagent.knowledge.secrets import secret_variables

# Far more than a model is shown, since a secret has to be whole to be redacted.
_MOST_BYTES = 200_000
_SECONDS_TO_DRAIN = 1
_INTERPRETERS = {".py": sys.executable, ".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "bash"}
# What programs need in order to start. There is no telling which of the other variables are secret.
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "PATHEXT", "USERPROFILE")


def _command(path: Path) -> list[str] | None:
    # Windows calls every file executable, and has cmd.exe read the arguments of a batch file.
    if sys.platform != "win32" and os.access(path, os.X_OK):
        with path.open("rb") as file:
            if file.read(2) == b"#!" or path.suffix not in _INTERPRETERS:
                return [str(path)]
    return [_INTERPRETERS[path.suffix], str(path)] if path.suffix in _INTERPRETERS else None


def scripts_of(skill: Skill) -> dict[str, list[str]]:
    """The command of each, by its path from the skill's folder. A link that leads out of `scripts/` is none."""
    root = skill.folder.resolve()
    folder, commands = root / "scripts", {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(root)
        if any(part.startswith(".") or part == "node_modules" for part in name.parts):
            continue
        if path.is_file() and path.resolve().is_relative_to(folder) and (command := _command(path)):
            commands[name.as_posix()] = command
    return commands


class _Listener(asyncio.SubprocessProtocol):
    """Unlike `Process`, it tells of the exit while a child that was left behind still holds the pipe."""

    def __init__(self) -> None:
        self.output = bytearray()
        self.exited, self.drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        self.output += data[: _MOST_BYTES - len(self.output)]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()


async def _happens(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


class ScriptRunner:
    def __init__(self, config: Config) -> None:
        self._seconds = config.skills.timeout
        self._redactor = config.environment.redactor()
        self._redactor.add(secret_variables(config))
        given = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self._variables = {name: value for name, value in given.items() if not self._redactor.found_in(value)}

    async def run(self, skill: Skill, argv: Sequence[str]) -> tuple[str, str]:
        """How it ended, and the start of what it printed, redacted."""
        try:
            process, listener = await asyncio.get_running_loop().subprocess_exec(
                _Listener,
                *argv,
                cwd=skill.folder,
                # Unbuffered, so that a script which runs out of time has still said how far it got.
                env=self._variables | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"},
                stdin=subprocess.DEVNULL,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return f"It could not be started: {getattr(error, 'strerror', None) or 'an argument is not text'}.", ""
        with contextlib.closing(process):
            try:
                in_time = await _happens(listener.exited, self._seconds)
            finally:
                kill_with_children(process.get_pid())
                await _happens(listener.exited, _SECONDS_TO_DRAIN)
            await _happens(listener.drained, _SECONDS_TO_DRAIN)
        ending = f"It exited with {process.get_returncode()}."
        if not in_time:
            ending = f"It was ended after {self._seconds:g}s (skills.timeout)."
        output = self._redactor.text(listener.output.decode(errors="replace"))
        # Where reading stopped, half a secret may be left.
        return ending, output[: len(output) // 2] if len(listener.output) == _MOST_BYTES else output
