"""Lays the stored files of a release out as a project."""

import json
from pathlib import Path

from released_app import ENV

FIXTURES = Path(__file__).parent / "1.0.0"
# Stands for the app's address, whose port differs from run to run.
APP_URL = "http://app.test"
# Under its own name, such a file would keep the fixtures beside it out of git.
GITIGNORE = "dot-gitignore"
# A flow whose name is no file name.
FEES = "Fees: summer & winter"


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


def holds(today, released):
    """Whether today's data has all of the released data. It may have more keys, and a newer `format`."""
    if isinstance(released, dict):
        return all(key in today and (key == "format" or holds(today[key], item)) for key, item in released.items())
    if isinstance(released, list):
        return len(today) == len(released) and all(map(holds, today, released))
    return today == released


def selecting(names):
    return [word for name in names for word in ("--flow", name)]


def commit_all(project):
    git = ["git", "-c", "user.name=QA", "-c", "user.email=qa@app.test", "-c", "commit.gpgsign=false"]
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        assert project.execute([*git, *command], project.folder).returncode == 0
