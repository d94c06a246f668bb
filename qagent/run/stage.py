"""What every walk of one command shares: the browser, the running app, the resolvers and the clock."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from qagent.browser.launch import Launcher
from qagent.browser.site import Site
from qagent.config.model import Config
from qagent.core.events import Emit
from qagent.core.resolver import Resolver
from qagent.core.run import FlowResult, Usage
from qagent.run.app import App


@dataclass(frozen=True)
class Options:
    # Called once for each walk that has a step to resolve, so that a replay imports no resolver.
    resolvers: Callable[[], Sequence[Resolver]]
    emit: Emit
    headed: bool = False
    strict: bool = False
    trace: bool = False
    # Awaited at a step that did not pass, while its page is still open.
    pause: Callable[[FlowResult], Awaitable[None]] | None = None
    # What the resolvers' models have been asked.
    usage: Usage = field(default_factory=Usage)


@dataclass
class Stage:
    config: Config
    options: Options
    site: Site
    launcher: Launcher
    app: App
    started_at: datetime = field(default_factory=lambda: datetime.now().astimezone())
    began: float = field(default_factory=time.monotonic)
    # Why no further flow can be tested.
    halted: str | None = None

    @property
    def time_left(self) -> float:
        return self.began + self.config.timeouts.session - time.monotonic()

    def evidence_path(self, folder: str, name: str) -> Path:
        return self.config.reports_folder / folder / f"{self.started_at:%Y-%m-%d-%H%M%S}-{name}"


@contextlib.asynccontextmanager
async def open_stage(config: Config, options: Options) -> AsyncIterator[Stage]:
    """Start the browser and make sure of the app, at the same time."""
    site = Site(config)
    async with Launcher(config, headed=options.headed) as launcher, App(site, options.emit) as app:
        stage = Stage(config, options, site, launcher, app)
        checking = asyncio.ensure_future(app.ensure_up())
        try:
            await launcher.browser()
            stage.halted = await checking
        finally:
            checking.cancel()
        yield stage
