"""Progress and results at the terminal. Everything is printed as `Text`, so that a page's words are never markup."""

import contextlib
import os
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.padding import Padding
from rich.text import Text

from qagent.core.events import Acted, Event, FindingConfirmed, FlowFinished, Notice, RunStarted, StepStarted
from qagent.core.run import FlowResult, Run, Status, StepResult
from qagent.report.wording import attempts, cause, counts, heals, not_healed, plain, quarantine, stale, usage

_MARKS: dict[Status, tuple[str, str]] = {
    "passed": ("✓", "green"),
    "failed": ("✗", "red"),
    "error": ("!", "yellow"),
    "skipped": ("-", "dim"),
}
_MOST_ISSUES = 10


class ConsoleReporter:
    def __init__(self, console: Console, command: str, *, compiling: bool = False, quiet: bool = False) -> None:
        """`command` is what runs one flow again when the flow's name is added to it."""
        self._console = console
        self._command = command
        self._quiet = quiet
        self._compiling = compiling
        self._running: dict[str, str] = {}
        self._total = self._finished = 0
        self._said: set[str] = set()
        self._live = Live(console=console, get_renderable=self._progress, transient=True, refresh_per_second=6)

    def __enter__(self) -> Self:
        if self._console.is_terminal and not self._quiet:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def _progress(self) -> Text:
        lines = [f"{self._finished} of {self._total} flows"] if self._total else []
        lines += [f"  {who}: {what}" for who, what in list(self._running.items())]
        return Text("\n".join(map(plain, lines)), style="dim", no_wrap=True, overflow="ellipsis")

    def _say(self, text: str, style: str = "", indent: int = 0) -> None:
        line = Text(plain(text), style=style)
        # Wrapping could bring a "::" to the start of a line, where GitHub Actions obeys it.
        if self._console.is_terminal and "GITHUB_ACTIONS" not in os.environ:
            self._console.print(Padding(line, (0, 0, 0, indent), expand=False))
        else:
            self._console.print(Text(" " * indent) + line, soft_wrap=True)

    def __call__(self, event: Event) -> None:
        match event:
            case RunStarted(flows=flows):
                self._total = len(flows)
            case StepStarted(flow=flow, intent=intent):
                self._running[flow] = intent
            case Notice(text=text) if not self._quiet:
                self._say(text, "dim")
            case FindingConfirmed() if not self._quiet:
                self._say(f"Found {event.id} ({event.severity}): {event.text}", "dim")
            case Acted(persona=persona, step=step):
                self._running = {persona: step}
            case FlowFinished(result=result):
                self._finished += 1
                self._running.pop(result.name, None)
                noteworthy = result.flaky or result.stale or heals(result)
                if not self._quiet or result.status != "passed" or result.quarantine or noteworthy:
                    self._flow(result)

    @contextlib.contextmanager
    def paused(self, result: FlowResult) -> Iterator[None]:
        """Say where a flow stopped, and keep the progress display off the terminal meanwhile."""
        was_live = self._live.is_started
        self._live.stop()
        self._say(f"Paused in {result.name}", "bold yellow")
        if problem := result.problem:
            self._say(f"step {problem.number}: {problem.intent}", "bold", 4)
            self._say(problem.observation or "", indent=4)
        self._say("The browser is open at this step. Press Enter to go on, or Ctrl-C to stop.", indent=4)
        yield
        if was_live:
            self._live.start()

    def _flow(self, result: FlowResult) -> None:
        mark, colour = _MARKS[result.status]
        notes: list[str] = [] if result.status == "passed" else [result.status]
        notes += ["stale script"] if result.stale else []
        notes += ["flaky"] if result.unsteady else []
        notes += ["live"] if result.mode == "live" and result.duration and not self._compiling else []
        notes += [f"{result.duration:.1f}s"] if result.duration else []
        notes += filter(None, [attempts(result)])
        excused = (result.quarantine or result.advisory) and result.status == "failed"
        self._say(f"{mark} {result.name} ({', '.join(notes)})", "yellow" if excused or result.flaky else colour)
        if result.source == "inferred":
            self._say(f"inferred: {result.reasoning}", "dim", 4)
        if standing := quarantine(result):
            self._say(standing, "yellow", 4)
        for step in result.steps:
            if step in result.model_readings:
                self._say(f"{step.id} read by a model as: {step.interpreted}", "yellow", 4)
            elif step.interpreted and (self._compiling or result.mode == "live"):
                self._say(f"{step.id} read as: {step.interpreted}", "dim", 4)
            if step.judge and step.status == "passed":
                self._say(f"{step.id}: {step.observation}", "yellow", 4)
        if result.usage.calls:
            self._say(usage(result.usage), "dim", 4)
        if result.observation and (result.status == "skipped" or result.observation not in self._said):
            self._said.add(result.observation)
            self._say(result.observation, indent=4)
        if problems := [step for step in result.steps if step.status in ("failed", "error")]:
            for problem in problems if self._compiling else problems[:1]:
                self._problem(problem)
            trace = result.trace and f"playwright show-trace {shlex.quote(result.trace)}"
            rerun = f"{self._command} {shlex.quote(result.name)}" if result.source == "config" else None
            self._facts({"Video": result.video, "Trace": trace, "Rerun": rerun})
        # While compiling, a false check is as likely to be the sentence's fault as the app's.
        if not self._compiling and (why := cause(result)):
            self._say(f"{'Cause:':<12}{why}", indent=4)
        for number, attempt in enumerate(result.attempts if result.flaky else (), 1):
            if attempt.status in ("failed", "error"):
                self._say(f"attempt {number}, {attempt.observation}", "dim", 4)
                if attempt.screenshot:
                    self._say(f"{'Screenshot:':<12}{attempt.screenshot}", "dim", 4)
        for line in filter(None, [*heals(result), not_healed(result), stale(result)]):
            self._say(line, "yellow", 4)

    def _problem(self, step: StepResult) -> None:
        self._say(f"step {step.number}: {step.intent}", "bold", 4)
        self._facts({"Expected": step.expected, "Instead": step.seen} if step.expected else {"Why": step.observation})
        self._facts({"Screenshot": step.screenshot})
        if pictures := step.pictures:
            self._facts({"Baseline": pictures.baseline, "Seen": pictures.seen, "Difference": pictures.difference})

    def _facts(self, facts: dict[str, str | None]) -> None:
        for label, fact in facts.items():
            if fact:
                self._say(f"{label + ':':<12}{fact}", indent=4)

    def summarise(self, run: Run) -> None:
        issues = Counter((issue.severity, issue.observation) for flow in run.flows for issue in flow.issues)
        worst_first = sorted(issues.items(), key=lambda item: ["high", "medium", "low"].index(item[0][0] or "low"))
        for (severity, observation), times in [] if self._quiet else worst_first[:_MOST_ISSUES]:
            first_line = (observation or "").partition("\n")[0][:200]
            self._say(f"Observed ({severity}{f', {times} times' if times > 1 else ''}): {first_line}", "dim")
        for warning in run.warnings:
            self._say(f"Warning: {warning}", "yellow")
        for error in run.errors:
            self._say(f"Error: {error}", "bold yellow")
        if run.usage.calls:
            self._say(usage(run.usage), "dim")
        summary = counts(run).replace("passed", "compiled") if self._compiling else counts(run)
        self._say(f"{summary} in {run.duration:.1f}s", "bold " + ("green", "red", "yellow")[run.exit_code])
