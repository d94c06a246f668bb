"""The calls that a model may make. It points at nodes by their number, and writes no selector and no code."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from qagent.core.moves import State, Tone
from qagent.models.protocol import ToolCall
from qagent.models.tools import Arguments, tool_for

NO_REF = -1


class Refused(Exception):
    """A call that the engine will not carry out. The message tells the model why."""


class Act(Arguments):
    """Do one thing in the browser."""

    do: Literal[
        "click", "double-click", "hover", "fill", "select", "check", "uncheck", "press", "upload", "drag",
        "navigate", "back", "reload", "wait", "remember", "scroll",
    ]  # fmt: skip
    ref: int = NO_REF
    value: Annotated[str, Meta(description="The text, option, key, file or path. For remember: 'Order * placed'")] = ""
    onto: Annotated[int, Meta(description="For drag")] = NO_REF


class Condition(Arguments):
    kind: Annotated[
        Literal["text", "message", "visible", "count", "order", "value", "state", "url", "title"],
        Meta(description="text: whole words shown. value: of a field. count: items of the list at ref"),
    ]
    ref: Annotated[int, Meta(description="The element, item, list or region. Leave out for the whole page")] = NO_REF
    text: str = ""
    negated: bool = False
    texts: Annotated[tuple[str, ...], Meta(description="For order, or the key words of a message")] = ()
    column: str = ""
    tone: Tone | msgspec.UnsetType = msgspec.UNSET
    state: Annotated[State, Meta(description="At a list: of every item's tick box")] | msgspec.UnsetType = msgspec.UNSET
    least: int = 0
    most: int | msgspec.UnsetType = msgspec.UNSET


class Check(Arguments):
    """Give all the conditions that together mean the expectation. There is one try."""

    all: list[Condition]


class Look(Arguments):
    """See more of the page: search it, open a ref in full, or get a screenshot."""

    search: str = ""
    open: int = NO_REF
    screenshot: bool = False


class Finish(Arguments):
    """The step's actions are complete."""

    detours: Annotated[tuple[int, ...], Meta(description="Numbers of done actions that were not needed")] = ()


class GiveUp(Arguments):
    """The step cannot be done or checked here without guessing."""

    reason: str


Calls = Mapping[str, type[Arguments]]
CALLS: Calls = {"act": Act, "check": Check, "look": Look, "finish": Finish, "give_up": GiveUp}
TOOLS = tuple(tool_for(name, arguments) for name, arguments in CALLS.items())


def read_call(call: ToolCall, known: Calls) -> Arguments:
    if call.name not in known:
        raise Refused(f"There is no such tool. There are: {', '.join(known)}.")
    given = call.arguments
    try:
        # Some providers fill every optional argument with null.
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if value is not None}
        return msgspec.convert(given, known[call.name], strict=False)
    except msgspec.ValidationError as error:
        raise Refused(f"The arguments are malformed: {error}.") from None
