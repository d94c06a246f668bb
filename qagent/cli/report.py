"""`qagent report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args, get_type_hints

from qagent.cli.common import Invocation
from qagent.cli.learn import offer_from_shards
from qagent.config.model import Config, ReporterSettings
from qagent.config.problems import shown_path
from qagent.core.errors import ExitCode, QAgentError
from qagent.core.events import FlowFinished
from qagent.core.run import Run
from qagent.plan.shards import DURATIONS_NAME, save_durations
from qagent.report.join import find_parts, joined
from qagent.report.publish import CHATS, publish, send
from qagent.report.runs import LATEST, load_run
from qagent.report.wording import plain


def _print(invocation: Invocation, run: Run) -> None:
    with invocation.reporting("test", "--flow") as console:
        for flow in run.flows:
            console(FlowFinished(flow))
    console.summarise(run)


def _last_run(config: Config) -> Run:
    path = config.reports_folder / LATEST
    if not path.is_file():
        raise QAgentError(f"There is no run at {shown_path(path)}. Run qagent test first.")
    return load_run(path)


def _reporters(config: Config, channel: str | None) -> Sequence[ReporterSettings]:
    if channel is None:
        return config.reporters
    kind: Any = channel.lower()
    if kind not in (kinds := get_args(get_type_hints(ReporterSettings)["type"])):
        raise QAgentError(f'There is no channel "{channel}". There are: {", ".join(kinds)}')
    configured = [settings for settings in config.reporters if settings.type == kind]
    if not configured and kind in CHATS:
        raise QAgentError(f'{config.path.name} has no {kind} reporter. Add one to "reporters".')
    return configured or [ReporterSettings(kind)]


def send_again(invocation: Invocation, channel: str | None) -> ExitCode:
    """Whatever a reporter's `on` says. The exit code is of the sending, and not of the run."""
    config = invocation.config
    reporters, run = _reporters(config, channel), _last_run(config)
    if any(settings.type == "console" for settings in reporters):
        _print(invocation, run)
    outcomes = list(send(config, run, reporters))
    for outcome in outcomes:
        print(plain(outcome.line))
    return ExitCode.PASSED if all(outcome.worked for outcome in outcomes) else ExitCode.UNTESTED


def join_shards(invocation: Invocation, places: Sequence[Path]) -> ExitCode:
    parts, problems = find_parts(places)
    run = joined(invocation.config, parts, problems)
    _print(invocation, run)
    for outcome in publish(invocation.config, run):
        print(plain(outcome.line))
    offer_from_shards(invocation, run, [(part.folder, part.run) for part in parts])
    return run.exit_code


def write_durations(config: Config) -> None:
    print(f"Wrote the times of {save_durations(config, _last_run(config))} flows to {DURATIONS_NAME}. Commit it.")
