"""Runs are tasks of their own: the SDK cancels a handler at every await, which would cut its cleaning up short."""

import asyncio
from typing import Any

from qagent.core.errors import QAgentError
from qagent.core.run import Run


def outcome(task: asyncio.Task[Run]) -> Run:
    if task.cancelled():
        raise QAgentError("The run was stopped.")
    return task.result()


def cancel(task: asyncio.Task[Any]) -> None:
    """Only once, so that the task can close its browser and its app."""
    if not task.cancelling():
        task.cancel()


async def stop(task: asyncio.Task[Any]) -> None:
    cancel(task)
    await asyncio.wait([task])
