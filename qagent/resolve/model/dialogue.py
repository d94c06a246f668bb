"""Talks with a model about one page, until it makes calls that the engine can carry out."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from qagent.core.resolver import Ask, Declined
from qagent.models.protocol import Conversation, Model, ToolCall, Turn, as_data
from qagent.models.tools import Arguments, tool_for
from qagent.resolve.model.outline import Outline
from qagent.resolve.model.proposals import Proposals
from qagent.resolve.model.tools import NO_REF, Calls, Look, Refused, read_call
from qagent.resolve.page import Page

if TYPE_CHECKING:
    from qagent.knowledge.base import KnowledgeBase

Decision = TypeVar("Decision")
_MOST_REPEATS = 2


class StepBudget(Protocol):
    @property
    def step_calls(self) -> int: ...

    @property
    def step_tokens(self) -> int: ...


def _needs_a_picture(page: Page) -> bool:
    return not (page.root.text or page.snapshot.flagged("control")) or any(
        node.tag == "canvas" and node.box.width * node.box.height > page.root.box.width * page.root.box.height / 2
        for node in page.nodes
    )


class _Exchange(NamedTuple):
    """A conversation whose last calls were carried out, and the page that it was about."""

    conversation: Conversation
    calls: Sequence[ToolCall]
    outline: str
    done: int


def _turned_down(calls: Sequence[ToolCall], reason: str) -> Turn:
    """Each call needs a result, and the reason is given once."""
    return Turn(results={call.id: "See above." if at else reason for at, call in enumerate(calls)})


def _changes(before: str, after: str) -> str | None:
    """None when so much has changed that the page is better given anew."""
    old, new = before.splitlines(), after.splitlines()
    lines = [*(f"- {line}" for line in old if line not in new), *(f"+ {line}" for line in new if line not in old)]
    told = "\n".join(lines)
    if len(told) > len(after) / 2:
        return None
    return f"These lines of the page have changed:\n<page>\n{told}\n</page>" if lines else "The page has not changed."


class Dialogue:
    """Each look at the page is a new conversation, so that a long task costs no more per call."""

    def __init__(
        self,
        model: Model,
        system: str,
        calls: Calls,
        budget: StepBudget | None = None,
        knowledge: "KnowledgeBase | None" = None,
    ) -> None:
        self.model = model
        self._system, self._known, self._budget, self._knowledge = system, calls, budget, knowledge
        self._tools = [tool_for(name, arguments) for name, arguments in calls.items()]
        self.begin()

    def begin(self) -> None:
        """Start the budget anew."""
        self._calls = self._tokens = 0
        self._repeats: Counter[str] = Counter()
        self._last: _Exchange | None = None

    async def about(
        self,
        page: Page,
        ask: Ask,
        task: Sequence[str],
        decide: Callable[[list[Arguments]], Awaitable[Decision]],
    ) -> Decision:
        """`decide` raises `Refused` for calls that the model is to make anew. Raises `Declined` when it will not."""
        outline = Outline(page, ask.step.intent)
        text = outline.of()
        heading = as_data(f"{page.snapshot.url[:200]} {page.snapshot.title[:100]!r}")
        notes, consultable = (
            (self._knowledge.about(page.snapshot.url), await self._knowledge.tools()) if self._knowledge else ([], [])
        )
        last, self._last = self._last, None
        if ask.problem and last and (changes := _changes(last.outline, text)):
            done = "".join(f" Done before that: {note}." for note in ask.notes[last.done :])
            conversation, turn = last.conversation, _turned_down(last.calls, f"Failed: {ask.problem}.{done} {changes}")
        else:
            image = await ask.screenshot() if ask.screenshot and _needs_a_picture(page) else None
            turn = Turn("\n".join([*notes, *task, "<page>", heading, text, "</page>"]), image=image)
            conversation = self.model.converse(self._system, [*self._tools, *consultable])
        while True:
            self._spend()
            reply = await conversation.send(turn)
            self._tokens += reply.tokens
            self._note_repeat(text, reply.calls)
            if not reply.calls:
                turn = Turn("Your reply was cut off. Be brief." if reply.cut_off else "Answer with a tool call.")
                continue
            try:
                theirs = {tool.name for tool in consultable}
                calls = {one.id: one if one.name in theirs else read_call(one, self._known) for one in reply.calls}
                if not any(isinstance(call, Look | ToolCall) for call in calls.values()):
                    decision = await decide([call for call in calls.values() if isinstance(call, Arguments)])
                    self._last = _Exchange(conversation, reply.calls, text, len(ask.notes))
                    return decision
                turn = await self._inform(outline, ask, calls)
            except Refused as refusal:
                turn = _turned_down(reply.calls, f"Refused, and nothing was done. {refusal}")

    def _spend(self) -> None:
        budget = self._budget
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

    async def _inform(self, outline: Outline, ask: Ask, calls: dict[str, Arguments | ToolCall]) -> Turn:
        results, image = {}, None
        for call_id, call in calls.items():
            if self._knowledge and isinstance(call, ToolCall):
                results[call_id] = await self._knowledge.consult(call)
            elif isinstance(call, Look):
                found = [outline.search(call.search)] if call.search else []
                if call.open != NO_REF:
                    found.append(outline.of(Proposals(outline.page, ask).node(call.open), opened=True))
                if call.screenshot and ask.screenshot:
                    image = await ask.screenshot()
                text = "\n".join(found) or ("See the screenshot." if image else outline.of(opened=True))
                results[call_id] = f"<page>\n{text}\n</page>"
            else:
                results[call_id] = "Not done, since it came with a look. Send it again if it is still right."
        return Turn(results=results, image=image)
