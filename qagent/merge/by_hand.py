"""What a merge leaves to a person: flows in files that QAgent does not rewrite, and flows with examples."""

from collections.abc import Iterator, Sequence

from qagent.config.edit.flows import Edit, by_hand, written_flow
from qagent.config.model import Config
from qagent.config.problems import quoted, shown_path
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow
from qagent.merge.decisions import Decisions
from qagent.merge.sides import Side


def left_to_a_person(config: Config, taken: Sequence[Flow], ours: Side) -> Iterator[str]:
    """For each flow of `taken` that the plan cannot settle. A copy for the matrix follows its flow."""
    flows = (flow for flow in taken if flow.name not in ours.written and not flow.matrix_entry)
    for name in dict.fromkeys(flow.declared_as or flow.name for flow in flows):
        before = written_flow(config, name)
        if "branch" in before or before.get("scope") == "feature":
            after = {key: value for key, value in before.items() if key != "branch"} | {"scope": "general"}
            file = next(flow.file for flow in config.flows if name in (flow.name, flow.declared_as))
            yield by_hand(config, Edit(before, after)) or (
                f"{shown_path(file or config.path)}: flow {quoted(name)} has a row for each example, so it is left as "
                'it is. To keep it, remove its "branch" and write "scope": "general".'
            )


def refuse_orphans(config: Config, decisions: Decisions, ours: Side) -> None:
    """A plan cannot rename the parent of a flow whose `depends_on` it cannot rewrite."""
    for name in dict.fromkeys(flow.declared_as or flow.name for flow in ours.flows.values() if flow.depends_on):
        before = {} if name in ours.written else written_flow(config, name)
        if (parent := before.get("depends_on")) and (new := decisions.final_name(parent)) != parent:
            raise QAgentError(
                f"Nothing was changed: this plan puts {quoted(new)} in the place of {quoted(parent)}. Do that by "
                f"hand, or choose otherwise. {by_hand(config, Edit(before, before | {'depends_on': new}))}"
            )
