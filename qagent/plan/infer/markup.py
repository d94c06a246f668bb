"""The texts of a page or template that every visitor sees. In doubt, a text is left out."""

import re
from html.parser import HTMLParser

_TAGS = frozenset(
    [
        "html",
        "body",
        "main",
        "header",
        "footer",
        "section",
        "article",
        "div",
        "ul",
        "ol",
        "li",
        "p",
        "a",
        "span",
        "strong",
        "em",
        "b",
        "i",
        "small",
        "h1",
        "h2",
        "h3",
        "h4",
        "button",
    ]
)
_VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]
)
_HARMLESS_ATTRIBUTES = frozenset({"lang", "dir", "href", "target", "rel", "type", "class", "id"})
_MAY_HIDE = re.compile(
    r"hid|none|invisible|sr-|modal|dialog|pop|menu|drop|collaps|tab|toast|alert|error|empty|load|mobile|print|fade"
    r"|success|\b(?:app|root)\b|[{:]",
    re.IGNORECASE,
)
_OTHER_TEMPLATES = re.compile(
    r"<[%?]|\{\{[-~ ]*(?:[#^]|if\b|range\b|with\b|define\b)|@(?:if|auth|for)|http-equiv=.?refresh", re.IGNORECASE
)
_ACTIVE = re.compile(r"<script|<style|stylesheet|\{%-?\s*(?:extends|include)", re.IGNORECASE)
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w+)\s*(\w*).*?%\}|\{#.*?#\}", re.DOTALL)
_MAIN_BLOCKS = ("content", "body", "main")
_PLAIN = re.compile(r"""[^{}"<>\\]{4,80}""")


def _unconditional(source: str) -> str:
    """The template with a mark in place of each statement, and of all that a statement governs."""
    paired = {found[1][3:] for found in _STATEMENT.finditer(source) if (found[1] or "").startswith("end")}
    extends = any(found[1] == "extends" for found in _STATEMENT.finditer(source))
    kept, position = [], 0
    shown: list[bool] = []
    for found in _STATEMENT.finditer(source):
        before = source[position : found.start()]
        kept.append(before if all(shown) and (shown or not extends) else "\n" * before.count("\n"))
        kept.append("{}" + "\n" * found[0].count("\n"))
        position = found.end()
        if found[1] in paired:
            shown.append(found[1] == "block" and found[2] in _MAIN_BLOCKS)
        elif shown and (found[1] or "").startswith("end"):
            shown.pop()
    return "".join(kept) + ("" if extends or shown else source[position:])


class _Reader(HTMLParser):
    def __init__(self, *, active: bool) -> None:
        super().__init__()
        self.texts: list[tuple[int, str]] = []
        self._active = active
        # Each open element: its tag, whether it is plainly shown, and whether a style or script could single it out.
        self._open: list[tuple[str, bool, bool]] = []
        self._run: tuple[int, str] | None = None
        self._fresh = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        names = " ".join(value or "" for name, value in attrs if name in ("class", "id"))
        shown = tag in _TAGS and all(name in _HARMLESS_ATTRIBUTES for name, _ in attrs) and not _MAY_HIDE.search(names)
        self._run, self._fresh = None, tag not in _VOID
        if tag not in _VOID:
            self._open.append((tag, shown, bool(names)))

    def handle_data(self, data: str) -> None:
        line = self.getpos()[0] + data[: len(data) - len(data.lstrip())].count("\n")
        self._run, self._fresh = (line, " ".join(data.split())) if self._fresh else None, False

    def handle_endtag(self, tag: str) -> None:
        tags = [one for one, _, _ in self._open]
        # Only the whole text of a block is sure to be whole words.
        if self._run and tags[-1:] == [tag] and tag not in ("span", "strong", "em", "b", "i", "small"):
            named = self._active and tag != "h1" and any(named for _, _, named in self._open)
            text = self._run[1]
            if all(shown for _, shown, _ in self._open) and not named and is_quotable(text):
                self.texts.append(self._run)
        self._run, self._fresh = None, False
        if tag in tags:
            del self._open[len(tags) - 1 - tags[::-1].index(tag) :]


def is_quotable(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) and re.search(r"[^\W\d_]{2}", text)) and "loading" not in text.lower()


def certain_texts(source: str) -> list[tuple[int, str]]:
    """Each with its line."""
    if _OTHER_TEMPLATES.search(source):
        return []
    reader = _Reader(active=bool(_ACTIVE.search(source)))
    try:
        reader.feed(_unconditional(source))
    except AssertionError:
        # The parser's way to refuse a malformed declaration.
        return []
    return reader.texts
