"""Sentences as tokens, and what it means for two wordings to say the same."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import snowballstemmer

from qagent.core.flow import SLASHED
from qagent.core.whole_words import stands_whole
from qagent.language import vocabulary as v

_TOKEN = re.compile(
    r"""(?<!\w)(?: "(?P<a>.*?)" | '(?P<b>.*?)' | `(?P<c>.*?)` | [“„](?P<d>.*?)[”“] | [‘‚](?P<e>.*?)[’‘] )(?!\w)
      | (?<=match\ |tches\ )(?P<h>"""
    + SLASHED
    + r""")(?=[.!]?$|[\s,;])
      | «\s*(?P<f>.*?)\s*» | 「(?P<g>.*?)」
      | (?: \$\{[^}]*\} | \{\{[^}]*\}\} | [^\s,;] | ,(?=\d) )+
      | [,;]""",
    re.VERBOSE | re.DOTALL,
)
_TERM = re.compile(r"\$\{[^}]*\}|\{\{[^}]*\}\}|\d+(?:[.,]\d+)*(?!\w)|[^\W_]+")
_CONTRACTION = re.compile(r"(\w+?)n['’]t|(can)not", re.IGNORECASE)
_LOOKALIKES = str.maketrans(dict.fromkeys('‘’‚“”„«»"', "'") | dict.fromkeys("‐‑‒–—−", "-"))
_STEMMER = snowballstemmer.stemmer("english")


class Token(NamedTuple):
    # In lower case. A quotation has none, so that no word of the grammar matches inside it.
    word: str
    text: str
    start: int
    end: int
    quoted: bool = False


@dataclass(frozen=True)
class Phrase:
    source: str
    tokens: tuple[Token, ...]

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, where: slice) -> "Phrase":
        return Phrase(self.source, self.tokens[where])

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(token.word for token in self.tokens)

    @property
    def quoted(self) -> bool:
        """Whether it is one quotation and nothing else."""
        return len(self) == 1 and self.tokens[0].quoted

    @property
    def quotations(self) -> list[str]:
        return [token.text for token in self.tokens if token.quoted]

    @property
    def text(self) -> str:
        if self.quoted or not self.tokens:
            return "".join(self.quotations)
        return self.written

    @property
    def written(self) -> str:
        """With its quotation marks."""
        return self.source[self.tokens[0].start : self.tokens[-1].end]

    def after(self, leading: Container[str]) -> "Phrase":
        """Without these words at its start."""
        return self[1:].after(leading) if self.tokens and self.words[0] in leading else self

    def before(self, trailing: Container[str]) -> "Phrase":
        return self[:-1].before(trailing) if self.tokens and self.words[-1] in trailing else self

    def cuts(self, at: Container[str]) -> "Iterator[tuple[Phrase, str, Phrase]]":
        """Each way to cut it in two at one of these words."""
        for index, word in enumerate(self.words[1:-1], 1):
            if word in at:
                yield self[:index], word, self[index + 1 :]

    def split(self, at: Container[str]) -> "list[Phrase]":
        edges = [-1, *(index for index, word in enumerate(self.words) if word in at), len(self)]
        return [self[left + 1 : right] for left, right in pairwise(edges) if right > left + 1]

    def is_name(self, token: Token) -> bool:
        """Whether a token can only be the page's own word: quoted, with a digit or a symbol, or a capital midway."""
        if token.quoted or re.search(r"[\d{@_/#]|\w\.\w", token.text):
            return True
        opens_sentence = not self.source[: token.start].strip()
        return token.text != "I" and any(char.isupper() for char in token.text[1 if opens_sentence else 0 :])

    @property
    def has_name(self) -> bool:
        return any(map(self.is_name, self.tokens))


def read(sentence: str) -> Phrase:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(sentence):
        start, end = match.span()
        if match.lastgroup:
            tokens.append(Token("", match[match.lastgroup], start, end, quoted=True))
            continue
        text = match[0].rstrip(".!") if not sentence[end:].strip() else match[0]
        if contraction := _CONTRACTION.fullmatch(text):
            verb = (contraction[1] or contraction[2]).lower()
            tokens += [
                Token({"ca": "can", "wo": "will"}.get(verb, verb), "", start, start),
                Token("not", text, start, end),
            ]
        elif text:
            tokens.append(Token(text.lower().replace("’", "'"), text, start, start + len(text)))
    return Phrase(sentence, tuple(tokens))


def within_a_sentence(words: str) -> Phrase:
    """Read words whose first capital marks a name, and not the start of a sentence."""
    return read(f"so {words}")[1:]


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).casefold().split())


def bare(text: str) -> str:
    """Without the marks around a label, such as a colon or the star of a required field."""
    return re.sub(r"^[^\w{$@#]+|[^\w})%]+$", "", fold(text))


def has_words(text: str, wanted: str) -> bool:
    """Whole words, as in `runtime/page/model/text.js`, which alone gives verdicts."""
    text, words = fold(text), fold(wanted)
    if words.endswith("}"):
        # A placeholder will be filled in with a word, so it ends as one does.
        text, words = text.replace("}", "}_"), words.replace("}", "}_")
    return stands_whole(text, words, "prose")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    american = re.sub(r"(?<=\w{3})is(?=e[ds]?$|ing$|ations?$)", "iz", word)
    return str(_STEMMER.stemWord(v.IRREGULAR.get(word, american)))


@lru_cache(maxsize=50_000)
def terms(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning. "Sign in" is one term, since "in" alone carries none."""
    spelt_out = fold(text).replace("n't", " not").replace("no-one", "nobody")
    words = [word for word in _TERM.findall(spelt_out) if word not in v.PRONOUNS]
    found: list[str] = []
    for previous, word in zip(["", *words], words, strict=False):
        if found and (joined := _COMPOUNDS.get((stem(previous), word))):
            found[-1] = joined
        elif word not in v.STOP_WORDS:
            found.append(stem(word))
    return tuple(found)


def markup_terms(markup: str) -> tuple[str, ...]:
    return terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", markup))


def senses(stems: Iterable[str]) -> frozenset[str]:
    """With each synonym replaced by the first of its group."""
    return frozenset(_SENSES.get(one, one) for one in stems)


def number(word: str) -> int | None:
    digits = word.replace(",", "")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else v.NUMBERS.get(word)


def ordinal(word: str) -> int | None:
    """As an index: the first is 0, and the last is -1."""
    numbered = re.fullmatch(r"([1-9]\d{0,5})(st|nd|rd|th)", word)
    return int(numbered[1]) - 1 if numbered else v.ORDINALS.get(word)


_COMPOUNDS = {(stem(first), second): stem(first + second) for first, second in map(str.split, v.COMPOUNDS)}
_SENSES = {stem(word): stem(group.split()[0]) for group in v.SYNONYMS for word in group.split()}
