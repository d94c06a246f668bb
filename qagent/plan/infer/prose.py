"""Sentences of a changelog that say outright which page shows which text."""

import re
from collections.abc import Iterator

from qagent.config.model import Config
from qagent.core.changes import Changes
from qagent.plan.infer.diff import Sighting
from qagent.plan.infer.known import public_texts
from qagent.plan.infer.markup import is_quotable

_QUOTATION = re.compile(r""""([^"]+)"|“([^”]+)”|(?<!\w)'([^']+)'(?!\w)""")
_PAGE = re.compile(
    r"(?<![\w/:.])/(?!/)(?:[\w./-]*[\w/])?(?![\w/:<{?*\[-])|\b(?:home ?|front |start )page\b", re.IGNORECASE
)
# Any other word could be a condition or a denial, so a sentence that has one is left to a model.
_SHOWING = frozenset(
    [
        "show",
        "shows",
        "showing",
        "shown",
        "display",
        "displays",
        "displaying",
        "say",
        "says",
        "saying",
        "read",
        "reads",
        "heading",
        "headline",
        "text",
        "link",
    ]
)
_WORDS = _SHOWING | frozenset(
    [
        "a",
        "an",
        "the",
        "new",
        "now",
        "again",
        "add",
        "adds",
        "added",
        "fix",
        "fixes",
        "fixed",
        "feat",
        "feature",
        "page",
        "at",
        "on",
        "to",
        "with",
        "that",
        "which",
        "it",
        "is",
        "has",
        "and",
    ]
)
_LONGEST_SENTENCE = 300


def _newest_part(text: str) -> str:
    """What an older release added may be gone by now."""
    releases = list(re.finditer(r"(?im)^(?:#+ *)?\[?(?:(?:v|version |release )?\d+[.-]\d+|unreleased)", text))
    return text[: releases[1].start()] if len(releases) > 1 else text


def _claim(sentence: str) -> tuple[str, str] | None:
    quoted = ["".join(groups) for groups in _QUOTATION.findall(sentence)]
    rest = _QUOTATION.sub(" ", sentence)
    pages = _PAGE.findall(rest)
    # The word before "page" is its name, unless it says whom the page is for.
    rest = re.sub(
        r"\b(?!admin|account|private|member|staff|user|error|old)\w+ page\b", " ", _PAGE.sub(" , ", rest).lower()
    )
    words = set(re.findall(r"\w+", rest))
    if len(quoted) != 1 or len(pages) != 1 or not words <= _WORDS or not words & _SHOWING or not is_quotable(quoted[0]):
        return None
    # 'A "Help" link to /help' and '/help shows "Help"' name different pages.
    if "link" in words and re.search(r"\bto /", sentence):
        return None
    # 'Fixed /cart showing "NaN"' quotes the bug.
    if re.search(r"(?i)\bfix(?:e[sd])?\b", rest) and not words & {"now", "again"}:
        return None
    return pages[0] if pages[0].startswith("/") else "/", quoted[0]


def sightings_in_prose(config: Config, changes: Changes) -> Iterator[Sighting]:
    for text in changes.texts:
        for sentence in re.split(r"""\n|(?<=[.;])\s+(?=[A-Z/])""", _newest_part(text)):
            claim = _claim(sentence) if len(sentence) <= _LONGEST_SENTENCE else None
            if claim and (not config.auth or public_texts(config).get(claim[0])):
                yield Sighting(sentence.strip(" -*."), "the changelog", *claim)
