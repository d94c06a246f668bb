"""Walks steps live in one real browser, for tests with too many cases to start a command for each."""

import asyncio
import contextlib
from dataclasses import dataclass, field

import msgspec

from qagent.browser.connect.launch import Launcher
from qagent.browser.observe import observe
from qagent.browser.session import Session
from qagent.browser.site import Site
from qagent.config.load import load_config
from qagent.core.errors import StepError, StepFailed
from qagent.core.flow import Step
from qagent.resolve.builtin import BuiltinResolver
from qagent.run.discover.discovery import Discovery
from qagent.run.discover.live import Live


@dataclass
class Outcome:
    verdict: str
    message: str = ""
    steps: list = field(default_factory=list)


class Walker(contextlib.AbstractContextManager):
    def __init__(self, project, **settings):
        project.write([], timeouts={"expect": 0.15}, **settings)
        self._runner = asyncio.Runner()
        self.config = load_config(project.config_path)
        self._launcher = Launcher(self.config)
        self.session = Session(Site(self.config), self._runner.run(self._launcher.take()), discovering=True)

    def __exit__(self, *_):
        self._runner.run(self._launcher.__aexit__())
        self._runner.close()

    def walk(self, path, *steps, role="", resolvers=None):
        """The verdict is passed, failed or declined."""
        return self._runner.run(self._walk(path, steps, role, resolvers or [BuiltinResolver()]))

    def snapshot(self, path):
        self.walk(path)
        return self._runner.run(observe(self.session, since=0)).snapshot

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def evaluate(self, script):
        return self._runner.run(self.session.page.evaluate(script))

    async def _walk(self, path, steps, role, resolvers):
        await self.session.switch_to(role)
        await self.session.page.context.clear_cookies()
        await self.session.goto(path)
        live, compiled = Live(Discovery(self.session), resolvers), []
        try:
            for step in steps:
                parsed = Step(step) if isinstance(step, str) else msgspec.convert(step, Step)
                compiled.append((await live.step(parsed, None)).step)
        except (StepFailed, StepError) as problem:
            return Outcome("failed" if isinstance(problem, StepFailed) else "declined", str(problem), compiled)
        return Outcome("passed", steps=compiled)
