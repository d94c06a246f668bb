"""Says which flows a set of changes can break. In doubt, a file is unattributed."""

import os
import re
from collections import defaultdict
from functools import cache

from qagent.config.model import Config
from qagent.core.changes import Changes, Impact, Reason
from qagent.core.moves import Request, RunCommand
from qagent.plan.impact.attribution import attribute
from qagent.plan.impact.edits import FileEdit
from qagent.plan.impact.evidence import Evidence, Flows, Match, members
from qagent.plan.impact.globs import Globs
from qagent.plan.impact.own_files import OwnFiles
from qagent.script.store import Store

# More would be read by nobody, and would grow with flows times files.
_MOST_REASONS = 5
# Prose anywhere else may be the content of a site.
_NOT_SOURCE = re.compile(
    r"(?:.*/)?(?:readme|changelog|changes|history|licen[sc]e|notice|authors|contributing|codeowners)"
    r"(?:\.(?:md|rst|txt|adoc))?"
    r"|[^/]*\.(?:md|rst|adoc)|docs?/.*\.(?:md|rst|txt|adoc|png|jpe?g|gif|svg|pdf)|\.(?:github|vscode|idea)/.*"
    r"|(?:.*/)?(?:\.gitignore|\.editorconfig|test_\w+\.py|[^/]+(?:\.(?:test|spec)\.[cm]?[jt]sx?|_test\.go|_spec\.rb))",
    re.IGNORECASE,
)


class _Assessment:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(config)
        self.impact = Impact()
        self.evidence = Evidence()
        bits = {flow.name: 1 << index for index, flow in enumerate(config.flows)}
        self.own = OwnFiles(config, self.store, bits)
        self.by_glob: dict[str, Flows] = defaultdict(int)
        # Flows with steps outside the browser, and flows that have all the reasons that are kept.
        self.unseen = self.full = 0
        for flow in config.flows:
            bit = bits[flow.name]
            for glob in flow.paths:
                self.by_glob[glob] |= bit
            standing = self.store.standing(flow)
            script = standing.script if standing.state == "current" and not standing.edited else None
            if script and (touched := self.store.touched(flow, script)):
                self.evidence.add(bit, touched)
                moves = (move for step in (*script.steps, *script.after) for move in step.moves)
                self.unseen |= bit if any(isinstance(move, Request | RunCommand) for move in moves) else 0
            else:
                why = "nothing is recorded of what it touches" if script else "it has no current script"
                self._note(f"{self.store.folder.name}/{self.store.script_path(flow).name}", Match(bit, None, why))
        self.globs = Globs(self.by_glob)

    def _note(self, path: str, match: Match) -> None:
        for index in members(match.flows & ~self.full):
            reasons = self.impact.reasons.setdefault(self.config.flows[index].name, [])
            reasons.append(Reason(path, match.line, match.match))
            self.full |= 1 << index if len(reasons) == _MOST_REASONS else 0

    def add(self, edit: FileEdit, repository: str) -> None:
        path = edit.file.path
        declared = [
            Match(self.by_glob[glob], edit.first_line, f"paths: {glob}")
            for one in dict.fromkeys((path, edit.path))
            for glob in self.globs.matching(one)
        ]
        found = self.own.matches(edit, os.path.normpath(f"{repository}/{path}"))
        is_prose = (
            _NOT_SOURCE.fullmatch(path) and _NOT_SOURCE.fullmatch(edit.path) and not self.evidence.served_as(path)
        )
        if found is None and not is_prose and not edit.only_comments():
            found = attribute(edit, self.evidence, self.unseen) if self.evidence.recorded else None
            if not declared and found is None:
                self.impact.unattributed.append(path)
            elif not declared and not any(match.flows for match in found or ()):
                self.impact.uncovered.append(path)
        noted = 0
        for match in (*(found or ()), *declared):
            self._note(path, match._replace(flows=match.flows & ~noted))
            noted |= match.flows

    def finish(self) -> Impact:
        reasons, flows = self.impact.reasons, self.config.flows
        for root in (flow for flow in flows if not flow.depends_on):
            for flow in self.store.chains.family(root):
                if flow.depends_on in reasons and flow.name not in reasons:
                    first = reasons[flow.depends_on][0]
                    reasons[flow.name] = [Reason(first.file, first.line, f'continues from "{flow.depends_on}"')]
        self.impact.reasons = {flow.name: reasons[flow.name] for flow in flows if flow.name in reasons}
        return self.impact


def assess(config: Config, changes: Changes) -> Impact:
    assessment, resolved = _Assessment(config), cache(os.path.realpath)
    for file in changes.files:
        assessment.add(FileEdit(file), resolved(str(file.repository)))
    return assessment.finish()
