"""What changed in the app's code, and which flows that can break."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct


@dataclass(frozen=True)
class Hunk:
    """Changed lines only, with no context. Lines count from 1; with nothing removed, it stands after `old_start`."""

    old_start: int
    removed: tuple[str, ...]
    new_start: int
    added: tuple[str, ...]


@dataclass(frozen=True)
class ChangedFile:
    repository: Path
    # Relative to the repository, with forward slashes. None before a new file, and after a deleted one.
    old_path: str | None
    new_path: str | None
    # None for a file that is binary or too large to compare.
    hunks: tuple[Hunk, ...] | None
    # The whole file before the change, read only when it is asked for.
    old_text: Callable[[], str] = str

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


@dataclass(frozen=True)
class Commit:
    sha: str
    message: str
    paths: tuple[str, ...] = ()


@dataclass
class Changes:
    # What the files are compared with. None when some repository's base could not be found.
    base: str | None = None
    files: list[ChangedFile] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    # Changelogs in prose.
    texts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Reason(Struct, frozen=True):
    file: str
    line: int | None
    match: str


class Impact(Struct):
    # By the name of each affected flow.
    reasons: dict[str, list[Reason]] = {}
    # Changed files that belong to parts of the app which no flow reaches.
    uncovered: list[str] = []
    # Changed source files of which nothing is known, so that any flow may depend on them.
    unattributed: list[str] = []
    # Changed functions of the server that no flow runs.
    unreached: list[Reason] = []
    # The day of the oldest recording.
    recorded: str | None = None
