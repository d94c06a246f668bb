"""Each hard page through compile, replay and the standalone spec."""

import re

import pytest
from support import ROOT, click, flow, go
from support.hard_pages import BANNER, BEHIND_BANNER, SAY, TRUE, UNTRUE, path_of, serve
from support.live_steps import Walker

from qagent.core.flow import texts_in

MANUAL = ROOT / "docs/hard-pages.md"
PAST_BANNER = [click("Accept all", optional=True), click("Order", expect="'Bought' is shown")]
BANNERS = ("banner that comes", "banner that goes")


@pytest.fixture(scope="module")
def three_ways(module_server, module_project):
    server, project = module_server, module_project
    serve(server)
    flows = [
        flow(name, go(path_of(name)), *steps) for name, steps in (TRUE | dict.fromkeys(BANNERS, PAST_BANNER)).items()
    ]
    project.write(flows, timeouts={"expect": 3, "step": 30, "flow": 120})

    def show_banner_on(page):
        for name in BANNERS:
            server.page(path_of(name), SAY + BEHIND_BANNER + BANNER * (name == page))

    show_banner_on("banner that goes")
    compiled = project.run("compile")
    show_banner_on("banner that comes")
    return compiled, project.run("test", "--strict"), project.run_specs("--workers=2")


@pytest.mark.parametrize("name", [*TRUE, *BANNERS])
def test_a_hard_page_passes_in_all_three_ways(three_ways, name):
    compiled, replay, spec = three_ways
    assert replay.statuses[name] == "passed", f"{compiled.output}\n{replay.output}"
    assert spec.statuses[name] == "passed", spec.flow(name)


@pytest.fixture(scope="module")
def walker(module_server, module_project):
    serve(module_server)
    with Walker(module_project) as walker:
        yield walker


@pytest.mark.parametrize(("page", "steps"), UNTRUE)
def test_what_is_untrue_of_a_hard_page_does_not_pass(walker, page, steps):
    outcome = walker.walk(path_of(page), *steps)
    assert outcome.verdict != "passed"
    assert len(outcome.steps) == len(steps) - 1, outcome.message


def test_every_phrasing_in_the_manual_is_tried_here():
    table = [line for line in MANUAL.read_text(encoding="utf-8").splitlines() if line.startswith("| ")]
    written = {phrasing for line in table for phrasing in re.findall("`([^`]+)`", line)}
    tried = set(texts_in([TRUE, UNTRUE]))
    assert written - tried == {"2027-03-04", '"optional": true'}
