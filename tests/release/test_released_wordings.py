"""Each documented wording compiles where it is true, acts on the right control, and fails where it is false."""

import pytest
from released_app import JSON
from released_wordings import BANNER, CASES, TELLS
from support import Reply, flow, go

import qagent

pytestmark = pytest.mark.browser

PATHS = {name: f"/case/{number}" for number, name in enumerate(CASES)}
CHECKS = [name for name, case in CASES.items() if case.untrue]
# Where this is false the release declines to compile it, and only its script fails.
WELCOME = "the members page is visible with a welcome message"
POP_UP = "a pop-up that closes"
OPTIONAL = "an optional click with no occasion"


def serve(server, *, true):
    for name, case in CASES.items():
        assert not case.untrue or case.untrue[0] in case.page, name
        page = case.page if true or not case.untrue else case.page.replace(*case.untrue)
        reply = Reply(page, 404 if "gone" in page else 200, JSON) if case.api else page
        server.handle(PATHS[name], lambda _, reply=reply: reply)
    server.page("/used", "", method="POST", status=204)
    server.page("/saves", "", method="POST", status=204)
    server.page("/crashes", "", method="POST", status=500)
    server.page("/endless", "", method="POST", delay=600)
    server.page("/late.js", "save.onclick = () => tell('save')", headers={"Content-Type": "text/javascript"}, delay=1)
    server.page("/guide", "<h1>Tie a bowline</h1>")
    allow = "opener.tell('allowed').then(() => setTimeout(window.close, 200))"
    server.page("/consent", f'<h1>Consent</h1><button onclick="{allow}">Allow</button>')


def as_flow(name):
    case, path = CASES[name], PATHS[name]
    steps = [case.steps[0] | {"target": path}] if case.api else [go(path), *case.steps]
    return flow(name, *steps, tags=["check" if case.untrue else "other"])


@pytest.fixture(scope="module")
def written(module_project):
    (module_project.folder / "chart.txt").write_text("Soundings")
    settings = {"execution": {"concurrency": 4}, "checks": {"screenshotOnFail": False, "ignore": ["/endless"]}}
    module_project.write(list(map(as_flow, CASES)), **settings)
    return module_project


def compiled(project, names):
    """The function, since the command keeps no record of its run."""
    return {
        one.name: one for one in qagent.compile_flows(qagent.load_config(project.config_path), names, force=True).flows
    }


@pytest.fixture(scope="module")
def where_false(written, module_server):
    serve(module_server, true=False)
    return compiled(written, CHECKS)


@pytest.fixture(scope="module")
def where_true(written, module_server):
    serve(module_server, true=True)
    results = compiled(written, list(CASES))
    # On a busy machine the release now and then looks at the page before a pop-up has opened, and declines.
    return results | (compiled(written, [POP_UP]) if results[POP_UP].status == "error" else {})


@pytest.mark.parametrize("name", CHECKS)
def test_it_fails_where_it_is_false(where_false, name):
    assert where_false[name].status in (("failed", "error") if name == WELCOME else ("failed",)), where_false[name]


@pytest.mark.parametrize("name", CASES)
def test_it_compiles_where_it_is_true(where_true, module_server, name):
    case, told = CASES[name], [request.form for request in module_server.requests_to("/used", "POST")]
    assert where_true[name].status == case.verdict, where_true[name]
    used = [one["what"] for one in told if one["page"] == PATHS[name]]
    # A field tells of each key, on the way to its value.
    assert {one.partition("=")[0] for one in used} == ({case.used.partition("=")[0]} if case.used else set())
    assert not case.used or case.used in used


def test_a_paraphrase_is_marked(where_true):
    assert where_true["the job about the chain is ready"].steps[-1].interpreted


def test_scripts_meet_pages_that_have_changed(where_true, written, module_server):
    serve(module_server, true=False)
    module_server.page("/changed", "", method="POST", status=204)
    module_server.page(PATHS[OPTIONAL], f"<h1>Desk</h1>{BANNER}{TELLS.replace('/used', '/changed')}")
    result = written.run("test", "--strict", "--flow", WELCOME, "--flow", OPTIONAL)
    assert result.statuses == {WELCOME: "failed", OPTIONAL: "passed"}
    assert [request.form["what"] for request in module_server.requests_to("/changed", "POST")] == ["banner"]


@pytest.mark.slow
def test_each_script_fails_once_its_page_has_turned_false(where_true, written, module_server):
    serve(module_server, true=False)
    assert written.run("test", "--strict", "--tag", "check").statuses == dict.fromkeys(CHECKS, "failed")
