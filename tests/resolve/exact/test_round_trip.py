"""The exact reader reads the sentence of a move back to that move, on saved pages of real apps."""

import random

import pytest
from msgspec.structs import replace
from support.snapshots import APP_PAGES, OWN_PAGES, saved

from qagent.core import moves as m
from qagent.core.checks import EVERY, NO, SOME, THE
from qagent.core.flow import Step
from qagent.core.resolver import Ask, Declined
from qagent.language.say import say
from qagent.resolve.exact.naming import Naming
from qagent.resolve.exact.places import PagePart
from qagent.resolve.exact.resolver import read_exactly
from qagent.resolve.exact.subjects import Subjects
from qagent.resolve.listings import key_in
from qagent.resolve.page import Page, is_field, is_tick

SAMPLE = 12
# Texts that hold the grammar's own words and marks.
TEXTS = ("Zebra 7", "salt and pepper, but no oil", "is not in the table", 'a 5" nail', "it's {{unique}}", "-€1.204,50")
COMPARISONS = ("is", "starts", "ends", "above", "below", "atLeast", "atMost")
COUNTS = [m.Quantifier("count", *bounds) for bounds in ((1, 1), (3, 3), (2, None), (0, 4), (2, 5))]
POSITIONS = [m.Quantifier("nth", nth=nth) for nth in (0, 1, -1, 22)]


def some(chance, things):
    things = list(things)
    return chance.sample(things, min(SAMPLE, len(things)))


def actions(page, chance):
    def picks(use, fits=lambda node: True):
        usable = (node for node in Naming(page).elements.usable(use) if node.shown and fits(node))
        return [m.Pick.of(node.ref) for node in some(chance, usable)]

    text = chance.choice(TEXTS)
    yield from (m.Navigate("/a/b?c=d"), m.Scroll(text), m.Scroll(""), m.Settle(), m.Press("Control+a"))
    yield from map(m.History, ("back", "forward", "reload"))
    yield from map(m.Click, picks("click", lambda node: "control" in node.flags))
    pointed = picks("point", lambda node: "control" in node.flags)
    yield from (chance.choice((m.Hover(one), m.Click(one, double=True), m.Drag(one, pointed[0]))) for one in pointed)
    for one in picks("fill", lambda node: node.attributes.get("type") != "date"):
        yield from (m.Fill(one, chance.choice(TEXTS)), m.Press("Enter", one))
    yield from (m.Select(one, text) for one in picks("select"))
    yield from (m.SetChecked(one, chance.random() < 0.5) for one in picks("tick"))
    yield from (m.Upload(one, "notes/a b.txt") for one in picks("upload", lambda node: node.tag == "button"))


def checks(page, chance):
    def test(*ops):
        op = chance.choice(ops)
        return (m.Test(op, chance.choice(TEXTS[-2:] if op in COMPARISONS[3:] else TEXTS)),)

    def either():
        return chance.random() < 0.5

    subjects = Subjects(page)
    yield from (m.Assert(tests=(m.Test("has", text),), negated=either()) for text in TEXTS)
    for kind in ("url", "title"):
        yield m.Assert(m.Subject(kind), test("has", "is", "starts", "ends"), negated=either())
    for kind in ("heading", "column", "placeholder", "image", "dialog", "control"):
        yield m.Assert(m.Subject(kind, "Zebra 7"), quantifier=NO)
    for kind in ("dialog", "spinner", "table", "form", "heading"):
        yield m.Assert(m.Subject(kind), quantifier=chance.choice((SOME, NO, *COUNTS)))
    for tone in (None, "success", "error", "warning"):
        yield m.Assert(m.Subject("message", tone=tone, fresh=either()), quantifier=NO)
    yield m.Assert(m.Subject("download", "a.csv"), test("has"), SOME)
    controls = [node for node in subjects.elements.usable("any") if node.shown and "control" in node.flags]
    for node in some(chance, controls):
        element = m.Assert(m.Subject("element"), target=m.Pick.of(node.ref), negated=either())
        yield replace(element, tests=(m.Test("state", "checked" if is_tick(node) else "enabled"),))
        if is_field(node):
            yield replace(element, tests=test("has", *COMPARISONS), of="value")
    labels = [one.label.rstrip(" :") for one in page.snapshot.values]
    for label in some(chance, (label for label in labels if labels.count(label) == 1)):
        if not subjects.elements.search(f'"{label}"', "value"):
            yield m.Assert(m.Subject("value", label), test(*COMPARISONS), negated=either())
    for collection in subjects.places.content():
        rows = m.Assert(m.Subject("records"), target=PagePart.of(collection).pick)
        yield from (replace(rows, quantifier=count) for count in COUNTS)
        yield from (replace(rows, quantifier=one, tests=test("has")) for one in (SOME, EVERY, NO, *POSITIONS, *COUNTS))
        keys = [line for record in collection.records for line in record.node.lines[:1] if len(line) < 60]
        keys = [key for key in keys if len(key_in(collection, key).records) == 1]
        keyed = [subjects.records_in(collection, key, THE).check for key in some(chance, keys)]
        yield from (replace(row, tests=test("has", "whole"), negated=either()) for row in keyed)
        for column in some(chance, filter(str.strip, collection.columns)):
            way = m.Test("sorted", chance.choice(("ascending", "descending")))
            yield replace(rows, subject=m.Subject("records", column=column), tests=(way,))
            for row in (*keyed[:1], replace(rows, quantifier=chance.choice((SOME, EVERY, NO, *POSITIONS)))):
                yield replace(row, subject=replace(row.subject, column=column), tests=test(*COMPARISONS))


def meaning(move, page):
    """A pick counts by the node that it comes to, and two links to one place are one."""
    changes = {}
    for field in ("target", "onto"):
        if pick := getattr(move, field, None):
            hop = pick.hops[-1]
            node = page.snapshot.nodes[hop.refs[hop.nth or 0]]
            changes[field] = next(one.ref for one in page.snapshot.nodes if one is node or one.does_the_same_as(node))
    return replace(move, **changes)


@pytest.mark.parametrize("moves", [actions, checks])
@pytest.mark.parametrize("name", [*APP_PAGES, *OWN_PAGES])
def test_a_move_is_read_back_from_its_sentence(name, moves):
    page = Page(saved(name))
    naming, misread = Naming(page), {}
    for move in moves(page, random.Random(name)):
        sentence = say(move, naming)
        step, goal = (Step("verify", expect=sentence), "check") if moves is checks else (Step(sentence), "act")
        try:
            read_back = [meaning(one, page) for one in read_exactly(page, Ask(step, goal, page.snapshot)).moves]
        except Declined as declined:
            read_back = str(declined)
        if read_back != [meaning(move, page)]:
            misread[sentence] = (meaning(move, page), read_back)
    assert misread == {}
