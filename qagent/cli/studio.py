"""`qagent studio` and `qagent inspect`."""

import os
import sys
import webbrowser
from pathlib import Path

from qagent.cli.common import Invocation, say
from qagent.cli.stopping import run_until_stopped
from qagent.config.load import config_for_url, find_config
from qagent.core.errors import ExitCode, QAgentError
from qagent.core.events import Event, Notice


def _warn(event: Event) -> None:
    from qagent.report.wording import plain

    if isinstance(event, Notice):
        print(plain(event.text), file=sys.stderr, flush=True)


def open_studio(invocation: Invocation, url: str | None, port: int, *, opens: bool) -> None:
    from qagent.studio.server import serve

    def started(address: str) -> None:
        say(f"The studio is at {address}\nCtrl-C ends it.")
        # With no screen, Python would start a text browser in this terminal.
        has_a_screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if opens and has_a_screen and invocation.can_ask:
            webbrowser.open(address)

    def left(flow: str) -> None:
        say(f"This flow was not saved:\n{flow}")

    try:
        run_until_stopped(serve(invocation.config, url, invocation.options(_warn), port, started, left))
    except SystemExit:
        # To be stopped is how it ends.
        return


def _invocation(where: str, path: Path | None, url: str | None, *, headed: bool) -> Invocation:
    """A whole URL needs no config."""
    try:
        find_config(path)
    except QAgentError:
        if path or not (url or "://" in where):
            raise
        return Invocation(config_for_url(url or where, Path.cwd()), headed)
    return Invocation.load(path, url, headed=headed)


def print_inspection(
    where: str, role: str | None, path: Path | None, url: str | None, *, as_json: bool, headed: bool
) -> ExitCode:
    import msgspec

    from qagent.author.inspect import as_lines
    from qagent.author.inspecting import inspect_at

    invocation = _invocation(where, path, url, headed=headed)
    seen, problem = run_until_stopped(inspect_at(invocation.config, where, role, invocation.options(_warn)))
    if as_json:
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(seen), indent=2) + b"\n")
    else:
        say("\n".join(as_lines(seen)))
    if problem:
        _warn(Notice(f"This is as far as it got. {problem}"))
    return ExitCode.FAILED if problem else ExitCode.PASSED
