"""One version of the suite, copied to a scratch folder: the branch's, the target's, or the merge base's."""

import json
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from qagent.config.load import load_config
from qagent.config.model import Config
from qagent.config.read.flow_file import is_json
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow
from qagent.merge.git import Branches, config_files, example_files
from qagent.script.store import Store

Written = dict[str, Any]


def parsed(text: str) -> Written:
    data: Written = json.loads(text.removeprefix("\ufeff"))
    return data


def flows_in(text: str) -> list[Written]:
    return parsed(text).get("flows") or []


class Side:
    """Files are named by their paths in the repository."""

    def __init__(self, label: str, root: Path, path: Path, real: Config) -> None:
        self.label, self.root, self.path, self.real = label, root, path, real
        self.scripts = path.parent / real.scripts_folder.name
        (root / self.scripts).mkdir(parents=True, exist_ok=True)
        if (real.folder / ".env").is_file():
            shutil.copy(real.folder / ".env", root / path.parent)

    @classmethod
    def of_working_tree(cls, label: str, root: Path, branches: Branches, real: Config) -> "Side":
        side = cls(label, root, branches.path, real)
        path = branches.root / branches.path
        files = [*config_files(path, real), *example_files(path), *(branches.root / side.scripts).glob("*")]
        for file in files:
            if file.is_file() and file.is_relative_to(branches.root):
                side.write(file.relative_to(branches.root), file.read_bytes())
        return side

    def write(self, name: Path, content: bytes) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content)

    def script_files(self) -> dict[Path, bytes]:
        files = filter(Path.is_file, (self.root / self.scripts).iterdir())
        return {file.relative_to(self.root): file.read_bytes() for file in files}

    @cached_property
    def texts(self) -> dict[Path, str]:
        """Of the files that a merge may rewrite."""
        files = [file for file in config_files(self.root / self.path, self.real) if file.is_relative_to(self.root)]
        files = list(filter(is_json, files))
        return {file.relative_to(self.root): file.read_bytes().decode(errors="replace") for file in files}

    @cached_property
    def written(self) -> dict[str, Written]:
        try:
            return {str(flow["name"]): flow for text in self.texts.values() for flow in flows_in(text)}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise QAgentError(f"The config {self.label} cannot be read. Correct it, and merge it in.") from None

    @cached_property
    def store(self) -> Store:
        if not self.texts:
            return Store(Config(self.root / self.path, self.real.environment, self.real.app))
        try:
            return Store(load_config(self.root / self.path, check_files=False))
        except QAgentError as error:
            cause = str(error).replace(f"{self.root}/", "")
            raise QAgentError(f"Nothing was changed, because the config {self.label} is not valid:\n{cause}") from None

    @property
    def flows(self) -> dict[str, Flow]:
        return self.store.chains.by_name
