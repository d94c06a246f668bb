"""The one table by which elements are ranked against a step's words."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.nouns import Noun
from qagent.language.words import bare, fold, has_words, markup_terms, senses, stem, terms
from qagent.resolve.page import Page, answers_clicks, around, caption, is_field, is_tick, markup

SCORES = {
    # How the name matches.
    "the label, letter for letter": 100,
    "the label without its marks and counts": 96,
    "the first line of a card or an option": 90,
    "the same words in another form": 84,
    "synonyms": 74,
    "the label, and words of the page around it": 68,
    "part of the label": 62,
    "part of the label, by a synonym": 61,
    "what it is for, in other words": 56,
    "the label and the markup together": 54,
    "the only field, and a word in common": 46,
    "no name": 40,
    # What else speaks for or against an element.
    "a second name, such as a placeholder": -2,
    "text that stands beside a field": -8,
    "a kind that is near the one named": -7,
    "a field, when the step clicks": -12,
    "plain text, when the step clicks": -45,
    "not a control of its own": -5,
    "hidden until hovered": -14,
    "covered by something else": -8,
    "disabled": -1,
    "in the navigation": -2,
    "in what has just popped up": 7,
}
# A winner is clear when it leads by this much.
MARGIN = 5
# At or above this, the step quoted the page. Below it, the step is marked as interpreted.
LITERAL = SCORES["the same words in another form"]

Use = Literal["click", "point", "drop", "fill", "select", "tick", "upload", "value", "any"]
_CHANGES_MEANING = frozenset(map(stem, v.CHANGES_MEANING))


def _pressable(node: Node) -> bool:
    return "clickable" in node.flags and not is_field(node)


def _takes_files(node: Node) -> bool:
    return node.attributes.get("type") == "file"


def _heads_a_column(node: Node) -> bool:
    return any(one.role == "columnheader" for one in around(node)[:4])


# What each use can be made of.
USABLE: dict[Use, Callable[[Node], bool]] = {
    "click": lambda node: "clickable" in node.flags or bool(node.own_text) or node.role == "img",
    "point": lambda node: "clickable" in node.flags or "draggable" in node.flags or bool(node.own_text or node.name),
    "drop": lambda node: bool(node.flags & {"clickable", "draggable"} or node.own_text or node.name),
    "any": lambda node: "clickable" in node.flags or bool(node.own_text) or node.role == "img",
    "fill": lambda node: "editable" in node.flags,
    "select": lambda node: node.role in ("combobox", "listbox", "radiogroup") or bool(node.flags & {"popup", "boxed"}),
    "tick": is_tick,
    "upload": lambda node: _takes_files(node) or _pressable(node) or (bool(node.own_text) and node.role != "heading"),
    "value": is_field,
}
# For each kind that a step may name: what is of that kind, and what is near enough to be taken for it.
KINDS: dict[str, tuple[Callable[[Node], bool], Callable[[Node], bool]]] = {
    "button": (lambda node: node.role == "button", lambda node: _pressable(node) and not is_tick(node)),
    "link": (lambda node: node.role == "link", lambda node: _pressable(node) and not is_tick(node)),
    "icon": (lambda node: _pressable(node) and len(node.text) < 3, lambda node: _pressable(node) or node.role == "img"),
    "field": (is_field, is_tick),
    "editor": (lambda node: "editable" in node.flags and node.tag != "input", is_field),
    "tick": (is_tick, lambda node: False),
    "dropdown": (USABLE["select"], lambda node: bool(node.flags & {"collapsed", "expanded"})),
    "tab": (lambda node: node.role == "tab", _pressable),
    "option": (lambda node: node.role.startswith(("option", "menuitem", "radio")), _pressable),
    "suggestion": (lambda node: node.role == "option", lambda node: _pressable(node) and "new" in node.flags),
    "section": (lambda node: node.role in ("link", "tab", "menuitem") or node.tag == "summary", lambda node: False),
    "column": (_heads_a_column, lambda node: False),
    "heading": (lambda node: node.role == "heading", _heads_a_column),
    "picture": (lambda node: any(one.role == "img" for one in node.subtree()[:12]), lambda node: False),
    "file": (_takes_files, lambda node: False),
    "item": (lambda node: not is_field(node) and not is_tick(node), lambda node: False),
    "text": (lambda node: bool(node.own_text), lambda node: False),
}


def names(node: Node) -> Iterator[tuple[str, int]]:
    """What an element may be called, each with what that name costs."""
    second = SCORES["a second name, such as a placeholder"]
    if is_field(node) or is_tick(node) or _takes_files(node):
        yield node.name, 0
        if node.attributes.get("label", node.text) == node.text or node.tag == "body":
            yield node.label, SCORES["text that stands beside a field"]
        if node.role == "combobox" and "editable" not in node.flags:
            yield node.text, SCORES["text that stands beside a field"]
    elif "clickable" in node.flags or node.role == "img":
        yield from ((node.name, 0), (node.text, 0))
    else:
        yield from ((node.text, 0), (node.own_text, second))
    yield from ((node.attributes.get(key, ""), second) for key in ("placeholder", "title", "alt"))


def _without_counts(label: str) -> str:
    return bare(re.sub(r"\s*[(\[]\s*(\d+|\w|optional|required)\s*[)\]]", "", fold(label)))


def context_of(page: Page, node: Node) -> frozenset[str]:
    holders = [one for one in node.ancestors() if one.parent and one.role != "main"][:6]
    titles = senses(terms(" ".join(caption(one) for one in holders if len(one.text) < 2000)))
    return titles.union(page.subject, *map(markup, holders[:3]))


def _hints(node: Node) -> frozenset[str]:
    address = node.attributes.get("href", "").partition("?")[0].rstrip("/").rpartition("/")[2]
    kind = "submit" if "submits" in node.flags else node.attributes.get("type", "")
    return markup(node) | senses(markup_terms(f"{address} {kind} {node.attributes.get('autocomplete', '')}"))


def _match(page: Page, node: Node, label: str, thing: Noun) -> str | None:
    said = thing.name.text
    if fold(label) == fold(said):
        return "the label, letter for letter"
    if bare(said) and bare(said) in (bare(label), _without_counts(label)):
        return "the label without its marks and counts"
    if bare(said) and bare(said).replace(" ", "") == bare(label).replace(" ", "") and not re.search(r"\d", said):
        return "the same words in another form"
    if bare(said) and bare(said).replace("-", " ") == bare(label) and not thing.name.has_name:
        return "synonyms"
    if "clickable" in node.flags and len(node.lines) > 1 and label == node.text and bare(node.lines[0]) == bare(said):
        return "the first line of a card or an option"
    ours, theirs = set(terms(said)), set(terms(label if re.search(r"\d", said) else _without_counts(label)))
    # "Chapter 1" and "tide-table" are names, whose parts mean nothing apart.
    whole = [token.text for token in thing.name.tokens if token.quoted or re.search(r"\d|\w[-.@_]\w", token.text)]
    if not ours or not all(has_words(label, name) for name in whole):
        return None
    if ours == theirs and not set(thing.name.words) & {"in", "on", "to", "by"} - set(fold(label).split()):
        return "the same words in another form"
    extra = senses(theirs) - senses(ours)
    if not thing.name.quoted and senses(ours) == senses(theirs):
        return "synonyms"
    if extra & senses(_CHANGES_MEANING) or (
        extra and any(word in ("in", "out", "off") for word in fold(label).split()[-1:])
    ):
        return None
    if ours <= theirs and len(label) < 120:
        return "part of the label"
    if thing.name.quoted or ("clickable" not in node.flags and node.role != "img") or len(label) > 120:
        return None
    missing = senses(ours) - senses(theirs)
    if not missing:
        return "part of the label, by a synonym"
    if theirs and not extra and missing <= context_of(page, node) and (is_field(node) or not thing.name.has_name):
        return "the label, and words of the page around it"
    if missing <= _hints(node) or (
        is_field(node) and missing != senses(ours) and missing <= _hints(node) | context_of(page, node)
    ):
        return "the label and the markup together"
    return None


def name_score(page: Page, node: Node, thing: Noun, *, alone: bool = False) -> int | None:
    """`alone` says that no other element on the page could serve the step."""
    if not thing.name:
        return SCORES["no name"]
    labels = [(label, cost) for label, cost in names(node) if label] or [("", 0)]
    scores = [SCORES[how] + cost for label, cost in labels if (how := _match(page, node, label, thing))]
    if alone and not thing.name.has_name and len(thing.name) < 4 and not set(thing.name.words) & v.QUALIFIERS:
        shared = senses(terms(thing.name.text)) & (_hints(node) | senses(terms(node.name)))
        scores += [SCORES["the only field, and a word in common"]] if shared and thing.kind else []
    return max(scores, default=None)


def other_score(page: Page, node: Node, thing: Noun, use: Use) -> int | None:
    """What the kind and the circumstances of an element add, or None if they rule it out."""
    exact, near = KINDS.get(thing.kind or "", (lambda _: True, lambda _: True))
    if not exact(node) and not (near(node) and (thing.name or thing.kind != "heading")):
        return None
    # A control with words on it is an icon only by those words.
    if (
        thing.kind == "icon"
        and not exact(node)
        and node.text
        and not senses(terms(thing.name.text)) & senses(terms(node.text))
    ):
        return None
    holders = around(node)
    facts = {
        "a kind that is near the one named": not exact(node),
        "a field, when the step clicks": use == "click" and is_field(node) and not thing.kind,
        "plain text, when the step clicks": use in ("click", "any", "upload") and not answers_clicks(node),
        "not a control of its own": use in ("click", "any") and "control" not in node.flags,
        "hidden until hovered": not node.shown and not _takes_files(node),
        "covered by something else": "covered" in node.flags and not is_tick(node),
        "disabled": "disabled" in node.flags,
        "in the navigation": page.in_frame(node),
        "in what has just popped up": "new" not in page.root.flags
        and any({"new", "floating"} <= one.flags for one in holders[1:]),
    }
    return sum(SCORES[fact] for fact, holds in facts.items() if holds)
