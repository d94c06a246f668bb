"""Gives a move whose locator is broken a new one, on the settled page."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from qagent.browser.perform import locator_for
from qagent.browser.session import Session, unfrozen
from qagent.core import moves as m
from qagent.core.errors import StepFailed
from qagent.core.run import Heal
from qagent.core.script import ScriptStep
from qagent.script import typescript
from qagent.script.lower import chain_of

if TYPE_CHECKING:
    from qagent.models.protocol import Model

# For an element that a long timer brings, of which a settled page gives no sign.
_GRACE_SECONDS = 1
_POLL_SECONDS = 0.1
ELEMENT_KEYS = ("target", "onto")


def written(element: m.Element) -> str:
    return typescript.expression(chain_of(element)).removeprefix("page.")


def _healable(move: m.Move) -> dict[str, m.Element]:
    if isinstance(move, m.BaseCheck) and move.is_absence:
        return {}
    return {key: one for key in ELEMENT_KEYS if isinstance(one := getattr(move, key, None), m.Element) and one.prints}


class Healer:
    """One step's own. It adds what it finds to `heals`, which is reported even if the step then fails."""

    def __init__(
        self, session: Session, models: "Callable[[], Sequence[Model]]", heals: list[Heal], *, on: bool
    ) -> None:
        self.session = session
        self.models = models
        self.on = on
        self.heals = heals
        # Why the last element that was looked for was not found again.
        self.declined: str | None = None

    async def _is_lost(self, element: m.Element) -> bool:
        last = element.prints[-1]
        count = await locator_for(self.session, chain_of(element)).count()
        return count == 0 or (count > 1 and not last.family)

    async def _stays_lost(self, element: m.Element) -> bool:
        await self.session.ready()
        if not await self._is_lost(element):
            return False
        try:
            await self.session.certain()
        except StepFailed:
            return False
        deadline = time.monotonic() + _GRACE_SECONDS
        while (lost := await self._is_lost(element)) and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        return lost

    async def mended(self, move: m.Move, step: ScriptStep) -> m.Move:
        """The move itself when nothing is broken, or when nothing can safely take the element's place."""
        for key, element in _healable(move).items() if self.on else ():
            async with unfrozen(self.session):
                lost = await self._stays_lost(element)
            if lost and (new := await self._find(move, element, step)):
                move = replace(move, **{key: new})
        return move

    async def suggest(self, move: m.Move, step: ScriptStep) -> None:
        """After a failure without healing, note the heal that would have been used."""
        for element in () if self.on or self.session.watch.fatal else _healable(move).values():
            if await self._is_lost(element):
                await self._find(move, element, step)

    async def _find(self, move: m.Move, element: m.Element, step: ScriptStep) -> m.Element | None:
        from qagent.browser.locate import Locating, Unlocatable
        from qagent.browser.observe import observe
        from qagent.heal.close_calls import settle
        from qagent.heal.fingerprints import take
        from qagent.heal.search import NoHeal, find_again
        from qagent.resolve.page import Page
        from qagent.run.discover.discovery import wording_for

        # Not the whole intent: the variable that a step is about to save has no value yet.
        texts = [text for mark in element.prints for text in (mark.label, mark.row, mark.showing or "")]
        async with unfrozen(self.session):
            observation = await observe(self.session, since=0, step_texts=texts)
        page, wording = Page(observation.snapshot), wording_for(step.intent, move)
        try:
            found = find_again(page, element.prints, checked=isinstance(move, m.BaseCheck | m.Remember))
        except NoHeal as doubt:
            model = next(iter(self.models()), None) if self.on and doubt.close else None
            chosen = await settle(model, page, step.intent, element.prints[-1], doubt.close) if model else None
            if not chosen:
                self.declined = str(doubt)
                return None
            found = chosen
        pick = found.pick
        if (
            isinstance(move, m.Assert)
            and move.subject.kind == "records"
            and (at := pick.hops[-1].collection) is not None
        ):
            pick = m.Pick((m.Hop((at,), collection=at),))
        try:
            async with unfrozen(self.session):
                locator = await Locating(self.session, observation, [element.locator]).locator(pick, wording)
        except Unlocatable:
            return None
        new = m.Element(locator, take(page, pick, content=wording.content))
        redact = self.session.site.redactor.text
        self.heals.append(Heal(redact(written(element)), redact(written(new)), redact(found.why), used=self.on))
        return new
