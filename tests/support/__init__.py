"""A web app that a test defines, and a project folder in which the real commands run."""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from qagent.browser.connect.find import BROWSER_PATH_VARIABLE, find_browser
from qagent.config.load import load_config
from qagent.core.script import SCRIPT_FORMAT, Script
from qagent.script.hashing import flow_hash
from qagent.script.scaffold import write_scaffold
from qagent.script.store import Store

ROOT = Path(__file__).parents[2]
PAGES = Path(__file__).with_name("pages")
QAGENT = [sys.executable, "-m", "qagent"]
NODE_MODULES = Path(sys.prefix, "playwright-test/node_modules")
# A false check costs all of `expect`. The others are long enough for a busy machine.
TIMEOUTS = {"expect": 0.5, "step": 15, "flow": 60}
LONGEST_COMMAND = 600


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    body: str = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


def redirect(location, **headers):
    return Reply(status=303, headers={"Location": location} | {k.replace("_", "-"): v for k, v in headers.items()})


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.reply_to(
            Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
        )
        is_page = "Content-Type" not in reply.headers and reply.body
        content = (("<!doctype html>" if is_page else "") + reply.body).encode()
        self.send_response(reply.status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(content)}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves on the loopback at `url`. `other_url` is the same server under a host that is not the app's."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.other_url = f"http://localhost:{self.server_port}"
        self.requests = []
        self._routes = {}
        self._stopping = threading.Event()
        self.page("/", "<h1>Home</h1>")
        self.page("/favicon.ico", "", status=204)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def page(self, path, html, *, method="GET", status=200, headers=None, delay=0):
        self.handle(path, lambda _: Reply(html, status, headers or {}, delay), method=method)

    def handle(self, path, handler, *, method="GET"):
        """`handler` takes a `Request`, and gives HTML or a `Reply`."""
        self._routes[method, path] = handler

    def requests_to(self, path, method="GET"):
        return [request for request in self.requests if (request.method, request.path) == (method, path)]

    def reply_to(self, request):
        self.requests.append(request)
        handler = self._routes.get((request.method, request.path))
        reply = handler(request) if handler else Reply("<h1>Not found</h1>", 404)
        reply = Reply(reply) if isinstance(reply, str) else reply
        self._stopping.wait(reply.delay)
        return reply

    def handle_error(self, request, client_address):
        # A browser hangs up whenever it leaves a page.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def stop(self):
        self._stopping.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.stop()


@dataclass(repr=False)
class Result:
    exit_code: int
    # Both streams, in order.
    output: str
    # The run that this command recorded, if any.
    run: dict | None = None

    def __post_init__(self):
        # pytest shows this in full when the test fails.
        print(self)

    def __repr__(self):
        return f"exit {self.exit_code}\n{self.output}"

    @property
    def statuses(self):
        return {flow["name"]: flow["status"] for flow in self.run["flows"]}

    def flow(self, name):
        return next(flow for flow in self.run["flows"] if flow["name"] == name)

    def problem(self, name):
        """The step at which the flow stopped."""
        return next(step for step in self.flow(name)["steps"] if step["status"] in ("failed", "error"))


def _specs(suite):
    yield from suite.get("specs", ())
    for inner in suite.get("suites", ()):
        yield from _specs(inner)


def _error(part):
    return part.get("error", {}).get("message")


def _step(step):
    return {"intent": step["title"], "status": "failed" if _error(step) else "passed", "observation": _error(step)}


class Project:
    def __init__(self, folder, url):
        self.folder = folder
        self.url = url
        self.config_path = folder / "qagent.json"
        self.scripts = folder / "qagent-scripts"
        self.reports = folder / "qagent-reports"
        # Added to the environment of every command.
        self.env = {}
        self._recorded_at = None

    def write(self, flows, *, app=None, timeouts=None, **settings):
        """Write qagent.json. `app` and `timeouts` are laid over the defaults."""
        config = {"app": {"url": self.url} | (app or {}), "timeouts": TIMEOUTS | (timeouts or {}), "flows": flows}
        self.config_path.write_text(json.dumps(config | settings, indent=2), encoding="utf-8")

    def run(self, *arguments, env=None):
        """Run `qagent` with no terminal."""
        done = self.execute([*QAGENT, *arguments], self.folder, env)
        return self._result(done.returncode, done.stdout)

    def _result(self, exit_code, output):
        assert "This is a bug in QAgent" not in output, output
        latest = self.reports / "latest.json"
        before, self._recorded_at = self._recorded_at, latest.exists() and latest.stat().st_mtime_ns
        is_new = self._recorded_at and self._recorded_at != before
        return Result(exit_code, output, json.loads(latest.read_bytes()) if is_new else None)

    def execute(self, command, folder, env=None):
        return subprocess.run(
            command,
            cwd=folder,
            env=os.environ | self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=LONGEST_COMMAND,
        )

    def store(self, steps_by_flow):
        """Write scripts and specs from `ScriptStep`s, as compile would, with no browser and no resolver."""
        config = load_config(self.config_path)
        store = Store(config)
        scripts = {
            one.name: Script(
                format=SCRIPT_FORMAT,
                flow=one.name,
                hash=flow_hash(one),
                compiled_at="2026-01-01T00:00:00Z",
                inputs_digest=store.inputs_digest(one),
                spec_digest="",
                steps=tuple(steps_by_flow[one.name]),
                role=one.starting_role,
                parent=one.depends_on,
            )
            for one in config.flows
            if one.name in steps_by_flow
        }
        write_scaffold(config)
        for one in config.flows:
            if one.name in scripts and not one.depends_on:
                store.save(one, scripts)

    def run_at_terminal(self, *arguments, typed="", once="", env=None):
        """Run `qagent` on a pseudo-terminal, with the answers typed ahead, or a moment after it has said `once`."""
        import pty

        ours, theirs = pty.openpty()
        variables = os.environ | {"TERM": "xterm", "COLUMNS": "200"} | self.env | (env or {})
        command = [*QAGENT, *arguments]
        process = subprocess.Popen(command, cwd=self.folder, env=variables, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        output = b""
        while once.encode() not in output:
            output += os.read(ours, 4096)
        time.sleep(1 if once else 0)
        # Ctrl-D comes last, so that a question too many ends the command.
        os.write(ours, typed.encode() + b"\x04")
        # Linux reports the end of a terminal as an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                output += chunk
        os.close(ours)
        return self._result(process.wait(), re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", output.decode()))

    def script_files(self):
        """Every file in qagent-scripts, by its relative path."""
        files = (path for path in self.scripts.rglob("*") if path.is_file())
        return {path.relative_to(self.scripts).as_posix(): path.read_text(encoding="utf-8") for path in files}

    def install_playwright_test(self):
        assert (NODE_MODULES / "@playwright/test").is_dir(), f"{NODE_MODULES} is missing: python3 bootstrap.py test"
        if not (self.folder / "node_modules").exists():
            (self.folder / "node_modules").symlink_to(NODE_MODULES)

    def run_specs(self, *arguments, env=None):
        """Run the specs under plain Playwright Test. The result's run has the shape of QAgent's."""
        self.install_playwright_test()
        report = self.folder / "playwright-report.json"
        report.unlink(missing_ok=True)
        variables = {
            "QAGENT_APP_URL": self.url,
            BROWSER_PATH_VARIABLE: find_browser(),
            "PLAYWRIGHT_JSON_OUTPUT_FILE": str(report),
        }
        command = ["node", NODE_MODULES / "@playwright/test/cli.js", "test", "--reporter=list,json", *arguments]
        done = self.execute(command, self.scripts, variables | (env or {}))
        assert report.exists(), done.stdout
        flows = [
            {"name": spec["title"], "status": attempt["status"], "observation": _error(attempt)}
            | {"steps": list(map(_step, attempt.get("steps", ())))}
            for spec in _specs(json.loads(report.read_bytes()))
            for test in spec["tests"]
            for attempt in test["results"][-1:]
        ]
        return Result(done.returncode, done.stdout, {"flows": flows})


def flow(name, *steps, **keys):
    return {"name": name, "steps": list(steps), **keys}


def go(path):
    return {"action": "navigate", "target": path}


def click(target, **keys):
    return {"action": "click", "target": target, **keys}


def fill(target, value, **keys):
    return {"action": "fill", "field": target, "value": value, **keys}


def verify(expectation, **keys):
    return {"action": "verify", "expect": expectation, **keys}


def shown(text, **keys):
    return verify(f"'{text}' is shown", **keys)


def add_login(server, passwords):
    """Serve a login form at /, which leads to a page that says "Hello <user>"."""
    form = """<h1>Sign in</h1><form method="post" action="/session">
        <label>Username <input name="user"></label><label>Password <input name="password" type="password"></label>
        <button>Sign in</button></form>"""

    def home(request):
        user = request.headers.get("Cookie", "").removeprefix("user=")
        return f"<h1>Hello {user}</h1><a href='/out'>Sign out</a>" if user in passwords else form

    def sign_in(request):
        user = request.form.get("user")
        if user in passwords and passwords[user] == request.form.get("password"):
            return redirect("/", Set_Cookie=f"user={user}")
        return f"<p role=alert>Wrong password</p>{form}"

    server.handle("/", home)
    server.handle("/session", sign_in, method="POST")
