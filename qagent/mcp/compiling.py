"""A compile that goes on between tool calls, and pauses wherever the built-in resolver declines a step."""

import asyncio
import math
from collections.abc import Sequence

from msgspec.structs import replace

from qagent.config.model import Config
from qagent.core.events import Event, StepStarted
from qagent.core.flow import Flow
from qagent.core.run import Run
from qagent.mcp.host import HostModel, Question
from qagent.mcp.tasks import outcome
from qagent.run.compile import Compilation
from qagent.run.context import open_context
from qagent.run.needs import require_values
from qagent.run.options import Options, Resolvers
from qagent.script.scaffold import write_scaffold
from qagent.script.store import Store


def _at_the_hosts_pace(config: Config) -> Config:
    """A host answers one step at a time, and may ask its user first. `timeouts.step` still limits the browser."""
    return replace(
        config,
        execution=replace(config.execution, strategy="sequential"),
        timeouts=replace(config.timeouts, flow=math.inf, session=math.inf),
    )


class Compiling:
    def __init__(self, config: Config, flows: Sequence[Flow], *, force: bool, headed: bool) -> None:
        self.config = config
        self.host = HostModel()
        # The flow that is being compiled.
        self.flow = ""
        options = Options(Resolvers(config, host=[self.host]), self._note, headed=headed)
        self.task = asyncio.create_task(self._run(flows, force, options))
        self.task.add_done_callback(lambda _: self.host.idle.set())

    async def next(self) -> Question | Run:
        """Wait for the next question, or for the end. Raises what kept the compile from running."""
        while not self.task.done():
            if self.host.question:
                return self.host.question
            await self.host.idle.wait()
        return outcome(self.task)

    async def _run(self, flows: Sequence[Flow], force: bool, options: Options) -> Run:
        require_values(self.config, flows)
        # Not through `compile_flows`, which would write the lifted time limits into the specs' settings.
        write_scaffold(self.config)
        async with open_context(_at_the_hosts_pace(self.config), options) as context:
            return await Compilation(context, Store(self.config), flows, force=force).run()

    def _note(self, event: Event) -> None:
        if isinstance(event, StepStarted):
            self.flow = event.flow
