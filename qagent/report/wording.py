"""Phrases that every reporter uses."""

import re

from qagent.core.run import Run

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """Without the characters that a terminal would obey, or that XML cannot hold."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def counts(run: Run) -> str:
    numbers = {
        "passed": run.count("passed"),
        "failed": run.count("failed"),
        "could not be tested": run.count("error"),
        "skipped": run.count("skipped"),
    }
    return ", ".join(f"{number} {label}" for label, number in numbers.items() if number) or "no flows ran"
