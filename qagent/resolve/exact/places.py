"""Reads the words for a part of the page: a record, a collection, a titled region or a landmark."""

from collections.abc import Iterator
from dataclasses import dataclass

from qagent.core.moves import Hop, Pick
from qagent.core.snapshot import Collection, Node, Record
from qagent.language import vocabulary as v
from qagent.language.grammar import parse, parses
from qagent.language.words import Phrase, bare, ordinal
from qagent.resolve.listings import content_listings, find_listing, key_in, records_hop
from qagent.resolve.page import Page, outermost

INSIDE = frozenset({"in", "inside", "within", "on", "of", "for", "under", "from"})
RECORD = "row|item|record|card|entry|result|tile"
RECORDS = "rows|items|records|cards|entries|results|tiles"
_COLLECTIONS = {"table": ("table",), "grid": ("table", "cards"), "list": ("list", "cards", "options", "table")}
_LANDMARKS = {
    "header": "banner", "footer": "contentinfo", "sidebar": "complementary", "navigation": "navigation",
    "menu": "menu", "toolbar": "toolbar", "form": "form", "frame": "iframe", "dialog": "dialog", "modal": "dialog",
}  # fmt: skip
_SECTION = "section|panel|area|region|group|fieldset|pane|column"


@dataclass(frozen=True)
class PagePart:
    nodes: tuple[Node, ...]
    # None for the whole page.
    hop: Hop | None = None
    collection: Collection | None = None
    record: Record | None = None

    @property
    def pick(self) -> Pick | None:
        return Pick((self.hop,)) if self.hop else None

    def contains(self, node: Node) -> bool:
        return any(one.contains(node) for one in self.nodes)

    @classmethod
    def of(cls, collection: Collection) -> "PagePart":
        ref = collection.container.ref
        return cls((collection.container,), Hop((ref,), collection=ref), collection)


def nth_of(phrase: Phrase) -> tuple[int | None, Phrase]:
    """Without its article: the position that a phrase starts with, and the rest."""
    phrase = phrase.after({"the"}) if len(phrase) > 1 else phrase
    nth = ordinal(phrase.words[0]) if len(phrase) > 1 else None
    return nth, phrase if nth is None else phrase[1:]


def name_in(phrase: Phrase) -> str | None:
    """The page's own words: one quotation, or a run of words with none."""
    return phrase.text if phrase.quoted or (phrase and not phrase.quotations) else None


def title_in(phrase: Phrase) -> str | None:
    """As titles are compared. Never empty, which would be that of everything untitled."""
    return bare(name_in(phrase) or "") or None


def is_plain_noun(phrase: Phrase) -> bool:
    """A word that only says what kind of thing a quotation is, as in 'the comment "Too late"'."""
    word = phrase.words[0] if len(phrase) == 1 else ""
    known = (
        v.CONTROL_KINDS,
        v.REGION_KINDS,
        v.LISTING_KINDS,
        v.WHOLE_PAGE,
        v.QUALIFIERS,
        v.FILLERS,
        v.STATES,
        v.STOP_WORDS,
    )
    describes = word.endswith(("ed", "ful", "ive", "able", "less")) or any(
        word in words for words in (*known, v.MESSAGE_NOUNS, v.ORDINALS, ("title", "url"))
    )
    return word.isalpha() and not phrase.has_name and not describes


class Places:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.whole = PagePart((page.root,))

    def content(self) -> list[Collection]:
        """The collections that "the list" can be."""
        listed = [one.collection for one in content_listings(self.page)]
        empty = [
            one for one in self.page.snapshot.collections if not one.records and not one.aside and one not in listed
        ]
        return listed + [one for one in empty if self.page.front.contains(one.container)]

    def main(self) -> Collection | None:
        listing, content = find_listing(self.page), self.content()
        return content[0] if len(content) == 1 else listing.collection if listing else None

    def of_kind(self, word: str) -> list[Collection]:
        """In the order in which a position counts them."""
        content = self.content()
        alike = [one for one in self.page.snapshot.collections if one.kind in _COLLECTIONS[word]]
        return sorted(alike, key=lambda one: (one not in content, one.container.ref))

    def collections(self, phrase: Phrase) -> list[Collection]:
        nth, rest = nth_of(phrase)
        found = parse("{name}? {kind=table|grid|list}", rest)
        if not found:
            return []
        alike = self.of_kind(found["kind"].words[0])
        if name := found.get("name"):
            alike = [one for one in alike if bare(one.title) == title_in(name)]
        elif nth is None:
            alike = [one for one in alike if one in self.content()]
        return alike if nth is None else alike[nth:][:1]

    def holding(self, key: str) -> list[Collection]:
        """The collections in which a record has this key: the content's if any, and the innermost."""
        front = [one for one in self.page.snapshot.collections if self.page.front.contains(one.container)]
        having = [one for one in front if key_in(one, key).records]
        having = [one for one in having if not one.aside] or having
        having = [one for one in having if not key_in(one, key).loose] or having
        tables = [one for one in having if one.columns]
        inner = tables or having
        # Boxes that are alike inside one row are not what "the row" means.
        return [
            one
            for one in inner
            if not any(other is not one and other.container.contains(one.container) for other in inner)
        ]

    def _within(self, phrase: Phrase) -> Iterator[tuple[Phrase, Collection | None]]:
        yield phrase, None
        for head, _, rest in phrase.cuts({"in", "of"}):
            if collection := self.only_collection(rest):
                yield head, collection

    def only_collection(self, phrase: Phrase) -> Collection | None:
        """The collection that a phrase names, or the one in the part of the page that it names."""
        places = self.read(phrase, records=False)
        return self.collection_in(places[0]) if len(places) == 1 else None

    def collection_in(self, place: PagePart) -> Collection | None:
        if place.collection or not place.hop:
            return None if place.record else place.collection or self.main()
        inside = [one for one in self.page.snapshot.collections if place.contains(one.container)]
        inside = [one for one in inside if not one.aside] or inside
        outer = outermost(one.container for one in inside)
        return next((one for one in inside if len(outer) == 1 and one.container is outer[0]), None)

    def keyed(self, phrase: Phrase) -> Iterator[tuple[int | None, Phrase | None, Collection | None]]:
        """Each reading of the words for one record: its position, its key, and the collection that they name."""
        for head, collection in self._within(phrase):
            nth, rest = nth_of(head)
            if parse(RECORD, rest) and nth is not None:
                yield nth, None, collection
            for pattern in (f"{RECORD} for|of|with|containing|<called>? {{key}}", f"{{key}} {RECORD}"):
                yield from ((nth, found["key"], collection) for found in parses(pattern, rest) if name_in(found["key"]))

    def _records(self, phrase: Phrase) -> list[PagePart]:
        readings = list(self.keyed(phrase))
        _, rest = nth_of(phrase)
        if len(rest) == 2 and rest[1:].quoted and is_plain_noun(rest[:1]):
            readings.append((None, rest[1:], None))
        for nth, key, named in readings:
            if found := self._records_by(nth, key.text if key else None, named):
                return found
        return []

    def _records_by(self, nth: int | None, key: str | None, named: Collection | None) -> list[PagePart]:
        found = []
        for collection in [named] if named else self.holding(key) if key else filter(None, [self.main()]):
            records = key_in(collection, key).records if key else collection.records
            hop = records_hop(collection, nth=nth, showing=key)
            found += [
                PagePart((one.node,), hop, collection, one) for one in (records if nth is None else records[nth:][:1])
            ]
        return found

    def _regions(self, name: Phrase) -> list[PagePart]:
        title = title_in(name)
        titled = [one for one in self.page.snapshot.regions if bare(one.title) == title]
        named = [
            one
            for one in self.page.nodes
            if one.role in ("region", "group", "tabpanel", "radiogroup") and bare(one.name) == title
        ]
        return [PagePart((one,), Hop((one.ref,))) for one in outermost(named)] or [
            PagePart(one.parts, Hop(tuple(part.ref for part in one.parts), region=one.title)) for one in titled
        ]

    def _landmarks(self, word: str, name: Phrase | None) -> list[PagePart]:
        role = _LANDMARKS[word]
        found = outermost(self.page.snapshot.flagged(role) if role == "dialog" else self.page.snapshot.with_role(role))
        if name:
            title = title_in(name)
            headed = [one.parts[0] for one in self.page.snapshot.regions if bare(one.title) == title]
            found = [one for one in found if bare(one.name) == title or any(map(one.contains, headed))]
        return [PagePart((one,), Hop((one.ref,))) for one in found]

    def read(self, phrase: Phrase, *, records: bool = True) -> list[PagePart]:
        """All that the phrase can be. It names a place when that is one."""
        nth, rest = nth_of(phrase)
        if parse("page|screen", rest) and nth is None:
            return [self.whole]
        if found := (self._records(phrase) if records else []) or list(map(PagePart.of, self.collections(phrase))):
            return found
        if kind := parse(f"{{name}}? {{kind={'|'.join(_LANDMARKS)}}}", rest):
            found = self._landmarks(kind["kind"].words[0], kind.get("name"))
        elif section := parse(f"{{name}} {_SECTION}", rest) or parse(f"{_SECTION} <called>? {{name}}", rest):
            found = self._regions(section["name"])
        elif name_in(rest) and (rest.has_name or rest.text[0].isupper()):
            found = (self._records_by(None, rest.text, None) if records else []) or self._regions(rest)
            found = [one for one in found if not (one.hop and one.hop.loose)]
        return found if nth is None else found[nth:][:1]
