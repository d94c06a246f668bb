"""The JUnit file and GitHub's summary and annotations, read as the services read them."""

import html
import io
import json
import re
from urllib.parse import unquote

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from rich.console import Console
from support import flow, go, shown

from qagent.config.load import load_config
from qagent.core.events import Notice
from qagent.core.run import Attempt, FlowResult, Run, Shard, StepResult
from qagent.report.console import ConsoleReporter
from qagent.report.publish import publish

MARKUP = "</pre><img src=x> **bold** [a](https://a.example) `c` ]]> &amp;"
MEBIBYTE = 1024 * 1024


@pytest.fixture
def summary(tmp_path, monkeypatch):
    """Also makes this a job of GitHub Actions, whose checkout holds the project's folder."""
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def report(project, kind, results, written=(), settings=None, **facts):
    project.write(list(written), reporters=[{"type": kind}], **settings or {})
    run = Run(app="Shop", url=project.url, started_at="2026-01-02T03:04:05", flows=results, **facts)
    return [outcome.line for outcome in publish(load_config(project.config_path), run)]


def failed(name, seen="$24", step="s1", intent="verify the total", screenshot=None, **keys):
    problem = StepResult(step, intent, "failed", expected="$25", seen=seen, screenshot=screenshot)
    return FlowResult(name, name, status="failed", steps=[problem], **keys)


def read_junit(project):
    [suite] = JUnitXml.fromfile(str(project.reports / "junit.xml"))
    return suite, {case.name: case for case in suite}


def commands(output):
    """What the runner would obey: the level, the properties and the message."""
    assert "##[" not in output
    found = re.findall(r"^\s*::([\w-]+) ?(.*?)::(.*)$", output, re.MULTILINE)
    return [
        (level, {key: unquote(value) for key, value in re.findall("([^=,]+)=([^,]*)", properties)}, unquote(message))
        for level, properties, message in found
    ]


def annotated_line(project, properties):
    return (project.folder.parent / properties["file"]).read_text().split("\n")[int(properties["line"]) - 1].strip()


def test_junit_tells_failures_from_errors_and_from_what_does_not_gate(project):
    tries = [Attempt("failed", observation="step 1: slow"), Attempt("passed")]
    results = [
        FlowResult("1", "flaky", status="passed", flaky=True, attempts=tries, duration=1.5),
        failed("broken"),
        FlowResult("2", "down", status="error", observation="no answer"),
        FlowResult("3", "child", observation="its parent did not pass"),
        failed("known", quarantine="bug 7"),
        failed("guessed", advisory=True),
    ]
    report(project, "junit", results, errors=["the after hook failed"])
    suite, cases = read_junit(project)
    assert {name: [type(one).__name__ for one in case.result] for name, case in cases.items()} == {
        "flaky": [],
        "broken": ["Failure"],
        "down": ["Error"],
        "child": ["Skipped"],
        "known": ["Skipped"],
        "guessed": ["Skipped"],
        "Run error 1": ["Error"],
    }
    assert (suite.tests, suite.failures, suite.errors, suite.skipped, cases["flaky"].time) == (7, 1, 2, 3, 1.5)
    assert cases["broken"].result[0].text == "Step 1: verify the total\nExpected: $25\nSeen: $24"
    assert "bug 7" in cases["known"].result[0].message
    assert "Flaky: 1 of 2 attempts passed\nAttempt 1, step 1: slow" in cases["flaky"].system_out


@pytest.mark.parametrize(("unaffected", "errors"), [(False, 1), (True, 0)])
def test_junit_is_not_green_when_nothing_was_tested(project, unaffected, errors):
    report(project, "junit", [], unaffected=unaffected)
    assert read_junit(project)[0].errors == errors


def test_junit_keeps_page_text_and_attaches_only_its_own_screenshots(project, monkeypatch):
    monkeypatch.setenv("CI_PROJECT_DIR", str(project.folder.parent))
    project.reports.mkdir()
    for path in (project.reports / "a.png", project.folder / "b.png"):
        path.write_bytes(b"\x89PNG\r\n\x1a\n")
    own = failed(MARKUP, f"{MARKUP}\x00\x1b", intent="[[ATTACHMENT|.env]]", screenshot="qagent-reports/a.png")
    report(project, "junit", [own, failed("foreign", screenshot="b.png")])
    assert f"Seen: {MARKUP}" in read_junit(project)[1][MARKUP].result[0].text
    attached = re.findall(r"\[\[ATTACHMENT\|(.*?)]]", (project.reports / "junit.xml").read_text())
    assert attached == [f"{project.folder.name}/qagent-reports/a.png"]


@pytest.mark.parametrize(
    ("step", "intent", "line"),
    [
        ("s1", "navigate /first", '{"action": "navigate", "target": "/first"},'),
        ("s4", "navigate /c", '{"use": "outer"},'),
        ("s5", "navigate /last", '{"action": "navigate", "target": "/last"}'),
        ("s2", "navigate /last", '{"action": "navigate", "target": "/last"}'),
        ("a1", "after: navigate /tidy", '{"action": "navigate", "target": "/tidy"}'),
        ("s9", "a step that the flow no longer has", '{"name": "far", "steps": ['),
    ],
    ids=["first", "in a block", "after a block", "stale script", "after step", "unknown step"],
)
def test_an_annotation_is_on_the_steps_line(project, summary, capsys, step, intent, line):
    first, use, last, tidy = map(json.dumps, [go("/first"), {"use": "outer"}, go("/last"), go("/tidy")])
    text = f'{{"flows": [\n{{"name": "far", "steps": [\n{first},\n{use},\n{last}\n], "after": [\n{tidy}\n]}}]}}'
    (project.folder / "a, b.flows.json").write_text(text, newline="\r\n")
    blocks = {"outer": [go("/a"), {"use": "inner"}], "inner": [go("/b"), go("/c")]}
    (project.folder / "blocks.flows.json").write_text(json.dumps({"blocks": blocks}))
    result = failed("far", step=step, intent=intent)
    report(project, "github", [result], [flow("near", go("/"))], {"include": ["*.flows.json"]})
    [(level, properties, _)] = commands(capsys.readouterr().out)
    assert (level, properties["file"]) == ("error", f"{project.folder.name}/a, b.flows.json")
    assert annotated_line(project, properties) == line


def test_annotations_are_escaped_and_excused_flows_only_warn(project, summary, capsys):
    name = "a::b,line=9 %0A"
    down = [FlowResult("d", f"down{number}", status="error", observation="no answer") for number in range(200)]
    results = [failed(name, "100%25\n::add-mask::x ##[error]y"), failed("known", quarantine="bug"), *down]
    report(project, "github", results, errors=["the after hook failed"])
    found = commands(capsys.readouterr().out)
    assert [(level, properties) for level, properties, _ in found] == [
        ("error", {"title": "QAgent"}),
        ("error", {"title": "200 flows could not be tested: down0, down1, down2 and 197 more"}),
        ("error", {"title": name}),
        ("warning", {"title": "known"}),
    ]
    assert "Expected: $25\nSeen: 100%25 ::add-mask::x" in found[2][2]


def test_the_summary_is_appended_and_page_text_stays_text(project, summary):
    summary.write_text("Earlier")
    report(project, "github", [failed(MARKUP, f"\n\n{MARKUP}")], warnings=[f"\n\n{MARKUP}"], branch=MARKUP)
    page = MarkdownIt().render(summary.read_text())
    assert page.startswith("<p>Earlier</p>")
    assert set(re.findall(r"<(\w+)", page)) == {"p", "h2", "h4", "pre"}
    assert html.unescape(page).count(MARKUP) == 4


def test_the_summary_keeps_to_the_room_that_is_left(project, summary):
    summary.write_text("x" * (MEBIBYTE // 2))
    report(project, "github", [failed(f"flow{number}", f"{number}" + "語" * 2000) for number in range(500)])
    assert MEBIBYTE - 5000 < summary.stat().st_size <= MEBIBYTE
    assert f"Left out: {500 - summary.read_text().count('✗ flow')} more" in summary.read_text()


@pytest.mark.parametrize("where", ["shard", "elsewhere"])
def test_github_is_told_nothing_by_a_shard_or_outside_actions(project, summary, capsys, monkeypatch, where):
    if where == "elsewhere":
        monkeypatch.delenv("GITHUB_ACTIONS")
    lines = report(project, "github", [failed("a")], shard=Shard(1, 2) if where == "shard" else None)
    assert (capsys.readouterr().out, summary.exists(), "Warning" in "".join(lines)) == ("", False, False)


@pytest.mark.parametrize("coloured", [False, True])
def test_the_console_prints_no_command(summary, coloured):
    output = io.StringIO()
    reporter = ConsoleReporter(Console(file=output, force_terminal=coloured, color_system=None, width=20), "qagent")
    for text in ("::error::a", "a\n \t::error::b", "a\r::error::c", "d ###[error]e", "x" * 19 + " ::error::f"):
        reporter(Notice(text))
    assert commands(output.getvalue()) == []
    assert output.getvalue().count("error") == 5


def test_the_command_writes_both_although_a_reporter_fails(project, server, summary):
    server.page("/cart", "<h1>Cart ##[error]from the page</h1>")
    (project.folder / "taken").write_text("")
    project.write(
        [flow("home", shown("Home")), flow("cart", go("/cart"), "verify 'Total' is shown")],
        reporters=[{"type": "junit", "path": "taken/junit.xml"}, {"type": "junit"}, {"type": "github"}],
    )
    result = project.run("test")
    assert result.exit_code == 1
    [(level, properties, message)] = commands(result.output)
    assert (level, annotated_line(project, properties)) == ("error", "\"verify 'Total' is shown\"")
    assert "from the page" in message
    assert "1 passed, 1 failed" in summary.read_text()
    suite, cases = read_junit(project)
    assert (suite.tests, suite.failures) == (2, 1)
    assert "[[ATTACHMENT|" in cases["cart"].system_out
    assert "Warning: the junit reporter failed: Cannot write" in result.output
