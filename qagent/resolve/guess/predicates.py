"""Expectations that say something of one item in the writer's own words: "Ada is lapsed", "the kettle costs £64"."""

import re

from qagent.core import moves as m
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import Phrase, bare, has_words
from qagent.resolve.guess.claims import Claim, claim, unplaced
from qagent.resolve.guess.values import column_named, item_named
from qagent.resolve.listings import Item, Listing, find_item_about
from qagent.resolve.page import Page, around, is_tick

_PRICE = re.compile(r"[$€£¥]\s?\d[\d.,]*|\d[\d.,]*\s?[$€£¥]")
# After these, the value says what the item is. Any other verb names a relation, which only a column can vouch for.
_IS_MARKED = (
    "IS marked_as|marked|shown_as|listed_as|tagged|tagged_as|labelled|labeled? {value}",
    "has|have|carries|carry the|a|an {value} label|tag|badge",
)


def item_spoken_of(page: Page, subject: Phrase) -> Item | None:
    # In "the Hand trowel" the article is not the page's.
    readings = (subject, *([subject[1:]] if subject.words[0] == "the" and subject[1:2].has_name else []))
    item = next(filter(None, (item_named(page, one) for one in readings)), None) or find_item_about(page, subject)
    return item if item and item.listing and len(item.nodes) == 1 else None


def _is_a_value(listing: Listing, value: Phrase) -> bool:
    """Whether the list would show it in these very words."""
    written = (node for item in listing.items for node in item.descendants() if node.shown)
    return (
        value.quoted
        or bool(_PRICE.fullmatch(value.text))
        or any(bare(node.text) == bare(value.text) for node in written)
    )


def _marked(item: Item, value: Phrase) -> Claim | None:
    assert item.listing
    holders = [node for node in item.nodes[0].descendants() if node.shown and bare(node.text) == bare(value.text)]
    on_a_button = any(
        one.role == "button" or (one.tag == "label" and any(map(is_tick, one.subtree())))
        for node in holders
        for one in around(node)
    )
    if on_a_button or not _is_a_value(item.listing, value):
        return None
    row = m.Pick((item.hop,))
    return claim(m.Shows(value.text, "exact", target=row), m.Shows(value.text, "stated", target=row))


def _related(item: Item, rest: Phrase) -> Claim | None:
    assert item.listing
    row = m.Pick((item.hop,))
    for cut in range(1, len(rest)):
        relation, value = rest[:cut], rest[cut:]
        if not _is_a_value(item.listing, value):
            continue
        if column := column_named(item, relation):
            return claim(m.Shows(value.text, "stated", column=column, target=row))
        one_price = len(_PRICE.findall(item.nodes[0].text)) == 1
        if one_price and _PRICE.fullmatch(value.text) and parse("costs|cost|is_priced_at", relation):
            return claim(m.Shows(value.text, target=row))
        # Whatever the relation is, it does not hold while the item does not show the value at all.
        if not has_words(item.nodes[0].text, value.text):
            return Claim((m.Shows(value.text, target=row),), unplaced=unplaced(rest.text))
        return None
    return None


def about_an_item(page: Page, clause: Phrase) -> Claim | None:
    for cut in range(len(clause) - 2, 0, -1):
        subject, rest = clause[:cut], clause[cut:]
        if set(rest.words) & v.QUALIFIERS or not (item := item_spoken_of(page, subject)):
            continue
        marks = (_marked(item, found["value"]) for pattern in _IS_MARKED if (found := parse(pattern, rest)))
        if said := next(filter(None, marks), None) or _related(item, rest):
            return said
    return None
