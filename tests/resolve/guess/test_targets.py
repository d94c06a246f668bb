"""Which element a wording picks on a saved snapshot, and which wordings are declined."""

import asyncio

import pytest
import test_free_wording as workshop
import test_phrasings as desk
from support.snapshots import saved

from qagent.core.flow import Step
from qagent.core.resolver import Ask, Declined
from qagent.resolve.builtin import BuiltinResolver

# By page and wording: the element, and the first line of the row or section that holds it.
CLICKED = {
    "desk": {
        "Save": ('button "Save"', ""),
        '"Save and add another"': ('button "Save and add another"', ""),
        "Basket": ('link "Basket (3)"', ""),
        "the link to Help": ('link "Help"', ""),
        "the second Edit button": ('button "Edit"', "Shipping"),
        "Edit in the Billing section": ('button "Edit"', "Billing"),
        "Edit under Shipping": ('button "Edit"', "Shipping"),
        "Remove in the row for Bob": ('button "Remove"', "Bob"),
        "Remove next to Ada": ('button "Remove"', "Ada"),
        "Remove on the first member": ('button "Remove"', "Ada"),
        "the checkbox in the row for Cleo 11": ('checkbox "Cleo 11"', "Cleo 11"),
        "the History tab": ('tab "History"', ""),
        "the gear icon in the header": ("unnamed button", ""),
        "page 2 in the pagination": ('link "2"', ""),
    },
    "workshop": {
        "Jobs by mechanic": ('link "Jobs by mechanic"', ""),
        "the view-cart button": ('button "View cart"', ""),
        "the list of parts": ('link "Parts"', ""),
        "my avatar in the top right corner": ('button "Your avatar"', ""),
        "the number in the row for Chain skips uphill": ('link "8"', "8"),
        "the job about the brakes": ('link "Front brakes squeal"', "7"),
        "the button that duplicates it": ('button "Make a copy"', ""),
        "the button that saves and continues": ('button "Save and continue"', ""),
    },
}
FILLED = {"Frame size": "_size", "Tyre width": "bike[tyre]", "Quantity": "line-0-quantity"}


def picked(page, step):
    snapshot = saved(page)
    [move] = asyncio.run(BuiltinResolver().resolve(Ask(step, "act", snapshot))).moves
    hop = move.target.hops[-1]
    [ref] = hop.refs if hop.nth is None else [hop.refs[hop.nth]]
    return snapshot.nodes[ref]


@pytest.mark.parametrize(("page", "target"), [(page, target) for page in CLICKED for target in CLICKED[page]])
def test_a_target_picks_the_element_meant(page, target):
    node = picked(page, Step("click", target))
    holder = next((one.lines[0] for one in node.ancestors() if one.tag in ("tr", "section")), "")
    assert (node.describe(), holder) == CLICKED[page][target]


@pytest.mark.parametrize("field", FILLED)
def test_a_field_with_no_label_is_picked_by_the_words_near_it(field):
    assert picked("workshop", Step("fill", field=field, value="1")).attributes["name"] == FILLED[field]


@pytest.mark.parametrize(
    ("page", "target"),
    [*(("desk", one) for one in desk.UNCLEAR_TARGETS), *(("workshop", one) for one in workshop.UNCLEAR_TARGETS)],
)
def test_an_unclear_target_is_declined(page, target):
    with pytest.raises(Declined):
        picked(page, Step("click", target))


def test_each_sentence_that_a_decline_offers_picks_an_element():
    with pytest.raises(Declined, match="Several fit") as declined:
        picked("desk", Step("click", "Remove"))
    offered = [picked("desk", Step(sentence)) for sentence in declined.value.offers()]
    assert [node.name for node in set(offered)] == ["Remove", "Remove"]
