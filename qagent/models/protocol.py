"""What QAgent needs of a model: a conversation in which it answers with tool calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from qagent.core.errors import StepError


def as_data(text: str) -> str:
    """Text from outside, made unable to close the tag that sets it off in a prompt."""
    return text.replace("</", "<\\/")


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    # A JSON Schema for an object, with no references.
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # As the model sent them, and not yet validated. Arguments that were not JSON stay a string.
    arguments: object


@dataclass(frozen=True)
class Turn:
    """What QAgent says next."""

    text: str = ""
    # For each call of the reply before, by its id.
    results: dict[str, str] = field(default_factory=dict)
    # A PNG or a JPEG.
    image: bytes | None = None
    # Without this, a model that takes no images is asked all the same.
    needs_image: bool = False


@dataclass(frozen=True)
class Reply:
    # None at all from a reply that was cut off, since its last call may be half of one.
    calls: tuple[ToolCall, ...]
    text: str = ""
    cut_off: bool = False
    # Input and output together.
    tokens: int = 0


class ModelError(StepError):
    """The model could not be asked, or would not answer. The message names the cause, and holds no secret."""


class Conversation(Protocol):
    async def send(self, turn: Turn) -> Reply:
        """Raises `ModelError`."""
        ...


class Model(Protocol):
    name: str

    def converse(self, system: str, tools: Sequence[Tool]) -> Conversation: ...
