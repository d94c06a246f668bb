"""Turns an expectation into checks: cuts it into clauses, and reads each with the grammar."""

import contextlib

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.flow import texts_in
from qagent.core.resolver import Answer, Declined
from qagent.language import vocabulary as v
from qagent.language.grammar import MOST_TOKENS, parse, parses
from qagent.language.say import quote
from qagent.language.words import Phrase, read, stem, terms
from qagent.resolve.exact import selectors
from qagent.resolve.exact.checks import completed, trimmed
from qagent.resolve.exact.page_events import about_a_dialog, about_a_download
from qagent.resolve.guess.audit import swallowed_words, unused_words
from qagent.resolve.guess.claims import Claim, claim
from qagent.resolve.guess.clauses import PRODUCTIONS, verbless
from qagent.resolve.guess.predicates import about_an_item
from qagent.resolve.listings import key_in
from qagent.resolve.page import Page

_JOINERS = frozenset({"and", "but", ",", ";", "while"})
# After a negation, these make a positive claim: "is not hidden".
_NEGATIVE_THEMSELVES = {"removed", "empty", "blank", *v.CLASSES["gone"], *v.CLASSES["vanishes"]} | {
    phrase.split()[-1] for phrase, (_, denies) in v.STATES.items() if denies
}


def _is_clause(phrase: Phrase) -> bool:
    phrase = trimmed(phrase)
    return any(parse(pattern, phrase) for pattern in (*(pattern for pattern, _ in PRODUCTIONS), "{thing} IS"))


def _clauses(phrase: Phrase) -> list[Phrase]:
    """An "and" joins clauses only where both sides are one: "Ada and Bob are listed" stays whole."""
    for left, _, right in phrase.cuts(_JOINERS):
        if right.words[0] in ("starting", "beginning"):
            continue
        if parse("{thing} IS listed|<shown>", trimmed(left)) and parse("but? not {thing}", right):
            return [trimmed(left), trimmed(right)]
        first = right.split(_JOINERS)[:1]
        if (
            _is_clause(left)
            and _is_clause(right)
            and (_is_clause(first[0]) or right.words[0] in (*_JOINERS, "both") or not left.words[-1])
        ):
            return [trimmed(left), *_clauses(trimmed(right))]
    return [trimmed(phrase)]


def _keeps_negation(clause: Phrase, found: Claim) -> bool:
    """The last guard against a reading that takes a word such as "nobody" for part of a name."""
    said = set(clause.words)
    if not said & v.NEGATORS or said & _NEGATIVE_THEMSELVES:
        return True
    checks = [one for one in found.checks if isinstance(one, m.BaseCheck)]
    texts = " ".join(texts_in([[getattr(one, key, ()) for key in ("text", "value", "words")] for one in checks]))
    denies = any(one.negated or one.is_absence or getattr(one, "denies", False) for one in checks)
    return denies or bool(set(terms(texts)) & set(map(stem, v.NEGATORS)))


def _starts_with_a_column(page: Page, text: str) -> bool:
    """As "Flight BA 7" does."""
    first, _, rest = text.partition(" ")
    return bool(rest) and any(first in one.columns and key_in(one, rest).records for one in page.snapshot.collections)


def _is_of_one_record(check: m.Move) -> bool:
    target = m.target_of(check)
    return (
        isinstance(check, m.Shows)
        and not check.negated
        and isinstance(target, m.Pick)
        and bool(target.hops[-1].showing)
    )


def _read(page: Page, clause: Phrase) -> Claim:
    if download := about_a_download(clause):
        return claim(download)
    dialog = about_a_dialog(clause, raised=page.dialog_raised)
    if not dialog:
        return _read_of_page(page, clause)
    if dialog.negated and not page.dialog_raised:
        # A denial covers the page's own dialogs too, where the grammar can tell what they would be.
        with contextlib.suppress(Declined):
            return _read_of_page(page, clause) + claim(dialog)
        if not {"native", "browser", "confirm", "prompt"} & set(clause.words):
            return _read_of_page(page, clause)
    return claim(dialog)


def _read_of_page(page: Page, clause: Phrase) -> Claim:
    if clause.quoted:
        return claim(m.Shows(clause.text))
    try:
        found = _by_grammar(page, clause)
    except Declined:
        if not (about := about_an_item(page, clause)):
            raise
        return about
    return (found.unplaced and about_an_item(page, clause)) or found


def _by_grammar(page: Page, clause: Phrase) -> Claim:
    fitted = False
    for pattern, build in PRODUCTIONS:
        declined = None
        for found in parses(pattern, clause):
            fitted = True
            try:
                if result := build(page, found):
                    return result
            except Declined as error:
                declined = declined or error
        # A looser production must not find another meaning for a clause that this one understood.
        if declined:
            raise declined
    if fitted:
        raise Declined(f'"{clause.text}" is not plainly about anything on this page', page_may_help=True)
    return verbless(page, clause)


def expect(page: Page, sentence: str, done: tuple[m.Move, ...], *, waits: bool) -> Answer:
    # This raises for a selector with more than one plain clause.
    selectors.expectation(sentence)
    phrase = trimmed(read(sentence))
    if not phrase or len(phrase) > MOST_TOKENS or "" in (text.strip() for text in phrase.quotations):
        raise Declined(f"an expectation needs between 1 and {MOST_TOKENS} words, and no empty quotation")
    chooses = {"or", "either", "if", "unless"} & set(phrase.words) and not {"not", "no", "more"} & set(phrase.words)
    if chooses and not page.showing(phrase.text):
        raise Declined("an expectation with a choice in it does not say what is right")
    total = claim()
    clauses = [phrase] if about_a_download(phrase) else _clauses(phrase)
    for previous, clause in zip([None, *clauses], clauses, strict=False):
        found = _read(page, completed(clause, previous))
        if not _keeps_negation(clause, found):
            raise Declined(f'it is not plain what "{clause.text}" denies', wording="'\"Ada\" is not listed'")
        # The least that it could mean is only worth a verdict while the page lacks those words altogether.
        if found.unplaced and any(
            isinstance(one, m.Shows) and _starts_with_a_column(page, one.text) for one in found.checks
        ):
            raise found.unplaced
        swallowed = swallowed_words(clause, found.checks, page)
        if unused := swallowed or ([] if found.unplaced else unused_words(clause, found.checks, page)):
            reason = Declined(
                f"no check would use the word{'s' * (len(unused) > 1)} {', '.join(map(quote, dict.fromkeys(unused)))}"
            )
            # Whatever those words add, it is false while the record lacks the rest.
            if not all(map(_is_of_one_record, found.checks)) or not all(map(str.islower, unused)) or swallowed:
                raise reason
            found = Claim(found.checks, reason)
        if waits or parse("{thing} ~ has|have? <vanishes>", clause):
            checks = [
                replace(one, passing=True) if isinstance(one, m.BaseCheck) and one.negated else one
                for one in found.checks
            ]
            found = Claim(tuple(checks), found.unplaced)
        total += found
    if total.unplaced and done:
        raise total.unplaced
    return Answer(total.checks, finished=not total.unplaced)
