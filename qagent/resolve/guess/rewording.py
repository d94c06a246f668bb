"""Plainer ways to say a target, for when its own words find nothing. None drops a name, a number or a negation."""

from collections.abc import Iterator

from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import Phrase, ordinal, within_a_sentence
from qagent.resolve.page import Page

# Each pattern with what it comes to.
_REWORDINGS = (
    ("{thing} again", "{thing}"),
    ("{thing} back to {name}", "{thing} to {name}"),
    ("{name} column's heading|header|title", "{name} column"),
    ("the {region=sidebar|header|footer|toolbar|navigation|dialog} {thing}", "the {thing} in the {region}"),
    ("{thing} ,? which|that shows|says|reads {name}", "{name}"),
    ("the|their|his|her|my? {thing=email|e-mail|phone|telephone} address|number field|box?", "the {thing} field"),
    ("the list|table of {name}", "the {name} link"),
    ("the {thing} of the {owner}", "the {owner} {thing}"),
)
_DISTINGUISHING = v.QUALIFIERS | v.CHANGES_MEANING | v.STOP_WORDS | {"repeat", "retype", "confirmation"}


def _is_plain(word: Phrase) -> bool:
    return (
        word.text.islower()
        and not word.has_name
        and word.words[0] not in _DISTINGUISHING
        and ordinal(word.words[0]) is None
    )


def rewordings(page: Page, phrase: Phrase, *, of_a_field: bool) -> Iterator[Phrase]:
    for pattern, plainer in _REWORDINGS:
        found = parse(pattern, phrase)
        if found and all(f"{{{name}}}" in plainer or not slot.has_name for name, slot in found.slots.items()):
            yield within_a_sentence(plainer.format(**{name: slot.written for name, slot in found.slots.items()}))
    rest = phrase.after(v.ARTICLES)
    # "The project's settings tab" is the settings tab, and "the full-text search box" a search box.
    is_owner = len(rest) > 1 and rest.words[0].endswith("'s")
    # A word that the page has too may well be what tells two fields apart.
    is_aside = of_a_field and len(rest.before(v.CONTROL_KINDS)) > 1 and not page.showing(rest[:1].text)
    if (is_owner or is_aside) and _is_plain(rest[:1]):
        yield rest[1:]
