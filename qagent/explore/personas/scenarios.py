"""The things that a persona can try at a place."""

import contextlib
import random
import re
from collections.abc import Awaitable, Callable

from msgspec import Struct
from playwright.async_api import Error

from qagent.browser.actions import Actions
from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.snapshot import Node
from qagent.explore.episode import Episode, Halt, named, visit
from qagent.explore.forms import UNIQUE, Style
from qagent.explore.journeys import Journey, by_what_is_new
from qagent.explore.personas.submitting import Submission
from qagent.explore.site_map import Control, Place, controls_of, label_of, route_of, screen_of, title_of
from qagent.language.words import senses, terms
from qagent.resolve.page import around, is_tick

PHONE = (375, 667)
_RANDOM_STEPS = 6
_RECORDS_IN_A_ROW = 3
_MISSING_ID = "999999"
# These rightly do nothing at times, or nothing that a page can see.
_MAY_BE_IDLE = senses(
    terms("copy print share close cancel all none undo redo previous next top skip toggle choose today")
)


class Task(Struct, frozen=True):
    persona: str
    scenario: str
    # The key of the place that it starts from.
    place: str
    # A control's or a form's key, or an address.
    subject: str = ""
    style: Style = "sound"
    # What a step would call the link that is followed.
    label: str = ""


Scenario = Callable[[Episode, Place, Task], Awaitable[Journey | None]]


def _control(episode: Episode, key: str) -> Control:
    if not (control := next((one for one in controls_of(episode.page) if one.key == key), None)):
        raise Halt("the control is no longer there")
    return control


async def _dead_link(episode: Episode, place: Place, link: str) -> None:
    await episode.replay(place.trail, episode.role)
    episode.trail = place.trail
    await episode.look()
    await episode.ask("dead-link", subject=link)


async def follow(episode: Episode, place: Place, task: Task) -> Journey | None:
    """The address is opened without the page that links to it, which saves loading that."""
    await episode.arrive((visit(task.subject),))
    if episode.session.document and episode.session.document.status in (404, 410):
        episode.visited.clear()
        episode.suspects.clear()
        await _dead_link(episode, place, task.subject)
        return None
    title = title_of(episode.page)
    is_heading = any(one.text == title for one in episode.page.headings) and not re.search(r'[\d"{]', title)
    if not (task.label.startswith('"') and is_heading and title != place.title and episode.visited):
        return None
    steps = (*(one.words for one in place.trail), Step("click", target=task.label))
    return Journey("open", title, episode.role, (*steps, Step("verify", expect=f'the heading is "{title}"')))


async def check_links(episode: Episode, place: Place, task: Task) -> Journey | None:
    """For the links that lead to more of the same, and so are not followed."""
    await episode.arrive(place.trail)
    for link in task.subject.split():
        with contextlib.suppress(Error):
            reply = await episode.session.page.context.request.get(episode.session.site.address(link), max_redirects=0)
            await reply.dispose()
            if reply.status in (404, 410):
                await episode.ask("dead-link", subject=link)
            elif reply.status >= 500:
                await episode.go(link)
    return None


def _must_do_something(episode: Episode, node: Node) -> bool:
    """A button among fields may be waiting for input, and one that is already chosen has nothing left to do."""
    near = (one for one in around(node)[1:3] if one.parent and len(one.text) < 200)
    holder = next((one for one in node.ancestors() if one.tag == "form"), None) or next(near, node)
    among_fields = any(one.shown and ("editable" in one.flags or one.tag == "select") for one in holder.descendants())
    plain = node.role == "button" or (
        node.role == "link" and node.attributes.get("href") in ("#", "javascript:void(0)")
    )
    opens_a_chooser = node.attributes.get("type") in ("file", "color")
    idle = opens_a_chooser or among_fields or "selected" in node.flags or senses(terms(label_of(node))) & _MAY_BE_IDLE
    in_toolbar = any(one.role == "toolbar" for one in around(node))
    return (
        plain and not idle and not in_toolbar and bool(label_of(node)) and not episode.page.snapshot.flagged("dialog")
    )


async def _use(episode: Episode, control: Control) -> None:
    node = control.node
    if is_tick(node) and "proxied" not in node.flags:
        wanted = "checked" not in node.flags or node.role == "radio"
        await episode.do(
            Step("check" if wanted else "uncheck", target=named(node)), m.SetChecked(m.Pick.of(node.ref), wanted)
        )
    else:
        await episode.click(node)


async def press(episode: Episode, place: Place, task: Task) -> Journey | None:
    await episode.arrive(place.trail)
    before, control = episode.page, _control(episode, task.subject)
    must = _must_do_something(episode, control.node)
    episode.topic = control.key if control.shared else f"{screen_of(before)} {control.key}"
    await _use(episode, control)
    action = episode.trail[-1].performed.moves[-1]
    if must and not episode.session.events.faults and not getattr(action, "opens_page", False):
        await episode.ask("inert")
    return by_what_is_new("open" if control.link else "use", label_of(control.node), episode, before)


async def choose(episode: Episode, place: Place, task: Task) -> Journey | None:
    """The last option of a dropdown that stands by itself, as for sorting or paging."""
    await episode.arrive(place.trail)
    before = episode.page
    field = next((one for one in before.nodes if one.tag == "select" and named(one) == task.subject), None)
    if not field:
        raise Halt("the dropdown is no longer there")
    option = field.options[-1]
    await episode.do(Step("select", field=named(field), value=option), m.Select(m.Pick.of(field.ref), option))
    return by_what_is_new("choose", option, episode, before)


async def submit(episode: Episode, place: Place, task: Task) -> Journey | None:
    await episode.arrive(place.trail)
    before, sending = episode.page, Submission(episode, task.subject)
    form = sending.form
    await sending.fill(task.style)
    await sending.send("enter" if task.persona == "power user" else "click")
    clicked = task.style == "sound" and form.submit and task.persona != "power user"
    # A search that follows the typing leaves nothing for its button to do.
    answered = form.purpose == "search" and episode.page.root.text != before.root.text
    if clicked and not answered and not episode.session.events.faults:
        await episode.ask("inert", essential=len(episode.trail) - len(place.trail))
    if task.style != "sound" or form.purpose == "search":
        journey = None
        if task.style in ("sound", "empty"):
            journey = by_what_is_new("search" if task.style == "sound" else "refuse", place.title, episode, before)
        if task.style == "markup" and form.purpose != "search" and sending.accepted:
            await (sending.reopen() if form.purpose == "edit" else sending.fields_are_kept())
        await sending.put_back()
        return journey
    kept = await (sending.edit_is_kept() if form.purpose == "edit" else sending.record_is_kept())
    # A flow that edits would change the same record under every other flow.
    journey = Journey.of("add", place.title, episode, kept) if kept and form.purpose == "create" else None
    if journey:
        await sending.fields_are_kept()
    await sending.put_back()
    return journey


async def submit_twice(episode: Episode, place: Place, task: Task) -> Journey | None:
    await episode.arrive(place.trail)
    sending = Submission(episode, task.subject)
    await sending.fill("sound")
    await sending.send("double")
    if (
        not await episode.ask("duplicate")
        and episode.session.document
        and episode.session.document.request.method == "GET"
    ):
        await episode.history("reload")
        await episode.ask("duplicate")
    return None


async def change_mind(episode: Episode, place: Place, task: Task) -> Journey | None:
    """Reload with the form half done, then send it and go back and forth."""
    await episode.arrive(place.trail)
    await Submission(episode, task.subject).fill("sound")
    await episode.history("reload")
    sending = Submission(episode, task.subject)
    await sending.fill("sound")
    await sending.send("click")
    if episode.url != sending.opened_at:
        await episode.history("back")
        await episode.history("forward")
    return None


async def add_many(episode: Episode, place: Place, task: Task) -> Journey | None:
    await episode.arrive(place.trail)
    for _ in range(_RECORDS_IN_A_ROW):
        sending = Submission(episode, task.subject)
        await sending.fill("sound")
        await sending.send("click")
        if not sending.accepted or UNIQUE not in episode.page.root.text:
            break
        if episode.url != sending.opened_at:
            await episode.go(sending.opened_at)
    return None


async def act_on_all(episode: Episode, place: Place, task: Task) -> Journey | None:
    """Tick the box above a list, and press what that brings up."""
    await episode.arrive(place.trail)
    known = {one.key for one in controls_of(episode.page)}
    await _use(episode, _control(episode, task.subject))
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
    await episode.arrive(place.trail)
    if episode.setup.axe:
        await Actions(episode.session).load_axe()
        await episode.ask("accessibility")
    await episode.do(Step("use a phone's screen"), m.Resize(*PHONE), looking=False)
    await episode.session.settled()
    await episode.ask("overflow", essential=2)
    return None


async def come_back(episode: Episode, place: Place, task: Task) -> Journey | None:
    """A bookmark, opened when the session is gone."""
    episode.excused = {"error-page"}
    await episode.arrive(place.trail[:1], anonymous=True)
    episode.visited.clear()
    return None


async def open_stale_link(episode: Episode, place: Place, task: Task) -> Journey | None:
    """A bookmark of a record that is gone. To say so is right, and to crash is not."""
    episode.excused = {"error-page", "dead-file"}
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
        *(follow, check_links, press, choose, submit, submit_twice, change_mind, add_many, act_on_all),
        *(tab_through, audit, come_back, open_stale_link, wander),
    )
}
