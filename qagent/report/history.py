"""How each flow of a run did lately, on the run's branch."""

from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from pathlib import Path
from statistics import median

from qagent.core.run import FlowResult, Run, Status
from qagent.report.runs import earlier_runs

MOST_RESULTS = 10
# More than `MOST_RESULTS`, since a run of a few flows says nothing about the others.
_MOST_RUNS_READ = 30
# Three changes are a bug, its fix and the next bug, which nobody should be led to dismiss.
_FLAKY_CHANGES = 4
# A flow that fails so often in a row is broken, whatever it did before.
_BROKEN_STREAK = 3
_FEWEST_TIMINGS = 3
_SLOWER_FACTOR = 1.5
_SLOWER_SECONDS = 1


@dataclass(frozen=True)
class PastResult:
    started_at: str
    commit: str | None
    status: Status
    flaky: bool
    duration: float
    # Durations compare only when this is equal: another server, a live run or a repeat takes another time.
    conditions: tuple[str, str, int]


@dataclass(frozen=True)
class RunHistory:
    # Oldest first. The last is that of the run itself.
    results: list[PastResult]

    @property
    def outcomes(self) -> list[PastResult]:
        return self.results[-MOST_RESULTS:]

    @property
    def flaky(self) -> bool:
        recent: list[PastResult] = []
        streak = 0
        for one in (one for one in self.outcomes if one.status in ("passed", "failed") or one.flaky):
            streak = streak + 1 if one.status == "failed" and not one.flaky else 0
            recent = [*recent, one] if streak < _BROKEN_STREAK else []
        changes = sum(before.status != after.status for before, after in pairwise(recent))
        return changes >= _FLAKY_CHANGES or any(one.flaky for one in recent)

    @property
    def last_pass(self) -> PastResult | None:
        return next((one for one in reversed(self.results) if one.status == "passed"), None)

    @property
    def failures_in_a_row(self) -> int:
        """Up to and with this run. One that could not test the flow neither counts nor ends the row."""
        since_pass = takewhile(lambda one: one.status != "passed", reversed(self.results))
        return sum(one.status == "failed" for one in since_pass) if self.results[-1].status == "failed" else 0

    @property
    def new_failure(self) -> bool:
        return self.failures_in_a_row == 1 and self.last_pass is not None and not self.flaky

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
    return PastResult(run.started_at, run.commit, flow.status, flow.unsteady, flow.duration, conditions)


def histories(folder: Path, run: Run) -> dict[str, RunHistory]:
    """By the flow's name."""
    newest_first = {flow.name: [_outcome(run, flow)] for flow in run.flows}
    unfilled = set(newest_first)
    same_branch = (earlier for earlier in earlier_runs(folder, run) if earlier.branch == run.branch)
    for earlier in islice(same_branch, _MOST_RUNS_READ):
        for flow in (flow for flow in earlier.flows if flow.name in unfilled):
            (results := newest_first[flow.name]).append(_outcome(earlier, flow))
            if len(results) >= MOST_RESULTS and any(one.status == "passed" for one in results):
                unfilled.remove(flow.name)
        if not unfilled:
            break
    return {name: RunHistory(outcomes[::-1]) for name, outcomes in newest_first.items()}
