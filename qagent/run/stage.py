"""What every walk of one command shares: the browser, the running app, the resolvers and the clock."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from qagent.browser.launch import Launcher
from qagent.browser.site import Site
from qagent.config.model import Config
from qagent.core.events import Emit
from qagent.core.flow import Flow
from qagent.core.resolver import Resolver
from qagent.core.template import credential
from qagent.run.app import App


@dataclass(frozen=True)
class Options:
    # Called only when a step has to be resolved, so that a replay imports no resolver.
    resolvers: Callable[[], Sequence[Resolver]]
    emit: Emit
    headed: bool = False
    strict: bool = False
    trace: bool = False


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


def require_values(config: Config, flows: Iterable[Flow]) -> None:
    """Name every missing secret and variable of these flows at once, before a browser opens."""
    texts = [config.app.url, *config.app.allowed_hosts, *config.browser.args, *config.browser.headers.values()]
    by_name = {flow.name: flow for flow in config.flows}
    for flow in flows:
        parent = by_name.get(flow.depends_on or "")
        inherited = parent
        while inherited and not inherited.role:
            inherited = by_name.get(inherited.depends_on or "")
        role = (inherited and inherited.role) or None if parent else flow.role
        for step in flow.steps:
            texts += step.texts()
            wanted = step.role or (flow.role if step is flow.steps[0] else None) or role
            if wanted in config.auth and (step.action == "login" or wanted != role):
                account = config.auth[wanted]
                texts += [credential(wanted, key) for key in ("username", "password") if getattr(account, key)]
                texts += [credential(wanted, "cookie")] if account.cookie and not account.password else []
            role = wanted
    config.environment.require(texts)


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
