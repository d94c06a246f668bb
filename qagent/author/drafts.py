"""A flow as it is being written: its steps as the config would hold them, and what they load as."""

import json
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from msgspec import Struct

from qagent.config.edit.splicing import canonical
from qagent.config.load import checked_config, read_suite
from qagent.config.model import Config
from qagent.config.read.includes import ConfigDocument
from qagent.config.read.sentences import read_step
from qagent.config.validate.block_rules import used_block
from qagent.core.chains import Chains
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow

Written = dict[str, Any]


class LoadedDraft(Struct, frozen=True):
    # With only the draft and its parents as flows.
    config: Config
    flow: Flow
    # For each written step, how many of the flow's it stands for.
    sizes: list[int]

    @property
    def parents(self) -> Sequence[Flow]:
        return Chains(self.config.flows).lineage(self.flow)[:-1]

    def span(self, place: int) -> range:
        start = sum(self.sizes[:place])
        return range(start, start + self.sizes[place])


def _size(step: Any, blocks: Written) -> int:
    name = used_block(read_step(step, roles=(), blocks=blocks))
    return sum(_size(inner, blocks) for inner in blocks[name]) if name in blocks else 1


def load_draft(config: Config, draft: Written) -> LoadedDraft:
    """Judged as the config would be. Of a flow with examples, it is the first row."""
    suite = read_suite(config.path)
    by_name = {flow.get("name"): flow for flow in suite.written.get("flows") or [] if isinstance(flow, dict)}
    lineage = [draft | {"steps": draft["steps"] or ["wait"]}]
    while (parent := by_name.pop(lineage[0].get("depends_on"), None)) and parent.get("name") != draft["name"]:
        lineage.insert(0, parent)
    own = {"flows": lineage, "matrix": []}
    document = ConfigDocument(suite.written | own, suite.spelled | own, suite.origins.without_flows())
    loaded = checked_config(document, config.app.url)
    flow = next(one for one in loaded.flows if draft["name"] in (one.name, one.declared_as))
    return LoadedDraft(loaded, flow, [_size(step, suite.written.get("blocks") or {}) for step in draft["steps"]])


def written_step(text: str) -> Any:
    """What a writer typed: a sentence, or a step's JSON."""
    text = text.strip()
    if not text.startswith("{") or text.startswith("{{"):
        return text
    try:
        return json.loads(text)
    except ValueError as error:
        raise QAgentError(f"That starts like JSON, and is not: {error}.") from None


def _changes(base: list[str], side: list[Any]) -> Iterator[tuple[int, int, list[Any]]]:
    for kind, start, end, first, last in SequenceMatcher(None, base, list(map(canonical, side)), False).get_opcodes():
        if kind != "equal":
            yield start, end, side[first:last]


def merged_steps(base: list[Any], ours: list[Any], theirs: list[Any]) -> tuple[list[Any], bool]:
    """The edits of both sides, and whether they met. Where both changed a step, both new ones are kept."""
    keys = list(map(canonical, base))
    their_changes = list(_changes(keys, theirs))
    changes = [*their_changes, *(one for one in _changes(keys, ours) if one not in their_changes)]
    steps: list[Any] = []
    reached, met = 0, False
    for start, end, new in sorted(changes, key=lambda change: change[0]):
        met |= start < reached
        steps += [*base[reached:start], *new]
        reached = max(reached, end)
    return [*steps, *base[reached:]], met
