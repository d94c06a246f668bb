"""The `html` reporter: one page that holds its own pictures, traces, styles and script."""

import hashlib
import shlex
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from qagent.config.model import Config, ReporterSettings
from qagent.core.files import shipped, write_atomically
from qagent.core.run import FlowResult, Run
from qagent.report import wording
from qagent.report.history import histories
from qagent.report.runs import destination

SCREENSHOT_BUDGET = 20_000_000
TRACE_BUDGET = 10_000_000

_TEMPLATES = shipped("templates/report")
_WORST_FIRST = ("failed", "error", "skipped", "passed")


@dataclass
class _Embedder:
    """Turns one kind of file into data URLs while its budget, in bytes of the page, lasts."""

    config: Config
    media_type: str
    signature: bytes
    budget: int
    spent: int = 0
    left_out: int = 0

    def embed(self, name: str) -> dict[str, str]:
        """Gives a `url`, or else `why` there is none."""
        try:
            path = (self.config.folder / name).resolve()
            # The run may have come from another machine, and the page is passed around.
            if not path.is_relative_to(self.config.reports_folder.resolve()):
                return {"why": "it is outside the reports folder"}
            if not path.is_file():
                return {"why": "the file is missing"}
            if self.spent + (path.stat().st_size + 2) // 3 * 4 > self.budget:
                self.left_out += 1
                return {"why": "it is over the size budget"}
            content = path.read_bytes()
        except (OSError, ValueError, RuntimeError):
            return {"why": "the file cannot be read"}
        if not content.startswith(self.signature):
            return {"why": "the file is of another kind"}
        encoded = b64encode(content).decode()
        self.spent += len(encoded)
        return {"url": f"data:{self.media_type};base64,{encoded}"}


def _rank(flow: FlowResult) -> tuple[int, bool, int]:
    failing = flow.status in ("failed", "error")
    excused = failing and bool(flow.quarantine or flow.advisory)
    notable = flow.flaky or bool(wording.heals(flow))
    return 0 if failing else 1 if notable else 2, excused, _WORST_FIRST.index(flow.status)


def _traces(flow: FlowResult) -> list[str]:
    return list(dict.fromkeys(filter(None, [flow.trace, *(attempt.trace for attempt in flow.attempts)])))


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else "{:.0f} min {:.0f} s".format(*divmod(round(seconds, 0), 60))


def _moment(stamp: str) -> str:
    try:
        return f"{datetime.fromisoformat(stamp):%d %b %Y, %H:%M %Z}".strip()
    except ValueError:
        return stamp


def _inlined(name: str) -> dict[str, str]:
    """A file's text, with the digest by which the page's content security policy allows it."""
    text = (_TEMPLATES / name).read_text(encoding="utf-8")
    return {"text": text, "digest": b64encode(hashlib.sha256(text.encode()).digest()).decode()}


def report(run: Run, settings: ReporterSettings, config: Config) -> Path:
    flows = sorted(run.flows, key=_rank)
    pictures = _Embedder(config, "image/png", b"\x89PNG", SCREENSHOT_BUDGET)
    archives = _Embedder(config, "application/zip", b"PK", TRACE_BUDGET)
    # The steps that went wrong have the first claim on the budget.
    steps = sorted((step for flow in flows for step in flow.steps), key=lambda step: step.status == "passed")
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(duration=_duration, moment=_moment, quoted=shlex.quote)
    # By step and by flow, since a file that several of them name is in the page each time.
    screenshots = {id(step): pictures.embed(step.screenshot) for step in steps if step.screenshot}
    traces = {id(flow): {name: archives.embed(name) for name in _traces(flow)} for flow in flows}
    page = templates.get_template("page.html").render(
        run=run,
        flows=flows,
        statuses=Counter(flow.status for flow in flows),
        histories=histories(config.reports_folder, run),
        screenshot_of=lambda step: screenshots[id(step)],
        traces_of=lambda flow: traces[id(flow)],
        embedders={"screenshot": pictures, "trace": archives},
        wording=wording,
        style=_inlined("page.css"),
        script=_inlined("page.js"),
    )
    path = destination(settings, config, "report.html")
    write_atomically(path, wording.legible(page.replace("\r\n", "\n")))
    return path
