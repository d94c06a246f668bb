"""Holds a model's checks to the sentence: the page may tell where to look, never what is right.

Each rule takes one clause and the checks that bear on it, and says what the checks leave out. Whether a paraphrase
means the same cannot be decided here, so such a step is marked as interpreted, and shown to a person.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from qagent.core import moves as m
from qagent.core.snapshot import Collection, Node
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, bare, fold, has_words, number, ordinal, read, senses, terms
from qagent.resolve.exact.subjects import NOUNS
from qagent.resolve.listings import find_listing, key_in, listings
from qagent.resolve.model.relations import DIRECTIONS, OPPOSITES, Relation, direction, equates, relations
from qagent.resolve.model.tools import Refused
from qagent.resolve.page import Page, around, caption, in_message, markup

_JOINERS = frozenset({"and", "but", ",", ";", "while", "whose"})
_ABSENCE = v.NEGATORS | v.CLASSES["gone"] | v.CLASSES["vanishes"] | {"empty", "blank"}
_VERBS = v.COPULAS.union(*(v.CLASSES[name] for name in ("shows", "says", "see", "appears", "vanishes")))
_LISTS = frozenset(v.LISTING_KINDS) | v.ITEM_NOUNS - {"one", "line"} | {"listed", "among", "suggested", "suggestion"}
_PLACES = _LISTS | {word for word, kind in v.REGION_KINDS.items() if kind != "message" and word != "summary"}
_ORDERS = frozenset({"before", "after"})
_SORTS = frozenset({"sorted", "ordered", "alphabetical", "alphabetically", "ascending", "descending"})
_OF_A_KIND = ("message", "value", "alert", "download")
_ENDS = {"top": 0, "bottom": -1}
# Of the page's text.
_LARGEST_PART = 0.9
_BOUNDS = frozenset({"least", "most", "more", "fewer", "less"})
_GRAMMAR = v.STOP_WORDS.union(
    v.PRONOUNS, v.QUALIFIERS, v.AUXILIARIES, v.COPULAS, _ABSENCE, _PLACES, v.MESSAGE_NOUNS, v.TONES, v.WHOLE_PAGE,
    v.CONTROL_KINDS, v.FILLERS, v.NUMBERS, v.ORDINALS, {"just", "both", "exactly", "value", "marked", "side", "left"},
    *(words for name, words in v.CLASSES.items() if name != "state"),
)  # fmt: skip


@dataclass(frozen=True)
class Statement:
    phrase: Phrase
    negative: bool
    relations: tuple[Relation, ...]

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
        for word in self.words:
            claimed = (claimed or word in _VERBS) and word not in v.CLASSES["in"]
            if word.isalpha() and word not in _GRAMMAR and not has_words(" ".join(self.names), word) and terms(word):
                found.append((word, claimed))
        return found

    @cached_property
    def words(self) -> list[str]:
        """Without those of its relations, such as "no more than"."""
        taken = {start for relation in self.relations for start in relation.starts}
        return [token.word for token in self.phrase.tokens if token.start not in taken]

    def has(self, words: frozenset[str] | set[str]) -> bool:
        return bool(words.intersection(self.words))

    def mentions(self, label: str) -> bool:
        return has_words(self.phrase.text, label) or bool(senses(terms(label)) & senses(terms(self.phrase.text)))

    def positions(self) -> list[tuple[str, int]]:
        """Each word that says which item, with its index. "Highest first" says which way a list is sorted."""
        words = ["", *self.words]
        found = [(word, ordinal(word)) for before, word in pairwise(words) if before not in DIRECTIONS]
        return [(word, nth) for word, nth in found if nth is not None]


def clauses(sentence: str) -> list[Statement]:
    """A part with no verb, such as "Bob" in "Ada and Bob are gone", shares the negation of the part that has it."""
    phrase, parts = read(sentence), []
    related = relations(phrase)
    # The "and" of "between 2 and 5" joins no clauses.
    taken = {start for relation in related for start in relation.starts}
    edges = [at for at, token in enumerate(phrase.tokens) if token.word in _JOINERS and token.start not in taken]
    for piece in filter(None, (phrase[left + 1 : right] for left, right in pairwise([-1, *edges, len(phrase)]))):
        starts = {token.start for token in piece.tokens}
        clause = Statement(piece, False, tuple(one for one in related if one.starts & starts))
        parts.append(replace(clause, negative=bool(sum(word in _ABSENCE for word in clause.words) % 2)))
    whole = []
    for index, part in enumerate(parts):
        verbs = [other for other in (*reversed(parts[:index]), *parts[index:]) if other.has(_VERBS)]
        whole.append(part if part.has(_VERBS | _ABSENCE) or not verbs else replace(part, negative=verbs[0].negative))
    return whole


def _texts(check: m.Assert) -> list[str]:
    """The words that it looks for. A name is among them where it does not just say which one is tested."""
    sought = not check.tests and check.quantifier.kind != "nth"
    return list(filter(None, [*check.texts, check.subject.name if sought else None]))


def _written(check: m.Assert) -> list[str]:
    """With the column, the label or the kind of thing that they are looked for in."""
    subject = check.subject
    kind = subject.role or (subject.kind if subject.kind in (*NOUNS, "download") else None)
    label = subject.name if subject.kind == "value" else None
    return [*_texts(check), *filter(None, [subject.column, label, kind])]


def _bounds(check: m.Assert) -> tuple[int, int | None] | None:
    return (check.quantifier.least, check.quantifier.most) if check.quantifier.kind == "count" else None


def _is_negated(check: m.Assert) -> bool:
    return check.negated or check.quantifier.kind == "no"


def _denies(check: m.Assert) -> bool:
    return _is_negated(check) != (_bounds(check) == (0, 0) or check.values("is") == [""])


def _nth(check: m.Assert) -> int | None:
    hops = check.target.hops if isinstance(check.target, m.Pick) else ()
    own = check.quantifier.nth if check.quantifier.kind == "nth" else None
    return next((hop.nth for hop in hops if hop.nth is not None), own)


def _spot(check: m.Assert) -> object:
    """The same for two checks of one thing."""
    return (check.target, check.subject.name if check.tests else None, _nth(check))


class Audit:
    def __init__(self, page: Page, sentence: Phrase, clause: Statement, checks: Sequence[m.Assert]) -> None:
        self.page = page
        self.sentence = sentence
        self.clause = clause
        self.given = checks
        carrying = [check for check in checks if any(self._carries(check, name) for name in clause.names)]
        beside = [one for one in checks if one in carrying or (not _is_negated(one) or not _texts(one))]
        beside = [one for one in beside if _spot(one) in {_spot(check) for check in carrying}]
        self.checks = [one for one in checks if not carrying or one in beside or _bounds(one)]
        self.carrying = carrying or list(checks)

    def _collection(self, check: m.Assert) -> Collection | None:
        container = check.target.hops[-1].collection if isinstance(check.target, m.Pick) else None
        return None if container is None else self.page.snapshot.collection_at(container)

    def _nodes(self, check: m.Assert) -> list[Node]:
        if not isinstance(check.target, m.Pick):
            return []
        collection, key = self._collection(check), check.subject.name
        if not collection or check.subject.kind != "records":
            return [self.page.snapshot.nodes[ref] for ref in check.target.hops[-1].refs]
        nodes = [one.node for one in (key_in(collection, key).records if key else collection.records)]
        return (nodes if (nth := _nth(check)) is None else nodes[nth:][:1]) or [collection.container]

    def _keys(self, check: m.Assert) -> list[str]:
        """The texts by which its element is found."""
        hops = check.target.hops if isinstance(check.target, m.Pick) else ()
        nodes = self._nodes(check) if check.subject.kind in ("page", "element") else []
        named = [node.name or node.text for node in nodes if "control" in node.flags]
        named += [node.text for node in nodes if not check.texts]
        return [*filter(None, [*(hop.showing for hop in hops), check.subject.name, check.subject.column]), *named]

    def _where(self, check: m.Assert) -> frozenset[str]:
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
        words += [hop.region or "" for hop in check.target.hops] if isinstance(check.target, m.Pick) else []
        labels = [one.labels() for one in listings(self.page) if one.collection is self._collection(check)]
        return senses(terms(" ".join(words))).union(*map(markup, holders), *labels)

    def _share(self, check: m.Assert) -> float:
        """How much of the page's text it looks at."""
        return min((len(node.text) / max(len(self.page.root.text), 1) for node in self._nodes(check)), default=1)

    def _in_list(self, check: m.Assert) -> bool:
        is_family = isinstance(check.target, m.Pick) and check.target.hops[0].family
        return is_family or (check.subject.kind == "records" and bool(self._collection(check)))

    def _carries(self, check: m.Assert, name: str) -> bool:
        return any(has_words(text, name) for text in (*_texts(check), *self._keys(check)))

    def _speaks(self, words: frozenset[str]) -> bool:
        """Whether the clause has one of these words, other than as the page's own text."""
        return self.clause.has(words - set(fold(" ".join(text for one in self.checks for text in _texts(one))).split()))

    def names(self) -> Iterator[str]:
        clause = self.clause
        # A name may say where to look, if something else says what for.
        of_a_kind = any(one.subject.kind in (*NOUNS, "value") or one.values("sorted") for one in self.checks)
        has_more = len(clause.names) > 1 or clause.numbers or of_a_kind
        for name in clause.names:
            labels = any(set(senses(terms(name))) <= self._where(one) for one in self.checks)
            # Not the Billing button, and not in "the plan is Billing".
            is_claimed = equates(clause.phrase, name) or any(
                has_words(clause.phrase.text.replace('"', ""), f"{name} {one.subject.role or one.subject.kind}{ending}")
                for one in self.checks
                for ending in ("", "s")
                if one.subject.kind in NOUNS
            )
            labels = labels and not is_claimed
            is_direction = name.lower() in DIRECTIONS | {"a"} and any(one.values("sorted") for one in self.checks)
            if not (any(self._carries(one, name) for one in self.checks) or (labels and has_more) or is_direction):
                yield f'"{name}" is in no condition'
        carrying = [one for one in self.checks if any(self._carries(one, name) for name in clause.names)]
        together = any(all(self._carries(one, name) for name in clause.names) for one in carrying)
        loose = len(set(map(_spot, carrying))) > 1
        loose = loose or any(not one.target or one.quantifier.kind == "some" for one in carrying)
        if len(carrying) > 1 and loose and not together and not clause.negative:
            yield "its names belong together, so check them in one row or region"

    def numbers(self) -> Iterator[str]:
        clause = self.clause
        compared = {number(one.value) for one in clause.relations}
        for value in (one for one in clause.numbers if one not in compared):
            written = any(has_words(text, str(value)) for one in self.checks for text in _texts(one))
            counted = [one for one in self.checks if _bounds(one) == (value, value)]
            placed = any(_nth(one) == value - 1 for one in self.checks) and value - 1 in _places_in(clause.phrase)
            if not (written or placed or any(map(self._counts_what_is_said, counted))):
                yield f"the number {value} is in no condition, or a count has other bounds or counts other things"
        if self._speaks(_BOUNDS):
            yield "it compares with no amount that can be checked"

    def _counts_what_is_said(self, check: m.Assert) -> bool:
        """Only a number of rows can be told from a table's length."""
        words, collection = self.clause.words, self._collection(check)
        nouns = [word.removesuffix("s") for before, word in pairwise(words) if number(before) is not None]
        others = [one for one in nouns if one in NOUNS and one != (check.subject.role or check.subject.kind)]
        is_a_list = check.subject.kind == "records" and not (collection and collection.kind == "table")
        return not others or is_a_list

    def comparisons(self) -> Iterator[str]:
        related = self.clause.relations
        limits = [one.bounds for one in related if one.bounds]
        mosts = [most for _, most in limits if most is not None]
        wanted = (max((least for least, _ in limits), default=0), min(mosts, default=None))
        counts = [_bounds(one) for one in self.checks if self._counts_what_is_said(one)]
        for relation in related:
            own = " ".join(one.text for one in self.clause.phrase.tokens if one.start in relation.starts)
            tested = any(relation.is_(test) for one in self.carrying for test in one.tests)
            quoted = any(has_words(text, f"{own} {relation.value}") for one in self.checks for text in _texts(one))
            if not (tested or quoted or (relation.bounds and (wanted in counts or relation.bounds in counts))):
                yield f'"{own}" needs the test {relation.op} with "{relation.value}", or a count with those bounds'

    def amounts(self) -> Iterator[str]:
        clause, counts = self.clause, [one for one in self.checks if _bounds(one)]
        if self._speaks(frozenset({"only", "just"})) and not clause.numbers and not self._is_alone():
            yield '"only" needs an only condition or a count as well, or the text in which the page counts them'
        words = clause.words
        # "Ada and Bob are all listed" and "all 3 rows are shown" say how many by themselves.
        is_named = len(clause.names) == 1 and clause.phrase.tokens[0].text in clause.names[0]
        is_told = "all" in words and (is_named or (not clause.names and clause.numbers and counts == self.checks))
        every = any(one.quantifier.kind == "every" for one in self.carrying) or len(counts) > 1
        if self._speaks(frozenset({"all", "every", "each"})):
            if any(one == "not" and word in ("all", "every", "each") for one, word in pairwise(words)):
                yield '"not every" cannot be checked'
            elif not (clause.negative or every or is_told):
                yield 'it speaks of every item, so give the list with which: "every"'

    def _is_alone(self) -> bool:
        # The page may count them itself, as in "Results (1)".
        said = [text for one in self.given for text in _texts(one) if not _is_negated(one) and has_words(text, "1")]
        if any(set(terms(text)) & set(terms(self.clause.phrase.text)) - {"1"} for text in said):
            return True
        listed = [one for one in self.given if one.quantifier.kind == "some" or one.subject.name]
        keys = {fold(text) for one in listed for text in _texts(one) if has_words(self.sentence.text, text)}
        for check in self.checks:
            # Counting the rows that have her name says nothing of the others.
            by_her_name = any(has_words(text, name) for text in _texts(check) for name in self.clause.names[:1])
            size = 1 if _texts(check) else max(len(keys), 1)
            if _bounds(check) in ((1, 1), (size, size)) and not by_her_name:
                return True
        return any(one.quantifier.kind == "every" for one in self.carrying)

    def order(self) -> Iterator[str]:
        clause = self.clause
        for word, nth in clause.positions():
            if self._speaks(frozenset({word})) and all(_nth(one) != nth for one in self.carrying):
                yield f'"{word}" needs the list with that position'
        orders = [one.values("order") for one in self.checks if one.values("order")]
        sortings = [one for one in self.checks if one.values("sorted")]
        if (self._speaks(_ORDERS) and not orders) or (self._speaks(_SORTS) and not (orders or sortings)):
            yield "it speaks of an order, which no condition checks"
        if orders and len(clause.names) == 2 and clause.has(_ORDERS):
            names = clause.names if clause.has({"before"}) else clause.names[::-1]
            places = [[at for name in names for at, text in enumerate(one) if has_words(text, name)] for one in orders]
            if all(one != sorted(one) for one in places):
                yield "the order is the other way round"
        for check in sortings:
            collection, column = self._collection(check), check.subject.column
            if check.values("sorted") != [way := direction(self.sentence)]:
                yield f"the order that it claims is {way}"
            is_plain = collection and column in collection.columns[:1] and "by" not in self.sentence.words
            if column and not is_plain and not senses(terms(column)) & senses(terms(self.sentence.text)):
                yield f'it does not speak of the column "{column}"'

    def values(self) -> Iterator[str]:
        """A value is the whole of one cell, or of what stands beside one label, and the right one."""
        clause, snapshot = self.clause, self.page.snapshot
        for check in self.carrying:
            collection, subject = self._collection(check), check.subject
            said = [one for one in (collection.columns if collection else ()) if has_words(clause.phrase.text, one)]
            said = [one for one in said if not any(has_words(text, one) for text in _texts(check))]
            if subject.column and said and not any(one.subject.column in said for one in self.carrying):
                yield f'it speaks of the column "{said[0]}"'
            if subject.kind == "value" and not any(clause.mentions(one.subject.name or "") for one in self.carrying):
                yield f'it does not speak of "{subject.name}"'
            if _is_negated(check):
                continue
            cells = [
                cell.text
                for one in self._nodes(check)
                if one in snapshot.records
                for cell in snapshot.records[one][1].cells.values()
            ]
            beside = [one.text for one in snapshot.values if clause.mentions(one.label) and "\n" not in one.text]
            for text in (one for one in check.values("has") if equates(clause.phrase, one)):
                holding = [one for one in cells or beside if has_words(one, text)]
                is_a_part = holding and all(bare(one) != bare(text) for one in holding)
                if subject.column or subject.kind == "value" or (is_a_part and subject.kind != "message"):
                    yield f'it says what a value is, so test "{text}" with is, under its column or label'

    def negation(self) -> Iterator[str]:
        clause = self.clause
        affirmed = [text for one in self.checks for text in _texts(one) if not _is_negated(one)]
        spoken = any(set(read(text).words) & v.NEGATORS for text in affirmed)
        states = [v.STATES[words] for words in v.STATES if has_words(" ".join(clause.phrase.words), words)]
        stated = [(state, _is_negated(one)) for one in self.checks for state in one.values("state")]
        if states and stated:
            if not any((state, denied != clause.negative) in stated for state, denied in states):
                yield "the state is not the one that it claims"
            return
        if any(state not in ("checked", "selected", "struck") for state, _ in stated):
            yield "it claims no such state"
        named = [
            one for one in self.checks if any(has_words(text, name) for text in _texts(one) for name in clause.names)
        ]
        if not any(_denies(one) == clause.negative for one in named or self.checks) and not (
            clause.negative and spoken
        ):
            yield "its negation is dropped" if clause.negative else "it has no negation"
        for check in (one for one in self.checks if clause.negative and (_is_negated(one) or _bounds(one) == (0, 0))):
            yield from self._absence(check)

    def _absence(self, check: m.Assert) -> Iterator[str]:
        """Anything at all is absent somewhere."""
        page, nodes = self.page, self._nodes(check)
        wanted = senses(terms(self.clause.phrase.text))
        subject, collection = check.subject, self._collection(check)
        label = subject.column or (subject.name if subject.kind == "value" else None)
        is_placed = bool(label and self.clause.mentions(label))
        for text in _texts(check):
            cells = [one.cells.get(label or "") for one in (collection.records if collection else ())]
            under = any(cell and has_words(cell.text, text) for cell in cells)
            if subject.column and not (is_placed or under) and any(has_words(node.text, text) for node in nodes):
                yield f'"{text}" is shown under another column'
            is_a_value = check.of == "value" or is_placed or equates(self.clause.phrase, text)
            if check.values("is") and not is_a_value:
                yield f'it denies the words "{text}" and not one value, so use the test has'
            if is_placed or subject.kind in NOUNS:
                nodes = []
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
            in_main_list = bool(main and main.collection is collection and self.clause.has(_LISTS))
            if nodes and elsewhere and not in_main_list and not self._where(check) & (wanted - set(terms(text))):
                yield f'"{text}" is shown outside the element given, which is not the place that it names'
        if subject.kind in ("message", "url", "title") and not self.clause.has(
            v.MESSAGE_NOUNS | v.CLASSES["url"] | {"on", "title"}
        ):
            yield "it does not speak of a message or an address"

    def place(self) -> Iterator[str]:
        clause = self.clause
        positive = [one for one in self.checks if not _denies(one)]
        named = [one for one in positive if any(self._carries(one, name) for name in clause.names)] or positive
        written = fold(" ".join(text for one in named for text in _written(one))).split()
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
        toned = any(one.subject.tone == tone for one in self.checks)
        if (
            tone
            and not toned
            and not any(senses([tone]) & senses(terms(text)) for one in self.checks for text in _texts(one))
        ):
            yield f"it speaks of a message whose tone is {tone}"
        for check in named:
            if check.of == "value" and not self._where(check) & senses(terms(clause.phrase.text)) - set(
                terms(" ".join(check.texts))
            ):
                yield "it does not speak of that field"

    def words(self) -> Iterator[str]:
        """A word that the page has must be checked. One that it lacks needs a text that an action brought up."""
        page = self.page
        checked = senses(terms(" ".join(text for one in self.checks for text in _written(one))))
        counted = [self._collection(one) for one in self.checks if _bounds(one)]
        checked |= senses(terms(" ".join(one.title for one in counted if one)))
        placed = page.subject.union(*map(self._where, self.checks))
        shown = senses(terms(page.front.text))
        beyond = [
            text
            for one in self.checks
            for text in _texts(one)
            if set(fold(text).split()) - set(fold(" ".join(self.clause.names)).split())
            and (_is_negated(one) or not page.earlier or not all(earlier.showing(text) for earlier in page.earlier))
        ]
        structural = any(one.values("state", "order", "sorted") for one in self.checks)
        targeted = any(
            self._share(one) <= _LARGEST_PART or self._in_list(one) or one.subject.kind in _OF_A_KIND or _denies(one)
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
        of_a_kind = any(one.subject.kind in _OF_A_KIND or _bounds(one) or one.of == "value" for one in self.checks)
        if not (self.clause.names or self.clause.numbers or tied or of_a_kind):
            yield "no condition is about it"


def _places_in(sentence: Phrase) -> set[int]:
    """The positions that its words can mean: "the second", "the top", "row 2"."""
    found = {_ENDS.get(word, ordinal(word)) for word in sentence.words}
    found |= {n - 1 for noun, word in pairwise(sentence.words) if noun in v.ITEM_NOUNS and (n := number(word))}
    return {one for one in found if one is not None}


def _additions(sentence: Phrase, check: m.Assert) -> Iterator[str]:
    """What makes a check easier to pass has to come from the sentence."""
    subject, said = check.subject, senses(terms(sentence.text))
    related = relations(sentence)
    for test in check.tests:
        if test.op in (*OPPOSITES, "starts", "ends", "matches") and not (
            any(one.is_(test) for one in related) and (test.op != "matches" or test.value in sentence.quotations)
        ):
            yield f'The sentence does not ask for the test {test.op} with "{test.value}".'
    if _nth(check) is not None and _nth(check) not in _places_in(sentence):
        yield "The sentence names no such position."
    if _bounds(check):
        for text in _texts(check):
            if text not in check.values(*OPPOSITES) and not (
                has_words(sentence.text, text) or senses(terms(text)) & said
            ):
                yield f'The sentence does not count only those with "{text}".'
    kind = subject.role or subject.kind
    if (kind in NOUNS or kind == "download") and not senses(terms(kind)) & said:
        if check.is_absence or _bounds(check) or not subject.name:
            yield f"The sentence does not speak of any {kind}."
    elif kind == "alert" and not senses(terms("alert confirm confirmation prompt dialog popup asked")) & said:
        yield "The sentence does not speak of a native dialog."


def hold_to(page: Page, sentence: str, checks: Sequence[m.Assert]) -> None:
    """Raise `Refused` unless the checks say all that the sentence says."""
    if not checks:
        raise Refused("Give at least one condition.")
    phrase, every = read(sentence), clauses(sentence)
    faults = [fault for check in checks for fault in _additions(phrase, check)]
    for clause in every:
        others = [name for other in every for name in other.names if name not in clause.names]
        own = [one for one in checks if not any(fold(text) == fold(name) for text in _texts(one) for name in others)]
        audit = Audit(page, phrase, clause, checks if clause.names else own)
        rules = (
            audit.names, audit.numbers, audit.comparisons, audit.amounts, audit.order, audit.values, audit.negation,
            audit.place, audit.words,
        )  # fmt: skip
        faults += [f'In "{clause.phrase.text}", {fault}.' for rule in rules for fault in rule()]
    if faults:
        raise Refused(" ".join(list(dict.fromkeys(faults))[:4]))
