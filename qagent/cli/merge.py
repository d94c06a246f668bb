"""`qagent merge`: make the flows discovered on a branch ready for the target branch."""

from collections.abc import Sequence

from qagent.cli.common import Invocation, choose
from qagent.config.problems import shown_path
from qagent.core.errors import ExitCode, QAgentError
from qagent.merge.git import Branches
from qagent.merge.plan import MergePlan, plan_merge


def merge_flows(invocation: Invocation, target: str | None, *, dry_run: bool, yes: bool) -> ExitCode:
    branches = Branches(invocation.config, target)
    asks = invocation.can_ask and not yes
    plan = plan_merge(invocation.config, branches, choose if asks else _first)
    for change in plan.by_hand:
        print(change)
    if not plan.changes:
        other = " other" if plan.by_hand else ""
        print(
            f"Nothing to merge: no{other} flow discovered on {branches.current} needs a change for {branches.target}."
        )
        return ExitCode.PASSED

    _show(plan, branches)
    if dry_run:
        print("Dry run: nothing was changed.")
    elif not asks and not yes:
        raise QAgentError("Nothing was changed, since there is no terminal to ask at. To apply this plan, add --yes.")
    elif asks and choose("Apply this plan?", ["yes", "no"]) == "no":
        print("Nothing was changed.")
    else:
        plan.apply()
        print(f"Done. Review and commit the changes, then merge {branches.current} into {branches.target} with git.")
    return ExitCode.PASSED


def _first(_question: str, choices: Sequence[str]) -> str:
    return choices[0]


def _show(plan: MergePlan, branches: Branches) -> None:
    print(f"Plan for merging {branches.current} into {branches.target}:")
    for line in plan.lines:
        print(f"  {line}")
    for file, (_, after) in plan.changes.items():
        print(f"  {'delete' if after is None else 'write'} {shown_path(file)}")
    for warning in plan.warnings:
        print(f"Warning: {warning}", flush=True)
