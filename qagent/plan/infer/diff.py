"""New text that a diff plainly puts on a known page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from qagent.config.model import Config
from qagent.core.changes import ChangedFile, Changes
from qagent.core.errors import QAgentError
from qagent.plan.changes.changelog import folder_of, sources_of
from qagent.plan.changes.patch import MAX_FILE_BYTES
from qagent.plan.infer.known import public_texts
from qagent.plan.infer.markup import certain_texts
from qagent.plan.infer.routes import FIXED_PATH, Route, routes_in

_MOST_FILES_READ = 200
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts")
NOT_THE_APP = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e|fixtures|docs?|examples?|benchmarks|vendor|node_modules|qagent-[^/]*)/"
    r"|(?:^|/)test_|[._](?:test|spec)\."
)


class Sighting(NamedTuple):
    # The fix or feature, in its author's words.
    change: str
    where: str
    page: str
    text: str


def _read(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_text(encoding="utf-8")
    return ""


def app_files(config: Config, changes: Changes) -> Iterator[tuple[ChangedFile, Path]]:
    """Each with its source's folder. The rest of a repository may hold other apps, whose pages this one lacks."""
    folders = []
    for source in (source for source in sources_of(config, changes.base) if source.type == "git"):
        with suppress(QAgentError):
            folders.append(folder_of(config, source))
    prefixes = [(folder.as_posix().rstrip("/") + "/", folder) for folder in folders]
    for file in changes.files:
        whole = f"{file.repository.as_posix()}/{file.path}"
        for prefix, folder in prefixes:
            if whole.startswith(prefix) and not NOT_THE_APP.search(whole[len(prefix) :]):
                yield file, folder
                break


class _Pages:
    """Knows at which address a file is served to a visitor."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._routes: dict[Path, list[Route]] = {}
        self._roots: dict[Path, bool] = {}

    @cached_property
    def _public(self) -> dict[str, list[str]]:
        return public_texts(self._config)

    @cached_property
    def _all_open(self) -> bool:
        with suppress(QAgentError):
            return not self._config.auth and urlsplit(self._config.app_url).path in ("", "/")
        return False

    def _proves(self, page: str, source: str) -> bool:
        return any(text in source for text in self._public.get(page, ()))

    def is_open(self, page: str, source: str) -> bool:
        """In an app with accounts, only a flow can show that a page needs none."""
        return self._all_open or self._proves(page, source)

    def _is_site_root(self, folder: Path) -> bool:
        """Some flow opens a page of this folder by its file's name, and finds that file's text."""
        if folder not in self._roots:
            self._roots[folder] = any(
                self._proves(page, _read(folder / (page[1:] + ("index.html" if page.endswith("/") else ""))))
                for page in self._public
                if page.endswith(("/", ".html"))
            )
        return self._roots[folder]

    def of_file(self, path: Path, top: Path, source: str) -> str | None:
        folders = [folder for folder in path.parents if folder.is_relative_to(top)]
        if templates := next((folder for folder in folders if folder.name == "templates"), None):
            if templates not in self._routes:
                modules = sorted(templates.parent.glob("*.py"))[:_MOST_FILES_READ]
                self._routes[templates] = [route for one in modules for route in routes_in(one.name, _read(one))]
            name = path.relative_to(templates).as_posix()
            return next((route.path for route in self._routes[templates] if route.template == name), None)
        # A fragment is no page, and a server that shows one file need not serve its neighbours.
        root = next(filter(self._is_site_root, folders), None)
        if not root or "{%" in source or "{{" in source:
            return None
        page = "/" + re.sub(r"(^|/)index\.html$", r"\1", path.relative_to(root).as_posix())
        by_name = any(one.endswith(".html") for one in self._public) or self._is_linked(root, page)
        is_page = by_name and re.search(r"(?i)<!doctype|<html|<title|<h1", source)
        return page if FIXED_PATH.fullmatch(page) and (self._proves(page, source) or is_page) else None

    def _is_linked(self, root: Path, page: str) -> bool:
        return bool(re.search(rf"""href=["']/?{re.escape(page[1:])}["']""", _read(root / "index.html")))


def _new_texts(file: ChangedFile, top: Path, pages: _Pages) -> Iterator[tuple[int, str, str]]:
    """The line, the page and the text."""
    path = file.repository / file.path
    source = _read(path)
    hunks = file.hunks or ()
    added = {hunk.new_start + offset: line for hunk in hunks for offset, line in enumerate(hunk.added)}
    removed = " ".join(line for hunk in hunks for line in hunk.removed)
    lines = source.split("\n")
    # A pull request need not be what is checked out.
    if any(lines[number - 1 : number] != [line] for number, line in added.items()):
        return
    if path.suffix == ".html":
        page = pages.of_file(path, top, source)
        if page and pages.is_open(page, source):
            texts = certain_texts(source)
            yield from ((line, page, text) for line, text in texts if line in added and text not in removed)
        return
    for route in routes_in(path.name, source):
        if changed := [line for line in route.lines if line in added]:
            html = _read(path.parent / "templates" / route.template) if route.template else route.html
            if pages.is_open(route.path, html):
                is_new = route.lines[0] in added and route.path not in removed
                texts = certain_texts(html) if is_new or not route.template else []
                fresh = [text for _, text in texts if is_new or (removed and text not in removed)]
                yield from ((changed[0], route.path, text) for text in fresh)


def sightings_in_diff(config: Config, changes: Changes) -> Iterator[Sighting]:
    """At most one for each commit, and one for each page of the work that is not committed."""
    from qagent.resolve.safety import danger_in

    pages, read = _Pages(config), 0
    done: set[object] = set()
    newest = {path: commit for commit in reversed(changes.commits) for path in commit.paths}
    for file, top in app_files(config, changes):
        commit = newest.get(file.path)
        if not (file.new_path and file.hunks and file.path.endswith((".html", *_CODE))) or commit in done:
            continue
        if (read := read + 1) > _MOST_FILES_READ:
            return
        for line, page, text in _new_texts(file, top, pages):
            if page not in done and not danger_in(page):
                done |= {page, commit or page}
                change = commit.message.partition("\n")[0] if commit else "Changed"
                yield Sighting(change, f"{file.path}:{line}", page, text)
                break
