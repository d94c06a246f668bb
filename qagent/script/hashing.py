"""The digests that tell whether a script is current."""

import hashlib
import json
import re
from decimal import Decimal
from typing import Any

from qagent.core.flow import Flow

_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def _number(value: float) -> str:
    if value == 0:
        return "0"
    if abs(value) == float("inf"):
        return "null"
    shortest = Decimal(repr(value)).normalize()
    return format(shortest, "f") if 1e-6 <= abs(value) < 1e21 else format(shortest, "e")


def stringify(value: Any) -> str:
    """JavaScript's `JSON.stringify`, which differs from `json.dumps` in numbers, key order and lone surrogates."""
    if isinstance(value, dict):
        indexes = sorted((key for key in value if _ARRAY_INDEX.fullmatch(key) and int(key) < 2**32 - 1), key=int)
        keys = dict.fromkeys([*indexes, *value])
        return "{" + ",".join(f"{stringify(key)}:{stringify(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(stringify, value)) + "]"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(float(Decimal(value)))
    return _LONE_SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def digest(text: str) -> str:
    """Line endings do not count, since git may check a file out with either."""
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()[:16]


def flow_hash(flow: Flow) -> str:
    role = {"role": flow.role} if flow.role is not None else {}
    return digest(stringify({"name": flow.name, **role, "steps": flow.written}))[:8]
