"""Fills in and sends a form, and finds out whether what it saved is still there afterwards."""

import re
from typing import Literal

from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.snapshot import Node
from qagent.explore.episode import Episode, Halt, logged, named
from qagent.explore.forms import UNIQUE, Form, Style, forms_of, value_for
from qagent.explore.site_map import label_of, link_of, route_of, screen_of
from qagent.language.words import fold, has_words, senses, terms
from qagent.resolve.listings import content_listings
from qagent.resolve.page import Page, in_message, is_tick, markup

Sending = Literal["click", "enter", "double"]
_PAGING = senses(terms("pagination next more"))


def _username(episode: Episode) -> str:
    config = episode.session.site.config
    account = config.auth.get(episode.setup.role)
    return episode.session.fill(account.username) if account and account.username else ""


def forms_on(episode: Episode, page: Page) -> list[Form]:
    return forms_of(page, _username(episode))


def _shown_in_content(page: Page, text: str) -> list[Node]:
    return [node for node in page.nodes if text in node.own_text and not in_message(node)]


def _is_paged(page: Page) -> bool:
    links = (node for node in page.nodes if node.role in ("link", "button"))
    return any(node.name == "2" or (senses(terms(node.name)) | markup(node)) & _PAGING for node in links)


class Submission:
    def __init__(self, episode: Episode, key: str) -> None:
        self.episode = episode
        self.key = key
        self.form = self._find()
        self.opened_at, self._steps_before = episode.url, len(episode.trail)
        self._before = episode.page
        self._writes = episode.session.writes
        self._made_here = bool(self._writes) and ":id" in route_of(episode.url) and UNIQUE not in episode.url
        # By the label of each field.
        self.typed: dict[str, str] = {}
        episode.topic = f"{screen_of(episode.page)} {key}"

    def _find(self) -> Form:
        if not (form := next((one for one in forms_on(self.episode, self.episode.page) if one.key == self.key), None)):
            raise Halt("the form is no longer there")
        return form

    async def _type(self, field: Node, value: str) -> None:
        words = Step("fill", field=named(field), value=value)
        await self.episode.do(words, m.Fill(m.Pick.of(field.ref), value), looking=False)
        if field.attributes.get("type") != "password":
            self.typed[label_of(field)] = value

    async def fill(self, style: Style) -> None:
        episode, form, page = self.episode, self.form, self.episode.page
        if form.purpose == "edit":
            if not (field := form.changeable):
                raise Halt("the form has no field that is safe to change")
            await self._type(field, value_for(field, style))
            return
        for field in form.fields if style != "empty" else ():
            # An error made the episode look again, which numbers the elements anew.
            if episode.page is not page:
                break
            pick, choices = m.Pick.of(field.ref), [one for one in field.options if re.search(r"\w", one)]
            if is_tick(field):
                await episode.do(Step("check", target=named(field)), m.SetChecked(pick, True), looking=False)
            elif field.tag != "select":
                if not field.value or form.purpose == "search":
                    await self._type(field, value_for(field, style))
            elif choices and "required" in field.flags and field.value == field.options[0]:
                words = Step("select", field=named(field), value=choices[-1])
                await episode.do(words, m.Select(pick, choices[-1]), looking=False)

    async def send(self, how: Sending) -> None:
        episode = self.episode
        form = self.form if episode.page is self._before else self._find()
        if form.submit and how != "enter":
            await episode.click(form.submit, double=how == "double")
            return
        field = next((one for one in form.texts if one.tag == "input"), None)
        if not field or how == "double":
            raise Halt("the form cannot be sent that way")
        await episode.do(Step("press", field=named(field), key="Enter"), m.Press("Enter", m.Pick.of(field.ref)))

    @property
    def accepted(self) -> bool:
        page, session = self.episode.page, self.episode.session
        if page.snapshot.flagged("error") or (session.document and not session.document.ok):
            return False
        still_typed = any(node.value and UNIQUE in node.value for node in page.nodes)
        moved = route_of(self.episode.url) != route_of(self.opened_at)
        return bool(page.snapshot.flagged("success")) or moved or not still_typed

    def _lost(self, kind: Literal["lost-data", "changed-data"], text: str, expectation: str, check: m.Check) -> None:
        episode = self.episode
        essential = len(episode.trail) - self._steps_before + 1
        episode.suspect(kind, text, logged(Step("verify", expect=expectation), check), essential=essential)

    async def _field_holds(self, label: str, value: str, old: str | None) -> bool:
        episode = self.episode
        fields = [one for one in episode.page.nodes if "editable" in one.flags and label_of(one) == label]
        if len(fields) != 1 or fold(fields[0].value or "") == fold(value):
            return len(fields) == 1
        field = fields[0]
        check = await episode.discovery.pin(m.Holds(value, target=m.Pick.of(field.ref)))
        assert isinstance(check, m.Assert)
        said = f'"{value}" was saved as {named(field)}, which then holds "{field.value}"'
        self._lost(
            "lost-data" if field.value == old else "changed-data",
            said,
            f"{named(field)} has the value '{value}'",
            check,
        )
        return False

    async def reopen(self) -> bool:
        """Load the form anew, and say whether that could be done.

        A record that this episode made has another address on replay, so the way to it is back through the history.
        """
        episode, document = self.episode, self.episode.session.document
        if not self._made_here:
            await episode.go(self.opened_at)
            return True
        if episode.url != self.opened_at:
            await episode.history("back")
        elif document and document.request.method != "GET":
            return False
        if episode.url == self.opened_at:
            await episode.history("reload")
        return episode.url == self.opened_at

    async def edit_is_kept(self) -> str | None:
        """Returns an expectation that shows it. The old value is put back."""
        episode, field = self.episode, self.form.changeable
        if not field or not self.accepted or episode.session.writes == self._writes:
            return None
        ((label, value),) = self.typed.items()
        # A form may rightly go on showing old values, as one does that restores or copies a record.
        led_on = episode.url != self.opened_at
        elsewhere = led_on and (
            _shown_in_content(episode.page, value) or any(one.value == value for one in episode.page.nodes)
        )
        if not await self.reopen():
            return None
        if elsewhere and any(node.value == field.value and label_of(node) == label for node in episode.page.nodes):
            return None
        return f"{named(field)} has the value '{value}'" if await self._field_holds(label, value, field.value) else None

    async def put_back(self) -> None:
        old = self.form.changeable
        if self.form.purpose != "edit" or not old or not self.typed:
            return
        await self.episode.go(self.opened_at)
        again = Submission(self.episode, self.key)
        field = next((one for one in again.form.texts if label_of(one) == label_of(old)), None)
        if field and field.value != old.value:
            await again._type(field, old.value or "")
            await again.send("click")

    async def record_is_kept(self) -> str | None:
        """Returns an expectation that shows it."""
        episode, session = self.episode, self.episode.session
        values = [value for value in self.typed.values() if UNIQUE in value]
        if not values or not self.accepted:
            return None
        listed = any(UNIQUE in item.text for one in content_listings(episode.page) for item in one.items)
        claimed = session.writes > self._writes or await session.page.evaluate("localStorage.length > 0")
        if (
            not claimed
            or not (listed or self.form.adds)
            or (session.document and session.document.request.method != "GET")
        ):
            return None
        await episode.history("reload")
        if not (shown := _shown_in_content(episode.page, UNIQUE)) and not listed:
            search = next((one for one in forms_on(episode, episode.page) if one.purpose == "search"), None)
            if not content_listings(episode.page) or any(UNIQUE in (node.value or "") for node in episode.page.nodes):
                return None
            if _is_paged(episode.page):
                if not search or episode.page.in_frame(search.texts[0]):
                    return None
                field, pick = search.texts[0], m.Pick.of(search.texts[0].ref)
                await episode.do(
                    Step("fill", field=named(field), value=values[0]), m.Fill(pick, values[0]), looking=False
                )
                await episode.do(Step("press", field=named(field), key="Enter"), m.Press("Enter", pick))
            shown = [one for listing in content_listings(episode.page) for one in listing.items if UNIQUE in one.text]
        whole = next((value for value in values if any(has_words(node.text, value) for node in shown)), None)
        if not whole:
            seen = f'shown as "{shown[0].text[:80]}"' if shown else "not there after a reload"
            check = m.Shows(values[0], among="items" if listed or not shown else None)
            self._lost(
                "changed-data" if shown else "lost-data",
                f'"{values[0]}" was saved, and is {seen}',
                f"'{values[0]}' is listed",
                check,
            )
        return whole and f"'{whole}' is shown"

    async def fields_are_kept(self) -> None:
        """Open the new record, and compare each field with what was typed."""
        episode = self.episode
        links = [node for node in episode.page.nodes if UNIQUE in node.name and link_of(node, episode.url)]
        if link := next((one for one in links if not in_message(one)), None):
            await episode.click(link)
            for label, value in self.typed.items():
                # An app may well tidy an address or a number.
                if value.startswith("Café"):
                    await self._field_holds(label, value, "")
