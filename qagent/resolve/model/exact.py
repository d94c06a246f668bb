"""Has the exact reader read a sentence that a model wrote, for the moves that have no fields in its tools."""

import re

import msgspec

from qagent.config.read.sentences import UnreadableSentence, read_step
from qagent.config.validate.step_rules import step_problems
from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.resolver import Ask, Declined
from qagent.resolve.exact.checks import expect
from qagent.resolve.exact.naming import Naming
from qagent.resolve.exact.requests import as_exchange
from qagent.resolve.exact.resolver import read_exactly
from qagent.resolve.model.tools import Refused
from qagent.resolve.page import Page

# A quotation, or else a ref.
REF = re.compile(r""" "[^"]*" | (?<![\w/])\#(\d+)\b""", re.VERBOSE)
# As in the config's schema.
_LONGEST_DELAY = 600
_WITHOUT_FIELDS = m.Focus | m.TypeText | m.Paste | m.ScrollBy | m.Resize | m.AdvanceClock | m.Setup | m.Remember


def _in_words(page: Page, sentence: str) -> str:
    naming = Naming(page)

    def words(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        if int(found[1]) >= len(page.snapshot.nodes):
            raise Refused(f"{found[0]} is no ref of the latest page.")
        return naming.place(m.Pick.of(int(found[1])))

    return REF.sub(words, sentence)


def _mock(data: dict[str, object]) -> m.Action:
    """A body of text could be a script, and a header could lead to another host."""
    if data.get("headers") or isinstance(data.get("value"), str):
        raise Refused("A mock of yours takes only a status, a JSON body, a delay or a dropped connection.")
    status, delay = data.get("status", 200), data.get("delay", 0)
    if status not in range(200, 600) or not isinstance(delay, int | float) or delay > _LONGEST_DELAY:
        raise Refused(f"A mock's status is from 200 to 599, and its delay is up to {_LONGEST_DELAY} seconds.")
    if problem := next(step_problems(data), None):
        raise Refused(f"That mock is not sound: {problem}")
    fields = {"body" if key == "value" else key: value for key, value in data.items()}
    return as_exchange(msgspec.convert(fields, Step))[0]


def exact_action(page: Page, ask: Ask, sentence: str) -> m.Action:
    try:
        data = read_step(sentence)
    except UnreadableSentence as problem:
        raise Refused(f"That was not read: {problem}") from None
    if isinstance(data, dict) and data["action"] == "mock":
        return _mock(data)
    verb, _, rest = _in_words(page, sentence).partition(" ")
    remembers = verb == "remember" and ask.step.save_as
    step = Step(verb, rest, save_as=ask.step.save_as) if remembers else Step(f"{verb} {rest}")
    try:
        answer = read_exactly(page, Ask(step, "act", page.snapshot))
    except Declined as declined:
        raise Refused(f'"{step.action_intent}" was not read: {declined.reason}.') from None
    move = answer.moves[0]
    is_varied = isinstance(move, m.Click | m.Hover) or (isinstance(move, m.Select) and move.others)
    if len(answer.moves) > 1 or not answer.finished or not (is_varied or isinstance(move, _WITHOUT_FIELDS)):
        raise Refused("That is not one of the sentences that exact takes.")
    assert isinstance(move, m.BaseAction)
    return move


def exact_checks(page: Page, sentence: str) -> list[m.Check]:
    words = _in_words(page, sentence)
    try:
        moves = expect(page, words, waits=False).moves
    except Declined as declined:
        raise Refused(f'"{words}" was not read: {declined.reason}.') from None
    return [move for move in moves if isinstance(move, m.BaseCheck)]
