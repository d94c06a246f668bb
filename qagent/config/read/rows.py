"""A row of examples, and how its cells go into a flow's texts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qagent.config.problems import quoted, suggestion
from qagent.config.sensitive import sounds_secret
from qagent.core import template
from qagent.core.flow import QUOTATION, QUOTES, in_quotes, texts_in

# Wider than a placeholder, so that a column can be named as its header spells it.
VARIABLE = re.compile(r"\{\{\s*(?P<column>[^{}\s][^{}]*?)\s*\}\}")
_PIECE = re.compile(f"{template.PLACEHOLDER.pattern}|{VARIABLE.pattern}")
_QUOTATION = re.compile(QUOTATION)
_SENTENCE_KEYS = ("action", "target", "field", "to", "expect", "for")
_UNIQUE = "{{unique}}"


def column_key(name: str) -> str:
    """The same for `First name`, `first_name` and `first-name`."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _names_in(data: object) -> list[str]:
    return [name for text in texts_in(data) for name in VARIABLE.findall(text)]


@dataclass(frozen=True)
class Row:
    # By `column_key`.
    cells: dict[str, str]
    tags: tuple[str, ...] = ()
    # The CSV files that it was read from.
    files: tuple[Path, ...] = ()
    # Whether `secret:KEY` and `${KEY}` have the same value.
    secrets_are_variables: bool = True

    def cell(self, name: str) -> str | None:
        return self.cells.get(column_key(name))

    def size_of(self, data: object) -> int:
        """About how many characters `filled` would give, without the work."""
        return len(str(data)) + sum(len(self.cell(name) or "") for name in _names_in(data))

    def as_written(self, steps: list[Any]) -> list[Any]:
        """For the hash: a flow's steps, and the cells that they name."""
        return [*steps, {"example": {name: self.cell(name) for name in _names_in(steps)}}]

    def filled_step(self, step: Any) -> Any:
        """Raises `ValueError` with the cause. The parameters of a `use` are filled once they are in their block."""
        if not isinstance(step, dict):
            return self._sentence(step) if isinstance(step, str) else step
        if isinstance(name := step.get("as"), str) and self.cell(name) is not None:
            raise ValueError(f'"as" cannot be {quoted(name)}, which is a column of the examples. Rename one of them.')
        are_words = step.get("action") not in ("run", "request", "mock", "evaluate", "navigate")
        filled = dict(step)
        for key, value in step.items():
            if isinstance(value, str) and key in (_SENTENCE_KEYS if are_words else ("expect",)):
                filled[key] = self._sentence(value)
            elif key != "with":
                filled[key] = self.filled(value)
        return filled

    def filled(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: self.filled(item) for key, item in data.items()}
        if isinstance(data, list):
            return [self.filled(item) for item in data]
        if not isinstance(data, str) or not VARIABLE.search(data):
            return data
        # Neighbouring texts are joined first, so that no two of them can add up to a placeholder.
        text, plain = "", ""
        for piece, is_placeholder in self._pieces(data):
            text, plain = (text + template.literal(plain) + piece, "") if is_placeholder else (text, plain + piece)
        return text + template.literal(plain)

    def _sentence(self, sentence: str) -> str:
        """A cell with a quote in it must not end the quotation that it stands in."""

        def requoted(found: re.Match[str]) -> str:
            cells = "".join(self.cell(name) or "" for name in VARIABLE.findall(found[0]))
            return in_quotes(found[0][1:-1], besides=cells) if QUOTES[found[0][0]] in cells else found[0]

        return str(self.filled(_QUOTATION.sub(requoted, sentence)))

    def _pieces(self, text: str) -> Iterator[tuple[str, bool]]:
        position = 0
        for found in _PIECE.finditer(text):
            yield text[position : found.start()], False
            position = found.end()
            name = found["variable"] or found["column"]
            if name and (cell := self.cell(name)) is not None:
                yield from self._cell_pieces(name, cell, is_whole=found[0] == text)
            elif found["column"]:
                raise ValueError(f"no column is named {quoted(name)}. {suggestion(name, self.cells, 'columns')}")
            else:
                yield found[0], True
        yield text[position:], False

    def _cell_pieces(self, name: str, cell: str, *, is_whole: bool) -> Iterator[tuple[str, bool]]:
        found = template.PLACEHOLDER.fullmatch(cell.strip())
        if found and (found["env"] or (found["secret"] and is_whole)):
            yield found[0], True
        elif found and (key := found["secret"]):
            if not (self.secrets_are_variables and key.isidentifier() and sounds_secret(key)):
                raise ValueError(
                    f"the column {quoted(name)} is inside a longer text, where secret:KEY is not read. Write ${{KEY}} "
                    'in the cell, with a word such as PASSWORD or TOKEN in its name, or give it as a whole "value".'
                )
            yield f"${{{key}}}", True
        else:
            yield from ((piece, piece == _UNIQUE) for piece in re.split(f"({re.escape(_UNIQUE)})", cell))
