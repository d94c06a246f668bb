"""Expectations about how many there are."""

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.amounts import Amount
from qagent.language.nouns import noun, own_terms
from qagent.language.words import Phrase, stem, terms
from qagent.resolve.guess.claims import Claim, claim, unplaced
from qagent.resolve.listings import Listing, content_listings, find_listing, listing_with
from qagent.resolve.page import Page


def listing_for(page: Page, items: Phrase | None, place: Phrase | None, *, listed: bool) -> Listing | None:
    """The list of these items in this place."""
    says_which = place and own_terms(noun(place, v.LISTING_KINDS).name)
    if place and (says_which or not items or len(own_terms(items)) < 2):
        listing = find_listing(page, place)
        # "3 completed todos in the list" counts only some of its items.
        return listing if not items or len(own_terms(items)) < 2 else None
    return find_listing(page, items, any_items=listed)


def counter_text(page: Page, amount: Amount) -> str | None:
    """The page's own way to say "N results", where it counts them itself."""
    wanted = terms(amount.noun.text)
    for line in page.front.lines if wanted and amount.least == amount.most else ():
        words = line.split()
        for index, word in enumerate(words):
            following = words[index + 1 : index + 1 + len(amount.noun)]
            if word.replace(",", "").isdecimal() and terms(" ".join(following)) == wanted:
                return " ".join([f"{amount.least:,}" if "," in word else str(amount.least), *following]).rstrip(".,:)")
    return None


def nothing_listed(page: Page, items: Phrase | None, place: Phrase | None) -> Claim:
    """An empty list has no items to take a locator from, so this counts whatever could be one."""
    if listing := listing_for(page, items, place, listed=True):
        # "No nuts in the ingredients" does not say that there are no ingredients.
        if listing.items and items and place and own_terms(items) and find_listing(page, items) != listing:
            raise unplaced(f"a list of {items.text}")
        return claim(m.Count(0, 0, target=m.Pick((listing.hop(),))))
    before = next(filter(None, (listing_for(one, items, place, listed=True) for one in page.earlier)), None)
    tables = page.snapshot.with_role("table", "grid")
    plain = not any(own_terms(noun(phrase, v.LISTING_KINDS).name) for phrase in (items, place) if phrase)
    if (before.kind != "cards" if before else plain and bool(tables)) and not content_listings(page):
        return claim(m.Count(0, 0, inside=True, target=m.Pick.of(tables[0].ref) if len(tables) == 1 else None))
    raise unplaced(" in ".join(phrase.text for phrase in (items, place) if phrase))


def _is_a_summary(listing: Listing) -> bool:
    """A table of labels and their values lists no things."""
    rows = [[cell for cell in row.children if cell.shown] for row in listing.items if row.text]
    has_links = any(node.role == "link" for node in listing.container.descendants())
    is_plain = listing.kind == "table" and not has_links and len(listing.columns) < 2
    return is_plain and bool(rows) and all(len(cells) == 2 for cells in rows)


def counted(page: Page, amount: Amount, place: Phrase | None, *, listed: bool, negated: bool) -> Claim:
    if negated:
        raise Declined("a count cannot be denied", wording='"the list has 3 items", or "at most 2 items are listed"')
    about_rows = place or listed or stem(amount.noun.words[-1]) == "row"
    if not about_rows and (text := counter_text(page, amount)):
        return claim(m.Shows(text))
    if amount.most == 0:
        return nothing_listed(page, amount.noun, place)
    listing = listing_for(page, amount.noun, place, listed=listed)
    if not listing or (own_terms(amount.noun) and _is_a_summary(listing)):
        reason = unplaced(f"a list of {amount.noun.text}")
        if content_listings(page) or not amount.least or not about_rows or (place and listing_with(page, place.text)):
            raise reason
        return Claim((m.Count(1, inside=True),), unplaced=reason)
    check = m.Count(amount.least, amount.most, target=m.Pick((listing.hop(),)))
    return claim(check)
