"""Finds axe-core, which Deque publishes on npm."""

import shutil
import subprocess
from pathlib import Path

from qagent.config.model import Config
from qagent.core.files import SHARED, user_cache

AXE_VERSION = SHARED["axeVersion"]
_FILE = "node_modules/axe-core/axe.min.js"
_INSTALL_SECONDS = 60


def find_axe(config: Config) -> Path | None:
    """The project's own copy, else one in the user's cache, which npm is asked for once."""
    cache = user_cache() / f"axe-core-{AXE_VERSION}"
    for folder in (config.scripts_folder, config.folder, *config.folder.parents, cache):
        if (folder / _FILE).is_file():
            return folder / _FILE
    if npm := shutil.which("npm"):
        command = [npm, "install", "--ignore-scripts", "--no-audit", "--prefix", str(cache), f"axe-core@{AXE_VERSION}"]
        try:
            subprocess.run(command, capture_output=True, timeout=_INSTALL_SECONDS, check=True)
        except (OSError, subprocess.SubprocessError):
            return None
    return cache / _FILE if npm else None
