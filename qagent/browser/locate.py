"""Turns a resolver's pick into a locator, and proves in the page that it names just what was picked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace as changed
from itertools import chain, islice, takewhile

from msgspec.structs import replace
from playwright.async_api import Error

from qagent.browser.candidates import Ladder, Wording, by_kind, by_markup, by_meaning, tag_of
from qagent.browser.observe import Observation
from qagent.browser.perform import locator_for
from qagent.browser.session import Session
from qagent.core.moves import Hop, Locator, Part, Pick
from qagent.core.snapshot import Collection, Node
from qagent.script.lower import lower_locator

_PLACES = "(all, shownOnly) => window.__qagent.placesOf(all, shownOnly)"
_MOST_TRIED = 30
_MOST_NEIGHBOURS = 4


class Unlocatable(Exception):
    """The page has changed since it was observed."""

    def __init__(self, node: Node) -> None:
        super().__init__(f"the page changed while the {node.describe()} was being looked for")


class Locating:
    def __init__(self, session: Session, observation: Observation, avoid: Sequence[Locator] = ()) -> None:
        self.session = session
        self.observation = observation
        self.snapshot = observation.snapshot
        # Locators that failed a smoke run.
        self.avoid = avoid
        self._ladder = Ladder(self.snapshot, test_ids_first=bool(session.site.config.browser.test_id_attribute))

    async def locator(self, pick: Pick, wording: Wording) -> Locator:
        nodes = self.snapshot.nodes
        found: Locator = ()
        within = nodes[0]
        for hop in pick.hops:
            first = nodes[hop.refs[0] if hop.collection is None else hop.collection]
            between = list(takewhile(lambda one, outer=within: one is not outer, first.ancestors()))  # type: ignore[misc]
            for frame in (node for node in reversed(between) if node.tag == "iframe" and within.contains(node)):
                *outer, last = await self._one(found, within, frame, wording)
                found, within = (*outer, replace(last, frame=True)), frame
            if hop.collection is not None:
                found, within = await self._in_collection(found, within, hop, wording)
            elif hop.family:
                found, within = await self._family(found, within, hop, wording)
            else:
                region = [(*found, Part("region", hop.region))] if hop.region else []
                found = await self._first(region, first) or await self._one(found, within, first, wording)
                within = first
            wording = changed(wording, content=wording.content and hop.nth is None)
        return found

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

    async def _first(self, candidates: Iterable[Locator], node: Node) -> Locator | None:
        """The first that names just the node, if need be among what is visible."""
        wanted, tried = [self._place(node)], set(self.avoid)
        for locator in candidates:
            visible = (*locator[:-1], replace(locator[-1], visible=True))
            if locator in tried or visible in tried:
                continue
            tried.add(locator)
            places = await self._places(locator)
            if places == wanted or (locator[-1].by == "text" and self._is_label_of(node, places)):
                return locator
            if wanted[0] in places and await self._places(visible) == wanted:
                return visible
        return None

    def _is_label_of(self, node: Node, places: list[int]) -> bool:
        """A query by text finds the innermost element that has all of it, and acting on that is acting on the node."""
        is_inner = any([self._place(one)] == places and one.text == node.text != "" for one in node.descendants())
        return is_inner and node.shown and "control" not in node.flags

    async def _by_position(self, candidates: Iterable[Locator], node: Node) -> Locator | None:
        for locator in candidates:
            places = await self._places(locator)
            if self._place(node) in places:
                placed = (*locator[:-1], replace(locator[-1], nth=places.index(self._place(node))))
                if placed not in self.avoid:
                    return placed
        return None

    async def _one(self, outer: Locator, within: Node, node: Node, wording: Wording) -> Locator:
        if node is within:
            return outer
        ladder = self._ladder
        named = ((*outer, *one) for one in islice(ladder.of(node, within, wording), _MOST_TRIED))
        if found := await self._first(named, node):
            return found
        # What is left is its place: in its record, else from a text near it, else among its like.
        kind, tag = node.role or node.tag, Part("css", tag_of(node))
        held = self.snapshot.record_around(node)
        held = (
            held
            if held and held[1].node is not node and held[1].node is not within and within.contains(held[1].node)
            else None
        )
        records = list(islice(ladder.of_record(*held, wording, apart_from=node), 2)) if held else []
        scopes = [(*outer, *record) for record in records if len(await self._places((*outer, *record))) == 1]
        placed = chain(
            ((*scope, part) for scope in scopes for part in (Part("near", "", name=kind), tag)),
            (
                (*outer, Part("near", text, name=kind))
                for text in islice(ladder.texts_near(node, within, wording), _MOST_NEIGHBOURS)
            ),
            [(*outer, Part("near", "", name=kind)), (*outer, tag)],
        )
        if found := await self._by_position(placed, node):
            return found
        raise Unlocatable(node)

    async def _collection(self, outer: Locator, within: Node, collection: Collection, wording: Wording) -> Locator:
        container = collection.container
        if container is within and outer:
            return outer
        candidates = [(*outer, part) for part in self._ladder.of_collection(collection, wording)]
        if found := await self._first(candidates, container) or await self._by_position(candidates[-2:], container):
            return found
        raise Unlocatable(container)

    async def _in_collection(self, outer: Locator, within: Node, hop: Hop, wording: Wording) -> tuple[Locator, Node]:
        """The locator of a collection or of its records, and the node that it leads to."""
        assert hop.collection is not None
        collection = self.snapshot.collection_at(hop.collection)
        look = None if collection.kind == "table" else collection.look
        record = Part("record", hop.showing or "", loose=hop.loose, column=hop.column, nth=hop.nth, look=look)
        by_place = {self._place(one.node): one.node for one in collection.records}
        if hop.family and hop.showing and hop.nth is None and (*outer, record) not in self.avoid:
            places = await self._places((*outer, record))
            if len(places) == 1 and places[0] in by_place:
                return (*outer, record), by_place[places[0]]
        whole = await self._collection(outer, within, collection, changed(wording, content=False))
        if not hop.family:
            return whole, collection.container
        places = await self._places((*whole, record))
        return (*whole, record), by_place.get(places[0], collection.container) if len(
            places
        ) == 1 else collection.container

    async def _family(self, outer: Locator, within: Node, hop: Hop, wording: Wording) -> tuple[Locator, Node]:
        """Elements that are alike and are no records: the boxes of a code, or each row's tick box."""
        members = [self.snapshot.nodes[ref] for ref in hop.refs]
        first, neutral = members[0], changed(wording, content=False)
        wanted = [self._place(member) for member in members]
        names = [part for part in by_meaning(first, neutral) if wording.says(part.name or part.value)]
        parts = [*names, *by_markup(first, neutral), *by_kind(first)]
        scopes: list[Locator] = [outer] if names else []
        held = self.snapshot.record_around(first)
        if held and not held[1].node.contains(members[-1]):
            scopes.append((*await self._collection(outer, within, held[0], neutral), Part("record", "")))
        elif (holder := next(one for one in first.ancestors() if one.contains(members[-1]))) is not within:
            named = ((*outer, *one) for one in islice(self._ladder.of(holder, within, neutral), _MOST_TRIED))
            scopes += filter(None, [await self._first(named, holder)])
        for locator in ((*scope, part) for scope in (*scopes, outer) for part in parts):
            if locator in self.avoid or sorted(await self._places(locator, shown_only=True)) != sorted(wanted):
                continue
            if hop.nth is None:
                return locator, within
            last = replace(locator[-1], nth=hop.nth, visible=len(await self._places(locator)) != len(wanted))
            return (*locator[:-1], last), members[hop.nth]
        if hop.nth is not None:
            return await self._one(outer, within, members[hop.nth], neutral), members[hop.nth]
        return (
            *await self._one(
                outer, within, next(one for one in first.ancestors() if one.contains(members[-1])), neutral
            ),
            Part("css", tag_of(first)),
        ), within
