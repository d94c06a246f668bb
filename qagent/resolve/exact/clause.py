"""One clause of an expectation, as the builders of checks are given it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import NO, Operator
from qagent.language.grammar import Parse, parse
from qagent.language.words import Phrase, number
from qagent.resolve.exact.subjects import Subjects, Thing, is_amount

Checks = list[m.Assert] | None
_OPERAND = r"\{\{\s*(?!unique\b)[\w.-]+\s*\}\}|-?[^\w\s+*{-]?\d(?:[\d.,]*\d)?"
_SIGNS = {"+": "+", "plus": "+", "-": "-", "minus": "-", "*": "*", "×": "*", "times": "*"}
_SIGN = r"\s*(\+)\s*|\s+(-|\*|×|plus|minus|times)\s+"


class Sum(str):
    """A value that is worked out when it is checked, such as "{{before}} + 1"."""


def sum_in(phrase: Phrase) -> Sum | None:
    if phrase.quotations or "{{" not in phrase.text:
        return None
    text = phrase.text
    if found := parse("#amount {way=more|higher|greater|less|fewer|lower} than {base}", phrase):
        sign = "+" if found["way"].words[0] in ("more", "higher", "greater") else "-"
        text = f"{found['base'].text} {sign} {number(found['amount'].words[0])}"
    parts = [part for part in re.split(_SIGN, text) if part is not None]
    if len(parts) < 3 or not all(re.fullmatch(_OPERAND, one) for one in parts[::2]):
        return None
    return Sum(" ".join(_SIGNS[part] if at % 2 else part for at, part in enumerate(parts)))


@dataclass(frozen=True)
class Clause:
    subjects: Subjects
    found: Parse

    @property
    def negated(self) -> bool:
        return self.found.negated

    def value(self, phrase: Phrase) -> str | None:
        """ "Valid" or "higher than before" describe a value, and are not one."""
        if worked_out := sum_in(phrase):
            return worked_out
        amount = number(phrase.words[0]) if len(phrase) == 1 and phrase.text.isalpha() else None
        return (
            str(amount)
            if amount is not None
            else phrase.text
            if is_amount(phrase.written)
            else self.subjects.text_in(phrase)
        )

    def values(self, phrase: Phrase) -> list[str] | None:
        """Those of a list such as '"A", "B" and "C"'."""
        if whole := self.value(phrase):
            return [whole]
        parts = items_of(phrase, negated=self.negated)
        found = [self.value(part) for part in parts]
        return list(filter(None, found)) if len(parts) > 1 and all(found) else None


Builder = Callable[[Clause, Thing], Checks]


def items_of(phrase: Phrase, *, negated: bool) -> list[Phrase]:
    """Quotations that follow each other are a list too."""
    parts = phrase.after({"both"}).split({"and", ",", "or", "nor"} if negated else {"and", ","})
    return [
        one
        for part in parts
        for one in ([part[at : at + 1] for at in range(len(part))] if len(part.quotations) == len(part) else [part])
    ]


def tested(clause: Clause, check: m.Assert, op: Operator, value: str, *, denied: bool = False) -> Checks:
    negated, quantifier = clause.negated != denied, check.quantifier
    test = m.Test(op, str(value), isinstance(value, Sum))
    if test.sum and op not in ("is", "above", "below", "atLeast", "atMost"):
        return None
    if negated and quantifier.kind == "some" and check.subject.kind in ("message", "heading"):
        return [replace(check, tests=(test,), quantifier=NO)]
    # "Every row is not…" and "no row is not…" can each be read in two ways.
    if clause.negated and quantifier.kind in ("every", "no", "some") and not check.subject.name:
        return None
    return [replace(check, tests=(*check.tests, test), negated=negated)]
