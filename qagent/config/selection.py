"""The flows that names and tags stand for."""

from collections.abc import Sequence
from difflib import get_close_matches

from qagent.config.model import Config
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow


def _require_known(kind: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in (name for name in names if name not in known):
        nearest = get_close_matches(name, known, 1)
        listing = (
            f"There are: {', '.join(known[:20])}{', …' if len(known) > 20 else ''}" if known else "There are none."
        )
        raise QAgentError(f'There is no {kind} "{name}". ' + (f'Did you mean "{nearest[0]}"?' if nearest else listing))


def named_flows(config: Config, names: Sequence[str]) -> list[Flow]:
    """The name of a flow with examples stands for all its rows."""
    rows = {flow.name: flow.declared_as for flow in config.flows if flow.declared_as and not flow.matrix_entry}
    _require_known("flow", names, list(dict.fromkeys([*(flow.name for flow in config.flows), *rows.values()])))
    return [flow for flow in config.flows if flow.name in names or rows.get(flow.name) in names]


def select_flows(
    config: Config, names: Sequence[str] = (), tags: Sequence[str] = (), excluded: Sequence[str] = ()
) -> list[Flow]:
    """The named flows and the tagged ones, or all of them, less those with an excluded tag."""
    if not config.flows:
        raise QAgentError(f'{config.path.name} has no flows to run. Add one to "flows".')
    _require_known("tag", [*tags, *excluded], list(dict.fromkeys(tag for flow in config.flows for tag in flow.tags)))
    named = {flow.name for flow in named_flows(config, names)}
    chosen = [flow for flow in config.flows if not (names or tags) or flow.name in named or set(flow.tags) & set(tags)]
    kept = [flow for flow in chosen if set(flow.tags).isdisjoint(excluded)]
    if not kept:
        raise QAgentError(f"Every selected flow has an excluded tag ({', '.join(excluded)}), so nothing was tested.")
    return kept
