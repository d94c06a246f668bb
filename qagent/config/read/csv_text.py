"""The rows of a CSV file, as a spreadsheet saves it."""

import csv
import io
import re
from pathlib import Path

from qagent.config.read.flow_file import error_at, refuse_damage, table_row
from qagent.config.read.json_text import read_text

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r"\Asep=(.)$", re.MULTILINE)
_HEADER = re.compile(r'(?:"[^"]*"|[^"\n])*')


def read_csv(path: Path) -> list[dict[str, str]]:
    text = read_text(path)
    refuse_damage(text, path)
    named = _SEPARATOR_LINE.match(text)
    text = text[named.end() :] if named else text
    first = _HEADER.match(text.lstrip())
    outline = re.sub(r'"[^"]*"', '""', first[0] if first else "")
    separator = named[1] if named else _separator_of(outline)
    # A file that was typed with a space after each comma shows that in its header. Elsewhere a space is a cell's own.
    is_spaced = f"{separator} " in outline
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=is_spaced, strict=True)
    records, line = [], 1
    try:
        for cells in reader:
            records += [(line, cells)] if "".join(cells).strip() else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise error_at(
            path, line, f'this row cannot be read ({error}). Close its quotes, and write a " inside a cell as "".'
        ) from None
    if len(records) < 2:
        raise error_at(
            path, 1, "there are no examples here. Name the columns in the first row, and add a row under it."
        )
    header = records[0][1]
    width = len(table_row(path, records[0][0], header, header))
    rows: list[dict[str, str]] = []
    for line, cells in records[1:]:
        if len(row := table_row(path, line, header, cells)) < width:
            raise error_at(
                path, line, f"this row has {len(row)} of the header's {width} cells. Add the rest, even empty."
            )
        if [cell.strip() for cell in row.values()] == list(row):
            raise error_at(path, line, "this row repeats the header. Remove it.")
        rows.append(row)
    return rows


def _separator_of(header: str) -> str:
    """From the header alone, since cells such as 1,50 mislead `csv.Sniffer`."""
    return max(_SEPARATORS, key=lambda separator: (separator != "," and separator in header, header.count(separator)))
