"""The patterns in which wordings are written."""

import pytest

from qagent.language.amounts import amount_in
from qagent.language.grammar import parse
from qagent.language.words import read


def test_a_quotation_is_one_slot_whatever_words_it_holds():
    found = parse("type {value} into {target}", read('type "go into town" into Notes'))
    assert (found["value"].text, found["value"].quoted, found["target"].text) == ("go into town", True, "Notes")


@pytest.mark.parametrize(
    ("sentence", "negated"),
    [('"Ada" is shown', False), ('"Ada" is not shown', True), ("“Ada” isn't visible", True), ('"not" is shown', False)],
)
def test_a_denial_counts_only_outside_quotes(sentence, negated):
    assert parse("{text} IS <shown>", read(sentence)).negated == negated


@pytest.mark.parametrize(("sentence", "fits"), [("reload", True), ("reload the page", True), ("reload twice", False)])
def test_a_pattern_must_use_up_the_sentence(sentence, fits):
    assert bool(parse("reload the? page?", read(sentence))) == fits


@pytest.mark.parametrize(
    ("words", "bounds"),
    [("three", (3, 3)), ("at least 2", (2, None)), ("more than 3", (4, None)), ("at most two", (0, 2))],
)
def test_an_amount_has_its_bounds(words, bounds):
    amount = amount_in(read(f"{words} rows"))
    assert (amount.least, amount.most) == bounds
