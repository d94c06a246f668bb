"""Runs flows: by script where there is one, through Playwright Test where a person took the spec over, else live."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from msgspec.structs import replace

from qagent.browser.site import off_limits
from qagent.config.model import Config
from qagent.core.chains import FlowPath
from qagent.core.events import Notice
from qagent.core.flow import Flow
from qagent.core.run import FlowResult, Run
from qagent.run.logins import LoginShare, shareable_step
from qagent.run.needs import require_values
from qagent.run.options import Options
from qagent.run.retries import went_wrong
from qagent.run.schedule import concurrency, locks_of, run_all
from qagent.run.stage import Stage, open_stage
from qagent.run.tally import Tally
from qagent.run.walk import Leg, Walk
from qagent.script.store import Standing, Store

_MOST_LOST_BROWSERS = 2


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
        self._flows = flows
        self.standings = {
            flow.name: Standing("missing") if flow.name in live or flow.source == "inferred" else store.standing(flow)
            for flow in flows
        }
        self.foreign = [flow for flow in flows if self.standings[flow.name].foreign and not self._refused(flow)]
        self.paths = store.chains.paths(flow for flow in flows if flow not in self.foreign)
        if concurrency(stage.config) > 1:
            # A long path that starts last would leave the other workers idle.
            self.paths.sort(key=lambda path: (path[0].source != "config", -sum(len(flow.steps) for flow in path)))
        # Affected flows come first, and inferred ones last. The sort keeps the order otherwise.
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
        try:
            await self._run_flows()
        except asyncio.CancelledError:
            self.stage.halted = "the run was stopped"
            self.tally.abandon(Leg(flow, self.tally.ids[flow.name]).result for flow in self._flows)
            self.stage.options.stopped(await self.tally.finish())
            raise
        return await self.tally.finish()

    async def _run_flows(self) -> None:
        options = self.stage.options
        workers = 1 if options.pause else concurrency(self.stage.config)
        await run_all(self.paths * options.repeat, self._path, workers, locks_of)
        if self.foreign and options.pause:
            options.emit(Notice("Edited specs run through Playwright Test, where --pause does not stop them"))
        for _ in range(options.repeat if self.foreign else 0):
            await self._edited_specs(workers)

    def _may_retry(self, retried: int) -> bool:
        stage = self.stage
        return retried < stage.config.execution.retries and not stage.halted and stage.time_left > 0

    async def _edited_specs(self, workers: int) -> None:
        from qagent.run.foreign import run_foreign

        tries: dict[str, list[FlowResult]] = {flow.name: [] for flow in self.foreign}
        flows = self.foreign
        for retried in count():
            legs = [self._leg(flow) for flow in flows]
            await run_foreign(self.stage, self.store, legs, workers)
            for leg in legs:
                tries[leg.flow.name].append(leg.result)
            # A result with no steps is of a spec that never ran, and would not run the next time either.
            wrong = [leg.flow for leg in legs if went_wrong(leg.result) and leg.result.steps]
            if not wrong or not self._may_retry(retried):
                break
            chains = self.store.chains
            again = chains.with_parents(member for flow in wrong for member in chains.family(flow))
            flows = [flow for flow in self.foreign if flow in again]
        for results in tries.values():
            self.tally.add(*results)

    async def _path(self, path: FlowPath) -> None:
        """Retries are part of the job, so the path keeps its locks between them."""
        walks = [await self._walk(path)]
        while self._may_retry(len(walks) - 1) and any(
            went_wrong(leg.result) and not self._refused(leg.flow) for leg in walks[-1]
        ):
            walks.append(await self._walk(path))
        for flow, legs in zip(path, zip(*walks, strict=True), strict=True):
            self.tally.add(*(leg.result for leg in (legs[:1] if self._refused(flow) else legs)))

    def _share(self, path: FlowPath) -> LoginShare | None:
        standings = [self.standings[flow.name] for flow in path]
        proven = all(one.state == "current" and one.script and one.script.shares_login for one in standings)
        place = shareable_step(self.stage.config, path) if proven else None
        return None if place is None else LoginShare(place)

    async def _walk(self, path: FlowPath, losses: int = 0) -> list[Leg]:
        legs = [self._leg(flow) for flow in path]
        allowed = next((index for index, flow in enumerate(path) if self._refused(flow)), len(path))
        walk = Walk(self.stage, legs[:allowed], share=self._share(path))
        if allowed:
            await walk.run()
        statuses = {leg.result.status for leg in legs}
        # A browser takes all its workers' flows with it, and at most one of them is to blame.
        if walk.lost_browser and "error" in statuses and "failed" not in statuses and losses < _MOST_LOST_BROWSERS:
            self.tally.warnings[path[-1].name].append("its browser was lost, so it was walked again in another")
            return await self._walk(path, losses + 1)
        for leg in legs[allowed:]:
            refusal = self._refused(leg.flow)
            leg.result.status = "error" if refusal else "skipped"
            leg.result.observation = refusal or f'its parent "{path[allowed].name}" did not pass'
        for leg in legs:
            if leg.flow.source == "inferred":
                _skip_if_off_limits(leg.result)
        return legs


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
