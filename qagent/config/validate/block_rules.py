"""Check blocks and their uses as they are written, and measure them without expanding them."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from qagent.config import limits
from qagent.config.problems import Location, Problem, listed, quoted, suggestion
from qagent.config.read.tidy import listed_blocks
from qagent.config.validate.step_rules import NAME_RULE, is_name, step_problems
from qagent.config.validate.variables import variables_in

Data = dict[str, Any]

_USE_TAKES = ("use", "with", "role")


class Block(NamedTuple):
    steps: list[Data]
    # With the blocks that it uses in their places.
    step_count: int
    depth: int
    own_characters: int


def used_block(step: object) -> str | None:
    name = step.get("use") if isinstance(step, dict) else None
    return name if isinstance(name, str) else None


class Blocks:
    """`sound` holds those that can be expanded, once `problems` has been read to its end."""

    def __init__(self, document: Data, broken: set[Location]) -> None:
        self.sound: dict[str, Block] = {}
        self._broken = broken
        self._written = listed_blocks(document)
        self._names_in = {
            name: list(dict.fromkeys(found.name for found in variables_in(steps) if is_name(found.name)))
            for name, steps in self._written.items()
        }

    def problems(self) -> Iterator[Problem]:
        uses = {name: list(filter(None, map(used_block, steps))) for name, steps in self._written.items()}
        while True:
            try:
                inner_first = list(TopologicalSorter(uses).static_order())
                break
            except CycleError as error:
                cycle = error.args[1][::-1]
                yield Problem(("blocks", cycle[0]), f'a cycle, {listed(cycle, " → ")}. Remove one "use".')
                uses[cycle[0]] = []
        for name in inner_first:
            if name in self._written:
                yield from self._block_problems(name)

    def use_problems(self, step: Data) -> Iterator[str]:
        """The step fits the schema."""
        name = step["use"]
        if refused := [key for key in step if key not in _USE_TAKES]:
            yield f'"use" takes only "with" and "role". Put {listed(refused, " and ")} on a step instead.'
        if name not in self._written or "{{" in name:
            yield f"no block is named {quoted(name)}. {suggestion(name, self._written, 'blocks')}"
            return
        for parameter in step.get("with", ()):
            if not is_name(parameter):
                yield f"a parameter cannot be named {quoted(parameter)}. {NAME_RULE}"
            elif parameter not in self._names_in[name] and ("blocks", name) not in self._broken:
                hint = suggestion(parameter, self._names_in[name], "names in it")
                yield f"block {quoted(name)} does not use the parameter {quoted(parameter)}. {hint}"

    def _block_problems(self, name: str) -> Iterator[Problem]:
        steps = self._written[name]
        problems = [
            Problem(location, message)
            for number, step in enumerate(steps)
            if (location := ("blocks", name, number)) not in self._broken
            for message in self._step_problems(step)
        ]
        yield from problems
        used = list(filter(None, map(used_block, steps)))
        # A block that uses a faulty one gets no complaint of its own.
        if problems or ("blocks", name) in self._broken or any(other not in self.sound for other in used):
            return
        count = len(steps) + sum(self.sound[other].step_count - 1 for other in used)
        depth = 1 + max((self.sound[other].depth for other in used), default=0)
        if count > limits.MAX_STEPS_PER_FLOW:
            yield Problem(
                ("blocks", name),
                f"it stands for {count} steps, over a flow's limit of {limits.MAX_STEPS_PER_FLOW}. Shorten it.",
            )
        elif depth > limits.MAX_NESTING:
            yield Problem(("blocks", name), f"blocks are nested more than {limits.MAX_NESTING} deep. Join some.")
        else:
            self.sound[name] = Block(steps, count, depth, len(str(steps)))

    def _step_problems(self, step: Data) -> Iterator[str]:
        if "use" in step:
            yield from self.use_problems(step)
        # These two can be judged only once their parameters are filled in.
        elif not variables_in([step["action"], step.get("as")]):
            yield from step_problems(step)
