"""Decides what runs, in which order, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from qagent.config.model import Config
from qagent.core.changes import Changes, Impact, Reason
from qagent.core.flow import Flow
from qagent.plan.changes.changelog import read_changes

if TYPE_CHECKING:
    from qagent.models.protocol import Model

_MOST_LISTED = 3


def listed(items: Sequence[str], separator: str = ", ") -> str:
    more = len(items) - _MOST_LISTED
    return separator.join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def worded(reason: Reason) -> str:
    return f"{reason.file}{f':{reason.line}' if reason.line else ''} ({reason.match})"


@dataclass(frozen=True)
class PlanScope:
    """What the command line says about the changes."""

    base: str | None = None
    pr: str | None = None
    affected: bool = False


@dataclass
class Plan:
    # The config's flows that run, in its order.
    flows: list[Flow]
    inferred: list[Flow] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    impact: Impact = field(default_factory=Impact)

    @property
    def doubt(self) -> str | None:
        """Why no flow can be said to be unaffected."""
        if self.changes.base is None:
            return "there is no base to compare with"
        unknown = self.impact.unattributed
        return f"nothing says which flows depend on {listed(unknown)}" if unknown else None

    @property
    def reasoning(self) -> dict[str, str]:
        """By the name of each affected flow."""
        return {
            name: "Affected by " + listed(list(map(worded, reasons)), "; ")
            for name, reasons in self.impact.reasons.items()
        }


def make_plan(
    config: Config,
    flows: Sequence[Flow],
    scope: PlanScope,
    *,
    infer: bool = True,
    explain: bool = True,
    models: "Callable[[], Sequence[Model]]" = list,
) -> Plan:
    changes = read_changes(config, scope.base, scope.pr, explain=explain)
    plan = Plan(list(flows), changes=changes)
    if changes.files:
        from qagent.plan.impact.assess import assess

        plan.impact = assess(config, changes)
    if scope.affected and not plan.doubt:
        plan.flows = [flow for flow in flows if flow.name in plan.impact.reasons]
    if infer and config.inference and config.limits.max_inferred_flows and (changes.files or changes.texts):
        from qagent.plan.infer.flows import infer_flows

        plan.inferred = infer_flows(config, changes, models())
    return plan
