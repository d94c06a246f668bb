"""What a lowered call on `flow` does in replay. Each method has a twin of its name on `Flow` in the specs."""

from typing import Any

from playwright.async_api import Locator

from qagent.browser import api_steps, controls, signing_in
from qagent.browser.connect.reuse import origin_of
from qagent.browser.judge import judge
from qagent.browser.session import Session
from qagent.core.errors import StepError
from qagent.core.outcome import HttpReply, Opinion


class Actions:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.goto = session.goto
        self.switch_to = session.switch_to
        self.wait = session.settled

    async def ready(self) -> None:
        """Comes before an action, and so ends what belongs to the last one."""
        await self._session.ready()
        self._session.events.forget()

    async def settled(self) -> None:
        await self._session.settled()
        self._session.events.forget()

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
        if not session.axe:
            raise StepError("axe-core was not found. Run: npm install axe-core")
        await session.settled()
        await session.page.evaluate(f"{session.axe.read_text(encoding='utf-8')};0")

    async def ask_model(self, claim: str) -> Opinion:
        from qagent.browser.model_judge import judge_by_model

        return Opinion(await judge_by_model(self._session, claim))

    async def fill(
        self, field: Locator, value: str, *, keys: str = "", widget: bool = False, secret: bool = False
    ) -> None:
        if secret:
            await self._session.assert_allowed(field)
        await controls.fill(self._session, field, value, keys, widget=widget)

    async def select(self, field: Locator, option: str) -> None:
        await controls.operate(self._session, field, "choose", option)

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

    async def remember(self, name: str, source: Locator | None, pattern: str) -> None:
        api_steps.save(self._session, name, (await judge(self._session, source, "toRead", [pattern]))["value"])

    async def request(self, method: str, link: str, **options: Any) -> HttpReply:
        return HttpReply(*await api_steps.request(self._session, method, link, options))

    async def run(self, argv: list[str], name: str = "") -> None:
        await api_steps.run(self._session, argv, name)
