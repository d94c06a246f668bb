"""The text of the files in `qagent-scripts/`: how it is read, and how JSON is laid out for a short diff."""

from pathlib import Path

import msgspec


def read_text(path: Path) -> str | None:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else None


def _one_line(data: object) -> str:
    return msgspec.json.format(msgspec.json.encode(data), indent=0).decode()


def _laid_out(data: object, levels: int, indent: str = "") -> str:
    if isinstance(data, dict):
        brackets, members = "{}", [(f"{_one_line(key)}: ", value) for key, value in data.items()]
    elif isinstance(data, list) and any(isinstance(item, dict) for item in data):
        brackets, members = "[]", [("", item) for item in data]
    else:
        return _one_line(data)
    if not (levels and members):
        return _one_line(data)
    inner = indent + "  "
    lines = ",\n".join(inner + label + _laid_out(value, levels - 1, inner) for label, value in members)
    return f"{brackets[0]}\n{lines}\n{indent}{brackets[1]}"


def json_text(path: Path, value: msgspec.Struct, levels: int) -> str:
    """What the file is to hold. Below `levels` of nesting, a value takes one line.

    A file that has this data already keeps its own layout, which may be an earlier release's or a formatter's.
    """
    stored = read_text(path) or ""
    try:
        if _one_line(msgspec.json.decode(stored)) == _one_line(value):
            return stored
    except msgspec.DecodeError:
        pass
    return _laid_out(msgspec.json.decode(msgspec.json.encode(value)), levels) + "\n"
