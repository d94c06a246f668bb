"""One clause of an expectation, as the builders of checks are given it."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import NO, Operator
from qagent.language.grammar import Parse
from qagent.language.words import Phrase, number
from qagent.resolve.exact.subjects import Subjects, Thing, is_amount

Checks = list[m.Assert] | None


@dataclass(frozen=True)
class Clause:
    subjects: Subjects
    found: Parse

    @property
    def negated(self) -> bool:
        return self.found.negated

    def value(self, phrase: Phrase) -> str | None:
        """ "Valid" or "higher than before" describe a value, and are not one."""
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
    if negated and quantifier.kind == "some" and check.subject.kind in ("message", "heading"):
        return [replace(check, tests=(m.Test(op, value),), quantifier=NO)]
    # "Every row is not…" and "no row is not…" can each be read in two ways.
    if clause.negated and quantifier.kind in ("every", "no", "some") and not check.subject.name:
        return None
    return [replace(check, tests=(*check.tests, m.Test(op, value)), negated=negated)]
