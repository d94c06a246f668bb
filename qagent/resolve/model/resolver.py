"""The resolver that asks a model, or the agent that hosts the MCP server."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from qagent.core import moves as m
from qagent.core.resolver import Answer, Ask, Declined
from qagent.language import vocabulary as v
from qagent.language.say import say
from qagent.language.words import read
from qagent.models.protocol import Model
from qagent.resolve.exact.naming import Naming
from qagent.resolve.model.conditions import checks_of
from qagent.resolve.model.dialogue import Dialogue, StepBudget
from qagent.resolve.model.fidelity import hold_to
from qagent.resolve.model.prompt import SYSTEM, task_of
from qagent.resolve.model.proposals import Proposals
from qagent.resolve.model.tools import CALLS, Act, Check, Finish, GiveUp, Refused
from qagent.resolve.page import Page

if TYPE_CHECKING:
    from qagent.knowledge.base import KnowledgeBase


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
    ) -> None:
        self._dialogue = Dialogue(model, SYSTEM, CALLS, budget, knowledge)
        self._description = description

    async def resolve(self, ask: Ask) -> Answer:
        if ask.first:
            self._dialogue.begin()
        _refuse_statements(ask)
        page = Page(ask.snapshot, ask.earlier)
        decide = partial(_answer, Proposals(page, ask))
        answer = await self._dialogue.about(page, ask, task_of(ask, self._description), decide)
        return replace(answer, by_model=True)


def _refuse_statements(ask: Ask) -> None:
    """A claim in the place of an action would be acted on, and never checked."""
    sentence = read(ask.step.action)
    opens_as_claim = sentence.words[:1] and (
        sentence.words[0] in v.ARTICLES | {"there", "it", "no"} or sentence.tokens[0].quoted
    )
    if ask.goal == "act" and (opens_as_claim or {"should", "must"} & set(sentence.words)):
        raise Declined("this reads as an expectation", wording='{"action": "verify", "expect": "…"}')


def _answer(proposals: Proposals, calls: Sequence[object]) -> Answer:
    ask, naming = proposals.ask, Naming(proposals.page)
    for call in calls:
        if isinstance(call, GiveUp):
            raise Declined(f"the model gave up: {call.reason[:300].rstrip('.')}")
    if ask.goal == "check":
        conditions = [condition for call in calls if isinstance(call, Check) for condition in call.all]
        if any(isinstance(call, Act) for call in calls):
            raise Refused("This is a CHECK task: the page must be left as it is.")
        checks = [check for condition in conditions for check in checks_of(proposals, condition)]
        hold_to(proposals.page, proposals.sentence, checks)
        return Answer(tuple(checks), interpreted=" and ".join(say(check, naming) for check in checks))
    if any(isinstance(call, Check) for call in calls):
        raise Refused("This is a DO task. Its expectation is asked for afterwards.")
    acts = [call for call in calls if isinstance(call, Act)]
    for call in takewhile(lambda call: call.do != "hover", acts):
        node = proposals.node(call.ref) if call.do in ("click", "check", "uncheck") else None
        if node and not node.shown and "faded" not in node.flags:
            raise Refused("This control is hidden. Hover its item first.")
    moves: list[m.Move] = [proposals.action(call) for call in acts]
    notes = tuple(say(move, naming) for move in moves)
    finish = next((call for call in calls if isinstance(call, Finish)), None)
    detours = {number - 1 for number in finish.detours if 0 < number <= len(ask.done)} if finish else set()
    kept = [index for index in range(len(ask.done)) if index not in detours]
    proposals.within_step([*(ask.done[index] for index in kept), *moves])
    if finish:
        proposals.complete(
            [*(ask.done[index] for index in kept), *moves], [*(ask.notes[index] for index in kept), *notes]
        )
        moves += [m.SignedIn()] if ask.step.action == "login" else []
    return Answer(tuple(moves), finished=bool(finish), notes=notes, detours=frozenset(detours))
