"""Serves the studio's page on the loopback, to whoever has its address with the token."""

import asyncio
import contextlib
import json
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from qagent.author.workbench import open_workbench
from qagent.config.model import Config
from qagent.core.errors import QAgentError
from qagent.core.files import shipped
from qagent.run.options import Options
from qagent.studio.commands import Command
from qagent.studio.project import Project
from qagent.studio.screen import Screen
from qagent.studio.studio import Studio

_FILES = {
    "": ("studio/page.html", "text/html"),
    "page.js": ("studio/page.js", "text/javascript"),
    "screen.js": ("studio/screen.js", "text/javascript"),
    "dom.js": ("studio/dom.js", "text/javascript"),
    "page.css": ("studio/page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LARGEST_COMMAND = 1_000_000


class _Feed:
    """A page that is slow to read gets only the latest state and the latest picture."""

    def __init__(self) -> None:
        self.picture: dict[str, Any] | None = None
        self.is_over = False
        self.readers: dict[asyncio.Event, set[str]] = {}

    def tell(self, what: str = "state") -> None:
        for woken, due in self.readers.items():
            due.add(what)
            woken.set()

    def show(self, picture: dict[str, Any]) -> None:
        self.picture = picture
        self.tell("picture")

    async def events(self, state: Callable[[], dict[str, Any]]) -> AsyncIterator[str]:
        woken, last = asyncio.Event(), None
        due = self.readers[woken] = {"state", "picture"}
        try:
            while not self.is_over:
                woken.clear()
                news = set(due)
                due.clear()
                if "state" in news and (now := state()) != last:
                    yield f"event: state\ndata: {json.dumps(last := now)}\n\n"
                if "picture" in news and self.picture:
                    yield f"event: picture\ndata: {json.dumps(self.picture)}\n\n"
                await woken.wait()
        finally:
            del self.readers[woken]


def _refusal(request: Request, token: str) -> str | None:
    """Any port will do, since one may be forwarded. A name that merely resolves to the loopback will not."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if host.rpartition(":")[0].strip("[]") not in _LOOPBACK:
        return "The studio answers only at 127.0.0.1 and localhost."
    is_foreign = request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none")
    if origin not in (None, f"http://{host}") or (is_foreign and request.headers.get("sec-fetch-dest") != "document"):
        return "The studio takes no requests from other sites."
    if not secrets.compare_digest(request.path_params["path"].partition("/")[0].encode(), token.encode()):
        return "Open the whole address that `qagent studio` printed."
    return None


def _application(studio: Studio, feed: _Feed, token: str) -> Starlette:
    async def answer(request: Request) -> Response:
        if refusal := _refusal(request, token):
            return PlainTextResponse(refusal, 403)
        _, slash, name = request.path_params["path"].partition("/")
        if request.method == "POST" and name == "do":
            if int(request.headers.get("content-length", _LARGEST_COMMAND + 1)) > _LARGEST_COMMAND:
                return PlainTextResponse("That is too long.", 413)
            try:
                command = msgspec.json.decode(await request.body(), type=Command)
            except msgspec.DecodeError as error:
                return PlainTextResponse(str(error), 400)
            # A page that is closed meanwhile must not cut a save short.
            return JSONResponse(await asyncio.shield(studio.carry_out(command)))
        if name == "events":
            return StreamingResponse(feed.events(studio.state), media_type="text/event-stream")
        if slash and name in _FILES:
            return Response(shipped(f"templates/{_FILES[name][0]}").read_bytes(), media_type=_FILES[name][1])
        return Response(status_code=404) if slash else Response(status_code=307, headers={"Location": f"/{token}/"})

    async def with_headers(request: Request) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    return Starlette(routes=[Route("/{path:path}", with_headers, methods=["GET", "POST"])])


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles them, so that it closes the browser and stops the app."""
        yield


async def serve(
    config: Config,
    url: str | None,
    options: Options,
    port: int,
    started: Callable[[str], None],
    left: Callable[[str], None],
) -> None:
    """Runs until it is cancelled. `left` is then given each flow that was not saved, as JSON."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise QAgentError(f"Cannot listen on port {port}: {error}. Give another with --port, or none.") from None
    feed, token = _Feed(), secrets.token_urlsafe(24)
    with listener:
        async with open_workbench(config, options) as bench:
            studio = Studio(Project(config, url), bench, options, feed.tell)
            settings = uvicorn.Config(
                _application(studio, feed, token), log_level="error", lifespan="off", timeout_graceful_shutdown=1
            )
            server = _Server(settings)
            serving = asyncio.create_task(server.serve([listener]))
            screen = Screen(studio.browsing.session, feed.show)
            started(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
            try:
                await asyncio.gather(screen.keep_showing(), studio.follow_the_files())
            finally:
                for draft in studio.unsaved:
                    left(json.dumps(studio.redacted(draft), indent=2, ensure_ascii=False))
                server.should_exit = feed.is_over = True
                feed.tell()
                await studio.browsing.finish_recording()
                await serving
