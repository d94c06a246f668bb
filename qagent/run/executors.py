"""The ways to carry out a flow's steps: from its script, live from its words, or some of each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from qagent.browser.session import Session
from qagent.core.flow import Flow, Step
from qagent.core.moves import Locator
from qagent.core.outcome import StepOutcome
from qagent.core.run import Heal
from qagent.core.script import Script
from qagent.run.flow_run import FlowRun
from qagent.run.healer import Healer
from qagent.run.options import Options
from qagent.run.replay import replay_step

if TYPE_CHECKING:
    from qagent.run.discover.live import Live
    from qagent.run.stale import Unchanged


class Executor(Protocol):
    """Raises `StepFailed`, `StepError` or Playwright's `Error` for a step that does not pass."""

    async def step(self, place: int, heals: list[Heal]) -> StepOutcome: ...

    async def after_step(self, place: int) -> StepOutcome: ...

    async def passed(self) -> None:
        """Called when all the steps have, while their page is still open."""


class ReplayExecutor:
    def __init__(self, session: Session, script: Script, options: Options) -> None:
        self._session, self._script, self._options = session, script, options

    async def step(self, place: int, heals: list[Heal]) -> StepOutcome:
        step = self._script.steps[place]
        self._session.allow(step.timeout)
        healer = Healer(self._session, self._options.resolvers.models, heals, on=self._options.heal)
        return await replay_step(self._session, step, healer)

    async def after_step(self, place: int) -> StepOutcome:
        step = self._script.after[place]
        self._session.allow(step.timeout)
        return await replay_step(self._session, step)

    async def passed(self) -> None:
        pass


class LiveExecutor:
    def __init__(self, live: "Live", flow_run: FlowRun) -> None:
        self._live, self._flow_run = live, flow_run

    async def step(self, place: int, heals: list[Heal]) -> StepOutcome:
        flow = self._flow_run.flow
        return await self._run(flow, flow.steps[place:], flow.role if place == 0 else None)

    async def after_step(self, place: int) -> StepOutcome:
        """They start on a blank page, so the first that needs the app opens it."""
        flow = self._flow_run.flow
        on_page = [step.action not in ("request", "run", "mock") for step in flow.after]
        opens = on_page[place] and not any(on_page[:place]) and flow.after[place].action != "navigate"
        return await self._run(flow, flow.after[place:], None, from_blank=opens)

    async def _run(
        self, flow: Flow, steps: Sequence[Step], role: str | None, *, from_blank: bool = False
    ) -> StepOutcome:
        step, *later = steps
        # A step that reads a dialog may stand between the action and the answer.
        following = next((one for one in later if one.action != "verify"), None)
        self._live.session.allow(step.timeout)
        self._live.discovery.flow = flow
        self._live.cautious = flow.source == "inferred"
        return await self._live.step(step, step.role or role, from_blank=from_blank, following=following)

    async def passed(self) -> None:
        from qagent.run.discover.idle_checks import all_held

        if before := self._live.before_actions:
            self._flow_run.idle = all_held((move for step in self._flow_run.steps for move in step.moves), before)


class StaleExecutor:
    """Replays the steps that a stale script still has, and resolves the others live."""

    def __init__(self, live: "Live", flow_run: FlowRun, unchanged: "Unchanged", options: Options) -> None:
        self._live, self._flow, self._unchanged, self._options = live, flow_run.flow, unchanged, options
        self._resolving = LiveExecutor(live, flow_run)

    async def step(self, place: int, heals: list[Heal]) -> StepOutcome:
        session, step = self._live.session, self._unchanged.steps.get(place)
        role = self._flow.steps[place].role or (self._flow.role if place == 0 else None)
        if not step or (role and role != session.role):
            return await self._resolving.step(place, heals)
        session.allow(step.timeout)
        await self._live.discovery.pass_over(step)
        return await replay_step(
            session, step, Healer(session, self._options.resolvers.models, heals, on=self._options.heal)
        )

    async def after_step(self, place: int) -> StepOutcome:
        if not (step := self._unchanged.after.get(place)):
            return await self._resolving.after_step(place)
        self._live.session.allow(step.timeout)
        return await replay_step(self._live.session, step)

    async def passed(self) -> None:
        pass


class Executors:
    """Gives each flow of one session its executor. The live ones share a discovery, as they do a page."""

    def __init__(self, options: Options, avoid: Sequence[Locator] = ()) -> None:
        self._options, self._avoid = options, avoid
        self._live: Live | None = None

    def __call__(self, session: Session, flow_run: FlowRun) -> Executor:
        if flow_run.script:
            return ReplayExecutor(session, flow_run.script, self._options)
        from qagent.run.discover.discovery import Discovery
        from qagent.run.discover.live import Live

        if not self._live:
            self._live = Live(Discovery(session, self._avoid), self._options.resolvers.for_flow(flow_run.remembered))
        if flow_run.unchanged:
            return StaleExecutor(self._live, flow_run, flow_run.unchanged, self._options)
        return LiveExecutor(self._live, flow_run)
