"""Finds the globs that match a path without trying each one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

_WILD = re.compile(r"(\*\*/|\*\*|\*|\?|\{[^{}]*\})")
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _plain(glob: str) -> str:
    return glob.strip().removeprefix("./").strip("/")


def _source(glob: str) -> str:
    def wild(part: str) -> str:
        return _MEANINGS.get(part) or f"(?:{'|'.join(map(_source, part[1:-1].split(',')))})"

    return "".join(wild(part) if index % 2 else re.escape(part) for index, part in enumerate(_WILD.split(glob)))


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    """Brackets stand for themselves, as they do in the names of route files. A folder stands for all that is in it."""
    plain = _plain(glob)
    return re.compile(("" if "/" in glob else "(?:.*/)?") + _source(plain) + "(?:/.*)?")


def _grams(text: str) -> set[str]:
    return {text[start : start + 4] for start in range(len(text) - 3)}


class Globs:
    def __init__(self, globs: Iterable[str]) -> None:
        grams = {glob: set().union(*map(_grams, _WILD.split(_plain(glob))[::2])) for glob in globs}
        counts = Counter(gram for each in grams.values() for gram in each)
        # Each is filed under its rarest four letters, which any path that it matches must have.
        self._filed: dict[str, list[str]] = defaultdict(list)
        for glob, each in grams.items():
            self._filed[min(each, key=lambda gram: (counts[gram], gram), default="")].append(glob)

    def matching(self, path: str) -> Iterator[str]:
        if self._filed:
            for gram in sorted(self._filed.keys() & {"", *_grams(path)}):
                yield from (glob for glob in self._filed[gram] if _pattern(glob).fullmatch(path))
