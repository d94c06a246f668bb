"""Explores with the personas, and no model: workers take tasks from the supervisor, and map what they reach."""

import asyncio
import contextlib
import math
import re
import time
from dataclasses import dataclass

from qagent.browser.connect.worker import Worker
from qagent.browser.locate import Unlocatable
from qagent.core import moves as m
from qagent.core.errors import QAgentError, StepFailed
from qagent.explore.episode import STEP_ERRORS, Duty, Episode, EpisodeSetup, Halt, open_episode, visit
from qagent.explore.finding_store import FindingStore
from qagent.explore.findings import Trail
from qagent.explore.forms import UNIQUE
from qagent.explore.personas.ideas import PlaceSurvey
from qagent.explore.personas.scenarios import SCENARIOS
from qagent.explore.personas.shortcuts import open_link
from qagent.explore.personas.submitting import forms_on
from qagent.explore.personas.supervisor import Supervisor
from qagent.explore.personas.task import Task, edits
from qagent.explore.site_map import Control, Place, controls_of, path_of, route_of, shape_of, title_of
from qagent.resolve.page import Page
from qagent.run.schedule import concurrency

_EXPLORING: Duty = "exploring"
_ROUGH = ("impatient", "free explorer", "accessibility")
_LEAVING_AN_ODD_PAGE = ("audit", "open_stale_link", "wander", "tab_through")
_LONGEST_TRAIL = 10
_SECONDS_FOR_A_TASK = 90
_SECONDS_BETWEEN_CHECKPOINTS = 10
_SECONDS_OF_GRACE = 10


@dataclass(frozen=True)
class Budget:
    seconds: float = 300
    actions: float = math.inf
    depth: int = 6
    breadth: int = 1


def _changed_links(controls: list[Control], before: Page) -> frozenset[str]:
    """Those that read differently after an action, such as a cart's with its count."""
    old = {one.link: one.node.name for one in controls_of(before) if one.link and not one.in_row}
    return frozenset(one.key for one in controls if old.get(one.link or "", one.node.name) != one.node.name)


class Explorer:
    def __init__(
        self,
        finding_store: FindingStore,
        setup: EpisodeSetup,
        supervisor: Supervisor,
        budget: Budget,
        *,
        checkpoint: str,
    ) -> None:
        """`checkpoint` is the name under which its progress is kept."""
        self._finding_store, self._setup, self._supervisor, self._budget = finding_store, setup, supervisor, budget
        self._context, self._memory, self._results = finding_store.context, finding_store.memory, finding_store.results
        self._progress, self._checkpoint = supervisor.progress, checkpoint
        self._duds = finding_store.memory.duds()
        self._running: list[Task] = []
        # Two edits of one record, or an edit and the replay of another, would undo each other.
        self._editing = asyncio.Lock()
        self._deadline = time.monotonic() + budget.seconds
        self._saved_at = time.monotonic()

    def _survey(self, episode: Episode, page: Page, trail: Trail, source: Place | None, before: Page | None) -> bool:
        """Put a page on the map, if it is a new place."""
        guard, url = self._setup.guard, page.snapshot.url
        controls = controls_of(page)
        changed = _changed_links(controls, before) if before and before.snapshot.url == url else frozenset()
        untouched = len(trail) == 1 or all(isinstance(one.performed.moves[-1], m.Navigate) for one in trail)
        depth = source.depth + 1 if source else 0
        place = Place(
            route_of(url), shape_of(page, controls, changed), title_of(page), trail[-1:] if untouched else trail, depth
        )
        is_midway = (
            source
            and path_of(source.route) == path_of(place.route)
            and any(UNIQUE in (one.value or "") for one in page.nodes)
        )
        if (
            is_midway
            or not guard.covers(url)
            or len(place.trail) > _LONGEST_TRAIL
            or not self._supervisor.admits(place)
        ):
            return False
        moved = before and url != before.snapshot.url and not episode.session.writes and "{{" not in url
        if moved and all(isinstance(one.performed.moves[-1], m.Click | m.Navigate) for one in trail):
            # A plain way to another address, which can be opened as it is.
            place.trail = (visit(url),)
        usable = [
            one
            for one in controls
            if (guard.covers(one.link) and depth < self._budget.depth if one.link else guard.may_press(one.node))
            and guard.permits(m.Click(m.Pick.of(one.node.ref)), page.snapshot)
            and (place.route, one.key) not in self._duds
        ]
        forms = [
            form
            for form in forms_on(episode, page)
            if (guard.may_write or form.purpose == "search")
            and (not form.submit or guard.permits(m.Click(m.Pick.of(form.submit.ref)), page.snapshot))
        ]
        survey = PlaceSurvey(place, page, usable, forms, guard, bool(self._setup.role), changed)
        offers_more = depth <= self._budget.depth and self._supervisor.plan(survey)
        if not offers_more and any(one.route == place.route for one in self._progress.places.values()):
            return False
        self._finding_store.chart(self._progress, place, source.route if source else "")
        self._progress.leads[place.key] = sorted(
            {route_of(one.link) for one in controls if one.link and guard.covers(one.link)}
        )
        return True

    def _map(self, episode: Episode, source: Place | None) -> int:
        """Returns how many places were new."""
        earlier = [None, *(page for page, _ in episode.visited)]
        visited = zip(episode.visited, earlier, strict=False)
        return sum(self._survey(episode, page, trail, source, before) for (page, trail), before in visited)

    async def _perform(self, worker: Worker, task: Task) -> None:
        place, duty = self._progress.places[task.place], None if task.scenario == "come_back" else _EXPLORING
        async with open_episode(self._setup, worker, task.persona, duty=duty) as episode:
            failure, session, ended_well = None, episode.session, False
            try:
                async with asyncio.timeout(_SECONDS_FOR_A_TASK):
                    journey = await SCENARIOS[task.scenario](episode, place, task)
                self._progress.journeys += [journey] if journey else []
                ended_well = len(session.page.context.pages) == 1
            except Halt:
                pass
            except (*STEP_ERRORS, TimeoutError) as error:
                failure = str(error).partition("\n")[0] or "it took too long"
                if not isinstance(error, StepFailed | Unlocatable):
                    session.spoil()
            session.intact = ended_well and task.scenario not in _LEAVING_AN_ODD_PAGE
            self._results.actions += episode.actions
            # Odd input and random walks end on pages that are a poor start for anything else.
            places = self._map(episode, place) if task.style == "sound" and task.persona not in _ROUGH else 0
        if task.scenario == "press":
            self._memory.note_control(place.route, task.subject, worked=not failure)
        if failure:
            await self._finding_store.note_if_down()
            self._memory.note_quirk(place.route, re.sub(r"\d+", "#", self._context.site.redactor.text(failure))[:200])
        kept = [one for one in episode.suspects if await self._finding_store.weigh(worker, one)]
        self._supervisor.reward(task, places=places, findings=sum(one.severity != "low" for one in kept))

    async def _start(self, starts: list[str]) -> None:
        async with self._context.launcher.worker() as worker:
            for start in starts:
                async with open_episode(self._setup, worker, "new user", duty=_EXPLORING) as episode:
                    try:
                        with contextlib.suppress(Halt):
                            await open_link(episode, start)
                            episode.session.intact = True
                    except STEP_ERRORS as error:
                        raise QAgentError(
                            self._context.site.redactor.text(f"{start} could not be opened: {error}")
                        ) from None
                    self._results.actions += episode.actions
                    document = episode.session.document
                    if document and 400 <= document.status < 500:
                        raise QAgentError(f"{start} answers {document.status}. Name a page of the app, or a --role.")
                    self._map(episode, None)
                for suspect in episode.suspects:
                    await self._finding_store.weigh(worker, suspect)

    @property
    def _may_go_on(self) -> bool:
        within = time.monotonic() < self._deadline and self._results.actions < self._budget.actions
        return within and not self._context.halted

    async def _work(self) -> None:
        progress = self._progress
        while self._may_go_on and (progress.waiting or self._running):
            if not progress.waiting:
                # Another worker may yet find a place.
                await asyncio.sleep(0.1)
                continue
            async with self._context.launcher.worker() as worker:
                session = self._setup.kept.get((worker, _EXPLORING))
                near = (
                    path_of(route_of(session.page.url)) if session and session.intact and not session.disturbed else ""
                )
                if task := self._supervisor.next_task(near):
                    self._running.append(task)
                    async with self._editing if edits(task) else contextlib.nullcontext():
                        await self._perform(worker, task)
                    self._running.remove(task)
            if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                self._saved_at = time.monotonic()
                self._memory.keep_checkpoint(self._checkpoint, progress)

    async def explore(self) -> None:
        progress = self._progress
        if not progress.places:
            await self._start(self._setup.guard.starts)
        workers = [asyncio.create_task(self._work()) for _ in range(concurrency(self._context.config))]
        try:
            # What is under way at the deadline gets a moment to end, and is else left for the next run.
            left = self._deadline - time.monotonic() + _SECONDS_OF_GRACE
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*workers), left if math.isfinite(left) else None)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            progress.waiting += [(task, 5) for task in self._running]
            self._memory.keep_checkpoint(self._checkpoint, progress)
