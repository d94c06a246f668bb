"""How many a phrase says there are."""

from collections.abc import Iterator
from dataclasses import dataclass

from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import Phrase, number

# Each way to give an amount, with the least and the most that it allows for a number n.
_AMOUNTS = (
    ("exactly|only|just|all? #n {noun}", lambda n: (n, n)),
    ("at_least #n {noun}", lambda n: (n, None)),
    ("#n or_more {noun}", lambda n: (n, None)),
    ("more_than #n {noun}", lambda n: (n + 1, None)),
    ("at_most|no_more_than|up_to #n {noun}", lambda n: (0, n)),
    ("fewer_than|less_than #n {noun}", lambda n: (0, n - 1)),
    ("a_single|only_a_single {noun}", lambda _: (1, 1)),
    ("no {noun}", lambda _: (0, 0)),
)


@dataclass(frozen=True)
class Amount:
    least: int
    most: int | None
    noun: Phrase


def _amounts(phrase: Phrase) -> Iterator[Amount]:
    for pattern, bounds in _AMOUNTS:
        if found := parse(pattern, phrase):
            least, most = bounds(number(found["n"].words[0]) or 0 if "n" in found.slots else 0)
            yield Amount(least, most, found["noun"])


def bounds_in(phrase: Phrase) -> Amount | None:
    """For a phrase that starts with a number, whatever follows."""
    if between := parse("between #least and #most {noun}", phrase):
        return Amount(number(between["least"].words[0]) or 0, number(between["most"].words[0]), between["noun"])
    return None if phrase.words[:1] == ("no",) and "than" not in phrase.words else next(_amounts(phrase), None)


def amount_in(phrase: Phrase) -> Amount | None:
    """For an amount of things that a plain noun names."""
    plain = (one for one in _amounts(phrase) if not one.noun.has_name and not set(one.noun.words) & v.QUALIFIERS)
    return next(plain, None)
