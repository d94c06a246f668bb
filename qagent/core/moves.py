"""The closed union of actions and checks. A resolver proposes them, a script stores them, and texts are templates."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from qagent.core.fingerprint import Fingerprint


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Part(Data, frozen=True):
    """One link of a locator: a query inside the link before it, and the filters that narrow it."""

    by: Literal["role", "label", "text", "placeholder", "alt", "title", "testid", "css"]
    value: str
    name: str | None = None
    # Match the name, label or text by whole words, where the rest of it may change between runs.
    loose: bool = False
    showing: str | None = None
    showing_loose: bool = False
    visible: bool = False
    nth: int | None = None
    # The match is an iframe, and the next link looks inside it.
    frame: bool = False


Locator = tuple[Part, ...]


class Element(Data, tag="element", frozen=True):
    locator: Locator
    # One for each hop of the pick that it was made from.
    prints: tuple[Fingerprint, ...] = ()


class Hop(Data, frozen=True):
    """Nodes of the snapshot: one, or a family of alike ones that a position or a text may narrow."""

    refs: tuple[int, ...]
    family: bool = False
    nth: int | None = None
    showing: str | None = None


class Pick(Data, tag="pick", frozen=True):
    """What a resolver points at, outermost first. Discovery turns it into an `Element`, and no script holds one."""

    hops: tuple[Hop, ...]

    @classmethod
    def of(cls, ref: int) -> "Pick":
        return cls((Hop((ref,)),))


Target = Element | Pick


class DialogAnswer(Data, frozen=True):
    accept: bool = True
    # What is typed into a prompt.
    text: str | None = None


class BaseAction(Data, tag_field="do", kw_only=True, frozen=True):
    # Wait for the page's short timers too, and not only for its requests, before acting.
    patient: bool = False
    # The action opens a tab or a pop-up, in which the flow goes on.
    opens_page: bool = False
    # For a native dialog that the action raises. With none, it is accepted.
    dialog: DialogAnswer | None = None


class Navigate(BaseAction, tag="navigate", frozen=True):
    url: str


class History(BaseAction, tag="history", frozen=True):
    go: Literal["back", "forward", "reload"]


class Click(BaseAction, tag="click", frozen=True):
    target: Target
    double: bool = False
    # The page draws the button before it listens to it.
    wired_late: bool = False


class Hover(BaseAction, tag="hover", frozen=True):
    target: Target


class Fill(BaseAction, tag="fill", frozen=True):
    target: Target
    value: str
    # Typed only on an allowed host. Discovery sets it.
    secret: bool = False
    # Which characters get a real key press, for a page that listens to keys. Discovery sets it.
    keys: Literal["all", "last"] | None = None


class Select(BaseAction, tag="select", frozen=True):
    target: Target
    option: str


class SetChecked(BaseAction, tag="set-checked", frozen=True):
    target: Target
    checked: bool


class Press(BaseAction, tag="press", frozen=True):
    key: str
    target: Target | None = None


class Upload(BaseAction, tag="upload", frozen=True):
    target: Target
    file: str


class Drag(BaseAction, tag="drag", frozen=True):
    target: Target
    onto: Target


class Settle(BaseAction, tag="settle", frozen=True):
    pass


class Scroll(BaseAction, tag="scroll", frozen=True):
    # Until this is shown. With none, to the end.
    text: str = ""


class Resize(BaseAction, tag="resize", frozen=True):
    width: int
    height: int


class TabThrough(BaseAction, tag="tab-through", frozen=True):
    """Press Tab until the focus leaves the page, or is seen to be caught."""


class EnterCode(BaseAction, tag="enter-code", frozen=True):
    """The target is one field, or a box for each digit. `onto` is the button that sends them."""

    target: Target
    secret: str
    onto: Target | None = None
    submits: bool = False


class UseState(BaseAction, tag="use-state", frozen=True):
    file: str


class UseHttpAuth(BaseAction, tag="use-http-auth", frozen=True):
    username: str
    password: str


class UseCookies(BaseAction, tag="use-cookies", frozen=True):
    header: str


class SwitchRole(BaseAction, tag="switch-role", frozen=True):
    role: str


class Remember(BaseAction, tag="remember", frozen=True):
    name: str
    target: Target | None = None
    # The words around the value, with a `*` in its place. With none, all the text of the target.
    pattern: str = ""


Relation = Literal["is", "contains", "exists", "is empty", "at least", "at most"]


class ReplyCondition(Data, frozen=True):
    # A dotted path into the reply's JSON, or `:status`, or `:body`.
    path: str
    relation: Relation
    value: str = ""
    negated: bool = False


class Request(BaseAction, tag="request", frozen=True):
    method: str
    url: str
    json: Any = None
    text: str | None = None
    headers: dict[str, str] = {}
    conditions: tuple[ReplyCondition, ...] = ()
    name: str | None = None


class RunCommand(BaseAction, tag="run", frozen=True):
    argv: tuple[str, ...]
    name: str | None = None


Action = (Navigate | History | Click | Hover | Fill | Select | SetChecked | Press | Upload | Drag | Settle) | (
    Scroll
    | Resize
    | TabThrough
    | EnterCode
    | UseState
    | UseHttpAuth
    | UseCookies
    | SwitchRole
    | Remember
    | Request
    | RunCommand
)


class BaseCheck(Data, tag_field="do", kw_only=True, frozen=True):
    # Where to look. With none, the whole page.
    target: Target | None = None
    negated: bool = False
    # Text that shows the right page was reached. Discovery records it for every check that a blank page would satisfy.
    anchor: str | None = None
    # A negated check of something that is meant to come and go, so that its coming is no failure.
    passing: bool = False

    @property
    def is_absence(self) -> bool:
        return self.negated


# `words`: whole words. `stated`: the same, and not right after a "not". `exact`: all the text of one element.
Match = Literal["words", "stated", "exact"]
Tone = Literal["success", "error", "warning"]
Widget = Literal["dialog", "spinner", "menu", "table", "form"]
State = Literal[
    "checked",
    "enabled",
    "selected",
    "expanded",
    "focused",
    "editable",
    "required",
    "invalid",
    "struck",
    "bold",
    "italic",
]


class Shows(BaseCheck, tag="shows", frozen=True):
    text: str
    match: Match = "words"
    among: Literal["items", "controls", "headings", "placeholders", "columns"] | None = None
    column: str | None = None
    # The target is a family, and one of its members showing the text is enough.
    many: bool = False
    # The target is a family, and each of its members has to show the text.
    every: bool = False


class Message(BaseCheck, tag="message", frozen=True):
    """A toast, flash message or validation error that holds all of `words`, and denies them only if `denies`."""

    tone: Tone | None = None
    words: tuple[str, ...] = ()
    denies: bool | None = None


class Visible(BaseCheck, tag="visible", frozen=True):
    """The target itself, or any `widget` inside it."""

    widget: Widget | None = None


class Count(BaseCheck, tag="count", frozen=True):
    least: int = 0
    most: int | None = None
    # Count the rows and list items inside the target, for a list that has none now to build a locator from.
    inside: bool = False

    @property
    def is_absence(self) -> bool:
        return self.least == 0


class Order(BaseCheck, tag="order", frozen=True):
    texts: tuple[str, ...]


class Holds(BaseCheck, tag="holds", frozen=True):
    """The value of a field."""

    value: str
    partly: bool = False


class InState(BaseCheck, tag="state", frozen=True):
    state: State
    every: bool = False

    @property
    def is_absence(self) -> bool:
        """Never: the element has to be there to be in a state, or out of it."""
        return False


class Address(BaseCheck, tag="address", frozen=True):
    part: Literal["url", "title"]
    text: str
    relation: Literal["is", "contains", "ends"] = "contains"


class SignedIn(BaseCheck, tag="signed-in", frozen=True):
    pass


class NativeDialog(BaseCheck, tag="native-dialog", frozen=True):
    """The last action raised an alert, a confirm or a prompt."""

    text: str = ""
    answered: Literal["accepted", "dismissed"] | None = None


class Downloaded(BaseCheck, tag="downloaded", frozen=True):
    """The last action brought a file that is not empty. With a `text`, that is what `negated` denies."""

    name: str = ""
    text: str | None = None

    @property
    def is_absence(self) -> bool:
        return self.negated and self.text is None


Defect = Literal[
    "server-error", "error-page", "uncaught", "dead-link", "dead-file", "junk", "markup", "duplicate", "inert", "trap",
    "overflow", "accessibility",
]  # fmt: skip


class FreeOf(BaseCheck, tag="free-of", frozen=True):
    """An oracle of `runtime/page/defects.js` does not find this defect."""

    defect: Defect
    subject: str = ""


class Judged(BaseCheck, tag="judged", frozen=True):
    """The one check that a model decides, from a picture and the text of the page, in every run."""

    claim: str


Check = (Shows | Message | Visible | Count | Order | Holds | InState | Address | SignedIn) | (
    NativeDialog | Downloaded | FreeOf | Judged
)
Move = Action | Check


def retarget(move: Move, target: Target | None) -> Move:
    return replace(move, target=target)


def target_of(move: Move) -> Target | None:
    target: Target | None = getattr(move, "target", None)
    return target
