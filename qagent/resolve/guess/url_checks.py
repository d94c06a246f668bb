"""Clauses about which page this is: its address, its title and its heading."""

import re

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.language.grammar import Parse
from qagent.language.words import fold, has_words, read
from qagent.resolve.guess.claims import Claim, claim
from qagent.resolve.guess.presence import on_page
from qagent.resolve.guess.values import find_field, literal_value
from qagent.resolve.page import Page


def address(page: Page, found: Parse) -> Claim | None:
    value, verb = found["value"], found.get("verb")
    if len(value) != 1:
        return None
    if verb:
        return claim(
            m.Address(
                "url", value.text, "ends" if verb.words[0].startswith("end") else "contains", negated=found.negated
            )
        )
    return claim(m.Address("url", value.text, "is", negated=found.negated))


def arrived(page: Page, found: Parse) -> Claim | None:
    where = found["where"]
    if len(where) == 1 and where.text.startswith(("/", "http", "#")):
        return claim(m.Address("url", where.text, "is", negated=found.negated))
    if here := on_page(page, where, negated=found.negated):
        return here
    raise Declined(
        f'nothing shows that this page is "{where.text}"', wording='the URL contains "/orders"', page_may_help=True
    )


def title(page: Page, found: Parse) -> Claim | None:
    text, tab_title = literal_value(page, found["value"]), page.snapshot.title
    # A site adds its own name to a page's title.
    whole = not found.get("verb") and fold(text) not in [
        fold(part) for part in re.split(r" [|–—·:-] ", tab_title) if part != tab_title
    ]
    return claim(m.Address("title", text, "is" if whole else "contains", negated=found.negated))


def bare_title(page: Page, found: Parse) -> Claim | None:
    """ "The title" is a field of that name, else a heading, else the tab's."""
    if find_field(page, read("Title")):
        return None
    text = literal_value(page, found["value"])
    in_tab = has_words(page.snapshot.title, text) and not any(has_words(one.text, text) for one in page.headings)
    return title(page, found) if in_tab or not page.headings else heading(page, found)


def heading(page: Page, found: Parse) -> Claim | None:
    match: m.Match = "words" if found.get("verb") else "exact"
    return claim(m.Shows(literal_value(page, found["value"]), match, "headings", negated=found.negated))
