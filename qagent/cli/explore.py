"""`qagent explore`."""

import contextlib
import json
import math
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from qagent.cli.common import Invocation, say
from qagent.cli.pause import line_typed
from qagent.cli.stopping import run_until_stopped
from qagent.config.load import CONFIG_NAME, config_for_url, find_config
from qagent.config.model import Config
from qagent.config.problems import quoted, shown_path
from qagent.core.errors import ExitCode, QAgentError
from qagent.core.events import Event
from qagent.core.files import write_atomically
from qagent.core.template import credential_name
from qagent.explore.interactive import interactive
from qagent.explore.memory import open_memory
from qagent.explore.missions.from_changes import missions_for
from qagent.explore.missions.mission import Mission, as_yaml
from qagent.explore.personas.explorer import Budget
from qagent.explore.runner import Brief, explore, own_folder
from qagent.explore.write_up.files import ExplorationResult
from qagent.learn.proposals import staged
from qagent.plan.changes.changelog import read_changes
from qagent.report.publish import send
from qagent.report.runs import as_json
from qagent.report.wording import plain, usage
from qagent.run.options import Options, Resolvers

_DANGERS = {"logout": "log out", "delete": "delete", "pay": "pay"}
_HOW_TO = 'Type a step, or click in the page. "save NAME" keeps the steps as a flow, "?" suggests some, "quit" ends.'


def invocation_for(path: Path | None, url: str | None, role: str | None, *, headed: bool, quiet: bool) -> Invocation:
    """With a URL and no config, one is written, since the flows that are found need a place."""
    try:
        find_config(path)
    except QAgentError:
        if path or not url:
            raise
        document: dict[str, object] = {"version": 1, "app": {"url": config_for_url(url, Path.cwd()).app.url}}
        if role:
            account = {key: f"${{{credential_name(role, key)}}}" for key in ("username", "password")}
            document["auth"] = {role: account}
        write_atomically(Path(CONFIG_NAME), json.dumps(document | {"flows": []}, indent=2) + "\n")
        say(f"Wrote {CONFIG_NAME}.")
    return Invocation.load(path, url, headed=headed, quiet=quiet)


def budget_for(deep: bool | None, minutes: float, steps: int | None) -> Budget:
    budget = Budget(60 * minutes or math.inf, steps or math.inf)
    return budget if deep is None else replace(budget, depth=12, breadth=3) if deep else replace(budget, depth=1)


def dangers_named(names: Sequence[str]) -> frozenset[str]:
    if unknown := [name for name in names if name not in _DANGERS]:
        raise QAgentError(f"--allow takes logout, delete or pay, and not {quoted(unknown[0])}. Give it once for each.")
    return frozenset(_DANGERS[name] for name in names)


def refuse_clashes(ways: Sequence[str], *, idle_dry_run: bool) -> None:
    if len(ways) > 1:
        raise QAgentError(f"{ways[1]} does not go with {ways[0]}. Give one of them.")
    if idle_dry_run:
        raise QAgentError("--dry-run only writes the missions for the changes. Give --affected or --pr with it.")


def write_missions(invocation: Invocation, resolvers: Resolvers, base: str | None, pr: str | None) -> list[Mission]:
    config = invocation.config
    changes = read_changes(config, base, pr)
    missions = missions_for(config, changes, resolvers.models())
    if not missions and not changes.base:
        raise QAgentError(plain("\n".join(["The changes are not known. Check --base or --pr.", *changes.warnings])))
    for warning in changes.warnings:
        say(f"Warning: {warning}")
    if not missions:
        say("No file of the app has changed, so there is no mission.")
        return []
    write_atomically(path := own_folder(config) / "missions.yaml", as_yaml(missions))
    say("\n".join([f"Wrote {shown_path(path)}:", *(f"  {one.thread_id}: {one.prompt}" for one in missions)]))
    return missions


@contextlib.asynccontextmanager
async def _watching(
    options: Options, seconds: float, *, watched: bool
) -> AsyncIterator[tuple[Options, Callable[[ExplorationResult], None]]]:
    """Gives the options to explore with, and what is to be told the outcome."""
    if not watched:
        yield options, lambda _: None
        return
    from qagent.studio.live_view import open_live_view

    def emit(event: Event) -> None:
        options.emit(event)
        view(event)

    async with open_live_view(seconds) as (view, address):
        say(f"Watch it live: {address}")
        yield replace(options, emit=emit, pictures=True), view.conclude


def tend_memory(invocation: Invocation, export: Path | None, clear: Literal["checkpoints", "memory"] | None) -> None:
    with open_memory(invocation.config.explore_folder) as memory:
        if export:
            write_atomically(export, as_json(memory.model()))
            say(f"Wrote {export}.")
        if clear:
            memory.clear(clear)
            say(f"Cleared the {clear}.")


def _report(config: Config, outcome: ExplorationResult, said_later: str = "") -> None:
    run, account = outcome.run, outcome.account
    for warning in run.warnings:
        say(f"Warning: {warning}")
    for error in run.errors:
        if error != said_later:
            say(f"Error: {error}")
    for finding in account.confirmed:
        if finding.gates:
            say(f"✗ {finding.id}: {finding.title}: {finding.text}")
    if run.usage.calls:
        say(usage(run.usage))
    if account.began:
        say(account.verdict.summary)
    say(f"Report: {shown_path(outcome.page)}, and {shown_path(outcome.report)}")
    if run.gating("failed"):
        say('To accept a finding, add its id to "explore": {"accepted": […]} in the config.')
    if staged(config):
        say("To take what was proposed: qagent test --apply-proposals")
    for sent in send(config, run, config.reporters):
        say(sent.line)


def explore_alone(invocation: Invocation, brief: Brief, resolvers: Resolvers, *, watched: bool) -> ExitCode:
    config, outcomes = invocation.config, list[ExplorationResult]()

    async def work(given: Options) -> None:
        def ended(outcome: ExplorationResult) -> None:
            outcomes.append(outcome)
            if command_trace:
                command_trace.conclude(outcome.run)
            show(outcome)

        async with _watching(given, brief.budget.seconds, watched=watched) as (options, show):
            await explore(config, brief, options, ended)

    try:
        with invocation.tracing("explore") as command_trace, invocation.reporting("explore") as reporter:
            run_until_stopped(work(invocation.options(reporter, resolvers)))
    except (SystemExit, QAgentError) as cut:
        # To be stopped is how an exploration with no time limit ends.
        if not (isinstance(cut, SystemExit) and outcomes and outcomes[0].account.began):
            for outcome in outcomes:
                _report(config, outcome, said_later=str(cut))
            raise
    _report(config, outcomes[0])
    return outcomes[0].run.exit_code


def explore_together(invocation: Invocation, brief: Brief, resolvers: Resolvers, *, watched: bool) -> ExitCode:
    async def converse(given: Options) -> None:
        async with (
            _watching(given, math.inf, watched=watched) as (options, _),
            interactive(invocation.config, brief, options, lambda step: say(f"Noted: {step}")) as shared,
        ):
            say("\n".join([_HOW_TO, *await shared.suggestions()]))
            while (line := await line_typed()) and (line := line.strip() or "?") != "quit":
                word, _, name = line.partition(" ")
                if word == "save" and name:
                    say((await shared.save(name.strip())).message)
                else:
                    say("\n".join([*([] if line == "?" else [await shared.do(line)]), *await shared.suggestions()]))

    if not invocation.can_ask:
        raise QAgentError("--interactive waits for your steps, so it needs a terminal and does not work in CI.")
    # Its progress display would draw over what is typed, so only its messages are used.
    with invocation.reporting("explore") as reporter:
        pass
    run_until_stopped(converse(invocation.options(reporter, resolvers)))
    return ExitCode.PASSED
