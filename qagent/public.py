"""The Python functions that stay as they are from release to release. They print nothing and ask nothing."""

import asyncio
import os
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from qagent.config import load
from qagent.config.model import Config
from qagent.config.selection import named_flows, select_flows
from qagent.core.errors import QAgentError
from qagent.core.run import Run
from qagent.report.publish import publish
from qagent.run import compile as compiling
from qagent.run.options import Options, Resolvers
from qagent.run.suite import run_suite
from qagent.run.tally import empty_run

__all__ = ["QAgentError", "compile_flows", "load_config", "run_flows"]

Result = TypeVar("Result")


def _finished(work: Coroutine[Any, Any, Result]) -> Result:
    """A notebook, and a test that uses Playwright itself, already have an event loop on their thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def load_config(path: str | os.PathLike[str] | None = None, *, url: str | None = None) -> Config:
    """Find, read and check a config, as the commands do. `url` takes the place of `app.url`."""
    return load.load_config(load.find_config(None if path is None else Path(path)), url=url)


def compile_flows(config: Config, flows: Sequence[str] = (), *, force: bool = False) -> Run:
    """Compile the named flows, or else the stale and missing ones."""
    if due := compiling.flows_due(config, named_flows(config, _listed(flows)), force=force):
        return _finished(compiling.compile_flows(config, due, Options(Resolvers(config)), force=force))
    run = empty_run(config)
    run.unaffected = bool(config.flows)
    return run


def run_flows(config: Config, flows: Sequence[str] = (), *, tags: Sequence[str] = (), strict: bool = False) -> Run:
    """Run the named or tagged flows, or else all of them, and write the run and its reports. No chat is notified."""
    selected = select_flows(config, _listed(flows), _listed(tags))
    run, _ = _finished(run_suite(config, selected, Options(Resolvers(config), strict=strict, heal=config.healing)))
    run.partial = bool(flows or tags)
    run.warnings += [outcome.text for outcome in publish(config, run, notify=False) if not outcome.worked]
    return run
