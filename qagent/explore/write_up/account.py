"""What there is to say of an exploration. Every report is drawn from it, so none can disagree, and it is redacted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from qagent.config.model import Config
from qagent.core.redaction import Redactor
from qagent.core.run import ExplorationVerdict, Severity
from qagent.explore.finding_store import Results, steps_of
from qagent.explore.findings import Finding, Remark
from qagent.learn.proposals import Proposal

_GATING: tuple[Severity, ...] = ("critical", "high")
_STOPPED = "It was stopped before its end."


@dataclass(frozen=True)
class ToldFinding:
    id: str
    title: str
    severity: Severity
    text: str
    url: str
    persona: str
    role: str
    steps: list[str]
    is_new: bool
    accepted: bool
    # On how many it was met in this run.
    routes: int
    # Paths from the exploration's folder. None where there is no such file.
    picture: str | None
    spec: str | None
    # Only of one that this run did not try.
    last_seen: str | None

    @property
    def is_grave(self) -> bool:
        return self.severity in _GATING

    @property
    def gates(self) -> bool:
        return self.is_grave and not self.accepted and not self.last_seen


class ToldRemark(NamedTuple):
    text: str
    url: str
    mission: str
    picture: str | None


class ToldMission(NamedTuple):
    name: str
    prompt: str
    # Each scenario with its outcome.
    done: list[tuple[str, str]]
    waiting: list[str]


@dataclass(frozen=True)
class ExplorationAccount:
    verdict: ExplorationVerdict
    # False when it ended before it had looked at anything.
    began: bool
    errors: list[str]
    warnings: list[str]
    # Scenarios, by persona.
    tried: dict[str, int]
    # Each list of findings has the worst first.
    confirmed: list[ToldFinding]
    untried: list[ToldFinding]
    unconfirmed: list[ToldFinding]
    fixed: list[ToldFinding]
    remarks: list[ToldRemark]
    missions: list[ToldMission]


class Past(NamedTuple):
    """What the memory held before the run."""

    ids: Collection[str]
    # Each with the time at which it was last seen.
    unfixed: Sequence[tuple[Finding, str]]


def spec_name(finding: Finding) -> str:
    return f"reproduction_{finding.id}.spec.ts"


def picture_name(about: Finding | Remark) -> str:
    return f"screenshots/{about.id}.png"


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _sentences(results: Results, untried: int, flows: Sequence[Proposal]) -> Iterator[str]:
    counts = f"{len(results.confirmed)} confirmed, {len(results.unconfirmed)} not confirmed, {len(results.fixed)} fixed"
    yield f"Findings: {counts}{f', {untried} known and not tried in this run' if untried else ''}."
    yield from [_STOPPED] * results.stopped
    yield from results.tally
    if places := len(results.progress.places):
        waiting, actions = len(results.progress.waiting), _counted(results.actions, "action")
        # Missions say themselves what they have left, and a run that was cut short cannot know.
        is_through = not (results.tally or results.stopped or results.errors)
        left = f", and {waiting} scenarios are left for --resume" if waiting else ", and nothing is left to try"
        yield f"{_counted(places, 'place')} in {actions}{left if waiting or is_through else ''}."
        yield f"Flows proposed: {len(flows)}."
    if results.lessons:
        yield f"Lessons proposed: {len(results.lessons)}."
    if results.remarks:
        yield f"Remarks by a model: {len(results.remarks)}."


def _verdict(results: Results, confirmed: Sequence[ToldFinding], untried: int, summary: str) -> ExplorationVerdict:
    """Green is only for a run that went to its end and knows of nothing wrong."""
    shortfall = "not fully explored" if results.errors else "stopped early" if results.stopped else ""
    if confirmed:
        found = _counted(len(confirmed), "finding")
    elif untried:
        found = f"{_counted(untried, 'known finding')} not tried"
    elif results.unconfirmed:
        found = f"{_counted(len(results.unconfirmed), 'finding')} not confirmed"
    elif results.progress.waiting or any(one.waiting for one in results.missions.values()):
        found = "No findings so far"
    elif shortfall:
        return ExplorationVerdict("caution", shortfall.capitalize(), summary)
    elif results.warnings:
        # Each tells of something that was left out.
        found = "No findings, with warnings"
    else:
        return ExplorationVerdict("passed", "No findings", summary)
    headline = ", ".join(filter(None, [found, shortfall]))
    return ExplorationVerdict("failed" if any(one.gates for one in confirmed) else "caution", headline, summary)


def account_of(
    config: Config, results: Results, past: Past, flows: Sequence[Proposal], redactor: Redactor, *, began: bool
) -> ExplorationAccount:
    """Call it once the specs and pictures are written, since it names those that are there."""
    redact = redactor.text

    def present(name: str) -> str | None:
        return name if (config.explore_folder / name).is_file() else None

    def tell(finding: Finding, last_seen: str | None = None) -> ToldFinding:
        return ToldFinding(
            id=finding.id,
            title=finding.title,
            severity=finding.severity,
            text=redact(finding.text),
            url=redact(finding.url),
            persona=redact(finding.persona),
            role=finding.role,
            steps=steps_of(finding, redact),
            is_new=finding.id not in past.ids,
            accepted=finding.id in config.explore.accepted,
            routes=len(results.sightings.get(finding.id, ())),
            picture=present(picture_name(finding)),
            spec=present(spec_name(finding)),
            last_seen=last_seen,
        )

    def worst_first(findings: Iterator[ToldFinding]) -> list[ToldFinding]:
        return sorted(findings, key=lambda one: (get_args(Severity).index(one.severity), one.id))

    settled = {*results.confirmed, *(one.id for one in results.fixed)}
    confirmed = worst_first(tell(finding) for finding, _ in results.confirmed.values())
    untried = worst_first(tell(finding, seen) for finding, seen in past.unfixed if finding.id not in settled)
    summary = redact(" ".join(_sentences(results, len(untried), flows)))
    verdict = _verdict(results, confirmed, len(untried), summary)
    return ExplorationAccount(
        verdict=verdict if began else ExplorationVerdict("caution", "Nothing was explored", summary),
        began=began,
        errors=list(map(redact, results.errors)),
        warnings=list(map(redact, results.warnings)),
        tried=results.progress.tried,
        confirmed=confirmed,
        untried=untried,
        unconfirmed=worst_first(map(tell, results.unconfirmed.values())),
        fixed=worst_first(map(tell, results.fixed)),
        remarks=[
            ToldRemark(redact(one.text), redact(one.url), redact(one.mission), present(picture_name(one)))
            for one, _ in results.remarks.values()
        ],
        missions=[
            ToldMission(
                redact(name),
                redact(one.prompt),
                [(redact(scenario), redact(outcome)) for scenario, outcome in one.done],
                list(map(redact, one.waiting)),
            )
            for name, one in results.missions.items()
        ],
    )
