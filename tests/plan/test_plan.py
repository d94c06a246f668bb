"""The changelog, the plan and inferred flows, with real git."""

import json
import os
import shlex
import subprocess

import pytest
from support.model_api import ModelApi, call, in_order

from qagent.config.load import load_config
from qagent.core.changes import Hunk
from qagent.core.git import current_branch
from qagent.plan.changes.changelog import read_changes
from qagent.plan.changes.patch import hunks_in
from qagent.plan.planner import PlanScope, make_plan


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@a.test", *arguments], cwd=folder, check=True)


def commit(folder, message, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)


def changes_in(folder, **options):
    return read_changes(load_config(folder / "qagent.json"), **options)


def flow(name, text="Home", **keys):
    return {"name": name, "steps": [{"action": "verify", "expect": f'"{text}" is shown'}]} | keys


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


@pytest.fixture
def repo(project):
    project.write([flow("one"), flow("two", paths=["a.txt"])], execution={"strategy": "sequential"})
    git(project.folder, "init", "-q", "-b", "main")
    commit(project.folder, "Start", {"a.txt": "1\n2\n", "old é.txt": "kept\n", "index.html": "<h1>Home</h1>\n"})
    git(project.folder, "checkout", "-q", "-b", "feature")
    return project.folder


@pytest.mark.no_browser
def test_each_run_of_changed_lines_is_a_hunk():
    patch = "@@ -1,3 +1,3 @@\n-a\r\n b\r\n c\r\n+d\n\\ No newline at end of file"
    assert hunks_in(patch.splitlines(keepends=True)) == (Hunk(1, ("a",), 0, ()), Hunk(3, (), 3, ("d",)))


def test_the_lines_of_a_patch_that_is_cut_short_are_unknown():
    assert hunks_in(["@@ -1,3 +1,3 @@\n", "-a\n"]) is None


def test_renamed_binary_huge_and_uncommitted_files(repo):
    git(repo, "mv", "old é.txt", "new é.txt")
    commit(repo, "Add things\n\nWhy.", {"b é.bin": "\0", "huge.txt": "line\n" * 300_000})
    (repo / "a.txt").write_text("1\n-- 3\n")
    (repo / "loose.txt").write_text("x\n")
    changes = changes_in(repo)
    files = {file.path: file for file in changes.files}
    assert {path: file.hunks for path, file in files.items()} == {
        "a.txt": (Hunk(2, ("2",), 2, ("-- 3",)),),
        "b é.bin": None,
        "huge.txt": None,
        "new é.txt": (),
        "loose.txt": (Hunk(0, (), 1, ("x",)),),
    }
    assert (files["new é.txt"].old_path, files["a.txt"].old_text().split()) == ("old é.txt", ["1", "2"])
    assert [(one.message, one.paths[0]) for one in changes.commits] == [("Add things\n\nWhy.", "b é.bin")]


@pytest.mark.no_browser
def test_the_base_branch_a_worktree_and_a_shallow_clone(repo, tmp_path_factory, monkeypatch):
    git(repo, "checkout", "-q", "main")
    for number in range(6):
        commit(repo, f"c{number}", {f"{number}.txt": "x"})
    assert len(changes_in(repo).files) == len(changes_in(repo).commits) == 5
    tree, clone = tmp_path_factory.mktemp("tree"), tmp_path_factory.mktemp("clone")
    git(repo, "worktree", "add", "-q", "--detach", tree)
    commit(tree, "More", {"a.txt": "3"})
    assert [file.path for file in changes_in(tree).files] == ["a.txt"]
    assert current_branch(tree) is None
    git(repo, "clone", "-q", "--depth=1", repo.as_uri(), clone)
    assert changes_in(clone).base is None
    assert "--unshallow" in changes_in(clone).warnings[0]
    monkeypatch.setenv("GITHUB_HEAD_REF", "topic")
    assert current_branch(tree) == "topic"


@pytest.mark.no_browser
def test_several_repositories_and_a_failing_source(repo, project, server, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    git(other, "init", "-q", "-b", "master")
    commit(other, "Start", {"api.py": "x"})
    url = {"type": "url", "url": f"{server.url}/notes?token=hunter2"}
    project.write([], changelog={"sources": [{"type": "git", "path": "."}, {"type": "git", "path": str(other)}, url]})
    changes = changes_in(repo)
    assert [file.path for file in changes.files] == ["qagent.json", "api.py"]
    assert changes.warnings == ["Changelog source 3 (url) was not read: 127.0.0.1 answered 404."]


@pytest.mark.no_browser
def test_a_folder_in_an_unrelated_repository_has_no_changes(repo):
    (repo / "inner").mkdir()
    (repo / "inner/qagent.json").write_text((repo / "qagent.json").read_text())
    changes = changes_in(repo / "inner", explain=False)
    assert (changes.base, changes.files, changes.warnings) == (None, [], [])


@pytest.mark.no_browser
@pytest.mark.parametrize("inside", [".", "web"])
def test_a_repository_of_another_user_is_named_as_that(repo, inside, monkeypatch):
    (repo / "web").mkdir()
    commit(repo, "Add a config", {"web/qagent.json": (repo / "qagent.json").read_text()})
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    changes = changes_in(repo / inside)
    [warning] = changes.warnings
    assert changes.base is None and "dubious ownership" in warning
    assert warning.endswith(f"git config --global --add safe.directory {shlex.quote(str(repo))}")


@pytest.mark.no_browser
def test_a_pull_request(repo, server, monkeypatch):
    api = "/api/v3/repos/o/r/pulls/1"
    files = [{"filename": "a.txt", "status": "modified", "patch": "@@ -1,2 +1,2 @@\n 1\n-2\n+3"}]
    start = {"sha": (repo / ".git/refs/heads/main").read_text().strip()}
    pull = {"title": "T", "base": {"ref": "main"} | start, "head": start}
    for rest, data in {"": pull, "/files": files, "/commits": []}.items():
        server.page(api + rest, json.dumps(data), headers={"Content-Type": "application/json"})
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    assert changes_in(repo, pr=f"{server.url}/o/r/pull/1").files[0].hunks == (Hunk(2, ("2",), 2, ("3",)),)
    assert server.requests[0].headers["Authorization"] == "Bearer made-up"
    assert changes_in(repo, pr=f"{server.url}/o/r/pull/2").base is None


FLASK = 'app = Flask("a")\n@app.route({})\ndef page():\n    return "<h1>Plans</h1>"\n'


@pytest.mark.parametrize(
    ("name", "text", "inferred"),
    [
        ("app.py", FLASK.format('"/plans"'), ["regression-plans"]),
        ("app.py", FLASK.format('"/plans/<id>"'), []),
        ("app.py", FLASK.format('"/plans", methods=["POST"]'), []),
        ("app.py", FLASK.format('"/plans"').replace("def", "@login_required\ndef"), []),
        ("index.html", "<h1>Home</h1>\n<p>Free delivery</p>\n", ["regression-home"]),
        ("index.html", "<h1>Home</h1>\n<p hidden>Free delivery</p>\n", []),
        ("index.html", "<h1>Home</h1>\n{% if a %}<p>Free delivery</p>{% endif %}\n", []),
        ("index.html", "<h1 lang=en>Home</h1>\n", []),
    ],
)
@pytest.mark.no_browser
def test_only_what_is_plain_is_inferred(repo, name, text, inferred):
    commit(repo, "Fix it", {name: text})
    assert [one.name for one in make_plan(load_config(repo / "qagent.json"), [], PlanScope()).inferred] == inferred


def test_affected_runs_nothing_or_everything(repo, project):
    assert (result := project.run("test", "--affected")).exit_code == 0
    assert result.statuses == {}
    result = project.run("test", "--affected", "--base", "gone")
    assert list(result.statuses) == ["one", "two"]
    assert "runs every flow" in result.output
    commit(repo, "Edit", {"a.txt": "3"})
    plan = json.loads(project.run("plan", "--json").output)
    assert any(reason["file"] == "a.txt" for reason in plan["flows"][1]["reasons"])


def test_a_url_and_a_changelog_need_no_config(project, server):
    server.page("/plans", "<h1>Plans</h1>")
    result = project.run("test", server.url, 'The /plans page shows "Plans". The home page shows "Sale"', "--strict")
    assert (result.exit_code, result.statuses) == (1, {"smoke-plans": "passed", "smoke-home": "failed"})
    assert project.run("test", server.url, '/plans shows "Oops" when empty').exit_code == 2


def test_a_model_s_flows_are_validated_and_advisory_ones_do_not_gate(project, server):
    check = {"action": "verify", "expect": '"Sale" is shown'}
    firsts = {
        "false": {"action": "navigate", "target": "/"},
        "away": {"action": "navigate", "target": server.other_url},
        "command": {"action": "run", "target": "true"},
        "selector": {"action": "click", "target": "css=a"},
        "variable": {"action": "navigate", "target": "/${HOME}"},
    }
    flows = [{"name": name, "reasoning": "New", "steps": [step, check]} for name, step in firsts.items()]
    with ModelApi(in_order(call("propose_flows", flows=flows))) as api:
        project.write([flow("one")], model=api.settings(), changelog="A sale", inference="advisory")
        result = project.run("test")
    assert (result.exit_code, result.statuses) == (0, {"one": "passed", "false": "failed", "away": "skipped"})
