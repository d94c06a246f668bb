"""The page as a user meets it: roles, names, states, text and containment, across frames and shadow roots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

# Before a text that goes on from the box before it: see `JOINER` in the page code.
_JOINT = re.compile(r"\s*\u2060")


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(eq=False)
class Node:
    """An element. Its texts are templates, in which secrets and the run's variables stand as placeholders."""

    ref: int
    tag: str
    role: str = ""
    name: str = ""
    value: str | None = None
    # The text that stands where a field's or a tick box's label would.
    label: str = ""
    # id, class, testid, name, type, href, placeholder, title, alt, label, icon and the like.
    attributes: dict[str, str] = field(default_factory=dict)
    # What can be done with it (clickable, editable), how it stands (checked, disabled, hidden, covered, new),
    # and what it plainly is (dialog, message, spinner).
    flags: frozenset[str] = frozenset()
    box: Box = Box(0, 0, 0, 0)  # noqa: RUF009 (a tuple)
    options: tuple[str, ...] = ()
    parent: "Node | None" = field(default=None, repr=False)
    # Child elements and runs of visible text, in order.
    content: "list[Node | str]" = field(default_factory=list, repr=False)

    @cached_property
    def children(self) -> "list[Node]":
        return [child for child in self.content if isinstance(child, Node)]

    @cached_property
    def _raw_text(self) -> str:
        text = "".join(child if isinstance(child, str) else child._raw_text for child in self.content)
        return text if "inline" in self.flags else f"\n{text}\n"

    @cached_property
    def lines(self) -> list[str]:
        return [" ".join(words) for line in _JOINT.sub("", self._raw_text).split("\n") if (words := line.split())]

    @cached_property
    def text(self) -> str:
        """All that a user can read in it."""
        return " ".join(self.lines)

    @cached_property
    def own_text(self) -> str:
        return " ".join(
            " ".join(child for child in self.content if isinstance(child, str)).replace("\u2060", "").split()
        )

    @property
    def shown(self) -> bool:
        return "hidden" not in self.flags

    def ancestors(self) -> "Iterator[Node]":
        node = self.parent
        while node:
            yield node
            node = node.parent

    def descendants(self) -> "Iterator[Node]":
        pending = self.children[::-1]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def subtree(self) -> "list[Node]":
        return [self, *self.descendants()]

    @cached_property
    def last_ref(self) -> int:
        return self.children[-1].last_ref if self.children else self.ref

    def contains(self, other: "Node") -> bool:
        """Of two nodes of one snapshot."""
        return self.ref <= other.ref <= self.last_ref

    def does_the_same_as(self, other: "Node") -> bool:
        """The same link twice, or the same button at the top and the bottom of one form."""
        if self.role == other.role == "link":
            href = self.attributes.get("href", "#")
            return (
                href not in ("#", "/") and not href.startswith("javascript:") and href == other.attributes.get("href")
            )
        if "submits" not in self.flags & other.flags or self.name != other.name:
            return False
        forms = [next((one for one in node.ancestors() if one.tag == "form"), None) for node in (self, other)]
        sent = [(node.attributes.get("name"), node.attributes.get("value")) for node in (self, other)]
        rows = [one for one in self.ancestors() if one.role in ("row", "listitem") and not one.contains(other)]
        # A form that is laid out with two tables is no list.
        in_rows = any(one.role == "listitem" or (one.parent and one.parent.contains(other)) for one in rows)
        return forms[0] is forms[1] and sent[0] == sent[1] and not in_rows

    def describe(self) -> str:
        label = (
            self.name
            or self.label
            or self.text
            or self.attributes.get("placeholder")
            or self.attributes.get("title", "")
        )
        label = label if len(label) <= 60 else label[:59] + "…"
        kind = self.role or ("text" if label else self.tag)
        return f'{kind} "{label}"' if label else f"unnamed {kind}"


@dataclass(eq=False)
class Record:
    node: Node
    # By the name of the column.
    cells: dict[str, Node]


@dataclass(eq=False)
class Collection:
    """A table, a grid, a list, cards or a dropdown's options, as `runtime/page/model/collections.js` finds them."""

    kind: Literal["table", "list", "cards", "options"]
    container: Node
    # In the order of the screen.
    records: list[Record]
    columns: tuple[str, ...] = ()
    # Headers, and rows that only say that there are none.
    fillers: tuple[Node, ...] = ()
    title: str = ""
    look: str = ""
    # Navigation, a message or a form's layout, which is never "the list".
    aside: bool = False
    # It draws only the rows or the columns in view.
    virtual: bool = False


@dataclass(eq=False)
class Region:
    """A part of the page that has a title. Where no element wraps it, it is several that follow each other."""

    title: str
    parts: tuple[Node, ...]

    def contains(self, node: Node) -> bool:
        return any(part.contains(node) for part in self.parts)


@dataclass(eq=False)
class LabelledValue:
    label: str
    text: str
    node: Node


@dataclass(eq=False)
class Snapshot:
    url: str
    title: str
    # In document order, so that a node's `ref` is its index. The first is the root.
    nodes: list[Node]
    collections: list[Collection] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    values: list[LabelledValue] = field(default_factory=list)
    # The messages that came after the last action and have gone again, each with its tone or an empty one.
    gone: dict[str, str] = field(default_factory=dict)

    @cached_property
    def records(self) -> dict[Node, tuple[Collection, Record]]:
        return {record.node: (one, record) for one in self.collections for record in one.records}

    def record_around(self, node: Node) -> tuple[Collection, Record] | None:
        return next((self.records[one] for one in (node, *node.ancestors()) if one in self.records), None)

    def collection_at(self, container: int) -> Collection:
        return next(one for one in self.collections if one.container.ref == container)

    @property
    def root(self) -> Node:
        return self.nodes[0]

    def with_role(self, *roles: str) -> list[Node]:
        return [node for node in self.nodes if node.role in roles and node.shown]

    def flagged(self, flag: str) -> list[Node]:
        return [node for node in self.nodes if flag in node.flags and node.shown]
