"""An exploration's files: reproduction specs, pictures, the report and the test plan, and its record as a run."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import get_args

import msgspec

from qagent.browser.checks.axe import AXE_VERSION
from qagent.config.edit.by_hand import as_sentence
from qagent.config.model import Config
from qagent.config.read.markdown_flows import EXPLORED_HEADING
from qagent.core.files import write_atomically
from qagent.core.flow import Step
from qagent.core.run import FlowResult, Run, Severity, StepResult
from qagent.core.script import SCRIPT_FORMAT, Script
from qagent.explore.episode import EpisodeSetup
from qagent.explore.finding_store import FindingStore, Results
from qagent.explore.findings import Finding, Trail
from qagent.learn.proposals import Proposal, now, stage
from qagent.report.wording import legible
from qagent.run.tally import empty_run
from qagent.script.render import render
from qagent.script.scaffold import write_scaffold


@dataclass(frozen=True)
class ExplorationResult:
    run: Run
    report: Path
    summary: str


def _text(text: str) -> str:
    """So that a page's words stay words in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&~!#])", r"\\\1", " ".join(legible(text).split()))


def _whole_trail(setup: EpisodeSetup, finding: Finding) -> Trail:
    return (setup.login, *finding.trail) if finding.role and setup.login else finding.trail


def _spec_name(finding: Finding) -> str:
    return f"reproduction_{finding.id}.spec.ts"


def _write_spec(folder: Path, setup: EpisodeSetup, finding: Finding) -> None:
    steps = tuple(one.performed for one in _whole_trail(setup, finding))
    script = Script(SCRIPT_FORMAT, finding.id, "", now(), "", "", steps, role=finding.role or None)
    # Without the lines that make it a compiled flow's, so that a copy in qagent-scripts is no orphan.
    body = render([[script]]).split("\n", 2)[2]
    write_atomically(folder / _spec_name(finding), f"// Fails while the bug is there: {finding.title.lower()}.\n{body}")


def _section(setup: EpisodeSetup, finding: Finding, routes: Collection[str], notes: Sequence[str]) -> Iterator[str]:
    yield from (f"### {finding.title}: {_text(finding.text)}", "")
    also = f" Met on {len(routes)} routes." if len(routes) > 1 else ""
    standing = ", ".join([finding.severity, *notes])
    yield f"`{finding.id}`, {standing}. At {_text(finding.url)}. Persona: {finding.persona}.{also}"
    yield ""
    yield from (
        f"{number}. {_text(one.words.intent[:200])}" for number, one in enumerate(_whole_trail(setup, finding), 1)
    )
    yield ""


def _report(
    config: Config, setup: EpisodeSetup, results: Results, earlier: Collection[str], summary: str
) -> Iterator[str]:
    tried = ", ".join(f"{persona} {count}" for persona, count in results.progress.tried.items())
    yield from ("# Exploration", "", _text(summary), "", *([f"Scenarios tried: {tried}.", ""] if tried else []))
    yield from (line for text in (*results.errors, *results.warnings) for line in (f"> {_text(text)}", ""))
    yield from ("## Confirmed", "")
    for finding, picture in _by_severity(results):
        notes = ["known" if finding.id in earlier else "new", *(["accepted"] * (finding.id in config.explore.accepted))]
        yield from _section(setup, finding, results.sightings.get(finding.id, ()), notes)
        yield f"[Reproduction]({_spec_name(finding)})" + (
            f", [screenshot](screenshots/{finding.id}.png)" * bool(picture)
        )
        yield ""
    for title, findings in (("Seen, and not on replay", results.unconfirmed.values()), ("Fixed", results.fixed)):
        if findings:
            yield from (
                f"## {title}",
                "",
                *(f"- {one.title}: {_text(one.text)}, at {_text(one.url)}" for one in findings),
                "",
            )
    for name, progress in results.missions.items():
        yield from (f"## Mission {_text(name)}", "", _text(progress.prompt), "", "In the model's words:", "")
        yield from (f"- {_text(scenario)}: {_text(outcome)}" for scenario, outcome in progress.done)
        yield from (*(f"- Not tried yet: {_text(scenario)}" for scenario in progress.waiting), "")


def _test_plan(results: Results, proposals: Sequence[Proposal]) -> Iterator[str]:
    yield from ("# Test plan", "", f"## {EXPLORED_HEADING}", "")
    for proposal in proposals:
        steps = msgspec.convert(proposal.diff.after["steps"], list[Step])
        yield from (
            f"### {_text(proposal.flow)}",
            "",
            *([f"Role: {_text(role)}", ""] if (role := proposal.diff.after.get("role")) else []),
            *(f"{n}. {_text(as_sentence(one))}" for n, one in enumerate(steps, 1)),
            "",
        )
    titles = {place.route: place.title for place in reversed(results.progress.places.values())}
    yield from ("## Pages", "", *(f"- {_text(route)}: {_text(titles[route])}" for route in sorted(titles)), "")


def _by_severity(results: Results) -> list[tuple[Finding, bytes]]:
    return sorted(results.confirmed.values(), key=lambda one: (get_args(Severity).index(one[0].severity), one[0].id))


def _as_run(config: Config, setup: EpisodeSetup, results: Results, started_at: datetime) -> Run:
    """A finding that gates is a failed flow. The others are issues of the exploration itself."""
    run = empty_run(config)
    run.started_at, run.partial = started_at.isoformat(timespec="seconds"), True
    run.duration = round((datetime.now().astimezone() - started_at).total_seconds(), 3)
    run.errors += results.errors
    run.warnings += results.warnings
    whole = FlowResult("flow-1", "exploration", setup.role or None, "inferred", status="passed", mode="live")
    run.flows.append(whole)
    for finding, picture in _by_severity(results):
        shot = f"{config.explore_folder.name}/screenshots/{finding.id}.png" if picture else None
        if finding.severity == "high" and finding.id not in config.explore.accepted:
            steps = [
                StepResult(f"s{n}", one.words.intent[:200], "passed")
                for n, one in enumerate(_whole_trail(setup, finding), 1)
            ]
            last = steps[-1]
            last.status, last.observation, last.severity, last.screenshot = "failed", finding.text, "high", shot
            name = f"{finding.id}: {finding.title}"
            run.flows.append(
                FlowResult(
                    f"flow-{len(run.flows) + 1}",
                    name,
                    finding.role or None,
                    "inferred",
                    status="failed",
                    cause="app",
                    steps=steps,
                )
            )
        else:
            issue = StepResult(f"s1.{len(whole.steps) + 1}", f"{finding.id}: {finding.title}", "issue", "observed")
            issue.observation, issue.severity, issue.screenshot = finding.text, finding.severity, shot
            whole.steps.append(issue)
    return run


def write_up(
    config: Config, finding_store: FindingStore, earlier: Collection[str], proposals: Sequence[Proposal]
) -> ExplorationResult:
    setup, results = finding_store.setup, finding_store.results
    folder, redact = config.explore_folder, setup.guard.site.redactor.distinctive
    write_scaffold(config, folder, {"axe-core": AXE_VERSION})
    for finding, picture in results.confirmed.values():
        _write_spec(folder, setup, finding)
        if picture:
            write_atomically(folder / f"screenshots/{finding.id}.png", picture)
    places, waiting = len(results.progress.places), len(results.progress.waiting)
    counts = [
        f"{len(results.confirmed)} confirmed",
        f"{len(results.unconfirmed)} not confirmed",
        f"{len(results.fixed)} fixed",
    ]
    summary = " ".join([f"Findings: {', '.join(counts)}.", *results.tally])
    if places:
        left = f", and {waiting} scenarios are left for --resume" if waiting else ", and nothing is left to try"
        # Missions say themselves what they have left.
        left = left if waiting or not results.tally else ""
        summary += f" {places} place{'s' * (places > 1)} in {results.actions} actions{left}."
        summary += f" Flows proposed: {len(proposals)}."
        write_atomically(folder / "test_plan.md", redact("\n".join(_test_plan(results, proposals))))
    write_atomically(folder / "report.md", redact("\n".join(_report(config, setup, results, earlier, summary))))
    if proposals:
        stage(config, proposals, f"{folder.name}/report.md")
    run = _as_run(config, setup, results, finding_store.context.started_at)
    run.usage = finding_store.context.options.resolvers.usage
    return ExplorationResult(run, folder / "report.md", summary)
