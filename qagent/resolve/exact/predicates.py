"""Reads what a clause says of its subject. A builder gives None for a subject that its words cannot be said of."""

import re

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import NO, SOME, THE, Operator
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import Phrase, bare, fold, has_words
from qagent.resolve.exact.clause import Builder, Checks, Clause, items_of, tested
from qagent.resolve.exact.places import RECORD, RECORDS, PagePart, name_in
from qagent.resolve.exact.presence import collection_for, message_checks, present
from qagent.resolve.exact.subjects import Thing, column_of, is_amount
from qagent.resolve.listings import key_in
from qagent.resolve.page import is_tick


def _cells(clause: Clause, thing: Thing, content: Phrase) -> Checks:
    """'the status Paid', or '"Paid" under Status'."""
    placed = parse("{value} under|in|as {column}", content)
    rest = content.after(v.ARTICLES)
    pairs = [(placed["column"], placed["value"])] if placed else []
    for label, value in [*pairs, *((rest[:cut], rest[cut:]) for cut in range(1, len(rest)))]:
        if (column := column_of(thing.collection, label)) and (
            text := clause.value(value) or _cell_value(thing, column, value)
        ):
            return _is(clause, Thing(thing.under(column), thing.collection), text)
    return None


def _cell_value(thing: Thing, column: str | None, value: Phrase) -> str | None:
    """Words in lower case are a value where the column has them."""
    cells = (
        cell
        for record in (thing.collection.records if thing.collection else ())
        for name, cell in record.cells.items()
        if column in (name, None)
    )
    return value.text if name_in(value) and any(bare(cell.text) == bare(value.text) for cell in cells) else None


def _is(clause: Clause, thing: Thing, text: str) -> Checks:
    now = [thing.text] if thing.kind == "value" and thing.text else []
    if (subject := thing.check.subject).column and thing.collection and subject.name:
        now = [
            one.cells[subject.column].text
            for one in key_in(thing.collection, subject.name).records
            if subject.column in one.cells
        ]
    # "Paid on 3 May" may or may not be what the writer calls "Paid". "Partly paid" is not.
    if any(
        fold(one).startswith((f"{fold(text)} ", f"{fold(text)}, "))
        and not is_amount(one)
        and not thing.check.subject.column
        for one in now
    ):
        raise Declined(f'it shows "{now[0][:80]}", which is more than "{text}"')
    return tested(clause, thing.check, "is", text)


def _as_row(clause: Clause, thing: Thing) -> Thing | None:
    """A record that is called by its key alone."""
    holding = (
        clause.subjects.places.holding(thing.text) if thing.kind == "page" and thing.text and not thing.place else []
    )
    found = holding[0] if len(holding) == 1 and not holding[0].aside and thing.check.quantifier == THE else None
    return (
        clause.subjects.records_in(found, thing.text, THE)
        if found and thing.text and not key_in(found, thing.text).loose
        else None
    )


def _is_a_whole_value(clause: Clause, row: Thing, text: str) -> bool:
    """Whether a column of the list has the text as one of its values, so that "Above normal" is another."""
    key, collection = row.check.subject.name, row.collection
    if not key or not collection or clause.negated or row.check.quantifier == NO or row.check.subject.column:
        return False
    columns = {name for one in collection.records for name, cell in one.cells.items() if bare(cell.text) == bare(text)}
    own = [
        cell for one in key_in(collection, key).records for cell in one.cells.items() if has_words(cell[1].text, text)
    ]
    # In another column, a link such as "Mark as sent" is an action and no value.
    return bool(own and columns) and all(
        bare(cell.text).endswith(bare(text))
        and (name in columns or any(one.role == "link" and one.text == cell.text for one in cell.subtree()))
        for name, cell in own
    )


def shows(op: Operator = "has", *, says: bool = False) -> Builder:
    def build(clause: Clause, thing: Thing) -> Checks:
        content = clause.found["value"]
        if thing.kind == "page" and thing.text:
            row = _as_row(clause, thing)
            return build(clause, row) if row else None
        if thing.kind == "records" and not thing.check.subject.column and (cells := _cells(clause, thing, content)):
            return cells
        # Under a card's heading stand all its lines, and not only the first.
        if thing.kind == "value" and not says and clause.subjects.places.holding(thing.check.subject.name or ""):
            row = _as_row(clause, Thing(m.Assert(), text=thing.check.subject.name))
            if row:
                return build(clause, row)
        if thing.kind == "page" and op == "has":
            return _holds(clause, thing, content)
        # What one field contains is its value, which the reading of it as an element has.
        if thing.kind == "control" and thing.check.subject.name:
            return None
        texts = [content.text] if thing.kind == "url" and len(content) == 1 else clause.values(content)
        if not texts or (thing.kind not in ("records", "element", "url", "title", "value") and not content.quotations):
            return None
        if thing.kind == "message" and len(texts) == 1 and op == "has":
            return message_checks(clause, thing, clause.negated != (thing.check.quantifier == NO), texts[0])
        if (says and (thing.kind == "value" or thing.check.subject.column)) or (
            thing.check.of == "value"
            and clause.found["verb"].words[0] not in ("contain", "contains", "include", "includes")
        ):
            return _is(clause, thing, texts[0]) if len(texts) == 1 else None
        if thing.kind == "records" and op == "has" and len(texts) == 1 and _is_a_whole_value(clause, thing, texts[0]):
            return tested(clause, thing.check, "whole", texts[0])
        # One row has to show them all, and must lack each.
        groups = [[text] for text in texts] if clause.negated or thing.check.quantifier == NO else [texts]
        found = [
            tested(clause, replace(thing.check, tests=tuple(m.Test(op, one) for one in group[:-1])), op, group[-1])
            for group in groups
        ]
        return (
            [check for checks in found for check in checks or ()]
            if all(found) and (op == "has" or len(texts) == 1)
            else None
        )

    return build


def _holds(clause: Clause, area: Thing, content: Phrase) -> Checks:
    """What the page or a part of it shows is whatever could be said to be shown there."""
    place = area.place if area.check.target else None
    if (columns := parse("the? columns {names}", content)) and (names := clause.values(columns["names"])):
        return [
            m.Assert(m.Subject("column", name), quantifier=NO if clause.negated else SOME, target=area.check.target)
            for name in names
        ]
    for parts in ([content], items_of(content, negated=clause.negated)):
        found = [
            next(
                filter(
                    None,
                    (
                        present()(clause, thing)
                        for thing in clause.subjects.read(part, place)
                        if thing.kind != "element" or not place
                    ),
                ),
                None,
            )
            for part in parts
        ]
        if found and all(found):
            return [check for checks in found for check in checks or ()]
    return None


def equals(clause: Clause, thing: Thing) -> Checks:
    value, subject = clause.found["value"], thing.check.subject
    if thing.kind == "page":
        # '"Ticket 42" is open' speaks of a cell, where some record has that word in one.
        row = _as_row(clause, thing)
        columns = [
            name
            for name in (row.collection.columns if row and row.collection else ())
            if row and _cell_value(row, name, value)
        ]
        return (
            _is(clause, Thing(row.under(columns[0]), row.collection), value.text) if row and len(columns) == 1 else None
        )
    options = thing.node.options if thing.node and not value.quoted else ()
    text = next((one for one in options if fold(one) == fold(value.text)), None) or clause.value(value)
    text = text or (
        value.text
        if thing.kind == "url" and len(value) == 1
        else subject.column and _cell_value(thing, subject.column, value)
    )
    if (
        not text
        or (thing.kind == "records" and not subject.column)
        or thing.kind not in ("records", "element", "value", "url", "title", "heading")
    ):
        return None
    if thing.kind == "heading":
        return None if subject.name else tested(clause, thing.check, "whole", text)
    # A site adds its own name to a page's title.
    if (
        thing.kind == "title"
        and fold(text) != fold(title := clause.subjects.page.snapshot.title)
        and has_words(title, text)
    ):
        return None
    # An unquoted value is not held to its capitals.
    held = thing.node.value if thing.node else None
    return _is(clause, thing, held if held and not value.quoted and fold(held) == fold(text) else text)


def has_value(clause: Clause, thing: Thing) -> Checks:
    return equals(clause, thing) if thing.check.of == "value" or thing.kind == "value" else None


def compares(op: Operator) -> Builder:
    def build(clause: Clause, thing: Thing) -> Checks:
        value = clause.found["value"]
        text = value.text if len(value) == 1 and thing.kind == "url" else clause.value(value)
        has_one_value = thing.kind in ("element", "value", "url", "title") or thing.check.subject.column
        if text and op in ("above", "below", "atLeast", "atMost") and not re.search(r"\d|\{\{", text):
            return None
        return tested(clause, thing.check, op, text) if text and has_one_value else None

    return build


def is_empty(clause: Clause, thing: Thing) -> Checks:
    if thing.kind == "page" and thing.collection:
        return [
            clause.subjects.records_in(
                thing.collection, None, SOME if clause.negated else m.Quantifier("count", 0, 0)
            ).check
        ]
    return tested(clause, thing.check, "is", "") if thing.check.of == "value" or thing.check.subject.column else None


def in_state(clause: Clause, thing: Thing) -> Checks:
    state, denied = v.STATES[" ".join(clause.found["state"].words)]
    thing = _as_row(clause, thing) or thing
    node, check = thing.node, replace(thing.check, of="text")
    if thing.kind == "records":
        rows = thing.collection.records if thing.collection else []
        has_ticks = rows and all(sum(is_tick(one) and one.shown for one in row.node.descendants()) == 1 for row in rows)
        return (
            tested(clause, check, "state", state, denied=denied)
            if state in ("checked", "selected") and has_ticks
            else None
        )
    if (
        thing.kind != "element"
        or not node
        or (state == "checked" and not is_tick(node) and "pressable" not in node.flags)
    ):
        return None
    if state == "pressed" and "pressable" not in node.flags and not is_tick(node):
        raise Declined(f"the {node.describe()} does not say whether it is pressed")
    is_unmarked_link = state == "selected" and node.role == "link" and clause.negated != denied
    fits = bool(node.text) if state in ("struck", "bold", "italic") else "clickable" in node.flags
    return tested(clause, check, "state", state, denied=denied) if fits and not is_unmarked_link else None


def ordered(clause: Clause, thing: Thing) -> Checks:
    found, subjects = clause.found, clause.subjects
    other = subjects.text_in(found["other"])
    if thing.kind != "page" or not thing.text or not other or clause.negated or thing.check.quantifier != THE:
        return None
    texts = (thing.text, other) if found["way"].words[0] in ("before", "above") else (other, thing.text)
    tests = tuple(m.Test("order", text) for text in texts)
    holding = [subjects.places.collection_in(thing.place)] if thing.place else subjects.places.holding(texts[0])
    collection = holding[0] if len(holding) == 1 else None
    keys = [key_in(collection, text) for text in texts] if collection else []
    if (
        not keys
        or not all(key.records for key in keys)
        or keys[0].records == keys[1].records
        or found["verb"].words[0] == "shown"
    ):
        return [thing.having(tests=tests)]
    subject = m.Subject(
        "records",
        loose=any(key.loose for key in keys),
        column=keys[0].column if keys[0].column == keys[1].column else None,
    )
    return [subjects.records_in(collection, None, THE).having(subject=subject, tests=tests)]


def sorted_by(clause: Clause, thing: Thing) -> Checks:
    found = clause.found
    column = column_of(thing.collection, found["column"]) if found.get("column") else None
    whole = thing.kind == "page" or (thing.kind == "records" and not thing.check.subject.name)
    if (
        not thing.collection
        or not whole
        or clause.negated
        or bool(column) != bool(found.get("column"))
        or (not column and thing.collection.columns)
    ):
        return None
    way = found["way"].words[0] if found.get("way") else "ascending"
    return [
        replace(
            clause.subjects.records_in(thing.collection, None, THE).check,
            subject=m.Subject("records", column=column),
            tests=(m.Test("sorted", way),),
            named=found["kind"].words[0] if found.get("kind") else None,
        )
    ]


def only(clause: Clause, things: list[Thing], place: PagePart | None) -> Checks:
    """'"Ada" and "Bob" are the only rows': each is listed, and there are no more."""
    texts = [thing.text for thing in things if thing.kind == "page" and thing.text and thing.check.quantifier == THE]
    if clause.negated or len(texts) != len(things) or not parse(f"{RECORD}|{RECORDS}", clause.found["items"]):
        return None
    collection = collection_for(clause, Thing(m.Assert(), place=place), texts[0])
    if not collection:
        return None
    length = clause.subjects.records_in(collection, None, m.Quantifier("count", len(texts), len(texts)))
    return [*(clause.subjects.records_in(collection, text).check for text in texts), length.check]


def arrived(clause: Clause) -> Checks:
    where = clause.found["value"]
    is_address = len(where) == 1 and where.text.startswith(("/", "http", "#"))
    # The empty anchor asks for a page that is neither blank nor an error.
    return (
        tested(clause, m.Assert(m.Subject("url"), anchor=None if clause.negated else ""), "is", where.text)
        if is_address
        else None
    )
