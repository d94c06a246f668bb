"""`qagent init`."""

import json
from pathlib import Path

from qagent.cli.pipelines import pipeline_path, write_pipeline
from qagent.config.load import CONFIG_NAME, config_for_url, load_config
from qagent.core.errors import QAgentError
from qagent.core.files import ignore_in_git, write_atomically

_DEFAULT_URL = "http://localhost:3000"
_IGNORED = (".env", "qagent-reports/")


def _write_config(folder: Path, url: str | None) -> None:
    if (folder / CONFIG_NAME).exists():
        raise QAgentError(
            f"There is a {CONFIG_NAME} here already. Edit it, or check it with: qagent doctor\n"
            "To add only a pipeline, give --ci and no URL."
        )
    url = url or _DEFAULT_URL
    config = config_for_url(url if "://" in url else f"http://{url}", folder)
    first = {
        "name": "home-page",
        "description": 'Add what the page must show, such as: {"action": "verify", "expect": "\'Welcome\' is shown"}',
        "steps": [{"action": "navigate", "target": "./"}, {"action": "verify", "expect": "no error message is shown"}],
    }
    document = {"version": 1, "app": {"name": folder.name, "url": config.app.url}, "inference": "advisory"}
    write_atomically(config.path, json.dumps(document | {"flows": [first]}, indent=2, ensure_ascii=False) + "\n")
    ignore_in_git(folder, _IGNORED)
    print(f"Wrote {CONFIG_NAME}, and added {' and '.join(_IGNORED)} to .gitignore.")


def write_first_config(url: str | None, ci: str | None = None) -> None:
    folder = Path.cwd()
    is_new = not (folder / CONFIG_NAME).exists()
    if ci:
        # Asked first, so that a refusal leaves nothing half done.
        pipeline_path(folder, ci)
    if is_new or url or not ci:
        _write_config(folder, url)
    if ci:
        print("\n".join(write_pipeline(load_config(folder / CONFIG_NAME), ci)))
    if is_new:
        print(f"Next: write your flows in {CONFIG_NAME}, then run qagent compile and qagent test.")
