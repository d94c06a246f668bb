"""The exact sentence of a move: what the exact reader reads back to that move, on the same page."""

import json
from itertools import pairwise
from typing import Protocol

from qagent.core import moves as m
from qagent.language import vocabulary as v

_QUOTES = ('""', "''", "“”", "``")
_VERBS = {
    "has": ("shows", "does not show"), "whole": ("shows exactly", "does not show exactly"), "is": ("is", "is not"),
    "starts": ("starts with", "does not start with"), "ends": ("ends with", "does not end with"),
    "matches": ("matches", "does not match"), "above": ("is greater than", "is not greater than"),
    "below": ("is less than", "is not less than"), "atLeast": ("is at least", "is not at least"),
    "atMost": ("is at most", "is not at most"),
}  # fmt: skip
_STATES = {"struck": "crossed out"}


class Names(Protocol):
    """The words for what is on one page."""

    def target(self, target: m.Target, move: m.Move) -> str: ...

    def place(self, target: m.Target) -> str: ...


def quote(text: str) -> str:
    marks = next((pair for pair in _QUOTES if not set(pair) & set(text)), _QUOTES[0])
    return f"{marks[0]}{text}{marks[1]}"


def position(nth: int) -> str:
    word = next((word for word, index in v.ORDINALS.items() if index == nth), None)
    number = nth + 1
    return (
        word
        or f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    )


def _quantified(quantifier: m.Quantifier, noun: str) -> str:
    least, most = quantifier.least, quantifier.most
    if quantifier.kind == "count":
        amount = (
            least
            if least == most
            else f"at least {least}"
            if most is None
            else f"between {least} and {most}"
            if least
            else f"at most {most}"
        )
        return f"{amount} {noun}{'' if (most or least) == 1 and most != 0 else 's'}"
    words = {"some": "an" if noun[0] in "aeiou" else "a", "nth": f"the {position(quantifier.nth)}"}
    return f"{words.get(quantifier.kind, quantifier.kind)} {noun}"


def _subject(check: m.Assert, names: Names) -> str:
    subject, target = check.subject, check.target
    place = f" in {names.place(target)}" if target and subject.kind not in ("page", "element") else ""
    match subject.kind:
        case "page":
            return names.place(target) if target else "the page"
        case "element":
            assert target
            return names.target(target, check)
        case "url" | "title":
            return "the URL" if subject.kind == "url" else "the page title"
        case "value":
            return f"the value of {quote(subject.name or '')}{place}"
        case "records":
            key = f" for {quote(subject.name)}" if subject.name else ""
            cell = f"the {quote(subject.column)} of " if subject.column else ""
            return f"{cell}{_quantified(check.quantifier, 'row')}{key}{place}"
        case "message":
            return (
                _quantified(check.quantifier, " ".join(filter(None, ("new" * subject.fresh, subject.tone, "message"))))
                + place
            )
    called = f" {'containing' if subject.loose else 'called'} {quote(subject.name)}" if subject.name else ""
    return f"{_quantified(check.quantifier, subject.role or subject.kind)}{called}{place}"


def _outside_the_page(check: m.Assert) -> str:
    texts, none = " and ".join(map(quote, check.texts)), check.quantifier.kind == "no"
    if check.subject.kind == "alert":
        return f"{'no' if none else 'a'} native dialog {f'says {texts}' if texts else 'appears'}"
    file = quote(check.subject.name) if check.subject.name else "a file"
    if texts:
        return f"{file} is downloaded and {'does not contain' if check.negated else 'contains'} {texts}"
    return f"{file} is {'not ' * none}downloaded"


def _check(check: m.Assert, names: Names) -> str:
    subject, negated = check.subject, check.negated
    if subject.kind in ("alert", "download"):
        return _outside_the_page(check)
    if order := check.values("order"):
        place = f" in {names.place(check.target)}" if check.target else ""
        verb = "listed" if subject.kind == "records" else "shown"
        return " and ".join(f"{quote(one)} is {verb} before {quote(other)}{place}" for one, other in pairwise(order))
    if way := check.values("sorted"):
        by = f" by {quote(subject.column)}" if subject.column else ""
        return f"{names.place(check.target) if check.target else 'the list'} is sorted{by} in {way[0]} order"
    what = _subject(check, names)
    if subject.kind == "element" and check.quantifier.kind in ("count", "every", "some"):
        what = f"{_quantified(check.quantifier, 'element')} like {what}"
    elif subject.kind == "element" and check.quantifier.kind == "no":
        negated = True
    plural = check.quantifier.kind == "count" and (check.quantifier.most or check.quantifier.least) != 1
    tests = [test for test in check.tests if test.op != "denies"]
    if not tests:
        return f"{what} {'are' if plural else 'is'} {'not ' * negated}shown"
    op, value = tests[0].op, tests[0].value
    if op == "state" or (op == "is" and not value):
        return f"{what} is {'not ' * negated}{_STATES.get(value, value) or 'empty'}"
    verb = _VERBS[op][negated]
    verb = verb.replace("show", "contain") if check.of == "value" or subject.kind in ("url", "title") else verb
    return f"{what} {verb} {' and '.join(quote(test.value) for test in tests)}"


def say(move: m.Move, names: Names) -> str:
    """A step that no sentence can be, such as `remember`, is written as its JSON."""
    move = m.spelled(move)
    aimed = m.target_of(move)
    target = names.target(aimed, move) if aimed and not isinstance(move, m.BaseCheck) else ""
    match move:
        case m.Assert():
            return _check(move, names)
        case m.Navigate(url=url):
            return f"go to {quote(url or '/')}"
        case m.History(go=go):
            return go if go == "reload" else f"go {go}"
        case m.Click(double=double):
            return f"{'double-' * double}click {target}"
        case m.Hover():
            return f"hover over {target}"
        case m.Fill(value=value):
            return f"type {quote(value)} into {target}"
        case m.Select(option=option):
            return f"select {quote(option)} from {target}"
        case m.SetChecked(checked=checked):
            return f"{'check' if checked else 'uncheck'} {target}"
        case m.Press(key=key):
            return f"press {key}{target and ' in '}{target}"
        case m.Upload(file=file):
            return f"upload {quote(file)} to {target}"
        case m.Drag(onto=onto):
            return f"drag {target} onto {names.target(onto, m.Drag(onto, onto))}"
        case m.Scroll(text=text):
            return f"scroll to {quote(text) if text else 'the bottom'}"
        case m.Settle():
            return "wait until the page settles"
        case m.SignedIn():
            return "I am signed in"
        case m.Remember(name=name, pattern=pattern):
            return json.dumps({"action": "remember", "target": pattern or target, "as": name}, ensure_ascii=False)
        case m.Request(method=method, url=url):
            return json.dumps({"action": "request", "target": f"{method} {url}"}, ensure_ascii=False)
        case m.RunCommand(argv=argv):
            return json.dumps({"action": "run", "target": argv}, ensure_ascii=False)
        case m.Judged(claim=claim):
            return json.dumps({"action": "verify", "judge": "model", "expect": claim}, ensure_ascii=False)
        case m.EnterCode() | m.UseState() | m.UseHttpAuth() | m.UseCookies() | m.SwitchRole():
            return "login"
    # Only the explorer makes the rest.
    return str(move.__struct_config__.tag).replace("-", " ")
