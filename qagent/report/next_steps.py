"""What a person can do next about a flow's result, each with its command."""

import contextlib
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qagent.config.load import find_config, load_config
from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError
from qagent.core.run import FlowResult, Run


class NextStep(NamedTuple):
    label: str
    command: str | None
    note: str | None = None


def flags_for(run: Run, config: Config) -> list[str]:
    """What a command needs, from the current folder, in order to reach the run's config and app."""
    found, url = None, run.url
    with contextlib.suppress(QAgentError):
        found = find_config(None).resolve()
    with contextlib.suppress(QAgentError):
        # Loaded again, since `--url` has replaced the address in this one.
        written = load_config(config.path, check_files=False)
        url = written.environment.redactor().text(written.app_url)
    flags = [] if found == config.path.resolve() else ["--config", shown_path(config.path)]
    return flags if url.rstrip("/") == run.url.rstrip("/") else [*flags, "--url", run.url]


def awaits_acceptance(flow: FlowResult) -> bool:
    if flow.status == "passed":
        return any(heal.used for step in flow.steps for heal in step.heals)
    return bool(flow.problem and flow.problem.pictures)


def next_steps(flow: FlowResult, flags: Sequence[str]) -> Iterator[NextStep]:
    def command(name: str, *arguments: str) -> str:
        return shlex.join(["qagent", name, *flags, *arguments])

    if awaits_acceptance(flow):
        what = "The heal" if flow.status == "passed" else "If the change is meant, the new baseline"
        note = f"{what} waits to be accepted, unless that was settled at the terminal."
        yield NextStep("Accept", command("test", "--apply-proposals"), note)
    if flow.status == "passed" and not flow.flaky:
        return
    if flow.source == "inferred":
        yield NextStep("Rerun", None, "It was inferred and is not in the config. Repeat the command of this run.")
        return
    if any(not heal.used for step in flow.steps for heal in step.heals):
        yield NextStep("Heal", command("test", "--flow", flow.name, "--heal"))
    yield NextStep("Rerun", command("test", "--flow", flow.name, *(("--repeat", "10") if flow.unsteady else ())))
    yield NextStep("Studio", command("studio"), f'Then choose "{flow.name}".')
