"""Turns what a person does in the browser into exact sentences. `runtime/page/recorder.js` hears it."""

import asyncio
import contextlib
import json
import os
import re
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from dotenv import set_key
from msgspec import Struct
from playwright.async_api import BrowserContext, Error, Frame, Page as Tab

from qagent.author.inspect import usual_action
from qagent.author.offers import control_around
from qagent.browser.observe import observe_as_it_was
from qagent.browser.session import Session
from qagent.core import moves as m
from qagent.core.errors import StepError
from qagent.core.files import ignore_in_git
from qagent.core.flow import texts_in
from qagent.core.snapshot import Node, Snapshot
from qagent.core.template import literal, placeholders
from qagent.language.say import say
from qagent.resolve.exact.elements import labels_of
from qagent.resolve.exact.naming import Naming, use_of
from qagent.resolve.page import Page, is_field, is_tick

_BINDING = "__qagentHeard"
_JOIN = f"window.{_BINDING}?.('', '').then((options) => window.__qagent?.record(options))"


class _Heard(Struct):
    kind: str
    place: int
    onto: int = 0
    value: str = ""
    key: str = ""
    holding: str = ""
    options: list[str] = []


@dataclass(frozen=True)
class Recorded:
    sentence: str
    # How many of the last recorded steps it takes the place of, as more typing in one field does.
    replaces: int = 0


class StepRecorder:
    """A page could call its binding too. That gets it no more than a sentence about itself, in plain sight."""

    def __init__(
        self,
        session: Session,
        noted: Callable[[Recorded], None],
        missed: Callable[[str], None],
        secrets: dict[str, str],
    ) -> None:
        """It adds to `secrets` what is typed into password fields, by the name of the variable that stands for it."""
        self._session, self._noted, self._missed = session, noted, missed
        self._is_on = False
        self._contexts: set[BrowserContext] = set()
        self._turn = asyncio.Lock()
        # The last recorded steps, newest last.
        self._last: list[str] = []
        self._typing: tuple[Naming, Node] | None = None
        # A click into a field is a step only if what it opens is then used.
        self._opening: str | None = None
        # The page before the last action that was recorded.
        self.before: Snapshot | None = None
        self.new_secrets = secrets
        # The one of them that is still being typed.
        self._draft_secret = ""

    def _options(self) -> dict[str, str] | None:
        return {"testId": self._session.site.config.browser.test_id_attribute or "data-testid"} if self._is_on else None

    async def turn(self, on: bool) -> None:
        await self.catch_up()
        self._is_on, self._last, self._typing, self._opening = on, [], None, None
        context = self._session.page.context
        if on and context not in self._contexts:
            self._contexts.add(context)
            await context.expose_binding(_BINDING, self._on_heard)
            await context.add_init_script(_JOIN)
            context.on("page", self._on_tab)
        for frame in [frame for known in self._contexts for page in known.pages for frame in page.frames if frame.url]:
            with contextlib.suppress(Error):
                await frame.evaluate("options => window.__qagent?.record(options)", self._options())

    @contextlib.asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """While QAgent itself takes steps."""
        was_on = self._is_on
        if was_on:
            await self.turn(False)
        try:
            yield
        finally:
            if was_on:
                await self.turn(True)

    async def catch_up(self) -> None:
        """Wait until all that has been heard is a step. A password is whole by then, and so is kept from all output."""
        async with self._turn:
            self._conceal()

    def _conceal(self) -> None:
        os.environ.update(self.new_secrets)
        self._session.site.conceal({value: name for name, value in self.new_secrets.items()})

    async def _on_tab(self, tab: Tab) -> None:
        if self._is_on:
            with contextlib.suppress(Error):
                await tab.wait_for_load_state("domcontentloaded")
                await self._session.follow(tab)

    async def _on_heard(self, source: dict[str, Any], said: object = "", page: object = "") -> dict[str, str] | None:
        if said and self._is_on:
            async with self._turn:
                with contextlib.suppress(ValueError, LookupError, TypeError, Error, StepError):
                    await self._hear(source["frame"], msgspec.json.decode(str(said), type=_Heard), str(page))
        return self._options()

    async def _hear(self, frame: Frame, heard: _Heard, page: str) -> None:
        if heard.kind == "retype":
            if self._typing:
                self._type(*self._typing, heard.value, replaces=1)
            return
        self._conceal()
        self._typing = None
        self._session.log.note_action()
        snapshot, nodes = await observe_as_it_was(self._session, frame, json.loads(page))
        naming, node = Naming(Page(snapshot)), nodes[heard.place]
        self.before = self.before if heard.kind == "double-click" else snapshot
        opening, self._opening = self._opening, None
        pick = m.Pick.of(node.ref)
        match heard.kind:
            case "type":
                self._type(naming, node, heard.value)
            case "select" if heard.options:
                option, *others = map(literal, heard.options)
                target = naming.of_element(node, "select")
                again = (
                    bool(self._last) and self._last[-1].startswith("select ") and self._last[-1].endswith(f" {target}")
                )
                self._note(naming, m.Select(pick, option, tuple(others)), replaces=int(again))
            case "press":
                self._note(naming, m.Press(heard.key, pick if is_field(node) else None))
            case "drag":
                source = next((one for one in (node, *node.ancestors()) if "draggable" in one.flags), node)
                self._drag(naming, source, nodes[heard.onto])
            case "click":
                self._click(naming, control_around(node), heard.holding or None, opening)
            case "double-click" | "right-click" if "editable" not in node.flags:
                is_double, aim = heard.kind == "double-click", m.Pick.of(control_around(node).ref)
                clicks = sum(one.startswith(("click ", "check ", "uncheck ")) for one in self._last[-2:]) * is_double
                click = m.Click(aim, is_double, right=not is_double, holding=heard.holding or None)
                self._note(naming, click, replaces=clicks)

    def _add(self, sentence: str, replaces: int = 0) -> None:
        self._last[len(self._last) - replaces :] = [sentence]
        self._noted(Recorded(sentence, replaces))

    def _note(self, naming: Naming, move: m.Action, *, replaces: int = 0) -> bool:
        target = m.target_of(move)
        node = naming.page.snapshot.nodes[target.hops[-1].refs[0]] if isinstance(target, m.Pick) else None
        if node and not naming.of_element(node, use_of(move)):
            self._missed(f"No words reach the {node.describe()}, so that was not recorded. Use css= or testid=.")
            return False
        self._add(say(move, naming), replaces)
        return True

    def _drag(self, naming: Naming, source: Node, onto: Node) -> None:
        for one in (onto, *onto.ancestors()):
            if one.parent and not one.contains(source) and naming.of_element(one, "drop"):
                self._note(naming, m.Drag(m.Pick.of(source.ref), m.Pick.of(one.ref)))
                return

    def _click(self, naming: Naming, node: Node, holding: str | None, opening: str | None) -> None:
        pick, chain = m.Pick.of(node.ref), [node, *node.ancestors()]
        action, _ = usual_action(node)
        if action == "upload":
            self._missed(f'A file is not recorded. Type: upload "FILE" to {naming.of_element(node, "upload")}')
        elif action == "fill" or node.tag in ("select", "option"):
            can_open = node.tag not in ("select", "option") and naming.of_element(node, "click")
            self._opening = say(m.Click(pick), naming) if can_open else None
        # A click on the page's background closes what is open, and else does nothing.
        elif action or (node.own_text and not naming.page.snapshot.flagged("dialog")) or node.role == "img":
            floats = [one for one in chain if "floating" in one.flags]
            if opening and (floats or node.role == "option"):
                self._add(opening)
            elif "new" in node.flags and not naming.page.snapshot.record_around(node):
                self._hover_that_showed(naming, floats)
            self._note(
                naming,
                m.SetChecked(pick, "checked" not in node.flags or node.role == "radio")
                if is_tick(node) and not holding
                else m.Click(pick, holding=holding),
            )

    def _hover_that_showed(self, naming: Naming, floats: list[Node]) -> None:
        """A menu that was not there after the last action came of the pointer's resting on the item around it."""
        item = next((one.parent for one in floats if "new" in one.flags and one.parent), None)
        beside = (
            [one for one in item.subtree() if one.own_text and one.shown and "new" not in one.flags] if item else []
        )
        if len(beside) == 1:
            self._note(naming, m.Hover(m.Pick.of(control_around(beside[0]).ref)))

    def _type(self, naming: Naming, field: Node, text: str, *, replaces: int = 0) -> None:
        site = self._session.site
        if (known := site.config.environment.secrets().get(text, "")).startswith(("${", "secret:")):
            self.new_secrets.pop(self._draft_secret if replaces else "", None)
            value = known
        elif field.attributes.get("type") == "password" or site.redactor.distinctive(text) != text:
            value = f"${{{self._variable_for(field, text, is_new=not replaces)}}}" if text else ""
        else:
            value = literal(text)
        if self._note(naming, m.Fill(m.Pick.of(field.ref), value), replaces=replaces):
            self._typing = naming, field

    def _variable_for(self, field: Node, text: str, *, is_new: bool) -> str:
        """One that is already set is never given another value."""
        if not is_new and self._draft_secret in self.new_secrets:
            del self.new_secrets[self._draft_secret]
            os.environ.pop(self._draft_secret, None)
        if same := next((name for name, value in self.new_secrets.items() if value == text), None):
            self._draft_secret = ""
            return same
        words = re.findall(r"[A-Z]+", next(iter(labels_of(field)), "").upper())[:3]
        stem = "_".join(["QAGENT", *(word for word in words if word != "PASSWORD"), "PASSWORD"])
        is_taken = self._session.site.config.environment.variable
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        self._draft_secret = next(name for name in names if not is_taken(name) and name not in self.new_secrets)
        self.new_secrets[self._draft_secret] = text
        return self._draft_secret


def keep_secrets(folder: Path, flow: object, secrets: Mapping[str, str]) -> list[str]:
    """Put those that the flow uses into .env, and give their names."""
    used = [one.name for one in placeholders(texts_in(flow)) if one.name in secrets]
    for name in used:
        ignore_in_git(folder, [".env"])
        (folder / ".env").touch(0o600)
        set_key(folder / ".env", name, secrets[name])
    return used
