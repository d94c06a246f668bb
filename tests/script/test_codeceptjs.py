"""`qagent export codeceptjs`, and what it writes under the real CodeceptJS."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from support import ROOT, Result, add_login, click, fill, flow, go, shown, verify

from qagent.browser.connect.find import BROWSER_PATH_VARIABLE, find_browser
from qagent.core import moves as m
from qagent.core.files import RUNTIME
from qagent.core.script import SCRIPT_FORMAT, Script, ScriptStep
from qagent.script.codeceptjs.folder import FOLDER_NAME, PACKAGES
from qagent.script.codeceptjs.scenarios import render_scenario

MODULES = Path(sys.prefix, "codeceptjs/node_modules")
PASSWORD = "tern-and-gull-4471"
AWKWARD = "pay '`${1}` node_modules"
BILL = """<h1>Bill</h1><label>Payer <input id=payer></label><p id=state>Open</p>
<a href=/receipt target=_blank>Receipt</a>
<button onclick="state.textContent = `STATE by ${payer.value}`">Pay</button>"""
OWN_TEST = """
Feature('own');
Scenario('own steps', async ({ I }) => {
  await I.openSession();
  await I.startFlow('own', '');
  await I.amOnPage('/bill');
  await I.fillField('Payer', 'Bo');
  await I.click('Pay');
  await I.see('Paid by Bo');
  await I.closeSession();
});
"""
LOOK = [ScriptStep("look", (m.Shows("Home"),))]


def run_codeceptjs(project):
    assert MODULES.is_dir(), f"{MODULES} is missing: python3 bootstrap.py test"
    variables = {"QAGENT_APP_URL": project.url, BROWSER_PATH_VARIABLE: find_browser()}
    variables |= {"QAGENT_AUTH_USER_USERNAME": "ada", "QAGENT_AUTH_USER_PASSWORD": PASSWORD}
    command = ["node", MODULES / "codeceptjs/bin/codecept.js", "run", "--steps"]
    done = project.execute(command, project.folder / FOLDER_NAME, variables)
    return Result(done.returncode, done.stdout)


@pytest.fixture(scope="module")
def exported(module_project, module_server):
    project, server = module_project, module_server
    add_login(server, {"ada": PASSWORD})
    server.page("/bill", BILL.replace("STATE", "Paid"))
    server.page("/receipt", "<h1>Thanks</h1>")
    server.page("/tidy", "<h1>Tidied</h1>")
    project.env = {"PASSWORD": PASSWORD}
    paying = [go("/bill"), click("Dismiss", optional=True), fill("Payer", "{{unique}}"), click("Pay", optional=True)]
    flows = [
        flow("sign in", {"action": "login"}, shown("Hello ada"), role="user", after=[go("/tidy"), shown("Tidied")]),
        flow(AWKWARD, *paying, shown("Paid by {{unique}}"), click("Receipt"), shown("Thanks"), depends_on="sign in"),
        flow("receipt", go("/receipt"), verify("'Refused' is not shown"), tags=["smoke"], after=[go("/tidy")]),
    ]
    hook = [sys.executable, "-c", "open('hooks', 'a').write('x')"]
    auth = {"user": {"username": "ada", "password": "${PASSWORD}"}}
    project.write(flows, auth=auth, hooks={"before": hook, "after": hook})
    assert project.run("compile").exit_code == 0
    assert project.run("export", "codeceptjs").exit_code == 0
    (project.folder / FOLDER_NAME / "node_modules").symlink_to(MODULES)
    return project


def test_the_tests_pass_on_a_sound_app_beside_the_teams_own(exported, module_server):
    own = exported.folder / FOLDER_NAME / "own_test.js"
    own.write_text(OWN_TEST)
    (exported.folder / "hooks").unlink()
    module_server.requests.clear()

    result = run_codeceptjs(exported)
    own.unlink()

    assert (result.exit_code, "OK  | 3 passed" in result.output) == (0, True)
    assert "I click getByRole('button', { name: 'Pay', exact: true })" in result.output
    assert ("receipt @smoke" in result.output, PASSWORD in result.output) == (True, False)
    assert (len(module_server.requests_to("/tidy")), (exported.folder / "hooks").read_text()) == (2, "xx")


def test_the_tests_fail_on_a_broken_app_and_still_clean_up(exported, module_server):
    # CodeceptJS's own `see` would find "Paid by" in this, and it retries a step whose error has the word "context".
    module_server.page("/bill", BILL.replace("STATE", f"context {PASSWORD}: Not Paid"))
    module_server.page("/tidy", "Oops", status=500)
    module_server.requests.clear()

    result = run_codeceptjs(exported)

    assert (result.exit_code, "FAIL  | 0 passed, 2 failed" in result.output) == (1, True)
    assert re.search(r'Expected .*"Paid by \w{8}".*\[secret\]', result.output)
    assert "An after step did not pass" in result.output
    assert (len(module_server.requests_to("/tidy")), PASSWORD in result.output) == (2, False)


@pytest.mark.no_browser
def test_a_flow_that_cannot_be_kept_whole_is_named_and_left_out(project):
    names = ("plain", "judged", "pictured", "stale", "edited", "new")
    flows = [*(flow(name, shown("Home")) for name in names), flow("child", shown("Home"), depends_on="judged")]
    project.write(flows)
    judged = [*LOOK, ScriptStep("it is friendly", (m.Judged("friendly"),))]
    pictured = [ScriptStep("it looks right", (m.LooksLike("home", file="home"),))]
    project.store({"plain": LOOK, "judged": judged, "pictured": pictured, "stale": LOOK, "edited": LOOK, "child": LOOK})
    flows[3]["steps"].append(shown("More"))
    project.write(flows)
    with (project.scripts / "edited.spec.ts").open("a") as spec:
        spec.write("// One check more\n")

    result = project.run("export", "codeceptjs")

    assert result.exit_code == 2
    assert dict(re.findall(r"left out  (\w+): (.*)", result.output)) == {
        "judged": 'the step "it is friendly" is judged by a model',
        "pictured": 'the step "it looks right" compares a picture with its baseline',
        "stale": "its script is stale. Run: qagent compile",
        "edited": "its spec was edited, and only a script can be exported",
        "new": "its script is missing. Run: qagent compile",
        "child": 'it needs "judged", which was left out',
    }
    tests = (project.folder / FOLDER_NAME).glob("*_test.js")
    assert [path.name for path in tests if "Scenario.skip(" not in path.read_text()] == ["plain_test.js"]


@pytest.mark.no_browser
def test_exporting_again_loses_no_edit(project):
    folder, names = project.folder / FOLDER_NAME, ("kept", "gone", "mine")
    project.write([flow(name, shown("Home")) for name in names])
    assert (project.run("export", "codeceptjs").exit_code, folder.exists()) == (2, False)
    project.store(dict.fromkeys(names, LOOK))
    project.run("export", "codeceptjs")
    for name in ("kept_test.js", "mine_test.js", "codecept.conf.js"):
        with (folder / name).open("a") as file:
            file.write("// Edited\n")
    project.write([flow("kept", shown("Home"))])

    def files():
        return {path.name: "// Edited" in path.read_text() for path in folder.glob("*.js")}

    result = project.run("export", "codeceptjs")
    assert (result.exit_code, "kept_test.js was not replaced" in result.output) == (2, True)
    assert files() == {"kept_test.js": True, "mine_test.js": True, "codecept.conf.js": True}
    assert project.run("export", "codeceptjs", "--force").exit_code == 0
    assert files() == {"kept_test.js": False, "mine_test.js": True, "codecept.conf.js": True}


def test_every_action_and_check_has_a_step():
    """One that is missing could be taken for a step of CodeceptJS's own, which means something else."""
    cases = runpy.run_path(str(ROOT / "tests/runtime/test_parity.py"))["CASES"].values()
    kept = (case for case in cases if not any(isinstance(move, m.Judged | m.LooksLike) for move in case.moves))
    steps = tuple(ScriptStep("try", tuple(case.moves), **case.step) for case in kept)
    code = render_scenario([Script(SCRIPT_FORMAT, "all", "", "", "", "", steps)], [])

    offered = re.findall(r"^    (\w+): ", (RUNTIME / "codeceptjs/codecept-steps.ts").read_text(), re.MULTILINE)
    assert set(re.findall(r"\bI\.(\w+)\(", code)) - set(offered) == {"say", "openSession", "startFlow", "closeSession"}


def test_the_versions_that_are_exported_are_those_that_are_tested():
    assert {
        name: json.loads((MODULES / name / "package.json").read_bytes())["version"] for name in PACKAGES
    } == PACKAGES


@pytest.mark.no_browser
def test_a_parent_that_gates_runs_without_its_quarantined_child(project):
    project.write([flow("up", shown("Home")), flow("down", shown("Home"), depends_on="up", quarantine="It is slow")])
    project.store({"up": LOOK, "down": LOOK})

    project.run("export", "codeceptjs")

    tests = (project.folder / FOLDER_NAME).glob("*_test.js")
    assert {path.name: "quarantine" in path.read_text() for path in tests} == {
        "up_test.js": False,
        "down_test.js": True,
    }


@pytest.mark.no_browser
def test_an_edited_test_is_named_when_its_flow_gains_a_child(project):
    flows = [flow("up", shown("Home")), flow("down", shown("Home"), depends_on="up")]
    project.write(flows[:1])
    project.store({"up": LOOK})
    project.run("export", "codeceptjs")
    with (edited := project.folder / FOLDER_NAME / "up_test.js").open("a") as file:
        file.write("// Edited\n")
    project.write(flows)
    project.store({"up": LOOK, "down": LOOK})

    result = project.run("export", "codeceptjs")
    assert (result.exit_code, "up_test.js was not replaced" in result.output, edited.exists()) == (2, True, True)
    assert (project.run("export", "codeceptjs", "--force").exit_code, edited.exists()) == (0, False)


@pytest.mark.no_browser
def test_flows_that_need_a_profile_are_not_exported(project):
    project.write([flow("home", shown("Home"))], browser={"profile": ".profile"})
    project.store({"home": LOOK})

    result = project.run("export", "codeceptjs")

    assert (result.exit_code, "browser.profile" in result.output) == (2, True)
    assert not (project.folder / FOLDER_NAME).exists()
