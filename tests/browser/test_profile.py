"""`browser.profile` keeps what the app stores, and nothing of QAgent's."""

import asyncio
import subprocess

import pytest
from support import Reply, click, flow, go, redirect, shown
from support.studio import studio

from qagent.browser.connect.find import BROWSER_PATH_VARIABLE, find_browser
from qagent.browser.connect.launch import Launcher
from qagent.config.load import load_config
from qagent.core.errors import StepError

PROFILE = {"profile": ".profile"}
QUIET = {"screenshotOnFail": False}
NOTES = """<h1>Notes</h1><p id=out></p><button onclick="localStorage.note = 'kept'; location.reload()">Keep</button>
<script src=/edition.js></script><script>fetch('/news').then((reply) => reply.text()).then((news) => {
  out.textContent = `Note ${localStorage.note ?? 'none'}, ${news} news, ${window.starts} start, ${edition} edition`;
  document.title = navigator.language;
})</script>"""
FORM = """<form method=post action=/session><label>Username <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
AUTH = {role: {"username": role, "password": "correct-horse-battery"} for role in ("ada", "bob")}


def serve_edition(server, name):
    headers = {"Content-Type": "text/javascript", "Cache-Control": "max-age=9999"}
    server.page("/edition.js", f"edition = '{name}'", headers=headers)


def serve_lasting_login(server):
    """Its form is shown to everybody, and leads to the first page whatever was typed."""
    hello = "<h1>Hello {}</h1><a href=/out>Sign out</a>"
    server.handle("/", lambda sent: hello.format(sent.headers["Cookie"][5:]) if sent.headers["Cookie"] else FORM)
    server.page("/login", FORM)
    lasting = "user={}; Max-Age=9999"
    server.handle("/session", lambda sent: redirect("/", Set_Cookie=lasting.format(sent.form["user"])), method="POST")
    server.handle("/sso", lambda _: redirect("/", Set_Cookie=lasting.format("ada")))
    server.handle("/out", lambda _: redirect("/login", Set_Cookie="user=; Max-Age=0"))


def test_the_apps_data_lasts_and_what_a_flow_set_up_does_not(project, server):
    server.page("/", NOTES)
    server.page("/news", "real", headers={"Content-Type": "text/plain"})
    serve_edition(server, "first")
    (project.folder / "start.js").write_text("window.starts = (window.starts ?? 0) + 1")
    subprocess.run(["git", "init", "-q"], cwd=project.folder, check=True)
    settings = {"browser": PROFILE | {"init_script": "start.js", "headers": {"X-Team": "blue"}}}
    mock = {"action": "mock", "target": "/news", "value": "mocked"}
    writes = flow("writes", mock, click("Keep"), shown("Note kept, mocked news"), browser={"locale": "de-DE"})
    reads = flow("reads", shown("Note kept, real news, 1 start"), "verify the title is 'en-US'")
    project.write([writes, reads], execution={"concurrency": 3}, **settings)
    compiled = project.run("compile")
    assert compiled.exit_code == 0
    assert "only with qagent test" in compiled.output

    serve_edition(server, "second")
    project.write([reads, flow("fetches", shown("second edition"))], **settings)
    assert project.run("test").statuses == {"reads": "passed", "fetches": "passed"}
    assert {sent.headers["X-Team"] for sent in server.requests_to("/news")} == {"blue"}
    assert ".profile" not in project.execute(["git", "status", "-uall", "--short"], project.folder).stdout

    assert "which specs do not open" in project.run_specs("reads").flow("reads")["observation"]
    spec = project.scripts / "reads.spec.ts"
    spec.write_text(spec.read_text() + "// Ours now.\n")
    assert "without browser.profile" in project.run("test", "--flow", "reads").output


def test_a_login_never_passes_on_the_one_that_the_profile_has(project, server):
    serve_lasting_login(server)
    flows = [
        flow("again", go("/login"), "login", role="bob"),
        flow("stays", shown("Hello ada")),
        flow("signs out first", go("/out"), "login", shown("Hello bob"), role="bob"),
    ]
    project.write(flows, auth=AUTH, browser=PROFILE, checks=QUIET)
    project.env = {BROWSER_PATH_VARIABLE: find_browser()}
    assert project.run_at_terminal("auth", "ada", "--url", f"{server.url}/sso", typed="\n").exit_code == 0

    result = project.run("test")
    assert result.statuses == {"again": "error", "stays": "passed", "signs out first": "passed"}
    assert "signed in already" in result.problem("again")["observation"]

    # Its first walk signs in, and its second is a replay.
    project.write([flow("once", go("/login"), "login", role="ada")], auth=AUTH, browser={"profile": "new"})
    result = project.run("compile")
    assert (result.exit_code, "signed in already" in result.output) == (2, True)
    assert "kept what its first walk stored" in result.output


def test_what_one_profile_cannot_serve_is_an_error_of_that_flow(project, server):
    challenge = Reply("Who is there?", 401, {"WWW-Authenticate": "Basic"})
    server.handle("/office", lambda sent: "<h1>Back office</h1>" if sent.headers["Authorization"] else challenge)
    flows = [
        flow("two roles", shown("Home"), shown("Home", role="bob"), role="ada"),
        flow("saved", "login", role="saved"),
        flow("firefox", shown("Home"), browser={"engine": "firefox"}),
        flow("basic", go("/office"), "login", shown("Back office"), role="ada"),
    ]
    project.write(flows, auth=AUTH | {"saved": {"storage_state": "saved.json"}}, browser=PROFILE, checks=QUIET)
    result = project.run("test")
    assert result.statuses == {"two roles": "error", "saved": "error", "firefox": "error", "basic": "passed"}
    assert 'cannot change to the role "bob"' in result.problem("two roles")["observation"]
    assert "would erase the cookies" in result.problem("saved")["observation"]
    assert "firefox cannot open it" in result.problem("firefox")["observation"]


def test_the_studio_holds_the_profile_and_lends_it_to_compile(project):
    project.write([], browser=PROFILE)
    with studio(project.folder) as writer:
        writer.create("home")
        writer.type('verify "Home" is shown')
        assert writer.save().startswith("Saved and compiled")
        other = project.run("test")
        assert (other.exit_code, "another qagent command is using .profile" in other.output) == (2, True)


@pytest.mark.no_browser
@pytest.mark.parametrize(
    ("browser", "advice"),
    [
        ({"profile": "."}, "is not a browser's profile"),
        ({"profile": "qagent.json"}, "Name a folder that you may write to"),
        (PROFILE | {"provider": "playwright-remote", "url": "${SERVER}"}, "starts on this machine"),
    ],
)
def test_a_profile_that_cannot_work_stops_the_run(project, browser, advice):
    project.write([flow("home", shown("Home"))], browser=browser)
    result = project.run("test", env={"SERVER": project.url})
    assert (result.exit_code, advice in result.output) == (2, True)
    assert not (project.folder / ".gitignore").exists()


def test_doctor_opens_the_profile(project, server):
    server.page("/", "<h1>Home</h1>")
    project.write([], browser=PROFILE)
    result = project.run("doctor")
    assert (result.exit_code, "✓ profile: it opens in" in result.output) == (0, True)
    assert (project.folder / ".profile/Default").is_dir()


def test_exploring_that_must_only_read_refuses_a_profile(project):
    """It asks for a context with no service worker, and a profile may have one already."""

    async def open_for_reading():
        async with Launcher(load_config(project.config_path)) as launcher, launcher.worker() as worker:
            await worker.new_context(service_workers="block")

    project.write([], browser=PROFILE)
    with pytest.raises(StepError, match="--allow-writes"):
        asyncio.run(open_for_reading())
