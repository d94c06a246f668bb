"""The steps of one flow while they are edited, and how far the browser has taken them."""

import re
from dataclasses import dataclass
from typing import Any

from qagent.author.drafts import Written, merged_steps
from qagent.author.workbench import Tried
from qagent.config.edit.splicing import canonical
from qagent.core.errors import QAgentError

_TYPED = re.compile(r"""type (["'`“])(?P<value>.+?)["'`”] into """)


@dataclass(eq=False)
class Line:
    written: Any
    # How it went when it was last taken.
    tried: Tried | None = None

    @property
    def typed(self) -> str | None:
        """What it types, if that is plain text which `{{unique}}` could be added to."""
        step = self.written
        found = _TYPED.match(step) if isinstance(step, str) else None
        value = (
            found["value"]
            if found
            else step.get("value")
            if isinstance(step, dict) and step.get("action") == "fill"
            else None
        )
        is_plain = isinstance(value, str) and re.search(r"[^\W\d]", value) and not re.search(r"\{|^secret:", value)
        return value if is_plain else None


def _with_unique(data: Any, old: str, *, key: str = "") -> Any:
    """An address keeps its form."""
    new = old.replace("@", "-{{unique}}@", 1) if "@" in old else f"{old} {{{{unique}}}}"
    if isinstance(data, dict):
        return {name: _with_unique(value, old, key=name) for name, value in data.items()}
    if not isinstance(data, str) or key in ("description", "role", "as", "use"):
        return data
    if data == old and key not in ("", "action", "field"):
        return new
    # Only inside a quotation, and never in the label of the field that is typed into.
    words = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])(?! \{{\{{unique)")
    return re.sub(
        r"""(["`])(.*?)\1( field)?""", lambda found: found[0] if found[3] else words.sub(lambda _: new, found[0]), data
    )


class Editing:
    def __init__(self, base: Written | None, head: Written) -> None:
        """`base` is the flow as its file has it, and None for a new one."""
        self.base = base
        self.head = head
        self.lines = [Line(step) for step in head.get("steps", ())]
        # The browser stands after this many steps, and new ones go in there.
        self.at = 0
        # The page is what those steps, as they now read, lead to.
        self.in_step = False

    @property
    def name(self) -> str:
        return str(self.head["name"])

    @property
    def draft(self) -> Written:
        return self.head | {"steps": [line.written for line in self.lines]}

    @property
    def is_changed(self) -> bool:
        return canonical(self.draft) != canonical(self.base) and bool(self.base or self.lines)

    def with_steps(self, start: int, end: int, *steps: Any) -> Written:
        written = self.draft["steps"]
        return self.head | {"steps": [*written[:start], *steps, *written[end:]]}

    def require(self, place: int) -> None:
        if not 0 <= place < len(self.lines):
            raise QAgentError(f"There is no step {place + 1} any more.")

    def insert(self, line: Line, replaces: int = 0) -> None:
        start = max(0, self.at - replaces)
        self.lines[start : self.at] = [line]
        self.at = start + 1

    def _changed_from(self, place: int) -> None:
        self.in_step &= place >= self.at
        for line in self.lines[place:]:
            line.tried = None

    def replace(self, place: int, step: Any) -> None:
        self.lines[place].written = step
        self._changed_from(place)

    def delete(self, place: int) -> None:
        self._changed_from(place)
        del self.lines[place]
        self.at -= place < self.at

    def move(self, place: int, to: int) -> None:
        self._changed_from(min(place, to))
        self.lines.insert(to, self.lines.pop(place))

    def make_unique(self, place: int) -> None:
        """The later steps that speak of the same text follow."""
        if old := self.lines[place].typed:
            for line in self.lines[place:]:
                line.written = _with_unique(line.written, old)
            self._changed_from(place)

    def rebase(self, theirs: Written | None) -> str | None:
        """Take in what was changed in the file. Says what the writer has to know of that."""
        base, self.base = self.base, theirs
        if canonical(base) == canonical(theirs):
            return None
        if theirs is None:
            return f'"{self.name}" is no longer in its file. Saving adds it again.'
        steps, met = merged_steps(base["steps"] if base else [], self.draft["steps"], theirs["steps"])
        old, self.head = self.lines, theirs
        same = next(
            (
                at
                for at, (line, step) in enumerate(zip(old, steps, strict=False))
                if canonical(line.written) != canonical(step)
            ),
            min(len(old), len(steps)),
        )
        self.lines = [*old[:same], *map(Line, steps[same:])]
        if same < self.at:
            self.at, self.in_step = max(same, self.at + len(steps) - len(old)), False
        return (
            f'A step of "{self.name}" was changed both here and in its file. Both are kept: delete one.'
            if met
            else None
        )
