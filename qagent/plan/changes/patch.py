"""Reads a unified diff."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from qagent.core.changes import Hunk

# Past either limit a file still counts as changed, but its lines are not read.
MAX_FILE_BYTES = 2**20
MAX_TOTAL_BYTES = 50 * 2**20

_RANGE = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass
class Patch:
    old_path: str | None
    new_path: str | None
    lines: list[str] | None = field(default_factory=list)


def hunks_in(lines: Iterable[str]) -> tuple[Hunk, ...]:
    """Each run of changed lines is a hunk of its own, whatever context the diff has."""
    hunks: list[Hunk] = []
    removed: list[str] = []
    added: list[str] = []
    old = new = 0
    for line in (*lines, " "):
        if line.startswith(("-", "+")):
            (removed if line[0] == "-" else added).append(line[1:].rstrip("\r\n"))
        elif not line.startswith("\\"):
            if removed or added:
                hunks.append(Hunk(old - (not removed), tuple(removed), new - (not added), tuple(added)))
            old, new = old + len(removed) + 1, new + len(added) + 1
            removed, added = [], []
            if found := _RANGE.match(line):
                # An empty range names the line before it.
                old, new = int(found[1]) + (found[2] == "0"), int(found[3]) + (found[4] == "0")
    return tuple(hunks)


def _path(written: bytes) -> str:
    if written.startswith(b'"'):
        written = codecs.decode(written[1:-1], "unicode_escape").encode("latin-1")
    return written.decode(errors="replace")


def patches_in(diff: Iterable[bytes]) -> Iterator[Patch]:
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
