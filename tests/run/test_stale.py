"""A flow is never passed on an expectation that it no longer has, unless every report says so."""

from xml.etree import ElementTree

import pytest
from support import click, flow, go, shown, verify

PAGE = """<h1>Pier</h1><p id=out></p><ul><li>Tern<li id=skua>Skua<li>Auk</ul>
<button onclick="out.textContent = 'Moored'; skua.remove()">Moor</button>
<button onclick="out.textContent = confirm('Sure?') ? 'Sold' : 'Kept'">Sell</button>"""
START = (go("/pier"), click("Moor"))
SELL = (go("/pier"), click("Sell"))
EDITS = {
    "now false": ([*START, shown("Moored")], [*START, shown("Adrift")], "failed"),
    "still true": ([*START, shown("Moored")], [*START, verify("Skua is no longer listed")], "passed"),
    "another answer": ([*SELL, "dismiss the dialog", shown("Kept")], [*SELL, shown("Kept")], "failed"),
    "not understood": ([*START, shown("Moored")], [*START, verify("all is shipshape somehow")], "passed"),
}


@pytest.fixture(scope="module")
def result(module_project, module_server):
    module_server.page("/pier", PAGE)
    module_project.write([flow(name, *edit[0]) for name, edit in EDITS.items()])
    assert module_project.run("compile").exit_code == 0
    reporters = [{"type": "junit"}, {"type": "html"}]
    module_project.write([flow(name, *edit[1]) for name, edit in EDITS.items()], reporters=reporters)
    return module_project.run("test", env={"CI": "true"})


@pytest.mark.parametrize("name", EDITS)
def test_a_changed_step_is_resolved_live(result, name):
    assert result.statuses[name] == EDITS[name][-1], result.flow(name)
    assert result.flow(name)["stale"] == (name == "not understood")


def test_every_report_says_on_the_flow_that_its_old_script_ran(result, module_project):
    assert "not understood (stale script" in result.output
    assert "step 3 could not be resolved" in result.flow("not understood")["warnings"][-1]
    suite = ElementTree.parse(module_project.reports / "junit.xml")
    marked = [case.get("name") for case in suite.iter("testcase") if case.find("*/property[@name='stale']") is not None]
    assert marked == ["not understood"]
    assert (module_project.reports / "report.html").read_text().count(">stale script<") == 1
