"""What a run suggests for the config. Each proposal has been tried in the browser."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import json
from msgspec.structs import replace

from qagent.config.edit.flows import written_flow
from qagent.config.model import Config
from qagent.core.events import Notice
from qagent.core.flow import Flow, Step
from qagent.core.run import FlowResult, Run, StepResult
from qagent.learn import reproduce, revise
from qagent.learn.proposals import Proposal, now, propose, rejected, staged
from qagent.learn.trials import as_written, try_flow
from qagent.models.protocol import Model
from qagent.run.context import RunContext, open_context
from qagent.run.options import Options
from qagent.script.store import Store

# Trials cost browser time, and a run with many failures usually has one cause.
_MOST_OF_A_KIND = 5
_LAST_STEP = Step("verify", expect="no error message is shown")


class Lessons:
    def __init__(self, config: Config, run: Run, branch: str | None, model: Model | None) -> None:
        self.config = config
        self.run = run
        self.branch = branch
        self.model = model
        self.store = Store(config)
        self.known = rejected(config) | {proposal.id for proposal in staged(config)}
        self.own = [result for result in run.flows if result.name in self.store.chains.by_name]

    def _new(self, name: str, role: str | None, steps: list[Any], **more: Any) -> dict[str, Any]:
        origin = {"scope": "feature" if self.branch else "general", "branch": self.branch}
        found = {"discovered_by": "test-run", "discovered_at": now()}
        flow = {"name": name, "role": role, "steps": steps} | more | origin | found
        return {key: value for key, value in flow.items() if value}

    def inferred(self, flows: Sequence[Flow]) -> list[Proposal]:
        """They have just been run, which is their trial."""
        results = {result.name: result for result in self.run.flows if result.status in ("passed", "failed")}
        return [
            propose(
                "persist-inferred",
                None,
                self._new(flow.name, flow.role, flow.written),
                flow.reasoning + (f". It failed: {result.problem.observation}" if result.problem else ""),
                result.status,
            )
            for flow in flows
            if (result := results.get(flow.name))
        ]

    def failures(self) -> list[tuple[Flow, StepResult]]:
        """Not those that an error of the app explains, nor those whose steps are not all the flow's own."""
        found = []
        for result in self.own:
            flow, problem = self.store.chains.by_name[result.name], result.problem
            standing = self.store.standing(flow)
            # What mends one row or one browser may break the others, which have the same written steps.
            plain = not flow.declared_as and not any(isinstance(step, dict) and "use" in step for step in flow.written)
            as_run = not standing.edited and standing.state != "stale" and problem and not problem.is_after
            if problem and plain and as_run and not any(map(reproduce.is_fault, result.issues)):
                found += [(flow, problem)] if self.model or revise.with_wait(self.config, flow, problem) else []
        return found[:_MOST_OF_A_KIND]

    def faults(self) -> list[tuple[FlowResult, StepResult]]:
        found = {
            reproduce.signature(issue, result.unique): (result, issue)
            for result in reversed(self.own)
            for issue in result.issues
            if reproduce.is_fault(issue) and not issue.is_after
        }
        return [pair for sign, pair in found.items() if _name_for(sign) not in self.store.chains.by_name][
            :_MOST_OF_A_KIND
        ]

    async def _revised(
        self, context: RunContext, flow: Flow, revision: revise.Revision, reason: str
    ) -> Proposal | None:
        before = written_flow(self.config, flow.name)
        proposal = propose(
            "update-flow", before, before | {"steps": revision[0]}, context.site.redactor.text(reason), "passed"
        )
        if proposal.id in self.known or revision[0] == flow.written:
            return None
        # A step that a model added is one that nobody wrote.
        added = any(step not in flow.steps and step.action != "wait" and not step.timeout for step in revision[1])
        trial = replace(flow, steps=tuple(revision[1]), source="inferred" if added else flow.source)
        return proposal if (await try_flow(context, self.store, trial)).status == "passed" else None

    async def update(self, context: RunContext, flow: Flow, problem: StepResult) -> Proposal | None:
        evidence = f'Step {problem.number} ("{problem.intent}") did not pass: {problem.observation}.'
        waiting = revise.with_wait(self.config, flow, problem)
        if waiting and (
            proposal := await self._revised(context, flow, waiting, f"{evidence} It passes when it waits longer.")
        ):
            return proposal
        if self.model and (offered := await revise.by_model(self.model, flow, problem)):
            return await self._revised(context, flow, offered[0], f"{evidence} {offered[1]}")
        return None

    async def reproduction(self, context: RunContext, result: FlowResult, issue: StepResult) -> Proposal | None:
        lineage = self.store.chains.lineage(self.store.chains.by_name[result.name])
        name = _name_for(reproduce.signature(issue, result.unique))
        after = tuple(step for flow in reversed(lineage) for step in flow.after)
        role, browser = lineage[0].role, lineage[0].browser

        async def attempt(steps: Sequence[Step]) -> FlowResult:
            trial = Flow(name, (*steps, _LAST_STEP), [], role=role, after=after, browser=browser, source="inferred")
            return await try_flow(context, self.store, trial)

        led_to_it = reproduce.steps_up_to(lineage, issue)
        steps = await reproduce.shortest(led_to_it, issue, result.unique, attempt)
        if steps is None or (len(lineage) == 1 and len(steps) + 1 >= len(lineage[0].steps)):
            return None
        flow = self._new(
            name,
            role,
            as_written([*steps, _LAST_STEP]),
            after=as_written(after),
            browser=json.decode(json.encode(browser)),
        )
        reason = (
            f'"{result.name}" met this at "{issue.id}": {issue.observation}. These steps are enough to bring it about.'
        )
        return propose("new-flow", None, flow, reason, "reproduced")


def _name_for(signature: str) -> str:
    words = re.findall(r"[^\W_]+", signature.lower().replace("uncaught exception", "uncaught").replace("answered", ""))
    return "-".join(["reproduce", *words[:7]])


async def learn(
    config: Config, run: Run, inferred: Sequence[Flow], options: Options, *, branch: str | None, model: Model | None
) -> list[Proposal]:
    lessons = Lessons(config, run, branch, model)
    found: list[Proposal | None] = list(lessons.inferred(inferred))
    failures, faults = lessons.failures(), lessons.faults()
    if failures or faults:
        options.emit(Notice("Trying what could be learnt from this run"))
        async with open_context(config, options) as context:
            found += [await lessons.update(context, *failure) for failure in failures]
            found += [await lessons.reproduction(context, *fault) for fault in faults]
    return [proposal for proposal in found if proposal and proposal.id not in lessons.known]
