"""Start-up against importing Typer, and 1,000 flows against 100 in time and peak memory. Linux only."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from msgspec.structs import replace
from served import QAGENT, Served, clean_environment

from qagent.config.load import load_config
from qagent.script.hashing import flow_hash
from qagent.script.store import Store

PAGE = b"<!doctype html><h1>Desk</h1><button onclick=\"this.after('Saved')\">Save</button> "
STEPS = [{"action": "click", "target": "Save", "expect": '"Saved" is shown'}]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_: object) -> None:
        pass


def lay_out(project: Served, url: str, count: int) -> None:
    """One flow is compiled, and the others get copies of its script."""
    path = project.folder / "qagent.json"
    flows = [{"name": f"flow-{number}", "steps": STEPS} for number in range(count)]
    path.write_text(json.dumps({"app": {"url": url}, "inference": False, "flows": flows}))
    project.timed(*QAGENT, "compile", "flow-0")
    config = load_config(path)
    store = Store(config)
    script = store.standing(config.flows[0]).script
    for flow in config.flows:
        store.save(flow, {flow.name: replace(script, flow=flow.name, hash=flow_hash(flow))})


def megabytes(pid: int) -> float:
    """Of a process and all below it, with shared pages divided among those that share them."""
    with contextlib.suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(megabytes(int(child)) for child in children.split())
    return 0


def replay(project: Served) -> tuple[float, float]:
    began, peak = time.perf_counter(), 0.0
    process = subprocess.Popen([*QAGENT, "test", "--quiet"], cwd=project.folder, env=project.env)
    while process.poll() is None:
        peak = max(peak, megabytes(process.pid))
        time.sleep(0.5)
    if process.returncode:
        sys.exit("the replay did not pass")
    return time.perf_counter() - began, peak


def start_up(project: Served) -> None:
    commands = {
        "import typer": [sys.executable, "-c", "import typer"],
        "--help": [*QAGENT, "--help"],
        "compile --check": [*QAGENT, "compile", "--check"],
    }
    times = defaultdict(list)
    for _ in range(9):
        for name, command in commands.items():
            times[name].append(project.timed(*command)[1])
    for name, seconds in times.items():
        print(f"{name}: {statistics.median(seconds) / statistics.median(times['import typer']):.1f} times")


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    figures = {}
    for count in (15, 100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            project = Served(Path(folder), clean_environment())
            lay_out(project, f"http://127.0.0.1:{server.server_port}", count)
            if count == 15:
                start_up(project)
            else:
                seconds, peak = figures[count] = replay(project)
                print(f"{count} flows: {seconds:.1f} s, {peak:.0f} MB", flush=True)
    time_ratio, memory_ratio = (many / few for many, few in zip(figures[1000], figures[100], strict=True))
    print(f"1,000 against 100: {time_ratio:.1f} times the time, {memory_ratio:.2f} times the memory")


if __name__ == "__main__":
    main()
