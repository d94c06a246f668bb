"""Make a flow of each row of `examples`. A flow that depends on such a flow follows each of its rows."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from qagent.config import limits
from qagent.config.problems import Location, Problem, listed, quoted, refusal
from qagent.config.read.csv_text import read_csv
from qagent.config.read.flow_file import TableRow
from qagent.config.read.includes import ConfigDocument
from qagent.config.read.rows import VARIABLE, Row, column_key
from qagent.config.read.tidy import listed_flows
from qagent.config.sensitive import section, sounds_secret

_LONGEST_LABEL = 40


class Instance(NamedTuple):
    """One of the flows that a written flow stands for."""

    name: str
    parent: str | None
    row: Row
    # What tells it from the others, such as " [ada]".
    suffix: str


_AS_IT_IS: tuple[Instance | None] = (None,)


def csv_path(config: Path, written: str) -> Path:
    return Path(os.path.normpath(config.parent / written.strip().replace("\\", "/")))


def with_examples(suite: ConfigDocument) -> tuple[ConfigDocument, dict[int, Row]]:
    """The suite with a flow for each row, and each such flow's row by its index. No cell is filled in yet."""
    flows = listed_flows(suite.spelled)
    if all(flow.get("examples") is None for flow in flows):
        return suite, {}
    instances = _Instances(suite)
    origins, rows = suite.origins.without_flows(), dict[int, Row]()
    written, spelled = list[Any](), list[Any]()
    for index, flow in enumerate(suite.spelled["flows"]):
        for instance in instances.of(index) or _AS_IT_IS:
            keys: dict[str, Any] = {}
            if instance:
                rows[len(spelled)] = instance.row
                origins.declared_as[len(spelled)] = str(flow["name"])
                keys = {"name": instance.name, "examples": None, "depends_on": instance.parent}
                if instance.row.tags:
                    keys["tags"] = list(dict.fromkeys([*(flow.get("tags") or ()), *instance.row.tags]))
            origins.flows.append(suite.origins.of_flow(index))
            written.append(suite.written["flows"][index])
            spelled.append(flow | keys if keys else flow)
    return ConfigDocument(suite.written | {"flows": written}, suite.spelled | {"flows": spelled}, origins), rows


class _Instances:
    def __init__(self, suite: ConfigDocument) -> None:
        self._suite = suite
        self._flows = listed_flows(suite.spelled)
        self._by_name = {str(flow.get("name")): index for index, flow in enumerate(self._flows)}
        self._known: dict[int, list[Instance]] = {}
        self._count = len(self._flows)
        self._characters = 0

    def of(self, index: int, depth: int = 0) -> list[Instance]:
        """Empty for a flow that stands only for itself. Cycles and long chains are left for the rules to refuse."""
        if index not in self._known and depth <= limits.MAX_CHAIN:
            self._known[index] = []
            self._known[index] = self._made(index, depth)
        return self._known.get(index, [])

    def _made(self, index: int, depth: int) -> list[Instance]:
        flow = self._flows[index]
        parent = flow.get("depends_on")
        above = self.of(self._by_name[str(parent)], depth + 1) if parent and str(parent) in self._by_name else []
        rows = self._rows(index) if flow.get("examples") is not None else []
        if not (rows or above) or flow.get("name") is None:
            return []
        self._count += max(len(rows), 1) * max(len(above), 1) - 1
        if self._count > limits.MAX_FLOWS:
            raise self._refused(index, (), f"its rows make more than the limit of {limits.MAX_FLOWS} flows. Use fewer.")
        made, steps = [], [flow.get("steps"), flow.get("after")]
        named = _named(str(flow["name"]), rows) if rows else [(str(flow["name"]), "", None)]
        for upper in above or _AS_IT_IS:
            for name, suffix, row in named:
                made.append(
                    _under(upper, name, suffix, row) if upper else Instance(name, parent, row or Row({}), suffix)
                )
                self._characters += made[-1].row.size_of(steps)
                if self._characters > limits.MAX_EXPANDED_MEGABYTES * 1024 * 1024:
                    raise self._refused(
                        index,
                        (),
                        f"its rows make more than the limit of {limits.MAX_EXPANDED_MEGABYTES} MB. Use fewer.",
                    )
        return made

    def _rows(self, index: int) -> list[Row]:
        items, files = self._flows[index]["examples"], tuple[Path, ...]()
        if isinstance(items, str):
            files = (csv_path(self._suite.origins.config, items),)
            if not os.path.isfile(files[0]):  # noqa: PTH113 (Path.is_file may raise)
                raise self._refused(
                    index, (), f"there is no file {quoted(items)}. Name a CSV file, relative to the config."
                )
            items = read_csv(files[0])
        if not isinstance(items, list) or not items:
            raise self._refused(index, (), 'write a list of objects, such as [{"name": "Ada"}], or a CSV file\'s path.')
        by_variables = section(self._suite.spelled, "secrets").get("provider") in (None, "env")
        rows: list[Row] = []
        for number, item in enumerate(items):
            place = () if files else (number,)
            if (
                not isinstance(item, dict)
                or not item
                or any(isinstance(one, dict | list | None) for one in item.values())
            ):
                raise self._refused(index, place, 'write an object of texts or numbers, such as {"name": "Ada"}.')
            cells = {
                column_key(key): str(cell).lower() if isinstance(cell, bool) else str(cell)
                for key, cell in item.items()
            }
            if len(cells) < len(item) or "unique" in cells:
                raise self._refused(
                    index,
                    place,
                    f'of the columns {listed(item)}, two count as one name, or one is "unique". Rename it.',
                )
            if rows and (odd := sorted(cells.keys() ^ rows[0].cells.keys())):
                raise self._refused(
                    index, place, f"only some rows have {listed(odd, ' and ')}. Give each the same keys."
                )
            rows.append(Row(cells, item.tags if isinstance(item, TableRow) else (), files, by_variables))
        return rows

    def _refused(self, index: int, place: Location, message: str) -> Exception:
        problem = Problem(("flows", index, "examples", *place), message)
        return refusal(self._suite.origins, [problem], self._suite.spelled)


def _under(parent: Instance, name: str, suffix: str, own: Row | None) -> Instance:
    row = parent.row
    if own:
        row = replace(own, cells=row.cells | own.cells, tags=row.tags + own.tags, files=row.files + own.files)
    return Instance(name + parent.suffix, parent.name, row, suffix + parent.suffix)


def _shown(cell: str) -> str:
    words = " ".join(cell.split()) or "empty"
    return words if len(words) <= _LONGEST_LABEL else words[:_LONGEST_LABEL] + "…"


def _labels(rows: list[Row]) -> list[str]:
    """By its cells and not by its place, so that a row keeps its name and script when others are added or moved."""
    keys = [key for key in rows[0].cells if not sounds_secret(key)]
    labels = [_shown(row.cells[keys[0]]) if keys else "row" for row in rows]
    for key in keys[1:]:
        counts = Counter(labels)
        kinds = Counter(
            label for label, _ in {(label, row.cells[key]) for label, row in zip(labels, rows, strict=True)}
        )
        labels = [
            f"{label}, {_shown(row.cells[key])}" if counts[label] > 1 and kinds[label] > 1 else label
            for label, row in zip(labels, rows, strict=True)
        ]
    seen = Counter[str]()
    for place, label in enumerate(labels):
        seen[label] += 1
        labels[place] = label if seen[label] == 1 else f"{label} #{seen[label]}"
    return labels


def _named(name: str, rows: list[Row]) -> list[tuple[str, str, Row | None]]:
    """A name that has columns in it needs no label, as long as they tell the rows apart."""

    def filled(row: Row) -> str:
        return VARIABLE.sub(lambda found: found[0] if (cell := row.cell(found[1])) is None else _shown(cell), name)

    names = list(map(filled, rows))
    counts = Counter([name, *names])
    return [
        (own if counts[own] == 1 else f"{own} [{label}]", f" [{label}]", row)
        for own, label, row in zip(names, _labels(rows), rows, strict=True)
    ]
