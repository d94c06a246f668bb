"""Records a finished run, and hands it to the configured reporters."""

from qagent.config.model import Config
from qagent.core.run import Run
from qagent.report.json_file import write_json_report
from qagent.report.runs import save_run


def publish(config: Config, run: Run) -> None:
    save_run(config.reports_folder, run)
    for settings in config.reporters:
        if settings.type == "json":
            write_json_report(config.folder / config.environment.fill(settings.path or config.reports_folder.name), run)
