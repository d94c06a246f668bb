"""Reads the steps that give data, whose expectations are about that data, and sentences about the page's requests."""

import re

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import EVERY, NO, SOME
from qagent.core.flow import Step
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.amounts import bounds_in
from qagent.language.grammar import parse, parses
from qagent.language.words import Phrase, number, read

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ROUTE = re.compile(rf"(?:(?:{'|'.join(_METHODS)}) )?(?:/|https?://|\$\{{)\S*", re.IGNORECASE)
_JOINERS = frozenset({"and", "but", ","})
_SENT = "no|a|the? request_to? {route} request? IS {just=just}? {verb=sent|requested|made|answered} {rest}?"
_OFTEN = {"once": "1 time", "twice": "2 times"}
_FORMS: tuple[tuple[str, m.Relation], ...] = (
    ("{path} IS empty", "is empty"),
    ("{path} IS present", "exists"),
    ("{path} ~ exists|exist", "exists"),
    ("{path} IS at_least {value}", "at least"),
    ("{path} IS at_most {value}", "at most"),
    ("{path} IS more_than|greater_than {value}", "more than"),
    ("{path} IS less_than {value}", "less than"),
    ("{path} ~ has|have at_least #length item|items", "at least"),
    ("{path} ~ has|have #length item|items", "is"),
    ("{path} ~ contains|contain|includes|include {value}", "contains"),
    ("{path} IS {value}", "is"),
)


def _path(written: str, value: str) -> str:
    if written.lower() == "status" and re.fullmatch(r"[1-5]\d\d", value):
        return ":status"
    whole = {"body": ":body", "it": "", "reply": "", "response": "", "result": "", "output": ":body"}
    return whole.get(written.lower(), re.sub(r"\[(\d+)\]", r".\1", written).removeprefix("$").removeprefix("."))


def _condition(clause: Phrase) -> m.ReplyCondition:
    for pattern, relation in _FORMS:
        found = parse(pattern, clause.after({"the", "its"}))
        if not found or len(found["path"]) != 1 or len(value := found.get("value") or found["path"]) != 1:
            continue
        if length := found.get("length"):
            path = f"{_path(found['path'].text, '').replace(':body', '')}.length".removeprefix(".")
            return m.ReplyCondition(path, relation, str(number(length.words[0])), found.negated)
        wanted = value.text if "value" in found.slots else ""
        return m.ReplyCondition(_path(found["path"].text, wanted), relation, wanted, found.negated)
    raise Declined(
        f'"{clause.text}" is not a condition on a reply',
        wording='status is 201 and order.state is "paid" and items has 2 items and note contains "thanks"',
    )


def _method_and_url(target: str) -> tuple[str, str]:
    first, _, rest = target.strip().partition(" ")
    return (first.upper(), rest.strip()) if rest and first.upper() in _METHODS else ("", target.strip())


def _is_a_condition(clause: Phrase) -> bool:
    try:
        condition = _condition(clause)
    except Declined:
        return False
    return condition.path.lower() not in ("url", "page") and clause.words[-1] not in v.CLASSES["shown"] - {"present"}


def _of_the_result(step: Step) -> tuple[tuple[m.ReplyCondition, ...], str | None]:
    """The conditions on what a command or a script gives, and the rest of the expectation, which is about the page."""
    own = []
    rest: list[str] = []
    for clause in read(step.expect or "").split(_JOINERS):
        is_bare = step.action == "evaluate" and not clause.tokens[0].quoted and not rest
        if clause.words[0] == "its" or (is_bare and _is_a_condition(clause)):
            condition = _condition(clause)
            own.append(replace(condition, path="status") if condition.path == ":status" else condition)
        else:
            rest.append(clause.written)
    return tuple(own), (" and ".join(rest) or None) if own else step.expect


def as_exchange(step: Step) -> tuple[m.Request | m.Mock | m.RunCommand | m.Evaluate, str | None]:
    """Also gives what the step expects of the page."""
    method, url = _method_and_url(step.target or "")
    if step.action == "request":
        conditions = tuple(map(_condition, read(step.expect or "").split(_JOINERS)))
        return m.Request(method or "GET", url, step.body, step.value, step.headers, conditions, step.save_as), None
    if step.action == "mock":
        answer = (step.status, step.body, step.value, step.headers)
        return m.Mock(method, url, *answer, step.delay or 0, step.drop), step.expect
    conditions, rest = _of_the_result(step)
    if step.action == "run":
        return m.RunCommand(step.command, step.save_as, conditions), rest
    return m.Evaluate(url, step.value if step.body is None else step.body, conditions, step.save_as), rest


def _of_a_request(clause: Phrase) -> m.ReplyCondition | None:
    status = parse("it? IS? answered with? status? #status", clause)
    if status:
        return m.ReplyCondition(":status", "is", status["status"].text, status.negated)
    if clause.words[0] != "its":
        return None
    if (header := parse("its header {name} {rest}", clause)) and len(header["name"]) == 1:
        return replace(_condition(read(f"it {header['rest'].written}")), path=f":header.{header['name'].text.lower()}")
    if answer := parse("its answer's {rest}", clause):
        condition = _condition(answer["rest"])
        return replace(condition, path=condition.path if condition.path == ":status" else f":answer.{condition.path}")
    condition = _condition(clause)
    return replace(condition, path=re.sub(r"^answer\b", ":answer", condition.path))


def about_a_request(phrase: Phrase) -> list[m.Assert] | None:
    """For "POST /api/orders was sent once and its quantity is 3"."""
    first, *more = phrase.split(_JOINERS) or [phrase]
    found = next((one for one in parses(_SENT, first) if _ROUTE.fullmatch(one["route"].text)), None)
    if not found:
        return None
    route, rest = " ".join(filter(None, _method_and_url(found["route"].text))), found.get("rest")
    check = m.Assert(m.Subject("request", route, fresh=bool(found.get("just"))), quantifier=SOME)
    is_denied = found.negated != (first.words[0] == "no")
    if found["verb"].words[0] == "answered":
        if is_denied or not rest:
            return None
        more, rest = [read(f"answered {rest.written}"), *more], None
    conditions = tuple(filter(None, map(_of_a_request, more)))
    if len(conditions) < len(more) or (is_denied and (more or rest)):
        return None
    if not rest:
        return [replace(check, quantifier=NO if is_denied else SOME, conditions=conditions)]
    often = bounds_in(read(" ".join(_OFTEN.get(word, word) for word in rest.words)))
    if not often or often.noun.words not in (("time",), ("times",)):
        return None
    each = [replace(check, quantifier=EVERY, conditions=conditions)] if conditions else []
    return [replace(check, quantifier=m.Quantifier("count", often.least, often.most)), *each]
