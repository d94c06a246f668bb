"""Finds the element that a phrase names by the page's own words, with every word of the phrase used."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from qagent.core import moves as m
from qagent.core.resolver import Ambiguous, Answer, Declined
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.grammar import MOST_TOKENS
from qagent.language.words import Phrase, bare, fold, has_words, read
from qagent.resolve.acting import Found
from qagent.resolve.exact.places import INSIDE, PagePart, Places, is_plain_noun, name_in, nth_of, title_in
from qagent.resolve.page import Page, answers_clicks, common_ancestor, innermost, is_field, is_tick
from qagent.resolve.scoring import USABLE, Use


def _role(*roles: str) -> Callable[[Node], bool]:
    return lambda node: node.role in roles


# What each word for a kind of element takes in. `say` uses the first that fits.
KINDS: dict[str, Callable[[Node], bool]] = {
    "button": _role("button"),
    "link": _role("link"),
    "tab": _role("tab"),
    "radio button": _role("radio"),
    "switch": _role("switch"),
    "checkbox": lambda node: is_tick(node) and node.role != "radio",
    "toggle": lambda node: is_tick(node) or "pressable" in node.flags,
    "slider": _role("slider"),
    "dropdown": _role("combobox"),
    "field": is_field,
    "option": _role("option", "treeitem"),
    "menu item": lambda node: node.role.startswith("menuitem"),
    "heading": _role("heading"),
    "column header": _role("columnheader"),
    "image": _role("img"),
    "icon button": lambda node: (
        "clickable" in node.flags and not is_field(node) and not is_tick(node) and not node.text
    ),
    "text": lambda node: bool(node.own_text),
    "element": lambda node: True,
}
# A count, a note or a keyboard shortcut is no part of what a control is called.
_COUNTS = re.compile(r"\s*([(\[]\s*(\d+|optional|required|(ctrl|alt|shift|cmd|⌘)[^)\]]{1,12})\s*[)\]]|\[\w\])")
_NEAR = frozenset({"near", "beside", "next"})


def labels_of(node: Node) -> list[str]:
    """What an element may be called, best first."""
    if is_field(node) or is_tick(node):
        beside = node.label if "label" not in node.attributes or node.tag == "body" else ""
        own = [node.attributes.get("label", ""), beside, node.name]
    else:
        first_line = node.lines[0] if "clickable" in node.flags and node.lines else ""
        own = [node.name, node.text if "clickable" in node.flags or node.own_text else "", first_line, node.own_text]
    return list(
        dict.fromkeys(filter(None, [*own, *(node.attributes.get(key, "") for key in ("placeholder", "title", "alt"))]))
    )


def is_called(node: Node, name: str) -> bool:
    wanted = bare(name) or fold(name)
    return any(wanted in (bare(label) or fold(label), bare(_COUNTS.sub("", fold(label)))) for label in labels_of(node))


def kinds_in(phrase: Phrase) -> Iterator[tuple[str, Phrase]]:
    """Each way to take a kind off either end of a phrase, with the name that is left."""
    for size in (2, 1):
        if (kind := " ".join(phrase.words[-size:])) in KINDS and len(phrase) >= size:
            yield kind, phrase[:-size]
        if (kind := " ".join(phrase.words[:size])) in KINDS and len(phrase) > size:
            name = phrase[size:].after(v.CLASSES["called"])
            if name.quoted or len(name) < len(phrase) - size:
                yield kind, name


class Elements:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.places = Places(page)
        self._usable: dict[Use, list[Node]] = {}

    def usable(self, use: Use) -> list[Node]:
        """In the order of the document, without what is only the text of a control."""
        if use not in self._usable:
            page = self.page
            # A list that drops down from a dialog is often drawn outside it.
            reach = [
                node
                for node in page.snapshot.nodes
                if page.front.contains(node)
                or (node.ref > page.front.ref and "covered" not in node.flags and "new" in node.flags)
            ]
            fit = (node for node in reach if USABLE[use](node) and (node.shown or self._is_within_reach(node, use)))
            self._usable[use] = [node for node in fit if "control" in node.flags or not _is_text_of_a_control(node)]
        return self._usable[use]

    def _is_within_reach(self, node: Node, use: Use) -> bool:
        if node.attributes.get("type") == "file":
            return use == "upload"
        held = self.page.snapshot.record_around(node)
        return (
            use in ("click", "tick")
            and "control" in node.flags
            and ("faded" in node.flags or bool(held and not held[0].aside))
        )

    def _by_name(self, nodes: list[Node], name: str, use: Use) -> list[Node]:
        """A name alone means the control that has it, before a field, and that before mere text."""
        called = [node for node in nodes if is_called(node, name)]
        if use in ("click", "point", "any", "drop"):
            # A text that stands beside a tick box or a field is first of all itself.
            called = [node for node in called if node.name or not node.label] or called
        tiers: list[Callable[[Node], bool]] = [
            lambda node: "control" in node.flags and not is_field(node),
            lambda node: "clickable" in node.flags and node.tag != "label",
        ]
        for tier in tiers if use in ("click", "any", "upload") else ():
            if found := list(filter(tier, called)):
                return found
        # A field's own label comes before a text that only stands beside another.
        if labelled := [node for node in called if node.attributes.get("label") and use in ("fill", "select", "value")]:
            return innermost([node for node in called if node in labelled or node.name])
        if not called and use in ("tick", "fill", "select", "value"):
            return [node for node in nodes if node.attributes.get("name") == name]
        if not called and use == "upload":
            # A drop zone has no name but its invitation, of which people quote the start.
            return innermost([node for node in nodes if fold(node.own_text).startswith(f"{fold(name)} ")])
        # The text may be all that a person would say of a longer label.
        is_partial = (
            use == "click"
            and not any(map(answers_clicks, called))
            and any("control" in node.flags and has_words(node.name, name) for node in nodes)
        )
        return [] if is_partial else innermost(called)

    def _things(self, phrase: Phrase, nodes: list[Node], use: Use) -> list[Found]:
        """For a phrase that says what the element is, and not where."""
        if (name := name_in(phrase)) and (found := self._by_name(nodes, name, use)):
            return _distinct(found)
        nth, rest = nth_of(phrase)
        readings = [self._by_name(nodes, name, use)] if (name := name_in(rest)) and len(rest) < len(phrase) else []
        for kind, label in kinds_in(rest):
            alike = list(filter(KINDS[kind], nodes))
            readings += (
                [alike]
                if not label
                else [[node for node in alike if is_called(node, name)]]
                if (name := name_in(label))
                else []
            )
        note = ""
        if not any(readings) and len(rest) == 2 and use != "any":
            quoted, noun = (rest[:1], rest[1:]) if rest[:1].quoted else (rest[1:], rest[:1])
            if quoted.quoted and is_plain_noun(noun):
                readings, note = [self._by_name(nodes, quoted.text, use)], f', with "{noun.text}" left out'
        found = next(filter(None, readings), [])
        if nth is None:
            return [replace(one, literal=not note, note=note) for one in _distinct(found)]
        shown = [node for node in found if node.shown] or found
        same = len(shown) > 1 and len({(node.role, node.name) for node in shown}) == 1 and bool(shown[0].name)
        family = m.Hop(tuple(node.ref for node in shown), family=True, nth=nth) if same else None
        return [Found(node, 0, family=family) for node in shown[nth:][:1]]

    def _near(self, head: Phrase, mark: Phrase, nodes: list[Node], use: Use) -> list[Found]:
        """Those in the smallest box that the text shares with any, and never in another record than its own."""
        marks = [
            node
            for node in self.page.named(name_in(mark) or "\0", self.page.front)
            if bare(mark.text) in (bare(node.text), bare(node.own_text))
        ]
        if len(marks) != 1 or nth_of(head)[0] is not None:
            return []
        own = self.page.snapshot.record_around(marks[0])
        pool = [node for node in nodes if node is not marks[0] and self.page.snapshot.record_around(node) == own]
        boxes = {one: common_ancestor(one.node, marks[0]) for one in self._things(head, pool, use)}
        smallest = innermost(set(boxes.values()))
        return [one for one, box in boxes.items() if box in smallest and (own or len(box.text) < 400)]

    def _search(self, phrase: Phrase, nodes: list[Node], use: Use) -> list[Found]:
        if found := self._things(phrase, nodes, use):
            return found
        for head, word, rest in reversed(list(phrase.cuts(INSIDE | _NEAR))):
            if word in _NEAR:
                found = self._near(head, rest.after({"to"}), nodes, use)
            elif len(places := self.places.read(rest)) == 1:
                found = self._inside(head, places[0], nodes, use)
            if found:
                return found
        return []

    def _inside(self, head: Phrase, place: PagePart, nodes: list[Node], use: Use) -> list[Found]:
        inside = [node for node in nodes if place.contains(node)]
        column = head.after({"the"}).before({"cell"})
        cell = (
            next((cell for name, cell in place.record.cells.items() if bare(name) == bare(column.text)), None)
            if place.record and head.words[-1] == "cell"
            else None
        )
        found = [Found(cell, 0)] if cell else self._search(head, inside, use)
        return [replace(one, via=(place.hop,)) if place.record and place.hop and not one.via else one for one in found]

    def search(self, text: str, use: Use) -> list[Found]:
        phrase = read(text)
        if not phrase or len(phrase) > MOST_TOKENS:
            return []
        found = self._search(phrase, self.usable(use), use)
        if found or use not in ("point", "drop", "any"):
            return found
        # A record or a region is an element too.
        places = [
            place
            for place in self.places.read(phrase)
            if place.hop and not (place.hop.showing and name_in(phrase) == place.hop.showing)
        ]
        return [Found(place.nodes[0], 0, family=place.hop) for place in places]

    def find(self, text: str, use: Use) -> Found:
        found = self.search(text, use)
        if len(found) > 1:
            raise Ambiguous(f'"{read(text).text}" fits {len(found)} elements', [one.node for one in found])
        if not found:
            raise Declined(f'nothing on the page is plainly "{read(text).text}"', page_may_help=True)
        return found[0]

    def remember(self, what: str, name: str) -> Answer:
        label = title_in(read(what).after({"the"}))
        values = [one for one in self.page.snapshot.values if bare(one.label) == label]
        if self.search(what, "value") or not values:
            found = self.find(what, "value" if self.search(what, "value") else "any")
            if bare(found.node.text) == label and not is_field(found.node):
                raise Declined(f'"{what}" is a label, and its value is not plain')
            return Answer((m.Remember(name, found.pick),))
        if len(values) > 1 or len(values[0].node.lines) > 1:
            raise Ambiguous(f'"{what}" has several values', [one.node for one in values])
        [value] = values
        before, _, after = value.node.text.rpartition(value.text)
        if after or not before.startswith(value.label if before else ""):
            raise Declined(f'"{what}" has more beside it than its value')
        return Answer((m.Remember(name, m.Pick.of(value.node.ref), f"{before}*" if before else ""),))


def _is_text_of_a_control(node: Node) -> bool:
    holder = next((one for one in node.ancestors() if "clickable" in one.flags), None)
    return bool(holder and holder.text == node.text)


def _distinct(nodes: list[Node]) -> list[Found]:
    """Without the same link twice, or a control around another of its name. What is hidden counts only alone."""
    nodes = innermost([node for node in nodes if node.shown] or nodes)
    return [Found(node, 0) for node in nodes if node is nodes[0] or not node.does_the_same_as(nodes[0])]
