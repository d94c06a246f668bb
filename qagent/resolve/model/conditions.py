"""Turns a model's conditions into checks of the algebra, and refuses those that say nothing whole."""

import re
from collections.abc import Sequence
from typing import get_args

from msgspec import UNSET
from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import EVERY, NO, SOME, THE
from qagent.core.shorthands import spelled_out
from qagent.core.snapshot import Collection, Node
from qagent.language.words import bare, has_words
from qagent.resolve.exact.elements import is_called
from qagent.resolve.exact.places import PagePart
from qagent.resolve.exact.subjects import NOUNS, Subjects
from qagent.resolve.listings import key_in, records_hop
from qagent.resolve.model.exact import REF, exact_checks
from qagent.resolve.model.proposals import Proposals
from qagent.resolve.model.tools import NO_REF, Condition, Refused
from qagent.resolve.page import around, in_message, is_field, is_tick

_QUANTIFIERS = {"some": SOME, "every": EVERY, "no": NO}
_OPPOSITES: dict[m.Operator, m.Operator] = {
    "above": "atMost", "atMost": "above", "below": "atLeast", "atLeast": "below",
}  # fmt: skip
# A field that its kind has no use for would be a part of the claim that nothing checks.
_USED_BY = {
    "test": ("text", "value", "url", "title", "count"),
    "which": ("text", "state"),
    "row": ("text", "state", "visible"),
    "position": ("text", "state", "visible"),
    "label": ("value",),
    "of": ("count", "visible"),
    "descending": ("sorted",),
    "new": ("message",),
}
# Text that a list's wrapper may add to it, such as a heading and a pager.
_AROUND_A_LIST = 100


def checks_of(proposals: Proposals, call: Condition) -> Sequence[m.Check]:
    for field, kinds in _USED_BY.items():
        if getattr(call, field) and call.kind not in kinds:
            raise Refused(f"A {call.kind} condition takes no {field}. It is for: {', '.join(kinds)}.")
    if call.kind == "exact":
        if replace(call, text="", ref=NO_REF) != Condition("exact"):
            raise Refused("An exact condition takes only its text. Put a denial into the sentence.")
        proposals.steady(REF.sub(lambda found: "" if found[1] else found[0], call.text))
        return exact_checks(proposals.page, call.text)
    return _Condition(proposals, call).checks()


class _Condition:
    def __init__(self, proposals: Proposals, call: Condition) -> None:
        self.proposals, self.call, self.page = proposals, call, proposals.page
        self.text = proposals.steady(call.text).strip()
        self.texts = tuple(proposals.steady(one) for one in call.texts if one.strip())
        self.node = self.page.root if call.ref == NO_REF else proposals.node(call.ref)
        self.target = m.Pick.of(self.node.ref) if self.node.parent else None
        self.held = self.page.snapshot.record_around(self.node)
        self.whole_list = self._list_at(self.node) if self.node.parent and "dialog" not in self.node.flags else None
        item = proposals.item_of(self.node)
        self.collection = self.whole_list or (item[0].collection if item else None)

    def checks(self) -> list[m.Assert]:
        call, text = self.call, self.text
        none_or_some = NO if call.negated else SOME
        if call.kind in ("text", "url", "title") and not text and call.test != "is":
            raise Refused(f"A {call.kind} condition needs its text.")
        match call.kind:
            case "text":
                return [self._text()]
            case "value" if call.label:
                return [self._labelled()]
            case "value" if is_field(self.node):
                return [self._tested(m.Assert(m.Subject("element"), of="value", target=self.target), "is")]
            case "value" if self.target:
                return [self._tested(m.Assert(m.Subject("element"), target=self._aimed()), "is")]
            case "url" | "title":
                return [self._tested(m.Assert(m.Subject(call.kind)), "has")]
            case "message":
                return [self._message()]
            case "alert":
                return [m.Assert(m.Subject("alert"), _having("has", text), none_or_some)]
            case "download":
                if self.texts:
                    return [spelled_out(m.Downloaded(text, one, negated=call.negated)) for one in self.texts]
                return [m.Assert(m.Subject("download", text or None), (), none_or_some)]
            case "order" if len(self.texts) > 1 and not call.negated:
                target = m.Pick((records_hop(self.whole_list),)) if self.whole_list else self.target
                return [spelled_out(m.Order(self.texts, target=target))]
            case "sorted" if not call.negated:
                return [self._sorted()]
            case "only" if (self.texts or text) and not call.negated:
                keys = dict.fromkeys([*self.texts, *filter(None, [text])])
                length = m.Quantifier("count", len(keys), len(keys))
                return [*(self._records(SOME, key) for key in keys), self._records(length)]
            case "count" if not call.negated and (call.least or call.most is not UNSET):
                return [self._count()]
            case "state" if call.state is not UNSET and self.target:
                return [self._state(call.state)]
            case "visible" if call.of is not UNSET:
                return [self._things(none_or_some)]
            case "visible" if call.row or call.position:
                check = self._chosen()
                if call.position and call.negated:
                    raise Refused("To say that a position is not taken, give a count.")
                return [check if call.position else replace(check, quantifier=none_or_some)]
            case "visible" if text:
                return [self._text()]
            case "visible" if self.target:
                return [spelled_out(m.Visible(target=self._aimed(), negated=call.negated))]
        raise Refused(f"This is not a whole {call.kind} condition: see what the tool's schema says it needs.")

    def _list_at(self, node: Node) -> Collection | None:
        inside = [one for one in self.page.snapshot.collections if node.contains(one.container)]
        inside = [one for one in inside if len(node.text) < len(one.container.text) + _AROUND_A_LIST]
        return max(inside, key=lambda one: len(one.container.text), default=None)

    def _list(self) -> Collection:
        """That at the ref, or the one list of the region there."""
        inside = [one for one in Subjects(self.page).places.content() if self._place().contains(one.container)]
        if not self.collection and (len(inside) != 1 or not self.target):
            raise Refused(f"This {self.call.kind} condition needs the ref of a list.")
        return self.collection or inside[0]

    def _heading(self) -> Node | None:
        """The outline gives a heading that is a link as that link."""
        return next((one for one in around(self.node) if one.role == "heading"), None)

    def _place(self) -> PagePart:
        """A heading stands for the part of the page that it is the title of."""
        heading = self._heading()
        for region in self.page.snapshot.regions if heading else ():
            if heading and region.contains(heading) and bare(region.title) == bare(heading.text):
                return PagePart(region.parts, m.Hop(tuple(part.ref for part in region.parts), region=region.title))
        return PagePart((self.node,), self.target.hops[0] if self.target else None)

    def _row(self) -> m.Hop | None:
        """An item is known by its position or by a text of the flow, never by the one that it is checked for."""
        held, sentence = self.proposals.item_of(self.node), self.proposals.said
        if not held or self.whole_list:
            return None
        listing, item = held
        keys = [one.text for one in item.subtree() if one.own_text and has_words(sentence, one.text)]
        keys = [key for key in keys if not has_words(self.text, key) and len(listing.showing(key)) == 1]
        return self.proposals.position(self.node) or (listing.hop(showing=max(keys, key=len)) if keys else None)

    def _aimed(self) -> m.Pick | None:
        if not (row := self._row()):
            return self.target
        return m.Pick((row,) if self.node in self.page.snapshot.records else (row, m.Hop((self.node.ref,))))

    def _column(self) -> str | None:
        """As the page spells it. A test of one value that is aimed at a cell is of that cell's column."""
        if not (given := self.call.column):
            cells = self.held[1].cells if self.held and self.call.test not in (UNSET, "has") else {}
            return next((name for name, cell in cells.items() if cell.contains(self.node)), None)
        columns = self._list().columns
        fitting = [one for one in columns if bare(one) == bare(given)] or [
            one for one in columns if has_words(one, given)
        ]
        if len(fitting) != 1 and not self._list().virtual:
            raise Refused(f'"{given}" is not one column of that list. It has: {", ".join(columns) or "none"}.')
        return self.proposals.steady(given) if len(fitting) != 1 or re.search(r"\d", fitting[0]) else fitting[0]

    def _records(self, quantifier: m.Quantifier, key: str | None = None, column: str | None = None) -> m.Assert:
        check = Subjects(self.page).records_in(self._list(), key, quantifier).check
        return replace(check, subject=replace(check.subject, column=column))

    def _chosen(self, column: str | None = None) -> m.Assert:
        """The records that `row`, `position` and `which` speak of."""
        call, key = self.call, self.proposals.steady(self.call.row).strip()
        if call.position and call.which is not UNSET:
            raise Refused("Give a position or which, and not both.")
        if call.negated and call.which in ("some", "no"):
            raise Refused('With which, leave negated out: "no" says that none does.')
        quantifier = THE if call.which is UNSET else _QUANTIFIERS[call.which]
        if call.position:
            quantifier = m.Quantifier("nth", nth=call.position - (call.position > 0))
        return self._records(quantifier, key or None, column)

    def _tested(self, check: m.Assert, usual: m.Operator) -> m.Assert:
        op: m.Operator = usual if self.call.test is UNSET else self.call.test
        negated, subject = self.call.negated and check.quantifier != NO, check.subject
        if not self.text and op != "is":
            raise Refused(f"The test {op} needs its text.")
        if op == "matches":
            try:
                re.compile(self.text)
            except re.error as error:
                raise Refused(f'"{self.text}" is not a regular expression: {error}.') from None
        of_many = subject.kind == "records" and not subject.column and bool(self._list().columns)
        if op != "has" and (subject.kind == "page" or of_many):
            raise Refused(f"The test {op} is of one value. Give a column, a label or the ref of that value.")
        if negated and op in _OPPOSITES:
            op, negated = _OPPOSITES[op], False
        return replace(check, tests=(m.Test(op, self.text),), negated=negated)

    def _text(self) -> m.Assert:
        call, column, row = self.call, self._column(), self._row()
        usual: m.Operator = "is" if column and not call.negated and call.which != "no" else "has"
        if call.row or call.position or call.which is not UNSET:
            return self._tested(self._chosen(column), usual)
        if row:
            quantifier = THE if row.nth is None else m.Quantifier("nth", nth=row.nth)
            return self._tested(self._records(quantifier, row.showing, column), usual)
        if column or (self.collection and "control" not in self.node.flags):
            return self._tested(self._records(NO if call.negated else SOME, None, column), usual)
        if self.target and call.test not in (UNSET, "has"):
            return self._tested(m.Assert(m.Subject("element"), target=self.target), "has")
        if (heading := self._heading()) and has_words(heading.text, self.text) and not call.negated:
            return m.Assert(m.Subject("heading"), _having("has", self.text), SOME)
        return self._tested(m.Assert(target=self._place().pick), "has")

    def _labelled(self) -> m.Assert:
        label, place = self.proposals.steady(self.call.label).strip(" :"), self._place()
        there = [one for one in self.page.snapshot.values if place.contains(one.node)]
        values = {one.text for one in there if bare(one.label) == bare(label)}
        fields = [one for one in self.page.nodes if is_field(one) and bare(label) in (bare(one.name), bare(one.label))]
        if len(values) > 1 and not fields:
            raise Refused(f'Several values have the label "{label}". Give the ref of the part that has the one meant.')
        if not (values or fields) and self.page.showing(label):
            raise Refused(f'No value there has the label "{label}". Use a text condition at the value\'s own ref.')
        return self._tested(m.Assert(m.Subject("value", label), target=place.pick), "is")

    def _message(self) -> m.Assert:
        call, words = self.call, (*self.texts, *filter(None, [self.text]))
        places = [self.page.showing(word) for word in words]
        if places and all(places) and not call.negated and not any(map(in_message, places[0])):
            raise Refused("The page shows these words as plain text, and not as a message.")
        subject = m.Subject(
            "message", tone=None if call.tone is UNSET else call.tone, fresh=call.new and not call.negated
        )
        return m.Assert(subject, _having("has", *words), NO if call.negated else SOME)

    def _sorted(self) -> m.Assert:
        if not (column := self._column()) and self._list().columns:
            raise Refused(f"Give the column that it is sorted by: {', '.join(self._list().columns)}.")
        way = "descending" if self.call.descending else "ascending"
        return replace(self._records(THE, None, column), tests=_having("sorted", way))

    def _things(self, quantifier: m.Quantifier) -> m.Assert:
        assert self.call.of is not UNSET
        kind, role = NOUNS[self.call.of]
        target = self._aimed() if self._row() else self._place().pick
        # Of these, "containing" would be taken for their content, and be checked of their title.
        if kind in get_args(m.Widget) and self.call.test != "is":
            return m.Assert(m.Subject(kind), _having("has", self.text), quantifier, target=target)
        # The exact sentence says which of the two it is, for the read-back to judge.
        is_all_of_a_name = self.call.test == "is" or any(is_called(node, self.text) for node in self.page.nodes)
        loose = bool(self.text) and (self.call.test == "has" or quantifier == NO or not is_all_of_a_name)
        subject = m.Subject(kind, self.text or None, loose, role=role)
        return m.Assert(subject, quantifier=quantifier, target=target)

    def _count(self) -> m.Assert:
        call = self.call
        quantifier = m.Quantifier("count", call.least, None if call.most is UNSET else call.most)
        if call.least < 0 or (quantifier.most is not None and quantifier.most < call.least):
            raise Refused("A count needs 0 <= least <= most.")
        if call.of is not UNSET and call.test in (UNSET, "has", "is"):
            return self._things(quantifier)
        if call.of is not UNSET:
            raise Refused(f"A count of {call.of}s takes only the tests has and is, of their names.")
        if quantifier.most == 0 and not self.collection:
            return m.Assert(m.Subject("records"), _having("has", self.text), quantifier, target=self._place().pick)
        if call.column or call.test is not UNSET:
            return self._tested(self._records(quantifier, None, self._column()), "is" if call.column else "has")
        # Words that no record has now are counted wherever in a record they come to stand.
        key = self.text if self.text and key_in(self._list(), self.text).records else None
        return replace(self._records(quantifier, key), tests=() if key else _having("has", self.text))

    def _state(self, state: m.State) -> m.Assert:
        call, node, tests = self.call, self.node, _having("state", state)
        if call.row or call.position or call.which is not UNSET:
            rows = self._list().records
            if state not in ("checked", "selected") or not all(any(map(is_tick, row.node.subtree())) for row in rows):
                raise Refused("Items have only the state of their tick boxes. Give the ref of the control itself.")
            return replace(self._chosen(), tests=tests, negated=call.negated)
        if state == "pressed" and "pressable" not in node.flags and not is_tick(node):
            raise Refused(f"The {node.describe()} does not say whether it is pressed.")
        rows = self.whole_list.records if self.whole_list else []
        ticks = tuple(one.ref for row in rows for one in row.node.descendants() if is_tick(one))
        target = m.Pick((m.Hop(ticks, family=True),)) if ticks else self._aimed()
        return spelled_out(m.InState(state, every=bool(ticks), target=target, negated=call.negated))


def _having(op: m.Operator, *values: str) -> tuple[m.Test, ...]:
    return tuple(m.Test(op, value) for value in values if value)
