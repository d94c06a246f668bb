"""Which flows a merge takes, and what becomes of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

import msgspec

from qagent.config.edit.splicing import canonical
from qagent.config.problems import quoted
from qagent.core.flow import Flow
from qagent.merge.git import Branches
from qagent.merge.sides import Side

# The first choice is the one that `--yes` takes.
Ask = Callable[[str, Sequence[str]], str]


@dataclass
class Decisions:
    """By the names that the flows have now."""

    # The scope of each flow that stays.
    scopes: dict[str, str] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)
    # The branch's flow, and the target's flow that stands for it.
    skipped: dict[str, str] = field(default_factory=dict)
    # The target's flow, and the branch's flow that takes its place.
    replaced: dict[str, str] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    # Names whose two flows do different things, so that the children of one are not compiled for the other.
    unlike: set[str] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)

    def final_name(self, name: str) -> str:
        name = self.skipped.get(name, name)
        return self.renamed.get(name) or self.replaced.get(name, name)


def taken_flows(branches: Branches, ours: Side, theirs: Side) -> list[Flow]:
    """With those that only a person can edit. Rows and copies are among them, under their own names."""
    flows = list(ours.flows.values())
    marked = [flow for flow in flows if flow.branch == branches.current]
    return marked or [
        flow
        for flow in flows
        if _is_since(flow.discovered_at, branches.parted_at)
        and (
            ours.written[flow.name] != theirs.written.get(flow.name)
            if flow.name in ours.written
            else flow.name not in theirs.flows
        )
    ]


def _is_since(written: str | None, moment: datetime) -> bool:
    try:
        time = datetime.fromisoformat(written or "")
    except ValueError:
        return False
    return time.replace(tzinfo=time.tzinfo or UTC) >= moment


def _behaviours(flow: Flow, side: Side, parent: str | None) -> dict[str, str]:
    """Keys that two flows share when they do the same, each with the words for it."""
    where = [parent, msgspec.to_builtins(flow.browser)]
    keys = {canonical([where, flow.role, msgspec.to_builtins([flow.steps, flow.after])]): "the same role and steps"}
    standing = side.store.standing(flow)
    if standing.script and standing.state == "current" and not standing.edited:
        # An anchor and patience record how the page was at the time, not what the flow does.
        moves = [
            [
                [step.optional, msgspec.to_builtins(move) | {"anchor": None, "page": None, "patient": None}]
                for step in steps
                for move in step.moves
            ]
            for steps in (standing.script.steps, standing.script.after)
        ]
        keys[canonical([where, standing.script.role, "moves", moves])] = "the same compiled actions and checks"
    return keys


def _is_unchanged(name: str, ours: Side, base: Side) -> bool:
    if name in base.written:
        return ours.written.get(name) == base.written[name]
    return name in ours.flows and ours.flows[name].steps == base.flows[name].steps


def decide(taken: Sequence[Flow], branches: Branches, ours: Side, theirs: Side, base: Side, ask: Ask) -> Decisions:
    decisions, target, chains = Decisions(), branches.target, ours.store.chains
    names = {flow.name for flow in taken}
    # A flow that this branch removed or rewrote will not be on the target as it is there now.
    rivals = [
        flow
        for name, flow in theirs.flows.items()
        if not flow.declared_as and (name not in base.flows or (name not in names and _is_unchanged(name, ours, base)))
    ]
    by_behaviour = {key: flow.name for flow in reversed(rivals) for key in _behaviours(flow, theirs, flow.depends_on)}
    rival_names = {flow.name for flow in rivals}
    twins: dict[str | None, str] = {}

    for flow in sorted(taken, key=lambda flow: len(chains.lineage(flow))):
        name, shown = flow.name, quoted(flow.name)
        if flow.depends_on in decisions.dropped:
            decisions.dropped.add(name)
            decisions.lines.append(f"drop {shown}, which cannot run without {quoted(flow.depends_on or '')}")
            continue

        keys = _behaviours(flow, ours, twins.get(flow.depends_on, flow.depends_on))
        alike = {by_behaviour[key]: words for key, words in keys.items() if key in by_behaviour}
        # After the target was merged in, a flow may meet its own copy.
        is_own_copy = ours.written.get(name) == theirs.written.get(name)
        twin = None if is_own_copy else name if name in rival_names else next(iter(alike), None)
        note = ""
        if twin:
            why = f"{alike.get(twin, 'the same name')} as {quoted(twin)} on {target}"
            can_replace = twin not in decisions.replaced and twin in theirs.written
            answer = ask(f"{shown} has {why}", ["skip", *(["replace"] if can_replace else []), "keep both"])
            if answer != "keep both":
                twins[name] = twin
                decisions.unlike |= {twin} - alike.keys()
            if answer == "skip":
                decisions.skipped[name] = twin
                decisions.lines.append(f"drop {shown}: it has {why}")
                continue
            if answer == "replace":
                decisions.replaced[twin] = name
                note = f", in place of {quoted(twin)} on {target}"
            elif twin == name:
                free = (f"{name}-{number}" for number in count(2))
                used = {*ours.flows, *theirs.flows, *decisions.renamed.values()}
                decisions.renamed[name] = next(one for one in free if one not in used)
                note = f", renamed to {quoted(decisions.renamed[name])}"

        answer = "make general"
        if flow.scope == "feature":
            needed = note or any(member.name not in names for member in chains.family(flow))
            answer = ask(f"{shown} is feature-scoped", ["make general", "keep", *([] if needed else ["drop"])])
        if answer == "drop":
            decisions.dropped.add(name)
            decisions.lines.append(f"drop {shown}")
        else:
            decisions.scopes[name] = "feature" if answer == "keep" else "general"
            decisions.lines.append(f"keep {shown} as a {decisions.scopes[name]} flow{note}")
    return decisions
