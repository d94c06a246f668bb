"""Time the loading of 400 flows in 20 included files, and check that editing a block makes just its users stale."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from qagent.config.load import load_config
from qagent.core.flow import Step
from qagent.core.moves import Click, Element, Fill, Move, Navigate, Part, Shows
from qagent.core.script import SCRIPT_FORMAT, Script, ScriptStep
from qagent.script.hashing import flow_hash
from qagent.script.scaffold import write_scaffold
from qagent.script.store import Store

TEAMS = 20
FLOWS_PER_TEAM = 20
EDITED_TEAM = 7
RUNS = 7
TARGET_SECONDS = 1.0
# In a new process, so that the imports and the schema are paid for, as they are by every command.
TIMED_LOAD = """
import sys, time
wall, cpu = time.perf_counter(), time.process_time()
from pathlib import Path
from qagent.config.load import load_config
load_config(Path(sys.argv[1]))
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def flow_name(team: int, number: int) -> str:
    return f"team-{team}-flow-{number}"


def whose_block(team: int, number: int) -> int:
    """Every fourth flow uses the next team's block, so that an edit reaches beyond its own file."""
    return (team + 1) % TEAMS if number % 4 == 0 else team


def team_file(team: int, button: str = "Save") -> dict[str, Any]:
    block = [
        {"use": "open", "with": {"section": f"team-{team}"}},
        {"action": "fill", "field": "Title", "value": "{{title}}"},
        {"action": "click", "target": button},
    ]
    flows = [
        {
            "name": flow_name(team, number),
            "tags": [f"team-{team}"],
            "steps": [
                {"use": f"create-{whose_block(team, number)}", "with": {"title": f"Item {number} {{{{unique}}}}"}},
                {"action": "verify", "expect": f"'Item {number} {{{{unique}}}}' is shown"},
                {"action": "navigate", "target": f"/team-{team}/{number}"},
                {"action": "click", "target": f"Edit {team}-{number}"},
                {"action": "fill", "field": "Quantity", "value": number},
                {"action": "click", "target": "Update", "timeout": 20},
                {"action": "verify", "expect": f"'Updated {team}-{number}' is shown"},
            ],
        }
        for number in range(FLOWS_PER_TEAM)
    ]
    return {"blocks": {f"create-{team}": block}, "flows": flows}


def write(path: Path, data: dict[str, Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(data, indent=2), encoding="utf-8")


def write_suite(folder: Path) -> Path:
    opening = [{"action": "navigate", "target": "/{{section}}"}, {"action": "click", "target": "New"}]
    config = {"app": {"url": "http://localhost:3000"}, "include": ["teams/*.json"], "blocks": {"open": opening}}
    write(folder / "qagent.json", config)
    for team in range(TEAMS):
        write(folder / f"teams/{team}.json", team_file(team))
    return folder / "qagent.json"


def move_for(step: Step) -> Move:
    subject = step.subject or ""
    match step.action:
        case "navigate":
            return Navigate(subject)
        case "click":
            return Click(Element((Part("role", "button", subject),)))
        case "fill":
            return Fill(Element((Part("label", subject),)), step.value or "")
    return Shows((step.expect or "").split("'")[1])


def write_scripts(path: Path) -> None:
    """What compiling would write, with no app to compile against."""
    config = load_config(path)
    store = Store(config)
    write_scaffold(config)
    for flow in config.flows:
        script = Script(
            format=SCRIPT_FORMAT,
            flow=flow.name,
            hash=flow_hash(flow),
            compiled_at="2026-01-01T00:00:00Z",
            inputs_digest=store.inputs_digest(flow),
            spec_digest="",
            steps=tuple(ScriptStep(step.intent, (move_for(step),), timeout=step.timeout) for step in flow.steps),
        )
        store.save(flow, {flow.name: script})


def time_loading(path: Path) -> float:
    outputs = [subprocess.check_output([sys.executable, "-c", TIMED_LOAD, path], text=True) for _ in range(RUNS)]
    walls, cpus = zip(*(map(float, output.split()) for output in outputs), strict=True)
    wall = statistics.median(walls)
    print(
        f"Import, load and validate, median of {RUNS}: {wall:.2f} s wall (slowest {max(walls):.2f}), "
        f"{statistics.median(cpus):.2f} s CPU. Target: under {TARGET_SECONDS:g} s."
    )
    return wall


def check(path: Path, when: str) -> tuple[int, set[str]]:
    """The exit code of `compile --check`, and the flows that it names."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "qagent", "compile", "--check"]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=False)
    named = set(re.findall(r"team-\d+-flow-\d+", done.stdout))
    print(
        f"compile --check {when}: exit {done.returncode}, {len(named)} named, {time.perf_counter() - start:.2f} s wall"
    )
    print(done.stderr, end="", file=sys.stderr)
    return done.returncode, named


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = write_suite(Path(folder))
        flows = load_config(path).flows
        steps = sum(len(flow.steps) for flow in flows)
        print(f"{len(flows)} flows of {steps} steps in all, in {len({flow.file for flow in flows})} included files")
        is_fast = time_loading(path) < TARGET_SECONDS
        write_scripts(path)
        before = check(path, "before the edit")
        write(path.parent / f"teams/{EDITED_TEAM}.json", team_file(EDITED_TEAM, button="Create"))
        after = check(path, "after editing one block")
    users = {
        flow_name(team, number)
        for team in range(TEAMS)
        for number in range(FLOWS_PER_TEAM)
        if whose_block(team, number) == EDITED_TEAM
    }
    is_exact = before == (0, set()) and after == (1, users)
    print(f"It names just the block's {len(users)} users: {'yes' if is_exact else 'no'}")
    return 0 if is_fast and is_exact else 1


if __name__ == "__main__":
    sys.exit(main())
