"""The collectors for Python and Node, which get into the app's processes through their environment."""

import asyncio
import importlib.util
import json
import os
import time
from pathlib import Path
from typing import Any

from qagent.browser.record.coverage import Coverage
from qagent.config.model import Config
from qagent.run.server.activity import Activity, NotCollected, Repositories, text_of

_RUNTIME = Path(__file__).parents[2] / "runtime/server"
_POLL_SECONDS = 0.15
_REPORT_SECONDS = 15


class InjectedCollector:
    """For one life of the app."""

    def __init__(self, config: Config, repositories: Repositories, folder: Path) -> None:
        self._config, self._repositories, self._folder = config, repositories, folder

    def variables(self) -> dict[str, str]:
        present = os.environ | self._config.environment.variables()
        library = importlib.util.find_spec("coverage")
        settings = {
            "folder": str(self._folder),
            "roots": self._repositories.roots,
            "coverage": library and library.origin,
        }
        if self._config.app.coverage == "python":
            name, value, separator = "PYTHONPATH", str(_RUNTIME / "python"), os.pathsep
        else:
            preload = json.dumps((_RUNTIME / "preload.cjs").as_posix(), ensure_ascii=False)
            name, value, separator = "NODE_OPTIONS", f"--require {preload}", " "
        return {"QAGENT_COVERAGE": json.dumps(settings), name: separator.join(filter(None, [value, present.get(name)]))}

    def _silent(self) -> int:
        return sum(not path.with_suffix(".json").exists() for path in self._folder.glob("*.started"))

    async def collect(self) -> Activity:
        (self._folder / "collect").touch()
        deadline = time.monotonic() + _REPORT_SECONDS
        await asyncio.sleep(_POLL_SECONDS)
        while (silent := self._silent()) and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        if (failed := self._folder / "failed").exists():
            raise NotCollected(f"coverage.py did not load in the app's Python ({failed.read_text(encoding='utf-8')})")
        if silent:
            raise NotCollected(f"{silent} of the app's processes did not report, as when one is killed")
        activity = Activity()
        for path in self._folder.glob("*.json"):
            self._add(activity, json.loads(path.read_bytes()))
        if not activity.ran:
            language = self._config.app.coverage
            raise NotCollected(
                f"app.start ran no {language} code of the repository, or did not pass on its environment"
            )
        return activity

    def _add(self, activity: Activity, report: dict[str, Any]) -> None:
        activity.opened.update(report["opened"])
        for path, lines in report.get("lines", {}).items():
            activity.ran[path].update(lines or ())
        scripts: dict[str, list[list[dict[str, Any]]]] = {}
        for script in report.get("scripts", ()):
            if (path := os.path.realpath(script["path"])) in self._repositories.names and Path(path).is_file():
                scripts.setdefault(path, []).append(script["functions"])
        for path, takes in scripts.items():
            text = text_of(path)
            coverage, size = Coverage(text), len(text.encode("utf-16-le")) // 2
            # V8 may have run another text than the file's, as when a loader compiles TypeScript.
            if max(span["endOffset"] for take in takes for one in take for span in one["ranges"]) == size:
                for functions in takes:
                    coverage.add(functions)
                idle = coverage.lines().idle
            else:
                idle = set()
            activity.ran[path] |= set(range(1, text.count("\n") + 2)) - idle
