"""The things that a persona can try with a form."""

from qagent.core.snapshot import Node
from qagent.explore.episode import Episode
from qagent.explore.forms import UNIQUE
from qagent.explore.journeys import Journey, by_what_is_new
from qagent.explore.personas import keeping, lists
from qagent.explore.personas.shortcuts import reach
from qagent.explore.personas.submitting import Submission, form_on
from qagent.explore.personas.task import Task
from qagent.explore.site_map import Place

_RECORDS_IN_A_ROW = 3


async def _reach_form(episode: Episode, place: Place, key: str) -> Submission:
    await reach(episode, place, lambda page: form_on(episode, page, key))
    return Submission(episode, key)


async def _send(sending: Submission, task: Task) -> None:
    episode, by_key = sending.episode, task.persona == "power user"
    await sending.send("enter" if by_key else "click")
    clicked = task.style == "sound" and sending.form.submit and sending.was_sent and not by_key
    if clicked and not episode.session.events.faults:
        await episode.ask("inert", essential=len(episode.trail) - len(sending.opening))


async def _edit(sending: Submission, task: Task, fields: list[Node]) -> None:
    try:
        await sending.change(fields, task.style)
        await _send(sending, task)
        if task.style == "sound":
            await keeping.edit_is_kept(sending)
        elif task.style == "markup" and sending.accepted:
            await keeping.reopen(sending)
    finally:
        if not sending.episode.session.refused:
            await keeping.put_back(sending)
        # To get to these pages again would change the record again.
        sending.episode.visited.clear()


async def _create(sending: Submission, task: Task, topic: str) -> Journey | None:
    episode = sending.episode
    await sending.fill(task.style)
    await _send(sending, task)
    if task.style == "markup" and sending.accepted:
        await keeping.fields_are_kept(sending)
    if task.style != "sound":
        return by_what_is_new("refuse", topic, episode, sending.before) if task.style == "empty" else None
    if sending.may_try_again:
        await sending.fill("plain")
        await _send(sending, task)
    kept = await keeping.record_is_kept(sending)
    if journey := Journey.of("add", topic, episode, kept) if kept else None:
        await keeping.fields_are_kept(sending)
    return journey


async def submit(episode: Episode, place: Place, task: Task) -> Journey | None:
    sending = await _reach_form(episode, place, task.subject)
    form = sending.form
    if task.style != "sound":
        # To refuse such input is right.
        episode.excused.add("error-message")
    if form.purpose == "create":
        return await _create(sending, task, place.title)
    if form.purpose == "edit":
        first, others = form.changeable[:1], form.changeable[1:]
        if keeping.opens_from_a_row(sending):
            # Odd input is kept out of the name, without which the record could not be put back.
            await _edit(sending, task, others or first * (task.style == "sound"))
        else:
            await _edit(sending, task, first + others * (task.style == "sound"))
    elif task.style == "sound" and task.persona != "power user":
        return await lists.search_finds(sending, place.title)
    else:
        await sending.fill(task.style)
        await sending.send("enter" if task.persona == "power user" else "click")
    return None


async def rename(episode: Episode, place: Place, task: Task) -> Journey | None:
    sending = await _reach_form(episode, place, task.subject)
    if keeping.opens_from_a_row(sending):
        await _edit(sending, task, sending.form.changeable[:1])
    return None


async def submit_twice(episode: Episode, place: Place, task: Task) -> Journey | None:
    sending = await _reach_form(episode, place, task.subject)
    episode.excused.add("error-message")
    await sending.fill("sound")
    await sending.send("double")
    document = episode.session.document
    if not await episode.ask("duplicate") and sending.wrote and (not document or document.request.method == "GET"):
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
    # The same name again may rightly be refused.
    episode.excused.add("error-message")
    for _ in range(_RECORDS_IN_A_ROW):
        sending = Submission(episode, task.subject)
        await sending.fill("sound")
        await sending.send("click")
        if not sending.accepted or UNIQUE not in episode.page.root.text:
            break
        if episode.url != sending.opened_at:
            await episode.go(sending.opened_at)
    return None
