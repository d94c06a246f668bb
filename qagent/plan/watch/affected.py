"""Which flows an edit affects, from the config and the files before and after it."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from qagent.config.model import Config
from qagent.core.chains import Chains
from qagent.core.changes import ChangedFile, Changes, Hunk
from qagent.plan.changes.git import text_at
from qagent.plan.changes.patch import hunks_in
from qagent.plan.impact.assess import assess
from qagent.plan.impact.edits import FileEdit
from qagent.plan.impact.own_files import HARMLESS_KEYS
from qagent.plan.watch.files import Files, FileState

if TYPE_CHECKING:
    from git import Repo

_SHARED_SETTINGS = set(Config.__struct_fields__) - HARMLESS_KEYS - {"environment", "warnings", "included"}


def by_config(old: Config, new: Config) -> set[str]:
    """The loaded flows are compared, so a block, a row of examples and every format of file count alike."""
    if old.environment.variables() != new.environment.variables() or any(
        getattr(old, key) != getattr(new, key) for key in _SHARED_SETTINGS
    ):
        return {flow.name for flow in new.flows}
    before, chains = Chains(old.flows).by_name, Chains(new.flows)
    return {one.name for flow in new.flows if before.get(flow.name) != flow for one in chains.family(flow)}


def _text(state: FileState | None) -> str | None:
    """None for a file that is binary or too large to compare."""
    content = state.content if state else b""
    return None if content is None or b"\0" in content else content.decode(errors="replace")


def _hunks(old: str | None, new: str | None) -> tuple[Hunk, ...] | None:
    if old is None or new is None:
        return None
    sides = ([f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else [] for text in (old, new))
    before, after = sides
    return hunks_in(islice(unified_diff(before, after, n=0), 2, None))


def _change(root: Path, name: str, old: FileState | None, new: FileState | None) -> ChangedFile:
    text = _text(old)
    return ChangedFile(root, name if old else None, name if new else None, _hunks(text, _text(new)), lambda: text or "")


def _changes(
    repo: "Repo", root: Path, name: str, first: FileState | None, old: FileState | None, new: FileState | None
) -> Iterator[ChangedFile]:
    """The evidence knows a file as it was at first, and nothing of the texts that it has had since.

    A flow that neither the old text nor the new one affects, each compared with the first, cannot tell the two apart.
    """
    edit = _change(root, name, old, new)
    if FileEdit(edit).only_comments() or not first:
        yield edit
        return
    for state in (old, new):
        if state != first and (_text(first) is None or not state or state.content != first.content):
            yield _change(root, name, first, state)
    # Watching may have begun after the edit that this one undoes.
    if old and new and _text(new) == text_at(repo, "HEAD", name):
        yield _change(root, name, new, old)


def by_source(
    config: Config,
    repositories: "Mapping[Path, Repo | None]",
    paths: Sequence[Path],
    versions: tuple[Files, Files, Files],
) -> set[str]:
    """`versions` has the files when watching began, before the edit, and after it."""
    everything = {flow.name for flow in config.flows}
    files: list[ChangedFile] = []
    for path in paths:
        first, old, new = (version.get(path) for version in versions)
        root = next(state.root for state in (new, old) if state)
        if not (repo := repositories.get(root)):
            return everything
        files += _changes(repo, root, path.relative_to(root).as_posix(), first, old, new)
    if not files:
        return set()
    impact = assess(config, Changes(files=files))
    return everything if impact.unattributed else set(impact.reasons)
