"""Notices, from snapshots that were taken anyway, a flow that would pass if its actions did nothing."""

from collections.abc import Iterable

from qagent.core import moves as m
from qagent.core.snapshot import Snapshot
from qagent.language.words import has_words


def _held(check: m.BaseCheck, before: Snapshot) -> bool:
    """False wherever the snapshot cannot tell."""
    if isinstance(check, m.Shows) and (check.negated or not (check.target or check.among)):
        return has_words(before.root.text, check.text) != check.negated
    if isinstance(check, m.Message) and not check.words:
        return bool(before.flagged(check.tone or "message")) != check.negated
    return (
        isinstance(check, m.Address)
        and has_words(before.url if check.part == "url" else before.title, check.text) != check.negated
    )


def all_held(moves: Iterable[m.Move], before: Snapshot) -> bool:
    checks = [move for move in moves if isinstance(move, m.BaseCheck) and not isinstance(move, m.SignedIn)]
    return bool(checks) and all(_held(check, before) for check in checks)
