"""Which element healing finds again on a saved snapshot, and when it refuses."""

import pytest
from support.snapshots import APP_PAGES, saved

from qagent.core.fingerprint import Fingerprint
from qagent.core.moves import Pick
from qagent.heal.fingerprints import take
from qagent.heal.search import Comparison, NoHeal, find_again
from qagent.resolve.page import Page


def label(node):
    return " ".join([node.name, *(f"of {row.lines[0]}" for row in node.ancestors() if row.role == "row")])


def after_the_redesign(old):
    before = saved("booking")
    [node] = [one for one in before.flagged("control") if label(one) == old]
    return label(find_again(Page(saved("booking-redesigned")), take(Page(before), Pick.of(node.ref))).node)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Timetable", "Sailings"),
        ("Fares", "Fares"),
        ("Surname", "Family name"),
        ("Number plate", "Number plate"),
        ("Book now", "Reserve"),
        ("Remove of Ines", "Remove of Ines"),
        ("Remove of Kofi", "Remove of Kofi"),
    ],
)
def test_a_control_that_was_renamed_or_moved_is_found(old, new):
    assert after_the_redesign(old) == new


@pytest.mark.parametrize("old", ["Voucher", "Log in", "Enable reminders", "Remove of Joel"])
def test_no_other_control_serves_for_one_that_is_gone(old):
    with pytest.raises(NoHeal):
        after_the_redesign(old)


@pytest.mark.parametrize("name", APP_PAGES)
def test_on_an_unchanged_page_each_control_is_found_as_itself(name):
    page = Page(saved(name))
    controls = [one for one in page.snapshot.flagged("control") if not one.flags & {"covered", "disabled"}]
    assert controls
    for node in (one for one in controls if one.tag != "option"):
        found = find_again(page, take(page, Pick.of(node.ref))).node
        assert found is node or found.does_the_same_as(node), node.describe()


@pytest.mark.parametrize(("old", "new"), [("Log in", "Sign in"), ("Cart (2)", "Cart (3)")])
def test_the_reason_does_not_call_a_new_label_the_same(old, new):
    why = Comparison(Fingerprint("a", label=old), Fingerprint("a", label=new), frozenset()).why
    assert why.startswith(f'"{old}" now reads "{new}"; it has the same ')
    assert "label" not in why
