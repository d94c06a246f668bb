"""Turns V8's coverage of a script into the idle lines of its source files."""

import itertools
import json
import posixpath
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from qagent.core.touched import text_digest

_DIGITS = {digit: value for value, digit in enumerate(string.ascii_uppercase + string.ascii_lowercase + "0123456789+/")}


@dataclass
class Lines:
    digest: str
    idle: set[int]


def _numbers(segment: str) -> Iterator[int]:
    """Base64 VLQ."""
    value = shift = 0
    for digit in map(_DIGITS.__getitem__, segment):
        value |= (digit & 31) << shift
        shift += 5
        if not digit & 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0


def ranges(lines: Iterable[int]) -> str:
    runs = (list(run) for _, run in itertools.groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0][1]}-{run[-1][1]}" for run in runs)


class Coverage:
    """One script, over every page that loaded it."""

    def __init__(self, text: str) -> None:
        self.digest = text_digest(text)
        # V8 counts UTF-16 units.
        units = re.sub("[\U00010000-\U0010ffff]", "  ", text)
        self._starts = [0, *(found.end() for found in re.finditer("\n", units)), len(units) + 1]
        self._size = len(units) + 1
        # One byte for each unit, held as a number so that adding to it is one operation.
        self._ran = 0

    def add(self, functions: list[dict[str, Any]]) -> None:
        ran = bytearray(self._size)
        spans = [(one["startOffset"], one["endOffset"], one["count"]) for each in functions for one in each["ranges"]]
        # Inner ranges overrule outer ones, and of two equal ranges the one that ran wins.
        for start, end, count in sorted(spans, key=lambda span: (span[0] - span[1], span[2])):
            end = min(end, self._size)
            ran[start:end] = bytes([count > 0]) * (end - start)
        self._ran |= int.from_bytes(ran)

    def lines(self) -> Lines:
        ran = self._ran.to_bytes(self._size)
        spans = enumerate(itertools.pairwise(self._starts), 1)
        return Lines(
            self.digest, {line for line, (start, end) in spans if start < self._size - 1 and 1 not in ran[start:end]}
        )

    def mapped(self, source_map: str) -> dict[str, Lines]:
        """By the path of each source of the app's own. A line that the map leaves out is not idle."""
        data = json.loads(source_map.removeprefix(")]}'"))
        ran = self._ran.to_bytes(self._size)
        seen: dict[int, set[int]] = defaultdict(set)
        busy: dict[int, set[int]] = defaultdict(set)
        source = line = 0
        for group, (start, end) in zip(data["mappings"].split(";"), itertools.pairwise(self._starts), strict=False):
            places = []
            for segment in filter(None, group.split(",")):
                column, *origin = _numbers(segment)
                start += column
                if origin:
                    source, line = source + origin[0], line + origin[1]
                    places.append((start, source, line + 1))
            for (begin, index, number), (stop, _, _) in itertools.pairwise([*places, (end, 0, 0)]):
                seen[index].add(number)
                if 1 in ran[begin : max(stop, begin + 1)]:
                    busy[index].add(number)
        contents = dict(enumerate(data.get("sourcesContent") or ()))
        files = {}
        for index, name in enumerate(data["sources"]):
            path = posixpath.normpath("/" + re.sub(r"^[\w-]+://[^/]*|\?.*", "", name or "").lstrip("/"))
            if "/node_modules/" not in path:
                text = contents.get(index)
                lines = Lines(text_digest(text), seen[index] - busy[index]) if text else Lines("", set())
                # Parts of one file, such as a component's script and its markup, count their lines apart.
                files[path] = Lines("", set()) if path in files else lines
        return files
