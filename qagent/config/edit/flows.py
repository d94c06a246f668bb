"""Add, replace and remove flows in the files that hold them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from qagent.config.edit.splicing import canonical, spliced
from qagent.config.edit.writing import write_files
from qagent.config.environment import Environment
from qagent.config.limits import MAX_PROBLEMS_SHOWN
from qagent.config.model import Config
from qagent.config.problems import Origins, quoted, refusal, shown_path
from qagent.config.read.includes import ConfigDocument, with_includes
from qagent.config.read.json_text import parse_json, read_text
from qagent.config.read.tidy import tidied
from qagent.config.validate import rules
from qagent.config.validate.schema import schema_problems
from qagent.core.errors import QAgentError
from qagent.core.files import sole_writer


@dataclass(frozen=True)
class Edit:
    """With no `before`, adds a flow at the end of the main config. With no `after`, removes one."""

    before: dict[str, Any] | None
    after: dict[str, Any] | None


def written_flow(config: Config, name: str) -> dict[str, Any]:
    """The flow's object as its file has it now, with its placeholders unresolved."""
    suite = _suite(config)
    flows: list[dict[str, Any]] = suite.written.get("flows") or []
    # A loaded flow has its name tidied.
    for written, tidy in zip(flows, tidied(suite.spelled, Environment(config.folder)).get("flows", []), strict=True):
        if isinstance(written, dict) and name in (written.get("name"), tidy.get("name")):
            return written
    raise QAgentError(f"{shown_path(config.path)} has no flow named {quoted(name)}. Check whether it was renamed.")


def apply_edits(config: Config, edits: Iterable[Edit]) -> None:
    """Make all of the edits, each to the result of those before it, or raise `QAgentError` and make none."""
    with sole_writer(config.folder):
        _apply(config, edits)


def _apply(config: Config, edits: Iterable[Edit]) -> None:
    suite = _suite(config)
    old: list[Any] = suite.written.get("flows") or []
    new = _edited(old, edits, config)
    changed: defaultdict[Path, dict[int, object]] = defaultdict(dict)
    for index, flow in enumerate(old):
        if new[index] is not flow:
            file, place = suite.origins.of_flow(index)
            changed[file][place] = new[index]
    added = [flow for flow in new[len(old) :] if flow is not None]
    # Read as bytes, since reading as text drops the byte order mark and changes line ends.
    texts = {
        file: spliced(file.read_bytes().decode(), "flows", changed[file], added if file == config.path else [])
        for file in dict.fromkeys([*changed, *([config.path] if added else [])])
    }
    try:
        _check(suite, texts)
    except QAgentError as error:
        raise QAgentError(f"Nothing was changed, because the config would not be valid:\n{error}") from None
    write_files(texts)


def _suite(config: Config) -> ConfigDocument:
    written, spelled = parse_json(read_text(config.path), config.path)
    if problems := list(islice(rules.reasons_not_to_read(written), MAX_PROBLEMS_SHOWN + 1)):
        raise refusal(Origins(config.path), problems, written)
    return with_includes(ConfigDocument(written, spelled, Origins(config.path)), Environment(config.folder))


def _edited(old: list[Any], edits: Iterable[Edit], config: Config) -> list[Any]:
    """The flows in their old places, with None for a removed one, and then the added ones."""
    flows = list(old)
    places = {canonical(flow): index for index, flow in enumerate(flows)}
    for edit in edits:
        if edit.before is None:
            place = len(flows)
            flows.append(None)
        elif (place := places.pop(canonical(edit.before), -1)) < 0:
            raise QAgentError(
                f"{shown_path(config.path)}: flow {quoted(str(edit.before.get('name')))} was changed or removed "
                "since this edit was proposed, so nothing was changed. Run it again, or edit it by hand."
            )
        flows[place] = edit.after
        places[canonical(edit.after)] = place
    return flows


def _check(suite: ConfigDocument, texts: Mapping[Path, str]) -> None:
    """Judge the new texts as loading would, before any of them is on disk."""
    path = suite.origins.config
    origins = Origins(path)
    origins.blocks.update(suite.origins.blocks)
    written, spelled = suite.written | {"flows": []}, suite.spelled | {"flows": []}
    for file in dict.fromkeys([path, *(file for file, _ in suite.origins.flows)]):
        parts = parse_json(texts[file].removeprefix("\ufeff") if file in texts else read_text(file), file)
        for whole, part in zip((written, spelled), parts, strict=True):
            whole["flows"] += part.get("flows") or []
        origins.flows.extend((file, index) for index in range(len(parts[0].get("flows") or [])))
    if problems := list(islice(rules.size_problems(written), MAX_PROBLEMS_SHOWN + 1)):
        raise refusal(origins, problems, written)
    document = tidied(spelled, Environment(path.parent))
    problems = list(islice(schema_problems(document), MAX_PROBLEMS_SHOWN + 1))
    if len(problems) <= MAX_PROBLEMS_SHOWN:
        problems += islice(rules.rule_problems(document, problems, origins), MAX_PROBLEMS_SHOWN + 1)
    if problems:
        raise refusal(origins, problems, document)
