"""Reads a `request` step. It owes nothing to the page, and its expectation is about the reply."""

import re

from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.resolver import Declined
from qagent.language.grammar import parse
from qagent.language.words import Phrase, number, read

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_FORMS: tuple[tuple[str, m.Relation], ...] = (
    ("{path} IS empty", "is empty"),
    ("{path} IS present", "exists"),
    ("{path} ~ exists|exist", "exists"),
    ("{path} IS at_least {value}", "at least"),
    ("{path} IS at_most {value}", "at most"),
    ("{path} ~ has|have at_least #length item|items", "at least"),
    ("{path} ~ has|have #length item|items", "is"),
    ("{path} ~ contains|contain|includes|include {value}", "contains"),
    ("{path} IS {value}", "is"),
)


def _path(written: str, value: str) -> str:
    if written.lower() == "status" and re.fullmatch(r"[1-5]\d\d", value):
        return ":status"
    whole = {"body": ":body", "it": "", "reply": "", "response": ""}
    return whole.get(written.lower(), re.sub(r"\[(\d+)\]", r".\1", written).removeprefix("$").removeprefix("."))


def _condition(clause: Phrase) -> m.ReplyCondition:
    for pattern, relation in _FORMS:
        found = parse(pattern, clause.after({"the"}))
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


def as_request(step: Step) -> m.Request:
    first, _, rest = (step.target or "").strip().partition(" ")
    method, url = (first.upper(), rest.strip()) if rest and first.upper() in _METHODS else ("GET", step.target or "")
    conditions = tuple(map(_condition, read(step.expect or "").split({"and", "but", ","})))
    return m.Request(method, url.strip(), step.body, step.value, step.headers, conditions, step.save_as)
