"""The resolver that takes a step only when every word of it is used, by the grammar or by the thing on the page."""

import contextlib

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import THE
from qagent.core.flow import KNOWN_ACTIONS, Step
from qagent.core.resolver import Answer, Ask, Declined
from qagent.language import vocabulary as v
from qagent.language.words import read
from qagent.resolve.acting import Acting
from qagent.resolve.exact.browser_state import setup_in
from qagent.resolve.exact.checks import expect
from qagent.resolve.exact.elements import Elements
from qagent.resolve.exact.login import Login
from qagent.resolve.exact.sentences import as_known_action
from qagent.resolve.exact.subjects import Subjects
from qagent.resolve.page import Page

# None of these can be what a step does.
_CLAIMING = frozenset({"is", "are", "was", "were", "should", "has", "does", "shows", "says", "contains", "matches"})


def opens_as_a_claim(sentence: str) -> bool:
    phrase = read(sentence)
    return bool(phrase) and (phrase.words[0] in v.ARTICLES | {"there", "it", "no"} or phrase.tokens[0].quoted)


def _is_one_action(step: Step) -> bool:
    with contextlib.suppress(Declined):
        return (step if step.action in KNOWN_ACTIONS else as_known_action(step)).action not in (
            "verify",
            "wait",
            "login",
        )
    return False


def _since_the_action(check: m.Move) -> m.Move:
    """What a step expects to be sent is what its own action sends. A count is still of the whole flow."""
    if isinstance(check, m.Assert) and check.subject.kind == "request" and check.quantifier.kind in ("some", "no"):
        return replace(check, subject=replace(check.subject, fresh=True))
    return check


def _expectation(page: Page, step: Step, sentence: str) -> Answer:
    answer = expect(page, sentence, waits=step.action == "wait")
    moves = tuple(map(_since_the_action, answer.moves)) if _is_one_action(step) else answer.moves
    return Answer(moves, interpreted=answer.interpreted)


def _subject_to_remember(page: Page, step: Step) -> m.Remember | None:
    for thing in Subjects(page).read(read(step.subject or "")):
        check = thing.check
        is_one = check.quantifier == THE or (check.subject.column and check.quantifier.kind == "nth")
        if (
            is_one
            and thing.kind != "console"
            and (thing.is_plain_value or thing.kind in ("url", "title") or check.subject.column)
        ):
            return m.Remember(step.save_as or "", check.target, reads=replace(check, target=None))
    return None


def _sentence(page: Page, ask: Ask) -> Answer:
    sentence = read(ask.step.action)
    is_alone = ask.step.action_intent == ask.step.action and len(sentence) > 1
    if is_alone and (move := setup_in(sentence)):
        return Answer((move,))
    try:
        step = as_known_action(ask.step)
    except Declined:
        # In a list of plain sentences, a check needs no "verify".
        if is_alone and (opens_as_a_claim(ask.step.action) or set(sentence.words) & _CLAIMING):
            with contextlib.suppress(Declined):
                return expect(page, ask.step.action, waits=False)
        raise
    return _known(page, step, ask)


def _known(page: Page, step: Step, ask: Ask) -> Answer:
    if step.expectation and (ask.goal == "check" or step.action == "wait"):
        return _expectation(page, step, step.expectation)
    if step.action == "login":
        return Login(page, ask.role or "", ask.done, has_totp=ask.has_totp).answer()
    try:
        return Acting(page, step, ask.done, Elements(page)).answer()
    except Declined:
        if step.action == "remember" and (move := _subject_to_remember(page, step)):
            return Answer((move,))
        raise


def read_exactly(page: Page, ask: Ask) -> Answer:
    if ask.goal == "act" and ask.step.action not in KNOWN_ACTIONS:
        return _sentence(page, ask)
    return _known(page, ask.step, ask)
