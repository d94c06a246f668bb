"""What an exploration tells: its own reports, and what the config's reporters make of it."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import threading
from types import SimpleNamespace

import pytest
from junitparser import JUnitXml
from playwright.sync_api import expect, sync_playwright
from support import QAGENT, Project, add_login, flow, shown

from qagent.browser.connect.find import find_browser
from qagent.config.load import load_config
from qagent.explore import runner
from qagent.explore.findings import Remark
from qagent.learn.proposals import Diff, Proposal, staged
from qagent.run.options import Options, Resolvers

HEAD = "<html lang=en><title>App</title>"
REPORTERS = [{"type": kind} for kind in ("html", "junit", "json", "github")]
AUTH = {"member": {"username": "ada", "password": "wrong_one*x"}}
UNTRIED = "Known, and not tried in this run"


def read(project, name):
    return (project.folder / name).read_text(encoding="utf-8")


def kept_by_tests(project):
    return {name: read(project, f"qagent-reports/{name}") for name in ("report.html", "junit.xml", "latest.json")}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


def report_of(browser, project, address=""):
    page = browser.new_page()
    page.goto((project.folder / "qagent-explore/report.html").as_uri() + address)
    return page


@pytest.fixture(scope="module")
def explored(module_project, module_server):
    """A red test run, and then an exploration whose findings do not gate."""
    project = module_project
    module_server.page("/", f"{HEAD}<h1>Home</h1><p>&lt;b&gt;Total: NaN</p><img alt=Logo src=/logo.png>")
    module_server.page("/quiet", f"{HEAD}<h1>Quiet</h1>")
    project.write([flow("red", shown("Away"))], reporters=REPORTERS, explore={"accepted": ["earlier-1"]})
    project.install_playwright_test()
    assert project.run("test").exit_code == 1
    before, summary = kept_by_tests(project), project.folder / "summary.md"
    result = project.run("explore", "--steps", "1", env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)})
    assert result.exit_code == 0
    return SimpleNamespace(before=before, summary=summary.read_text(encoding="utf-8"))


@pytest.fixture
def again(explored, module_project, tmp_path):
    """A copy of the explored project, with no test run."""
    shutil.copytree(module_project.folder / "qagent-explore", tmp_path / "qagent-explore")
    project = Project(tmp_path, module_project.url)
    project.write([], reporters=REPORTERS)
    project.install_playwright_test()
    return project


def test_findings_that_do_not_gate_are_not_shown_as_a_pass(explored, module_project, browser):
    page = report_of(browser, module_project)

    expect(page.locator("header.caution .verdict")).to_have_text("2 findings")
    assert "passed" not in page.locator("body").inner_text().lower()
    page.get_by_role("searchbox").fill("total")
    expect(page.get_by_role("status")).to_have_text("1 of 2 findings")


def test_a_finding_has_all_that_it_takes_to_act_on_it(explored, module_project, browser):
    [spec] = module_project.folder.glob("qagent-explore/reproduction_junk-*")
    name = spec.name.removeprefix("reproduction_").removesuffix(".spec.ts")

    card = report_of(browser, module_project, f"#finding={name}").locator(f"[id='finding={name}']")

    expect(card.locator(".severity")).to_have_text("medium")
    expect(card.locator(".evidence")).to_contain_text("<b>Total: NaN")
    expect(card.get_by_role("listitem")).to_contain_text(["navigate /", "verify"])
    assert card.get_by_role("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 1280
    assert card.locator("pre").text_content() == spec.read_text(encoding="utf-8")
    expect(card).to_contain_text(f'"explore": {{"accepted": ["earlier-1", "{name}"]}}')


def test_a_test_runs_reports_are_left_alone(explored, module_project):
    assert kept_by_tests(module_project) == explored.before
    own = read(module_project, "qagent-explore/report.html")
    assert read(module_project, "qagent-reports/report-explore.html") == own


def test_no_reporter_calls_findings_a_pass(explored, module_project):
    [suite] = JUnitXml.fromfile(str(module_project.reports / "junit-explore.xml"))
    summary = json.loads(max(module_project.reports.glob("qagent-report-*.json")).read_bytes())["summary"]

    assert [case.is_skipped for case in suite] == [True] * 3
    assert "Total: NaN" in list(suite)[-1].result[0].message
    assert (summary["exploration"]["headline"], summary["issues"]) == ("2 findings", 2)
    assert "⚠️ 2 findings: exploration of" in explored.summary
    assert ("Total: NaN" in explored.summary, "passed" in explored.summary.lower()) == (True, False)


def test_a_finding_that_gates_is_red_everywhere(project, server, browser):
    server.page("/broken", f"{HEAD}<h1>Oops</h1>", status=500)
    project.write([], reporters=REPORTERS)
    project.install_playwright_test()

    in_actions = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
    result = project.run("explore", "--scope", "/broken", env=in_actions)

    assert (result.exit_code, "::error title=server-error-" in result.output) == (1, True)
    assert "❌ 1 finding: exploration of" in read(project, "summary.md")
    [suite] = JUnitXml.fromfile(str(project.reports / "junit.xml"))
    assert (suite.failures, "[[ATTACHMENT|qagent-explore/screenshots/" in list(suite)[-1].system_out) == (1, True)
    expect(report_of(browser, project).locator("header.failed .verdict")).to_have_text("1 finding")


def test_a_short_secret_in_an_address_is_not_reported(project, server):
    server.page(
        "/", f"{HEAD}<h1>Home</h1><p>Total: NaN</p><script>history.replaceState(null, '', '?pin=k9x2')</script>"
    )
    project.write([], auth={"member": {"username": "ada", "password": "k9x2"}})
    project.install_playwright_test()

    project.run("explore", "--role", "", "--steps", "1")

    report = read(project, "qagent-explore/report.md")
    assert ("pin=" in report, "k9x2" in report + read(project, "qagent-explore/report.html")) == (True, False)


def test_a_narrower_run_keeps_the_findings_that_it_did_not_try(again, browser):
    result = again.run("explore", "--scope", "/quiet", "--steps", "1")

    assert (result.exit_code, "2 known and not tried in this run" in result.output) == (0, True)
    known = read(again, "qagent-explore/report.md").partition(f"## {UNTRIED}")[2]
    assert all(part in known for part in ("Total: NaN", "last seen", "[Reproduction]", "[screenshot]"))
    page = report_of(browser, again)
    expect(page.locator("header.caution .verdict")).to_have_text("2 known findings not tried")
    expect(page.get_by_role("region", name=UNTRIED).locator(".flow")).to_have_count(2)
    # A CI job that only explores finds the reporters' files in their usual places.
    assert {"junit.xml", "report.html"} <= {path.name for path in again.reports.iterdir()}


def test_a_run_that_explores_nothing_replaces_the_last_report(again, server):
    add_login(server, {"ada": "the-right-one"})
    again.write([], app={"url": server.url}, auth=AUTH, reporters=REPORTERS)

    result = again.run("explore")

    assert (result.exit_code, result.output.count("could not log in")) == (2, 1)
    for name in ("report.md", "report.html"):
        report = read(again, f"qagent-explore/{name}")
        assert all(part in report for part in ("Nothing was explored", "could not log in", UNTRIED))
        assert "wrong_one" not in report.replace("\\", "")
    assert JUnitXml.fromfile(str(again.reports / "junit.xml")).errors == 1


def test_ctrl_c_prints_no_traceback_and_still_reports(project, server, browser):
    reached, over = threading.Event(), threading.Event()
    server.page("/", f"{HEAD}<h1>Home</h1><p>Total: NaN</p><a href=/slow>Slow</a>")
    server.handle("/slow", lambda _: reached.set() or (over.wait(60) and "<h1>Slow</h1>") or "")
    project.write([])
    project.install_playwright_test()

    def as_at_a_terminal():
        os.setsid()
        # A shell has its background jobs ignore an interrupt, and their children inherit that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*QAGENT, "explore"], cwd=project.folder, preexec_fn=as_at_a_terminal, **streams) as process:
        assert reached.wait(120)
        os.killpg(process.pid, signal.SIGINT)
        output, complaints = process.communicate()
        over.set()

    assert (process.returncode, complaints) == (0, "")
    assert "It was stopped before its end." in output
    assert "It was stopped before its end." in read(project, "qagent-explore/report.md")
    expect(report_of(browser, project).locator(".verdict")).to_have_text("1 finding, stopped early")


def test_remarks_are_told_apart_and_lessons_are_staged(again, browser, monkeypatch):
    picture = next(again.folder.glob("qagent-explore/screenshots/*.png")).read_bytes()
    remark = Remark('The <i>label</i> "Pasword" is misspelt, beside wrong_one*x', "/quiet", "sign-up")
    lesson = Proposal(id="1a2b", type="new-flow", flow="lesson", diff=Diff(None, flow("lesson", shown("Home"))))

    async def as_a_model(finding_store, _):
        finding_store.results.remarks[remark.id] = remark, picture
        finding_store.results.lessons.append(lesson)

    monkeypatch.setattr(runner, "explore_freely", as_a_model)
    again.write([], auth=AUTH)
    config, outcomes = load_config(again.config_path), []
    exploring = runner.explore(config, runner.Brief(role=""), Options(Resolvers(config)), outcomes.append)
    # This thread's loop is the test's own browser's.
    thread = threading.Thread(target=asyncio.run, args=(exploring,))
    thread.start()
    thread.join()

    [outcome] = outcomes
    assert (outcome.run.exit_code, staged(config)) == (0, [lesson])
    assert "Lessons proposed: 1. Remarks by a model: 1." in outcome.account.verdict.summary
    remarks = outcome.report.read_text(encoding="utf-8").partition("## Remarks by a model")[2]
    assert all(part in remarks for part in ("a model's opinion", "Pasword", f"(screenshots/{remark.id}.png)"))
    assert "wrong" not in remarks
    assert (config.explore_folder / f"screenshots/{remark.id}.png").read_bytes() == picture
    shown_apart = report_of(browser, again).get_by_role("region", name="Remarks by a model")
    expect(shown_apart).to_contain_text('The <i>label</i> "Pasword"')
    expect(shown_apart).not_to_contain_text("wrong_one")
    expect(shown_apart.get_by_role("img")).to_be_visible()
