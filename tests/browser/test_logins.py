"""Each way to log in through compile, replay and the standalone spec."""

import base64
import json
import subprocess
import time

import pyotp
import pytest
from support import Reply, click, fill, flow, go, redirect, shown

from qagent.browser.connect.find import BROWSER_PATH_VARIABLE, find_browser

PASSWORD = "correct-horse-battery"
SEED = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
# Short, so that logins meet a code that is about to roll over, and a refused one is soon followed by the next.
PERIOD = 8
FORM = """<h1>Sign in</h1><form method=post action=/session><label>Username <input name=user></label>
    <label>Password <input name=password type=password></label><button>Sign in</button></form>"""
ONE_BOX = "<label>Authentication code <input name=d0></label><button>Verify</button>"
SIX_BOXES = "".join(
    f"<input name=d{n} maxlength=1 style=width:30px oninput='this.value && {onward}'>"
    for n, onward in enumerate([*["this.nextSibling.focus()"] * 5, "this.form.submit()"])
)
# A page that is signed in only while both its stores hold a token.
STORED = """<body><script>const opening = indexedDB.open('auth');
opening.onupgradeneeded = () => opening.result.createObjectStore('tokens');
opening.onsuccess = () => {
  const store = (mode) => opening.result.transaction('tokens', mode).objectStore('tokens');
  const draw = () => (store().get('token').onsuccess = ({target}) => (document.body.innerHTML =
    target.result && sessionStorage.token ? '<h1>Vault</h1><a href=#>Sign out</a>' : `FORM`));
  const signIn = () => {
    document.cookie = 'user=ada';
    store('readwrite').put(sessionStorage.token = 'token-4f9a8b7c6d5e4f3a', 'token').onsuccess = draw;
  };
  onsubmit = (event) => (event.preventDefault(), signIn());
  location.hash === '#by-hand' ? signIn() : draw();
}</script>""".replace("FORM", FORM)
WITH_PASSWORD = {"username": "ada", "password": "secret:PASSWORD"}
OWN_STEPS = [go("/gate"), fill("Badge", "{{username}}"), fill("Watchword", "{{password}}"), click("Open the gate")]
AUTH = {
    "cookie": {"cookie": "user=cookie"},
    "one box": WITH_PASSWORD | {"username": "one", "totp": "secret:TOTP"},
    "six boxes": WITH_PASSWORD | {"username": "six", "totp": "secret:TOTP"},
    "own steps": WITH_PASSWORD | {"steps": OWN_STEPS},
    "basic": WITH_PASSWORD,
    "pop-up": WITH_PASSWORD,
    "stored token": WITH_PASSWORD,
    "saved": {"storage_state": ".auth/saved.json"},
}
STEPS = {
    "cookie": ["login", shown("Hello cookie")],
    "one box": ["login", shown("Hello one")],
    "six boxes": ["login", shown("Hello six")],
    "own steps": ["login", shown("Hello ada")],
    "basic": [go("/basic"), "login", shown("Back office")],
    "pop-up": [go("/opener"), "login", shown("Hello ada")],
    "stored token": [go("/stored"), "login", go("/stored?again"), shown("Vault")],
    "saved": ["login", go("/stored"), shown("Vault")],
}


def serve(server):
    used = set()

    def home(request, otherwise=FORM):
        user = request.headers.get("Cookie", "").removeprefix("user=")
        return f"<h1>Hello {user}</h1><a href=/out>Sign out</a>" if user else otherwise

    def asking(user):
        boxes = ONE_BOX if user == "one" else SIX_BOXES
        return f"<h1>One more step</h1><form method=post action=/code?user={user}>{boxes}</form>"

    def sign_in(request):
        user = request.form["user"]
        if request.form["password"] != PASSWORD:
            return FORM
        return (
            asking(user)
            if user in ("one", "six")
            else redirect(request.query.get("then", "/"), Set_Cookie=f"user={user}")
        )

    def take_code(request):
        user, code = request.query["user"], "".join(request.form.values())
        if (user, code) in used or code != pyotp.TOTP(SEED, interval=PERIOD).at(time.time()):
            return "<p role=alert>Try again</p>" + asking(user)
        used.add((user, code))
        return redirect("/", Set_Cookie=f"user={user}")

    def basic(request):
        if request.headers["Authorization"] == "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode():
            return "<h1>Back office</h1>"
        return Reply("Who is there?", 401, {"WWW-Authenticate": 'Basic realm="office"'})

    server.handle("/", home)
    server.handle("/session", sign_in, method="POST")
    server.handle("/code", take_code, method="POST")
    server.handle("/basic", basic)
    server.page(
        "/gate", FORM.replace("Username", "Badge").replace("Password", "Watchword").replace("Sign in", "Open the gate")
    )
    server.page("/stored", STORED)
    server.handle(
        "/opener", lambda sent: home(sent, "<button onclick=\"window.open('/window', 'w', 'popup')\">Sign in</button>")
    )
    server.page("/window", FORM.replace("/session", "/session?then=/closing"))
    server.page("/closing", "<script>opener.location.reload(); close()</script>")


@pytest.fixture(scope="module")
def saved(module_server, module_project):
    """The page logs in by itself, in the place of the person, and takes a moment to do so."""
    serve(module_server)
    project = module_project
    project.env = {"PASSWORD": PASSWORD, "TOTP": f"otpauth://totp/app?secret={SEED}&period={PERIOD}"}
    project.write([flow(role, *steps, role=role) for role, steps in STEPS.items()], auth=AUTH, timeouts={"expect": 3})
    subprocess.run(["git", "init", "-q"], cwd=project.folder, check=True)
    url = f"{module_server.url}/stored#by-hand"
    windowless = {BROWSER_PATH_VARIABLE: find_browser()}
    return project.run_at_terminal("auth", "saved", "--url", url, typed="\n", once="press Enter", env=windowless)


def test_a_saved_login_is_private_and_ignored_by_git(saved, module_project):
    file = module_project.folder / ".auth/saved.json"
    assert saved.exit_code == 0
    assert file.stat().st_mode & 0o077 == 0
    assert (
        "saved.json" not in module_project.execute(["git", "status", "-uall", "--short"], module_project.folder).stdout
    )


@pytest.fixture(scope="module")
def three_ways(saved, module_project):
    project = module_project
    compiled, replay = project.run("compile"), project.run("test", "--strict")
    credentials = {
        f"QAGENT_AUTH_{role.upper().replace(' ', '_').replace('-', '_')}_{key.upper()}": project.env.get(text[7:], text)
        for role, account in AUTH.items()
        for key, text in account.items()
        if key != "steps"
    }
    return compiled, replay, project.run_specs("--workers=2", env=credentials)


@pytest.mark.parametrize("role", AUTH)
def test_a_login_works_in_all_three_ways(three_ways, role):
    compiled, replay, spec = three_ways
    assert replay.statuses[role] == "passed", f"{compiled.output}\n{replay.output}"
    assert spec.statuses[role] == "passed", spec.flow(role)


def test_no_script_holds_a_credential(three_ways, module_project):
    files = json.dumps(module_project.script_files())
    assert [secret for secret in (PASSWORD, SEED, "token-4f9a") if secret in files] == []


def test_a_login_that_cannot_work_says_why(project, server):
    serve(server)
    auth = {
        "saved": AUTH["saved"],
        "typo": AUTH["one box"] | {"totp": "not base32!"},
        "basic": WITH_PASSWORD | {"password": "wrong"},
    }
    flows = [flow(role, *STEPS.get(role, ["login"]), role=role) for role in auth]
    project.write(flows, auth=auth, checks={"screenshotOnFail": False})

    result = project.run("test", env={"PASSWORD": PASSWORD})

    assert result.statuses == {"saved": "error", "typo": "error", "basic": "failed"}
    assert "qagent auth saved" in result.problem("saved")["observation"]
    assert "base32" in result.problem("typo")["observation"]


def test_a_login_that_has_expired_fails_in_any_language(project, server):
    server.handle("/", lambda request: "<a href=/aus>Abmelden</a>" if request.headers["Cookie"] else "Willkommen")
    project.write([flow("enter", "login", role="ada")], auth={"ada": {"cookie": "visit=0123456789abcdef"}})
    assert project.run("compile").exit_code == 0
    server.page("/", "Willkommen <a href=/an>Anmelden</a>")
    assert 'does not show "Abmelden"' in project.run("test", "--strict").problem("enter")["observation"]
