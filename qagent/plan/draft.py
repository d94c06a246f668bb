"""A plan as `qagent plan` shows it and saves it."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

import msgspec

from qagent.config.model import Config
from qagent.core.changes import Reason
from qagent.core.files import write_atomically
from qagent.core.redaction import Redactor
from qagent.plan.planner import Plan, worded

DRAFT = "qagent-plan-draft.json"
_MOST_REASONS = 5
_MOST_FILES = 20


class PlannedFlow(msgspec.Struct):
    id: str
    name: str
    role: str | None
    source: str
    affected: bool
    reasoning: str
    reasons: list[Reason]
    # Of an inferred flow only, since no file has them.
    steps: list[Any]


class Draft(msgspec.Struct, kw_only=True):
    format: int = 1
    base: str | None
    changed_files: int
    commits: int
    # Why `--affected` would run every flow.
    runs_everything: str | None
    flows: list[PlannedFlow]
    uncovered: list[str]
    unattributed: list[str]
    unreached: list[Reason]
    # The day of the oldest recording.
    recorded: str | None
    warnings: list[str]


def save_draft(config: Config, plan: Plan) -> tuple[Draft, str]:
    """Returns the draft with no secret in it, and its JSON."""
    reasons, reasoning = plan.impact.reasons, plan.reasoning
    flows = [
        PlannedFlow(
            f"flow-{number}",
            flow.name,
            flow.role,
            flow.source,
            flow.name in reasons,
            reasoning.get(flow.name, flow.reasoning),
            reasons.get(flow.name, []),
            flow.written if flow.source == "inferred" else [],
        )
        for number, flow in enumerate([*plan.flows, *plan.inferred], 1)
    ]
    draft = Draft(
        base=plan.changes.base,
        changed_files=len(plan.changes.files),
        commits=len(plan.changes.commits),
        runs_everything=plan.doubt,
        flows=flows,
        uncovered=plan.impact.uncovered,
        unattributed=plan.impact.unattributed,
        unreached=plan.impact.unreached,
        recorded=plan.impact.recorded,
        warnings=[*config.warnings, *plan.changes.warnings],
    )
    redactor = config.environment.redactor()
    if redactor.found_in(msgspec.json.encode(draft).decode()):
        draft = msgspec.convert(_redacted(msgspec.to_builtins(draft), redactor), Draft)
    text = msgspec.json.format(msgspec.json.encode(draft), indent=2).decode()
    write_atomically(config.reports_folder / DRAFT, text + "\n")
    return draft, text


def _redacted(data: Any, redactor: Redactor) -> Any:
    if isinstance(data, dict):
        return {key: _redacted(item, redactor) for key, item in data.items()}
    if isinstance(data, list):
        return [_redacted(item, redactor) for item in data]
    return redactor.distinctive(data) if isinstance(data, str) else data


def _some(items: list[str], most: int, indent: str) -> Iterator[str]:
    yield from (indent + item for item in items[:most])
    if len(items) > most:
        yield f"{indent}and {len(items) - most} more"


def _age(day: str) -> str:
    try:
        days = (datetime.now(UTC).date() - date.fromisoformat(day)).days
    except ValueError:
        return "of an unknown day"
    return "from today" if days < 1 else f"{days} day{'s' * (days > 1)} old ({day})"


def lines_of(draft: Draft) -> Iterator[str]:
    if draft.base:
        yield f"Compared with {draft.base}. Changed files: {draft.changed_files}. Commits: {draft.commits}."
    affected = [flow for flow in draft.flows if flow.affected]
    inferred = [flow for flow in draft.flows if flow.source == "inferred"]
    others = [flow.name for flow in draft.flows if not flow.affected and flow.source == "config"]
    if affected:
        yield f"Affected, so run first ({len(affected)}):"
    for flow in affected:
        yield f"  {flow.name}"
        yield from _some(list(map(worded, flow.reasons)), _MOST_REASONS, "    ")
    if others:
        yield f"{'Other flows' if draft.runs_everything else 'Not affected'} ({len(others)}):"
        yield from (f"  {name}" for name in others)
    if inferred:
        yield f"Inferred ({len(inferred)}):"
    for flow in inferred:
        yield f"  {flow.name}: {flow.reasoning}"
        yield from (f"    {msgspec.json.encode(step).decode()}" for step in flow.steps)
    for title, files in (
        ("Changes that no flow covers", draft.uncovered),
        ("Changed server code that no flow reaches", list(map(worded, draft.unreached))),
        ("Not attributed", draft.unattributed),
    ):
        if files:
            yield f"{title} ({len(files)}):"
            yield from _some(files, _MOST_FILES, "  ")
    if draft.recorded:
        yield f"The oldest evidence is {_age(draft.recorded)}. To renew it, run: qagent test --record-impact"
    if draft.runs_everything:
        yield f"--affected would run every flow: {draft.runs_everything}."
    yield from (f"Warning: {warning}" for warning in draft.warnings)
