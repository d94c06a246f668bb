"""The team's own commands before and after a run."""

import asyncio
from collections.abc import Sequence

from qagent.browser.commands import run_command
from qagent.browser.site import Site
from qagent.core.errors import StepError
from qagent.core.events import Emit, Notice


class Hooks:
    def __init__(self, site: Site, emit: Emit) -> None:
        self._site = site
        self._emit = emit
        self._commands = site.config.hooks
        site.config.environment.require([*self._commands.before, *self._commands.after])
        # Whether `after` is still to be run.
        self._owed = False

    async def before(self) -> str | None:
        """Return why nothing can be tested, or None."""
        self._owed = True
        return await self._run("before", self._commands.before)

    async def after(self) -> str | None:
        """Return why it failed, or None. It runs once, and to its end even when the run is cancelled meanwhile."""
        if not self._owed:
            return None
        self._owed = False
        running = asyncio.ensure_future(self._run("after", self._commands.after))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            if problem := await running:
                self._emit(Notice(problem))
            raise

    async def _run(self, name: str, command: Sequence[str]) -> str | None:
        if not command:
            return None
        config = self._site.config
        self._emit(Notice(f"Running hooks.{name}"))
        try:
            await run_command(config, [config.environment.fill(part) for part in command], config.timeouts.flow)
        except StepError as error:
            return self._site.redactor.text(f"hooks.{name} failed: {error}")
        return None
