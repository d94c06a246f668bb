"""The ways in which a command or a step ends badly."""

from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qagent.core.moves import Locator


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    UNTESTED = 2


class QAgentError(Exception):
    """Something kept a command from testing. The message is for the user: the place, the value and the next step."""


class StepFailed(Exception):
    """The app did not do what the step says. The flow is `failed`."""

    def __init__(self, expected: str, seen: str) -> None:
        super().__init__(f"expected {expected}, but {seen}")
        self.expected = expected
        self.seen = seen


class Hindered(StepFailed):
    """The app kept an action from being done, or a check from being made."""


class HungUp(StepFailed):
    """The server took a request and dropped it, as some do in place of a 500."""


class ElementNotFound(Hindered):
    """A locator matched no element, or more than one."""

    locator: "Locator | None" = None


class StepError(Exception):
    """The step could not be tested, which says nothing about the app. The flow is `error`."""


class NotPlaced(StepError):
    """Every resolver declined the step."""
