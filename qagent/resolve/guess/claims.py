"""What one clause of an expectation comes to, and the places that a clause can speak of."""

from dataclasses import dataclass

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, terms
from qagent.resolve.listings import Listing, find_item, find_listing
from qagent.resolve.page import Page
from qagent.resolve.regions import find_regions, is_whole_page


@dataclass(frozen=True)
class Claim:
    checks: tuple[m.Move, ...]
    # Set when the checks are only a necessary part of the clause: if they hold, this is why the rest is declined.
    unplaced: Declined | None = None

    def __add__(self, other: "Claim") -> "Claim":
        return Claim(self.checks + other.checks, self.unplaced or other.unplaced)


def claim(*checks: m.Move) -> Claim:
    return Claim(checks)


def unplaced(what: str) -> Declined:
    return Declined(f'nothing on the page is plainly "{what}"', page_may_help=True)


def at_least(page: Page, text: str, reason: Declined) -> Claim:
    """For a clause that cannot be placed, and that is false wherever its place is while this text is not shown."""
    if page.showing(text):
        raise reason
    return Claim((m.Shows(text),), unplaced=reason)


@dataclass(frozen=True)
class Area:
    nodes: tuple[Node, ...]
    target: m.Pick | None = None
    listing: Listing | None = None
    # The target is all the items of the listing.
    many: bool = False

    @classmethod
    def of(cls, node: Node) -> "Area":
        return cls((node,), m.Pick.of(node.ref) if node.parent else None)

    @classmethod
    def items_of(cls, listing: Listing) -> "Area":
        return cls(tuple(listing.items), m.Pick((listing.hop(),)), listing, many=True)

    def shows(
        self, text: str, match: m.Match = "words", *, negated: bool = False, column: str | None = None
    ) -> m.Shows:
        return m.Shows(text, match, column=column, many=self.many, target=self.target, negated=negated)


def find_place(page: Page, phrase: Phrase) -> Area | None:
    if is_whole_page(phrase):
        return Area.of(page.root)
    if (item := find_item(page, phrase)) and len(item.nodes) == 1 and not item.only:
        return Area(tuple(item.nodes), m.Pick((item.hop,)), item.listing)
    listing = find_listing(page, phrase)
    listed = any(word in v.LISTING_KINDS for word in phrase.words)
    regions = [] if listed and (listing or len(terms(phrase.text)) < 2) else find_regions(page, phrase)
    if len(regions) == 1:
        return Area.of(regions[0])
    return Area.items_of(listing) if listing else None
