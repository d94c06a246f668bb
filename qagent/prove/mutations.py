"""The ways in which the app is broken under a flow."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from msgspec.structs import replace

from qagent.browser.watch import READING_METHODS
from qagent.core import moves
from qagent.core.script import Script

_CHANGING = (
    moves.Click, moves.Fill, moves.TypeText, moves.Paste, moves.Select, moves.SetChecked, moves.Press, moves.Upload,
    moves.Drag, moves.Navigate, moves.UseCookies,
)  # fmt: skip
# A flow that passes without one of these does not test the situation that it sets up.
_STAGING = (
    moves.Mock,
    moves.SetOffline,
    moves.SetClock,
    moves.AdvanceClock,
    moves.SetStored,
    moves.Resize,
    moves.ScrollBy,
)


@dataclass(frozen=True)
class Sent:
    """A state-changing request, in terms that are the same in every run of a flow."""

    method: str
    path: str
    # How many like it came before.
    nth: int

    def __str__(self) -> str:
        return f"{self.method} {self.path}" + (f" (number {self.nth + 1})" if self.nth else "")


def steady_path(url: str, unique: str) -> str:
    """The path, with a `*` for each part that may be an id. A short one such as "v1" is not."""
    parts = urlsplit(url).path.split("/")
    return "/".join("*" if unique in part or re.search(r"^(?!v\d+$).*\d", part) else part for part in parts)


@dataclass(frozen=True)
class Broken:
    step: int
    request: Sent
    how: Literal["swallowed", "answered with a 500"]
    # Where the app redirects the request to, so that swallowing it looks like success.
    location: str | None = None

    def __str__(self) -> str:
        return f"{self.request} {self.how}"


@dataclass(frozen=True)
class LeftOut:
    step: int
    move: int
    action: str

    def __str__(self) -> str:
        return f"{self.action} left out"

    def applied_to(self, script: Script) -> Script:
        step = script.steps[self.step]
        # The wait stays, so that the flow misses the action alone and not its timing.
        step = replace(step, moves=(*step.moves[: self.move], moves.Settle(), *step.moves[self.move + 1 :]))
        return replace(script, steps=(*script.steps[: self.step], step, *script.steps[self.step + 1 :]))


Mutation = Broken | LeftOut


def _changes_something(move: moves.Move) -> bool:
    match move:
        case moves.History():
            return move.go != "reload"
        case moves.Request():
            # One with conditions is a check too.
            return move.method.upper() not in READING_METHODS and not move.conditions
        case moves.Evaluate():
            return not (move.conditions or move.name)
    return isinstance(move, (*_CHANGING, *_STAGING))


def _name(move: moves.Move) -> str:
    name = str(move.__struct_config__.tag).replace("-", " ")
    target = moves.target_of(move)
    if isinstance(target, moves.Element):
        return f'{name} "{target.locator[-1].name or target.locator[-1].value}"'
    return f"{name} {move.url}" if isinstance(move, moves.Navigate | moves.Request | moves.Mock) else name


def omissions(script: Script, idle: Collection[tuple[int, int]]) -> Iterator[LeftOut]:
    """`idle` has the step, and the place among that step's navigations, of each one to where the page already was."""
    for index, step in enumerate(script.steps):
        navigations = [place for place, move in enumerate(step.moves) if isinstance(move, moves.Navigate)]
        needless = {place for nth, place in enumerate(navigations) if (index, nth) in idle}
        for place, move in enumerate(step.moves):
            if not step.optional and place not in needless and _changes_something(move):
                yield LeftOut(index, place, _name(move))
