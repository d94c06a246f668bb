"""Replays one step of a script."""

from msgspec.structs import replace

from qagent.browser.perform import locator_for, perform, unfrozen
from qagent.browser.session import Session
from qagent.core.errors import ElementNotFound, StepFailed
from qagent.core.moves import Count, Element, target_of
from qagent.core.script import ScriptStep
from qagent.run.heal import Healer
from qagent.script.lower import precondition


async def replay_step(session: Session, step: ScriptStep, healer: Healer | None = None) -> ScriptStep | None:
    """Return the step as it was performed, or None for an optional one that the page gave no occasion for."""
    needed = precondition(step)
    if needed:
        async with unfrozen(session):
            if not await session.offers(locator_for(session, needed)):
                return None
    performed = []
    for move in step.moves:
        try:
            performed.append(await healer.mended(move, step) if healer else move)
            await perform(session, performed[-1], step)
        except StepFailed as failure:
            if step.optional and not needed and not session.watch.grave:
                return None
            if isinstance(failure, ElementNotFound) and isinstance(target := target_of(move), Element):
                failure.locator = target.locator
            if healer and (isinstance(failure, ElementNotFound) or isinstance(move, Count)):
                await healer.suggest(move, step)
            raise
    return replace(step, moves=tuple(performed)) if performed else None
