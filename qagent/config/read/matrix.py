"""Give each flow the browser of its chain, and copy flows for the entries of the matrix."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from qagent.config import limits
from qagent.config.problems import quoted
from qagent.core.chains import Chains
from qagent.core.flow import Emulation, Flow


class MatrixEntry(Struct, frozen=True):
    name: str
    browser: Emulation
    # None stands for every flow.
    tags: tuple[str, ...] | None = None


def with_matrix(flows: Sequence[Flow], matrix: Sequence[MatrixEntry]) -> tuple[Flow, ...]:
    """The flows, and then each entry's copies. Raises `ValueError` with the cause."""
    chains = Chains(flows)
    own = [replace(flow, browser=chains.lineage(flow)[0].browser) if flow.depends_on else flow for flow in flows]
    together = {flow.name: flow for flow in own}
    for entry in matrix:
        tagged = [flow for flow in own if entry.tags is None or set(flow.tags) & set(entry.tags)]
        needed = {link.name for flow in tagged for link in chains.lineage(flow)}
        for copy in (_copy(flow, entry) for flow in own if flow.name in needed):
            if together.setdefault(copy.name, copy) is not copy:
                raise ValueError(f"{quoted(entry.name)} would make a second flow {quoted(copy.name)}. Rename one.")
        steps = sum(len(flow.steps) + len(flow.after) for flow in together.values())
        if len(together) > limits.MAX_FLOWS or steps > limits.MAX_STEPS:
            raise ValueError(
                f"with {quoted(entry.name)} there are {len(together)} flows of {steps} steps, and the limits are "
                f'{limits.MAX_FLOWS} and {limits.MAX_STEPS}. Narrow it with "tags".'
            )
    return tuple(together.values())


def _copy(flow: Flow, entry: MatrixEntry) -> Flow:
    given = {key: value for key, value in asdict(entry.browser).items() if value is not None}
    # The flow's own size would otherwise win over the device's.
    browser = replace(flow.browser, viewport=None) if entry.browser.device else flow.browser
    return replace(
        flow,
        name=f"{flow.name} [{entry.name}]",
        depends_on=flow.depends_on and f"{flow.depends_on} [{entry.name}]",
        browser=replace(browser, **given),
        tags=tuple(dict.fromkeys([*flow.tags, entry.name])),
        declared_as=flow.declared_as or flow.name,
        matrix_entry=entry.name,
    )
