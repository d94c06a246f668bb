"""Finds out whether what a form saved is still there afterwards, and puts back what an edit changed."""

import contextlib
import re

from rapidfuzz import fuzz

from qagent.browser.perform import locator_for
from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.snapshot import Node
from qagent.explore.episode import Episode, Halt, named
from qagent.explore.findings import Kind
from qagent.explore.forms import UNIQUE, is_free_text
from qagent.explore.personas.lists import may_list_more
from qagent.explore.personas.submitting import Submission, form_on, forms_on
from qagent.explore.site_map import label_of, link_of, route_of
from qagent.language.words import bare, fold, has_words
from qagent.resolve.exact.elements import Elements
from qagent.resolve.listings import content_listings
from qagent.resolve.page import Page, in_message
from qagent.script.lower import chain_of

_LEAST_LIKENESS = 60


def _shown_in_content(page: Page, text: str) -> list[Node]:
    return [node for node in page.nodes if text in node.own_text and not in_message(node)]


def _listed(page: Page, text: str) -> list[Node]:
    return [item for one in content_listings(page) for item in one.items if text in item.text]


def opens_from_a_row(sending: Submission) -> bool:
    """Such a form is found again by the record's name, so an edit changes either that or the other fields."""
    clicks = [one.words.target or "" for one in sending.opening[1:]]
    name = next((one.value for one in sending.form.changeable), None)
    return bool(clicks) and any(bool(name and has_words(words, name)) or " row " in words for words in clicks)


async def _field_holds(sending: Submission, label: str, value: str, old: str | None) -> bool:
    episode = sending.episode
    fields = [one for one in episode.page.front.subtree() if "editable" in one.flags and label_of(one) == label]
    if len(fields) != 1 or fold(fields[0].value or "") == fold(value):
        return len(fields) == 1
    [field] = fields
    if (field.value or "") not in ("", old) and fuzz.partial_ratio(
        fold(field.value or ""), fold(value)
    ) < _LEAST_LIKENESS:
        # Neither the old value nor a form of the new: this is another record's form.
        return False
    await episode.doubt(
        "lost-data" if (field.value or "") == (old or "") else "changed-data",
        f'"{value}" was saved as {named(field)}, which then holds "{field.value}"',
        f"{named(field)} has the value '{value}'",
        m.Holds(value, target=m.Pick.of(field.ref)),
        since=len(sending.opening),
    )
    return False


async def _load_again(sending: Submission) -> bool:
    """A record that this episode made has another address on replay, so the way to it is back through the history."""
    episode, document, address = sending.episode, sending.episode.session.document, sending.opened_at
    made_here = sending.writes_before and ":id" in route_of(address) and UNIQUE not in address
    if not made_here:
        await (episode.history("reload") if episode.url == address and "#" in address else episode.go(address))
        return True
    if episode.url != address:
        await episode.history("back")
    elif document and document.request.method != "GET":
        return False
    if episode.url == address:
        await episode.history("reload")
    return episode.url == address


async def _click_again(sending: Submission) -> bool:
    """Open the form as it was opened before, though the record may now have another name."""
    episode, first = sending.episode, sending.form.changeable[:1]
    clicks = [one.words.target or "" for one in sending.opening[1:] if one.words.action == "click"]
    if not clicks or len(clicks) < len(sending.opening) - 1:
        return False
    if episode.url != (start := sending.opening[0].words.target or ""):
        await episode.go(start)
    renamed = [
        (one.value, sending.typed[label_of(one)]) for one in first if one.value and label_of(one) in sending.typed
    ]
    for words in clicks:
        elements = Elements(episode.page)
        readings = (elements.search(one, "click") for one in (*(words.replace(*pair) for pair in renamed), words))
        if not (found := next((one for one in readings if len(one) == 1), None)):
            return False
        await episode.click(found[0].node)
    return True


async def _form_is_open(sending: Submission) -> bool:
    episode = sending.episode
    is_open = form_on(episode, episode.page, sending.key) or await _click_again(sending)
    return bool(is_open and form_on(episode, episode.page, sending.key))


async def reopen(sending: Submission) -> bool:
    return await _load_again(sending) and await _form_is_open(sending)


async def _new_name_is_listed(sending: Submission, old: str, new: str) -> None:
    episode, page = sending.episode, sending.episode.page
    if not _listed(sending.before, old) or _shown_in_content(page, new):
        return
    if (kept := bool(_listed(page, old))) or not may_list_more(page):
        told = f'"{old}" was renamed to "{new}", which is not listed after a reload'
        check, since = m.Shows(new, among="items"), len(sending.opening)
        await episode.doubt("lost-data" if kept else "changed-data", told, f"'{new}' is listed", check, since=since)


async def edit_is_kept(sending: Submission) -> None:
    episode = sending.episode
    if not sending.accepted or not (sending.wrote or sending.claims_success):
        return
    old = {label_of(one): one.value for one in sending.form.changeable}
    (name, old_name), from_a_row = next(iter(old.items())), opens_from_a_row(sending)
    # A form may rightly go on showing old values, as one does that restores or copies a record.
    elsewhere = episode.url != sending.opened_at and any(
        UNIQUE in (one.value or "") or (UNIQUE in one.own_text and not in_message(one)) for one in episode.page.nodes
    )
    if not await _load_again(sending):
        return
    if from_a_row and name in sending.typed:
        await _new_name_is_listed(sending, old_name or "", sending.typed[name])
        return
    if not form_on(episode, episode.page, sending.key):
        elsewhere = elsewhere or (name in sending.typed and bool(_shown_in_content(episode.page, UNIQUE)))
    if not await _form_is_open(sending):
        return
    same_name = any(one.value == old_name and label_of(one) == name for one in episode.page.nodes)
    if (elsewhere and same_name and name in sending.typed) or (from_a_row and not same_name):
        return
    for label, value in sending.typed.items():
        if not await _field_holds(sending, label, value, old.get(label)):
            return


async def put_back(sending: Submission) -> None:
    episode = sending.episode
    if not sending.typed or not (sending.wrote or sending.accepted):
        return
    with contextlib.suppress(Halt):
        if not form_on(episode, episode.page, sending.key) or episode.url != sending.opened_at:
            await episode.go(sending.opened_at)
            if not await _form_is_open(sending):
                return
        again, old = Submission(episode, sending.key), {label_of(one): one.value or "" for one in sending.form.texts}
        ours = [one for one in again.form.texts if label_of(one) in sending.typed]
        # A form that opens with its old values has made a new record, or has saved nothing.
        if changed := [one for one in ours if (one.value or "") != old[label_of(one)]]:
            for field in changed:
                await again.type(field, old[label_of(field)])
            await again.send("click")


async def _look_up(episode: Episode, text: str) -> bool:
    search = next((one for one in forms_on(episode, episode.page) if one.purpose == "search"), None)
    if not search or episode.page.in_frame(field := search.texts[0]):
        return False
    before = [item.text for one in content_listings(episode.page) for item in one.items]
    await episode.type(field, text)
    await episode.do(Step("press", field=named(field), key="Enter"), m.Press("Enter", m.Pick.of(field.ref)))
    # A search that does nothing says nothing of the record.
    return before != [item.text for one in content_listings(episode.page) for item in one.items]


async def _cells_hold(sending: Submission) -> None:
    """A column that is called as a field was has to show what was typed there, unless it is cut short with dots."""
    episode = sending.episode
    records = (one for listing in content_listings(episode.page) for one in listing.collection.records)
    for record in (one for one in records if UNIQUE in one.node.text):
        for column, cell in record.cells.items():
            value = next((text for label, text in sending.typed.items() if bare(label) == bare(column)), "")
            if is_free_text(value) and not has_words(cell.text, value) and not re.search(r"\.\.\.|…", cell.text):
                told = f'"{value}" was saved as "{column}", which is listed as "{cell.text[:80]}"'
                kind: Kind = "changed-data" if "Caf" in cell.text else "lost-data"
                check = m.Shows(value, among="items", column=column)
                return await episode.doubt(kind, told, f"'{value}' is listed", check, since=len(sending.opening))
    return None


def _is_a_draft(sending: Submission) -> bool:
    """What an "Add" button puts on a page that has a "Save" button too is not saved yet."""
    page, pressed = sending.episode.page, sending.form.submit
    if sending.episode.url != sending.opened_at or (pressed and has_words(label_of(pressed), "save")):
        return False
    return any(one.role == "button" and one.shown and has_words(one.name, "save") for one in page.front.subtree())


async def record_is_kept(sending: Submission) -> str | None:
    """Returns an expectation that shows it."""
    episode, session, since = sending.episode, sending.episode.session, len(sending.opening)
    values = [value for value in sending.typed.values() if UNIQUE in value]
    if not values or not sending.accepted:
        return None
    listed, after, trail = bool(_listed(episode.page, UNIQUE)), episode.page, episode.trail
    claimed = sending.wrote or sending.claims_success or await session.page.evaluate("localStorage.length > 0")
    if not claimed or not (listed or sending.form.adds):
        return None
    if (session.document and session.document.request.method != "GET") or _is_a_draft(sending):
        return None
    await episode.history("reload")
    shown = _shown_in_content(episode.page, UNIQUE)
    if shown and content_listings(after) and _listed(episode.page, values[0]) and UNIQUE not in after.root.text:
        episode.trail, trail = trail, episode.trail
        told = f'"{values[0]}" was saved, and is listed only after a reload'
        await episode.doubt(
            "stale-list", told, f"'{values[0]}' is listed", m.Shows(values[0], among="items"), since=since
        )
        episode.trail = trail
    if not shown and not listed:
        if any(UNIQUE in (node.value or "") for node in episode.page.nodes):
            return None
        if not content_listings(episode.page) and not (sending.claims_success and episode.url == sending.opened_at):
            return None
        if may_list_more(episode.page) and not await _look_up(episode, values[0]):
            return None
        shown = _listed(episode.page, UNIQUE)
    if whole := next((value for value in values if any(has_words(node.text, value) for node in shown)), None):
        await _cells_hold(sending)
        return f"'{whole}' is shown"
    seen = f'shown as "{shown[0].text[:80]}"' if shown else "not there after a reload"
    check = m.Shows(values[0], among="items" if listed or not shown else None)
    told = f'"{values[0]}" was saved, and is {seen}'
    await episode.doubt("changed-data" if shown else "lost-data", told, f"'{values[0]}' is listed", check, since=since)
    return None


async def fields_are_kept(sending: Submission) -> None:
    """Open the new record, and compare each field with what was typed."""
    episode = sending.episode
    links = [node for node in episode.page.nodes if UNIQUE in node.name and link_of(node, episode.url)]
    if link := next((one for one in links if not in_message(one)), None):
        await episode.click(link)
        # A page that only shows the record may have an empty form for another.
        if any(UNIQUE in (one.value or "") for one in episode.page.nodes):
            for label, value in sending.typed.items():
                if is_free_text(value):
                    await _field_holds(sending, label, value, "")


async def switch_is_kept(episode: Episode, wanted: bool) -> None:
    """For a switch that has just sent its new state. It is put back."""
    step, since = episode.trail[-1], len(episode.trail) - 1
    target = m.target_of(step.performed.moves[-1])
    assert target
    await episode.history("reload")
    switch = locator_for(episode.session, chain_of(target))
    if await switch.count() != 1:
        return
    if await switch.is_checked() == wanted:
        await episode.do(
            Step("uncheck" if wanted else "check", target=step.words.target), m.SetChecked(target, not wanted)
        )
        return
    state = "checked" if wanted else "unchecked"
    told, check = (
        f"{step.words.target} was {state}, and is not after a reload",
        m.InState("checked", target=target, negated=not wanted),
    )
    await episode.doubt("lost-data", told, f"{step.words.target} is {state}", check, since=since)
