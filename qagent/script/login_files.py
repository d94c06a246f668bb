"""The files that hold the logins which specs import.

Each is named after a digest of its code, so a spec keeps the very login that it was compiled with, whatever happens to
other flows or on other branches, and an edit shows without a record of what was written.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from qagent.script.files import read_text
from qagent.script.hashing import digest

_DIGITS = 8
_LONGEST_ROLE = 30
_MODULE = rf"[a-z0-9-]+-(?P<digest>[0-9a-f]{{{_DIGITS}}})\.login"
_FILE_NAME = re.compile(rf"{_MODULE}\.ts")
_IMPORT = re.compile(rf"""^import\s[^'"]*['"]\./(?P<module>{_MODULE})(\.[jt]s)?['"]""", re.MULTILINE)
_SOURCE = re.compile(r".*\.[cm]?[jt]sx?")
_NOT_THE_TEAMS = {"node_modules", "playwright-report", "support", "test-results"}


@dataclass(frozen=True)
class LoginFile:
    role: str
    code: str

    @property
    def words(self) -> list[str]:
        """As much of the role as both a file name and an identifier can hold."""
        return re.findall(r"[a-z0-9]+", self.role.lower()[:_LONGEST_ROLE]) or ["role"]

    @property
    def module(self) -> str:
        return f"{'-'.join(self.words)}-{digest(self.code)[:_DIGITS]}.login"

    def path(self, folder: Path) -> Path:
        return folder / f"{self.module}.ts"


def imported_logins(folder: Path, spec: str) -> list[Path]:
    return [folder / f"{found['module']}.ts" for found in _IMPORT.finditer(spec)]


def is_edited(login: Path) -> bool:
    code, name = read_text(login), _FILE_NAME.fullmatch(login.name)
    return code is not None and not (name and digest(code).startswith(name["digest"]))


def _sources(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NOT_THE_TEAMS]
        yield from (read_text(Path(parent, name)) or "" for name in names if _SOURCE.fullmatch(name))


def unused_logins(folder: Path) -> list[Path]:
    """Any mention counts as a use, since the team's own code may import a login in any way."""
    unused = [path for path in folder.glob("*.login.ts") if _FILE_NAME.fullmatch(path.name)]
    for source in _sources(folder):
        if not (unused := [path for path in unused if path.stem not in source]):
            break
    return unused


def delete_unedited(logins: Iterable[Path]) -> None:
    for login in logins:
        if not is_edited(login):
            login.unlink(missing_ok=True)
