"""The calls that a model may make. It points at nodes by their number, and writes no selector and no code."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from qagent.core.moves import State, Tone
from qagent.models.protocol import ToolCall
from qagent.models.tools import Arguments, tool_for

NO_REF = -1
# What is seldom needed has no fields of its own, and is written in the exact reader's words.
EXACT_ACTIONS = (
    "right-click #7", "triple-click #7", "click #7 at 90% 50% holding Shift", "focus #7", 'append "x" to #7',
    'type "x" at the cursor', "paste into #7", 'select "a" and "b" from #7', "scroll #7 down by 200 pixels",
    "resize the window to 390 by 800", "go offline", "go online", 'set the clock to "2031-03-04 09:00"',
    "advance the clock by 5 minutes", 'set the cookie "k" to "v"', 'delete the local storage item "k"',
    'mock GET /api/x* with status 500', 'mock /api/x with [] after 2 seconds', "mock POST /api/x as dropped",
    "remember the number of rows", "remember the URL",
)  # fmt: skip
EXACT_CHECKS = (
    'POST /api/x was sent once and its size is 3 and it was answered with 201', "GET /api/x was not sent",
    'the cookie "k" exists', 'the local storage item "k" is "v"', 'the clipboard contains "x"',
    "the console has no errors", 'the attribute href of #7 ends with "x"', 'the style color of #7 is "red"',
    '#7 shows the error "x"', "#7 has no error", "#7 is left of #8", "#7 is in view", "#7 has loaded",
    "#7 is {{n}} + 1", 'the value of "Total" is between 1 and 5', "the number of rows in #7 is {{n}} - 1",
    '#7 is sorted by "Due" as dates', "#7 has no accessibility violations", 'the page looks like "name"',
)  # fmt: skip


class Refused(Exception):
    """A call that the engine will not carry out. The message tells the model why."""


class Act(Arguments):
    """Do one thing in the browser. select also works a custom dropdown, by the option's text."""

    do: Literal[
        "click", "double-click", "hover", "fill", "select", "check", "uncheck", "press", "upload", "drag",
        "navigate", "back", "forward", "reload", "wait", "remember", "scroll", "exact",
    ]  # fmt: skip
    ref: Annotated[int, Meta(description="The element")] = NO_REF
    value: Annotated[
        str,
        Meta(
            description="The text, option, key, file or path. For scroll: a text, or none for the end."
            " For remember: none, or a pattern such as 'Order * placed'."
            f" For exact: one sentence like these, where #7 is a ref: {'; '.join(EXACT_ACTIONS)}"
        ),
    ] = ""
    onto: Annotated[int, Meta(description="For drag: where to")] = NO_REF
    dismiss: Annotated[bool, Meta(description="Cancel the native dialog that it raises, which is else accepted")] = (
        False
    )
    answer: Annotated[str, Meta(description="What to type into the native prompt that it raises")] = ""


class Condition(Arguments):
    kind: Annotated[
        Literal[
            "text", "message", "visible", "count", "order", "value", "state", "url", "title",
            "sorted", "only", "alert", "download", "exact",
        ],
        Meta(description=
            "text: of the page, a part, an item or a cell. value: of the field at ref, or beside a label."
            " count: of a list's items, or of things in a region. order: texts come in this order."
            " sorted: the list at ref, by a column. only: the list has the items in texts and no others."
            " alert: a native dialog came. download: a file came, named text, with texts in it."
            " visible: the element at ref, an item, or a thing of a kind. state: of the control at ref."
            f" exact: text is one sentence like these, where #7 is a ref: {'; '.join(EXACT_CHECKS)}"
        ),
    ]  # fmt: skip
    ref: Annotated[int, Meta(description="The element, item, list or region. Leave out for the whole page")] = NO_REF
    text: Annotated[str, Meta(description="What the test looks for. In a count, only items that pass are counted")] = ""
    test: Annotated[
        Literal["has", "is", "starts", "ends", "matches", "above", "below", "atLeast", "atMost"] | UnsetType,
        Meta(
            description="has: whole words, the default. is: the whole value, the default for value and column."
            " matches: the step's regular expression. The last four compare numbers or dates"
        ),
    ] = UNSET
    negated: Annotated[bool, Meta(description="It is not so")] = False
    texts: Annotated[
        tuple[str, ...], Meta(description="For order, only and download, or the key words of a message")
    ] = ()
    column: Annotated[str, Meta(description="Test the cell under this column")] = ""
    row: Annotated[str, Meta(description="With a list's ref: the item that has these words")] = ""
    position: Annotated[int, Meta(description="With a list's ref: 1 is its first item, 2 its second, -1 its last")] = 0
    which: Annotated[
        Literal["some", "every", "no"] | UnsetType, Meta(description="With a list's ref: how many items pass")
    ] = UNSET
    label: Annotated[str, Meta(description="For value: the label that it stands beside")] = ""
    of: Annotated[
        Literal[
            "button",
            "link",
            "tab",
            "checkbox",
            "field",
            "option",
            "heading",
            "image",
            "column",
            "dialog",
            "spinner",
            "menu",
            "table",
            "form",
        ]
        | UnsetType,
        Meta(description="For count and visible: the kind of thing inside ref, which text may name"),
    ] = UNSET
    descending: Annotated[bool, Meta(description="For sorted")] = False
    tone: Annotated[Tone | UnsetType, Meta(description="For message, where the outline gives one")] = UNSET
    new: Annotated[bool, Meta(description="For message: it came after the last action")] = False
    state: Annotated[State | UnsetType, Meta(description="For state. At a list: of its items' tick boxes")] = UNSET
    least: Annotated[int, Meta(description="For count. For an exact number, give it as least and as most")] = 0
    most: Annotated[int | UnsetType, Meta(description="For count. Leave out for no limit")] = UNSET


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


class ReadBack(Arguments):
    """Say what differs between the step and its exact sentences, if anything, and then whether they are the same."""

    differences: str
    same: bool


Calls = Mapping[str, type[Arguments]]
DOING: Calls = {"act": Act, "look": Look, "finish": Finish, "give_up": GiveUp}
CHECKING: Calls = {"check": Check, "look": Look, "give_up": GiveUp}
TOOLS = tuple(tool_for(*one) for one in {**DOING, **CHECKING, "read_back": ReadBack}.items())


def _without_nulls(given: object) -> object:
    """Some providers fill every optional argument with null."""
    if isinstance(given, dict):
        return {key: _without_nulls(value) for key, value in given.items() if value is not None}
    return [_without_nulls(one) for one in given] if isinstance(given, list) else given


def read_call(call: ToolCall, known: Calls) -> Arguments:
    if call.name not in known:
        raise Refused(f"There is no such tool. There are: {', '.join(known)}.")
    try:
        return msgspec.convert(_without_nulls(call.arguments), known[call.name], strict=False)
    except msgspec.ValidationError as error:
        raise Refused(f"The arguments are malformed: {error}.") from None
