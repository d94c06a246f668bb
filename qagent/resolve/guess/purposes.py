"""Finds a control by what it does, where its label says that in fewer or other words."""

from collections.abc import Iterable

from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import Phrase, has_words, senses, terms
from qagent.resolve.page import Page
from qagent.resolve.scoring import context_of, names

Senses = frozenset[str]


def _senses(text: str) -> Senses:
    return senses(terms(text))


_COMMITS, *_OTHER_DEEDS = map(_senses, v.ALIKE_VERBS)
_IDLE = _senses(" ".join(v.IDLE_VERBS))
_BACKING_OUT = _senses("cancel close back keep") | _senses(" ".join(v.NEGATORS))
_GRAVE = _senses(" ".join(v.CHANGES_MEANING) + " delete logout discard clear")


def _verbs(purpose: Phrase) -> Senses:
    return _senses(" ".join(part.words[0] for part in purpose.split({"and", "then"})))


def _shared(page: Page, node: Node, label: str, purpose: Phrase) -> Senses:
    """The words of the purpose that the control accounts for. None at all if it may be for something else."""
    ours, theirs, verbs = _senses(purpose.text) - {"and"}, _senses(label) - {"and"}, _verbs(purpose)
    deeds = [group for group in (_COMMITS, *_OTHER_DEEDS) if group & verbs]
    submits = _COMMITS in deeds and "submits" in node.flags
    done = [group for group in deeds if group & theirs or (submits and group is _COMMITS)]
    shared = (ours & theirs).union(*(group & verbs for group in done))
    unsaid = theirs.difference(ours, *done) - _senses("go")
    named = all(has_words(label, token.text) for token in purpose.tokens if purpose.is_name(token))
    does_more = unsaid & _GRAVE or (unsaid and has_words(label, "and"))
    if not named or verbs - shared - _IDLE or does_more or len(label) > 120:
        return frozenset()
    # "Delete group" is not for deleting the user. But a form's button is for sending that form, whatever it is called.
    apart = unsaid and ours - shared - _IDLE - context_of(page, node) and not (submits and theirs & (ours | _COMMITS))
    return frozenset() if apart else shared


def serving(page: Page, candidates: Iterable[Node], purpose: Phrase) -> list[Node]:
    """For "applies the filter": the controls that account for all that any other does. It starts with its verb."""
    if set(purpose.words) & v.QUALIFIERS or not _verbs(purpose):
        return []
    if page.front is not page.root and parse("confirms|confirm|confirming it|this|that?", purpose):
        buttons = [node for node in candidates if node.role == "button" and any(map(str.isalpha, node.text))]
        return [node for node in buttons if not _senses(node.name) & _BACKING_OUT]
    shares = {
        node: max((_shared(page, node, label, purpose) for label, _ in names(node)), key=len) for node in candidates
    }
    everything = frozenset().union(*shares.values())
    return [node for node, shared in shares.items() if shared == everything] if everything - _IDLE else []
