"""Says which flows a set of changes can break."""

from qagent.config.model import Config
from qagent.core.changes import Changes, Impact, Reason


def assess(config: Config, changes: Changes) -> Impact:
    from fnmatch import fnmatch

    impact = Impact()
    for file in changes.files:
        if file.path.endswith((".md", ".rst")):
            continue
        hits = [(flow, glob) for flow in config.flows for glob in flow.paths if fnmatch(file.path, glob)]
        for flow, glob in hits:
            impact.reasons.setdefault(flow.name, []).append(Reason(file.path, None, f"paths: {glob}"))
        if not hits:
            impact.unattributed.append(file.path)
    return impact
