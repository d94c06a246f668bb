"""What can be told about a changed file from its text alone."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from qagent.core.changes import ChangedFile, Hunk
from qagent.core.touched import text_digest

SCRIPTS = frozenset([".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"])
STRING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_BLOCK_COMMENT = r"/\*(?![!#@])(?:(?!\*/).)*\*/"
# Without those that instruct a compiler.
_COMMENTS = {
    **dict.fromkeys([".py", ".rb"], r"#(?:\s(?!.*(?:coding|frozen_string_literal)[:=]).*)?"),
    **dict.fromkeys([*SCRIPTS, ".java", ".kt", ".cs", ".rs"], rf"//(?:\s(?!\s*@).*)?|{_BLOCK_COMMENT}"),
    **dict.fromkeys([".css", ".scss", ".less"], _BLOCK_COMMENT),
}
_OPEN_ENDED = re.compile(r"(?:[,=*/%&|?:.<>(\[]|(?<![+-])[+-]|\belse|^\s*(?:if|for|while)\b.*\))\s*$")


def _shape(lines: Sequence[str]) -> tuple[int, ...]:
    code = re.sub(r"//.*", "", STRING.sub("", "\n".join(lines)))
    nesting = (code.count(left) - code.count(right) for left, right in ("()", "[]", "{}", ("/*", "*/")))
    return (*nesting, *(code.count(quote) % 2 for quote in "'\"`"))


class FileEdit:
    def __init__(self, file: ChangedFile) -> None:
        self.file = file
        self.hunks = file.hunks or ()
        self.path = file.old_path or file.path
        self.suffix = posixpath.splitext(self.path)[1].lower()
        # The file keeps its name, and its hunks say all that happened.
        self.in_place = file.old_path == file.new_path and bool(file.hunks)
        self.first_line = max(self.hunks[0].new_start, 1) if self.hunks else None

    @cached_property
    def old_text(self) -> str:
        return self.file.old_text() if self.file.old_path else ""

    @cached_property
    def old_lines(self) -> list[str]:
        return self.old_text.split("\n")

    @cached_property
    def digests(self) -> set[str]:
        """The old text may come without its last line break."""
        return {text_digest(self.old_text), text_digest(self.old_text + "\n")}

    @cached_property
    def new_text(self) -> str:
        lines = list(self.old_lines)
        for hunk in reversed(self.hunks):
            start = self.lines_before(hunk)
            lines[start : start + len(hunk.removed)] = hunk.added
        return "\n".join(lines)

    @staticmethod
    def lines_before(hunk: Hunk) -> int:
        return hunk.old_start - bool(hunk.removed)

    @staticmethod
    def span(start: int, lines: Sequence[str]) -> range:
        """The lines of one side of a hunk, or the two around it when it has none."""
        return range(start, start + (len(lines) or 2))

    def only_comments(self) -> bool:
        comment = _COMMENTS.get(self.suffix)
        changed = (line.strip() for hunk in self.hunks for line in (*hunk.removed, *hunk.added))
        if not (self.in_place and comment and all(not line or re.fullmatch(comment, line) for line in changed)):
            return False
        # Inside a string of several lines, it is no comment.
        quotes = ("`", '"""') if self.suffix != ".py" else ('"""', "'''")
        before = ("\n".join(self.old_lines[: self.lines_before(hunk)]) for hunk in self.hunks)
        return not any(
            text.endswith("\\") or (self.suffix == ".rb" and re.search("<<[~-]", text)) or text.count(quote) % 2
            for text in before
            for quote in quotes
        )

    @cached_property
    def may_not_parse(self) -> bool:
        """A file that no longer parses, or that imports something else, fails wherever it is loaded."""
        return any(map(self._changes_syntax, self.hunks))

    def _changes_syntax(self, hunk: Hunk) -> bool:
        before = self.old_lines[: self.lines_before(hunk)][-1:]
        ends = {bool(_OPEN_ENDED.search(["", *before, *side][-1])) for side in (hunk.removed, hunk.added)}
        links = any(re.match(r"\s*@?(import|export)\b", line) for line in (*hunk.removed, *hunk.added))
        return links or len(ends) > 1 or _shape(hunk.removed) != _shape(hunk.added)
