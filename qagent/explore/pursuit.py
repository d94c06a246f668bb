"""A model on a mission: it plans scenarios and says what to do and to expect, and the browser decides."""

import asyncio
import math
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from qagent.browser.evidence import take_screenshot
from qagent.browser.locate import Unlocatable
from qagent.core import moves as m
from qagent.core.errors import StepError, StepFailed
from qagent.core.flow import Step
from qagent.core.resolver import Ask, Declined
from qagent.core.template import literal, placeholders
from qagent.explore.atlas import Place, controls_of, link_of, route_of, shape_of, title_of
from qagent.explore.camp import Camp
from qagent.explore.confirm import is_a_verdict
from qagent.explore.explorer import Budget
from qagent.explore.journeys import Journey
from qagent.explore.mission_prompt import PLANNING, SYSTEM, TRYING, Conclude, Expect, Plan, task_of
from qagent.explore.missions import Mission
from qagent.explore.outing import MISHAPS, Base, Halt, Outing, deed, named, outing, visit
from qagent.models.tools import Arguments
from qagent.resolve.dialogue import Dialogue
from qagent.resolve.fidelity import hold_to
from qagent.resolve.page import around
from qagent.resolve.proposals import Proposals
from qagent.resolve.tools import NO_REF, Act, Refused

_MOST_SCENARIOS = 10
_LONGEST_TEXT = 300


class _Unanswered(Exception):
    """The model, or something that it consults, cannot be asked."""


@dataclass
class _Decision:
    acts: list[tuple[Step, m.Action]] = field(default_factory=list)
    expectations: list[tuple[Expect, list[m.Check]]] = field(default_factory=list)
    scenarios: list[str] = field(default_factory=list)
    outcome: str | None = None


def _words_for(call: Act, move: m.Action, proposals: Proposals) -> Step:
    target = None if call.ref == NO_REF else named(proposals.node(call.ref))
    match move:
        case m.Navigate(url=url):
            return visit(url).words
        case m.Fill() | m.Select():
            return Step(call.do, field=target, value=call.value)
        case m.Press(key=key):
            return Step("press", field=target, key=key)
        case m.Drag():
            return Step("drag", target=target, to=named(proposals.node(call.onto)))
        case m.Scroll(text=text):
            return Step(f'scroll to "{text}"' if text else "scroll to the bottom")
        case m.History() | m.Settle():
            return Step("go back" if call.do == "back" else call.do)
    return Step(call.do, target=target)


def _action(trip: Outing, call: Act) -> tuple[Step, m.Action]:
    """Under the limits that the personas have."""
    guard, snapshot = trip.base.guard, trip.page.snapshot
    if call.do in ("upload", "remember"):
        raise Refused(f"A mission cannot {call.do}.")
    proposals = Proposals(trip.page, Ask(Step("explore"), "act", snapshot, before=(literal(call.value),)))
    move = proposals.action(call)
    node = None if call.ref == NO_REF else proposals.node(call.ref)
    links = (link_of(one, trip.url) for one in around(node)) if node and isinstance(move, m.Click) else ()
    link = move.url if isinstance(move, m.Navigate) else next(filter(None, links), None)
    if link is not None and not guard.covers(link):
        raise Refused(f"That leads out of the mission's scope, which is {', '.join(guard.scope)}")
    if not guard.permits(move, snapshot):
        raise Refused("That looks like it would log out, delete or pay.")
    if node and node.attributes.get("type") == "password":
        raise Refused("Passwords are left alone.")
    only_reads = link or isinstance(move, m.Hover | m.History | m.Settle | m.Scroll | m.Navigate)
    if not (guard.may_write or only_reads or (node and isinstance(move, m.Click) and guard.may_press(node))):
        raise Refused("This app may only be read: follow links, and open tabs.")
    return _words_for(call, move, proposals), move


def _checks(trip: Outing, call: Expect) -> list[m.Check]:
    """Held to the sentence, so that the report says what was checked."""
    if any(found.written != "{{unique}}" for found in placeholders([call.sentence])):
        raise Refused("The only placeholder is {{unique}}.")
    proposals = Proposals(trip.page, Ask(Step("verify", expect=call.sentence), "check", trip.page.snapshot))
    checks = [proposals.check(condition) for condition in call.all]
    hold_to(trip.page, call.sentence, checks)
    return checks


def _decide(trip: Outing, calls: list[Arguments]) -> _Decision:
    decision = _Decision()
    for call in calls:
        if isinstance(call, Act):
            decision.acts.append(_action(trip, call))
        elif isinstance(call, Expect):
            decision.expectations.append((call, _checks(trip, call)))
        elif isinstance(call, Plan):
            decision.scenarios += filter(str.strip, call.scenarios)
        elif isinstance(call, Conclude):
            decision.outcome = call.outcome
    if decision.acts and decision.expectations:
        raise Refused("Act first. Expect in your next reply, on the page that the actions lead to.")
    return decision


class Pursuit:
    def __init__(self, camp: Camp, base: Base, mission: Mission, character: str, start: str) -> None:
        """`character` says who the model is to be."""
        self._camp, self._base, self._mission, self._start = camp, base, mission, start
        self._name = f"{base.role} {mission.thread_id}"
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

    async def _ask(self, trip: Outing, scenario: str | None, story: list[str]) -> _Decision:
        thread = self._thread
        about = Step(literal(scenario or thread.prompt))
        ask = Ask(about, "act", trip.page.snapshot, screenshot=partial(take_screenshot, trip.session))
        task = [*self._opening, *task_of(thread, self._camp.memory.worked(route_of(trip.url)), scenario, story)]
        dialogue = self._trying if scenario else self._planning
        try:
            decision = await dialogue.about(trip.page, ask, task, partial(_decide, trip))
        except StepError as error:
            raise _Unanswered(str(error)) from None
        known = {*thread.waiting, *(one for one, _ in thread.done)}
        thread.waiting += [one for one in dict.fromkeys(map(self._clipped, decision.scenarios)) if one not in known]
        return decision

    async def _expect(self, trip: Outing, call: Expect, checks: list[m.Check]) -> StepFailed | None:
        words = Step("verify", expect=call.sentence)
        trip.discovery.begin(words)
        check = deed(words, *[await trip.discovery.pin(one) for one in checks])
        try:
            await trip.replay([check], trip.role)
        except StepFailed as failure:
            if not is_a_verdict(failure):
                raise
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

    async def pursue(self, budget: Budget) -> None:
        haul, thread, name = self._camp.haul, self._thread, self._mission.thread_id
        deadline, before = time.monotonic() + budget.seconds, len(thread.done)
        problem = None
        try:
            for _ in range(_MOST_SCENARIOS):
                await self._round(deadline - time.monotonic())
                if not thread.waiting or haul.actions >= budget.actions:
                    break
        except TimeoutError:
            haul.warnings.append(f"The mission {name} ran out of time. Give it more --minutes, or run it again")
        except _Unanswered as error:
            problem = self._camp.redact(f"was broken off: {error}")
        if problem or not self._tested:
            haul.errors.append(f"The mission {name} {problem or 'finished no scenario'}")
        haul.tally.append(f"Mission {name}: scenarios tried {len(thread.done) - before}, left {len(thread.waiting)}.")
