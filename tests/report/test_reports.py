"""What a run leaves behind: its output, its record, its reports and its evidence."""

import json
import re
import subprocess
import zipfile
from urllib.parse import quote_plus

import pytest
from support import add_login, flow, go, shown

PASSWORD = "p@ss word&more/1"
UNUSED = "a-secret-that-no-flow-uses"


@pytest.fixture(scope="module", params=[[], ["--trace"]], ids=["plain", "traced"])
def result(request, module_project, module_server):
    project, server = module_project, module_server
    add_login(server, {"ada": PASSWORD})
    server.page("/leak", f"<h1>Total [bold]$25.00</h1><h2>{UNUSED}</h2><script>console.error('{PASSWORD}')</script>")
    (project.folder / ".env").write_text(f"ADA='{PASSWORD}'\nBO={UNUSED}\n")
    project.write(
        [
            flow("home", shown("Sign in")),
            flow("the total", "login", go("/leak"), shown("Goodbye"), shown("Later"), role="admin"),
            flow("child", shown("Home"), depends_on="the total"),
        ],
        app={"name": "Shop"},
        auth={"admin": {"username": "ada", "password": "secret:ADA"}, "idle": {"password": "secret:BO"}},
        checks={"screenshotOnPass": True},
        reporters=[{"type": "console"}, {"type": "json", "path": "results"}],
    )
    git = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["commit", "--quiet", "--allow-empty", "--message=Start"]):
        subprocess.run([*git, *command], cwd=project.folder, check=True)
    return project.run("test", *request.param)


def test_a_failure_says_what_was_expected_what_was_there_and_how_to_rerun(result):
    assert result.exit_code == 1
    assert re.search(r"Expected: +.Goodbye.\n +Instead: .*Total \[bold\]\$25.00", result.output), result
    assert "qagent test --flow 'the total'" in result.output
    assert "1 passed, 1 failed, 1 skipped" in result.output


def test_the_run_is_recorded(result, module_project):
    run = result.run
    record = max(module_project.reports.glob("qagent-plan-*.json"))
    assert re.fullmatch(r"qagent-plan-\d{4}-\d\d-\d\d-\d{6}\.json", record.name)
    assert json.loads(record.read_bytes()) == run
    assert run["url"] == module_project.url
    assert re.fullmatch("[0-9a-f]{40,}", run["commit"])
    failed = result.flow("the total")
    assert (failed["id"], failed["role"], failed["source"], failed["mode"]) == ("flow-2", "admin", "config", "live")
    steps = [(step["id"], step["status"]) for step in failed["steps"] if step["source"] == "flow"]
    assert steps == [("s1", "passed"), ("s2", "passed"), ("s3", "failed"), ("s4", "skipped")]


def test_the_json_reporter_writes_a_summary_with_the_run(result, module_project):
    report = json.loads(max(module_project.folder.glob("results/qagent-report-*.json")).read_bytes())
    counts = {"app": "Shop", "url": module_project.url, "total_flows": 3, "passed": 1, "failed": 1, "issues": 1}
    assert counts.items() <= report["summary"].items()
    assert [(failure["flow"], failure["id"]) for failure in report["failures"]] == [("the total", "s3")]
    assert [issue["flow"] for issue in report["issues"]] == ["the total"]
    assert report["full_plan"] == result.run


def test_screenshots_are_taken_on_failure_and_when_asked_on_a_pass(result, module_project):
    for step in (result.problem("the total"), result.flow("home")["steps"][-1]):
        assert (module_project.folder / step["screenshot"]).read_bytes().startswith(b"\x89PNG")


def test_no_secret_is_in_the_output_the_reports_or_the_trace(result, module_project):
    with zipfile.ZipFile(module_project.folder / result.flow("the total")["trace"]) as trace:
        traced = b"".join(map(trace.read, trace.namelist())).decode(errors="replace")
    assert "$25.00" in traced
    reports = [path.read_text() for path in module_project.folder.glob("*/*.json")]
    everything = "".join([result.output, traced, *reports])
    spellings = (PASSWORD, quote_plus(PASSWORD), UNUSED)
    assert [secret for secret in spellings if secret in everything] == []
