"""What is wrong with a config, and how that is put to the user."""

import json
from collections.abc import Collection, Iterable
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from qagent.config.limits import MAX_PROBLEMS_SHOWN
from qagent.core.errors import QAgentError

# The keys and list indexes that lead to a value, such as ("flows", 0, "steps", 2).
# A step that came from a block has its place there added: ("flows", 0, "steps", 2, "blocks", "pay", 1).
Location = tuple[str | int, ...]

_LONGEST_QUOTE = 80
_MOST_CHOICES_LISTED = 15


class Problem(NamedTuple):
    location: Location
    message: str


class Origins:
    """Which file holds each flow and block, once the included files are one document."""

    def __init__(self, config: Path) -> None:
        self.config = config
        # Both stay empty for a config that includes nothing.
        self.flows: list[tuple[Path, int]] = []
        self.blocks: dict[str, Path] = {}
        self.included: list[Path] = []
        # For each file that is not JSON, the line of each value by its location in that file.
        self.lines: dict[Path, dict[Location, int]] = {}
        self.warnings: list[str] = []
        # By index, the written name of each flow that stands for a row of examples.
        self.declared_as: dict[int, str] = {}

    def without_flows(self) -> "Origins":
        other = copy(self)
        other.flows, other.declared_as = [], {}
        return other

    def of_flow(self, index: int) -> tuple[Path, int]:
        """The flow's file, and its index there."""
        return self.flows[index] if self.flows else (self.config, index)

    def of_block(self, name: str) -> Path:
        return self.blocks.get(name, self.config)

    def in_file(self, location: Location) -> tuple[Path, Location]:
        match location:
            case ("flows", int(index), *rest):
                file, own_index = self.of_flow(index)
                return file, ("flows", own_index, *rest)
            case ("blocks", str(name), *_):
                return self.of_block(name), location
        return self.config, location

    def place(self, location: Location) -> str:
        """The file, and the line where that is known."""
        file, location = self.in_file(location)
        lines = self.lines.get(file, {})
        line = next(filter(None, (lines.get(location[:length]) for length in range(len(location), -1, -1))), None)
        return shown_path(file) + (f":{line}" if line else "")


def shown_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def quoted(text: str) -> str:
    return json.dumps(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…", ensure_ascii=False)


def listed(names: Iterable[str], joiner: str = ", ") -> str:
    return joiner.join(map(quoted, names))


def suggestion(wrong: str, known: Collection[str], plural: str) -> str:
    """Offer the nearest known name, or else list them."""
    from rapidfuzz import fuzz, process, utils

    nearest = process.extractOne(
        wrong, list(known), scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=65
    )
    if nearest:
        return f"Did you mean {quoted(nearest[0])}?"
    more = ", …" if len(known) > _MOST_CHOICES_LISTED else "."
    return (
        f"The {plural} are {listed(list(known)[:_MOST_CHOICES_LISTED])}{more}" if known else f"There are no {plural}."
    )


def describe(problem: Problem, document: Any, origins: Origins) -> str:
    """Name the place as a person would look for it: a flow by its name, and a step by its number."""
    location, places = problem.location, []
    match location:
        case ("flows", int(index), *_):
            flow = document["flows"][index]
            name = flow.get("name") if isinstance(flow, dict) else None
            is_named = isinstance(name, str) and name.strip()
            places.append(f"flow {quoted(str(name)) if is_named else origins.of_flow(index)[1] + 1}")
            location = location[2:]
    while True:
        match location:
            case ("steps" | "after" as key, int(index), *_):
                places.append(f"{'after ' if key == 'after' else ''}step {index + 1}")
                location = location[2:]
            case ("blocks", str(name), *rest):
                file = f" in {origins.place(location)}" if places else ""
                places.append(f"block {quoted(name)}{file}")
                location = ("steps", *rest) if rest else ()
            case _:
                break
    if location:
        places.append("".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location).lstrip("."))
    return f"{', '.join(places)}: {problem.message}" if places else problem.message


def refusal(origins: Origins, problems: list[Problem], document: Any) -> QAgentError:
    """One error for all the problems: settings and blocks first, then flows and steps in order."""
    in_order = sorted(problems, key=_flow_and_step)[:MAX_PROBLEMS_SHOWN]
    files = [origins.place(problem.location) for problem in in_order]
    lines = [describe(problem, document, origins) for problem in in_order]
    if len(lines) == 1:
        return QAgentError(f"{files[0]}: {lines[0]}")
    subject = f"{files[0]} has"
    if len(set(files)) > 1:
        subject = f"{shown_path(origins.config)} and the files that it includes have"
        lines = [f"{file}: {line}" for file, line in zip(files, lines, strict=True)]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        heading = f"more than {MAX_PROBLEMS_SHOWN} problems. Fix these to see the rest"
    else:
        heading = f"{len(problems)} problems"
    return QAgentError("\n  ".join([f"{subject} {heading}:", *lines]))


def _flow_and_step(problem: Problem) -> list[int]:
    if problem.location[:1] != ("flows",):
        return []
    numbers = [key for key in problem.location if isinstance(key, int)]
    return [*numbers[:1], problem.location[2:3] == ("after",), *numbers[1:]]
