"""Find a config, and turn it into a `Config` or into one error that lists its problems."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from qagent.config import address, commands
from qagent.config.environment import APP_URL_VARIABLE, Environment
from qagent.config.limits import MAX_PROBLEMS_SHOWN
from qagent.config.model import Config
from qagent.config.problems import Origins, Problem, describe, refusal, shown_path
from qagent.config.read.includes import ConfigDocument, with_includes
from qagent.config.read.json_text import parse_json, read_text
from qagent.config.read.tidy import STEP_LISTS, tidied
from qagent.config.validate import rules
from qagent.config.validate.schema import schema_problems
from qagent.core import template
from qagent.core.errors import QAgentError

CONFIG_NAME = "qagent.json"


def find_config(given: Path | None) -> Path:
    """Return the file or the folder's config that was given, else the current folder's, else the git root's."""
    if given is not None:
        path = _absolute(given / CONFIG_NAME if given.is_dir() else given)
        if not path.is_file():
            raise QAgentError(f"There is no config at {shown_path(path)}. Check the path, or write one: qagent init")
        return path
    here = Path.cwd()
    # In a linked worktree or a submodule, .git is a file.
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    for folder in (here, root):
        if (folder / CONFIG_NAME).is_file():
            return folder / CONFIG_NAME
    searched = here if root == here else f"{here} or at the git root, {root}"
    raise QAgentError(f"There is no {CONFIG_NAME} in {searched}. Name one with --config, or write one: qagent init")


def load_config(path: Path, *, url: str | None = None) -> Config:
    """`url`, or else QAGENT_APP_URL, takes the place of `app.url`. No variable or secret has to be set yet."""
    path = _absolute(path)
    written, spelled = parse_json(read_text(path), path)
    if problems := _first_few(rules.reasons_not_to_read(written)):
        raise refusal(Origins(path), problems, written)

    variables_only = Environment(path.parent)
    written, spelled, origins = with_includes(ConfigDocument(written, spelled, Origins(path)), variables_only)
    if problems := _first_few(rules.size_problems(written)):
        raise refusal(origins, problems, written)

    document = tidied(spelled, variables_only)
    problems = _first_few(schema_problems(document))
    if len(problems) <= MAX_PROBLEMS_SHOWN:
        problems += _first_few(rules.rule_problems(document, problems, origins))

    override = _url_override(url, variables_only)
    app = document.get("app")
    if isinstance(app, dict) and isinstance(app.get("url"), str):
        app["url"] = override or app["url"].strip()
        if not address.may_be_web_url(app["url"]):
            problems.append(Problem(("app", "url"), address.not_a_web_url(app["url"])))
    if problems:
        raise refusal(origins, problems, document)
    return _build(origins, document, written.get("flows") or [])


def config_for_url(url: str, folder: Path) -> Config:
    """The default settings and no flows, for a folder that has no config."""
    return _build(Origins(_absolute(folder) / CONFIG_NAME), {"app": {"url": _checked_url(url, "The URL")}}, [])


def _build(origins: Origins, document: dict[str, Any], written_flows: list[dict[str, Any]]) -> Config:
    path = origins.config
    environment = Environment(path.parent, document)
    flows = [
        flow
        | {key: list(map(_step_fields, flow.get(key, ()))) for key in STEP_LISTS}
        | {"written": written["steps"], "file": origins.of_flow(index)[0]}
        for index, (flow, written) in enumerate(zip(document.get("flows", []), written_flows, strict=True))
    ]
    warnings = [
        f"{shown_path(origins.of(warning))}: {describe(warning, document, origins)}"
        for warning in rules.flow_warnings(document)
    ]
    added = {"path": path, "environment": environment, "flows": flows, "warnings": environment.warnings + warnings}
    added["auth"] = {
        role: account | {"steps": list(map(_step_fields, account.get("steps", ())))}
        for role, account in document.get("auth", {}).items()
    }
    added["hooks"] = {name: commands.arguments(command) for name, command in document.get("hooks", {}).items()}
    if (model := document.get("model")) is not None:
        added["model"] = model | {"wanted": True} if isinstance(model, dict) else {"wanted": model}
    # Keys that the schema accepts and the model has no field for are dropped here.
    return msgspec.convert(document | added, Config)


def _step_fields(step: dict[str, Any]) -> dict[str, Any]:
    """A command and a JSON body have fields of their own, so that `target` and `value` are always text."""
    renamed = {"target": "command", "value": "body"}
    return {(key if isinstance(value, str) else renamed.get(key, key)): value for key, value in step.items()}


def _url_override(url: str | None, environment: Environment) -> str | None:
    if url is not None:
        return _checked_url(url, "The URL")
    from_variable = environment.fill(f"${{{APP_URL_VARIABLE}:-}}")
    return _checked_url(from_variable, f"{APP_URL_VARIABLE}:") if from_variable else None


def _checked_url(url: str, origin: str) -> str:
    if not address.is_web_url(url.strip()):
        raise QAgentError(f"{origin} {address.not_a_web_url(url)}")
    return template.literal(url.strip())


def _first_few(problems: Iterable[Problem]) -> list[Problem]:
    """One more than is shown, so that the message can say that there are more."""
    distinct: dict[Problem, None] = {}
    for problem in problems:
        distinct[problem] = None
        if len(distinct) > MAX_PROBLEMS_SHOWN:
            break
    return list(distinct)


def _absolute(path: Path) -> Path:
    # Not resolved: the files of a config that is a symlink belong beside the link.
    return Path(os.path.abspath(path))  # noqa: PTH100
