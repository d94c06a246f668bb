"""The `github` reporter: a job summary, and an annotation on the line of each step that did not pass."""

import contextlib
import os
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from qagent.config.edit.splicing import value_lines
from qagent.config.load import read_suite
from qagent.config.model import Config, ReporterSettings
from qagent.config.read.includes import ConfigDocument
from qagent.config.read.json_text import read_text
from qagent.config.read.sentences import structured
from qagent.config.validate.block_rules import used_block
from qagent.core.errors import QAgentError
from qagent.core.flow import Step
from qagent.core.run import FlowResult, Run
from qagent.report.digest import Digest, clipped, digest, escaped, explanation, fitted, is_excused
from qagent.report.wording import plain

_LARGEST_SUMMARY_BYTES = 1024 * 1024
_LONGEST_LINE = 1000
_NOTES_OF_A_KIND = 20
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | {":": "%3A", ",": "%2C"}


def _verbatim(lines: list[str]) -> str:
    return "<pre>" + "&#10;".join(map(escaped, lines)) + "</pre>"


def _page(summary: Digest) -> bytes:
    """Markdown is not read inside a block of HTML, which lasts until an empty line."""
    parts = [f"<h2>{escaped(summary.headline)}</h2>", *(f"<p>{escaped(fact)}</p>" for fact in summary.facts)]
    parts += [f"<h4>✗ {escaped(failure.title)}</h4>{_verbatim(failure.lines)}" for failure in summary.failures]
    parts += [_verbatim(summary.notes)] if summary.notes else []
    return ("\n\n" + "\n".join(parts) + "\n\n").encode()


def _append_summary(path: Path, summary: Digest) -> None:
    try:
        with path.open("ab") as file:
            # GitHub drops the whole summary of a step that is over the limit, with what other commands wrote.
            room = _LARGEST_SUMMARY_BYTES - file.tell()
            page = _page(fitted(summary, lambda shorter: len(_page(shorter)) <= room))
            if len(page) > room:
                raise QAgentError("this step's summary is full (1 MiB). Run QAgent in a step of its own.")
            file.write(page)
    except OSError as error:
        raise QAgentError(f"Cannot write {path}: {error.strerror}. Check GITHUB_STEP_SUMMARY.") from None


def _step_index(result: FlowResult, steps: tuple[Step, ...]) -> int | None:
    """A stale or hand-written script may number its steps differently from the flow."""
    if not (problem := result.problem):
        return None
    index = problem.number - 1
    same_words = [place for place, step in enumerate(steps) if step.intent == problem.intent.removeprefix("after: ")]
    if same_words:
        return min(same_words, key=lambda place: abs(place - index))
    reported = sum(step.source == "flow" and step.is_after == problem.is_after for step in result.steps)
    return index if reported == len(steps) else None


class _Places:
    """Where the config's files have each flow and step."""

    def __init__(self, config: Config) -> None:
        self._flows = {flow.name: flow for flow in config.flows}
        self._json_lines = cache(lambda file: value_lines(read_text(file), depth=4))
        self._suite: ConfigDocument | None = None
        # An annotation with no place is better than none, when the config is gone or was edited during the run.
        with contextlib.suppress(QAgentError):
            self._suite = read_suite(config.path)

    def of(self, result: FlowResult) -> dict[str, str]:
        if not self._suite or result.source != "config" or not (flow := self._flows.get(result.name)):
            return {}
        written, origins = self._suite.written.get("flows") or [], self._suite.origins
        index = next((at for at, one in enumerate(written) if one.get("name") == (flow.declared_as or flow.name)), None)
        if index is None or (not flow.declared_as and written[index].get("steps") != flow.written):
            return {}
        file, location = origins.in_file(("flows", index))
        key, steps = ("after", flow.after) if result.problem and result.problem.id[:1] == "a" else ("steps", flow.steps)
        if (step := _step_index(result, steps)) is not None:
            blocks = self._suite.written.get("blocks") or {}
            ends = accumulate(_expanded_count(one, blocks) for one in written[index].get(key) or ())
            location += (key, sum(end <= step for end in ends))
        workspace = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()).resolve()
        line = (origins.lines.get(file) or self._json_lines(file)).get(location)
        if not file.resolve().is_relative_to(workspace) or not line:
            return {}
        return {"file": file.resolve().relative_to(workspace).as_posix(), "line": str(line)}


def _expanded_count(step: object, blocks: dict[str, Any]) -> int:
    name = used_block(structured(step, roles=(), blocks=blocks) if isinstance(step, str) else step)
    return sum(_expanded_count(inner, blocks) for inner in blocks[name]) if name in blocks else 1


def _command(level: str, lines: list[str], **properties: str) -> str:
    pairs = (f"{name}={plain(value).translate(str.maketrans(_PROPERTY_ESCAPES))}" for name, value in properties.items())
    message = plain("\n".join(clipped(line, _LONGEST_LINE) for line in lines))
    return f"::{level} {','.join(pairs)}::{message.translate(str.maketrans(_MESSAGE_ESCAPES))}"


def _annotations(run: Run, summary: Digest, config: Config) -> Iterator[str]:
    for error in run.errors:
        yield _command("error", [error], title="QAgent")
    if not summary.failures:
        return
    places = _Places(config)
    for failure in summary.failures:
        level = "warning" if is_excused(failure.flows[0]) else "error"
        # GitHub shows ten errors of a step, which an app that is down would use up on lines that are not at fault.
        if len(failure.flows) > 1 and failure.flows[0].status == "error":
            yield _command(level, failure.lines, title=failure.title)
            continue
        for flow in failure.flows:
            yield _command(level, explanation(flow), **places.of(flow), title=clipped(flow.name, _LONGEST_LINE))


def report(run: Run, settings: ReporterSettings, config: Config) -> None:
    if os.environ.get("GITHUB_ACTIONS") != "true" or run.shard:
        return
    summary = digest(run, longest_line=_LONGEST_LINE, notes_of_a_kind=_NOTES_OF_A_KIND)
    for annotation in _annotations(run, summary, config):
        print(annotation, flush=True)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        _append_summary(Path(path), summary)
