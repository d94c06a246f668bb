"""Renders scripts as a Playwright Test file. Needs no browser, model or config."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from qagent.core.files import shipped
from qagent.core.moves import Move, SignedIn, SwitchRole
from qagent.core.script import Script, ScriptStep
from qagent.script import typescript
from qagent.script.login_files import LoginFile
from qagent.script.lower import lower, may_not_happen, precondition

if TYPE_CHECKING:
    from jinja2 import Environment

HEADER = "// qagent-compiled: "
_HELPERS = ("chain", "env", "expect", "secret", "seen", "words")
_PLAIN_LOGIN = re.compile(r"(as [^,]*, )?login")
# Each path from a root flow to a leaf.
Paths = Sequence[Sequence[Script]]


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


def _statements(moves: Iterable[Move], step: ScriptStep) -> list[str]:
    return [typescript.statement(call) for move in moves for call in lower(move, step)]


def _helpers(lines: Iterable[str]) -> list[str]:
    code = "\n".join(lines)
    return [name for name in _HELPERS if re.search(rf"\b{name}\(", code)]


def _login_moves(step: ScriptStep) -> slice | None:
    """Without the change of role before them, and what the step goes on to do or check, which are the flow's own."""
    ends = [count for count, move in enumerate(step.moves, 1) if isinstance(move, SignedIn)]
    if not ends and step.moves and _PLAIN_LOGIN.fullmatch(step.intent):
        # A role's own steps may end with a check of their own.
        ends = [len(step.moves)]
    # An optional step branches after its first action, so its moves cannot be one call.
    return slice(int(isinstance(step.moves[0], SwitchRole)), ends[-1]) if ends and not step.optional else None


def logins_in(paths: Paths) -> dict[tuple[str, int], LoginFile]:
    """By flow, and by the place of the step among its steps and after steps."""
    logins = {}
    for path in paths:
        role = path[0].role
        for script in path:
            roles = [role := _role_in(step, role) for step in script.steps]
            after_role = script.role
            roles += [after_role := _role_in(step, after_role) for step in script.after]
            for place, step in enumerate((*script.steps, *script.after)):
                if span := _login_moves(step):
                    lines = _statements(step.moves[span], step)
                    code = render_template("login.ts", imports=_helpers(lines), lines=lines)
                    logins[script.flow, place] = LoginFile(roles[place] or "", code)
    return logins


def _role_in(step: ScriptStep, before: str | None) -> str | None:
    return next((move.role for move in step.moves if isinstance(move, SwitchRole)), before)


def _function_names(logins: Iterable[LoginFile]) -> dict[LoginFile, str]:
    names: dict[LoginFile, str] = {}
    for login in dict.fromkeys(logins):
        name = "logInAs" + "".join(word.capitalize() for word in login.words)
        names[login] = f"{name}_{len(names) + 1}" if name in names.values() else name
    return names


def _body(step: ScriptStep, log_in: str | None) -> list[str]:
    """`log_in` names the function that stands for the step's login."""
    if log_in and (span := _login_moves(step)):
        before, after = step.moves[: span.start], step.moves[span.stop :]
        lines = [*_statements(before, step), f"await {log_in}(flow);", *_statements(after, step)]
    else:
        lines = _statements(step.moves, step)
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


def render(paths: Paths, imported: Mapping[tuple[str, int], LoginFile] | None = None) -> str:
    """Return the spec of a root flow. It imports these of `logins_in(paths)`, and spells out the others."""
    root = paths[0][0]
    header = {"flow": root.flow, "hash": root.hash, "compiled_at": root.compiled_at}
    imported = imported or {}
    logins = _function_names(imported.values())
    calls = {place: logins[login] for place, login in imported.items()}
    bodies, afters = {}, {}
    for script in (script for path in paths for script in path):
        numbered = enumerate((*script.steps, *script.after))
        steps = [(step.intent, _body(step, calls.get((script.flow, place)))) for place, step in numbered]
        bodies[script.flow], afters[script.flow] = steps[: len(script.steps)], steps[len(script.steps) :]
    used = _helpers(line for steps in (*bodies.values(), *afters.values()) for _, lines in steps for line in lines)
    chained = len(paths[0]) > 1
    return render_template(
        "spec.ts",
        header=HEADER + json.dumps(header, separators=(",", ":")),
        imports=sorted({"test", *used, *(["chain"] if chained else [])}),
        logins=logins,
        paths=paths,
        bodies=bodies,
        afters=afters,
        chained=chained,
    )
