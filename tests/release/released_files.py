"""Lays the stored files of a release out as a project."""

import json
from pathlib import Path

from released_app import ENV

FIXTURES = Path(__file__).parent / "1.0.0"
# Stands for the app's address, whose port differs from run to run.
APP_URL = "http://app.test"
# Under its own name, such a file would keep the fixtures beside it out of git.
GITIGNORE = "dot-gitignore"


def files_in(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unpack(project, *layers, source=FIXTURES):
    """Write the `project` layer, and these over it."""
    for layer in ("project", *layers):
        for name, content in files_in(source / layer).items():
            path = project.folder / name.replace(GITIGNORE, ".gitignore")
            path.parent.mkdir(parents=True, exist_ok=True)
            is_json = path.suffix == ".json"
            path.write_bytes(content.replace(APP_URL.encode(), project.url.encode()) if is_json else content)
    project.env |= ENV
    return project


def read(path):
    return json.loads(path.read_bytes())


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
