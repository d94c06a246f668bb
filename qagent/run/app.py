"""Whether the app is up. One that is down is started when it is local, and waited for when it is remote."""

import asyncio
import contextlib
import http.client
import os
import signal
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
from threading import Thread
from typing import Self
from urllib.parse import quote, urlsplit

from qagent.browser.site import Site
from qagent.config.address import is_local
from qagent.core.events import Emit, Notice
from qagent.core.processes import kill_with_children

_GATEWAY_STATUSES = (502, 503, 504)
_PROBE_SECONDS = 10
_SECONDS_BETWEEN_PROBES = 1
_START_SECONDS = 120
_STOP_SECONDS = 3
_LOG_TAIL = 600


def probe(site: Site) -> str | None:
    """Why the app is down, or None. Any other answer, such as a redirect or a 401, shows that it is up."""
    parts = urlsplit(site.url)
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{quote(parts.path, safe='/%')}"
    # With no handler for redirects, so that the headers go nowhere else.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler({} if is_local(url) else None))
    opener.add_handler(urllib.request.HTTPHandler())
    headers = {}
    if parts.scheme == "https":
        # The browser judges the certificate. This only asks whether anything answers, and so sends no secret.
        opener.add_handler(urllib.request.HTTPSHandler(context=ssl._create_unverified_context()))
    else:
        headers = {name: site.config.environment.fill(value) for name, value in site.config.browser.headers.items()}
    try:
        with opener.open(urllib.request.Request(url, headers=headers), timeout=_PROBE_SECONDS) as response:
            return f"it answers {response.status}" if response.status in _GATEWAY_STATUSES else None
    except TimeoutError:
        # It took the connection, so it is slow and not down.
        return None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        return str(getattr(cause, "strerror", None) or cause).lower()


class App:
    """Stops, on the way out, an app that it started."""

    def __init__(self, site: Site, emit: Emit) -> None:
        self._site = site
        self._emit = emit
        self._process: subprocess.Popen[bytes] | None = None
        self._output = bytearray()
        self._was_up = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop()

    def renew(self, site: Site, emit: Emit) -> None:
        """Keep the app for another run."""
        self._site, self._emit = site, emit

    @property
    def is_own(self) -> bool:
        """Whether it was started here."""
        return self._process is not None

    @property
    def _has_ended(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def _stop(self) -> None:
        if not self._process:
            return
        if sys.platform == "win32":
            kill_with_children(self._process.pid)
            return
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(self._process.pid, ending)
                self._process.wait(_STOP_SECONDS)

    async def why_down(self) -> str | None:
        cause = await asyncio.to_thread(probe, self._site)
        return cause and self._site.redactor.text(f"the app at {self._site.url} is down: {cause}")

    async def ensure_up(self) -> str | None:
        """Return why the app cannot be tested, or None."""
        down = await self.why_down()
        local = is_local(self._site.url)
        if down and not self._has_ended and (not local or self._was_up or self._process):
            down = await self._wait(down)
        if down and local and (not self._process or self._has_ended):
            down = await self._bring_up(down)
        self._was_up |= not down
        return down

    async def _bring_up(self, down: str | None) -> str | None:
        if not (command := self._site.config.app.start):
            return f'{down}. Start it, or name the command that does in "app.start"'
        # An earlier start may have left children that hold the port.
        self._stop()
        process = self._start(command)
        reader = Thread(target=self._keep_tail, args=(process,), daemon=True)
        reader.start()
        deadline = time.monotonic() + _START_SECONDS
        # A command that ends well may have left the app running in the background.
        while down and not process.poll() and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            down = await self.why_down()
        if process.poll():
            await asyncio.to_thread(reader.join, _STOP_SECONDS)
        ending = f"exited with {process.returncode}" if process.poll() else f"did not bring it up in {_START_SECONDS}s"
        said = self._site.redactor.text(self._output.decode(errors="replace"))[-_LOG_TAIL:].strip()
        return down and f"{down}, and app.start {ending}{said and ': ' + said}"

    async def _wait(self, down: str | None) -> str | None:
        """A preview deployment is often still coming up when its tests start, and a watched app restarts."""
        seconds = self._site.config.timeouts.app
        if not seconds:
            return down
        self._emit(Notice(f"Waiting up to {seconds:g}s (timeouts.app), because {down}"))
        deadline = time.monotonic() + seconds
        while down and not self._has_ended and (left := deadline - time.monotonic()) > 0:
            await asyncio.sleep(min(left, _SECONDS_BETWEEN_PROBES))
            down = await self.why_down()
        if self._has_ended:
            return down
        return down and f"{down}, and it did not come up in {seconds:g}s (timeouts.app)"

    def _start(self, command: str) -> "subprocess.Popen[bytes]":
        config = self._site.config
        self._emit(Notice(self._site.redactor.text(f"Starting the app: {command}")))
        # The shell expands ${NAME} itself, so a value never becomes part of the command's text.
        process = self._process = subprocess.Popen(
            command,
            shell=True,
            cwd=config.folder,
            env=os.environ | config.environment.variables(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._output.clear()
        return process

    def _keep_tail(self, process: "subprocess.Popen[bytes]") -> None:
        for line in process.stdout or ():
            self._output[:] = (self._output + line)[-20 * _LOG_TAIL :]
