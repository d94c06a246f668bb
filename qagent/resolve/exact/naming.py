"""The words for an element or a place, each proved by reading it back on the page."""

import re
from collections.abc import Iterator
from itertools import islice

from qagent.core import moves as m
from qagent.core.snapshot import Collection, Node, Record
from qagent.language.say import position, quote
from qagent.language.words import bare, read
from qagent.resolve.exact.elements import KINDS, Elements, is_called, labels_of
from qagent.resolve.exact.places import nth_of
from qagent.resolve.exact.subjects import Subjects
from qagent.resolve.listings import key_in
from qagent.resolve.page import Page
from qagent.resolve.scoring import Use

_LONGEST_NAME = 80
_LANDMARKS = {"banner": "header", "contentinfo": "footer", "complementary": "sidebar", "iframe": "frame"}


def use_of(move: m.Move) -> Use:
    """What the reader looks among for this move's target."""
    match move:
        case m.Click(double=False, right=False, triple=False):
            return "click"
        case m.Drag(target=target, onto=onto) if target is onto:
            return "drop"
        case m.Click() | m.Hover() | m.Drag() | m.ScrollBy():
            return "point"
        case m.Assert(of="value" | "error"):
            return "value"
    uses: dict[type, Use] = {m.Fill: "fill", m.Select: "select", m.SetChecked: "tick", m.Upload: "upload"}
    uses |= {m.TypeText: "fill", m.Paste: "fill"}
    return uses.get(type(move), "any")


class Naming:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.elements = Elements(page)
        self.places = self.elements.places
        self._named_places: dict[Node, str | None] = {}

    def node_of(self, pick: m.Pick) -> Node:
        hop, snapshot = pick.hops[-1], self.page.snapshot
        if hop.family and hop.collection is not None:
            collection = snapshot.collection_at(hop.collection)
            records = key_in(collection, hop.showing).records if hop.showing else collection.records
            return next((one.node for one in records[hop.nth or 0 :]), collection.container)
        return snapshot.nodes[hop.refs[hop.nth or 0]]

    def _collection_words(self, collection: Collection) -> Iterator[str]:
        word = "table" if collection.kind == "table" else "list"
        yield f"the {word}"
        if 0 < len(collection.title) <= _LONGEST_NAME:
            yield f"the {quote(collection.title)} {word}"
        yield f"the {position(self.places.of_kind(word).index(collection))} {word}"

    def _record_words(self, collection: Collection, record: Record) -> Iterator[str]:
        texts = [
            one.text for one in record.node.subtree() if one.shown and one.own_text and len(one.text) <= _LONGEST_NAME
        ]
        for key in islice(
            (text for text in dict.fromkeys(texts[:12]) if key_in(collection, text).records == [record]), 2
        ):
            yield f"the row for {quote(key)}"
            yield f"the row for {quote(key)} in {self.of_place(collection.container)}"
        yield f"the {position(collection.records.index(record))} row in {self.of_place(collection.container)}"

    def _place_words(self, node: Node) -> Iterator[str]:
        snapshot = self.page.snapshot
        if node in snapshot.records:
            yield from self._record_words(*snapshot.records[node])
        yield from (
            words for one in snapshot.collections if one.container is node for words in self._collection_words(one)
        )
        titles = [one.title for one in snapshot.regions if one.parts[0] is node] + [node.name] * bool(node.name)
        word = "dialog" if "dialog" in node.flags else _LANDMARKS.get(node.role, node.role)
        kinds = [f"{quote(title)} {kind}" for title in titles for kind in (word or "section", "section")]
        for kind in dict.fromkeys([*([word] if word else []), *kinds]):
            yield f"the {kind}"
            same = [place.nodes[0] for place in self.places.read(read(f"the {kind}"))]
            yield from [f"the {position(same.index(node))} {kind}"] if node in same else ()

    def _places_of(self, node: Node) -> Iterator[str]:
        return (
            words
            for words in self._place_words(node)
            if [one.nodes[0] for one in self.places.read(read(words))] == [node]
        )

    def exact_place(self, node: Node) -> str | None:
        if node not in self._named_places:
            self._named_places[node] = next(self._places_of(node), None)
        return self._named_places[node]

    def of_place(self, node: Node) -> str:
        return self.exact_place(node) or self._roughly(node)

    def reads_as_a_value(self, label: str) -> bool:
        things = Subjects(self.page).read(read(f"the value of {quote(label)}"))
        return next((thing.kind for thing in things), None) == "value"

    def _element_words(self, node: Node, use: Use) -> Iterator[str]:
        kind = next(word for word, fits in KINDS.items() if fits(node))
        labels = [label for label in labels_of(node) if len(label) <= _LONGEST_NAME and bare(label)][:2]
        named = [f"the {quote(label)} {kind}" for label in labels]
        # The lines under its first are details, which change sooner.
        if "clickable" in node.flags and len(node.lines) > 1 and node.lines[0] in labels_of(node):
            yield f"the {quote(node.lines[0])} {kind}"
        yield from named
        places = [words for one in node.ancestors() if one.parent and (words := self.exact_place(one))]
        # A place that is known by its position is another as soon as one is added before it.
        places.sort(key=lambda words: nth_of(read(words))[0] is not None)
        yield from (f"{words} in {place}" for words in (*named[:1], f"the {kind}") for place in places)
        alike = [
            one for one in self.elements.usable(use) if KINDS[kind](one) and (not labels or is_called(one, labels[0]))
        ]
        what = f"{quote(labels[0])} {kind}" if labels else kind
        for place in (*places, None):
            [within] = self.places.read(read(place)) if place else [self.places.whole]
            inside = [one for one in alike if within.contains(one)]
            counted = [one for one in inside if one.shown] or inside
            if node in counted:
                yield f"the {position(counted.index(node))} {what}{f' in {place}' if place else ''}"
        yield from self._places_of(node)

    def of_element(self, node: Node, use: Use) -> str | None:
        """None for a node that no step of this kind can be aimed at."""
        for words in self._element_words(node, use):
            found = self.elements.search(words, use)
            if len(found) == 1 and (found[0].node is node or found[0].node.does_the_same_as(node)):
                return words
        return None

    def target(self, target: m.Target, move: m.Move) -> str:
        if isinstance(target, m.Element):
            part = target.locator[-1]
            return f"{part.by}={part.value}" if part.by in ("css", "testid") else quote(part.name or part.value)
        node = self.node_of(target)
        return self.of_element(node, use_of(move)) or f"the {node.describe()}"

    def place(self, target: m.Target) -> str:
        if isinstance(target, m.Element):
            return self.target(target, m.Settle())
        node = self.node_of(target)
        return self.exact_place(node) or self._part_of(node) or self.of_element(node, "any") or self._roughly(node)

    def _part_of(self, node: Node) -> str | None:
        """A cell, which has no name but its column's."""
        held = self.page.snapshot.record_around(node)
        column = next((name for name, cell in held[1].cells.items() if cell is node), None) if held else None
        return f"the {quote(column)} cell in {self.of_place(held[1].node)}" if held and column else None

    def _roughly(self, node: Node) -> str:
        """No step can name it, but a reader is to know what it is."""
        around = next((words for one in node.ancestors() if one.parent for words in self._places_of(one)), None)
        # Its words would read as if they were checked, so only a label may stand here.
        first = node.lines[0].partition(":") if node.lines else ("", "", "")
        label = f" beside {quote(first[0])}" if first[1] and not re.search(r"\d", first[0]) else ""
        control = next((one for one in node.descendants() if one.role == "button" and one.shown and one.name), None)
        label = label or (f" around the {quote(control.name[:_LONGEST_NAME])} button" if control else "")
        return f"{'the' if label else 'a'} part of {around or 'the page'}{label}"
