"""The calls that a model may make. It points at nodes by their number, and writes no selector and no code."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from qagent.core.moves import State, Tone
from qagent.models.protocol import Tool, ToolCall

NO_REF = -1


class Refused(Exception):
    """A call that the engine will not carry out. The message tells the model why."""


class _Arguments(Struct, forbid_unknown_fields=True):
    pass


class Act(_Arguments):
    """Do one thing in the browser."""

    do: Literal[
        "click", "double-click", "hover", "fill", "select", "check", "uncheck", "press", "upload", "drag",
        "navigate", "back", "reload", "wait", "remember", "scroll",
    ]  # fmt: skip
    ref: int = NO_REF
    value: Annotated[str, Meta(description="The text, option, key, file or path. For remember: 'Order * placed'")] = ""
    onto: Annotated[int, Meta(description="For drag")] = NO_REF


class Condition(_Arguments):
    kind: Annotated[
        Literal["text", "message", "visible", "count", "order", "value", "state", "url", "title"],
        Meta(description="text: whole words shown. value: of a field. count: items of the list at ref"),
    ]
    ref: Annotated[int, Meta(description="The element, item, list or region. Leave out for the whole page")] = NO_REF
    text: str = ""
    negated: bool = False
    texts: Annotated[list[str], Meta(description="For order, or the key words of a message")] = []
    column: str = ""
    tone: Tone | msgspec.UnsetType = msgspec.UNSET
    state: Annotated[State, Meta(description="At a list: of every item's tick box")] | msgspec.UnsetType = msgspec.UNSET
    least: int = 0
    most: int | msgspec.UnsetType = msgspec.UNSET


class Check(_Arguments):
    """Give all the conditions that together mean the expectation. There is one try."""

    all: list[Condition]


class Look(_Arguments):
    """See more of the page: search it, open a ref in full, or get a screenshot."""

    search: str = ""
    open: int = NO_REF
    screenshot: bool = False


class Finish(_Arguments):
    """The step's actions are complete."""

    detours: Annotated[list[int], Meta(description="Numbers of done actions that were not needed")] = []


class GiveUp(_Arguments):
    """The step cannot be done or checked here without guessing."""

    reason: str


Call = Act | Check | Look | Finish | GiveUp
_BY_NAME: dict[str, type[Call]] = {"act": Act, "check": Check, "look": Look, "finish": Finish, "give_up": GiveUp}


def _tool(name: str, arguments: type[Call]) -> Tool:
    definitions = msgspec.json.schema(arguments)["$defs"]

    def plain(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        kept = {key: plain(value) for key, value in node.items() if key not in ("title", "default") and value != []}
        return kept | ({"type": "string"} if "enum" in kept else {})

    schema = plain(definitions[arguments.__name__])
    return Tool(name, schema.pop("description"), schema)


TOOLS = tuple(_tool(name, arguments) for name, arguments in _BY_NAME.items())


def read_call(call: ToolCall) -> Call:
    if call.name not in _BY_NAME:
        raise Refused(f"There is no such tool. There are: {', '.join(_BY_NAME)}.")
    given = call.arguments
    try:
        # Some providers fill every optional argument with null.
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if value is not None}
        return msgspec.convert(given, _BY_NAME[call.name], strict=False)
    except msgspec.ValidationError as error:
        raise Refused(f"The arguments are malformed: {error}.") from None
