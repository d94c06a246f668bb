"""The grammar of an expectation. `docs/write_reference.py` writes the manual's tables from it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from qagent.config.validate.patterns import why_unusable
from qagent.core import moves as m
from qagent.core.checks import BROWSER_STATE
from qagent.core.resolver import Answer, BadValue, Declined, Unsupported
from qagent.language import vocabulary as v
from qagent.language.grammar import MOST_TOKENS, Parse, parse, parses
from qagent.language.words import Phrase, has_words, read, within_a_sentence
from qagent.resolve.exact import predicates as p, properties as plain, selectors
from qagent.resolve.exact.clause import Builder, Checks, Clause, items_of
from qagent.resolve.exact.page_events import about_a_dialog, about_a_download
from qagent.resolve.exact.places import RECORD, RECORDS, PagePart
from qagent.resolve.exact.presence import present
from qagent.resolve.exact.requests import about_a_request
from qagent.resolve.exact.subjects import Subjects, Thing
from qagent.resolve.page import Page


class Production(NamedTuple):
    """The patterns are those of `language/grammar.py`. Without a `{place}`, a clause may still end in one."""

    says: str
    patterns: tuple[str, ...]
    build: Builder
    examples: tuple[str, ...]
    # What it says of a cookie, an attribute, a count or another value that is not text on the page.
    of_a_value: plain.Says | None = None


_SHOWN = (
    "shown|visible|displayed|present|there|rendered|seen|printed|written|mentioned|on_screen|on_the_screen|on_the_page"
)
_APPEARS = "appear|appears|appeared|show_up|shows_up|pop_up|pops_up|comes_up|come_up|turns_up"
_SHOWS = (
    "show|shows|display|displays|contain|contains|include|includes|has|have|mention|mentions|list|lists|"
    "present|presents|offer|offers"
)
_IN = "in|inside|within|on|under|among {place}"


def _anywhere(*patterns: str) -> tuple[str, ...]:
    return tuple(one for pattern in patterns for one in (pattern, f"{pattern} {_IN}"))


def _compared(words: str, op: m.Operator, example: str) -> Production:
    return Production(
        f"Its value is {words.split('|')[0].replace('_', ' ')}",
        (f"{{thing}} IS {words} {{value}}",),
        p.compares(op),
        (example,),
        op,
    )


PRODUCTIONS = (
    Production(
        "It is shown",
        (
            *_anywhere(
                f"{{thing}} IS {_SHOWN}",
                "{thing} ~ exist|exists",
                "there IS {thing}",
                "<reader>? ~ see|sees|find|read|get|notice|expect_to_see {thing}",
            ),
            "{thing} IS in|inside|within|among {place}",
        ),
        present(),
        ('"Welcome back" is shown', '"Confirmed" is shown in the Billing section', "there is no Archive button"),
        "there",
    ),
    Production(
        "It appears. A message has to come after the last action",
        _anywhere(f"{{thing}} ~ {_APPEARS}"),
        present(fresh=True),
        ("no error message appears",),
    ),
    Production(
        "It is not shown",
        (
            *_anywhere(
                "{thing} IS gone|hidden|absent|invisible|missing",
                "{thing} ~ has|have? disappear|disappears|disappeared|vanish|vanishes|vanished",
            ),
            "{thing} IS gone|missing|absent from {place}",
        ),
        present(absent=True),
        ("the dialog is gone", "the spinner disappears"),
        "gone",
    ),
    Production(
        "It is in a list",
        _anywhere("{thing} IS listed"),
        present(listed=True),
        ("Ada is listed but Dan is not", "3 rows are listed"),
    ),
    Production(
        "It comes before another",
        _anywhere(
            "{thing} IS {verb=listed|shown} {way=before|above|after|below} {other}",
            "{thing} ~ {verb=comes|come} {way=before|after} {other}",
        ),
        p.ordered,
        ("Ada is listed before Bob",),
    ),
    Production(
        "A list is sorted, as numbers, dates or text",
        tuple(
            f"{{thing}} IS sorted|ordered {by} {kind} {way}"
            for by in ("by {column}", "")
            for kind in ("as {kind=text|numbers|dates}", "")
            for way in (",? in? {way=ascending|descending} order?", "")
        ),
        p.sorted_by,
        ("the table is sorted by Name", "the table is sorted by Visits as numbers in descending order"),
    ),
    Production(
        "It is on the screen, with no more scrolling",
        ("{thing} IS {where=in_view|in_the_viewport|out_of_view|scrolled_into_view}",),
        plain.is_in_view,
        ("the Basket link is in view",),
    ),
    Production(
        "All of it is to one side of another element",
        ("{thing} IS to_the? {side=left_of|right_of|above|below} {other}",),
        plain.is_beside,
        ("the Save button is left of the Publish button", '"Welcome back" is above the table'),
    ),
    Production(
        "An image has loaded",
        ("{thing} ~ has|have {how=loaded}", "{thing} IS {how=loaded|broken}"),
        plain.has_loaded,
        ('the "Crest" image has loaded', "no image is broken"),
    ),
    Production(
        "It is in a state",
        ("{thing} IS {state=<state>}",),
        p.in_state,
        ('"Newsletter" is checked', "the Publish button is disabled", "the checkbox in the row for Ada is unchecked"),
    ),
    Production("It is empty", ("{thing} IS empty|blank",), p.is_empty, ("the Notes field is empty",), "empty"),
    Production(
        "A field has an error of its own",
        ("{thing} ~ shows|show|has|have the|an? {none=no}? validation? error|errors message? {value}?",),
        plain.has_error,
        ('the Nickname field shows the error "Too short"', "the Email field has no error"),
    ),
    Production(
        "It has a style, as the browser computes it",
        ("{thing} ~ has|have the? style {name} {value}",),
        plain.has_property("style"),
        ('the Save button has the style color "black"', "the style font-size of the Save button is less than 20px"),
    ),
    Production(
        "It has an attribute",
        (
            "{thing} ~ has|have the|an? {none=no}? attribute {name} {value}?",
            "{thing} ~ has|have the|a|an? {none=no}? {name} attribute",
        ),
        plain.has_property("attribute"),
        ("the Publish button has the attribute disabled", 'the attribute role of the History tab is "tab"'),
    ),
    Production(
        "It has an attribute such as `href`, `src`, `class`, `data-…` or `aria-…`",
        ("{thing} ~ has|have the? {name} {value}",),
        plain.has_property("attribute", said=False),
        ('the Help link has the href "#"', 'the href of the Help link ends with "#"'),
    ),
    Production(
        "A list has as many records as a variable says",
        (f"{{thing}} ~ has|have {{value}} {RECORD}|{RECORDS}",),
        plain.counted,
        ("the number of rows is 3",),
    ),
    Production(
        "A field holds a value",
        ("{thing} ~ has|have|holds the? value {value}", "{thing} IS set_to {value}"),
        p.has_value,
        ('"Email" has the value "ada@example.test"',),
        "is",
    ),
    Production(
        "It shows a text as all of one element",
        (f"{{thing}} ~ {{verb={_SHOWS}}} exactly {{value}}",),
        p.shows("whole"),
        ('the row for Ada shows exactly "Leeds"',),
        "whole",
    ),
    Production(
        "It shows words, other things, or a value under a column",
        (f"{{thing}} ~ {{verb={_SHOWS}}} {{value}}",),
        p.shows(),
        (
            'the row for Ada shows "Leeds"',
            "the row for Ada has the status Active",
            "the table has 3 rows",
            "the table has the columns Name and City",
            'the URL contains "/desk"',
            'no row shows "Paris"',
        ),
        "has",
    ),
    Production(
        "It says a text. A cell or a labelled value must hold that text and no more",
        ("{thing} ~ {verb=say|says|read|reads} {value}",),
        p.shows(says=True),
        ('the page says "Welcome back"',),
        "has",
    ),
    Production(
        "Its value starts with a text",
        ("{thing} ~ starts|start|begins|begin with {value}",),
        p.compares("starts"),
        ('the City of the first row starts with "Le"',),
        "starts",
    ),
    Production(
        "Its value ends with a text",
        ("{thing} ~ ends|end with|in {value}",),
        p.compares("ends"),
        ('the URL ends with "/desk"',),
        "ends",
    ),
    Production(
        "Its value matches a regular expression",
        ("{thing} ~ matches|match {value}",),
        p.compares("matches"),
        (r"the Visits of every row matches /^\d+$/", "the City of the last row matches /bath/i"),
        "matches",
    ),
    _compared("greater_than|more_than|later_than|above|over", "above", "the total is greater than 20"),
    _compared("less_than|earlier_than|below|under", "below", "the Visits of the last row is less than 10"),
    _compared("at_least", "atLeast", "the Visits of every row is at least 1"),
    _compared("at_most", "atMost", "the total is at most $24.00"),
    Production(
        "Its value is between two, or is one of them",
        ("{thing} IS between {least} and {most}",),
        plain.between,
        ("the total is between 20 and 30",),
        "between",
    ),
    Production(
        "All of its value is a text or an amount",
        ("{thing} IS {value}",),
        p.equals,
        (
            "the total is $24.00",
            "Country is Ireland",
            'the Status of the row for Ada is "Active"',
            "the heading is Members",
        ),
        "is",
    ),
)
_ONLY = _anywhere("{thing} IS the only {items}")
_BY_ITS_WORDS = "the message has no tone in its markup or colour, so its words are checked"
_JOINERS = frozenset({"and", "but", ",", ";"})
_RESTING = (
    "the? page|it ~ load|loads|settle|settles|finish_loading|finishes_loading",
    "the? page IS loaded|ready|idle",
    "page? load|navigation|network_idle|networkidle",
    "#amount second|seconds|s|ms|milliseconds",
)
# What a page does not show. A sentence about one of these is never read as text.
_UNSEEN = re.compile(
    r"\b(cookies?(?! (banner|notice|bar|consent|dialog|popup|settings|policy|message))|"
    r"(local|session) ?storage|console|clipboard|attribute|href|css class"
    r"|(?P<source>page source|source code|html))\b"
)
_UNSEEN_WORDINGS = (
    'the cookie "visit" exists, the local storage item "draft" is "Dear all", the clipboard is "SPRING", '
    'the console has no errors, or the Help link has the href "/help"'
)


def _unseen_in(page: Page, phrase: Phrase) -> re.Match[str] | None:
    words = " ".join(
        token.word if not token.text[:1].isupper() or not at else "" for at, token in enumerate(phrase.tokens)
    )
    found = _UNSEEN.search(words)
    return found if found and not any(has_words(one.text, found[0]) for one in page.headings) else None


def _looks_past_the_text(check: m.Move) -> bool:
    return isinstance(check, m.Assert) and (check.subject.kind in BROWSER_STATE or check.of == "attribute")


def refuse_the_unseen(page: Page, phrase: Phrase, checks: Sequence[m.Move] = ()) -> None:
    """Unless the checks are of such a thing."""
    if (found := _unseen_in(page, phrase)) and not any(map(_looks_past_the_text, checks)):
        reason = f'"{found[0]}" is not something that a page shows'
        raise Unsupported(reason) if found["source"] else Declined(reason, wording=_UNSEEN_WORDINGS)


def trimmed(phrase: Phrase) -> Phrase:
    phrase = phrase.after(_JOINERS | {"that"}).before(_JOINERS)
    for words in v.AFTERTHOUGHTS:
        if len(phrase) > len(words) + 1 and phrase.words[-len(words) :] == words:
            return trimmed(phrase[: -len(words)])
    return phrase


def completed(clause: Phrase, previous: Phrase | None) -> Phrase:
    """ "Ada is listed but Bob is not" says "Bob is not listed"."""
    if (
        previous
        and previous.words[0] == "there"
        and parse("no|a|an {thing}", clause)
        and not parse("{a} IS {b}", clause)
    ):
        return within_a_sentence(f"there is {clause.written}")
    before = previous and parse("{thing} IS {rest}", previous)
    if before and parse("{thing} IS", clause):
        return within_a_sentence(f"{clause.written} {before['rest'].written}")
    if before and not before.negated and (other := parse("not {thing}", clause)):
        return within_a_sentence(f"{other['thing'].written} is not {before['rest'].written}")
    return clause


class CheckReader:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.subjects = Subjects(page)
        self.notes: list[str] = []

    def _place(self, found: Parse) -> tuple[bool, PagePart | None]:
        if not found.get("place"):
            return True, None
        places = self.subjects.places.read(found["place"])
        return len(places) == 1, places[0] if len(places) == 1 and places[0].hop else None

    def _built(self, production: Production, clause: Clause, phrase: Phrase, place: PagePart | None) -> Checks:
        for thing in self.subjects.read(phrase, place):
            says = production.of_a_value
            if thing.is_plain_value:
                checks = plain.of_a_plain_value(says, clause, thing) if says else None
            else:
                checks = production.build(clause, thing)
            if checks:
                self.notes += [f'"{thing.noun}" only says what "{thing.text}" is'] if thing.noun else []
                self.notes += [_BY_ITS_WORDS] if thing.check.subject.tone and not checks[0].subject.tone else []
                return checks
        return None

    def _readings(self, phrase: Phrase) -> Iterator[Checks]:
        for found in parses("<reader> IS back? on|at|redirected_to|taken_to {value}", phrase):
            yield p.arrived(Clause(self.subjects, found))
        for found in (one for pattern in _ONLY for one in parses(pattern, phrase)):
            is_place, place = self._place(found)
            things = [
                next((one for one in self.subjects.read(part) if one.kind == "page"), Thing(m.Assert()))
                for part in items_of(found["thing"], negated=False)
            ]
            yield p.only(Clause(self.subjects, found), things, place) if is_place and things else None
        for production in PRODUCTIONS:
            for found in (one for pattern in production.patterns for one in parses(pattern, phrase)):
                is_place, place = self._place(found)
                clause = Clause(self.subjects, found)
                for parts in ([found["thing"]], items_of(found["thing"], negated=found.negated)) if is_place else ():
                    each = [self._built(production, clause, part, place) for part in parts]
                    yield [check for checks in each for check in checks or ()] if all(each) else None
        if len(phrase.quotations) == len(phrase):
            yield [m.Assert(tests=(m.Test("has", text),)) for text in phrase.quotations]

    def clause(self, phrase: Phrase) -> list[m.Move] | None:
        if looks := plain.about_its_looks(self.subjects, phrase):
            return [looks]
        if requests := about_a_request(phrase):
            return [*requests]
        outside = about_a_download(phrase) or about_a_dialog(phrase, raised=self.page.dialog_raised)
        # With no native dialog raised, a denial may be about the page's own.
        if (
            isinstance(outside, m.NativeDialog)
            and not self.page.dialog_raised
            and not {"native", "browser", "confirm", "prompt"} & set(phrase.words)
        ):
            return None
        if outside:
            return [m.spelled(outside)]
        readings = filter(None, self._readings(phrase))
        is_unseen = _unseen_in(self.page, phrase)
        checks = next((one for one in readings if not is_unseen or any(map(_looks_past_the_text, one))), None)
        goes = parse("{thing} ~ has|have? <vanishes>", phrase)
        return (
            [replace(check, passing=True) if goes and check.is_absence else check for check in checks]
            if checks
            else None
        )

    def clauses(self, phrase: Phrase, previous: Phrase | None = None) -> list[m.Move] | None:
        phrase = trimmed(phrase)
        # After a clause, a quotation alone goes on with its list, and says nothing of the whole page.
        if not phrase or (previous and len(phrase.quotations) == len(phrase)):
            return None
        for left, _, right in phrase.cuts(_JOINERS):
            first = trimmed(left) and self.clause(completed(trimmed(left), previous)) if len(left) > 2 else None
            if first and (rest := self.clauses(right, trimmed(left))):
                return first + rest
        return self.clause(completed(phrase, previous))


def expect(page: Page, sentence: str, *, waits: bool) -> Answer:
    selected = selectors.expectation(sentence)
    phrase = trimmed(read(selectors.with_selector_quoted(sentence)))
    reader = CheckReader(page)
    if selected:
        checks: list[m.Move] | None = [m.spelled(selected)]
    elif not phrase or len(phrase) > MOST_TOKENS or "" in (text.strip() for text in phrase.quotations):
        raise Declined(f"an expectation needs between 1 and {MOST_TOKENS} words, and no empty quotation")
    elif waits and any(parse(pattern, phrase) for pattern in _RESTING):
        return Answer((m.Settle(),), interpreted="wait until the page is at rest")
    else:
        checks = reader.clauses(phrase)
        if not checks and phrase.source != sentence:
            raise BadValue("a selector takes one plain clause", wording=selectors.WORDING)
        refuse_the_unseen(page, phrase, checks or ())
    for pattern in (one for check in checks or () if isinstance(check, m.Assert) for one in check.values("matches")):
        if reason := why_unusable(pattern):
            raise BadValue(reason)
    if not checks:
        raise Declined(f'"{phrase.text}" is not an exact sentence about this page', page_may_help=True)
    passing = (
        replace(one, passing=True) if waits and isinstance(one, m.Assert) and one.is_absence else one for one in checks
    )
    return Answer(tuple(passing), interpreted="; ".join(dict.fromkeys(reader.notes)) or None)
