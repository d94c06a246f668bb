"""The host agent as a `Model`: each turn waits here until a call of one of the server's tools answers it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from qagent.models.protocol import Conversation, Reply, Tool, ToolCall, Turn


@dataclass(frozen=True)
class Question:
    system: str
    # The names of those that can answer it.
    tools: tuple[str, ...]
    # The whole conversation so far. The last turn is the one to answer.
    turns: tuple[Turn, ...]
    reply: asyncio.Future[Reply]


class HostModel:
    """Holds one question at a time, so only one chain run may use it at once."""

    name = "host"

    def __init__(self) -> None:
        self.question: Question | None = None
        # Set when there is a question, or when none will come.
        self.idle = asyncio.Event()
        self._numbers = count(1)

    def converse(self, system: str, tools: Sequence[Tool]) -> Conversation:
        return _Conversation(self, system, tuple(tool.name for tool in tools))

    async def ask(self, system: str, tools: tuple[str, ...], turns: Sequence[Turn]) -> Reply:
        question = self.question = Question(system, tools, tuple(turns), asyncio.get_running_loop().create_future())
        self.idle.set()
        try:
            return await question.reply
        finally:
            self._withdraw()

    def answer(self, name: str, arguments: object) -> bool:
        """Whether a question was waiting for the call."""
        if not self.question or self.question.reply.done():
            return False
        self.question.reply.set_result(Reply((ToolCall(f"call-{next(self._numbers)}", name, arguments),)))
        self._withdraw()
        return True

    def _withdraw(self) -> None:
        self.question = None
        self.idle.clear()


@dataclass
class _Conversation:
    host: HostModel
    system: str
    tools: tuple[str, ...]
    turns: list[Turn] = field(default_factory=list)

    async def send(self, turn: Turn) -> Reply:
        self.turns.append(turn)
        return await self.host.ask(self.system, self.tools, self.turns)
