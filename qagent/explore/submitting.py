"""Fills in and sends a form, and finds out whether what it saved is still there afterwards."""

import re
from typing import Literal

from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.snapshot import Node
from qagent.explore.atlas import label_of, link_of, route_of, screen_of
from qagent.explore.forms import UNIQUE, Form, Style, forms_of, value_for
from qagent.explore.outing import Halt, Outing, deed, named
from qagent.resolve.listings import content_listings
from qagent.resolve.page import Page, in_message, is_tick, markup
from qagent.resolve.words import fold, has_words, senses, terms

Sending = Literal["click", "enter", "double"]
_PAGING = senses(terms("pagination next more"))


def _username(trip: Outing) -> str:
    config = trip.session.site.config
    account = config.auth.get(trip.base.role)
    return trip.session.fill(account.username) if account and account.username else ""


def forms_on(trip: Outing, page: Page) -> list[Form]:
    return forms_of(page, _username(trip))


def _shown_in_content(page: Page, text: str) -> list[Node]:
    return [node for node in page.nodes if text in node.own_text and not in_message(node)]


def _is_paged(page: Page) -> bool:
    links = (node for node in page.nodes if node.role in ("link", "button"))
    return any(node.name == "2" or (senses(terms(node.name)) | markup(node)) & _PAGING for node in links)


class Submission:
    def __init__(self, trip: Outing, key: str) -> None:
        self.trip = trip
        self.key = key
        self.form = self._find()
        self.opened_at, self._steps_before = trip.url, len(trip.trail)
        self._before = trip.page
        self._writes = trip.session.writes
        self._made_here = bool(self._writes) and ":id" in route_of(trip.url) and UNIQUE not in trip.url
        # By the label of each field.
        self.typed: dict[str, str] = {}
        trip.topic = f"{screen_of(trip.page)} {key}"

    def _find(self) -> Form:
        if not (form := next((one for one in forms_on(self.trip, self.trip.page) if one.key == self.key), None)):
            raise Halt("the form is no longer there")
        return form

    async def _type(self, field: Node, value: str) -> None:
        words = Step("fill", field=named(field), value=value)
        await self.trip.do(words, m.Fill(m.Pick.of(field.ref), value), looking=False)
        if field.attributes.get("type") != "password":
            self.typed[label_of(field)] = value

    async def fill(self, style: Style) -> None:
        trip, form, page = self.trip, self.form, self.trip.page
        if form.purpose == "edit":
            if not (field := form.changeable):
                raise Halt("the form has no field that is safe to change")
            await self._type(field, value_for(field, style))
            return
        for field in form.fields if style != "empty" else ():
            # An error made the outing look again, which numbers the elements anew.
            if trip.page is not page:
                break
            pick, choices = m.Pick.of(field.ref), [one for one in field.options if re.search(r"\w", one)]
            if is_tick(field):
                await trip.do(Step("check", target=named(field)), m.SetChecked(pick, True), looking=False)
            elif field.tag != "select":
                if not field.value or form.purpose == "search":
                    await self._type(field, value_for(field, style))
            elif choices and "required" in field.flags and field.value == field.options[0]:
                words = Step("select", field=named(field), value=choices[-1])
                await trip.do(words, m.Select(pick, choices[-1]), looking=False)

    async def send(self, how: Sending) -> None:
        trip = self.trip
        form = self.form if trip.page is self._before else self._find()
        if form.submit and how != "enter":
            await trip.click(form.submit, double=how == "double")
            return
        field = next((one for one in form.texts if one.tag == "input"), None)
        if not field or how == "double":
            raise Halt("the form cannot be sent that way")
        await trip.do(Step("press", field=named(field), key="Enter"), m.Press("Enter", m.Pick.of(field.ref)))

    @property
    def accepted(self) -> bool:
        page, session = self.trip.page, self.trip.session
        if page.snapshot.flagged("error") or (session.document and not session.document.ok):
            return False
        still_typed = any(node.value and UNIQUE in node.value for node in page.nodes)
        moved = route_of(self.trip.url) != route_of(self.opened_at)
        return bool(page.snapshot.flagged("success")) or moved or not still_typed

    def _lost(self, kind: Literal["lost-data", "changed-data"], text: str, expectation: str, check: m.Check) -> None:
        trip = self.trip
        essential = len(trip.trail) - self._steps_before + 1
        trip.suspect(kind, text, deed(Step("verify", expect=expectation), check), essential=essential)

    async def _field_holds(self, label: str, value: str, old: str | None) -> bool:
        trip = self.trip
        fields = [one for one in trip.page.nodes if "editable" in one.flags and label_of(one) == label]
        if len(fields) != 1 or fold(fields[0].value or "") == fold(value):
            return len(fields) == 1
        field = fields[0]
        check = await trip.discovery.pin(m.Holds(value, target=m.Pick.of(field.ref)))
        assert isinstance(check, m.Holds)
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

        A record that this outing made has another address on replay, so the way to it is back through the history.
        """
        trip, document = self.trip, self.trip.session.document
        if not self._made_here:
            await trip.go(self.opened_at)
            return True
        if trip.url != self.opened_at:
            await trip.history("back")
        elif document and document.request.method != "GET":
            return False
        if trip.url == self.opened_at:
            await trip.history("reload")
        return trip.url == self.opened_at

    async def edit_is_kept(self) -> str | None:
        """Returns an expectation that shows it. The old value is put back."""
        trip, field = self.trip, self.form.changeable
        if not field or not self.accepted or trip.session.writes == self._writes:
            return None
        ((label, value),) = self.typed.items()
        # A form may rightly go on showing old values, as one does that restores or copies a record.
        led_on = trip.url != self.opened_at
        elsewhere = led_on and (
            _shown_in_content(trip.page, value) or any(one.value == value for one in trip.page.nodes)
        )
        if not await self.reopen():
            return None
        if elsewhere and any(node.value == field.value and label_of(node) == label for node in trip.page.nodes):
            return None
        return f"{named(field)} has the value '{value}'" if await self._field_holds(label, value, field.value) else None

    async def put_back(self) -> None:
        old = self.form.changeable
        if self.form.purpose != "edit" or not old or not self.typed:
            return
        await self.trip.go(self.opened_at)
        again = Submission(self.trip, self.key)
        field = next((one for one in again.form.texts if label_of(one) == label_of(old)), None)
        if field and field.value != old.value:
            await again._type(field, old.value or "")
            await again.send("click")

    async def record_is_kept(self) -> str | None:
        """Returns an expectation that shows it."""
        trip, session = self.trip, self.trip.session
        values = [value for value in self.typed.values() if UNIQUE in value]
        if not values or not self.accepted:
            return None
        listed = any(UNIQUE in item.text for one in content_listings(trip.page) for item in one.items)
        claimed = session.writes > self._writes or await session.page.evaluate("localStorage.length > 0")
        if (
            not claimed
            or not (listed or self.form.adds)
            or (session.document and session.document.request.method != "GET")
        ):
            return None
        await trip.history("reload")
        if not (shown := _shown_in_content(trip.page, UNIQUE)) and not listed:
            search = next((one for one in forms_on(trip, trip.page) if one.purpose == "search"), None)
            if not content_listings(trip.page) or any(UNIQUE in (node.value or "") for node in trip.page.nodes):
                return None
            if _is_paged(trip.page):
                if not search or trip.page.in_frame(search.texts[0]):
                    return None
                field, pick = search.texts[0], m.Pick.of(search.texts[0].ref)
                await trip.do(Step("fill", field=named(field), value=values[0]), m.Fill(pick, values[0]), looking=False)
                await trip.do(Step("press", field=named(field), key="Enter"), m.Press("Enter", pick))
            shown = [one for listing in content_listings(trip.page) for one in listing.items if UNIQUE in one.text]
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
        trip = self.trip
        links = [node for node in trip.page.nodes if UNIQUE in node.name and link_of(node, trip.url)]
        if link := next((one for one in links if not in_message(one)), None):
            await trip.click(link)
            for label, value in self.typed.items():
                # An app may well tidy an address or a number.
                if value.startswith("Café"):
                    await self._field_holds(label, value, "")
