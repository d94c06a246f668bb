"""Put each block's steps in the place of its `use`, with the parameters filled in."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from qagent.config import limits
from qagent.config.problems import Location, Problem, quoted
from qagent.config.read.rows import Row
from qagent.config.read.tidy import STEP_LISTS, listed_flows, listed_steps, tidied_step
from qagent.config.validate.block_rules import Blocks, used_block
from qagent.core import template

Data = dict[str, Any]
# A step, and where it was written.
Placed = tuple[Location, Any]


class _UseError(Exception):
    def __init__(self, location: Location, message: str) -> None:
        self.problem = Problem(location, message)


class Expansion:
    """Changes the document's flows as `problems` is read. A `use` that cannot be expanded stays as it is."""

    def __init__(self, document: Data, broken: set[Location], rows: Mapping[int, Row]) -> None:
        self._rows = rows
        self._flows = listed_flows(document)
        self._broken = broken
        self._blocks = Blocks(document, broken)
        self._characters_left = limits.MAX_EXPANDED_MEGABYTES * 1024 * 1024
        # For each flow, its steps and then its after steps.
        self.placed: list[list[Placed]] = [[] for _ in self._flows]

    def problems(self) -> Iterator[Problem]:
        yield from self._blocks.problems()
        counts = [
            sum(self._count(step) for key in STEP_LISTS for step in listed_steps(flow, key)) for flow in self._flows
        ]
        too_large = list(step_count_problems(counts))
        yield from too_large
        for index, flow in enumerate(self._flows):
            for key in STEP_LISTS:
                placed: list[Placed] = []
                for number, step in enumerate(listed_steps(flow, key)):
                    location = ("flows", index, key, number)
                    steps: list[Placed] = [(location, step)]
                    if used_block(step) and location not in self._broken:
                        messages = list(self._blocks.use_problems(step))
                        yield from (Problem(location, message) for message in messages)
                        if step["use"] in self._blocks.sound and not (
                            messages or too_large or self._characters_left < 0
                        ):
                            try:
                                steps = self._with_cells(self._expanded(location, step), self._rows.get(index))
                            except _UseError as error:
                                yield error.problem
                    placed += steps
                self.placed[index] += placed
                if placed:
                    flow[key] = [step for _, step in placed]

    def _with_cells(self, steps: list[Placed], row: Row | None) -> list[Placed]:
        if not row:
            return steps
        filled: list[Placed] = []
        for location, step in steps:
            self._spend(row.size_of(step), location)
            try:
                filled.append((location, row.filled_step(step)))
            except ValueError as error:
                raise _UseError(location, str(error)) from None
        return filled

    def _count(self, step: object) -> int:
        block = self._blocks.sound.get(used_block(step) or "")
        return block.step_count if block else 1

    def _expanded(self, location: Location, use: Data) -> list[Placed]:
        block = self._blocks.sound[use["use"]]
        self._spend(block.own_characters, location)
        placed: list[Placed] = []
        for number, written in enumerate(block.steps):
            inner = (*location, "blocks", use["use"], number)
            step = self._filled(written, use.get("with", {}), inner)
            if number == 0 and "role" in use and step.setdefault("role", use["role"]) != use["role"]:
                raise _UseError(
                    inner, 'it has a role of its own, so the "role" beside "use" would be ignored. Remove one.'
                )
            placed += self._expanded(inner, step) if "use" in step else [(inner, tidied_step(step))]
        return placed

    def _filled(self, data: Any, parameters: Mapping[str, str], location: Location) -> Any:
        """One pass, so that what a parameter holds is never taken for another parameter."""
        if isinstance(data, dict):
            return {key: self._filled(item, parameters, location) for key, item in data.items()}
        if isinstance(data, list):
            return [self._filled(item, parameters, location) for item in data]
        if not isinstance(data, str) or "{{" not in data:
            return data

        def value_of(found: re.Match[str]) -> str:
            value = parameters.get(found["variable"], found[0])
            self._spend(len(value), location)
            if found[0] != data and value.startswith("secret:") and template.PLACEHOLDER.fullmatch(value):
                raise _UseError(
                    location,
                    f"the parameter {quoted(found['variable'])} is inside a longer text, where secret:KEY is not read. "
                    "Pass ${KEY}, or pass the whole text.",
                )
            return value

        return template.PLACEHOLDER.sub(value_of, data)

    def _spend(self, characters: int, location: Location) -> None:
        """Few steps can still be a vast text, when each block passes a parameter on twice."""
        self._characters_left -= characters
        if self._characters_left < 0:
            raise _UseError(
                location[:4],
                f"the blocks expand to more than the limit of {limits.MAX_EXPANDED_MEGABYTES} MB. "
                "Shorten them or their parameters.",
            )


def step_count_problems(counts: list[int]) -> Iterator[Problem]:
    """`counts` has each flow's number of steps."""
    if (total := sum(counts)) > limits.MAX_STEPS:
        yield Problem(
            ("flows",), f"{total} steps are over the limit of {limits.MAX_STEPS}. Split them between configs."
        )
    for index, count in enumerate(counts):
        if count > limits.MAX_STEPS_PER_FLOW:
            yield Problem(
                ("flows", index),
                f'{count} steps are over the limit of {limits.MAX_STEPS_PER_FLOW}. Split the flow, using "depends_on".',
            )
