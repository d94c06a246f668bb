"""The algebra of checks: a quantifier over a subject, with tests of one property."""

from typing import Literal

from qagent.core.locators import Data, Target

Tone = Literal["success", "error", "warning"]
Widget = Literal["dialog", "spinner", "menu", "table", "form"]
State = Literal[
    "checked", "pressed", "enabled", "selected", "expanded", "focused", "editable", "required", "invalid",
    "struck", "bold", "italic", "in view", "loaded",
]  # fmt: skip
# `page` is all that the check's target shows, as one. `element` is each element that the target gives.
SubjectKind = Widget | Literal[
    "page", "element", "records", "value", "control", "heading", "image", "placeholder", "column", "message",
    "url", "title", "alert", "download", "cookie", "localStorage", "sessionStorage", "clipboard", "console", "request",
]  # fmt: skip
# No page shows these.
BROWSER_STATE = ("cookie", "localStorage", "sessionStorage", "clipboard", "console", "request")
# As states, these are told from another element.
SIDES = ("left of", "right of", "above", "below")
# `value` is a field's, letter for letter, and `error` what the page says is wrong with it.
# `count` is how many of the subject there are.
Property = Literal["text", "value", "attribute", "style", "error", "count"]
Relation = Literal["is", "contains", "exists", "is empty", "at least", "at most", "more than", "less than"]
# `has`: these words. `whole`: as all the text of one element in it. `is`: as all of its value.
# `order`: its value is listed after that of the test before. `denies`: "yes" or "no", of the sentence with the words.
Operator = Literal[
    "has", "whole", "is", "starts", "ends", "matches", "above", "below", "atLeast", "atMost",
    "state", "order", "sorted", "denies",
]  # fmt: skip


class Subject(Data, frozen=True):
    kind: SubjectKind = "page"
    # A record's key, the label of a control or a value, a file's name, a stored item's, or a route.
    name: str | None = None
    # The name is only some of its words.
    loose: bool = False
    key_column: str | None = None
    # The subject is this cell of each record.
    column: str | None = None
    role: str | None = None
    tone: Tone | None = None
    # Only a message or a request that came after the last action.
    fresh: bool = False
    # A message that has no tone in its markup or colour may take one from its words.
    worded: bool = False


class Quantifier(Data, frozen=True):
    """`the` asks for exactly one of the subject, and that it passes. `count` counts those that pass."""

    kind: Literal["the", "some", "every", "no", "count", "nth"] = "the"
    least: int = 0
    most: int | None = None
    nth: int = 0


THE, SOME, EVERY, NO = Quantifier(), Quantifier("some"), Quantifier("every"), Quantifier("no")


class Test(Data, frozen=True):
    op: Operator
    value: str
    # The value is a sum, such as "{{before}} + 1".
    sum: bool = False


class ReplyCondition(Data, frozen=True):
    # A dotted path into the JSON, or `:status`, or `:body`. Of a page's request, also `:header.…` and `:answer.…`.
    path: str
    relation: Relation
    value: str = ""
    negated: bool = False


class KnownPage(Data, frozen=True):
    """What else tells the page of an absence, for the day that its anchor reads otherwise."""

    # With a `*` for each part that has a digit.
    path: str = ""
    texts: tuple[str, ...] = ()
    # Of its lists.
    looks: tuple[str, ...] = ()
    # Of an error page that the flow expects.
    status: int | None = None


class BaseCheck(Data, tag_field="do", kw_only=True, frozen=True):
    # Where to look. With none, the whole page.
    target: Target | None = None
    negated: bool = False
    # Text that shows the right page was reached. Discovery records it for every check that a blank page would satisfy.
    anchor: str | None = None
    page: KnownPage | None = None
    # A negated check of something that is meant to come and go, so that its coming is no failure.
    passing: bool = False

    @property
    def is_absence(self) -> bool:
        return self.negated


class Assert(BaseCheck, tag="assert", frozen=True):
    """With no tests, it says that the subject is there. `negated` denies the tests, and never the quantifier."""

    subject: Subject = Subject()
    tests: tuple[Test, ...] = ()
    quantifier: Quantifier = THE
    of: Property = "text"
    # Which attribute or style, or whether a column is sorted as "text", "numbers" or "dates".
    named: str | None = None
    # The element that one of `SIDES` is told from.
    onto: Target | None = None
    # What a request has to have carried, or to have been answered with.
    conditions: tuple[ReplyCondition, ...] = ()

    @property
    def is_absence(self) -> bool:
        if self.of == "count":
            return True
        if self.quantifier.kind == "count":
            return self.quantifier.least == 0
        # Anything else has to be there to fail a test.
        always_there = self.subject.kind in ("page", "url", "title")
        return self.quantifier.kind == "no" or (self.negated and always_there)

    def values(self, *ops: Operator) -> list[str]:
        return [test.value for test in self.tests if test.op in ops]

    @property
    def is_of_the_whole_flow(self) -> bool:
        return self.subject.kind in ("request", "console")

    @property
    def texts(self) -> list[str]:
        """The page's words that it tests for."""
        return [test.value for test in self.tests if test.op not in ("state", "sorted", "denies")]


class Accessible(BaseCheck, tag="accessible", frozen=True):
    """It breaks none of axe-core's rules for WCAG A and AA."""

    @property
    def is_absence(self) -> bool:
        return True


class LooksLike(BaseCheck, tag="looks-like", frozen=True):
    name: str
    masks: tuple[Target, ...] = ()
    # The percentage of pixels that may differ.
    tolerance: float = 0
    # The baselines' path in the scripts' folder, without the platform and the ending. Discovery sets it.
    file: str = ""
