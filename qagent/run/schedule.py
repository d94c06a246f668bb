"""Runs jobs a few at a time."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from qagent.config.model import Config

Job = TypeVar("Job")
_DEFAULT_CONCURRENCY = 3


def concurrency(config: Config) -> int:
    if config.execution.strategy == "sequential":
        return 1
    return config.execution.concurrency or min(_DEFAULT_CONCURRENCY, (os.cpu_count() or 1) + 1)


async def run_all(jobs: Iterable[Job], work: Callable[[Job], Awaitable[None]], workers: int) -> None:
    """Each worker takes the next job when it is free, so that only `workers` jobs hold memory at once."""
    pending = iter(jobs)

    async def worker() -> None:
        for job in pending:
            await work(job)

    await asyncio.gather(*(worker() for _ in range(workers)))
