"""Where the shipped files are, and how QAgent writes its own."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent.parent
# The JavaScript and TypeScript that run in the page and beside the specs.
RUNTIME = _PACKAGE / "runtime"
# The constants that Python and the specs' support code both read.
SHARED: dict[str, Any] = json.loads((RUNTIME / "spec/shared.json").read_bytes())


def with_home(path: str) -> str:
    """Unlike `Path.expanduser`, it leaves a `~` that it cannot expand as it is, and does not raise."""
    return os.path.expanduser(path)  # noqa: PTH111


def shipped(name: str) -> Path:
    """Return a template, schema or example: from inside the wheel, or from the top of a checkout."""
    packed = _PACKAGE / "_data"
    return (packed if packed.is_dir() else _PACKAGE.parent) / name


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or with_home("~/.cache"), "qagent")


def write_together(contents: Mapping[Path, str | bytes], *, private: bool = False) -> None:
    """Replace files in order, each whole or not at all. All are drafted first, so a full disk replaces none."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in contents}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            keeps_mode = path.is_file() and not private
            drafts[path].touch(0o600 if private or keeps_mode else 0o666)
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
            if keeps_mode:
                drafts[path].chmod(path.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_atomically(path: Path, content: str | bytes, *, private: bool = False) -> None:
    write_together({path: content}, private=private)


def sole_writer(folder: Path) -> AbstractContextManager[object]:
    """Keeps other QAgents from writing the folder's flows and scripts. The system lets go when a process dies."""
    from filelock import FileLock

    owner = hashlib.sha256(os.fsencode(f"{with_home('~')} {folder.resolve()}")).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"qagent-{owner}.lock"), is_singleton=True)


def ignore_in_git(folder: Path, entries: Sequence[str]) -> None:
    path = folder / ".gitignore"
    old = path.read_bytes() if path.is_file() else b""
    if lacking := [entry for entry in entries if entry.encode() not in old.split()]:
        gap = b"" if old.endswith(b"\n") or not old else b"\n"
        write_atomically(path, old + gap + "".join(f"{entry}\n" for entry in lacking).encode())
