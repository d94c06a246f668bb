"""Signals, crashes, kills and full disks."""

import contextlib
import json
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from support import QAGENT, Reply, flow, go, shown

from qagent.config.edit.flows import Edit, apply_edits
from qagent.config.load import load_config
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep
from qagent.script.store import Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are looked up in /proc")


def descendants(pid):
    with contextlib.suppress(OSError):
        children = [
            int(one) for file in Path(f"/proc/{pid}/task").glob("*/children") for one in file.read_text().split()
        ]
        return [*children, *(one for child in children for one in descendants(child))]
    return []


def command_of(pid):
    """Empty for a process that has ended."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text()
    return ""


def hanging(server, path, *, times=None):
    """An event that is set when the page is asked for, which then gives no answer."""
    asked = threading.Event()

    def handle(_):
        answers = times is not None and len(server.requests_to(path)) > times
        asked.set()
        return Reply("<h1>Here</h1>", delay=0 if answers else 600)

    server.handle(path, handle)
    return asked


@contextlib.contextmanager
def running(project, *arguments):
    with subprocess.Popen(
        [*QAGENT, *arguments], cwd=project.folder, stdin=subprocess.DEVNULL, process_group=0
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def statuses(project):
    return {one["name"]: one["status"] for one in json.loads((project.reports / "latest.json").read_bytes())["flows"]}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_leaves_a_partial_report_and_no_process(project, server, number):
    asked = hanging(server, "/hang")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    app = {"url": f"http://127.0.0.1:{port}", "start": f"{sys.executable} -m http.server -b 127.0.0.1 {port}"}
    stuck = flow("stuck", go(f"{server.url}/hang"), shown("Here"), after=[go(f"{server.url}/hang")])
    flows = [flow("done", shown("qagent.json")), stuck, flow("waiting", shown("qagent.json"))]
    project.write(flows, app=app, execution={"strategy": "sequential"}, timeouts={"step": 500, "flow": 500})

    with running(project, "test") as process:
        assert asked.wait(120)
        started = descendants(process.pid)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        assert process.wait(60) == 128 + number

    assert statuses(project) == {"done": "passed", "stuck": "error", "waiting": "error"}
    for _ in range(100):
        if not (left := list(filter(None, map(command_of, started)))):
            break
        time.sleep(0.1)
    assert left == []


def test_the_flows_that_shared_a_crashed_browser_go_on(project, server):
    asked = [hanging(server, f"/{name}", times=1) for name in "ab"]
    project.write([flow(name, go(f"/{name}"), shown("Here")) for name in "ab"] + [flow("c", shown("Home"))])

    with running(project, "test") as process:
        assert all(one.wait(120) for one in asked)
        for pid in descendants(process.pid):
            if "--remote-debugging-pipe" in command_of(pid) and "--type=" not in command_of(pid):
                os.kill(pid, signal.SIGKILL)
        assert process.wait(120) == 0

    assert set(statuses(project).values()) == {"passed"}


def test_a_frozen_page_costs_one_flow(project, server):
    server.page("/frozen", "Here<script>onload = () => { for (;;); }</script>")
    flows = [
        flow("frozen", go("/frozen"), shown("Done")),
        flow(
            "next",
            shown("Home"),
        ),
    ]
    project.write(flows, execution={"strategy": "sequential"}, timeouts={"step": 4})

    result = project.run("test")

    assert result.statuses == {"frozen": "error", "next": "passed"}
    assert "frozen" in result.problem("frozen")["observation"]


def stored(project, text):
    project.store({name: [ScriptStep("look", (Shows(text),))] for name in ("root", "child")})


def states(project):
    config = load_config(project.config_path)
    return {(standing.state, standing.edited) for standing in map(Store(config).standing, config.flows)}


@pytest.fixture
def chain(project):
    project.write([flow("root", shown("Home")), flow("child", shown("Home"), depends_on="root")])
    stored(project, "Home")
    return project


def in_child(work):
    if not (pid := os.fork()):
        try:
            work()
        except BaseException:
            os._exit(1)
        os._exit(0)
    return pid


def ended(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


@pytest.mark.parametrize("replacements", range(4))
def test_a_kill_between_any_two_writes_damages_nothing_and_protects_nothing(chain, replacements):
    def save_until_killed():
        done = []

        def kill(event, _):
            if event == "os.rename":
                if len(done) == replacements:
                    os.kill(os.getpid(), signal.SIGKILL)
                done.append(event)

        sys.addaudithook(kill)
        stored(chain, "Changed")

    assert ended(in_child(save_until_killed)) == -signal.SIGKILL
    assert states(chain) <= {("current", False), ("missing", False)}
    stored(chain, "Changed")
    assert states(chain) == {("current", False)}


@pytest.mark.parametrize("write", ["script", "config"])
def test_a_full_disk_changes_no_file(chain, write):
    before = chain.script_files(), chain.config_path.read_bytes()

    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
        if write == "script":
            stored(chain, "Changed")
        apply_edits(load_config(chain.config_path), [Edit(None, flow("new", shown("Home")))])

    assert ended(in_child(with_little_room)) == 1
    assert (chain.script_files(), chain.config_path.read_bytes()) == before


def test_two_writers_in_one_folder_lose_nothing(chain):
    def write(name):
        for number in range(8):
            stored(chain, f"{name} {number}")
            apply_edits(load_config(chain.config_path), [Edit(None, flow(f"{name} {number}", shown("Home")))])

    assert list(map(ended, [in_child(lambda name=name: write(name)) for name in "ab"])) == [0, 0]
    assert len(load_config(chain.config_path).flows) == 18
    assert states(chain) == {("current", False), ("missing", False)}
