"""`qagent test --watch`."""

import contextlib
import json
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading

import pytest
from support import QAGENT, Reply, flow, go, shown

# Serves the text that it read at its start. Like a reloader, it is down for a while when that file changes.
RELOADING_APP = """
import http.server, pathlib, sys, time
source = pathlib.Path("greeting.txt")
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<h1>{text}</h1>".encode())
while True:
    text = source.read_text()
    with http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
        server.timeout = 0.1
        while source.read_text() == text:
            server.handle_request()
    if source.read_text() == "Crash":
        sys.exit(1)
    time.sleep(3)
"""


class Watching:
    def __init__(self, process):
        self.process, self.output, self._lines = process, "", queue.Queue()
        threading.Thread(target=lambda: list(map(self._lines.put, process.stdout)), daemon=True).start()

    def line(self):
        line = self._lines.get(timeout=60)
        print(line, end="")
        return line

    def round(self):
        """The flows that ran before it went back to watching, each with whether it passed."""
        self.output = ""
        while "Watching for edits" not in self.output:
            self.output += self.line()
        return {name: mark == "✓" for mark, name in re.findall(r"^([✓✗!-]) (\S+) \(", self.output, re.MULTILINE)}

    def rest(self):
        return "".join(self._lines.queue)


@contextlib.contextmanager
def watching(project):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [*QAGENT, "test", "--watch"]
    with subprocess.Popen(command, cwd=project.folder, encoding="utf-8", start_new_session=True, **streams) as process:
        try:
            yield (watch := Watching(process))
        finally:
            # As a terminal does, to the browser's driver too.
            os.killpg(process.pid, signal.SIGINT)
            process.wait(30)
    assert (process.returncode, watch.rest()) == (130, "")


def test_an_edit_runs_what_it_affects(project, server):
    (project.folder / "static").mkdir()
    scripts = {name: project.folder / f"static/{name}.js" for name in ("cart", "help")}
    cached = {"Content-Type": "text/javascript", "Cache-Control": "public, max-age=3600"}

    def show(name, text):
        scripts[name].write_text(f"document.querySelector('h1').textContent = '{text}';\n")

    for name, path in scripts.items():
        show(name, "Ready")
        server.page(f"/{name}", f"<h1></h1><script src='/static/{name}.js'></script>")
        server.handle(f"/static/{name}.js", lambda _, path=path: Reply(path.read_text(), headers=cached))
    flows = [flow(name, go(f"/{name}"), shown("Ready")) for name in scripts]
    flows.append(flow("pay", shown("Ready"), depends_on="cart"))
    reporters = [{"type": kind, "path": "."} for kind in ("junit", "json", "html")]
    reporters.append({"type": "slack", "webhook": f"{server.url}/chat"})
    project.write(flows, reporters=reporters)
    (project.folder / ".gitignore").write_text("*.log\n")
    assert project.run("compile").exit_code == 0
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=project.folder, check=True)

    with watching(project) as watch:
        assert watch.round() == {"cart": True, "pay": True, "help": True}

        (project.folder / "app.log").write_text("ignored")
        show("help", "Broken")
        assert watch.round() == {"help": False}
        show("help", "Ready")
        assert watch.round() == {"help": True}

        project.config_path.write_text("{")
        assert watch.round() == {}
        assert "Error: qagent.json" in watch.output

        def edit_meanwhile(_):
            show("help", "Broken")
            return "<h1>Home</h1>"

        server.handle("/edit", edit_meanwhile)
        flows[0]["steps"].insert(0, go("/edit"))
        project.write(flows, reporters=reporters)
        assert watch.round() == {"cart": True, "pay": True}
        assert watch.round()["help"] is False

        (project.folder / "server.py").write_text("limit = 1\n")
        assert watch.round().keys() == {"cart", "pay", "help"}
    assert server.requests_to("/chat", "POST") == []


def test_a_started_app_is_waited_for_when_it_restarts_and_started_again_when_it_ends(project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    greeting = project.folder / "greeting.txt"
    greeting.write_text("Hello")
    (project.folder / "app.py").write_text(RELOADING_APP)
    app = {"url": f"http://127.0.0.1:{port}", "start": f'"{sys.executable}" app.py {port}'}
    project.write([flow("home", shown("Goodbye"))], app=app)

    with watching(project) as watch:
        assert watch.round() == {"home": False}
        greeting.write_text("Goodbye")
        assert watch.round() == {"home": True}
        assert "Starting the app" not in watch.output
        greeting.write_text("Crash")
        assert watch.round() == {"home": False}
        assert "Starting the app" in watch.output
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_file_that_the_app_writes_does_not_keep_it_running(project, server):
    def home(_):
        (project.folder / "visits.json").write_text(json.dumps(len(server.requests)))
        return "<h1>Home</h1>"

    server.handle("/", home)
    project.write([flow("home", shown("Home"))])

    with watching(project) as watch:
        assert [watch.round() for _ in range(3)] == [{"home": True}] * 3
        assert "visits.json changes with every run" in watch.line()


@pytest.mark.no_browser
def test_flags_that_make_no_sense_with_it_are_refused(project):
    project.write([flow("home", shown("Home"))])

    result = project.run("test", "--watch", "--shard", "1/2", "--pause")

    assert result.exit_code == 2
    assert "--watch does not go with --shard or --pause" in result.output
