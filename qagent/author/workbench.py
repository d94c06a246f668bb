"""An open browser in which a flow's steps are taken one at a time, and whose page can be read between them."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from playwright.async_api import Error

from qagent.browser.connect.worker import Worker
from qagent.browser.errors import as_step_problem
from qagent.browser.observe import node_at, observe
from qagent.browser.session import Session, unfrozen
from qagent.browser.site import Site
from qagent.config.model import Config
from qagent.core import moves as m
from qagent.core.errors import QAgentError, StepError, StepFailed
from qagent.core.flow import Flow, Step
from qagent.core.outcome import MoveResult
from qagent.core.script import ScriptStep
from qagent.core.snapshot import Node, Snapshot
from qagent.language.say import say
from qagent.resolve.exact.naming import Naming
from qagent.resolve.page import Page
from qagent.run.context import RunContext, open_context
from qagent.run.discover.discovery import Discovery
from qagent.run.discover.live import Live
from qagent.run.options import Options
from qagent.script.store import Store


@dataclass
class Tried:
    status: Literal["passed", "failed", "error", "skipped"] = "passed"
    why: str = ""
    # The exact sentence of each move.
    reading: list[str] = field(default_factory=list)
    # The last that a move was aimed at.
    element: Node | None = None
    # The page before the step's first move.
    before: Snapshot | None = None
    acts: bool = False
    by_model: bool = False

    @property
    def went_on(self) -> bool:
        return self.status in ("passed", "skipped")


class _Narrating(Discovery):
    """Notes what each move is aimed at while that is still a node of the page."""

    tried = Tried()

    async def apply(self, moves: Sequence[m.Move], *args: object, **options: object) -> MoveResult:
        tried, snapshot = self.tried, self._observation and self._observation.snapshot
        if snapshot:
            naming = Naming(Page(snapshot, self.earlier))
            tried.reading += [said for move in moves if (said := say(move, naming)) not in tried.reading[-1:]]
            picks = [one for move in moves if isinstance(one := m.target_of(move), m.Pick)]
            tried.element, tried.before = naming.node_of(picks[-1]) if picks else None, tried.before or snapshot
        tried.acts |= any(isinstance(move, m.BaseAction) for move in moves)
        return await super().apply(moves, *args, **options)  # type: ignore[arg-type]

    async def glance(self) -> Snapshot:
        """With no wait."""
        async with unfrozen(self.session):
            self._observation = await observe(self.session, since=self._actions)
        return self._observation.snapshot

    async def node_at(self, x: float, y: float) -> Node:
        assert self._observation
        return await node_at(self.session, self._observation, x, y)


class Workbench:
    session: Session

    def __init__(self, context: RunContext, worker: Worker) -> None:
        self._context, self._worker = context, worker
        self._begun: list[Flow] = []
        self._is_open = False

    async def open(self, config: Config, first: Flow | None = None, role: str | None = None) -> None:
        """A new session at the app's URL. With `first`, it is in that flow's browser and role."""
        await self.close()
        options = self._context.options
        self.session = Session(Site(config, options.resolvers.models), self._worker, discovering=True)
        self._discovery = _Narrating(self.session)
        self._live = Live(self._discovery, options.resolvers.for_flow())
        self._is_open = True
        if first:
            self.session.emulation = first.browser
        try:
            await self.session.switch_to((first.starting_role if first else role) or "")
        except (Error, StepError) as error:
            cause = as_step_problem(error) if isinstance(error, Error) else error
            raise QAgentError(self.session.site.redactor.text(f"The app could not be opened: {cause}")) from None

    async def begin(self, flow: Flow) -> None:
        """What a model made of its steps is taken from its script, as when it is compiled again."""
        await self.session.begin_flow()
        script = Store(self.session.site.config).standing(flow).script
        remembered: Sequence[ScriptStep] = script.steps if script else ()
        self._live.resolvers = self._context.options.resolvers.for_flow(remembered)
        self._discovery.flow, self.session.watch.ignored = flow, flow.ignore
        self._begun.append(flow)

    async def take(self, step: Step, role: str | None = None, following: Step | None = None) -> Tried:
        session = self.session
        tried = self._discovery.tried = Tried()
        session.watch.forgive()
        session.allow(step.timeout)
        try:
            outcome = await self._live.step(step, step.role or role, following=following)
            session.assert_sound({})
            tried.status, tried.by_model = "passed" if outcome.happened else "skipped", outcome.step.by_model
        except (StepFailed, StepError, Error) as error:
            problem = as_step_problem(error) if isinstance(error, Error) else error
            tried.status, tried.why = "failed" if isinstance(problem, StepFailed) else "error", str(problem)
        tried.why = session.site.redactor.text(tried.why)
        return tried

    async def take_of(self, flow: Flow, place: int) -> Tried:
        following = next((one for one in flow.steps[place + 1 :] if one.action != "verify"), None)
        return await self.take(flow.steps[place], flow.role if place == 0 else None, following)

    async def walk(self, flow: Flow, count: int | None = None) -> str | None:
        """Take the first steps of a flow, or all. Says why one did not pass."""
        await self.begin(flow)
        for place in range(len(flow.steps) if count is None else count):
            if not (tried := await self.take_of(flow, place)).went_on:
                return f'"{flow.name}" stopped at step {place + 1} ({flow.steps[place].intent}): {tried.why}'
        return None

    async def look(self) -> Page:
        self.session.watch.forgive()
        self._discovery.begin(Step("wait"))
        with contextlib.suppress(StepFailed):
            return Page(await self._discovery.observe(), self._discovery.earlier)
        # It is still at work, or has just met a server error. A writer wants to see it all the same.
        return Page(await self._discovery.glance(), self._discovery.earlier)

    async def node_at(self, x: float, y: float) -> tuple[Page, Node]:
        page = Page(await self._discovery.glance(), self._discovery.earlier)
        return page, await self._discovery.node_at(x, y)

    async def close(self) -> None:
        """The `after` steps of the flows that were begun clean up, as they do in a run."""
        if not self._is_open:
            return
        self._is_open = False
        for flow in reversed([flow for flow in self._begun if flow.after]):
            await self.session.start_afresh(flow.starting_role or "")
            await self.take(Step("navigate", "/"))
            for step in flow.after:
                await self.take(step)
        self._begun = []
        await self.session.close()


@contextlib.asynccontextmanager
async def open_workbench(config: Config, options: Options) -> AsyncIterator[Workbench]:
    async with open_context(config, options) as context, context.launcher.worker() as worker:
        if context.halted:
            raise QAgentError(str(context.halted))
        bench = Workbench(context, worker)
        try:
            yield bench
        finally:
            await bench.close()
