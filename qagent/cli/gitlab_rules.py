"""Whether a job that joins a project's GitLab pipelines needs a rule for merge requests.

A job with no rules runs wherever `workflow:rules` allows, and without those on branches and tags. So it needs one only
where the project's jobs start merge request pipelines by rules of their own. Anywhere else that rule would start a
second pipeline without the project's jobs, and GitLab would gate merges on it.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from qagent.config.problems import shown_path
from qagent.config.read.json_text import read_text
from qagent.config.read.yaml_text import yaml_errors
from qagent.core.errors import QAgentError

MERGE_REQUEST_RULE = '$CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH'
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|/(?:\\.|[^/\\])*/\w*|&&|\|\||[=!][=~]|\$?\w+|\S""")
# What is known of every merge request pipeline. The numbers and names only stand for some value that is set.
_IN_A_MERGE_REQUEST = {
    "$CI_PIPELINE_SOURCE": "merge_request_event",
    "$CI_MERGE_REQUEST_ID": "1",
    "$CI_MERGE_REQUEST_IID": "1",
    "$CI_OPEN_MERGE_REQUESTS": "group/project!1",
    "$CI_COMMIT_REF_NAME": "a feature branch",
    "$CI_DEFAULT_BRANCH": "the default branch",
    "$CI_COMMIT_BRANCH": "",
    "$CI_COMMIT_TAG": "",
    "null": "",
}


class Needs(NamedTuple):
    rule: bool = False
    # Why that could not be told for sure.
    doubt: str | None = None


class _Holds(IntEnum):
    """In a merge request pipeline. In this order, `min` is "and" and `max` is "or"."""

    NEVER = 0
    SOMETIMES = 1
    ALWAYS = 2


class _Reference(tuple[str, ...]):
    """The keys of a `!reference`."""


class _Loader(yaml.SafeLoader):
    """Knows GitLab's own tag."""


_Loader.add_constructor("!reference", lambda _, node: _Reference(key.value for key in node.value))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _comparison(tokens: list[str]) -> _Holds:
    match [token[1:-1] if token[0] in "\"'" else _IN_A_MERGE_REQUEST.get(token) for token in tokens[::2]], tokens[1:2]:
        case [str(value)], []:
            holds = bool(value)
        case [str(left), str(right)], ["==" | "!=" as operator]:
            holds = (left == right) == (operator == "==")
        case ["", _], ["=~"]:
            holds = False
        case _:
            return _Holds.SOMETIMES
    return _Holds.ALWAYS if holds else _Holds.NEVER


def _condition(tokens: Iterator[str]) -> _Holds:
    """Reads to the end, or to the bracket that closes."""
    either, both = _Holds.NEVER, _Holds.ALWAYS
    words: list[str] = []
    while True:
        token = next(tokens, ")")
        if token == "(":
            inner = _condition(tokens)
            both, words = min(both, _Holds(_Holds.ALWAYS - inner) if words == ["!"] else inner), []
        elif token not in ("&&", "||", ")"):
            words.append(token)
        else:
            both, words = min(both, _comparison(words)) if words else both, []
            if token != "&&":
                either, both = max(either, both), _Holds.ALWAYS
            if token == ")":
                return either


class _Project:
    """The top keys of a pipeline's file and of the local files that it includes."""

    def __init__(self, path: Path) -> None:
        self.keys: dict[str, Any] = {}
        self.unread: list[str] = []
        self._root = path.parent
        self._seen: set[Path] = set()
        self._read(path)

    def _read(self, path: Path) -> None:
        if path in self._seen:
            return
        self._seen.add(path)
        with yaml_errors(path):
            # A header with inputs may come first.
            *_, last = None, *yaml.load_all(read_text(path), _Loader)
        keys = last or {}
        for entry in _listed(keys.pop("include", None)):
            self._include(entry if isinstance(entry, dict) else {"remote" if "://" in entry else "local": entry})
        for name, value in keys.items():
            earlier = self.keys.get(name)
            self.keys[name] = earlier | value if isinstance(earlier, dict) and isinstance(value, dict) else value

    def _include(self, entry: dict[str, Any]) -> None:
        pattern = re.sub(r"\*\*(?!/)", "**/*", entry.get("local", "").lstrip("/"))
        files = sorted(self._root.glob(pattern)) if pattern else []
        if not files:
            kinds = ("local", "project", "template", "component")
            # The address of a remote file may hold a token.
            self.unread.append(next((entry[kind] for kind in kinds if kind in entry), "a remote file"))
        for file in files:
            self._read(file)

    def job(self, name: str) -> dict[str, Any]:
        own: dict[str, Any] = self.keys.get(name, {})
        inherited: dict[str, Any] = {}
        for parent in _listed(own.get("extends")):
            inherited |= self.job(parent)
        return inherited | own

    def _rules(self, written: Any) -> Iterator[dict[str, Any]]:
        for rule in _listed(written):
            if isinstance(rule, _Reference):
                rule = self.job(rule[0]).get(rule[1])
            yield from [rule] if rule and not isinstance(rule, list) else self._rules(rule)

    def in_merge_requests(self, name: str) -> _Holds:
        job = self.job(name)
        if only := job.get("only"):
            only = only if isinstance(only, dict) else {"refs": only}
            if "merge_requests" not in only.get("refs", ()):
                return _Holds.NEVER
            return _Holds.SOMETIMES if len(only) > 1 or job.get("except") else _Holds.ALWAYS
        # The first rule that holds decides, so each is laid over those after it.
        runs = _Holds.NEVER
        for rule in reversed(list(self._rules(job.get("rules")))):
            holds = _condition(iter(_TOKEN.findall(rule.get("if", ""))))
            if "changes" in rule or "exists" in rule:
                holds = min(holds, _Holds.SOMETIMES)
            runs = min(runs, _Holds(_Holds.ALWAYS - holds)) if rule.get("when") == "never" else max(runs, holds)
        return runs


def _needs(project: _Project) -> Needs:
    if project.job("workflow").get("rules"):
        return Needs()
    names = (name for name, value in project.keys.items() if isinstance(value, dict) and not str(name).startswith("."))
    jobs = {project.in_merge_requests(name): name for name in names}
    if _Holds.ALWAYS in jobs:
        return Needs(rule=True)
    if _Holds.SOMETIMES in jobs:
        return Needs(doubt=f'the job "{jobs[_Holds.SOMETIMES]}" may run in some merge request pipelines.')
    return Needs(doubt=f"it includes {project.unread[0]}, which was not read." if project.unread else None)


def needs_of(path: Path) -> Needs:
    """`path` is the project's .gitlab-ci.yml, which need not exist."""
    try:
        return _needs(_Project(path)) if path.is_file() else Needs()
    except QAgentError as error:
        return Needs(doubt=str(error))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return Needs(doubt=f"the jobs of {shown_path(path)} could not be read. Check it in GitLab's pipeline editor.")
