"""Finds an element again from its fingerprint. It changes how an element is found, and never what is expected."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from qagent.core.fingerprint import Fingerprint
from qagent.core.moves import Hop, Pick
from qagent.core.snapshot import Node
from qagent.heal import labels
from qagent.heal.fingerprints import IDENTIFYING, PagePrints, identities, short
from qagent.language.words import bare
from qagent.resolve.listings import listings
from qagent.resolve.page import Page

WEIGHTS = {
    "label": 3,
    "identity": 3,
    "neighbours": 1.5,
    "type": 1,
    "description": 1,
    "markup": 1,
    "section": 1,
    "order": 1,
    "place": 1,
    "path": 0.7,
    "form": 0.5,
    "tag": 0.3,
}
_LEAST_SCORE = 0.4
# A winner is clear when it leads by this much.
_MARGIN = 0.08
_ALIKE_LABELS = 0.5
_SAME_MARKUP = 0.9
_NEAR_PIXELS = 200


@dataclass(frozen=True)
class Replacement:
    pick: Pick
    why: str
    node: Node


class NoHeal(Exception):
    """`close` holds the candidates between which the page does not decide."""

    def __init__(self, reason: str, close: Sequence[Replacement] = ()) -> None:
        super().__init__(reason)
        self.close = close


def _overlap(ours: str, theirs: str) -> float:
    one, other = set(ours.split()), set(theirs.split())
    return len(one & other) / len(one | other) if one | other else 1


class Comparison:
    def __init__(self, old: Fingerprint, new: Fingerprint, others: frozenset[str]) -> None:
        self.old = old
        self.new = new if old.label else replace(new, label="")
        self.others = others
        self.whole = new
        self.commits = old.type == new.type == "pressable submit" and labels.both_commit(old.label, new.label)
        self.label = max(labels.likeness(old.label, new.label), self.commits * _ALIKE_LABELS) if old.label else 0

    @cached_property
    def kept(self) -> list[str]:
        """The identifying attributes that it had to itself, and that the candidate has."""
        ours = {key: digest for key, digest in identities(self.old) if digest not in self.others}
        theirs = dict(identities(replace(self.new, row=self.old.row)))
        idle = self.old.attributes.get("href", "") in ("#", "") or self.old.attributes["href"].startswith("javascript:")
        return [
            key for key in IDENTIFYING if key in ours and ours[key] == theirs.get(key) and not (key == "href" and idle)
        ]

    @cached_property
    def changed(self) -> list[str]:
        old, new = self.old.attributes, self.new.attributes
        return [key for key in IDENTIFYING if key in old and key in new and old[key] != new[key]]

    @cached_property
    def features(self) -> dict[str, float]:
        """Only those that the old element had."""
        old, new = self.old, self.new
        described = [key for key in ("title", "placeholder", "alt") if old.attributes.get(key, old.label) != old.label]
        found = {
            "label": self.label if old.label else None,
            "identity": bool(self.kept) if self.kept or old.attributes.keys() & set(IDENTIFYING) else None,
            "neighbours": sum(ours == theirs for ours, theirs in zip(old.neighbours, new.neighbours, strict=True)) / 2,
            "type": (old.type == new.type) / 2 + (old.role == new.role) / 2,
            "description": any(old.attributes[key] == new.attributes.get(key) for key in described)
            if described
            else None,
            "markup": _overlap(old.markup, new.markup) if old.markup else None,
            "section": labels.likeness(old.section, new.section) if old.section else None,
            "order": old.order == new.order,
            "place": max(0, 1 - math.dist(old.centre, new.centre) / _NEAR_PIXELS),
            "path": old.path == new.path,
            "form": old.form == new.form if old.form else None,
            "tag": old.tag == new.tag,
        }
        return {name: float(value) for name, value in found.items() if value is not None}

    @cached_property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.features.items()) / sum(
            map(WEIGHTS.__getitem__, self.features)
        )

    def _was_another(self, labels_now: Counter[str]) -> bool:
        """Whether the candidate was already on the page, as a different control."""
        ours = {digest for _, digest in identities(self.old)}
        theirs = {key: digest for key, digest in identities(self.whole) if digest in self.others and digest not in ours}
        # It may have been given a label that another control has, and still has.
        if self.kept and labels_now[theirs.get("label", "")] > 1:
            del theirs["label"]
        # Ids that a build hands out move from control to control.
        if self.label == 1 and short("namesake") not in self.others:
            theirs.pop("id", None)
        return bool(theirs)

    def _has_its_position(self) -> bool:
        features = self.features
        signs = [features["order"], features["neighbours"] >= 0.5, features["place"] > 0.6, features["path"]]
        return sum(map(bool, signs)) >= 3 and features["type"] >= 0.5

    def is_possible(self, labels_now: Counter[str], *, same_page: bool) -> bool:
        old, new = self.old, self.new
        if (old.row != new.row and old.row) or old.path.startswith("dialog:") != new.path.startswith("dialog:"):
            return False
        if self._was_another(labels_now) or (old.label and labels.are_opposite(old.label, new.label)):
            return False
        if (old.type == "text field password") != (new.type == "text field password"):
            return False
        namesake = short("namesake") in self.others
        if namesake and not self.kept and not old.row and (old.section != new.section or not self._has_its_position()):
            return False
        if self.label == 1:
            return True
        if not same_page and not (self.kept and self.label >= _ALIKE_LABELS):
            return False
        if self.kept or (self.commits and not self.changed):
            return True
        if ({"href", "name"} & set(self.changed) and old.label) or labels.do_different_things(old.label, new.label):
            return False
        if self.label >= _ALIKE_LABELS or self.features.get("description"):
            return True
        if not old.label:
            return self._has_its_position() or self.features.get("markup", 0) >= 0.6
        # All that is left to go by is its place. One whose id or icon changed with its label is another control.
        return self._has_its_position() and not self.changed and self.features.get("markup", 1) >= _SAME_MARKUP

    @property
    def why(self) -> str:
        old, new = self.old.label, self.new.label
        same = [*self.kept, *(name for name, value in self.features.items() if value >= 0.9 and name != "identity")]
        relabelled = f'"{old}" now reads "{new}"; ' if old and bare(old) != bare(new) else ""
        return f"{relabelled}it has the same {', '.join(same[:5]) or 'surroundings'}"


def _ranked(mark: Fingerprint, candidates: dict[Node, Fingerprint]) -> list[tuple[Node, Comparison]]:
    others = frozenset(mark.others[at : at + 6] for at in range(0, len(mark.others), 6))
    now = [(key, digest) for one in candidates.values() for key, digest in identities(one)]
    labels_now = Counter(digest for key, digest in now if key == "label")
    same_page = len(others) < 8 or len(others & {digest for _, digest in now}) >= len(others) / 5
    compared = ((node, Comparison(mark, new, others)) for node, new in candidates.items())
    possible = [
        pair
        for pair in compared
        if pair[1].is_possible(labels_now, same_page=same_page) and pair[1].score >= _LEAST_SCORE
    ]
    ranked: list[tuple[Node, Comparison]] = []
    for node, comparison in sorted(possible, key=lambda pair: (-pair[1].score, "control" not in pair[0].flags)):
        if not any(node.does_the_same_as(other) or node.contains(other) or other.contains(node) for other, _ in ranked):
            ranked.append((node, comparison))
    return ranked


def _winner(
    ranked: list[tuple[Node, Comparison]], found: Callable[[Node, Comparison], Replacement] | None
) -> tuple[Node, Comparison]:
    if not ranked:
        raise NoHeal("nothing on the page is like it")
    close = [pair for pair in ranked if pair[1].score > ranked[0][1].score - _MARGIN]
    # A user who looked for it by its words would take the one that still has them.
    close = [pair for pair in close if pair[1].label == 1] or close
    if len(close) > 1:
        raise NoHeal(
            f"{len(close)} elements are about as like it", [found(*pair) for pair in close[:4]] if found else ()
        )
    return close[0]


def find_again(page: Page, prints: Sequence[Fingerprint]) -> Replacement:
    survey, within = PagePrints(page), page.root
    hops: list[Hop] = []
    reasons: list[str] = []

    def found(node: Node, comparison: Comparison) -> Replacement:
        return Replacement(Pick((*hops, Hop((node.ref,)))), comparison.why, node)

    for mark in prints:
        if not mark.family:
            kind = next(kind for kind in ("text field", mark.type.partition(" ")[0]) if mark.type.startswith(kind))
            marks = {node: survey.of(node) for node in survey.candidates(kind, within)}
            return found(*_winner(_ranked(mark, marks), found))
        lists = {one.members[0]: one for one in listings(page)}
        marks = {
            node: new
            for node, one in lists.items()
            if (new := survey.of_list(one)).type.split()[2] == mark.type.split()[2]
        }
        first, comparison = _winner(_ranked(mark, marks), None)
        listing = lists[first]
        hops.append(listing.hop(nth=mark.nth, showing=mark.showing))
        reasons.append(f"its list: {comparison.why}")
        items = listing.showing(mark.showing) if mark.showing else listing.items
        items = items if mark.nth is None else items[mark.nth :][:1]
        if (mark.showing or mark.nth is not None) and len(items) != 1:
            raise NoHeal("its row is not in the list")
        within = items[0] if len(items) == 1 else listing.container
    if not hops:
        raise NoHeal("it has no fingerprint")
    return Replacement(Pick(tuple(hops)), reasons[-1], within)
