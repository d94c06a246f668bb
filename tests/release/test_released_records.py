"""What the release left on disk is read whole by today's commands. No browser is needed."""

import re
from xml.etree import ElementTree

import pytest
from released_app import SUMS_JS
from released_files import FEES, FIXTURES, commit_all, holds, read, unpack

pytestmark = pytest.mark.no_browser

FLOWS = ["roll", FEES, "locker", "join", "leave"]


def flows_of(project):
    files = [project.config_path, *project.folder.glob("qa/*.json")]
    return {flow["name"]: flow for path in files for flow in read(path)["flows"]}


def test_every_script_is_current(project):
    unpack(project, "moves")
    before = project.script_files()
    result = project.run("compile", "--check")
    assert (result.exit_code, project.script_files()) == (0, before)
    assert str(len(flows_of(project))) in result.output


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("qagent.json", "Due: 42", "Due: 43", {FEES}),
        ("qagent.json", ".auth/staff.json", ".auth/other.json", {"locker"}),
        ("qa/members.json", "Hull", "Ely", {"join", "leave"}),
    ],
    ids=["a step", "a login", "an included block"],
)
def test_a_script_goes_stale_with_its_flow(project, file, old, new, stale):
    path = unpack(project).folder / file
    path.write_text(path.read_text().replace(old, new))
    result = project.run("compile", "--check")
    assert (result.exit_code, {name for name in FLOWS if re.search(rf"stale +{name}", result.output)}) == (1, stale)


@pytest.mark.parametrize(
    ("file", "old", "new", "affected"),
    [
        ("static/sums.js", "30 + 12", "30 + 13", {FEES}),
        ("static/sums.js", "return 1", "return 2", set()),
        ("INTRODUCTION.md", "borrow a boat", "hire a boat", {"roll", "join", "leave"}),
        ("server/roll.py", "1", "2", {"roll"}),
    ],
    ids=["a line that ran", "a line that never ran", "a text that was seen", "a flow's paths"],
)
def test_the_recordings_tell_which_flows_a_change_affects(project, file, old, new, affected):
    sources = {
        "static/sums.js": SUMS_JS,
        "INTRODUCTION.md": "Everyone who may borrow a boat\n",
        "server/roll.py": "PAGES = 1\n",
    }
    for name, text in sources.items():
        (project.folder / name).parent.mkdir(exist_ok=True)
        (project.folder / name).write_text(text)
    commit_all(unpack(project))
    (project.folder / file).write_text(sources[file].replace(old, new))
    assert project.run("plan", "--json", "--base", "HEAD").exit_code == 0
    plan = read(project.reports / "qagent-plan-draft.json")
    assert [flow["name"] for flow in sorted(plan["flows"], key=lambda flow: FLOWS.index(flow["name"]))] == FLOWS
    assert ({flow["name"] for flow in plan["flows"] if flow["affected"]}, plan["runs_everything"]) == (affected, None)


def test_a_run_is_reported_again_with_all_that_it_held(project):
    unpack(project, "runs")
    [summary] = project.reports.glob("qagent-report-*.json")
    junit = project.reports / "junit.xml"
    released, cases = read(summary), outcomes(junit)
    summary.unlink()
    junit.unlink()

    assert project.run("report").exit_code == 0
    assert holds(read(summary), released)
    assert outcomes(junit) == cases
    assert project.run("report", "html").exit_code == 0
    page = (project.reports / "report.html").read_text(encoding="utf-8")
    assert ("Due: 18 pounds" in page, page.count("data:image/png") >= 5) == (True, True)


def outcomes(junit):
    return {case.get("name"): [part.tag for part in case] for case in ElementTree.parse(junit).iter("testcase")}


def test_shards_are_joined_with_their_proposals(project):
    unpack(project, "shards")
    result = project.run("report", "--join", "shard-1", "shard-2")
    assert (result.exit_code, result.statuses) == (0, dict.fromkeys(FLOWS, "passed"))
    for flow in (flow for path in project.folder.glob("shard-*/latest.json") for flow in read(path)["flows"]):
        # The joined run numbers its flows anew.
        assert holds(result.flow(flow["name"]) | {"id": flow["id"]}, flow)
    [proposal] = read(project.folder / "qagent-proposed.json")["proposals"]
    assert (proposal["type"], proposal["diff"]["after"]["label"]) == ("update-script", "Add it all up")


def test_durations_are_kept_for_the_flows_that_a_run_did_not_time(project):
    unpack(project, "runs", "durations")
    assert project.run("report", "--save-durations").exit_code == 0
    seconds = read(project.folder / "qagent-durations.json")["seconds"]
    assert holds(seconds, read(FIXTURES / "durations/qagent-durations.json")["seconds"])
    assert "home" in seconds


@pytest.mark.parametrize("layer", ["proposals", "explored"])
def test_proposed_flows_reach_the_config(project, layer):
    staged = unpack(project, layer).folder / "qagent-proposed.json"
    proposed = {
        one["flow"]: one["diff"]["after"] for one in read(staged)["proposals"] if one["type"] != "update-script"
    }
    assert (project.run("test", "--apply-proposals").exit_code, staged.exists()) == (0, False)
    assert {name: flows_of(project)[name] for name in proposed} == proposed


def test_the_memory_is_exported_whole(project):
    unpack(project, "explored")
    assert project.run("explore", "--export-model", "today.json").exit_code == 0
    assert holds(read(project.folder / "today.json"), read(project.folder / "exported.json"))
