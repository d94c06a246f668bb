"""Renders scripts as a Playwright Test file. Needs no browser, model or config."""

import json
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from qagent.core.files import shipped
from qagent.core.script import Script, ScriptStep
from qagent.script import typescript
from qagent.script.lower import lower, may_not_happen, precondition

if TYPE_CHECKING:
    from jinja2 import Environment

HEADER = "// qagent-compiled: "
_HELPERS = ("chain", "env", "expect", "secret", "seen", "words")


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(shipped("templates/spec")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(string=typescript.string, comment=typescript.comment)
    return templates


def render_template(name: str, **values: Any) -> str:
    return _templates().get_template(f"{name}.j2").render(values)


def _body(step: ScriptStep) -> list[str]:
    lines = [typescript.statement(call) for move in step.moves for call in lower(move, step)]
    inner = [f"  {line}" for line in lines]
    if needed := precondition(step):
        lines = [f"if (await flow.offers({typescript.expression(needed)})) {{", *inner, "}"]
    elif step.optional:
        tried = sum(len(lower(move, step)) for move in step.moves[: may_not_happen(step)])
        head, rest = ["await flow.optionally(async () => {", *inner[:tried]], inner[tried:]
        lines = [f"if ({head[0]}", *head[1:], "})) {", *rest, "}"] if rest else [*head, "});"]
    if step.timeout:
        lines = [f"flow.allow({round(step.timeout * 1000)});", *lines, "flow.allow();"]
    return [typescript.comment(f"Read as: {step.interpreted}"), *lines] if step.interpreted else lines


def render(paths: Sequence[Sequence[Script]]) -> str:
    """Return the spec of a root flow, given each path from it to a leaf."""
    root = paths[0][0]
    header = {"flow": root.flow, "hash": root.hash, "compiled_at": root.compiled_at}
    bodies = {script.flow: [(step.intent, _body(step)) for step in script.steps] for path in paths for script in path}
    afters = {script.flow: [(step.intent, _body(step)) for step in script.after] for path in paths for script in path}
    code = "\n".join(line for steps in (*bodies.values(), *afters.values()) for _, lines in steps for line in lines)
    chained = len(paths[0]) > 1
    used = [name for name in _HELPERS if re.search(rf"\b{name}\(", code) or (name == "chain" and chained)]
    return render_template(
        "spec.ts",
        header=HEADER + json.dumps(header, separators=(",", ":")),
        imports=sorted(["test", *used]),
        paths=paths,
        bodies=bodies,
        afters=afters,
        chained=chained,
    )
