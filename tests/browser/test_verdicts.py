"""The rules of verdicts and the observed errors, all judged in one run."""

import pytest
from support import Reply, add_login, click, fill, flow, go, redirect, shown, verify

from qagent.core import moves as m
from qagent.core.script import ScriptStep


def button(script):
    return f'<h1>Team</h1><p id=out></p><button onclick="{script}">Go</button>'


def request(path, method="GET", then="out.textContent = 'Done'"):
    return button(f"fetch('{path}', {{method: '{method}', mode: 'no-cors'}}).then(() => {then})")


GO = click("'Go'")
NO_ADA = verify("'Ada' is not shown")
ADD_ADA = "out.textContent = 'Ada'"
# name: the page, the steps on it, and the flow's status.
CASES = {
    "whole words": ("<p>10 results", [shown("10 results")], "passed"),
    "part of a number": ("<p>10 results", [shown("0 results")], "failed"),
    "start of a number": ("<p>Chapter 11", [shown("Chapter 1")], "failed"),
    "a name with its version": ("<p>add tool@2.1.0", [shown("add tool")], "passed"),
    "part of an address": ("<p>ada@163.com", [shown("ada")], "failed"),
    "hidden text": ("<p>Team<p hidden>Ada<p style='visibility: hidden'>Ada", [shown("Ada")], "failed"),
    "typed text": ("<label>Name <input></label>", [fill("Name", "Ada"), shown("Ada")], "failed"),
    "the page being left": ("<p>Ada<form action=/slow><button>Go</button></form>", [GO, shown("Ada")], "failed"),
    "a page slower than expect": (request("/slow"), [GO, shown("Done")], "passed"),
    "an absence": (request("/slow"), [GO, NO_ADA], "passed"),
    "an absence before a request ends": (request("/slow", then=ADD_ADA), [GO, NO_ADA], "failed"),
    "an absence before a timer ends": (button(f"setTimeout(() => {ADD_ADA}, 700)"), [GO, NO_ADA], "failed"),
    "a step that is not understood": ("<p>Team", ["make it all better", shown("Team")], "error"),
    "a 500 on a document": ("<p>Team", [go("/500"), shown("Oops")], "failed"),
    "a 500 on a write": (request("/500", "POST"), [GO, shown("Done")], "failed"),
    "a 500 on a read": (request("/500"), [GO, shown("Done")], "passed"),
    "a 404": (request("/404"), [GO, shown("Done")], "passed"),
    "a 500 from another host": (request("OTHER/500", "POST"), [GO, shown("Done")], "passed"),
    "an exception": (button("throw new Error('Broke')"), [GO, shown("Team")], "passed"),
    "a console error": (button("console.error('Grumble')"), [GO, shown("Team")], "passed"),
    "an ignored 500": (request("/500?from=metrics", "POST"), [GO, shown("Done")], "passed"),
    "an ignored console error": (button("console.error('Known old noise')"), [GO, shown("Team")], "passed"),
    "a link to another host": ("<a href='OTHER/outside'>Go</a>", [GO, shown("Outside")], "error"),
    "a form for another host": ("<form action='OTHER/outside'><button>Go</button></form>", [GO, NO_ADA], "error"),
    "a script that sends a form to another host": (
        "<form action='OTHER/outside'></form>" + button("document.forms[0].submit()"),
        [GO, NO_ADA],
        "error",
    ),
    "a form for another host that the page keeps": (
        "<form action='OTHER/outside'><button>Go</button></form><script>onsubmit = () => false</script>",
        [GO, NO_ADA],
        "passed",
    ),
    "a new tab on another host": ("<a href='OTHER/tab' target=_blank>Go</a>", [GO, shown("Outside")], "error"),
    "a redirect to another host": ("<a href='/away'>Go</a>", [GO, shown("Outside")], "error"),
}
OBSERVED = {
    "a 500 on a document": ["high"],
    "a 500 on a write": ["high"],
    "a 500 on a read": ["medium"],
    "an exception": ["medium"],
    "a 404": ["low"],
    "a 500 from another host": ["low"],
    "a console error": ["low"],
    "an ignored 500": [],
    "an ignored console error": [],
}
# What an absence that was compiled on the team's page meets when it is replayed.
ANCHORED = {
    "no list": (Reply("<h1>Team</h1>"), "passed"),
    "a blank page": (Reply("<p>"), "failed"),
    "an error page": (Reply("<h1>Team</h1>", 404), "failed"),
    "another page": (Reply("<h1>Sign in</h1>"), "failed"),
}


@pytest.fixture(scope="module")
def result(module_project, module_server):
    project, server = module_project, module_server
    add_login(server, {"ada": "ada-opens-doors"})
    server.page("/slow", "<h1>Next</h1>", delay=1)
    for method in ("GET", "POST"):
        server.page("/500", "<h1>Oops</h1>", method=method, status=500)
    for path in ("/outside", "/tab", "/landing"):
        server.page(path, "<h1>Outside</h1>")
    server.handle("/away", lambda _: redirect(f"{server.other_url}/landing"))
    flows = [
        flow("a wrong password", "login", shown("Hello ada"), role="forgetful"),
        flow("a cookie", "login", shown("Hello ada"), role="returning"),
        flow("a role with no login", shown("Sign in"), role="returning"),
    ]
    for number, (name, (html, steps, _)) in enumerate(CASES.items()):
        server.page(f"/case/{number}", html.replace("OTHER", server.other_url))
        flows.append(flow(name, go(f"/case/{number}"), *steps))
    scripts = {}
    absence = m.Shows("Ada", target=m.Element((m.Part("role", "list"),)), negated=True, anchor="Team")
    for number, (name, (reply, _)) in enumerate(ANCHORED.items()):
        server.handle(f"/team/{number}", lambda _, reply=reply: reply)
        flows.append(flow(name, NO_ADA))
        scripts[name] = [ScriptStep("look", (m.Navigate(f"/team/{number}"), absence))]
    project.write(
        flows,
        auth={
            "forgetful": {"username": "ada", "password": "not-the-one"},
            "returning": {"username": "ada", "password": "secret:NEVER_SET", "cookie": "user=ada"},
        },
        checks={"ignore": ["from=metrics", "Known * noise"], "screenshotOnFail": False},
        execution={"concurrency": 4},
    )
    project.store(scripts)
    result = project.run("test")
    assert result.exit_code == 1, result
    return result


@pytest.mark.parametrize("name", CASES)
def test_the_verdict(result, name):
    assert result.statuses[name] == CASES[name][-1], result.flow(name)


@pytest.mark.parametrize("name", ANCHORED)
def test_an_absence_needs_its_anchor(result, name):
    assert result.statuses[name] == ANCHORED[name][-1], result.flow(name)


@pytest.mark.parametrize("name", OBSERVED)
def test_an_observed_error_has_its_severity(result, name):
    issues = [step for step in result.flow(name)["steps"] if step["source"] == "observed"]
    assert [issue["severity"] for issue in issues] == OBSERVED[name]
    assert all(issue["status"] == "issue" and issue["id"].endswith(".1") for issue in issues)


def test_a_link_or_form_for_another_host_is_stopped_before_its_request(result, module_server):
    assert "app.allowed_hosts" in result.problem("a link to another host")["observation"]
    assert module_server.requests_to("/outside") == []


def test_a_wrong_password_fails_at_login(result):
    problem = result.problem("a wrong password")
    assert (problem["intent"], problem["status"], problem["severity"]) == ("login", "failed", "critical")


def test_a_cookie_logs_in_with_no_password_and_a_role_alone_does_not(result):
    assert result.statuses["a cookie"] == result.statuses["a role with no login"] == "passed"


def test_screenshots_can_be_turned_off(result, module_project):
    assert not (module_project.reports / "screenshots").exists()
