"""Matches a sentence against a pattern.

A pattern is a row of elements, separated by spaces:
    word|other_words   one of these; `_` joins the words of a phrase
    <class>            one of `vocabulary.CLASSES`
    {slot}             one token or more, kept under that name; `{slot=a|b}` and `{slot=<class>}` restrict it
    #slot              a number, in digits or in words
    IS                 a form of "to be" with its auxiliaries: "should still not be"
    ~                  any auxiliaries, or none: "does not", "can"
An element that ends in `?` may be left out. `IS` and `~` count the negations that they pass over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from qagent.language import vocabulary as v
from qagent.language.words import Phrase, number

# Matching tries every way to fill the slots, so its cost grows quickly with the length.
MOST_TOKENS = 60
_VERB_GROUP = v.COPULAS | v.AUXILIARIES | {"not", "no", "never", "has", "have"}


@dataclass(frozen=True)
class Parse:
    slots: dict[str, Phrase] = field(default_factory=dict)
    negated: bool = False

    def __getitem__(self, name: str) -> Phrase:
        return self.slots[name]

    def get(self, name: str) -> Phrase | None:
        return self.slots.get(name)


@cache
def _choices(element: str) -> list[tuple[str, ...]]:
    phrases = [
        phrase
        for choice in element.split("|")
        for phrase in (v.CLASSES[choice[1:-1]] if choice.startswith("<") else [choice.replace("_", " ")])
    ]
    return sorted((tuple(phrase.split()) for phrase in phrases), key=lambda words: (-len(words), words))


def _verb_group(words: tuple[str, ...], needs_copula: bool) -> Iterator[int]:
    """Only the longest, so that no negation is left over for a slot."""
    size = next((index for index, word in enumerate(words) if word not in _VERB_GROUP), len(words))
    while size and words[size - 1] in ("has", "have", "no", "to"):
        if words[size - 1] == "to" and not needs_copula:
            break
        size -= 1
    if not needs_copula or v.COPULAS.intersection(words[:size]):
        yield size


def _sizes(element: str, words: tuple[str, ...]) -> Iterator[int]:
    """How many of the next words the element can take."""
    if element in ("IS", "~"):
        yield from _verb_group(words, element == "IS")
    elif element.startswith("#"):
        yield from [1] if words and number(words[0]) is not None else []
    elif element.startswith("{") and "=" not in element:
        yield from range(1, len(words) + 1)
    else:
        choices = _choices(element.strip("{}").rpartition("=")[2])
        yield from (len(choice) for choice in choices if words[: len(choice)] == choice)


def _match(elements: list[str], phrase: Phrase, parse: Parse) -> Iterator[Parse]:
    if not elements:
        yield from [] if phrase else [parse]
        return
    element = elements[0].removesuffix("?")
    for size in _sizes(element, phrase.words):
        taken, further = phrase[:size], parse
        if element in ("IS", "~"):
            negations = sum(word in v.NEGATORS for word in taken.words)
            further = replace(parse, negated=parse.negated != bool(negations % 2))
        elif element[0] in "{#":
            # "Save is not shown" must not leave "Save is not" in a slot.
            if elements[1:2] in (["IS"], ["~"]) and size > 1 and taken.words[-1] in _VERB_GROUP:
                continue
            if (
                "=" not in element
                and size == 1
                and taken.words[0] in v.ARTICLES
                and not phrase.is_name(taken.tokens[0])
            ):
                continue
            further = replace(parse, slots=parse.slots | {element.strip("{}#").partition("=")[0]: taken})
        yield from _match(elements[1:], phrase[size:], further)
    if elements[0].endswith("?"):
        yield from _match(elements[1:], phrase, parse)


def parses(pattern: str, phrase: Phrase) -> Iterator[Parse]:
    """Every way in which the whole phrase fits the pattern, shortest first slot first."""
    if len(phrase) <= MOST_TOKENS:
        yield from _match(pattern.split(), phrase, Parse())


def parse(pattern: str, phrase: Phrase) -> Parse | None:
    return next(parses(pattern, phrase), None)
