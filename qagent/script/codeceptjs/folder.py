"""Writes `qagent-codeceptjs/`. `support/` is kept current, and a test until somebody edits it."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from qagent.config.model import Config
from qagent.core.files import RUNTIME, sole_writer, write_together
from qagent.script.files import read_text
from qagent.script.hashing import digest
from qagent.script.render import render_template
from qagent.script.scaffold import write_scaffold

FOLDER_NAME = "qagent-codeceptjs"
TEST_ENDING = "_test.js"
# The last CodeceptJS that runs on Node 20.
PACKAGES = {"codeceptjs": "4.1.0", "jiti": "2.7.0"}
_CONFIG = "codecept.conf.js"
_HEADER = "// Exported from qagent.json. Once you edit this file it is yours. "


def _signed(code: str) -> str:
    return f"{_HEADER}{digest(code)}\n{code}"


def _is_untouched(path: Path) -> bool:
    text = read_text(path) or ""
    return text == _signed(text.partition("\n")[2])


def _surroundings(config: Config) -> dict[str, str]:
    """All but the tests, by relative path. The steps run on the specs' support files, so that they mean the same."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_scaffold(config, scratch)
        wanted = [*(scratch / "support").iterdir(), scratch / ".env.example"]
        files = {path.relative_to(scratch).as_posix(): path.read_text(encoding="utf-8") for path in wanted}
        packages = json.loads((scratch / "package.json").read_bytes())["devDependencies"] | PACKAGES
    for path in (RUNTIME / "codeceptjs").iterdir():
        files[f"support/{path.name}"] = path.read_text(encoding="utf-8")
    files[_CONFIG] = render_template(_CONFIG)
    package = {"private": True, "type": "module", "scripts": {"test": "codeceptjs run"}, "devDependencies": packages}
    return files | {
        "package.json": json.dumps(package, indent=2) + "\n",
        ".gitignore": ".env\nnode_modules/\noutput/\n",
    }


def write_project(config: Config, tests: Mapping[str, str], of_flows: Iterable[str], *, force: bool) -> list[Path]:
    """Returns the tests that were edited, and so were not replaced.

    `tests` has the code of each by its file's name. `of_flows` also has the names of parents, which need no file.
    """
    folder = config.folder / FOLDER_NAME
    texts = {
        folder / name: text
        for name, text in _surroundings(config).items()
        if name.startswith("support/") or not (folder / name).exists()
    }
    with sole_writer(config.folder):
        fresh = {folder / name: _signed(code) for name, code in tests.items()}
        ours = [folder / name for name in of_flows]
        edited = [path for path in ours if not force and path.exists() and not _is_untouched(path)]
        texts |= {path: text for path, text in fresh.items() if path not in edited}
        # First, since a file system may take a renamed flow's new file for its old one.
        for path in list(folder.glob(f"*{TEST_ENDING}")):
            if path not in fresh and ((force and path in ours) or _is_untouched(path)):
                path.unlink()
        write_together({path: text for path, text in texts.items() if read_text(path) != text})
    return edited
