"""The page model's collections as lists, and the one that a phrase names."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from qagent.core.moves import Hop
from qagent.core.snapshot import Collection, Node, Record
from qagent.language import vocabulary as v
from qagent.language.grammar import parse, parses
from qagent.language.nouns import noun, own_terms
from qagent.language.words import Phrase, bare, fold, has_words, ordinal, senses, terms
from qagent.resolve.page import Page, around, caption, innermost, markup
from qagent.resolve.regions import find_regions

# How much larger than the next a list must be to be "the list".
_DOMINANCE = 2
_ABOUT = ("the|a|an {noun} about|regarding|concerning|with {topic}", "the {topic} {noun}")


class Key(NamedTuple):
    """Where a text stands in the records that it names."""

    column: str | None
    # It is only some of the words there.
    loose: bool
    records: list[Record]


@lru_cache(maxsize=256)
def key_in(collection: Collection, text: str) -> Key:
    """The first column that has it is the one meant: "the row for Ada" is not that of someone whom she manages."""
    showing = [one for one in collection.records if has_words(one.node.text, text)]
    for column in (*collection.columns, None):
        places = {one: one.cells.get(column) if column else one.node for one in showing}
        found = {one: place for one, place in places.items() if place and has_words(place.text, text)}
        whole = [
            one
            for one, place in found.items()
            if any(bare(text) in (bare(inner.text), bare(inner.own_text)) for inner in place.subtree())
        ]
        if found:
            inner = set(innermost(one.node for one in whole or found))
            return Key(column, not whole, [one for one in whole or found if one.node in inner])
    return Key(None, True, [])


def records_hop(collection: Collection, *, nth: int | None = None, showing: str | None = None) -> Hop:
    key = key_in(collection, showing) if showing else Key(None, False, [])
    refs = tuple(record.node.ref for record in collection.records)
    return Hop(refs, True, nth, showing, collection.container.ref, key.column, key.loose)


@dataclass(frozen=True, eq=False)
class Listing:
    """A collection that has rows, if only one that says that there are none."""

    collection: Collection
    members: tuple[Node, ...]

    @property
    def container(self) -> Node:
        return self.collection.container

    @property
    def kind(self) -> str:
        return self.collection.kind

    @property
    def frame(self) -> bool:
        return self.collection.aside

    @cached_property
    def items(self) -> list[Node]:
        return [record.node for record in self.collection.records]

    @cached_property
    def area(self) -> int:
        return sum(item.box.width * item.box.height for item in self.members)

    @property
    def columns(self) -> list[str]:
        return list(self.collection.columns)

    def hop(self, *, nth: int | None = None, showing: str | None = None) -> Hop:
        hop = records_hop(self.collection, nth=nth, showing=showing)
        return replace(hop, refs=hop.refs or tuple(member.ref for member in self.members))

    def showing(self, text: str) -> list[Node]:
        return [record.node for record in key_in(self.collection, text).records]

    def labels(self) -> frozenset[str]:
        holders = [one for one in around(self.container)[:5] if one.parent]
        holders = [one for one in holders if len(one.text) < len(self.container.text) + 300]
        siblings = self.container.parent.children if self.container.parent else [self.container]
        before = siblings[: siblings.index(self.container)][-1:]
        # The heading of its first record is not its own.
        captions = [title for title in map(caption, holders) if title not in self.members[0].lines]
        titles = [*captions, *(one.text for one in before if one.role == "heading"), *self.columns[:1]]
        return senses(terms(" ".join(titles))).union(
            *map(markup, [*holders, self.members[0], *self.members[0].children[:1]])
        )


@lru_cache(maxsize=16)
def listings(page: Page) -> list[Listing]:
    """Largest first, and those inside a record last."""
    found = [
        Listing(one, members)
        for one in page.snapshot.collections
        if (
            members := (
                *(record.node for record in one.records),
                *(row for row in one.fillers if "placeholder" in row.flags),
            )
        )
    ]
    rows = {member for one in found if not one.frame for member in one.members}
    return sorted(found, key=lambda one: (bool(rows.intersection(around(one.container))), -one.area))


@lru_cache(maxsize=16)
def content_listings(page: Page) -> list[Listing]:
    found = [one for one in listings(page) if not one.frame and page.front.contains(one.container)]
    members = {member for one in found for member in one.members}
    return [one for one in found if not members.intersection(around(one.container))]


def _is_a_panel_of_links(listing: Listing) -> bool:
    """Groups of links under titles, which beside a table are its filters, however much room they take."""
    lists = [node for node in listing.container.descendants() if node.role == "listitem" and node.shown]
    links = sum(any(one.role == "link" and one.text == node.text for one in node.subtree()) for node in lists)
    return listing.kind == "cards" and 0 < links == len(lists) >= 2 * len(listing.members)


def _clear_winner(found: list[Listing]) -> Listing | None:
    popped = [
        one for one in found if one.kind == "options" and any("floating" in up.flags for up in around(one.container))
    ]
    found = popped or found
    if any(one.columns for one in found):
        found = [one for one in found if one.columns or not _is_a_panel_of_links(one)]
    return found[0] if found and (len(found) == 1 or found[0].area >= _DOMINANCE * found[1].area) else None


def _has_a_capital(phrase: Phrase) -> bool:
    """A name may be made of small words, as "To do" is."""
    return any(token.start and token.text[:1].isupper() for token in phrase.tokens)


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
        return None if _has_a_capital(thing.name) else _clear_winner(found)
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
        generic = not placed or not (
            _has_a_capital(placed["place"]) or own_terms(noun(placed["place"], v.LISTING_KINDS).name)
        )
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
