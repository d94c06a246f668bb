"""Reads a clause that says that something is shown, listed or gone."""

import re

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import NO, SOME, THE
from qagent.core.resolver import Declined
from qagent.core.snapshot import Collection, Node
from qagent.language import vocabulary as v
from qagent.language.amounts import amount_in
from qagent.language.words import bare, fold, has_words, read
from qagent.resolve.exact.clause import Builder, Checks, Clause
from qagent.resolve.exact.places import Places
from qagent.resolve.exact.subjects import Thing
from qagent.resolve.listings import key_in
from qagent.resolve.page import around, in_message, innermost


def collection_for(clause: Clause, thing: Thing, text: str) -> Collection | None:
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
    collection = collection_for(clause, thing, text)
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


def message_checks(clause: Clause, thing: Thing, absent: bool, text: str | None = None) -> Checks:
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
            return None if listed else message_checks(clause, Thing(thing.having(subject=subject)), gone)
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
