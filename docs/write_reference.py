"""Writes the reference tables of `flows.md` from the grammar. Run it after a change to either: a test compares them."""

import re
from collections.abc import Iterable
from pathlib import Path

from qagent.language import vocabulary
from qagent.resolve.exact.browser_state import SETUP_SENTENCES
from qagent.resolve.exact.checks import PRODUCTIONS
from qagent.resolve.exact.elements import KINDS
from qagent.resolve.exact.sentences import SENTENCES
from qagent.resolve.exact.subjects import NOUNS

MANUAL = Path(__file__).with_name("flows.md")


def _code(texts: Iterable[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)


def _table(head: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join([f"| {' | '.join(head)} |", "|---|---|", *(f"| {left} | {right} |" for left, right in rows)])


def _plainest(pattern: str) -> str:
    """The first of each choice of words, and none of those that may be left out."""
    pattern = re.sub(r"\{\w+=([^}]+)\}", r"\1", pattern)
    words = (part.split("|")[0] for part in pattern.split() if not part.endswith("?"))
    return (
        " ".join(re.sub(r"\{(\w+)\}", lambda slot: slot[1].upper(), word.strip("<>")) for word in words)
        .replace("_", " ")
        .replace(" IS ", " is ")
    )


def tables() -> dict[str, str]:
    forms: dict[str, list[str]] = {}
    for action, pattern in SENTENCES:
        forms.setdefault(action, []).append(_plainest(pattern))
    return {
        "actions": _table(("Action", "As a sentence"), ((f"`{name}`", _code(said)) for name, said in forms.items())),
        "setup": f"These change the browser: {_code(_plainest(pattern) for pattern, _ in SETUP_SENTENCES)}.",
        "kinds": f"The kinds are {_code(KINDS)}.",
        "nouns": f"These can be counted, or said to be there or not, with or without a name: {_code(NOUNS)}.",
        "checks": _table(("Of the subject", "Examples"), ((one.says, _code(one.examples)) for one in PRODUCTIONS)),
        "states": f"The states are {_code(sorted(vocabulary.STATES))}.",
    }


def with_tables(manual: str) -> str:
    for name, table in tables().items():
        before, opening, rest = manual.partition(f"<!-- {name} -->\n")
        manual = f"{before}{opening}{table}\n{rest[rest.index('<!-- end -->') :]}"
    return manual


if __name__ == "__main__":
    MANUAL.write_text(with_tables(MANUAL.read_text("utf-8")), "utf-8")
