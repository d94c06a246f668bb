"""What a model is shown of a page."""

import re

import pytest
from support.snapshots import APP_PAGES, saved

from qagent.resolve.model.outline import MOST_CHARACTERS, Outline
from qagent.resolve.page import Page


@pytest.mark.parametrize("name", ["desk", *APP_PAGES])
def test_an_outline_fits_and_its_numbers_are_the_refs_of_what_they_name(name):
    snapshot = saved(name)
    outline = Outline(Page(snapshot)).of()
    controls = re.findall(r'(\d+) (link|button|textbox) "', outline)
    assert len(outline) <= MOST_CHARACTERS
    assert controls
    assert [snapshot.nodes[int(ref)].role for ref, _ in controls] == [role for _, role in controls]


def test_an_outline_has_lists_messages_and_values_and_no_hidden_text():
    outline = Outline(Page(saved("desk"))).of()
    assert [one for one in ('table "Members" of 3', "success message", "Skipper") if one not in outline] == []
    assert "Secret plans" not in outline


def test_a_search_gives_only_the_lines_that_have_the_words():
    outline = Outline(Page(saved("desk")))
    assert ("Bob" in outline.search("York"), "Ada" in outline.search("York")) == (True, False)
    assert outline.search("Secret plans") == "Nothing on the page has these words."
