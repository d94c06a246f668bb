"""Splitting a suite between machines, and joining what they found."""

import json
import shutil

import pytest
from hypothesis import given, settings, strategies as st
from support import Project, click, flow, go, shown

from qagent.config.load import load_config
from qagent.core.errors import QAgentError
from qagent.core.run import Shard
from qagent.plan.shards import dealt_to, parse_shard

DAYS = ("2020-01-01", "2020-01-02")
BUTTON = "<h1>Desk</h1><button name=keep onclick=\"out.textContent = 'Done'\">{}</button><p id=out></p>"


def split(project, count):
    config = load_config(project.config_path)
    return [dealt_to(Shard(number, count), config, config.flows) for number in range(1, count + 1)]


def run_shard(project, shard, *flags):
    """Each machine starts with no reports, and leaves its own as an artefact."""
    result = project.run("test", "--shard", shard, *flags)
    shutil.move(project.reports, project.folder / "artefacts" / shard.replace("/", "-of-") / "qagent-reports")
    return result


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from([None, None, "a", "b"])), min_size=1), st.integers(1, 5))
def test_every_flow_is_in_one_shard_with_its_parent_and_its_lock(tmp_path_factory, shapes, count):
    project = Project(tmp_path_factory.mktemp("split"), "http://127.0.0.1:1")
    flows = [
        flow(f"f{index}", shown("Home"), **({"depends_on": f"f{parent}"} if parent < index else {}))
        | ({"lock": lock} if lock else {})
        for index, (parent, lock) in enumerate(shapes)
    ]
    project.write(flows)
    shards = split(project, count)
    assert sorted(name for shard in shards for name in shard) == sorted(one["name"] for one in flows)
    place = {name: number for number, shard in enumerate(shards) for name in shard}
    assert all(place[one["name"]] == place[one.get("depends_on", one["name"])] for one in flows)
    assert all(len({place[one["name"]] for one in flows if one.get("lock") == lock}) <= 1 for lock in "ab")


@pytest.mark.no_browser
def test_durations_balance_the_shards_and_step_counts_stand_in_for_them(project):
    project.write([flow("long", *[shown("Home")] * 4), *(flow(name, shown("Home")) for name in "abc")])
    assert split(project, 2) == [{"long"}, {"a", "b", "c"}]
    durations = project.folder / "qagent-durations.json"
    durations.write_text(json.dumps({"format": 1, "seconds": {"a": 60, "b": 1, "long": 4}}), encoding="utf-8-sig")
    assert split(project, 2) == [{"a"}, {"long", "b", "c"}]
    for content, words in (('{"format": 2}', "format 2"), ('{"format": 1, "seconds": []}', "damaged")):
        durations.write_text(content)
        with pytest.raises(QAgentError, match=words):
            split(project, 2)


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "a/b", "1/0", "", "1/99999"])
def test_a_shard_that_cannot_be_is_refused(text):
    with pytest.raises(QAgentError, match="such as 2/3"):
        parse_shard(text)


@pytest.fixture(scope="module")
def sharded(module_project, module_server):
    project, server = module_project, module_server
    server.page("/desk", BUTTON.format("Save"))
    server.page("/hook", "ok", method="POST", headers={"Content-Type": "text/plain"})
    server.page("/news", "Fresh")
    saving = (go("/desk"), click("Save"), shown("Done"))
    flows = [flow("save", *saving), flow("save too", *saving), flow("news", go("/news"), shown("Fresh"))]
    project.write(flows, reporters=[{"type": "slack", "webhook": f"{server.url}/hook"}])
    assert project.run("compile").exit_code == 0
    server.page("/desk", BUTTON.format("Submit"))
    server.page("/news", "Stale")
    return [run_shard(project, f"{number}/4", "--heal") for number in (1, 2, 3, 4)]


def test_the_join_gives_one_run_one_proposal_and_one_notification(sharded, module_project, module_server):
    project = module_project
    assert [shard.exit_code for shard in sharded] == [0, 0, 1, 0]
    assert not module_server.requests_to("/hook", "POST")
    assert not (project.folder / "qagent-proposed.json").exists()

    result = project.run("report", "--join", "artefacts", "--save-durations")

    assert result.exit_code == 1
    assert result.statuses == {"save": "passed", "save too": "passed", "news": "failed"}
    assert (project.folder / result.problem("news")["screenshot"]).is_file()
    assert (project.folder / result.flow("news")["trace"]).is_file()
    assert len(module_server.requests_to("/hook", "POST")) == 1
    [proposal] = json.loads((project.folder / "qagent-proposed.json").read_bytes())["proposals"]
    assert proposal["reason"] == "Save is now Submit, in: save, save too"
    assert set(json.loads((project.folder / "qagent-durations.json").read_bytes())["seconds"]) == {"save", "save too"}

    assert project.run("report", "slack").exit_code == 0
    assert len(module_server.requests_to("/hook", "POST")) == 2
    assert "no telegram reporter" in project.run("report", "telegram").output


@pytest.mark.parametrize(
    ("shards", "words"),
    [((1, 2, 4), "Shard 3/4 left no run"), ((1, 2, 3), "Shard 4/4 left no run"), ((), "no run of a shard")],
)
def test_a_join_that_lacks_a_shard_is_not_a_pass(sharded, module_project, shards, words):
    result = module_project.run("report", "--join", "nowhere", *(f"artefacts/{number}-of-4" for number in shards))
    assert result.exit_code == 2
    assert words in result.output


def test_shards_of_different_commits_are_not_a_pass(sharded, module_project, tmp_path):
    shutil.copytree(module_project.folder / "artefacts", tmp_path / "copy")
    record = tmp_path / "copy/4-of-4/qagent-reports/latest.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"commit": "abc"}))
    result = module_project.run("report", "--join", str(tmp_path))
    assert (result.exit_code, "different commits" in result.output) == (2, True)


def test_old_runs_are_pruned_with_their_evidence(project):
    project.write([flow("home", shown("Home"))], limits={"kept_runs": 2})
    (project.reports / "screenshots").mkdir(parents=True)
    old, kept = ([f"qagent-plan-{day}-120000.json", f"screenshots/{day}-120000-flow-1-s1.png"] for day in DAYS)
    for name in (*old, *kept, "notes.txt"):
        (project.reports / name).write_text("{}")
    assert project.run("test").exit_code == 0
    assert [(project.reports / name).exists() for name in (*old, *kept, "notes.txt")] == [False] * 2 + [True] * 3
