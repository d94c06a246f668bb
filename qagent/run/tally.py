"""Collects the results of a run's paths, and reports each flow once, with its worst result."""

import asyncio
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from qagent.browser.site import redactor_for
from qagent.config.model import Config
from qagent.core.errors import StepError
from qagent.core.events import FlowFinished, RunStarted
from qagent.core.flow import Flow
from qagent.core.run import Attempt, FlowResult, Run, worst
from qagent.run.cause import cause_of
from qagent.run.context import RunContext
from qagent.run.retries import outcome


def _commit(folder: Path) -> str | None:
    try:
        done = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()


def empty_run(config: Config) -> Run:
    """The record of a run that needed neither a browser nor the app."""
    redact = redactor_for(config).text
    return Run(
        app=redact(config.app.name or config.app_url),
        url=redact(config.app_url),
        commit=_commit(config.folder),
        started_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        warnings=list(map(redact, config.warnings)),
    )


def _attempt(result: FlowResult) -> Attempt:
    step = result.problem
    why = f"step {step.number}: {step.observation}" if step else result.observation
    return Attempt(result.status, result.unique, result.trace, result.duration, why, step.screenshot if step else None)


class Tally:
    def __init__(self, context: RunContext, flows: Sequence[Flow], due: Iterable[Flow]) -> None:
        """`due` has each flow once for each result that it will get."""
        self._context = context
        self.ids = {flow.name: f"flow-{number}" for number, flow in enumerate(flows, 1)}
        self.warnings: dict[str, list[str]] = defaultdict(list)
        self._due = Counter(flow.name for flow in due)
        self._results: dict[str, FlowResult] = {}
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        self._quarantines = {
            flow.name: context.site.redactor.text(flow.quarantine) for flow in flows if flow.quarantine
        }
        context.options.emit(RunStarted(tuple(self.ids)))

    def add(self, *tries: FlowResult) -> None:
        """Take one result of a flow, with its retries."""
        result = outcome(tries)
        name = result.name
        flaky = result.flaky or self._results.get(name, result).flaky
        kept = self._results[name] = worst([self._results.get(name, result), result])
        kept.flaky = flaky and kept.status == "passed"
        self._attempts[name] += map(_attempt, tries)
        kept.attempts, kept.quarantine = self._attempts[name], self._quarantines.get(name)
        kept.advisory = kept.source == "inferred" and self._context.config.inference == "advisory"
        kept.reasoning = self._context.site.redactor.text(result.reasoning)
        self._due[name] -= 1
        if not self._due[name]:
            kept.cause = cause_of(kept)
            kept.warnings += self.warnings[name]
            self._context.options.emit(FlowFinished(kept))

    def abandon(self, blanks: Iterable[FlowResult], reason: StepError) -> None:
        """Each flow that is still owed a result becomes an error, unless it has already failed."""
        for blank in blanks:
            if self._due[blank.name] > 0:
                blank.status, blank.observation = "error", str(reason)
                blank.steps, blank.reasoning = [], ""
                self._due[blank.name] = 1
                self.add(blank)

    async def finish(self) -> Run:
        """Run the `after` hook, whose failure is part of the record."""
        context = self._context
        problem = await context.hooks.after()
        redact = context.site.redactor.text
        flows = [self._results[name] for name in self.ids if name in self._results]
        warnings = [f"{flow.name}: {warning}" for flow in flows for warning in flow.warnings]
        return Run(
            app=redact(context.config.app.name or context.site.url),
            url=redact(context.site.url),
            commit=await asyncio.to_thread(_commit, context.config.folder),
            started_at=context.started_at.isoformat(timespec="seconds"),
            duration=round(time.monotonic() - context.began, 3),
            usage=context.options.resolvers.usage,
            warnings=[*map(redact, context.config.warnings), *warnings],
            errors=[problem] if problem else [],
            flows=flows,
        )
