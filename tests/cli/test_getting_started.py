"""`qagent init`, `doctor` and `demo`."""

from support import flow, shown
from support.model_api import KEY, Fail, ModelApi, in_order


def test_init_writes_a_config_that_passes_and_never_overwrites_one(project, server):
    (project.folder / ".gitignore").write_text("dist\n.env")

    assert project.run("init", server.url.removeprefix("http://")).exit_code == 0

    assert (project.folder / ".gitignore").read_text() == "dist\n.env\nqagent-reports/\n"
    result = project.run("test")
    assert (result.exit_code, result.run["warnings"]) == (0, []), result
    written = project.config_path.read_text()
    assert project.run("init").exit_code == 2
    assert project.config_path.read_text() == written


def test_init_refuses_what_is_not_a_web_address(project):
    assert project.run("init", "ftp://localhost").exit_code == 2
    assert list(project.folder.iterdir()) == []


def marks(result):
    return [line.partition(":")[0] for line in result.output.splitlines() if line[0] in "✓✗"]


def test_doctor_names_each_thing_that_is_wrong(project, server):
    project.write([flow("home", "login", shown("Home"), role="admin")], auth={"admin": {"cookie": "secret:SESSION"}})

    sound = project.run("doctor", env={"SESSION": "user=ada"})
    assert (sound.exit_code, marks(sound)) == (
        0,
        ["✓ config", "✓ browser", "✓ secrets", "✓ app", "✓ scripts", "✓ model"],
    )
    assert "1 missing" in sound.output

    server.stop()
    broken = project.run("doctor", env={"QAGENT_BROWSER_PATH": str(project.folder / "chrome")})
    assert (broken.exit_code, marks(broken)) == (
        2,
        ["✓ config", "✗ browser", "✗ secrets", "✗ app", "✓ scripts", "✓ model"],
    )
    assert "SESSION" in broken.output


def test_doctor_asks_each_model_once(project):
    with ModelApi(in_order("OK", "OK", Fail(401, f"Bad key {KEY}"))) as api:
        project.write([], model=api.settings(name="quick", strong="careful"))
        sound, refused = project.run("doctor"), project.run("doctor")

    assert (sound.exit_code, sound.output.splitlines()[-1]) == (0, "✓ model: quick and careful answered")
    assert (refused.exit_code, marks(refused)[-1], len(api.requests)) == (2, "✗ model", 3)
    assert "401" in refused.output and KEY not in refused.output


def test_doctor_checks_the_browser_even_with_no_config(project):
    result = project.run("doctor")
    assert (result.exit_code, marks(result)) == (2, ["✗ config", "✓ browser"])


def test_the_demo_catches_its_bug_and_leaves_the_current_folder_alone(project, tmp_path_factory):
    result = project.run("demo", env={"TMPDIR": str(tmp_path_factory.mktemp("demo"))})

    assert result.exit_code == 0, result
    assert "QAgent caught the bug" in result.output
    assert list(project.folder.iterdir()) == []
