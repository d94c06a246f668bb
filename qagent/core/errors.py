"""The ways in which a command or a step ends badly."""

from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from playwright.async_api import Locator as PageLocator

    from qagent.core.moves import Locator


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    UNTESTED = 2


class QAgentError(Exception):
    """Something kept a command from testing. The message is for the user: the place, the value and the next step."""


class FailureSpot(NamedTuple):
    """What a step was about when it failed."""

    # None for the whole page.
    elements: "PageLocator | None"
    # The matcher and arguments of a check.
    check: dict[str, Any] | None = None


class StepFailed(Exception):
    """The app did not do what the step says. The flow is `failed`."""

    # Why no other element could take the place of one that was not found.
    not_healed: str | None = None
    # What a model had made of the step.
    read_as: str | None = None
    spot: FailureSpot | None = None

    def __init__(self, expected: str, seen: str, *, wrong_value: bool = True) -> None:
        """`wrong_value` is False when the step got as far as no value, so that the app may not be to blame."""
        super().__init__(f"expected {expected}, but {seen}")
        self.expected = expected
        self.seen = seen
        self.wrong_value = wrong_value


class Hindered(StepFailed):
    """The app kept an action from being done, or a check from being made."""

    def __init__(self, expected: str, seen: str, *, wrong_value: bool = False) -> None:
        super().__init__(expected, seen, wrong_value=wrong_value)


class HungUp(StepFailed):
    """The server took a request and dropped it, as some do in place of a 500."""


class ElementNotFound(Hindered):
    """A locator matched no element, or more than one."""

    locator: "Locator | None" = None


class StepError(Exception):
    """The step could not be tested, which says nothing about the app. The flow is `error`."""


class OffLimits(StepError):
    def __init__(self, host: str) -> None:
        super().__init__(f'{host} is not an allowed host. If the flow belongs there, add it to "app.allowed_hosts"')


class EnvironmentFault(StepError):
    """The app is down, or the browser is gone."""


class NotPlaced(StepError):
    """Every resolver declined the step."""


class PictureDiffers(StepFailed):
    def __init__(self, expected: str, seen: str, baseline: Path, pictures: dict[str, bytes]) -> None:
        """`pictures` has "expected", "seen" and, where those are of one size, "difference"."""
        super().__init__(expected, seen)
        self.baseline = baseline
        self.pictures = pictures
