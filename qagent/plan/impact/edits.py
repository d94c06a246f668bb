"""What can be told about a changed file from its text alone."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from qagent.core.changes import ChangedFile, Hunk
from qagent.core.syntax import Scope, changed_scopes, has_grammar
from qagent.core.touched import text_digest

SCRIPTS = frozenset([".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"])
_BLOCK_COMMENT = r"/\*(?![!#@])(?:(?!\*/).)*\*/"
# Without those that instruct a compiler.
_COMMENTS = {
    **dict.fromkeys([".py", ".rb"], r"#(?:\s(?!.*(?:coding|frozen_string_literal)[:=]).*)?"),
    **dict.fromkeys([*SCRIPTS, ".java", ".kt", ".cs", ".rs"], rf"//(?:\s(?!\s*@).*)?|{_BLOCK_COMMENT}"),
    **dict.fromkeys([".css", ".scss", ".less"], _BLOCK_COMMENT),
}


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
        if has_grammar(self.suffix):
            return self.functions == []
        # Inside a string of several lines, it is no comment.
        before = ("\n".join(self.old_lines[: self.lines_before(hunk)]) for hunk in self.hunks)
        return not any(
            text.endswith("\\") or (self.suffix == ".rb" and re.search("<<[~-]", text)) or text.count(quote) % 2
            for text in before
            for quote in ("`", '"""')
        )

    @cached_property
    def functions(self) -> list[Scope] | None:
        """Those that changed. None when the change reaches whoever loads the file."""
        return changed_scopes(self.old_text, self.new_text, self.suffix) if self.in_place else None

    @cached_property
    def blocks(self) -> list[Scope] | None:
        """The same, down to single blocks."""
        return changed_scopes(self.old_text, self.new_text, self.suffix, blocks=True) if self.in_place else None

    def line_in(self, lines: range) -> int | None:
        """Of the first change within these old lines, in the new text."""
        return next((max(one.new_start, 1) for one in self.hunks if one.old_start + 1 >= lines[0]), self.first_line)
