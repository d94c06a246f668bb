"""Time `qagent plan` on 1,000 flows with evidence and a diff of 5,000 files, and at half and double that size."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from large_suite import write, write_scripts

from qagent.config.load import load_config
from qagent.core.touched import TOUCHED_FORMAT, Source, Touched, mark
from qagent.script import store as storing

FILES_PER_FLOW = 5
TARGET_SECONDS = 3


def word(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def write_sources(folder: Path, flows: int, version: str) -> None:
    for number in range(flows):
        (folder / f"src/{number}").mkdir(parents=True, exist_ok=True)
        (folder / f"src/{number}/page.html").write_text(f"<h1>Page {word(number)}</h1>\n<p>{version}</p>\n")
        for part in range(FILES_PER_FLOW - 1):
            (folder / f"src/{number}/{part}.js").write_text(f"export const value = '{version}';\n")


def build(folder: Path, flows: int) -> None:
    listed = [
        {
            "name": f"flow-{number}",
            "steps": [
                {"action": "navigate", "target": f"/{word(number)}"},
                {"action": "verify", "expect": f"'Page {word(number)}' is shown"},
            ],
        }
        for number in range(flows)
    ]
    write(folder / "qagent.json", {"app": {"url": "http://localhost:3000"}, "model": False, "flows": listed})
    write_scripts(folder / "qagent.json")
    store = storing.Store(load_config(folder / "qagent.json"))
    for number, flow in enumerate(store.config.flows):
        script = store.standing(flow).script
        assert script
        sources = {f"/src/{number}/{part}.js": Source() for part in range(FILES_PER_FLOW - 1)}
        marks = " ".join(
            mark(f"Page {word(number)}{ending}") or "" for ending in ("", *(f" {word(n)}" for n in range(50)))
        )
        digest = storing.script_digest(script)
        store.save_touched(flow, Touched(TOUCHED_FORMAT, digest, (f"/{word(number)}",), tuple(sources), sources, marks))
    git = ["git", "-C", str(folder), "-c", "user.name=A", "-c", "user.email=a@a.test", "-c", "gc.auto=0"]
    for version, start in (("Before", ["init", "-b", "main"]), ("After", ["checkout", "-b", "feature"])):
        write_sources(folder, flows, version)
        for arguments in ([*start, "-q"], ["add", "."], ["commit", "-qm", version]):
            subprocess.run([*git, *arguments], check=True)


def measure(flows: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), flows)
        before, began = sum(os.times()[2:4]), time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-m", "qagent", "plan", "--json", "--base", "main"], cwd=folder
        )
        wall, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - before
    plan = json.loads(output)
    affected = sum(flow["affected"] for flow in plan["flows"])
    print(
        f"{flows} flows, {plan['changed_files']} files: {wall:.2f} s wall, {cpu:.2f} s CPU. "
        f"{affected} affected, {len(plan['unattributed'])} files unattributed."
    )
    return wall


if __name__ == "__main__":
    walls = {flows: measure(flows) for flows in (500, 1000, 2000)}
    sys.exit(walls[1000] >= TARGET_SECONDS)
