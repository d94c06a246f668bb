"""What a run proposes, and what becomes of a proposal."""

import asyncio
import json
import subprocess
import sys

import pytest
from support import click, fill, flow, go, shown, verify
from support.model_api import ModelApi, call

from qagent.config.load import load_config
from qagent.core.run import StepResult
from qagent.learn.revise import by_model, loosens
from qagent.run.options import Resolvers

SLOW = """<h1>Export</h1><button onclick="setTimeout(() => this.after(' Ready'), 2500)">Start</button>"""
BUSY = """<h1>Desk</h1><label>Note <input></label><button onclick="armed = true">Arm</button><button>Tidy</button>
<button onclick="window.armed && fetch('/boom', {method: 'POST'})">Fire</button>"""


def proposals(project):
    path = project.folder / "qagent-proposed.json"
    return {one["type"]: one for one in json.loads(path.read_bytes())["proposals"]} if path.exists() else {}


def flows(project):
    return {one["name"]: one for one in json.loads(project.config_path.read_bytes())["flows"]}


def stage(project, *entries):
    numbered = [{"id": f"p{number}"} | entry for number, entry in enumerate(entries)]
    (project.folder / "qagent-proposed.json").write_text(json.dumps({"proposals": numbered}))


def test_a_missing_wait_and_the_shortest_way_to_a_server_error_are_staged_and_applied(project, server):
    server.page("/slow", SLOW)
    server.page("/busy", BUSY)
    server.page("/boom", "", method="POST", status=500)
    export = flow("export", go("/slow"), click("Start"), shown("Ready"))
    desk = flow("desk", go("/busy"), fill("Note", "x"), click("Arm"), click("Tidy"), click("Fire"), shown("Desk"))
    project.write([export, desk], learning={"mode": "staging"})
    before = project.config_path.read_bytes()

    assert project.run("test").exit_code == 1
    found = proposals(project)
    assert project.config_path.read_bytes() == before
    assert found["update-flow"]["diff"]["after"]["steps"][2:] == [
        {"action": "wait", "for": "'Ready' is shown"},
        shown("Ready"),
    ]
    assert found["new-flow"]["diff"]["after"]["steps"][:-1] == [go("/busy"), click("Arm"), click("Fire")]
    assert "answered 500" in found["new-flow"]["reason"]

    assert project.run("test", "--apply-proposals").exit_code == 0
    assert (proposals(project), flows(project)["reproduce-post-boom-500"]["discovered_by"]) == ({}, "test-run")
    assert project.run("test", "--flow", "export").exit_code == 0


def test_a_broken_app_gets_no_wait_and_a_models_weaker_flow_is_not_auto_accepted(project):
    weaker = call("revise", reason="The text changed.", steps=[shown("Home")])
    with ModelApi(lambda _: weaker) as api:
        settings = {"learning": {"mode": "auto-accept"}, "model": api.settings(), "timeouts": {"step": 1.5}}
        project.write([flow("greets", shown("Welcome"))], **settings)
        result = project.run("test")
    assert (result.exit_code, flows(project)["greets"]["steps"]) == (1, [shown("Welcome")])
    assert "left to a person" in result.output
    assert proposals(project)["update-flow"]["diff"]["after"]["steps"] == [shown("Home")]


def test_a_rejected_proposal_does_not_come_back(project, server):
    server.page("/slow", SLOW)
    project.write([flow("export", go("/slow"), click("Start"), shown("Ready"))], learning={"enabled": True})
    asked = project.run_at_terminal("test", typed="live\nreject\n")
    assert "Take it?" in asked.output
    assert (project.run("test").exit_code, proposals(project)) == (1, {})


def test_a_person_edits_scopes_and_renames_a_proposal(project):
    project.write([flow("home", shown("Home"))])
    after = flow("home", shown("Hom"), scope="feature", branch="tea")
    stage(project, {"type": "new-flow", "flow": "home", "diff": {"after": after}})
    editor = project.folder / "editor.py"
    editor.write_text(
        "import sys, pathlib\np = pathlib.Path(sys.argv[1])\np.write_text(p.read_text().replace('Hom', 'Hall'))"
    )
    typed = "edit\naccept\ngeneral\nhall\n"
    project.run_at_terminal("test", "--apply-proposals", typed=typed, env={"VISUAL": f"{sys.executable} {editor}"})
    assert flows(project)["hall"] == flow("hall", shown("Hall"), scope="general", branch="tea")


def test_a_proposal_for_a_flow_that_has_changed_is_refused_and_kept(project):
    project.write([flow("home", shown("Home"))])
    stage(project, {"type": "update-flow", "flow": "home", "diff": {"before": [shown("Old")], "after": [shown("New")]}})
    before = project.config_path.read_bytes()
    assert project.run("test", "--apply-proposals").exit_code == 2
    assert (project.config_path.read_bytes(), list(proposals(project))) == (before, ["update-flow"])


@pytest.mark.parametrize(
    ("after", "looser"),
    [
        ([click("Save"), {"action": "wait"}, shown("Saved")], False),
        ([click("Store"), shown("Saved"), shown("More")], False),
        ([click("Save")], True),
        ([click("Save"), verify("a message is shown")], True),
        ([click("Save"), shown("Saved", optional=True)], True),
        ([shown("Saved"), click("Save")], True),
    ],
)
def test_what_counts_as_loosening(after, looser):
    assert loosens(flow("a", click("Save"), shown("Saved")), flow("a", *after)) is looser


def test_a_flow_lives_from_a_feature_commit_to_a_green_run_on_the_target(project, server):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=project.folder, check=True, capture_output=True)

    def commit(message):
        git("add", "-A")
        git("commit", "-m", message)

    home = project.folder / "index.html"
    deployed = {}
    server.handle("/", lambda _: deployed["page"])
    home.write_text("<h1>Tea shop</h1>\n<p>Open every day</p>\n")
    deployed["page"] = home.read_text()
    (project.folder / ".gitignore").write_text("qagent-reports/\n")
    project.write([flow("home", shown("Tea shop"))], learning={"mode": "staging"})
    assert project.run("compile").exit_code == 0
    git("init", "-b", "main")
    commit("Open the shop")

    git("switch", "-c", "delivery")
    home.write_text(home.read_text() + "<p>Free delivery on Fridays</p>\n")
    commit("feat: announce free delivery")
    # The server still has the old page, so the feature does not work yet.
    failing = project.run("test")
    [inferred] = [one for one in failing.run["flows"] if one["source"] == "inferred"]
    assert (failing.exit_code, inferred["status"]) == (1, "failed"), failing
    assert proposals(project)["persist-inferred"]["result"] == "failed"

    assert project.run("test", "--apply-proposals").exit_code == 0
    assert (flows(project)[inferred["name"]]["scope"], flows(project)[inferred["name"]]["branch"]) == (
        "feature",
        "delivery",
    )
    deployed["page"] = home.read_text()
    assert project.run("compile").exit_code == 0
    commit("Test the announcement")

    merged = project.run("merge", "main", "--yes")
    assert merged.exit_code == 0, merged
    commit("Make the flow general")
    git("switch", "main")
    git("merge", "delivery")
    assert "branch" not in flows(project)[inferred["name"]]
    green = project.run("test", "--strict")
    assert (green.exit_code, green.statuses) == (0, {"home": "passed", inferred["name"]: "passed"}), green


def test_a_proposal_for_a_markdown_flow_shows_the_new_line_and_a_row_gets_none(project, server):
    server.page("/slow", SLOW)
    text = '## export\n- go to "/slow"\n- click "Start", expect "Ready" is shown\n'
    (project.folder / "a.md").write_text(text)
    rows = flow("rows", go("/slow"), click("Start"), shown("{{word}}"), examples=[{"word": "Ready"}])
    project.write([rows], include=["a.md"], learning={"mode": "auto-accept"})
    result = project.run("test")
    assert 'a.md:3: replace it with: - click "Start", expect "Ready" is shown (with {"timeout"' in result.output
    assert ((project.folder / "a.md").read_text(), flows(project), proposals(project)) == (text, {"rows": rows}, {})


BEYOND_THE_PAGE = [
    {"action": "run the command `node seed.js`"},
    {"action": "optionally request DELETE /api/all"},
    {"action": "as admin, evaluate a.js"},
    {"action": "mock /api with status 200"},
    {"action": 'use "seed"'},
]


@pytest.mark.no_browser
def test_a_staged_sentence_cannot_become_a_command(project):
    project.write([flow("home", shown("Home"))])
    entries = [{"type": "new-flow", "flow": "a", "diff": {"after": flow("a", step)}} for step in BEYOND_THE_PAGE]
    stage(project, *entries)
    result = project.run("test", "--apply-proposals")
    assert (result.output.count("would run a command"), list(flows(project))) == (len(entries), ["home"])


@pytest.mark.parametrize("step", [*BEYOND_THE_PAGE, {"action": "evaluate", "target": "a.js"}, click("Save")])
def test_a_models_revision_stays_on_the_page(step, tmp_path):
    with ModelApi(lambda _: call("revise", reason="Why not.", steps=[step])) as api:
        settings = {"app": {"url": "http://localhost"}, "model": api.settings(), "flows": [flow("a", shown("A"))]}
        (tmp_path / "qagent.json").write_text(json.dumps(settings))
        config = load_config(tmp_path / "qagent.json")
        revision = asyncio.run(by_model(Resolvers(config).models()[0], config.flows[0], StepResult("s1", "", "failed")))
    assert (revision is not None) == (step == click("Save"))


def test_a_heal_writes_the_scripts_and_leaves_yaml_and_examples_as_they_are(project, server):
    page = """<h1>Note</h1><button id=keep class=main onclick="this.after(' Kept')">{}</button>"""
    text = "flows:\n- name: yaml\n  steps:\n  - go to /note\n"
    text += "  - {action: click, target: Save, expect: '\"Kept\" is shown'}\n"
    (project.folder / "a.yaml").write_text(text)
    rows = flow("rows", go("/note"), click("Save"), shown("{{word}}"), examples=[{"word": "Kept"}])
    project.write([rows], include=["a.yaml"])
    server.page("/note", page.format("Save"))
    assert project.run("compile").exit_code == 0
    server.page("/note", page.format("Save note"))
    project.run("test", "--heal")

    result = project.run("test", "--apply-proposals")

    assert 'a.yaml:5: replace it with: - {"action": "click", "target": "Save note"' in result.output
    assert ((project.folder / "a.yaml").read_text(), flows(project)) == (text, {"rows": rows})
    assert project.run("test").statuses == {"rows [Kept]": "passed", "yaml": "passed"}
