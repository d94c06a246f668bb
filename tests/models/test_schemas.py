"""The schemas of a knowledge server's tools, as a provider gets them."""

import asyncio
import json
import sys

import pytest
from jsonschema import Draft202012Validator
from support.model_api import ModelApi

from qagent.config.load import load_config
from qagent.core.run import Usage
from qagent.knowledge.servers import read_servers
from qagent.models.choose import models_for
from qagent.models.protocol import Turn
from qagent.models.schemas import as_one_object

BY_ID = {"properties": {"by": {"const": "id"}, "id": {"type": "integer"}}, "required": ["by", "id"]}
BY_NAME = {"properties": {"by": {"const": "name"}, "name": {"type": "string"}}, "required": ["by", "name"]}
SERVER = """
import json, sys
from mcp.server import MCPServer
from mcp.types import Tool

class Prices(MCPServer):
    async def list_tools(self):
        return [Tool(name=key, input_schema={"type": "object", key: json.loads(sys.argv[1])}) for key in sys.argv[2:]]

Prices("prices").run()
"""


def test_tools_with_alternatives_at_the_top_are_accepted(project):
    arguments = ["-c", SERVER, json.dumps([BY_ID, BY_NAME]), "anyOf", "oneOf", "allOf"]
    path = project.folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": {"prices": {"command": sys.executable, "args": arguments}}}))

    async def ask(config):
        [server] = read_servers(path, config)
        try:
            await models_for(config, Usage(), str)[0].converse("", await server.tools()).send(Turn("Go"))
        finally:
            await server.close()

    with ModelApi() as api:
        project.write([], model=api.settings())
        asyncio.run(ask(load_config(project.folder / "qagent.json")))

    schemas = list(api.asked[0].tools.values())
    assert [list(schema["properties"]) for schema in schemas] == [["by", "id", "name"]] * 3
    assert [schema["required"] for schema in schemas] == [["by"], ["by"], ["by", "id", "name"]]
    assert schemas[0]["description"] == "Give by and id, or by and name."


@pytest.mark.parametrize(
    "schema",
    [
        {"oneOf": [{"$ref": "#/$defs/id"}, BY_NAME], "$defs": {"id": BY_ID}},
        {"allOf": [{"anyOf": [BY_ID, BY_NAME]}, True]},
        {"anyOf": [BY_NAME, BY_ID, {"properties": {"id": {"$ref": "#/anyOf/1/properties/id"}}, "required": ["by"]}]},
        {"anyOf": [BY_ID, BY_NAME], "allOf": [{"$ref": "#"}]},
    ],
)
def test_references_and_nested_alternatives_keep_their_meaning(schema):
    is_valid = Draft202012Validator(as_one_object(schema)).is_valid
    calls = [{"by": "id", "id": 1}, {"by": "name", "name": "tea"}, {"by": "id", "id": "one"}, {"id": 1}]
    assert list(map(is_valid, calls)) == [True, True, False, False]
