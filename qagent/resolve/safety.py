"""What a flow that nobody wrote must never do: log out, delete or pay."""

from urllib.parse import urlsplit

from qagent.core import moves as m
from qagent.core.snapshot import Node, Snapshot
from qagent.language.words import markup_terms, senses, terms
from qagent.resolve.page import around, markup

_DANGERS = {
    "log out": senses(terms("logout")),
    "delete": senses(terms("delete erase purge wipe discard revoke deactivate unsubscribe terminate")),
    "pay": senses(terms("pay payment buy purchase donate subscribe")),
}
_ORDERING = senses(terms("place submit confirm complete"))


def danger_in(words: str) -> str | None:
    found = senses(markup_terms(words))
    if "order" in found and found & _ORDERING:
        return "pay"
    return next((danger for danger, signs in _DANGERS.items() if found & signs), None)


def _words_of(node: Node) -> str:
    control = next((one for one in around(node) if "clickable" in one.flags), node)
    label = control.name or control.text[:80]
    address = urlsplit(control.attributes.get("href", ""))
    return " ".join([label, address.path, address.query, *([] if len(label) > 2 else markup(control))])


def danger_of(move: m.Move, snapshot: Snapshot | None) -> str | None:
    """What the move looks like it would do, if that is one of the three."""
    if isinstance(move, m.Navigate):
        address = urlsplit(move.url)
        return danger_in(f"{address.path} {address.query} {address.fragment}")
    if isinstance(move, m.Select):
        return danger_in(move.option)
    if not snapshot or not isinstance(move, m.Click | m.Press):
        return None
    aimed = [snapshot.nodes[ref] for ref in move.target.hops[-1].refs] if isinstance(move.target, m.Pick) else []
    if isinstance(move, m.Press):
        # Enter in a field presses its form's first button.
        aimed = aimed or snapshot.flagged("focused")
        forms = [one for node in aimed for one in node.ancestors() if one.tag == "form"]
        aimed += [one for form in forms for one in form.descendants() if "submits" in one.flags][:1]
    return next(filter(None, (danger_in(_words_of(node)) for node in aimed)), None)
