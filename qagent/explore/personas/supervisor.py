"""Keeps the map and what is left to try, and gives the budget to the personas and areas that are paying off."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from msgspec import Struct, field

from qagent.explore.journeys import Journey
from qagent.explore.personas.ideas import PERSONAS, Idea, PlaceSurvey
from qagent.explore.personas.task import Task
from qagent.explore.site_map import Place, area_of, label_of, path_of, route_of

# Beyond these, a route or a list is taken to go on for ever with more of the same.
_PLACES_PER_ROUTE = 25
_SIBLINGS_FOLLOWED = 3
_LINKS_CHECKED = 12
_NEW_PLACE, _NEW_FINDING = 1, 6
# For a task on the page that a worker has open, which saves getting there.
_AT_HAND = 1.5
_MORE_OF_THE_SAME = 0.15


class Progress(Struct):
    """All that a stopped run needs in order to go on."""

    places: dict[str, Place] = field(default_factory=dict)
    waiting: list[tuple[Task, float]] = field(default_factory=list)
    planned: set[tuple[str, str]] = field(default_factory=set)
    checked_links: set[str] = field(default_factory=set)
    # The routes that each place links to.
    leads: dict[str, list[str]] = field(default_factory=dict)
    journeys: list[Journey] = field(default_factory=list)
    tried: dict[str, int] = field(default_factory=dict)

    def absorb(self, other: "Progress") -> None:
        """Take over what another has come to, and not what it has left to do."""
        self.places |= other.places
        self.leads |= other.leads
        self.journeys += other.journeys
        self.tried = dict(Counter(self.tried) + Counter(other.tried))


def _like(task: Task) -> tuple[str, ...]:
    """The same button on another page is often the same code, and one more audit finds the same rules broken."""
    is_particular = task.scenario in ("follow", "press", "sort", "rename") or (task.scenario, task.style) == (
        "submit",
        "sound",
    )
    return (task.scenario, task.style, task.subject if is_particular else "")


class Supervisor:
    def __init__(
        self, progress: Progress, home: str, breadth: int, risk: Callable[[str], float], only: str = ""
    ) -> None:
        """`breadth` multiplies how many of a kind are looked at. With `only`, other personas just follow links."""
        self._only = only
        self.progress = progress
        self._home, self._breadth, self._risk = home, breadth, risk
        # By persona and by area.
        self._gains: Counter[str] = Counter()
        self._tries: Counter[str] = Counter()
        # By the path above them, the records that have been visited of those that a name tells apart.
        self._families: dict[str, set[str]] = {}
        # How often the like of each task has been tried, on any page.
        self._likes: Counter[tuple[str, ...]] = Counter()

    def admits(self, place: Place) -> bool:
        alike = sum(other.route == place.route for other in self.progress.places.values())
        return place.key not in self.progress.places and alike < _PLACES_PER_ROUTE * self._breadth

    def _adjusted(self, idea: Idea) -> Idea | None:
        if idea.scenario == "check_links":
            links = [link for link in idea.subject.split() if link not in self.progress.checked_links]
            links = links[:: max(1, -(-len(links) // (_LINKS_CHECKED * self._breadth)))]
            self.progress.checked_links.update(links)
            return idea._replace(subject=" ".join(links)) if links else None
        return idea

    def _note_families(self, survey: PlaceSurvey) -> None:
        """Records that are told apart by a name, such as /wiki/Tea, differ no more than those with an id."""
        links = [one for one in survey.controls if one.link]
        # Where no list is recognised, a label that many links share still shows that they lead to records.
        labels = Counter(label_of(one.node) for one in links)
        of_records = (one for one in links if one.in_row or labels[label_of(one.node)] > _SIBLINGS_FOLLOWED)
        paths = {path_of(route_of(one.link or "")).rstrip("/") for one in of_records}
        for parent, count in Counter(path.rpartition("/")[0] for path in paths).items():
            if count > 2 * _SIBLINGS_FOLLOWED and parent != self._home.rstrip("/"):
                self._families.setdefault(f"{parent}/", set())

    def _memberships(self, route: str) -> Iterator[tuple[set[str], str]]:
        for parent, visited in self._families.items():
            if route.startswith(parent) and (name := re.split(r"[/?]", route.removeprefix(parent))[0]):
                yield visited, name

    def _route_of(self, task: Task) -> str:
        return task.subject if task.scenario == "follow" else self.progress.places[task.place].route

    def plan(self, survey: PlaceSurvey) -> bool:
        """Returns whether the place offers anything new."""
        progress, before = self.progress, len(self.progress.waiting)
        self._note_families(survey)
        for persona, ideas in PERSONAS.items():
            for idea in (one for one in ideas(survey) if self._only in ("", persona) or one.scenario == "follow"):
                if (idea.scenario, idea.once) not in progress.planned and (kept := self._adjusted(idea)):
                    progress.planned.add((idea.scenario, idea.once))
                    progress.checked_links.update([idea.subject] if idea.scenario == "follow" else ())
                    task = Task(persona, kept.scenario, survey.place.key, kept.subject, kept.style, kept.label)
                    progress.waiting.append((task, kept.worth))
        return len(progress.waiting) > before

    def _accounts(self, task: Task) -> tuple[str, str]:
        return task.persona, f"area {area_of(self._route_of(task), self._home)}"

    def _promise(self, entry: tuple[Task, float], near: str) -> float:
        task, worth = entry
        place = self.progress.places[task.place]
        for account in self._accounts(task):
            # What has not been tried yet is given the benefit of the doubt.
            worth *= ((self._gains[account] + 8) / (self._tries[account] + 8)) ** 0.5
        route, enough = self._route_of(task), _SIBLINGS_FOLLOWED * self._breadth
        if any(name not in visited and len(visited) >= enough for visited, name in self._memberships(route)):
            worth *= _MORE_OF_THE_SAME
        worth *= (_AT_HAND if path_of(place.route) == near else 1) / (1 + 0.4 * self._likes[_like(task)])
        return worth * self._risk(route) / (1 + 0.03 * place.visits + 0.15 * place.depth + 0.15 * len(place.trail))

    def next_task(self, near: str) -> Task | None:
        """`near` is the path of the page that the worker is on."""
        if not (waiting := self.progress.waiting):
            return None
        waiting.remove(best := max(waiting, key=lambda entry: self._promise(entry, near)))
        task = best[0]
        self.progress.places[task.place].visits += task.scenario != "follow"
        self.progress.tried[task.persona] = self.progress.tried.get(task.persona, 0) + 1
        self._likes[_like(task)] += 1
        for visited, name in self._memberships(self._route_of(task)):
            if len(visited) < _SIBLINGS_FOLLOWED * self._breadth:
                visited.add(name)
        self._tries.update(self._accounts(task))
        return task

    def reward(self, task: Task, *, places: int, findings: int) -> None:
        for account in self._accounts(task):
            self._gains[account] += _NEW_PLACE * min(places, 1) + _NEW_FINDING * min(findings, 1)
