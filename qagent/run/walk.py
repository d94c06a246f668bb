"""Walks one path of flows in one session, by script or live, and says how each flow ended."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from playwright.async_api import Error

from qagent.browser.evidence import note_session_cookies, save_screenshot, save_trace, stop_loading
from qagent.browser.perform import as_step_problem, unfrozen
from qagent.browser.seat import Seat
from qagent.browser.session import Session
from qagent.core.errors import ElementNotFound, NotPlaced, QAgentError, StepError, StepFailed
from qagent.core.events import StepStarted
from qagent.core.flow import Flow, Step
from qagent.core.moves import Locator
from qagent.core.run import FlowResult, StepResult
from qagent.core.script import Script, ScriptStep
from qagent.run.heal import Healer
from qagent.run.logins import LoginShare
from qagent.run.replay import replay_step
from qagent.run.stage import Stage

if TYPE_CHECKING:
    from qagent.browser.recorder import Recorder
    from qagent.run.live import Live

_EVIDENCE_SECONDS = 10
_SHARED_LOGIN = 'it went on with the login of an earlier flow. If it needs a session of its own, set "fresh_login"'


@dataclass
class Leg:
    """One flow of a path. With no script it is walked live."""

    flow: Flow
    id: str
    script: Script | None = None
    # The steps of the flow's last script, which a live walk tries before it pays a model.
    remembered: Sequence[ScriptStep] = ()
    result: FlowResult = field(init=False)
    # What a live walk compiled to, or what a replay performed.
    steps: list[ScriptStep] = field(default_factory=list)
    after: list[ScriptStep] = field(default_factory=list)
    # Its checks all held before its actions.
    idle: bool = False
    # The locator that ended a replay by matching nothing, or too much.
    lost: Locator | None = None

    @property
    def cleanups(self) -> Sequence[Step | ScriptStep]:
        return self.script.after if self.script else self.flow.after

    def __post_init__(self) -> None:
        flow = self.flow
        steps: Sequence[Step | ScriptStep] = (self.script or flow).steps
        self.result = FlowResult(
            self.id, flow.name, flow.role, flow.source, flow.reasoning, mode="script" if self.script else "live"
        )
        self.result.steps = [StepResult(f"s{n}", step.intent, judge=step.judge) for n, step in enumerate(steps, 1)]
        cleanups = enumerate(self.cleanups, 1)
        self.result.steps += [StepResult(f"a{n}", f"after: {step.intent}", judge=step.judge) for n, step in cleanups]


class Walk:
    def __init__(
        self,
        stage: Stage,
        legs: Sequence[Leg],
        avoid: Sequence[Locator] = (),
        recorder: "Recorder | None" = None,
        share: LoginShare | None = None,
    ) -> None:
        self.share = share
        self.stage = stage
        self.legs = legs
        self.avoid = avoid
        self.recorder = recorder
        self.redact = stage.site.redactor.text
        self.lost_browser = False
        self._live: Live | None = None

    async def run(self) -> None:
        """Fill in each leg's result. Nothing that the app or the browser does makes this raise."""
        stage = self.stage
        for leg in self.legs:
            for step in leg.result.steps:
                step.intent = self.redact(step.intent)
        if stage.time_left <= 0:
            stage.halted = stage.halted or f"the run reached timeouts.session ({stage.config.timeouts.session:g}s)"
        try:
            seat = None if stage.halted else await stage.launcher.take()
        except QAgentError as error:
            stage.halted, seat = str(error), None
        if not seat:
            for leg in self.legs:
                leg.result.status, leg.result.observation = "error", stage.halted
            return
        try:
            await self._run_at(seat)
        finally:
            self.lost_browser = not seat.browser.is_connected()
            stage.launcher.give_back(seat)

    async def _run_at(self, seat: Seat) -> None:
        stage = self.stage
        discovering = any(not leg.script for leg in self.legs)
        self.session = Session(stage.site, seat, discovering=discovering, tracing=stage.options.trace)
        self.session.recorder = self.recorder
        self._healer = Healer(self.session, stage.options.minds.models, on=stage.options.heal)
        begun: list[Leg] = []
        try:
            for leg in self.legs:
                if begun and begun[-1].result.status != "passed":
                    leg.result.observation = f'its parent "{begun[-1].flow.name}" did not pass'
                    continue
                begun.append(leg)
                leg.result.unique = self.session.values["unique"]
                await self._flow(leg)
        finally:
            for leg in reversed(begun):
                await self._clean_up(leg)
            if self.recorder and self.legs[-1].result.status == "passed":
                await self.recorder.finish(self.session.values.values())
            sound = all(leg.result.status == "passed" for leg in self.legs)
            if self.share and sound:
                self.share.hand_on(self.session)
            await self.session.close(sound=sound)

    async def _clean_up(self, leg: Leg) -> None:
        """Each `after` step is tried, whatever became of the flow and of the steps before it."""
        steps = leg.cleanups
        if not steps:
            return
        results = [one for one in leg.result.steps if one.id.startswith("a")]
        await self.session.start_afresh(leg.flow.starting_role or "")
        self.session.watch.ignored = leg.flow.ignore
        blank = True
        for step, result in zip(steps, results, strict=True):
            on_page = isinstance(step, Step) and step.action not in ("request", "run")
            try:
                async with asyncio.timeout(self.stage.config.timeouts.flow):
                    opening = blank and isinstance(step, Step) and on_page and step.action != "navigate"
                    await self._step(leg, step, result, leg.after, from_blank=opening)
                    async with unfrozen(self.session):
                        await self.session.ready()
            except (TimeoutError, Error, StepFailed, StepError) as problem:
                await self._note_cookies()
                cause = as_step_problem(problem) if isinstance(problem, Error) else problem
                result.status, result.observation = "error", self.redact(str(cause) or "timeouts.flow ran out")
                leg.result.status = "error" if leg.result.status == "passed" else leg.result.status
                self.session.watch.grave = None
            blank = blank and not on_page

    async def _flow(self, leg: Leg) -> None:
        result, began = leg.result, time.monotonic()
        timeouts = self.stage.config.timeouts
        limit = min(timeouts.flow, self.stage.time_left)
        written: Sequence[Step | ScriptStep] = (leg.script or leg.flow).steps
        steps = result.steps[: len(written)]
        self.session.watch.ignored = leg.flow.ignore
        current = steps[0]
        try:
            async with asyncio.timeout(limit):
                if not self.session.started:
                    await self._start(leg)
                for place, (step, current) in enumerate(zip(written, steps, strict=True)):
                    if self.share and leg is self.legs[0] and place == self.share.place:
                        await self._shared_login(self.share, leg, step, current)
                    else:
                        await self._step(leg, step, current, leg.steps)
                async with unfrozen(self.session):
                    await self.session.ready()
            result.status = "passed"
            self._note_lessons(leg)
        except TimeoutError:
            name = "flow" if limit == timeouts.flow else "session"
            await self._end(leg, current, StepError(f"timeouts.{name} ({getattr(timeouts, name):g}s) ran out"))
        except Error as error:
            await self._end(leg, current, as_step_problem(error))
        except (StepFailed, StepError) as problem:
            await self._end(leg, current, problem)
        await self._note_observed(result, current)
        result.duration = round(time.monotonic() - began, 3)
        await self._keep_evidence(result, current)
        if result.status != "passed" and self.stage.options.pause and not self.stage.halted:
            await self.stage.options.pause(result)

    async def _start(self, leg: Leg) -> None:
        role, share = leg.flow.starting_role, self.share
        resuming = share and leg.script and not share.place and share.has_saved(self.session, role, leg.script.steps)
        await self.session.switch_to(role or "", opening=not resuming)

    async def _shared_login(self, share: LoginShare, leg: Leg, step: Step | ScriptStep, result: StepResult) -> None:
        role, began = leg.flow.starting_role, time.monotonic()
        if leg.script and await share.resume(self.session, role, leg.script.steps):
            leg.steps.append(leg.script.steps[share.place])
            result.status, result.observation = "passed", "went on with this worker's earlier login"
            result.duration = round(time.monotonic() - began, 3)
            await self._note_observed(leg.result, result)
            return
        await self._step(leg, step, result, leg.steps)
        # Each script has to take a login that needed healing, or it would not be mended.
        if not any(one.heals for one in leg.result.steps):
            await share.save(self.session, role, leg.steps)

    def _note_lessons(self, leg: Leg) -> None:
        """A heal stands only now that the rest of its flow has passed."""
        if leg.script and any(step.heals for step in leg.result.steps):
            self.stage.options.healed[leg.flow.name] = replace(leg.script, steps=tuple(leg.steps))
        if not leg.script and self._live and self._live.before_actions:
            from qagent.run.idle_checks import all_held

            leg.idle = all_held((move for step in leg.steps for move in step.moves), self._live.before_actions)

    async def _step(
        self,
        leg: Leg,
        step: Step | ScriptStep,
        result: StepResult,
        compiled: list[ScriptStep],
        *,
        from_blank: bool = False,
    ) -> None:
        self.stage.options.emit(StepStarted(leg.flow.name, result.intent))
        began = time.monotonic()
        self.session.allow(step.timeout)
        try:
            if isinstance(step, ScriptStep):
                performed = await replay_step(self.session, step, self._healer if compiled is leg.steps else None)
                compiled.append(performed or step)
                happened = bool(performed)
            else:
                role = step.role or (leg.flow.role if result.id == "s1" else None)
                later = (leg.flow.steps if compiled is leg.steps else leg.flow.after)[int(result.id[1:]) :]
                # A step that reads a dialog may stand between the action and the answer.
                following = next((one for one in later if one.action != "verify"), None)
                live = self._live_driver(leg)
                step = await live.step(step, role, from_blank=from_blank, following=following)
                compiled.append(step)
                happened = not live.left_out
        finally:
            result.duration = round(time.monotonic() - began, 3)
            result.heals, self._healer.heals = self._healer.heals, []
        result.status = "passed" if happened else "skipped"
        opinion = self.session.opinion if step.judge else None
        result.observation = opinion if happened else "optional, and the page gave no occasion for it"
        result.interpreted = step.interpreted and self.redact(step.interpreted)
        await self._note_observed(leg.result, result)

    def _live_driver(self, leg: Leg) -> "Live":
        from qagent.resolve.remembered import Remembered
        from qagent.run.discovery import Discovery
        from qagent.run.live import Live

        if not self._live:
            remembered = [Remembered(leg.remembered)] if any(step.by_model for step in leg.remembered) else []
            self._live = Live(Discovery(self.session, self.avoid), [*remembered, *self.stage.options.minds.resolvers()])
        self._live.cautious = leg.flow.source == "inferred"
        return self._live

    async def _end(self, leg: Leg, step: StepResult, problem: StepFailed | StepError) -> None:
        if down := await self.stage.app.why_down():
            self.stage.halted = down
            problem = StepError(down)
        elif not self.session.seat.browser.is_connected():
            problem = StepError("the browser crashed or was closed")
        await self._note_cookies()
        leg.result.status = step.status = "failed" if isinstance(problem, StepFailed) else "error"
        step.observation = self.redact(str(problem))
        if leg.flow.source == "inferred" and isinstance(problem, NotPlaced):
            leg.result.status = step.status = "skipped"
            leg.result.observation = f'"{step.intent}" could not be resolved: {step.observation}'
        if isinstance(problem, StepFailed):
            step.expected, step.seen = self.redact(problem.expected), self.redact(problem.seen)
            step.severity = "critical" if step.intent.endswith("login") else "high"
            if self.share and self.share.resumed:
                leg.result.warnings.append(_SHARED_LOGIN)
        if isinstance(problem, ElementNotFound):
            leg.lost, step.lost = problem.locator, True

    async def _note_cookies(self) -> None:
        with contextlib.suppress(Error, TimeoutError):
            if self.session.started:
                await asyncio.wait_for(note_session_cookies(self.session), _EVIDENCE_SECONDS)

    async def _note_observed(self, result: FlowResult, step: StepResult) -> None:
        if self.session.watch.has_news:
            await self._note_cookies()
        for observed in self.session.watch.drain():
            noted = sum(other.id.startswith(f"{step.id}.") for other in result.steps)
            issue = StepResult(f"{step.id}.{noted + 1}", observed.text.partition("\n")[0][:100], "issue", "observed")
            issue.observation, issue.severity = observed.text, observed.severity
            result.steps.insert(result.steps.index(step) + noted + 1, issue)

    async def _keep_evidence(self, result: FlowResult, step: StepResult) -> None:
        stage, passed = self.stage, result.status == "passed"
        checks = stage.config.checks
        if not self.session.started or stage.halted:
            return
        # A crashed or frozen page has none to give, and that changes no verdict.
        with contextlib.suppress(Error, TimeoutError, OSError):
            async with asyncio.timeout(_EVIDENCE_SECONDS):
                if not passed:
                    await stop_loading(self.session)
                if checks.screenshot_on_pass if passed else checks.screenshot_on_fail:
                    path = stage.evidence_path("screenshots", f"{result.id}-{step.id}.png")
                    await save_screenshot(self.session, path)
                    step.screenshot = self._shown(path)
                if not passed:
                    path = stage.evidence_path("traces", f"{result.id}.zip")
                    walked = [one.intent for one in result.steps if one.status not in ("skipped", "issue")]
                    await save_trace(self.session, path, walked)
                    result.trace = self._shown(path)

    def _shown(self, path: Path) -> str:
        return path.relative_to(self.stage.config.folder).as_posix()
