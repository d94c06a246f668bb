"""Changes to QAgent's own files, and to the files that steps name."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qagent.config.model import Config
from qagent.plan.impact.edits import FileEdit
from qagent.plan.impact.evidence import Flows, Match
from qagent.script.store import Store

# Keys that change no verdict.
HARMLESS_KEYS = {"flows", "$schema", "reporters", "changelog", "inference", "limits", "learning", "trigger", "model"}


def _named(document: dict[str, Any]) -> dict[str, Any]:
    return {flow["name"]: flow for flow in document.get("flows", ())}


class OwnFiles:
    def __init__(self, config: Config, store: Store, bits: Mapping[str, Flows]) -> None:
        self._bits = bits
        self._all = (1 << len(bits)) - 1
        self._folder = config.folder.resolve()
        self._scripts = self._place(config.scripts_folder.name) + os.sep
        self._reports = self._place(config.reports_folder.name) + os.sep
        self._staging = self._place(config.learning.staging_path)
        self._configs = set(map(os.path.realpath, (config.path, *config.included)))
        # By its written name: the flow, its rows and its copies for the matrix.
        self._declared: dict[str, Flows] = defaultdict(int)
        self._used: dict[str, Flows] = defaultdict(int)
        for word in (*config.hooks.before, *config.hooks.after, *filter(None, [config.browser.init_script])):
            self._used[self._place(word)] = self._all
        for flow in config.flows:
            self._declared[flow.declared_as or flow.name] |= bits[flow.name]
            for path in flow.example_files:
                self._used[os.path.realpath(path)] |= bits[flow.name]
            for path in (
                store.spec_path(flow),
                store.script_path(flow),
                store.touched_path(flow),
                *store.login_paths(flow),
            ):
                self._used[self._scripts + path.name] |= bits[flow.name]
            for step in (*flow.steps, *flow.after):
                named = {"upload": step.value, "evaluate": step.target}.get(step.action)
                for word in (named,) if named else step.command:
                    self._used[self._place(word)] |= bits[flow.name]

    def _place(self, path: str) -> str:
        return os.path.normpath(self._folder / path)

    def matches(self, edit: FileEdit, place: str) -> list[Match] | None:
        """None for a file of the app. `place` is the file's absolute path."""
        if place in self._configs:
            return [self._config(edit, place)]
        if place in self._used:
            return [Match(self._used[place], edit.first_line, "is compiled to this file, or names it")]
        if place.startswith(self._scripts):
            orphan = place.endswith((".spec.ts", ".script.json", ".touched.json", ".login.ts"))
            return [] if orphan else [Match(self._all, edit.first_line, "every spec uses this file")]
        return [] if place.startswith(self._reports) or place == self._staging else None

    def _config(self, edit: FileEdit, place: str) -> Match:
        everything = Match(self._all, edit.first_line, "settings that all flows share changed")
        try:
            old, new = json.loads(edit.old_text.lstrip("\ufeff") or "{}"), json.loads(Path(place).read_bytes())
            if any(old.get(key) != new.get(key) for key in {*old, *new} - HARMLESS_KEYS):
                return everything
            before = _named(old)
            changed = [name for name, flow in _named(new).items() if before.get(name) != flow]
            if not self._declared.keys() >= set(changed):
                return everything
            return Match(sum(self._declared[name] for name in changed), edit.first_line, "its definition changed")
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return everything
