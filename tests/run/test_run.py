"""`qagent test`: what it runs, what it needs, and how it ends."""

import json
import shlex
import socket
import sys

import pytest
from support import Reply, click, flow, go, shown

HOME = flow("home", shown("Home"))
IN_TURN = {"strategy": "sequential"}


def test_flow_and_tag_select_flows_with_their_parents_in_config_order(project):
    project.write(
        [
            flow("tagged", shown("Home"), tags=["smoke"]),
            flow("left out", shown("${NEVER_SET}")),
            flow("child", shown("Home"), depends_on="parent"),
            flow("parent", shown("Home")),
            flow("sibling", shown("Goodbye"), depends_on="parent"),
        ]
    )

    result = project.run("test", "--flow", "child", "--tag", "smoke", "--quiet")

    assert result.exit_code == 0, result
    assert [(one["id"], one["name"], one["mode"]) for one in result.run["flows"]] == [
        ("flow-1", "tagged", "live"),
        ("flow-2", "child", "live"),
        ("flow-3", "parent", "live"),
    ]
    assert result.output.startswith("3 passed")
    assert not project.scripts.exists()


@pytest.mark.parametrize(
    ("flows", "arguments", "message"),
    [
        ([], [], "has no flows"),
        ([HOME], ["--flow", "hom"], 'Did you mean "home"?'),
        ([HOME], ["--tag", "smoke"], 'no tag "smoke"'),
        ([HOME | {"stpes": []}], [], "stpes"),
        ([HOME], ["elsewhere.json"], "no config at"),
    ],
)
def test_nothing_to_run_is_exit_2(project, server, flows, arguments, message):
    project.write(flows)
    result = project.run("test", *arguments)
    assert (result.exit_code, server.requests) == (2, [])
    assert message in result.output


def test_every_missing_value_is_named_at_once_and_no_unused_one(project, server):
    roles = ("first", "second", "third", "idle")
    project.write(
        [
            flow("root", "login", shown("${GREETING}"), role="first"),
            flow("child", shown("Home"), shown("Home", role="third"), role="second", depends_on="root"),
            flow("never logs in", shown("Home"), role="idle"),
        ],
        auth={role: {"username": role, "password": f"secret:{role.upper()}_PASSWORD"} for role in roles},
        browser={"headers": {"X-Token": "${TOKEN}"}, "locale": "${SHOP_LOCALE}"},
        reporters=[{"type": "json", "path": "${RESULTS}"}],
    )

    result = project.run("test")

    assert (result.exit_code, server.requests) == (2, [])
    for name in ("FIRST_PASSWORD", "SECOND_PASSWORD", "THIRD_PASSWORD", "GREETING", "TOKEN", "SHOP_LOCALE", "RESULTS"):
        assert name in result.output
    assert "IDLE_PASSWORD" not in result.output


def test_a_browser_that_is_not_there_is_exit_2(project):
    project.write([HOME])
    result = project.run("test", env={"QAGENT_BROWSER_PATH": str(project.folder / "chrome")})
    assert result.exit_code == 2
    assert "QAGENT_BROWSER_PATH" in result.output


def test_an_app_that_refuses_the_connection_is_exit_2(project, server):
    project.write([HOME, flow("child", shown("Home"), depends_on="home")])
    server.stop()

    result = project.run("test")

    assert (result.exit_code, result.statuses) == (2, {"home": "error", "child": "error"})
    assert result.output.count("is down") == 1
    assert "app.start" in result.output


def test_an_app_that_goes_down_makes_an_error_of_every_flow_not_yet_run(project, server):
    def go_down(_):
        server.page("/", "Down", status=503)
        return Reply("Down", 503)

    server.handle("/fatal", go_down)
    project.write([HOME, flow("fatal", go("/fatal"), shown("Home")), flow("later", shown("Home"))], execution=IN_TURN)

    result = project.run("test")

    assert (result.exit_code, result.statuses) == (2, {"home": "passed", "fatal": "error", "later": "error"})
    assert "503" in result.flow("later")["observation"]


def test_app_start_runs_when_the_app_is_down_and_is_stopped_afterwards(project, server):
    server.stop()
    (project.folder / "index.html").write_text("<h1>Home</h1>")
    start = f"{shlex.quote(sys.executable)} -m http.server --bind 127.0.0.1 {server.server_port}"
    project.write([HOME], app={"start": start})

    result = project.run("test")

    assert result.exit_code == 0, result
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(server.server_address).close()


def test_an_app_start_that_fails_is_quoted(project, server):
    server.stop()
    project.write([HOME], app={"start": "echo no $((40 + 2)) database; exit 3"})
    result = project.run("test")
    assert result.exit_code == 2
    assert "exited with 3: no 42 database" in result.output


def test_browser_settings_and_headers_hold_both_ways(project, server):
    facts = "innerWidth, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.userAgent"
    server.page("/settings", f"<body><script>document.write([{facts}].join(' '))</script><p><a href=/away>Go</a>")
    server.page("/away", "", status=302, headers={"Location": f"{server.other_url}/partner"})
    server.page("/partner", "<button data-qa=partner>Partner</button>")
    steps = [
        go("/settings"),
        shown("800 de-DE Asia/Tokyo Robot"),
        click("'Go'"),
        click("'Partner'"),
        shown("Partner"),
    ]
    headers = {"X-Stage": "${STAGE}", "Authorization": "Bearer written-in-the-config"}
    project.env = {"STAGE": "preview"}
    project.write(
        [flow("settings", *steps)],
        app={"allowed_hosts": ["localhost"], "start": "touch started"},
        browser={"viewport": {"width": 800, "height": 600}, "locale": "de-DE", "timezone": "Asia/Tokyo"}
        | {"args": ["--user-agent=Robot"], "headers": headers, "test_id_attribute": "data-qa"},
    )

    compiled = project.run("compile")
    assert compiled.exit_code == 0, compiled
    files = project.script_files()
    assert "getByTestId('partner')" in files["settings.spec.ts"]
    assert "written-in-the-config" not in json.dumps(files)
    assert "QAGENT_HEADER_AUTHORIZATION=" in files[".env.example"]
    standalone = project.run_specs(env={"QAGENT_HEADER_AUTHORIZATION": headers["Authorization"]})
    assert standalone.exit_code == 0, standalone

    def sent_to(path):
        return {(request.headers["X-Stage"], request.headers["Authorization"]) for request in server.requests_to(path)}

    assert sent_to("/settings") == {("preview", headers["Authorization"])}
    assert sent_to("/partner") == {(None, None)}
    assert not (project.folder / "started").exists()


@pytest.mark.parametrize(
    ("timeouts", "statuses", "message"),
    [
        ({"step": 2}, ["failed", "passed"], "the page to load"),
        ({"flow": 3}, ["error", "passed"], "timeouts.flow (3s)"),
        ({"session": 8}, ["error", "error"], "timeouts.session (8s)"),
    ],
    ids=["step", "flow", "session"],
)
def test_a_timeout_ends_a_page_that_never_loads(project, server, timeouts, statuses, message):
    server.page("/never", "Late", delay=600)
    project.write([flow("stuck", go("/never"), shown("Late")), HOME], timeouts=timeouts, execution=IN_TURN)

    result = project.run("test")

    assert list(result.statuses.values()) == statuses, result
    assert message in result.output
    assert result.problem("stuck")["screenshot"]
