"""What was said to and by the models of one command, as JSON lines."""

import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from qagent.config.problems import shown_path
from qagent.models.protocol import ModelError

TRANSCRIPT_FORMAT = 1


class Transcript:
    def __init__(self, folder: Path, redact: Callable[[str], str]) -> None:
        self._path = folder / f"transcript-{datetime.now():%Y-%m-%d-%H%M%S}.jsonl"
        self._redact = redact

    def add(self, kind: str, **fields: object) -> None:
        values = {name: self._redacted(value) for name, value in fields.items()}
        line = json.dumps({"format": TRANSCRIPT_FORMAT, "type": kind} | values)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")
        except OSError as error:
            raise ModelError(
                f'{shown_path(self._path)} cannot be written: {error.strerror}. Fix that, or unset "model.transcript"'
            ) from None

    def _redacted(self, data: object) -> object:
        """Text by text, since a replacement in the finished line could break its JSON."""
        if isinstance(data, dict):
            return {self._redact(key): self._redacted(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self._redacted(item) for item in data]
        return self._redact(data) if isinstance(data, str) else data
