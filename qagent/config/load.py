"""Find a config, and turn it into a `Config` or into one error that lists its problems."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from qagent.config import address, commands
from qagent.config.environment import APP_URL_VARIABLE, Environment
from qagent.config.limits import MAX_PROBLEMS_SHOWN
from qagent.config.model import Config
from qagent.config.problems import Origins, Problem, describe, quoted, refusal, shown_path
from qagent.config.read.examples import with_examples
from qagent.config.read.flow_file import YAML_SUFFIXES, is_json
from qagent.config.read.includes import ConfigDocument, with_includes
from qagent.config.read.json_text import parse_json, read_text
from qagent.config.read.matrix import MatrixEntry, with_matrix
from qagent.config.read.rows import Row
from qagent.config.read.steps import StepReader
from qagent.config.read.tidy import STEP_LISTS, tidied
from qagent.config.validate import rules
from qagent.config.validate.browser_rules import BrowserRules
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
    for suffix in YAML_SUFFIXES:
        # Loading it says that a config is JSON, and how to include this file.
        if (path := (here / CONFIG_NAME).with_suffix(suffix)).is_file():
            return path
    searched = here if root == here else f"{here} or at the git root, {root}"
    raise QAgentError(f"There is no {CONFIG_NAME} in {searched}. Name one with --config, or write one: qagent init")


def load_config(path: Path, *, url: str | None = None, check_files: bool = True) -> Config:
    """`url`, or else QAGENT_APP_URL, takes the place of `app.url`. No variable or secret has to be set yet.

    Without `check_files`, the JavaScript files that it names need not be there, as in a copy of the config.
    """
    suite = read_suite(_absolute(path))
    return checked_config(suite, _url_override(url, Environment(suite.origins.config.parent)), check_files=check_files)


def read_suite(path: Path, texts: Mapping[Path, str] | None = None) -> ConfigDocument:
    """The config and its included files, as they are written. `texts` stand in for what some of them hold."""
    if not is_json(path):
        kind = "YAML" if path.suffix.lower() in YAML_SUFFIXES else "a file of flows"
        raise QAgentError(
            f"{shown_path(path)} is {kind}, and a config is JSON. Keep the settings in {CONFIG_NAME}, and name this "
            f'file there for its flows: {{"app": {{"url": "http://localhost:3000"}}, "include": [{quoted(path.name)}]}}'
        )
    written, spelled = parse_json(texts[path] if texts and path in texts else read_text(path), path)
    origins = Origins(path)
    if problems := _first_few(rules.reasons_not_to_read(written), origins):
        raise refusal(origins, problems, written)
    return with_includes(ConfigDocument(written, spelled, origins), Environment(path.parent), texts)


def checked_config(suite: ConfigDocument, url: str | None, *, check_files: bool = True) -> Config:
    """`url` is a template that takes the place of `app.url`."""
    _check_size(suite)
    suite, rows = with_examples(suite)
    _check_size(suite)
    origins, folder = suite.origins, suite.origins.config.parent
    variables_only = Environment(folder)

    reader = StepReader(suite.spelled, rows)
    document = tidied(reader.read(), variables_only)
    problems = _first_few(chain(reader.problems, schema_problems(document)), origins)
    if len(problems) <= MAX_PROBLEMS_SHOWN:
        browsers = BrowserRules(document, folder, variables_only, check_files=check_files)
        refused = [*reader.problems, *schema_problems(document)] if problems else []
        problems += _first_few(rules.rule_problems(document, refused, origins, rows, browsers), origins)

    app = document.get("app")
    if isinstance(app, dict) and isinstance(app.get("url"), str):
        app["url"] = url or app["url"].strip()
        if not address.may_be_web_url(app["url"]):
            problems.append(Problem(("app", "url"), address.not_a_web_url(app["url"])))
    if problems:
        raise refusal(origins, problems, document)
    return _build(origins, document, suite.written.get("flows") or [], rows)


def config_for_url(url: str, folder: Path) -> Config:
    """The default settings and no flows, for a folder that has no config."""
    return _build(Origins(_absolute(folder) / CONFIG_NAME), {"app": {"url": _checked_url(url, "The URL")}}, [], {})


def _check_size(suite: ConfigDocument) -> None:
    if problems := _first_few(rules.size_problems(suite.written), suite.origins):
        raise refusal(suite.origins, problems, suite.written)


def _build(
    origins: Origins, document: dict[str, Any], written_flows: list[dict[str, Any]], rows: Mapping[int, Row]
) -> Config:
    path = origins.config
    environment = Environment(path.parent, document)
    flows = []
    for index, (flow, written) in enumerate(zip(document.get("flows", []), written_flows, strict=True)):
        fields = {key: list(map(_step_fields, flow.get(key, ()))) for key in STEP_LISTS}
        made = {"written": written["steps"], "file": origins.of_flow(index)[0]}
        if row := rows.get(index):
            made["written"] = row.as_written(written["steps"])
            made |= {"declared_as": origins.declared_as[index], "example_files": row.files}
        flows.append(flow | fields | made)
    warnings = [
        f"{origins.place(warning.location)}: {describe(warning, document, origins)}"
        for warning in _distinct(rules.flow_warnings(document), origins)
    ]
    added = {"path": path, "environment": environment, "flows": flows, "included": origins.included}
    added["warnings"] = environment.warnings + origins.warnings + warnings
    added["auth"] = {
        role: account | {"steps": list(map(_step_fields, account.get("steps", ())))}
        for role, account in document.get("auth", {}).items()
    }
    added["hooks"] = {name: commands.arguments(command) for name, command in document.get("hooks", {}).items()}
    if (model := document.get("model")) is not None:
        added["model"] = model | {"wanted": True} if isinstance(model, dict) else {"wanted": model}
    # Keys that the schema accepts and the model has no field for are dropped here.
    config = msgspec.convert(document | added, Config)
    matrix = msgspec.convert(document.get("matrix", []), list[MatrixEntry])
    try:
        return msgspec.structs.replace(config, flows=with_matrix(config.flows, matrix))
    except ValueError as error:
        raise refusal(origins, [Problem(("matrix",), str(error))], document) from None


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


def _distinct(problems: Iterable[Problem], origins: Origins) -> Iterator[Problem]:
    """A mistake in a flow with examples is one problem, and not one for each row."""
    seen = set()
    for problem in problems:
        if (key := (origins.in_file(problem.location), problem.message)) not in seen:
            seen.add(key)
            yield problem


def _first_few(problems: Iterable[Problem], origins: Origins) -> list[Problem]:
    """One more than is shown, so that the message can say that there are more."""
    return list(islice(_distinct(problems, origins), MAX_PROBLEMS_SHOWN + 1))


def _absolute(path: Path) -> Path:
    # Not resolved: the files of a config that is a symlink belong beside the link.
    return Path(os.path.abspath(path))  # noqa: PTH100
