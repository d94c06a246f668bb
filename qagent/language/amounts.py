"""How many a phrase says there are."""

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


def amount_in(phrase: Phrase) -> Amount | None:
    for pattern, bounds in _AMOUNTS:
        found = parse(pattern, phrase)
        if found and not found["noun"].has_name and not set(found["noun"].words) & v.QUALIFIERS:
            least, most = bounds(number(found["n"].words[0]) or 0 if "n" in found.slots else 0)
            return Amount(least, most, found["noun"])
    return None
