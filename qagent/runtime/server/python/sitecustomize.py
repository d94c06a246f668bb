"""Runs first in each Python process of the app, and reports the lines that ran and the files that were opened.

A process leaves `NAME.started` in the folder, and `NAME.json` when it ends or when `collect` appears there.
"""

import atexit
import contextlib
import importlib.util
import json
import os
import signal
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import Any

_SETTINGS = json.loads(os.environ["QAGENT_COVERAGE"])
_FOLDER = Path(_SETTINGS["folder"])
# Bound now, since gevent and its like replace it later.
_sleep = time.sleep


def _load_coverage() -> Any:
    """QAgent's own copy, and nothing else from its environment, so the app needs none and keeps its versions."""
    spec = importlib.util.spec_from_file_location("coverage", _SETTINGS["coverage"])
    assert spec and spec.loader
    module = sys.modules["coverage"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _Collector:
    def __init__(self) -> None:
        self._opened: set[str] = set()
        self._coverage = _load_coverage().Coverage(
            data_file=None,
            config_file=False,
            include=[f"{root}/*" for root in _SETTINGS["roots"]],
            omit=["*/site-packages/*", __file__],
        )
        self._coverage.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer", "already-imported"])
        self._begin()
        self._announce()
        self._coverage.start()
        sys.addaudithook(self._audit)
        atexit.register(self._report)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._begin)
        # Workers end in these two ways, and neither runs `atexit`.
        self._exit, os._exit = os._exit, self._report_and_exit  # type: ignore[assignment]
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, self._report_and_end)

    def _begin(self) -> None:
        self._name, self._lock = uuid.uuid4().hex, threading.Lock()
        self._reporters: set[int] = set()
        self._is_ending = False
        threading.Thread(target=self._report_when_asked, daemon=True).start()

    def _announce(self) -> None:
        with contextlib.suppress(OSError):
            (_FOLDER / f"{self._name}.started").touch()

    def _report_when_asked(self) -> None:
        # A fork that only starts another program is gone by then.
        _sleep(0.05)
        self._announce()
        while not (_FOLDER / "collect").exists():
            _sleep(0.05)
        self._report()

    def _audit(self, event: str, arguments: "tuple[Any, ...]") -> None:
        if event == "open" and isinstance(arguments[0], (str, bytes)) and not arguments[2] & os.O_WRONLY:
            with contextlib.suppress(OSError):
                self._opened.add(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100
        elif event == "os.exec":
            self._report()

    def _report(self) -> None:
        self._reporters.add(threading.get_ident())
        # So that a report which fails is missed.
        self._announce()
        with self._lock, contextlib.suppress(Exception):
            data = self._coverage.get_data()
            lines = {path: data.lines(path) for path in data.measured_files()}
            part = _FOLDER / f"{self._name}.part"
            part.write_text(json.dumps({"lines": lines, "opened": list(self._opened)}))
            part.replace(part.with_suffix(".json"))
        self._reporters.discard(threading.get_ident())
        if self._is_ending:
            os.kill(os.getpid(), signal.SIGTERM)

    def _report_and_exit(self, status: int) -> None:
        self._report()
        self._exit(status)

    def _report_and_end(self, number: int, _: object) -> None:
        self._is_ending = True
        signal.signal(number, signal.SIG_DFL)
        # A pool signals a worker that is already leaving, and the report that this interrupts must go on.
        if threading.get_ident() not in self._reporters:
            self._report()


def _run_the_hidden_one() -> None:
    """This file takes the place of any other of its name."""
    sys.path[:] = [one for one in sys.path if Path(one) != Path(__file__).parent]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = own


try:
    _Collector()
except Exception as error:
    with contextlib.suppress(OSError):
        (_FOLDER / "failed").write_text(f"{type(error).__name__}: {error}", encoding="utf-8")
_run_the_hidden_one()
