"""One short visit to the app, from a clean context. It acts through the one discovery, and looks after each action."""

import contextlib
import json
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from playwright.async_api import BrowserContext, Error, Response, Route

from qagent.browser.connect.worker import SavedLogin, Worker
from qagent.browser.evidence import take_screenshot
from qagent.browser.locate import Unlocatable
from qagent.browser.saved_login import open_with_storage, resume_login, save_login
from qagent.browser.session import Session, unfrozen
from qagent.browser.watch import READING_METHODS
from qagent.core import moves as m
from qagent.core.errors import StepError, StepFailed
from qagent.core.events import Emit, Pictured
from qagent.core.flow import Step
from qagent.core.outcome import MoveResult, StepOutcome
from qagent.core.script import ScriptStep
from qagent.core.snapshot import Node
from qagent.core.template import literal
from qagent.explore.findings import KINDS, Finding, Kind, LoggedAction, Trail
from qagent.explore.guard import Guard, only_if_reading
from qagent.explore.site_map import label_of, route_of
from qagent.resolve.page import Page
from qagent.run.discover.discovery import Discovery
from qagent.run.replay import replay_step

# What ends an episode and says nothing about the app.
STEP_ERRORS = (StepError, StepFailed, Unlocatable, Error)
_LONGEST_ACTION = 10
_SECONDS_BETWEEN_PICTURES = 0.7
# A page that was made to be a pop-up rightly fails when it is opened by its address, with no window behind it.
_NOTE_MISSING_OPENER = """(() => {
  const { get, set } = Object.getOwnPropertyDescriptor(window, 'opener');
  const noting = () => get.call(window) ?? ((window.__qagentLacksOpener = true), null);
  Object.defineProperty(window, 'opener', { get: noting, set, configurable: true });
})()"""
_ALWAYS_ASKED: tuple[m.Defect, ...] = ("server-error", "uncaught", "dead-file", "error-page", "junk", "markup")


class Halt(StepError):
    """The episode can go no further, and has noted all that there is to note."""


@dataclass
class EpisodeSetup:
    """What all the episodes of a run share."""

    guard: Guard
    role: str
    action_log: Callable[[dict[str, Any]], None]
    # Given pictures of the pages, when somebody watches.
    show: Emit | None = None
    shown_at: float = 0
    axe: Path | None = None
    # The role's login, once it has been found.
    login: LoggedAction | None = None
    # By worker, so that no two episodes hold one. None where a saved login does not work.
    saved: dict[Worker, SavedLogin | None] = field(default_factory=dict)


class ExploringSession(Session):
    def __init__(self, setup: EpisodeSetup, worker: Worker, *, fresh: bool) -> None:
        # A server error is left to its oracle.
        super().__init__(setup.guard.site, worker, discovering=True, server_errors_fail=False)
        self.guard, self.axe, self._fresh = setup.guard, setup.axe, fresh
        self.logging_in = False
        # The guard stopped a request, so what the page does next is no fault of the app's.
        self.refused = False
        # Requests that changed state and were accepted.
        self.writes = 0
        self.document: Response | None = None

    @property
    def _may_reuse(self) -> bool:
        return self.worker.can_reuse and self.guard.may_write and not self._fresh

    def spoil(self) -> None:
        self._reusable = None

    def _on_response_seen(self, response: Response) -> None:
        super()._on_response_seen(response)
        request = response.request
        self.writes += request.method not in READING_METHODS and response.status < 400 and self.site.allows(request.url)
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


def logged(words: Step, *moves: m.Move) -> LoggedAction:
    return LoggedAction(words, ScriptStep(words.intent, moves))


def visit(link: str) -> LoggedAction:
    return logged(Step("navigate", target=link), m.Navigate(link))


def named(node: Node) -> str:
    """As a step would call it."""
    # A count on a link, as of a cart, is not the same next time.
    label = re.sub(r"(?<=\w\w) \(?\d+\)?$", "", label_of(node)) if node.role == "link" else label_of(node)
    return (f"'{label}'" if '"' in label else f'"{label}"') if label else f"the {node.describe()}"


class Episode:
    page: Page

    def __init__(self, setup: EpisodeSetup, session: ExploringSession, persona: str) -> None:
        self.setup, self.session, self.persona = setup, session, persona
        self.discovery = Discovery(session)
        self.role = ""
        self.trail: Trail = ()
        self.suspects: list[Finding] = []
        # Each page that was looked at, with the way to it.
        self.visited: list[tuple[Page, Trail]] = []
        # Kinds of defect that this episode provokes on purpose.
        self.excused: set[Kind] = set()
        # Says which of the route's forms a defect is about.
        self.topic = ""
        self.actions = 0

    @property
    def url(self) -> str:
        return self.page.snapshot.url

    async def log_in(self) -> None:
        assert self.setup.login
        self.role, self.session.logging_in = self.setup.role, True
        await self.session.switch_to(self.role)
        await replay_step(self.session, self.setup.login.performed)
        await self.session.ready()
        self.session.logging_in = False

    async def _enter(self, first: LoggedAction, role: str) -> StepOutcome:
        """Perform a trail's first step, which opens an address, with the worker's saved login if it has one."""
        session, saved = self.session, self.setup.saved
        opening = first.performed.moves[0]
        self.role = role
        if role and (login := saved.get(session.worker)) and isinstance(opening, m.Navigate):
            await session.switch_to(role, opening=False)
            await session.page.context.add_cookies(login.cookies)
            await open_with_storage(session, session.site.address(session.fill(opening.url)), login.stored)
            return StepOutcome(first.performed)
        if not role:
            await session.switch_to("", opening=False)
        else:
            await self.log_in()
            if session.worker not in saved:
                login = await save_login(session)
                await session.start_over(session.site.url)
                saved[session.worker] = login if await resume_login(session, login) else None
                if not saved[session.worker]:
                    await session.start_over(session.site.url)
                    await self.log_in()
        return await replay_step(session, first.performed)

    async def replay(self, trail: Sequence[LoggedAction], role: str) -> MoveResult:
        """Returns the result of the last move."""
        result = None
        for one in trail:
            async with self._in_log(one.words):
                self.session.allow(one.performed.timeout)
                running = replay_step(self.session, one.performed) if self.session.started else self._enter(one, role)
                result = (await running).result
            self.trail += (one,)
        return result

    async def arrive(self, trail: Trail, *, anonymous: bool = False) -> None:
        await self.replay(trail, "" if anonymous else self.setup.role)
        await self.look()
        await self.show()
        passwords = [one for one in self.page.nodes if one.attributes.get("type") == "password"]
        if self.role and len(passwords) == 1 and "login" in self.page.subject:
            # It may have expired, and the next episode will find out.
            self.setup.saved.pop(self.session.worker, None)

    async def show(self) -> None:
        """Never between an action and its oracles, which would take the picture's masks for the page's own doing."""
        setup = self.setup
        if setup.show and time.monotonic() - setup.shown_at > _SECONDS_BETWEEN_PICTURES:
            setup.shown_at = time.monotonic()
            with contextlib.suppress(*STEP_ERRORS):
                async with unfrozen(self.session):
                    picture = await take_screenshot(self.session)
                setup.show(Pictured(self.persona, self.session.site.redactor.text(self.url), picture))

    @contextlib.asynccontextmanager
    async def _in_log(self, words: Step) -> AsyncIterator[None]:
        entry = {"outing": self.session.values["unique"], "persona": self.persona, "step": words.intent}
        self.actions += 1
        try:
            yield
        except STEP_ERRORS as error:
            self.setup.action_log(entry | {"outcome": str(error).partition("\n")[0]})
            raise
        self.setup.action_log(entry | {"outcome": "done", "url": self.session.page.url})

    async def do(self, words: Step, *moves: m.Move, looking: bool = True) -> None:
        guard, discovery = self.setup.guard, self.discovery
        if not all(guard.permits(move, self.page.snapshot) for move in moves):
            raise Halt(f'"{words.intent}" looks like it would log out, delete or pay')
        await self.show()
        discovery.begin(words)
        async with self._in_log(words):
            # An element that cannot be used is not worth the wait that a slow page is.
            self.session.allow(min(self.session.timeout, _LONGEST_ACTION) if m.target_of(moves[0]) else None)
            await discovery.apply(moves, dialog=guard.dialog)
            self.session.allow(None)
            self.trail += (LoggedAction(words, discovery.finish()),)
            async with unfrozen(self.session):
                await self.session.ready()
        if looking or self.session.events.faults:
            await self.look()

    async def click(self, node: Node, *, double: bool = False) -> None:
        words = Step("double-click" if double else "click", target=named(node))
        await self.do(words, m.Click(m.Pick.of(node.ref), double=double))

    async def go(self, link: str) -> None:
        await self.do(visit(link).words, m.Navigate(link))

    async def history(self, go: Any) -> None:
        await self.do(Step("reload" if go == "reload" else f"go {go}"), m.History(go))

    async def look(self) -> None:
        self.page = Page(await self.discovery.observe())
        if self.session.refused or await self.session.page.evaluate("window.__qagentRefused"):
            raise Halt("a request that would change or delete data was stopped")
        if self.session.events.faults and await self.session.page.evaluate("window.__qagentLacksOpener"):
            self.excused |= {"uncaught", "error-page"}
        found = await self.ask(*_ALWAYS_ASKED)
        if {"server-error", "error-page"} & found:
            raise Halt("the app failed")
        if not self.session.document or self.session.document.ok:
            self.visited.append((self.page, self.trail))

    async def ask(self, *kinds: m.Defect, subject: str = "", essential: int = 1) -> set[str]:
        """Note what these oracles find, and return its kinds."""
        session = self.session
        call = {"kinds": kinds, "natives": session.events.record(), "unique": session.values["unique"]}
        async with unfrozen(session):
            asked = await session.page.evaluate("call => window.__qagent?.defects(call)", call | {"subject": subject})
        defects = [one for one in asked or () if one["kind"] not in self.excused]
        # The page of a server error is not a second bug.
        defects = [one for one in defects if one["kind"] == "server-error"] or defects
        for one in defects:
            kind, about = one["kind"], literal(session.site.redactor.distinctive(one["subject"]))
            words = Step("verify", expect=f"there is no such defect: {KINDS[kind].title.lower()}")
            self.suspect(kind, one["text"], logged(words, m.FreeOf(kind, about)), key=about, essential=essential)
        return {one["kind"] for one in defects}

    def told(self, text: str) -> str:
        """With no secret, and nothing of this episode alone."""
        return self.session.site.redactor.text(text).replace(self.session.values["unique"], "{{unique}}")

    def suspect(self, kind: Kind, text: str, check: LoggedAction, *, key: str = "", essential: int = 1) -> None:
        key = route_of(key) if kind == "dead-link" else key
        if not key or kind == "junk":
            key = json.dumps([key, self.topic if not key else ""])
        trail = (*self.trail, check)
        if kind == "inert":
            # To take the control away is also to fix it.
            click = trail[-2]
            both = replace(click.performed, moves=(*click.performed.moves, *check.performed.moves), optional=True)
            trail = (*trail[:-2], LoggedAction(click.words, both))
        self.suspects.append(Finding(kind, key, self.told(text), self.url, self.persona, self.role, trail, essential))


@contextlib.asynccontextmanager
async def open_episode(
    setup: EpisodeSetup, worker: Worker, persona: str, *, fresh: bool = False
) -> AsyncIterator[Episode]:
    session = ExploringSession(setup, worker, fresh=fresh)
    sound = False
    try:
        yield Episode(setup, session, persona)
        sound = True
    finally:
        await session.close(sound=sound)
