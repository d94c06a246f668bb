"""Says why a step was declined, and offers exact sentences that are proved on its page."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from rapidfuzz import fuzz

from qagent.core import moves as m
from qagent.core.flow import KNOWN_ACTIONS, Step
from qagent.core.resolver import Ambiguous, Ask, Declined
from qagent.language.say import quote, say
from qagent.language.words import read, senses, terms
from qagent.resolve.exact.elements import labels_of
from qagent.resolve.exact.naming import Naming, use_of
from qagent.resolve.exact.resolver import read_exactly
from qagent.resolve.exact.sentences import as_known_action
from qagent.resolve.page import Page, innermost

_MOST_OFFERED = 3
_LEAST_LIKENESS = 75
_LONGEST_TEXT = 80


def _likeness(said: str, label: str) -> float:
    """By the words in common, else by spelling. Below `_LEAST_LIKENESS`, it is another thing."""
    ours, theirs = senses(terms(said)), senses(terms(label))
    shared = len(ours & theirs) / len(theirs) if theirs else 0
    spelt = fuzz.ratio(" ".join(terms(said)), " ".join(terms(label)))
    return max(_LEAST_LIKENESS + 25 * shared if shared >= 0.34 else 0, spelt)


def _move_for(step: Step, target: m.Pick) -> m.Move | None:
    value = step.value or ""
    moves: dict[str, m.Move] = {
        "click": m.Click(target), "double-click": m.Click(target, double=True), "hover": m.Hover(target),
        "fill": m.Fill(target, value), "select": m.Select(target, value), "upload": m.Upload(target, value),
        "check": m.SetChecked(target, True), "uncheck": m.SetChecked(target, False),
    }  # fmt: skip
    return moves.get(step.action)


def _actions(page: Page, step: Step, declined: Declined) -> Iterator[Step]:
    step = step if step.action in KNOWN_ACTIONS else as_known_action(step)
    if not (model := _move_for(step, m.Pick.of(0))):
        return
    naming = Naming(page)
    usable = [node for node in naming.elements.usable(use_of(model)) if "clickable" in node.flags]
    scores = {
        node: max((_likeness(step.subject or "", label) for label in labels_of(node)), default=0) for node in usable
    }
    alike = sorted((node for node in usable if scores[node] >= _LEAST_LIKENESS), key=lambda node: -scores[node])
    for node in declined.fitting if isinstance(declined, Ambiguous) else alike:
        if (move := _move_for(step, m.Pick.of(node.ref))) and naming.of_element(node, use_of(move)):
            yield Step(say(move, naming))


def _checks(page: Page, sentence: str) -> Iterator[Step]:
    """Each holds of the page as it is."""
    snapshot = page.snapshot
    offers = [
        (f"{one.label} {one.text}", f"the value of {quote(one.label.rstrip(' :'))} is {quote(one.text)}")
        for one in snapshot.values
        if "\n" not in one.text
    ]
    offers += [(line, f"{quote(line)} is shown") for line in dict.fromkeys(page.front.lines[:500])]
    scored = [(_likeness(sentence, words), offer) for words, offer in offers if len(words) <= _LONGEST_TEXT]
    about_a_message = senses(terms(sentence)) & senses(terms("message toast notification error warning confirmation"))
    messages = [
        node for node in innermost(snapshot.flagged("message")) if about_a_message and len(node.text) <= _LONGEST_TEXT
    ]
    scored += [(200, f"a message shows {quote(node.text)}") for node in messages]
    for score, offer in sorted(scored, key=lambda pair: -pair[0]):
        if score >= _LEAST_LIKENESS:
            yield Step("verify", expect=offer)


class Advised(Declined):
    """A step may be declined many times while its page loads, so the advice is worked out only when it is read."""

    def __init__(self, declined: Declined, page: Page, ask: Ask) -> None:
        super().__init__(declined.reason, wording=declined.wording, page_may_help=declined.page_may_help)
        self._declined, self._page, self._ask = declined, page, ask

    def _is_exact(self, step: Step) -> bool:
        with contextlib.suppress(Declined):
            return bool(read_exactly(self._page, replace(self._ask, step=step, goal="check" if step.expect else "act")))
        return False

    def offers(self) -> list[str]:
        step = self._ask.step
        is_check = step.expectation and (self._ask.goal == "check" or step.action == "wait")
        with contextlib.suppress(Declined):
            steps = (
                _checks(self._page, step.expectation or "") if is_check else _actions(self._page, step, self._declined)
            )
            return list(
                islice((one.expect or one.action for one in islice(steps, 10) if self._is_exact(one)), _MOST_OFFERED)
            )
        return []

    def _kind(self) -> str:
        if isinstance(self._declined, Ambiguous):
            return "Several fit"
        said = read(self._ask.step.expectation or "") if self._ask.goal == "check" else None
        names = [token.text for token in said.tokens if said.is_name(token)] if said else []
        lacks_something = not said or not all(map(self._page.knows, names))
        return "Not on the page" if self.page_may_help and lacks_something else "Not understood"

    def __str__(self) -> str:
        offers = self.offers()
        return f"{self._kind()}: {str(self._declined).rstrip('.')}." + (
            f" These work on this page: {'; '.join(offers)}" if offers else ""
        )
