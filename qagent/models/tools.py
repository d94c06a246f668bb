"""Tools whose arguments are structs, so that one definition is both shown to the model and checked."""

from functools import cache
from typing import Any

import msgspec

from qagent.models.protocol import Tool


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    # A subclass's docstring is what the model reads about the tool.
    pass


@cache
def tool_for(name: str, arguments: type[Arguments]) -> Tool:
    definitions = msgspec.json.schema(arguments)["$defs"]

    def plain(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        kept = {key: plain(value) for key, value in node.items() if key not in ("title", "default") and value != []}
        return kept | ({"type": "string"} if "enum" in kept else {})

    schema = plain(definitions[arguments.__name__])
    return Tool(name, schema.pop("description"), schema)
