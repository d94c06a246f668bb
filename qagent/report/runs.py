"""The record of each run in `qagent-reports/`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from qagent.core.files import write_atomically
from qagent.core.run import Run


def as_json(data: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(data), indent=2) + b"\n"


def stamped_path(folder: Path, prefix: str, run: Run, suffix: str = ".json") -> Path:
    return folder / f"{prefix}-{datetime.fromisoformat(run.started_at):%Y-%m-%d-%H%M%S}{suffix}"


def save_run(folder: Path, run: Run) -> None:
    record = as_json(run)
    write_atomically(stamped_path(folder, "qagent-plan", run), record)
    write_atomically(folder / "latest.json", record)
