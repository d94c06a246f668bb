"""`qagent plan`."""

from qagent.cli.common import Invocation
from qagent.plan.draft import lines_of, save_draft
from qagent.plan.planner import PlanScope, make_plan
from qagent.report.wording import plain


def show_plan(invocation: Invocation, scope: PlanScope, *, as_json: bool = False) -> None:
    config = invocation.config
    draft, text = save_draft(config, make_plan(config, config.flows, scope, models=invocation.resolvers().models))
    print(text if as_json else plain("\n".join(lines_of(draft))))
