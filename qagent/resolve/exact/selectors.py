"""`css=…` and `testid=…`: the way out for an element that no words can name."""

import re

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.amounts import amount_in
from qagent.language.grammar import parse
from qagent.language.say import quote
from qagent.language.words import read

WORDING = 'css=.total shows "$24.00", or testid=chart is visible'
_SELECTOR = re.compile(r"\s*(?P<by>css|testid)=(?P<value>.+?)\s*", re.IGNORECASE | re.DOTALL)
_AS_SUBJECT = re.compile(
    r"\s*(?P<selector>(?:css|testid)=.+?)"
    r"(?P<rest>\s(?:is|are|should|shows|contains|has|matches|does|to|looks|starts|ends|appears|disappears)\b.*)?",
    re.IGNORECASE,
)
_AS_PLACE = re.compile(r"""(?P<claim>.+["'”’].*)\sin\s(?P<selector>(?:css|testid)=.+)""", re.IGNORECASE)


def element(text: str) -> m.Element | None:
    found = _SELECTOR.fullmatch(text)
    if not found:
        return None
    return m.Element((m.Part("css" if found["by"].lower() == "css" else "testid", found["value"]),))


def expectation(sentence: str) -> m.Check | None:
    """One clause about one selector, or None for a sentence that is left to the grammar."""
    if placed := _AS_PLACE.fullmatch(sentence):
        found = parse("{text} IS <shown>?", read(placed["claim"]))
        if found and found["text"].quoted:
            return m.Shows(found["text"].text, target=element(placed["selector"]), negated=found.negated)
    subject = _AS_SUBJECT.fullmatch(sentence)
    if not subject and not placed:
        return None
    target, rest = element(subject["selector"]) if subject else None, read((subject and subject["rest"]) or "is shown")
    if target and (found := parse("IS <shown>", rest) or parse("~ <appears>", rest)):
        return m.Visible(target=target, negated=found.negated)
    if target and (found := parse("IS <gone>", rest) or parse("~ <vanishes>", rest)):
        return m.Visible(target=target, negated=not found.negated, passing=True)
    if found := parse("IS {state=<state>}", rest):
        state, denied = v.STATES[" ".join(found["state"].words)]
        return m.InState(state, target=target, negated=found.negated != denied)
    if (found := parse("~ has|have the value {text}", rest)) and found["text"].quoted:
        return m.Holds(found["text"].text, target=target, negated=found.negated)
    if (found := parse("~ <shows> {text}", rest)) and found["text"].quoted:
        return m.Shows(found["text"].text, target=target, negated=found.negated)
    if (found := parse("matches {amount}", rest)) and (amount := amount_in(found["amount"])):
        return m.Count(amount.least, amount.most, target=target)
    if not subject:
        raise Declined("a selector takes one plain clause", wording=WORDING)
    return None


def with_selector_quoted(sentence: str) -> str:
    """So that the grammar takes a selector that a sentence begins with for one word."""
    found = _AS_SUBJECT.fullmatch(sentence)
    return quote(found["selector"]) + (found["rest"] or "") if found else sentence
