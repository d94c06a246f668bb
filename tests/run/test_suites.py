"""A large suite: locks, quarantine, hooks, environments, and the flags that choose and debug flows."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from support import NODE_MODULES, QAGENT, Reply, Server, flow, go, shown

from qagent.browser.connect.find import BROWSER_PATH_VARIABLE, find_browser
from qagent.cli.last_failed import failed_before
from qagent.config.load import load_config
from qagent.config.selection import select_flows
from qagent.core.errors import QAgentError
from qagent.run.schedule import run_all

HOME = flow("home", shown("Home"))
TOGETHER = {"concurrency": 3}
QUICK = {"expect": 0.1}


def hook(name, then="pass"):
    return [sys.executable, "-c", f"import os, sys; print({name!r}, file=open('hooks.log', 'a'), flush=True); {then}"]


HOOKS = {"before": hook("before"), "after": hook("after")}


def hooks_run(project):
    log = project.folder / "hooks.log"
    names = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return names


def edit_spec(project, name):
    project.install_playwright_test()
    with (project.scripts / f"{name}.spec.ts").open("a") as spec:
        spec.write("// Edited.\n")


class Desk:
    """One seat. A sitter stays for a while, and is ousted by anyone who comes meanwhile."""

    def __init__(self, server, stay):
        self.stay = stay
        self._seat = threading.Lock()
        self._pushed = threading.Event()
        server.handle("/sit", self._sit)

    def _sit(self, _):
        if not self._seat.acquire(blocking=False):
            self._pushed.set()
            return "<h1>Seated</h1>"
        ousted = self._pushed.wait(self.stay)
        self._seat.release()
        return "<h1>Ousted</h1>" if ousted else "<h1>Seated</h1>"


def sitter(name, **keys):
    return flow(name, go("/sit"), shown("Seated"), **keys)


def test_two_flows_that_would_collide_pass_twenty_times_under_one_lock(project, server):
    desk = Desk(server, 0.02)
    project.write([sitter("ada", lock="desk"), sitter("bo", lock="desk")], execution=TOGETHER)
    assert project.run("compile").exit_code == 0

    locked = project.run("test", "--repeat", "20", "--strict")
    assert locked.exit_code == 0, locked
    assert locked.output.count("20 of 20 attempts passed") == 2
    assert len({attempt["unique"] for attempt in locked.flow("ada")["attempts"]}) == 20

    desk.stay = 10
    project.write([sitter("ada"), sitter("bo")], execution=TOGETHER, timeouts=QUICK)
    unlocked = project.run("test", "--strict")
    assert (unlocked.exit_code, sorted(unlocked.statuses.values())) == (1, ["failed", "passed"])


def test_a_lock_holds_across_playwright_workers_for_a_whole_chain_and_outlives_no_crash(project, server):
    desk = Desk(server, 0)
    server.page("/first", "<h1>First</h1>")
    chain = [flow("root", go("/first")), sitter("bo", lock="desk", depends_on="root")]
    project.write([sitter("ada", lock="desk"), *chain], execution=TOGETHER)
    assert project.run("compile").exit_code == 0
    crash = "import { test } from './support';\ntest('ada', () => void process.kill(process.pid, 'SIGKILL'));\n"
    (project.scripts / "a-crash.spec.ts").write_text(crash)
    desk.stay = 1

    result = project.run_specs("--workers=3")

    assert sorted(one["status"] for one in result.run["flows"]) == ["failed"] + ["passed"] * 3, result
    assert "SIGKILL" in result.output


def test_a_free_worker_passes_a_job_that_waits_for_a_lock():
    locks = {"a": "x", "b": "xy", "c": "y", "d": "", "e": "yx"}
    running, started = set(), []

    async def work(job):
        assert all(set(locks[job]).isdisjoint(locks[other]) for other in running)
        running.add(job)
        started.append(job)
        await asyncio.sleep(0)
        running.remove(job)

    asyncio.run(run_all(locks, work, 3, lambda job: frozenset(locks[job])))
    assert started == ["a", "c", "d", "b", "e"]


def test_a_quarantined_flow_is_reported_and_does_not_gate(project, server):
    server.page("/export", "<h1>Exported</h1>")
    export = flow("export", go("/export"), shown("Exported"))
    child = flow("child", go("/"), shown("Home"), depends_on="export")
    project.write([HOME, export, child])
    assert project.run("compile").exit_code == 0
    server.page("/export", "<h1>Broken</h1>")
    reason = "it's being {{replaced}}"
    project.write([HOME | {"quarantine": "was slow"}, export | {"quarantine": reason}, child], timeouts=QUICK)
    assert project.run("compile").output.startswith("Every script is current")

    result = project.run("test", "--quiet", "--repeat", "2")
    assert (result.exit_code, result.statuses) == (0, {"home": "passed", "export": "failed", "child": "skipped"})
    assert f"does not gate: {reason}" in result.output
    assert "passes again" in result.output
    assert [one["quarantine"] for one in result.run["flows"]] == ["was slow", reason, None]
    traces = {attempt["trace"] for attempt in result.flow("export")["attempts"]}
    assert [(project.folder / trace).is_file() for trace in traces] == [True, True]

    again = project.run("test", "--last-failed", "--quiet")
    assert (again.exit_code, again.statuses) == (2, {"export": "failed", "child": "skipped"})

    standalone = project.run_specs("--workers=1")
    assert (standalone.exit_code, standalone.statuses) == (0, result.statuses)
    assert "passes again" in standalone.output
    assert project.run_specs("export.spec").exit_code == 1


def test_hooks_run_once_in_each_way_of_running_and_a_script_holds_no_host(project, server):
    project.write([HOME, flow("edited", go("/"), shown("Home"))], hooks=HOOKS)
    assert (project.run("compile").exit_code, hooks_run(project)) == (0, ["before", "after"])
    edit_spec(project, "edited")
    server.stop()

    with Server() as other:
        result = project.run("test", "--strict", "--url", other.other_url)
        assert (result.exit_code, hooks_run(project)) == (0, ["before", "after"])
        assert len(result.flow("edited")["attempts"][0]["unique"]) == 8

        there = {"QAGENT_APP_URL": other.other_url}
        assert (project.run_specs("home", env=there).exit_code, hooks_run(project)) == (0, ["before", "after"])

        project.write([HOME], hooks={"after": hook("after", "sys.exit('no database')")})
        result = project.run("test", "--strict", env=there)
        assert (result.exit_code, result.statuses, result.run["url"]) == (2, {"home": "passed"}, other.other_url)
        assert "no database" in result.output
        assert "no database" in result.run["errors"][0]


def test_a_before_hook_that_fails_makes_every_flow_an_error(project):
    project.env = {"SEED_TOKEN": "a-token-for-seeding"}
    before = [*hook("before", "sys.exit('refused ' + sys.argv[1])"), "${SEED_TOKEN}"]
    project.write([HOME, flow("child", shown("Home"), depends_on="home")], hooks=HOOKS | {"before": before})
    project.store({})
    (project.scripts / "any.spec.ts").write_text("import { test } from './support';\ntest('any', () => {});\n")

    native = project.run("test")
    assert (native.exit_code, set(native.statuses.values()), hooks_run(project)) == (2, {"error"}, ["before", "after"])
    standalone = project.run_specs()
    assert (standalone.exit_code, hooks_run(project)) == (1, ["before", "after"])
    for result in (native, standalone):
        assert "hooks.before failed" in result.output
        assert "refused " in result.output
        assert "a-token-for-seeding" not in result.output


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("standalone", "ending"), [(False, "SIGINT"), (False, "SIGTERM"), (True, "SIGTERM")])
def test_the_after_hook_runs_when_the_run_is_stopped(project, server, standalone, ending):
    reached = threading.Event()
    server.handle("/never", lambda _: reached.set() or Reply("Late", delay=600))
    project.write([flow("stuck", go("/never"))], hooks=HOOKS)
    command, folder = [*QAGENT, "test"], project.folder
    if standalone:
        project.store({})
        project.install_playwright_test()
        spec = "import { test } from './support';\ntest('stuck', ({ page }) => page.goto('/never').then(() => {}));\n"
        (project.scripts / "stuck.spec.ts").write_text(spec)
        command, folder = ["node", NODE_MODULES / "@playwright/test/cli.js", "test"], project.scripts
    variables = os.environ | {"QAGENT_APP_URL": server.url, BROWSER_PATH_VARIABLE: find_browser()}
    with subprocess.Popen(command, cwd=folder, env=variables, start_new_session=True) as process:
        try:
            assert reached.wait(60)
            # A terminal signals the whole group, and a CI service the process.
            (os.killpg if ending == "SIGINT" else os.kill)(process.pid, signal.Signals[ending])
            assert process.wait(30) in (130, 143)
        finally:
            process.kill()
    assert hooks_run(project) == ["before", "after"]


def test_a_remote_app_that_is_coming_up_is_waited_for(project, server):
    server.handle("/", lambda _: Reply("Soon", 503) if len(server.requests_to("/")) < 2 else "<h1>Home</h1>")
    # The loopback, in a spelling that is not taken for local.
    app = {"url": f"http://127.1:{server.server_port}", "allowed_hosts": ["127.0.0.1"]}
    project.env = {"no_proxy": "*"}
    project.write([HOME], app=app, timeouts={"app": 20})
    result = project.run("test")
    assert result.exit_code == 0, result
    assert "Waiting up to 20s" in result.output

    server.page("/", "Never", status=503)
    project.write([HOME], app=app, timeouts={"app": 0.1}, hooks=HOOKS)
    result = project.run("test")
    assert (result.exit_code, hooks_run(project)) == (2, [])
    assert "did not come up in 0.1s" in result.output


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_pause_keeps_the_page_open_at_the_failing_step(project, server):
    import pty

    server.page("/alive", "<h1>Alive</h1><script>setInterval(() => navigator.sendBeacon('/beat'), 200)</script>")
    server.page("/beat", "", method="POST", status=204)
    project.write([flow("wrong", go("/alive"), shown("Goodbye")), HOME], browser={"args": ["--headless"]})
    assert "needs a terminal" in project.run("test", "--pause").output

    ours, theirs = pty.openpty()
    variables = os.environ | {BROWSER_PATH_VARIABLE: find_browser(), "TERM": "dumb"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*QAGENT, "test", "--pause"], cwd=project.folder, env=variables, **streams) as process:
        os.close(theirs)
        try:
            os.write(ours, b"live\n")
            output = b""
            while b"Press Enter" not in output:
                output += os.read(ours, 4096)
            beats, deadline = len(server.requests_to("/beat", "POST")), time.monotonic() + 20
            while len(server.requests_to("/beat", "POST")) < beats + 2:
                assert time.monotonic() < deadline
                time.sleep(0.05)
            assert b"home (" not in output
            os.write(ours, b"\n")
            assert process.wait(30) == 1
        finally:
            process.kill()
            os.close(ours)


def test_time_at_a_pause_is_not_the_sessions(project):
    from qagent.run.context import RunContext
    from qagent.run.options import Options, Resolvers

    project.write([HOME], timeouts={"session": 0.2})
    options = Options(Resolvers(load_config(project.config_path)), print, pause=lambda _: asyncio.sleep(0.3))
    context = RunContext(load_config(project.config_path), options, None, None, None, None)
    asyncio.run(context.options.pause(None))
    assert context.time_left > 0


def test_an_excluded_flow_runs_only_as_a_parent(project):
    slow = {"tags": ["slow"]}
    project.write([HOME | slow, flow("child", shown("Home"), depends_on="home"), flow("other", shown("Home"), **slow)])
    assert list(project.run("test", "--exclude-tag", "slow").statuses) == ["home", "child"]
    config = load_config(project.config_path)
    with pytest.raises(QAgentError, match="nothing was tested"):
        select_flows(config, ["other"], excluded=["slow"])
    with pytest.raises(QAgentError, match='Did you mean "slow"'):
        select_flows(config, excluded=["slw"])


def record(**statuses):
    flows = [{"id": "flow-1", "name": name, "status": status} for name, status in statuses.items()]
    return {"format": 1, "app": "Shop", "url": "http://localhost", "started_at": "2026-01-01T00:00:00", "flows": flows}


def last_failed(project, content):
    project.write([flow(name, shown("Home")) for name in "abcd"])
    config = load_config(project.config_path)
    path = project.folder / "downloaded.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode("utf-16"))
    return [one.name for one in failed_before(config, str(path), config.flows)]


def test_last_failed_reads_a_reporters_file_and_warns_of_a_flow_that_is_gone(project, capsys):
    run = record(a="passed", b="failed", c="error", d="skipped", gone="failed")
    assert last_failed(project, {"format": 1, "full_plan": run}) == ["b", "c", "d"]
    assert 'Warning: "gone"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (record(a="passed"), "Nothing failed"),
        (record(gone="failed"), "still in qagent.json"),
        ({"format": 99, "flows": "new"}, "Upgrade QAgent"),
        ({"app": {"url": "http://localhost"}, "flows": []}, "not the record of a QAgent run"),
        ([], "not the record of a QAgent run"),
        (b'{"format": 1, "app', "damaged"),
        (b"PK\x03\x04", "archive"),
    ],
)
def test_last_failed_says_why_it_has_nothing_to_run(project, content, message):
    with pytest.raises(QAgentError, match=message):
        last_failed(project, content)
