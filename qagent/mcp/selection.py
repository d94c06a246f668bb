"""The flows that a tool's arguments name."""

from collections.abc import Sequence
from difflib import get_close_matches

from qagent.config.model import Config
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow


def _require_known(kind: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            nearest = get_close_matches(name, known, 1)
            advice = f'Did you mean "{nearest[0]}"?' if nearest else "list_flows shows those that there are."
            raise QAgentError(f'There is no {kind} "{name}". {advice}')


def chosen(config: Config, names: Sequence[str], tags: Sequence[str] = ()) -> list[Flow]:
    """The named flows and the tagged ones. With neither names nor tags, none."""
    if not config.flows:
        raise QAgentError(f'{config.path.name} has no flows. Add one to "flows".')
    _require_known("flow", names, [flow.name for flow in config.flows])
    _require_known("tag", tags, [tag for flow in config.flows for tag in flow.tags])
    return [flow for flow in config.flows if flow.name in names or set(flow.tags) & set(tags)]
