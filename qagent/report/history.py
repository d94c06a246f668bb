"""How each flow of a run did lately."""

from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

from qagent.core.run import FlowResult, Run, Status
from qagent.report.runs import earlier_runs

MOST_RESULTS = 10
# More than `MOST_RESULTS`, since a run of a few flows says nothing about the others.
_MOST_RUNS_READ = 30
# Three changes are a bug, its fix and the next bug, which nobody should be led to dismiss.
_FLAKY_CHANGES = 4
_FEWEST_TIMINGS = 3
_SLOWER_FACTOR = 1.5
_SLOWER_SECONDS = 1


@dataclass(frozen=True)
class PastResult:
    started_at: str
    branch: str | None
    status: Status
    flaky: bool
    duration: float
    # Durations compare only when this is equal: another server, a live run or a repeat takes another time.
    conditions: tuple[str, str, int]


@dataclass(frozen=True)
class RunHistory:
    # Oldest first. The last is that of the run itself.
    outcomes: list[PastResult]

    @property
    def flaky(self) -> bool:
        verdicts = [one.status for one in self.outcomes if one.status in ("passed", "failed")]
        changes = sum(before != after for before, after in pairwise(verdicts))
        return changes >= _FLAKY_CHANGES or any(one.flaky for one in self.outcomes)

    @property
    def slower_than(self) -> float | None:
        """The usual duration, if the flow has now passed in a clearly longer one."""
        *earlier, now = self.outcomes
        timings = [one.duration for one in earlier if one.status == "passed" and one.conditions == now.conditions]
        if now.status != "passed" or len(timings) < _FEWEST_TIMINGS:
            return None
        usual = median(timings)
        return usual if now.duration > max(usual * _SLOWER_FACTOR, usual + _SLOWER_SECONDS, *timings) else None


def _outcome(run: Run, flow: FlowResult) -> PastResult:
    conditions = (run.url, flow.mode, len(flow.attempts))
    return PastResult(run.started_at, run.branch, flow.status, flow.flaky, flow.duration, conditions)


def histories(folder: Path, run: Run) -> dict[str, RunHistory]:
    """By the flow's name."""
    newest_first = {flow.name: [_outcome(run, flow)] for flow in run.flows}
    unfilled = set(newest_first)
    for earlier in islice(earlier_runs(folder, run), _MOST_RUNS_READ):
        for flow in (flow for flow in earlier.flows if flow.name in unfilled):
            newest_first[flow.name].append(_outcome(earlier, flow))
            if len(newest_first[flow.name]) == MOST_RESULTS:
                unfilled.remove(flow.name)
        if not unfilled:
            break
    return {name: RunHistory(outcomes[::-1]) for name, outcomes in newest_first.items()}
