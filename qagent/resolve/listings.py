"""Finds the lists on a page, whatever they are made of, and the one that a phrase names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from qagent.core.moves import Hop
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.grammar import parse, parses
from qagent.language.nouns import noun, own_terms
from qagent.language.words import Phrase, bare, fold, has_words, ordinal, senses, terms
from qagent.resolve.page import ITEM_ROLES, Page, around, caption, in_message, is_field, markup
from qagent.resolve.regions import find_regions

# How much larger than the next a list must be to be "the list".
_DOMINANCE = 2
_ABOUT = ("the|a|an {noun} about|regarding|concerning|with {topic}", "the {topic} {noun}")


@dataclass(frozen=True, eq=False)
class Listing:
    container: Node
    # With any row that only says that there are none.
    members: tuple[Node, ...]
    kind: str
    # Navigation, tabs and the like, which are never "the list".
    frame: bool

    @property
    def items(self) -> list[Node]:
        return [member for member in self.members if "placeholder" not in member.flags]

    @property
    def area(self) -> int:
        return sum(item.box.width * item.box.height for item in self.members)

    @property
    def columns(self) -> list[str]:
        return [node.text for node in self.container.descendants() if node.role == "columnheader" and node.text]

    def hop(self, *, nth: int | None = None, showing: str | None = None) -> Hop:
        return Hop(tuple(member.ref for member in self.members), family=True, nth=nth, showing=showing)

    def showing(self, text: str) -> list[Node]:
        """The items that have this as one of their texts, or else those that show it."""
        found = [item for item in self.items if has_words(item.text, text)]
        return [item for item in found if any(bare(inner.text) == bare(text) for inner in item.subtree())] or found

    def labels(self) -> frozenset[str]:
        holders = [one for one in around(self.container)[:5] if one.parent]
        holders = [one for one in holders if len(one.text) < len(self.container.text) + 300]
        siblings = self.container.parent.children if self.container.parent else [self.container]
        before = siblings[: siblings.index(self.container)][-1:]
        titles = [*map(caption, holders), *(one.text for one in before if one.role == "heading"), *self.columns[:2]]
        return senses(terms(" ".join(titles))).union(
            *map(markup, [*holders, self.members[0], *self.members[0].children[:1]])
        )


def _signature(node: Node) -> tuple[str, str]:
    return node.tag, node.attributes.get("testid", "").rstrip("0123456789") or node.attributes.get(
        "class", ""
    ).partition(" ")[0]


def _shape(node: Node) -> list[tuple[str, str]]:
    return [_signature(inner) for inner in node.subtree() if inner.text][:3]


def _cards(parent: Node) -> Iterator[list[Node]]:
    """Siblings with no role that are built alike."""
    alike: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for child in parent.children:
        if (
            child.shown
            and child.text
            and child.role in ("", "link", "button", "figure")
            and "inline" not in child.flags
        ):
            alike[_signature(child)].append(child)
    for group in alike.values():
        forms = any(is_field(inner) and inner.role != "spinbutton" for inner in group[0].descendants())
        same = all(_shape(one) == _shape(group[0]) for one in group)
        # A bar of the same buttons above and below the content is no list.
        if len({one.text for one in group}) > 1 and group[0].children and group[0].tag != "p" and same and not forms:
            yield group


def _groups(page: Page) -> Iterator[tuple[Node, list[Node], str]]:
    by_role: dict[tuple[Node, str], list[Node]] = defaultdict(list)
    holders = {"row": ("table", "grid", "treegrid"), "option": ("listbox",), "treeitem": ("tree",)}
    for node in page.nodes:
        if node.role in ITEM_ROLES and node.parent and (node.text or node.role == "row"):
            if node.role == "row" and not any(
                cell.role in ("cell", "gridcell", "rowheader") for cell in node.descendants()
            ):
                continue
            holder = next((one for one in node.ancestors() if one.role in holders.get(node.role, ())), node.parent)
            by_role[holder, node.role].append(node)
        if node.role not in ITEM_ROLES and len(node.children) > 1:
            yield from ((node, cards, "cards") for cards in _cards(node))
    for (holder, role), members in by_role.items():
        members = [one for one in members if not any(up.tag in ("thead", "tfoot") for up in one.ancestors())]
        if members:
            yield holder, members, {"row": "table", "option": "options"}.get(role, "list")


def _is_link_bar(members: list[Node]) -> bool:
    return all(len(one.lines) == 1 and one.box.y == members[0].box.y for one in members) and len(members) > 1


def _stands_aside(holder: Node, members: list[Node]) -> bool:
    """In a message, a bar of links, or a form that is laid out as a table."""
    fields = sum(any(is_field(node) for node in one.descendants()) for one in members)
    has_columns = any(
        all(cell.role == "columnheader" for cell in row.children) and len(row.children) > 1
        for row in holder.descendants()
        if row.role == "row"
    )
    is_form = members[0].role == "row" and not has_columns and fields * 2 > len(members)
    return in_message(members[0]) or _is_link_bar(members) or is_form


def _is_layout(page: Page, listing: Listing, others: list[Listing]) -> bool:
    """Alike wrappers around a table, a few of them around a real list, or any around the page's own title."""
    few = len(listing.members) < 4
    held = [
        one.container for one in others if one.kind == "table" or (few and one.kind != "cards" and len(one.members) > 2)
    ]
    held += [one for one in page.headings if one.attributes.get("level") == "1"]
    members = set(listing.members)
    return listing.kind in ("cards", "list") and any(members.intersection(around(node)) for node in held)


@lru_cache(maxsize=16)
def listings(page: Page) -> list[Listing]:
    """Largest first."""
    found = [
        Listing(holder, tuple(members), kind, page.in_frame(holder) or _stands_aside(holder, members))
        for holder, members, kind in _groups(page)
    ]
    found = [one for one in found if not _is_layout(page, one, found)]
    members = {member for one in found if not one.frame for member in one.members}
    inner = [one for one in found if members.intersection(around(one.container))]
    return sorted(found, key=lambda one: (one in inner, -one.area))


def content_listings(page: Page) -> list[Listing]:
    found = [one for one in listings(page) if not one.frame and page.front.contains(one.container)]
    members = {member for one in found for member in one.members}
    return [one for one in found if not members.intersection(around(one.container))]


def _clear_winner(found: list[Listing]) -> Listing | None:
    popped = [
        one for one in found if one.kind == "options" and any("floating" in up.flags for up in around(one.container))
    ]
    found = popped or found
    return found[0] if found and (len(found) == 1 or found[0].area >= _DOMINANCE * found[1].area) else None


def find_listing(page: Page, phrase: Phrase | None = None, *, any_items: bool = False) -> Listing | None:
    """The list that a phrase names. With `any_items`, one plain noun for its items need not be on the page."""
    found = content_listings(page)
    if not phrase:
        return _clear_winner(found)
    phrase = here["list"] if (here := parse("{list} on this|the page", phrase)) else phrase
    named = parse("{kind} of {items}", phrase)
    thing = noun(named["kind"] if named else phrase, v.LISTING_KINDS)
    words = own_terms(thing.name) + (own_terms(named["items"]) if named else [])
    if thing.kind in ("table", "options"):
        found = [one for one in found if one.kind == thing.kind]
    if not words:
        return _clear_winner(found)
    wanted = senses(words)
    for choices in (found, [] if thing.kind in ("table", "options") else listings(page)):
        if labelled := [one for one in choices if wanted <= one.labels()]:
            return _clear_winner(labelled)
    if regions := [] if thing.kind else find_regions(page, phrase):
        inside = [one for one in listings(page) if any(region.contains(one.container) for region in regions)]
        if inside or not any_items:
            return _clear_winner([one for one in inside if not one.frame] or inside)
    main = _clear_winner(found)
    return main if main and (wanted <= page.subject | main.labels() or (any_items and len(words) == 1)) else None


@dataclass(frozen=True)
class Item:
    """A phrase that names one member of a list, by its position or by a text of its own."""

    listing: Listing | None
    nth: int | None = None
    key: str | None = None
    # The phrase says that there is only one.
    only: bool = False

    @property
    def nodes(self) -> list[Node]:
        if not self.listing:
            return []
        items = self.listing.showing(self.key) if self.key else self.listing.items
        return items if self.nth is None else items[self.nth :][:1]

    @property
    def hop(self) -> Hop:
        assert self.listing
        return self.listing.hop(nth=self.nth, showing=self.key)


def listing_with(page: Page, text: str) -> Listing | None:
    """The list in which one item is known by this text."""
    # A table inside a card has the rows that a sentence means.
    inner_tables = [one for one in listings(page) if one.kind == "table" and one.columns and not one.frame]
    inner_tables = [
        one for one in inner_tables if one not in content_listings(page) and page.front.contains(one.container)
    ]
    for found in (inner_tables, content_listings(page), listings(page)):
        holding = [one for one in found if one.showing(text)]
        exact = [one for one in holding if any(bare(n.text) == bare(text) for n in one.showing(text)[0].subtree())]
        if holding:
            return _clear_winner(exact or holding)
    return None


def _title_of(item: Node) -> str:
    """Its heading, else its first link with words, else its first line. A link or a row is all title."""
    if item.role in ("link", "row"):
        return item.text
    worded = [one for one in item.descendants() if one.shown and any(map(str.isalpha, one.text))]
    titles = [one.text for role in ("heading", "link") for one in worded if one.role == role]
    return next(iter(titles or item.lines), "")


def find_item_about(page: Page, phrase: Phrase, *, any_noun: bool = False) -> Item | None:
    """Reads "the Compost note" and "the issue about the clock", by words of an item's title.

    Without `any_noun` the page has to call its items so too, or "the Ada invoice" would be found among the members.
    """
    readings = (one for pattern in _ABOUT for one in parses(pattern, phrase))
    found = next((one for one in readings if len(one["noun"]) == 1), None)
    if not found or found["noun"].has_name or (set(phrase.words) - {"about"}) & v.QUALIFIERS:
        return None
    kind, key = found["noun"].text.lower(), found["topic"].after(v.ARTICLES).text
    if kind not in v.ITEM_NOUNS and any(kind in known for known in (v.CONTROL_KINDS, v.REGION_KINDS, v.LISTING_KINDS)):
        return None
    wanted = senses(own_terms(found["noun"]))
    for seen in (page, *page.earlier):
        for listing in content_listings(seen):
            titled = [item for item in listing.items if has_words(_title_of(item), key)]
            if titled and (
                any_noun or wanted <= seen.subject | listing.labels() | senses(terms(" ".join(listing.columns)))
            ):
                if seen is not page:
                    return None if page.showing(key) else Item(None, key=key)
                whole = _title_of(titled[0]) if len(titled) == 1 else key
                return next(
                    (one for one in (Item(listing, key=key), Item(listing, key=whole)) if one.nodes == titled), None
                )
    was_typed = any(fold(node.value or "") == fold(key) for node in page.nodes)
    return Item(None, key=key) if key and was_typed and not page.showing(key) else None


def find_item(page: Page, phrase: Phrase) -> Item | None:
    """Reads "the first product", "the second row of the table", "the row for Ada" and "the Teapot card"."""
    definite, phrase = phrase.words[:1] == ("the",), phrase.after(v.ARTICLES)
    nth = ordinal(phrase.words[0]) if len(phrase) > 1 else None
    if nth is not None or phrase.words[:1] == ("only",):
        placed = parse("{noun} <in>|of {place}", phrase[1:])
        kind = (placed["noun"] if placed else phrase[1:]).before({"left", "remaining", "listed", "shown"})
        if kind.has_name or not kind:
            return None
        generic = not placed or not own_terms(noun(placed["place"], v.LISTING_KINDS).name)
        listing = find_listing(page, placed["place"]) if placed else None
        if generic and (not listing or own_terms(kind)) and not (listing and len(own_terms(kind)) == 1):
            listing = find_listing(page, kind, any_items=True)
        return Item(listing, nth, only=nth is None) if listing else None
    if definite and len(phrase) == 1 and not phrase.has_name:
        # "The todo", in a list of todos that has one.
        listing = find_listing(page, phrase)
        singular = not phrase.words[0].endswith("s") and phrase.words[0] not in v.LISTING_KINDS.keys() | v.WHOLE_PAGE
        named = listing and (phrase.words[0] in v.ITEM_NOUNS or senses(terms(phrase.text)) <= markup(listing.container))
        return Item(listing, only=True) if listing and named and singular and len(listing.items) == 1 else None
    nouns = "|".join(v.ITEM_NOUNS)
    keyed = parse(f"{nouns} for|of|with|containing|<called> {{key}}", phrase) or parse(f"{{key}} {nouns}", phrase)
    if not keyed:
        return None
    key = keyed["key"] if page.showing(keyed["key"].text) else keyed["key"].after(v.ARTICLES)
    text = key.text if page.showing(key.text) else re.sub(r"['’]s$", "", key.text)
    return Item(listing_with(page, text), key=text) if key else None
