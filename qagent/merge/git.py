"""What merging needs from git: the branches, and copies of a config as a commit has it."""

import glob
import json
import os
import posixpath
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from qagent.config.load import read_suite
from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.config.read.examples import csv_path
from qagent.config.read.flow_file import SUFFIXES
from qagent.config.read.json_text import read_text
from qagent.config.read.tidy import listed_flows
from qagent.core.errors import QAgentError
from qagent.core.git import branch_of, find_base, open_repository, refusal

if TYPE_CHECKING:
    from git import Commit


def config_files(path: Path, config: Config) -> list[Path]:
    """A config and what its `include` matches. `config` fills in the variables of the patterns."""
    found = [path]
    # Loading says what is wrong with a config that cannot be read.
    with suppress(QAgentError, ValueError, AttributeError, TypeError):
        patterns = json.loads(read_text(path)).get("include") or []
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            filled = config.environment.fill(pattern).strip().replace("\\", "/")
            names = glob.glob(filled, root_dir=path.parent, recursive=True)  # noqa: PTH207
            found += (Path(os.path.normpath(path.parent / name)) for name in sorted(names))
    return [file for file in dict.fromkeys(found) if file.is_file()]


def example_files(path: Path) -> list[Path]:
    """The CSV files that a config's flows name, whether or not they are there."""
    with suppress(QAgentError):
        names = (flow.get("examples") for flow in listed_flows(read_suite(path).written))
        return [csv_path(path, name) for name in names if isinstance(name, str)]
    return []


class Branches:
    """The current branch, its target, and the commit at which they parted."""

    def __init__(self, config: Config, target: str | None) -> None:
        if not (repo := open_repository(config.folder)):
            raise QAgentError(
                f"{shown_path(config.path)} is not in a git repository, or git is not installed, so it has no branches."
            )
        if refused := refusal(repo):
            raise QAgentError(refused)
        self._repo = repo
        self._config = config
        self.root = Path(self._repo.working_dir).resolve()
        self.path = (config.folder.resolve() / config.path.name).relative_to(self.root)
        if not self._repo.head.is_valid():
            raise QAgentError("This repository has no commits yet. Commit, and make a feature branch.")
        if not (current := branch_of(repo)):
            raise QAgentError("HEAD is detached, so there is no branch to merge. Switch to one: git switch BRANCH")
        self.current = current
        self.target = self._find(target)
        if self.target.removeprefix("origin/") == current:
            raise QAgentError(f"{current} is the target branch itself. Run this on the feature branch.")
        self.target_commit = self._repo.commit(self.target)
        bases = self._repo.merge_base("HEAD", self.target_commit)
        if not bases:
            raise QAgentError(f"{current} and {self.target} have no commit in common.{self._shallow_advice()}")
        self.base_commit = bases[0]

    @property
    def parted_at(self) -> datetime:
        return self.base_commit.committed_datetime

    def _git(self, *arguments: str) -> str:
        return str(self._repo.git.execute(["git", *arguments], with_exceptions=False))

    def _find(self, wanted: str | None) -> str:
        if ref := find_base(self._repo, wanted):
            return self._git("rev-parse", "--abbrev-ref", ref) or ref
        missing = f"There is no branch {wanted}" if wanted else "There is no CI target, origin/HEAD, main or master"
        raise QAgentError(f"{missing}. Fetch the target, or name it: qagent merge TARGET.{self._shallow_advice()}")

    def _shallow_advice(self) -> str:
        if self._git("rev-parse", "--is-shallow-repository") != "true":
            return ""
        return " This is a shallow clone: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"

    def uncommitted(self) -> bool:
        return bool(self._git("--no-optional-locks", "status", "--porcelain"))

    def extract(self, commit: "Commit", into: Path) -> None:
        """Write the commit's config, included files, examples and scripts under `into`, at their paths."""
        listing = self._git("ls-tree", "-r", "-z", "--name-only", commit.hexsha).split("\0")
        names = {name for name in listing if name and ".." not in name.split("/")}

        def content(name: str) -> bytes:
            blob = commit.tree / name
            data: bytes = blob.data_stream.read()
            if blob.mode == 0o120000:
                linked = posixpath.normpath(posixpath.join(posixpath.dirname(name), data.decode()))
                return bytes((commit.tree / linked).data_stream.read()) if linked in names else b""
            return data

        if self.path.as_posix() not in names:
            return
        scripts = (self.path.parent / self._config.scripts_folder.name).as_posix()
        own = {name for name in names if posixpath.dirname(name) == scripts} | {self.path.as_posix()}
        for name in own | {name for name in names if name.lower().endswith((".json", *SUFFIXES))}:
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            # The others stay empty unless `include` turns out to match them.
            (into / name).write_bytes(content(name) if name in own else b"")
        for file in config_files(into / self.path, self._config):
            if file.is_relative_to(into):
                file.write_bytes(content(file.relative_to(into).as_posix()))
        for file in example_files(into / self.path):
            if file.is_relative_to(into) and (name := file.relative_to(into).as_posix()) in names:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content(name))

    def merged(self, ours: str, base: str, theirs: str) -> str | None:
        """What git makes of three versions of a file, or None when they conflict."""
        # A checkout may have other line ends than the commits.
        ours_lf, base, theirs = (text.replace("\r\n", "\n") for text in (ours, base, theirs))
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("ours", "base", "theirs")]
            for file, text in zip(files, (ours_lf, base, theirs), strict=True):
                file.write_bytes(text.encode())
            if self._repo.git.merge_file(*files, with_exceptions=False, with_extended_output=True)[0]:
                return None
            result = files[0].read_bytes().decode()
        return result if ours == ours_lf else result.replace("\n", "\r\n")
