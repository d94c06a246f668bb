"""Turns a step's action into moves."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Protocol

from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.resolver import Ambiguous, Answer, Declined
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.words import bare, fold, number, read
from qagent.resolve.exact.login import code_boxes, pick_of
from qagent.resolve.exact.selectors import element
from qagent.resolve.exact.sentences import click_of, iso_date, key_name, position_in
from qagent.resolve.page import Page
from qagent.resolve.scoring import Use

_ADDRESS = re.compile(r"(https?://|[/?#]|\.\.?/|\$\{|\{\{|secret:)\S*|[\w-]+(/\S*|\.\w{2,5})|\.")
_HOME = ("home", "home page", "homepage", "start page", "app", "site")


@dataclass(frozen=True)
class Found:
    node: Node
    score: int
    # The list items through which it was reached, outermost first.
    via: tuple[m.Hop, ...] = ()
    literal: bool = True
    # The element and its like, when the phrase picks one by position.
    family: m.Hop | None = None

    # What a person should know of the reading, such as a word that was left out.
    note: str = ""

    @property
    def pick(self) -> m.Pick:
        return m.Pick((*self.via, self.family or m.Hop((self.node.ref,))))


class Targets(Protocol):
    """How a resolver reads the words for an element."""

    def search(self, text: str, use: Use) -> list[Found]:
        """The one that is meant, or those that tie."""

    def find(self, text: str, use: Use) -> Found: ...

    def remember(self, what: str, name: str) -> Answer: ...


class Acting:
    def __init__(self, page: Page, step: Step, done: tuple[m.Move, ...], targets: Targets) -> None:
        self.targets = targets
        self.page = page
        self.step = step
        self.done = done

    def answer(self) -> Answer:
        step = self.step
        option, *others = map(str, step.body) if isinstance(step.body, list) and step.body else [step.value or ""]
        match step.action:
            case "navigate":
                return self._navigate(step.subject or step.to or step.value or "")
            case "reload" | "back" | "forward":
                return Answer((m.History(step.action),))
            case "remember":
                return self._remember(step.subject or "", step.save_as or "")
            case "wait":
                return Answer((m.Settle(),))
            case "click" | "double-click" | "right-click" | "triple-click":
                return self._on("click" if step.action == "click" else "point", partial(click_of, step))
            case "hover":
                return self._on("point", lambda target: m.Hover(target, position_in(step.at)))
            case "focus":
                return self._on("any", m.Focus)
            case "clear":
                return self._clear()
            case "append":
                return self._on("fill", lambda target: m.TypeText(step.value or "", target))
            case "type":
                return Answer((m.TypeText(step.value or ""),))
            case "paste":
                return self._on("fill", m.Paste)
            case "scroll-by":
                return self._scroll_by()
            case "scroll":
                return Answer((m.Scroll(step.value or step.subject or ""),))
            case "fill":
                return self._fill(step.value or "")
            case "search":
                search = self.targets.find("the search field", "fill").pick
                return Answer((m.Fill(search, step.value or ""), m.Press("Enter", search)))
            case "check" | "uncheck" if box := element(step.subject or ""):
                return Answer((m.SetChecked(box, step.action == "check"),))
            case "select" if field := element(step.subject or ""):
                return Answer((m.Select(field, option, tuple(others)),))
            case "check" | "uncheck":
                return self._tick(self.targets.find(step.subject or "", "tick"), step.action == "check")
            case "select" if others:
                return self._on("select", lambda target: m.Select(target, option, tuple(others)))
            case "select":
                return self._select(option)
            case "press":
                return self._press()
            case "upload":
                return self._upload(step.value or "")
            case "drag":
                onto = element(step.to or "") or self.targets.find(step.to or "", "drop").pick
                return self._on("point", lambda target: m.Drag(target, onto))
        raise Declined(f'"{step.action}" cannot be done here')

    def _on(self, use: Use, move: Callable[[m.Target], m.Move], text: str | None = None) -> Answer:
        text = text or self.step.subject or ""
        if explicit := element(text):
            return Answer((move(explicit),))
        return self._with(self.targets.find(text, use), move, text)

    def _with(self, found: Found, move: Callable[[m.Target], m.Move], text: str) -> Answer:
        if not found.node.shown and found.node.attributes.get("type") != "file":
            holder = next(one for one in found.node.ancestors() if one.shown and one.text)
            if not any(isinstance(one, m.Hover) for one in self.done):
                return Answer((m.Hover(m.Pick((*found.via, m.Hop((holder.ref,))))),), finished=False)
            if "faded" not in found.node.flags:
                raise Declined(f"the {found.node.describe()} is hidden", page_may_help=True)
        return Answer(
            (move(found.pick),),
            interpreted=None if found.literal else f'"{text}" is the {found.node.describe()}{found.note}',
        )

    def _fill(self, value: str) -> Answer:
        text = self.step.subject or ""
        if re.fullmatch(r"\$\{QAGENT_AUTH_\w+_TOTP\}", value):
            boxes = code_boxes(self.page)
            if len(boxes) > 1:
                return Answer((m.EnterCode(pick_of(boxes), value),))
            return self._on("fill", lambda target: m.EnterCode(target, value))
        if explicit := element(text):
            return Answer((m.Fill(explicit, value),))
        found = self.targets.find(text, "fill")
        typed = iso_date(value) if found.node.attributes.get("type") == "date" else value
        return self._with(found, lambda target: m.Fill(target, typed), text)

    def _clear(self) -> Answer:
        label = f"clear {read(self.step.subject or '').after({'the'}).text}"
        if any(bare(node.name) == bare(label) for node in self.page.snapshot.flagged("control") if node.shown):
            raise Declined(
                f'"{label}" is also a control of the page', wording=f'click "{label}", or fill the field with ""'
            )
        return self._on("fill", lambda target: m.Fill(target, ""))

    def _scroll_by(self) -> Answer:
        step = self.step
        if not (pixels := number((step.value or "").removesuffix(" pixels").removesuffix("px").strip())):
            raise Declined(f'"{step.value}" is not a number of pixels')
        way = (step.to or "").lower()
        amount = pixels if way in ("down", "right") else -pixels
        x, y = (0, amount) if way in ("down", "up") else (amount, 0)
        if not step.subject or read(step.subject).after({"the"}).words == ("page",):
            return Answer((m.ScrollBy(x, y),))
        return self._on("point", lambda target: m.ScrollBy(x, y, target))

    def _remember(self, what: str, name: str) -> Answer:
        if target := element(what):
            return Answer((m.Remember(name, target),))
        if "*" in what:
            return Answer((m.Remember(name, pattern=read(what).text),))
        return self.targets.remember(what, name)

    def _navigate(self, where: str) -> Answer:
        phrase = read(where).after(v.ARTICLES)
        address = phrase.text if phrase.quoted else where.strip()
        if _ADDRESS.fullmatch(address) or address.startswith(("/", "http://", "https://")):
            return Answer((m.Navigate(address),))
        if " ".join(phrase.words) in _HOME:
            return Answer((m.Navigate(""),))
        links = (
            self.targets.search((phrase.before({"page", "screen", "section"}) or phrase).written, "click")
            if phrase
            else []
        )
        if len(links) != 1 or not links[0].literal or links[0].node.role not in ("link", "tab", "menuitem"):
            raise Declined(
                f'"{where}" is neither an address nor a link on this page', wording='a path, such as "/settings"'
            )
        return Answer((m.Click(links[0].pick),), interpreted=f'"{where}" is where the {links[0].node.describe()} leads')

    def _tick(self, found: Found, checked: bool) -> Answer:
        def move(target: m.Target) -> m.Move:
            return m.SetChecked(target, checked)

        return self._with(found, move, self.step.subject or "")

    def _select(self, option: str) -> Answer:
        subject = self.step.subject
        if not subject:
            holders = [node for node in self.page.nodes if _option_in(node, option)]
            if len(holders) != 1:
                return self._on("click", m.Click, f'"{option}" option')
            found = Found(holders[0], 0)
        else:
            try:
                found = self.targets.find(subject, "select")
            except Ambiguous:
                raise
            except Declined:
                radios = self.targets.search(f'"{option}" under "{subject}"', "tick")
                if len(radios) == 1:
                    return self._tick(radios[0], True)
                if not (opener := self._opener(subject)):
                    raise
                found = opener
        label = _option_in(found.node, option) or option
        return self._with(found, lambda target: m.Select(target, label), subject or option)

    def _opener(self, subject: str) -> Found | None:
        """A select may be a plain button, which is called by what it shows or by the text before it."""
        named = [one for one in self.targets.search(subject, "click") if one.literal]
        buttons = [one for one in named if one.node.role == "button"]
        if buttons or len(named) != 1:
            return buttons[0] if len(buttons) == 1 else None
        label = named[0].node
        for holder in islice(label.ancestors(), 4):
            if controls := [one for one in holder.descendants() if "control" in one.flags and one.shown]:
                is_its_own = len(controls) == 1 and controls[0].role == "button" and controls[0].ref > label.ref
                return Found(controls[0], 0) if is_its_own else None
        return None

    def _press(self) -> Answer:
        step = self.step
        written = step.key or step.value
        try:
            key = key_name(written or step.subject or "")
        except Declined:
            # "Press the Save button".
            if step.subject and written:
                raise
            return self._on("click", m.Click, written)
        if written and step.subject:
            return self._on("any", lambda target: m.Press(key, target))
        return Answer((m.Press(key),))

    def _upload(self, file: str) -> Answer:
        inputs = [node for node in self.page.front.subtree() if node.attributes.get("type") == "file"]
        try:
            return self._on("upload", lambda target: m.Upload(target, file), self.step.subject or "the file input")
        except Declined:
            if len(inputs) != 1 or read(self.step.subject or "").has_name:
                raise
        return Answer((m.Upload(m.Pick.of(inputs[0].ref), file),), interpreted="the page's only file input")


def _option_in(node: Node, option: str) -> str | None:
    same = [label for label in node.options if fold(label) == fold(option)]
    return next(iter(same or [label for label in node.options if bare(label) == bare(option)]), None)
