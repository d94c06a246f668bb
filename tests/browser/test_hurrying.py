"""What QAgent has the browser leave out, and what it does not."""

import pytest
from playwright.sync_api import sync_playwright
from support import click, flow, shown

from qagent.browser.connect.find import find_browser
from qagent.browser.connect.switches import for_speed

MOVING = """<style>
p { transition: margin-left .4s }
#long { transition-duration: .9s }
#delayed { transition-delay: .1s }
#fading { transition-property: opacity }
.moved p { margin-left: 50px }
.moved #fading { opacity: 0 }
</style>
<button onclick="document.body.className = 'moved'">Move</button>
<p id=short>One<p id=long>Two<p id=delayed>Three<p id=fading>Four</p><ul id=out></ul>
<script>
document.body.ontransitionrun = ({target}) =>
  out.insertAdjacentHTML('beforeend', `<li>${target.id} ${target.getAnimations().length ? 'runs' : 'ended'}`);
</script>"""
# It begins when the click's own frames are over.
SLIDING = """<button onclick="setTimeout(() => (card.style.marginLeft = '90px'), 1700)">Slide</button>
<p id=card style="transition: margin .4s" ontransitionend="textContent = 'Landed'">Card"""


def test_only_short_motion_ends_at_once(project, server):
    server.page("/", MOVING)
    expected = ("short ended", "long runs", "delayed runs", "fading runs")
    project.write([flow("move", click("Move"), *map(shown, expected))])

    assert project.run("compile").exit_code == 0


def test_a_page_that_draws_nothing_else_still_hears_the_end(project, server):
    server.page("/", SLIDING)
    project.write([flow("slide", click("Slide"), shown("Landed"))], timeouts={"expect": 4})

    assert project.run("compile").exit_code == 0


@pytest.mark.browser
def test_no_feature_that_playwright_disables_comes_back():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=for_speed([]))
        switches = browser.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"].split()
    theirs, ours, *_ = (set(one.partition("=")[2].split(",")) for one in switches if "--disable-features=" in one)

    assert theirs < ours


def test_a_teams_own_switch_is_not_overridden():
    assert for_speed(["--disable-features=Translate", "--js-flags=--expose-gc"]) == []


@pytest.mark.parametrize("args", [[], ["--disable-features=Translate"]])
def test_a_first_page_loads_and_is_recorded_with_nothing_of_ours_in_its_console(project, server, args):
    server.page("/", "<h1>Desk</h1>")
    project.write([flow("open", shown("Desk"))], browser={"args": args})

    done = project.run("compile")

    assert done.exit_code == 0
    assert "Warning" not in done.output and "Observed" not in done.output
