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
from qagent.explore.episode import STEP_ERRORS, Episode, EpisodeSetup, Halt, logged, open_episode, visit
from qagent.explore.finding_store import FindingStore
from qagent.explore.journeys import Journey
from qagent.explore.missions.calls import Decision, decide
from qagent.explore.missions.debrief import TriedScenario
from qagent.explore.missions.mission import Mission
from qagent.explore.missions.prompt import PLANNING, SYSTEM, TRYING, Expect, task_of
from qagent.explore.missions.recall import Recall
from qagent.explore.missions.remarks import keep_remark
from qagent.explore.personas.explorer import Budget
from qagent.explore.site_map import Place, controls_of, route_of, shape_of, title_of
from qagent.resolve.model.dialogue import Dialogue

_MOST_SCENARIOS = 10
_LONGEST_TEXT = 300


class _Unanswered(Exception):
    """The model, or something that it consults, cannot be asked."""


class MissionRunner:
    def __init__(
        self,
        finding_store: FindingStore,
        setup: EpisodeSetup,
        mission: Mission,
        character: str,
        start: str,
        recall: Recall,
    ) -> None:
        """`character` says who the model is to be."""
        self._finding_store, self._setup, self._mission, self._start = finding_store, setup, mission, start
        self._name = mission.kept_as(setup.role)
        self._progress = finding_store.results.missions[mission.thread_id] = finding_store.memory.mission_progress(
            self._name
        )
        if self._progress.prompt != (prompt := finding_store.redact(mission.prompt)):
            self._progress.prompt, self._progress.waiting = prompt, []
        self._tested, self._recall = False, recall
        # In this run.
        self.tried: list[TriedScenario] = []
        config, resolvers = finding_store.context.config, finding_store.context.options.resolvers
        self._opening = [f"App: {config.app.description}"] if config.app.description else []
        self._opening += [f"You are this tester: {character}"] if character else []
        self._opening += [f"You may: {', '.join(sorted(setup.guard.allowed))}"] if setup.guard.allowed else []
        self._planning, self._trying = (
            Dialogue(resolvers.models()[-1], SYSTEM, calls, config.model.budget, resolvers.knowledge)
            for calls in (PLANNING, TRYING)
        )

    def _clipped(self, text: str) -> str:
        return " ".join(self._finding_store.redact(text).split())[:_LONGEST_TEXT]

    async def _ask(self, episode: Episode, scenario: str | None, story: list[str]) -> Decision:
        """Carries out the calls that leave the page as it is, and adds what comes of them to the story."""
        progress = self._progress
        self._chart(episode)
        await episode.show()
        about = Step(literal(scenario or progress.prompt))
        ask = Ask(about, "act", episode.page.snapshot, screenshot=partial(take_screenshot, episode.session))
        task = [
            *self._opening,
            *task_of(progress, self._finding_store.memory.worked(route_of(episode.url)), scenario, story),
        ]
        dialogue = self._trying if scenario else self._planning
        try:
            decision = await dialogue.about(episode.page, ask, task, partial(decide, episode))
        except StepError as error:
            raise _Unanswered(str(error)) from None
        known = {*progress.waiting, *(one for one, _ in progress.done)}
        progress.waiting += [one for one in dict.fromkeys(map(self._clipped, decision.scenarios)) if one not in known]
        self._finding_store.memory.keep_mission_progress(self._name, progress)
        story += [f"noted on {episode.url}: {self._clipped(note)}" for note in decision.notes]
        for query in map(self._clipped, decision.queries):
            found = await self._recall.search(query)
            story += [f"recall {query}: {self._clipped(one)}" for one in found or ["nothing was found"]]
        for text in map(self._clipped, decision.remarks):
            answer = await keep_remark(self._finding_store, episode, self._mission.thread_id, text)
            story.append(f"remark {text}: {answer}")
        return decision

    async def _plan(self, episode: Episode) -> None:
        story: list[str] = []
        while (await self._ask(episode, None, story)).queries and not self._progress.waiting:
            pass

    async def _expect(self, episode: Episode, call: Expect, checks: list[m.Check]) -> StepFailed | None:
        words = Step("verify", expect=call.sentence)
        episode.discovery.begin(words)
        check = logged(words, *[await episode.discovery.pin(one) for one in checks])
        try:
            await episode.replay([check], episode.role)
        except Hindered:
            raise
        except StepFailed as failure:
            text = f"{self._clipped(call.sentence)} ({self._clipped(call.because).rstrip('.')}). But {failure.seen}"
            # What is right depends on every step before it, so none may be cut.
            key = f"{route_of(episode.url)} {self._clipped(call.sentence)}"
            episode.suspect("unexpected", text, check, key=key, essential=len(episode.trail) + 1)
            return failure
        return None

    async def _try(self, episode: Episode, scenario: str, story: list[str]) -> str:
        """Returns its outcome."""
        by_route: dict[str, list[str]] = defaultdict(list)
        journey = None
        self._trying.begin()
        while True:
            decision, page = await self._ask(episode, scenario, story), episode.page
            try:
                for call, checks in decision.expectations:
                    so_far = Journey.of("try", scenario, episode, call.sentence)
                    failure = await self._expect(episode, call, checks)
                    story.append(f"expect {call.sentence}: " + (f"FALSE, {failure.seen}" if failure else "true"))
                    journey = journey if failure else so_far
                for place, (words, move) in enumerate(decision.acts, 1):
                    # An error made the episode look again, which numbers the elements anew.
                    if episode.page is page:
                        await episode.do(words, move, looking=place == len(decision.acts))
                        story.append(words.intent)
                        by_route[route_of(page.snapshot.url)].append(words.intent)
            except (StepFailed, Unlocatable) as error:
                story.append(f"This could not be carried out: {error}")
                await episode.look()
                continue
            if not episode.setup.guard.covers(episode.url):
                return f"It led out of the mission's scope, to {episode.url}"
            if decision.outcome is not None:
                break
        self._finding_store.results.progress.journeys += [journey] if journey else []
        for route, steps in by_route.items():
            self._finding_store.memory.note_worked(route, self._finding_store.redact(f"{scenario}: {'; '.join(steps)}"))
        return decision.outcome

    def _chart(self, episode: Episode) -> None:
        progress, source = self._finding_store.results.progress, ""
        for depth, (page, trail) in enumerate(episode.visited):
            shape = shape_of(page, controls_of(page), frozenset())
            place = Place(route_of(page.snapshot.url), shape, title_of(page), trail, depth)
            if place.key not in progress.places:
                self._finding_store.chart(progress, place, source)
            source = place.route

    async def _go_out(self, episode: Episode) -> bool:
        """Plan if nothing is waiting, and try the first scenario. Returns whether that was seen through."""
        progress, story = self._progress, list[str]()
        try:
            # Not a saved login: what an earlier scenario left in its session would not be there on replay.
            if self._setup.role:
                await episode.log_in()
            await episode.arrive((visit(self._start),))
            if not progress.waiting:
                await self._plan(episode)
            if not progress.waiting:
                return bool(progress.done)
            outcome, whole = await self._try(episode, progress.waiting[0], story), True
        except (*STEP_ERRORS, Declined) as error:
            episode.session.spoil()
            await self._finding_store.note_if_down()
            if not progress.waiting or self._finding_store.context.halted:
                raise _Unanswered(str(error)) from None
            outcome, whole = f"Not finished: {error}", isinstance(error, Halt)
        scenario, outcome = progress.waiting.pop(0), self._clipped(outcome)
        progress.done.append((scenario, outcome))
        if story:
            urls = list(dict.fromkeys(page.snapshot.url for page, _ in episode.visited))
            self.tried.append(TriedScenario(progress.prompt, scenario, list(map(self._clipped, story)), urls, outcome))
        return whole

    async def _round(self, seconds: float) -> None:
        """What was suspected before a round was cut short still counts."""
        finding_store, cut_short = self._finding_store, None
        async with finding_store.context.launcher.worker() as worker:
            async with open_episode(self._setup, worker, self._mission.persona or self._mission.thread_id) as episode:
                try:
                    async with asyncio.timeout(seconds if math.isfinite(seconds) else None):
                        self._tested |= await self._go_out(episode)
                except (TimeoutError, _Unanswered) as error:
                    cut_short = error
                    episode.session.spoil()
            finding_store.results.actions += episode.actions
            self._chart(episode)
            for suspect in episode.suspects:
                await finding_store.weigh(worker, suspect)
        finding_store.memory.keep_mission_progress(self._name, self._progress)
        if cut_short:
            raise cut_short

    async def pursue(self, share: Budget, deadline: float) -> bool:
        """Begin scenarios within the share, and end them by the deadline. Returns whether any was finished."""
        results, progress, name = self._finding_store.results, self._progress, self._mission.thread_id
        last_start, before = time.monotonic() + share.seconds, len(progress.done)
        try:
            for _ in range(_MOST_SCENARIOS):
                await self._round(deadline - time.monotonic())
                if not progress.waiting or results.actions >= share.actions or time.monotonic() > last_start:
                    break
        except TimeoutError:
            results.warnings.append(f"The mission {name} ran out of time. Give it more --minutes")
        except _Unanswered as error:
            results.errors.append(self._finding_store.redact(f"The mission {name} was broken off: {error}"))
        results.tally.append(
            f"Mission {name}: scenarios tried {len(progress.done) - before}, left {len(progress.waiting)}."
        )
        return self._tested
