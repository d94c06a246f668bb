"""An exploration that goes on between tool calls, with the host giving the steps."""

import asyncio
from typing import Any

from qagent.config.model import Config
from qagent.core.errors import QAgentError
from qagent.explore.interactive import Interactive, interactive
from qagent.explore.runner import Brief
from qagent.run.options import Options


class Exploring:
    def __init__(self, config: Config, brief: Brief, options: Options) -> None:
        self._opened: asyncio.Future[Interactive] = asyncio.get_running_loop().create_future()
        self.task = asyncio.create_task(self._stay(config, brief, options))

    async def _stay(self, config: Config, brief: Brief, options: Options) -> None:
        async with interactive(config, brief, options, lambda _: None) as shared:
            self._opened.set_result(shared)
            await asyncio.Event().wait()

    async def opened(self) -> Interactive:
        """Raises what kept the app from opening."""
        either: list[asyncio.Future[Any]] = [self._opened, self.task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self.task.done():
            self.task.result()
            raise QAgentError("The exploration has ended.")
        return self._opened.result()
