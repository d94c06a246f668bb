"""Read what people plainly meant: a number for a text, `Click` for `click`, null for a key left out."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

import msgspec

from qagent.config import commands
from qagent.config.environment import Environment
from qagent.config.validate.schema import Schema, config_schema, types_of
from qagent.core.errors import QAgentError
from qagent.core.flow import KNOWN_ACTIONS

STEP_LISTS = ("steps", "after")
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

_FILE_NAME = re.compile(r"\.[A-Za-z]{1,4}\s*$")
_SCALAR_TYPES: dict[str, type] = {"boolean": bool, "integer": int, "number": float}


def tidied(document: Any, environment: Environment) -> Any:
    """Return a tidy copy, in which every step is an object. What is unclear is left for the checks to refuse."""
    document = _tidied(document, config_schema(), environment)
    of_flows = [listed_steps(flow, key) for flow in listed_flows(document) for key in STEP_LISTS]
    accounts = document["auth"].values() if isinstance(document.get("auth"), dict) else ()
    of_logins = [listed_steps(account) for account in accounts if isinstance(account, dict)]
    for steps in (*of_flows, *of_logins, *listed_blocks(document).values()):
        steps[:] = map(tidied_step, steps)
    return document


def listed_flows(document: Any) -> list[dict[str, Any]]:
    """The flows of a document that may not be valid, with an empty one in place of each that is not an object."""
    flows = document.get("flows") if isinstance(document, dict) else None
    return [flow if isinstance(flow, dict) else {} for flow in flows] if isinstance(flows, list) else []


def listed_blocks(document: dict[str, Any]) -> dict[str, list[Any]]:
    blocks = document.get("blocks")
    return {name: listed_steps(blocks, name) for name in blocks} if isinstance(blocks, dict) else {}


def listed_steps(holder: dict[str, Any], key: str = "steps") -> list[Any]:
    steps = holder.get(key)
    return steps if isinstance(steps, list) else []


def _tidied(value: Any, schema: Schema, environment: Environment) -> Any:
    if isinstance(value, dict):
        known, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {
            key: _tidied(item, known.get(key, others), environment)
            for key, item in value.items()
            if item is not None or key not in known
        }
    if isinstance(value, list):
        return [_tidied(item, schema.get("items", {}), environment) for item in value]
    types = types_of(schema)
    if isinstance(value, str):
        return value if "string" in types or not schema else _setting(value, schema, environment)
    if value is None or "string" not in types or "properties" in schema:
        return int(value) if "integer" in types and isinstance(value, float) and value.is_integer() else _plain(value)
    if isinstance(value, bool):
        # Only where the schema allows it: `"cookie": false` does not mean the text "false".
        return str(value).lower() if "boolean" in types else value
    return str(value)


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, float) else value


def _setting(text: str, schema: Schema, environment: Environment) -> Any:
    """A choice, number or switch cannot stay a template, so it is filled in now."""
    with suppress(QAgentError, msgspec.ValidationError):
        word = environment.fill(text).strip().lower()
        if word in schema.get("enum", ()):
            return word
        if word in ("true", "false") and True in schema.get("enum", ()):
            return word == "true"
        for name in types_of(schema):
            # The pattern keeps out "nan" and "inf".
            if name in _SCALAR_TYPES and re.fullmatch(r"true|false|-?[\d.]+", word):
                return msgspec.convert(word, _SCALAR_TYPES[name], strict=False)
    return text


def tidied_step(step: Any) -> Any:
    if isinstance(step, str):
        step = {"action": step}
    if isinstance(step, dict) and isinstance(step.get("action"), str):
        word = "-".join(unicodedata.normalize("NFKC", step["action"]).lower().split())
        step["action"] = word if word in KNOWN_ACTIONS else step["action"].strip()
        if step["action"] == "press" and "value" in step and "key" not in step:
            step["key"] = step.pop("value")
        # A space is a key, and the schema would take it for an empty text.
        if step.get("key") == " ":
            step["key"] = "Space"
        if isinstance(target := step.get("target"), str):
            if step["action"] == "run":
                with suppress(ValueError):
                    step["target"] = commands.arguments(target)
            elif step["action"] == "evaluate" and not _FILE_NAME.search(target):
                # "Evaluate the formula" is something to do on the page.
                step["action"] = f"evaluate {step.pop('target')}"
            elif step["action"] in ("request", "mock"):
                method, _, address = target.strip().partition(" ")
                has_method = address and method.upper() in METHODS
                step["target"] = f"{method.upper()} {address.strip()}" if has_method else target.strip()
    return step
