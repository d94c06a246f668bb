"""The every-word rule, for a reading by rules: a word that carries meaning is used by a check, or there is no check."""

from collections.abc import Iterable, Iterator, Sequence

from qagent.core import moves as m
from qagent.core.flow import Flow
from qagent.core.script import Script
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, number, ordinal, read, senses, terms
from qagent.resolve.listings import content_listings, listings
from qagent.resolve.page import Page, around, caption, markup

_OF_RULES = (
    "and", "but", "both", "just", "exactly", "single", "listed", "found", "returned", "return", "find", "left",
    "removed", "suggested", "marked", "tagged", "value", "set", "filled", "prefilled", "down", "up", "amounts",
    "adds", "comes", "dropped", "risen", "changed", "given", "chosen", "selected", "starting", "beginning", "top",
    "bottom", "end", "empty", "blank", "hint", "placeholder", "search", "filter", "query", "back", "redirected",
    "taken", "sent", "land", "logged", "signed", "from", "costs", "priced", "badge", "tag",
    "mentioned", "main", "view", "counter", "total", "status", "summary", "named", "say",
)  # fmt: skip
# The words of the guesser's own grammar, which a rule uses up by matching.
_STRUCTURE = frozenset(
    word
    for words in (
        v.STOP_WORDS, v.PRONOUNS, v.QUALIFIERS, v.AUXILIARIES, v.COPULAS, v.CONTROL_KINDS, v.REGION_KINDS,
        v.LISTING_KINDS, v.ITEM_NOUNS, v.WHOLE_PAGE, v.MESSAGE_NOUNS, v.TONES, v.WIDGETS,
        *(words for name, words in v.CLASSES.items() if name != "state"),
        _OF_RULES,
    )
    for phrase in words
    for word in phrase.split()
)  # fmt: skip
_BEFORE_A_NOUN = v.ARTICLES | {"all", "every", "each", "only", "no"}


def _used_by(check: m.Move) -> Iterator[str]:
    check = m.spelled(check)
    if not isinstance(check, m.Assert):
        return
    subject = check.subject
    yield from filter(None, (*check.texts, subject.name, subject.column, subject.key_column))
    yield from (
        phrase
        for phrase, (state, _) in v.STATES.items()
        if state in check.values("state") or (state == "selected" and check.values("state") == ["checked"])
    )
    if isinstance(check.target, m.Element):
        yield from (text for part in check.target.locator for text in (part.value, part.name, part.showing) if text)
        yield from (
            text
            for one in check.target.prints
            for text in (one.label, one.markup, one.section, one.row, one.neighbours[0], *one.attributes.values())
        )


def _where(page: Page, check: m.Move) -> frozenset[str]:
    """The words that say which element a check is of: its label, its markup, and the titles of what it is in."""
    target = m.target_of(check)
    is_of_a_state = isinstance(check, m.InState)
    found: set[str] = set()
    for hop in target.hops if isinstance(target, m.Pick) else ():
        node = page.snapshot.nodes[hop.refs[0] if hop.collection is None else hop.collection]
        labels = [one.label for one in page.snapshot.values if node.contains(one.node) or one.node.contains(node)]
        own = [
            node.name,
            node.label,
            node.text if "clickable" in node.flags or is_of_a_state else "",
            *labels,
            hop.showing or "",
        ]
        found |= senses(terms(" ".join([*own, *map(caption, around(node)[:-1])]))).union(*map(markup, around(node)[:3]))
        found |= frozenset().union(*(one.labels() for one in listings(page) if one.container is node))
    # What an open tab shows is called by that tab.
    tabs = [node.name for node in page.snapshot.with_role("tab") if target and "selected" in node.flags]
    return frozenset(found) | senses(terms(" ".join(tabs)))


def _names_the_items(clause: Phrase, at: int) -> bool:
    """A noun for what is listed, as "packages" is in "three packages are suggested", says no more of it."""
    words = ("", *clause.words, "is")
    before, after = words[at], words[at + 2]
    is_last = (
        after in _STRUCTURE and not clause.is_name(clause.tokens[min(at + 1, len(clause) - 1)])
    ) or at + 1 == len(clause)
    counted = number(before) is not None or ordinal(before) is not None or before in _BEFORE_A_NOUN
    return is_last and (counted or (at > 0 and before not in _STRUCTURE)) and not words[at + 1].endswith("ed")


def swallowed_words(clause: Phrase, checks: Sequence[m.Move], page: Page) -> list[str]:
    """Those of the sentence's own grammar that a check would look for on the page, as part of a name."""
    claims = [claim for check in checks if isinstance(claim := m.spelled(check), m.Assert)]
    texts = [
        text for one in claims for text in (*one.texts, one.subject.name) if text and text not in clause.quotations
    ]
    unknown = [read(text) for text in texts if not page.knows(text)]
    return [
        token.text
        for text in unknown
        for token in (text.tokens if len(text) > 1 else ())
        if token.quoted or token.word in _BEFORE_A_NOUN | {"but"}
    ]


def unused_words(
    clause: Phrase, checks: Sequence[m.Move], page: Page | None = None, also: Iterable[str] = ()
) -> list[str]:
    """With no page, as for a stored script, its locators and fingerprints stand for what the page said."""
    used = senses(terms(" ".join([*(text for check in checks for text in _used_by(check)), *also])))
    if page:
        used = used.union(page.subject, *(_where(page, check) for check in checks))
    claims = [claim for check in checks if isinstance(claim := m.spelled(check), m.Assert)]
    of_items = any(
        one.subject.kind in ("records", "element") or one.values("whole") or one.is_absence for one in claims
    )
    texts = [text for one in claims if one.subject.kind in ("page", "records") for text in one.texts]
    of_a_record = any(one.showing(text) for text in texts for one in (content_listings(page) if page else ()))
    of_a_record = of_a_record or any(one.quantifier.kind == "count" for one in claims)
    spare, unused = int(of_items), []
    for at, token in enumerate(clause.tokens):
        word = token.word.removesuffix("'s")
        is_grammar = not token.quoted and (
            word in _STRUCTURE
            or word.removesuffix("s") in _STRUCTURE
            or number(word) is not None
            or ordinal(word) is not None
        )
        # Of a record, these say what state it is in, and not whether it is on the page.
        is_grammar = is_grammar and not (word in ("open", "opened", "closed") and of_a_record)
        if is_grammar or senses(terms(token.text)) <= used:
            continue
        if spare and not clause.is_name(token) and _names_the_items(clause, at):
            spare -= 1
        else:
            unused.append(token.text)
    return unused


def dropped_words(flow: Flow, script: Script) -> dict[int, list[str]]:
    """By the place of each step that format 1 compiled: the words of its expectation that its checks do not use."""
    found = {}
    for place, (step, stored) in enumerate(zip(flow.steps, script.steps, strict=False)):
        if stored.migrated and not stored.by_model and stored.intent == step.intent and step.expectation:
            checks = [move for move in stored.moves if isinstance(move, m.Assert)]
            clauses = read(step.expectation).split({"and", "but", ","})
            anchors = [check.anchor for check in checks if check.anchor]
            words = [word for clause in clauses for word in unused_words(clause, checks, also=anchors)]
            if words and not any(check.subject.kind in ("alert", "download") for check in checks):
                found[place] = words
    return found
