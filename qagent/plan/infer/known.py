"""What the config's flows already say about the app."""

import re
from collections import defaultdict
from collections.abc import Iterator

from qagent.config.model import Config
from qagent.core.flow import Flow

_QUOTATION = re.compile(r""""([^"]+)"|(?<!\w)'([^']+)'(?!\w)""")
_DENIAL = re.compile(r"\b(?:not|no|never|gone|hidden|disappears?)\b|n't", re.IGNORECASE)
# The role, the page, the actions since it was opened, and what is expected.
Check = tuple[str | None, str, tuple[str, ...], str]


def _shown(expectation: str) -> list[str]:
    denies = _DENIAL.search(_QUOTATION.sub("", expectation))
    return [] if denies else [first or second for first, second in _QUOTATION.findall(expectation)]


def _expectations(flow: Flow) -> Iterator[Check]:
    role, page = flow.role, f"after {flow.depends_on}" if flow.depends_on else "/"
    actions: tuple[str, ...] = ()
    for step in flow.steps:
        role = step.role or role
        if step.action == "navigate":
            page, actions = step.target or step.to or "", ()
        elif step.action not in ("verify", "wait"):
            actions += (step.action_intent.casefold(),)
        if step.expectation:
            yield role, page, actions, step.expectation


def checks_of(flow: Flow) -> Iterator[Check]:
    """A flow repeats others when they make all of its checks, in whatever words around the quotations."""
    for role, page, actions, expectation in _expectations(flow):
        yield from ((role, page, actions, text.casefold()) for text in _shown(expectation) or [expectation])


def public_texts(config: Config) -> dict[str, list[str]]:
    """By page, the texts that a visitor is expected to see on opening it."""
    texts: dict[str, list[str]] = defaultdict(list)
    for flow in config.flows:
        for role, page, actions, expectation in () if flow.depends_on else _expectations(flow):
            if not role and not actions and page.startswith("/"):
                texts[page] += _shown(expectation)
    return dict(texts)
