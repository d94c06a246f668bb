"""`qagent explore` on an app with one bug of each kind."""

import asyncio
import html
import json
import sqlite3

import pytest
from support import Reply, redirect
from support.buggy_app import BUGS, PASSWORD, BuggyApp

from qagent.browser.connect.find import BROWSER_PATH_VARIABLE, find_browser
from qagent.browser.site import Site
from qagent.config.load import load_config
from qagent.explore import runner
from qagent.explore.guard import Guard, as_scope
from qagent.explore.site_map import route_of
from qagent.mcp.tools import Tools
from qagent.run.options import Options, Resolvers

AUTH = {"member": {"username": "ada", "password": PASSWORD}}
CREDENTIALS = {"QAGENT_AUTH_MEMBER_USERNAME": "ada", "QAGENT_AUTH_MEMBER_PASSWORD": PASSWORD}
FORM = "<h1>Notes</h1><form method=post><label>Note <input name=n></label><button>Add</button></form>"


def known(project):
    project.run("explore", "--export-model", "map.json")
    return json.loads((project.folder / "map.json").read_bytes())


@pytest.fixture(scope="module")
def app(module_server):
    return BuggyApp(module_server)


@pytest.fixture(scope="module")
def explored(app, module_project):
    module_project.write([], auth=AUTH, timeouts={"expect": 1.5}, reporters=[{"type": "junit"}])
    module_project.install_playwright_test()
    result = module_project.run("explore", "--minutes", "0")
    return result, known(module_project)


@pytest.mark.parametrize("kind", BUGS)
def test_each_bug_is_found_once(explored, kind):
    result, model = explored
    [finding] = [one for one in model["findings"] if one["id"].rpartition("-")[0] == kind]
    assert BUGS[kind] in finding["text"]
    assert result.exit_code == 1


def test_nothing_harmful_is_done(explored, module_server):
    assert [sent.path for sent in module_server.requests if sent.path in ("/destroy", "/logout", "/away")] == []


def test_the_files_tell_the_way_and_hold_no_secret(explored, module_project):
    folder = module_project.folder / "qagent-explore"
    report = (folder / "report.md").read_text(encoding="utf-8")
    assert "1. login\n2. navigate /reports\n3. verify" in report
    assert all(persona in report for persona in ("power user", "data-heavy", "impatient", "returning", "free explorer"))
    assert len(list(folder.glob("screenshots/*.png"))) == len(BUGS)
    assert "server-error" in next(module_project.reports.glob("*.xml")).read_text(encoding="utf-8")
    assert [path for path in folder.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("kinds", [("lost-data", "uncaught"), BUGS])
def test_each_reproduction_fails_with_its_bug_and_passes_without(explored, app, module_project, monkeypatch, kinds):
    monkeypatch.setattr(module_project, "scripts", module_project.folder / "qagent-explore")
    broken = module_project.run_specs(*kinds, env=CREDENTIALS)
    monkeypatch.setattr(app, "fixed", True)
    fixed = module_project.run_specs(*kinds, env=CREDENTIALS)

    assert list(broken.statuses.values()) == ["failed"] * len(kinds)
    assert fixed.statuses == dict.fromkeys(broken.statuses, "passed")


def test_the_proposed_flows_come_compiled(explored, module_project):
    assert module_project.run("test", "--apply-proposals").exit_code == 0
    flows = load_config(module_project.config_path).flows

    assert {flow.discovered_by for flow in flows} == {"explore-session"}
    assert module_project.run("test", "--strict").statuses == {flow.name: "passed" for flow in flows}


def test_a_known_finding_gates_until_it_is_accepted_or_fixed(project, server):
    head = "<html lang=en><title>App</title>"
    server.page("/", f"{head}<h1>Home</h1><a href=/a>A</a> <a href=/b/1>B</a>")
    server.page("/a", "<h1>A</h1>", status=500)
    server.page("/b/1", f"{head}<h1>B</h1>")
    project.write([])
    project.install_playwright_test()
    once = project.run("explore", "--steps", "2")
    [finding] = [one["id"] for one in known(project)["findings"]]
    assert (once.exit_code, "left for --resume" in once.output) == (1, True)

    project.write([], explore={"accepted": [finding]})
    resumed = project.run("explore", "--resume", "--shallow")
    assert (resumed.exit_code, "nothing is left" in resumed.output) == (0, True)

    project.write([])
    server.page("/a", "<h1>A</h1>")
    assert "1 fixed" in project.run("explore", "--regression").output
    assert "no stopped exploration" in project.run("explore", "--resume").output
    project.run("explore", "--clear", "memory")
    assert known(project)["findings"] == []


def test_an_error_that_follows_typing_is_confirmed_once(project, server):
    later = "clearTimeout(this.wait); this.wait = setTimeout(() => fetch(`/find/${this.value}`), 400)"
    server.page("/", f"<h1>Home</h1><input type=search aria-label=Search oninput='{later}'>")
    reply_to = server.reply_to
    server.reply_to = lambda sent: Reply(status=500) if "%20" in sent.path else reply_to(sent)
    project.write([])
    project.install_playwright_test()

    assert project.run("explore").exit_code == 1
    assert sum(one["id"].startswith("server-error") for one in known(project)["findings"]) == 1


@pytest.mark.parametrize("lands_on", ["/", "/pets/{}"])
def test_a_bug_in_a_new_record_is_reproduced_on_a_new_record(project, server, lands_on):
    head, names, kept = "<html lang=en><title>Pets</title>", [], [4]
    form = (
        head + '<h1>{}</h1><form method=post><label>Name <input name=n value="{}"></label><button>Save</button></form>'
    )
    server.page("/", form.format("Pets", ""))

    def add(_):
        names.append("Rex")
        number = len(names) - 1

        def rename(request):
            names[number] = html.escape(request.form.get("n", "")[: kept[0]])
            return redirect(lands_on.format(number))

        server.handle(f"/pets/{number}", lambda _: form.format("Pet", names[number]))
        server.handle(f"/pets/{number}", rename, method="POST")
        return redirect(f"/pets/{number}")

    server.handle("/", add, method="POST")
    project.write([])
    project.install_playwright_test()
    project.scripts = project.folder / "qagent-explore"

    assert project.run("explore").exit_code == 1
    assert list(project.run_specs("changed-data").statuses.values()) == ["failed"]
    kept[0] = None
    assert list(project.run_specs("changed-data").statuses.values()) == ["passed"]


def test_a_host_that_is_not_local_is_only_read(project, server, monkeypatch):
    server.page("/", f"{FORM}<button aria-expanded=false onclick=\"fetch('/', {{method: 'PUT'}})\">More</button>")
    project.write([])
    monkeypatch.setattr(runner, "is_local", lambda _: False)
    monkeypatch.setattr(runner, "find_axe", lambda _: None)
    config, outcomes = load_config(project.config_path), []

    asyncio.run(runner.explore(config, runner.Brief(), Options(Resolvers(config)), outcomes.append))

    assert 'click \\"More\\"' in (project.folder / "qagent-explore/action_tape.jsonl").read_text()
    assert {sent.method for sent in server.requests} == {"GET"}
    assert "uncaught" not in outcomes[0].report.read_text()


def test_a_person_types_and_clicks_and_saves_a_flow(project, server):
    server.page("/", "<h1>Home</h1><a href=/notes>Notes</a>")
    server.page("/notes", "<h1>Your notes</h1>")
    project.write([])
    typed = 'run the command `id`\nclick "Nowhere"\nclick "Notes"\nsave early\n'
    typed += 'verify "Your notes" is shown\nsave see notes\nquit\n'

    result = project.run_at_terminal(
        "explore", "--interactive", typed=typed, env={BROWSER_PATH_VARIABLE: find_browser()}
    )

    assert all(said in result.output for said in ('Try: click "Notes"', "Not done", "checks nothing"))
    assert "Not done: exploring acts only on the page" in result.output
    [saved] = load_config(project.config_path).flows
    assert [step.action for step in saved.steps] == ['click "Notes"', 'verify "Your notes" is shown']
    assert project.run("compile", "--check").exit_code == 0


def test_a_host_explores_and_what_is_done_in_the_page_is_noted(project, server):
    server.page("/", FORM)
    server.page("/", "<p>Stored</p>", method="POST")
    project.write([])

    async def converse():
        tools = Tools(project.config_path, None, headed=False)
        await tools.explore_step()
        page = (await tools._exploring.opened())._episode.session.page
        await page.get_by_label("Note").press_sequentially("Tea")
        await page.get_by_role("button").click()
        await tools.explore_step('verify "Stored" is shown')
        return await tools.explore_end("add a note")

    assert "Saved and compiled" in asyncio.run(converse())[0].text
    [saved] = load_config(project.config_path).flows
    assert [step.intent for step in saved.steps[:2]] == ['type "Tea" into the "Note" field', 'click the "Add" button']


def test_a_memory_in_a_newer_format_is_refused(project):
    project.write([])
    (project.folder / "qagent-explore").mkdir()
    sqlite3.connect(project.folder / "qagent-explore/memory.sqlite").execute("PRAGMA user_version = 99")

    result = project.run("explore")

    assert (result.exit_code, "newer" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("scope", "inside", "outside"),
    [
        ("admin/*", "/admin?tab=1", "/shop"),
        ("#/users", "/#/users/7", "/#/billing"),
        ("http://127.0.0.1/a/", "/a/b", "/b"),
    ],
)
def test_a_scope_is_read_as_people_write_it(project, scope, inside, outside):
    project.write([])
    guard = Guard(Site(load_config(project.config_path)), as_scope([scope]), True, frozenset())
    assert (guard.covers(inside), guard.covers(outside)) == (True, False)


def test_the_rows_of_a_table_share_a_route():
    assert route_of("/api/v1/users/17/edit?tab=a#top") == route_of("/api/v1/users/9f3c/edit?tab=b")
    assert route_of("/#/active") != route_of("/#/done")
