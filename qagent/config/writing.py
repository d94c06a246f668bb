"""Replace a person's files, each one atomically, through a symlink and with the mode that it had."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError


def write_files(texts: Mapping[Path, str]) -> None:
    """Every draft is written before any file is replaced, so that a full disk does not leave half of the edits."""
    drafts: dict[Path, Path] = {}
    try:
        for file, text in texts.items():
            real = file.resolve()
            handle, name = tempfile.mkstemp(prefix=f".{real.name}.", suffix=".tmp", dir=real.parent)
            drafts[real] = Path(name)
            with os.fdopen(handle, "wb") as draft:
                draft.write(text.encode())
            shutil.copymode(real, name)
        for file, ready in drafts.items():
            ready.replace(file)
    except OSError as error:
        raise QAgentError(f"Cannot write {shown_path(file)}: {error.strerror}. Check the disk and its owner.") from None
    finally:
        for left in drafts.values():
            left.unlink(missing_ok=True)
