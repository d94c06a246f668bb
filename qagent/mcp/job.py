"""A compile or a test run that goes on between tool calls, and pauses wherever a step needs the host."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from qagent.config.model import Config
from qagent.core.events import Event, StepStarted
from qagent.core.flow import Flow
from qagent.core.run import Run
from qagent.mcp.host import HostModel, Question
from qagent.mcp.rules import Rules
from qagent.mcp.tasks import outcome
from qagent.report.publish import publish
from qagent.run.compile import Compilation, with_server_recorded
from qagent.run.context import open_context
from qagent.run.needs import require_values
from qagent.run.options import Options, Resolvers
from qagent.run.suite import run_suite
from qagent.script.scaffold import write_scaffold
from qagent.script.store import Store

# Many hosts give up on a call after 60 seconds.
_SECONDS_A_CALL = 45
# Not infinity, which Playwright Test could not be given for an edited spec.
_A_WEEK = 7 * 24 * 3600


@dataclass(frozen=True)
class JobWords:
    doing: str
    under_way: str
    ended: str
    stopped: str


_COMPILING = JobWords(
    "Compiling",
    "A compile is under way",
    "Compiling has ended",
    "Compiling was stopped. The flows that had compiled keep their scripts.",
)
_TESTING = JobWords("Testing", "A test run is under way", "The run has ended", "The run was stopped, and not saved.")


class Job:
    def __init__(
        self, config: Config, wording: JobWords, work: Callable[[Options], Awaitable[Run]], *, asks: bool, headed: bool
    ) -> None:
        self.config, self.wording = config, wording
        self.host = HostModel()
        self.rules = Rules()
        # The flow whose step began last.
        self.flow = ""
        options = Options(Resolvers(config, host=[self.host] if asks else ()), self._note, headed=headed)
        self.task = asyncio.ensure_future(work(options))
        self.task.add_done_callback(lambda _: self.host.idle.set())

    async def next(self) -> Question | Run | None:
        """Wait for the next question or the end. None when neither came in time. Raises what kept it from running."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_A_CALL):
                while not (self.task.done() or self.host.question):
                    await self.host.idle.wait()
        return outcome(self.task) if self.task.done() else self.host.question

    def _note(self, event: Event) -> None:
        if isinstance(event, StepStarted):
            self.flow = event.flow


def _at_the_hosts_pace(config: Config) -> Config:
    """A host answers one step at a time, and may ask its user first. `timeouts.step` still limits the browser."""
    return replace(
        config,
        execution=replace(config.execution, strategy="sequential"),
        timeouts=replace(config.timeouts, flow=_A_WEEK, session=_A_WEEK),
    )


def start_compiling(config: Config, flows: Sequence[Flow], *, force: bool, headed: bool) -> Job:
    async def work(options: Options) -> Run:
        require_values(config, flows)
        # Not through `compile_flows`, which would write the lifted time limits into the specs' settings.
        write_scaffold(config)
        async with open_context(_at_the_hosts_pace(config), options) as context:
            run = await Compilation(context, Store(config), flows, force=force).run()
        return await with_server_recorded(config, run, options)

    return Job(config, _COMPILING, work, asks=True, headed=headed)


def start_testing(config: Config, flows: Sequence[Flow], *, headed: bool) -> Job:
    store = Store(config)
    standings = map(store.standing, store.chains.with_parents(flows))
    # A run that only replays keeps its workers and its time limits.
    asks = any(one.state in ("missing", "stale") and not one.edited for one in standings)

    async def work(options: Options) -> Run:
        run, _ = await run_suite(_at_the_hosts_pace(config) if asks else config, flows, options)
        run.partial = len(flows) < len(config.flows)
        await asyncio.to_thread(publish, config, run, notify=False)
        return run

    return Job(config, _TESTING, work, asks=asks, headed=headed)
