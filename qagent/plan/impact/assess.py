"""Says which flows a set of changes can break. In doubt, a file is unattributed."""

import os
from collections import defaultdict
from functools import cache

from msgspec.structs import replace

from qagent.config.model import Config
from qagent.core.changes import Changes, Impact, Reason
from qagent.core.moves import Request, RunCommand
from qagent.plan.impact.attribution import attribute
from qagent.plan.impact.edits import FileEdit
from qagent.plan.impact.evidence import Evidence, Flows, Match, members
from qagent.plan.impact.globs import Globs
from qagent.plan.impact.own_files import OwnFiles
from qagent.plan.impact.server import unreached
from qagent.plan.impact.side_files import SideFiles
from qagent.script.store import Store

# More would be read by nobody, and would grow with flows times files.
_MOST_REASONS = 5


class _Assessment:
    def __init__(self, config: Config, changes: Changes) -> None:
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
                self.evidence.add(bit, touched if config.app.coverage else replace(touched, server={}))
                day = touched.recorded or script.compiled_at[:10]
                self.impact.recorded = min(self.impact.recorded or day, day)
                moves = (move for step in (*script.steps, *script.after) for move in step.moves)
                self.unseen |= bit if any(isinstance(move, Request | RunCommand) for move in moves) else 0
            else:
                why = "nothing is recorded of what it touches" if script else "it has no current script"
                self._note(f"{self.store.folder.name}/{self.store.script_path(flow).name}", Match(bit, None, why))
        self.globs = Globs(self.by_glob)
        self.side_files = SideFiles(changes.files, self.evidence, self.unseen)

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
        if found is None:
            found = self.side_files.matches(edit)
        if found is None and not edit.only_comments():
            self.impact.unreached += unreached(edit, self.evidence)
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
    assessment, resolved = _Assessment(config, changes), cache(os.path.realpath)
    for file in changes.files:
        assessment.add(FileEdit(file), resolved(str(file.repository)))
    return assessment.finish()
