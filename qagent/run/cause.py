"""Says why a flow did not pass, where the evidence does."""

from qagent.core.errors import ElementNotFound, EnvironmentFault, StepError, StepFailed
from qagent.core.run import Cause, FlowResult


def first_cause(problem: StepFailed | StepError) -> Cause | None:
    """What the problem suggests by itself."""
    if isinstance(problem, EnvironmentFault):
        return "environment"
    if isinstance(problem, ElementNotFound):
        return "page-changed"
    return "app" if isinstance(problem, StepFailed) and problem.wrong_value else None


def cause_of(result: FlowResult) -> Cause | None:
    """The result's `first_cause`, weighed against its other attempts and the errors that were observed."""
    if result.status in ("passed", "skipped"):
        return "flaky" if result.flaky else None
    if result.cause == "environment":
        return "environment"
    if result.status == "failed" and result.errors_before_problem:
        return "app"
    if any(attempt.status == "passed" for attempt in result.attempts):
        return "flaky"
    # A goal that went astray is not the app's fault.
    if result.model_readings:
        return None
    # After a heal, a wrong value may be the heal's doing.
    healed = any(heal.used for one in result.steps for heal in one.heals)
    return None if healed and result.cause == "app" else result.cause
