"""The browser session of an exploration. It holds requests to the guard, and may serve one episode after another."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import BrowserContext, Error, Response, Route

from qagent.browser.connect.worker import Worker
from qagent.browser.session import Session, new_unique
from qagent.browser.watch import READING_METHODS
from qagent.config.sensitive import is_secret_header
from qagent.explore.guard import Guard, only_if_reading
from qagent.explore.site_map import path_of, route_of

# A page that was made to be a pop-up rightly fails when it is opened by its address, with no window behind it.
_NOTE_MISSING_OPENER = """(() => {
  const { get, set } = Object.getOwnPropertyDescriptor(window, 'opener');
  const noting = () => get.call(window) ?? ((window.__qagentLacksOpener = true), null);
  Object.defineProperty(window, 'opener', { get: noting, set, configurable: true });
})()"""
_READ_STORED = "[localStorage, sessionStorage].map((storage) => ({ ...storage }))"
# A null stands for an entry that is left as it is now.
_PUT_STORED_BACK = """(saved) => [localStorage, sessionStorage].forEach((storage, at) => {
  for (const key of Object.keys(storage)) if (!(key in saved[at])) storage.removeItem(key);
  for (const [key, value] of Object.entries(saved[at])) if (value !== null) storage.setItem(key, value);
})"""
# A page's process, and the driver's records of it, grow with every document.
_MOST_EPISODES = 80


@dataclass
class AppHabits:
    """What the sessions of a run have learned of how the app is built."""

    # Paths that a page posts to by itself as it loads, and so to read.
    reading_posts: set[str] = field(default_factory=set)
    # By address, the keys of the controls that it opens with.
    landings: dict[str, frozenset[str]] = field(default_factory=dict)
    # How much more often the page drew another address by itself than it needed a load for that.
    routed_in_page: int = 0


class ExploringSession(Session):
    def __init__(self, guard: Guard, habits: AppHabits, worker: Worker, *, fresh: bool) -> None:
        # A server error is left to its oracle.
        super().__init__(guard.site, worker, discovering=True, server_errors_fail=False)
        self.guard, self.habits, self._fresh = guard, habits, fresh
        self.logging_in = False
        # Nothing has been done since an address was opened.
        self.arriving = False
        # The page is as an episode that went well left it, so the next may go on from there.
        self.intact = False
        # Something was typed or chosen at this address, which a person who opens it would not find there.
        self.disturbed = False
        self.episodes = 0
        self._spoiled = False
        self._stored_at_login: list[dict[str, str | None]] = [{}, {}]
        self.begin_episode()

    def begin_episode(self) -> None:
        self.episodes += 1
        self.values["unique"] = new_unique()
        # The guard stopped a request, so what the page does next is no fault of the app's.
        self.refused = False
        # Requests that changed state and were accepted.
        self.writes = 0
        self.document: Response | None = None
        self.events.forget()
        self.log.begin_flow()
        self.watch.drain()

    @property
    def _may_reuse(self) -> bool:
        return self.guard.may_write and not self._fresh

    @property
    def may_be_kept(self) -> bool:
        return self.started and not (self._spoiled or self.page.is_closed()) and self.episodes < _MOST_EPISODES

    def retire(self) -> None:
        """No other episode is to go on in it, though its page may be cleared and used again."""
        self._spoiled = True

    def spoil(self) -> None:
        self._reusable, self._spoiled = None, True

    async def note_login(self) -> None:
        with contextlib.suppress(Error):
            # The app may renew a token, and the old one is then no good.
            self._stored_at_login = [
                {key: None if is_secret_header(key) else value for key, value in entries.items()}
                for entries in await self.page.evaluate(_READ_STORED)
            ]

    async def load_afresh(self, link: str) -> None:
        """Open an address with nothing of earlier episodes in the browser, except the login and the cache."""
        first, *others = self._pages_by_role[self.role]
        for page in others:
            await page.close()
        await self.overrides.undo()
        with contextlib.suppress(Error):
            await first.evaluate(_PUT_STORED_BACK, self._stored_at_login)
        if not self.role:
            await first.context.clear_cookies()
        if "#" in link:
            # From the same document, that would be no load.
            await first.goto("about:blank")
        self.events.forget()
        self.disturbed = False
        await self.goto(link)

    def _on_response_seen(self, response: Response) -> None:
        super()._on_response_seen(response)
        request = response.request
        if request.method not in READING_METHODS and response.status < 400 and self.site.allows(request.url):
            key = f"{request.method} {path_of(route_of(request.url))}"
            if self.arriving and not self.logging_in:
                self.habits.reading_posts.add(key)
            self.writes += key not in self.habits.reading_posts and not self.logging_in
        # The first request of a new tab has no frame yet.
        with contextlib.suppress(Error):
            if request.is_navigation_request() and not request.frame.parent_frame:
                self.document = response

    async def _new_context(self, **options: Any) -> BrowserContext:
        # A service worker's requests would pass the route by.
        options |= {} if self.guard.may_write else {"service_workers": "block"}
        context = await super()._new_context(**options)
        await self.guard.protect(context)
        await context.add_init_script(_NOTE_MISSING_OPENER)
        if not self.guard.may_write:
            await context.route("**/*", self._on_request)
        return context

    async def _on_request(self, route: Route) -> None:
        if self.logging_in:
            await route.fallback()
        elif not await only_if_reading(route):
            self.refused |= self.site.allows(route.request.url)
