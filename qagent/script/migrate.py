"""Brings a script of an earlier format up to date as it is read."""

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.script import SCRIPT_FORMAT, Script, ScriptStep


def _move(move: m.Move) -> m.Move:
    spelled = m.spelled(move)
    if isinstance(spelled, m.Assert) and spelled.subject.tone:
        return replace(spelled, subject=replace(spelled.subject, worded=True))
    return spelled


def _step(step: ScriptStep) -> ScriptStep:
    has_checks = any(isinstance(move, m.Shorthand) for move in step.moves)
    return replace(step, moves=tuple(map(_move, step.moves)), migrated=has_checks)


def from_format_1(script: Script, digest: str) -> Script:
    steps, after = tuple(map(_step, script.steps)), tuple(map(_step, script.after))
    return replace(script, format=SCRIPT_FORMAT, steps=steps, after=after, recorded_as=digest)
