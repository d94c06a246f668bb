"""Time a live click on a button in one row of a table, with 800 rows and with ten times as many."""

import asyncio
import json
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from qagent.browser.connect.launch import Launcher
from qagent.browser.session import Session
from qagent.browser.site import Site
from qagent.config.load import load_config
from qagent.core.flow import Step
from qagent.resolve.builtin import BuiltinResolver
from qagent.run.discover.discovery import Discovery
from qagent.run.discover.live import Live

WARM_UP, SMALL, LARGE = 80, 800, 8000
TARGET_RATIO = 10


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def table(rows: int) -> str:
    body = "".join(f"<tr><td>Parcel {row}<td>Depot {row % 7}<td><button>Edit</button>" for row in range(rows))
    edit = "document.title = event.target.closest('tr').cells[0].textContent"
    return f'<!doctype html><h1>Parcels</h1><table onclick="{edit}"><tr><th>Name<th>Depot<th>Action{body}</table>'


async def click_in(session: Session, rows: int) -> float:
    await session.goto(f"/{rows}.html")
    name = f"Parcel {rows * 3 // 4}"
    began = time.perf_counter()
    await Live(Discovery(session), [BuiltinResolver()]).step(Step(f"click Edit in the row for {name}"), None)
    seconds = time.perf_counter() - began
    if (edited := await session.page.title()) != name:
        sys.exit(f"The click was meant for {name}, and reached {edited or 'no row'}.")
    return seconds


async def measure(folder: Path, url: str) -> dict[int, float]:
    settings = {"app": {"url": url}, "model": False, "timeouts": {"step": 300}, "flows": []}
    (folder / "qagent.json").write_text(json.dumps(settings))
    config = load_config(folder / "qagent.json")
    async with Launcher(config) as launcher:
        session = Session(Site(config), await launcher.take(), discovering=True)
        await session.switch_to("")
        return {rows: await click_in(session, rows) for rows in (WARM_UP, SMALL, LARGE)}


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server,
    ):
        for size in (WARM_UP, SMALL, LARGE):
            Path(folder, f"{size}.html").write_text(table(size))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        times = asyncio.run(measure(Path(folder), f"http://127.0.0.1:{server.server_port}"))
        server.shutdown()
    ratio = times[LARGE] / times[SMALL]
    print(f"{SMALL:,} rows: {times[SMALL]:.2f} s. {LARGE:,} rows: {times[LARGE]:.2f} s.")
    print(f"Ten times the rows take {ratio:.1f} times as long (target: at most {TARGET_RATIO}).")
    sys.exit(ratio > TARGET_RATIO)
