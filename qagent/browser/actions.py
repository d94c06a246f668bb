"""What a lowered call on `flow` does in replay. Each method has a twin of its name on `Flow` in the specs."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from playwright.async_api import Locator

from qagent.browser import api_steps, controls, signing_in, storage
from qagent.browser.checks import pictures
from qagent.browser.checks.axe import find_axe
from qagent.browser.checks.judge import judge
from qagent.browser.connect.reuse import origin_of
from qagent.browser.session import Session
from qagent.core.errors import StepError
from qagent.core.outcome import HttpReply, Opinion


class Actions:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.goto = session.goto
        self.switch_to = session.switch_to
        self.wait = session.settled
        self.click = controls.click
        self.hover = controls.hover
        self.mock = session.overrides.mock
        self.set_offline = session.overrides.set_offline
        self.advance_clock = session.overrides.advance_clock

    async def ready(self) -> None:
        """Comes before an action, and so ends what belongs to the last one."""
        await self._session.ready()
        self._session.events.forget()
        self._session.log.note_action()

    async def settled(self) -> None:
        await self._session.settled()
        self._session.events.forget()
        self._session.log.note_action()

    async def wired(self, button: Locator) -> bool:
        """Wait for the page to listen to the button, and say whether it does."""
        ms = self._session.timeouts.expect * 1000
        return bool(await button.evaluate("(button, ms) => window.__qagent?.wired(button, ms)", ms))

    async def answer_dialogs(self, *, accept: bool = True, text: str | None = None) -> None:
        self._session.events.accept, self._session.events.answer = accept, text

    async def scroll_to(self, text: str) -> None:
        await judge(self._session, None, "toReach", [text])

    async def tab_through(self) -> None:
        page, begin = self._session.page, True
        while key := await page.evaluate("begin => window.__qagent?.nextKey(begin)", begin):
            begin = False
            await page.keyboard.press(key)

    async def load_axe(self) -> None:
        session = self._session
        session.axe = session.axe or await asyncio.to_thread(find_axe, session.site.config)
        if not session.axe:
            raise StepError("axe-core was not found. Run: npm install axe-core")
        await session.settled()
        await session.page.evaluate(f"{session.axe.read_text(encoding='utf-8')};0")

    async def ask_model(self, claim: str) -> Opinion:
        from qagent.browser.checks.model_judge import judge_by_model

        return Opinion(await judge_by_model(self._session, claim))

    async def fill(
        self, field: Locator, value: str, *, keys: str = "", widget: bool = False, secret: bool = False
    ) -> None:
        if secret:
            await self._session.assert_allowed(field)
        await controls.fill(self._session, field, value, keys, widget=widget)

    async def select(self, field: Locator, option: str | list[str]) -> None:
        task = ("choose", option) if isinstance(option, str) else ("chooseAll", json.dumps(option))
        await controls.operate(self._session, field, *task)

    async def focus(self, element: Locator) -> None:
        await controls.operate(self._session, element, "takeFocus")

    async def append(self, field: Locator, text: str) -> None:
        await controls.operate(self._session, field, "append", text)

    async def type_keys(self, text: str) -> None:
        await controls.operate(self._session, self._session.page.locator("html"), "typeAtCursor", text)

    async def paste(self, field: Locator) -> None:
        await controls.operate(self._session, field, "paste", self._session.log.clipboard)

    async def scroll_by(self, x: int, y: int, place: Locator | None = None) -> None:
        place = place or self._session.page.locator("html")
        await controls.operate(self._session, place, "scrollRegion", json.dumps([x, y]))

    async def resize(self, width: int, height: int) -> None:
        await self._session.overrides.resize(self._session.page, width, height)

    async def set_clock(self, time: str) -> None:
        await self._session.overrides.set_clock(self._session.page, time)

    async def store(self, kind: str, name: str | None, value: str | None) -> None:
        await storage.store(self._session, kind, name, value)

    async def looks_like(self, file: str, **framing: Any) -> None:
        await pictures.looks_like(self._session, file, **framing)

    async def evaluate(self, file: str, **options: Any) -> None:
        await api_steps.evaluate(self._session, file, options)

    async def click_through(self, element: Locator, times: int = 1) -> None:
        await controls.operate(self._session, element, "clickThrough", str(times))

    async def drag(self, source: Locator, target: Locator) -> None:
        await controls.drag(self._session, source, target)

    async def check(self, box: Locator) -> None:
        await controls.set_checked(self._session, box, True)

    async def uncheck(self, box: Locator) -> None:
        await controls.set_checked(self._session, box, False)

    async def upload(self, control: Locator, file: str) -> None:
        await controls.upload(self._session, control, file)

    async def use_cookies(self, header: str) -> None:
        await signing_in.use_cookies(self._session, header)

    async def use_state(self, file: str) -> None:
        await signing_in.use_state(self._session, file)

    async def use_http_auth(self, username: str, password: str) -> None:
        session = self._session
        link = session.site.address(session.challenged_at or "")
        credentials = {"username": username, "password": password, "origin": origin_of(link)}
        await session.start_over(link, http_credentials=credentials)

    async def enter_code(self, boxes: Locator, secret: str, submit: Locator | None, submits: bool) -> None:
        await signing_in.enter_code(self._session, boxes, secret, submit, submits)

    async def remember(self, name: str, source: Locator | None, what: str | dict[str, Any]) -> None:
        """`what` is the words around the value, or a claim about it with no test."""
        matcher, given = ("toRead", what) if isinstance(what, str) else ("toMeet", what | {"read": True})
        verdict = await judge(self._session, source, matcher, [given])
        self._session.site.conceal({verdict["value"]: name} if verdict.get("isToken") else {})
        api_steps.save(self._session, name, verdict["value"])

    async def request(self, method: str, link: str, **options: Any) -> HttpReply:
        return HttpReply(*await api_steps.request(self._session, method, link, options))

    async def run(self, argv: list[str], name: str = "", *, expect: Sequence[dict[str, Any]] = ()) -> None:
        await api_steps.run(self._session, argv, name, expect)
