"""What a flow touched while it was compiled: the evidence that changes are matched against."""

import hashlib
import re

from msgspec import Struct

TOUCHED_FORMAT = 1


class Source(Struct, frozen=True, omit_defaults=True):
    """A script that the page loaded, a file that its source map names, or a file of the server."""

    # Of the text that `idle` counts lines in.
    digest: str = ""
    # The lines of which nothing ran, as "3-9 14-14".
    idle: str = ""
    mapped: bool = False


class Touched(Struct, frozen=True, omit_defaults=True):
    format: int
    # A digest of the script that this was recorded with.
    script: str
    # Paths of documents, and of all other requests. `*` stands for a part that varies.
    routes: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    sources: dict[str, Source] = {}
    # The `mark` of each text, id, class and test id that a page held, with spaces between.
    marks: str = ""
    # The files that the server ran or opened, by their paths in the repository. Empty when it was not followed.
    server: dict[str, Source] = {}
    # The day, where that is not the one on which the script was compiled.
    recorded: str = ""


def text_digest(text: str) -> str:
    return hashlib.sha256(text.lstrip("\ufeff").replace("\r\n", "\n").encode(errors="replace")).hexdigest()[:12]


def mark(text: str) -> str | None:
    """A digest, so that nothing a page shows gets committed. None for a text that is likely to vary or to be data."""
    text = " ".join(text.split()).strip(" :.›»").casefold()
    if not 2 <= len(text) <= 200 or re.search(r"[\d@]", text) or not re.search(r"\w", text):
        return None
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
