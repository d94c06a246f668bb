"""Time replay against Playwright Test, as the scorer does, and beside it the engine alone, a floor and compiling.

The floor starts a browser and loads the pages that the flows load, with no action and no check.
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from served import APPS, QAGENT, Served, served

FLOOR = Path(__file__).with_name("speed_floor.py")
PLAYWRIGHT_TEST = Path(sys.prefix, "playwright-test/node_modules")


def record_page_loads(app: Served, names: list[str]) -> None:
    """Write loads.json: for each flow the documents that it loaded, and the cookies that it ended with."""
    from qagent.browser.session import Session
    from qagent.config.load import load_config
    from qagent.config.selection import named_flows
    from qagent.run.options import Options, Resolvers
    from qagent.run.suite import run_suite

    walks, urls = [], defaultdict(list)
    adopt, close = Session._adopt, Session.close

    def adopting(session, context):
        def note(response):
            if response.request.is_navigation_request() and response.ok and session not in ended:
                urls[session].append(response.url)

        adopt(session, context)
        context.on("response", note)

    async def closing(session, **options):
        ended.add(session)
        walks.append({"urls": urls[session], "cookies": await session.page.context.cookies()})
        await close(session, **options)

    ended = set()
    os.environ.update(app.env)
    config = load_config(app.folder / "qagent.json")
    Session._adopt, Session.close = adopting, closing
    try:
        asyncio.run(run_suite(config, named_flows(config, names), Options(Resolvers(config))))
    finally:
        Session._adopt, Session.close = adopt, close
    (app.folder / "loads.json").write_text(json.dumps(walks))


def contenders(app: Served, config: dict, names: list[str]) -> dict[str, list]:
    (app.folder / "node_modules").symlink_to(PLAYWRIGHT_TEST)
    use = {"launchOptions": {"executablePath": app.env["QAGENT_BROWSER_PATH"]}}
    settings = {"fullyParallel": True, "reporter": "dot", "testMatch": "reference.spec.ts", "use": use}
    (app.folder / "playwright.config.js").write_text(f"module.exports = {json.dumps(settings)};")
    reference = ["node", "node_modules/@playwright/test/cli.js", "test", "-g", f"spec.ts ({'|'.join(names)})$"]
    replay = [*QAGENT, "test", *(word for name in names for word in ("--flow", name))]
    commands = {"qagent": replay, "floor": [sys.executable, FLOOR, "loads.json"]}
    if any("shares_login" in path.read_text() for path in app.folder.glob("qagent-scripts/*.script.json")):
        (app.folder / "alone.json").write_text(json.dumps(config | {"execution": {"reuse_login": False}}))
        commands["alone"] = [*replay, "--config", "alone.json"]
    return commands | {f"reference {workers}": [*reference, "--workers", workers] for workers in (2, 3)}


def measure(name: str, rounds: int) -> dict[str, float]:
    with served(name) as app:
        config = json.loads((app.folder / "qagent.json").read_bytes())
        app.timed(*QAGENT, "compile")
        compiled = app.compiled()
        # A declined step waits for its element to appear, which is no part of compiling a suite.
        config["flows"] = [flow for flow in config["flows"] if flow["name"] in compiled]
        (app.folder / "qagent.json").write_text(json.dumps(config))
        compile_ratio = app.timed(*QAGENT, "compile", "--force")[1] / app.timed(*QAGENT, "test")[1]
        names = [flow["name"] for flow in config["flows"] if "depends_on" not in flow]
        record_page_loads(app, names)
        commands, times = contenders(app, config, names), defaultdict(list)
        for _ in range(rounds):
            for contender, command in commands.items():
                code, seconds = app.timed(*command)
                if code and not contender.startswith("reference"):
                    sys.exit(f"{name}: {contender} exited {code}")
                times[contender] += [] if code else [seconds]
    medians = {contender: statistics.median(seconds) for contender, seconds in times.items() if seconds}
    reference = min(seconds for contender, seconds in medians.items() if contender.startswith("reference"))
    ratios = {one: medians.get(one, medians["qagent"]) / reference for one in ("qagent", "alone", "floor")}
    return {"flows": len(names), "reference s": reference, **ratios, "compile": compile_ratio}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=sorted(app.name for app in APPS.iterdir()))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    rows = []
    for name in args.apps:
        rows.append(measure(name, args.rounds))
        print(name, *(f"{figure} {value:.3g}" for figure, value in rows[-1].items()), sep=", ", flush=True)
    means = {
        one: statistics.geometric_mean(row[one] for row in rows) for one in ("qagent", "alone", "floor", "compile")
    }
    print("geometric mean", *(f"{figure} {value:.3g}" for figure, value in means.items()), sep=", ")


if __name__ == "__main__":
    main()
