"""Seeded one-file changes. Nothing here knows the planner or the flows."""

import hashlib
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_COMMENT = re.compile(r"\s*(//|/\*|\*|#\s|\{#|<!--)")
_REMARKS = {".js": "// note", ".py": "# note", ".css": "/* note */", ".html": "<!-- note -->"}


@dataclass(frozen=True)
class Change:
    kind: str
    edit: str
    path: str
    line: int
    text: str

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.path}\n{self.text}".encode()).hexdigest()[:16]


def _swap(pattern: str, replacement: str) -> Callable[[str, str], str | None]:
    def edit(line: str, _: str) -> str | None:
        changed = re.sub(pattern, replacement, line, count=1)
        return changed if changed != line and not _COMMENT.match(line) else None

    return edit


def _delete(line: str, _: str) -> str | None:
    balanced = all(line.count(left) == line.count(right) for left, right in ("()", "[]", "{}"))
    return "" if re.search(r"\w", line) and balanced and not _COMMENT.match(line) else None


def _crash(line: str, suffix: str) -> str | None:
    """A fault that shows if this place is reached, whatever the flows check."""
    if suffix == ".py":
        statement = re.match(r"( {8,})(?:return\b|if .*:$|[\w.]+ = )", line)
        return statement and f"{statement[1]}raise RuntimeError\n{line}"
    if suffix == ".js":
        return f"throw new Error();\n{line}" if re.match(r"\s+(?:const|return|if) ", line) else None
    return f"{{% url 'missing' %}}{line}" if re.match(r"\s*<[a-z]", line) else None


def _remark(line: str, suffix: str) -> str | None:
    return f"{_REMARKS.get(suffix, 'A note.')}\n{line}" if line.strip() else None


# Each gives what replaces a line, or None where it does not apply.
EDITS: dict[str, Callable[[str, str], str | None]] = {
    "text": _swap(r"""((?<![=\w])["']|>)[A-Z][a-z]+(?=[ <"'])""", r"\1Other"),
    "name": _swap(r"""((?:id|class|name)="|\(['"][#.]?)([a-z][\w-]+)""", r"\1\2x"),
    "condition": _swap(r"(\bif )(?!\()", r"\1not "),
    "negation": _swap(r"\bif \((.*)\) \{", r"if (!(\1)) {"),
    "hide": _swap(r"^([^@]*\S\s*)\{\s*$", r"\1{ display: none !important;\n"),
    "value": _swap(r"\b\d+px", "3px"),
    "delete": _delete,
    "crash": _crash,
    "remark": _remark,
}
EDITS_BY_KIND = {
    "template": ["crash", "crash", "delete", "crash", "crash", "condition", "crash", "text", "crash", "name"],
    "script": ["crash", "negation", "crash", "delete"],
    "server": ["crash", "condition", "crash", "delete", "crash", "condition", "crash", "text"],
    "node": ["crash", "negation", "crash", "delete", "crash", "name"],
    "style": ["hide", "value", "delete", "hide"],
    "doc": ["remark", "delete"],
}


def _parses(path: Path, text: str) -> bool:
    try:
        return path.suffix != ".py" or bool(compile(text, path, "exec"))
    except SyntaxError:
        return False


def seeded(repository: Path, kinds: Mapping[str, tuple[int, Sequence[str]]], seed: int) -> list[Change]:
    """For each kind, the edits in turn, each on a line drawn evenly from all those of its files that it applies to."""
    changes: dict[str, Change] = {}
    for kind, (count, globs) in kinds.items():
        chance = random.Random(f"{seed} {kind}")
        files = sorted({path for glob in globs for path in repository.glob(glob)})
        lines = {path: path.read_text().splitlines(keepends=True) for path in files}
        wanted, turn = len(changes) + count, 0
        while len(changes) < wanted:
            name = EDITS_BY_KIND[kind][turn % len(EDITS_BY_KIND[kind])]
            turn += 1
            places = [
                (path, index, new)
                for path in files
                for index, line in enumerate(lines[path])
                if (new := EDITS[name](line, path.suffix)) is not None
            ]
            if places:
                path, index, new = chance.choice(places)
                text = "".join([*lines[path][:index], new, *lines[path][index + 1 :]])
                # A glob may lead through a link to a file that is not the copy's own.
                if path.resolve().is_relative_to(repository.resolve()) and _parses(path, text):
                    change = Change(kind, name, path.relative_to(repository).as_posix(), index + 1, text)
                    changes[change.key] = change
    return list(changes.values())
