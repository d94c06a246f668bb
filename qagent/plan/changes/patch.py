"""Reads a unified diff."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import TYPE_CHECKING

from qagent.core.changes import Hunk

if TYPE_CHECKING:
    from unidiff.patch import Hunk as DiffHunk

# Past either limit a file still counts as changed, but its lines are not read.
MAX_FILE_BYTES = 2**20
MAX_TOTAL_BYTES = 50 * 2**20


@dataclass
class Patch:
    old_path: str | None
    new_path: str | None
    lines: list[str] | None = field(default_factory=list)


def hunks_in(lines: Iterable[str]) -> tuple[Hunk, ...] | None:
    """Of one file's patch, without its header. None when it is cut short or malformed."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        [file] = PatchSet(chain(("--- a\n", "+++ b\n"), lines))
    except (UnidiffParseError, ValueError):
        return None
    return tuple(run for hunk in file for run in _changed_runs(hunk))


def _changed_runs(hunk: "DiffHunk") -> Iterator[Hunk]:
    """Each run of changed lines is a hunk of its own, whatever context the diff has."""
    # The last line so far on each side. An empty range already names the line before it.
    old, new = hunk.source_start - bool(hunk.source_length), hunk.target_start - bool(hunk.target_length)
    for is_context, group in groupby(hunk, key=lambda line: line.is_context):
        run = list(group)
        removed = tuple(line.value.rstrip("\r\n") for line in run if line.is_removed or is_context)
        added = tuple(line.value.rstrip("\r\n") for line in run if line.is_added or is_context)
        if not is_context and (removed or added):
            yield Hunk(old + bool(removed), removed, new + bool(added), added)
        old, new = old + len(removed), new + len(added)


def _path(written: bytes) -> str:
    if written.startswith(b'"'):
        written = codecs.decode(written[1:-1], "unicode_escape").encode("latin-1")
    return written.decode(errors="replace")


def patches_in(diff: Iterable[bytes]) -> Iterator[Patch]:
    """Not by unidiff, which holds a whole diff in memory, leaves paths quoted, and refuses one with " b/" in it."""
    patch, in_body, size, total = None, False, 0, 0
    for line in diff:
        if line.startswith(b"diff --git "):
            if patch:
                yield patch
            # Both names are the same, except in a rename, which has lines of its own for them.
            names = line[11:-1]
            path = "" if names[3 : len(names) // 2] != names[len(names) // 2 + 4 :] else _path(names[: len(names) // 2])
            patch, in_body, size = Patch(path[2:], path[2:]), False, 0
        elif not patch:
            continue
        elif in_body or line.startswith(b"@@"):
            in_body, size = True, size + len(line)
            if size > 2 * MAX_FILE_BYTES or total > MAX_TOTAL_BYTES:
                patch.lines = None
            if patch.lines is not None:
                total += len(line)
                patch.lines.append(line.decode(errors="replace"))
        elif line.startswith(b"rename from "):
            patch.old_path = _path(line[12:-1])
        elif line.startswith(b"rename to "):
            patch.new_path = _path(line[10:-1])
        elif line.startswith(b"new file"):
            patch.old_path = None
        elif line.startswith(b"deleted file"):
            patch.new_path = None
        elif line.startswith(b"Binary files"):
            patch.lines = None
    if patch:
        yield patch
