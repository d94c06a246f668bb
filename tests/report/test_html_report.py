import base64
import random
import shlex

import pytest
from playwright.sync_api import expect, sync_playwright
from support import Reply, click, flow, go, shown

from qagent.browser.connect.find import find_browser
from qagent.config.load import load_config
from qagent.config.model import ReporterSettings
from qagent.core.run import Attempt, FlowResult, Heal, Pictures, Run, StepResult
from qagent.report.history import histories
from qagent.report.html_page import SCREENSHOT_BUDGET, TRACE_BUDGET, VIDEO_BUDGET, report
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

    def visit(path, fragment="", **options):
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda one: one.url.startswith((path.as_uri(), "data:")) or trouble.append(one.url))
        page.on("console", lambda one: one.type == "error" and trouble.append(one.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri() + fragment)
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
    page.get_by_role("button", name="Failed 1").click()
    assert names(page) == ["cart"]
    page.get_by_role("searchbox").fill("KNOWN bug")
    assert names(page) == []
    page.get_by_role("button", name="In quarantine 1").click()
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
    page.get_by_text("wobbly", exact=True).click()
    expect(page.get_by_text("1 of 2 attempts passed")).to_be_visible()


def test_page_text_stays_text_and_fits_a_phone(write, visit):
    text = "\"'></script><u>bold</u>{{7*7}}" + "w" * 200
    step = dict.fromkeys(("expected", "seen", "interpreted", "screenshot"), text) | {"heals": [Heal(text, text, text)]}
    one = result(text, "failed", step, **dict.fromkeys(("role", "reasoning", "quarantine", "trace"), text))
    one.steps.append(StepResult("s1.1", text, "issue", "observed", text + "\x1b\ud800"))
    run = run_of(one, app=text, branch=text, commit=text, warnings=[text], errors=[text], ci_url="javascript:void 0")
    page = visit(write(run), viewport={"width": 360, "height": 700})
    assert page.locator("u, a:not(.permalink)").count() == 0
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


FAILED, PASSED = Attempt("failed"), Attempt("passed")
OUTCOMES = {
    "p": {},
    "f": {"status": "failed"},
    "e": {"status": "error"},
    "r": {"flaky": True, "attempts": [FAILED, PASSED]},
    "h": {"status": "failed", "attempts": [FAILED, PASSED, FAILED, PASSED]},
}
COUNT_MARK_PIXELS = """async (image) => {
  image.loading = 'eager';
  await image.decode();
  const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
  pen.drawImage(image, 0, 0);
  const pixels = new Uint32Array(pen.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data.buffer);
  return [0xff7e00e6, 0xff00ff00].map((colour) => pixels.filter((one) => one === colour).length);
}"""


def card(page, name):
    return page.locator(".flow", has=page.locator(".name").get_by_text(name, exact=True))


def commands(place):
    return place.locator(".command code").all_text_contents()


@pytest.mark.parametrize(
    ("letters", "flaky", "new"),
    [
        ("h", True, False),
        ("fffh", True, False),
        ("prp", True, False),
        ("pfpfpf", True, False),
        ("pfpfpfff", False, False),
        ("rfff", False, False),
        ("pfpfffp", False, False),
        ("ppf", False, True),
        ("pef", False, True),
        ("pff", False, False),
        ("f", False, False),
    ],
)
def test_what_is_flaky_and_what_is_a_new_failure(tmp_path, letters, flaky, new):
    *earlier, now = (run_of(result("one", **OUTCOMES[letter]), day=day) for day, letter in enumerate(letters, 1))
    for run in earlier:
        save_run(tmp_path, run)
    history = histories(tmp_path, now)["one"]
    assert (history.flaky, history.new_failure) == (flaky, new)


def test_history_is_of_one_branch_and_names_the_last_pass(project, write, visit):
    for day in range(1, 25):
        branch, status = ("main", "passed") if day % 2 else ("feature", "failed")
        old = result("old", "passed" if day == 1 else "failed")
        save_run(project.reports, run_of(result("one", status), old, day=day, branch=branch, commit=f"c{day}"))
    page = visit(write(run_of(result("one", "failed"), result("old", "failed"), branch="main")))
    assert page.locator(".tag").all_text_contents() == ["new failure"]
    expect(card(page, "one")).to_contain_text("New failure. Last passed at c23, 23 Jan 2026, 10:00 UTC")
    expect(card(page, "old")).to_contain_text("Failed 12 runs in a row. Last passed at c1, 01 Jan")


def test_the_counts_are_those_of_the_filters(write, visit):
    skipped = result("child", "skipped", attempts=[Attempt("skipped")] * 2)
    page = visit(write(run_of(*MIXED.flows, result("half", **OUTCOMES["h"]), skipped)))
    expect(page.locator(".counts")).to_contain_text(
        "2 passed, 1 of them flaky, 2 failed, 1 of them flaky, 1 could not be tested, 1 in quarantine, 1 skipped"
    )
    offered = ["All 7", "Failed 2", "Not tested 1", "In quarantine 1", "Skipped 1", "Passed 2", "Flaky 2"]
    assert page.locator("[data-filter]:visible").all_text_contents() == offered
    expect(page.locator(".shares .failed")).to_have_attribute("width", "2")
    expect(card(page, "child")).not_to_contain_text("attempts")


def test_the_commands_reach_the_same_config_and_app_and_can_be_copied(project, write, visit, monkeypatch):
    monkeypatch.chdir(project.folder)
    flows = result("it's $5", "failed"), result("fine"), result("guess", "failed", source="inferred")
    page = visit(write(run_of(*flows, url=project.url)), permissions=["clipboard-read", "clipboard-write"])
    assert commands(page) == [shlex.join(["qagent", "test", "--flow", "it's $5"]), "qagent studio"]
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == commands(page)[0]

    monkeypatch.chdir(project.folder.parent)
    page = visit(write(run_of(result("cart", "error"), url="http://127.0.0.1:1")))
    flags = ["--config", str(project.config_path.relative_to(project.folder.parent)), "--url", "http://127.0.0.1:1"]
    assert shlex.split(commands(page)[0]) == ["qagent", "test", *flags, "--flow", "cart"]


def test_a_heal_or_a_baseline_that_waits_says_how_to_accept_it(project, write, visit, monkeypatch):
    monkeypatch.chdir(project.folder)
    (project.reports / "a.png").write_bytes(PNG)
    used, unused = ({"heals": [Heal("a", "b", "alike", used=used)]} for used in (True, False))
    picture = result("look", "failed", {"pictures": Pictures("base.png", *["qagent-reports/a.png"] * 3)})
    flows = result("mended", step=used), result("fell", "failed", used), result("lost", "failed", unused), picture
    page = visit(write(run_of(*flows, url=project.url)))
    assert commands(card(page, "lost"))[0] == "qagent test --flow lost --heal"
    page.get_by_role("button", name="To accept 2").click()
    assert names(page) == ["look", "mended"]
    for name in names(page):
        expect(card(page, name)).to_contain_text("waits to be accepted")
        assert commands(card(page, name))[0] == "qagent test --apply-proposals"
    assert page.locator("figure:has(img) figcaption").all_text_contents() == ["Expected", "Seen", "Difference"]
    assert len({figure.bounding_box()["y"] for figure in page.locator("figure").all()}) == 1


def test_a_link_opens_its_flow_and_a_reload_keeps_the_filters(write, visit):
    name = "支払い & 50% #2"
    path = write(run_of(*(result(f"bad-{number}", "failed") for number in range(30)), result(name)))
    page = visit(path)
    link = card(page, name).locator(".permalink").get_attribute("href")
    expect(card(visit(path, link), name).locator(".steps")).to_be_in_viewport()
    page.get_by_role("button", name="Failed 30").click()
    page.get_by_role("searchbox").fill("bad-29")
    page.reload()
    assert names(page) == ["bad-29"]
    expect(page.get_by_role("button", name="Failed 30")).to_have_attribute("aria-pressed", "true")
    page.goto(path.as_uri() + link)
    expect(card(page, name).locator(".steps")).to_be_in_viewport()


def test_a_search_skips_numbers_and_labels_and_puts_the_exact_name_first(write, visit):
    timed = result("order 7", "failed", {"duration": 1.1}, duration=1.1)
    flows = timed, result("other", "failed", {"seen": "order 1"}), result("order 12", "failed"), result("order 1")
    page = visit(write(run_of(*flows)))
    before = names(page)
    for query, found in {"Order 1": ["order 1", "order 12", "other"], "studio": [], "": before}.items():
        page.get_by_role("searchbox").fill(query)
        assert names(page) == found


def test_a_video_over_the_budget_is_named_by_its_path(project, write):
    (project.reports / "long.mp4").write_bytes(b"\0\0\0 ftyp".ljust(VIDEO_BUDGET))
    page = write(run_of(result("one", "failed", video="qagent-reports/long.mp4"))).read_text("utf-8")
    assert "qagent-reports/long.mp4 (not embedded: it is over the size budget)" in page


def test_the_screenshot_shows_and_marks_what_a_step_was_about_and_the_video_plays(project, server, visit):
    far = '<h1>Shop</h1><div style="height: 3000px"></div>{}'.format
    green = '<div style="background: #0f0">{}</div>'.format
    bill = "<table><tr><th>Item<th>Price<tr><td>Teapot<td>$24.00<tr><td>Cup<td>$0.00{}</table>".format
    total = '<tr style="height: 3000px"><td>Tax<td>$0.00<tr style="background: #0f0"><td>Total<td>{}'.format
    pages = {
        "row": ('verify the row for "Total" shows "$24.00"', bill(total("$24.00")), bill(total("$29.00"))),
        "near": (shown("Total: 24 coins"), "<p>Total: 24 coins", green("<p>Total: 29 coins")),
        "present": ('verify "Sold out" is not shown', "<p>In stock", green("<p>Sold out")),
        "disabled": (click("Pay"), "<button>Pay</button>", green("<button disabled>Pay</button>")),
    }
    flows = [flow(name, go(f"/{name}"), step, shown("Shop")) for name, (step, *_) in pages.items()]
    project.write(flows, inference=False, reporters=[{"type": "html"}])
    for name, (_, good, _) in pages.items():
        server.page(f"/{name}", far(good))
    assert project.run("compile").exit_code == 0
    for name, (*_, bad) in pages.items():
        server.page(f"/{name}", far(bad))
    assert project.run("test", "--video").statuses == dict.fromkeys(pages, "failed")

    page = visit(project.reports / "report.html")
    for name in pages:
        marked, place = card(page, name).locator(".shot img").evaluate(COUNT_MARK_PIXELS)
        assert marked > 100 and place > 100, name
    video = page.locator("video").first
    video.evaluate("video => { video.muted = true; return video.play() }")
    expect(video).not_to_have_js_property("currentTime", 0)


def test_a_flaky_flow_shows_its_failed_attempts_with_a_trace_for_each(project, server, visit):
    answers = ["Not yet", "Not yet"]
    server.handle("/late", lambda _: Reply(f"<h1>{answers.pop() if answers else 'Ready'}</h1>"))
    flows = [flow("late", go("/late"), shown("Ready"))]
    project.write(flows, inference=False, execution={"retries": 2}, reporters=[{"type": "html"}])
    assert project.run("test").flow("late")["flaky"]
    page = visit(project.reports / "report.html", "#flow=late")
    for number in (1, 2):
        expect(page.get_by_alt_text(f"Screenshot of attempt {number}")).to_be_visible()
        expect(page.get_by_role("link", name=f"Download the trace of attempt {number}")).to_be_visible()


def test_a_long_url_and_japanese_are_quoted_and_no_part_of_a_secret_is(project, server, visit):
    secret, path = "tide-table-9 opens gates", "/orders/" + "a1" * 200
    sentence = "ご注文を承りました。" * 15
    server.page(path, "<h1>Order</h1>")
    server.page("/ja", f"<p>{sentence}失敗{secret}</p>")
    flows = [
        flow("url", go(path), f'verify the URL is "{path}/paid"'),
        flow("japanese", go("/ja"), shown(f"{sentence}成功")),
    ]
    project.write(flows, inference=False, auth={"user": {"username": "ada", "password": "secret:GATE"}})
    done = project.run("test", env={"GATE": secret})
    project.run("report", "html")
    page = visit(project.reports / "report.html")
    expect(card(page, "url").locator(".evidence")).to_contain_text([f"{path}/paid", path])
    expect(card(page, "japanese").locator(".evidence")).to_contain_text([f"{sentence}成功", f"{sentence}失敗["])
    assert "tide" not in done.output + page.locator("main").text_content()
