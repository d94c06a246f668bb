"""Missions as people write them, and how far each has got."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct

from qagent.config.problems import quoted, shown_path
from qagent.config.read.json_text import read_text
from qagent.config.read.yaml_text import parse_yaml, shaped
from qagent.core.errors import QAgentError

MISSIONS_FORMAT = 1
MOST_MISSIONS = 100
LONGEST_PROMPT = 4000
_LINE = re.compile(r"(?:[-*•]\s+|\d+[.)]\s+)?([^:：]+?)\s*[:：](?!//)\s*(\S.*)")


class Mission(Struct, frozen=True, omit_defaults=True):
    thread_id: str
    prompt: str
    persona: str = ""
    scope: str | list[str] = []

    def kept_as(self, role: str) -> str:
        """Its name in the memory."""
        return f"{role} {self.thread_id}"

    @property
    def paths(self) -> list[str]:
        return [one.strip() for one in ([self.scope] if isinstance(self.scope, str) else self.scope) if one.strip()]


class MissionProgress(Struct):
    """What a model has planned and done under one id."""

    prompt: str = ""
    waiting: list[str] = []
    # Each scenario with its outcome.
    done: list[tuple[str, str]] = []


class _File(Struct):
    missions: list[object]
    version: str = str(MISSIONS_FORMAT)


def _from_yaml(text: str, path: Path) -> Iterator[Mission]:
    data = parse_yaml(text, path)
    file = shaped({"missions": data} if isinstance(data, list) else data, _File, shown_path(path))
    if file.version != str(MISSIONS_FORMAT):
        raise QAgentError(
            f"{shown_path(path)} is in format {file.version}, which this QAgent does not read. Upgrade it."
        )
    for number, written in enumerate(file.missions, 1):
        yield shaped(written, Mission, f"{shown_path(path)}: mission {number}")


def _from_lines(text: str, path: Path) -> Iterator[Mission]:
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if found := None if line.startswith("#") else _LINE.fullmatch(line):
            yield Mission(*found.groups())
        elif line and not line.startswith("#"):
            raise QAgentError(
                f"{shown_path(path)}:{number}: {quoted(line)} is not of the form name: task."
                " Keep each mission on one line, or write YAML in a file that ends in .yaml"
            )


def read_missions(path: Path) -> list[Mission]:
    text, place = read_text(path), shown_path(path)
    read = _from_yaml if path.suffix.lower() in (".yaml", ".yml", ".json") and text.strip() else _from_lines
    missions = [
        Mission(one.thread_id.strip(), one.prompt.strip(), one.persona.strip(), one.paths) for one in read(text, path)
    ]
    if not 0 < len(missions) <= MOST_MISSIONS:
        raise QAgentError(f"{place} has {len(missions)} missions. It needs from 1 to {MOST_MISSIONS}.")
    uses = Counter(mission.thread_id for mission in missions)
    for number, mission in enumerate(missions, 1):
        if not mission.thread_id or not 0 < len(mission.prompt) <= LONGEST_PROMPT:
            raise QAgentError(
                f"{place}: mission {number} needs a thread_id, and a prompt of 1 to {LONGEST_PROMPT:,} characters."
            )
        if uses[mission.thread_id] > 1:
            raise QAgentError(f"{place}: two missions are called {quoted(mission.thread_id)}. Rename one of them.")
    return missions


def as_yaml(missions: Sequence[Mission]) -> str:
    document = {"version": MISSIONS_FORMAT, "missions": msgspec.to_builtins(list(missions))}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
