"""Writes an exploration's files, and stages what it proposes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from qagent.browser.checks.axe import AXE_VERSION
from qagent.browser.site import redactor_for
from qagent.config.model import Config
from qagent.core.files import write_atomically
from qagent.core.run import Run
from qagent.core.script import SCRIPT_FORMAT, Script
from qagent.explore.episode import EpisodeSetup
from qagent.explore.finding_store import Results
from qagent.explore.findings import Finding
from qagent.explore.write_up.account import ExplorationAccount, Past, account_of, picture_name, spec_name
from qagent.explore.write_up.markdown import plan_lines, report_lines
from qagent.explore.write_up.record import as_run
from qagent.explore.write_up.web_page import report_page
from qagent.learn.proposals import Proposal, now, stage
from qagent.report.html_page import PAGE_NAME
from qagent.script.render import render
from qagent.script.scaffold import write_scaffold


@dataclass(frozen=True)
class ExplorationResult:
    run: Run
    account: ExplorationAccount
    # In Markdown, and as a page.
    report: Path
    page: Path


def _write_spec(folder: Path, setup: EpisodeSetup, finding: Finding) -> None:
    trail = (setup.login, *finding.trail) if finding.role and setup.login else finding.trail
    steps = tuple(one.performed for one in trail)
    script = Script(SCRIPT_FORMAT, finding.id, "", now(), "", "", steps, role=finding.role or None)
    # Without the lines that make it a compiled flow's, so that a copy in qagent-scripts is no orphan.
    body = render([[script]]).split("\n", 2)[2]
    write_atomically(folder / spec_name(finding), f"// Fails while the bug is there: {finding.title.lower()}.\n{body}")


def write_up(
    config: Config,
    setup: EpisodeSetup | None,
    results: Results,
    past: Past,
    flows: Sequence[Proposal],
    started_at: datetime,
) -> ExplorationResult:
    """`setup` is None for an exploration that did not get as far as its first page."""
    folder = config.explore_folder
    redactor = setup.guard.site.redactor if setup else redactor_for(config)
    redact = redactor.distinctive
    # A spec opens no profile, so it would fail with or without the bug.
    if setup and not config.browser.profile:
        write_scaffold(config, folder, {"axe-core": AXE_VERSION})
        for finding, _ in results.confirmed.values():
            _write_spec(folder, setup, finding)
    for pictured in (results.confirmed, results.remarks):
        for about, picture in pictured.values():
            if picture:
                write_atomically(folder / picture_name(about), picture)
    if setup and results.progress.places:
        write_atomically(folder / "test_plan.md", "\n".join(plan_lines(results.progress, flows, redact)))
    account = account_of(config, results, past, flows, redactor, began=bool(setup))
    run = as_run(config, account, setup.role if setup else "", started_at)
    write_atomically(report := folder / "report.md", "\n".join(report_lines(account)))
    write_atomically(page := folder / PAGE_NAME, report_page(config, account, run, redact))
    if proposals := [*flows, *results.lessons]:
        stage(config, proposals, f"{folder.name}/{report.name}")
    return ExplorationResult(run, account, report, page)
