"""Read a config and the files that it includes as one document."""

import glob
import os
from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from qagent.config import limits
from qagent.config.environment import Environment
from qagent.config.problems import Origins, Problem, quoted, refusal, shown_path, suggestion
from qagent.config.read import flow_file
from qagent.config.read.json_text import parse_json, read_text
from qagent.config.read.steps import spell_out_uses
from qagent.core.errors import QAgentError

_KEYS = ("flows", "blocks", "$schema")
_EXAMPLE = 'an included file is one object, such as {"flows": [], "blocks": {}}.'


class ConfigDocument(NamedTuple):
    """`written` and `spelled` are as `parse_json` gives them, with every file's flows and blocks."""

    written: Any
    spelled: Any
    origins: Origins


def with_includes(
    config: ConfigDocument, environment: Environment, texts: Mapping[Path, str] | None = None
) -> ConfigDocument:
    """The config's own flows come first, then each pattern's files in the order of their paths.

    `texts` stand in for what some of the files hold.
    """
    suite = config if config.written.get("include") is None else _joined(config, environment, texts or {})
    spell_out_uses(suite.written)
    return suite


def _joined(config: ConfigDocument, environment: Environment, texts: Mapping[Path, str]) -> ConfigDocument:
    path, patterns = config.origins.config, config.written["include"]
    _refuse(Origins(path), list(_shape_problems(config.written)))
    written, spelled = (data | {"flows": [], "blocks": {}} for data in (config.written, config.spelled))
    suite = ConfigDocument(written, spelled, Origins(path))
    _add(suite, path, config.written, config.spelled)
    for file in _files(path, patterns, environment):
        text = texts[file] if file in texts else read_text(file)
        origins = Origins(file)
        if not flow_file.is_json(file):
            read = _read_flow_file(text, file)
            written, spelled, origins.lines[file] = deepcopy(read.data), read.data, read.lines
            suite.origins.warnings += read.warnings
        elif text.strip():
            written, spelled = parse_json(text, file)
        else:
            raise QAgentError(f"{shown_path(file)}: the file is empty, and {_EXAMPLE}")
        _refuse(origins, list(_included_problems(written, path)))
        suite.origins.lines |= origins.lines
        suite.origins.included.append(file)
        _add(suite, file, written, spelled)
    return suite


def _read_flow_file(text: str, file: Path) -> flow_file.FlowFile:
    """Each parser is imported only for a file that needs it."""
    flow_file.refuse_damage(text, file)
    if file.suffix.lower() in flow_file.YAML_SUFFIXES:
        from qagent.config.read.yaml_flows import read_yaml

        return read_yaml(text, file)
    # Text that is copied from a page or a document brings these along.
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    if file.suffix.lower() in flow_file.MARKDOWN_SUFFIXES:
        from qagent.config.read.markdown_flows import read_markdown

        return read_markdown(text, file)
    from qagent.config.read.gherkin_flows import read_gherkin

    return read_gherkin(text, file)


def _add(suite: ConfigDocument, file: Path, written: dict[str, Any], spelled: dict[str, Any]) -> None:
    for name in written.get("blocks") or {}:
        if suite.origins.blocks.setdefault(name, file) != file:
            line = suite.origins.lines.get(file, {}).get(("blocks", name))
            raise QAgentError(
                f"{shown_path(file)}{f':{line}' if line else ''}: block {quoted(name)}: "
                f"{suite.origins.place(('blocks', name))} has a block of this name too. Rename one of them."
            )
    suite.origins.flows.extend((file, index) for index in range(len(written.get("flows") or [])))
    for whole, part in ((suite.written, written), (suite.spelled, spelled)):
        whole["flows"] += part.get("flows") or []
        whole["blocks"] |= part.get("blocks") or {}


def _files(config: Path, patterns: object, environment: Environment) -> list[Path]:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
        raise _error(config, 'write a list of patterns, such as ["flows/*.json"].')
    by_real_path = {config.resolve(): config}
    for pattern in dict.fromkeys(patterns):
        for file in _matches(config, pattern, environment):
            by_real_path.setdefault(file.resolve(), file)
    if sum(file.stat().st_size for file in by_real_path) > limits.MAX_FILE_MEGABYTES * 1024 * 1024:
        largest = max(by_real_path.values(), key=lambda file: file.stat().st_size)
        raise _error(
            config,
            f"the files together are larger than the limit of {limits.MAX_FILE_MEGABYTES} MB, and the largest is "
            f"{shown_path(largest)}. Narrow the patterns, or split the flows between configs.",
        )
    return list(by_real_path.values())[1:]


def _matches(config: Path, pattern: str, environment: Environment) -> list[Path]:
    try:
        # A pattern written on Windows must find the same files in CI.
        filled = environment.fill(pattern).strip().replace("\\", "/")
        # Unlike Path.glob, this takes an absolute pattern, and leaves out the hidden files that editors keep.
        found = glob.iglob(filled, root_dir=config.parent, recursive=True)  # noqa: PTH207
        names = list(islice(found, limits.MAX_MATCHES + 1))
    except (QAgentError, ValueError) as error:
        raise _error(config, f"{quoted(pattern)}: {error}") from None
    if len(names) > limits.MAX_MATCHES:
        raise _error(config, f"{quoted(pattern)} matches over the limit of {limits.MAX_MATCHES} files. Narrow it.")
    paths = (Path(os.path.normpath(config.parent / name)) for name in names)
    files = [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (Path.is_file may raise)
    if not files:
        raise _error(
            config, f'{quoted(pattern)} matches no file. A pattern is relative to the config, as in "flows/*.json".'
        )
    # Not as paths, whose order differs between systems.
    return sorted(files, key=Path.as_posix)


def _included_problems(data: object, config: Path) -> Iterator[Problem]:
    if not isinstance(data, dict):
        yield Problem((), _EXAMPLE)
        return
    for key in data:
        if key == "include":
            yield Problem((), f'an included file cannot include others. Move "include" to {shown_path(config)}.')
        elif key not in _KEYS:
            yield Problem((), f"unknown key {quoted(key)}. {suggestion(key, _KEYS, 'keys of an included file')}")
    yield from _shape_problems(data)


def _shape_problems(data: dict[str, Any]) -> Iterator[Problem]:
    """What could not be joined with the other files. The schema judges the rest afterwards."""
    if not isinstance(data.get("flows"), list | None):
        yield Problem(("flows",), "write a list in [ ].")
    if not isinstance(data.get("blocks"), dict | None):
        yield Problem(("blocks",), "write an object in { }, with a list of steps for each name.")


def _refuse(origins: Origins, problems: list[Problem]) -> None:
    if problems:
        raise refusal(origins, problems, None)


def _error(config: Path, message: str) -> QAgentError:
    return QAgentError(f"{shown_path(config)}: include: {message}")
