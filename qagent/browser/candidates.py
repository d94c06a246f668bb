"""The one ranking of the ways to name an element. Pure: `locate` verifies them in the page."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from qagent.core.moves import Part
from qagent.core.snapshot import Node
from qagent.core.template import PLACEHOLDER
from qagent.language.words import has_words

# Roles that are worth naming with no name, because a page has few of each.
LANDMARKS = frozenset(
    {"dialog", "alertdialog", "main", "navigation", "banner", "contentinfo", "complementary", "search", "table", "grid"}
    | {"listbox", "menu", "tablist", "tabpanel", "toolbar"}
)
ITEM_ROLES = frozenset({"row", "listitem", "article", "option", "treeitem", "figure"})
_NAMED_BY_CONTENT = frozenset(
    {"link", "button", "heading", "cell", "rowheader", "option", "tab", "menuitem", "treeitem"}
)
_UNQUERYABLE_ROLES = frozenset({"", "iframe", "generic"})
_LONGEST_NAME = 80
_DEEPEST_PATH = 5

_WRITTEN_BY_HAND = re.compile(r"[A-Za-z]+([_-]{1,2}[A-Za-z]+)*\d?")
_GENERATED = re.compile(
    r"^(css|sc|jss|svelte|emotion|ember|ng|radix|mui|react)[-_\d]|[A-Z].?[A-Z].?[A-Z]|[^\W_aeiouy]{6}"
)
_STATE_CLASS = re.compile(
    r"^(is|has)-|(^|-)(active|selected|current|open(ed)?|show|hover|focus(ed)?|checked|completed?|done|disabled|odd|even"
    r"|first|last|editing|expanded|collapsed|visible|hidden|(in)?valid|dirty|touched|success|error|loaded)$"
)
_LAYOUT_CLASS = re.compile(
    r"^(flex|grid|block|row|col|relative|absolute|container|clearfix)$|^(\w{1,2}|text|bg|items)-"
)


def is_stable(identifier: str) -> bool:
    """Whether an id or a class was written by a person, and so outlives a build."""
    return bool(_WRITTEN_BY_HAND.fullmatch(identifier)) and not _GENERATED.search(identifier)


def stable_classes(node: Node) -> list[str]:
    names = node.attributes.get("class", "").split()
    kept = [name for name in names if is_stable(name) and not name[-1].isdigit() and not _STATE_CLASS.search(name)]
    return sorted(kept, key=lambda name: bool(_LAYOUT_CLASS.search(name)))[:4]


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
            bare = word.strip("()[],:.!?\"'")
            changing = any(char.isdigit() for char in PLACEHOLDER.sub("", word)) and not has_words(self.said, bare)
            if changing or word.startswith(("[secret:", "[${")):
                runs.append([])
            elif len(" ".join([*runs[-1], word])) <= _LONGEST_NAME:
                runs[-1].append(word)
            else:
                break
        best = max((" ".join(run) for run in runs), key=len)
        return (best, best != text) if any(char.isalnum() for char in best) else None


def _css_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def tag_of(node: Node) -> str:
    return re.sub(r"[^\w-]", r"\\\g<0>", node.tag)


def _role(node: Node) -> str | None:
    usable = node.role not in _UNQUERYABLE_ROLES and node.role.isalpha() and (node.shown or "faded" in node.flags)
    return node.role if usable else None


def by_meaning(node: Node, wording: Wording) -> Iterator[Part]:
    """What a user would call it, best first: role and name, label, text, placeholder."""
    from_content = node.role in _NAMED_BY_CONTENT or node.role in ("checkbox", "radio")

    def usable(text: str | None, is_content: bool) -> tuple[str, bool] | None:
        steady = wording.steady(text) if text else None
        return steady if steady and (wording.content or not is_content or wording.says(steady[0])) else None

    if (role := _role(node)) and (name := usable(node.name, from_content)):
        yield Part("role", role, name=name[0], loose=name[1])
    if label := usable(node.attributes.get("label"), from_content):
        yield Part("label", label[0], loose=label[1])
    if len(node.lines) == 1 and node.tag != "input" and (text := usable(node.text, True)):
        yield Part("text", text[0], loose=text[1])
    for by in ("placeholder", "alt", "title"):
        if found := usable(node.attributes.get(by), by != "placeholder"):
            yield Part(by, found[0], loose=found[1])
    # Playwright may read a name a little differently, such as with an icon's glyph in it.
    if role and (text := usable(node.lines[0] if node.lines else node.name, from_content)):
        yield Part("role", role, name=text[0], loose=True)
    # A custom dropdown takes no name from its text, and holds its hidden options' texts too.
    if role and "control" in node.flags and (text := usable(node.text, True)) and text[0] != node.name and not text[1]:
        if node.own_text:
            yield Part("css", f"{tag_of(node)}[role={role}]:text-is({_css_string(node.own_text)})")
        else:
            yield Part("role", role, showing=node.text)


def by_test_id(node: Node, wording: Wording) -> Iterator[Part]:
    test_id = node.attributes.get("testid", "")
    if test_id and wording.steady(test_id) == (test_id, False):
        yield Part("testid", test_id)


def by_markup(node: Node, wording: Wording) -> Iterator[Part]:
    """What a developer would call it, best first: test id, role, stable id, short CSS."""
    tag = tag_of(node)
    label = _label_before(node)
    written = label and f":text-is({_css_string(label.text)})"
    beside = label and Part("css", f"{tag_of(label)}{written if label.own_text else f':has({written})'} + {tag}")
    yield from by_test_id(node, wording)
    if label and beside and wording.says(label.text.rstrip(":")):
        yield beside
    if node.role in LANDMARKS and node.shown:
        yield Part("role", node.role)
    if is_stable(node.attributes.get("id", "")):
        yield Part("css", f"#{node.attributes['id']}")
    # A field's name is what the server reads, and frameworks mark it up: "_token", "user[email]".
    if is_stable(re.sub(r"[][.:]+", "-", name := node.attributes.get("name", "")).strip("_@$-")):
        yield Part("css", f"{tag}[name={_css_string(name)}]")
        if node.role in ("radio", "checkbox") and is_stable(value := node.attributes.get("value", "")):
            yield Part("css", f"{tag}[name={_css_string(name)}][value={_css_string(value)}]")
    if node.attributes.get("type") in ("password", "file", "submit"):
        yield Part("css", f"{tag}[type={node.attributes['type']}]")
    if node.role not in LANDMARKS and (role := _role(node)):
        yield Part("role", role)
    if beside:
        yield beside
    for name in stable_classes(node):
        yield Part("css", f"{tag}.{name}")
    if "clickable" in node.flags and not node.name and not node.text:
        for picture in node.children[:2]:
            yield from (Part("css", f"{tag}:has(.{name})") for name in stable_classes(picture)[::-1])
            if is_stable(test_id := picture.attributes.get("testid", "")):
                yield Part("css", f"{tag}:has([data-testid={_css_string(test_id)}])")
    if node.tag not in ("div", "span", "body"):
        yield Part("css", tag)


def _label_before(node: Node) -> Node | None:
    siblings = node.parent.children if node.parent else [node]
    position = siblings.index(node)
    label = siblings[position - 1] if position else None
    plain = label and label.text and any(one.own_text == label.text for one in label.subtree()) and len(label.text) < 40
    return label if label and plain and not re.search(r"[\d{$]", label.text) else None


def for_family(members: Sequence[Node], wording: Wording) -> Iterator[Part]:
    """What all the members have in common."""
    first = members[0]
    shared = [part for part in by_meaning(first, wording) if wording.says(part.name or part.value)]
    markup = [part for part in by_markup(first, wording) if not part.value.startswith("#") and " + " not in part.value]
    for part in [*shared, *markup]:
        if all(part in {*by_meaning(other, wording), *by_markup(other, wording)} for other in members[1:6]):
            yield part
    # Rows of headers may stand among the rows of data.
    if first.tag == "tr":
        yield Part("css", "tr:has(> td)")


def narrowed_to(part: Part, text: str, members: Sequence[Node]) -> Part:
    """The members that show a text: as all the text of one element where they have it so, else as whole words."""
    whole = any(inner.text == text for member in members for inner in member.subtree())
    return Part(part.by, part.value, part.name, part.loose, showing=text, showing_loose=not whole)


def path_down(outer: Node, inner: Node) -> str:
    links = [inner, *takewhile(lambda node: node is not outer, inner.ancestors())]
    return " ".join(f"> {tag_of(link)}" for link in reversed(links))


def by_own_title(node: Node, wording: Wording) -> Iterator[Part]:
    """A section by its heading, or "Total: $24" by its label."""
    if (head := re.match(r"[^:]+(?=:)", node.text)) and wording.says(head[0]):
        yield Part("text", head[0], loose=True)
    if node.role not in ITEM_ROLES:
        yield from (part for part in as_scope(node, wording) if part.showing)


def by_neighbour(scope: Node, node: Node, wording: Wording) -> Iterator[Part]:
    """A box with no name of its own, by a steady text in it that is not the element's."""
    written = [one for one in scope.descendants() if one.own_text == one.text != "" and not node.contains(one)]
    written = [one for one in written if wording.steady(one.text) == (one.text, False) and "{" not in one.text]
    written = [
        one
        for one in written
        if wording.content or wording.says(one.text) or one.role == "heading" or one.tag in ("label", "dt", "th")
    ]
    for one in sorted(written, key=lambda one: (not wording.says(one.text), abs(one.ref - node.ref)))[:2]:
        path = path_down(scope, one)
        if path.count(">") <= _DEEPEST_PATH:
            yield Part("css", f"{tag_of(scope)}:has({path}:text-is({_css_string(one.text)}))")


def as_scope(node: Node, wording: Wording) -> Iterator[Part]:
    """The ways to name a row, dialog or region that holds the element."""
    if node.role in ITEM_ROLES or node.tag in ("section", "fieldset", "div", "form", "details", "ul", "ol", "aside"):
        titles = [inner for inner in node.descendants() if inner.own_text and inner.shown][:6]
        titles = titles if node.role in ITEM_ROLES else [inner for inner in titles if inner.role == "heading"]
        keys = [inner.text for inner in titles if wording.steady(inner.text) == (inner.text, False)]
        kinds = [Part("role", node.role)] if node.role in ITEM_ROLES else list(by_markup(node, wording))[-2:]
        for key in sorted(keys, key=lambda key: not wording.says(key))[:2]:
            if wording.content or wording.says(key):
                yield from (narrowed_to(kind, key, [node]) for kind in kinds)
    if node.role not in ITEM_ROLES:
        yield from (part for part in by_meaning(node, wording) if part.by == "role" and not part.loose)
        yield from by_markup(node, wording)
