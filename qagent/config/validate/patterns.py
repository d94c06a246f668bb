"""Finds the regular expressions that a browser would refuse, or would never finish with."""

import re
import time
from collections.abc import Iterator

from qagent.config.problems import quoted
from qagent.core import template
from qagent.core.flow import SLASHED

_IN_A_SENTENCE = re.compile(rf"""\bmatch(?:es)?\s+(?:({SLASHED})(?![^\s,;.])|(["`])(.+?)\2(?!\w))""")
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\)(?:[*+]|\{\d+,(?:\d\d+)?\})|.", re.DOTALL)
_LONGEST_TRY = 60
_SLOW_SECONDS = 0.05


def _repeated_groups(source: str) -> Iterator[str]:
    opened = []
    for piece in _PIECE.finditer(source):
        if piece[0] == "(":
            opened.append(piece.start())
        elif piece[0].startswith(")") and opened:
            group = source[opened.pop() : piece.end()]
            yield from [group] if piece[0] != ")" else ()


def _explodes(group: str) -> bool:
    """A repeat that can share out a text in many ways tries them all when what follows does not fit."""
    import regress

    try:
        pattern = regress.Regex(f"^{group}\\0\\0", "u" if "\\p{" in group else "")
    except regress.RegressError:
        return False
    for unit in dict.fromkeys(["a", "A", "1", " ", "a ", *re.findall(r"\w+", group), *group]):
        for length in range(4, _LONGEST_TRY, 2):
            began = time.thread_time()
            pattern.find(unit * length + "\0")
            if time.thread_time() - began > _SLOW_SECONDS:
                return True
    return False


def why_unusable(pattern: str) -> str | None:
    """The pattern may stand between slashes, with flags."""
    import regress

    source = pattern[1 : pattern.rindex("/")] if re.fullmatch(SLASHED, pattern) else pattern
    source = template.fill(source, lambda _: "x")
    try:
        regress.Regex(source)
    except regress.RegressError as error:
        return f"{quoted(pattern)} is not a regular expression: {str(error).lower()}"
    if group := next(filter(_explodes, _repeated_groups(source)), None):
        return f"{quoted(pattern)} may never end, since {group} repeats what itself repeats. Remove one of the two"
    return None


def pattern_problems(sentence: str) -> Iterator[str]:
    """A quotation after "matches" may be plain words for a model, so only its being endless is sure to be a fault."""
    for found in _IN_A_SENTENCE.finditer(sentence):
        if (reason := why_unusable(found[1] or found[3])) and (found[1] or "may never end" in reason):
            yield f"{reason}."
