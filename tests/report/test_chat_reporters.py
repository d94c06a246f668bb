"""Slack and Telegram, through their SDKs, against stand-ins that refuse what the services refuse."""

import asyncio
import json
import logging
import re
from types import SimpleNamespace

import pytest
from support import Server, flow, shown
from support.chat_apis import BARE_MARKUP, PATHS, TELEGRAM_TOKEN, Chats

from qagent.config.load import load_config
from qagent.core.run import FlowResult, Heal, Run, StepResult
from qagent.report.publish import publish

MARKUP = "<!channel> @here <b>*x*</b> &amp; <https://a.example|b>"
PNG = b"\x89PNG\r\n\x1a\n"

every_chat = pytest.mark.parametrize("kind", PATHS)


@pytest.fixture
def chats(server):
    return Chats(server)


@pytest.fixture
def send(project, chats):
    def send(kind, flows, settings=None, **facts):
        project.write([], reporters=[chats.settings[kind] | (settings or {})])
        run = Run(**{"app": "Shop", "url": project.url, "started_at": "2026-01-02T03:04:05"} | facts, flows=flows)
        [outcome] = publish(load_config(project.config_path), run)
        return outcome.line

    return send


def failed(name, seen="$24", screenshot=None, **keys):
    step = StepResult("s2", "verify the total", "failed", expected="$25", seen=seen, screenshot=screenshot)
    return FlowResult(name, name, status="failed", steps=[step], **keys)


@every_chat
def test_a_message_tells_the_run(kind, send, chats):
    healed = StepResult("s1", "click Pay", "passed", heals=[Heal("Pay", "Pay now", "same place")])
    flows = [
        failed("Old", quarantine="known"),
        failed("Checkout"),
        FlowResult("p", "Pay", status="passed", steps=[healed]),
    ]
    link = "https://ci.example/run?id=1&try=2"
    facts = {"branch": "main", "commit": "abcdef0123456", "ci_url": link, "duration": 12.34}
    send(kind, flows, warnings=[f"script {n} is stale" for n in range(9)], errors=["the after hook failed"], **facts)
    [text] = chats.read
    wanted = ["Failed: Shop", "1 passed, 1 failed, 1 in quarantine in 12.3s", "Branch main, commit abcdef01", link]
    wanted += ["Checkout failed\nStep 2: verify the total\nExpected: $25\nSeen: $24", "Pay → Pay now"]
    wanted += ["Error: the after hook failed", "script 0 is stale", "More warnings left out: 7", "does not gate: known"]
    assert [part for part in wanted if part not in text] == []
    assert text.index("Checkout failed") < text.index("Old failed")


@every_chat
@pytest.mark.parametrize("filler", ["", "&" * 5000, "😀" * 5000], ids=["short", "entities", "astral"])
def test_500_failures_fit_and_the_rest_is_counted(kind, filler, send, chats):
    flows = [failed(f"flow{n} {filler}", f"{n} {filler}", quarantine=filler or None) for n in range(500)]
    many = [f"{n}{filler}" for n in range(50)]
    for one in flows:
        one.cause, one.steps[0].intent, one.steps[0].expected = "page-changed", f"a{filler}", f"b{filler}"
        one.steps[0].heals = [Heal(filler, filler, filler)]
    link = "https://ci.example/" + "a" * 380
    line = send(kind, flows, app=f"a{filler}", branch=filler, warnings=many, errors=many, ci_url=link)
    assert line.startswith("Sent to")
    told = chats.read[0].count("✗ flow")
    assert told > 0
    assert f"Left out: {500 - told} more" in chats.read[0]


@every_chat
def test_an_app_that_is_down_is_one_cause(kind, send, chats):
    down = "the app does not answer"
    midway = FlowResult("m", "midway", status="error", steps=[StepResult("s3", "click Pay", "error", observation=down)])
    send(kind, [midway, *(FlowResult("f", f"flow{n}", status="error", observation=down) for n in range(299))])
    [text] = chats.read
    assert f"300 flows could not be tested: midway, flow0, flow1 and 297 more\n{down}" in text
    assert (text.count(down), "Left out" in text) == (1, False)


@every_chat
def test_page_text_stays_text(kind, send, chats):
    send(kind, [failed(MARKUP, MARKUP + "\x1b")], app=MARKUP, branch=MARKUP, warnings=[MARKUP])
    assert chats.read[0].count(MARKUP) == 5
    [request] = chats.requests(kind)
    if kind == "telegram":
        assert re.search("<code>[^<]*Seen: [^<]*@here", request.form["text"])
    else:
        message = json.loads(request.body)
        texts = [block["text"] for block in message["blocks"]]
        assert {text["type"] for text in texts} == {"plain_text"}
        assert not BARE_MARKUP.search("".join([message["text"], *(text["text"] for text in texts)]))
        assert message["mrkdwn"] is False


@pytest.fixture
def waits(monkeypatch):
    waits = []

    async def wait(seconds):
        waits.append(seconds)

    monkeypatch.setattr("slack_sdk.http_retry.builtin_handlers.time", SimpleNamespace(sleep=waits.append))
    monkeypatch.setattr("qagent.report.telegram.asyncio", SimpleNamespace(sleep=wait, run=asyncio.run))
    return waits


@every_chat
@pytest.mark.parametrize(("asked", "waited", "sent"), [([17], [17], 1), ([2] * 9, [2] * 3, 0), ([3600], [], 0)])
def test_429_is_retried_as_asked_within_bounds(kind, asked, waited, sent, send, chats, waits):
    chats.waits = list(asked)
    line = send(kind, [failed("Checkout")])
    assert (list(map(int, waits)), len(chats.read), line.startswith("Sent")) == (waited, sent, bool(sent))


@every_chat
@pytest.mark.parametrize("status", [None, 200, 404, 500])
def test_no_secret_is_logged_or_shown(kind, status, send, server, caplog, capsys):
    if status:
        server.page(PATHS[kind], f"Cannot POST {PATHS[kind]}", method="POST", status=status)
    with caplog.at_level(logging.DEBUG):
        line = send(kind, [failed("Checkout")])
    assert ("did not take the message" in line) == bool(status), line
    assert "SecretValue" not in "".join([line, caplog.text, *capsys.readouterr()])


@pytest.mark.parametrize(
    ("kind", "settings", "said"),
    [
        ("bot", {"bot_token": "xoxb-revoked"}, "invalid_auth"),
        ("webhook", {"webhook": "secret:UNSET_HOOK"}, "set UNSET_HOOK"),
        ("webhook", {"webhook": "hookSecretValue"}, "not an http"),
        ("telegram", {"bot_token": "two words"}, "not a token"),
        ("telegram", {"chat_id": "5"}, "chat 5: Refused"),
        ("telegram", {"chat_id": "5", "topic_id": 7}, 'chat 5, topic 7: Refused.*"topic_id"'),
        ("telegram", {"topic_id": "Builds"}, '"topic_id" is "Builds".*link'),
        ("telegram", {"topic_id": 0}, '"topic_id" is "0"'),
    ],
)
def test_a_wrong_setting_is_named(kind, settings, said, send):
    assert re.match(f"Warning: .*{said}", send(kind, [failed("Checkout")], settings))


@pytest.mark.parametrize(("topic", "sent"), [(42, "42"), ("${TOPIC}", "7"), ("${NO_TOPIC:-}", None), (None, None)])
def test_telegram_posts_in_a_topic(topic, sent, send, chats, monkeypatch):
    monkeypatch.setenv("TOPIC", "7")
    assert send("telegram", [failed("Checkout")], topic and {"topic_id": topic}) == "Sent to telegram."
    assert [request.form.get("message_thread_id") for request in chats.requests("telegram")] == [sent]


def test_a_bot_uploads_the_first_screenshots_and_no_other_file(send, project, server):
    project.reports.mkdir()
    (project.folder / "outside.png").write_bytes(PNG + b"private")
    (project.reports / "link.png").symlink_to(project.folder / "outside.png")
    (project.reports / "text.png").write_text("private")
    for number in range(5):
        (project.reports / f"{number}.png").write_bytes(PNG + b"%d" % number)
    names = ["../outside.png", "link.png", "text.png", "gone.png", *(f"{number}.png" for number in range(5))]
    assert send("bot", [failed(name, name, f"qagent-reports/{name}") for name in names]) == "Sent to slack."
    assert [request.body for request in server.requests_to("/upload", "POST")] == [PNG + b"0", PNG + b"1", PNG + b"2"]
    [shared] = server.requests_to("/api/files.completeUploadExternal", "POST")
    assert {"channel_id": "C01", "thread_ts": "1.5"}.items() <= (shared.form | shared.query).items()


def test_the_command_reports_an_app_that_is_down_although_a_reporter_fails(project, chats):
    with Server() as app:
        project.url = app.url
    broken = {"type": "slack", "webhook": f"{chats.server.url}/revoked"}
    project.write(
        [flow("home", shown("Home")), flow("cart", shown("Cart"))],
        timeouts={"app": 0},
        reporters=[broken, chats.settings["webhook"], chats.settings["telegram"] | {"bot_token": "secret:BOT"}],
    )
    result = project.run("test", env={"BOT": TELEGRAM_TOKEN})
    assert result.exit_code == 2
    assert ["Could not be tested" in text and project.url in text for text in chats.read] == [True, True]
    assert "Warning: the slack reporter failed" in result.output
    assert "SecretValue" not in result.output
