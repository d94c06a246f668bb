"""How flows depend on each other."""

from collections import defaultdict
from collections.abc import Iterable

from qagent.core.flow import Flow

# From a root to a leaf: the unit of scheduling.
FlowPath = tuple[Flow, ...]


class Chains:
    def __init__(self, flows: Iterable[Flow]) -> None:
        self.by_name = {flow.name: flow for flow in flows}
        self._children: dict[str | None, list[Flow]] = defaultdict(list)
        for flow in self.by_name.values():
            self._children[flow.depends_on].append(flow)

    def lineage(self, flow: Flow) -> FlowPath:
        """From the flow's root down to the flow."""
        path = [flow]
        while parent := path[-1].depends_on:
            path.append(self.by_name[parent])
        return tuple(reversed(path))

    def family(self, root: Flow) -> list[Flow]:
        """The flow and its descendants, parents first."""
        family = [root]
        for flow in family:
            family += self._children[flow.name]
        return family

    def with_parents(self, flows: Iterable[Flow]) -> list[Flow]:
        """In config order."""
        wanted = {link.name for flow in flows for link in self.lineage(flow)}
        return [flow for flow in self.by_name.values() if flow.name in wanted]

    def paths(self, flows: Iterable[Flow]) -> list[FlowPath]:
        """The paths that cover these flows."""
        chosen = self.with_parents(flows)
        parents = {flow.depends_on for flow in chosen}
        return [self.lineage(flow) for flow in chosen if flow.name not in parents]
