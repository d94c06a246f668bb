"""Which steps of a stale script still say what their flow says."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from qagent.core import moves as m
from qagent.core.flow import Flow, Step
from qagent.core.script import Script, ScriptStep
from qagent.resolve.exact.page_events import dialog_answer


class Unchanged(NamedTuple):
    """By their places in the flow."""

    steps: dict[int, ScriptStep]
    after: dict[int, ScriptStep]

    def is_all_of(self, flow: Flow, script: Script) -> bool:
        counts = (len(self.steps), len(self.after))
        return counts == (len(flow.steps), len(flow.after)) == (len(script.steps), len(script.after))


def _following(steps: Sequence[Step] | Sequence[ScriptStep], place: int) -> int | None:
    """A step that reads a native dialog may stand between an action and its answer."""
    return next((at for at in range(place + 1, len(steps)) if not steps[at].intent.startswith("verify ")), None)


def _matching(steps: Sequence[Step], stored: Sequence[ScriptStep], *, same_login: bool) -> dict[int, ScriptStep]:
    old = [(one.intent, one.optional, one.timeout) for one in stored]
    new = [(one.intent, one.optional, one.timeout) for one in steps]
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    places = {block.b + offset: block.a + offset for block in blocks for offset in range(block.size)}

    def stands(place: int) -> bool:
        step, moves = steps[place], stored[places[place]].moves
        # An intent says nothing of a request's body and headers, or of how a role logs in.
        if step.action == "request" or any(isinstance(move, m.SwitchRole) for move in moves):
            return False
        answer = _following(steps, place)
        raises_a_dialog = any(getattr(move, "dialog", None) for move in moves) or (
            answer is not None and dialog_answer(steps[answer])
        )
        same_answer = (None if answer is None else places.get(answer, -1)) == _following(stored, places[place])
        return (same_login or step.action != "login") and (same_answer or not raises_a_dialog)

    return {place: stored[places[place]] for place in places if stands(place)}


def unchanged(flow: Flow, script: Script, *, same_login: bool) -> Unchanged:
    after = _matching(flow.after, script.after, same_login=same_login)
    # The first `after` step that needs the app also opens it, so they stand or fall together.
    whole = len(after) == len(flow.after) == len(script.after)
    return Unchanged(_matching(flow.steps, script.steps, same_login=same_login), after if whole else {})
