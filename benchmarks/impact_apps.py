"""Copies of two corpus apps under git, and the truth about a change: which flows fail with it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from impact_changes import Change

CORPUS = Path(__file__).resolve().parent / "corpus/apps"
CACHE = Path(os.environ.get("QAGENT_CORPUS_CACHE", Path.home() / ".cache/qagent-corpus"))
MODEL_PREFIXES = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "GOOGLE_", "GEMINI_", "QAGENT_MODEL")
SETTINGS = {
    "timeouts": {"step": 5, "expect": 1.5},
    "checks": {"screenshotOnFail": False},
    "execution": {"concurrency": 3},
}
# How many changes of each kind, and in which files.
KINDS = {
    "django-admin": {
        "template": (8, ["django/contrib/*/templates/**/*.html"]),
        "view": (7, ["django/contrib/admin/*.py", "django/contrib/admin/views/*.py", "django/contrib/auth/*.py"]),
        "script": (4, ["django/contrib/admin/static/admin/js/*.js", "django/contrib/admin/static/admin/js/admin/*.js"]),
        "style": (2, ["django/contrib/admin/static/admin/css/*.css"]),
        "doc": (1, ["django/contrib/admin/static/admin/img/README.txt"]),
    },
    "todomvc": {
        "script": (26, ["js/*.js", "bower_components/todomvc-common/*.js"]),
        "template": (6, ["index.html"]),
        "style": (6, ["bower_components/todomvc-common/*.css"]),
        "doc": (2, ["readme.md"]),
    },
}
# The standard library's server, with a queue long enough for several browsers.
_STATIC = "import sys, http.server as h; h.HTTPServer.request_queue_size = 128; " + (
    "h.ThreadingHTTPServer(('127.0.0.1', int(sys.argv[1])), h.SimpleHTTPRequestHandler).serve_forever()"
)


class App:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.repository, self.project = folder / "repository", folder / "project"
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(MODEL_PREFIXES)}
        self.env["APP_PASSWORD"] = "corpus-Pass-4711"
        if not self.repository.exists():
            self._copy_source()

    def git(self, *arguments: str) -> str:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.test"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.repository, text=True)

    def _copy_source(self) -> None:
        installed = next(CACHE.glob(f"{self.name}-{'0.1.1' if self.name == 'todomvc' else '4.2.30'}"), None)
        if not installed:
            sys.exit(f"Install the app first: benchmarks/corpus/score apps/{self.name} --parts untrue")
        if self.name == "todomvc":
            shutil.copytree(installed / "package/examples/vanillajs", self.repository)
        else:
            django = next(installed.glob("venv/lib/*/site-packages/django"))
            (self.repository / "django/contrib").mkdir(parents=True)
            for path in [*django.iterdir(), *(django / "contrib").iterdir()]:
                copy = self.repository / path.relative_to(django.parent)
                if path.name in ("admin", "auth"):
                    shutil.copytree(path, copy, ignore=shutil.ignore_patterns("locale", "__pycache__"))
                elif not copy.exists():
                    copy.symlink_to(path)
        self.git("init", "-q", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-qm", "Add the app")

    @contextmanager
    def serving(self) -> Iterator[None]:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.env["APP_URL"] = f"http://127.0.0.1:{port}"
        env = self.env | {"PYTHONPATH": str(self.repository), "PYTHONDONTWRITEBYTECODE": "1"}
        with tempfile.TemporaryDirectory() as data, (self.folder / "app.log").open("w") as log:
            static = [sys.executable, "-I", "-c", _STATIC, str(port)]
            command = static if self.name == "todomvc" else [str(CORPUS / self.name / "start"), str(port), data]
            server = subprocess.Popen(command, cwd=self.repository, env=env, stdout=log, stderr=log)
            try:
                # A change may keep the app from starting, which breaks every flow.
                while server.poll() is None:
                    with socket.socket() as probe:
                        if probe.connect_ex(("127.0.0.1", port)) == 0:
                            break
                    time.sleep(0.1)
                yield
            finally:
                server.terminate()
                server.wait()

    @contextmanager
    def changed(self, change: Change) -> Iterator[None]:
        path = self.repository / change.path
        before = path.read_bytes()
        path.write_text(change.text)
        try:
            yield
        finally:
            path.write_bytes(before)

    def _qagent(self, *arguments: str) -> None:
        with self.serving(), (self.folder / "qagent.log").open("w") as log:
            command = [sys.executable, "-m", "qagent", *arguments]
            subprocess.run(command, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def compile(self, scripts: Path | None) -> None:
        """Compile the corpus flows, or take their scripts from a folder, and keep only the flows that have one."""
        config = json.loads((CORPUS / self.name / "qagent.json").read_text()) | SETTINGS
        del config["inference"]
        self.project.mkdir()
        path = self.project / "qagent.json"
        path.write_text(json.dumps(config))
        if scripts:
            shutil.copytree(scripts, self.project / "qagent-scripts")
        else:
            self._qagent("compile")
        compiled = {one.name.removesuffix(".script.json") for one in self.project.glob("qagent-scripts/*")}
        path.write_text(json.dumps(config | {"flows": [one for one in config["flows"] if one["name"] in compiled]}))

    def record(self) -> None:
        self._qagent("compile", "--force")

    @property
    def flows(self) -> list[str]:
        return [flow["name"] for flow in json.loads((self.project / "qagent.json").read_text())["flows"]]

    def failing(self, names: Sequence[str]) -> list[str]:
        report = self.project / "qagent-reports/latest.json"
        report.unlink(missing_ok=True)
        self._qagent("test", *(word for name in names for word in ("--flow", name)))
        if not report.exists():
            sys.exit(f"qagent wrote no report: see {self.folder / 'qagent.log'}")
        return [flow["name"] for flow in json.loads(report.read_text())["flows"] if flow["status"] != "passed"]

    def broken_by(self, change: Change) -> list[str]:
        """The flows that fail twice, since once may be the machine's load. Kept on disk."""
        kept = self.folder / "truth" / f"{change.key}.json"
        if not kept.exists():
            with self.changed(change):
                failing = self.failing(self.flows)
                failing = failing and self.failing(failing)
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps(failing))
        return list(json.loads(kept.read_text()))
