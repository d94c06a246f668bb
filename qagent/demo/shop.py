"""The shop's HTTP server.

A session lives wholly in its signed cookie. Browser contexts that start from one saved login
therefore have a cart each, where a session kept on the server would make them share one.
"""

import hmac
import json
import secrets
import threading
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl

from qagent.demo.pages import Visit
from qagent.demo.store import ACCOUNTS, BUGS, ShopData, ShopSession

__all__ = ["ACCOUNTS", "BUGS", "Shop"]

_COOKIE = "shop_session"


class Shop:
    """Serves on the loopback address, in a thread, for the length of a `with` block. Port 0 is any free port."""

    def __init__(self, port: int = 0) -> None:
        self._store = ShopData()
        self._server = _Server(("127.0.0.1", port), partial(_Handler, self._store, secrets.token_bytes()))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    @property
    def bugs(self) -> set[str]:
        """The names in `BUGS` that are switched on. A change holds from the next request."""
        return self._store.bugs

    @bugs.setter
    def bugs(self, names: set[str]) -> None:
        self._store.bugs = names

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    # The default of 5 stalls connections when several browsers load pages at once.
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, store: ShopData, signing_key: bytes, *connection: Any) -> None:
        self._store, self._signing_key = store, signing_key
        # A browser may close in the middle of a request.
        with suppress(ConnectionError):
            super().__init__(*connection)

    def do_GET(self) -> None:
        self._answer(self.path.partition("?")[2])

    def do_POST(self) -> None:
        self._answer(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace"))

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the terminal belongs to the run."""

    def _answer(self, encoded_fields: str) -> None:
        session = self._read_session()
        cookie_before = self._cookie(session)
        visit = Visit(self._store, session, dict(parse_qsl(encoded_fields)))
        reply = visit.answer(self.command, self.path.partition("?")[0])
        body = reply.body.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        if reply.location:
            self.send_header("Location", reply.location)
        # Only on a change, so that a slow request cannot put an older session back.
        if (cookie := self._cookie(session)) != cookie_before:
            self.send_header("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax")
        self.end_headers()
        self.wfile.write(body)

    def _signature(self, payload: str) -> str:
        return hmac.new(self._signing_key, payload.encode(), "sha256").hexdigest()

    def _cookie(self, session: ShopSession) -> str:
        payload = urlsafe_b64encode(json.dumps(asdict(session)).encode()).decode()
        return f"{_COOKIE}={payload}.{self._signature(payload)}"

    def _read_session(self) -> ShopSession:
        for cookie in self.headers.get("Cookie", "").split(";"):
            payload, _, signature = cookie.strip().removeprefix(f"{_COOKIE}=").partition(".")
            if hmac.compare_digest(signature.encode(), self._signature(payload).encode()):
                return ShopSession(**json.loads(urlsafe_b64decode(payload)))
        return ShopSession()
