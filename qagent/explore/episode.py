"""One short visit to the app. It acts through the one discovery, and looks after each action."""

import contextlib
import json
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace
from playwright.async_api import Error

from qagent.browser.connect.worker import Worker
from qagent.browser.evidence import take_screenshot
from qagent.browser.locate import Unlocatable
from qagent.browser.perform import locator_for
from qagent.browser.session import unfrozen
from qagent.core import moves as m
from qagent.core.errors import StepError, StepFailed
from qagent.core.events import Emit, Pictured
from qagent.core.flow import Step
from qagent.core.outcome import MoveResult, StepOutcome
from qagent.core.script import ScriptStep
from qagent.core.snapshot import Node
from qagent.core.template import literal
from qagent.explore.findings import KINDS, Finding, Kind, LoggedAction, Trail
from qagent.explore.guard import Guard
from qagent.explore.session import AppHabits, ExploringSession
from qagent.explore.site_map import label_of, route_of
from qagent.resolve.exact.naming import Naming
from qagent.resolve.page import Page
from qagent.resolve.scoring import Use
from qagent.run.discover.discovery import Discovery
from qagent.run.replay import replay_step
from qagent.script.lower import chain_of

# What ends an episode and says nothing about the app.
STEP_ERRORS = (StepError, StepFailed, Unlocatable, Error)
_LONGEST_ACTION = 6
_SECONDS_BETWEEN_PICTURES = 0.7
_ALWAYS_ASKED: tuple[m.Defect, ...] = (
    "server-error", "uncaught", "dead-file", "error-page", "error-message", "junk", "markup",
)  # fmt: skip
# What a server error brings about is not a second bug.
_CONSEQUENCES = ("uncaught", "error-page", "error-message")
# What a worker keeps a session for.
Duty = Literal["exploring", "confirming"]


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
    habits: AppHabits = field(default_factory=AppHabits)
    # A new context has to log in, and to fetch and compile the app's scripts again.
    kept: dict[tuple[Worker, Duty], ExploringSession] = field(default_factory=dict)

    async def close_sessions(self) -> None:
        while self.kept:
            await self.kept.popitem()[1].close()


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
        await self.session.note_login()
        self.session.logging_in = False

    async def _enter(self, first: LoggedAction, role: str) -> StepOutcome:
        """Perform a trail's first step, which as a rule opens an address."""
        session, opening = self.session, first.performed.moves[0]
        self.role, is_kept = role, session.started and session.episodes > 1
        if not session.started:
            await (self.log_in() if role else session.switch_to("", opening=False))
        if not is_kept or not isinstance(opening, m.Navigate):
            return await replay_step(session, first.performed)
        await session.load_afresh(session.fill(opening.url))
        return StepOutcome(first.performed)

    def _note(self, move: m.Move) -> None:
        session = self.session
        if isinstance(move, m.BaseAction):
            session.arriving = isinstance(move, m.Navigate) or move == m.History("reload")
            session.disturbed |= isinstance(move, m.Fill | m.Select | m.SetChecked)

    async def replay(self, trail: Sequence[LoggedAction], role: str) -> MoveResult:
        """Returns the result of the last move."""
        result = None
        for one in trail:
            async with self._in_log(one.words):
                self.session.allow(one.performed.timeout)
                self._note(one.performed.moves[0])
                running = replay_step(self.session, one.performed) if self.trail else self._enter(one, role)
                result = (await running).result
            self.trail += (one,)
        return result

    async def can_replay(self, trail: Sequence[LoggedAction], role: str) -> bool:
        """Replay, and give up at once on an element that is missing."""
        for one in trail:
            first = one.performed.moves[0]
            target = m.target_of(first) if isinstance(first, m.BaseAction) else None
            if target and not await self.session.offers(locator_for(self.session, chain_of(target))):
                return False
            await self.replay([one], role)
        return True

    async def arrive(self, trail: Trail, *, anonymous: bool = False) -> None:
        self.trail = ()
        if not await self.can_replay(trail, "" if anonymous else self.setup.role):
            raise Halt("the way there is gone")
        await self.look()
        await self.show()
        passwords = [one for one in self.page.nodes if one.attributes.get("type") == "password"]
        if self.role and len(passwords) == 1 and "login" in self.page.subject:
            # It may have expired, so the next episode logs in again.
            self.session.spoil()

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
        self._note(moves[0])
        self.session.arriving |= words.action == "navigate"
        async with self._in_log(words):
            # An element that cannot be used is not worth the wait that a slow page is.
            self.session.allow(min(self.session.timeout, _LONGEST_ACTION) if m.target_of(moves[0]) else None)
            await discovery.apply(moves, dialog=guard.dialog)
            self.session.allow(None)
            self.trail += (LoggedAction(words, discovery.finish()),)
            async with unfrozen(self.session):
                await self.session.ready()
        if looking or (self.session.events.faults and not self.session.arriving):
            await self.look()

    def words_for(self, node: Node, use: Use) -> str:
        """Its label, and where that is not enough, its kind and its place too."""
        label = label_of(node)
        if label and not any(
            one is not node and one.name == node.name for one in self.page.snapshot.flagged("control")
        ):
            return named(node)
        return Naming(self.page).of_element(node, use) or named(node)

    async def click_in_passing(self, node: Node) -> None:
        """What it brings up, such as an open list or another order, is no place to explore from."""
        known = len(self.visited)
        await self.click(node)
        del self.visited[known:]

    async def click(self, node: Node, *, double: bool = False, looking: bool = True) -> None:
        words = Step("double-click" if double else "click", target=self.words_for(node, "click"))
        await self.do(words, m.Click(m.Pick.of(node.ref), double=double), looking=looking)

    async def type(self, field: Node, value: str) -> None:
        words = Step("fill", field=self.words_for(field, "fill"), value=value)
        await self.do(words, m.Fill(m.Pick.of(field.ref), value), looking=False)

    async def go(self, link: str) -> None:
        await self.do(visit(link).words, m.Navigate(link))

    async def history(self, go: Any) -> None:
        await self.do(Step("reload" if go == "reload" else f"go {go}"), m.History(go))

    async def observe(self) -> Page:
        self.page = Page(await self.discovery.observe())
        return self.page

    async def look(self, *, observed: bool = False) -> None:
        """With `observed`, `page` is the page as it stands."""
        session = self.session
        if not observed:
            await self.observe()
        if session.refused or await session.page.evaluate("window.__qagentRefused"):
            raise Halt("a request that would change or delete data was stopped")
        if session.events.faults and await session.page.evaluate("window.__qagentLacksOpener"):
            self.excused |= {"uncaught", "error-page"}
        found = await self.ask(*_ALWAYS_ASKED)
        # One part of a page may fail to load, and leave the rest to explore.
        is_partial = session.arriving and not (session.document and session.document.status >= 500)
        if "error-page" in found or ("server-error" in found and not is_partial):
            raise Halt("the app failed")
        if not session.document or session.document.ok:
            self.visited.append((self.page, self.trail))

    async def ask(self, *kinds: m.Defect, subject: str = "", essential: int = 1) -> set[str]:
        """Note what these oracles find, and return its kinds."""
        session = self.session
        call = {"kinds": kinds, "natives": session.events.record(), "unique": session.values["unique"]}
        async with unfrozen(session):
            asked = await session.page.evaluate("call => window.__qagent?.defects(call)", call | {"subject": subject})
        defects = [one for one in asked or () if one["kind"] not in self.excused]
        found = {one["kind"] for one in defects}
        for one in defects:
            kind, about = one["kind"], literal(session.site.redactor.distinctive(one["subject"]))
            if kind not in _CONSEQUENCES or "server-error" not in found:
                check = logged(Step("verify", expect=KINDS[kind].sound), m.FreeOf(kind, about))
                self.suspect(kind, one["text"], check, key=about, essential=essential)
        return found

    async def doubt(self, kind: Kind, text: str, sentence: str, check: m.Check, *, since: int) -> None:
        """Suspect a bug that an ordinary check shows. It needs all the steps after the first `since`."""
        words = Step("verify", expect=sentence)
        self.discovery.begin(words)
        pinned = logged(words, await self.discovery.pin(check))
        self.suspect(kind, text, pinned, essential=len(self.trail) - since + 1)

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
    setup: EpisodeSetup, worker: Worker, persona: str, *, fresh: bool = False, duty: Duty | None = None
) -> AsyncIterator[Episode]:
    """With a `duty`, it takes over the session that the worker has for that, and leaves it for the next."""
    # A profile has one browser at a time, and is never cleared.
    duty = None if setup.guard.site.config.browser.profile else duty
    session = setup.kept.pop((worker, duty), None) if duty else None
    if session:
        session.guard = setup.guard
        session.begin_episode()
    session = session or ExploringSession(setup.guard, setup.habits, worker, fresh=fresh)
    session.axe, sound = setup.axe, False
    try:
        yield Episode(setup, session, persona)
        sound = True
    finally:
        if duty and sound and session.may_be_kept:
            setup.kept[worker, duty] = session
        else:
            await session.close(sound=sound)
