"""The grammar of one clause of an expectation. The first production that fits, and does not pass, reads it."""

import re
from collections.abc import Callable
from dataclasses import replace

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.amounts import amount_in
from qagent.language.grammar import Parse, parse
from qagent.language.nouns import noun
from qagent.language.words import Phrase, bare, has_words, read, senses, terms, within_a_sentence
from qagent.resolve.guess import list_checks, url_checks
from qagent.resolve.guess.claims import Area, Claim, at_least, claim, find_place, unplaced
from qagent.resolve.guess.counts import counted, nothing_listed
from qagent.resolve.guess.messages import message_kind, quoted_message, reported
from qagent.resolve.guess.presence import Presence, on_page, text_named
from qagent.resolve.guess.states import in_state
from qagent.resolve.guess.values import (
    column_named,
    column_value,
    field_holds,
    find_field,
    find_labelled,
    item_named,
    item_shows,
    labelled_is,
    literal_value,
)
from qagent.resolve.listings import find_item
from qagent.resolve.page import Page
from qagent.resolve.regions import is_whole_page

# A builder passes by returning None.
Builder = Callable[[Page, Parse], Claim | None]
# Sources of reported speech that name no place on the page.
_SPEAKERS = senses(terms("counter text label summary search result status total"))


def _available(page: Page, found: Parse) -> Claim | None:
    """Of a control only: a book that is shown need not be available."""
    is_control = noun(found["thing"], v.CONTROL_KINDS).kind in ("button", "link", "tab", "option")
    if not is_control or found.negated:
        return None
    return Presence(page).of(found["thing"]) + in_state(page, found["thing"], read("enabled"), negated=False)


def _listed_with(page: Page, found: Parse) -> Claim | None:
    if found.negated:
        raise Declined("this denies two things at once", wording='the row for Ada does not show "York"')
    if item := item_named(page, found["thing"]):
        return item_shows(page, item, found["content"], negated=False)
    return replace(Presence(page, listed=True).of(found["thing"]), unplaced=unplaced(found["thing"].text))


def _given_as(page: Page, found: Parse) -> Claim | None:
    place = find_place(page, found["source"])
    holder = find_labelled(page, found["label"])
    source = find_labelled(page, found["source"])
    if not holder or not any(
        node.contains(holder) for node in (*(place.nodes if place else ()), *filter(None, [source]))
    ):
        return None
    return labelled_is(page, found["label"], holder, found["value"], negated=found.negated)


def _in_a_column(page: Page, label: Phrase, value: Phrase, *, negated: bool) -> Claim | None:
    """ "Ada's phone is 555", "the phone of Ada is 555" and "Berlin is managed by Tom"."""
    owned = next((label[: at + 1] for at, word in enumerate(label.words[:-1]) if word.endswith("'s")), None)
    of = parse("{label} of|for {owner}", label)
    owner = within_a_sentence(owned.text[:-2]) if owned else of["owner"] if of else label
    if not (item := item_named(page, owner)) or len(item.nodes) != 1:
        return None
    column = column_named(item, label[len(owned) :] if owned else of["label"]) if owned or of else None  # type: ignore[index]
    placed = (literal_value(page, value), column) if column else None if owned or of else column_value(item, value)
    if not placed:
        return None
    row = m.Pick((item.hop,))
    check = m.Shows(placed[0], "words" if negated else "stated", column=placed[1], target=row, negated=negated)
    return claim(*([m.Count(1, 1, target=row)] if negated else []), check)


def _signed_in(page: Page, found: Parse) -> Claim | None:
    if found.negated:
        raise Declined("only the app can show that nobody is signed in", wording='the "Sign in" link is shown')
    return claim(m.SignedIn())


def _hint(page: Page, found: Parse) -> Claim | None:
    field = find_field(page, found["field"])
    text = literal_value(page, found["value"])
    return claim(m.Shows(text, among="placeholders", target=field.pick, negated=found.negated)) if field else None


def _says(page: Page, found: Parse) -> Claim | None:
    source, content = found["source"], found["content"]
    if source.words[-1] in ("that", "which"):
        return None
    kind = message_kind(source)
    verbatim = content.quoted or (page.showing(content.text) and not amount_in(content))
    if kind and not kind[1]:
        if verbatim:
            return quoted_message(page, kind[0], content.text, negated=found.negated)
        return None if found.negated else reported(page, Area.of(page.root), content, in_messages=True, tone=kind[0])
    # Any part of the page may be the speaker only of words that say what they are about, as "2 selected" does.
    speaks_for_itself = len(terms(content.text)) > 1 and any(map(str.isalpha, content.text))
    speaker = senses(terms(source.text)) <= (_SPEAKERS if speaks_for_itself else senses(terms("text label")))
    holder = None if is_whole_page(source) else find_labelled(page, source)
    place = Area.of(holder) if holder else Area.of(page.root) if speaker else find_place(page, source)
    if not is_whole_page(source) and (item := item_named(page, source)):
        return item_shows(page, item, content, negated=found.negated, exact=found["verb"].words[0].startswith("read"))
    if not place and (field := find_field(page, source)):
        return field_holds(page, field, content, negated=found.negated)
    if not place:
        if content.quoted and not found.negated:
            return at_least(page, content.text, unplaced(source.text))
        raise unplaced(source.text)
    if verbatim:
        return claim(place.shows(content.text, "words" if content.quoted else "stated", negated=found.negated))
    if found.negated:
        raise Declined("a denial needs the very words that must not be there")
    return reported(page, place, content, in_messages=False)


def _presence(*, absent: bool = False, listed: bool = False, place: str | None = None) -> Builder:
    def build(page: Page, found: Parse) -> Claim | None:
        where = found.get("place") or (read(place) if place else None)
        return Presence(page, found.negated != absent, where, listed).of(found["thing"])

    return build


def _seen(page: Page, found: Parse) -> Claim | None:
    """For forms in which nothing but an "in" parts the thing from its place."""
    thing = found["thing"]
    if not page.knows(thing.after(v.ARTICLES).text):
        for what, _, place in reversed(list(thing.cuts(v.CLASSES["in"] - {"at"}))):
            if what.tokens[-1].quoted or find_place(page, place) or set(place.words) & set(v.LISTING_KINDS):
                return Presence(page, found.negated, place).of(what.before({"listed", "shown"}))
    listed = thing.words[-1] == "listed"
    return Presence(page, found.negated, listed=listed).of(thing[:-1] if listed and len(thing) > 1 else thing)


def _shown_with(page: Page, found: Parse) -> Claim | None:
    """Only of a page: one text that is shown with another may have to stand beside it."""
    arrived = None if found.negated or found["thing"].quoted else on_page(page, found["thing"])
    return arrived + Presence(page).of(found["other"]) if arrived else None


def _state(page: Page, found: Parse) -> Claim | None:
    return in_state(page, found["thing"], found["state"], negated=found.negated)


def _empty(page: Page, found: Parse) -> Claim | None:
    thing = found["thing"]
    sentence = f"{thing.after(v.ARTICLES).text} is empty"
    if not found.negated and page.showing(sentence):
        return claim(m.Shows(sentence))
    if field := find_field(page, thing):
        return claim(m.Holds("", target=field.pick, negated=found.negated))
    if found.negated and (amount := amount_in(read("at least 1 item"))):
        return counted(page, amount, thing, listed=True, negated=False)
    return nothing_listed(page, None, thing)


def _value(page: Page, found: Parse) -> Claim | None:
    label, value = found["label"], found["value"]
    if field := find_field(page, label):
        return field_holds(page, field, value, negated=found.negated)
    if holder := find_labelled(page, label):
        return labelled_is(page, label, holder, value, negated=found.negated)
    return None


def _contains(page: Page, found: Parse) -> Claim | None:
    subject, content, negated = found["subject"], found["content"], found.negated
    if (only := parse("just|only {content}", content)) and not amount_in(content) and not negated:
        parts = only["content"].split({"and", ","})
        amount = amount_in(read(f"{len(parts)} items"))
        length = counted(page, amount, subject, listed=True, negated=False) if amount else claim()
        return length + Presence(page, place=subject).of(only["content"])
    if found["verb"].words[0].startswith("mention") and not content.quotations and page.showing(content.text):
        content = read(f'"{content.text}"')
    kind = message_kind(subject)
    if kind and not kind[1]:
        return _says(page, Parse({"source": subject, "content": content, "verb": found["verb"]}, negated))
    if is_whole_page(subject):
        return _seen(page, Parse({"thing": content}, negated))
    if subject.words[-1] in ("page", "screen") and (arrived := on_page(page, subject)):
        return arrived + Presence(page, negated).of(content)
    is_list = bool(set(subject.words) & set(v.LISTING_KINDS))
    if not is_list and not find_item(page, subject):
        holder = find_labelled(page, subject)
        if not holder and (field := find_field(page, subject)) and (field.literal or not find_place(page, subject)):
            partly = found["verb"].words[0].startswith(("contain", "includ"))
            return field_holds(page, field, content, negated=negated, partly=partly)
        if holder and (content.quoted or not amount_in(content)):
            text = literal_value(page, content)
            check = Area.of(holder).shows(text, "words" if negated else "stated", negated=negated)
            present = [m.Visible(target=check.target)] if negated else []
            return claim(
                *present,
                check,
            )
    if (item := item_named(page, subject)) and (find_item(page, subject) or not find_place(page, subject)):
        return item_shows(page, item, content, negated=negated)
    return Presence(page, negated, subject).of(content)


def _is_a_sentence_there(page: Page, sentence: str) -> bool:
    """In "Once a visit has been booked, …" the page does not say that one has been, nor in "… if you paid"."""
    starts = (
        read(part).after(v.ARTICLES | {"your", "this"})
        for line in page.root.lines
        if has_words(line, sentence)
        for part in re.split(r"[.!:] ", line)
    )
    return any(bare(start.written) == bare(sentence) for start in starts if start)


def _is(page: Page, found: Parse) -> Claim | None:
    """The loosest form, "A is B"."""
    label, value, negated = found["label"], found["value"], found.negated
    if (item := find_item(page, value)) and not item.key and not negated:
        return item_shows(page, item, label, negated=False, is_called=True)
    if each := list_checks.each_shows(page, Parse({"all": label, "content": value}, negated)):
        return each
    called = parse("<called> {value}", value)
    marked = parse("marked|shown|listed as {value}", value)
    if (called or marked or find_item(page, label)) and (item := item_named(page, label)):
        return item_shows(
            page, item, (called or marked or found)["value"], negated=negated, exact=bool(called), is_called=not marked
        )
    sentence = (
        label.source[label.after(v.ARTICLES).tokens[0].start : value.tokens[-1].end] if label.after(v.ARTICLES) else ""
    )
    if _is_a_sentence_there(page, sentence) and not label.quotations:
        return claim(m.Shows(sentence))
    if held := _in_a_column(page, label, value, negated=negated) or _value(page, found):
        return held
    kind = message_kind(label)
    if kind and not kind[1] and value.quoted:
        return quoted_message(page, kind[0], value.text, negated=negated)
    reason = Declined(f'nothing on the page is plainly "{label.text}"', page_may_help=True)
    named = text_named(page, value)
    if (
        named
        and not negated
        and value.has_name
        and not any(has_words(node.value or "", named[0]) for node in page.nodes)
    ):
        return at_least(page, named[0], reason)
    raise reason


def _with_verb(builder: Builder, verb: str) -> Builder:
    return lambda page, found: builder(page, replace(found, slots=found.slots | {"verb": read(verb)}))


_IN_PLACE = "<in>|from {place}"
PRODUCTIONS: tuple[tuple[str, Builder], ...] = (
    ("<url> IS {value}", url_checks.address),
    ("<url> ~ {verb=<shows>|ends_with|end_with|ends_in} {value}", url_checks.address),
    ("<reader> IS back? on|at|redirected_to|taken_to|sent_to {where}", url_checks.arrived),
    ("<reader>|the_page? ~ land_on|lands_on|redirect_to|redirects_to|redirected_to {where}", url_checks.arrived),
    ("<title> IS {value}", url_checks.title),
    ("<title> ~ {verb=<shows>|<says>} {value}", url_checks.title),
    ("the? page|main? heading|headline IS {value}", url_checks.heading),
    ("the? page|main? heading|headline ~ {verb=<shows>|<says>} {value}", url_checks.heading),
    ("the title IS {value}", url_checks.bare_title),
    ("the title ~ {verb=<shows>|<says>} {value}", url_checks.bare_title),
    ("<address> ~ {verb=ends_with|ends_in} {value}", url_checks.address),
    ("still|now|back on {where}", url_checks.arrived),
    ("<reader> IS logged_in|signed_in", _signed_in),
    ("the? hint|placeholder in|of {field} ~ <says>|<shows> {value}", _hint),
    ("the? hint|placeholder in|of {field} IS {value}", _hint),
    ("<reader>? ~ <see> {thing}", _seen),
    ("there IS {thing}", _seen),
    ("{source} ~ {verb=says|say|confirms|reports|tells_me|warns|explains} that? {content}", _says),
    ("{first} IS listed|shown|displayed? {way=before|above|after|below} {second}", list_checks.order),
    ("{first} ~ comes|come|appears|appear {way=before|above|after|below} {second}", list_checks.order),
    ("{thing} IS {state=<state>}", _state),
    ("{thing} IS empty|blank", _empty),
    ("{thing} IS <shown>", _presence()),
    ("{thing} IS <shown> with {other}", _shown_with),
    ("{thing} IS <gone>", _presence(absent=True)),
    ("{thing} IS listed", _presence(listed=True)),
    ("{thing} IS listed with {content}", _listed_with),
    ("{all} IS listed ,? starting_with|beginning_with {thing}", list_checks.at_an_end),
    ("{thing} ~ comes {end=first|last}", list_checks.at_an_end),
    ("{thing} IS listed? {end=first|last}", list_checks.at_an_end),
    ("{thing} IS listed? at|on the? {end=top|bottom|end}", list_checks.at_an_edge),
    ("{thing} IS listed? at|on the? {end=top|bottom|end} of {place}", list_checks.at_an_edge),
    ("{thing} IS the only {items} <in> {place}", list_checks.the_only),
    ("{thing} IS the only {items}", list_checks.the_only),
    ("{thing} IS found|returned", _presence(listed=True)),
    (f"{{thing}} IS found|left {_IN_PLACE}", _presence()),
    ("the search|filter|query ~ finds|find|returns|return {thing}", _presence(listed=True)),
    ("{value} IS <shown> as a heading", url_checks.heading),
    ("{thing} remains|remain|is_left|are_left", _presence(listed=True)),
    ("{thing} ~ has|have a|an row|entry <in> {place}", _presence()),
    ("{thing} IS available|offered", _available),
    ("{thing} IS named|mentioned", _presence()),
    ("{thing} IS suggested", _presence(listed=True, place="the suggestions")),
    (f"{{thing}} IS <shown>|listed {_IN_PLACE}", _presence()),
    (f"{{thing}} IS <gone>|removed {_IN_PLACE}", _presence(absent=True)),
    ("{source} ~ {verb=<says>} that? {content}", _says),
    ("{thing} ~ <appears>", _presence()),
    (f"{{thing}} ~ <appears> {_IN_PLACE}", _presence()),
    ("{thing} ~ has|have? <vanishes>", _presence(absent=True)),
    (f"{{thing}} ~ has|have? <vanishes> {_IN_PLACE}", _presence(absent=True)),
    ("{thing} IS in|inside|within|on|under|among {place}", _presence()),
    ("{label} ~ has|have|shows|holds the? value {value}", _value),
    ("{label} IS set_to|down_to|up_to|at|given_as|filled_with|filled_in_with|prefilled_with {value}", _value),
    ("{label} ~ has|have? comes_to|come_to|amounts_to|adds_up_to|dropped_to|risen_to|changed_to {value}", _value),
    ("{source} ~ gives|give|shows|show|lists {label} as {value}", _given_as),
    ("{all} ~ <shows> {content}", list_checks.each_shows),
    ("{value} IS the selected|chosen {label}", _value),
    ("{subject} ~ {verb=<shows>} {content}", _contains),
    (
        "{subject} does|do {not=not} list|name {content}",
        _with_verb(lambda p, f: _contains(p, replace(f, negated=True)), "list"),
    ),
    ("{label} IS {value}", _is),
)


def verbless(page: Page, phrase: Phrase) -> Claim:
    """A thing alone, such as "a success message", says that it is shown."""
    found = _seen(page, Parse({"thing": phrase})) or claim()
    texts = [one.text for one in found.checks if isinstance(one, m.Shows) and not one.negated and not one.target]
    if not phrase.has_name and any(
        " " in text and page.showing(text) and not _is_a_sentence_there(page, text) for text in texts
    ):
        raise Declined(f'"{phrase.text}" is only part of what a line of the page says')
    return found
