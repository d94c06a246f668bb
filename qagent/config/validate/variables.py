"""Which `{{name}}` has a value at which step."""

from collections.abc import Iterable, Iterator
from typing import Any

from qagent.config.problems import suggestion
from qagent.core import template
from qagent.core.flow import texts_in
from qagent.core.template import Placeholder


def variables_in(data: object) -> list[Placeholder]:
    found = template.placeholders(text for text in texts_in(data) if "{{" in text)
    return [placeholder for placeholder in found if placeholder.kind == "variable"]


class VariableScope:
    """What the steps so far have saved."""

    def __init__(self, steps: Iterable[Any] = (), columns: Iterable[str] = ()) -> None:
        # Those of the examples are filled in by now, and are only offered in place of a misspelt name.
        self._columns = list(columns)
        self._names: dict[str, None] = {}
        # The keys of a command's JSON output are known only once it has run.
        self._takes_any = False
        for step in steps:
            self.add(step)

    def inherit(self, other: "VariableScope") -> None:
        self._names |= other._names
        self._takes_any |= other._takes_any

    def add(self, step: Any) -> None:
        """The step may be one that the schema refused."""
        if not isinstance(step, dict):
            return
        if isinstance(step.get("as"), str):
            self._names[step["as"]] = None
        # A `use` is still there only when its block is faulty, and then there is no telling what it saves.
        elif step.get("action") == "run" or "use" in step:
            self._takes_any = True

    def unknown(self, step: dict[str, Any]) -> Iterator[Placeholder]:
        for found in () if self._takes_any else variables_in(step):
            if found.name != "unique" and found.name.partition(".")[0] not in self._names:
                yield found

    def complaint(self, found: Placeholder, *, in_block: bool) -> str:
        name = found.name.partition(".")[0]
        nearest = suggestion(name, ["unique", *self._columns, *self._names], "variables here")
        if in_block:
            return (
                f'{found.written} is a missing parameter or an unknown variable. Add "{name}" to "with" beside "use", '
                f'or save it in an earlier step with "as". {nearest}'
            )
        return (
            f"unknown variable {found.written}. {nearest} "
            f'An earlier step saves one with "as"; for an environment variable, write ${{{name}}}.'
        )
