"""What a person would change in a file that QAgent does not rewrite."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import msgspec

from qagent.config.edit.splicing import canonical
from qagent.config.problems import Origins, quoted, shown_path
from qagent.config.read.flow_file import GHERKIN_SUFFIXES, MARKDOWN_SUFFIXES
from qagent.config.read.tidy import tidied_step
from qagent.core.flow import Step, in_quotes

Data = dict[str, Any]

_IN_A_SENTENCE = {"action", "target", "to", "field", "value", "key", "expect", "for", "role", "as", "at", "optional"}


def as_sentence(step: Step) -> str:
    """`Step.intent`, but for the actions whose intent is not a sentence that reads back as the step."""
    value = in_quotes(step.value or "")
    words = {
        "navigate": f"go to {in_quotes(step.target or step.to or '/')}",
        "fill": f"fill {step.subject} with {value}",
        "select": f"select {value} from {step.subject}",
        "upload": f"upload {value} to {step.subject}",
        "wait": f"wait until {step.expectation or 'the page settles'}",
    }.get(step.action)
    if words is None:
        words = step.intent
    else:
        words += f", expect {step.expect}" if step.expect and step.action != "wait" else ""
        words = f"as {step.role}, {words}" if step.role else words
    return f"optionally {words}" if step.optional else words


def changes_by_hand(origins: Origins, index: int, before: Data, after: Data | None) -> str:
    """`index` is the flow's in the whole suite."""
    file = origins.of_flow(index)[0]
    heading = f"QAgent does not rewrite {shown_path(file)}. Change the flow {quoted(str(before.get('name')))} there:"
    return "\n  ".join([heading, *_changes(origins, index, before, after)])


def _changes(origins: Origins, index: int, before: Data, after: Data | None) -> Iterator[str]:
    def place(*location: str | int) -> str:
        return origins.place(("flows", index, *location))

    if after is None:
        yield f"{place()}: remove the flow"
        return
    for key in before | after:
        if key != "steps" and before.get(key) != after.get(key):
            yield f"{place(key)}: " + (f"write: {key}: {_json(after[key])}" if key in after else f"remove {key}")
    suffix, old, new = origins.of_flow(index)[0].suffix.lower(), before["steps"], after["steps"]
    matcher = SequenceMatcher(None, list(map(canonical, old)), list(map(canonical, new)), autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        lines = [] if kind == "equal" else [_line(step, suffix) for step in new[new_start:new_end]]
        for at in () if kind == "equal" else range(start, end):
            yield f"{place('steps', at)}: " + (f"replace it with: {lines.pop(0)}" if lines else "remove it")
        where = f"{place('steps', end - 1)}: add after it" if end else f"{place('steps', 0)}: add before it"
        yield from (f"{where}: {line}" for line in lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line(written: Any, suffix: str) -> str:
    if suffix not in (*MARKDOWN_SUFFIXES, *GHERKIN_SUFFIXES):
        # JSON on one line is YAML too.
        return f"- {_json(written)}"
    keys = tidied_step(dict(written) if isinstance(written, dict) else written)
    said = {key: value for key, value in keys.items() if key in _IN_A_SENTENCE and isinstance(value, str | bool)}
    step = msgspec.convert({"action": ""} | said, Step, strict=False)
    if suffix in MARKDOWN_SUFFIXES:
        line = f"- {as_sentence(step)}"
    elif step.action == "verify" and not (step.role or step.optional):
        line = f"Then {step.expectation}"
    else:
        line = f"When {as_sentence(step)}"
    rest = {key: value for key, value in keys.items() if key not in {*said, "description"}}
    return f"{line} (with {_json(rest)}, which only YAML and JSON can say)" if rest else line
