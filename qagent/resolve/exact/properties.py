"""Reads what a clause says of a value that no page shows as text, and of where and how an element is drawn."""

import re
from typing import Literal

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import BROWSER_STATE, EVERY, NO, SOME, THE, Operator, Property
from qagent.core.resolver import BadValue
from qagent.language.grammar import Parse, parse, parses
from qagent.language.words import Phrase
from qagent.resolve.exact.browser_state import logged
from qagent.resolve.exact.clause import Builder, Checks, Clause, items_of, sum_in, tested
from qagent.resolve.exact.subjects import Subjects, Thing, is_an_attribute, property_name
from qagent.resolve.page import is_field, is_tick

# What a production says of a plain value.
Says = Operator | Literal["there", "gone", "empty", "between"]
_ACCESSIBLE = (
    "{thing} has|have no accessibility violations|problems|issues",
    "there are no accessibility violations|problems|issues in|on {thing}",
    "there are no accessibility violations|problems|issues",
)


def _existence(check: m.Assert, *, gone: bool) -> Checks:
    kind, quantifier = check.subject.kind, check.quantifier
    if check.of in ("attribute", "error"):
        return [replace(check, tests=(m.Test("state", "present"),), negated=gone)]
    if kind not in BROWSER_STATE or kind == "clipboard" or (kind == "console" and quantifier == THE):
        return None
    if quantifier.kind in ("no", "count"):
        return None if gone else [check]
    return [replace(check, quantifier=NO if gone else SOME)]


def _of_the_console(says: Says, clause: Clause, check: m.Assert) -> Checks:
    value = clause.found.get("value")
    if says != "has" or not value or check.quantifier.kind == "count":
        return None
    has_both = len(value) > 1 and value[-1:].quoted
    level, text = (value[:-1].before({"containing", "with", "saying"}), value[-1:]) if has_both else (value, value)
    if check.quantifier == THE and level and (leveled := logged(level)):
        check = leveled
    elif text is not value or not value.quoted:
        return None
    check = replace(check, tests=(m.Test("has", text.text),) if text.quoted else ())
    return _existence(replace(check, quantifier=SOME) if check.quantifier == THE else check, gone=clause.negated)


def of_a_plain_value(says: Says, clause: Clause, thing: Thing) -> Checks:
    check, value = thing.check, clause.found.get("value")
    is_one = check.quantifier == THE and thing.kind != "console"
    if says in ("there", "gone") or (says == "is" and value and value.words == ("set",)):
        return _existence(check, gone=clause.negated != (says == "gone"))
    if says == "empty" and not is_one:
        every = replace(check, quantifier=SOME) if check.quantifier in (THE, SOME) and not check.subject.tone else None
        return _existence(every, gone=not clause.negated) if every else None
    if thing.kind == "console":
        return _of_the_console(says, clause, check)
    if not is_one:
        return None
    if says == "empty":
        return tested(clause, check, "is", "")
    if says == "between":
        return between(clause, thing)
    text = value and (
        value.text if value.quoted else sum_in(value) or (clause.value(value) if len(value) == 1 else None)
    )
    return tested(clause, check, says, text) if text else None


def between(clause: Clause, thing: Thing) -> Checks:
    bounds = [clause.value(clause.found[name]) for name in ("least", "most")]
    least, most = (one if one and re.search(r"\d|\{\{", one) else None for one in bounds)
    if not (
        least and most and (thing.kind in ("element", "value") or thing.check.subject.column or thing.is_plain_value)
    ):
        return None
    above = tested(Clause(clause.subjects, Parse()), thing.check, "atLeast", least)
    return tested(clause, above[0], "atMost", most) if above else None


def counted(clause: Clause, thing: Thing) -> Checks:
    """For "the table has {{before}} + 1 rows"."""
    value = clause.found["value"]
    amount = sum_in(value) or (value.text if re.fullmatch(r"\{\{[^}]+\}\}", value.written) else None)
    if not amount or thing.kind != "page" or not thing.collection:
        return None
    return tested(clause, clause.subjects.records_in(thing.collection, None, THE).having(of="count"), "is", amount)


def has_property(of: Property, *, said: bool = True) -> Builder:
    """Unless the sentence has `said` that it is an attribute, its name must tell."""

    def build(clause: Clause, thing: Thing) -> Checks:
        name, value = property_name(clause.found["name"]), clause.found.get("value")
        check = clause.subjects.element_of(thing) if name and (said or is_an_attribute(name)) else None
        if not check or (value and not value.quoted and (len(value) > 1 or not value.has_name)):
            return None
        check = replace(check, of=of, named=name)
        if not value:
            return _existence(check, gone=clause.negated != bool(clause.found.get("none")))
        return (
            None
            if clause.found.get("none")
            else tested(clause, check, "whole" if name == "class" else "is", value.text)
        )

    return build


def has_error(clause: Clause, thing: Thing) -> Checks:
    value, is_none = clause.found.get("value"), bool(clause.found.get("none"))
    is_a_field = thing.kind == "element" and (not thing.node or is_field(thing.node) or is_tick(thing.node))
    if not is_a_field or (value and not value.quoted) or (is_none and clause.negated):
        return None
    check = thing.having(of="error")
    if value:
        return tested(clause, check, "has", value.text, denied=is_none)
    return _existence(check, gone=clause.negated or is_none)


def is_beside(clause: Clause, thing: Thing) -> Checks:
    check, other = clause.subjects.element_of(thing), clause.subjects.element(clause.found["other"])
    if not check or not other or check.target == other.target:
        return None
    return tested(clause, replace(check, onto=other.target), "state", " ".join(clause.found["side"].words))


def is_in_view(clause: Clause, thing: Thing) -> Checks:
    check = clause.subjects.element_of(thing)
    return tested(clause, check, "state", "in view", denied="out" in clause.found["where"].words) if check else None


def has_loaded(clause: Clause, thing: Thing) -> Checks:
    is_broken = clause.found["how"].words[0] == "broken"
    if thing.kind == "image" and thing.check.quantifier == NO and is_broken and not clause.negated:
        return [thing.having(quantifier=EVERY, tests=(m.Test("state", "loaded"),))]
    is_an_image = thing.kind == "image" or (thing.kind == "element" and (not thing.node or thing.node.role == "img"))
    # Of several with one name, none may be broken.
    check = (
        thing.having(quantifier=EVERY)
        if thing.kind == "image" and thing.check.subject.name and thing.check.quantifier == SOME
        else thing.check
    )
    return tested(clause, check, "state", "loaded", denied=is_broken) if is_an_image else None


def _place(subjects: Subjects, phrase: Phrase | None) -> list[m.Target | None]:
    """Empty if the phrase names none, and with None in it for the whole page."""
    if not phrase or parse("the? page|screen", phrase):
        return [None]
    return [check.target] if (check := subjects.element(phrase)) else []


def _picture(subjects: Subjects, phrase: Phrase) -> m.LooksLike | None:
    tolerance = re.fullmatch(r"(\d+(?:\.\d+)?)%", phrase.words[-1]) if phrase.words[-2:-1] == ("within",) else None
    rest = phrase[:-2].before({","}) if tolerance else phrase
    found = parse("{thing} looks|look like {name} ,? except for? {masks}", rest)
    found = found or parse("{thing} looks|look|should_look like {name}", rest)
    if not found or not found["name"].quoted or not (place := _place(subjects, found["thing"])):
        return None
    if not re.fullmatch(r"\w[\w -]{0,59}", name := found["name"].text):
        raise BadValue(f'"{name}" cannot name a picture', wording="up to 60 letters, digits, spaces and hyphens")
    if tolerance and float(tolerance[1]) >= 100:
        raise BadValue(f"within {tolerance[0]}, any two pictures are alike")
    parts = items_of(found["masks"].after({"for"}), negated=False) if found.get("masks") else []
    masks = [target for part in parts for target in _place(subjects, part) if target]
    if len(masks) < len(parts):
        return None
    return m.LooksLike(name, tuple(masks), float(tolerance[1]) if tolerance else 0, target=place[0])


def about_its_looks(subjects: Subjects, phrase: Phrase) -> m.Check | None:
    for found in (one for pattern in _ACCESSIBLE for one in parses(pattern, phrase)):
        if place := _place(subjects, found.get("thing")):
            return m.Accessible(target=place[0])
    return _picture(subjects, phrase)
