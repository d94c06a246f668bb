"""Turns a resolver's pick into a locator, and proves in the page that it names just what was picked."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace as changed
from itertools import islice

from msgspec.structs import replace
from playwright.async_api import Error

from qagent.browser.candidates import (
    Wording,
    as_scope,
    by_markup,
    by_meaning,
    by_neighbour,
    by_own_title,
    by_test_id,
    for_family,
    narrowed_to,
    path_down,
    tag_of,
)
from qagent.browser.observe import Observation
from qagent.browser.perform import locator_for
from qagent.browser.session import Session
from qagent.core.moves import Hop, Locator, Part, Pick
from qagent.core.snapshot import Node
from qagent.script.lower import lower_locator

_PLACES = "(all, shownOnly) => window.__qagent.placesOf(all, shownOnly)"
_MOST_TRIED = 100


class Unlocatable(Exception):
    """No sound locator names the element, or the page has changed since it was observed."""


class Locating:
    def __init__(self, session: Session, observation: Observation, avoid: Sequence[Locator] = ()) -> None:
        self.session = session
        self.observation = observation
        # Locators that failed a smoke run.
        self.avoid = avoid

    async def locator(self, pick: Pick, wording: Wording) -> Locator:
        nodes = self.observation.snapshot.nodes
        found: Locator = ()
        within = nodes[0]
        for hop in pick.hops:
            members = [nodes[ref] for ref in hop.refs]
            between = self._between(within, members[0])
            for frame in (node for node in reversed(between) if node.tag == "iframe"):
                *outer, last = await self._one(found, within, frame, wording)
                found, within = (*outer, replace(last, frame=True)), frame
            if not hop.family:
                found, within = await self._one(found, within, members[0], wording), members[0]
                continue
            found, chosen = await self._family(found, within, members, hop, wording)
            within = chosen or within
            wording = changed(wording, content=wording.content and hop.nth is None)
        return found

    @staticmethod
    def _between(outer: Node, inner: Node) -> list[Node]:
        """Nearest to `inner` first."""
        ancestors = list(inner.ancestors())
        return ancestors[: ancestors.index(outer)] if outer in ancestors else []

    async def _places(self, locator: Locator, *, shown_only: bool = False) -> list[int]:
        try:
            places: list[int] = await locator_for(self.session, lower_locator(locator)).evaluate_all(
                _PLACES, shown_only
            )
        except Error:
            return []
        return places

    def _place(self, node: Node) -> int:
        return self.observation.places[node.ref]

    async def _one(self, outer: Locator, within: Node, node: Node, wording: Wording) -> Locator:
        if node is within:
            return outer
        wanted = [self._place(node)]
        for candidate in islice(self._plausible(within, node, wording), _MOST_TRIED):
            locator = (*outer, *candidate)
            visible = (*locator[:-1], replace(locator[-1], visible=True))
            if locator in self.avoid or visible in self.avoid:
                continue
            places = await self._places(locator)
            if places == wanted or (places and node.shown and self._is_label_of(node, places)):
                return locator
            if wanted[0] in places and await self._places(visible) == wanted:
                return visible
        raise Unlocatable(f"no steady locator names just the {node.describe()}. Give it a label or a test id")

    def _is_label_of(self, node: Node, places: list[int]) -> bool:
        """A query by text finds the innermost element that has all of it, and acting on that is acting on the node."""
        return any(
            [self._place(inner)] == places and inner.text == node.text != "" for inner in node.descendants()
        ) and ("control" not in node.flags)

    def _plausible(self, within: Node, node: Node, wording: Wording) -> Iterator[Locator]:
        """In order of rank, leaving out what the snapshot already shows to match more than one element."""
        rivals = [
            other
            for other in within.descendants()
            if other.shown
            and (other.tag == node.tag or (node.role and other.role == node.role))
            and not (other.text == node.text and (other.contains(node) or node.contains(other)))
        ]
        scopes = self._between(within, node)
        rankings = [by_meaning, by_own_title, by_markup]
        if self.session.site.config.browser.test_id_attribute:
            rankings.insert(0, by_test_id)
        for ranking in rankings:
            parts = list(dict.fromkeys(ranking(node, wording)))
            theirs = {rival: set(ranking(rival, wording)) for rival in rivals} if parts else {}
            clashes = {part: [rival for rival in rivals if part in theirs[rival]] for part in parts}
            yield from ((part,) for part in parts if not clashes[part])
            for part in parts:
                if clashes[part] and all(
                    node.does_the_same_as(rival) and node.name == rival.name for rival in clashes[part]
                ):
                    yield (replace(part, nth=sum(rival.ref < node.ref for rival in clashes[part])),)
                apart = [scope for scope in scopes if not any(scope.contains(rival) for rival in clashes[part])]
                yield from islice(((way, part) for way in self._ways_to_scope(apart, wording)), 8)
        own = [*by_meaning(node, wording), *by_markup(node, wording)][:1]
        for scope in scopes[:6]:
            below = [*own, Part("css", path_down(scope, node))]
            ways = [*islice(as_scope(scope, wording), 2), *by_neighbour(scope, node, wording)]
            yield from ((way, part) for way in ways for part in below)
        # The step named the item by its position, and its first link is its own.
        if (
            not wording.content
            and within.parent
            and node.role == "link"
            and all(rival.ref > node.ref for rival in rivals)
        ):
            yield (Part("role", "link", nth=0),)
        # Last of all, a name with a number in it. The smoke run shows whether it holds.
        if node.name and node.role and wording.content:
            yield (Part("role", node.role, name=node.name),)

    @staticmethod
    def _ways_to_scope(scopes: list[Node], wording: Wording) -> list[Part]:
        ways = [way for scope in scopes[:12] for way in as_scope(scope, wording)]
        return sorted(dict.fromkeys(ways), key=lambda way: (way.by == "css", way.by == "css" and way.value[0] != "#"))

    async def _family(
        self, outer: Locator, within: Node, members: list[Node], hop: Hop, wording: Wording
    ) -> tuple[Locator, Node | None]:
        """The locator, and the member that it narrows down to, if there is one."""
        wanted = [self._place(member) for member in members]
        neutral = changed(wording, content=False)
        async for locator in self._families(outer, within, members, neutral):
            if locator in self.avoid or await self._places(locator, shown_only=True) != wanted:
                continue
            last = locator[-1]
            if hop.showing is not None:
                last = await self._showing(locator, hop.showing, members)
            if hop.nth is not None:
                last = replace(last, nth=hop.nth, visible=await self._places(locator) != wanted)
            narrowed = (*locator[:-1], last)
            places = await self._places(narrowed, shown_only=True) if narrowed != locator else []
            return narrowed, members[wanted.index(places[0])] if len(places) == 1 and places[0] in wanted else None
        raise Unlocatable(f"no steady locator names the items around the {members[0].describe()}")

    async def _showing(self, family: Locator, text: str, members: list[Node]) -> Part:
        """Playwright reads hidden text too, so what is one element's whole text to a user may be only a part to it."""
        part = narrowed_to(family[-1], text, members)
        if part.showing_loose or await self._places((*family[:-1], part), shown_only=True):
            return part
        return replace(part, showing_loose=True)

    async def _families(
        self, outer: Locator, within: Node, members: list[Node], wording: Wording
    ) -> AsyncIterator[Locator]:
        """Scoped by their container first: a family that is alone on this page may not be alone on the next."""
        parts = list(for_family(members, wording))
        holders = [scope for scope in self._between(within, members[0]) if scope.contains(members[-1])]
        if members[0].role == "option" or not holders:
            for part in parts:
                yield (*outer, part)
        for depth, holder in enumerate(holders[:8]):
            try:
                scope = await self._one(outer, within, holder, wording)
            except Unlocatable:
                continue
            for part in [*parts, Part("css", path_down(holder, members[0]))][: None if depth < 4 else -1]:
                yield (*scope, part)
        for part in parts:
            yield (*outer, part)
        if not parts:
            yield (*outer, Part("css", f"> {tag_of(members[0])}"))
