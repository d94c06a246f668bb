"""Expectations about the state of a control or a text: ticked, disabled, crossed out."""

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.amounts import amount_in
from qagent.language.grammar import parse
from qagent.language.words import Phrase
from qagent.resolve.guess.claims import Claim, at_least, claim, unplaced
from qagent.resolve.guess.counts import listing_for
from qagent.resolve.guess.presence import text_named
from qagent.resolve.guess.targets import Finder
from qagent.resolve.listings import Listing, listing_with
from qagent.resolve.page import Page, is_tick
from qagent.resolve.scoring import Use

_TEXT_STYLES = ("struck", "bold", "italic")
_USES: dict[m.State, Use] = {"checked": "tick", "editable": "value", "required": "value", "invalid": "value"}


def all_of(page: Page, thing: Phrase) -> tuple[Listing, m.Count] | None:
    """For "all three todos" or "every row in the table": the list, and the check of its length."""
    found = parse("all|every|each|both of? the? {items}", thing)
    if not found:
        return None
    placed = parse("{items} <in> {place}", found["items"])
    items = placed["items"] if placed else found["items"]
    amount = amount_in(items)
    listing = listing_for(page, amount.noun if amount else items, placed["place"] if placed else None, listed=True)
    if not listing or (amount.noun if amount else items).has_name:
        raise unplaced(thing.text)
    least, most = (amount.least, amount.most) if amount else (2, 2) if thing.words[0] == "both" else (1, None)
    return listing, m.Count(least, most, target=m.Pick((listing.hop(),)))


def _every_ticked(listing: Listing, length: m.Count, *, negated: bool) -> Claim:
    ticks = [[node for node in item.descendants() if is_tick(node) and node.shown] for item in listing.items]
    if not ticks or any(len(own) != 1 for own in ticks):
        raise Declined("the items do not have one tick box each", page_may_help=True)
    family = m.Pick((m.Hop(tuple(own[0].ref for own in ticks), family=True),))
    return claim(length, m.InState("checked", every=True, target=family, negated=negated))


def _has_a_tick_box(page: Page, key: str) -> bool:
    listing = listing_with(page, key)
    items = listing.showing(key) if listing and not listing.frame else []
    return [sum(map(is_tick, item.descendants())) for item in items] == [1]


def in_state(page: Page, thing: Phrase, words: Phrase, *, negated: bool) -> Claim:
    state, denied = v.STATES[" ".join(words.words)]
    if state == "checked" and not negated and (every := all_of(page, thing) if "and" not in thing.words else None):
        return _every_ticked(*every, negated=denied)
    parts = thing.after({"both"}).split({"and", ","})
    if len(parts) > 1 and not page.showing(thing.text):
        first, *others = (in_state(page, part, words, negated=negated) for part in parts)
        return sum(others, first)
    named = text_named(page, thing)
    if state in _TEXT_STYLES:
        places = page.named(named[0]) if named else []
        if named and not places:
            return at_least(page, named[0], unplaced(thing.text))
        if len(places) != 1:
            raise unplaced(thing.text)
        return claim(m.InState(state, target=m.Pick.of(places[0].ref), negated=negated != denied))
    # A row is selected by its tick box.
    if state == "selected" and named and _has_a_tick_box(page, named[0]):
        state = "checked"
    try:
        found = Finder(page, _USES.get(state, "any")).find(thing)
    except Declined as reason:
        if named and state == "checked":
            return at_least(page, named[0], reason)
        raise
    if "clickable" not in found.node.flags or (thing.has_name and not found.literal):
        raise unplaced(thing.text)
    if state == "selected" and found.node.role == "link" and not found.node.flags & {"selected"} and negated:
        raise Declined("this page does not mark which link is selected")
    check = m.InState(state, target=found.pick, negated=negated != denied)
    return claim(check)
