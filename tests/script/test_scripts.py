"""What `qagent test` does with a script that is stale, missing, damaged, edited or someone else's."""

import json
from pathlib import PureWindowsPath

import pytest
from support import flow, shown

from qagent.core.moves import Navigate, Shows
from qagent.core.script import ScriptStep

HOME = [ScriptStep("look", (Shows("Home"),))]
FOREIGN = """import { test, expect } from '@playwright/test';
test('%s', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByRole('heading')).toHaveText('Home');
});
"""


@pytest.fixture
def behind(project):
    """A project with a current script, a stale one, and none for the third flow."""
    current = flow("current", shown("Home"))
    project.write([current, flow("stale", shown("Before"))])
    project.store({"current": HOME, "stale": HOME})
    project.write([current, flow("stale", shown("Home")), flow("missing", shown("Home"), depends_on="current")])
    return project


def modes(result):
    return [one["mode"] for one in result.run["flows"]]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("where", ["no terminal", "a terminal in CI"])
def test_with_no_one_to_ask_stale_scripts_run_with_a_warning_and_nothing_is_rewritten(behind, where):
    files = behind.script_files()

    result = behind.run("test") if where == "no terminal" else behind.run_at_terminal("test", env={"CI": "true"})

    assert result.exit_code == 0, result
    assert modes(result) == ["script", "live", "live"]
    [warning] = result.run["warnings"]
    assert warning.startswith("stale: its script is stale")
    assert warning in result.output
    assert behind.script_files() == files


def test_strict_makes_an_error_of_stale_and_missing_scripts(behind):
    result = behind.run_at_terminal("test", "--strict")
    assert (result.exit_code, result.statuses) == (2, {"current": "passed", "stale": "error", "missing": "error"})


@pytest.mark.parametrize(
    ("typed", "expected_modes", "rewritten"),
    [("\n\n", ["script"] * 3, True), ("live\nlive\n", ["script", "live", "live"], False)],
    ids=["compile", "live"],
)
def test_a_terminal_is_asked_about_stale_and_missing_scripts(behind, typed, expected_modes, rewritten):
    files = behind.script_files()

    result = behind.run_at_terminal("test", typed=typed)

    assert result.exit_code == 0, result
    assert "Stale scripts: stale." in result.output
    assert "No script yet: missing." in result.output
    assert (modes(result), result.run["warnings"]) == (expected_modes, [])
    assert (behind.script_files() != files) == rewritten


def test_a_question_with_no_answer_is_exit_2(behind):
    result = behind.run_at_terminal("test")
    assert (result.exit_code, result.run) == (2, None), result


@pytest.mark.parametrize(("typed", "rewritten"), [("yes\n", True), ("", False)], ids=["yes", "no answer"])
def test_a_terminal_is_offered_to_recompile_a_failing_script(project, typed, rewritten):
    project.write([flow("home", shown("Home"))])
    project.store({"home": [ScriptStep("look", (Shows("Before"),))]})

    result = project.run_at_terminal("test", typed=typed)

    assert result.exit_code == 1, result
    assert ("has: 'Home'" in project.script_files()["home.spec.ts"]) == rewritten


def test_a_damaged_script_is_an_error_and_never_a_pass(project):
    names = ("cut short", "hollow", "newer")
    project.write([*(flow(name, shown("Home")) for name in names), flow("child", shown("Home"), depends_on="newer")])
    project.store(dict.fromkeys(names, HOME))
    (project.scripts / "cut short.script.json").write_text('{"format": 1, "fl')
    for name, change in (("hollow", {"steps": []}), ("newer", {"format": 99})):
        path = project.scripts / f"{name}.script.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | change))

    result = project.run("test")

    assert (result.exit_code, result.statuses) == (2, dict.fromkeys(names, "error") | {"child": "skipped"})
    assert "Upgrade QAgent" in result.flow("newer")["observation"]


def test_edited_and_foreign_specs_run_through_playwright_test(project, server):
    ours = ("edited", "skipped", "off the app", "root")
    flows = [flow(name, shown("Home"), tags=["chosen"]) for name in (*ours, "foreign (1)", "empty")]
    flows += [flow("child", shown("Home"), depends_on="root", tags=["chosen"])]
    flows += [flow("other child", shown("Home"), depends_on="root")]
    project.write(flows)
    project.store(
        dict.fromkeys((*ours, "child"), HOME)
        | {"off the app": [ScriptStep("leave", (Navigate(server.other_url),))]}
        | {"other child": [ScriptStep("open", (Navigate("/other"),))]}
    )
    # The specs follow the config as it is now, though nothing was compiled since.
    project.write(flows, browser={"headers": {"X-Stage": "preview"}})
    edit(project.scripts / "edited.spec.ts", "toMeet({ has: 'Home' })", "toShow('Goodbye')")
    edit(project.scripts / "skipped.spec.ts", "test('skipped'", "test.skip('skipped'")
    edit(project.scripts / "off the app.spec.ts", "await flow.finish();", "")
    edit(project.scripts / "root.spec.ts", "toMeet({ has: 'Home' })", "toShow('Home', {})")
    (project.scripts / "foreign (1).spec.ts").write_text(FOREIGN % "foreign (1)")
    (project.scripts / "empty.spec.ts").write_text("// To do.\n")
    project.install_playwright_test()
    files = project.script_files()

    result = project.run("test", "--tag", "chosen")

    assert result.exit_code == 1
    assert result.statuses == {
        "edited": "failed",
        "skipped": "error",
        "off the app": "error",
        "root": "passed",
        "foreign (1)": "passed",
        "empty": "error",
        "child": "passed",
    }, result
    assert "Goodbye" in result.problem("edited")["observation"]
    assert server.requests_to("/other") == []
    assert sum(request.headers["X-Stage"] == "preview" for request in server.requests_to("/")) > 3
    assert project.script_files() == files


def test_an_edited_spec_with_no_playwright_test_says_how_to_get_it(project):
    project.write([flow("home", shown("Home"))])
    project.store({"home": HOME})
    edit(project.scripts / "home.spec.ts", "await flow.finish();", "")

    result = project.run("test")

    assert (result.exit_code, result.statuses) == (2, {"home": "error"})
    assert "npm install" in result.output


@pytest.mark.no_browser
@pytest.mark.parametrize("name", ["con.txt", "Aux.login", "\U0001d49c" * 60], ids=["con", "aux", "long"])
def test_a_flows_files_have_names_that_every_system_takes(project, name):
    project.write([flow(name, shown("Home"))])
    project.store({name: HOME})
    [script] = project.scripts.glob("*.script.json")
    assert not PureWindowsPath(script.name).is_reserved()
    assert project.run("compile", "--check").exit_code == 0
