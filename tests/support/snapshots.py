"""Snapshots of the tests' pages and the benchmarks', saved so that tests can read a page with no browser.

To refresh them after a change to a page or to the page model: PYTHONPATH=tests python -m support.snapshots
"""

import dataclasses
import gzip
import json
import tempfile
from functools import cache
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

import msgspec

from qagent.core.snapshot import Node, Snapshot
from support import PAGES, ROOT, Project, Server
from support.live_steps import Walker

REFRESH = "The saved snapshots are out of date. Run: PYTHONPATH=tests python -m support.snapshots"
FOLDER = Path(__file__).with_name("saved_snapshots")
OWN_PAGES = {path.stem: path for path in sorted(PAGES.glob("*.html"))}
APP_PAGES = {path.name.split(".")[0]: path for path in sorted(ROOT.glob("benchmarks/pages/*.html.gz"))}
# A saved page of an app may still name that app's hosts.
OFFLINE = {"Content-Security-Policy": "default-src 'self' 'unsafe-inline' data:"}
_hints = cache(get_type_hints)


def _field_names():
    return [field.name for kind in (Snapshot, Node) for field in dataclasses.fields(kind)]


def _plain(value):
    """A node inside a field is written as its ref."""
    if isinstance(value, Node):
        return value.ref
    if dataclasses.is_dataclass(value):
        return _fields(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return msgspec.to_builtins(value, order="deterministic")


def _fields(thing):
    """Those that are not at their default."""
    return {
        field.name: _plain(value)
        for field in dataclasses.fields(thing)
        if (value := getattr(thing, field.name))
        != (field.default if field.default_factory is dataclasses.MISSING else field.default_factory())
    }


def _read(value, hint, nodes):
    kinds = get_args(hint)
    if value is None or (isinstance(value, str) and str in (hint, *kinds)):
        return value
    if Node in (hint, *kinds) and isinstance(value, int):
        return nodes[value]
    if dataclasses.is_dataclass(hint):
        return hint(**{name: _read(item, _hints(hint)[name], nodes) for name, item in value.items()})
    if get_origin(hint) is dict:
        return {key: _read(item, kinds[1], nodes) for key, item in value.items()}
    if get_origin(hint) in (list, tuple):
        return get_origin(hint)(_read(item, kinds[0], nodes) for item in value)
    return msgspec.convert(value, hint)


def _fill(thing, saved, nodes):
    for name, value in saved.items():
        setattr(thing, name, _read(value, _hints(type(thing))[name], nodes))


def dumps(snapshot):
    """One node to a line, so that a diff shows what a change did to the page model."""
    rows = [_field_names(), _fields(dataclasses.replace(snapshot, nodes=[])), *map(_fields, snapshot.nodes)]
    return "[" + ",\n".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows) + "]\n"


def loads(text, *, refreshable=True):
    """One whose page is not at hand keeps the defaults of any newer field."""
    names, page, *rows = json.loads(text)
    assert names == _field_names() or not refreshable, REFRESH
    nodes = [Node(row["ref"], row["tag"]) for row in rows]
    for node, row in zip(nodes, rows, strict=True):
        _fill(node, row, nodes)
    snapshot = Snapshot("", "", [])
    _fill(snapshot, page, nodes)
    snapshot.nodes = nodes
    return snapshot


def saved(name):
    return loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def take(pages, folder):
    """Yield each page's name and its snapshot, from a real browser."""
    with Server() as server, Walker(Project(folder, server.url)) as walker:
        for name, path in pages.items():
            html = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            server.page(f"/{name}", html.decode(), headers=OFFLINE)
            yield name, walker.snapshot(f"/{name}")


def refresh():
    with tempfile.TemporaryDirectory() as folder:
        texts = {name: dumps(snapshot) for name, snapshot in take(OWN_PAGES | APP_PAGES, Path(folder))}
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.json"):
        old.unlink()
    for name, text in texts.items():
        (FOLDER / f"{name}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    refresh()
