"""Turns a command's events into one trace: the run, its flows, their steps, and the calls of models."""

import asyncio
import time
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from opentelemetry.context import Context
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer, set_span_in_context

from qagent.browser.site import redactor_for
from qagent.config.model import Config
from qagent.core.errors import ExitCode
from qagent.core.events import ASKER, Acted, Emit, Event, FindingConfirmed, FlowFinished, StepStarted
from qagent.core.run import FlowResult, Run, StepResult
from qagent.models.calls import CALL_LISTENER, ModelCall
from qagent.report.digest import reason
from qagent.report.telemetry.gen_ai import call_attributes, content_attributes
from qagent.report.wording import counts, legible

_RUN_STATUSES = {ExitCode.PASSED: "passed", ExitCode.FAILED: "failed", ExitCode.UNTESTED: "error"}


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


@dataclass
class _Taking:
    """One time that a step was taken. Its span stays open until its flow's result says how it went."""

    span: Span
    intent: str
    began: int
    # When its task went on to something else.
    left: int | None = None

    def leave(self, *_: object) -> None:
        self.left = self.left or time.time_ns()


@dataclass
class _OpenFlow:
    span: Span
    began: int
    takings: list[_Taking] = field(default_factory=list)


# Flows run as tasks of their own.
_TAKING: ContextVar[_Taking | None] = ContextVar("taking", default=None)


class CommandTrace:
    def __init__(self, tracer: Tracer, config: Config, command: str) -> None:
        self._tracer = tracer
        self._redactor = redactor_for(config)
        self._with_content = bool(config.telemetry and config.telemetry.content)
        self._flows: dict[str, _OpenFlow] = {}
        self._concluded = False
        # The first, for a command that hands over no record of its run.
        self._problem: str | None = None
        self._root = tracer.start_span(f"qagent {command}", Context())
        self._describe(self._root, {"qagent.command": command, "test.suite.name": config.app.name})

    def __enter__(self) -> Self:
        self._listening = CALL_LISTENER.set(self._model_called)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        CALL_LISTENER.reset(self._listening)
        for flow in self._flows.values():
            flow.span.end(max(map(self._end_without_result, flow.takings)))
        if not self._concluded:
            self._describe(self._root, {}, f"it ended early: {kind.__name__}" if kind else self._problem)
        self._root.end()

    def beside(self, emit: Emit) -> Emit:
        def both(event: Event) -> None:
            emit(event)
            self._note(event)

        return both

    def conclude(self, run: Run) -> None:
        self._concluded = True
        passed = run.exit_code == ExitCode.PASSED
        attributes = {
            "qagent.status": _RUN_STATUSES[run.exit_code],
            "qagent.summary": counts(run),
            "test.suite.run.status": "success" if passed else "failure",
            "vcs.ref.head.name": run.branch,
            "vcs.ref.head.revision": run.commit,
            "cicd.pipeline.run.url.full": run.ci_url,
        }
        self._describe(self._root, attributes, None if passed else ". ".join([counts(run), *run.errors]))

    def _note(self, event: Event) -> None:
        match event:
            # Within a step, this event only says that the step waits for a model.
            case StepStarted() if not ASKER.get():
                self._step_started(event)
            case FlowFinished(result=result):
                self._flow_finished(result)
            case Acted(persona=persona, step=step, outcome=outcome):
                self._instant(f"action {step}", {"qagent.persona": persona, "qagent.outcome": outcome})
            case FindingConfirmed():
                self._instant(f"finding {event.id}", {"qagent.severity": event.severity}, event.text)

    def _clean(self, text: str) -> str:
        return legible(self._redactor.text(text))

    def _start(self, name: str, parent: Span, began: int, kind: SpanKind = SpanKind.INTERNAL) -> Span:
        return self._tracer.start_span(self._clean(name), set_span_in_context(parent), kind, start_time=began)

    def _describe(self, span: Span, attributes: Mapping[str, Any], problem: str | None = None) -> None:
        for key, value in attributes.items():
            if value is not None:
                span.set_attribute(key, self._clean(value) if isinstance(value, str) else value)
        if problem:
            span.set_status(StatusCode.ERROR, self._clean(problem))

    def _instant(self, name: str, attributes: Mapping[str, Any], problem: str | None = None) -> None:
        span = self._start(name, self._root, now := time.time_ns())
        self._describe(span, attributes, problem)
        span.end(now)

    def _open_flow(self, name: str, began: int) -> _OpenFlow:
        if name not in self._flows:
            self._flows[name] = _OpenFlow(self._start(f"flow {name}", self._root, began), began)
        return self._flows[name]

    def _step_started(self, event: StepStarted) -> None:
        if before := _TAKING.get():
            before.leave()
        flow = self._open_flow(event.flow, now := time.time_ns())
        taking = _Taking(self._start(f"step {event.intent}", flow.span, now), event.intent, now)
        flow.takings.append(taking)
        _TAKING.set(taking)
        if task := asyncio.current_task():
            task.add_done_callback(taking.leave)

    def _end_without_result(self, taking: _Taking) -> int:
        self._describe(taking.span, {"qagent.status": "unreported"})
        taking.span.end(ended := taking.left or time.time_ns())
        return ended

    def _end_steps(self, flow: _OpenFlow, result: FlowResult) -> None:
        """A step is taken again in a retry, or to prove a script. Its last span gets the result that reports show."""
        waiting = list(flow.takings)
        for step in reversed(result.steps):
            if step.status == "issue":
                flow.span.add_event("issue", {"qagent.observation": self._clean(step.observation or step.intent)})
            elif step.status != "skipped" or step.observation:
                if taking := next((one for one in reversed(waiting) if one.intent == step.intent), None):
                    waiting.remove(taking)
                    self._end_step(taking.span, taking.began, step)
                else:
                    # No event tells of a shared login, or of the steps of an edited spec.
                    self._end_step(self._start(f"step {step.intent}", flow.span, flow.began), flow.began, step)
        for taking in waiting:
            self._end_without_result(taking)

    def _end_step(self, span: Span, began: int, step: StepResult) -> None:
        attributes = {
            "qagent.status": step.status,
            "qagent.step.id": step.id,
            "qagent.step.read_as": step.interpreted,
            "qagent.step.healed": any(heal.used for heal in step.heals),
        }
        went_wrong = step.status in ("failed", "error")
        self._describe(span, attributes, (step.observation or step.status) if went_wrong else None)
        span.end(began + _nanoseconds(step.duration))

    def _flow_finished(self, result: FlowResult) -> None:
        flow = self._open_flow(result.name, time.time_ns() - _nanoseconds(result.duration))
        del self._flows[result.name]
        self._end_steps(flow, result)
        attributes = {
            "test.case.name": result.name,
            "test.case.result.status": {"passed": "pass", "skipped": "skipped"}.get(result.status, "fail"),
            "qagent.status": result.status,
            "qagent.flow.attempts": len(result.attempts),
            "qagent.flow.flaky": result.unsteady,
            "qagent.flow.stale": result.stale,
            "qagent.flow.cause": result.cause,
            "qagent.flow.quarantine": result.quarantine,
        }
        problem = ". ".join(reason(result)) if result.status in ("failed", "error") else None
        if result.group in ("failed", "error"):
            self._problem = self._problem or f"{result.name}: {problem}"
        self._describe(flow.span, attributes, problem)
        flow.span.end()

    def _model_called(self, call: ModelCall) -> None:
        taking = _TAKING.get() if ASKER.get() else None
        span = self._start(f"chat {call.model}", taking.span if taking else self._root, call.began, SpanKind.CLIENT)
        self._describe(span, call_attributes(call, self._root.get_span_context().trace_id), call.failure)
        if self._with_content:
            span.set_attributes(content_attributes(call, self._clean))
        span.end()
