"""`qagent test --last-failed`."""

from collections.abc import Sequence
from pathlib import Path

from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow
from qagent.report.runs import LATEST, load_run
from qagent.report.wording import plain


def failed_before(config: Config, record: str, selected: Sequence[Flow]) -> list[Flow]:
    """Those of the selected flows that did not pass in a recorded run, by default the latest."""
    path = Path(record) if record else config.reports_folder / LATEST
    if not path.exists():
        advice = "Name the JSON file of a run." if record else "Run qagent test first, or name the file of a run."
        raise QAgentError(f"There is no run at {shown_path(path)}. {advice}")
    # A flow is skipped only because a parent did not pass.
    failed = [flow for flow in load_run(path).flows if flow.status != "passed"]
    names = dict.fromkeys(flow.name for flow in failed if flow.source == "config")
    if failed and not names:
        raise QAgentError(f"Only inferred flows did not pass in {shown_path(path)}. To infer them again: qagent test")
    if not names:
        raise QAgentError(f"Nothing failed in {shown_path(path)}, so nothing was tested.")
    known = {flow.name for flow in config.flows}
    for name in (name for name in names if name not in known):
        print(plain(f'Warning: "{name}" did not pass in that run, but {config.path.name} no longer has it.'))
    flows = [flow for flow in selected if flow.name in names]
    if not flows:
        where = "among the selected flows" if known & names.keys() else f"still in {config.path.name}"
        raise QAgentError(f"No flow that failed in {shown_path(path)} is {where}, so nothing was tested.")
    return flows
