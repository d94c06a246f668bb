"""The record of each run in `qagent-reports/`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError
from qagent.core.files import write_atomically
from qagent.core.run import RUN_FORMAT, Run

LATEST = "latest.json"


def as_json(data: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(data), indent=2) + b"\n"


def stamped_path(folder: Path, prefix: str, run: Run, suffix: str = ".json") -> Path:
    return folder / f"{prefix}-{datetime.fromisoformat(run.started_at):%Y-%m-%d-%H%M%S}{suffix}"


def save_run(folder: Path, run: Run) -> None:
    record = as_json(run)
    write_atomically(stamped_path(folder, "qagent-plan", run), record)
    write_atomically(folder / LATEST, record)


def load_run(path: Path) -> Run:
    """Read the record of a run, or the `json` reporter's file, which holds one."""
    shown, content = shown_path(path), path.read_bytes()
    if content.startswith(b"PK"):
        raise QAgentError(f"{shown} is an archive. Unpack it, and name the {LATEST} in it.")
    try:
        # The standard parser also reads the byte order marks that a download through PowerShell adds.
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise QAgentError(f"{shown} is damaged, or is not JSON ({error}).") from None
    record = data.get("full_plan", data) if isinstance(data, dict) else data
    for part in (data, record):
        version = part.get("format") if isinstance(part, dict) else None
        if isinstance(version, int) and version > RUN_FORMAT:
            raise QAgentError(f"{shown} is in format {version}, which is newer than this QAgent reads. Upgrade QAgent.")
    try:
        return msgspec.convert(record, Run)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise QAgentError(
            f"{shown} is not the record of a QAgent run ({error})."
            f" Name a {LATEST}, a qagent-plan-<time>.json or a qagent-report-<time>.json."
        ) from None
