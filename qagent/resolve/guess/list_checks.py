"""Clauses about a list as a whole: what comes first, what alone is in it, and what all its items show."""

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.language.amounts import amount_in
from qagent.language.grammar import Parse
from qagent.language.words import read
from qagent.resolve.guess.claims import Claim, claim, unplaced
from qagent.resolve.guess.counts import counted
from qagent.resolve.guess.predicates import item_spoken_of
from qagent.resolve.guess.presence import Presence, text_named
from qagent.resolve.guess.states import all_of
from qagent.resolve.guess.values import column_value, item_shows, literal_value
from qagent.resolve.listings import Item, find_item, find_item_about, listing_with
from qagent.resolve.page import Page


def at_an_end(page: Page, found: Parse) -> Claim | None:
    end = "last" if found.get("end") and found["end"].words[0] in ("last", "bottom", "end") else "first"
    place = f" of {found['place'].text}" if found.get("place") else ""
    item = find_item(page, read(f"the {end} item{place}"))
    if not item or found.negated:
        raise unplaced("the list")
    counted_too = Presence(page, listed=True).of(found["all"]) if found.get("all") else claim()
    about = None if text_named(page, found["thing"]) else find_item_about(page, found["thing"])
    thing = read(f'"{about.key}"') if about else found["thing"]
    return counted_too + item_shows(page, item, thing, negated=False, is_called=True)


def at_an_edge(page: Page, found: Parse) -> Claim | None:
    """ "At the top" is about a list only for what is in one."""
    return at_an_end(page, found) if item_spoken_of(page, found["thing"]) else None


def the_only(page: Page, found: Parse) -> Claim | None:
    things = found["thing"]
    count = 1 if page.showing(things.text) else len(things.split({"and", ","}))
    items = found["items"].before({"listed", "shown", "left", "found"})
    if found.negated or not (amount := amount_in(read(f"{count} {items.text}"))):
        return None
    place = found.get("place")
    return counted(page, amount, place, listed=True, negated=False) + Presence(page, False, place, True).of(things)


def each_shows(page: Page, found: Parse) -> Claim | None:
    if found.negated or not (every := all_of(page, found["all"])):
        return None
    listing, length = every
    placed = column_value(Item(listing), found["content"])
    text, column = placed or (literal_value(page, found["content"]), None)
    return claim(length, m.Shows(text, "stated", column=column, every=True, target=length.target))


def order(page: Page, found: Parse) -> Claim | None:
    first, second = text_named(page, found["first"]), text_named(page, found["second"])
    if not first or not second or found.negated:
        raise Declined("an order needs two texts of the page", wording='"Ada" is listed before "Bob"')
    texts = (first[0], second[0]) if found["way"].words[0] in ("before", "above") else (second[0], first[0])
    listing = listing_with(page, texts[0])
    within = listing if listing and listing.showing(texts[1]) else None
    return claim(m.Order(texts, target=m.Pick((within.hop(),)) if within else None))
