"""One walk of a path whose last flow is under proof."""

import contextlib
import copy
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from playwright.async_api import Error

from qagent.browser.observe import observe
from qagent.browser.perform import unfrozen
from qagent.core.errors import StepError, StepFailed
from qagent.core.flow import Step
from qagent.core.moves import BaseAction, Move
from qagent.core.run import FlowResult, Status, StepResult
from qagent.core.script import ScriptStep
from qagent.core.snapshot import Snapshot
from qagent.run.heal import Healer
from qagent.run.prove_mutations import Broken, LeftOut, Mutation
from qagent.run.prove_session import MutatingSession
from qagent.run.stage import Stage
from qagent.run.walk import Leg, Walk


class _NoHealer(Healer):
    async def suggest(self, move: Move, step: ScriptStep) -> None:
        """An element that a mutant lost is not worth looking for."""


class ProofWalk(Walk):
    session: MutatingSession

    def __init__(
        self,
        stage: Stage,
        legs: Sequence[Leg],
        mutation: Mutation | None = None,
        *,
        patience: float | None = None,
        observing: bool = False,
    ) -> None:
        """`patience` caps the last flow's waits. `observing` keeps its pages, which changes its timing."""
        super().__init__(stage, legs)
        self._mutation, self._patience, self._observing = mutation, patience, observing
        self._last = legs[-1]
        if isinstance(mutation, LeftOut) and self._last.script:
            self._last.script = mutation.applied_to(self._last.script)
        # How the last flow ended, whatever became of its `after` steps.
        self.verdict: Status = "skipped"
        self._reached = -1
        # By step. The one past the last step is the last page, opened again.
        self.pages: dict[int, Snapshot] = {}

    @property
    def mutated(self) -> bool:
        if isinstance(self._mutation, Broken):
            return self._reached >= 0 and self._mutation.request in self.session.sent
        return self._mutation is not None and self._reached >= self._mutation.step

    async def _flow(self, leg: Leg) -> None:
        if leg is self.legs[0]:
            broken = self._mutation if isinstance(self._mutation, Broken) else None
            self.session = MutatingSession(self.session, broken, observing=self._observing)
            self._healer = _NoHealer(self.session, tuple, on=False)
        if leg is not self._last:
            await super()._flow(leg)
            return
        session, site = self.session, self.session.site
        if self._patience:
            usual = site.config.timeouts
            short = replace(usual, step=min(usual.step, 2 * self._patience), expect=min(usual.expect, self._patience))
            session.site = copy.copy(site)
            session.site.config = replace(site.config, timeouts=short)
        try:
            await super()._flow(leg)
        finally:
            session.site, session.step = site, None
            session.allow(None)
        self.verdict = leg.result.status
        if self._observing and self.verdict == "passed":
            await self._keep_page(self._reached + 1, afresh=True)

    async def _step(self, leg: Leg, step: Step | ScriptStep, result: StepResult, *args: Any, **options: Any) -> None:
        if leg is not self._last or not result.id.startswith("s") or not isinstance(step, ScriptStep):
            await super()._step(leg, step, result, *args, **options)
            return
        session = self.session
        session.step = self._reached = int(result.id[1:]) - 1
        if any(isinstance(move, BaseAction) for move in step.moves):
            session.last_action = self._reached
        if step.timeout and self._patience:
            step = replace(step, timeout=min(step.timeout, 2 * self._patience))
        await super()._step(leg, step, result, *args, **options)
        if self._observing:
            await self._keep_page(self._reached)

    async def _keep_page(self, index: int, *, afresh: bool = False) -> None:
        session = self.session
        texts = [text for leg in self.legs for step in leg.flow.steps for text in step.texts()]
        # A page that cannot be read costs only a suggestion.
        with contextlib.suppress(Error, StepError, StepFailed):
            async with unfrozen(session):
                if afresh:
                    # Not a reload, which would send a form again.
                    await session.goto(session.page.url)
                await session.settled()
                self.pages[index] = (await observe(session, since=0, step_texts=texts)).snapshot

    async def _keep_evidence(self, result: FlowResult, step: StepResult) -> None:
        """A mutant is meant to fail, so it leaves no screenshot and no trace."""
