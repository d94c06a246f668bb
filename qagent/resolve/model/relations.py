"""The tests that a sentence asks for in so many words, which a model may neither drop nor bring in."""

from itertools import pairwise
from typing import NamedTuple

from qagent.core import moves as m
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, fold, number

OPPOSITES: dict[m.Operator, m.Operator] = {"above": "atMost", "atMost": "above", "below": "atLeast", "atLeast": "below"}
_BEFORE_THE_VALUE: dict[m.Operator, str] = {
    "above": "more_than greater_than higher_than larger_than later_than exceeds exceed",
    "below": "less_than fewer_than lower_than smaller_than earlier_than",
    "atLeast": "at_least",
    "atMost": "at_most up_to",
    "starts": "starts_with start_with starting_with begins_with begin_with beginning_with",
    "ends": "ends_with end_with ending_with ends_in end_in ending_in",
    "matches": "matches match matching matches_the_pattern match_the_pattern",
}
# These also say where something stands, so they compare only before an amount or a date.
_BEFORE_AN_AMOUNT: dict[m.Operator, str] = {"above": "above over after", "below": "below under before"}
_AFTER_AN_AMOUNT: dict[str, m.Operator] = {"more": "atLeast", "less": "atMost", "fewer": "atMost"}
_HIGH = frozenset({"descending", "decreasing", "reverse", "highest", "largest", "newest", "latest", "z", "z-a"})
_LOW = frozenset({"ascending", "increasing", "lowest", "smallest", "oldest", "earliest", "a-z"})
DIRECTIONS = _HIGH | _LOW


class Relation(NamedTuple):
    op: m.Operator
    # The token that its value starts with.
    value: str
    # Where in the sentence its own words start, with the "not" of "not more than".
    starts: frozenset[int]

    @property
    def bounds(self) -> tuple[int, int | None] | None:
        """As those of a count."""
        if (n := number(self.value)) is None:
            return None
        return {"above": (n + 1, None), "atLeast": (n, None), "below": (0, n - 1), "atMost": (0, n)}.get(self.op)

    def is_(self, test: m.Test) -> bool:
        return test.op == self.op and _opens(test.value, self.value)


def _opens(text: str, token: str) -> bool:
    wanted = {fold(token), fold(token).rstrip("."), str(number(token))}
    return any(f"{fold(text)} ".startswith(f"{one} ") for one in wanted)


def _is_amount(text: str) -> bool:
    return number(text) is not None or any(map(str.isdecimal, text[:4]))


def relations(sentence: Phrase) -> list[Relation]:
    words, tokens, found = sentence.words, sentence.tokens, {}

    def note(op: m.Operator, value: int, *own: int) -> None:
        first = min(own)
        if op in OPPOSITES and first and words[first - 1] in ("no", "not") and first < value:
            op, own = OPPOSITES[op], (first - 1, *own)
        found[own[0], op] = Relation(op, tokens[value].text, frozenset(tokens[at].start for at in own))

    for at, word in enumerate(words):
        for table in (_BEFORE_THE_VALUE, _BEFORE_AN_AMOUNT):
            for op, lead in ((op, one.split("_")) for op, leads in table.items() for one in leads.split()):
                end = at + len(lead)
                if list(words[at:end]) != lead or end >= len(words):
                    continue
                is_value = tokens[end].quoted if op == "matches" else op not in OPPOSITES
                if is_value or (op in OPPOSITES and _is_amount(tokens[end].text)):
                    note(op, end, *range(at, end))
        if word == "or" and at and _is_amount(tokens[at - 1].text) and words[at + 1 : at + 2] != ():
            if words[at + 1] in _AFTER_AN_AMOUNT:
                note(_AFTER_AN_AMOUNT[words[at + 1]], at - 1, at, at + 1)
        elif word == "between" and words[at + 2 : at + 3] == ("and",) and _is_amount(tokens[at + 1].text):
            note("atLeast", at + 1, at)
            note("atMost", min(at + 3, len(words) - 1), at, at + 2)
    return list(found.values())


def equates(sentence: Phrase, text: str) -> bool:
    """Whether it says that something *is* this text, or is not."""
    tokens = [token for token in sentence.tokens if token.word not in ("not", "now", "still", "exactly")]
    return any(
        one.word in v.COPULAS | {"equals"} and _opens(text, following.text) for one, following in pairwise(tokens)
    )


def direction(sentence: Phrase) -> str:
    """The end that is named first comes first, as in "highest to lowest"."""
    words = [
        word
        for at, word in enumerate(sentence.words)
        if word in DIRECTIONS and sentence.words[max(at - 2, 0) : at] != ("a", "to")
    ]
    return "descending" if words and (words[0] in _HIGH) != (sentence.words[-1] == "last") else "ascending"
