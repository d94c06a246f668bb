"""Attributes a changed file by what the server ran and opened."""

from collections.abc import Iterator

from qagent.core.changes import Reason
from qagent.core.syntax import has_grammar
from qagent.core.touched import Source
from qagent.plan.impact.edits import SCRIPTS, FileEdit
from qagent.plan.impact.evidence import Evidence, Match, is_idle

_BUILT = SCRIPTS | {".vue", ".svelte", ".astro", ".css", ".scss", ".sass", ".less"}


def _parts(edit: FileEdit) -> list[tuple[str, range]] | None:
    """What changed, by name and old lines. None when the change reaches whoever loads the file."""
    if has_grammar(edit.suffix):
        functions = edit.functions
        return None if functions is None else [(one.name or "this function", one.lines) for one in functions]
    return [("these lines", edit.span(one.old_start, one.removed)) for one in edit.hunks] if edit.in_place else None


def _is_measured(edit: FileEdit, source: Source) -> bool:
    return source.digest in edit.digests


def used_in_server(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    sources = evidence.server.get(edit.path)
    # Under its new name it may be found by code that lists a folder.
    if not sources or edit.file.new_path not in (None, edit.path):
        return None
    requested = 0
    for served in evidence.served_as(edit.path):
        requested |= served.flows
    # A build tool reads its input for one flow and keeps the result on disk. A manifest decides what is installed.
    is_input = edit.suffix in _BUILT or "/" not in edit.path
    if is_input and not requested and not any(source.digest for source in sources):
        return None
    matches = []
    for source, flows in sources.items():
        if not source.digest:
            # Of a file that the server only sent, the browser knows more.
            matches.append(Match(flows & ~requested, edit.first_line, "the server read it"))
        elif not _is_measured(edit, source) or (parts := _parts(edit)) is None:
            matches.append(Match(flows, edit.first_line, "the server loaded it"))
        else:
            ran = ((name, lines) for name, lines in parts if not is_idle(source, lines))
            matches += (Match(flows, edit.line_in(lines), f"the server ran {name}") for name, lines in ran)
    return matches


def has_neighbours(edit: FileEdit, evidence: Evidence) -> bool:
    """Whether the server used another file of this kind, in the same top folder."""
    top = edit.path.partition("/")[0] + "/"
    return any(path.startswith(top) and path.endswith(edit.suffix) for path in evidence.server)


def never_imported(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    """Not for JavaScript, which a build may have put into a bundle."""
    return [] if edit.suffix == ".py" and edit.in_place and has_neighbours(edit, evidence) else None


def unreached(edit: FileEdit, evidence: Evidence) -> Iterator[Reason]:
    sources = evidence.server.get(edit.path, {})
    known = all(_is_measured(edit, source) for source in sources) if sources else never_imported(edit, evidence) == []
    for name, lines in (_parts(edit) or ()) if known else ():
        if all(is_idle(source, lines) for source in sources):
            yield Reason(edit.path, edit.line_in(lines), name)
