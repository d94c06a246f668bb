"""One run of a chain whose last flow is under proof."""

import contextlib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from playwright.async_api import Error

from qagent.browser.connect.worker import Worker
from qagent.browser.observe import observe
from qagent.browser.session import Session, unfrozen
from qagent.core.errors import StepError, StepFailed
from qagent.core.moves import BaseAction
from qagent.core.outcome import StepOutcome
from qagent.core.run import Heal, Status
from qagent.core.script import Script, ScriptStep
from qagent.core.snapshot import Snapshot
from qagent.prove.interceptor import MutatingSession
from qagent.prove.mutations import Broken, LeftOut, Mutation
from qagent.run.chain_run import ChainRun
from qagent.run.context import RunContext
from qagent.run.executors import Executor
from qagent.run.flow_run import FlowRun
from qagent.run.replay import replay_step


class _PlainReplay:
    """With no healer, since an element that a mutant lost is not worth looking for."""

    def __init__(self, session: MutatingSession, script: Script) -> None:
        self.session, self.script = session, script

    async def _replay(self, step: ScriptStep) -> StepOutcome:
        self.session.allow(step.timeout)
        return await replay_step(self.session, step)

    async def step(self, place: int, heals: list[Heal]) -> StepOutcome:
        return await self._replay(self.script.steps[place])

    async def after_step(self, place: int) -> StepOutcome:
        self.session.step = None
        return await self._replay(self.script.after[place])

    async def passed(self) -> None:
        pass


class _UnderProof(_PlainReplay):
    def __init__(self, session: MutatingSession, script: Script, patience: float | None, texts: list[str] | None):
        """With the `texts` of the flow's steps, its pages are kept."""
        super().__init__(session, script)
        self._patience, self._texts = patience, texts
        self.reached = -1
        self.pages: dict[int, Snapshot] = {}

    @contextlib.contextmanager
    def _short_waits(self) -> Iterator[None]:
        usual = self.session.timeouts
        if patience := self._patience:
            self.session.timeouts = replace(
                usual, step=min(usual.step, 2 * patience), expect=min(usual.expect, patience)
            )
        try:
            yield
        finally:
            self.session.timeouts = usual

    async def step(self, place: int, heals: list[Heal]) -> StepOutcome:
        step = self.script.steps[place]
        self.session.step = self.reached = place
        if any(isinstance(move, BaseAction) for move in step.moves):
            self.session.last_action = place
        if step.timeout and self._patience:
            step = replace(step, timeout=min(step.timeout, 2 * self._patience))
        with self._short_waits():
            outcome = await self._replay(step)
            await self._keep_page(place)
        return outcome

    async def passed(self) -> None:
        self.session.step = None
        self.session.allow(None)
        await self._keep_page(self.reached + 1, afresh=True)

    async def _keep_page(self, index: int, *, afresh: bool = False) -> None:
        session = self.session
        if self._texts is None:
            return
        # A page that cannot be read costs only a suggestion.
        with contextlib.suppress(Error, StepError, StepFailed):
            async with unfrozen(session):
                if afresh:
                    # Not a reload, which would send a form again.
                    await session.goto(session.page.url)
                await session.settled()
                self.pages[index] = (await observe(session, since=0, step_texts=self._texts)).snapshot


class MutantRun:
    session: MutatingSession

    def __init__(
        self,
        context: RunContext,
        flow_runs: Sequence[FlowRun],
        mutation: Mutation | None = None,
        *,
        patience: float | None = None,
        observing: bool = False,
    ) -> None:
        """`patience` caps the last flow's waits. `observing` keeps its pages, which changes its timing."""
        self.flow_runs = flow_runs
        self._context, self._mutation, self._patience, self._observing = context, mutation, patience, observing
        self._last = flow_runs[-1]
        self._proof: _UnderProof | None = None
        if isinstance(mutation, LeftOut) and self._last.script:
            self._last.script = mutation.applied_to(self._last.script)

    async def run(self) -> None:
        """A mutant is meant to fail, so it leaves no screenshot and no trace."""
        await ChainRun(
            self._context, self.flow_runs, new_session=self._session, executors=self._executor, keeps_evidence=False
        ).run()

    def _session(self, worker: Worker) -> Session:
        broken = self._mutation if isinstance(self._mutation, Broken) else None
        self.session = MutatingSession(self._context.site, worker, broken, observing=self._observing)
        return self.session

    def _executor(self, _: Session, flow_run: FlowRun) -> Executor:
        assert flow_run.script
        if flow_run is not self._last:
            return _PlainReplay(self.session, flow_run.script)
        texts = [text for one in self.flow_runs for step in one.flow.steps for text in step.texts()]
        self._proof = _UnderProof(self.session, flow_run.script, self._patience, texts if self._observing else None)
        return self._proof

    @property
    def verdict(self) -> Status:
        """How the last flow ended, whatever became of its `after` steps."""
        if not self._proof:
            return "skipped"
        return self._last.result.status if self._last.problem else "passed"

    @property
    def pages(self) -> dict[int, Snapshot]:
        """By step. The one past the last step is the last page, opened again."""
        return self._proof.pages if self._proof else {}

    @property
    def mutated(self) -> bool:
        reached = self._proof.reached if self._proof else -1
        if isinstance(self._mutation, Broken):
            return reached >= 0 and self._mutation.request in self.session.sent
        return self._mutation is not None and reached >= self._mutation.step
