"""Brings a browser to the page that `inspect` is asked about."""

import re

from qagent.author.inspect import Inspection, inspect
from qagent.author.workbench import Workbench, open_workbench
from qagent.config.model import Config
from qagent.config.problems import quoted, suggestion
from qagent.config.selection import named_flows
from qagent.core.chains import Chains
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow, Step
from qagent.core.template import literal
from qagent.run.needs import require_values
from qagent.run.options import Options


def is_an_address(where: str) -> bool:
    return not where or bool(re.match(r"/|https?://", where, re.IGNORECASE))


def _flow_and_count(config: Config, where: str) -> tuple[Flow, int]:
    name, _, number = where.rpartition(":")
    has_number = number.isdecimal() and name and where not in {flow.name for flow in config.flows}
    flow = named_flows(config, [name if has_number else where])[0]
    if has_number and int(number) > len(flow.steps):
        raise QAgentError(f"{quoted(flow.name)} has {len(flow.steps)} steps, and so no step {number}.")
    return flow, int(number) if has_number else len(flow.steps)


async def _visit(bench: Workbench, config: Config, address: str, role: str | None) -> str | None:
    await bench.open(config, role=role)
    steps = [*([Step("login")] if role else []), *([Step("navigate", literal(address))] if address else [])]
    for step in steps:
        if not (tried := await bench.take(step)).went_on:
            return f"{step.intent}: {tried.why}"
    return None


async def _walk(bench: Workbench, config: Config, flow: Flow, count: int) -> str | None:
    lineage = Chains(config.flows).lineage(flow)
    await bench.open(config, lineage[0])
    for one in lineage:
        if problem := await bench.walk(one, count if one is flow else None):
            return problem
    return None


async def inspect_at(config: Config, where: str, role: str | None, options: Options) -> tuple[Inspection, str | None]:
    """`where` is an address, or FLOW[:STEP] for the page after that step. Also says why that was not reached."""
    if role and role not in config.auth:
        raise QAgentError(f"There is no role {quoted(role)}. {suggestion(role, config.auth, 'roles')}")
    walked = None if is_an_address(where) else _flow_and_count(config, where)
    if walked and role:
        raise QAgentError("A flow has its own role. Give --role with an address.")
    if walked:
        require_values(config, Chains(config.flows).lineage(walked[0]))
    async with open_workbench(config, options) as bench:
        problem = await (_walk(bench, config, *walked) if walked else _visit(bench, config, where, role))
        return inspect(await bench.look()), problem and bench.session.site.redactor.text(problem)
