"""The resolver that asks a model, or the agent that hosts the MCP server."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from qagent.core import moves as m
from qagent.core.errors import NotPlaced
from qagent.core.resolver import Answer, Ask, Declined
from qagent.language.say import quote, say
from qagent.language.words import read
from qagent.models.protocol import Model
from qagent.resolve.exact.checks import refuse_the_unseen
from qagent.resolve.exact.naming import Naming
from qagent.resolve.exact.resolver import opens_as_a_claim
from qagent.resolve.model.conditions import checks_of
from qagent.resolve.model.dialogue import Dialogue, StepBudget
from qagent.resolve.model.hard_rules import hold_to
from qagent.resolve.model.prompt import SYSTEM, task_of
from qagent.resolve.model.proposals import Proposals
from qagent.resolve.model.read_back import objection
from qagent.resolve.model.tools import CHECKING, DOING, Act, Check, Finish, GiveUp, Refused
from qagent.resolve.page import Page

if TYPE_CHECKING:
    from qagent.knowledge.base import KnowledgeBase

_MOST_OBJECTIONS = 2


class ModelResolver:
    """One walk's own."""

    tentative = True

    def __init__(
        self,
        model: Model,
        *,
        description: str = "",
        budget: StepBudget | None = None,
        knowledge: "KnowledgeBase | None" = None,
        readers: Sequence[Model] = (),
    ) -> None:
        """`readers` give the read-back, the first that can be asked."""
        self._dialogues = {
            goal: Dialogue(model, SYSTEM, calls, budget, knowledge)
            for goal, calls in (("act", DOING), ("check", CHECKING))
        }
        self._description = description
        self._readers = readers or [model]
        self._objections = 0

    async def resolve(self, ask: Ask) -> Answer:
        dialogue = self._dialogues[ask.goal]
        if ask.first:
            dialogue.begin()
            self._objections = 0
        _refuse_statements(ask)
        page = Page(ask.snapshot, ask.earlier)
        decide = partial(self._decide, Proposals(page, ask))
        answer = await dialogue.about(page, ask, task_of(ask, self._description), decide)
        return replace(answer, by_model=True)

    async def _decide(self, proposals: Proposals, calls: Sequence[object]) -> Answer:
        for call in calls:
            if isinstance(call, GiveUp):
                raise Declined(f"the model gave up: {call.reason[:300].rstrip('.')}")
        if proposals.ask.goal == "act":
            answer = _actions(proposals, calls)
            if answer.finished and proposals.step.action != "login":
                kept = (note for at, note in enumerate(proposals.ask.notes) if at not in answer.detours)
                await self._read_back(proposals.ask, [*kept, *answer.notes])
            return answer
        conditions = [condition for call in calls if isinstance(call, Check) for condition in call.all]
        checks = [check for condition in conditions for check in checks_of(proposals, condition)]
        naming = Naming(proposals.page)
        exact = tuple(say(check, naming) for check in checks)
        hold_to(proposals.sentence, checks, exact)
        try:
            refuse_the_unseen(proposals.page, read(proposals.sentence), checks)
        except Declined as declined:
            raise Refused(f"{declined.reason}. Use an exact condition.") from None
        await self._read_back(proposals.ask, exact)
        return Answer(tuple(checks), interpreted=" and ".join(exact), exact=exact)

    async def _read_back(self, ask: Ask, exact: Sequence[str]) -> None:
        if differences := await objection(self._readers, ask, exact):
            self._objections += 1
            reading = "; ".join(exact)
            if self._objections == _MOST_OBJECTIONS:
                raise NotPlaced(f"the model read it as: {reading}. The read-back objected twice: {differences}")
            raise Refused(f"They read: {reading}. The read-back objects: {differences}.")


def _refuse_statements(ask: Ask) -> None:
    """A claim in the place of an action would be acted on, and never checked."""
    action = ask.step.action
    if ask.goal == "act" and (opens_as_a_claim(action) or {"should", "must"} & set(read(action).words)):
        raise Declined("this reads as an expectation", wording='{"action": "verify", "expect": "…"}')


def _said(move: m.Move, naming: Naming) -> str:
    answer = getattr(move, "dialog", None)
    if not answer:
        return say(move, naming)
    reply = f"answer the prompt with {quote(answer.text)}" if answer.text else "dismiss the dialog"
    return f"{say(move, naming)} and {reply}"


def _actions(proposals: Proposals, calls: Sequence[object]) -> Answer:
    ask, naming = proposals.ask, Naming(proposals.page)
    acts = [call for call in calls if isinstance(call, Act)]
    for call in takewhile(lambda call: call.do != "hover", acts):
        node = proposals.node(call.ref) if call.do in ("click", "check", "uncheck") else None
        if node and not node.shown and "faded" not in node.flags:
            raise Refused("This control is hidden. Hover its item first.")
    moves: list[m.Move] = [proposals.action(call) for call in acts]
    notes = tuple(_said(move, naming) for move in moves)
    finish = next((call for call in calls if isinstance(call, Finish)), None)
    detours = {number - 1 for number in finish.detours if 0 < number <= len(ask.done)} if finish else set()
    kept = [index for index in range(len(ask.done)) if index not in detours]
    proposals.within_step([*(ask.done[index] for index in kept), *moves])
    if finish:
        proposals.complete(
            [*(ask.done[index] for index in kept), *moves], [*(ask.notes[index] for index in kept), *notes]
        )
        moves += [m.SignedIn()] if ask.step.action == "login" else []
    return Answer(tuple(moves), finished=bool(finish), notes=notes, exact=notes, detours=frozenset(detours))
