"""Chooses the text that shows an absence was judged on the right page."""

from collections.abc import Sequence

from qagent.browser.candidates import ITEM_ROLES, Wording
from qagent.core.snapshot import Node, Snapshot
from qagent.language.words import has_words

_PASSING = frozenset({"message", "spinner", "dialog"})
_SHARED_BY_PAGES = ("navigation", "banner", "contentinfo", "complementary")


def choose_anchor(snapshot: Snapshot, containers: Sequence[Node], wording: Wording) -> str:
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
        run = next(" ".join(piece.split()) for piece in node.content if isinstance(piece, str) and piece.strip())
        if (steady := wording.steady(run)) and len(steady[0]) > 1:
            return steady[0]
    return written[0].lines[0] if written else ""
