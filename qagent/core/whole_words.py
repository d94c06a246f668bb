"""What it means for words to stand whole in a text."""

import re
from functools import cache
from typing import Literal

from qagent.core.files import SHARED

Kind = Literal["prose", "data"]


def word_edges(kind: Kind, engine: Literal["python", "javascript", "locator"]) -> tuple[str, str]:
    """The patterns that hold where whole words start and end, in the character classes that an engine can read.

    A letter never runs on into a letter, except in a script that puts no spaces between words. In prose some marks
    join too: "a" is not in "a-b", nor "1" in "1.5", "1,000" or "-1", though "2.1" is in "v2.1" and "a" in "a@2.1".
    In data the same marks separate values, as in `[1,2]`. A locator's pattern cannot name Unicode properties.
    """
    edges, alphabet = SHARED["wholeWords"][kind], SHARED["wholeWords"]["alphabets"][engine]
    return edges["start"].format_map(alphabet), edges["end"].format_map(alphabet)


@cache
def _compiled(kind: Kind) -> list[re.Pattern[str]]:
    return [re.compile(edge) for edge in word_edges(kind, "python")]


def stands_whole(text: str, words: str, kind: Kind) -> bool:
    """Case and spacing count here."""
    start, end = _compiled(kind)
    at = text.find(words) if words else -1
    while at >= 0 and not (start.match(text, at, at + len(words)) and end.match(text, at + len(words))):
        at = text.find(words, at + 1)
    return at >= 0
