"""Replay each corpus app's compiled flows many times in a row while every core is kept busy, and count the failures."""

import argparse
import json
import os
import subprocess
import sys

from served import APPS, QAGENT, served


def soak(name: str, runs: int) -> int:
    with served(name) as app:
        app.timed(*QAGENT, "compile")
        chosen = [word for flow in app.compiled() for word in ("--flow", flow)]
        bad = 0
        for _ in range(runs):
            bad += app.timed(*QAGENT, "test", *chosen)[0] != 0
            for flow in json.loads((app.folder / "qagent-reports/latest.json").read_bytes())["flows"]:
                if flow["status"] != "passed":
                    print(name, flow["name"], flow["attempts"][-1]["observation"], sep=": ", flush=True)
    print(f"{name}: {len(chosen) // 2} flows, {bad} of {runs} runs did not pass", flush=True)
    return bad


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=sorted(app.name for app in APPS.iterdir()))
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--spinners", type=int, default=os.cpu_count(), help="0 when other work keeps the cores busy")
    args = parser.parse_args()
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(args.spinners)]
    try:
        return int(sum(soak(name, args.runs) for name in args.apps) > 0)
    finally:
        for spinner in spinners:
            spinner.kill()


if __name__ == "__main__":
    sys.exit(main())
