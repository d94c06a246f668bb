"""Tries a flow in the browser before it is offered."""

from collections.abc import Sequence
from typing import Any

import msgspec

from qagent.core.flow import Flow, Step
from qagent.core.run import FlowResult
from qagent.run.stage import Stage
from qagent.run.walk import Leg, Walk
from qagent.script.store import Store


def as_written(steps: Sequence[Step]) -> list[dict[str, Any]]:
    renamed = {"command": "target", "body": "value"}
    data: list[dict[str, Any]] = msgspec.json.decode(msgspec.json.encode(steps))
    return [{renamed.get(key, key): value for key, value in step.items()} for step in data]


async def try_flow(stage: Stage, store: Store, flow: Flow) -> FlowResult:
    """Walk it live, in the page of its parents."""
    parents = store.chains.lineage(flow)[:-1]
    legs = [*(Leg(parent, "trial", store.standing(parent).script) for parent in parents), Leg(flow, "trial")]
    await Walk(stage, legs).run()
    for leg in legs:
        for evidence in filter(None, (leg.result.trace, *(step.screenshot for step in leg.result.steps))):
            (stage.config.folder / evidence).unlink(missing_ok=True)
    return legs[-1].result
