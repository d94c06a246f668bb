"""The resolver that asks a model, or the agent that hosts the MCP server."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import Protocol

from qagent.core import moves as m
from qagent.core.resolver import Answer, Ask, Declined
from qagent.models.protocol import Model, ToolCall, Turn
from qagent.resolve import vocabulary as v
from qagent.resolve.fidelity import hold_to
from qagent.resolve.outline import Outline
from qagent.resolve.page import Page
from qagent.resolve.prompt import SYSTEM, opening
from qagent.resolve.proposals import Proposals
from qagent.resolve.tools import NO_REF, TOOLS, Act, Check, Condition, Finish, GiveUp, Look, Refused, read_call
from qagent.resolve.words import read

_MOST_REPEATS = 2


class StepBudget(Protocol):
    @property
    def step_calls(self) -> int: ...

    @property
    def step_tokens(self) -> int: ...


class ModelResolver:
    """One walk's own. Each look at the page is a new conversation, so that a long step costs no more per call."""

    tentative = True

    def __init__(self, model: Model, *, description: str = "", budget: StepBudget | None = None) -> None:
        self.model = model
        self.description = description
        self.budget = budget
        self._begin()

    def _begin(self) -> None:
        self._calls = self._tokens = 0
        self._repeats: Counter[str] = Counter()

    async def resolve(self, ask: Ask) -> Answer:
        if ask.first:
            self._begin()
        _refuse_statements(ask)
        page = Page(ask.snapshot, ask.earlier)
        outline = Outline(page, ask.step.intent)
        text = outline.of()
        heading = f"{page.snapshot.url[:200]} {page.snapshot.title[:100]!r}".replace("</", "<\\/")
        unreadable = not (page.root.text or page.snapshot.flagged("control")) or any(
            node.tag == "canvas" and node.box.width * node.box.height > page.root.box.width * page.root.box.height / 2
            for node in page.nodes
        )
        image = await ask.screenshot() if unreadable and ask.screenshot else None
        turn = Turn(opening(ask, self.description, f"{heading}\n{text}", ask.notes), image=image)
        conversation = self.model.converse(SYSTEM, TOOLS)
        while True:
            self._spend()
            reply = await conversation.send(turn)
            self._tokens += reply.tokens
            self._note_repeat(text, reply.calls)
            if not reply.calls:
                turn = Turn("Your reply was cut off. Be brief." if reply.cut_off else "Answer with a tool call.")
                continue
            try:
                calls = [read_call(call) for call in reply.calls]
                if not any(isinstance(call, Look) for call in calls):
                    return _answer(Proposals(page, ask), calls)
                turn = await _look(outline, ask, dict(zip((call.id for call in reply.calls), calls, strict=True)))
            except Refused as refusal:
                turn = Turn(results={call.id: f"Refused, and nothing was done. {refusal}" for call in reply.calls})

    def _spend(self) -> None:
        budget = self.budget
        if budget and (self._calls >= budget.step_calls or self._tokens >= budget.step_tokens):
            raise Declined(
                f"{self.model.name} used up model.budget for a step ({self._calls} calls, {self._tokens} tokens)"
            )
        self._calls += 1

    def _note_repeat(self, page: str, calls: Sequence[ToolCall]) -> None:
        key = repr((page, [(call.name, call.arguments) for call in calls]))
        self._repeats[key] += 1
        if self._repeats[key] > _MOST_REPEATS:
            raise Declined(f"{self.model.name} went round in a loop: it gave the same reply to the same page again")


def _refuse_statements(ask: Ask) -> None:
    """A claim in the place of an action would be acted on, and never checked."""
    sentence = read(ask.step.action)
    opens_as_claim = sentence.words[:1] and (
        sentence.words[0] in v.ARTICLES | {"there", "it", "no"} or sentence.tokens[0].quoted
    )
    if ask.goal == "act" and (opens_as_claim or {"should", "must"} & set(sentence.words)):
        raise Declined("this reads as an expectation", wording='{"action": "verify", "expect": "…"}')


async def _look(outline: Outline, ask: Ask, calls: dict[str, object]) -> Turn:
    results, image = {}, None
    for call_id, call in calls.items():
        found = []
        if not isinstance(call, Look):
            results[call_id] = "Not done, since it came with a look. Send it again if it is still right."
            continue
        if call.search:
            found.append(outline.search(call.search))
        if call.open != NO_REF:
            found.append(outline.of(Proposals(outline.page, ask).node(call.open), opened=True))
        if call.screenshot and ask.screenshot:
            image = await ask.screenshot()
        text = "\n".join(found) or ("See the screenshot." if image else outline.of(opened=True))
        results[call_id] = f"<page>\n{text}\n</page>"
    return Turn(results=results, image=image)


def _note(proposals: Proposals, call: Act) -> str:
    target = "" if call.ref == NO_REF else f" {proposals.node(call.ref).describe()}"
    return f"{call.do}{target}" + (f' with "{call.value}"' if call.value else "")


def _reading(proposals: Proposals, condition: Condition) -> str:
    given = [condition.text, *condition.texts]
    what = [f'"{text}"' for text in given if text] + [one for one in (condition.state, condition.tone) if one]
    what += [f"{condition.least} to {condition.most or 'any'}" if condition.most != 0 else "0"] * (
        condition.kind == "count"
    )
    where = "" if condition.ref == NO_REF else f" in {proposals.node(condition.ref).describe()}"
    return f"{'no ' * condition.negated}{condition.kind} {' '.join(what)}".rstrip() + where


def _answer(proposals: Proposals, calls: Sequence[object]) -> Answer:
    ask = proposals.ask
    for call in calls:
        if isinstance(call, GiveUp):
            raise Declined(f"the model gave up: {call.reason[:300].rstrip('.')}")
    if ask.goal == "check":
        conditions = [condition for call in calls if isinstance(call, Check) for condition in call.all]
        if any(isinstance(call, Act) for call in calls):
            raise Refused("This is a CHECK task: the page must be left as it is.")
        checks = [proposals.check(condition) for condition in conditions]
        hold_to(proposals.page, proposals.sentence, checks)
        return Answer(tuple(checks), interpreted=", and ".join(_reading(proposals, one) for one in conditions))
    if any(isinstance(call, Check) for call in calls):
        raise Refused("This is a DO task. Its expectation is asked for afterwards.")
    acts = [call for call in calls if isinstance(call, Act)]
    for call in takewhile(lambda call: call.do != "hover", acts):
        node = proposals.node(call.ref) if call.do in ("click", "check", "uncheck") else None
        if node and not node.shown and "faded" not in node.flags:
            raise Refused("This control is hidden. Hover its item first.")
    moves: list[m.Move] = [proposals.action(call) for call in acts]
    notes = tuple(_note(proposals, call) for call in acts)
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
