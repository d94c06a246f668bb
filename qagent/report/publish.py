"""Records a finished run, and hands it to the configured reporters."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path

from qagent.config.model import Config, ReporterSettings
from qagent.config.problems import shown_path
from qagent.core.errors import ExitCode, QAgentError
from qagent.core.run import Run
from qagent.report.runs import earlier_runs, prune, save_run

# Gives the file that it wrote for a person to open, if any.
Reporter = Callable[[Run, ReporterSettings, Config], Path | None]

CHATS = ("slack", "telegram")
# By name, so that a run imports only the SDKs that it sends with.
_MODULES = {"json": "json_file", "junit": "junit", "html": "html_page", "github": "github"} | {c: c for c in CHATS}


def _result(run: Run) -> object:
    return run.exit_code, {(flow.name, flow.status) for flow in run.flows if flow.status in ("failed", "error")}


def _is_due(run: Run, settings: ReporterSettings, config: Config) -> bool:
    if settings.on == "change":
        earlier = earlier_runs(config.reports_folder, run)
        alike = (one for one in earlier if (one.branch, one.url, one.partial) == (run.branch, run.url, run.partial))
        last = next(alike, None)
        return not last or _result(last) != _result(run)
    return settings.on == "always" or run.exit_code != ExitCode.PASSED


def send(config: Config, run: Run, reporters: Iterable[ReporterSettings]) -> Iterator[tuple[bool, str]]:
    """For each reporter, whether it worked and what to say of it. One that fails stops no other."""
    for settings in (settings for settings in reporters if settings.type in _MODULES):
        try:
            report: Reporter = import_module(f"qagent.report.{_MODULES[settings.type]}").report
            path = report(run, settings, config)
        except Exception as error:
            cause = str(error) if isinstance(error, QAgentError | OSError) else f"{type(error).__name__}: {error}"
            cause = config.environment.redactor().text(cause)
            yield False, f"Warning: the {settings.type} reporter failed: {cause}"
        else:
            sent = f"Sent to {settings.type}." if settings.type in CHATS else ""
            yield True, f"Report: {shown_path(path)}" if path else sent


def publish(config: Config, run: Run, *, notify: bool = True) -> list[str]:
    """Returns the lines to print. A shard notifies nobody, since its join does."""
    save_run(config.reports_folder, run)
    notify = notify and not run.shard
    due = [one for one in config.reporters if one.type not in CHATS or (notify and _is_due(run, one, config))]
    lines = [line for _, line in send(config, run, due) if line]
    prune(config.reports_folder, run, config.limits.kept_runs)
    return lines
