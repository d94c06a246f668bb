"""Narrows elements down to those that stand where a phrase says: in a row, a region or a corner, or beside a text."""

from dataclasses import dataclass, replace

from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.nouns import nouns
from qagent.language.words import Phrase
from qagent.resolve.acting import Found
from qagent.resolve.listings import find_item, find_item_about, find_listing, listings
from qagent.resolve.page import Page, around, common_ancestor, innermost
from qagent.resolve.regions import find_regions
from qagent.resolve.scoring import MARGIN

PLACES = frozenset(
    {"in", "inside", "within", "on", "of", "under", "below", "above", "over", "among", "from", "at", "for"}
)
NEIGHBOURS = frozenset({"next", "beside", "near", "by"})
_EDGE = "the? far|very? {edge=top|bottom|left|right|end|top_left|top_right|bottom_left|bottom_right} corner?"


def best_of(found: list[Found]) -> list[Found]:
    top = max((one.score for one in found), default=0)
    return [one for one in found if one.score > top - MARGIN]


@dataclass(frozen=True)
class Placing:
    page: Page
    # Whether an item may be called by any noun.
    loosely: bool

    def narrowed(self, found: list[Found], word: str, place: Phrase) -> list[Found]:
        """Those that stand where the rest of the phrase says."""
        page = self.page
        if edge := parse(_EDGE, place):
            middle = page.root.box.x + page.root.box.width / 2
            sides = [(one, "left" if one.node.box.x < middle else "right") for one in found]
            said = {"left", "right"}.intersection(edge["edge"].words)
            return self._at_edge([one for one, side in sides if said <= {side}], edge["edge"])
        if (edge := parse(f"{_EDGE} of {{place}}", place)) and word in ("at", "on", "in"):
            return self._at_edge(self.narrowed(found, "in", edge["place"]), edge["edge"])
        if word not in PLACES | NEIGHBOURS:
            return []
        if (item := find_item(page, place)) and len(item.nodes) == 1:
            row, via = item.nodes[0], (item.hop,)
            return [replace(one, via=via) for one in found if row.contains(one.node) and one.node is not row]
        listing = find_listing(page, place, any_items="list" in place.words)
        regions = find_regions(page, place) or ([listing.container] if listing else [])
        beneath = word == "under" and listing and place.words[-1] in v.LISTING_KINDS
        if listing and (
            word in ("above", "below") or (beneath and not any(listing.container.contains(one.node) for one in found))
        ):
            return [one for one in found if (one.node.ref < listing.container.ref) == (word == "above")]
        inside = [one for one in found if any(region.contains(one.node) for region in regions)]
        if inside and word not in NEIGHBOURS | {"for", "above", "below"}:
            return inside
        if beside := self._beside(found, place):
            return beside
        if (item := find_item_about(page, place, any_noun=self.loosely)) and len(item.nodes) == 1:
            return [replace(one, via=(item.hop,), literal=False) for one in found if item.nodes[0].contains(one.node)]
        for near, link, far in place.cuts(PLACES | NEIGHBOURS):
            if both := self.narrowed(self.narrowed(found, link, far.after({"to"})), word, near):
                return both
        return []

    @staticmethod
    def _at_edge(found: list[Found], edge: Phrase) -> list[Found]:
        def distance(one: Found) -> int:
            box = one.node.box
            sides = {"top": box.y, "bottom": -box.y, "end": -box.y, "left": box.x, "right": -box.x}
            return sum(sides[side] for side in edge.words)

        shown = [one for one in best_of(found) if one.node.shown]
        return [one for one in shown if distance(one) <= min(map(distance, shown)) + 4]

    def _beside(self, found: list[Found], place: Phrase) -> list[Found]:
        """Those that share the smallest box with a text, and never across the edge of a list's item."""
        things = [
            *nouns(place, v.CONTROL_KINDS),
            *(one for one in nouns(place, v.REGION_KINDS) if one.kind == "section"),
        ]
        readings = [place, *(thing.name for thing in things if thing.name)]
        marks = next((marks for one in readings if (marks := self.page.named(one.text, self.page.front))), [])
        members = {member for listing in listings(self.page) for member in listing.members}
        nearest: list[Found] = []
        for mark in marks:
            own = next((one for one in around(mark) if one in members), None)
            boxes = {
                one: common_ancestor(one.node, mark)
                for one in found
                if not one.node.contains(mark) or len(one.node.lines) > 1
            }
            smallest = set(innermost(set(boxes.values())))
            titles = any(up.role == "heading" or up.tag in ("summary", "legend", "caption") for up in around(mark))
            for one, box in boxes.items():
                theirs = next((up for up in around(one.node) if up in members), None)
                apart = (own and not own.contains(one.node)) or (theirs and not theirs.contains(mark) and not titles)
                small = len(box.text) < 400 or (own and own.contains(box)) or (titles and box is not self.page.root)
                if small and not apart and box in smallest:
                    nearest.append(
                        replace(one, score=one.score + (MARGIN if own and not self.page.in_frame(own) else 0))
                    )
        return nearest
