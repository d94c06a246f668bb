"""Chooses what shows that an absence was judged on the right page."""

import re
from collections.abc import Sequence
from itertools import islice

from qagent.browser.candidates import ITEM_ROLES, Wording
from qagent.core.checks import KnownPage
from qagent.core.snapshot import Node, Snapshot
from qagent.language.words import has_words

_PASSING = frozenset({"message", "spinner", "dialog"})
_SHARED_BY_PAGES = ("navigation", "banner", "contentinfo", "complementary")
_MOST_SIGNS = 3


def _run_of(node: Node) -> str:
    return next(" ".join(piece.split()) for piece in node.content if isinstance(piece, str) and piece.strip())


def _known_page(
    snapshot: Snapshot, earlier: Sequence[Snapshot], anchor: Node, others: Sequence[Node], wording: Wording
) -> KnownPage:
    """Only what stands under the anchor, and was on no other page of the walk, is this page's own."""
    path = re.sub(r"\?[^#]*", "", snapshot.url)
    elsewhere = [one.root.text for one in earlier if re.sub(r"\?[^#]*", "", one.url) != path]

    def is_own(node: Node) -> bool:
        around = [node, *node.ancestors()]
        passes = any(one.flags & _PASSING or one.role in (*_SHARED_BY_PAGES, *ITEM_ROLES) for one in around)
        return node.ref > anchor.ref and not passes and not snapshot.record_around(node)

    runs = (_run_of(node) for node in others if is_own(node))
    steady = (run for run in runs if len(run) > 1 and wording.steady(run) == (run, False))
    texts = islice((run for run in steady if not any(has_words(text, run) for text in elsewhere)), _MOST_SIGNS)
    looks = [one.look for one in snapshot.collections if one.look and not one.aside and one.container.ref > anchor.ref]
    return KnownPage(re.sub(r"[^/#]*\d[^/#]*", "*", path), tuple(dict.fromkeys(texts)), tuple(looks[:1]))


def choose_anchor(
    snapshot: Snapshot, earlier: Sequence[Snapshot], containers: Sequence[Node], wording: Wording
) -> tuple[str, KnownPage]:
    """A heading where there is one, never from the container that may vanish, a list's rows or a passing message."""

    def rank(node: Node) -> tuple[bool, ...]:
        around = [node, *node.ancestors()]
        heading = next((one for one in around if one.role == "heading"), None)
        # With no heading, words that the page's title has too, such as the last breadcrumb, are likely its name.
        titled = has_words(snapshot.title, node.own_text)
        return (
            any(one in containers for one in around),
            any(one.flags & _PASSING or (one.role in ITEM_ROLES and not titled) for one in around),
            heading is None,
            heading is None and not titled,
            any(one.role in _SHARED_BY_PAGES for one in around),
            bool(heading and heading.attributes.get("level") != "1"),
            any("control" in one.flags for one in around),
        )

    written = sorted((node for node in snapshot.nodes if node.shown and node.own_text), key=rank)
    for node in written:
        if (steady := wording.steady(_run_of(node))) and len(steady[0]) > 1:
            known = _known_page(snapshot, earlier, node, written, wording)
            return steady[0], known if known.texts or known.looks else KnownPage()
    return written[0].lines[0] if written else "", KnownPage()
