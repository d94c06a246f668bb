"""Tries a flow in the browser before it is offered."""

from collections.abc import Sequence
from typing import Any

import msgspec

from qagent.core.flow import Flow, Step
from qagent.core.run import FlowResult
from qagent.run.chain_run import ChainRun
from qagent.run.context import RunContext
from qagent.run.flow_run import FlowRun
from qagent.script.store import Store


def as_written(steps: Sequence[Step]) -> list[dict[str, Any]]:
    renamed = {"command": "target", "body": "value"}
    data: list[dict[str, Any]] = msgspec.json.decode(msgspec.json.encode(steps))
    return [{renamed.get(key, key): value for key, value in step.items()} for step in data]


async def try_flow(context: RunContext, store: Store, flow: Flow) -> FlowResult:
    """Run it live, in the page of its parents."""
    parents = store.chains.lineage(flow)[:-1]
    flow_runs = [
        *(FlowRun(parent, "trial", store.standing(parent).script) for parent in parents),
        FlowRun(flow, "trial"),
    ]
    await ChainRun(context, flow_runs).run()
    for flow_run in flow_runs:
        for evidence in filter(None, (flow_run.result.trace, *(step.screenshot for step in flow_run.result.steps))):
            (context.config.folder / evidence).unlink(missing_ok=True)
    return flow_runs[-1].result
