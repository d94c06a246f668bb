"""The sentences that owe nothing to the page, read as the steps that a config would write for them."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from qagent.config.read.json_text import parse_json
from qagent.config.read.tidy import METHODS, tidied_step
from qagent.core.errors import QAgentError
from qagent.core.flow import QUOTES, outside_quotes

Data = dict[str, Any]
# The roles or the blocks of a config. None stands for any.
Names = Collection[str] | None

_BEYOND_THE_PAGE = ("run", "request", "evaluate", "mock")
# Beside one of these, an action is a sentence about that element or value.
_OF_THE_PAGE = frozenset({"target", "field", "to", "value", "key"})


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


_SUFFIX = r"\s*, expect (?=\S)"
_END = rf"(?:\s*\.?\Z|{_SUFFIX})"
# `Step.intent` does not escape a quote inside a text, so a quotation ends only where the sentence can go on.
_GOES_ON = rf"(?={_END}|,? (?:and )?(?:with|as|after|status|the header)\s)"
_SHORT = "|".join(f"{opening}[^{closing}]*{closing}" for opening, closing in QUOTES.items())
_TEXT = "(?:" + "|".join(f"{opening}.*?{closing}" for opening, closing in QUOTES.items()) + ")" + _GOES_ON
_VARIABLE = r"\{\{[^{}]+\}\}"
_WORD = rf"(?:{_SHORT}|(?:{_VARIABLE}|\S)+?)(?=\s|\Z|{_SUFFIX})"
_NAME = rf"(?:{_SHORT}|[^\s,]+?)(?={_END}|,?\s)"
_METHOD = "|".join(METHODS)
_OPENING = f"[{''.join(QUOTES)}]?"
_URL = rf"(?={_OPENING}(?:[/*]|https?://|\$\{{|\{{\{{|secret:))(?P<target>{_WORD})"
_SCRIPT = r"\.[cm]?[jt]s"
_QUOTED_SCRIPT = "|".join(f"{opening}[^{closing}]+{_SCRIPT}{closing}" for opening, closing in QUOTES.items())

_EXPECT = _pattern(_SUFFIX)
_ENDING = _pattern(rf"\s*\.?\Z|{_SUFFIX}(?P<expect>.+)")
_OPTIONALLY = _pattern(r"optionally,? (?=\S)")
_AS_ROLE = _pattern(rf"as (?P<role>{_SHORT}|[^,]+?)\s*, (?=\S)")
_LOG_IN = _pattern(r"log in as (?P<role>.+?)\.?")
_REMEMBER = _pattern(rf"remember (?P<target>.+) as (?P<name>{_NAME})\.?")
# Only in backticks: `run the command "Format"` is what a person does in an editor's palette.
_RUN = _pattern(rf"run the command (?=`)(?P<target>{_TEXT})(?: as (?P<name>{_NAME}))?(?={_END})")
_USE = _pattern(rf"use (?P<surely>the block )?(?P<block>{_SHORT})")
_PARAMETER = _pattern(rf"(?:,? and(?: with)?|,? with|,) (?P<name>\w+) (?P<text>{_SHORT})")
_STARTS = {
    "request": _pattern(rf"request (?P<method>{_METHOD}) {_URL}"),
    "mock": _pattern(rf"mock (?:(?P<method>{_METHOD}) )?{_URL}"),
    # TypeScript too, so that it is refused and not taken for something to do on the page.
    "evaluate": _pattern(rf"evaluate (?P<target>{_QUOTED_SCRIPT}|\S+?{_SCRIPT})(?=\s|{_END})"),
}
_JOINT = r",? (?:and )?"
_PARTS = {
    "status": _pattern(rf"{_JOINT}(?:with )?status (\d{{1,9}}\b|{_VARIABLE})"),
    "headers": _pattern(rf"{_JOINT}(?:with )?the header ({_TEXT})"),
    "drop": _pattern(rf"{_JOINT}as (dropped)\b"),
    "delay": _pattern(rf"{_JOINT}after (\d{{1,9}}(?:\.\d+)?(?:e-\d+)?|{_VARIABLE}) seconds?\b"),
    "as": _pattern(rf"{_JOINT}as ({_NAME})"),
    "value": _pattern(rf"{_JOINT}with ({_TEXT})?"),
}
_HEADER = '[with the header "Name: value"]'
_FORMS = {
    "request": (("headers", "as", "value"), f"request METHOD URL [with BODY] {_HEADER} [as NAME]"),
    "evaluate": (("as", "value"), "evaluate FILE.js [with BODY] [as NAME]"),
    "mock": (
        ("status", "headers", "drop", "delay", "value"),
        f"mock [METHOD] URL [with BODY] [with status N] {_HEADER} [as dropped] [after N seconds]",
    ),
}


class UnreadableSentence(ValueError):
    """It starts as one of the forms, and does not go on as that. The message quotes nothing, for fear of secrets."""


def structured(sentence: str, *, roles: Names = None, blocks: Names = None) -> Data | None:
    """The step as a config would write it, or None for a sentence that is all about the page, or is unreadable."""
    try:
        return _read(sentence, roles, blocks)
    except UnreadableSentence:
        return None


def read_step(step: Any, *, roles: Names = None, blocks: Names = None) -> Any:
    """A written step with its sentence read, or else the step itself. Raises `UnreadableSentence`."""
    keys = {"action": step} if isinstance(step, str) else step
    if not isinstance(keys, dict) or not isinstance(keys.get("action"), str):
        return step
    others = {key: value for key, value in keys.items() if key != "action" and value is not None}
    if others.keys() & _OF_THE_PAGE or not (read := _read(keys["action"], roles, blocks)):
        return step
    if "expect" in read and isinstance(others.get("expect"), str):
        read["expect"] += f" and {others.pop('expect')}"
    if twice := [key for key in read if others.get(key, read[key]) != read[key]]:
        raise UnreadableSentence(f'the sentence and the key "{twice[0]}" say different things. Remove one.')
    return read | others


def reaches_beyond_page(step: Any) -> bool:
    """Whether some config would load this written step as a command, a script, a request, a mock or a block."""
    try:
        read = read_step(step)
    except UnreadableSentence:
        return True
    tidy = tidied_step(dict(read) if isinstance(read, dict) else read)
    return isinstance(tidy, dict) and ("use" in tidy or tidy.get("action") in _BEYOND_THE_PAGE)


def hides_in_a_sentence(step: Any) -> bool:
    """Whether it reaches beyond the page although its keys do not say so."""
    action = step.get("action") if isinstance(step, dict) else step
    return isinstance(action, str) and len(action.split()) > 1 and reaches_beyond_page(step)


def _read(sentence: str, roles: Names, blocks: Names) -> Data | None:
    rest, prefixes = sentence.strip(), dict[str, Any]()
    while True:
        if "optional" not in prefixes and (found := _OPTIONALLY.match(rest)):
            prefixes["optional"] = True
        elif "role" not in prefixes and (found := _AS_ROLE.match(rest)) and (role := _known(found["role"], roles)):
            prefixes["role"] = role
        else:
            break
        rest = rest[found.end() :]
    step = _with_parts(rest) or _command(rest) or _use(rest, blocks) or _plain(rest, roles)
    if step.get("role", prefixes.get("role")) != prefixes.get("role", step.get("role")):
        raise UnreadableSentence("the sentence names two roles. Keep one.")
    return None if not prefixes and step == {"action": rest} else step | prefixes


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and QUOTES.get(text[0]) == text[-1] else text


def _known(written: str, names: Names) -> str | None:
    name = _unquoted(written)
    if names is None or name in names:
        return name
    return next((known for known in names if known.casefold() == name.casefold()), None)


def _ending(sentence: str, position: int) -> Data | None:
    """None when the sentence goes on with something else than an expectation."""
    found = _ENDING.match(sentence, position)
    return found and ({"expect": found["expect"]} if found["expect"] else {})


def _plain(sentence: str, roles: Names) -> Data:
    suffix = outside_quotes(_EXPECT, sentence)
    action, ending = (sentence[: suffix.start()], {"expect": sentence[suffix.end() :]}) if suffix else (sentence, {})
    if (found := _LOG_IN.fullmatch(action)) and (role := _known(found["role"], roles)):
        return {"action": "login", "role": role} | ending
    if found := _REMEMBER.fullmatch(action):
        return {"action": "remember", "target": found["target"], "as": _unquoted(found["name"])} | ending
    return {"action": action} | ending


def _command(sentence: str) -> Data | None:
    if not (found := _RUN.match(sentence)):
        return None
    saved = {"as": _unquoted(found["name"])} if found["name"] else {}
    return {"action": "run", "target": found["target"][1:-1]} | saved | (_ending(sentence, found.end()) or {})


def _use(sentence: str, blocks: Names) -> Data | None:
    """Without the words "the block", `use "Express delivery"` may be something to do on the page."""
    found = _USE.match(sentence)
    if not found or not (block := _known(found["block"], None if found["surely"] else blocks)):
        return None
    parameters, position = dict[str, str](), found.end()
    while (part := _PARAMETER.match(sentence, position)) and part["name"] not in parameters:
        parameters[part["name"]], position = part["text"][1:-1], part.end()
    if (ending := _ending(sentence, position)) is not None:
        return {"use": block} | ({"with": parameters} if parameters else {}) | ending
    if found["surely"] or parameters:
        raise _unreadable(position, 'use "BLOCK" [with NAME "text" and NAME "text"]')
    return None


def _with_parts(sentence: str) -> Data | None:
    for action, start in _STARTS.items():
        if found := start.match(sentence):
            method = found.groupdict().get("method") or ""
            step: Data = {"action": action, "target": f"{method.upper()} {_unquoted(found['target'])}".strip()}
            position = found.end()
            while (ending := _ending(sentence, position)) is None:
                position = _add_part(step, sentence, position)
            return step | ending
    return None


def _add_part(step: Data, sentence: str, position: int) -> int:
    """Return where the part ends."""
    keys, form = _FORMS[step["action"]]
    key, found = next(((key, part) for key in keys if (part := _PARTS[key].match(sentence, position))), ("", None))
    if not found or (key in step and key != "headers"):
        raise _unreadable(position, form)
    text, end = found[1], found.end()
    if key == "headers":
        name, colon, value = text[1:-1].partition(":")
        if not colon or not name.strip() or name.strip() in step.setdefault("headers", {}):
            raise _unreadable(position, form)
        step["headers"][name.strip()] = value.strip()
    elif key == "value" and text is None:
        step["value"], end = _json_at(sentence, end)
    elif key in ("status", "delay") and text[0].isdigit():
        step[key] = int(text) if text.isdigit() else float(text)
    else:
        step[key] = key == "drop" or _unquoted(text)
    return end


def _json_at(sentence: str, position: int) -> tuple[Any, int]:
    try:
        _, end = json.JSONDecoder().raw_decode(sentence, position)
        _, value = parse_json(sentence[position:end], Path())
    except (ValueError, RecursionError, QAgentError):
        value = None
    if value is None:
        raise UnreadableSentence(
            'the body after "with" is neither JSON nor quoted text. Write it as in {"name": "{{name}}", "count": 2}.'
        )
    return value, end


def _unreadable(position: int, form: str) -> UnreadableSentence:
    return UnreadableSentence(f"the sentence cannot be read after its first {position} characters. Write: {form}")
