"""A snapshot as a few lines of text for a model: the parts that bear on the step, and a way to open the rest."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from qagent.core.snapshot import LabelledValue, Node
from qagent.language.words import bare, fold, senses, terms
from qagent.models.protocol import as_data
from qagent.resolve.listings import listings
from qagent.resolve.page import Page, around, in_message, is_field, is_tick

# About 1,700 tokens.
MOST_CHARACTERS = 5500
_LONGEST_LINE = 200
_LONGEST_ROW = 600
_LONGEST_LABEL = 40
_ITEMS_ALWAYS_SHOWN = 4
_MOST_FOUND = 25
_REGIONS = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "form", "search", "region", "group", "menu", "toolbar"}
    | {"tablist", "tabpanel", "iframe", "table", "dialog", "alertdialog"}
)
_STATES = ("checked", "selected", "disabled", "expanded", "collapsed", "focused", "covered")


def _quoted(text: str, limit: int = 120) -> str:
    return as_data(json.dumps(text if len(text) <= limit else text[:limit] + "…", ensure_ascii=False))


def _labelled_values(page: Page) -> dict[Node, LabelledValue]:
    """Those worth their room: a title with what follows it, or a control's own label, is in the outline already."""
    titles = {bare(one.title) for one in page.snapshot.regions}
    return {
        one.node: one
        for one in page.snapshot.values
        if any(map(str.isalpha, one.label)) and len(one.label) <= _LONGEST_LABEL and bare(one.label) not in titles
        if "\n" not in one.text and not page.snapshot.record_around(one.node) and not in_message(one.node)
        if not any("control" in inner.flags for inner in one.node.subtree())
    }


@dataclass
class _Line:
    node: Node
    depth: int
    text: str


class Outline:
    def __init__(self, page: Page, about: str = "") -> None:
        self.page = page
        self.about = senses(terms(about))
        self.lists = {one.container: one for one in listings(page)}
        self.items = {member: index for one in listings(page) for index, member in enumerate(one.members)}
        self.empty = {one.container: one for one in page.snapshot.collections if not (one.records or one.aside)}
        self.columns = {
            cell: column for _, record in page.snapshot.records.values() for column, cell in record.cells.items()
        }
        self.values = _labelled_values(page)
        self._flat: dict[Node, str] = {}

    def _atom(self, node: Node) -> str | None:
        """A control, a heading or a picture, which is written whole."""
        pressable = "clickable" in node.flags and len(node.text) < 120
        pressable = pressable and not any("control" in inner.flags for inner in node.descendants())
        if node in self.lists or not ("control" in node.flags or pressable or node.role in ("heading", "img")):
            return None
        if node.role == "heading" and any("control" in inner.flags for inner in node.descendants()):
            return None
        attributes = node.attributes
        kind = attributes["type"] if attributes.get("type") in ("file", "password", "date") else node.role
        name = node.name or ("" if is_field(node) else node.text) or (node.label if is_field(node) else "")
        if node.role == "img" and not name:
            return ""
        words = [
            str(node.ref),
            kind or ("editor" if is_field(node) else "clickable"),
            *([_quoted(name)] if name else []),
        ]
        if len(name) < 2 and not is_tick(node):
            hint = " ".join(attributes.get(key, "") for key in ("testid", "id", "icon", "class")).split()
            words += [f"markup={_quoted(' '.join(dict.fromkeys(hint)), 50)}"] if hint else []
        if name and node.text and not is_field(node) and bare(node.text) not in bare(name):
            words.append(f"text={_quoted(node.text, 60)}")
        if attributes.get("placeholder", name) != name:
            words.append(f"placeholder={_quoted(attributes['placeholder'])}")
        words += [f"value={_quoted(node.value, 80)}"] if node.value else []
        words += [f"options={_quoted(' | '.join(node.options), 160)}"] if node.options else []
        states = [state for state in _STATES if state in node.flags]
        if "pressable" in node.flags:
            on = {"checked", "selected"}
            states = ["pressed" if on & node.flags else "unpressed", *(one for one in states if one not in on)]
        words += states + ([] if node.shown or kind == "file" else ["hover"])
        return f"[{' '.join(words)}]"

    def _is_listed(self, node: Node) -> bool:
        if node.shown:
            return True
        in_item = any(one in self.items for one in node.ancestors()) and not self.page.in_frame(node)
        return node.attributes.get("type") == "file" or ("control" in node.flags and ("faded" in node.flags or in_item))

    def _flattened(self, node: Node) -> str:
        if node not in self._flat:
            atom = self._atom(node) if self._is_listed(node) else None
            pieces: list[str] = []
            words = ""
            for child in [*node.content, None] if atom is None else []:
                if isinstance(child, str) or (child and self._is_running_text(child)):
                    words += child if isinstance(child, str) else f" {child.text} "
                    continue
                pieces += [_quoted(" ".join(words.split()), 300)] if words.strip() else []
                pieces += [self._flattened(child)] if child else []
                words = ""
            self._flat[node] = self._under_its_label(node, " ".join(filter(None, pieces)) if atom is None else atom)
        return self._flat[node]

    def _is_running_text(self, node: Node) -> bool:
        return "inline" in node.flags and not any(mark in self._flattened(node) for mark in ("[", '"="'))

    def _under_its_label(self, node: Node, flat: str) -> str:
        if flat and self.columns.get(node):
            return f"{_quoted(self.columns[node], _LONGEST_LABEL)}={flat}"
        if flat and (value := self.values.get(node)):
            pair = f"{_quoted(value.label.rstrip(' :'))}={_quoted(value.text, 300)}"
            is_all = bare(node.text) in (
                bare(value.text),
                *(bare(f"{value.label.rstrip(' :')}{gap}{value.text}") for gap in (" ", ": ")),
            )
            return pair if is_all else f"{flat} {pair}"
        return flat or ("(empty)" if node in self.empty and node.shown else "")

    def _label(self, node: Node) -> str:
        name = f" {_quoted(node.name, 60)}" if node.name and node.role in _REGIONS else ""
        if collection := self.lists[node].collection if node in self.lists else self.empty.get(node):
            name = name or (f" {_quoted(collection.title, 60)}" if collection.title else "")
            size = f"{len(collection.records)}{' in view' * collection.virtual}"
            columns = ", ".join(_quoted(one, _LONGEST_LABEL) for one in collection.columns)
            return f"{'table' if collection.kind == 'table' else 'list'}{name} of {size}{columns and f' ({columns})'}"
        if "message" in node.flags:
            return " ".join([*(node.flags & {"success", "error", "warning"}), "message"])
        if node in self.items:
            return "item"
        return "dialog" + name if "dialog" in node.flags else node.role + name if node.role in _REGIONS else ""

    def _lines(self, node: Node, depth: int, *, opened: bool = False) -> Iterator[_Line]:
        flat, label = self._flattened(node), self._label(node)
        if not flat:
            return
        parts = [child for child in node.children if self._flattened(child)]
        if self._is_listed(node) and self._atom(node):
            yield _Line(node, depth, flat)
            return
        structured = len(flat) <= _LONGEST_ROW and any(
            self._label(inner) for inner in node.descendants() if inner.shown
        )
        fits = len(flat) <= _LONGEST_ROW if node in self.items else len(flat) <= _LONGEST_LINE and not structured
        if not parts or (not opened and fits and (label or len(parts) > 1 or node.own_text)):
            yield _Line(node, depth, f"{node.ref}{label and ' ' + label}: {flat}")
            return
        if label or node.own_text:
            yield _Line(
                node, depth, f"{node.ref}{label and ' ' + label}:{node.own_text and ' ' + _quoted(node.own_text, 300)}"
            )
        for child in parts:
            yield from self._lines(child, depth + bool(label), opened=opened and len(parts) == 1)

    def _place(self, node: Node) -> int:
        """How far down a list of the content it is."""
        places = [self.items[one] for one in around(node) if one in self.items]
        return max(places) if places and not self.page.in_frame(node) else 0

    def _worth(self, line: _Line) -> int:
        node, holders = line.node, around(line.node)
        fresh = "new" not in self.page.root.flags and "new" in node.flags
        popped = fresh and any({"new", "floating"} <= one.flags for one in holders)
        return (
            3 * min(3, len(self.about & senses(terms(line.text))))
            + 5 * (node.role == "heading" or node in self.lists or any("message" in one.flags for one in holders))
            + 3 * popped
            + 2 * ("[" in line.text)
            - 4 * (self._place(node) >= _ITEMS_ALWAYS_SHOWN)
            - self.page.in_frame(node)
        )

    def of(self, node: Node | None = None, *, opened: bool = False) -> str:
        """The page or a part of it. What does not fit is left out, least relevant first."""
        page = self.page
        roots = [node or page.front]
        if not node and page.front is not page.root:
            later = page.snapshot.nodes[page.front.subtree()[-1].ref + 1 :]
            roots += [one for one in later if one.role in ("listbox", "menu") and one.shown]
        lines = [line for root in roots for line in self._lines(root, 0, opened=opened)]
        room = MOST_CHARACTERS * (2 if opened else 1)
        kept: set[Node] = set()
        by_node = {line.node: line for line in lines}
        for line in sorted(lines, key=lambda line: -self._worth(line)):
            if self._worth(line) < 0 and not opened and self._place(line.node) >= 2 * _ITEMS_ALWAYS_SHOWN:
                continue
            needed = [by_node[one] for one in around(line.node) if one in by_node and one not in kept]
            if (size := sum(len(one.text) + one.depth + 8 for one in needed)) <= room:
                room -= size
                kept.update(one.node for one in needed)
        written: list[str] = []
        left_out = 0
        for line in lines:
            if line.node in kept:
                written += [f"{' ' * line.depth}({left_out} lines left out)"] if left_out else []
                written.append(" " * line.depth + line.text)
            left_out = 0 if line.node in kept else left_out + 1
        written += [f"({left_out} lines left out)"] if left_out else []
        for text, tone in () if node else page.snapshot.gone.items():
            written.append(
                f"(A brief {f'{tone} ' if tone else ''}message came and went. It still counts: {text[:200]!r})"
            )
        return "\n".join(written)

    def search(self, words: str) -> str:
        wanted = senses(terms(words))
        lines = [
            line.text
            for line in self._lines(self.page.root, 0)
            if fold(words) in fold(line.text) or (wanted and wanted <= senses(terms(line.text)))
        ]
        more = [f"({len(lines) - _MOST_FOUND} more)"] if len(lines) > _MOST_FOUND else []
        return "\n".join(lines[:_MOST_FOUND] + more) or "Nothing on the page has these words."
