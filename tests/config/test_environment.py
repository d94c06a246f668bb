"""Filling placeholders from the environment, .env and secret files."""

import json
import os
from pathlib import Path

import pytest

from qagent.config.load import load_config
from qagent.core.errors import QAgentError
from qagent.core.template import credential

NAMES = "QAGENT_APP_URL ONE TWO THREE EMPTY PW WHO SID HOOK API_KEY KEYWORD QAGENT_AUTH_ADMIN_PASSWORD"


@pytest.fixture(autouse=True)
def _empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES.split():
        monkeypatch.delenv(name, raising=False)


def environment(dotenv="", **settings):
    Path(".env").write_bytes(dotenv.encode())
    Path("qagent.json").write_text(json.dumps({"app": {"url": "http://localhost:3000"}} | settings))
    return load_config(Path("qagent.json")).environment


def typing(field, value):
    return [{"name": "Type", "steps": [{"action": "fill", "field": field, "value": value}]}]


def test_the_process_beats_dotenv_which_is_read_as_written_and_changes_nothing(monkeypatch):
    monkeypatch.setenv("ONE", "process")
    values = environment('\ufeffONE=file\r\nexport TWO = "p${ONE}#{{x}}"\r\nEMPTY=\r\n')
    assert values.fill("${ONE} ${TWO} ${EMPTY:-a} ${THREE:-b} <${EMPTY}>") == "process p${ONE}#{{x}} a b <>"
    assert values.fill("secret:TWO") == "p${ONE}#{{x}}"
    assert values.fill("{{unique}}", {"unique": "${ONE}"}) == "${ONE}"
    assert "TWO" not in os.environ


def test_a_dotenv_line_that_cannot_be_read_is_a_warning_without_its_text():
    (warning,) = environment("ONE=1\n\nPW: hunter2\n").warnings
    assert warning.startswith(".env:3: this line was skipped")
    assert "hunter2" not in warning


def test_everything_missing_is_named_at_once_as_the_user_wrote_it():
    values = environment("EMPTY=", auth={"admin": {"username": "${WHO}", "password": "secret:PW"}})
    with pytest.raises(QAgentError) as caught:
        values.require(
            [credential("admin", "password"), "${ONE} {{unique}} ${ONE} ${TWO:-x}", "secret:EMPTY", "secret:PW"]
        )
    assert str(caught.value).splitlines() == [
        "3 values are missing:",
        "  secret:PW: set PW in the environment or in .env.",
        "  ${ONE}: set ONE in the environment or in .env.",
        "  secret:EMPTY: it is empty. Set EMPTY in the environment or in .env.",
    ]
    for template, name in ((credential("admin", "username"), "WHO"), ("{{unique}}", "unique")):
        with pytest.raises(QAgentError, match=name):
            values.fill(template)


def test_credentials_come_from_the_role_even_when_it_names_the_credential_itself():
    auth = {"read-only": {"username": "${WHO}@shop.test"}, "admin": {"password": "${QAGENT_AUTH_ADMIN_PASSWORD}"}}
    values = environment("WHO=bo\nQAGENT_AUTH_ADMIN_PASSWORD=hunter2", auth=auth)
    assert values.fill(credential("read-only", "username")) == "bo@shop.test"
    assert values.fill(credential("admin", "password")) == "hunter2"


def test_secret_files_lose_their_line_ending_and_cannot_leave_their_folder(tmp_path):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys" / "PW").write_bytes(b"hunter2 \r\n")
    (tmp_path / "outside").write_text("no")
    values = environment("PW=from-dotenv\nTWO=x", secrets={"provider": "file", "path": "${ONE:-keys}"})
    assert values.fill("secret:PW") == "hunter2 "
    with pytest.raises(QAgentError, match=r"in the file keys.TWO"):
        values.fill("secret:TWO")
    for key in ("../outside", "..\\outside", str(tmp_path / "outside")):
        with pytest.raises(QAgentError, match="cannot leave the secrets folder"):
            values.fill(f"secret:{key}")


@pytest.mark.parametrize(
    ("template", "is_secret"),
    [
        ("secret:ANYTHING", True),
        (credential("key-account", "password"), True),
        (credential("key-account", "cookie"), True),
        (credential("key-account", "username"), False),
        (credential("hidden", "username"), True),
        ("my ${SID}", True),
        ("${ONE}", True),
        ("${API_KEY} ", True),
        ("${PGPASSWORD}", True),
        ("${accessToken}", True),
        ("${KEYWORD} ${PASSENGER} ${WHO} {{unique}} password", False),
    ],
)
def test_a_secret_is_known_by_its_place_or_its_name(template, is_secret):
    auth = {
        "key-account": {"username": "${WHO}", "password": "literal", "cookie": "sid=${SID}"},
        "hidden": {"username": "secret:TWO"},
    }
    assert environment(auth=auth, flows=typing("New password", "${ONE}")).is_secret(template) is is_secret


def test_every_readable_secret_has_a_stand_in_that_does_not_give_it_away():
    values = environment(
        "PW=from-env\nAPI_KEY=typed-key\nWHO=bo\nUNUSED_TOKEN=unused",
        app={"url": "http://ada:in%20url@localhost:3000"},
        auth={
            "admin": {"username": "ada", "password": "literal", "cookie": 'sid=abc==; csrf="def"'},
            "editor": {"username": "${WHO}", "password": "secret:PW", "cookie": "a=${SID}; b=readable"},
            "viewer": {"password": "${ONE:-fallback}", "cookie": ""},
            "absent": {"password": "secret:TWO"},
        },
        reporters=[{"type": "slack", "webhook": "secret:HOOK"}, {"type": "telegram", "bot_token": "1:t", "chat_id": 5}],
        browser={"headers": {"Authorization": "Bearer ghi", "Accept-Language": "de"}},
        flows=typing("Key", "${API_KEY}"),
    )
    assert values.secrets() == {
        "literal": credential("admin", "password"),
        **dict.fromkeys(['sid=abc==; csrf="def"', "abc==", "def"], credential("admin", "cookie")),
        "from-env": "secret:PW",
        "readable": credential("editor", "cookie"),
        "fallback": "${ONE}",
        "1:t": "[telegram bot_token]",
        **dict.fromkeys(["Bearer ghi", "ghi"], "[Authorization header]"),
        **dict.fromkeys(["in%20url", "in url"], "[app.url password]"),
        "typed-key": "${API_KEY}",
    }


def test_a_spec_gets_dotenv_secrets_the_url_and_credentials(tmp_path, monkeypatch):
    monkeypatch.setenv("TWO", "process")
    (tmp_path / "PW").write_text("hunter2\n")
    values = environment(
        "ONE=1\nTWO=file",
        secrets={"provider": "file", "path": "."},
        auth={"read-only": {"username": "bo", "password": "secret:PW"}, "absent": {"password": "secret:THREE"}},
    )
    assert values.variables() == {
        "ONE": "1",
        "TWO": "process",
        "PW": "hunter2",
        "QAGENT_APP_URL": "http://localhost:3000",
        "QAGENT_AUTH_READ_ONLY_USERNAME": "bo",
        "QAGENT_AUTH_READ_ONLY_PASSWORD": "hunter2",
    }


def test_unique_in_a_credential_is_left_for_each_attempt_to_fill():
    account = {"username": "${WHO}+{{ unique }}", "password": "Long-enough-{{unique}}!", "cookie": "a={{unique}}"}
    values = environment("WHO=bo", auth={"new": account})
    password = credential("new", "password")
    values.require([password])
    assert values.fill(password, {"unique": "abc"}) == "Long-enough-abc!"
    assert values.has_value(account["cookie"])
    assert values.variables()["QAGENT_AUTH_NEW_USERNAME"] == "bo+{{unique}}"
    assert values.secrets() == {"Long-enough-": "[part of new's password]"}


def test_what_a_request_sends_as_a_secret_header_or_a_password_is_secret():
    headers = {"Authorization": "Bearer ${ONE}", "X-Team": "${WHO}"}
    step = {"action": "request", "target": "/", "headers": headers, "value": {"users": [{"password": "${TWO}"}]}}
    flows = [{"name": "Ask", "steps": ["wait"], "after": [{"use": "ask"}]}]
    values = environment("ONE=first\nTWO=second\nWHO=bo", blocks={"ask": [step]}, flows=flows)
    assert set(values.secrets()) == {"Bearer first", "first", "second"}
