"""Prose, tests and tools' settings. Their names only suggest that the app does not use them, so that is checked."""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from markdown_it import MarkdownIt

from qagent.core.changes import ChangedFile
from qagent.core.git import open_repository
from qagent.core.touched import mark
from qagent.plan.impact.edits import FileEdit
from qagent.plan.impact.evidence import Evidence, Flows, Match

# Prose anywhere else is likely to be the content of a site.
_PROSE = re.compile(
    r"(?:.*/)?(?:readme|changelog|changes|history|licen[sc]e|notice|authors|contributing|codeowners)"
    r"(?:\.(?:md|rst|txt|adoc))?|[^/]*\.(?:md|rst|adoc)|docs?/.*\.(?:md|rst|txt|adoc)",
    re.IGNORECASE,
)
_TEST = re.compile(r"(?:.*/)?(?:test_\w+\.py|[^/]+(?:\.(?:test|spec)\.[cm]?[jt]sx?|_test\.go|_spec\.rb))")
_OTHER = re.compile(
    r"docs?/.*\.(?:png|jpe?g|gif|svg|pdf)|\.(?:github|vscode|idea)/.*|(?:.*/)?(?:\.gitignore|\.editorconfig)",
    re.IGNORECASE,
)
_MOST_NEIGHBOURS = 50


def _is_side_file(path: str) -> bool:
    return any(pattern.fullmatch(path) for pattern in (_PROSE, _TEST, _OTHER))


def _name(path: str) -> str:
    """As other code would write it."""
    name = posixpath.basename(path)
    return posixpath.splitext(name)[0] if _TEST.fullmatch(path) else name


def _texts(prose: str) -> Iterator[str]:
    """As a page would hold them, rendered or not."""
    yield prose
    yield from prose.splitlines()
    for block in MarkdownIt().parse(prose):
        yield block.content
        yield from (token.content for token in block.children or ())


class SideFiles:
    def __init__(self, files: Sequence[ChangedFile], evidence: Evidence, unseen: Flows) -> None:
        self._files, self._evidence = files, evidence
        self._unseen = unseen & ~evidence.followed

    @cached_property
    def _named(self) -> set[str]:
        """The names of the changed side files that the app's own files hold."""
        names = {_name(file.path) for file in self._files if _is_side_file(file.path)}
        found = set()
        for repo in filter(None, map(open_repository, {file.repository for file in self._files})):
            options = [word for name in names for word in ("-e", name)]
            status, lines, _ = repo.git.grep("-IFowz", *options, with_extended_output=True, with_exceptions=False)
            if status > 1:
                return names
            hits = (line.partition("\0") for line in lines.splitlines())
            found |= {name for path, _, name in hits if not _is_side_file(path)}
        return found

    def _met(self, prose: str) -> Flows | None:
        """None when it has no text that a recording could hold."""
        texts = {text.strip() for text in _texts(prose) if mark(text)}
        # A single word, such as the product's name, is on many pages.
        telling = {text for text in texts if " " in text.lstrip("#*-> ")} or texts
        return self._evidence.saw_at_least(1, telling) if telling else None

    def _met_a_neighbour(self, edit: FileEdit) -> Flows:
        flows = 0
        for path in islice((edit.file.repository / edit.path).parent.glob(f"*{edit.suffix}"), _MOST_NEIGHBOURS):
            with contextlib.suppress(OSError):
                flows |= self._met(path.read_text(encoding="utf-8", errors="replace")) or 0
        return flows

    def matches(self, edit: FileEdit) -> list[Match] | None:
        """None for a file that the app may use in a way that is not known here."""
        path, evidence = edit.file.path, self._evidence
        if not (_is_side_file(path) and _is_side_file(edit.path)) or evidence.served_as(path):
            return None
        if not _PROSE.fullmatch(path):
            return None if edit.path in evidence.server or _name(path) in self._named else []
        matches = [
            Match(flows, edit.first_line, "the server read it") for flows in evidence.server.get(edit.path, {}).values()
        ]
        met = self._met(edit.old_text)
        if met is None and not matches and _name(path) in self._named:
            return None
        if met is None:
            matches.append(Match(self._met_a_neighbour(edit), edit.first_line, "met the text of a file beside it"))
        else:
            matches.append(Match(met, edit.first_line, "met its text"))
        if self._unseen and _name(path) in self._named:
            matches.append(Match(self._unseen, edit.first_line, "sends requests or runs commands, which may use it"))
        return matches
