"""Mutation testing for flows: replays each with the app broken under it, and keeps what it did not notice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from qagent.config.model import Config
from qagent.core.chains import FlowPath
from qagent.core.errors import StepError
from qagent.core.flow import Flow
from qagent.core.run import Run
from qagent.prove.advice import advise
from qagent.prove.mutant_run import MutantRun
from qagent.prove.mutations import Broken, Mutation, omissions
from qagent.run.context import RunContext, open_context
from qagent.run.flow_run import FlowRun
from qagent.run.needs import require_values
from qagent.run.options import Options
from qagent.run.schedule import concurrency, locks_of, run_all
from qagent.run.tally import empty_run
from qagent.script.store import Store


@dataclass(frozen=True)
class Survivor:
    step: int
    intent: str
    mutation: str
    advice: str


@dataclass
class Proof:
    flow: str
    killed: int = 0
    survivors: list[Survivor] = field(default_factory=list)
    # Why the flow cannot be proven.
    obstacle: str | None = None


def _patience(baseline: FlowRun) -> float:
    """Three times the baseline's longest wait, which may be for the first page, and a second for a busy machine."""
    steps = [step.duration for step in baseline.step_results]
    return 1 + 3 * max(*steps, baseline.result.duration - sum(steps), 0)


def _require_pass(flow_runs: Sequence[FlowRun], when: str) -> None:
    for result in (flow_run.result for flow_run in flow_runs if flow_run.result.status != "passed"):
        step = result.problem
        why = f"step {step.number}: {step.observation}" if step else result.observation
        raise StepError(f'"{result.name}" does not pass {when} ({why})')


class Prover:
    def __init__(self, context: RunContext, store: Store, path: FlowPath) -> None:
        self._context, self._path = context, path
        self._standings = [store.standing(flow) for flow in path]

    async def prove(self) -> Proof:
        try:
            return await self._prove()
        except StepError as obstacle:
            return Proof(self._path[-1].name, obstacle=self._context.site.redactor.text(str(obstacle)))

    async def _replay(
        self, mutation: Mutation | None = None, patience: float | None = None, *, observing: bool = False
    ) -> MutantRun:
        flow_runs = [
            FlowRun(flow, "", standing.script) for flow, standing in zip(self._path, self._standings, strict=True)
        ]
        mutant_run = MutantRun(self._context, flow_runs, mutation, patience=patience, observing=observing)
        await mutant_run.run()
        if self._context.halted:
            raise self._context.halted
        return mutant_run

    async def _prove(self) -> Proof:
        for flow, standing in zip(self._path, self._standings, strict=True):
            if standing.edited:
                raise StepError(f'the spec of "{flow.name}" was edited or has no script, so QAgent cannot replay it')
            if standing.state != "current":
                raise StepError(f'the script of "{flow.name}" is {standing.state}. Run: qagent compile')
        baseline = await self._replay()
        _require_pass(baseline.flow_runs, "with nothing broken")
        flow_run, session = baseline.flow_runs[-1], baseline.session
        assert flow_run.script
        mutations: list[Mutation] = list(omissions(flow_run.script, session.idle_navigations))
        for sent, step in session.sent.items():
            mutations.append(Broken(step, sent, "swallowed", session.locations.get(sent)))
            mutations.append(Broken(step, sent, "answered with a 500"))
        proof, patience, survived = Proof(flow_run.flow.name), _patience(flow_run), []
        for mutation in sorted(mutations, key=lambda mutation: mutation.step):
            mutant_run = await self._replay(mutation, patience)
            if mutant_run.verdict == "skipped" or mutant_run.flow_runs[-1].result.cause == "environment":
                _require_pass(mutant_run.flow_runs, "on every replay")
            if mutant_run.mutated and mutant_run.verdict == "passed":
                survived.append(mutation)
            elif mutant_run.mutated:
                proof.killed += 1
        if proof.killed:
            # A flow that can pass only once, or only with long waits, would seem to kill every mutant.
            _require_pass(
                (await self._replay(None, patience)).flow_runs, "again after its mutants, so they show nothing"
            )
        proof.survivors = await self._explain(survived, [step.intent for step in flow_run.script.steps], patience)
        return proof

    async def _explain(self, survived: Sequence[Mutation], intents: Sequence[str], patience: float) -> list[Survivor]:
        if not survived:
            return []
        redact = self._context.site.redactor.text
        baselines = [await self._replay(None, patience, observing=True) for _ in range(2)]
        survivors = []
        for mutation in survived:
            mutant = await self._replay(mutation, patience, observing=True)
            step = mutation.step
            if isinstance(mutation, Broken):
                # These runs rest after each step, so they know better which one sent the request.
                step = baselines[0].session.sent.get(mutation.request, step)
            advice = advise(step, len(intents), [one.pages for one in baselines], mutant.pages, redact)
            survivors.append(Survivor(step + 1, redact(intents[step]), redact(str(mutation)), advice))
        return survivors


async def prove_flows(config: Config, flows: Sequence[Flow], options: Options, report: Callable[[Proof], None]) -> Run:
    """Report each flow's proof as it ends. The run that is returned holds only what went wrong outside the flows."""
    store = Store(config)
    require_values(config, flows)
    async with open_context(config, replace(options, heal=False, trace=False)) as context:

        async def prove(path: FlowPath) -> None:
            report(await Prover(context, store, path).prove())

        # The mutants of one flow share the app's data, so they go one at a time.
        await run_all(map(store.chains.lineage, flows), prove, concurrency(config), locks_of)
        problem = await context.hooks.after()
    run = empty_run(config)
    run.errors += [problem] if problem else []
    return run
