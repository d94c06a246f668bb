"""Steps in a tester's own words, on a page with untidy markup: what is understood, and what is never guessed."""

import pytest
from support import PAGES, click, fill, verify
from support.live_steps import Walker

# Each true sentence, with false ones of the same form.
EXPECTATIONS = {
    '"Chain skips uphill" is listed': ['"Saddle is torn" is listed'],
    "two jobs are found": ["three jobs are found", "the search finds one job", "the table on this page has 4 rows"],
    "the job about the chain is ready": ["the job about the brakes is ready", "the brakes job is marked as ready"],
    "the chain job costs £30.50": ["the chain job costs £12.00", "the chain job belongs to March"],
    "the brakes job was opened in March": ["the brakes job was opened in July"],
    "the brakes job is at the top of the list": ["the brakes job is at the bottom"],
    "the chain job is listed, but not Saddle": ["the chain job is listed, but not the brakes one"],
    "the brakes job and the chain job are the only results": ["the brakes job is the only result"],
    "every row has the kind Repair": ["every row has the stage ready", "all jobs are waiting"],
    "the table has a Stage column": ["the table has no Stage column", "the table has a Repair column"],
    "there is no Saddle on the page": ["there is no Tube on the page"],
    "nobody called Tomas is in the Customer section": [
        "nobody called Leeds is in the Customer section",
        "no one called Tube is shown",
    ],
    '"Mark unread" is shown': ['"read" is shown'],
    "the Paint dropdown is set to gloss": ["the Paint dropdown is set to matt"],
    "Front brakes squeal is selected": ["Chain skips uphill is selected"],
    '"Quantity" has the value "3"': ['"Quantity" has the value "4"'],
    "the Tyre width field holds 28": ["the Tyre width field holds 32"],
    "the town in the Customer section is Leeds": ["the town in the Customer section is York"],
    "the balance comes to £42.50": ["the balance has dropped to £2.50"],
    "the Customer section gives the town as Leeds": ["the Customer section gives the balance as Leeds"],
    "Customer is shown as a heading": ["Leeds is shown as a heading"],
}
NEVER_PASSED = [
    "the brakes job is due in July",
    "the chain invoice is listed",
    "the newer one is ready",
    "the chain job is open",
    "the job about the saddle is not listed",
    "the table has no mechanic column",
    "the Customer section holds two products",
    "every row has the kind Repair except one",
    "the Parts section is shown",
    "nobody is called Tube",
    "nothing named Repair is listed",
    "none of the parts called Tube is shown",
    "nowhere is Tube shown",
    "neither part called Tube is shown",
    "a message says that the order was confirmed",
    "the chain job is not waiting for long",
]
TARGETS = {
    "Jobs by mechanic": "a Jobs by mechanic",
    "View cart": "button View cart",
    "the view-cart button": "button View cart",
    "the Stage dropdown": "div Stage",
    "Depot": "div Depot",
    "the parts section": "a Parts",
    "the list of parts": "a Parts",
    "the workshop's Printing tab": "button Printing",
    "my avatar in the top right corner": "button Your avatar",
    "the heading of the title column": "a Title",
    "the number in the row for Chain skips uphill": "a 8",
    "the job about the brakes": "a Front brakes squeal",
    "the checkbox in the table header": "input All jobs",
    "the button that duplicates it": "button Make a copy",
    "the button that saves and continues": "button Save and continue",
}
UNCLEAR_TARGETS = [
    "Sign in",
    "the job about the saddle",
    "the button that deletes the customer",
    "the button that flags the bike",
    "the button that saves and prints",
    "the button that does not save",
    "Ada's Printing tab",
    "the tube thing",
]
FIELDS = {
    "Frame size": "input _size",
    "Tyre width": "input bike[tyre]",
    "the daytime phone box": "input",
    "their phone number": "input",
}


@pytest.fixture(scope="module")
def walker(module_project, module_server):
    module_server.page("/", (PAGES / "workshop.html").read_text(encoding="utf-8"))
    with Walker(module_project) as walker:
        yield walker


@pytest.mark.parametrize("sentence", EXPECTATIONS)
def test_an_expectation_passes_and_its_false_twins_fail(walker, sentence):
    outcomes = [walker.walk("/", verify(one)) for one in (sentence, *EXPECTATIONS[sentence])]
    assert [one.verdict for one in outcomes] == ["passed", *["failed"] * len(outcomes[1:])], [
        one.message for one in outcomes
    ]


@pytest.mark.parametrize("sentence", NEVER_PASSED)
def test_a_doubtful_expectation_never_passes(walker, sentence):
    outcome = walker.walk("/", verify(sentence))
    assert outcome.verdict != "passed", outcome


@pytest.mark.parametrize(
    ("step", "element"),
    [
        *((click(target), element) for target, element in TARGETS.items()),
        *((fill(field, "x"), element) for field, element in FIELDS.items()),
    ],
    ids=str,
)
def test_an_action_reaches_the_element_meant(walker, step, element):
    outcome = walker.walk("/", step)
    assert (outcome.verdict, walker.evaluate("window.actedOn")) == ("passed", element), outcome.message


@pytest.mark.parametrize("step", [*map(click, UNCLEAR_TARGETS), fill("the customer phone box", "x")], ids=str)
def test_an_unclear_action_is_declined_and_not_tried(walker, step):
    outcome = walker.walk("/", step)
    assert (outcome.verdict, walker.evaluate("window.actedOn")) == ("declined", None)


def test_of_two_controls_with_one_label_the_button_of_the_form_being_filled_is_meant(walker):
    outcome = walker.walk("/", fill("the password box below it", "x"), click("Sign in"))
    assert (outcome.verdict, walker.evaluate("window.actedOn")) == ("passed", "button Sign in"), outcome.message


def test_a_dialog_is_confirmed_by_its_one_button_that_does_not_back_out(walker, module_server):
    for path, buttons in (("/sure", ["Keep it", "Erase"]), ("/unsure", ["Cancel", "Erase", "Archive"])):
        row = "".join(f"<button onclick='window.pressed = innerText'>{label}</button>" for label in buttons)
        module_server.page(path, f"<dialog id=d>Sure? {row}</dialog><script>d.showModal()</script>")
    step = click("the button that confirms it")
    assert (walker.walk("/sure", step).verdict, walker.evaluate("window.pressed")) == ("passed", "Erase")
    assert (walker.walk("/unsure", step).verdict, walker.evaluate("window.pressed")) == ("declined", None)


def test_a_tab_called_saving_is_no_sign_that_the_page_is_loading(walker):
    assert walker.walk("/", verify("no spinner is shown")).verdict == "passed"
