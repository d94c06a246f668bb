"""Score QAgent on corpus apps, and fail on anything wrong or on a row below its floor.

A floor, in floors.json, is the least number of flows that must count towards that row of the scorer's table.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
APPS = HERE / "corpus/apps"


def shortfalls(app: str, rows: dict[str, Any], floors: dict[str, int]) -> Iterator[str]:
    for row, floor in floors.items():
        if row not in rows:
            yield f"{app}: the scorer did not report '{row}'"
            continue
        held, tried = rows[row]
        if held < floor:
            yield f"{app}: '{row}' is {held} of {tried}, below its floor of {floor}"


def scorer_environment() -> dict[str, str]:
    """Name the browser that QAgent would use, since the scorer looks for one only on the PATH."""
    found = subprocess.run([sys.executable, "-m", "qagent.browser.connect.find"], stdout=subprocess.PIPE, text=True)
    return dict(os.environ) | ({"QAGENT_BROWSER_PATH": found.stdout.strip()} if found.returncode == 0 else {})


def without_goals(app: str, folder: Path) -> Path:
    """A copy of the app. A goal needs a model, so here it would only spend time on being declined."""
    copy = Path(shutil.copytree(APPS / app, folder / app))
    config = json.loads((copy / "qagent.json").read_bytes())
    config["flows"] = [flow for flow in config["flows"] if "goal" not in flow["tags"]]
    (copy / "qagent.json").write_text(json.dumps(config))
    return copy


def main() -> int:
    floors = json.loads((HERE / "floors.json").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=list(floors), help="names in corpus/apps (default: all with floors)")
    parser.add_argument("--parts", default="untrue,faults", help="the scorer's parts (default: %(default)s)")
    parser.add_argument("--out", type=Path, help="a new folder for projects, logs and score.json")
    args = parser.parse_args()
    known = sorted(app.name for app in APPS.iterdir())
    if unknown := [app for app in args.apps if app not in known]:
        parser.error(f"the corpus has no app {', '.join(unknown)}; it has {', '.join(known)}")
    out = args.out or Path(tempfile.mkdtemp(prefix="qagent-score-"))
    report = out / "score.json"
    if report.exists():
        parser.error(f"{out} holds an earlier score; name a new folder")

    qagent = shlex.join([sys.executable, "-m", "qagent"])
    options = ["--parts", args.parts, "--qagent", qagent, "--out", out]
    with tempfile.TemporaryDirectory() as scratch:
        apps = [without_goals(app, Path(scratch)) for app in args.apps]
        exit_code = subprocess.call([sys.executable, HERE / "corpus/score", *apps, *options], env=scorer_environment())

    failures = [f"the scorer exited {exit_code}"] if exit_code else []
    if report.exists():
        score = json.loads(report.read_text())
        failures += score["wrong"]
        for app in args.apps:
            failures += shortfalls(app, score["apps"].get(app, {}), floors.get(app, {}))
    else:
        failures.append(f"the scorer did not write {report}")
    print("The gate failed:" if failures else "The gate passed.", *failures, sep="\n  ")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
