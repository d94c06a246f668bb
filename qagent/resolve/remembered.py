"""Offers what a step came to in the flow's last script, so that an edit costs only what it changed."""

from collections.abc import Sequence

from qagent.core import moves as m
from qagent.core.resolver import Answer, Ask, Declined
from qagent.core.script import ScriptStep


class Remembered:
    tentative = True

    def __init__(self, steps: Sequence[ScriptStep]) -> None:
        self._unused = list(steps)
        self._current: ScriptStep | None = None
        self._position = -1

    async def resolve(self, ask: Ask) -> Answer:
        if self._position != len(ask.before):
            self._position = len(ask.before)
            self._current = next((step for step in self._unused if step.intent == ask.step.intent), None)
            self._unused = [step for step in self._unused if step is not self._current]
        step = self._current
        if (
            not step
            or step.optional
            or ask.problem
            or ask.done
            or any(isinstance(move, m.SwitchRole) for move in step.moves)
        ):
            raise Declined("the last script does not hold this step")
        acted = max(
            (at + 1 for at, move in enumerate(step.moves) if isinstance(move, m.BaseAction | m.SignedIn)), default=0
        )
        part = slice(acted) if ask.goal == "act" else slice(acted, None)
        moves = step.moves[part]
        if not moves:
            raise Declined("the last script does not hold this step")
        last_part = ask.goal == "check" or not ask.step.expectation
        return Answer(
            moves, interpreted=step.interpreted if last_part else None, exact=step.exact[part], by_model=step.by_model
        )
