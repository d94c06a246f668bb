"""Holds a model's checks to the sentence: the page may tell where to look, never what is right.

Each rule takes one clause and the checks that bear on it, and says what the checks leave out. Whether a paraphrase
means the same cannot be decided here, so such a step is marked as interpreted, and shown to a person.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from qagent.core import moves as m
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, fold, has_words, number, ordinal, read, senses, terms
from qagent.resolve.listings import find_listing, listings
from qagent.resolve.model.tools import Refused
from qagent.resolve.page import Page, around, caption, in_message, markup

_JOINERS = frozenset({"and", "but", ",", ";", "while", "whose"})
_ABSENCE = v.NEGATORS | v.CLASSES["gone"] | v.CLASSES["vanishes"] | {"empty", "blank"}
_VERBS = v.COPULAS.union(*(v.CLASSES[name] for name in ("shows", "says", "see", "appears", "vanishes")))
_LISTS = frozenset(v.LISTING_KINDS) | v.ITEM_NOUNS - {"one", "line"} | {"listed", "among", "suggested", "suggestion"}
_PLACES = _LISTS | {word for word, kind in v.REGION_KINDS.items() if kind != "message" and word != "summary"}
_ORDERS = frozenset({"before", "after", "sorted", "ordered", "alphabetical", "alphabetically"})
# Of the page's text.
_LARGEST_PART = 0.9
_BOUNDS = frozenset({"least", "most", "more", "fewer", "less"})
_GRAMMAR = v.STOP_WORDS.union(
    v.PRONOUNS, v.QUALIFIERS, v.AUXILIARIES, v.COPULAS, _ABSENCE, _PLACES, v.MESSAGE_NOUNS, v.TONES, v.WHOLE_PAGE,
    v.CONTROL_KINDS, v.FILLERS, v.NUMBERS, v.ORDINALS, {"just", "both", "exactly", "value", "marked", "side", "left"},
    *(words for name, words in v.CLASSES.items() if name != "state"),
)  # fmt: skip


@dataclass(frozen=True)
class Clause:
    phrase: Phrase
    negative: bool

    @cached_property
    def names(self) -> list[str]:
        """Runs of words that can only be the page's own."""
        runs: list[list[str]] = [[]]
        for token in self.phrase.tokens:
            capital = token.text[:1].isupper() and token.word not in _GRAMMAR and token.word not in v.STATES
            named = (self.phrase.is_name(token) or capital) and number(token.word) is None
            if token.quoted:
                runs += [[token.text], []]
            elif any(map(str.isalnum, token.text)) and (named or (runs[-1] and token.text.isdecimal())):
                runs[-1].append(token.text.removesuffix("'s").rstrip(".:"))
            else:
                runs.append([])
        return [" ".join(run) for run in runs if run]

    @cached_property
    def numbers(self) -> list[int]:
        """Without "the two passwords" and "the selected one", which count nothing."""
        words, text = self.phrase.words, " ".join(self.names)
        return [
            value
            for index, word in enumerate(words)
            if (value := number(word)) is not None and not has_words(text, word)
            if word[0].isdigit()
            or not (words[index - 1 : index] == ("the",) or (word == "one" and index == len(words) - 1))
        ]

    @cached_property
    def plain(self) -> list[tuple[str, bool]]:
        """Its other words that mean something, each with whether it is claimed, and does not just say where."""
        found, claimed = [], False
        for word in self.phrase.words:
            claimed = (claimed or word in _VERBS) and word not in v.CLASSES["in"]
            if word.isalpha() and word not in _GRAMMAR and not has_words(" ".join(self.names), word) and terms(word):
                found.append((word, claimed))
        return found

    def has(self, words: frozenset[str] | set[str]) -> bool:
        return bool(words.intersection(self.phrase.words))


def clauses(sentence: str) -> list[Clause]:
    """A part with no verb, such as "Bob" in "Ada and Bob are gone", shares the negation of the part that has it."""
    parts = [
        Clause(part, bool(sum(word in _ABSENCE for word in part.words) % 2)) for part in read(sentence).split(_JOINERS)
    ]
    whole = []
    for index, part in enumerate(parts):
        verbs = [other for other in (*reversed(parts[:index]), *parts[index:]) if other.has(_VERBS)]
        whole.append(part if part.has(_VERBS | _ABSENCE) or not verbs else replace(part, negative=verbs[0].negative))
    return whole


def _texts(check: m.Check) -> list[str]:
    found = [getattr(check, key, "") for key in ("text", "value", "column")]
    found += [*getattr(check, "texts", ()), *getattr(check, "words", ())]
    if isinstance(check, m.Count) and isinstance(check.target, m.Pick):
        found += [hop.showing for hop in check.target.hops]
    return list(filter(None, found))


def _denies(check: m.Check) -> bool:
    emptiness = (isinstance(check, m.Count) and check.most == 0) or (isinstance(check, m.Holds) and not check.value)
    return check.negated != emptiness


class Audit:
    def __init__(self, page: Page, clause: Clause, checks: Sequence[m.Check]) -> None:
        self.page = page
        self.clause = clause
        self.given = checks
        carrying = [check for check in checks if any(self._carries(check, name) for name in clause.names)]
        beside = [one for one in checks if one in carrying or (not one.negated or not _texts(one))]
        beside = [one for one in beside if one.target in {check.target for check in carrying}]
        self.checks = [one for one in checks if not carrying or one in beside or isinstance(one, m.Count)]

    def _nodes(self, check: m.Check) -> list[Node]:
        if not isinstance(check.target, m.Pick):
            return []
        hop = check.target.hops[-1]
        nodes = [self.page.snapshot.nodes[ref] for ref in hop.refs]
        nodes = [node for node in nodes if not hop.showing or has_words(node.text, hop.showing)]
        return nodes if hop.nth is None else nodes[hop.nth :][:1]

    def _keys(self, check: m.Check) -> list[str]:
        """The texts by which its element is found."""
        hops = check.target.hops if isinstance(check.target, m.Pick) else ()
        named = [node.name or node.text for node in self._nodes(check) if "control" in node.flags]
        named += [node.text for node in self._nodes(check) if isinstance(check, m.InState | m.Visible)]
        return [*(hop.showing for hop in hops if hop.showing), *named]

    def _where(self, check: m.Check) -> frozenset[str]:
        """The words that say which element it is: labels around it and before its value, and markup."""
        nodes = self._nodes(check)[:1]
        holders = [one for node in nodes for one in around(node)[:6] if one.parent and len(one.text) < 3000]
        before = [
            one.text[:60] for node in holders[:3] if node.parent for one in node.parent.children if one.ref < node.ref
        ][-3:]
        lead = [
            fold(node.text).partition(fold(text))[0][-40:]
            for node in nodes
            for text in _texts(check)
            if has_words(node.text, text)
        ]
        words = [*map(caption, holders), *self._keys(check), *lead, *([] if self._in_list(check) else before)]
        labels = [one.labels() for one in listings(self.page) if nodes and nodes[0] in one.members]
        return senses(terms(" ".join(words))).union(*map(markup, holders), *labels)

    def _share(self, check: m.Check) -> float:
        """How much of the page's text it looks at."""
        return min((len(node.text) / max(len(self.page.root.text), 1) for node in self._nodes(check)), default=1)

    def _in_list(self, check: m.Check) -> bool:
        return isinstance(check.target, m.Pick) and check.target.hops[0].family

    def _carries(self, check: m.Check, name: str) -> bool:
        return any(has_words(text, name) for text in (*_texts(check), *self._keys(check)))

    def names(self) -> Iterator[str]:
        for name in self.clause.names:
            labels = any(set(senses(terms(name))) <= self._where(one) for one in self.checks)
            if not any(self._carries(one, name) for one in self.checks) and not (labels and len(self.clause.names) > 1):
                yield f'"{name}" is in no condition'
        carrying = [one for one in self.checks if any(self._carries(one, name) for name in self.clause.names)]
        together = any(all(self._carries(one, name) for name in self.clause.names) for one in carrying)
        targets = {one.target for one in carrying}
        loose = len(targets) > 1 or None in targets or any(getattr(one, "many", False) for one in carrying)
        if len(carrying) > 1 and loose and not together and not self.clause.negative:
            yield "its names belong together, so check them in one row or region"

    def numbers(self) -> Iterator[str]:
        clause = self.clause
        counts = [one for one in self.checks if isinstance(one, m.Count)]
        for value in clause.numbers:
            wanted: tuple[int, int | None] = (value, value)
            if clause.has(_BOUNDS):
                bounds = {"least": (value, None), "more": (value + 1, None), "most": (0, value)}
                wanted = next((bounds[word] for word in clause.phrase.words if word in bounds), (0, value - 1))
            written = any(has_words(text, str(value)) for one in self.checks for text in _texts(one))
            if not (written and not clause.has(_BOUNDS)) and all((one.least, one.most) != wanted for one in counts):
                yield f"the number {value} is in no condition, or a count has other bounds"
        if clause.has(_BOUNDS) and not clause.numbers and not clause.negative:
            yield "a comparison of values cannot be checked"
        # The page may count them itself, as in "Results (1)".
        said = [text for one in self.given for text in _texts(one) if not one.negated and has_words(text, "1")]
        alone = any(set(terms(text)) & set(terms(clause.phrase.text)) - {"1"} for text in said)
        alone = alone or any((one.least, one.most) == (1, 1) for one in counts)
        if clause.has({"only", "just"}) and not clause.numbers and not alone:
            yield '"only" needs a count of exactly 1 as well, or the text in which the page counts them'
        every = any(getattr(one, "every", False) for one in self.checks) or len(counts) > 1
        if clause.has({"all", "every", "each"}) and not clause.negative and not every and not clause.names:
            yield '"all" needs a state at the list, or a count of the items and another of those with the text'
        hops = [hop for one in self.checks if isinstance(one.target, m.Pick) for hop in one.target.hops]
        written_out = fold(" ".join(text for one in self.checks for text in _texts(one))).split()
        for word in clause.phrase.words:
            if (nth := ordinal(word)) is not None and word not in written_out and all(hop.nth != nth for hop in hops):
                yield f'"{word}" needs the ref of the item in that position'
        if clause.has(_ORDERS - set(written_out)) and not any(isinstance(one, m.Order) for one in self.checks):
            yield "it speaks of an order, which no condition checks"

    def negation(self) -> Iterator[str]:
        clause = self.clause
        spoken = any(
            set(read(text).words) & v.NEGATORS for one in self.checks for text in _texts(one) if not one.negated
        )
        states = [v.STATES[words] for words in v.STATES if has_words(" ".join(clause.phrase.words), words)]
        stated = [one for one in self.checks if isinstance(one, m.InState)]
        if states and stated:
            if not any(
                (one.state, one.negated) == (state, denied != clause.negative)
                for one in stated
                for state, denied in states
            ):
                yield "the state is not the one that it claims"
            return
        if any(one.state not in ("checked", "selected", "struck") for one in stated):
            yield "it claims no such state"
        named = [
            one for one in self.checks if any(has_words(text, name) for text in _texts(one) for name in clause.names)
        ]
        if not any(_denies(one) == clause.negative for one in named or self.checks) and not (
            clause.negative and spoken
        ):
            yield "its negation is dropped" if clause.negative else "it has no negation"
        for check in (one for one in self.checks if one.negated and clause.negative):
            yield from self._absence(check)

    def _absence(self, check: m.Check) -> Iterator[str]:
        """Anything at all is absent somewhere."""
        page, nodes = self.page, self._nodes(check)
        wanted = senses(terms(self.clause.phrase.text))
        for text in _texts(check):
            if not has_words(self.clause.phrase.text, text) and not (page.knows(text) and senses(terms(text)) & wanted):
                yield f'"{text}" is neither its words nor those of the thing that it says is gone'
            elif not has_words(self.clause.phrase.text, text) and any(
                has_words(text, name) for name in self.clause.names
            ):
                yield f'deny the name alone, and not "{text}"'
            elsewhere = [
                one
                for one in page.showing(text)
                if not in_message(one) and not any(node.contains(one) for node in nodes)
            ]
            main = find_listing(page)
            in_main_list = bool(main and nodes and nodes[0] in main.members and self.clause.has(_LISTS))
            if nodes and elsewhere and not in_main_list and not self._where(check) & (wanted - set(terms(text))):
                yield f'"{text}" is shown outside the element given, which is not the place that it names'
        if isinstance(check, m.Message | m.Address) and not self.clause.has(
            v.MESSAGE_NOUNS | v.CLASSES["url"] | {"on"}
        ):
            yield "it does not speak of a message or an address"

    def place(self) -> Iterator[str]:
        clause = self.clause
        positive = [one for one in self.checks if not _denies(one)]
        named = [one for one in positive if any(self._carries(one, name) for name in clause.names)] or positive
        written = fold(" ".join(text for one in named for text in _texts(one))).split()
        claims_a_place = named and not clause.negative
        in_list = [node for one in named if self._in_list(one) for node in self._nodes(one)]
        # A name that is nowhere on the page fails its check, whatever place that has.
        missing = clause.names and not any(map(self.page.showing, clause.names))
        if claims_a_place and clause.has(_LISTS - set(written)) and not clause.numbers:
            if not (missing or any(map(self._in_list, named))) or (in_list and all(map(in_message, in_list))):
                yield "it speaks of a list, so give the ref of that list or of its item"
        elif (
            claims_a_place
            and clause.has(_PLACES - _LISTS - set(written))
            and min(map(self._share, named)) > _LARGEST_PART
        ):
            yield "it names a part of the page, so give that part's ref"
        tone = next((v.TONES[word] for word in clause.phrase.words if word in v.TONES and word != "confirmation"), None)
        toned = any(isinstance(one, m.Message) and one.tone == tone for one in self.checks)
        if (
            tone
            and not toned
            and not any(senses([tone]) & senses(terms(text)) for one in self.checks for text in _texts(one))
        ):
            yield f"it speaks of a message whose tone is {tone}"
        for check in named:
            if isinstance(check, m.Holds) and not self._where(check) & senses(terms(clause.phrase.text)) - set(
                terms(check.value)
            ):
                yield "it does not speak of that field"

    def words(self) -> Iterator[str]:
        """A word that the page has must be checked. One that it lacks needs a text that an action brought up."""
        page = self.page
        checked = senses(terms(" ".join(text for one in self.checks for text in _texts(one))))
        placed = page.subject.union(*map(self._where, self.checks))
        shown = senses(terms(page.front.text))
        beyond = [
            text
            for one in self.checks
            for text in _texts(one)
            if set(fold(text).split()) - set(fold(" ".join(self.clause.names)).split())
            and (one.negated or not page.earlier or not all(earlier.showing(text) for earlier in page.earlier))
        ]
        structural = any(isinstance(one, m.InState | m.Order) for one in self.checks)
        targeted = any(
            self._share(one) <= _LARGEST_PART or self._in_list(one) or isinstance(one, m.Message) or _denies(one)
            for one in self.checks
        )
        for word, claimed in self.clause.plain:
            sense = senses(terms(word))
            if (
                sense <= checked
                or structural
                or (
                    sense <= placed
                    and (not claimed or sense <= page.subject or self.clause.names or self.clause.numbers)
                )
            ):
                continue
            if claimed and sense <= shown and self.clause.names and not self.clause.negative:
                yield f'the page has the word "{word}", so a condition must have it'
            elif not beyond and (claimed or not targeted):
                yield f'nothing stands for "{word}": use the page\'s own words for it, and the ref of its place'
        # With no name or number to hold it to, a text must share a word with the clause, or be announced by the app.
        wanted = senses(terms(self.clause.phrase.text))
        announced = any(
            one.flags & {"message", "dialog"}
            or (one.role == "heading" and self.clause.has({"page"}))
            or ("?" in node.text and self.clause.has({"asked", "asks", "ask", "question"}))
            for text in beyond
            for node in page.showing(text)
            for one in around(node)
        )
        tied = wanted & checked.union(*map(self._where, self.checks)) or announced or structural
        of_a_kind = any(isinstance(one, m.Message | m.Count | m.Holds) for one in self.checks)
        if not (self.clause.names or self.clause.numbers or tied or of_a_kind):
            yield "no condition is about it"


def hold_to(page: Page, sentence: str, checks: Sequence[m.Check]) -> None:
    """Raise `Refused` unless the checks say all that the sentence says."""
    if not checks:
        raise Refused("Give at least one condition.")
    faults = []
    every = clauses(sentence)
    for clause in every:
        others = [name for other in every for name in other.names if name not in clause.names]
        own = [one for one in checks if not any(fold(text) == fold(name) for text in _texts(one) for name in others)]
        audit = Audit(page, clause, checks if clause.names else own)
        rules = (audit.names, audit.numbers, audit.negation, audit.place, audit.words)
        faults += [f'In "{clause.phrase.text}", {fault}.' for rule in rules for fault in rule()]
    if faults:
        raise Refused(" ".join(list(dict.fromkeys(faults))[:4]))
