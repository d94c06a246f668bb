"""The scripts that are on their way, which a page cannot know of an `import()`. `loading-scripts.ts` is its twin."""

import asyncio
import time
from collections.abc import Iterator
from typing import Any

from playwright.async_api import Request

from qagent.core.files import SHARED


class LoadingScripts:
    def __init__(self) -> None:
        # Each is given up on at a time of its own, since a third party's may never come.
        self._deadlines: dict[Request, float] = {}

    def listeners(self) -> Iterator[tuple[Any, Any]]:
        yield from (("request", self._on_request), ("requestfinished", self._on_end), ("requestfailed", self._on_end))

    def _on_request(self, request: Request) -> None:
        if request.resource_type == "script":
            self._deadlines[request] = time.monotonic() + SHARED["slowestScriptMs"] / 1000

    def _on_end(self, request: Request) -> None:
        self._deadlines.pop(request, None)

    async def waited_for(self) -> bool:
        """Wait a moment if there are any, and say whether there were."""
        self._deadlines = {one: at for one, at in self._deadlines.items() if at > time.monotonic()}
        if loading := bool(self._deadlines):
            await asyncio.sleep(0.02)
        return loading
