import base64
import random

import pytest
from playwright.sync_api import expect, sync_playwright
from support import flow, go, shown

from qagent.browser.connect.find import find_browser
from qagent.config.load import load_config
from qagent.config.model import ReporterSettings
from qagent.core.run import Attempt, FlowResult, Heal, Run, StepResult
from qagent.report.history import histories
from qagent.report.html_page import SCREENSHOT_BUDGET, TRACE_BUDGET, report
from qagent.report.runs import save_run

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def result(name, status="passed", step=None, **keys):
    return FlowResult(name, name, status=status, steps=[StepResult("s1", "look", status, **step or {})], **keys)


def run_of(*flows, day=28, **keys):
    usual = {"app": "Shop", "url": "http://127.0.0.1", "started_at": f"2026-01-{day:02}T10:00:00+00:00"}
    return Run(flows=list(flows), **usual | keys)


MIXED = run_of(
    result("search"),
    result("excused", "failed", quarantine="known bug"),
    result("offline", "error"),
    result("cart", "failed", {"expected": "a total of 24", "seen": "a total of 29"}),
    result("wobbly", flaky=True, attempts=[Attempt("failed", observation="too late"), Attempt("passed")]),
)


@pytest.fixture(scope="module")
def browser():
    path = find_browser()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page then asks for anything, or logs an error."""
    pages, trouble = [], []

    def visit(path, **options):
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda one: one.url == path.as_uri() or trouble.append(one.url))
        page.on("console", lambda one: one.type == "error" and trouble.append(one.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def write(project):
    project.write([flow("home", go("/"))])
    project.reports.mkdir()
    return lambda run: report(run, ReporterSettings("html"), load_config(project.config_path))


def names(page):
    return page.locator(".flow:not([hidden]) .name").all_text_contents()


def test_a_real_failure_is_shown_with_its_evidence_even_when_the_file_is_moved(project, server, visit):
    server.page("/cart", "<h1>Empty</h1><script>console.error('no prices')</script>")
    flows = [flow("home", go("/"), shown("Home")), flow("cart", go("/cart"), shown("Teapot"))]
    project.write(flows, inference=False, reporters=[{"type": "html"}])
    done = project.run("test")
    assert done.statuses == {"home": "passed", "cart": "failed"}
    trace = (project.folder / done.flow("cart")["trace"]).read_bytes()
    moved = (project.reports / "report.html").rename(project.folder / "moved.html")
    project.reports.rename(project.folder / "gone")

    page = visit(moved)
    expect(page.locator("header")).to_contain_text("1 passed, 1 failed")
    assert names(page) == ["cart", "home"]
    assert page.locator(".evidence").all_inner_texts() == [done.problem("cart")[key] for key in ("expected", "seen")]
    expect(page.locator(".step.issue")).to_contain_text("no prices")
    page.locator(".shot").press("Enter")
    expect(page.locator("dialog[open] img")).not_to_have_js_property("naturalWidth", 0)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    with page.expect_download() as download:
        page.get_by_text("Download the trace").click()
    assert download.value.path().read_bytes() == trace


def test_what_gates_comes_first_and_filters_combine(write, visit):
    page = visit(write(MIXED))
    assert names(page) == ["cart", "offline", "excused", "wobbly", "search"]
    page.get_by_role("button", name="Flaky 1").click()
    assert names(page) == ["wobbly"]
    page.get_by_role("button", name="Failed 2").click()
    assert names(page) == ["cart", "excused"]
    page.get_by_role("searchbox").fill("KNOWN bug")
    assert names(page) == ["excused"]
    page.get_by_role("searchbox").fill("wobbly")
    expect(page.get_by_role("status")).to_contain_text("No flow matches")


def test_the_keyboard_moves_opens_filters_and_clears(write, visit):
    page = visit(write(MIXED))
    focused = page.locator("summary:focus-visible .name")
    page.keyboard.type("jjjk")
    expect(focused).to_have_text("offline")
    page.keyboard.type("/wobbly\n")
    expect(focused).to_have_text("wobbly")
    expect(page.get_by_text("too late")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.get_by_text("too late")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("too late")).to_be_hidden()
    assert names(page) == ["wobbly"]
    page.keyboard.press("Escape")
    assert len(names(page)) == 5


def test_the_theme_follows_the_system_until_it_is_switched(write, visit):
    page = visit(write(MIXED), color_scheme="dark")
    expect(page.locator(".flow").first).to_have_css("background-color", "rgb(24, 28, 35)")
    page.get_by_role("button", name="Light theme").click()
    page.reload()
    expect(page.locator(".flow").first).to_have_css("background-color", "rgb(255, 255, 255)")


def test_it_can_be_read_without_scripts(write, visit):
    page = visit(write(MIXED), java_script_enabled=False)
    expect(page.get_by_role("searchbox")).to_be_hidden()
    page.get_by_text("wobbly").click()
    expect(page.get_by_text("1 of 2 attempts passed")).to_be_visible()


def test_page_text_stays_text_and_fits_a_phone(write, visit):
    text = "\"'></script><u>bold</u>{{7*7}}" + "w" * 200
    step = dict.fromkeys(("expected", "seen", "interpreted", "screenshot"), text) | {"heals": [Heal(text, text, text)]}
    one = result(text, "failed", step, **dict.fromkeys(("role", "reasoning", "quarantine", "trace"), text))
    one.steps.append(StepResult("s1.1", text, "issue", "observed", text + "\x1b\ud800"))
    run = run_of(one, app=text, branch=text, commit=text, warnings=[text], errors=[text], ci_url="javascript:void 0")
    page = visit(write(run), viewport={"width": 360, "height": 700})
    assert page.locator("u, a").count() == 0
    for place in ("h1", ".name", ".evidence", "del", "ins", "samp", ".notice", "dt:text('Planned') + dd"):
        expect(page.locator(place).first).to_contain_text(text)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_run_without_flows_says_so_and_links_to_ci(write, visit):
    page = visit(write(run_of(ci_url="https://ci.example/1?a=1&b=2")))
    expect(page.locator("h1")).to_contain_text("Not fully tested")
    expect(page.get_by_role("link")).to_have_attribute("href", "https://ci.example/1?a=1&b=2")


def test_only_pictures_in_the_reports_folder_are_embedded(project, write):
    (project.folder / "private.png").write_bytes(PNG)
    (project.reports / "link.png").symlink_to(project.folder / "private.png")
    (project.reports / "notes.png").write_text("words")
    inside = [f"qagent-reports/{name}" for name in ("../private.png", "link.png", "notes.png", "gone.png", "\0")]
    paths = [str(project.folder / "private.png"), *inside]
    page = write(run_of(*(result(path, "failed", {"screenshot": path}) for path in paths))).read_text("utf-8")
    assert ";base64," not in page
    assert page.count("outside the reports folder") == 3
    assert page.count("not embedded") == 6


def test_a_large_run_keeps_to_its_budget_and_says_what_it_left_out(project, write, visit):
    trace = b"PK" + random.Random(0).randbytes(3_000_000)
    (project.reports / "trace.zip").write_bytes(trace)
    (project.reports / "shot.png").write_bytes(PNG.ljust(60_000, b"\0"))
    step = {"screenshot": "qagent-reports/shot.png"}
    passed = [result(f"good-{number}", step=step) for number in range(500)]
    failed = [result(f"bad-{number}", "failed", step, trace="qagent-reports/trace.zip") for number in range(500)]
    path = write(run_of(*passed, *failed))
    assert path.stat().st_size < SCREENSHOT_BUDGET + TRACE_BUDGET + 2_000_000

    page = visit(path)
    expect(page.locator(".notice")).to_contain_text(["750 screenshots", "498 traces"])
    assert page.locator(".flow.failed .shot").count() == 250
    with page.expect_download() as download:
        page.locator("a[download]").first.click()
    assert download.value.path().read_bytes() == trace
    page.locator("#search").fill("bad-499")
    expect(page.locator(".flow:not([hidden])")).to_contain_text("playwright show-trace qagent-reports/trace.zip")


def test_the_strip_holds_the_last_ten_results_with_marks(project, write, visit):
    for day in range(1, 13):
        flows = result("slow", duration=2), result("unsteady", "failed" if day % 2 else "passed")
        save_run(project.reports, run_of(*flows, day=day))
    page = visit(write(run_of(result("slow", duration=6), result("unsteady"), result("new"))))
    assert page.locator(".caution").all_text_contents() == ["slower", "flaky"]
    strips = page.locator(".history").evaluate_all("all => all.map(one => [...one.children].map(i => i.className[0]))")
    assert ["".join(strip) for strip in strips] == ["pppppppppp", "pfpfpfpfpp"]


@pytest.mark.parametrize(
    ("earlier", "now", "keys", "usual"),
    [
        ([2, 2, 2], 4, {}, 2),
        ([2, 2], 4, {}, None),
        ([0.2, 0.2, 0.2], 0.9, {}, None),
        ([20, 20, 20], 25, {}, None),
        ([2, 2, 5], 4, {}, None),
        ([2, 2, 2], 4, {"mode": "live"}, None),
        ([2, 2, 2], 4, {"status": "failed"}, None),
    ],
)
def test_slower_needs_a_clear_difference(tmp_path, earlier, now, keys, usual):
    for day, duration in enumerate(earlier, 1):
        save_run(tmp_path, run_of(result("one", duration=duration), day=day))
    assert histories(tmp_path, run_of(result("one", duration=now, **keys)))["one"].slower_than == usual


def test_a_second_bug_after_a_fix_is_not_flaky(tmp_path):
    for day, status in enumerate(["passed", "failed", "failed", "passed", "error"], 1):
        save_run(tmp_path, run_of(result("one", status), day=day))
    assert not histories(tmp_path, run_of(result("one", "failed")))["one"].flaky
