"""Runs flows: by script where there is one, through Playwright Test where a person took the spec over, else live."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from qagent.browser.site import off_limits
from qagent.config.model import Config
from qagent.core.chains import FlowPath
from qagent.core.events import Notice
from qagent.core.flow import Flow
from qagent.core.run import FlowResult, Run
from qagent.run.needs import require_values
from qagent.run.schedule import concurrency, locks_of, run_all
from qagent.run.stage import Options, Stage, open_stage
from qagent.run.tally import Tally
from qagent.run.walk import Leg, Walk
from qagent.script.store import Standing, Store


def _refusal(standing: Standing, strict: bool) -> str | None:
    if standing.state == "damaged":
        return standing.reason
    if strict and standing.state != "current":
        return f"its script is {standing.state}, and --strict runs only current ones. Run: qagent compile"
    return None


def _skip_if_off_limits(result: FlowResult) -> None:
    """That an inferred flow strayed says nothing about the app, and nobody can rewrite it."""
    step = result.problem
    if step and step.status == "error" and str(off_limits("")) in (step.observation or ""):
        result.status = step.status = "skipped"
        result.observation = f'"{step.intent}" would leave the allowed hosts: {step.observation}'


class Suite:
    def __init__(self, stage: Stage, store: Store, flows: Sequence[Flow], live: Collection[str]) -> None:
        self.stage = stage
        self.store = store
        self.standings = {
            flow.name: Standing("missing") if flow.name in live or flow.source == "inferred" else store.standing(flow)
            for flow in flows
        }
        self.foreign = [flow for flow in flows if self.standings[flow.name].foreign and not self._refused(flow)]
        self.paths = store.chains.paths(flow for flow in flows if flow not in self.foreign)
        # Affected flows come first, and inferred ones last. The sort keeps the config's order otherwise.
        self.paths.sort(key=lambda path: not any(flow.reasoning and flow.source == "config" for flow in path))
        due = [*self.foreign, *(flow for path in self.paths for flow in path)]
        self.tally = Tally(stage, flows, due * stage.options.repeat)
        for name, standing in self.standings.items():
            if standing.state == "stale":
                self.tally.warnings[name].append(f"its script is stale ({standing.reason}). Run: qagent compile")

    def _refused(self, flow: Flow) -> str | None:
        return _refusal(self.standings[flow.name], self.stage.options.strict and flow.source == "config")

    def _leg(self, flow: Flow) -> Leg:
        return Leg(flow, self.tally.ids[flow.name], self.standings[flow.name].script)

    async def run(self) -> Run:
        options = self.stage.options
        workers = 1 if options.pause else concurrency(self.stage.config)
        await run_all(self.paths * options.repeat, self._path, workers, locks_of)
        if self.foreign and options.pause:
            options.emit(Notice("Edited specs run through Playwright Test, where --pause does not stop them"))
        for _ in range(options.repeat if self.foreign else 0):
            from qagent.run.foreign import run_foreign

            legs = [self._leg(flow) for flow in self.foreign]
            await run_foreign(self.stage, self.store, legs, workers)
            for leg in legs:
                self.tally.add(leg.result)
        return await self.tally.finish()

    async def _path(self, path: FlowPath) -> None:
        legs = [self._leg(flow) for flow in path]
        allowed = next((index for index, flow in enumerate(path) if self._refused(flow)), len(path))
        if allowed:
            await Walk(self.stage, legs[:allowed]).run()
        for leg in legs[allowed:]:
            refusal = self._refused(leg.flow)
            leg.result.status = "error" if refusal else "skipped"
            leg.result.observation = refusal or f'its parent "{path[allowed].name}" did not pass'
        for leg in legs:
            if leg.flow.source == "inferred":
                _skip_if_off_limits(leg.result)
            self.tally.add(leg.result)


async def run_suite(
    config: Config,
    flows: Sequence[Flow],
    options: Options,
    *,
    live: Collection[str] = (),
    first: Mapping[str, str] | None = None,
) -> Run:
    """Run these flows and their parents. Those named in `live` are walked live, whatever script they have.

    `first` has the flows that start before the others, each with the reason.
    """
    written = (replace(flow, reasoning=(first or {}).get(flow.name, "")) for flow in config.flows)
    config = replace(config, flows=(*written, *(flow for flow in flows if flow.source == "inferred")))
    store = Store(config)
    flows = store.chains.with_parents(flows)
    require_values(config, flows, reporting=True)
    async with open_stage(config, options) as stage:
        return await Suite(stage, store, flows, live).run()
