"""Sentences, keys and dates that have one reading."""

import pytest

from qagent.core.flow import Step
from qagent.core.resolver import Declined
from qagent.resolve.exact.sentences import as_known_action, iso_date, key_name

SENTENCES = {
    "sign in": Step("login"),
    "refresh the page": Step("reload"),
    "go to /fares": Step("navigate", "/fares"),
    "click on the Save button": Step("click", "the Save button"),
    'type "salt and pepper" into Notes': Step("fill", "Notes", value="salt and pepper"),
    'choose "Ireland" from Country': Step("select", "Country", value="Ireland"),
    "untick Newsletter": Step("uncheck", "Newsletter"),
    "press the Enter key": Step("press", key="Enter"),
    "drag Ines onto Cabin": Step("drag", "Ines", to="Cabin"),
}


@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_sentence_is_read_as_its_step(sentence):
    assert as_known_action(Step(sentence)) == SENTENCES[sentence]


@pytest.mark.parametrize("sentence", ["click Save and click Close", "enter a valid email in the form", "book a cabin"])
def test_a_sentence_that_is_not_one_known_action_is_declined(sentence):
    with pytest.raises(Declined, match="needs a model"):
        as_known_action(Step(sentence))


def test_a_key_gets_playwright_s_name_or_is_declined():
    assert [key_name(key) for key in ("esc", "Ctrl+A", "F5")] == ["Escape", "Control+a", "F5"]
    with pytest.raises(Declined, match="not a key"):
        key_name("Launch")


def test_a_date_is_read_only_when_it_has_one_reading():
    assert {iso_date(date) for date in ("25/03/2027", "03/25/2027", "March 25, 2027")} == {"2027-03-25"}
    with pytest.raises(Declined, match="not plainly one date"):
        iso_date("03/04/2027")
