"""Says why a flow did not pass, where the evidence does."""

import re

from qagent.core.run import Cause, FlowResult

_ENVIRONMENT = re.compile(r"the app at \S+ is down: |the browser crashed or was closed")
# What a step expects when it got as far as no value: an action that was hindered, or a page that did not load.
_NO_VALUE = re.compile(r"to \w|the (next )?page to |a page\Z")


def cause_of(result: FlowResult, halted: str | None) -> Cause | None:
    """`halted` is why the run could go no further, if so."""
    if result.status in ("passed", "skipped"):
        return "flaky" if result.flaky else None
    step = result.problem
    said = (step.observation if step else result.observation) or ""
    stopped = said == halted and not said.startswith(("the run reached timeouts.session", "the run was stopped"))
    if result.status == "error" and (stopped or _ENVIRONMENT.match(said)):
        return "environment"
    if result.status == "failed" and result.errors_before_problem:
        return "app"
    if any(attempt.status == "passed" for attempt in result.attempts):
        return "flaky"
    if not step or step.status != "failed":
        return None
    if step.lost:
        return "page-changed"
    # After a heal, a wrong value may be the heal's doing.
    healed = any(heal.used for one in result.steps for heal in one.heals)
    return "app" if step.expected and not _NO_VALUE.match(step.expected) and not healed else None
