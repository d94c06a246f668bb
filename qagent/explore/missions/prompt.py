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
Prefer those that change something and then look at every place that should follow. recall searches earlier runs.

For a TRY task, carry the scenario out with act. Send several calls in one reply only when the page will not change
between them. An expect is about the page that you see, so it may come before an act in a reply, but not after one.
Put {{{{unique}}}} in the name of what you create. Never log out, delete or pay unless the task allows it.
You will not see this page again, only the lines under "So far". So note each figure that you will need, such as a
price, a count or a balance, in the same reply as the actions that change or leave it.

Crashes, dead links and the like are noticed without you. Look for what needs understanding:
- Wrong sums. Use unlike amounts with cents, and quantities above 1. Work a total out from its parts, with any tax, fee
  or discount that the app states. Then change or take out one part, and work it out again.
- Lost updates. A message of success proves nothing. Reload, or open the record anew, and expect each value that you
  entered, and one that you left alone. Then edit it a second time. Lists, counts and totals elsewhere must follow.
- Filters that do not filter, and a step with no feedback or no way on.

A bug is reported only through expect. State what a working app would show now, worked out from what you did and
noted, and not copied from the page. Tie a value to its label or its row, since the same figure may stand elsewhere.
The browser checks it, and a false one is replayed from the start, on the data that you leave behind. So expect only
what would hold again then, best of records that you made. Do not bend a false one to fit the page. Also expect the
result of a scenario that went well, which makes it a test. Then call finish.

What is misspelt or confusing, and so a matter of opinion, goes to remark."""
_SCENARIOS_RECALLED = 20


class PlanScenarios(Arguments):
    """Add scenarios to try later. Each starts afresh on the first page."""

    scenarios: list[str]


class Expect(Arguments):
    """Have the browser check what a working app would show now."""

    sentence: Annotated[str, Meta(description='Such as: the Total row shows "$30.00"')]
    because: Annotated[str, Meta(description="Why that is right")]
    all: list[Condition]


class KeepNote(Arguments):
    """Keep what this page shows and you will need later in this scenario."""

    text: Annotated[str, Meta(description="Such as: Tea costs $4.25, and the Total is $10.00 before it is added")]


class SearchMemory(Arguments):
    """Search the bugs, the quirks and the steps that worked in earlier runs. The results come with your next task."""

    query: str


class MakeRemark(Arguments):
    """Tell the team of something on this page that is misspelt or would confuse a user. A picture is taken."""

    text: Annotated[str, Meta(description="Quote it, and say what is wrong with it")]


class Conclude(Arguments):
    """The scenario is over."""

    outcome: str


PLANNING: Calls = {"plan": PlanScenarios, "look": Look, "recall": SearchMemory}
TRYING: Calls = {"act": Act, "expect": Expect, **PLANNING, "note": KeepNote, "remark": MakeRemark, "finish": Conclude}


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
