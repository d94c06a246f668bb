"""Cuts a flow down to the fewest steps that still bring about a server error or an uncaught exception."""

import re
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import urlsplit

from msgspec.structs import replace

from qagent.core.flow import Flow, Step
from qagent.core.run import FlowResult, StepResult

_MOST_TRIALS = 12


def signature(issue: StepResult, unique: str | None) -> str:
    """What stays the same when the error happens again."""
    text = (issue.observation or "").partition("\n")[0].replace(unique or "\0", "")
    return re.sub(r"https?://[^/\s]+|\?\S*|\d+(?=.* answered)", "", text)


def is_fault(issue: StepResult) -> bool:
    return issue.severity in ("high", "medium")


def steps_up_to(lineage: Sequence[Flow], issue: StepResult) -> list[Step]:
    """The actions that led to it, each with the role that took it."""
    taken = int(issue.id.partition(".")[0][1:])
    steps: list[Step] = []
    for flow in lineage:
        own = flow.steps[:taken] if flow is lineage[-1] else flow.steps
        role = flow.role if flow.depends_on else None
        for step in (step for step in own if step.action != "verify"):
            expect = step.expect if step.action == "request" else None
            steps.append(replace(step, expect=expect, role=step.role or role))
            role = None
    return steps


async def shortest(
    steps: Sequence[Step],
    issue: StepResult,
    unique: str | None,
    attempt: Callable[[Sequence[Step]], Awaitable[FlowResult]],
) -> list[Step] | None:
    """None when it does not happen again."""
    wanted, trials = signature(issue, unique), 0

    async def reproduces(candidate: Sequence[Step]) -> bool:
        nonlocal trials
        trials += 1
        result = await attempt(candidate)
        return result.status != "skipped" and any(signature(one, result.unique) == wanted for one in result.issues)

    starts = [list(steps)]
    address = re.match(r"GET (\S+) answered", issue.observation or "")
    if address and not re.search(rf"\d|{unique}", (parts := urlsplit(address[1])).path + parts.query):
        visit = Step("navigate", target=parts.path + (parts.query and f"?{parts.query}"))
        starts.insert(0, [*(step for step in steps if step.action == "login"), visit])
    for kept in starts:
        if await reproduces(kept):
            break
    else:
        return None
    for index in reversed(range(len(kept))):
        if trials < _MOST_TRIALS and await reproduces(fewer := kept[:index] + kept[index + 1 :]):
            kept = fewer
    return kept
