"""Rehearse a merge on copies, so that its plan is known to give a valid config before any file changes."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from qagent.config.edit.writing import write_files
from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError
from qagent.core.files import write_atomically
from qagent.merge.by_hand import left_to_a_person, refuse_orphans
from qagent.merge.config import ConfigMerge
from qagent.merge.decisions import Ask, decide, taken_flows
from qagent.merge.git import Branches
from qagent.merge.scripts import carry_scripts
from qagent.merge.sides import Side, parsed


@dataclass
class MergePlan:
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Each file's content before and after. None is no file.
    changes: dict[Path, tuple[bytes | None, bytes | None]] = field(default_factory=dict)
    # What a person has to change.
    by_hand: list[str] = field(default_factory=list)

    def apply(self) -> None:
        for file, (before, _) in self.changes.items():
            if (file.read_bytes() if file.is_file() else None) != before:
                raise QAgentError(f"{shown_path(file)} changed meanwhile, so nothing was merged. Run this again.")
        write_files({file: new.decode() for file, (old, new) in self.changes.items() if old and new})
        for file, (before, after) in self.changes.items():
            if after is None:
                file.unlink()
            elif not (before and after):
                write_atomically(file, after)


def plan_merge(config: Config, branches: Branches, ask: Ask) -> MergePlan:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        branches.extract(branches.target_commit, scratch / "theirs")
        branches.extract(branches.base_commit, scratch / "base")
        theirs = Side(f"on {branches.target}", scratch / "theirs", branches.path, config)
        base = Side("at the merge base", scratch / "base", branches.path, config)
        ours = Side.of_working_tree(f"on {branches.current}", scratch / "ours", branches, config)
        taken = taken_flows(branches, ours, theirs)
        left = list(left_to_a_person(config, taken, ours))
        if not (taken := [flow for flow in taken if flow.name in ours.written]):
            return MergePlan(by_hand=left)

        decisions = decide(taken, branches, ours, theirs, base, ask)
        refuse_orphans(config, decisions, ours)
        merge = ConfigMerge(decisions, branches, ours, theirs, base)
        result = Side.of_working_tree("after this plan", scratch / "result", branches, config)
        for file, text in merge.texts().items():
            result.write(file, text.encode())
        warnings = _warnings(branches, ours, base) + carry_scripts(decisions, ours, theirs, base, result)

        before, after = _contents(ours), _contents(result)
        if conflicts := _conflicts(branches, after, _contents(base), _contents(theirs)):
            advice = "Keep this branch's side" if merge.catches_up else "Keep the flows of both sides"
            warnings.append(f"git merge will report a conflict in {', '.join(conflicts)}. {advice}.")
        changed = (file for file in before | after if before.get(file) != after.get(file))
        changes = {branches.root / file: (before.get(file), after.get(file)) for file in changed}
        return MergePlan(decisions.lines + merge.lines, warnings, changes, left)


def _contents(side: Side) -> dict[Path, bytes]:
    return {file: text.encode() for file, text in side.texts.items()} | side.script_files()


def _warnings(branches: Branches, ours: Side, base: Side) -> list[str]:
    warnings = ["There are uncommitted changes, and git merges only commits."] if branches.uncommitted() else []
    for file in sorted(ours.texts.keys() & base.texts.keys()):
        now, then = parsed(ours.texts[file]), parsed(base.texts[file])
        if keys := [key for key in now | then if key != "flows" and now.get(key) != then.get(key)]:
            warnings.append(f'{file} has changes outside "flows", which git will merge too: {", ".join(keys)}')
    return warnings


def _conflicts(branches: Branches, *sides: dict[Path, bytes]) -> list[str]:
    versions = {file: [side.get(file, b"").decode(errors="replace") for side in sides] for file in sides[0]}
    return [str(file) for file, texts in versions.items() if len(set(texts)) == 3 and branches.merged(*texts) is None]
