"""Runs flows: by script where there is one, through Playwright Test where a person took the spec over, else live."""

from collections.abc import Collection, Sequence

from qagent.config.model import Config
from qagent.core.chains import FlowPath
from qagent.core.events import Notice
from qagent.core.flow import Flow
from qagent.core.run import Run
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


class Suite:
    def __init__(self, stage: Stage, store: Store, flows: Sequence[Flow], live: Collection[str]) -> None:
        self.stage = stage
        self.store = store
        self.standings = {
            flow.name: Standing("missing") if flow.name in live else store.standing(flow) for flow in flows
        }
        self.foreign = [flow for flow in flows if self.standings[flow.name].foreign and not self._refused(flow)]
        self.paths = store.chains.paths(flow for flow in flows if flow not in self.foreign)
        due = [*self.foreign, *(flow for path in self.paths for flow in path)]
        self.tally = Tally(stage, flows, due * stage.options.repeat)
        for name, standing in self.standings.items():
            if standing.state == "stale":
                self.tally.warnings[name].append(f"its script is stale ({standing.reason}). Run: qagent compile")

    def _refused(self, flow: Flow) -> str | None:
        return _refusal(self.standings[flow.name], self.stage.options.strict)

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
            self.tally.add(leg.result)


async def run_suite(config: Config, flows: Sequence[Flow], options: Options, *, live: Collection[str] = ()) -> Run:
    """Run these flows and their parents. Those named in `live` are walked live, whatever script they have."""
    store = Store(config)
    flows = store.chains.with_parents(flows)
    require_values(config, flows, reporting=True)
    async with open_stage(config, options) as stage:
        return await Suite(stage, store, flows, live).run()
