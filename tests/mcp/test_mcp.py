"""`qagent mcp`, driven over stdio by the SDK's client, and the plugin's files."""

import asyncio
import base64
import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support import QAGENT, ROOT, add_login, flow, go, shown, verify
from typer.main import get_command

from qagent.cli.app import app
from qagent.mcp import job
from qagent.mcp.server import Server
from qagent.mcp.tools import Tools
from qagent.resolve.model import prompt, read_back
from qagent.resolve.model.tools import TOOLS

PASSWORD = "correct-horse-battery"
GOAL = "make Ada an editor"
TEAM = """<h1>Team</h1><p>Key: %s</p><ul>
    <li><span>Bob</span> <b>viewer</b> <button>Promote</button></li>
    <li><span>Ada</span> <b>viewer</b> <button>Promote</button></li></ul>
    <script>onclick = ({target}) => target.parentNode.querySelector('b').textContent = 'editor'</script>"""
OWN_TOOLS = {"list_flows", "plan", "compile", "next_step", "stop_compiling", "test", "last_failure"}
OWN_TOOLS |= {"explore_step", "explore_end", "inspect"}


class Host:
    def __init__(self, client):
        self.client = client
        self.images = []

    async def call(self, name, **arguments):
        """Waits for what takes long, and agrees with each read-back."""
        text = await self.once(name, **arguments)
        while "Call next_step to wait" in text or "one tool call: read_back" in text:
            agreeing = {"differences": "", "same": True}
            text = await (self.once("next_step") if "to wait" in text else self.once("read_back", **agreeing))
        return text

    async def once(self, name, *, refused=False, **arguments):
        result = await self.client.call_tool(name, arguments)
        text = "\n".join(block.text for block in result.content if block.type == "text")
        print(f"> {name} {arguments}\n{text}")
        assert result.is_error == refused
        assert PASSWORD not in text
        assert "This is a bug in QAgent" not in text
        self.images = [base64.b64decode(block.data) for block in result.content if block.type == "image"]
        return text


def converse(project, conversation):
    async def main():
        env = os.environ | project.env
        server = StdioServerParameters(command=QAGENT[0], args=[*QAGENT[1:], "mcp"], cwd=project.folder, env=env)
        async with asyncio.timeout(120), Client(server) as client:
            await conversation(Host(client))

    asyncio.run(main())


def ref(pattern, text):
    return int(re.search(pattern, text.rpartition("<page>")[2], re.DOTALL)[1])


def test_a_host_compiles_a_goal_and_the_script_replays_without_it(project, server):
    add_login(server, {"root": PASSWORD})
    server.page("/team", TEAM % PASSWORD)
    project.env["ROOT_PASSWORD"] = PASSWORD
    flows = [flow("promote", {"action": "login"}, go("/team"), GOAL, verify("Ada's row shows 'editor'"), role="admin")]
    settings = {"auth": {"admin": {"username": "root", "password": "${ROOT_PASSWORD}"}}}
    project.write(flows, timeouts={"flow": 0.5, "session": 1}, **settings)

    async def conversation(host):
        step = await host.call("compile")
        assert 'Compiling "promote"' in step
        assert f"DO: {GOAL}" in step
        await asyncio.sleep(1)
        assert await host.call("next_step") == step
        assert "under way" in await host.call("test", refused=True)
        assert "malformed" in await host.call("act", do="evaluate")
        await host.call("look", screenshot=True)
        assert [image[:4] for image in host.images] == [b"\x89PNG"]
        assert "Done so far" in await host.call("act", do="click", ref=ref(r"Ada.*?(\d+)[^\d\n]*Promote", step))
        results = await host.call("finish")
        assert results.startswith("Compiling has ended: 1 passed")
        assert await host.call("next_step") == results
        assert "promote: current" in await host.call("list_flows")
        assert "Every script is current" in await host.call("compile")

    converse(project, conversation)

    assert re.search(r'flow"?: 500\b', project.script_files()["support/settings.ts"])
    project.write(flows, **settings)
    result = project.run("test", "--strict")
    assert (result.exit_code, result.flow("promote")["mode"]) == (0, "script")


def test_a_weakened_expectation_is_refused_by_rule_or_by_the_read_back(project, server):
    server.page("/", "<h1>Team</h1><p>We are glad to have you with us.</p><h1>News</h1><p>Welcome back</p>")
    untrue = flow("untrue", verify("the marquee says 'Welcome back'"))
    project.write([untrue, flow("vague", "tidy things up"), flow("true", verify("the marquee says 'Team'"))])

    async def conversation(host):
        def says(text, page, **more):
            return [{"kind": "text", "text": text, "ref": ref(r"(\d+) heading", page), **more}]

        page = await host.call("compile")
        assert "Refused" in await host.call("check", all=says("Team", page))
        assert "does not show" in await host.once("check", all=says("Welcome back", page, negated=True))
        assert "Refused" in await host.call("read_back", differences="it is negated", same=False)
        assert "Refused" in await host.call("finish")
        assert 'Compiling "vague"' in await host.call("check", all=says("Welcome back", page))
        page = await host.call("give_up", reason="nothing is untidy")
        results = await host.call("check", all=says("Team", page))
        assert re.findall(r"^\w+: (\w+)$", results, re.MULTILINE) == ["failed", "error", "passed"]
        assert "Nothing is being compiled" in await host.call("finish", refused=True)

        await host.call("compile")
        assert "stopped" in await host.call("stop_compiling")
        assert "untrue: missing\nvague: missing\ntrue: current" in await host.call("list_flows")

    converse(project, conversation)


def test_a_host_lists_flows_runs_them_and_reads_the_failure(project):
    async def conversation(host):
        schemas = {tool.name: tool.input_schema for tool in (await host.client.list_tools()).tools}
        assert set(schemas) == OWN_TOOLS | {tool.name for tool in TOOLS}
        assert all(schemas[tool.name] == tool.parameters for tool in TOOLS)

        assert "There is no qagent.json" in await host.call("list_flows", refused=True)
        project.write([], flowz=[])
        assert "flowz" in await host.call("compile", refused=True)

        flows = [flow("home", shown("Home"), tags=["smoke"]), flow("away", shown("Away"))]
        project.write(flows, reporters=[{"type": "json", "path": "out"}])
        assert "home: missing; tags smoke" in await host.call("list_flows")
        assert "no run yet" in await host.call("last_failure", refused=True)
        assert 'Did you mean "home"?' in await host.call("test", flows=["hone"], refused=True)
        assert 'no tag "nightly"' in await host.call("test", tags=["nightly"], refused=True)
        assert 'no argument "flow"' in await host.call("test", flow="home", refused=True)

        assert "1 passed." in await host.call("test", tags=["smoke"])
        assert "Nothing failed" in await host.call("last_failure")
        assert "1 passed, 1 failed." in await host.call("test")
        assert list((project.folder / "out").glob("qagent-report-*.json"))
        assert "s1 failed: verify 'Away' is shown" in await host.call("last_failure")
        latest = project.reports / "latest.json"
        screenshot = json.loads(latest.read_bytes())["flows"][1]["steps"][0]["screenshot"]
        assert host.images == [(project.folder / screenshot).read_bytes()]
        assert 'no failure of "home"' in await host.call("last_failure", flow="home", refused=True)

        (project.folder / screenshot).rename(project.folder / "private.png")
        latest.write_text(latest.read_text().replace(screenshot, "qagent-reports/../private.png"))
        await host.call("last_failure")
        assert host.images == []

    converse(project, conversation)


def test_a_test_run_hands_the_host_its_steps_and_a_read_back_has_rules_of_its_own(project, server):
    server.page("/", "<h1>Team</h1><p>We are glad to have you with us.</p>")
    flows = [flow("scripted", shown("Team")), *(flow(name, verify("the marquee says 'Team'")) for name in "ab")]
    project.write(flows)
    assert project.run("compile", "scripted").exit_code == 0
    project.write(flows, timeouts={"flow": 0.5, "session": 1})

    def rules(text):
        return [system in text for system in (prompt.SYSTEM, read_back.SYSTEM)]

    async def conversation(host):
        page = await host.call("test")
        assert ('Testing "a"' in page, rules(page)) == (True, [True, False])
        await asyncio.sleep(1)
        says = [{"kind": "text", "text": "Team", "ref": ref(r"(\d+) heading", page)}]
        assert rules(await host.once("check", all=says)) == [False, True]
        assert "answer with read_back" in await host.once("finish", refused=True)
        assert rules(await host.once("next_step")) == [False, True]
        objected = await host.once("read_back", differences="another place", same=False)
        assert ("another place" in objected, "apply again" in objected, rules(objected)) == (True, True, [False, False])
        assert rules(await host.once("check", all=says)) == [False, True]
        page = await host.once("read_back", differences="", same=True)
        assert ('Testing "b"' in page, rules(page)) == (True, [False, False])
        assert "The run has ended: 2 passed, 1 " in await host.call("give_up", reason="there is no marquee")
        assert "scripted: current\na: missing" in await host.call("list_flows")

    converse(project, conversation)
    modes = [one["mode"] for one in json.loads((project.reports / "latest.json").read_bytes())["flows"]]
    assert modes[0] == "script" != modes[1]


def test_a_test_run_outlasts_the_call_that_began_it(project, monkeypatch):
    gate = project.folder / "gate"
    waiting = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    project.write([flow("home", shown("Home"))], hooks={"before": [sys.executable, "-c", waiting]})
    tools = Tools(project.folder / "qagent.json", None, headed=False)

    async def main():
        async with asyncio.timeout(120), contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(tools.close)
            host = Host(await stack.enter_async_context(Client(Server(tools))))
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(host.once("test"), 2)
            monkeypatch.setattr(job, "_SECONDS_A_CALL", 0.2)
            assert "A test run is under way. Call next_step" in await host.once("next_step")
            assert "Go on with next_step" in await host.once("test", refused=True)
            gate.touch()
            results = await host.call("next_step")
            assert results.startswith("The run has ended: 1 passed")
            assert await host.call("next_step") == results
            assert "Nothing failed" in await host.call("last_failure")

            gate.unlink()
            assert "under way" in await host.once("test")
            assert "The run was stopped" in await host.call("stop_compiling")

    asyncio.run(main())


def descendants(pid):
    children = [one for path in Path(f"/proc/{pid}/task").glob("*/children") for one in path.read_text().split()]
    return [one for child in children for one in (child, *descendants(child))]


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", ["end of input", "signal"])
def test_nothing_outlives_the_host(project, ending):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    start = f"{sys.executable} -m http.server {port} --bind 127.0.0.1"
    project.write([flow("promote", GOAL)], app={"url": f"http://127.0.0.1:{port}", "start": start})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    # With no SDK client, which would kill what the server failed to stop.
    with subprocess.Popen([*QAGENT, "mcp"], cwd=project.folder, text=True, **pipes) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return "id" in message and json.loads(process.stdout.readline())

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        assert GOAL in str(send(id=2, method="tools/call", params={"name": "compile"}))
        started = descendants(process.pid)
        assert len(started) >= 3
        if ending == "signal":
            process.send_signal(signal.SIGTERM)
        else:
            process.stdin.close()
        process.wait(30)
        assert process.stdout.read() == ""

    deadline = time.monotonic() + 5
    while any(map(is_running, started)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(filter(is_running, started)) == []


def test_the_plugin_is_well_formed():
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())
    marketplace = json.loads((ROOT / ".claude-plugin/marketplace.json").read_bytes())
    package = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

    assert plugin["version"] == package["version"]
    assert [(one["name"], one["source"]) for one in marketplace["plugins"]] == [(plugin["name"], "./")]
    [server] = plugin["mcpServers"].values()
    assert server["command"] in package["scripts"]
    assert server["args"][0] in get_command(app).commands
    assert not (ROOT / ".mcp.json").exists(), "a clone would offer it as a project server too"


@pytest.mark.parametrize("skill", sorted(ROOT.glob("skills/*/SKILL.md")), ids=lambda path: path.parent.name)
def test_a_skill_names_only_what_exists(skill):
    _, front, body = skill.read_text(encoding="utf-8").split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front.splitlines())
    assert fields["name"] == skill.parent.name
    assert fields["description"]

    commands = get_command(app).commands
    for name, rest in re.findall(r"`qagent ([a-z]+)([^`]*)`", body):
        assert set(re.findall(r"--[a-z-]+", rest)) <= {flag for one in commands[name].params for flag in one.opts}
    for name in re.findall(r"/qagent:([a-z]+)", body):
        assert (ROOT / "skills" / name / "SKILL.md").is_file()
    known = OWN_TOOLS | {tool.name for tool in TOOLS} | {"flow", "flows", "tags", "force", "base"}
    assert set(re.findall(r"`([a-z_]+)`", body)) <= known
