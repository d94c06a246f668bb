"""Flows that nobody wrote: a regression flow for each fix, and a smoke flow for each feature."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from qagent.config.model import Config
from qagent.core.changes import Changes
from qagent.core.flow import Flow, Step
from qagent.core.template import literal
from qagent.plan.infer.diff import Sighting, sightings_in_diff
from qagent.plan.infer.known import checks_of
from qagent.plan.infer.prose import sightings_in_prose

if TYPE_CHECKING:
    from qagent.models.protocol import Model

_FIX = re.compile(r"\W*(?:bug ?|hot)?fix(?:e[sd])?\b", re.IGNORECASE)


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:50].strip("-")


def _as_flow(sighting: Sighting) -> Flow:
    kind = "regression" if _FIX.match(sighting.change) else "smoke"
    written = [
        {"action": "navigate", "target": literal(sighting.page)},
        {"action": "verify", "expect": literal(f'"{sighting.text}" is shown')},
    ]
    steps = (Step("navigate", target=written[0]["target"]), Step("verify", expect=written[1]["expect"]))
    reasoning = f'{sighting.change}: {sighting.where} puts "{sighting.text}" on {sighting.page}'
    return Flow(f"{kind}-{slug(sighting.page) or 'home'}", steps, written, source="inferred", reasoning=reasoning)


def _plain_flows(config: Config, changes: Changes) -> Iterator[Flow]:
    for find in (sightings_in_prose, sightings_in_diff):
        yield from map(_as_flow, find(config, changes))


def infer_flows(config: Config, changes: Changes, models: "Sequence[Model]" = ()) -> list[Flow]:
    """Adds to the changes' warnings what a model got wrong."""
    proposed = None
    if models:
        from qagent.plan.infer.model import ask_model

        proposed = ask_model(config, changes, models[0])
    redactor = config.environment.redactor()
    names = {name.casefold() for flow in config.flows for name in (flow.name, flow.declared_as) if name}
    known = {check for flow in config.flows for check in checks_of(flow)}
    flows: list[Flow] = []
    for flow in _plain_flows(config, changes) if proposed is None else proposed:
        checks = set(checks_of(flow))
        if checks <= known or redactor.found_in(" ".join(text for step in flow.steps for text in step.texts())):
            continue
        name = stem = slug(redactor.distinctive(flow.name)) or "inferred"
        number = 1
        while name in names:
            number += 1
            name = f"{stem}-{number}"
        names.add(name)
        known |= checks
        flows.append(replace(flow, name=name, reasoning=redactor.distinctive(flow.reasoning)))
        if len(flows) >= config.limits.max_inferred_flows:
            break
    return flows
