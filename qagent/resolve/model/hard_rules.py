"""What a model's checks must keep of their sentence, whatever its language: quotations, numbers and placeholders."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from qagent.core import moves as m
from qagent.core.template import PLACEHOLDER, placeholders
from qagent.language.words import fold, has_words, read
from qagent.resolve.model.tools import Refused

_NUMERAL = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")


def _numbers_in(text: str) -> set[Decimal]:
    return {Decimal(one.replace(",", "")) for one in _NUMERAL.findall(PLACEHOLDER.sub(" ", text))}


def _counted(check: m.Assert) -> Iterator[int]:
    """ "More than 5" is "at least 6", and "row 3" has the index 2."""
    quantifier = check.quantifier
    if quantifier.kind == "count":
        yield quantifier.least
        yield from [quantifier.least - 1] if quantifier.most is None else [quantifier.most]
        yield from [quantifier.most + 1] if quantifier.most is not None and not quantifier.least else ()
    yield from [0] if quantifier.kind == "no" else ()
    yield from [quantifier.nth + 1] if quantifier.kind == "nth" else ()
    hops = check.target.hops if isinstance(check.target, m.Pick) else ()
    yield from (hop.nth + 1 for hop in hops if hop.nth is not None)


def hold_to(sentence: str, checks: Sequence[m.Check], exact: Sequence[str]) -> None:
    """Raise `Refused` for what the checks, whose exact sentences these are, leave out."""
    if not checks:
        raise Refused("Give at least one condition.")
    said = "\n".join(exact)
    numbers = _numbers_in(said) | {
        Decimal(one) for check in checks if isinstance(check, m.Assert) for one in _counted(check)
    }
    lost = [
        *(
            f'"{text}"'
            for text in read(sentence).quotations
            if not has_words(said, text) and f'"{fold(text)}"' not in fold(said)
        ),
        *(f"the number {number}" for number in sorted(_numbers_in(sentence) - numbers)),
        *(one.written for one in placeholders([sentence]) if one.written not in said),
    ]
    if lost:
        raise Refused(f"No condition has {' or '.join(lost)}. They read: {'; '.join(exact)}.")
