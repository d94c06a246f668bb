"""`qagent inspect`, and that each wording which it gives reaches its element."""

import gzip
import json

import pytest
from support import ROOT, click, flow, shown
from support.live_steps import Walker
from support.snapshots import APP_PAGES, OFFLINE

from qagent.author.inspect import inspect, usual_action, worth_naming
from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.resolver import Ask
from qagent.resolve.exact.checks import expect
from qagent.resolve.exact.naming import Naming
from qagent.resolve.exact.resolver import read_exactly
from qagent.resolve.page import Page

PAGES = APP_PAGES | {path.name.split(".")[0]: path for path in sorted(ROOT.glob("tests/support/real_pages/*.html.gz"))}
PASSWORD = "correct-horse-battery"
BOATS = """<title>Boats</title><h1>Boats</h1><p role=status id=note class=success></p>
<label>Name <input value=Ada></label>
<table><tr><th>Boat<th>Crew<th><tr><td>Tern<td>4<td><button>Edit</button>
<tr><td>Skua<td>9<td><button>Edit</button></table>
<p>Total: $24.00</p><button onclick="note.textContent = 'Saved'">Save</button>"""


@pytest.fixture(scope="module")
def walker(module_server, module_project):
    for name, path in PAGES.items():
        module_server.page(f"/{name}", gzip.decompress(path.read_bytes()).decode(), headers=OFFLINE)
    with Walker(module_project) as walker:
        yield walker


@pytest.mark.parametrize("name", PAGES)
def test_each_wording_reaches_its_element(walker, name):
    page = Page(walker.snapshot(f"/{name}"))
    seen, naming = inspect(page), Naming(page)
    nodes = [node for node in worth_naming(naming) if naming.of_element(node, usual_action(node)[1])]
    assert len(nodes) == len(seen.elements) > 3 * seen.unnamed
    for node, element in zip(nodes, seen.elements, strict=True):
        value = {"fill": "2030-01-02", "select": "x", "upload": "x"}.get(element.action)
        step = Step(element.action or "focus", target=element.target, value=value)
        # One that shows only under the pointer is hovered first.
        ask = Ask(step, "act", page.snapshot, done=(m.Hover(m.Pick.of(0)),))
        if node.shown or "faded" in node.flags:
            found = naming.node_of(read_exactly(page, ask).moves[-1].target)
            assert found is node or found.does_the_same_as(node), element
    for collection in seen.collections:
        assert expect(page, f"{collection.target} has at least 1 row", waits=False).moves
        assert all(len(naming.elements.search(row, "point")) == 1 for row in collection.records)
    for value in seen.values:
        assert expect(page, f'{value.target} is "x"', waits=False).moves[0].subject.name == value.label


def test_a_page_is_printed_as_text_and_as_json(project, server):
    server.page("/boats", BOATS)
    alone = project.run("inspect", f"{server.url}/boats")
    assert alone.exit_code == 0
    for line in (
        'click  the "Edit" button in the row for "Skua"',
        'the "Name" field  (holds "Ada")',
        'the value of "Total" is "$24.00"',
    ):
        assert line in alone.output

    project.write([flow("save", {"action": "navigate", "target": "/boats"}, click("Save"), shown("Gone"))])
    before, after = (json.loads(project.run("inspect", f"save:{step}", "--json").output) for step in (1, 2))
    assert {"role": "button", "name": "Save", "target": 'the "Save" button'}.items() <= before["elements"][-1].items()
    assert (before["messages"], after["messages"]) == (
        [],
        [{"text": "Saved", "tone": "success", "target": "a success message"}],
    )
    stopped = project.run("inspect", "save")
    assert stopped.exit_code == 1
    assert "stopped at step 3" in stopped.output


def test_a_role_logs_in_and_its_secret_is_not_printed(project, server):
    server.handle("/", lambda request: f"<h1>Hello</h1><a href=/out>Sign out {request.headers['Cookie']}</a>")
    project.write([], auth={"admin": {"cookie": "secret:SESSION"}})
    result = project.run("inspect", "/", "--role", "admin", env={"SESSION": f"id={PASSWORD}"})
    assert "Sign out" in result.output
    assert "Sign out None" not in result.output
    assert PASSWORD not in result.output


@pytest.mark.no_browser
@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["sav"], 'Did you mean "save"'), (["save:9"], "no step 9"), (["/", "--role", "x"], 'no role "x"')],
)
def test_what_cannot_be_reached_is_refused(project, arguments, message):
    project.write([flow("save", shown("Home"))])
    result = project.run("inspect", *arguments)
    assert result.exit_code == 2
    assert message in result.output
