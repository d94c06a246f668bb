"""What each action needs from its step, and what it would ignore."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from qagent.config import commands
from qagent.config.problems import listed, quoted
from qagent.config.read.tidy import METHODS
from qagent.config.sensitive import is_secret_header
from qagent.config.validate.patterns import pattern_problems
from qagent.core import template
from qagent.core.flow import KNOWN_ACTIONS, POSITION, Step

# Keys that say the same thing, so that a step takes only one of them.
Alternatives = tuple[str, ...]


class Shape(NamedTuple):
    needs: tuple[Alternatives, ...] = ()
    takes: tuple[Alternatives, ...] = ()
    example: str = ""


NAME_RULE = 'A name has Latin letters, digits and _, does not start with a digit, and is not "unique".'

_REQUEST = re.compile(rf"(?:(?:{'|'.join(METHODS)}) )?(?:/|(?i:https?)://|\$\{{|\{{\{{)|secret:")
_WAITS_FOR = re.compile(r"wait (?:for|until) (?!the page (?:to )?settle|\d)", re.IGNORECASE)
_ANY_STEP_TAKES = frozenset({"action", "expect", "timeout", "optional", "role", "description"})
# "Lock" and "evaluated" are sentences, and no slips.
_LIKE_OTHER_WORDS = frozenset({"mock", "evaluate"})
_ELEMENT = ("target", "field")
_SENTENCE = Shape(takes=(_ELEMENT, ("to",), ("value",), ("key",)))
_CLICK = Shape(needs=(_ELEMENT,), takes=(("key",), ("at",)), example='"target": "Save button"')
_SHAPES = {
    "login": Shape(),
    "navigate": Shape(needs=(("target", "to"),), example='"target": "/cart"'),
    "click": _CLICK,
    "double-click": _CLICK._replace(example='"target": "the first row"'),
    "right-click": _CLICK,
    "triple-click": _CLICK,
    "hover": Shape(needs=(_ELEMENT,), takes=(("at",),), example='"target": "Account menu"'),
    "check": Shape(needs=(_ELEMENT,), example='"target": "Remember me"'),
    "uncheck": Shape(needs=(_ELEMENT,), example='"target": "Remember me"'),
    "fill": Shape(needs=(("field", "target"), ("value",)), example='"field": "Name", "value": "Ada"'),
    "select": Shape(needs=(("field", "target"), ("value",)), example='"field": "Country", "value": "Peru"'),
    "upload": Shape(needs=(("field", "target"), ("value",)), example='"field": "Photo", "value": "photo.png"'),
    "press": Shape(needs=(("key",),), takes=(_ELEMENT,), example='"key": "Enter"'),
    "drag": Shape(needs=(("target",), ("to",)), example='"target": "the first card", "to": "Done"'),
    "wait": Shape(takes=(("for", "target"),)),
    "verify": Shape(needs=(("expect", "target"),), takes=(("judge",),), example='"expect": "\'Saved\' is shown"'),
    "remember": Shape(needs=(_ELEMENT, ("as",)), example='"target": "the order number", "as": "order"'),
    "request": Shape(
        needs=(("target",),), takes=(("value",), ("headers",), ("as",)), example='"target": "POST /api/orders"'
    ),
    "run": Shape(needs=(("target",),), takes=(("as",),), example='"target": ["node", "seed.js"]'),
    "evaluate": Shape(needs=(("target",),), takes=(("value",), ("as",)), example='"target": "cart.js"'),
    "mock": Shape(
        needs=(("target",),),
        takes=(("status",), ("value",), ("headers",), ("delay",), ("drop",)),
        example='"target": "GET /api/orders", "status": 500',
    ),
}


def step_problems(step: dict[str, Any]) -> Iterator[str]:
    """The step is tidy and fits the schema."""
    action = step["action"]
    if meant := _misspelt_action(action):
        yield f"unknown action {quoted(action)}. Did you mean {quoted(meant)}?"
        return
    shape = _SHAPES.get(action, _SENTENCE)
    name = action if action in _SHAPES else "a sentence"
    if lacking := [keys for keys in shape.needs if not step.keys() & keys]:
        needed = " and ".join(quoted(keys[0]) for keys in lacking)
        yield f'{name} needs {needed}. For example: {{"action": "{action}", {shape.example}}}'
    groups = shape.needs + shape.takes
    for keys in groups:
        if len(keys) > 1 and all(key in step for key in keys):
            either = listed(keys, " or ")
            yield f"{name} takes {either}, and would ignore one of the two. Say it all in {quoted(keys[0])}."
    own_keys = [key for keys in groups for key in keys]
    if ignored := [key for key in step if key not in _ANY_STEP_TAKES and key not in own_keys]:
        instead = f"it reads {listed(own_keys)}" if own_keys else "it needs only a role"
        yield f"{name} would ignore {listed(ignored, ' and ')}: {instead}. Remove that, or give it a step of its own."
    yield from _value_problems(step)


def _value_problems(step: dict[str, Any]) -> Iterator[str]:
    action, target = step["action"], step.get("target")
    if action == "run" and target is not None:
        try:
            commands.arguments(target)
        except ValueError as error:
            yield str(error)
    elif isinstance(target, list):
        yield 'only run takes a list as its "target". Write text in double quotes.'
    elif action in ("request", "mock") and target and not _REQUEST.match(target):
        yield (
            f'the "target" of {action} is a path or URL, such as "/api/orders" or "POST /api/orders". '
            f"The methods are {', '.join(METHODS)}."
        )
    value = step.get("value")
    are_options = isinstance(value, list) and value and all(isinstance(one, str | int | float) for one in value)
    if action == "select" and isinstance(value, dict | list) and not are_options:
        yield 'the "value" of select is one option, or a list of them such as ["Red", "Blue"].'
    elif action not in ("request", "mock", "evaluate", "select") and isinstance(value, dict | list):
        yield (
            'only request, mock, evaluate and select take an object or a list as their "value". '
            "Write text in double quotes."
        )
    if action == "mock":
        yield from _mock_problems(step)
    if "at" in step and not re.fullmatch(POSITION, step["at"].strip()):
        yield f'"at" cannot be {quoted(step["at"])}. Write across and then down, as in "90% 50%" or "10px 20px".'
    for key in ("action", "expect", "for", *(["target"] if action in ("verify", "wait") else ())):
        yield from pattern_problems(text) if isinstance(text := step.get(key), str) else ()
    if "as" in step and not is_name(step["as"]):
        yield f'"as" cannot be {quoted(step["as"])}. {NAME_RULE}'
    yield from header_problems(step.get("headers", {}))


def _mock_problems(step: dict[str, Any]) -> Iterator[str]:
    answers = [key for key in ("status", "value", "headers") if key in step]
    if step.get("drop") and answers:
        yield f"a dropped connection has no answer, so mock would ignore {listed(answers, ' and ')}. Remove one."
    elif not (answers or step.get("drop") or step.get("delay")):
        yield 'mock needs "status", "value", "delay" or "drop". For example: "status": 500'


def header_problems(headers: dict[str, str]) -> Iterator[str]:
    for header, value in headers.items():
        if is_secret_header(header) and value.strip() and not template.placeholders([value]):
            yield (
                f"the header {quoted(header)} is secret, and what is written here goes into the specs. "
                'Keep the value in .env, and write "secret:KEY" or "Bearer ${KEY}".'
            )


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier() and text != "unique"


def checks_something(step: dict[str, Any]) -> bool:
    return (
        step["action"] in ("login", "verify", "request")
        or "expect" in step
        or (step["action"] == "wait" and ("for" in step or "target" in step))
        or bool(_WAITS_FOR.match(step["action"]) or Step(step["action"]).with_claim_apart().expect)
    )


def _misspelt_action(action: str) -> str | None:
    """Any other word is a sentence, such as "logout" or "reload", so only a slip of the finger counts."""
    if action in KNOWN_ACTIONS or len(action.split()) > 1:
        return None
    from rapidfuzz.distance import OSA

    word = action.lower()
    distance, nearest = min((OSA.distance(word, known), known) for known in KNOWN_ACTIONS - _LIKE_OTHER_WORDS)
    is_near = distance == 1 or (distance == 2 and len(word) > 6 and word[:2] == nearest[:2])
    return nearest if is_near else None
