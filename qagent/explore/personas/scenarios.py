"""The things that a persona can try with a page, its links and its controls, and the table of all scenarios."""

import contextlib
import random
import re
from collections.abc import Awaitable, Callable
from itertools import chain

from playwright.async_api import Error

from qagent.browser.actions import Actions
from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.snapshot import Node
from qagent.explore.episode import STEP_ERRORS, Episode, Halt, logged, named, visit
from qagent.explore.forms import ADDING, searches
from qagent.explore.journeys import Journey, by_what_is_new, steady_texts
from qagent.explore.personas import keeping, lists
from qagent.explore.personas.form_scenarios import add_many, change_mind, rename, submit, submit_twice
from qagent.explore.personas.shortcuts import open_link, reach
from qagent.explore.personas.submitting import options_on, username_of
from qagent.explore.personas.task import Task
from qagent.explore.site_map import (
    Control,
    Place,
    controls_of,
    heads_a_column,
    is_picker,
    label_of,
    route_of,
    screen_of,
    title_of,
)
from qagent.language.words import has_words, senses, terms
from qagent.resolve.page import Page, around, form_of, is_tick

PHONE = (375, 667)
_RANDOM_STEPS = 6
_MISSING_ID = "999999"
# These rightly do nothing at times, or nothing that a page can see.
_MAY_BE_IDLE = senses(
    terms("copy print share close cancel all none undo redo previous next top skip toggle choose today")
)
_ALPHABETICAL = re.compile(r"\bA\b.*\bZ\b|\bZ\b.*\bA\b")
# A date or a time is no command. As a button, it only has a tooltip to show.
_MOMENT = re.compile(r"\d[:/-]\d\d")
_CLOSING = senses(terms("close cancel"))


Scenario = Callable[[Episode, Place, Task], Awaitable[Journey | None]]


def _control_on(page: Page, key: str) -> Control | None:
    return next((one for one in controls_of(page) if one.key == key), None)


async def _reach_control(episode: Episode, place: Place, key: str) -> Control:
    await reach(episode, place, lambda page: _control_on(page, key))
    if not (control := _control_on(episode.page, key)):
        raise Halt("the control is no longer there")
    episode.topic = key if control.shared else f"{screen_of(episode.page)} {key}"
    return control


async def _leads_elsewhere(episode: Episode, link: str) -> bool:
    """A link's script may complete its address, as with the rows that are selected."""
    start, control = episode.url, _control_on(episode.page, link)
    with contextlib.suppress(*STEP_ERRORS):
        if control and "covered" not in control.node.flags:
            await episode.click(control.node, looking=False)
            document = episode.session.document
            return (await episode.observe()).snapshot.url not in (start, link) and bool(document and document.ok)
    return False


async def _note_dead_link(episode: Episode, place: Place, link: str) -> None:
    await episode.arrive(place.trail)
    known = len(episode.suspects)
    if await episode.ask("dead-link", subject=link) and await _leads_elsewhere(episode, link):
        del episode.suspects[known:]


async def follow(episode: Episode, place: Place, task: Task) -> Journey | None:
    """The address is opened without the page that links to it, which saves loading that."""
    await open_link(episode, task.subject)
    if episode.session.document and episode.session.document.status in (404, 410):
        episode.suspects.clear()
        await _note_dead_link(episode, place, task.subject)
        episode.visited.clear()
        return None
    await episode.ask("miscount", "wrong-order")
    page, title = episode.page, title_of(episode.page)
    if not task.label.startswith('"') or not episode.visited or episode.url != task.subject:
        return None
    if any(one.text == title for one in page.headings) and not re.search(r'[\d"{]', title) and title != place.title:
        topic, expectations = title, [f'the heading is "{title}"']
    elif (
        own := [one for one in steady_texts(page) if not page.in_frame(one) and not page.snapshot.record_around(one)]
    ) and not re.search(r'[\d"{]', task.subject):
        topic, expectations = task.label, [f'the URL is "{task.subject}"', f'"{own[-1].text}" is shown']
    else:
        return None
    episode.trail = (*place.trail, logged(Step("click", target=task.label)))
    return Journey.of("open", topic, episode, *expectations)


async def check_links(episode: Episode, place: Place, task: Task) -> Journey | None:
    """For the links that lead to more of the same, and so are not followed."""
    await reach(episode, place)
    for link in task.subject.split():
        with contextlib.suppress(Error):
            reply = await episode.session.page.context.request.get(episode.session.site.address(link), max_redirects=0)
            await reply.dispose()
            if reply.status in (404, 410):
                await _note_dead_link(episode, place, link)
            elif reply.status >= 500:
                await episode.go(link)
    return None


def _must_do_something(episode: Episode, node: Node) -> bool:
    """A button among fields may be waiting for input, and one that is already chosen has nothing left to do."""
    near = (one for one in around(node)[1:3] if one.parent and len(one.text) < 200)
    holder = form_of(node) or next(near, node)
    fields = [one for one in holder.descendants() if one.shown and ("editable" in one.flags or one.tag == "select")]
    is_a_script = node.role == "link" and node.attributes.get("href") in ("#", "javascript:void(0)")
    if (
        not label_of(node)
        or _MOMENT.search(label_of(node))
        or node.flags & {"selected", "focused"}
        or not (is_a_script or node.role in ("button", "tab", "menuitem"))
    ):
        return False
    # A menu may begin by saying who is logged in.
    if (username := username_of(episode)) and has_words(label_of(node), username):
        return False
    words = senses(terms(label_of(node)))
    if node.role == "tab" or (words & _CLOSING and episode.page.front is not episode.page.root):
        return True
    opens_a_chooser = node.attributes.get("type") in ("file", "color")
    in_toolbar = any(one.role == "toolbar" for one in around(node))
    # Beside a search field, a button that adds something does not wait for input.
    waits = fields and not (words & ADDING and all(map(searches, fields)))
    return not (opens_a_chooser or waits or in_toolbar or words & _MAY_BE_IDLE)


async def _use(episode: Episode, control: Control) -> None:
    node = control.node
    if is_tick(node) and not node.role.startswith("menuitem"):
        wanted = "checked" not in node.flags or node.role == "radio"
        words = Step("check" if wanted else "uncheck", target=episode.words_for(node, "tick"))
        await episode.do(words, m.SetChecked(m.Pick.of(node.ref), wanted))
    else:
        await episode.click(node)


async def _choose_drawn(episode: Episode, control: Control) -> Journey | None:
    before, since, label = episode.page, len(episode.trail), label_of(control.node)
    await episode.click_in_passing(control.node)
    if not (options := options_on(episode)):
        return None
    # The most telling is one whose result can be checked: a value that the list shows, or an order.
    values = (one for one in options if one.text in before.root.lines and one.text not in label)
    option = next(chain(values, (one for one in options if _ALPHABETICAL.search(one.text))), options[-1])
    episode.session.disturbed = True
    await episode.click(option)
    await episode.ask("wrong-order", "miscount", essential=3)
    await lists.filter_holds(episode, before, label, option.text, since)
    return None


async def press(episode: Episode, place: Place, task: Task) -> Journey | None:
    control = await _reach_control(episode, place, task.subject)
    before, node = episode.page, control.node
    if is_picker(node):
        return await _choose_drawn(episode, control)
    must, is_a_pager = _must_do_something(episode, node), lists.turns_the_page(node)
    writes_on_the_way = episode.session.writes
    await (episode.click_in_passing(node) if is_a_pager else _use(episode, control))
    action = episode.trail[-1].performed.moves[-1]
    if must and not episode.session.events.faults and not getattr(action, "opens_page", False):
        await episode.ask("inert")
    if is_a_pager:
        episode.session.disturbed = True
        await lists.page_differs(episode, before, node)
        await episode.ask("miscount", essential=2)
    elif _ALPHABETICAL.search(label_of(node)):
        await episode.ask("wrong-order", essential=3)
    if isinstance(action, m.SetChecked) and node.role != "radio" and episode.session.writes > writes_on_the_way:
        await keeping.switch_is_kept(episode, action.checked)
        episode.visited.clear()
    if episode.session.writes:
        # A flow that changes a record would change it under every other flow.
        return None
    return by_what_is_new("open" if control.link else "use", label_of(node), episode, before)


async def sort(episode: Episode, place: Place, task: Task) -> Journey | None:
    """Both ways."""
    control = await _reach_control(episode, place, task.subject)
    label = label_of(control.node)
    for clicks in (1, 2):
        await episode.click_in_passing(control.node)
        alike = (one for one in controls_of(episode.page) if heads_a_column(one.node) and label_of(one.node) == label)
        again = _control_on(episode.page, task.subject) or next(alike, None)
        if await episode.ask("wrong-order", essential=clicks + 1) or not again:
            break
        control = again
    return None


async def choose(episode: Episode, place: Place, task: Task) -> Journey | None:
    """The last option of a dropdown that stands by itself, as for sorting or paging."""

    def dropdown(page: Page) -> Node | None:
        return next((one for one in page.nodes if one.tag == "select" and named(one) == task.subject), None)

    await reach(episode, place, dropdown)
    before, since = episode.page, len(episode.trail)
    if not (field := dropdown(before)):
        raise Halt("the dropdown is no longer there")
    option, episode.topic = field.options[-1], f"{screen_of(before)} {task.subject}"
    await episode.do(Step("select", field=named(field), value=option), m.Select(m.Pick.of(field.ref), option))
    await episode.ask("wrong-order", "miscount", essential=2)
    if not form_of(field):
        await lists.filter_holds(episode, before, label_of(field), option, since)
    return by_what_is_new("choose", option, episode, before)


async def act_on_all(episode: Episode, place: Place, task: Task) -> Journey | None:
    """Tick the box above a list, and press what that brings up."""
    control = await _reach_control(episode, place, task.subject)
    known = {one.key for one in controls_of(episode.page)}
    await _use(episode, control)
    offered = (one for one in controls_of(episode.page) if one.key not in known and not is_tick(one.node))
    if action := next((one for one in offered if _is_safe(episode, one)), None):
        await _use(episode, action)
    return None


async def tab_through(episode: Episode, place: Place, task: Task) -> Journey | None:
    await episode.arrive(place.trail)
    await episode.do(Step("press Tab through the page"), m.TabThrough(), looking=False)
    await episode.ask("trap", essential=2)
    return None


async def audit(episode: Episode, place: Place, task: Task) -> Journey | None:
    await reach(episode, place)
    if episode.setup.axe:
        await Actions(episode.session).load_axe()
        await episode.ask("accessibility")
    await episode.do(Step("use a phone's screen"), m.Resize(*PHONE), looking=False)
    await episode.session.settled()
    await episode.ask("overflow", essential=2)
    return None


async def come_back(episode: Episode, place: Place, task: Task) -> Journey | None:
    """A bookmark, opened when the session is gone."""
    episode.excused = {"error-page", "error-message"}
    await episode.arrive(place.trail[:1], anonymous=True)
    episode.visited.clear()
    return None


async def open_stale_link(episode: Episode, place: Place, task: Task) -> Journey | None:
    """A bookmark of a record that is gone. To say so is right, and to crash is not."""
    episode.excused = {"error-page", "error-message", "dead-file", "junk"}
    link = re.sub(r"(?<=[/=])\d+(?=$|[/&?#])", _MISSING_ID, task.subject)
    try:
        await episode.arrive((visit(link),))
    finally:
        episode.visited.clear()
    return None


def _is_safe(episode: Episode, control: Control) -> bool:
    guard = episode.setup.guard
    reachable = guard.covers(control.link) if control.link else guard.may_press(control.node)
    clickable = not control.node.flags & {"covered", "submits"}
    return reachable and clickable and guard.permits(m.Click(m.Pick.of(control.node.ref)), episode.page.snapshot)


async def wander(episode: Episode, place: Place, task: Task) -> Journey | None:
    """It never takes one control twice, so it cannot go round in circles."""
    dice, taken = random.Random(place.key), set()
    await episode.arrive(place.trail)
    for _ in range(_RANDOM_STEPS):
        choices = {route_of(one.link) if one.link else one.key: one for one in controls_of(episode.page)}
        if not (keys := [key for key, one in choices.items() if key not in taken and _is_safe(episode, one)]):
            break
        taken.add(key := dice.choice(keys))
        await _use(episode, choices[key])
    return None


SCENARIOS: dict[str, Scenario] = {
    one.__name__: one
    for one in (
        *(follow, check_links, press, sort, choose, submit, rename, submit_twice, change_mind, add_many),
        *(act_on_all, tab_through, audit, come_back, open_stale_link, wander),
    )
}
