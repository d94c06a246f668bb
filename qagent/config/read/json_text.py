"""Turn a file into text, and text into JSON data. What cannot be read is refused with its line and the cause."""

import json
import re
from pathlib import Path
from typing import Any, Self

import msgspec

from qagent.config.limits import MAX_FILE_MEGABYTES, MAX_NESTING
from qagent.config.problems import quoted, shown_path
from qagent.core.errors import QAgentError

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})(?: |$)", re.MULTILINE)
_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?|[\[\]{}]|(?P<non_number>NaN|Infinity)')
_TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep. Check that this is a QAgent config."


class WrittenNumber(float):
    """Remembers its spelling, so that `"value": 19.90` is typed as 19.90 and not as 19.9."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __str__(self) -> str:
        return self.spelling


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_MEGABYTES * 1024 * 1024:
            raise QAgentError(
                f"{shown_path(path)} is larger than the limit of {MAX_FILE_MEGABYTES} MB. "
                "Check that it is the right file, or split it."
            )
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise QAgentError(f"{shown_path(path)}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise QAgentError(f"Cannot read {shown_path(path)}: {error.strerror}. Check the path and its owner.") from None


def parse_json(text: str, path: Path) -> tuple[Any, Any]:
    """Return the data twice: plain, to keep as it was written, and with `WrittenNumber`s, to tidy."""
    # No error here quotes its line, which may hold a password.
    try:
        spelled = json.loads(text, parse_float=WrittenNumber)
        _check_tokens(text, path)
        return msgspec.json.decode(text), spelled
    except json.JSONDecodeError as error:
        raise _error_at(text, path, *_syntax_cause(text, error, path)) from None
    except RecursionError:
        raise QAgentError(f"{shown_path(path)}: {_TOO_DEEP}") from None
    except (msgspec.DecodeError, ValueError) as error:
        # Numbers too large to hold, and half of a surrogate pair.
        raise QAgentError(f"{shown_path(path)}: {error}. Correct that value, or put it in quotes.") from None


def _error_at(text: str, path: Path, position: int, cause: str) -> QAgentError:
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return QAgentError(f"{shown_path(path)}:{line}:{column}: {cause}")


def _syntax_cause(text: str, error: json.JSONDecodeError, path: Path) -> tuple[int, str]:
    before, rest = text[: error.pos].rstrip(), text[error.pos :]
    if marker := _CONFLICT_MARKER.search(text):
        return marker.start(), "a git conflict marker. Finish the merge: keep one side and delete the markers."
    if not text.strip():
        advice = "Delete it and run: qagent init" if path.name == "qagent.json" else "Restore it, or delete it."
        return 0, f"the file is empty. {advice}"
    if "\0" in text:
        return text.index("\0"), "this is not UTF-8 text. Save the file as UTF-8."
    if rest.startswith("```"):
        return error.pos, "a Markdown code fence. Remove the ``` lines."
    if rest.startswith(("//", "/*", "#")):
        return error.pos, 'JSON has no comments. Remove this one, or put a note in a flow\'s "description".'
    # Python 3.13 points at the comma, and earlier versions at the bracket after it.
    if "trailing comma" in error.msg:
        return error.pos, "a trailing comma. Remove it."
    if before.endswith(",") and rest.startswith(("]", "}")):
        return len(before) - 1, "a trailing comma. Remove it."
    if not rest.strip():
        return error.pos, "the file ends too early. Close every [ and { that it opens."
    if rest.startswith(("'", "“", "”", "‘", "’")):
        return error.pos, 'JSON needs straight double quotes. Write " here.'
    if rest[0].isspace() and not rest[0].isascii():
        return error.pos, "a non-breaking or other special space. Replace it with a plain space."
    causes = {
        "Expecting ','": 'a comma or closing bracket is missing before this, or a " inside text is not written \\".',
        "Expecting property name": "a key in double quotes is expected here.",
        "Expecting value": "a value is expected here. Put text in double quotes; write true and false in lower case.",
        "Invalid \\": "a backslash that starts no escape. Write \\\\ for a backslash.",
        "Invalid control": "a line break or tab inside text. Close the quotes, or write \\n or \\t.",
        "Extra data": "there is more after the config ends. Remove it, or look for an extra } above.",
    }
    known = (cause for start, cause in causes.items() if error.msg.startswith(start))
    return error.pos, next(known, f"this is not valid JSON ({error.msg}). Check the quotes and brackets here.")


def _check_tokens(text: str, path: Path) -> None:
    """The json module lets duplicate keys, NaN and deep nesting through, and its hooks are told no position."""
    key_positions: list[dict[str, int]] = []
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            key = json.loads(token["string"]) if "\\" in token["string"] else token["string"][1:-1]
            first = key_positions[-1].setdefault(key, token.start())
            if first != token.start():
                line = text.count("\n", 0, first) + 1
                cause = f"duplicate key {quoted(key)}, first on line {line}. Keep one of them."
                raise _error_at(text, path, token.start(), cause)
        elif token["non_number"]:
            raise _error_at(text, path, token.start(), f"JSON has no {token[0]}. Write a number, or remove the key.")
        elif token[0] in ("[", "{"):
            key_positions.append({})
            if len(key_positions) > MAX_NESTING:
                raise _error_at(text, path, token.start(), _TOO_DEEP)
        elif not token["string"]:
            key_positions.pop()
