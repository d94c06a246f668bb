"""Finds out whether a list does what its search field, its filters and its pager promise."""

import re

from qagent.core import moves as m
from qagent.core.snapshot import Node
from qagent.explore.episode import Episode
from qagent.explore.forms import UNIQUE
from qagent.explore.journeys import Journey
from qagent.explore.personas.submitting import Submission
from qagent.explore.site_map import label_of, own_first, popped_up
from qagent.language.words import bare, has_words, senses, terms
from qagent.resolve.listings import Listing, content_listings, find_listing
from qagent.resolve.page import Page, around, markup

_ONWARD = senses(terms("next"))
_PAGER = senses(terms("pagination paginator pager paging"))
_MORE = _ONWARD | _PAGER | senses(terms("more"))
# A field that says more than this may well search something else than the titles.
_OF_ANY_SEARCH = senses(terms("search filter find query type enter value name title text keyword here all"))
_SPENT = senses(terms("disabled"))
_KEYS_TRIED = 2


def _texts_of(record: Node) -> list[str]:
    """What a person would look it up by, its heading or its link first."""
    worded = [one for one in record.subtree() if one.shown and re.fullmatch(r"[\w@][\w .@/-]{2,50}", one.own_text)]
    worded = [one for one in worded if re.search(r"[^\W\d]{2}", one.own_text) and not one.own_text.endswith("..")]
    ranked = sorted(worded, key=lambda one: not any(up.role in ("link", "heading") for up in around(one)[:3]))
    return [one.own_text for one in ranked if not any(up.role == "button" for up in around(one)[:3])]


def _keys_of(listing: Listing, record: Node) -> list[str]:
    return [
        text for text in _texts_of(record) if [one for one in listing.items if has_words(one.text, text)] == [record]
    ]


def _records(page: Page) -> list[str]:
    """Without their numbers, since a time may have gone on."""
    listing = find_listing(page)
    return [re.sub(r"\d+(?= \w+ ago)", "#", one.text) for one in listing.items] if listing else []


def _lists(page: Page, text: str) -> bool:
    return any(has_words(record.node.text, text) for one in page.snapshot.collections for record in one.records)


def _stands_above(field: Node, listing: Listing) -> bool:
    box, other = field.box, listing.container.box
    is_the_sites = any(one.role in ("banner", "navigation") for one in field.ancestors())
    return not is_the_sites and box.y <= listing.items[0].box.y and other.x - 40 < box.x < other.x + other.width


async def _search(sending: Submission, text: str) -> Page:
    await sending.episode.type(sending.refind().texts[0], text)
    await sending.send("click")
    return sending.episode.page


async def search_finds(sending: Submission, topic: str) -> Journey | None:
    """Nonsense has to change the list, and a record's own title has to find it."""
    episode, before, field = sending.episode, sending.episode.page, sending.form.texts[0]
    listing, start = find_listing(before), episode.trail
    if not listing or not listing.items or not _stands_above(field, listing):
        await _search(sending, UNIQUE)
        return None
    sought, *rest = own_first(reversed(listing.items))
    keys = _keys_of(listing, sought)[:_KEYS_TRIED]
    page = await _search(sending, UNIQUE)
    if not keys or popped_up(page) or page.front is not page.root:
        return None
    if _records(page) == _records(before) and len(page.snapshot.collections) == len(before.snapshot.collections):
        told = f'a search for nonsense in {label_of(field) or "the field"} still lists all, such as "{keys[0]}"'
        check = m.Shows(keys[0], among="items", negated=True)
        await episode.doubt("wrong-search", told, f'"{keys[0]}" is not listed', check, since=len(start))
        return None
    if _lists(page, keys[0]):
        return None
    for key in keys:
        since = len(episode.trail)
        if _lists(await _search(sending, key), key):
            await episode.ask("miscount", essential=len(episode.trail) - since + 1)
            others = (text for one in rest for text in _keys_of(listing, one)[:1])
            gone = next((text for text in others if not has_words(episode.page.root.text, text)), None)
            episode.trail = (*start, *episode.trail[since:])
            return (
                Journey.of("search", topic, episode, f'"{key}" is listed', f'"{gone}" is not listed') if gone else None
            )
    if senses(terms(label_of(field))) <= _OF_ANY_SEARCH | before.subject | listing.labels():
        told = f'a search for "{keys[-1]}" does not find the record that shows it'
        check = m.Shows(keys[-1], among="items")
        await episode.doubt("wrong-search", told, f'"{keys[-1]}" is listed', check, since=since)
    return None


async def filter_holds(episode: Episode, before: Page, label: str, option: str, since: int) -> None:
    """For a dropdown that is named after a column, and an option that is one of that column's values."""
    old, new = find_listing(before), find_listing(episode.page)
    column = next((name for name in (old.columns if old else ()) if has_words(label, name)), None)
    if not old or not new or not column or episode.session.writes:
        return
    values = [[one.cells[column].text for one in each.collection.records if column in one.cells] for each in (old, new)]
    if bare(option) in map(bare, values[0]) and (others := [one for one in values[1] if not has_words(one, option)]):
        told = f'with {label} set to "{option}", the column "{column}" still shows "{others[0]}"'
        check = m.Shows(option, among="items", column=column, every=True)
        await episode.doubt("wrong-filter", told, f'every "{column}" is "{option}"', check, since=since)


def may_list_more(page: Page) -> bool:
    """A hint is enough, since a record that is missing from one page of several proves nothing."""
    if any(one.collection.virtual for one in content_listings(page)):
        return True
    links = (node for node in page.nodes if node.role in ("link", "button") and "disabled" not in node.flags)
    return any(node.name == "2" or (senses(terms(node.name)) | markup(node)) & _MORE for node in links)


def turns_the_page(node: Node) -> bool:
    """A hint is not enough, since such a control is blamed when the records stay the same."""
    label = label_of(node)
    is_onward = (
        label in ("2", "›", ">") or (senses(terms(label)) | markup(node)) & _ONWARD or has_words(label, "page 2")
    )
    in_a_pager = any((markup(one) | senses(terms(one.name))) & _PAGER for one in around(node)[:6] if one is not node)
    is_spent = any(markup(one) & _SPENT or "selected" in one.flags for one in around(node)[:2])
    return bool(is_onward) and (in_a_pager or has_words(label, "page")) and not is_spent


async def page_differs(episode: Episode, before: Page, pressed: Node) -> None:
    listing = find_listing(before)
    # On the only page, an arrow that is not marked as disabled rightly does nothing.
    has_another = (
        "2" in label_of(pressed) or before.root.text != episode.page.root.text or before.snapshot.url != episode.url
    )
    if listing and len(listing.items) > 1 and has_another and _records(before) == _records(episode.page):
        for key in _keys_of(listing, own_first(listing.items)[0])[:1]:
            check, told = (
                m.Shows(key, among="items", negated=True),
                f'the next page lists the same records, such as "{key}"',
            )
            await episode.doubt("wrong-page", told, f'"{key}" is not listed', check, since=len(episode.trail) - 1)
