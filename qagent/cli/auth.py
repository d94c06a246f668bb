"""`qagent auth`."""

import asyncio
import json
import subprocess
from pathlib import Path
from typing import Any

from playwright.async_api import Error

from qagent.browser.connect.launch import Launcher
from qagent.browser.session import Session
from qagent.browser.signing_in import state_of
from qagent.browser.site import Site
from qagent.cli.common import Invocation
from qagent.cli.pause import line_typed
from qagent.config.problems import quoted, shown_path, suggestion
from qagent.core.errors import QAgentError
from qagent.core.files import ignore_in_git, write_atomically


async def _log_in_by_hand(site: Site, role: str) -> dict[str, Any]:
    async with Launcher(site.config, headed=True) as launcher, launcher.worker() as worker:
        session = Session(site, worker)
        # With none of QAgent's code in the page, since a person's login may lead through any host.
        session.take_over(await worker.new_page(await worker.new_context()))
        await session.goto(site.url)
        print(f"Log in as {role} in the browser, then press Enter here.", flush=True)
        await line_typed()
        return await state_of(session)


def _keep_out_of_git(path: Path) -> None:
    try:
        ignored = subprocess.run(["git", "check-ignore", "-q", path.name], cwd=path.parent, capture_output=True)
    except OSError:
        ignored = None
    if not ignored or ignored.returncode:
        ignore_in_git(path.parent, ["/" + "".join(f"\\{char}" if char in "\\*?[ " else char for char in path.name)])


def save_login(invocation: Invocation, role: str) -> None:
    config = invocation.config
    if role not in config.auth:
        raise QAgentError(f'There is no role {quoted(role)} under "auth". {suggestion(role, config.auth, "roles")}')
    if not (file := config.auth[role].storage_state):
        raise QAgentError(f'Say where the login is to be kept. Add to auth.{role}: "storage_state": ".auth/login.json"')
    if not invocation.can_ask:
        raise QAgentError("qagent auth waits for you to log in, so it needs a terminal and does not work in CI.")
    site, path = Site(config), config.folder / config.environment.fill(file)
    try:
        state = asyncio.run(_log_in_by_hand(site, role))
    except Error as error:
        cause = site.redactor.text(error.message.partition("\n")[0])
        raise QAgentError(f"Nothing was saved ({cause}). The app must be up, and the browser stay open.") from None
    if not (state["cookies"] or state["origins"] or state["sessionStorage"]):
        raise QAgentError("Nothing was saved: the browser holds no cookie and no stored value. Log in before Enter.")
    path.parent.mkdir(parents=True, exist_ok=True)
    _keep_out_of_git(path)
    write_atomically(path, json.dumps(state, indent=2) + "\n", private=True)
    print(f"Saved to {shown_path(path)}, which only you can read and git ignores. It is as secret as a password.")
