"""Replays a suspected bug in a fresh context, and cuts it down to the fewest steps."""

import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from qagent.browser.connect.worker import Worker
from qagent.browser.evidence import take_screenshot
from qagent.browser.perform import locator_for
from qagent.core import moves as m
from qagent.core.errors import Hindered, StepFailed
from qagent.explore.episode import STEP_ERRORS, Episode, EpisodeSetup, open_episode, visit
from qagent.explore.findings import Finding, Trail
from qagent.script.lower import chain_of

_MOST_TRIALS = 6
_REPLAYER = "replay"


class Reproduction(NamedTuple):
    seen: str
    picture: bytes


async def _all_there(episode: Episode, trail: Trail, role: str) -> bool:
    """Replay, and give up at once on an element that is missing."""
    for one in trail:
        first = one.performed.moves[0]
        target = m.target_of(first) if isinstance(first, m.BaseAction) else None
        if target and not await episode.session.offers(locator_for(episode.session, chain_of(target))):
            return False
        await episode.replay([one], role)
    return True


async def _failure_at_its_end(episode: Episode, finding: Finding) -> str | None:
    """What its check saw, without what varies from one replay to the next. None when the check passes."""
    if not await _all_there(episode, finding.trail[:-1], finding.role):
        raise Hindered("each step's element", "one is not there")
    try:
        await episode.replay(finding.trail[-1:], finding.role)
    except Hindered:
        raise
    except StepFailed as failure:
        return re.sub(r"\d+", "#", episode.told(failure.seen))
    return None


async def replayed(setup: EpisodeSetup, worker: Worker, finding: Finding) -> Reproduction | None:
    """None when its check now passes. Raises one of `STEP_ERRORS` when that is not reached."""
    async with open_episode(setup, worker, _REPLAYER, fresh=True) as episode:
        # It starts as its spec will.
        await (episode.log_in() if finding.role else episode.session.switch_to(""))
        if (seen := await _failure_at_its_end(episode, finding)) is None:
            return None
        with contextlib.suppress(*STEP_ERRORS):
            if not isinstance(finding.trail[-1].performed.moves[-1], m.Request):
                return Reproduction(seen, await take_screenshot(episode.session))
        return Reproduction(seen, b"")


async def _fails_alike(setup: EpisodeSetup, worker: Worker, finding: Finding, seen: str) -> bool:
    """With a step too few, a check may fail for no fault of the app. It then sees something else."""
    with contextlib.suppress(*STEP_ERRORS):
        async with open_episode(setup, worker, _REPLAYER) as episode:
            return await _failure_at_its_end(episode, finding) == seen
    return False


def _shorter(finding: Finding) -> Iterator[Trail]:
    """The boldest cut comes first: straight to the page where it was seen."""
    free, kept = finding.trail[: -finding.essential], finding.trail[-finding.essential :]
    if (
        len(free) > 1
        and "{{" not in finding.url
        and finding.kind not in ("lost-data", "changed-data", "markup", "duplicate")
    ):
        yield (visit(finding.url), *kept)
    for place in reversed(range(1, len(free))):
        yield (*free[:place], *free[place + 1 :], *kept)


async def _first_that_replays(
    setup: EpisodeSetup, worker: Worker, suspect: Finding
) -> tuple[Finding, Reproduction] | None:
    """An error that a timer delays, as after typing, is seen an action later than the one that caused it."""
    trail = suspect.trail
    may_be_late = suspect.kind in ("server-error", "uncaught") and suspect.essential == 1 and len(trail) > 2
    for candidate in (suspect, *[replace(suspect, trail=(*trail[:-2], trail[-1]))] * may_be_late):
        with contextlib.suppress(*STEP_ERRORS):
            if reproduction := await replayed(setup, worker, candidate):
                return candidate, reproduction
    return None


async def confirm(setup: EpisodeSetup, worker: Worker, suspect: Finding) -> tuple[Finding, bytes] | None:
    if not (replaying := await _first_that_replays(setup, worker, suspect)):
        return None
    suspect, reproduction = replaying
    shortest, tried = suspect, list[Trail]()
    while len(tried) < _MOST_TRIALS and (trail := next((one for one in _shorter(shortest) if one not in tried), None)):
        tried.append(trail)
        if await _fails_alike(setup, worker, candidate := replace(shortest, trail=trail), reproduction.seen):
            shortest = candidate
    with contextlib.suppress(*STEP_ERRORS):
        if (
            shortest is not suspect
            and (again := await replayed(setup, worker, shortest))
            and again.seen == reproduction.seen
        ):
            return shortest, again.picture
    return suspect, reproduction.picture
