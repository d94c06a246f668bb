"""JSON as variables, and conditions on them. `runtime/spec/values.ts` is its twin."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from qagent.core.whole_words import stands_whole
from qagent.script.hashing import stringify

_LINK = re.compile(r"""https?://[^\s"'<>]*[^\s"'<>.,;:!?)\]]""")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_DEEPEST = 12
QUOTED = 200


def _not_json(constant: str) -> None:
    raise ValueError(constant)


def parsed(text: str) -> Any:
    """The JSON that a text holds, else the text."""
    try:
        return json.loads(text, parse_constant=_not_json)
    except (ValueError, RecursionError):
        return text.strip()


def flattened(data: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each value by its dotted path. A list also has a `length`, and a text its first `link`."""
    inside = f"{path}." if path else ""
    yield path, data if isinstance(data, str) else stringify(data)
    if isinstance(data, str) and (link := _LINK.search(data)):
        yield f"{inside}link", link[0].replace("&amp;", "&")
    if isinstance(data, list):
        yield f"{inside}length", str(len(data))
    if isinstance(data, list | dict) and path.count(".") < _DEEPEST:
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from flattened(item, f"{inside}{key}")


def holds(values: Mapping[str, str], path: str, relation: str, wanted: str, negated: bool) -> bool:
    """Only `exists` can hold of a path that is missing, so that a renamed field never satisfies a denial."""
    if path not in values:
        return relation == "exists" and negated
    actual = values[path]
    numbers = (float(actual), float(wanted)) if _NUMBER.fullmatch(actual) and _NUMBER.fullmatch(wanted) else None
    if relation in ("at least", "at most", "more than", "less than") and not numbers:
        return False
    outcomes = {
        "exists": True,
        "is": actual == wanted or bool(numbers and numbers[0] == numbers[1]),
        "contains": stands_whole(actual, wanted, "data"),
        "is empty": actual in ("", "[]", "{}", "null"),
        "at least": bool(numbers and numbers[0] >= numbers[1]),
        "at most": bool(numbers and numbers[0] <= numbers[1]),
        "more than": bool(numbers and numbers[0] > numbers[1]),
        "less than": bool(numbers and numbers[0] < numbers[1]),
    }
    return outcomes[relation] != negated


def first_broken(
    values: Mapping[str, str], conditions: Sequence[dict[str, Any]], what: str, redact: Callable[[str], str]
) -> tuple[str, str] | None:
    """What was expected and what was seen. `what` is "the reply" or the like, and its text is under `:body`."""
    for one in conditions:
        path, relation, wanted, negated = one["path"], one["relation"], one.get("value", ""), one.get("negated", False)
        if not holds(values, path, relation, wanted, negated):
            there = redact(values.get(path, values[":body"]))[:QUOTED]
            expected = f"{path.lstrip(':') or what} {'not ' * negated}{relation} {wanted}".rstrip()
            return expected, f"it is {there}" if path in values else f"{what} has none: {there}"
    return None
