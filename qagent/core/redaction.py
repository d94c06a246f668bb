"""The one place where secrets are taken out of text."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

# Below this length a secret is likely to be an ordinary word or number too, so it is replaced only where it stands
# alone, and never in a locator.
DISTINCTIVE_LENGTH = 8
_PLAIN = re.compile(r"[A-Za-z0-9]+")
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


def _base64_cores(secret: bytes) -> Iterator[str]:
    """The characters that the secret alone decides, at each of its three alignments in a longer encoded text."""
    for offset, skip in ((0, 0), (1, 2), (2, 3)):
        encoded = base64.b64encode(b"\0" * offset + secret).decode()
        core = encoded[skip : (offset + len(secret)) * 4 // 3]
        yield from (core, core.replace("+", "-").replace("/", "_"), quote(core, safe=""))


@cache
def _any_spelling(char: str) -> str:
    """Encoders disagree on which characters they escape, so each character may be escaped or not."""
    if _PLAIN.fullmatch(char):
        return char
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in char.encode(errors="surrogatepass"))
    units = char.encode("utf-16-be", errors="surrogatepass").hex(" ", 2).split()
    entities = [f"#0*{ord(char)}", f"#x0*{ord(char):x}", *([_ENTITIES[char]] if char in _ENTITIES else [])]
    escapes = [percent, f"&(?:amp;)?(?:{'|'.join(entities)});", "".join(rf"\\*+(?<=\\)u{unit}" for unit in units)]
    escapes += [r"\+", "%2b"] if char == " " else []
    escapes += [rf"(?<=\\){json.dumps(char)[2]}"] if char in "\b\f\n\r\t" else []
    # Each layer of quoting doubles the backslashes, and a selector in a trace has four.
    if char == "\\":
        return rf"(?:\\{{1,32}}|(?i:{'|'.join(escapes)}))"
    return rf"\\{{0,31}}+(?:(?i:{'|'.join(escapes)})|{re.escape(char)})"


class _Form(NamedTuple):
    # What every match holds. Looking for it first keeps a long run, with many sessions' cookies, quick.
    clue: str
    length: int
    pattern: str
    name: str


def _forms(secret: str, name: str) -> Iterator[_Form]:
    def form(text: str, clue: str, pattern: str) -> _Form:
        return _Form(clue, len(text), pattern if len(text) >= DISTINCTIVE_LENGTH else rf"(?<!\w){pattern}(?!\w)", name)

    yield form(secret, max(_PLAIN.findall(secret), key=len, default=""), "".join(map(_any_spelling, secret)))
    raw = secret.encode(errors="replace")
    encoded = {base64.b64encode(raw).decode(), *(_base64_cores(raw) if len(secret) >= DISTINCTIVE_LENGTH else ())}
    yield from (form(one, one, re.escape(one)) for one in encoded)


class Redactor:
    """Replaces each secret, also escaped for a URL, JSON or HTML or in base64, with the placeholder that names it."""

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
