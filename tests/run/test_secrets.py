"""Marker secrets go into an app that echoes them, and must come out nowhere."""

import base64
import html
import io
import json
import struct
import sys
import zipfile
import zlib
from types import SimpleNamespace
from urllib.parse import quote, quote_plus, unquote, unquote_plus

import pytest
from support import Project, Reply, Server, click, fill, flow, go, redirect, shown, verify
from support.chat_apis import HOOK, SLACK_TOKEN, TELEGRAM_TOKEN, Chats
from support.model_api import KEY, ModelApi, call

from qagent.browser.evidence import redact_archive
from qagent.core.redaction import Redactor

# Each has a run of letters and digits that only base64 changes, so the search needs no knowledge of the redactor.
PASSWORD = 'ada "pw7Marker4Kq"&<é>/+'
COOKIE, BEARER, SAVED = "ck7Marker4Kq9Zx2Lm", "br7Marker4Kq9Zx2Lm", "sv7Marker4Kq9Zx2Lm"
# This session belongs to a flow that passes in replay, where no failure or snapshot makes QAgent read its cookies.
QUIET = "qt7Marker4Kq9Zx2Lm"
TOTP, UNUSED, PRINTED = "MARKERJBSWY3DPEH", "un7Marker4Kq", "rn7Marker4Kq"
MARKERS = ["pw7Marker4Kq", COOKIE, BEARER, SAVED, QUIET, TOTP, UNUSED, PRINTED, KEY]
MARKERS += [HOOK.rpartition("/")[2], SLACK_TOKEN, TELEGRAM_TOKEN.partition(":")[2]]
FORM = """<h1>Sign in</h1><form method="post" action="/session"><label>Username <input name="user"></label>
    <label>Password <input name="password" type="password"></label><button>Sign in</button></form>"""
PINK, ROW = b"\xff\x00\xff", 30


def encodings(secret):
    basic = base64.b64encode(f"ada:{secret}".encode()).decode()
    return [secret, quote_plus(secret), quote(secret, safe="/&+"), json.dumps(secret), basic]


ECHOES = [*encodings(PASSWORD), *encodings(COOKIE), BEARER, TOTP]


def account(button):
    rows = "".join(f"<div>{html.escape(one)}</div>" for one in ECHOES)
    return f"""<style>body {{ margin: 0 }} div, input {{ display: block; height: {ROW}px; box-sizing: border-box }}
        </style>{rows}<input aria-label=Copy value="{COOKIE}"><div>Plain words</div>
        <h1>Account</h1><p>Zone America/Los_Angeles</p><button>End session {COOKIE}</button><button>admin 1</button>
        <button name=keep onclick="fetch('/save', {{ method: 'POST' }}).then(() => (out.textContent = 'Kept'))"
        >{button}</button><p id=out></p><script>
        document.cookie = 'zone=America/Los_Angeles';
        fetch('/me?t={BEARER}', {{ headers: {{ Authorization: 'Bearer {BEARER}' }} }});
        console.error({json.dumps(" ".join(ECHOES))});</script>"""


def serve(server):
    def sign_in(request):
        if request.form.get("password") != PASSWORD:
            return FORM
        return redirect("/account", Set_Cookie=f"sid={COOKIE}; HttpOnly")

    server.handle("/", lambda request: "<h1>Welcome</h1>" if SAVED in request.headers.get("Cookie", "") else FORM)
    server.handle("/session", sign_in, method="POST")
    server.page("/account", account("Save"))
    server.page("/save", "{}", method="POST")
    server.page("/framed", f"<h1>Pay</h1><iframe src='{server.other_url}/card'></iframe>")
    server.page("/card", "<input aria-label=Code oninput=\"fetch('/typed')\">")
    server.handle("/whoami", lambda request: f"<h1>You</h1><p>{request.headers['Cookie']}</p>")
    server.page("/token", '{"key": "1"}', headers={"Content-Type": "application/json"})


def flows(python):
    start = ["login"]
    prints = [python, "-c", "import json, os; print(json.dumps({'token': os.environ['PRINTED']}))"]
    dumps = [python, "-c", "import os, sys; sys.exit(os.environ['UNUSED'] + ' ' + sys.argv[1])", "{{token}}"]
    return [
        flow(
            "passes",
            *start,
            shown("America/Los_Angeles"),
            click("the first button"),
            click("admin 1"),
            click("Save", expect="'Kept' is shown"),
            role="ada",
        ),
        flow("fails", *start, {"action": "request", "target": "/token"}, shown("Chapter 1"), role="ada"),
        flow("asks", *start, verify("whoever reads this would feel at home"), role="ada"),
        flow("saved", "login", go("/whoami"), shown("Nobody"), role="saved"),
        flow("quiet", go("/quiet"), {"action": "request", "target": "/token"}, shown("Quiet")),
        flow("elsewhere", go("/framed"), fill("Code", "secret:PASSWORD"), shown("Pay")),
        flow("command", {"action": "run", "target": prints}, {"action": "run", "target": dumps}, shown("Sign in")),
    ]


def answer(asked):
    if "look" not in asked.tools:
        return "OK"
    return call("give_up", reason="No telling") if asked.turn else call("look", screenshot=True)


def unpacked(name, content):
    yield name, content
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for inner in archive.namelist():
                yield from unpacked(f"{name}/{inner}", archive.read(inner))


def leaks(content):
    """The markers in these bytes, as they are or in base64 at any alignment."""

    def forms(marker):
        shifted = (base64.b64encode(b"x" * offset + marker.encode()) for offset in range(3))
        return [marker.encode(), *(one[4:-4] for one in shifted)]

    return [marker for marker in MARKERS if any(form in content for form in forms(marker))]


@pytest.fixture(scope="module")
def world(tmp_path_factory, module_server):
    project, server = Project(tmp_path_factory.mktemp("secrets"), module_server.url), module_server
    serve(server)
    quiet = f"""<h1>Quiet</h1><p>Visit {QUIET}</p>
        <script>console.error('{"x" * 975}{QUIET}'); console.error('lost {QUIET}')</script>"""
    server.handle("/quiet", lambda _: Reply(quiet, headers={"Set-Cookie": f"visit={QUIET}"}))
    project.env = {"PASSWORD": PASSWORD, "TOTP": TOTP, "UNUSED": UNUSED, "PRINTED": PRINTED, "MODEL": KEY}
    project.env |= {
        "GITHUB_ACTIONS": "true",
        "SLACK": SLACK_TOKEN,
        "TELEGRAM": TELEGRAM_TOKEN,
        "ONE": "1",
        "WORD": "admin",
    }
    outside = tmp_path_factory.mktemp("outside")
    cookie = {"name": "sso", "value": SAVED, "domain": "127.0.0.1", "path": "/", "expires": -1}
    cookie |= {"httpOnly": True, "secure": False, "sameSite": "Lax"}
    (outside / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    written, results = {}, {}

    def run(name, *arguments):
        results[name] = project.run(name, *arguments)
        written[f"{name}: output"] = results[name].output.encode()
        # After each command, since a later one may replace a file.
        for path in project.folder.rglob("*"):
            if path.is_file() and ".git" not in path.parts:
                written.update(unpacked(f"{name}: {path.relative_to(project.folder)}", path.read_bytes()))

    def git(*arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@shop.test", *arguments]
        assert project.execute(command, project.folder).returncode == 0

    with Server() as chat_server, ModelApi(answer) as api:
        chats = Chats(chat_server).settings
        project.env |= {"HOOK": chats["webhook"]["webhook"], "GITHUB_STEP_SUMMARY": str(project.folder / "summary.md")}
        reporters = [{"type": kind} for kind in ("console", "html", "junit", "github")]
        reporters += [{"type": "json", "path": "json"}, chats["webhook"] | {"webhook": "secret:HOOK"}]
        reporters += [
            chats["bot"] | {"bot_token": "secret:SLACK"},
            chats["telegram"] | {"bot_token": "secret:TELEGRAM"},
        ]
        run("init", server.url)
        project.write(
            flows(sys.executable),
            auth={
                "ada": {"username": "ada", "password": "secret:PASSWORD"},
                "saved": {"storage_state": str(outside / "state.json")},
                "admin": {"username": "admin", "password": "secret:WORD"},
                "unused": {"username": "bo", "password": "secret:UNUSED", "totp": "secret:TOTP"},
                "short": {"username": "cy", "password": "secret:ONE"},
            },
            hooks={"after": [sys.executable, "-c", "import os, sys; sys.exit('hook ' + os.environ['UNUSED'])"]},
            reporters=reporters,
            model=api.settings(api_key="secret:MODEL", transcript=True),
            checks={"screenshotOnPass": True},
            learning={"enabled": True, "mode": "staging"},
            changelog="The account page was changed. ${PASSWORD}",
            inference=False,
        )
        git("init", "-b", "main")
        git("add", "qagent.json")
        git("commit", "-m", "First")
        git("checkout", "-b", "feature")
        run("doctor")
        run("compile", "passes", "quiet")
        run("prove", "quiet")
        server.page("/account", account("Submit"))
        run("test", "--trace", "--heal")
        run("report", "html")
        run("plan", "--json")
        run("merge", "main", "--yes")
    for service, requests in (("chat", chat_server.requests), ("model", api.requests)):
        written |= {f"{service} {place}": request.body for place, request in enumerate(requests)}
    return SimpleNamespace(project=project, written=written, results=results, api=api, chats=chat_server)


def test_no_byte_that_is_written_or_sent_holds_a_secret(world):
    for kind in (".spec.ts", ".script.json", ".touched.json", ".zip/", ".html", ".xml", "summary.md", "proposed"):
        assert any(kind in name for name in world.written), kind
    assert any("[cookie sid]" in asked.all_text for asked in world.api.asked)
    assert len({request.path for request in world.chats.requests}) >= 3
    assert {name: found for name, content in world.written.items() if (found := leaks(content))} == {}


def test_the_search_finds_each_form():
    assert all(leaks(one.encode()) for one in ECHOES)


def test_each_flow_got_as_far_as_its_secret(world):
    result = world.results["test"]
    assert result.statuses == {
        **dict.fromkeys(("passes", "quiet"), "passed"),
        **dict.fromkeys(("fails", "saved"), "failed"),
        **dict.fromkeys(("asks", "elsewhere", "command"), "error"),
    }
    assert "[secret:UNUSED] [token]" in result.problem("command")["observation"]
    assert result.problem("saved")["id"] == "s3"
    assert "Score:" in world.results["prove"].output
    assert "hook [secret:UNUSED]" in result.output
    assert "console error: lost [cookie visit]" in [step["observation"] for step in result.flow("quiet")["steps"]]
    assert QUIET[:8] not in json.dumps(result.run), "a cut left the start of it"


def test_a_secret_is_not_typed_in_a_frame_of_another_host(world, module_server):
    assert "localhost is not an allowed host" in world.results["test"].problem("elsewhere")["observation"]
    assert module_server.requests_to("/card")
    assert not module_server.requests_to("/typed")


def test_nor_is_a_token_that_a_step_saved(project, server):
    serve(server)
    prints = {"action": "run", "target": [sys.executable, "-c", "import os; print(os.environ['REPLY'])"]}
    project.write([flow("saved", prints, go("/framed"), fill("Code", "{{token}}"), shown("Pay"))])

    result = project.run("test", env={"REPLY": json.dumps({"token": PRINTED})})

    assert ("not an allowed host" in result.output, server.requests_to("/typed")) == (True, [])


def test_exploring_lets_no_marker_out(project, server):
    serve(server)
    server.handle("/", lambda request: account("Save") if COOKIE in request.headers.get("Cookie", "") else FORM)
    project.write([], auth={"ada": {"username": "ada", "password": "secret:PASSWORD", "totp": "secret:TOTP"}})
    project.install_playwright_test()

    result = project.run("explore", "--steps", "30", env={"PASSWORD": PASSWORD, "TOTP": TOTP})

    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert "End session" in (project.folder / "qagent-explore/action_tape.jsonl").read_text()
    assert {path.name: leaks(path.read_bytes()) for path in files if leaks(path.read_bytes())} == {}
    assert leaks(result.output.encode()) == []


def test_short_secrets_and_settings_in_cookies_garble_nothing(world):
    spec = world.project.script_files()["passes.spec.ts"]
    assert "name: 'admin 1'" in spec
    assert "has: 'America/Los_Angeles'" in spec
    assert "Chapter 1" in world.results["test"].problem("fails")["expected"]


def left_edge(png):
    """The first pixel of each row. It has no left neighbour, so each of PNG's filters needs only the one above."""
    width, _, _, colour = struct.unpack(">IIBB", png[16:26])
    position, data = 8, b""
    while position < len(png):
        size, kind = struct.unpack(">I4s", png[position : position + 8])
        data += png[position + 8 : position + 8 + size] if kind == b"IDAT" else b""
        position += size + 12
    rows, pixel = zlib.decompress(data), bytes(3)
    for start in range(0, len(rows), 1 + width * {2: 3, 6: 4}[colour]):
        share = (0, 0, 1, 0.5, 1)[rows[start]]
        pixel = bytes((rows[start + 1 + place] + int(pixel[place] * share)) % 256 for place in range(3))
        yield pixel


@pytest.mark.parametrize("whose", ["passes", "fails", "the model's"])
def test_a_screenshot_is_masked_wherever_a_secret_shows(world, whose):
    if whose == "the model's":
        body = json.dumps(next(asked.body for asked in world.api.asked if asked.has_image))
        png = base64.b64decode(body[body.index("iVBORw0KGgo") :].partition('"')[0])
    else:
        [path] = [step["screenshot"] for step in world.results["test"].flow(whose)["steps"] if step.get("screenshot")]
        png = (world.project.folder / path).read_bytes()
    middles = list(left_edge(png))[ROW // 2 :: ROW]
    # After the echoes come a field that holds one, and plain words.
    assert [pixel == PINK for pixel in middles[: len(ECHOES) + 2]] == [True] * (len(ECHOES) + 1) + [False]


@pytest.mark.parametrize("secret", ["1234", "type", "before", "12345678"])
def test_a_short_or_numeric_secret_leaves_a_trace_readable(tmp_path, secret):
    event = {"type": "before", "startTime": 1234.5, "wallTime": 12345678, "params": {"value": secret}}
    with zipfile.ZipFile(tmp_path / "trace.zip", "w") as archive:
        archive.writestr("trace.trace", json.dumps(event) + "\n")
    with zipfile.ZipFile(io.BytesIO(redact_archive(tmp_path / "trace.zip", Redactor({secret: "pin"})))) as archive:
        assert json.loads(archive.read("trace.trace")) == event | {"params": {"value": "[pin]"}}


@pytest.mark.parametrize(
    ("echo", "decode"),
    [
        ("it%27s+a%2fb%26%3c%c3%a9", unquote_plus),
        ("it's%20a/b&%3C%C3%A9", unquote),
        ("it%2527s%2520a%252Fb%2526%253C%25C3%25A9", lambda text: unquote(unquote(text))),
        ("it&#39;s a&#x2F;b&amp;&lt;é", html.unescape),
        (r"say \&quot;a\\b\n\ud83d\ude00", lambda text: json.loads(f'"{html.unescape(text)}"')),
        (r"it\u0027s a\/b\u0026\u003C\u00e9", lambda text: json.loads(f'"{text}"')),
    ],
)
def test_a_secret_is_found_whichever_of_its_characters_an_encoder_escapes(echo, decode):
    assert Redactor({decode(echo): "pw"}).distinctive(f"a={echo};") == "a=[pw];"
