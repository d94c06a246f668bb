"""What the built-in resolver makes of each way to word a step, on one page in a real browser."""

import asyncio

import pytest
from hypothesis import given, settings, strategies as st
from support import PAGES, Reply, click, fill, redirect, verify
from support.live_steps import Walker
from support.snapshots import saved

from qagent.core.flow import Step
from qagent.core.resolver import Ask, Declined
from qagent.language import vocabulary
from qagent.resolve.builtin import BuiltinResolver

# Each true sentence, with false ones of the same form.
EXPECTATIONS = {
    '"10 results" is shown': ['"0 results" is shown', '"Secret plans" is shown', '"Skipper" is shown'],
    'I can see "Welcome back"': ['I cannot see "Welcome back"', 'I see "Goodbye"'],
    'the page says "was added successfully"': ['the page says "was deleted"', 'the page does not say "was added"'],
    '"Secret plans" is not shown': ['"Billing" is not shown', "“Billing” isn't visible", '"Billing" is gone'],
    "Ada is listed but Dan is not": ["Ada is listed but Bob is not", "Cleo 1 is listed", "Ada is no longer listed"],
    "Ada and Bob are in the table": ["Ada and Dan are in the table", '"Billing" is in the table'],
    "the table has a member called Bob": ["the table has a member called Cleo"],
    '"Confirmed" is shown in the Billing section': ['"Confirmed" is shown in the Shipping section'],
    "the table has 3 rows": ["the table has 4 rows", "the table has no rows", "the table is empty"],
    "at least two members are listed": ["more than 3 members are listed", "at most two members are listed"],
    "there are 10 results": ["there are 0 results"],
    'the row for Ada shows "Leeds"': ['the row for Ada shows "York"', 'the row for Dan shows "York"'],
    "the row for Cleo 11 has the status Lapsed": [
        "the row for Cleo 11 has the town Lapsed",
        "Bob has the status Active",
    ],
    'the row for Ada does not show "York"': ['the row for Bob does not show "York"'],
    "the first member is Ada": ["the first member is Bob", "Ada is the last member in the table"],
    "Ada is listed before Bob": ["Bob is listed before Ada", "Ada comes after Bob"],
    '"Email" has the value "ada@example.test"': ['"Email" has the value "ada@example"', "the Email field is empty"],
    "Country is Ireland": ["Country is France", "Country is not Ireland"],
    "the Notes field is empty": ["the Notes field is not empty"],
    "order status shows 'Confirmed'": ["order status shows 'Leeds'", "the order status is Cancelled"],
    "the total is $24.00": ["the total is $4.00", "the total is €24.00", "the total is -$24.00"],
    '"Newsletter" is checked': ['"Newsletter" is unchecked', "Bob is ticked", "all three members are ticked"],
    "the Publish button is disabled": ["the Publish button is enabled", "the Save button can't be clicked"],
    "the Details tab is selected": ["the History tab is selected"],
    "Old Quay is crossed out": ["New Quay is crossed out", "Old Quay is in bold"],
    'the "Help" link is visible': ['the "Help" link is not visible', "the Archive button is shown"],
    "there is no Archive button": ["there is no Save button"],
    "the heading is Members": ["the heading is Reports", 'the heading "Leeds" is shown'],
    "a success message appears": ["an error toast appears", "there is no success message"],
    "no error message is shown": ["no message is shown"],
    "a message says that Ada was added": ["a message says that Dan was added", "a message says Ada was not added"],
    "the counter says 2 of the 13 are selected": ["the counter says 3 of the 13 are selected"],
    "the backlog is down to zero": ["the backlog is down to one"],
    "the dialog is closed": ["a dialog is open"],
    "the members page is visible with a welcome message": ["the members page is visible with an error message"],
    'the URL contains "/desk"': ['the URL contains "/des"', 'the URL does not contain "/desk"'],
    "I am on /desk": ["I am on /", "the URL ends with /reports"],
    'the page title contains "Harbour Club"': ['the page title is "Harbour"'],
    'the hint in the search box reads "Search members"': ['the hint in the search box reads "Find"'],
}
# False, vague or in need of paraphrase. The resolver may fail or decline these, and must not pass them.
NEVER_PASSED = [
    "everything looks right",
    "Reports is visible",
    "the reports page is shown",
    "Ada is in the basket",
    "Ada is in the wish list",
    "the payment is Paid",
    "the payment is paid",
    "Ada or Dan is listed",
    "the table has 3 active members",
    "3 errors are shown",
    "all members are Active",
    "Ada is the only member listed",
    "the table contains just Ada",
    "the discount is not shown",
    "No results found is shown",
    "a message says the user was deleted",
    "a message says that Ada was added twice",
    "the total is more than $24.00",
    "the total is correct",
    "the row for Bob shows Active",
    "the row for Dan does not show York",
    "the Email field is valid",
    "the table is sorted by town",
    "Ada is not active",
    "the farewell message is shown",
    '"" is shown',
]
TARGETS = {
    "Save": "Save",
    "the Save button": "Save",
    '"Save and add another"': "Save and add another",
    "Search": "Search",
    "Basket": "Basket (3)",
    "the link to Help": "Help",
    "the second Edit button": "Shipping: Edit",
    "Edit in the Billing section": "Billing: Edit",
    "Edit under Shipping": "Shipping: Edit",
    "Remove in the row for Bob": "Bob: Remove",
    "Remove next to Ada": "Ada: Remove",
    "Remove on the first member": "Ada: Remove",
    "the checkbox in the row for Cleo 11": "Cleo 11: checkbox",
    "the last row": "Cleo 11: Cleo 11",
    "the History tab": "History",
    "the gear icon in the header": "icon-gear",
    "page 2 in the pagination": "2",
}
UNCLEAR_TARGETS = [
    "Edit",
    "Remove",
    "Delete",
    "Remove next to Cleo 11",
    "Remove in the row for Dan",
    "Cleo 1",
    "Log out",
]
FIELDS = {"Email": "Email", "the nickname field": "Nickname", "Notes": "textarea", "the search box": "Search members"}
SENTENCES = {
    "click the Save button": "Save",
    'type "Ahoy" into Nickname': "Nickname",
    'select "France" from Country': "Country",
    "uncheck Newsletter": "Newsletter",
}


@pytest.fixture(scope="module")
def walker(module_project, module_server):
    module_server.page("/desk", (PAGES / "desk.html").read_text(encoding="utf-8"))
    accounts = {
        "ada": {"username": "ada", "password": "tide-Pool-77"},
        "eve": {"username": "ada", "password": "not-hers-1"},
    }
    with Walker(module_project, auth=accounts) as walker:
        yield walker


@pytest.mark.parametrize("sentence", EXPECTATIONS)
def test_a_true_expectation_passes(walker, sentence):
    outcome = walker.walk("/desk", verify(sentence))
    assert outcome.verdict == "passed", outcome.message


@pytest.mark.parametrize("sentence", [false for falses in EXPECTATIONS.values() for false in falses])
def test_a_false_expectation_fails(walker, sentence):
    outcome = walker.walk("/desk", verify(sentence))
    assert outcome.verdict == "failed", outcome


@pytest.mark.parametrize("sentence", NEVER_PASSED)
def test_a_doubtful_expectation_never_passes(walker, sentence):
    outcome = walker.walk("/desk", verify(sentence))
    assert outcome.verdict != "passed", outcome


@pytest.mark.parametrize(
    ("step", "element"),
    [
        *((click(target), element) for target, element in TARGETS.items()),
        *((fill(field, "x"), element) for field, element in FIELDS.items()),
        *SENTENCES.items(),
        ({"action": "select", "field": "Size", "value": "Large"}, "Large"),
        ({"action": "check", "target": "Bob"}, "Bob: checkbox"),
    ],
    ids=str,
)
def test_an_action_reaches_the_element_meant(walker, step, element):
    outcome = walker.walk("/desk", step)
    assert outcome.verdict == "passed", outcome.message
    assert walker.evaluate("window.actedOn") == element


@pytest.mark.parametrize("step", [*map(click, UNCLEAR_TARGETS), "add a member and make her active"], ids=str)
def test_an_unclear_action_is_declined_and_not_tried(walker, step):
    outcome = walker.walk("/desk", step)
    assert (outcome.verdict, walker.evaluate("window.actedOn")) == ("declined", None)


def test_a_decline_offers_sentences_that_work(walker):
    message = walker.walk("/desk", click("Remove")).message
    assert 'click the "Remove" button in the row for "Bob"' in message
    assert walker.walk("/desk", message.rpartition("; ")[2]).verdict == "passed"


def test_an_optional_step_is_excused_only_until_it_has_acted(walker):
    assert walker.walk("/desk", click("Accept cookies", optional=True)).verdict == "passed"
    assert walker.walk("/desk", click("Save", optional=True, expect='"Saved" is shown')).verdict == "failed"


def test_a_check_does_not_find_its_element_by_the_text_that_it_expects(walker):
    (step,) = walker.walk("/desk", verify("order status shows 'Confirmed'")).steps
    assert "Confirmed" not in str(step.moves[0].target)


PASSWORD = '<label>Password <input type="password" name="password"></label><button>Continue</button>'
LOGINS = {
    "/behind-a-link": '<h1>Club</h1><a href="/form">Log in</a>',
    "/form": f'<form method="post" action="/session"><input name="login" placeholder="Email">{PASSWORD}</form>',
    "/two-screens": '<h1>Sign in</h1><form action="/second"><input name="email"><button>Next</button></form>',
    "/second": f'<form method="post" action="/session">{PASSWORD}</form>',
    "/beside-sign-up": f'<form><input name="user"><input type="password"><button>Sign up</button></form>'
    f'<form method="post" action="/session"><input name="user">{PASSWORD}</form>',
}


@pytest.mark.parametrize("path", ["/form", "/behind-a-link", "/two-screens", "/beside-sign-up"])
@pytest.mark.parametrize(("role", "verdict"), [("ada", "passed"), ("eve", "failed")])
def test_login_finds_its_form_and_fails_on_a_wrong_password(walker, module_server, path, role, verdict):
    for address, html in LOGINS.items():
        module_server.page(address, html)
    refused = Reply(f"<p role=alert>Wrong password</p>{LOGINS['/form']}")
    module_server.handle(
        "/session", lambda sent: redirect("/") if sent.form["password"] == "tide-Pool-77" else refused, method="POST"
    )
    outcome = walker.walk(path, "login", role=role)
    assert outcome.verdict == verdict, outcome.message


@pytest.fixture(scope="module")
def snapshot():
    return saved("desk")


GRAMMAR_WORDS = sorted(
    {word for sentence in (*EXPECTATIONS, *NEVER_PASSED, *TARGETS) for word in sentence.split()}
    | vocabulary.QUALIFIERS
    | vocabulary.ARTICLES
    | {",", "'", '"', "{{unique}}", "²", "0th"}
)


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(GRAMMAR_WORDS), max_size=9).map(" ".join) | st.text(max_size=30))
def test_no_sentence_crashes_the_resolver(snapshot, sentence):
    steps = [
        (Step("verify", expect=sentence or "x"), "check"),
        (Step("click", sentence), "act"),
        (Step(sentence), "act"),
    ]
    for step, goal in steps:
        try:
            answer = asyncio.run(BuiltinResolver().resolve(Ask(step, goal, snapshot)))
        except Declined as declined:
            assert declined.reason
        else:
            assert answer.moves
