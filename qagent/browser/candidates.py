"""The one ladder of the ways to name an element. Pure: `locate` verifies each in the page."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from msgspec.structs import replace

from qagent.core.moves import Locator, Part
from qagent.core.snapshot import Collection, Node, Record, Snapshot
from qagent.core.template import PLACEHOLDER
from qagent.language.words import bare, has_words

# Roles that are worth naming with no name, because a page has few of each.
LANDMARKS = frozenset(
    {"dialog", "alertdialog", "main", "navigation", "banner", "contentinfo", "complementary", "search", "table", "grid"}
    | {"listbox", "menu", "tablist", "tabpanel", "toolbar"}
)
ITEM_ROLES = frozenset({"row", "listitem", "article", "option", "treeitem", "figure"})
_NAMED_BY_CONTENT = frozenset(
    {"link", "button", "heading", "cell", "rowheader", "option", "tab", "menuitem", "treeitem", "checkbox", "radio"}
)
_LONGEST_NAME = 80
_WRITTEN_BY_HAND = re.compile(r"[A-Za-z]+([_-]{1,2}[A-Za-z]+)*((?<=[a-z]{6})\d)?")
_GENERATED = re.compile(r"[A-Z].?[A-Z].?[A-Z]|[^\W_aeiouy]{6}")
_COUNT_OR_TIME = re.compile(
    r"\d[:/]\d|\d{4}-\d\d|\d\.\d+\.\d{4}|[(\[]\s*\d|(?<![\w#.-])\d[\d.,]*\s*[^\W\d]|\bago\b|\d, \d{4}"
)


def is_stable(identifier: str) -> bool:
    """Whether an id was written by a person, and so outlives a build."""
    return bool(_WRITTEN_BY_HAND.fullmatch(identifier)) and not _GENERATED.search(identifier)


@dataclass(frozen=True)
class Wording:
    """Decides which of the page's words may go into a locator."""

    said: str
    # False where the element's own content is what is being tested, or depends on which item is first.
    content: bool = True

    def says(self, text: str) -> bool:
        return text.casefold() in self.said.casefold()

    def steady(self, text: str) -> tuple[str, bool] | None:
        """The text, or its longest part without a number that the step did not write, and whether that is a part."""
        runs: list[list[str]] = [[]]
        for word in text.split():
            plain = word.strip("()[],:.!?\"'")
            changing = any(char.isdigit() for char in PLACEHOLDER.sub("", word)) and not has_words(self.said, plain)
            if changing or word.startswith(("[secret:", "[${")):
                runs.append([])
            elif len(" ".join([*runs[-1], word])) <= _LONGEST_NAME:
                runs[-1].append(word)
            else:
                break
        best = max((" ".join(run) for run in runs), key=len)
        is_a_time = re.search(r"\bago\b", text) and not self.says(text)
        return (best, best != text) if any(char.isalnum() for char in best) and not is_a_time else None

    def identifies(self, text: str) -> bool:
        """Whether all of a text may stand in a locator. "Invoice 12" may, and "12 invoices" may not."""
        if self.steady(text) == (text, False):
            return True
        fits = len(text) <= _LONGEST_NAME and any(map(str.isalnum, text)) and "[" not in text
        return fits and not _COUNT_OR_TIME.search(PLACEHOLDER.sub("", text))


def _css_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def tag_of(node: Node) -> str:
    return re.sub(r"[^\w-]", r"\\\g<0>", node.tag)


def role_of(node: Node) -> str | None:
    usable = (
        node.role not in ("", "iframe", "generic") and node.role.isalpha() and (node.shown or "faded" in node.flags)
    )
    return node.role if usable else None


def by_meaning(node: Node, wording: Wording) -> Iterator[Part]:
    """What a user would call it, best first: role and name, label, text, placeholder."""
    from_content = node.role in _NAMED_BY_CONTENT

    def usable(text: str | None, is_content: bool) -> tuple[str, bool] | None:
        steady = wording.steady(text) if text else None
        return steady if steady and (wording.content or not is_content or wording.says(steady[0])) else None

    if (role := role_of(node)) and (name := usable(node.name, from_content)):
        yield Part("role", role, name=name[0], loose=name[1])
    if label := usable(node.attributes.get("label"), from_content):
        yield Part("label", label[0], loose=label[1])
    if len(node.lines) == 1 and node.value is None and node.tag != "input" and (text := usable(node.text, True)):
        yield Part("text", text[0], loose=text[1])
    for by in ("placeholder", "alt", "title"):
        if found := usable(node.attributes.get(by), by != "placeholder"):
            yield Part(by, found[0], loose=found[1])
    # Playwright may read a name a little differently, such as with an icon's glyph in it.
    if role and (text := usable(node.lines[0] if node.lines and node.value is None else node.name, from_content)):
        yield Part("role", role, name=text[0], loose=True)


def by_test_id(node: Node, wording: Wording) -> Iterator[Part]:
    test_id = node.attributes.get("testid", "")
    if test_id and wording.steady(test_id) == (test_id, False):
        yield Part("testid", test_id)


def by_markup(node: Node, wording: Wording) -> Iterator[Part]:
    """What its developer called it: a test id, an id, or the name under which a form sends it."""
    tag = tag_of(node)
    yield from by_test_id(node, wording)
    if is_stable(node.attributes.get("id", "")):
        yield Part("css", f"#{node.attributes['id']}")
    # Frameworks mark a field's name up: "_token", "user[email]".
    if is_stable(re.sub(r"[][.:]+", "-", name := node.attributes.get("name", "")).strip("_@$-")):
        yield Part("css", f"{tag}[name={_css_string(name)}]")
        if node.role in ("radio", "checkbox") and is_stable(value := node.attributes.get("value", "")):
            yield Part("css", f"{tag}[name={_css_string(name)}][value={_css_string(value)}]")


def by_caption(node: Node, wording: Wording) -> Iterator[Part]:
    """A field by the label that the page model gives it, which Playwright may not."""
    for label in filter(None, (node.attributes.get("label"), node.label)):
        if (steady := wording.steady(label)) and (wording.content or wording.says(steady[0]) or node.value is not None):
            yield Part("caption", steady[0], name=node.role or node.tag, loose=steady[1])


def by_kind(node: Node) -> Iterator[Part]:
    """Good only where the element is the one of its kind."""
    if node.attributes.get("type") in ("password", "file", "submit"):
        yield Part("css", f"{tag_of(node)}[type={node.attributes['type']}]")
    if role := role_of(node):
        yield Part("role", role)
    elif node.tag not in ("div", "span"):
        yield Part("css", tag_of(node))


class Ladder:
    def __init__(self, snapshot: Snapshot, *, test_ids_first: bool) -> None:
        self._snapshot = snapshot
        self._test_ids_first = test_ids_first
        self._texts: dict[Collection, Counter[str]] = {}

    def of(self, node: Node, within: Node, wording: Wording) -> Iterator[Locator]:
        """Best first, leaving out what the snapshot already shows to match more than one element."""
        between = list(takewhile(lambda one: one is not within, node.ancestors())) if within.contains(node) else []
        if node in self._snapshot.records and wording.content:
            yield from self.of_record(*self._snapshot.records[node], wording)
        names = [*(by_test_id(node, wording) if self._test_ids_first else ()), *by_meaning(node, wording)]
        held = self._snapshot.record_around(node)
        # A text that stands outside a field's row will be beside another row's field when the rows move.
        borrowed = held and not held[0].aside and node.label not in held[1].node.text
        beside = [
            part for part in by_caption(node, wording) if not borrowed or part.value in node.attributes.get("label", "")
        ]
        said = [part for part in beside if wording.says(part.value)]
        rungs = [names, [*said, *by_markup(node, wording), *beside], list(by_kind(node))]
        if wording.content and node.name and role_of(node) and wording.identifies(node.name):
            rungs.insert(2, [Part("role", node.role, name=node.name)])
        alike = [one for one in within.descendants() if one.shown and one is not node and _is_alike(one, node)]
        # The one row of a list has its buttons to itself only until a second row comes.
        lone = held and not held[0].aside and len(held[0].records) == 1 and not wording.says(node.name or "\0")
        for rung in rungs:
            for part in dict.fromkeys(rung):
                rivals = [one for one in alike if _may_match(part, one, node)]
                is_kind = rung is rungs[-1] and node.role not in LANDMARKS and not within.parent
                if not rivals and not lone and not (is_kind and part.by == "role" and between):
                    yield (part,)
                elif (
                    rivals and all(node.does_the_same_as(one) and node.name == one.name for one in rivals) and not held
                ):
                    yield (replace(part, nth=sum(one.ref < node.ref for one in rivals)),)
                apart = takewhile(lambda scope, rivals=rivals: not any(map(scope.contains, rivals)), between)  # type: ignore[misc]
                scopes = (scope for one in apart for scope in self._as_scope(one, node, wording))
                yield from ((*scope, part) for scope in islice(scopes, 3))
                if not rivals:
                    yield (part,)
        if held and held[1].node in between:
            cells = [Part("cell", name) for name, cell in held[1].cells.items() if cell.contains(node)][:1]
            inner = [()] if node in held[1].cells.values() else [(part,) for part in by_kind(node)]
            for record in islice(self.of_record(*held, wording, apart_from=node), 2):
                yield from ((*record, *cells, *rest) for rest in inner if cells)
        yield from ((Part("region", title),) for title in self._titles(node, wording))

    def _titles(self, node: Node, wording: Wording) -> Iterator[str]:
        return (one.title for one in self._snapshot.regions if one.parts[0] is node and wording.identifies(one.title))

    def _as_scope(self, scope: Node, node: Node, wording: Wording) -> Iterator[Locator]:
        if scope in self._snapshot.records:
            yield from islice(self.of_record(*self._snapshot.records[scope], wording, apart_from=node), 2)
            return
        if scope.role not in ITEM_ROLES:
            yield from (
                (part,)
                for part in by_meaning(scope, wording)
                if part.by == "role" and not part.loose and scope.role not in _NAMED_BY_CONTENT
            )
            yield from [(Part("role", scope.role),)] if scope.role in LANDMARKS and scope.shown else ()
            yield from ((part,) for part in islice(by_markup(scope, wording), 1))
        for region in self._snapshot.regions:
            if scope in region.parts and scope not in self._snapshot.records and wording.identifies(region.title):
                yield (Part("region", region.title),)

    def of_record(
        self, collection: Collection, record: Record, wording: Wording, apart_from: Node | None = None
    ) -> Iterator[Locator]:
        """By a text that no other record has, else by one that it shares, with its place among those."""
        if collection not in self._texts:
            self._texts[collection] = Counter(
                text for one in collection.records for text in set(map(bare, _texts_of(one.node)))
            )
        counts = self._texts[collection]
        tested = apart_from.text if apart_from and not wording.content else None
        keys = [text for text in _texts_of(record.node) if wording.says(text) or not (tested and text in tested)]
        keys.sort(
            key=lambda text: (
                counts[bare(text)] > 1,
                not wording.says(text),
                counts[bare(text)],
                not any(map(str.isalnum, text)),
                wording.steady(text) != (text, False),
                text.isdecimal(),
            )
        )
        look = None if collection.kind == "table" else collection.look
        for text in keys:
            column = next((name for name, cell in record.cells.items() if text in _texts_of(cell)), None)
            if not wording.identifies(text) and not (text == record.node.text and _is_a_dash(text)):
                if (steady := wording.steady(text)) and counts[bare(text)] == 1 and len(steady[0]) > 12:
                    yield (Part("record", steady[0], loose=True, column=column, look=look),)
            elif counts[bare(text)] == 1:
                yield (Part("record", text, column=column, look=look),)
            else:
                sharing = [
                    one
                    for one in collection.records
                    if bare(text) in map(bare, _texts_of(one.cells.get(column or "", one.node)))
                ]
                yield (Part("record", text, column=column, look=look, nth=sharing.index(record)),)

    def of_collection(self, collection: Collection, wording: Wording) -> Iterator[Part]:
        container, kind = collection.container, collection.kind
        if kind != "cards":
            yield from (part for part in by_meaning(container, wording) if part.by == "role" and container.name)
            yield from by_markup(container, wording)
            yield from [Part("role", container.role)] if container.role in LANDMARKS else ()
        titled = collection.title if wording.identifies(collection.title) else None
        column = next((name for name in collection.columns if wording.identifies(name)), None)
        look = None if column else collection.look or None
        # Of lists that look alike, only the title tells which one this is.
        has_twin = sum((one.kind, one.look) == (kind, collection.look) for one in self._snapshot.collections) > 1
        for title in (titled, None) if has_twin else (None, titled):
            yield Part("collection", kind, name=title, column=column, look=look)

    @cached_property
    def _written(self) -> Counter[str]:
        return Counter(bare(text) for node in self._snapshot.nodes if node.shown for text in _runs_of(node))

    def texts_near(self, node: Node, within: Node, wording: Wording) -> Iterator[str]:
        """Texts that the page has once, nearest first, and never from another row than the node's."""
        seen = node if not wording.content else None
        for box in [node, *takewhile(within.contains, node.ancestors())]:
            inside = [one for one in box.subtree() if one.shown and not (seen and seen.contains(one))]
            for one in sorted(inside, key=lambda one: abs(one.ref - node.ref))[:200]:
                held = self._snapshot.record_around(one)
                if not held or held[0].aside or held[1].node.contains(node):
                    unique = (text for text in _runs_of(one) if self._written[bare(text)] == 1)
                    yield from (text for text in unique if wording.steady(text) == (text, False))
            seen = box


def _runs_of(node: Node) -> Iterator[str]:
    return (text for piece in node.content if isinstance(piece, str) and (text := " ".join(piece.split())))


def _texts_of(node: Node) -> list[str]:
    """Those that stand on their own in it."""
    inside = islice((one for one in node.subtree() if one.shown and one.own_text), 12)
    return list(
        dict.fromkeys(
            one.text if one.text == one.own_text or len(one.lines) == 1 else next(_runs_of(one)) for one in inside
        )
    )


def _is_a_dash(text: str) -> bool:
    """It stands for "none", and is no icon."""
    return all(unicodedata.category(char) == "Pd" for char in text)


def _is_alike(one: Node, node: Node) -> bool:
    wraps = (one.contains(node) or node.contains(one)) and one.text == node.text
    return (one.tag == node.tag or bool(node.role and one.role == node.role)) and not wraps


def _may_match(part: Part, other: Node, node: Node) -> bool:
    """Whether a part that names the node names another element too, as far as the snapshot tells."""

    def same(text: str | None, wanted: str) -> bool:
        return bool(text) and (has_words(text or "", wanted) if part.loose else text == wanted)

    match part.by:
        case "role":
            return other.role == part.value and (part.name is None or same(other.name, part.name))
        case "text":
            return bool(other.own_text) and same(other.text, part.value)
        case "caption":
            return same(other.attributes.get("label") or other.label, part.value)
        case "css" if part.value.startswith("#"):
            return False
        case "css":
            keys = re.findall(r"\[(name|value|type)=", part.value)
            return other.tag == node.tag and all(other.attributes.get(key) == node.attributes.get(key) for key in keys)
    return same(other.attributes.get(part.by), part.value)
