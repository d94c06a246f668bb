"""Lists what a user can name or read in QAgent, a line each. The release gave `1.0.0/surface.json` this way."""

import asyncio
import inspect
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from mcp import Client, StdioServerParameters
from released_app import serve
from released_files import commit_all, read, unpack
from support import QAGENT, flow, go, shown

import qagent


def commands(project):
    def described(*command):
        done = project.execute([*QAGENT, *command, "--help"], project.folder)
        assert done.returncode == 0, done.stdout
        return done.stdout

    names = re.findall(r"^  (\w[\w-]*) ", described().partition("\nCommands:")[2], re.MULTILINE)
    with ThreadPoolExecutor(2) as threads:
        helps = dict(zip(names, threads.map(described, names), strict=True)) | {"qagent": described()}
    for name, text in helps.items():
        yield name
        arguments = re.findall(r"^  \S.*", text.partition("\nArguments:")[2].partition("\n\n")[0], re.MULTILINE)
        yield from (f"{name} argument {number}" for number, _ in enumerate(arguments, 1))
        for option in re.findall(r"^  (-\S+(?: \S+)*)", text, re.MULTILINE):
            flags = re.findall(r"(?<!\S)--?\w[\w-]*", option)
            value = option.rpartition(flags[-1])[2]
            yield from (f"{name} {flag}{' VALUE' if value else ''}" for flag in flags)
            yield from (f"{name} {flags[-1]} {choice}" for choice in re.findall(r"[\w-]+", value) if "|" in value)


def _schema_lines(schema, path, resolve):
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        yield from _schema_lines(resolve(schema["$ref"]), path, resolve)
    yield from (f"{path} = {json.dumps(value)}" for value in schema.get("enum", ()))
    yield from [f"{path} = {json.dumps(schema['const'])}"] if "const" in schema else []
    for key, inner in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from _schema_lines(inner, f"{path}.{key}", resolve)
    yield from _schema_lines(schema.get("items"), f"{path}[]", resolve)
    yield from _schema_lines(schema.get("additionalProperties"), f"{path}.*", resolve)
    alternatives = [inner for key in ("allOf", "anyOf", "oneOf") for inner in schema.get(key, ())]
    for inner in (*alternatives, schema.get("then"), schema.get("else")):
        yield from _schema_lines(inner, path, resolve)


def config_keys(_):
    folder = Path(qagent.__file__).parent.parent / "schemas"

    def resolve(reference):
        file, _, pointer = reference.partition("#")
        schema = read(folder / (file or "qagent.schema.json"))
        for key in pointer.split("/")[1:]:
            schema = schema[key]
        return schema

    for name in ("qagent", "qagent-include"):
        yield from _schema_lines(read(folder / f"{name}.schema.json"), name, resolve)


def mcp_tools(project):
    async def listed():
        command = {"command": QAGENT[0], "args": [*QAGENT[1:], "mcp"], "cwd": project.folder, "env": dict(os.environ)}
        async with asyncio.timeout(120), Client(StdioServerParameters(**command)) as client:
            return (await client.list_tools()).tools

    project.write([flow("home", shown("Home"))])
    for tool in asyncio.run(listed()):
        arguments, required = tool.input_schema.get("properties", {}), tool.input_schema.get("required", [])
        yield f"{tool.name} needs: {', '.join(sorted(required)) or 'nothing'}"
        for name, schema in arguments.items():
            yield f"{tool.name} {name}"
            yield from (f"{tool.name} {name} = {choice}" for choice in schema.get("enum", ()))


def functions(_):
    for name in qagent.__all__:
        public = getattr(qagent, name)
        if isinstance(public, type):
            yield from [f"{name} is an exception"] if issubclass(public, Exception) else []
            continue
        parameters = inspect.signature(public).parameters.values()
        yield f"{name} needs: {', '.join(one.name for one in parameters if one.default is one.empty) or 'nothing'}"
        for place, one in enumerate(parameters, 1):
            default = "" if one.default is one.empty else f"={one.default!r}"
            yield from [f"{name} takes {one.name}{default}"] if one.kind != one.POSITIONAL_ONLY else []
            yield from [f"{name} takes {one.name} in place {place}"] if one.kind != one.KEYWORD_ONLY else []


def _fields(data, path):
    if isinstance(data, dict):
        for key, item in data.items():
            yield f"{path}.{key}"
            yield from _fields(item, f"{path}.{key}")
    elif isinstance(data, list):
        for item in data:
            yield from _fields(item, f"{path}[]")
    elif data is not None:
        yield f"{path}: {'boolean' if isinstance(data, bool) else 'text' if isinstance(data, str) else 'number'}"


def _elements(element, path):
    yield (path := f"{path}/{element.tag}")
    yield from (f"{path}@{name}" for name in element.attrib)
    yield from [f"{path} {element.get('name')}"] if element.tag == "property" else []
    for child in element:
        yield from _elements(child, path)


def report_fields(project, server):
    """From a run that has every outcome, a heal, an observed error and a shard."""
    serve(server, "relabelled")
    unpack(project)
    flows = [
        flow("slipway", go("/yard/slip"), shown("Slipway")),
        flow("crane", go("/yard/crane"), shown("Crane")),
        flow("lift", shown("Lift"), depends_on="crane"),
        flow("vague", "do the usual"),
        flow("draft", shown("Soon"), quarantine="it is being written"),
    ]
    (project.folder / "qa/more.json").write_text(json.dumps({"flows": flows}))
    sources = [{"type": "git"}, {"type": "text", "content": 'The /yard/slip page shows "Free all day"'}]
    project.write(**read(project.config_path), changelog={"sources": sources})
    (source := project.folder / "server/roll.py").parent.mkdir()
    source.write_text("PAGES = 1\n")
    commit_all(project)
    source.write_text("PAGES = 2\n")

    yield from _fields(json.loads(project.run("plan", "--json", "--base", "HEAD").output), "plan")
    yield from _fields(project.run("test", "--heal", "--shard", "1/1").run, "run")
    [summary] = project.reports.glob("qagent-report-*.json")
    yield from _fields(read(summary) | {"full_plan": {}}, "json reporter")
    yield from _elements(ElementTree.parse(project.reports / "junit.xml").getroot(), "junit")


WITHOUT_BROWSER = (commands, config_keys, mcp_tools, functions)
