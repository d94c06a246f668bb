"""What a model is told on a mission, and the calls that it may make there."""

import json
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from qagent.explore.missions.mission import MissionProgress
from qagent.models.protocol import as_data
from qagent.models.tools import Arguments
from qagent.resolve.model.prompt import ABOUT_THE_PAGE
from qagent.resolve.model.tools import Act, Calls, Condition, Look

SYSTEM = f"""\
You are a tester who explores a web app in a browser, on a mission, and looks for bugs.

{ABOUT_THE_PAGE}

For a PLAN task, call plan with a few short scenarios that together serve the mission, and none that is done already.

For a TRY task, carry the scenario out with act. Send several calls in one reply only when the page will not change
between them. Put {{{{unique}}}} in the name of what you create. Never log out, delete or pay unless the task allows it.
Crashes, dead links and the like are noticed without you. Look for what needs understanding: wrong sums, stale or
contradictory figures, filters that do not filter, a step with no feedback or no way on.

A bug is reported only through expect. State what a working app would show now, worked out from what you did and
saw, and not copied from the page. The browser checks it, and a false one is replayed from the start. So expect only
what would hold again in a new session, and nothing that is a matter of taste. Also expect the result of a scenario
that went well, which makes it a test. Then call finish."""
_SCENARIOS_RECALLED = 20


class PlanScenarios(Arguments):
    """Add scenarios to try later. Each starts afresh on the first page."""

    scenarios: list[str]


class Expect(Arguments):
    """Have the browser check what a working app would show now."""

    sentence: Annotated[str, Meta(description='Such as: the Total row shows "$30.00"')]
    because: Annotated[str, Meta(description="Why that is right")]
    all: list[Condition]


class Conclude(Arguments):
    """The scenario is over."""

    outcome: str


PLANNING: Calls = {"plan": PlanScenarios, "look": Look}
TRYING: Calls = {"act": Act, "expect": Expect, "look": Look, "plan": PlanScenarios, "finish": Conclude}


def _listing(title: str, lines: Sequence[str]) -> list[str]:
    """These may quote the page, so each is set off as a string."""
    quoted = (as_data(json.dumps(line, ensure_ascii=False)) for line in lines)
    return [title, *(f"- {line}" for line in quoted)] if lines else []


def task_of(progress: MissionProgress, worked: Sequence[str], scenario: str | None, story: Sequence[str]) -> list[str]:
    done = [f"{one} => {outcome}" for one, outcome in progress.done[-_SCENARIOS_RECALLED:]]
    return [
        f"Mission: {progress.prompt}",
        *_listing("Scenarios done:", done),
        *_listing("Scenarios still to come:", progress.waiting[1:]),
        *_listing("What worked on this page before:", worked),
        f"TRY: {scenario}" if scenario else "PLAN",
        *_listing("So far:", story),
    ]
