"""What a run tells its reporters while it goes. Every text in an event has been redacted."""

from collections.abc import Callable
from dataclasses import dataclass

from qagent.core.run import FlowResult


@dataclass(frozen=True)
class RunStarted:
    flows: tuple[str, ...]


@dataclass(frozen=True)
class StepStarted:
    flow: str
    intent: str


@dataclass(frozen=True)
class FlowFinished:
    result: FlowResult


@dataclass(frozen=True)
class Notice:
    text: str


Event = RunStarted | StepStarted | FlowFinished | Notice
Emit = Callable[[Event], None]
