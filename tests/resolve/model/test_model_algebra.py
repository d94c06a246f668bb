"""Each form of check that a model can state: true and false in a real browser, and readable when weakened."""

import re

import pytest
from support import verify
from support.live_steps import Walker
from support.model_api import ModelApi, call

from qagent.core.flow import Step
from qagent.core.resolver import Ask
from qagent.core.run import Usage
from qagent.language.say import say
from qagent.models.choose import models_for
from qagent.models.protocol import ToolCall
from qagent.resolve.exact.naming import Naming
from qagent.resolve.model.conditions import checks_of
from qagent.resolve.model.outline import Outline
from qagent.resolve.model.proposals import Proposals
from qagent.resolve.model.resolver import ModelResolver
from qagent.resolve.model.tools import CHECKING, TOOLS, Refused, read_call
from qagent.resolve.page import Page

LEDGER = """<title>Ledger</title><main><h1>Invoices</h1>
<table aria-label="Invoices"><thead><tr><th>Client<th>Status<th>Amount<th>Code<th>Region</thead><tbody>
<tr><td>Ada<td>Paid<td>$90.00<td>INV-A<td>North
<tr><td>Bob<td>Partly paid<td>$40.00<td>INV-B<td>North
<tr><td>Cleo<td>Overdue<td>$5.00<td>INV-C<td>North</table>
<section><h2>Account</h2><dl><dt>Plan<dd>Team plus<dt>Balance<dd>$45.00</dl>
<button>Renew</button> <button>Cancel</button></section>
<section><h2>Style</h2><button aria-pressed="true">Bold</button> <button aria-pressed="false">Italic</button>
<button>Clear</button></section>
<section><h2>Refunds</h2><table aria-label="Refunds"><thead><tr><th>Payee<th>Sum</thead><tbody></table></section>
</main>"""
TABLE, ACCOUNT, REFUNDS = 'table "Invoices"', 'heading "Account"', 'table "Refunds"'


def cell(column, text, **keys):
    return {"kind": "text", "ref": TABLE, "column": column, "text": text, **keys}


def value(label, text, **keys):
    return {"kind": "value", "label": label, "text": text, **keys}


def count(least, most=None, ref=TABLE, **keys):
    return {"kind": "count", "ref": ref, "least": least, "most": most, **keys}


def sorted_by(column, **keys):
    return {"kind": "sorted", "ref": TABLE, "column": column, **keys}


def only(*texts):
    return {"kind": "only", "ref": TABLE, "texts": texts}


def pressed(name, **keys):
    return {"kind": "state", "state": "pressed", "ref": f'button "{name}"', **keys}


def button(name, **keys):
    return {"kind": "visible", "of": "button", "text": name, **keys}


def placed(outline, condition):
    ref = condition.get("ref") and int(re.search(rf"(\d+) {condition['ref']}", outline)[1])
    return {"all": [{**condition, "ref": ref}]}


@pytest.fixture(scope="module")
def ledger(module_project, module_server):
    module_server.page("/", LEDGER)
    with ModelApi() as api:
        settings = {"name": "small", "base_url": api.url, "api_key": "key-for-the-stand-in"}
        with Walker(module_project, model=settings) as walker:
            [model] = models_for(walker.config, Usage(), walker.session.site.redactor.distinctive)

            def ledger(sentence, condition):
                api.asked.clear()
                api.answer = lambda request: [call("check", **placed(request.first_text, condition))]
                resolver = ModelResolver(model, budget=walker.config.model.budget)
                outcome = walker.walk("/", verify(sentence), resolvers=[resolver])
                assert len(api.asked) == 1, api.asked[-1].all_text[-400:]
                return outcome

            ledger.page, ledger.walk = Page(walker.snapshot("/")), walker.walk
            yield ledger


# A true sentence with its condition, and a false one.
FORMS = {
    "a cell is": (
        ("Ada's status is Paid", cell("Status", "Paid", row="Ada", test="is")),
        ("Bob's status is Paid", cell("Status", "Paid", row="Bob")),
    ),
    "a cell is not": (
        ("Bob's status is not Paid", cell("Status", "Paid", row="Bob", test="is", negated=True)),
        ("Ada's status is not Paid", cell("Status", "Paid", row="Ada", test="is", negated=True)),
    ),
    "a labelled value is": (
        ('the plan is "Team plus"', value("Plan", "Team plus")),
        ('the plan is "Team"', value("Plan", "Team")),
    ),
    "starts": (
        ('the plan begins with "Team"', value("Plan", "Team", test="starts")),
        ('the plan begins with "plus"', value("Plan", "plus", test="starts")),
    ),
    "ends": (
        ('Ada\'s code ends in "-A"', cell("Code", "-A", row="Ada", test="ends")),
        ('Ada\'s code ends in "-B"', cell("Code", "-B", row="Ada", test="ends")),
    ),
    "matches": (
        ('every code matches "^INV-[A-Z]$"', cell("Code", "^INV-[A-Z]$", which="every", test="matches")),
        ('every code matches "^INV-[AB]$"', cell("Code", "^INV-[AB]$", which="every", test="matches")),
    ),
    "compares": (
        ("the balance exceeds $40", value("Balance", "$40", test="above")),
        ("the balance is no more than 40", value("Balance", "40", test="atMost")),
    ),
    "first and last": (
        ("the last invoice is Overdue", cell("Status", "Overdue", position=-1)),
        ("the first invoice is Overdue", cell("Status", "Overdue", position=1)),
    ),
    "nth": (
        ("the second client is Bob", cell("Client", "Bob", position=2)),
        ("the client in row 3 is Bob", cell("Client", "Bob", position=3)),
    ),
    "every": (
        ("every invoice has the region North", cell("Region", "North", which="every", test="is")),
        ("all invoices are Paid", cell("Status", "Paid", which="every")),
    ),
    "no": (
        ("no invoice has an amount over $100", cell("Amount", "$100", which="no", test="above")),
        ("no invoice is Overdue", cell("Status", "Overdue", which="no")),
    ),
    "a count in a region": (
        ("the Account section has 2 buttons", count(2, 2, ACCOUNT, of="button")),
        ("the Account section has at least 3 buttons", count(3, None, ACCOUNT, of="button")),
    ),
    "a count of those that pass": (
        ("one invoice is Paid", count(1, 1, column="Status", text="Paid")),
        ("between 2 and 3 invoices are Paid", count(2, 3, column="Status", text="Paid")),
    ),
    "a count of an empty table": (
        ("there are no refunds", count(0, 0, REFUNDS)),
        ("there are 2 refunds", count(2, 2, REFUNDS)),
    ),
    "only": (
        ("only Ada, Bob and Cleo are listed", only("Ada", "Bob", "Cleo")),
        ("Ada and Bob are the only clients", only("Ada", "Bob")),
    ),
    "sorted": (
        ("the invoices are sorted by amount, highest first", sorted_by("Amount", descending=True)),
        ("the invoices are sorted by status", sorted_by("Status")),
    ),
    "pressed": (("the Bold button is pressed", pressed("Bold")), ("the Italic button is pressed", pressed("Italic"))),
    "a kind of thing": (
        ("there is no Archive button", button("Archive", negated=True)),
        ("there is no Renew button", button("Renew", negated=True)),
    ),
    "a native dialog": (
        ("no alert appears", {"kind": "alert", "negated": True}),
        ('an alert says "Sure?"', {"kind": "alert", "text": "Sure?"}),
    ),
    "a download": (
        ("nothing is downloaded", {"kind": "download", "negated": True}),
        ('"ledger.csv" is downloaded', {"kind": "download", "text": "ledger.csv"}),
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_browser_passes_the_true_and_fails_the_false(ledger, form):
    assert [ledger(*case).verdict for case in FORMS[form]] == ["passed", "failed"]


def test_a_step_is_read_as_its_exact_sentence_which_needs_no_model(ledger):
    [step] = ledger(*FORMS["first and last"][0]).steps
    assert step.interpreted == 'the "Status" of the last row in the "Invoices" table is "Overdue"'
    assert ledger.walk("/", verify(step.interpreted)).steps[0].moves == step.moves


def exact(page, sentence, condition):
    [given] = read_call(ToolCall("1", "check", placed(Outline(page).of(), condition)), CHECKING).all
    proposals = Proposals(page, Ask(Step("verify", expect=sentence), "check", page.snapshot))
    return [say(check, Naming(page)) for check in checks_of(proposals, given)]


# Each sentence is false, and each condition would pass in the browser. The read-back has to be able to see why.
WEAKENED = {
    "a part of a cell": ("Bob's status is Paid", cell("Status", "Paid", row="Bob", test="has"), 'shows "Paid"'),
    "a start for the whole": ('the plan is "Team"', value("Plan", "Team", test="starts"), 'starts with "Team"'),
    "a bound for a value": ("the balance is $50", value("Balance", "$50", test="atMost"), 'is at most "$50"'),
    "another label": ("the plan is $45.00", value("Balance", "$45.00"), 'the value of "Balance"'),
    "another column": ("Ada's region is Paid", cell("Status", "Paid", row="Ada"), 'the "Status" of'),
    "another row": ("Bob's status is Overdue", cell("Status", "Overdue", row="Cleo"), 'the row for "Cleo"'),
    "some for every": ("every invoice is Paid", cell("Status", "Paid", which="some"), "of a row in"),
    "another position": ("the first invoice is Overdue", cell("Status", "Overdue", position=-1), "the last row"),
    "a narrowed count": ("the table has 1 row", count(1, 1, text="Ada"), '1 row for "Ada"'),
    "rows for columns": ("the table has 3 columns", count(3, 3), "3 rows"),
    "another place": ("the Style section has 2 buttons", count(2, 2, ACCOUNT, of="button"), '"Account" section'),
    "the other direction": ("the table is sorted by amount", sorted_by("Amount", descending=True), "descending"),
    "shown for pressed": ("the Italic button is pressed", button("Italic"), "is shown"),
    "another kind of thing": ("there is no Renew button", button("Renew", of="link", negated=True), "no link"),
}
MALFORMED = {
    "leave negated out": cell("", "Bob", which="some", negated=True),
    "does not say": pressed("Clear", negated=True),
    "no row": {"kind": "title", "text": "Ledger", "row": "x"},
}


@pytest.mark.parametrize("lie", WEAKENED)
def test_a_weakened_condition_shows_in_its_exact_sentence(ledger, lie):
    sentence, condition, giveaway = WEAKENED[lie]
    assert giveaway in exact(ledger.page, sentence, condition)[0]


@pytest.mark.parametrize("reason", MALFORMED)
def test_a_condition_that_says_nothing_whole_is_refused(ledger, reason):
    with pytest.raises(Refused, match=reason):
        exact(ledger.page, "it is so", MALFORMED[reason])


def test_the_outline_has_columns_cells_labelled_values_and_what_is_pressed(ledger):
    wanted = [
        'table "Invoices" of 3 ("Client", "Status", "Amount", "Code", "Region")',
        '"Client"="Bob" "Status"="Partly paid"',
        '"Plan"="Team plus"',
        'table "Refunds" of 0 ("Payee", "Sum")',
        '"Bold" pressed]',
        '"Italic" unpressed]',
    ]
    outline = Outline(ledger.page).of()
    assert [one for one in wanted if one not in outline] == [], outline


def test_each_field_of_a_condition_is_explained():
    [check] = [tool for tool in TOOLS if tool.name == "check"]
    fields = check.parameters["properties"]["all"]["items"]["properties"]
    assert [name for name, schema in fields.items() if not schema.get("description")] == []
