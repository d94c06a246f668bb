"""The exact sentence of a move: what the exact reader reads back to that move, on the same page."""

import json
import shlex
from itertools import pairwise
from typing import Protocol

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import BROWSER_STATE
from qagent.core.flow import Step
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
_DURATIONS = (("day", 86400), ("hour", 3600), ("minute", 60))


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


def _kept(kind: str, name: str | None) -> str:
    noun = kind.replace("Storage", " storage item")
    return "the clipboard" if kind == "clipboard" else f"the {noun} {quote(name)}" if name else f"the {noun}s"


def _subject(check: m.Assert, names: Names) -> str:
    subject, target = check.subject, check.target
    if check.of == "count":
        things = _subject(replace(check, of="text", quantifier=m.Quantifier("count", 2, 2)), names)
        return f"the number of {things.removeprefix('2 ')}"
    if check.of not in ("text", "value") and target:
        return f"the {' '.join(filter(None, (check.of, check.named)))} of {names.target(target, check)}"
    if subject.kind in BROWSER_STATE:
        return _kept(subject.kind, subject.name)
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


def _condition(condition: m.ReplyCondition) -> str:
    path, relation, no = condition.path, condition.relation, "not " * condition.negated
    header = path.removeprefix(":header.")
    what = f"header {quote(header)}" if header != path else path.removeprefix(":") or "body"
    if relation in ("exists", "contains"):
        verb = f"does not {relation[:-1]}" if no else relation
    else:
        verb = f"is {no}{relation.removeprefix('is').strip()}".rstrip()
    return f"its {what} {verb}" + ("" if relation in ("exists", "is empty") else f" {quote(condition.value)}")


def _request(check: m.Assert) -> str:
    quantifier, sent = check.quantifier, "just " * check.subject.fresh + "sent"
    often = f" {_quantified(quantifier, 'time')}" if quantifier.kind == "count" else ""
    often = " at least 1 time" if quantifier.kind == "every" else often
    said = f"{check.subject.name} was {'not ' * (quantifier.kind == 'no')}{sent}{often}"
    return " and ".join([said, *map(_condition, check.conditions)])


def _browser_state(check: m.Assert) -> str | None:
    """None for a test of one value, which is worded like any other."""
    subject = check.subject
    if subject.kind == "request":
        return _request(check)
    if subject.kind == "console":
        texts = "".join(f" containing {quote(text)}" for text in check.texts)
        return f"the console has {_quantified(check.quantifier, subject.tone or 'message')}{texts}"
    if check.tests:
        return None
    verb = ("do not exist", "exist") if not subject.name else ("does not exist", "exists")
    return f"{_kept(subject.kind, subject.name)} {verb[check.quantifier.kind != 'no']}"


def _check(check: m.Assert, names: Names) -> str:
    subject, negated = check.subject, check.negated
    if subject.kind in ("alert", "download"):
        return _outside_the_page(check)
    if subject.kind in BROWSER_STATE and (said := _browser_state(check)):
        return said
    if order := check.values("order"):
        place = f" in {names.place(check.target)}" if check.target else ""
        verb = "listed" if subject.kind == "records" else "shown"
        return " and ".join(f"{quote(one)} is {verb} before {quote(other)}{place}" for one, other in pairwise(order))
    if way := check.values("sorted"):
        by = f" by {quote(subject.column)}" if subject.column else ""
        by += f" as {check.named}" if check.named else ""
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
    values = [test.value if test.sum else quote(test.value) for test in tests]
    if check.onto:
        return f"{what} is {'not ' * negated}{value} {names.target(check.onto, check)}"
    if (op, value) == ("state", "present"):
        return f"{what} {'does not exist' if negated else 'exists'}"
    if [test.op for test in tests] == ["atLeast", "atMost"]:
        return f"{what} is {'not ' * negated}between {' and '.join(values)}"
    if op == "state" or (op == "is" and not value):
        return f"{what} is {'not ' * negated}{_STATES.get(value, value) or 'empty'}"
    verb = _VERBS[op][negated]
    is_text = check.of == "text" and subject.kind not in ("url", "title", *BROWSER_STATE)
    return f"{what} {verb if is_text else verb.replace('show', 'contain')} {' and '.join(values)}"


def _picture(check: m.LooksLike, names: Names) -> str:
    masks = f" except for {' and '.join(map(names.place, check.masks))}" if check.masks else ""
    tolerance = f" within {check.tolerance:g}%" if check.tolerance else ""
    return (
        f"{names.place(check.target) if check.target else 'the page'} looks like {quote(check.name)}{masks}{tolerance}"
    )


def _exchange(move: m.Request | m.Mock | m.RunCommand | m.Evaluate) -> str:
    match move:
        case m.Mock():
            answer = Step("", value=move.text, body=move.json, headers=move.headers, status=move.status)
            said = replace(
                answer, action=f"mock {move.method}".strip(), target=move.url, drop=move.drop, delay=move.delay
            )
            return said.action_intent
        case m.Request():
            words = f"request {move.method} {move.url}"
        case m.RunCommand():
            words = f"run the command `{shlex.join(move.argv)}`"
        case m.Evaluate():
            words = f"evaluate {quote(move.file)}"
    return f"{words} as {move.name}" if move.name else words


def _setup(move: m.SetOffline | m.SetClock | m.AdvanceClock | m.SetStored | m.Resize) -> str:
    match move:
        case m.SetOffline(offline=offline):
            return f"go {'offline' if offline else 'online'}"
        case m.SetClock(time=time):
            return f"set the clock to {quote(time)}"
        case m.AdvanceClock(seconds=seconds):
            unit, size = next((one for one in _DURATIONS if not seconds % one[1]), ("second", 1))
            return f"advance the clock by {seconds / size:.12g} {unit}{'s' * (seconds != size)}"
        case m.Resize(width=width, height=height):
            return f"resize the window to {width} by {height}"
    kept = _kept(move.kind, move.name)
    return f"delete {kept}" if move.value is None else f"set {kept} to {quote(move.value)}"


def say(move: m.Move, names: Names) -> str:
    move = m.spelled(move)
    aimed = m.target_of(move)
    target = (
        names.target(aimed, move)
        if aimed and not isinstance(move, m.BaseCheck) and not getattr(move, "reads", None)
        else ""
    )
    match move:
        case m.Assert():
            return _check(move, names)
        case m.Navigate(url=url):
            return f"go to {quote(url or '/')}"
        case m.History(go=go):
            return go if go == "reload" else f"go {go}"
        case m.Accessible(target=place):
            return f"{names.place(place) if place else 'the page'} has no accessibility violations"
        case m.LooksLike():
            return _picture(move, names)
        case m.Click(at=at, holding=holding):
            kind = "double-" * move.double + "right-" * move.right + "triple-" * move.triple
            return f"{kind}click {target}{f' at {at}' if at else ''}{f' holding {holding}' if holding else ''}"
        case m.Hover(at=at):
            return f"hover over {target}{f' at {at}' if at else ''}"
        case m.Focus():
            return f"focus {target}"
        case m.TypeText(text=text):
            return f"append {quote(text)} to {target}" if target else f"type {quote(text)} at the cursor"
        case m.Paste():
            return f"paste into {target}"
        case m.ScrollBy(x=x, y=y):
            way = ("right" if x > 0 else "left") if x else "down" if y > 0 else "up"
            return f"scroll {target or 'the page'} {way} by {abs(x or y)} pixels"
        case m.SetOffline() | m.SetClock() | m.AdvanceClock() | m.SetStored() | m.Resize():
            return _setup(move)
        case m.Fill(value=value):
            return f"type {quote(value)} into {target}"
        case m.Select(option=option, others=others):
            return f"select {' and '.join(map(quote, (option, *others)))} from {target}"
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
        case m.Remember(name=name, reads=m.Assert() as reads):
            return f"remember {_subject(replace(reads, target=aimed), names)} as {name}"
        case m.Remember(name=name, pattern=pattern):
            return f"remember {quote(pattern) if pattern else target} as {name}"
        case m.Request() | m.Mock() | m.RunCommand() | m.Evaluate():
            return _exchange(move)
        case m.Judged(claim=claim):
            return json.dumps({"action": "verify", "judge": "model", "expect": claim}, ensure_ascii=False)
        case m.EnterCode() | m.UseState() | m.UseHttpAuth() | m.UseCookies() | m.SwitchRole():
            return "login"
    # Only the explorer makes the rest.
    return str(move.__struct_config__.tag).replace("-", " ")
