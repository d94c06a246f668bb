"""A model on a mission: it plans scenarios and says what to do and to expect, and the browser decides."""

import asyncio
import math
import time
from collections import defaultdict
from functools import partial

from qagent.browser.evidence import take_screenshot
from qagent.browser.locate import Unlocatable
from qagent.core import moves as m
from qagent.core.errors import Hindered, StepError, StepFailed
from qagent.core.flow import Step
from qagent.core.resolver import Ask, Declined
from qagent.core.template import literal
from qagent.explore.atlas import Place, controls_of, route_of, shape_of, title_of
from qagent.explore.camp import Camp
from qagent.explore.explorer import Budget
from qagent.explore.journeys import Journey
from qagent.explore.mission_calls import Decision, decide
from qagent.explore.mission_prompt import PLANNING, SYSTEM, TRYING, Expect, task_of
from qagent.explore.missions import Mission
from qagent.explore.outing import MISHAPS, Base, Halt, Outing, deed, outing, visit
from qagent.resolve.dialogue import Dialogue

_MOST_SCENARIOS = 10
_LONGEST_TEXT = 300


class _Unanswered(Exception):
    """The model, or something that it consults, cannot be asked."""


class Pursuit:
    def __init__(self, camp: Camp, base: Base, mission: Mission, character: str, start: str) -> None:
        """`character` says who the model is to be."""
        self._camp, self._base, self._mission, self._start = camp, base, mission, start
        self._name = mission.kept_as(base.role)
        self._thread = camp.haul.threads[mission.thread_id] = camp.memory.thread(self._name)
        if self._thread.prompt != (prompt := camp.redact(mission.prompt)):
            self._thread.prompt, self._thread.waiting = prompt, []
        self._tested = False
        config, minds = camp.stage.config, camp.stage.options.minds
        self._opening = [f"App: {config.app.description}"] if config.app.description else []
        self._opening += [f"You are this tester: {character}"] if character else []
        self._opening += [f"You may: {', '.join(sorted(base.guard.allowed))}"] if base.guard.allowed else []
        self._planning, self._trying = (
            Dialogue(minds.models()[-1], SYSTEM, calls, config.model.budget, minds.shelf)
            for calls in (PLANNING, TRYING)
        )

    def _clipped(self, text: str) -> str:
        return " ".join(self._camp.redact(text).split())[:_LONGEST_TEXT]

    async def _ask(self, trip: Outing, scenario: str | None, story: list[str]) -> Decision:
        thread = self._thread
        self._chart(trip)
        await trip.show()
        about = Step(literal(scenario or thread.prompt))
        ask = Ask(about, "act", trip.page.snapshot, screenshot=partial(take_screenshot, trip.session))
        task = [*self._opening, *task_of(thread, self._camp.memory.worked(route_of(trip.url)), scenario, story)]
        dialogue = self._trying if scenario else self._planning
        try:
            decision = await dialogue.about(trip.page, ask, task, partial(decide, trip))
        except StepError as error:
            raise _Unanswered(str(error)) from None
        known = {*thread.waiting, *(one for one, _ in thread.done)}
        thread.waiting += [one for one in dict.fromkeys(map(self._clipped, decision.scenarios)) if one not in known]
        self._camp.memory.keep_thread(self._name, thread)
        return decision

    async def _expect(self, trip: Outing, call: Expect, checks: list[m.Check]) -> StepFailed | None:
        words = Step("verify", expect=call.sentence)
        trip.discovery.begin(words)
        check = deed(words, *[await trip.discovery.pin(one) for one in checks])
        try:
            await trip.replay([check], trip.role)
        except Hindered:
            raise
        except StepFailed as failure:
            text = (
                f"{self._clipped(call.sentence)}, since {self._clipped(call.because).rstrip('.')}. But {failure.seen}"
            )
            # What is right depends on every step before it, so none may be cut.
            key = f"{route_of(trip.url)} {self._clipped(call.sentence)}"
            trip.suspect("unexpected", text, check, key=key, essential=len(trip.trail) + 1)
            return failure
        return None

    async def _try(self, trip: Outing, scenario: str) -> str:
        """Returns its outcome."""
        story: list[str] = []
        by_route: dict[str, list[str]] = defaultdict(list)
        journey = None
        self._trying.begin()
        while True:
            decision, page = await self._ask(trip, scenario, story), trip.page
            try:
                for place, (words, move) in enumerate(decision.acts, 1):
                    # An error made the outing look again, which numbers the elements anew.
                    if trip.page is page:
                        await trip.do(words, move, looking=place == len(decision.acts))
                        story.append(words.intent)
                        by_route[route_of(page.snapshot.url)].append(words.intent)
                for call, checks in decision.expectations:
                    so_far = Journey.of("try", scenario, trip, call.sentence)
                    failure = await self._expect(trip, call, checks)
                    story.append(f"expect {call.sentence}: " + (f"FALSE, {failure.seen}" if failure else "true"))
                    journey = journey if failure else so_far
            except (StepFailed, Unlocatable) as error:
                story.append(f"This could not be carried out: {error}")
                await trip.look()
                continue
            if not trip.base.guard.covers(trip.url):
                return f"It led out of the mission's scope, to {trip.url}"
            if decision.outcome is not None:
                break
        self._camp.haul.progress.journeys += [journey] if journey else []
        for route, steps in by_route.items():
            self._camp.memory.note_worked(route, self._camp.redact(f"{scenario}: {'; '.join(steps)}"))
        return decision.outcome

    def _chart(self, trip: Outing) -> None:
        progress, source = self._camp.haul.progress, ""
        for depth, (page, trail) in enumerate(trip.sights):
            shape = shape_of(page, controls_of(page), frozenset())
            place = Place(route_of(page.snapshot.url), shape, title_of(page), trail, depth)
            if place.key not in progress.places:
                self._camp.chart(progress, place, source)
            source = place.route

    async def _go_out(self, trip: Outing) -> bool:
        """Plan if nothing is waiting, and try the first scenario. Returns whether that was seen through."""
        thread = self._thread
        try:
            # Not a saved login: what an earlier scenario left in its session would not be there on replay.
            if self._base.role:
                await trip.log_in()
            await trip.arrive((visit(self._start),))
            if not thread.waiting:
                await self._ask(trip, None, [])
            if not thread.waiting:
                return bool(thread.done)
            outcome, whole = await self._try(trip, thread.waiting[0]), True
        except (*MISHAPS, Declined) as error:
            trip.session.spoil()
            await self._camp.note_if_down()
            if not thread.waiting or self._camp.stage.halted:
                raise _Unanswered(str(error)) from None
            outcome, whole = f"Not finished: {error}", isinstance(error, Halt)
        thread.done.append((thread.waiting.pop(0), self._clipped(outcome)))
        return whole

    async def _round(self, seconds: float) -> None:
        """What was suspected before a round was cut short still counts."""
        camp, cut_short = self._camp, None
        async with camp.stage.launcher.seat() as seat:
            async with outing(self._base, seat, self._mission.persona or self._mission.thread_id) as trip:
                try:
                    async with asyncio.timeout(seconds if math.isfinite(seconds) else None):
                        self._tested |= await self._go_out(trip)
                except (TimeoutError, _Unanswered) as error:
                    cut_short = error
                    trip.session.spoil()
            camp.haul.actions += trip.actions
            self._chart(trip)
            for suspect in trip.suspects:
                await camp.weigh(seat, suspect)
        camp.memory.keep_thread(self._name, self._thread)
        if cut_short:
            raise cut_short

    async def pursue(self, share: Budget, deadline: float) -> bool:
        """Begin scenarios within the share, and end them by the deadline. Returns whether any was finished."""
        haul, thread, name = self._camp.haul, self._thread, self._mission.thread_id
        last_start, before = time.monotonic() + share.seconds, len(thread.done)
        try:
            for _ in range(_MOST_SCENARIOS):
                await self._round(deadline - time.monotonic())
                if not thread.waiting or haul.actions >= share.actions or time.monotonic() > last_start:
                    break
        except TimeoutError:
            haul.warnings.append(f"The mission {name} ran out of time. Give it more --minutes")
        except _Unanswered as error:
            haul.errors.append(self._camp.redact(f"The mission {name} was broken off: {error}"))
        haul.tally.append(f"Mission {name}: scenarios tried {len(thread.done) - before}, left {len(thread.waiting)}.")
        return self._tested
