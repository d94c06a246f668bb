"""Flows and blocks in YAML, with the line of each value."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from qagent.config import limits
from qagent.config.problems import Location
from qagent.config.read.flow_file import FlowFile, error_at
from qagent.config.read.yaml_text import TextLoader, yaml_errors

_JSON_SCALAR = re.compile(r"true|false|null|-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
_NOTHING = ("", "~", "null")
# Aliases let a small file stand for a vast one.
_MOST_VALUES = 10 * limits.MAX_STEPS
_MOST_CHARACTERS = limits.MAX_EXPANDED_MEGABYTES * 1024 * 1024


def read_yaml(text: str, path: Path) -> FlowFile:
    with yaml_errors(path):
        reader = _Reader(TextLoader(text), path)
        root = reader.loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            line = root.start_mark.line + 1 if root else 1
            raise error_at(path, line, 'an included YAML file has "flows:", "blocks:" or both. Start it with one.')
        return FlowFile(reader.value(root, ()), reader.lines)


class _Reader:
    def __init__(self, loader: TextLoader, path: Path) -> None:
        self.loader, self.path = loader, path
        self.lines: dict[Location, int] = {}
        self._characters = 0

    def value(self, node: yaml.Node, location: Location) -> Any:
        line = self.lines.setdefault(location, node.start_mark.line + 1)
        if len(location) > limits.MAX_NESTING or len(self.lines) > _MOST_VALUES or self._characters > _MOST_CHARACTERS:
            raise error_at(self.path, line, "this is nested too deep, or its aliases stand for too much. Use blocks.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location)
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node, location)
        return [self.value(item, (*location, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: yaml.MappingNode, location: Location) -> dict[str, Any]:
        self.loader.refuse_repeated_keys(node)
        mapping = {}
        for key, item in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise error_at(self.path, line, "YAML reads {{ as the start of an object. Put quotes around the text.")
            if _is_step(location) and " " in key.value:
                raise error_at(
                    self.path, line, "YAML reads the colon in this sentence as a key. Put 'quotes' around the sentence."
                )
            self.lines[(*location, key.value)] = line
            mapping[key.value] = self.value(item, (*location, key.value))
        return mapping

    def _scalar(self, node: yaml.ScalarNode, location: Location) -> Any:
        """Text, since the schema says where a number is meant. Only a JSON body has no schema."""
        text = self.loader.construct_scalar(node)
        self._characters += len(text)
        if node.style or (location[2:3] == ("examples",) and len(location) > 3):
            return text
        if any(key == "value" and _is_step(location[:at]) for at, key in enumerate(location[:-1])):
            return json.loads(text) if _JSON_SCALAR.fullmatch(text) else text
        return None if text in _NOTHING else text


def _is_step(location: Location) -> bool:
    match location:
        case ("flows", _, "steps" | "after", _) | ("blocks", _, _):
            return True
    return False
