"""`--pr`: GitHub's patches are against the merge base, wherever the target has moved since."""

import json
import subprocess
from types import SimpleNamespace

import pytest
from support import flow, shown

from qagent.config.load import load_config
from qagent.core.changes import Hunk
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep
from qagent.core.touched import TOUCHED_FORMAT, Source, Touched, text_digest
from qagent.plan.planner import PlanScope, make_plan
from qagent.script.store import Store, script_digest

pytestmark = pytest.mark.no_browser

PAY = "function pay() {\n  total = 1;\n}\n"
REFUND = "function refund() {\n  total = 0;\n}\n"
PATCH = "@@ -1,3 +1,3 @@\n function pay() {\n-  total = 1;\n+  total = 2;\n }"
API = "/api/v3/repos/o/r"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@a.test", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, script):
    (folder / "shop.js").write_text(script)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def pull(project, server, monkeypatch):
    """It changes `pay`, and main has since put a function that never runs on those lines, and recorded that."""
    for name in ("GITHUB_API_URL", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    folder = project.folder
    project.write([flow("pay", shown("Paid"))], inference=False)
    project.store({"pay": [ScriptStep("look", (Shows(text="Paid"),))]})
    store = Store(load_config(project.config_path))
    [paying] = store.config.flows
    ran = {"/shop.js": Source(text_digest(REFUND + PAY), idle="1-3")}
    store.save_touched(paying, Touched(TOUCHED_FORMAT, script_digest(store.standing(paying).script), sources=ran))
    git(folder, "init", "-qb", "main")
    parted, base = commit(folder, PAY), commit(folder, REFUND + PAY)
    git(folder, "switch", "-qc", "feature", parted)
    head = commit(folder, PAY.replace("1", "2"))

    def plan(folder=folder, head=head, patch=PATCH, merge_base=None):
        replies = {
            "/pulls/1": {"title": "T", "base": {"ref": "main", "sha": base}, "head": {"sha": head}},
            "/pulls/1/files": [{"filename": "shop.js", "status": "modified", "patch": patch}],
            "/pulls/1/commits": [],
        }
        if merge_base:
            replies[f"/compare/{base}...{head}"] = {"merge_base_commit": {"sha": merge_base}}
        for path, reply in replies.items():
            server.page(API + path, json.dumps(reply), headers={"Content-Type": "application/json"})
        config = load_config(folder / "qagent.json")
        return make_plan(config, config.flows, PlanScope(pr=f"{server.url}/o/r/pull/1", affected=True))

    return SimpleNamespace(plan=plan, parted=parted)


@pytest.mark.parametrize("fetched", [True, False])
def test_the_old_side_is_the_merge_base(pull, server, fetched):
    plan = pull.plan() if fetched else pull.plan(head="f" * 40, merge_base=pull.parted)
    [file] = plan.changes.files
    assert [one.name for one in plan.flows] == ["pay"]
    assert (file.old_text(), file.hunks) == (PAY, (Hunk(2, ("  total = 1;",), 2, ("  total = 2;",)),))
    assert any("/compare/" in request.path for request in server.requests) is not fetched
    assert plan.changes.warnings == []


def assert_unread(plan, advice):
    [file], [warning] = plan.changes.files, plan.changes.warnings
    assert ([one.name for one in plan.flows], file.hunks, file.old_text()) == (["pay"], None, "")
    assert "shop.js" in warning and advice in warning


def test_with_no_merge_base_the_lines_are_unknown(pull):
    assert_unread(pull.plan(head="f" * 40), "git fetch")


def test_in_a_shallow_clone_the_lines_are_unknown(pull, project, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    git(clone, "clone", "-q", "--depth=1", project.folder.as_uri(), ".")
    assert_unread(pull.plan(clone, merge_base=pull.parted), "git fetch")


@pytest.mark.parametrize(
    "patch", [PATCH.replace("= 1", "= 7"), "@@ -1 +1,2 @@\n function refund() {\n+  log();", "@@ -9,0 +10 @@\n+log();"]
)
def test_a_patch_that_does_not_fit_the_old_text_is_not_used(pull, patch):
    assert_unread(pull.plan(patch=patch), "--base")
