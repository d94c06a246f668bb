"""A sentence about the network, values or browser state holds where it is true, and fails where it is not."""

import pytest
from support import click, verify
from support.live_steps import Walker

from qagent.core.flow import Step
from qagent.core.resolver import Ask
from qagent.language.say import say
from qagent.resolve.builtin import BuiltinResolver
from qagent.resolve.exact.naming import Naming
from qagent.resolve.exact.resolver import read_exactly
from qagent.resolve.page import Page

PAGE = """<html lang=en><title>Yard</title><h1>Yard</h1><p>Likes: <b id=n>41</b></p><p>Total: $1,119.50</p>
<table><tr><th>Boat<th>Crew<th>Built<tr><td>Skua<td>9<td>2 Mar 2019<tr><td>Tern<td>10<td>1 Feb 2020</table>
<form onsubmit="return false">
<label for=a>Name</label><input id=a value=Ada><small>Required</small>
<label for=b>Email</label><input id=b><small id=e></small>
<label>Tags <select multiple><option>Red<option>Green<option>Blue</select></label></form>
<a href=/help class="quiet link" data-id=7 style="color:#005a00">Help</a>
<button onclick="n.textContent++; e.textContent = 'Required';
  document.cookie = 'visit=a%20b'; localStorage.draft = 'Dear all';
  console.warn('Old call'); navigator.clipboard.writeText('SPRING');
  fetch('/api/likes', {method: 'POST', headers: {'X-Kind': 'like'}, body: JSON.stringify({by: {id: 3}})})
  .then(r => r.json())">Like</button>
<img alt=Crest src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>">
<img alt=Flag width=20 height=20 src=/none.png><p style="margin-top:2000px">The end</p>"""
BEFORE = [
    {"action": "remember", "target": "Likes", "as": "likes"},
    {"action": "remember", "target": "the number of rows", "as": "rows"},
    {"action": "remember", "target": "the Crew of the first row", "as": "crew"},
    {"action": "remember", "target": "the URL", "as": "url"},
    click("Like"),
]
# A true sentence, and a false one like it.
PAIRS = [
    ("Likes is {{likes}} + 1", "Likes is {{likes}} + 2"),
    ("Likes is 1 more than {{likes}}", "Likes is 1 less than {{likes}}"),
    ("Total is greater than {{likes}} * 2 + 1000", "Total is greater than {{likes}} * 3 + 1000"),
    ("the Crew of the last row is {{crew}} plus 1", "the Crew of the last row is {{crew}} minus 1"),
    ("the table has {{rows}} rows", "the table has {{rows}} + 1 rows"),
    ("the number of images is less than 3", "the number of buttons is 2"),
    ("the URL is {{url}}", "the URL is not {{url}}"),
    ("Total is between 1000 and 1200", "Total is not between 1000 and 1200"),
    (r"Total matches /^\$\d{1,3},\d+\.50$/", r"Total matches /^\d+$/"),
    ("the Boat of the first row matches /^skua$/i", "the Boat of the first row matches /^skua$/"),
    ("the table is sorted by Crew as numbers", "the table is sorted by Crew as text"),
    ("the table is sorted by Built as dates", "the table is sorted by Crew as dates"),
    ('the Email field shows the error "Required"', 'the Name field shows the error "Required"'),
    ("the Name field has no error", "the Email field has no error"),
    ('the Help link has the href "/help"', 'the Help link has the href "/Help"'),
    ('the Help link has the class "quiet"', 'the Help link has the class "qui"'),
    ("the data-id of the Help link is at least 7", "the data-id of the Help link is at least 8"),
    ("the Help link has no attribute title", "the Help link has the attribute title"),
    ('the Help link has the style color "rgb(0, 90, 0)"', 'the Help link has the style color "green"'),
    ('css=.quiet has the href "/help"', 'css=.quiet has the href "/"'),
    ("the Help link is left of the Like button", "the Help link is right of the Like button"),
    ('the table is above "The end"', 'the table is below "The end"'),
    ('"The end" is not in view', '"The end" is in view'),
    ('the "Crest" image has loaded', 'the "Flag" image has loaded'),
    ('the "Flag" image is broken', "no image is broken"),
    ('the cookie "visit" is "a b"', 'the cookie "visit" is "a"'),
    ('there is no cookie called "other"', 'there is no cookie called "visit"'),
    ('the local storage item "draft" starts with "Dear"', 'the session storage item "draft" exists'),
    ("session storage is empty", "local storage is empty"),
    ('the clipboard is "SPRING"', "the clipboard is empty"),
    ("the console has no errors", "the console has no warnings"),
    ('the console has a warning containing "Old call"', 'the console does not show "Old call"'),
    ("there are no console errors", "the console has 2 warnings"),
    ("POST /api/likes was sent once and its by.id is 3", "POST /api/likes was sent twice"),
    ('POST /api/l* was sent and its header "X-Kind" is "like"', "POST /api/likes was sent and its by.name exists"),
    ("POST /api/likes was answered with 201", "POST /api/likes was sent and it was answered with 200"),
    ("POST /api/likes was sent and its answer's count is 42", "POST /api/likes was sent and its answer's count is 4"),
    ("GET /api/likes was not sent", "no request to /api/likes was sent"),
]
ACTIONS = [
    "right-click the Like button", "triple-click Help", "shift-click Help", "click Help at 9% 5px holding Alt",
    "hover over Help at 1px 1px", "focus Name", 'append " King" to Name', 'type "x" at the cursor', "paste into Email",
    'select "Red" and "Blue" from Tags', "scroll down by 300 pixels", "scroll the table left by 20px", "go offline",
    "resize the window to 390x800", 'set the clock to "2031-03-04 09:00"', "advance the clock by 1 hour and 30 minutes",
    'set the cookie "a" to "b"', 'delete the local storage item "a"', "clear the cookies", 'set the clipboard to "a"',
    "clear Name",
]  # fmt: skip
LOOKS = [
    "the table has no accessibility violations",
    'the page looks like "yard" except for the table and Help within 2%',
]
EXACTLY = [BuiltinResolver(guessing=False)]


@pytest.fixture(scope="module")
def walker(module_project, module_server):
    module_server.page("/yard", PAGE)
    module_server.page(
        "/api/likes", '{"count": 42}', method="POST", status=201, headers={"Content-Type": "application/json"}
    )
    with Walker(module_project) as walker:
        yield walker


@pytest.fixture(scope="module")
def page(walker):
    return Page(walker.snapshot("/yard"))


@pytest.mark.parametrize(("true", "false"), PAIRS)
def test_a_true_sentence_passes_and_a_false_one_fails(walker, true, false):
    walker.run(walker.session.begin_flow())
    outcome = walker.walk("/yard", *BEFORE, verify(true), verify(false), resolvers=EXACTLY)
    assert (outcome.verdict, len(outcome.steps)) == ("failed", len(BEFORE) + 1), outcome.message


@pytest.mark.parametrize("sentence", [*ACTIONS, *LOOKS, *(one for pair in PAIRS for one in pair if "css=" not in one)])
def test_what_is_said_of_a_move_is_read_back_to_it(page, sentence):
    def read(words):
        ask = (Step(words), "act") if sentence in ACTIONS else (Step("verify", expect=words), "check")
        return read_exactly(page, Ask(*ask, page.snapshot)).moves

    for move in read(sentence):
        assert move in read(say(move, Naming(page)))


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ('set the clock to "next Tuesday"', "not plainly one time"),
        ("advance the clock by 3 fortnights", "not a time"),
        (verify('Total matches "(a"'), "not a regular expression"),
        (verify('the page looks like "../up"'), "cannot name a picture"),
        (verify("the cookie for the session is gone"), '"cookie" is not something that a page shows'),
        ({"action": "click", "target": "Help", "at": "120% 5%"}, "not a place"),
    ],
)
def test_a_bad_value_is_declined(walker, step, reason):
    outcome = walker.walk("/yard", step)
    assert outcome.verdict == "declined"
    assert reason in outcome.message


def test_a_check_needs_no_verify_and_a_bare_name_is_none(walker):
    assert walker.walk("/yard", '"Yard" is shown', "Likes is 41").verdict == "passed"
    assert walker.walk("/yard", "Likes is 40").verdict == "failed"
    assert walker.walk("/yard", '"Yard"').verdict == "declined"


def test_a_step_expects_the_request_of_its_own_action(walker):
    outcome = walker.walk("/yard", click("Like"), click("Total: $1,119.50", expect="POST /api/likes was sent"))
    assert (outcome.verdict, len(outcome.steps)) == ("failed", 1)
