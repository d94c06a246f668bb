"""Add, replace and remove flows in the files that hold them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qagent.config.edit.by_hand import changes_by_hand
from qagent.config.edit.splicing import canonical, spliced
from qagent.config.edit.writing import write_files
from qagent.config.environment import Environment
from qagent.config.load import checked_config, read_suite
from qagent.config.model import Config
from qagent.config.problems import quoted, shown_path
from qagent.config.read.flow_file import is_json
from qagent.config.read.tidy import tidied
from qagent.core.errors import QAgentError
from qagent.core.files import sole_writer


@dataclass(frozen=True)
class Edit:
    """With no `before`, adds a flow at the end of the main config. With no `after`, removes one."""

    before: dict[str, Any] | None
    after: dict[str, Any] | None


def written_flow(config: Config, name: str) -> dict[str, Any]:
    """The flow's object as its file has it now, with its placeholders unresolved."""
    suite = read_suite(config.path)
    flows: list[dict[str, Any]] = suite.written.get("flows") or []
    # A loaded flow has its name tidied.
    for written, tidy in zip(flows, tidied(suite.spelled, Environment(config.folder)).get("flows", []), strict=True):
        if isinstance(written, dict) and name in (written.get("name"), tidy.get("name")):
            return written
    raise QAgentError(f"{shown_path(config.path)} has no flow named {quoted(name)}. Check whether it was renamed.")


def by_hand(config: Config, edit: Edit) -> str | None:
    """What a person has to change, when the flow is in a file that QAgent does not rewrite."""
    suite = read_suite(config.path)
    for index, flow in enumerate(suite.written.get("flows") or []):
        if flow == edit.before and not is_json(suite.origins.of_flow(index)[0]):
            return changes_by_hand(suite.origins, index, flow, edit.after)
    return None


def apply_edits(config: Config, edits: Iterable[Edit]) -> None:
    """Make all of the edits, each to the result of those before it, or raise `QAgentError` and make none."""
    with sole_writer(config.folder):
        _apply(config, edits)


def _apply(config: Config, edits: Iterable[Edit]) -> None:
    suite = read_suite(config.path)
    old: list[Any] = suite.written.get("flows") or []
    new = _edited(old, edits, config)
    changed: defaultdict[Path, dict[int, object]] = defaultdict(dict)
    for index, flow in enumerate(old):
        if new[index] is not flow:
            file, place = suite.origins.of_flow(index)
            if not is_json(file):
                raise QAgentError(changes_by_hand(suite.origins, index, flow, new[index]))
            changed[file][place] = new[index]
    added = [flow for flow in new[len(old) :] if flow is not None]
    # Read as bytes, since reading as text drops the byte order mark and changes line ends.
    texts = {
        file: spliced(file.read_bytes().decode(), "flows", changed[file], added if file == config.path else [])
        for file in dict.fromkeys([*changed, *([config.path] if added else [])])
    }
    try:
        # Judged as loading would, before any of them is on disk.
        drafts = {file: text.removeprefix("\ufeff") for file, text in texts.items()}
        checked_config(read_suite(config.path, drafts), config.app.url)
    except QAgentError as error:
        raise QAgentError(f"Nothing was changed, because the config would not be valid:\n{error}") from None
    write_files(texts)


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
