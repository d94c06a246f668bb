"""Replace a person's files, each one atomically and through a symlink."""

from collections.abc import Mapping
from pathlib import Path

from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError
from qagent.core.files import write_together


def write_files(texts: Mapping[Path, str]) -> None:
    try:
        write_together({file.resolve(): text for file, text in texts.items()})
    except OSError as error:
        file = shown_path(Path(error.filename))
        raise QAgentError(f"Cannot write {file}: {error.strerror}. Check the disk and its owner.") from None
