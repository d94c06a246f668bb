"""The config's flows and how each stands, kept current while its files are edited."""

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from qagent.author.drafts import Written
from qagent.author.recorder import keep_secrets
from qagent.config.edit.flows import Edit, apply_edits
from qagent.config.load import load_config, read_suite
from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.config.read.flow_file import is_json
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow
from qagent.core.run import FlowResult
from qagent.learn.proposals import staging_path
from qagent.report.runs import latest_results
from qagent.script.store import Store


def _stamp(path: Path) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        return path.stat().st_mtime_ns, path.stat().st_size
    return None


class Project:
    def __init__(self, config: Config, url: str | None) -> None:
        self.config, self._url = config, url
        # The latest of each flow, by its name.
        self.results: dict[str, FlowResult] = latest_results(config.reports_folder)
        # Why the files, as they are now, do not load. The last config that did stays in use.
        self.problem: str | None = None
        self._stamps = self._stamps_now()
        self._read()

    def _read(self) -> None:
        flows = read_suite(self.config.path).written.get("flows") or []
        self.written: dict[str, Written] = {str(flow["name"]): flow for flow in flows}
        self.note_scripts()

    def note_scripts(self) -> None:
        store = Store(self.config)
        self._states = {flow.name: store.standing(flow).state for flow in self.config.flows}

    def _stamps_now(self) -> dict[Path, tuple[int, int] | None]:
        """A folder's own changes when a file is added that an `include` pattern may match."""
        config = self.config
        files = {config.path, *config.included, *(file for flow in config.flows for file in flow.example_files)}
        others = (*{file.parent for file in config.included}, config.folder / ".env", staging_path(config))
        return {path: _stamp(path) for path in (*files, *others)}

    def was_edited(self) -> bool:
        return self._stamps_now() != self._stamps

    def reload(self) -> list[Flow] | None:
        """The flows whose definitions have changed, or None if no file has."""
        if (stamps := self._stamps_now()) == self._stamps:
            return None
        self._stamps, old = stamps, {flow.name: flow for flow in self.config.flows}
        try:
            self.config, self.problem = load_config(self.config.path, url=self._url), None
            self._read()
        except QAgentError as error:
            self.problem = str(error)
            return []
        # A file that was written while it was being read is then read once more.
        self._stamps = {path: stamps.get(path, now) for path, now in self._stamps_now().items()}
        return [flow for flow in self.config.flows if old.get(flow.name) != flow]

    def flows_written_as(self, name: str) -> list[Flow]:
        return [flow for flow in self.config.flows if name == (flow.declared_as or flow.name)]

    def result_of(self, name: str) -> FlowResult | None:
        """Of a flow with several rows or browsers, one that did not pass."""
        results = [one for flow in self.flows_written_as(name) if (one := self.results.get(flow.name))]
        return next((one for one in results if one.status != "passed"), next(iter(results), None))

    def is_editable(self, name: str) -> bool:
        return all(not flow.file or is_json(flow.file) for flow in self.flows_written_as(name))

    def listing(self) -> Iterable[dict[str, Any]]:
        by_name: dict[str, list[Flow]] = {}
        for flow in self.config.flows:
            by_name.setdefault(flow.declared_as or flow.name, []).append(flow)
        for name, flows in by_name.items():
            states = [self._states[flow.name] for flow in flows]
            statuses = [one.status for flow in flows if (one := self.results.get(flow.name))]
            yield {
                "name": name,
                "script": next((one for one in states if one != "current"), "current"),
                "status": next((one for one in statuses if one != "passed"), next(iter(statuses), None)),
                "file": shown_path(flows[0].file or self.config.path),
            }

    def save(self, base: Written | None, draft: Written, secrets: Mapping[str, str]) -> list[str]:
        """Gives the names of the secrets that it put into .env."""
        if self.problem:
            raise QAgentError(f"Not saved, since the files do not load as they are now. {self.problem}")
        apply_edits(self.config, [Edit(base, draft)])
        used = keep_secrets(self.config.folder, draft, secrets)
        self.reload()
        return used
