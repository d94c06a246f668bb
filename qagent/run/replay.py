"""Replays one step of a script."""

from qagent.browser.perform import locator_for, perform, unfrozen
from qagent.browser.session import Session
from qagent.core.errors import ElementNotFound, StepFailed
from qagent.core.moves import Element, target_of
from qagent.core.script import ScriptStep
from qagent.script.lower import precondition


async def replay_step(session: Session, step: ScriptStep) -> bool:
    """Return False for an optional step that the page gave no occasion for."""
    needed = precondition(step)
    if needed:
        async with unfrozen(session):
            if not await session.offers(locator_for(session, needed)):
                return False
    for move in step.moves:
        try:
            await perform(session, move, step)
        except StepFailed as failure:
            if step.optional and not needed and not session.watch.grave:
                return False
            if isinstance(failure, ElementNotFound) and isinstance(target := target_of(move), Element):
                failure.locator = target.locator
            raise
    return bool(step.moves)
