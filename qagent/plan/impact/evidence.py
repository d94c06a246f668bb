"""The recordings of all flows, turned round: from a file or a mark to the flows that touched it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from qagent.core.touched import Source, Touched, mark

# A set of flows is a number with one bit for each, so that a union costs the same however many there are.
Flows = int


class Match(NamedTuple):
    flows: Flows
    line: int | None
    match: str


@dataclass
class Served:
    path: str
    flows: Flows = 0
    sources: dict[Source, Flows] = field(default_factory=dict)


def members(flows: Flows) -> Iterator[int]:
    while flows:
        lowest = flows & -flows
        yield lowest.bit_length() - 1
        flows ^= lowest


def is_idle(source: Source, lines: range) -> bool:
    spans = (span.partition("-") for span in source.idle.split())
    return any(int(first) <= lines[0] and lines[-1] <= int(last) for first, _, last in spans)


def _tail(path: str) -> str:
    return "/".join(path.strip("/").split("/")[-2:])


class Evidence:
    def __init__(self) -> None:
        self._served: dict[str, Served] = {}
        self._by_tail: dict[str, list[Served]] = defaultdict(list)
        self._folders: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._marks: dict[str, Flows] = defaultdict(int)
        self.recorded: Flows = 0
        # By the path of each file that a server ran or opened.
        self.server: dict[str, dict[Source, Flows]] = {}
        # The flows whose server was followed.
        self.followed: Flows = 0

    def add(self, flow: Flows, touched: Touched) -> None:
        self.recorded |= flow
        self.followed |= flow if touched.server else 0
        for path, source in touched.server.items():
            sources = self.server.setdefault(path, {})
            sources[source] = sources.get(source, 0) | flow
        for one in touched.marks.split():
            self._marks[one] |= flow
        for path in touched.routes:
            self._entry(path + "index.html" if path.endswith("/") else path).flows |= flow
        for path in touched.requests:
            self._entry(path).flows |= flow
            folder, name = posixpath.split(path)
            self._folders[_tail(folder), posixpath.splitext(name)[1]].add(name)
        for path, source in touched.sources.items():
            served = self._entry(path)
            served.flows |= flow
            served.sources[source] = served.sources.get(source, 0) | flow

    def _entry(self, path: str) -> Served:
        if path not in self._served:
            served = self._served[path] = Served(path)
            self._by_tail[_tail(path)].append(served)
        return self._served[path]

    def served_as(self, path: str) -> list[Served]:
        """What has the file's name and its folder's name. At the top of a repository, that is the top of the site."""
        return self._by_tail.get(_tail(path), [])

    def at_top(self, path: str) -> Served | None:
        return self._served.get("/" + posixpath.basename(path))

    def neighbours(self, path: str) -> int:
        """How many files of this kind were requested from a folder whose path ends as this file's does."""
        folder, name = posixpath.split(path)
        return len(self._folders.get((_tail(folder), posixpath.splitext(name)[1]), ())) if "/" in folder else 0

    def saw(self, text: str) -> Flows:
        return self._marks.get(mark(text) or "", 0)

    def saw_at_least(self, count: int, texts: Iterable[str]) -> Flows:
        reached = [self.recorded] + [0] * count
        for flows in map(self.saw, texts):
            for step in range(count, 0, -1):
                reached[step] |= reached[step - 1] & flows
        return reached[count]
