"""Finds the text that a `remember` step names."""

import re

from qagent.core import moves as m
from qagent.core.resolver import Answer, Declined
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, read, terms
from qagent.resolve.guess.values import find_field, find_labelled
from qagent.resolve.page import Page


def _in_a_sentence(page: Page, label: Phrase) -> list[str]:
    """From "Your order number is A-1042, thanks": the pattern "order number is *,"."""
    words = r"\s+".join(re.escape(word) for word in label.after(v.ARTICLES).words)
    found = re.finditer(
        rf"(?<!\w)({words}(?: is| was|:)? #?)\S*\d\S*?([,;!]| [^\W\d]+|\.?$|\. )",
        "\n".join(page.front.lines),
        re.I | re.M,
    )
    return list(dict.fromkeys(f"{match[1]}*{match[2]}".rstrip(". ") for match in found))


def remember(page: Page, what: str, name: str) -> Answer:
    label = read(what)
    if (field := find_field(page, label)) and field.literal:
        return Answer((m.Remember(name, field.pick),))
    if holder := find_labelled(page, label):
        head = re.match(r"[^:]+:", holder.text)
        pattern = f"{head[0]} *" if head and terms(head[0]) == terms(label.text) else ""
        return Answer(
            (m.Remember(name, m.Pick.of(holder.ref), pattern),), interpreted=f'"{what}" is the text beside its label'
        )
    if field:
        return Answer((m.Remember(name, field.pick),))
    if len(patterns := _in_a_sentence(page, label)) == 1:
        return Answer((m.Remember(name, pattern=patterns[0]),), interpreted=f'"{what}" is the * of "{patterns[0]}"')
    raise Declined(
        f'nothing on the page is plainly "{what}"',
        wording='the words around it, with a * in its place: "Your order * is confirmed"',
        page_may_help=True,
    )
