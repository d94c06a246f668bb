"""Serves a page on the loopback that follows an exploration. It reads events, and can change nothing."""

import base64
import json
import secrets
import threading
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from qagent.core.events import Acted, Event, FindingConfirmed, Mapped, Notice, Pictured
from qagent.core.files import shipped

_FILES = {"": ("live/page.html", "text/html"), "page.js": ("live/page.js", "text/javascript")}
_FILES |= {"page.css": ("live/page.css", "text/css"), "base.css": ("report/page.css", "text/css")}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
_STEPS_KEPT = 200
# So that a page which has stopped reading does not keep the command from ending.
_SOCKET_SECONDS = 2


class _Handler(BaseHTTPRequestHandler):
    server: "LiveView"
    timeout = _SOCKET_SECONDS

    def _begin(self, media_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()

    def do_GET(self) -> None:
        key, slash, name = self.path[1:].partition("/")
        with suppress(OSError):
            if not (slash and secrets.compare_digest(key.encode(), self.server.key.encode())):
                self.send_error(404)
            elif name == "events":
                self._begin("text/event-stream")
                seen, ended = 0, False
                while not ended:
                    seen, ended, events = self.server.events_after(seen)
                    self.wfile.write(f"data: {json.dumps({'events': events, 'ended': ended})}\n\n".encode())
            elif name in _FILES:
                self._begin(_FILES[name][1])
                self.wfile.write(shipped(f"templates/{_FILES[name][0]}").read_bytes())
            else:
                self.send_error(404)

    def log_message(self, *_: Any) -> None:
        pass


class LiveView(ThreadingHTTPServer):
    # Closing then waits until each page has been told of the end.
    daemon_threads = False

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # Other users of the machine, and pages in their browsers, can reach the loopback too.
        self.key = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.key}/"
        self._changed = threading.Condition()
        self._count, self._ended = 0, False
        self._kept: dict[type, deque[tuple[int, dict[str, Any]]]] = {
            kind: deque(maxlen=most)
            for kind, most in (
                (Acted, _STEPS_KEPT),
                (Pictured, 1),
                (Notice, 1),
                (Mapped, None),
                (FindingConfirmed, None),
            )
        }

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()
        self.shutdown()
        self.server_close()

    def __call__(self, event: Event) -> None:
        if type(event) in self._kept:
            data = asdict(event) | {"kind": type(event).__name__}
            data |= {"png": base64.b64encode(event.png).decode()} if isinstance(event, Pictured) else {}
            with self._changed:
                self._count += 1
                self._kept[type(event)].append((self._count, data))
                self._changed.notify_all()

    def events_after(self, seen: int) -> tuple[int, bool, list[dict[str, Any]]]:
        """Wait for news. Returns how many events there have been, whether the run has ended, and the new ones."""
        with self._changed:
            self._changed.wait_for(lambda: self._count > seen or self._ended)
            new = {number: data for kept in self._kept.values() for number, data in kept if number > seen}
            return self._count, self._ended, [new[number] for number in sorted(new)]
