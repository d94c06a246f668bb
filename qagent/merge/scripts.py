"""Make scripts, specs and records of what was touched follow their flows through a merge."""

from pathlib import Path

from msgspec.structs import replace

from qagent.core.flow import Flow
from qagent.core.script import Script
from qagent.merge.decisions import Decisions
from qagent.merge.sides import Side
from qagent.script.hashing import flow_hash
from qagent.script.store import script_digest


def _files(side: Side, flow: Flow) -> list[Path]:
    spec = [] if flow.depends_on else [side.store.spec_path(flow)]
    return [side.store.script_path(flow), side.store.touched_path(flow), *spec]


def carry_scripts(decisions: Decisions, ours: Side, theirs: Side, base: Side, result: Side) -> list[str]:
    """Change the scripts of `result`, which starts with the branch's, and return warnings."""
    gone = {*decisions.dropped, *decisions.skipped, *decisions.replaced} - set(decisions.replaced.values())
    # Rows and copies go with their flow. Those of a renamed flow are compiled anew.
    gone |= {name for name, flow in ours.flows.items() if flow.declared_as in {*gone, *decisions.renamed}}
    gone |= {name for name, flow in ours.flows.items() if flow.declared_as and name not in result.flows}
    stayed = {decisions.renamed.get(name, name): flow for name, flow in ours.flows.items() if name not in gone}
    origins = {name: (theirs, flow) for name, flow in theirs.flows.items()}
    origins |= {name: (ours, flow) for name, flow in stayed.items()}
    new = [name for name in result.flows if name not in origins]
    warnings = [f"After the git merge, run qagent compile for: {', '.join(new)}"] if new else []

    for name in (gone | decisions.renamed.keys()) & ours.flows.keys():
        flow = ours.flows[name]
        for file in _files(ours, flow):
            if file == ours.store.spec_path(flow) and ours.store.standing(flow).edited:
                warnings.append(f"{file.name} was edited by hand, so it stays. Rename or delete it yourself.")
            else:
                (result.root / file.relative_to(ours.root)).unlink(missing_ok=True)

    for root in (flow for flow in result.flows.values() if not flow.depends_on and flow.name in origins):
        family = [flow for flow in result.store.chains.family(root) if flow.name in origins]
        side, old_root = origins[root.name]
        members = [(ours, flow) for flow in side.store.chains.family(old_root)] if side is ours else []
        if [origins[flow.name] for flow in family] == members and not _is_renamed(family, origins):
            continue
        for flow in family:
            _copy_files(*origins[flow.name], result, flow)
        scripts = {
            flow.name: script for flow in family if (script := _carried(*origins[flow.name], result, flow, decisions))
        }
        spec = result.store.spec_path(root).relative_to(result.root)
        # A spec that the target wrote since the branches parted would conflict with one written here.
        contested = _content(theirs, spec) not in (None, _content(base, spec))
        replaces = any(flow.name in decisions.replaced.values() for flow in family)
        if not side.store.standing(old_root).edited and (replaces or not contested):
            result.store.save(root, scripts)
            for flow in family:
                _rebind_touched(*origins[flow.name], result, flow)
        own = (name for name in scripts if name in stayed)
        waiting = [name for name in own if result.store.standing(result.flows[name]).state != "current"]
        if waiting:
            warnings.append(f"After the git merge, run qagent compile for: {', '.join(waiting)}")
    return warnings


def _is_renamed(family: list[Flow], origins: dict[str, tuple[Side, Flow]]) -> bool:
    return any(origins[flow.name][1].name != flow.name for flow in family)


def _content(side: Side, name: Path) -> bytes | None:
    return (side.root / name).read_bytes() if (side.root / name).is_file() else None


def _copy_files(side: Side, old: Flow, result: Side, new: Flow) -> None:
    for source, destination in zip(_files(side, old), _files(result, new), strict=False):
        # A script and a spec hold their flow's name, so those of a renamed flow are written anew.
        if source.is_file() and (old.name == new.name or source == side.store.touched_path(old)):
            destination.write_bytes(source.read_bytes())


def _rebind_touched(side: Side, old: Flow, result: Side, new: Flow) -> None:
    """A record counts only for the script whose digest it has."""
    before, after = side.store.standing(old).script, result.store.standing(new).script
    if before and after and (touched := side.store.touched(old, before)):
        result.store.save_touched(new, replace(touched, script=script_digest(after)))


def _carried(side: Side, old: Flow, result: Side, new: Flow, decisions: Decisions) -> Script | None:
    standing = side.store.standing(old)
    if standing.script is None:
        return None
    script = replace(standing.script, flow=new.name, parent=new.depends_on)
    under_another = any(parent.name in decisions.unlike for parent in side.store.chains.lineage(old)[:-1])
    if standing.state != "current" or under_another:
        return script
    return replace(script, hash=flow_hash(new), inputs_digest=result.store.inputs_digest(new))
