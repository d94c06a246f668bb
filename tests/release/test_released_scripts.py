"""The released scripts and specs give the verdicts that they gave."""

import shutil

import pytest
from released_app import FAULTS, serve
from released_files import FEES, FIXTURES, read, selecting, unpack
from support import Project, Reply, Server

pytestmark = pytest.mark.browser

SCRIPTS = {script["flow"]: script for script in map(read, sorted(FIXTURES.glob("*/qagent-scripts/*.script.json")))}
JUDGED = SCRIPTS.pop("judged")
SPECS_PASS = dict.fromkeys(SCRIPTS, "passed")
# The release has axe-core at hand only in a spec, and while it explores.
del SCRIPTS["axe"]
WHEN_BROKEN = {"roll": "failed", FEES: "failed", "locker": "failed", "join": "failed", "leave": "skipped"}


def released(project, server, variant, *layers):
    serve(server, variant)
    unpack(project, *layers).install_playwright_test()
    return project


@pytest.fixture(scope="module")
def replayed(module_project, module_server):
    project = released(module_project, module_server, "working", "moves")
    before = project.script_files()
    return project.run("test", "--strict", *selecting(SCRIPTS)), before


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_replays_each_of_its_steps(replayed, name):
    flow, script = replayed[0].flow(name), SCRIPTS[name]
    assert (flow["status"], flow["mode"]) == ("passed", "script"), flow
    taken = {step["intent"]: step for step in flow["steps"]}
    for step in script["steps"]:
        assert step.get("optional") or taken[step["intent"]]["status"] == "passed"
        assert "interpreted" not in step or taken[step["intent"]]["interpreted"]


def test_replay_rewrites_nothing_and_takes_the_after_steps(replayed, module_project, module_server):
    assert replayed[0].exit_code == 0
    assert module_project.script_files() == replayed[1]
    assert len(module_server.requests_to("/api/visitors", "DELETE")) == 1


def test_compiled_scripts_fail_on_a_broken_app(project, server):
    result = released(project, server, "broken").run("test", "--strict")
    assert (result.exit_code, result.statuses) == (1, WHEN_BROKEN)


@pytest.fixture(scope="module")
def faulted(tmp_path_factory):
    """The attempt that met each fault, by its page and step."""
    with Server() as server:
        met = serve(server, "broken")
        project = unpack(Project(tmp_path_factory.mktemp("faulted"), server.url), "moves")
        project.write(**read(project.config_path), checks={"screenshotOnFail": False})
        attempts = {}
        for count in {len(faults) for faults in FAULTS.values()}:
            pages = [page for page, faults in FAULTS.items() if len(faults) == count]
            result = project.run("test", "--strict", "--repeat", str(count), *selecting(pages))
            attempts |= {
                (page, met[page][one["unique"]]): one for page in pages for one in result.flow(page)["attempts"]
            }
    return attempts


@pytest.mark.parametrize(("page", "step"), [(page, step) for page in FAULTS for step in FAULTS[page]])
def test_each_check_fails_where_it_is_false(faulted, page, step):
    attempt = faulted[page, step]
    number = [one["intent"] for one in SCRIPTS[page]["steps"]].index(step) + 1
    assert (attempt["status"], attempt["observation"].partition(":")[0]) == ("failed", f"step {number}"), attempt


def test_a_judged_claim_is_put_to_the_model(project, server):
    released(project, server, "working", "moves")
    with Server() as model:
        model.handle("/v1/messages", lambda _: Reply("{}", 401, {"Content-Type": "application/json"}), method="POST")
        project.write(**read(project.config_path), model={"base_url": model.url, "api_key": "not-a-real-key"})
        result = project.run("test", "--strict", "--flow", "judged")
    assert (result.statuses, result.problem("judged")["judge"]) == ({"judged": "error"}, "model")
    assert JUDGED["steps"][0]["moves"][0]["claim"] in model.requests[0].body.decode()


def test_a_fingerprint_finds_its_element_under_a_new_label(project, server):
    result = released(project, server, "relabelled").run("test", "--strict", "--heal", "--flow", FEES)
    [heal] = [heal for step in result.flow(FEES)["steps"] for heal in step["heals"]]
    assert (result.exit_code, "Add it all up" in heal["new"]) == (0, True)


def test_the_specs_pass_with_their_own_support_files(project, server):
    result = released(project, server, "working", "moves").run_specs("--workers=2", "--grep-invert=judged")
    assert result.statuses == SPECS_PASS


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """Every spec is edited, and then `compile` brings the support files up to date."""
    with Server() as server:
        project = released(Project(tmp_path_factory.mktemp("edited"), server.url), server, "working", "moves")
        specs = {path: path.read_bytes() + b"// Looked over by hand.\n" for path in project.scripts.glob("*.spec.ts")}
        for path, content in specs.items():
            path.write_bytes(content)
        # Only a support file that is written anew can be rid of this.
        for path in (project.scripts / "support").iterdir():
            path.write_bytes(path.read_bytes() + b"throw new Error('This support file is out of date');\n")
        assert project.run("compile").exit_code == 0
        assert {path: path.read_bytes() for path in specs} == specs
        yield project, server


def test_edited_specs_pass_beside_newer_support_files(edited):
    project, server = edited
    serve(server)
    assert project.run_specs("--workers=2", "--grep-invert=judged").statuses == SPECS_PASS


def test_qagent_runs_edited_specs_and_they_can_fail(edited):
    project, server = edited
    serve(server)
    assert project.run("test", "--strict", *selecting(WHEN_BROKEN)).statuses == dict.fromkeys(WHEN_BROKEN, "passed")
    serve(server, "broken")
    assert project.run("test", "--strict", *selecting(WHEN_BROKEN)).statuses == WHEN_BROKEN


def test_a_check_that_lost_a_word_is_warned_of_and_read_anew(project, server):
    shutil.copytree(FIXTURES.with_name("1.0.0-misread"), project.folder, dirs_exist_ok=True)
    project.env = {"APP_URL": server.url}
    server.page("/menu", "<h1>Home</h1><nav><a href=# aria-haspopup=menu>Security</a></nav>")
    checked = project.run("compile", "--check")
    assert checked.exit_code == 0
    assert 'menu, step 2: its check does not use "Security"' in checked.output
    compiled = project.run("compile")
    assert (compiled.exit_code, 'no check would use the word "Security"' in compiled.output) == (2, True)
