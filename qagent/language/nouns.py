"""Takes a noun phrase apart: "the second Remove button" has an ordinal, a name and a kind."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from qagent.language import vocabulary as v
from qagent.language.words import Phrase, ordinal, stem, terms

_ITEM_STEMS = frozenset(map(stem, v.ITEM_NOUNS))
_INTRODUCERS = v.CLASSES["called"] | {"saying"}


@dataclass(frozen=True)
class Noun:
    name: Phrase
    kind: str | None = None
    # The words that gave the kind, which may also be part of the label: "Upload file".
    kind_word: str = ""
    nth: int | None = None


def nouns(phrase: Phrase, kinds: Mapping[str, str]) -> Iterator[Noun]:
    """Every reading, the one that takes the most words as grammar first."""
    phrase = phrase.after(v.ARTICLES)
    nth = ordinal(phrase.words[0]) if len(phrase) > 1 else None
    rest = phrase[0 if nth is None else 1 :].after(v.FILLERS)
    for size in (3, 2, 1):
        for kind, name in ((rest[-size:], rest[:-size]), (rest[:size], rest[size:])):
            # "The link to Help" is for the readings that cut a phrase at its preposition.
            goes_on = (
                name.words[:1] and name.words[0] in v.STOP_WORDS - v.ARTICLES and kind.tokens[:1] == rest.tokens[:1]
            )
            if len(kind) == size and not goes_on and (words := " ".join(kind.words)) in kinds:
                yield Noun(name.after(_INTRODUCERS), kinds[words], words, nth)
    yield Noun(rest, nth=nth)
    if len(rest) < len(phrase):
        yield Noun(phrase)


def noun(phrase: Phrase, kinds: Mapping[str, str]) -> Noun:
    return next(nouns(phrase, kinds))


def own_terms(phrase: Phrase) -> list[str]:
    """Those of a noun for items that say which items: "todo" in "todo items"."""
    return [term for term in terms(phrase.text) if term not in _ITEM_STEMS]
