"""The one place where secrets are taken out of text."""

import base64
import html
import json
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, quote_plus

# Below this length a secret is likely to be an ordinary word or number too, so it is replaced only where it stands
# alone, and never in a locator.
DISTINCTIVE_LENGTH = 8


def _base64_cores(secret: bytes) -> Iterator[str]:
    """The characters that the secret alone decides, at each of its three alignments in a longer encoded text."""
    for offset, skip in ((0, 0), (1, 2), (2, 3)):
        encoded = base64.b64encode(b"\0" * offset + secret).decode()
        core = encoded[skip : (offset + len(secret)) * 4 // 3]
        yield from (core, core.replace("+", "-").replace("/", "_"), quote(core, safe=""))


def _spellings(secret: str) -> set[str]:
    escaped = {json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]}
    spellings = {secret, html.escape(secret), html.escape(secret, quote=False), *escaped}
    spellings |= {json.dumps(text, ensure_ascii=False)[1:-1] for text in escaped}
    for safe in ("", "/", "*", "!*'()"):
        for encoded in (quote(secret, safe=safe), quote_plus(secret, safe=safe)):
            spellings |= {encoded, encoded.replace("~", "%7E")}
    spellings.add(base64.b64encode(secret.encode()).decode())
    if len(secret) >= DISTINCTIVE_LENGTH:
        spellings.update(_base64_cores(secret.encode()))
    return spellings


class Redactor:
    """Replaces each secret, also URL-encoded, JSON-escaped or in base64, with the placeholder that names it."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.secrets: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._patterns: dict[int, re.Pattern[str]] = {}
        self.add(secrets)

    def add(self, secrets: Mapping[str, str]) -> None:
        for secret, name in secrets.items():
            if secret.strip() and secret not in self.secrets:
                self.secrets[secret] = name
                self._names.update(dict.fromkeys(_spellings(secret), name))
                self._patterns.clear()

    def _replace(self, text: str, shortest: int) -> str:
        if shortest not in self._patterns:
            spellings = sorted((one for one in self._names if len(one) >= shortest), key=len, reverse=True)
            choices = [
                re.escape(one) if len(one) >= DISTINCTIVE_LENGTH else rf"(?<!\w){re.escape(one)}(?!\w)"
                for one in spellings
            ]
            self._patterns[shortest] = re.compile("|".join(choices) or "(?!)")
        return self._patterns[shortest].sub(lambda match: f"[{self._names[match[0]]}]", text)

    def text(self, text: str) -> str:
        return self._replace(text, 0)

    def distinctive(self, text: str) -> str:
        """For text that locators are made from, where a short secret is more likely an ordinary word."""
        return self._replace(text, DISTINCTIVE_LENGTH)

    def found_in(self, text: str) -> list[str]:
        return [spelling for spelling in self._names if len(spelling) >= DISTINCTIVE_LENGTH and spelling in text]

    def data(self, content: bytes) -> bytes:
        return self.text(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
