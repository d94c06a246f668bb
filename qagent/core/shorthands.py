"""Short forms of common checks. Format 1 stored them and the guesser writes them; each stands for one `Assert`."""

from typing import Any, Literal, assert_never

from msgspec.structs import replace

from qagent.core.checks import (
    EVERY,
    NO,
    SOME,
    THE,
    Assert,
    BaseCheck,
    Quantifier,
    State,
    Subject,
    SubjectKind,
    Test,
    Tone,
    Widget,
)
from qagent.core.locators import Hop, Pick

# `words`: whole words. `stated`: the same, and not right after a "not". `exact`: all the text of one element.
Match = Literal["words", "stated", "exact"]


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


Shorthand = Shows | Message | Visible | Count | Order | Holds | InState | Address | NativeDialog | Downloaded

_AMONG: dict[str, SubjectKind] = {
    "items": "records",
    "controls": "control",
    "headings": "heading",
    "placeholders": "placeholder",
    "columns": "column",
}


def _tests(*pairs: tuple[Any, str | None]) -> tuple[Test, ...]:
    return tuple(Test(op, value) for op, value in pairs if value is not None)


def _text(check: Shows) -> Assert:
    tests = _tests(("whole" if check.match == "exact" else "has", check.text))
    if not (check.among or check.many or check.every or check.column):
        return Assert(tests=tests, negated=check.negated)
    subject = Subject(_AMONG[check.among] if check.among else "element", column=check.column)
    if check.among or check.many or check.every:
        return Assert(subject, tests, NO if check.negated else EVERY if check.every else SOME)
    return Assert(subject, tests, negated=check.negated)


def _claim(check: Shorthand) -> Assert:
    element, any_or_none = Subject("element"), NO if check.negated else SOME
    match check:
        case Shows():
            return _text(check)
        case Message():
            denies = None if check.denies is None else "yes" if check.denies else "no"
            tests = _tests(*(("has", word) for word in check.words), ("denies", denies))
            return Assert(Subject("message", tone=check.tone), tests, any_or_none)
        case Visible():
            if check.widget:
                return Assert(Subject(check.widget), (), any_or_none)
            return Assert(element, (), NO if check.negated else THE)
        case Count():
            return Assert(
                Subject("records") if check.inside else element, (), Quantifier("count", check.least, check.most)
            )
        case Order():
            return Assert(tests=_tests(*(("order", text) for text in check.texts)))
        case Holds():
            return Assert(
                element, _tests(("has" if check.partly else "is", check.value)), of="value", negated=check.negated
            )
        case InState():
            return Assert(element, _tests(("state", check.state)), EVERY if check.every else THE, negated=check.negated)
        case Address():
            op = "has" if check.relation == "contains" else check.relation
            return Assert(Subject(check.part), _tests((op, check.text)), negated=check.negated)
        case NativeDialog():
            return Assert(Subject("alert"), _tests(("has", check.text or None), ("state", check.answered)), any_or_none)
        case Downloaded():
            file, denies_text = Subject("download", check.name or None), check.negated and check.text is not None
            return Assert(file, _tests(("has", check.text)), EVERY if denies_text else any_or_none, negated=denies_text)
    assert_never(check)


def _of_records(claim: Assert, hop: Hop, container: int) -> Assert:
    """A check of a collection's records names the collection, to tell an empty one from one that is gone."""
    subject = Subject("records", hop.showing, hop.loose, hop.column, claim.subject.column)
    quantifier = claim.quantifier
    if hop.nth is not None:
        # Of one place, only whether it is taken can be counted.
        counts = quantifier.kind == "count" and hop.nth >= 0
        quantifier = Quantifier("count", hop.nth + 1) if counts else Quantifier("nth", nth=hop.nth)
    if claim.values("order"):
        subject = replace(subject, column=hop.column, key_column=None, name=None, loose=hop.loose)
    return replace(
        claim, subject=subject, quantifier=quantifier, target=Pick((Hop((container,), collection=container),))
    )


def spelled_out(check: Shorthand) -> Assert:
    claim = replace(_claim(check), target=check.target, anchor=check.anchor, passing=check.passing)
    hops = check.target.hops if isinstance(check.target, Pick) else ()
    if len(hops) == 1 and hops[0].collection is not None and claim.subject.kind in ("page", "element"):
        return _of_records(claim, hops[0], hops[0].collection)
    return claim
