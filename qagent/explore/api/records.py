"""Finds a record in an API's reply, and compares it with what was sent."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from qagent.browser.values import flattened, holds
from qagent.core.moves import ReplyCondition
from qagent.explore.api.cases import Operation, Probe, as_template
from qagent.explore.findings import Kind
from qagent.script.hashing import stringify

_LONGEST_QUOTE = 60


class Difference(NamedTuple):
    kind: Kind
    text: str
    # What holds once the bug is fixed.
    condition: ReplyCondition


def _wrappers(reply: Any) -> list[str]:
    """The paths under which a record may stand."""
    inner = reply.items() if isinstance(reply, dict) else ()
    return ["", *(f"{key}." for key, value in inner if isinstance(value, dict))]


def id_in(reply: Any, parameter: str) -> str | None:
    """The path of what a path's parameter takes."""
    values = dict(flattened(reply))
    paths = (at + name for at in _wrappers(reply) for name in (parameter, "id", "_id", "uuid", "slug"))
    return next((path for path in paths if values.get(path, "null") != "null"), None)


def _quoted(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:20]}… ({len(text)} characters)"


def differences(
    probe: Probe, reader: Operation, reply: Any, old: Mapping[str, str], fill: Callable[[str], str]
) -> Iterator[Difference]:
    """`old` is the record before the write. A key that the reader is not said to return may be missing."""
    values = dict(flattened(reply))
    at = max(_wrappers(reply), key=lambda one: sum(one + name in values for name in probe.stored))
    for name, sent in probe.stored.items():
        path, wanted = at + name, as_template(sent if isinstance(sent, str) else stringify(sent))
        got, filled = values.get(path), fill(wanted)
        said = f"{name} as {_quoted(filled)}, and it is read back"
        if got is None or holds(values, path, "is empty", "", False):
            # A server need not tell none from false or zero.
            if sent and (got is not None or reader.replies_with(path)):
                yield Difference("lost-data", f"{said} empty", ReplyCondition(path, "is empty", negated=True))
            continue
        same = got.casefold() == filled.casefold() or holds(values, path, "is", filled, False)
        # A list may be sorted, or its items expanded.
        if not same and not isinstance(sent, list):
            kind: Kind = "lost-data" if old.get(path) == got else "changed-data"
            yield Difference(kind, f"{said} as {_quoted(got)}", ReplyCondition(path, "is", wanted))
