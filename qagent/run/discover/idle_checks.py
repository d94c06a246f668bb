"""Notices, from snapshots that were taken anyway, a flow that would pass if its actions did nothing."""

from collections.abc import Iterable

from qagent.core import moves as m
from qagent.core.checks import BROWSER_STATE
from qagent.core.snapshot import Snapshot
from qagent.language.words import has_words


def _held(check: m.BaseCheck, before: Snapshot) -> bool:
    """False wherever the snapshot cannot tell."""
    if not isinstance(check, m.Assert) or check.quantifier.kind == "count":
        return False
    if check.subject.kind in BROWSER_STATE or check.of not in ("text", "value"):
        return False
    subject, texts = check.subject, check.values("has", "whole", "is", "ends")
    if subject.kind == "message" and not texts:
        return not subject.fresh and bool(before.flagged(subject.tone or "message")) != check.is_absence
    if subject.kind in ("url", "title") and texts:
        return has_words(before.url if subject.kind == "url" else before.title, texts[0]) != check.negated
    if texts and (check.is_absence or (subject.kind == "page" and not check.target)):
        return has_words(before.root.text, texts[0]) != check.is_absence
    return False


def all_held(moves: Iterable[m.Move], before: Snapshot) -> bool:
    checks = [move for move in moves if isinstance(move, m.BaseCheck) and not isinstance(move, m.SignedIn)]
    return bool(checks) and all(_held(check, before) for check in checks)
