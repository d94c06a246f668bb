"""`qagent prove`, retries, and the cause of a failure."""

import json
import re

import pytest
from rich.console import Console
from support import click, flow, go, redirect, shown

from qagent.core.errors import ElementNotFound, EnvironmentFault, Hindered, StepError
from qagent.core.events import FlowFinished
from qagent.core.run import FlowResult, Heal, StepResult
from qagent.report.console import ConsoleReporter
from qagent.run.cause import cause_of, first_cause
from qagent.run.retries import outcome


def test_prove_exposes_a_weak_flow_and_clears_it_with_the_suggested_check(project, server):
    saved = []

    def home(_):
        said = f"<p>{saved.pop()}</p>" if saved else ""
        return f"<h1>Notes</h1>{said}<form method=post action=/save><button>Save</button></form>"

    server.handle("/", home)
    server.handle("/save", lambda _: saved.append("Note stored") or redirect("/"), method="POST")
    steps = [go("/"), click("Save"), shown("Notes")]
    project.write([flow("save", *steps)])
    assert project.run("compile").exit_code == 0
    weak = project.run("prove", "--min", "80")
    assert weak.exit_code == 1
    assert "POST /save swallowed" in weak.output and 'click "Save" left out' in weak.output
    assert "(1 of 3 mutations caught)" in weak.output

    place, check = re.search(r"after step (\d), add (.*)", weak.output).groups()
    steps.insert(int(place), json.loads(check))
    project.write([flow("save", *steps), flow("new", shown("Notes"))])
    assert project.run("compile", "save").exit_code == 0
    strong = project.run("prove", "--min", "100")
    assert "Score: 100% (3 of 3" in strong.output
    assert strong.exit_code == 2 and "new cannot be proven" in strong.output
    assert not list(project.reports.rglob("*.png")) and not list(project.reports.rglob("*.zip"))


def test_a_pass_on_retry_is_flaky_and_a_steady_failure_has_its_cause(project, server):
    answers = iter(["Busy"])
    server.handle("/once", lambda _: f"<h1>{next(answers, 'Ready')}</h1>")
    flows = [flow("once", go("/once"), shown("Ready"), lock="x"), flow("never", shown("Ready"), lock="x")]
    project.write(flows, execution={"retries": 1})
    result = project.run("test", "--quiet")
    once, never = result.flow("once"), result.flow("never")
    assert (once["status"], once["flaky"], once["cause"]) == ("passed", True, "flaky")
    assert [attempt["status"] for attempt in once["attempts"]] == ["failed", "passed"]
    assert len({attempt["unique"] for attempt in once["attempts"]}) == 2
    assert (never["status"], never["flaky"], never["cause"], len(never["attempts"])) == ("failed", False, "app", 2)
    assert "once (flaky" in result.output and "the app misbehaved" in result.output


def ended(status, *steps, **keys):
    return FlowResult("flow-1", "f", status=status, steps=list(steps), **keys)


def issue(step, severity):
    return StepResult(f"{step}.1", "uncaught exception: x", "issue", "observed", severity=severity)


LOST = StepResult("s2", "click", "failed", expected="one element", lost=True)


NOT_FOUND = ElementNotFound("one element", "there is none")


@pytest.mark.parametrize(
    ("problem", "result", "cause"),
    [
        (NOT_FOUND, ended("failed", LOST), "page-changed"),
        (NOT_FOUND, ended("failed", issue("s1", "low"), LOST, issue("a1", "high")), "page-changed"),
        (NOT_FOUND, ended("failed", issue("s1", "medium"), LOST), "app"),
        (Hindered("to click it", "it is covered"), ended("failed", StepResult("s1", "click", "failed")), None),
        (EnvironmentFault("the hook failed"), ended("error"), "environment"),
        (StepError("its script is missing"), ended("error"), None),
    ],
)
def test_cause(problem, result, cause):
    result.cause = first_cause(problem)
    assert cause_of(result) == cause


def test_a_retry_that_is_cut_short_hides_no_failure():
    assert outcome([ended("failed"), ended("skipped"), ended("error")]).status == "failed"


@pytest.mark.parametrize(
    ("status", "used", "words"),
    [("passed", True, "Healed"), ("failed", True, "did not stand"), ("failed", False, "Run again with --heal")],
)
def test_heals_are_shown_even_when_quiet(capsys, status, used, words):
    step = StepResult("s1", "click", status, heals=[Heal("old", "new", "same place", used)])
    ConsoleReporter(Console(), "qagent test", quiet=True)(FlowFinished(ended(status, step)))
    output = capsys.readouterr().out
    assert words in output and "old → new (same place)" in output
