"""A login is written once, scripts are short, and generated files are marked."""

import json

import pytest
from support import add_login, flow, go, shown

from qagent.core.moves import Navigate, Shows, SignedIn, SwitchRole
from qagent.core.script import ScriptStep

AUTH = {"admin": {"username": "ada", "password": "secret:ADA"}, "clerk": {"username": "bo", "password": "secret:BO"}}
PASSWORDS = {"ada": "first-of-two", "bo": "second-of-two"}
CREDENTIALS = {
    "QAGENT_AUTH_ADMIN_USERNAME": "ada",
    "QAGENT_AUTH_ADMIN_PASSWORD": PASSWORDS["ada"],
    "QAGENT_AUTH_CLERK_USERNAME": "bo",
    "QAGENT_AUTH_CLERK_PASSWORD": PASSWORDS["bo"],
}


def login_at(path):
    return [ScriptStep("login", (Navigate(path), SignedIn()))]


def write(project, names, **keys):
    project.env = {"ADA": PASSWORDS["ada"], "BO": PASSWORDS["bo"]}
    project.write([flow(name, "login", role="admin", **keys) for name in names], auth=AUTH)


def logins(project):
    return sorted(project.scripts.glob("*.login.ts"))


def append(path, text="// Looked over.\n"):
    path.write_text(path.read_text() + text)


def git(project, *arguments):
    done = project.execute(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments], project.folder)
    assert done.returncode == 0, done.stdout
    return done.stdout


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Change", "--allow-empty")


@pytest.fixture
def shared(project):
    """Two flows with one login."""
    write(project, ["a", "b"])
    project.store({"a": login_at("/in"), "b": login_at("/in")})
    return project


def test_each_roles_login_is_written_once_and_runs_under_playwright_test(project, server):
    add_login(server, PASSWORDS)
    project.env = {"ADA": PASSWORDS["ada"], "BO": PASSWORDS["bo"]}
    own = [
        {"action": "fill", "field": field, "value": "{{" + field.lower() + "}}"} for field in ("Username", "Password")
    ]
    own.append({"action": "click", "target": "Sign in", "expect": '"Hello bo" is shown'})
    project.write(
        [
            flow("plain", "login", shown("Hello ada"), role="admin"),
            flow("expects", {"action": "login", "expect": '"Hello ada" is shown'}, role="admin"),
            flow("hands over", "login", {"action": "login", "role": "clerk"}, role="admin"),
        ],
        auth=AUTH | {"clerk": AUTH["clerk"] | {"steps": own}},
    )

    assert project.run("compile").exit_code == 0

    files = project.script_files()
    assert [path.name.split("-")[0] for path in logins(project)] == ["admin", "clerk"]
    assert not any("Password" in text for name, text in files.items() if name.endswith(".spec.ts"))
    assert "Hello ada" in files["expects.spec.ts"]
    assert project.run_specs(env=CREDENTIALS).statuses == dict.fromkeys(("plain", "expects", "hands over"), "passed")
    assert project.run_specs("plain", env=CREDENTIALS | {"QAGENT_AUTH_ADMIN_PASSWORD": "wrong"}).exit_code == 1


def test_an_edited_login_is_run_and_never_overwritten(project, server):
    add_login(server, PASSWORDS)
    write(project, ["a", "b"])
    assert project.run("compile").exit_code == 0
    project.install_playwright_test()
    [login] = logins(project)
    mine = login.read_text().replace("= flow;", "= flow;\n  throw new Error('My own login');")
    login.write_text(mine)

    checked = project.run("compile", "--check")
    assert (checked.exit_code, f"edited    qagent-scripts/{login.name}" in checked.output) == (0, True)
    refused = project.run("compile", "a")
    assert (refused.exit_code, f"{login.name}, which was edited" in refused.output) == (2, True)

    assert project.run("compile", "--force", "a").exit_code == 0
    result = project.run("test")
    assert result.statuses == {"a": "passed", "b": "failed"}
    assert "My own login" in result.problem("b")["observation"]
    assert login.read_text() == mine


@pytest.mark.no_browser
def test_a_changed_login_leaves_the_others_alone_and_goes_with_its_last_spec(shared):
    [old], before = logins(shared), shared.script_files()

    shared.store({"a": login_at("/new")})
    assert len(logins(shared)) == 2
    assert all(shared.script_files()[name] == before[name] for name in (old.name, "b.spec.ts"))

    shared.store({"b": login_at("/new")})
    [new] = logins(shared)
    assert "/new" in new.read_text()


@pytest.mark.no_browser
@pytest.mark.parametrize("edited", [False, True], ids=["own specs", "edited specs"])
def test_a_missing_login_is_reported_and_written_again(shared, edited):
    for spec in shared.scripts.glob("*.spec.ts") if edited else ():
        append(spec)
    [login], before = logins(shared), shared.script_files()
    login.unlink()

    checked = shared.run("compile", "--check")
    assert (checked.exit_code, f"missing   qagent-scripts/{login.name}" in checked.output) == (1, True)
    assert shared.run("compile").exit_code == 0
    assert shared.script_files() == before


def test_a_missing_login_that_no_script_holds_is_a_clear_error(shared):
    [login] = logins(shared)
    for path in (login, *shared.scripts.glob("*.script.json")):
        path.unlink()

    for command in ("compile", "test"):
        result = shared.run(command)
        assert (result.exit_code, f"{login.name} is missing" in result.output) == (2, True)


@pytest.mark.no_browser
@pytest.mark.parametrize(("use", "stays"), [("none", False), ("edited", True), ("imported", True)])
def test_a_login_of_no_flow_is_deleted_unless_it_is_the_teams(shared, use, stays):
    [login] = logins(shared)
    shared.write([flow("c", go("/"))])
    shared.store({"c": [ScriptStep("open", (Navigate("/"),))]})
    for path in shared.scripts.glob("[ab].*"):
        path.unlink()
    if use == "edited":
        append(login)
    if use == "imported":
        (shared.scripts / "mine").mkdir()
        (shared.scripts / "mine/own.spec.ts").write_text(f"import {{ logIn }} from '../{login.stem}';\n")

    assert (f"orphaned  qagent-scripts/{login.name}" in shared.run("compile", "--check").output) == (use != "imported")
    assert shared.run("compile").exit_code == 0
    assert login.exists() == stays


@pytest.mark.no_browser
def test_any_role_gives_a_usable_file_and_function(project):
    roles = ["../Shop 'clerk'", "shop-clerk", "管理者"]
    steps = [ScriptStep("login", (SwitchRole(role), Navigate(f"/{at}"), SignedIn())) for at, role in enumerate(roles)]
    project.write([flow("a", go("/"))])
    project.store({"a": steps})

    assert [path.name.rpartition("-")[0] for path in logins(project)] == ["role", "shop-clerk", "shop-clerk"]
    assert project.run_specs("--list").exit_code == 0


@pytest.mark.no_browser
def test_a_login_with_other_line_ends_is_not_edited(shared):
    [login] = logins(shared)
    login.write_bytes(login.read_bytes().replace(b"\n", b"\r\n"))
    assert shared.run("compile", "--check").output.startswith("Every script is current")


@pytest.mark.no_browser
def test_merged_branches_keep_their_own_logins(project):
    home = flow("home", "login", role="admin")

    def add(*flows, path):
        project.write([home, *flows], auth=AUTH)
        project.store({(flows or [home])[0]["name"]: login_at(path)})
        commit(project)

    git(project, "init", "-qb", "main")
    add(path="/in")
    git(project, "branch", "feature")
    add(flow("theirs", "login", go("/x"), role="admin"), path="/theirs")
    git(project, "switch", "-q", "feature")
    add(flow("ours", "login", go("/y"), role="admin", branch="feature", scope="feature"), path="/ours")

    assert project.run("merge", "--yes").exit_code == 0
    commit(project)
    git(project, "switch", "-q", "main")
    git(project, "merge", "--no-edit", "-X", "theirs", "feature")

    assert len(logins(project)) == 3
    assert project.run("compile", "--check").output.startswith("Every script is current (3)")


@pytest.mark.no_browser
def test_a_script_has_a_line_for_each_move_and_another_layout_is_left_alone(project):
    project.write([flow("a", shown("Home"))])
    project.store({"a": [ScriptStep("look", (Navigate("/"), Shows('a "b",\n{c}')))]})
    script = project.scripts / "a.script.json"
    data = json.loads(script.read_text())
    lines = [line.rstrip(",") for line in script.read_text().splitlines() if '"do"' in line]
    assert list(map(json.loads, lines)) == data["steps"][0]["moves"]

    script.write_text(json.dumps(data, indent=2) + "\n")
    before = project.script_files()
    assert project.run("compile").exit_code == 0
    assert project.script_files() == before


@pytest.mark.no_browser
def test_git_is_told_what_is_generated_and_the_team_has_the_last_word(shared):
    git(shared, "init", "-q")
    generated = ["support/page.js", "a.script.json", "a.touched.json"]
    paths = [f"qagent-scripts/{name}" for name in (*generated, "a.spec.ts", logins(shared)[0].name)]
    for attribute in ("linguist-generated", "gitlab-generated"):
        answers = git(shared, "check-attr", attribute, "--", *paths).splitlines()
        assert [line.split()[-1] for line in answers] == ["set"] * 3 + ["unspecified"] * 2

    (shared.scripts / ".gitattributes").write_text("# Ours.\n")
    assert shared.run("compile").exit_code == 0
    assert shared.script_files()[".gitattributes"] == "# Ours.\n"
