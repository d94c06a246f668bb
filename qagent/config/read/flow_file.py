"""What a file of flows in YAML, Markdown or Gherkin is read as."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qagent.config.problems import Location, shown_path
from qagent.core.errors import QAgentError

YAML_SUFFIXES = (".yaml", ".yml")
MARKDOWN_SUFFIXES = (".md", ".markdown")
GHERKIN_SUFFIXES = (".feature",)
SUFFIXES = (*YAML_SUFFIXES, *MARKDOWN_SUFFIXES, *GHERKIN_SUFFIXES)

_DAMAGE = {
    "this is not UTF-8 text. Save the file as UTF-8.": re.compile("\0"),
    "a control character, such as a terminal's colour code. Remove it.": re.compile("[\x01-\x08\x0e-\x1f]"),
    # Not the row of =, which may underline a heading in Markdown.
    "a git conflict marker. Finish the merge, and delete the markers.": re.compile("^<{7} ", re.MULTILINE),
}


def is_json(path: Path) -> bool:
    """Only such a file does QAgent edit."""
    return path.suffix.lower() not in SUFFIXES


def error_at(path: Path, line: int, message: str) -> QAgentError:
    return QAgentError(f"{shown_path(path)}:{line}: {message}")


def refuse_damage(text: str, path: Path) -> None:
    """The lenient formats would take it for part of a step or a cell."""
    for message, pattern in _DAMAGE.items():
        if found := pattern.search(text):
            raise error_at(path, text.count("\n", 0, found.start()) + 1, message)


class TableRow(dict[str, str]):
    """An item of `examples` that came from a table. Gherkin gives each table tags of its own."""

    tags: tuple[str, ...] = ()


@dataclass
class FlowFile:
    # As an included JSON file would have it.
    data: Any = field(default_factory=lambda: {"flows": []})
    lines: dict[Location, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, flow: dict[str, Any], line: int, **lists: list[tuple[int, Any]]) -> Location:
        """`lists` has the flow's steps and examples, each with its line."""
        location = ("flows", len(self.data["flows"]))
        self.lines[location] = line
        for key, items in lists.items():
            self.lines |= {(*location, key, index): line for index, (line, _) in enumerate(items)}
        self.data["flows"].append(flow | {key: [item for _, item in items] for key, items in lists.items() if items})
        return location


def table_row(path: Path, line: int, header: list[str], cells: list[str]) -> TableRow:
    """A column with no name counts for nothing as long as it is empty, as a spreadsheet leaves it."""
    row = TableRow()
    for number, cell in enumerate(cells):
        name = header[number].strip() if number < len(header) else ""
        if name in row:
            raise error_at(path, line, f'the header has the column "{name}" twice. Rename one.')
        if name:
            row[name] = cell
        elif cell.strip():
            raise error_at(
                path,
                line,
                f"cell {number + 1} has no column name above it. The first row must name every column, "
                "and a cell that holds the separator needs quotes.",
            )
    return row
