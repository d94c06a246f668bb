"""Makes somebody else's tool schema one that the providers take: an object, with no alternatives at its top."""

import json
import re
from typing import Any

Schema = dict[str, Any]

_COMBINERS = ("allOf", "anyOf", "oneOf")
_INTO_A_BRANCH = re.compile(rf'("\$ref": "#)/({"|".join(_COMBINERS)})/')


def as_one_object(schema: Schema) -> Schema:
    """Takes all that the original takes, and some more, so the tool's owner has the last word on a call."""
    if not any(key in schema for key in _COMBINERS):
        return {"type": "object"} | schema
    properties, required = _merged(schema, schema, ())
    flat = {key: value for key, value in schema.items() if key not in _COMBINERS}
    flat |= {"type": "object", "properties": properties, "required": required}
    choices = [_merged(branch, schema, ())[1] for key in _COMBINERS[1:] for branch in _branches(schema, key)]
    if all(choices) and len(ways := dict.fromkeys(" and ".join(names) for names in choices)) > 1:
        flat["description"] = f"{schema.get('description', '')} Give {', or '.join(ways)}.".lstrip()
    if _INTO_A_BRANCH.search(json.dumps(flat)):
        # Generators point at the first use of a type, which may be in a branch.
        flat["$defs"] = flat.get("$defs", {}) | {"_branches": {key: schema[key] for key in _COMBINERS if key in schema}}
        flat = json.loads(_INTO_A_BRANCH.sub(r"\1/$defs/_branches/\2/", json.dumps(flat)))
    return flat


def _branches(node: Schema, key: str) -> list[Any]:
    branches = node.get(key)
    return branches if isinstance(branches, list) else []


def _target(root: Schema, reference: str) -> object:
    node: object = root
    for part in reference.split("/")[1:]:
        node = node.get(part) if isinstance(node, dict) else None
    return node


def _merged(node: object, root: Schema, followed: tuple[str, ...]) -> tuple[Schema, list[str]]:
    """The properties of every branch, and the names that are required whichever is taken."""
    if not isinstance(node, dict):
        return {}, []
    parts = [(node.get("properties") or {}, list(_branches(node, "required")))]
    if isinstance(reference := node.get("$ref"), str) and reference not in followed:
        parts.append(_merged(_target(root, reference), root, (*followed, reference)))
    parts += [_merged(branch, root, followed) for branch in _branches(node, "allOf")]
    for key in _COMBINERS[1:]:
        options = [_merged(branch, root, followed) for branch in _branches(node, key)]
        parts += [
            (own, [name for name in names if all(name in other for _, other in options)]) for own, names in options
        ]
    forms: dict[str, list[Any]] = {}
    for properties, _ in parts:
        for name, form in properties.items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    merged = {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in forms.items()}
    return merged, list(dict.fromkeys(name for _, names in parts for name in names))
