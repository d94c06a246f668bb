"""What came of one step."""

from dataclasses import dataclass
from typing import NamedTuple

from qagent.core.script import ScriptStep


class HttpReply(NamedTuple):
    status: int
    body: str


class Opinion(NamedTuple):
    """Why a model found that a claim holds."""

    reason: str


MoveResult = HttpReply | Opinion | None


@dataclass(frozen=True)
class StepOutcome:
    # What a live step compiled to, or what a replay performed.
    step: ScriptStep
    # False for an optional step that the page gave no occasion for.
    happened: bool = True
    # Of its last move.
    result: MoveResult = None
