"""Reads what a clause is about: the subject of a check, with its quantifier and its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import BROWSER_STATE, EVERY, NO, SOME, THE, Property, SubjectKind
from qagent.core.snapshot import Collection, Node
from qagent.language import vocabulary as v
from qagent.language.amounts import bounds_in
from qagent.language.grammar import parse, parses
from qagent.language.say import quote
from qagent.language.words import Phrase, bare, has_words, within_a_sentence
from qagent.resolve.exact.browser_state import stored_in
from qagent.resolve.exact.elements import KINDS, Elements, is_called, kinds_in
from qagent.resolve.exact.places import INSIDE, RECORD, RECORDS, PagePart, is_plain_noun, name_in, nth_of
from qagent.resolve.exact.selectors import element
from qagent.resolve.listings import key_in
from qagent.resolve.page import Page, around, is_field

_ONE_OF_A_KIND: tuple[tuple[str, SubjectKind], ...] = (("<url>", "url"), ("<title>", "title"))
# The word for each kind of thing that the page model finds by itself, with its role where it has one.
NOUNS: dict[str, tuple[SubjectKind, str | None]] = {
    "heading": ("heading", None), "column": ("column", None), "image": ("image", None),
    "placeholder": ("placeholder", None), "dialog": ("dialog", None), "modal": ("dialog", None),
    "spinner": ("spinner", None), "menu": ("menu", None), "table": ("table", None), "form": ("form", None),
    "control": ("control", None), "button": ("control", "button"), "link": ("control", "link"),
    "tab": ("control", "tab"), "checkbox": ("control", "checkbox"), "field": ("control", "field"),
    "option": ("control", "option"),
}  # fmt: skip
_MESSAGE = "message|toast|notification|snackbar"
_TONE = "{tone=success|error|warning}"
_PROPERTIES: tuple[tuple[str, Property], ...] = (
    ("the? attribute {name} of {element}", "attribute"),
    ("the? {name} attribute of {element}", "attribute"),
    ("the? style {name} of {element}", "style"),
    ("the? {name} style of {element}", "style"),
    ("the? error of|at|for {element}", "error"),
    ("the? {name} of {element}", "attribute"),
)
# HTML's names that are not also what a page might call a value. Any other needs the word "attribute".
_ATTRIBUTES = frozenset(
    {"href", "src", "srcset", "alt", "rel", "target", "lang", "class", "placeholder"}
    | {"tabindex", "maxlength", "minlength", "autocomplete"}
)


@dataclass(frozen=True)
class Thing:
    """A check that has no test yet, and what the page has for it now."""

    check: m.Assert
    collection: Collection | None = None
    node: Node | None = None
    place: PagePart | None = None
    # The page's own words, where they are all that the phrase says.
    text: str | None = None
    quoted: bool = False
    # They are all of one text there.
    whole: bool = False
    # A word that was taken only to say what kind of thing the text is.
    noun: str = ""

    @property
    def kind(self) -> SubjectKind:
        return self.check.subject.kind

    @property
    def is_plain_value(self) -> bool:
        """It is one value that no page shows as text."""
        return self.kind in BROWSER_STATE or self.check.of not in ("text", "value")

    def having(self, **changes: object) -> m.Assert:
        return replace(self.check, **changes)

    def under(self, column: str) -> m.Assert:
        return self.having(subject=replace(self.check.subject, column=column))


def quantifier_in(phrase: Phrase) -> tuple[m.Quantifier, Phrase]:
    if counted := bounds_in(phrase):
        return m.Quantifier("count", counted.least, counted.most), counted.noun
    words = {"a": SOME, "an": SOME, "some": SOME, "any": SOME, "every": EVERY, "each": EVERY, "all": EVERY, "no": NO}
    if len(phrase) > 1 and phrase.words[0] in words:
        return words[phrase.words[0]], phrase[1:].after({"the"} if phrase.words[0] == "all" else ())
    nth, rest = nth_of(phrase)
    return (THE if nth is None else m.Quantifier("nth", nth=nth)), rest


def column_of(collection: Collection | None, name: Phrase) -> str | None:
    wanted = name_in(name.after(v.ARTICLES).before({"column", "cell"}) or name)
    # A column such as "#" is nothing but a mark.
    columns = collection.columns if collection and wanted else ()
    return next((one for one in columns if wanted and (bare(one) or one) == (bare(wanted) or wanted)), None)


class Subjects:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.elements = Elements(page)
        self.places = self.elements.places

    def read(self, phrase: Phrase, place: PagePart | None = None) -> Iterator[Thing]:
        """Each reading, the most particular first."""
        if phrase.quoted and (selected := element(phrase.text)):
            yield Thing(m.Assert(m.Subject("element"), target=selected))
            return
        yield from () if place else map(Thing, stored_in(phrase))
        yield from self._of_a_kind(phrase, place)
        for head, _, rest in [] if place else reversed(list(phrase.cuts(INSIDE))):
            if len(places := self.places.read(rest)) == 1 and not (rest.quoted and head.words[-1] in RECORD.split("|")):
                yield from self._of_a_kind(head, places[0])
            for row in self._records(rest, None) if not name_in(phrase) or not self.page.showing(phrase.text) else ():
                if column := column_of(row.collection, head):
                    yield Thing(row.under(column), row.collection)
        yield from self._counts(phrase, place)
        if not place:
            yield from self._properties(phrase)
            yield from self._found(phrase)

    def element_of(self, thing: Thing) -> m.Assert | None:
        """The one element that a thing is, be it a control, a text or a part of the page."""
        target = thing.check.target
        if thing.kind == "page" and thing.text and thing.check.quantifier == THE:
            found = self.elements.search(quote(thing.text), "any")
            found = [one for one in found if not thing.place or thing.place.contains(one.node)]
            target = found[0].pick if len(found) == 1 else None
        elif thing.kind == "value" and thing.node:
            target = m.Pick.of(thing.node.ref)
        elif thing.kind not in ("page", "element") or thing.is_plain_value:
            return None
        return m.Assert(m.Subject("element"), target=target) if target else None

    def element(self, phrase: Phrase) -> m.Assert | None:
        return next(filter(None, map(self.element_of, self.read(phrase))), None)

    def _counts(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        if found := parse("the? number|count of {things}", phrase):
            for thing in self.read(within_a_sentence(f"some {found['things'].written}"), place):
                if thing.kind not in ("page", "element", "value", "message") and not thing.is_plain_value:
                    yield Thing(thing.having(of="count", quantifier=THE), thing.collection)

    def _properties(self, phrase: Phrase) -> Iterator[Thing]:
        for pattern, of in _PROPERTIES:
            for found in parses(pattern, phrase):
                name = property_name(found["name"]) if found.get("name") else None
                is_named = of == "error" or (name and (of in pattern or is_an_attribute(name)))
                if is_named and (check := self.element(found["element"])):
                    yield Thing(replace(check, of=of, named=name))

    def _of_a_kind(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        for pattern, kind in () if place else _ONE_OF_A_KIND:
            if parse(pattern, phrase):
                yield Thing(m.Assert(m.Subject(kind)))
        yield from self._records(phrase, place)
        yield from self._messages(phrase, place)
        yield from self._nouns(phrase, place)
        yield from self._values(phrase, place)
        yield from self._texts(phrase, place)

    def records_in(
        self, collection: Collection | None, key: str | None = None, quantifier: m.Quantifier = SOME
    ) -> Thing:
        found = key_in(collection, key) if collection and key else None
        subject = m.Subject("records", key, bool(key and (not found or found.loose)), found.column if found else None)
        target = PagePart.of(collection).pick if collection else None
        return Thing(m.Assert(subject, quantifier=quantifier, target=target), collection)

    def _records(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        named = self.places.collection_in(place) if place else None
        if place and not named:
            return
        if not place and len(phrase) > 2:
            for head, _, rest in phrase.cuts({"in", "of"}):
                if collection := self.places.only_collection(rest):
                    yield from self._records(head, PagePart.of(collection))
        quantifier, rest = quantifier_in(phrase)
        # A page that counts its results itself may list only some of them.
        may_be_counted = (
            not named and quantifier.kind == "count" and rest.words[0].startswith(("result", "item", "entr"))
        )
        if parse(f"{RECORD}|{RECORDS}", rest) and not may_be_counted and (collection := named or self.places.main()):
            yield self.records_in(collection, None, quantifier)
        keyed = parse(f"{RECORD}|{RECORDS} for|of|containing|<called> {{key}}", rest) or parse(
            f"{RECORD} {{key}}", rest
        )
        keyed = (
            keyed
            if keyed and (len(keyed["key"]) < len(rest) - 1 or keyed["key"].quoted)
            else parse(f"{{key}} {RECORD}", rest)
        )
        if not keyed or not (key := self.text_in(keyed["key"])):
            return
        key = key if keyed["key"].quoted or self.page.knows(key) else re.sub(r"['’]s$", "", key)
        holding = [named] if named else self.places.holding(key)
        # Its words are on the page, and in nothing that the page model takes for a record.
        if len(holding) == 1 or not (holding or self.page.showing(key)):
            yield self.records_in(holding[0] if holding else self.places.main(), key, quantifier)

    def _messages(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        quantifier, rest = quantifier_in(phrase)
        plural = "|".join(f"{word}s" for word in _MESSAGE.split("|"))
        found = parse(f"new? {_TONE}? {_MESSAGE}|{plural}", rest) or parse(
            "new? {tone=error|errors|warning|warnings}", rest
        )
        if found and quantifier.kind in ("the", "some", "no"):
            tone = (
                v.TONES[found["tone"].words[0].removesuffix("s") if found["tone"].words[0] != "success" else "success"]
                if found.get("tone")
                else None
            )
            subject = m.Subject("message", tone=tone, fresh=rest.words[0] == "new")
            yield Thing(
                m.Assert(subject, quantifier=NO if quantifier == NO else SOME, target=place.pick if place else None),
                place=place,
            )

    def _nouns(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        quantifier, rest = quantifier_in(phrase)
        target = place.pick if place else None
        nouns = "|".join(word for noun in NOUNS for word in (noun, f"{noun}s"))
        found = parse(f"{{name}}? {{noun={nouns}}}", rest) or parse(
            f"{{noun={nouns}}} <called>|containing? {{name}}", rest
        )
        if not found or quantifier.kind == "nth":
            return
        kind, role = NOUNS.get(word := found["noun"].words[0]) or NOUNS[word[:-1]]
        name = self.text_in(found["name"], lower_case=True) if found.get("name") else None
        # A menu is as often the button that opens it, and a table or a form is seldom called what its heading says.
        if found.get("name") and (
            not name
            or kind in ("menu", "table", "form", "spinner")
            or ("containing" in rest.words and kind != "control")
        ):
            return
        # "The button" and "the table" are one that the sentence takes for granted.
        if not name and quantifier == THE and kind not in ("dialog", "spinner", "heading"):
            return
        if name and kind == "control":
            called = [node for node in self.page.nodes if is_called(node, name) and (not place or place.contains(node))]
            controls = [node for node in called if "control" in node.flags]
            is_part = any(
                has_words(f"{node.name}\n{node.text}", name)
                for node in self.page.snapshot.flagged("control")
                if node.shown
            )
            # What is only drawn as a control, or has more to its label, is for another reading.
            if (
                not controls
                and (called or (is_part and quantifier != NO and "containing" not in rest.words))
                and quantifier != NO
                and any("clickable" in node.flags for node in called or self.page.nodes)
            ):
                return
            role = role if role and any(map(KINDS[role], controls)) else None
        if name and kind in ("dialog", "image") and not found["name"].quoted and not self._has(kind, name):
            return
        if name and kind == "dialog" and self._floats_unmarked(name):
            return
        subject = m.Subject(kind, name, bool(name) and "containing" in rest.words, role=role)
        yield Thing(m.Assert(subject, quantifier=SOME if quantifier == THE else quantifier, target=target), place=place)

    def _floats_unmarked(self, title: str) -> bool:
        """It may be a dialog to a person, though the page does not say that it is one."""
        flags = [frozenset().union(*(one.flags for one in around(node))) for node in self.page.showing(title)]
        return any("floating" in one and not one & {"dialog", "control"} for one in flags)

    def _has(self, kind: SubjectKind, name: str) -> bool:
        pages = (self.page, *self.page.earlier)
        if kind == "image":
            return any(is_called(node, name) for page in pages for node in page.snapshot.with_role("img"))
        return any(bare(one.title) == bare(name) for page in pages for one in page.snapshot.regions)

    def _values(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        """A field, else the value beside a label."""
        beside = parse("the? value of|beside {label}", phrase)
        label = beside["label"] if beside else phrase
        fields = [one for one in self.elements.search(label.written, "value") if not place or place.contains(one.node)]
        if len(fields) == 1:
            yield Thing(m.Assert(m.Subject("element"), of="value", target=fields[0].pick), node=fields[0].node)
        name = name_in(label.after({"the"}) or label)
        values = [one for one in self.page.snapshot.values if name and bare(one.label) == bare(name)]
        values = [one for one in values if (place or self.places.whole).contains(one.node)]
        if not fields and len({one.text for one in values}) == 1:
            check = m.Assert(m.Subject("value", values[0].label.rstrip(" :")), target=place.pick if place else None)
            yield Thing(check, node=values[0].node, text=values[0].text)

    def text_in(self, phrase: Phrase, *, lower_case: bool = False) -> str | None:
        """The words of a phrase that can only be the page's own: quoted, written as a name, or on the page as it is."""
        if phrase.quoted or phrase.quotations:
            return phrase.text if phrase.quoted else None
        words = set(phrase.words)
        if (
            words & (v.QUALIFIERS | v.COPULAS | v.ARTICLES | {"and", "but", ","})
            or words <= v.PRONOUNS | v.STOP_WORDS | v.MESSAGE_NOUNS
        ):
            return None
        named = [phrase.is_name(token) or token.text[:1].isupper() for token in phrase.tokens]
        is_there = self.page.knows(phrase.text) or any(is_called(node, phrase.text) for node in self.page.nodes)
        return phrase.text if all(named) or ((named[0] or lower_case) and is_there) else None

    def _texts(self, phrase: Phrase, place: PagePart | None) -> Iterator[Thing]:
        check = m.Assert(target=place.pick if place else None)
        none = (
            phrase.words[0] == "no"
            and len(phrase) > 1
            and bool(phrase.quotations or set(phrase.words) & v.CLASSES["called"])
        )
        rest = phrase[1:] if none else phrase
        check = replace(check, quantifier=NO) if none else check
        if text := self.text_in(rest):
            yield Thing(check, place=place, text=text, quoted=rest.quoted)
        rest = rest.after(v.ARTICLES)
        called = parse("{noun} <called> {name}", rest)
        noun, name = (
            (called["noun"], called["name"])
            if called
            else (rest[1:], rest[:1])
            if rest[:1].quoted
            else (rest[:1], rest[1:])
        )
        text = self.text_in(name) if name and (called or name.quoted) else None
        if text and parse("text|word|words|label|name|value", noun):
            yield Thing(check, place=place, text=text, quoted=True)
        elif text and is_plain_noun(noun) and not self._is_a_value(noun.text):
            yield Thing(check, place=place, text=text, quoted=True, whole=bool(called), noun=noun.text)

    def _is_a_value(self, word: str) -> bool:
        """In 'the draft "Plans"' the word says something that a page with a "Draft" in a cell could contradict."""
        cells = (
            cell for one in self.page.snapshot.collections for record in one.records for cell in record.cells.values()
        )
        return any(bare(cell.text) == bare(word) for cell in cells)

    def _found(self, phrase: Phrase) -> Iterator[Thing]:
        """Whatever an action could be aimed at."""
        places = [] if self.text_in(phrase) else self.places.read(phrase)
        if len(places) == 1 and not places[0].record:
            yield Thing(m.Assert(target=places[0].pick), places[0].collection, place=places[0])
        is_a_kind = any(kinds_in(nth_of(phrase)[1])) or any(
            any(kinds_in(nth_of(head)[1])) for head, _, _ in phrase.cuts(INSIDE | {"near"})
        )
        for use in ("any", "tick"):
            found = self.elements.search(phrase.written, use)
            if len(found) == 1 and (is_a_kind or "clickable" in found[0].node.flags or found[0].via or found[0].family):
                node = found[0].node
                yield Thing(
                    m.Assert(m.Subject("element"), of="value" if is_field(node) else "text", target=found[0].pick),
                    node=node,
                    text=None if is_a_kind or phrase.quotations else self.text_in(phrase),
                )
                return


def is_amount(text: str) -> bool:
    return bool(re.fullmatch(r"\W{0,3}\d[\d.,' ]*\W{0,3}", text))


def property_name(phrase: Phrase) -> str | None:
    """That of an attribute or a style."""
    name = phrase.text if len(phrase) == 1 and re.fullmatch(r"[\w:-]+", phrase.text) else None
    return name if not name or name.startswith("--") else name.lower()


def is_an_attribute(name: str) -> bool:
    return name in _ATTRIBUTES or name.startswith(("data-", "aria-"))
