"""The text of the config after a merge's decisions, laid out so that git can join it with the target's."""

from collections.abc import Callable
from pathlib import Path

from qagent.config.edit.splicing import inserted, item_texts, spliced
from qagent.core.errors import QAgentError
from qagent.merge.decisions import Decisions
from qagent.merge.git import Branches
from qagent.merge.sides import Side, Written, flows_in

_PLACES_TRIED = 20


def _mapped(text: str, change: Callable[[Written], Written | None]) -> str:
    changed = {index: new for index, flow in enumerate(flows_in(text)) if (new := change(flow)) != flow}
    return spliced(text, "flows", changed, []) if changed else text


def _lifted(text: str, names: set[str]) -> tuple[str, list[str]]:
    """The text without these flows, and the flows as they were spelled."""
    pairs = zip(flows_in(text), item_texts(text, "flows"), strict=True)
    spelled = [piece for flow, piece in pairs if flow["name"] in names]
    return _mapped(text, lambda flow: None if flow["name"] in names else flow), spelled


class ConfigMerge:
    def __init__(self, decisions: Decisions, branches: Branches, ours: Side, theirs: Side, base: Side) -> None:
        self.decisions, self.branches, self.ours, self.theirs, self.base = decisions, branches, ours, theirs, base
        self.lines: list[str] = []
        self.catches_up = self._needs_the_targets_flows()

    def texts(self) -> dict[Path, str]:
        texts = {file: _mapped(text, self._decided) for file, text in self.ours.texts.items()}
        own = {flow["name"] for text in texts.values() for flow in flows_in(text)} - self.base.written.keys()
        own -= {name for name, flow in self.theirs.written.items() if flow == self.ours.written.get(name)}
        moved_on = {file: text for file, text in self.theirs.texts.items() if text != self.base.texts.get(file)}
        if self.catches_up:
            self.lines.append(f"bring in the config changes of {self.branches.target}, whose flows this plan needs")
            texts |= {file: self._caught_up(file, texts.get(file), own) for file in moved_on}
        texts = {file: _mapped(text, self._with_replacements) for file, text in texts.items()}
        own -= set(self.decisions.replaced.values())
        return texts | {file: self._placed(file, texts[file], own) for file in moved_on if file in texts}

    def _needs_the_targets_flows(self) -> bool:
        skipped, replaced = self.decisions.skipped, self.decisions.replaced
        staying = (flow for name, flow in self.ours.flows.items() if name not in {*skipped, *self.decisions.dropped})
        parents = {skipped[flow.depends_on] for flow in staying if flow.depends_on in skipped}
        edited = {name for name, flow in self.theirs.flows.items() if name in replaced or flow.depends_on in replaced}
        changed = any(self.theirs.written.get(name) != self.base.written.get(name) for name in edited)
        return changed or not parents <= self.base.flows.keys()

    def _decided(self, flow: Written) -> Written | None:
        name, decisions = flow["name"], self.decisions
        if name in decisions.dropped or name in decisions.skipped or name in decisions.replaced.values():
            return None
        return self._settled(flow)

    def _settled(self, flow: Written) -> Written:
        name, decisions = flow["name"], self.decisions
        if name in decisions.scopes:
            flow = {key: value for key, value in flow.items() if key != "branch"}
            flow |= {"name": decisions.renamed.get(name, name), "scope": decisions.scopes[name]}
        if (parent := flow.get("depends_on")) and (new := decisions.final_name(parent)) != parent:
            flow = flow | {"depends_on": new}
        return flow

    def _with_replacements(self, flow: Written) -> Written:
        replaced = self.decisions.replaced
        if flow["name"] in replaced:
            # In the very place of the target's flow, or git would keep them both.
            return self._settled(self.ours.written[replaced[flow["name"]]])
        return flow | {"depends_on": replaced[flow["depends_on"]]} if flow.get("depends_on") in replaced else flow

    def _caught_up(self, file: Path, text: str | None, own: set[str]) -> str:
        if text is None:
            return self.theirs.texts[file]
        rest, spelled = _lifted(text, own)
        merged = self.branches.merged(rest, self.base.texts.get(file, ""), self.theirs.texts[file])
        if merged is None:
            raise QAgentError(
                f"Nothing was changed: this plan needs flows of {self.branches.target}, whose changes to {file} "
                f"conflict with this branch's. First run: git merge {self.branches.target}"
            )
        return inserted(merged, "flows", len(flows_in(merged)), spelled)

    def _placed(self, file: Path, text: str, own: set[str]) -> str:
        """Two branches that both add flows at the end of a list conflict, and two that add them apart do not."""
        if self._joins(file, text):
            return text
        rest, spelled = _lifted(text, own)
        for place in range(min(len(flows_in(rest)), _PLACES_TRIED) if spelled else 0):
            if self._joins(file, moved := inserted(rest, "flows", place, spelled)):
                self.lines.append(f"move this branch's flows up in {file}, clear of those of {self.branches.target}")
                return moved
        return text

    def _joins(self, file: Path, text: str) -> bool:
        merged = self.branches.merged(text, self.base.texts.get(file, ""), self.theirs.texts[file])
        try:
            names = [flow["name"] for flow in flows_in(merged or "")]
        except (ValueError, KeyError):
            return False
        return len(names) == len(set(names)) and {flow["name"] for flow in flows_in(text)} <= set(names)
