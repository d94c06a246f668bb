"""Rewrites the steps that a model resolved as their exact sentences, so that the flow compiles with no model."""

from collections.abc import Sequence
from typing import Any

import msgspec

from qagent.config.edit.flows import written_flow
from qagent.config.model import Config
from qagent.config.read.sentences import reaches_beyond_page
from qagent.core import moves as m
from qagent.core.flow import Flow, Step
from qagent.core.script import Script, ScriptStep
from qagent.learn.proposals import Proposal, propose
from qagent.learn.trials import as_written, try_flow
from qagent.run.context import open_context
from qagent.run.options import Options, Resolvers
from qagent.script.store import Store

_OF_EVERY_PART = ("role", "timeout")


def _exact_steps(step: Step, stored: ScriptStep) -> list[dict[str, Any]]:
    pairs = list(zip(stored.moves, stored.exact, strict=True))
    checks = " and ".join(said for move, said in pairs if said and isinstance(move, m.BaseCheck))
    actions = [said for move, said in pairs if said and not isinstance(move, m.BaseCheck)]
    apart = step.with_claim_apart()
    [whole] = as_written([msgspec.structs.replace(apart, expect=checks or apart.expect)])
    if step.action in ("verify", "wait"):
        whole = {key: value for key, value in whole.items() if key not in ("target", "for", "expect")}
        return [whole | {"for" if step.action == "wait" else "expect": checks}]
    shared = {key: whole[key] for key in _OF_EVERY_PART if key in whole}
    # A step that no sentence can be is said as its JSON.
    parts = [(msgspec.json.decode(said) if said[0] == "{" else {"action": said}) | shared for said in actions] or [
        whole
    ]
    return [*parts[:-1], parts[-1] | ({"expect": whole["expect"]} if "expect" in whole else {})]


def _pinned(flow: Flow, script: Script) -> tuple[list[Any], list[Step]]:
    """The steps as the config would have them, and as they would be run. A block is left as it is."""
    written, steps, done = list[Any](), list[Step](), 0
    # Steps are matched by their places, which only those before the first block and after the last still have.
    blocks = [at for at, one in enumerate(flow.written) if isinstance(one, dict) and "use" in one]
    for at, old in enumerate(flow.written):
        if blocks and blocks[0] <= at <= blocks[-1]:
            written.append(old)
            continue
        place = at if not blocks or at < blocks[0] else at + len(flow.steps) - len(flow.written)
        step, stored = flow.steps[place], script.steps[place]
        is_pinned = any(stored.exact) and step.action != "login" and not step.optional
        new = _exact_steps(step, stored) if is_pinned else []
        new = [] if any(map(reaches_beyond_page, new)) else new
        written += [new[0] | {"description": step.description or step.intent}, *new[1:]] if new else [old]
        steps += [*flow.steps[done:place], *(msgspec.convert(new, list[Step]) or [step])]
        done = place + 1
    return written, [*steps, *flow.steps[done:]]


async def pin_proposals(config: Config, flows: Sequence[Flow], *, headed: bool) -> tuple[list[Proposal], list[str]]:
    """Those that passed when they were tried with no model, and why the others are not offered."""
    store, proposals, problems = Store(config), list[Proposal](), list[str]()
    scripts = {flow.name: one.script for flow in flows if (one := store.standing(flow)).state == "current"}
    compiled = [(flow, script) for flow in flows if (script := scripts.get(flow.name))]
    problems += dict.fromkeys(
        f"{flow.declared_as} is not pinned, since an exact sentence would hold the cells of one row of its examples."
        for flow, script in compiled
        if flow.declared_as and not flow.matrix_entry and any(any(step.exact) for step in script.steps)
    )
    rewritten = [(flow, *_pinned(flow, script)) for flow, script in compiled if not flow.declared_as]
    if not (changed := [one for one in rewritten if one[1] != one[0].written]):
        return [], problems
    async with open_context(config, Options(Resolvers(config, host=()), headed=headed)) as context:
        for flow, written, steps in changed:
            result = await try_flow(context, store, msgspec.structs.replace(flow, steps=tuple(steps)))
            if result.status != "passed":
                why = f'"{result.problem.intent}": {result.problem.observation}' if result.problem else result.status
                problems.append(f"{flow.name} is not pinned, since it did not pass with no model. {why}")
                continue
            before = written_flow(config, flow.name)
            reason = "What a model resolved is written as exact sentences."
            proposals.append(propose("update-flow", before, before | {"steps": written}, reason, "passed"))
    return proposals, problems
