"""What the attempts of one flow on one path come to."""

from collections.abc import Sequence

from qagent.core.run import FlowResult, worst


def went_wrong(result: FlowResult) -> bool:
    return result.status in ("failed", "error")


def outcome(tries: Sequence[FlowResult]) -> FlowResult:
    """The last pass if there is one. Else the worst, so that a retry which was cut short hides no failure."""
    passed = next((result for result in reversed(tries) if result.status == "passed"), None)
    if not passed:
        return worst(reversed(tries))
    # A parent is run again for its child's sake, and an error then, such as the app going down, is not its own.
    passed.flaky = tries[0].status == "error" or any(result.status == "failed" for result in tries)
    return passed
