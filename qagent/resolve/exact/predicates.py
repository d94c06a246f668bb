"""Reads what a clause says of its subject. A builder gives None for a subject that its words cannot be said of."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import NO, SOME, THE, Operator
from qagent.core.resolver import Declined
from qagent.core.snapshot import Collection, Node
from qagent.language import vocabulary as v
from qagent.language.amounts import amount_in
from qagent.language.grammar import Parse, parse
from qagent.language.words import Phrase, bare, fold, has_words, number, read
from qagent.resolve.exact.places import RECORD, RECORDS, PagePart, Places, name_in
from qagent.resolve.exact.subjects import Subjects, Thing, column_of, is_amount
from qagent.resolve.listings import key_in
from qagent.resolve.page import around, in_message, innermost, is_tick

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


def _tested(clause: Clause, check: m.Assert, op: Operator, value: str, *, denied: bool = False) -> Checks:
    negated, quantifier = clause.negated != denied, check.quantifier
    if negated and quantifier.kind == "some" and check.subject.kind in ("message", "heading"):
        return [replace(check, tests=(m.Test(op, value),), quantifier=NO)]
    # "Every row is not…" and "no row is not…" can each be read in two ways.
    if clause.negated and quantifier.kind in ("every", "no", "some") and not check.subject.name:
        return None
    return [replace(check, tests=(*check.tests, m.Test(op, value)), negated=negated)]


def _collection_for(clause: Clause, thing: Thing, text: str) -> Collection | None:
    """Raises where the text is in a list that may not be the one meant."""
    places, page = clause.subjects.places, clause.subjects.page
    if thing.place:
        return places.collection_in(thing.place)
    main = places.main()
    holding = [one for one in places.holding(text) if not one.aside]
    # A list with a title says what it is a list of, which the sentence does not. Plain boxes may be mere layout.
    if len(holding) == 1 and not holding[0].title and (not main or main.kind == "cards"):
        return holding[0]
    if holding and not (main and key_in(main, text).records) and (main or len(holding) > 1):
        raise Declined(f'"{text}" is not in the main list')
    alone = [
        node
        for node in page.showing(text)
        if not in_message(node) and bare(text) in map(bare, node.lines) and not page.in_frame(node)
    ]
    if not holding and alone and (not main or main.kind == "cards"):
        raise Declined(f'"{text}" is in nothing that is plainly a list')
    return main or next(iter(holding), None)


def _text_listed(clause: Clause, thing: Thing, text: str, absent: bool) -> Checks:
    subjects = clause.subjects
    lists = subjects.places.content()
    if absent and not thing.place and not any(key_in(one, text).records for one in lists):
        if len(lists) > 1 and not subjects.page.showing(text):
            return [m.Assert(tests=(m.Test("whole" if thing.whole else "has", text),), negated=True)]
        earlier = (one for page in subjects.page.earlier for one in Places(page).content())
        # With no one list to look in, it has to be in none. A list that it was in may have gone with it.
        if len(lists) > 1 or (
            not lists and subjects.page.showing(text) and any(key_in(one, text).records for one in earlier)
        ):
            return [m.Assert(m.Subject("records"), (m.Test("whole" if thing.whole else "has", text),), NO)]
    collection = _collection_for(clause, thing, text)
    if thing.place and not collection:
        return _text_shown(clause, thing, text, absent) if absent or not subjects.page.showing(text) else None
    if absent and not collection and not subjects.page.showing(text):
        return [m.Assert(tests=(m.Test("has", text),), negated=True)]
    if absent:
        return [
            subjects.records_in(collection, None, NO).having(tests=(m.Test("whole" if thing.whole else "has", text),))
        ]
    check = subjects.records_in(collection, text).check
    return [replace(check, subject=replace(check.subject, loose=False)) if thing.whole else check]


def _text_shown(clause: Clause, thing: Thing, text: str, absent: bool) -> Checks:
    place, test = thing.place, m.Test("whole" if thing.whole else "has", text)
    if place and place.record and place.hop:
        row = clause.subjects.records_in(
            place.collection,
            place.hop.showing,
            THE if place.hop.nth is None else m.Quantifier("nth", nth=place.hop.nth),
        )
        return [row.having(tests=(test,), negated=absent)]
    if (
        place
        and place.collection
        and (absent or key_in(place.collection, text).records or not has_words(place.nodes[0].text, text))
    ):
        return _text_listed(clause, thing, text, absent)
    return [thing.having(tests=(test,), negated=absent, quantifier=THE)]


def _speaks_for_itself(message: Node, tone: m.Tone) -> bool:
    """For a success, only bare reports such as "Note saved": "Nothing was saved" has that word too."""
    if f"worded-{tone}" not in message.flags or len(message.lines) > 1 or re.search(r"\d", message.text):
        return False
    plain = fold(message.text).replace("successfully", "")
    reports = [part.split() for part in re.split(r"[,.!;:]", plain) if part.strip()]
    hedges = (v.NEGATORS | v.QUALIFIERS | {word for word in plain.split() if word.endswith("ly")}) - {"all"}
    return tone != "success" or all(
        len(words) <= 3 and words[-1].endswith(("ed", "done", "sent")) and not set(words) & hedges for words in reports
    )


def _message(clause: Clause, thing: Thing, absent: bool, text: str | None = None) -> Checks:
    page, subject = clause.subjects.page, thing.check.subject
    messages = [node for node in innermost(page.snapshot.flagged("message")) if not text or has_words(node.text, text)]
    flags = {flag for node in messages for one in around(node) if "message" in one.flags for flag in one.flags}
    if text and (not messages or (subject.tone and not flags & {"success", "error", "warning"})):
        # The app draws it as plain text, or has yet to.
        return None
    toneless = [node for node in messages if {"neutral", "fresh"} <= node.flags]
    if subject.tone and not absent and toneless and subject.tone not in flags:
        if len(toneless) > 1 or not _speaks_for_itself(toneless[0], subject.tone):
            raise Declined(
                f'the page does not mark "{toneless[0].text[:80]}" as a {subject.tone} message by its markup or colour',
                page_may_help=True,
            )
        # No other words could be trusted to have that tone, so the check is of these.
        thing, text = Thing(thing.having(subject=replace(subject, tone=None))), toneless[0].text
    return [thing.having(tests=(m.Test("has", text),) if text else (), quantifier=NO if absent else SOME)]


def present(*, absent: bool = False, listed: bool = False, fresh: bool = False) -> Builder:
    def build(clause: Clause, thing: Thing) -> Checks:
        quantifier, gone = thing.check.quantifier, clause.negated != absent
        if quantifier.kind in ("no", "count", "every") and (gone or quantifier.kind == "every"):
            return None
        gone = gone or quantifier == NO
        if thing.kind == "page" and thing.text:
            in_a_list = listed or bool(thing.place and thing.place.collection)
            # Unquoted, "Dashboard" may as well be a page as a word.
            if not (thing.quoted or in_a_list or thing.place or re.search(r"[\d{@]", thing.text)):
                return None
            # "3 boats are listed" counts them, though a line of the page may begin with those words.
            if listed and not thing.quoted and amount_in(read(thing.text)):
                return None
            return (_text_listed if listed else _text_shown)(clause, thing, thing.text, gone)
        if thing.kind == "message":
            subject = replace(thing.check.subject, fresh=thing.check.subject.fresh or fresh)
            return None if listed else _message(clause, Thing(thing.having(subject=subject)), gone)
        if (
            thing.kind in ("url", "title", "value")
            or (listed and thing.kind != "records")
            or thing.check.subject.column
        ):
            return None
        # A link called Reports does not show that "Reports is visible".
        if thing.kind == "element" and thing.text:
            return None
        if thing.kind in ("page", "element"):
            element = m.Assert(m.Subject("element"), quantifier=NO if gone else THE, target=thing.check.target)
            return [element] if thing.check.target and not (thing.place and len(thing.place.nodes) > 1) else None
        if quantifier.kind == "nth":
            return None if gone else [thing.check]
        return [thing.having(quantifier=NO if gone else SOME if quantifier == THE else quantifier)]

    return build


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
    return _tested(clause, thing.check, "is", text)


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
            return _message(clause, thing, clause.negated != (thing.check.quantifier == NO), texts[0])
        if (says and (thing.kind == "value" or thing.check.subject.column)) or (
            thing.check.of == "value"
            and clause.found["verb"].words[0] not in ("contain", "contains", "include", "includes")
        ):
            return _is(clause, thing, texts[0]) if len(texts) == 1 else None
        if thing.kind == "records" and op == "has" and len(texts) == 1 and _is_a_whole_value(clause, thing, texts[0]):
            return _tested(clause, thing.check, "whole", texts[0])
        # One row has to show them all, and must lack each.
        groups = [[text] for text in texts] if clause.negated or thing.check.quantifier == NO else [texts]
        found = [
            _tested(clause, replace(thing.check, tests=tuple(m.Test(op, one) for one in group[:-1])), op, group[-1])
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
        return None if subject.name else _tested(clause, thing.check, "whole", text)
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
        if text and op == "matches":
            try:
                re.compile(text)
            except re.error as error:
                raise Declined(f'"{text}" is not a regular expression: {error}') from None
        return _tested(clause, thing.check, op, text) if text and has_one_value else None

    return build


def is_empty(clause: Clause, thing: Thing) -> Checks:
    if thing.kind == "page" and thing.collection:
        return [
            clause.subjects.records_in(
                thing.collection, None, SOME if clause.negated else m.Quantifier("count", 0, 0)
            ).check
        ]
    return _tested(clause, thing.check, "is", "") if thing.check.of == "value" or thing.check.subject.column else None


def in_state(clause: Clause, thing: Thing) -> Checks:
    state, denied = v.STATES[" ".join(clause.found["state"].words)]
    thing = _as_row(clause, thing) or thing
    node, check = thing.node, replace(thing.check, of="text")
    if thing.kind == "records":
        rows = thing.collection.records if thing.collection else []
        has_ticks = rows and all(sum(is_tick(one) and one.shown for one in row.node.descendants()) == 1 for row in rows)
        return (
            _tested(clause, check, "state", state, denied=denied)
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
    return _tested(clause, check, "state", state, denied=denied) if fits and not is_unmarked_link else None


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
        )
    ]


def only(clause: Clause, things: list[Thing], place: PagePart | None) -> Checks:
    """'"Ada" and "Bob" are the only rows': each is listed, and there are no more."""
    texts = [thing.text for thing in things if thing.kind == "page" and thing.text and thing.check.quantifier == THE]
    if clause.negated or len(texts) != len(things) or not parse(f"{RECORD}|{RECORDS}", clause.found["items"]):
        return None
    collection = _collection_for(clause, Thing(m.Assert(), place=place), texts[0])
    if not collection:
        return None
    length = clause.subjects.records_in(collection, None, m.Quantifier("count", len(texts), len(texts)))
    return [*(clause.subjects.records_in(collection, text).check for text in texts), length.check]


def arrived(clause: Clause) -> Checks:
    where = clause.found["value"]
    is_address = len(where) == 1 and where.text.startswith(("/", "http", "#"))
    # The empty anchor asks for a page that is neither blank nor an error.
    return (
        _tested(clause, m.Assert(m.Subject("url"), anchor=None if clause.negated else ""), "is", where.text)
        if is_address
        else None
    )
