"""`qagent learn`."""

import json

import pytest
from support import flow, go, shown
from support.model_api import ModelApi, call

from qagent.config.load import load_config
from qagent.knowledge.base import KnowledgeBase

PASSWORD = "tern-and-gull-4471"
TOKEN = "prices-key-99120"


def told_on(project, url):
    return KnowledgeBase(load_config(project.config_path)).about(url)[2:-1]


def test_a_model_is_told_the_note_on_the_pages_that_match(project, server):
    for path in ("/claims/7", "/other"):
        server.page(path, "<h1>Desk</h1>")
    with ModelApi(lambda _: call("finish")) as api:
        steps = [go("/claims/7"), "file the claim", shown("Desk")], [go("/other"), "file the claim", shown("Desk")]
        project.write([flow("claim", *steps[0]), flow("other", *steps[1])], model=api.settings(name="one"))
        saved = project.run("learn", "/claims/*", "To file a claim, press Stamp.")
        project.run("compile")

    assert (saved.exit_code, "qa/knowledge/claims-page.md" in saved.output) == (0, True)
    told = {("\n/claims/7 " in asked.first_text, "press Stamp" in asked.first_text) for asked in api.asked}
    assert told == {(True, True), (False, False)}


@pytest.mark.no_browser
def test_notes_gather_in_the_teams_folder_and_stay_text(project):
    (project.folder / "skills/sums").mkdir(parents=True)
    (project.folder / "skills/sums/SKILL.md").write_text("---\ndescription: Sums\n---\nAdd.")
    (project.folder / "notes").mkdir()
    (project.folder / "notes/caf-c3-a9-page.md").write_text("---\npersona: barista\nurl: /caf%C3%A9\n---\nYou brew.")
    project.write([], knowledge=["skills", "notes"])
    config, odd = project.config_path.read_bytes(), "---\npersona: x\n---\n${HOME}"

    for arguments in ([f"{project.url}/café", odd], ["/café", "Two."], ["/café", "Two."], ["Dates are day first."]):
        assert project.run("learn", "--", *arguments).exit_code == 0

    assert told_on(project, "/caf%C3%A9") == [f"{odd}\n\nTwo.", "Dates are day first."]
    assert (told_on(project, "/"), project.config_path.read_bytes()) == (["Dates are day first."], config)


@pytest.mark.no_browser
def test_with_no_text_it_asks(project):
    (project.folder / "rules.md").write_text("Be brief.")
    project.write([], knowledge=["rules.md"])
    assert project.run_at_terminal("learn", typed="/cart\nShipping is free.\n").exit_code == 0
    assert told_on(project, "/cart") == ["Be brief.", "Shipping is free."]
    assert json.loads(project.config_path.read_bytes())["knowledge"] == ["rules.md", "qa/knowledge"]


@pytest.mark.no_browser
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["/cart"], "There is no text to save. Give it"),
        (["cart", "Free."], '"cart" is not a pattern of pages'),
        (["/cart", "It", "is", "free"], "in quotes"),
        (["https://elsewhere.example/cart", "Free."], "not the app's"),
        (["x" * 8001], "a note may have 8,000"),
        (["/login", f"Log in with {PASSWORD}."], "holds a secret: ${PASSWORD}"),
        ([f"prices?key={TOKEN}", "Free."], "holds a secret: ${PRICES_TOKEN}"),
    ],
)
def test_bad_input_changes_nothing(project, arguments, said):
    (project.folder / ".env").write_text(f"PASSWORD={PASSWORD}\nPRICES_TOKEN={TOKEN}\n")
    project.write([], auth={"user": {"username": "ada", "password": "${PASSWORD}"}})
    config = project.config_path.read_bytes()

    result = project.run("learn", *arguments)

    assert (result.exit_code, said in result.output) == (2, True)
    assert (PASSWORD in result.output, TOKEN in result.output) == (False, False)
    assert ((project.folder / "qa").exists(), project.config_path.read_bytes()) == (False, config)


@pytest.mark.no_browser
def test_a_username_is_no_secret_whatever_its_role_is_called(project):
    project.write([], auth={"key-account": {"username": "bob@example.test", "password": PASSWORD}})
    assert project.run("learn", "Sign in as bob@example.test").exit_code == 0


@pytest.mark.no_browser
def test_a_folder_may_be_named_with_a_tilde(project):
    (project.folder / "~our-notes").mkdir()
    project.write([], knowledge=["~our-notes"])
    assert project.run("learn", "Be brief.").exit_code == 0
    assert told_on(project, "/") == ["Be brief."]
