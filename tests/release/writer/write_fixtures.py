"""Has a release write one of every stored file. It imports that release, and not today's code: see the README."""

import json
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from every_move import write_every_move
from model_api import ModelApi, call
from qagent.browser.find import find_browser
from released_app import ENV, PASSWORD, serve
from released_files import APP_URL, FEES, GITIGNORE, commit_all, files_in, read, selecting, unpack
from released_surface import WITHOUT_BROWSER, report_fields
from support import Project, Server, click, fill, flow, go, shown, verify

import qagent

OUT = Path(sys.argv[1]).resolve()
SETTINGS = {
    "version": 1,
    "app": {"name": "Harbour Club"},
    "auth": {
        "admin": {"username": "ada", "password": "secret:CLUB_PASSWORD"},
        "staff": {"storage_state": ".auth/staff.json"},
    },
    "include": ["qa/*.json"],
    "reporters": [{"type": "console"}, {"type": "json"}, {"type": "junit"}],
}
ROLL = ["login", go("/members"), verify('the row for Ada shows "Leeds"'), verify("the first member is Ada")]
ROLL += [verify("the table has 2 rows"), click("Renew", expect="'Renewed' is shown")]
FLOWS = [
    flow("roll", *ROLL, role="admin", tags=["smoke"], paths=["server/roll.py"]),
    flow(FEES, go("/sums"), click("Add up"), shown("Due: 42 pounds")),
    flow("locker", "login", go("/locker"), shown("brass seven early boathouse"), role="staff"),
]
JOIN = {"use": "join", "with": {"name": "Cleo {{unique}}"}}
INCLUDED = {
    "blocks": {"join": [fill("Name", "{{name}}"), click("Add", expect='the row for {{name}} shows "Hull"')]},
    "flows": [
        flow(
            "join", go("/members"), JOIN, lock="roll", after=[{"action": "request", "target": "DELETE /api/visitors"}]
        ),
        flow("leave", click("Remove in the row for Bob"), verify("Ada is listed but Bob is not"), depends_on="join"),
    ],
}
LESSONS = [
    flow("export", go("/export"), click("Start"), shown("Ready")),
    flow("bell", go("/bell"), click("Polish"), click("Ring"), shown("Bell")),
    flow("slipway", go("/yard/slip"), shown("Slipway")),
]


def write(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(data, indent=2) + "\n")


def run(project, exit_code, *arguments):
    assert project.run(*arguments).exit_code == exit_code


@contextmanager
def layer(name, variant="working", keep=r"^(?!qagent-reports)"):
    """A project on top of the first layer. Of the files that it gains or changes, those that match are kept."""
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        serve(server, variant)
        shutil.rmtree(OUT / name, ignore_errors=True)
        project = unpack(Project(Path(folder), server.url), source=OUT)
        project.env = ENV | {"QAGENT_BROWSER_PATH": find_browser()}
        before = files_in(project.folder)
        project.install_playwright_test()
        yield project
        (project.folder / "node_modules").unlink()
        for file, content in files_in(project.folder).items():
            # A trace holds paths of the machine.
            if re.search(keep, file) and content != before.get(file) and not file.endswith((".zip", ".lock")):
                if not file.endswith(".sqlite"):
                    content = content.replace(server.url.encode(), APP_URL.encode())
                assert not any(text.encode() in content for text in (folder, sys.prefix, PASSWORD, server.url)), file
                path = OUT / name / file.replace(".gitignore", GITIGNORE)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)


def compiled(project):
    project.write(FLOWS, **SETTINGS)
    write(project.folder / "qa/members.json", INCLUDED)
    project.run_at_terminal("auth", "staff", "--url", f"{project.url}/by-hand", typed="\n", once="press Enter")
    run(project, 0, "compile")


def runs(project):
    write(project.folder / "qa/more.json", {"flows": [flow("home", shown("Sign in")), flow("vague", "do the usual")]})
    run(project, 1, "test")


def shards(project):
    for number in (1, 2):
        run(project, 0, "test", "--heal", "--shard", f"{number}/2")
        shutil.move(project.reports, project.folder / f"shard-{number}")


def durations(project):
    run(project, 0, "test")
    latest = read(project.reports / "latest.json")
    # Far from what the counts of steps would suggest, so that a split shows which was used.
    for one in latest["flows"]:
        one["duration"] = 60 if one["name"] == "locker" else 1.5
    write(project.reports / "latest.json", latest)
    run(project, 0, "report", "--save-durations")


def with_learning(project, mode):
    project.write(FLOWS, **SETTINGS, learning={"mode": mode})
    write(project.folder / "qa/lessons.json", {"flows": LESSONS})


def proposals(project):
    with_learning(project, "staging")
    run(project, 1, "test", "--heal", project.url, 'The /yard/slip page shows "Free all day"')
    kinds = {one["type"] for one in read(project.folder / "qagent-proposed.json")["proposals"]}
    assert kinds == {"update-script", "update-flow", "new-flow", "persist-inferred"}, kinds


def rejections(project):
    with_learning(project, "staging")
    run(project, 1, "test", "--heal", *selecting([FEES, "export", "bell"]))
    project.run_at_terminal("test", "--apply-proposals", typed="reject\n" * 3)
    assert len(read(project.folder / "qagent-rejected.json")["rejected"]) == 3


def explored(project):
    run(project, 1, "explore", f"{project.url}/yard", "--role", "", "--scope", "/yard")
    run(project, 0, "explore", "--export-model", "exported.json")


def stopped(project):
    project.run("explore", f"{project.url}/yard", "--role", "", "--scope", "/yard", "--steps", "1")


def tester(asked):
    if "write_missions" in asked.tools:
        mission = {"name": "slipway", "prompt": "Check when the slipway is free", "scope": ["/yard"]}
        return call("write_missions", missions=[mission])
    if "\nPLAN\n" in asked.first_text:
        return call("plan", scenarios=["Read the slipway's hours", "Count the ways out of the yard"])
    if ": true" in asked.first_text:
        return call("finish", outcome="It is free all day")
    if 'link "Slipway"' in asked.first_text:
        return call("act", do="click", ref=int(re.search(r'(\d+):? link "Slipway"', asked.first_text)[1]))
    check = [{"kind": "text", "text": "Free all day"}]
    return call("expect", sentence='"Free all day" is shown', because="nothing is booked", all=check)


def missions(project):
    commit_all(project)
    (project.folder / "slipway.py").write_text("OPEN = True\n")
    with ModelApi(tester) as api:
        project.write(FLOWS, **SETTINGS, model=api.settings(name="stand-in", transcript=True))
        run(project, 0, "explore", "--affected", "--dry-run")
        mission = ["--missions", "qagent-explore/missions.yaml", "--steps", "1"]
        run(project, 0, "explore", f"{project.url}/yard", "--role", "", *mission)


LAYERS = {
    "project": (compiled, "working"),
    "moves": (write_every_move, "working"),
    "runs": (runs, "broken", ""),
    "shards": (shards, "relabelled"),
    "durations": (durations, "working"),
    "proposals": (proposals, "relabelled"),
    "rejections": (rejections, "relabelled"),
    "explored": (explored, "working"),
    "stopped": (stopped, "working", "memory"),
    "missions": (missions, "working", "memory|missions|transcript"),
}

for name, (fill_in, *settings) in LAYERS.items():
    if name in (sys.argv[2:] or LAYERS):
        with layer(name, *settings) as folder:
            fill_in(folder)

docs = "".join((Path(qagent.__file__).parent.parent / f"docs/{name}.md").read_text() for name in ("flows", "teams"))
blocks = [json.loads(block) for block in re.findall(r"```json\n(.*?)```", docs, re.DOTALL)]
examples = [one for block in blocks for one in (block if isinstance(block, list) else [block]) if "steps" in one]
write(OUT / "examples.json", examples)

with tempfile.TemporaryDirectory() as scratch, Server() as app:
    empty = Project(Path(scratch), app.url)
    surface = {listing.__name__: sorted(set(listing(empty))) for listing in WITHOUT_BROWSER}
    write(OUT / "surface.json", surface | {"report_fields": sorted(set(report_fields(empty, app)))})
