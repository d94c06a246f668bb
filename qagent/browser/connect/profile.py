"""The folder of `browser.profile`, which one process holds and one browser has open at a time.

Each session starts a browser of its own on it. So only what the browser writes to disk reaches the next session, and
no init script, route, listener or emulation does.
"""

import contextlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from playwright.async_api import BrowserContext, BrowserType, Error

from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.core.errors import EnvironmentFault, QAgentError, StepError
from qagent.core.files import ignore_in_git, with_home

_MARK = ".qagent-profile"
# What QAgent, Chromium or Firefox leaves in a profile.
_SIGNS = {_MARK, "Local State", "Default", "prefs.js"}


class Profile:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The headless shell takes no lock of its own, and would let two browsers write over each other.
        self._lock = FileLock(folder / f"{_MARK}.lock", blocking=False, thread_local=False)
        self._context: BrowserContext | None = None

    def _prepare(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        names = set(os.listdir(self.folder)) - {".gitignore", ".gitkeep", ".DS_Store"}  # noqa: PTH208
        # Git would be told to ignore all that is in it.
        if names and names.isdisjoint(_SIGNS):
            raise QAgentError(
                f"browser.profile: {shown_path(self.folder)} has other files in it, and is not a browser's profile."
                ' Name a new folder, such as ".profile".'
            )
        (self.folder / _MARK).touch()
        ignore_in_git(self.folder, ["*"])

    @contextlib.contextmanager
    def held(self) -> Iterator[Self]:
        """For a whole command, so that no other one changes the profile between two of its flows."""
        try:
            self._prepare()
            self._lock.acquire()
        except Timeout:
            raise QAgentError(
                f"browser.profile: another qagent command is using {shown_path(self.folder)}. Wait for it, or stop it."
            ) from None
        except OSError as error:
            raise QAgentError(
                f"browser.profile: cannot use {shown_path(self.folder)} ({error.strerror})."
                " Name a folder that you may write to."
            ) from None
        try:
            yield self
        finally:
            self._lock.release()

    async def open(self, engine: BrowserType, options: dict[str, Any]) -> BrowserContext:
        if self._context:
            raise StepError("browser.profile is open for another flow, and serves one at a time. Let that one end")
        # Playwright only keeps new ones from registering, and the requests of an old one pass every route by.
        if options.get("service_workers") == "block":
            raise StepError(
                "a service worker in browser.profile could send writes that QAgent cannot hold back."
                " Pass --allow-writes, or explore without the profile"
            )
        try:
            context = self._context = await engine.launch_persistent_context(
                self.folder, ignore_default_args=["--disable-extensions"], **options
            )
        except Error as error:
            cause = error.message.partition("\n")[0]
            raise EnvironmentFault(
                f"the browser did not open the profile {shown_path(self.folder)} ({cause})."
                " Close any browser that has it open"
            ) from None
        context.once("close", self._on_close)
        if engine.name == "chromium":
            # A script that an earlier run fetched would hide what has become of it since.
            devtools = await context.new_cdp_session(context.pages[0])
            await devtools.send("Network.clearBrowserCache")
        return context

    def _on_close(self, _: BrowserContext) -> None:
        self._context = None


_profile_at = cache(Profile)


def profile_of(config: Config) -> Profile:
    """The same for every launcher of this process, since the studio has one and starts another to compile."""
    if not (name := config.environment.fill(config.browser.profile or "").strip()):
        raise QAgentError("browser.profile is empty, with its variables filled in. Name a folder, or remove it.")
    return _profile_at((config.folder / with_home(name)).resolve())
