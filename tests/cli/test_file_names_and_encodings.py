"""A project as people name it, save it and check it out."""

import pytest
from support import Project, add_login, flow, shown

from qagent.config.load import load_config
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep
from qagent.plan.changes.changelog import read_changes
from qagent.script.store import Store

NAMES = ["Café / menu", "Sign in", "sign in"]


@pytest.fixture(scope="module")
def checked_out(tmp_path_factory, module_server):
    """Compiled in a folder with spaces, and then saved as Windows would."""
    project = Project(tmp_path_factory.mktemp("untidy") / "My Projects (é)" / "web shop", module_server.url)
    project.folder.mkdir(parents=True)
    add_login(module_server, {"bo": "two words#1"})
    project.write(
        [flow(name, "Login", shown("Hello bo"), role="read-only") for name in NAMES],
        auth={"read-only": {"username": "${WHO}", "password": "secret:PW"}},
    )
    lines = ['QAGENT_AUTH_READ_ONLY_PASSWORD="two words#1"', "QAGENT_AUTH_READ_ONLY_USERNAME=bo"]
    lines += ["", "# Ours", "WHO=bo", "PW='two words#1'", ""]
    (project.folder / ".env").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    assert project.run("compile").exit_code == 0
    for path in [project.config_path, *(path for path in project.scripts.rglob("*") if path.is_file())]:
        is_ours = path.name.endswith((".script.json", ".touched.json", ".spec.ts", "qagent.json"))
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig" if is_ours else "utf-8", newline="\r\n")
    return project


def test_the_scripts_are_still_current_and_replay_untouched(checked_out):
    def contents():
        return {path: path.read_bytes() for path in checked_out.scripts.rglob("*") if path.is_file()}

    before = contents()
    config = load_config(checked_out.config_path)
    store = Store(config)
    for one in config.flows:
        standing = store.standing(one)
        assert (standing.state, standing.edited) == ("current", False)
        assert store.touched(one, standing.script)

    result = checked_out.run("test", "--strict")

    assert (result.exit_code, result.statuses) == (0, dict.fromkeys(NAMES, "passed"))
    assert contents() == before


def test_the_specs_run_alone_with_the_same_dotenv(checked_out):
    assert checked_out.run_specs("--workers=1").statuses == dict.fromkeys(NAMES, "passed")


def test_each_flow_has_files_of_its_own_on_any_file_system(project):
    names = [
        "a/b",
        "a\\b",
        "a_b",
        "../up",
        "A_B",
        "Ab",
        "AB",
        "é",
        "e\u0301",
        "CON",
        "dot.",
        "x:*?",
        "x" * 99,
        "x" * 98,
    ]
    project.write([flow(name, shown("Home")) for name in names])
    project.store({name: [ScriptStep("look", (Shows("Home"),))] for name in names})

    files = [path.name for path in project.scripts.glob("*.script.json")]
    assert len({name.casefold() for name in files}) == len(names)
    assert not set("".join(files)) & set("\\:*?\u0301")
    assert "CON.script.json" not in files
    store = Store(load_config(project.config_path))
    assert {store.standing(one).state for one in store.config.flows} == {"current"}
    assert store.orphans() == []


def test_only_the_first_megabyte_of_a_changelog_is_read(project, server):
    server.page("/news", "\ufeffNew\r\n" + "x" * 2**21, headers={"Content-Type": "text/plain"})
    project.write([], changelog={"sources": [{"type": "url", "url": f"{server.url}/news"}]})

    [text] = read_changes(load_config(project.config_path)).texts

    assert text.startswith("New")
    assert 2**20 - 10 < len(text) <= 2**20
