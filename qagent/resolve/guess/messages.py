"""Expectations about what a page says: its messages, and sentences that report its words."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.checks import SOME
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import Phrase, bare, fold, has_words, number, senses, terms
from qagent.resolve.guess.claims import Area, Claim, at_least, claim
from qagent.resolve.page import Page, around, in_message, innermost

_DENIALS = senses(terms(" ".join(v.NEGATORS) + " failed failure"))
_GOOD_NEWS = senses(terms("success saved created added updated deleted sent submitted published uploaded"))
_DIRECTIONS = "to|from|by"
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?]) ")
_NUMBER = re.compile(r"\d[\d,.]*")


def message_kind(phrase: Phrase) -> tuple[m.Tone | None, Phrase] | None:
    """For "the welcome message" or "an error toast": its tone, and the words that say which message it is."""
    phrase = phrase.after(v.ARTICLES | {"any"})
    rest, found, tone = phrase, False, None
    while rest and (
        (word := rest.words[-1].removesuffix("s")) in v.MESSAGE_NOUNS or (found and rest.words[-1] in v.TONES)
    ):
        tone, found, rest = v.TONES.get(word) or v.TONES.get(rest.words[-1]) or tone, True, rest[:-1]
    return (tone, rest) if found else None


def quoted_message(page: Page, tone: m.Tone | None, text: str, *, negated: bool = False) -> Claim:
    """A message with these words. An app may draw one as plain text, and then the words alone are checked."""
    places = page.showing(text)
    if negated or not any(map(in_message, places)):
        return claim(m.Shows(text, negated=negated))
    toneless = all(
        one.flags & {"neutral", "warning"} for node in places for one in around(node) if "message" in one.flags
    )
    return claim(m.Message(None if toneless else tone, (text,)))


def message_shown(page: Page, tone: m.Tone | None, which: Phrase, *, negated: bool) -> Claim:
    if which.quoted:
        return quoted_message(page, tone, which.text, negated=negated)
    if which and (negated or len(which) > 2 or set(which.words) & v.QUALIFIERS):
        raise Declined(f'"{which.text}" does not say what the message is')
    if which:
        # The name of a message is a word in it, unless that word only stands on a control.
        said = [node for node in page.showing(which.text) if not any("control" in one.flags for one in around(node))]
        if not said or (tone and not any(map(in_message, said))):
            raise Declined(f'no message on the page has the words "{which.text}"', page_may_help=True)
        check = m.Message(tone, (which.text,)) if in_message(said[0]) else m.Shows(which.text, "stated")
        return claim(check)
    unmarked = [
        node for node in innermost(page.snapshot.flagged("message")) if "neutral" in node.flags and "new" in node.flags
    ]
    if tone and not negated and unmarked and not page.snapshot.flagged(tone):
        raise Declined(f'the page does not mark "{unmarked[0].text[:80]}" as a {tone}', page_may_help=True)
    return claim(m.Message(tone, negated=negated))


class Report:
    """Reported speech, such as "the group was added": its names, its numbers, its other words and its negation."""

    def __init__(self, content: Phrase) -> None:
        self.names: list[str] = []
        self.numbers: list[str] = []
        plain: list[str] = []
        self._directions = re.findall(rf"\b({_DIRECTIONS}) (\S+)", fold(content.text))
        for index, token in enumerate(content.tokens):
            if (value := number(token.word)) is not None:
                self.numbers.append(token.text if token.text[0].isdigit() else str(value))
            elif not content.is_name(token):
                plain.append(token.word)
            elif index and self.names and not token.quoted and self.names[-1].endswith(content.tokens[index - 1].text):
                self.names[-1] += f" {token.text}"
            else:
                self.names.append(token.text)
        wanted = senses(terms(" ".join(plain)))
        self.denies = bool(wanted & _DENIALS)
        self.wanted = wanted - _DENIALS

    def _has_names(self, text: str) -> bool:
        positions = [fold(text).find(fold(name)) for name in self.names]
        # "Moved from Done" does not say "moved to Done".
        theirs = {word: way for way, word in re.findall(rf"\b({_DIRECTIONS}) \W?(\w+)", fold(text))}
        if any(theirs.get(bare(word), way) != way for way, word in self._directions):
            return False
        return all(has_words(text, name) for name in self.names) and positions == sorted(positions)

    def words_in(self, text: str) -> tuple[str, ...] | None:
        """The page's own word for each of ours."""
        words = re.findall(r"\w+(?: (?:in|out|up)\b)?", text)
        words = [
            word if len(terms(word)) and terms(word) != terms(word.split()[0]) else word.split()[0] for word in words
        ]
        found = {sense: word for word in reversed(words) for sense in senses(terms(word)) & self.wanted}
        if len(found) < len(self.wanted) or not self._has_names(text):
            return None
        words = [*self.names, *sorted(set(found.values()), key=text.find)]
        places = [(at, at + len(word)) for word in words if (at := text.lower().find(word.lower())) >= 0]
        run = text[min(places)[0] : max(end for _, end in places)] if len(places) == len(words) else ""
        # The words are held together, so that no other sentence can be made of them, unless what parts them may vary.
        between = re.sub("|".join(map(re.escape, words)), "", run, flags=re.IGNORECASE)
        return (run,) if has_words(text, run) and re.fullmatch(r"[^\W\d]*( [^\W\d]*)*", between) else tuple(words)

    def span_in(self, line: str) -> str | None:
        """The shortest run of the line that has our words, with our numbers in the place of its own."""
        words = line.split()
        if len(words) > 40 or self.denies != bool(senses(terms(line)) & _DENIALS):
            return None
        for size in range(1, min(len(words), len(self.wanted) + len(self.numbers) + 8) + 1):
            for start in range(len(words) - size + 1):
                run = words[start : start + size]
                places = [index for index, word in enumerate(run) if _NUMBER.fullmatch(word.strip("().:"))]
                places = [index for index in places if not any(has_words(name, run[index]) for name in self.names)]
                theirs = senses(terms(" ".join(run)))
                whole = (
                    self.wanted <= theirs and self._has_names(" ".join(run)) and self.denies == bool(theirs & _DENIALS)
                )
                is_a_share = start and re.match(r".*\d of \d", " ".join(words[max(0, start - 2) : start + 2]))
                if whole and not is_a_share and len(places) == len(self.numbers):
                    for index, ours in zip(places, self.numbers, strict=True):
                        run[index] = _NUMBER.sub(ours, run[index].rstrip(".:"))
                    return " ".join(run).strip("().,:!")
        return None

    def spans_in(self, lines: Iterable[str]) -> list[str]:
        sentences = (sentence for line in lines for sentence in _SENTENCE_END.split(line))
        return list(dict.fromkeys(filter(None, map(self.span_in, sentences))))


def reported(page: Page, place: Area, content: Phrase, *, in_messages: bool, tone: m.Tone | None = None) -> Claim:
    """Bind reported speech to the words that the page really uses. Every word of the report must have one there."""
    report = Report(content)
    reason = Declined(f'the page does not plainly say "{content.text}"', page_may_help=True)
    if not (report.wanted or report.names) or (set(content.words) & v.QUALIFIERS) - v.NEGATORS - {"again"}:
        raise reason
    messages = [
        node for node in innermost(page.snapshot.flagged("message")) if any(one.contains(node) for one in place.nodes)
    ]
    for message in [] if report.numbers else messages:
        sentences = _SENTENCE_END.split(" ".join(message.lines))
        if words := next(filter(None, map(report.words_in, sentences)), None):
            toned = None if "neutral" in message.flags else tone
            check = m.Message(toned, words, report.denies, target=None if place.many else place.target)
            return claim(check)
    lines = [line for node in (messages if in_messages else place.nodes) for line in node.lines]
    # The heading "New Order" does not say that an order was created.
    titles = {node.text for node in page.headings}
    spans = report.spans_in(lines) or (
        [] if messages else report.spans_in(line for node in place.nodes for line in node.lines if line not in titles)
    )
    if len(spans) == 1 and spans[0][0].isdigit() and any(node.text.startswith(spans[0]) for node in messages):
        return claim(m.Assert(m.Subject("message"), (m.Test("starts", spans[0]),), SOME))
    if len(spans) == 1:
        return claim(place.shows(spans[0], "stated"))
    if report.wanted & _GOOD_NEWS and not report.denies and any("error" in node.flags for node in messages):
        return Claim((replace(m.Message("error"), negated=True),), unplaced=reason)
    for name in report.names:
        if not page.showing(name):
            return at_least(page, name, reason)
    if in_messages and not messages:
        return Claim((m.Message(),), unplaced=reason)
    raise reason


def message_with_text(phrase: Phrase) -> tuple[m.Tone | None, Phrase] | None:
    """For 'the error "Too short"' or "a message saying that it was saved": the tone and the content."""
    found = parse(
        "{source} saying|that_says|which_says|with_the_text|with_text|containing|reading|with that? {content}", phrase
    )
    source, content = (found["source"], found["content"]) if found else (phrase[:-1], phrase[-1:])
    kind = message_kind(source) if found or content.quoted else None
    return (kind[0], content) if kind and not kind[1] else None
