"""Reads what went wrong in the last run."""

import msgspec

from qagent.config.model import Config
from qagent.core.errors import QAgentError
from qagent.core.run import FlowResult, Run
from qagent.mcp import content
from qagent.mcp.content import Content
from qagent.report.wording import counts

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def _latest_run(config: Config) -> Run:
    try:
        return msgspec.json.decode((config.reports_folder / "latest.json").read_bytes(), type=Run)
    except FileNotFoundError:
        raise QAgentError("There is no run yet. Call test.") from None
    except msgspec.DecodeError as error:
        raise QAgentError(f"{config.reports_folder.name}/latest.json cannot be read ({error}). Call test.") from None


def _screenshot(config: Config, flow: FlowResult) -> Content:
    if not (flow.problem and flow.problem.screenshot):
        return []
    path = (config.folder / flow.problem.screenshot).resolve()
    # The record may have come from elsewhere, and must not make the server hand out any file that it names.
    if not (path.is_relative_to(config.reports_folder.resolve()) and path.is_file()):
        return []
    png = path.read_bytes()
    return content.image(png) if png.startswith(_PNG_SIGNATURE) else []


def last_failure(config: Config, name: str | None) -> Content:
    run = _latest_run(config)
    heading = f"The run of {run.started_at} at {run.url}: {counts(run)}."
    failures = {flow.name: flow for flow in run.flows if flow.status in ("failed", "error")}
    if not failures:
        return content.text(heading, "Nothing failed.")
    listing = f"Did not pass: {', '.join(failures)}."
    flow = failures.get(name or next(iter(failures)))
    if not flow:
        raise QAgentError(f'The last run has no failure of "{name}". {listing}')
    return content.text(heading, listing) + content.every_step(flow) + _screenshot(config, flow)
