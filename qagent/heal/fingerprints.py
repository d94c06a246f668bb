"""Takes an element's fingerprint from a snapshot."""

import zlib
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from qagent.core.fingerprint import Fingerprint
from qagent.core.moves import Pick
from qagent.core.snapshot import Node
from qagent.language.words import bare, markup_terms
from qagent.resolve.listings import Listing, listings
from qagent.resolve.page import Page, around, caption, is_field, is_tick

# These say which control it is. The rest only describe it.
IDENTIFYING = ("id", "testid", "name", "href")
_KEPT = (*IDENTIFYING, "value", "title", "placeholder", "alt")
_MOST_OTHERS = 120
_LONGEST = 80


def kind_of(node: Node) -> str:
    """Only an element of the same kind can serve in another's place."""
    if node.attributes.get("type") == "file":
        return "file"
    if is_tick(node):
        return "tick"
    if is_field(node):
        return "text field" if "editable" in node.flags else "choice"
    return "pressable" if "clickable" in node.flags else "part"


def short(*parts: str) -> str:
    return f"{zlib.crc32('|'.join(parts).encode(errors='replace')) & 0xFFFFFF:06x}"


def identities(mark: Fingerprint) -> Iterator[tuple[str, str]]:
    """Each thing by which it could be told from the others, with its digest."""
    if mark.label:
        yield "label", short(bare(mark.label), mark.row, mark.section)
    for key in (key for key in IDENTIFYING if key in mark.attributes):
        yield key, short(key, mark.attributes[key], mark.attributes.get("value", "") * (key == "name"), mark.row)
    if not mark.label:
        yield "seat", short(mark.markup, mark.path, mark.row, mark.section, mark.neighbours[0])


class PagePrints:
    """The fingerprints of one page's elements, without their `others`."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._marks: dict[Node, Fingerprint] = {}
        self._captions: dict[Node, str] = {}
        self._members = {member: one for one in reversed(listings(page)) for member in one.members}

    @cached_property
    def _written(self) -> tuple[list[Node], list[int]]:
        """The nodes that have text, and for each node of the page, how many of them come before it."""
        written: list[Node] = []
        counts = []
        for node in self.page.snapshot.nodes:
            counts.append(len(written))
            written += [node] if node.shown and node.own_text else []
        return written, counts

    def _neighbours(self, node: Node) -> tuple[str, str]:
        written, counts = self._written
        before = written[max(0, counts[node.ref] - 1) : counts[node.ref]]
        after = [one for one in written[counts[node.ref] : counts[node.ref] + 40] if not node.contains(one)][:1]
        return ("".join(one.own_text[:40] for one in before), "".join(one.own_text[:40] for one in after))

    def _row(self, node: Node, label: str) -> str:
        """In a list of data, an item's own text is what it is, and is never a label that a redesign may change."""
        member = next((one for one in around(node) if one in self._members and not self._members[one].frame), None)
        member = member or next((one for one in around(node) if one.role == "row"), None)
        listing = self._members.get(member) if member else None
        if (
            not member
            or not listing
            or (listing.kind == "list" and bare(member.text) in ("", bare(label)) and "control" in node.flags)
        ):
            return ""
        if listing.kind == "cards" and all(len(one.lines) == 1 and "control" in one.flags for one in listing.members):
            return ""
        texts = [one.own_text for one in member.subtree() if one.own_text and one.shown][:4]
        # The first rows are enough to show which texts they all have.
        others = [one for one in listing.members[:_MOST_OTHERS] if one is not member]
        told = (text for text in texts if not any(text in one.text for one in others))
        key = next(told, texts[0] if texts else "")[:_LONGEST]
        return "" if listing.frame and bare(key) == bare(label) else key

    def _section(self, node: Node) -> str:
        for one in list(node.ancestors())[:-1]:
            if one not in self._captions:
                self._captions[one] = "" if one in self._members or one.role == "main" else caption(one)[:_LONGEST]
            if self._captions[one] and bare(self._captions[one]) != bare(node.name):
                return self._captions[one]
        return ""

    def _order(self, node: Node) -> tuple[int, int]:
        for holder in list(node.ancestors())[:3]:
            alike = (
                [
                    one
                    for one in holder.descendants()
                    if one.shown and one.role == node.role and kind_of(one) == kind_of(node)
                ]
                if len(holder.text) < 1000
                else []
            )
            if len(alike) > 1 and node in alike:
                return alike.index(node), len(alike)
        return 0, 1

    def of(self, node: Node) -> Fingerprint:
        if node not in self._marks:
            attributes, box = node.attributes, node.box
            label = node.name or (node.label if is_field(node) or is_tick(node) else node.text)
            form = next((one for one in node.ancestors() if one.tag == "form"), None)
            in_dialog = any("dialog" in one.flags for one in around(node))
            self._marks[node] = Fingerprint(
                tag=node.tag,
                role=node.role,
                label=label[:_LONGEST],
                type=f"{kind_of(node)} {'submit' if 'submits' in node.flags else attributes.get('type', '')}".strip(),
                attributes={key: attributes[key][:200] for key in _KEPT if key in attributes},
                markup=" ".join(
                    dict.fromkeys(markup_terms(f"{attributes.get('class', '')} {attributes.get('icon', '')}"))
                )[:200],
                form=(form.attributes.get("id") or form.attributes.get("name") or "form") if form else "",
                neighbours=self._neighbours(node),
                section=self._section(node),
                row=self._row(node, label),
                path=" ".join(["dialog:"] * in_dialog + [one.tag for one in list(node.ancestors())[:4]][::-1]),
                order=self._order(node),
                centre=(box.x + box.width // 2, box.y + box.height // 2),
            )
        return self._marks[node]

    def of_list(self, listing: Listing) -> Fingerprint:
        """Known by its container and the make of its items, and never by what it holds."""
        first, mark = listing.members[0], self.of(listing.container)
        made_of = markup_terms(first.attributes.get("class", ""))
        kind = f"list {listing.kind} {'around' if listing.frame else 'in'} the content"
        label = listing.container.name or " ".join(listing.columns)[:_LONGEST]
        return replace(
            mark,
            tag=first.tag,
            role=first.role,
            label=label,
            type=kind,
            markup=" ".join([mark.markup, *made_of]).strip(),
        )

    def candidates(self, kind: str, within: Node) -> list[Node]:
        reachable = [one for one in within.descendants() if one.shown or kind == "file" or "faded" in one.flags]
        return [one for one in reachable if kind_of(one) == kind and (kind != "part" or one.text)]


def _with_others(mark: Fingerprint, others: list[Fingerprint]) -> Fingerprint:
    digests = [digest for other in others for _, digest in identities(other)]
    # That it had a namesake: its label alone then says little.
    digests += (
        [short("namesake")] if mark.label and any(bare(other.label) == bare(mark.label) for other in others) else []
    )
    return replace(mark, others="".join(sorted(set(digests))))


def take(page: Page, pick: Pick, *, content: bool = True) -> tuple[Fingerprint, ...]:
    """One for each hop, or none for a pick that cannot be found again. Without `content`, its words are left out."""
    survey, nodes, within = PagePrints(page), page.snapshot.nodes, page.root
    marks = []
    for hop in pick.hops:
        if hop.family or hop.collection is not None:
            listing = next((one for one in listings(page) if one.container.ref == hop.collection), None)
            if not listing:
                return ()
            mark = _with_others(
                survey.of_list(listing), [survey.of_list(one) for one in listings(page)[:40] if one is not listing]
            )
            marks.append(replace(mark, family=True, nth=hop.nth, showing=hop.showing))
            narrowed = listing.showing(hop.showing) if hop.showing else listing.items
            within = next(iter(narrowed[hop.nth or 0 :]), within)
        elif (node := nodes[hop.refs[0]]) is not within:
            rivals = [
                one
                for one in survey.candidates(kind_of(node), within)
                if not (one.contains(node) or node.contains(one))
            ]
            rivals = [
                one
                for one in rivals
                if not one.does_the_same_as(node) and (kind_of(node) != "part" or one.tag == node.tag)
            ]
            rivals.sort(key=lambda one: (one.name != node.name, abs(one.ref - node.ref)))
            mark = _with_others(survey.of(node), [survey.of(one) for one in rivals[:_MOST_OTHERS]])
            mark = mark if content or is_field(node) else replace(mark, label="")
            marks.append(mark if within is page.root else replace(mark, row=""))
    return tuple(marks)
