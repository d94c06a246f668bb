"""The one discovery: an object that is driven from outside, and records what was performed as a script's steps."""

import asyncio
import re
from collections import deque
from collections.abc import Collection, Sequence

from msgspec.structs import replace
from playwright.async_api import Page

from qagent.browser.actions import Actions
from qagent.browser.candidates import Wording
from qagent.browser.locate import Locating
from qagent.browser.observe import Observation, observe
from qagent.browser.perform import locator_for, perform, take_baseline
from qagent.browser.session import Session, unfrozen
from qagent.core import moves as m
from qagent.core.checks import BROWSER_STATE, KnownPage
from qagent.core.errors import NotPlaced
from qagent.core.flow import Flow, Step
from qagent.core.outcome import MoveResult
from qagent.core.script import ScriptStep
from qagent.core.snapshot import Snapshot
from qagent.core.template import literal, placeholders
from qagent.heal import fingerprints
from qagent.resolve.page import Page as Scene
from qagent.run.discover.anchors import choose_anchor
from qagent.script.lower import chain_of
from qagent.script.store import Store

_PAGES_REMEMBERED = 8
_REFUSALS = (400, 401, 403, 409, 422)
# A busy machine takes this long to open one, however little time the checks are given.
_SECONDS_FOR_A_TAB = 5
_HIDING = frozenset({"proxied", "boxed", "covered"})
_NEEDS_STAND_IN = "all => all.length === 1 && window.__qagent.needsStandIn(all[0])"


def wording_for(said: str, move: m.Move) -> Wording:
    """An element that is found by the very text it is checked for would pass wherever that text stands."""
    texts = move.texts if isinstance(move, m.Assert) and move.of not in ("attribute", "style", "error") else []
    for expected in filter(None, texts):
        said = re.sub(re.escape(expected), " ", said, flags=re.IGNORECASE)
    counts = isinstance(move, m.Assert) and move.quantifier.kind == "count"
    reads = bool(texts) or counts or isinstance(move, m.Remember) or getattr(move, "of", "") == "count"
    return Wording(said, content=not reads)


def _affirms(move: m.Move) -> bool:
    check = m.spelled(move)
    return isinstance(check, m.Assert) and not check.is_absence and check.subject.kind not in ("url", *BROWSER_STATE)


class Discovery:
    """Call `begin`, then `observe` and `apply` as often as the step needs, then `finish`."""

    def __init__(self, session: Session, avoid: Sequence[m.Locator] = ()) -> None:
        self.session = session
        self._avoid = avoid
        # The one whose steps are being taken, beside whose script the baselines are kept.
        self.flow: Flow | None = None
        self._actions = 0
        # Since the last action, the flow has said what the page shows.
        self._affirmed = False
        self._earlier: deque[Snapshot] = deque(maxlen=_PAGES_REMEMBERED)
        self._observation: Observation | None = None
        self.begin(Step("wait"))

    def begin(self, step: Step) -> None:
        self.step = step
        self.moves: list[m.Move] = []
        # Each of `moves` in words.
        self.notes: list[str] = []
        self._exact: list[str] = []
        self.by_model = False
        self._readings: list[str] = []
        intent = self.session.site.redactor.distinctive(step.intent)
        self._draft = ScriptStep(intent, (), timeout=step.timeout, waits=step.action == "wait", optional=step.optional)

    def finish(self) -> ScriptStep:
        readings = [", ".join(filter(None, self.notes)), *self._readings]
        interpreted = self.session.site.redactor.distinctive("; ".join(filter(None, readings))) or None
        exact = tuple(map(self.session.site.redactor.distinctive, self._exact)) if any(self._exact) else ()
        return replace(
            self._draft, moves=tuple(self.moves), interpreted=interpreted, by_model=self.by_model, exact=exact
        )

    def drop(self, places: Collection[int]) -> None:
        """Leave detours out of the record. The smoke run proves that the rest is enough."""
        self.moves = [move for place, move in enumerate(self.moves) if place not in places]
        self.notes = [note for place, note in enumerate(self.notes) if place not in places]
        self._exact = [said for place, said in enumerate(self._exact) if place not in places]

    def take_back(self, count: int) -> None:
        """Leave the last checks out of the record, with their reading."""
        self.drop(range(len(self.moves) - count, len(self.moves)))
        self._readings.pop()

    @property
    def earlier(self) -> tuple[Snapshot, ...]:
        return tuple(self._earlier)

    async def observe(self, *, settled: bool = True) -> Snapshot:
        """Without `settled`, short timers are not waited for, so that a toast is seen before it goes."""
        async with unfrozen(self.session):
            await (self.session.settled() if settled else self.session.ready())
            self._observation = await observe(self.session, since=self._actions, step_texts=self.step.texts())
        return self._observation.snapshot

    async def apply(
        self,
        moves: Sequence[m.Move],
        interpreted: str | None = None,
        notes: Sequence[str] = (),
        *,
        dialog: m.DialogAnswer | None = None,
        exact: Sequence[str] = (),
    ) -> MoveResult:
        """Give each pick of the latest snapshot a locator, then perform the moves. Only what succeeds is recorded.

        `dialog` answers a native dialog that one of them raises.
        """
        self._affirmed |= any(map(_affirms, moves))
        async with unfrozen(self.session):
            pinned = [await self.pin(move) for move in moves]
        if interpreted:
            self._readings.append(interpreted)
        result = None
        for place, move in enumerate(pinned):
            if isinstance(move, m.BaseAction):
                self._keep_page()
            if isinstance(move, m.LooksLike):
                await take_baseline(self.session, move)
            if isinstance(move, m.BaseCheck | m.Request | m.RunCommand | m.UseState | m.UseHttpAuth | m.Setup):
                result = await perform(self.session, move, self._draft)
            else:
                move, result = await self._act(move, dialog or move.dialog), None
            self.moves.append(move)
            self.notes.append(notes[place] if place < len(notes) else "")
            self._exact.append(exact[place] if place < len(exact) else "")
        return result

    def _is_secret(self, value: str) -> bool:
        """A token that an earlier step saved is one too."""
        site = self.session.site
        saved = (self.session.values.get(one.name) for one in placeholders([value]) if one.kind == "variable")
        return site.config.environment.is_secret(value) or any(one in site.redactor.secrets for one in saved)

    async def pin(self, move: m.Move) -> m.Move:
        observation, move = self._observation, m.spelled(move)
        wording = wording_for(" ".join(self.step.texts()), move)
        picks = {key: pick for key in ("target", "onto") if isinstance(pick := getattr(move, key, None), m.Pick)}
        if isinstance(move, m.Fill):
            move = replace(move, secret=self._is_secret(move.value))
        if isinstance(move, m.TypeText) and self._is_secret(move.text):
            raise NotPlaced("a secret is typed only with fill, which makes sure of the host that gets it")
        if isinstance(move, m.LooksLike):
            move = replace(move, file=self._baseline_file(move.name))
        if not observation:
            return move
        locating = Locating(self.session, observation, self._avoid)
        page = Scene(observation.snapshot)
        elements = {
            key: m.Element(
                await locating.locator(pick, wording), fingerprints.take(page, pick, content=wording.content)
            )
            for key, pick in picks.items()
        }
        move = replace(move, **elements)
        if isinstance(move, m.LooksLike):
            masks = [
                m.Element(await locating.locator(one, wording)) if isinstance(one, m.Pick) else one
                for one in move.masks
            ]
            move = replace(move, masks=tuple(masks))
        hop = picks["target"].hops[-1] if "target" in picks else None
        refs = hop.refs[hop.nth or 0 :] if hop and hop.collection is None else ()
        flags = observation.snapshot.nodes[refs[0]].flags if refs else frozenset()
        if isinstance(move, m.Fill) and hop:
            # All but the end of a secret would escape redaction in a trace.
            one_key = "keys-last" in flags and not move.secret
            move = replace(move, keys="all" if "keys-all" in flags else "last" if one_key else None)
            move = replace(move, widget="widget" in flags or "editable" not in flags)
        if isinstance(move, m.Click) and move.is_plain and hop and ("control" not in flags or flags & _HIDING):
            element = locator_for(self.session, chain_of(move.target))
            move = replace(move, through=await element.evaluate_all(_NEEDS_STAND_IN))
        if isinstance(move, m.Click) and "unwired" in flags and "disabled" not in flags:
            move = replace(
                move, wired_late=await Actions(self.session).wired(locator_for(self.session, chain_of(move.target)))
            )
        if isinstance(move, m.BaseAction):
            # A position means something only once the list has stopped changing.
            by_position = any(part.nth is not None for element in elements.values() for part in element.locator)
            patient = move.patient or observation.timers_mattered or by_position
            observation.timers_mattered = False
            return replace(move, patient=patient)
        if isinstance(move, m.BaseCheck) and move.is_absence and move.anchor is None:
            if isinstance(move, m.Assert) and move.subject.kind in BROWSER_STATE:
                # It holds whatever the page shows, so that need only be neither blank nor an error.
                status = self._expected_status(observation.status)
                return replace(move, anchor="", page=KnownPage(status=status) if status else None)
            nodes = observation.snapshot.nodes
            containers = [nodes[ref] for pick in picks.values() for ref in pick.hops[-1].refs]
            anchor, known = choose_anchor(observation.snapshot, self.earlier, containers, wording)
            known = replace(known, status=self._expected_status(observation.status))
            return replace(move, anchor=anchor, page=known if known != KnownPage() else None)
        return move

    def _baseline_file(self, name: str) -> str:
        if not self.flow:
            raise NotPlaced("a picture is kept beside a flow's script, so this step has to be in a flow")
        stem = Store(self.session.site.config).script_path(self.flow).name.removesuffix(".script.json")
        return literal(f"{stem}.pictures/{name}")

    def _expected_status(self, status: int) -> int | None:
        """An error page is the right place for an absence only where the flow also says what that page shows."""
        if status in _REFUSALS and not self._affirmed:
            raise NotPlaced(f"the page answered {status}. If that is meant, first verify something that it shows")
        return status if self._affirmed and 400 <= status < 500 else None

    async def pass_over(self, step: ScriptStep) -> None:
        """Take note of a step that is about to be replayed, since a later one may speak of the page before it."""
        for move in step.moves:
            self._affirmed = not isinstance(move, m.BaseAction) and (self._affirmed or _affirms(move))
        if any(isinstance(move, m.BaseAction) for move in step.moves):
            if self.session.site.allows(self.session.page.url):
                self.begin(Step("wait"))
                await self.observe(settled=False)
                self._keep_page()
            self._actions += 1

    def _keep_page(self) -> None:
        if self._observation and not (self._earlier and self._earlier[0] is self._observation.snapshot):
            self._earlier.appendleft(self._observation.snapshot)

    async def _act(self, action: m.Action, dialog: m.DialogAnswer | None) -> m.Action:
        session = self.session
        self._actions, self._affirmed = self._actions + 1, False
        page = session.page
        opened: asyncio.Future[Page] = asyncio.get_running_loop().create_future()

        def note(popup: Page) -> None:
            if not opened.done():
                opened.set_result(popup)

        page.on("popup", note)
        try:
            await perform(session, replace(action, dialog=dialog), self._draft)
            async with unfrozen(session):
                if dialog:
                    await session.ready()
                    action = replace(action, dialog=dialog if session.events.dialogs else None)
                asked = isinstance(action, m.Click | m.Press) and await session.asked_for_page(page)
            if asked:
                await asyncio.wait([opened], timeout=max(session.timeouts.expect, _SECONDS_FOR_A_TAB))
        finally:
            page.remove_listener("popup", note)
        if not opened.done():
            return action
        await session.follow(opened.result())
        return replace(action, opens_page=True)
