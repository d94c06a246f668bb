"""Finds the globs that match a path without trying each one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from wcmatch import glob as wcglob

_WILD = re.compile(r"(\*\*/|\*\*|\*|\?|\{.*\})")
_FLAGS = wcglob.GLOBSTAR | wcglob.BRACE | wcglob.DOTGLOB | wcglob.FORCEUNIX
# As in "src/**.ts", where wcmatch would stay within one folder.
_GLOBSTAR_IN_A_NAME = re.compile(r"(?<=[^/{,])\*\*|\*\*(?!/|$)")
# As in "*.{ts}", where wcmatch would look for the braces.
_CHOICE_OF_ONE = re.compile(r"\{([^{},]*)\}")


def _plain(glob: str) -> str:
    return glob.strip().removeprefix("./").strip("/")


@cache
def _matcher(glob: str) -> "wcglob.WcMatcher[str]":
    """Brackets stand for themselves, as they do in the names of route files."""
    pattern = _CHOICE_OF_ONE.sub(r"\1", re.sub(r"[][\\]", r"\\\g<0>", _plain(glob)))
    pattern = _GLOBSTAR_IN_A_NAME.sub("{*,*/**/*}", pattern)
    return wcglob.compile(pattern if "/" in glob else f"**/{pattern}", flags=_FLAGS, limit=0)


def _grams(text: str) -> set[str]:
    return {text[start : start + 4] for start in range(len(text) - 3)}


class Globs:
    def __init__(self, globs: Iterable[str]) -> None:
        grams = {glob: set().union(*map(_grams, _WILD.split(_plain(glob))[::2])) for glob in globs if _plain(glob)}
        counts = Counter(gram for each in grams.values() for gram in each)
        # Each is filed under its rarest four letters, which any path that it matches must have.
        self._filed: dict[str, list[str]] = defaultdict(list)
        for glob, each in grams.items():
            self._filed[min(each, key=lambda gram: (counts[gram], gram), default="")].append(glob)

    def matching(self, path: str) -> Iterator[str]:
        if self._filed:
            # A folder stands for all that is in it.
            places = [path, *(path[:end] for end, letter in enumerate(path) if letter == "/")]
            for gram in sorted(self._filed.keys() & {"", *_grams(path)}):
                yield from (glob for glob in self._filed[gram] if any(map(_matcher(glob).match, places)))
