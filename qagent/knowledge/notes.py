"""Markdown files: knowledge and rules for some pages, specialists, and Agent Skills."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from qagent.config.problems import quoted, shown_path
from qagent.config.read.json_text import read_text
from qagent.config.read.yaml_text import parse_yaml, shaped
from qagent.core.errors import QAgentError
from qagent.script.page_code import wildcard_source

# A note is sent with every call on its pages.
LONGEST_NOTE = 8000
_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?)^\s*---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


class _Heading(Struct):
    url: str | list[str] = "*"
    persona: str = ""
    title: str = ""
    description: str = ""


@dataclass(frozen=True)
class Note:
    text: str
    urls: tuple[str, ...]
    # The name of the specialist whom it describes. Such a note is not loaded by its pages.
    persona: str = ""

    def is_about(self, url: str) -> bool:
        """A pattern need not cover a last slash, the query or the fragment."""
        return any(re.fullmatch(rf"{wildcard_source(one.rstrip('/'))}/?([?#].*)?", url) for one in self.urls)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    folder: Path


def _parts(path: Path) -> tuple[Any, str]:
    text = read_text(path)
    if found := _FRONT_MATTER.match(text):
        return parse_yaml(found[1], path) or {}, found[2].strip()
    if re.match(r"\s*(---|(url|persona)\s*:|```)", text):
        raise QAgentError(f"{shown_path(path)}:1: put the keys at the very top, between two lines of ---.")
    return {}, text.strip()


def read_note(path: Path) -> Note:
    keys, text = _parts(path)
    heading = shaped(keys, _Heading, shown_path(path))
    urls = (heading.url,) if isinstance(heading.url, str) else tuple(heading.url)
    for url in urls:
        if not url.startswith(("/", "*")):
            raise QAgentError(f"{shown_path(path)}: url is {quoted(url)}. Give it from its path on, such as /logs*")
    if len(text) > LONGEST_NOTE:
        raise QAgentError(
            f"{shown_path(path)} has {len(text):,} characters, and a note may have {LONGEST_NOTE:,}."
            " Split it by url, or make it a skill, which is read only when it is needed."
        )
    return Note(text, urls, heading.persona.strip())


def read_skill(path: Path) -> Skill:
    keys, _ = _parts(path)
    if not isinstance(keys, dict) or not isinstance(description := keys.get("description"), str):
        raise QAgentError(f"{shown_path(path)}: a skill needs a description at its top, between two lines of ---.")
    return Skill(str(keys.get("name") or path.parent.name), description, path.parent)
