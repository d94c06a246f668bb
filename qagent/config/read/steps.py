"""Read the sentences of a whole suite, and put each row's cells into its flow."""

from collections.abc import Collection, Mapping
from typing import Any

from qagent.config.problems import Location, Problem
from qagent.config.read.rows import VARIABLE, Row
from qagent.config.read.sentences import UnreadableSentence, read_step
from qagent.config.read.tidy import STEP_LISTS, listed_blocks, listed_flows, listed_steps, tidied_step
from qagent.config.sensitive import section
from qagent.core.flow import Step

Data = dict[str, Any]

_FILLED_KEYS = ("role", "browser", "description", "lock")


def spell_out_uses(document: Data) -> None:
    """A script goes stale with its blocks only where its written steps have the key `use`."""
    roles, blocks = section(document, "auth"), listed_blocks(document)
    for steps in (listed_steps(flow, key) for flow in listed_flows(document) for key in STEP_LISTS):
        for index, step in enumerate(steps):
            try:
                read = read_step(step, roles=roles, blocks=blocks)
            except UnreadableSentence:
                continue
            steps[index] = read if _is_use(read) else step


def _is_use(step: object) -> bool:
    return isinstance(step, dict) and "use" in step


class StepReader:
    """Works on data that the schema has not seen yet. A step that it cannot read stays as it is."""

    def __init__(self, document: Data, rows: Mapping[int, Row]) -> None:
        self.problems: list[Problem] = []
        self._document, self._rows = document, rows
        self._roles, self._blocks = section(document, "auth"), listed_blocks(document)

    def read(self) -> Data:
        document = dict(self._document)
        if flows := listed_flows(document):
            document["flows"] = [
                self._flow(index, flow) if flow else document["flows"][index] for index, flow in enumerate(flows)
            ]
        if self._blocks:
            document["blocks"] = document["blocks"] | {
                name: self._steps(("blocks", name), steps, self._roles) for name, steps in self._blocks.items() if steps
            }
        if self._roles:
            document["auth"] = {role: self._account(role, account) for role, account in self._roles.items()}
        return document

    def _account(self, role: str, account: Any) -> Any:
        if not isinstance(account, dict) or not (steps := listed_steps(account)):
            return account
        read = self._steps(("auth", role, "steps"), steps, ())
        # A login cannot have these keys, so there such a sentence is one about the page.
        pairs = zip(steps, read, strict=True)
        return account | {
            "steps": [old if isinstance(new, dict) and new.keys() & {"use", "optional"} else new for old, new in pairs]
        }

    def _flow(self, index: int, flow: Data) -> Data:
        row, flow = self._rows.get(index), dict(flow)
        for key in STEP_LISTS:
            if steps := listed_steps(flow, key):
                in_digest = key == "after" or any(map(_is_use, steps))
                flow[key] = self._steps(("flows", index, key), steps, self._roles, row, in_digest=in_digest)
        for key in flow.keys() & _FILLED_KEYS:
            try:
                flow[key] = row.filled(flow[key]) if row else flow[key]
            except ValueError as error:
                self.problems.append(Problem(("flows", index, key), str(error)))
        return flow

    def _steps(
        self,
        location: Location,
        steps: list[Any],
        roles: Collection[str],
        row: Row | None = None,
        in_digest: bool = True,
    ) -> list[Any]:
        read = list(steps)
        for index, step in enumerate(steps):
            columns = (
                [found[0] for found in VARIABLE.finditer(str(step)) if row.cell(found[1]) is not None] if row else []
            )
            try:
                new = read_step(step, roles=[*roles, *columns] if columns else roles, blocks=self._blocks)
                new = step if in_digest and new is not step and _means_the_same(step, new) else new
                # Tidied first, so that a command is split before a cell goes into one of its arguments.
                read[index] = row.filled_step(tidied_step(dict(new) if isinstance(new, dict) else new)) if row else new
            except ValueError as error:
                self.problems.append(Problem((*location, index), str(error)))
        return read


def _means_the_same(written: Any, read: Data) -> bool:
    """Whether only an expectation was split off, as a run does anyway. Splitting it would make old scripts stale."""
    keys = {"action": written} if isinstance(written, str) else written
    if read.keys() - keys.keys() - {"expect"} or "action" not in read or not isinstance(keys.get("expect"), str | None):
        return False
    apart = Step(keys["action"].strip(), expect=keys.get("expect")).with_claim_apart()
    return apart == Step(read["action"], expect=read.get("expect")).with_claim_apart()
