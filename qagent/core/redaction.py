"""The one place where secrets are taken out of text."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from html.entities import codepoint2name
from typing import NamedTuple
from unicodedata import category, normalize
from urllib.parse import quote

from qagent.core.files import SHARED

# Below this length a secret is likely to be an ordinary word or number too, so it is replaced only where it stands
# alone, and never in a locator.
DISTINCTIVE_LENGTH = 8
_PLAIN = re.compile(r"[A-Za-z0-9]+")
_FOLDED = SHARED["secrets"]["folded"]
_MOST_WORDS_QUOTED = 60


def _base64_cores(secret: bytes) -> Iterator[str]:
    """The characters that the secret alone decides, at each of its three alignments in a longer encoded text."""
    for offset, skip in ((0, 0), (1, 2), (2, 3)):
        encoded = base64.b64encode(b"\0" * offset + secret).decode()
        core = encoded[skip : (offset + len(secret)) * 4 // 3]
        yield from (core, core.replace("+", "-").replace("/", "_"), quote(core, safe=""))


def _escapes(char: str) -> Iterator[str]:
    # A byte is one of UTF-8, or of Latin-1 where the character has one.
    for encoded in (char.encode(errors="surrogatepass"), *([bytes([ord(char)])] if 127 < ord(char) < 256 else [])):
        yield "".join(f"%(?:25)?{byte:02x}" for byte in encoded)
        yield "".join(rf"\\*+(?<=\\)(?:x{byte:02x}|{byte:03o})" for byte in encoded)
    units = char.encode("utf-16-be", errors="surrogatepass").hex(" ", 2).split()
    yield "".join(rf"\\*+(?<=\\)u{unit}" for unit in units)
    yield rf"(?<=\\)u{ord(char):08x}"
    names = [*filter(None, [codepoint2name.get(ord(char))]), *(["apos"] if char == "'" else [])]
    yield f"&(?:amp;)?(?:{'|'.join([f'#0*{ord(char)}', f'#x0*{ord(char):x}', *names])});"
    yield from (r"\+", "%2b") if char == " " else ()
    yield from [rf"(?<=\\){json.dumps(char)[2]}"] if char in "\b\f\n\r\t" else ()


def _look_alikes(char: str) -> set[str]:
    """What the page code, or an app that reads UTF-8 as Latin-1, makes of it."""
    misread = char.encode(errors="replace").decode("latin-1")
    group = next((one for one in _FOLDED if char in one), "")
    return {char, misread, *group, *(normalize(form, one) for form in ("NFKC", "NFD") for one in (char, misread))}


@cache
def _any_spelling(char: str) -> str:
    """Encoders disagree on which characters they escape, so each character may be escaped or not."""
    if _PLAIN.fullmatch(char):
        return char
    escapes = "|".join(_escapes(char))
    # Each layer of quoting doubles the backslashes, and a selector in a trace has four.
    if char == "\\":
        return rf"(?:\\{{1,32}}|(?i:{escapes}))"
    plain = r"\s" if char.isspace() else "|".join(map(re.escape, sorted(_look_alikes(char), key=len, reverse=True)))
    return rf"(?:\\{{0,31}}+(?:(?i:{escapes})|{plain})){'?' * (category(char) == 'Cf')}"


def _spelled(piece: str) -> str:
    """A run of spaces may have been folded."""
    if piece.isspace():
        return f"(?:{'|'.join(map(_any_spelling, sorted({' ', *piece})))})++"
    return "".join(map(_any_spelling, piece))


def _cut_short(pieces: list[str]) -> str:
    """Its first words, where a long text was cut between two."""
    pattern = ""
    for at in reversed(range(1, min(len(pieces), 2 * _MOST_WORDS_QUOTED) - 1, 2)):
        pattern = f"(?:{_spelled(pieces[at])}{_spelled(pieces[at + 1])}{pattern})?"
    return rf"{_spelled(pieces[0])}{pattern}(?=\s?…)"


class _Form(NamedTuple):
    # What every match holds. Looking for it first keeps a long run, with many sessions' cookies, quick.
    clue: str
    length: int
    pattern: str
    name: str


def _forms(secret: str, name: str) -> Iterator[_Form]:
    def form(text: str, clue: str, pattern: str) -> _Form:
        return _Form(clue, len(text), pattern if len(text) >= DISTINCTIVE_LENGTH else rf"(?<!\w){pattern}(?!\w)", name)

    def clue_in(text: str) -> str:
        # A letter before a combining mark may have been composed with it.
        return max(_PLAIN.findall(normalize("NFC", text)), key=len, default="")

    pieces = re.split(r"(\s+)", normalize("NFC", secret).strip())
    yield form(secret, clue_in(secret), "".join(map(_spelled, pieces)))
    if len(pieces) > 1 and len(secret) >= DISTINCTIVE_LENGTH:
        yield _Form(clue_in(pieces[0]), 0, _cut_short(pieces), name)
    # A message may quote one line of a key that has many.
    lines = [line.strip() for line in secret.strip().splitlines()]
    long_lines = (line for line in lines if len(lines) > 1 and len(line) >= 2 * DISTINCTIVE_LENGTH)
    yield from (form(line, clue_in(line), "".join(map(_spelled, re.split(r"(\s+)", line)))) for line in long_lines)
    raw = secret.encode(errors="replace")
    encoded = {base64.b64encode(raw).decode(), *(_base64_cores(raw) if len(secret) >= DISTINCTIVE_LENGTH else ())}
    yield from (form(one, one, re.escape(one)) for one in encoded)


class Redactor:
    """Replaces each secret, also escaped, folded, cut short or in base64, with the placeholder that names it."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.secrets: dict[str, str] = {}
        self._forms: list[_Form] = []
        self.add(secrets)

    def add(self, secrets: Mapping[str, str]) -> None:
        for secret, name in secrets.items():
            if secret.strip() and secret not in self.secrets:
                self.secrets[secret] = name
                self._forms += _forms(secret, name)

    def _matches(self, text: str, shortest: int) -> Iterator[tuple[re.Match[str], str]]:
        if forms := sorted((form for form in self._forms if form.clue in text), key=lambda form: -form.length):
            for match in re.finditer("|".join(f"({form.pattern})" for form in forms), text):
                if len(match[0]) >= shortest:
                    yield match, forms[(match.lastindex or 1) - 1].name

    def _replace(self, text: str, shortest: int) -> str:
        pieces, position = [], 0
        for match, name in self._matches(text, shortest):
            pieces += [text[position : match.start()], f"[{name}]"]
            position = match.end()
        return "".join(pieces) + text[position:]

    def text(self, text: str) -> str:
        return self._replace(text, 0)

    def distinctive(self, text: str) -> str:
        """For text that locators are made from, where a short secret is more likely an ordinary word."""
        return self._replace(text, DISTINCTIVE_LENGTH)

    def found_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(match[0] for match, _ in self._matches(text, DISTINCTIVE_LENGTH)))

    def data(self, content: bytes) -> bytes:
        try:
            return self.text(content.decode()).encode()
        except UnicodeDecodeError:
            # In an image or a font, a short secret is there by chance.
            return self.distinctive(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
