"""What every flow of one command shares: the browser, the running app, the resolvers and the clock."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from qagent.browser.connect.launch import Launcher
from qagent.browser.site import Site
from qagent.config.model import Config
from qagent.core.errors import EnvironmentFault, StepError
from qagent.core.events import Notice
from qagent.core.run import FlowResult
from qagent.run.app import App
from qagent.run.hooks import Hooks
from qagent.run.options import Options


@dataclass
class RunContext:
    config: Config
    options: Options
    site: Site
    launcher: Launcher
    app: App
    hooks: Hooks
    started_at: datetime = field(default_factory=lambda: datetime.now().astimezone())
    began: float = field(default_factory=time.monotonic)
    _halt: StepError | None = None
    _paused_seconds: float = 0
    _evidence: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        if pause := self.options.pause:
            self.options = replace(self.options, pause=partial(self._off_the_clock, pause))

    async def _off_the_clock(self, pause: Callable[[FlowResult], Awaitable[None]], result: FlowResult) -> None:
        began = time.monotonic()
        try:
            await pause(result)
        finally:
            self._paused_seconds += time.monotonic() - began

    @property
    def halted(self) -> StepError | None:
        """Why no further flow can be tested."""
        return self._halt

    def halt(self, reason: StepError) -> None:
        """The first reason stands."""
        self._halt = self._halt or reason

    async def halt_if_down(self) -> EnvironmentFault | None:
        if not (down := await self.app.why_down()):
            return None
        self.halt(fault := EnvironmentFault(down))
        return fault

    @property
    def time_left(self) -> float:
        return self.began + self._paused_seconds + self.config.timeouts.session - time.monotonic()

    def evidence_path(self, folder: str, name: str) -> Path:
        """A new path at each call, since a flow may be attempted many times in a run."""
        path = first = self.config.reports_folder / folder / f"{self.started_at:%Y-%m-%d-%H%M%S}-{name}"
        number = 1
        while path in self._evidence or path.exists():
            number += 1
            path = first.with_stem(f"{first.stem}-{number}")
        self._evidence.add(path)
        return path


class Resources(contextlib.AsyncExitStack):
    """The browser and the app. They last from one run to the next, until a setting that they began with changes."""

    _open: tuple[Launcher, App] | None = None
    _settings: object = None

    async def for_run(self, site: Site, options: Options) -> tuple[Launcher, App]:
        config = site.config
        settings = config.browser, config.app, config.environment.variables()
        if self._open and settings == self._settings:
            launcher, app = self._open
            await launcher.renew(config)
            app.renew(site, options.emit)
        else:
            await self.aclose()
            launcher = await self.enter_async_context(Launcher(config, headed=options.headed))
            app = await self.enter_async_context(App(site, options.emit))
            self._open, self._settings = (launcher, app), settings
        return launcher, app


@contextlib.asynccontextmanager
async def open_context(config: Config, options: Options, kept: Resources | None = None) -> AsyncIterator[RunContext]:
    """Start the browser and make sure of the app, at the same time. Then run the `before` hook.

    With `kept`, the two stay open afterwards.
    """
    site = Site(config, options.resolvers.models)
    hooks = Hooks(site, options.emit)
    async with Resources() as own:
        launcher, app = await (kept or own).for_run(site, options)
        context = RunContext(config, options, site, launcher, app, hooks)
        checking = asyncio.ensure_future(app.ensure_up())
        try:
            launcher.give_back(await launcher.take())
            down = await checking
        finally:
            checking.cancel()
        try:
            if obstacle := down or await hooks.before():
                context.halt(EnvironmentFault(obstacle))
            yield context
        finally:
            # Only a run that was cut short gets here with the hook still owed, and it has no record to say this in.
            if problem := await hooks.after():
                options.emit(Notice(problem))
            await options.resolvers.close()
