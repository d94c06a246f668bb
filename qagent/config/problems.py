"""What is wrong with a config, and how that is put to the user."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from qagent.config.limits import MAX_PROBLEMS_SHOWN
from qagent.core.errors import QAgentError

# The keys and list indexes that lead to a value, such as ("flows", 0, "steps", 2).
Location = tuple[str | int, ...]

_LONGEST_QUOTE = 80
_MOST_CHOICES_LISTED = 15


class Problem(NamedTuple):
    location: Location
    message: str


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


def describe(problem: Problem, document: Any) -> str:
    """Name the place as a person would look for it: a flow by its name, and a step by its number."""
    location, places = problem.location, []
    match location:
        case ("flows", int(index), *_):
            flow = document["flows"][index]
            name = flow.get("name") if isinstance(flow, dict) else None
            places.append(f"flow {quoted(name)}" if isinstance(name, str) and name.strip() else f"flow {index + 1}")
            location = location[2:]
    match location:
        case ("steps", int(index), *_):
            places.append(f"step {index + 1}")
            location = location[2:]
        case ("after", int(index), *_):
            places.append(f"after step {index + 1}")
            location = location[2:]
    if location:
        places.append("".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location).lstrip("."))
    return f"{', '.join(places)}: {problem.message}" if places else problem.message


def refusal(path: Path, problems: list[Problem], document: Any) -> QAgentError:
    """One error for all the problems: settings first, then flows and steps in order."""
    in_order = sorted(problems, key=_flow_and_step)
    lines = [describe(problem, document) for problem in in_order[:MAX_PROBLEMS_SHOWN]]
    if len(lines) == 1:
        return QAgentError(f"{shown_path(path)}: {lines[0]}")
    if len(problems) > MAX_PROBLEMS_SHOWN:
        heading = f"has more than {MAX_PROBLEMS_SHOWN} problems. Fix these to see the rest"
    else:
        heading = f"has {len(problems)} problems"
    return QAgentError("\n  ".join([f"{shown_path(path)} {heading}:", *lines]))


def _flow_and_step(problem: Problem) -> list[int]:
    return [key for key in problem.location if isinstance(key, int)] if problem.location[:1] == ("flows",) else []
