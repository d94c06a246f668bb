"""Turns a model's actions into moves, and refuses those that go beyond the step."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.flow import KNOWN_ACTIONS
from qagent.core.resolver import Ask, Declined
from qagent.core.snapshot import Node
from qagent.core.template import PLACEHOLDER, credential, placeholders
from qagent.language.words import fold, has_words, number, ordinal, read
from qagent.resolve.exact.sentences import click_of, key_name, position_in
from qagent.resolve.listings import Listing, listings
from qagent.resolve.model.exact import exact_action
from qagent.resolve.model.tools import NO_REF, Act, Refused
from qagent.resolve.page import Page, around

# What else a step that names one action may need in order to reach its element.
_MOST_OPENING_CLICKS = 3
_MOVES: dict[str, tuple[type[m.BaseAction], ...]] = {
    "navigate": (m.Navigate, m.Click),
    "click": (m.Click, m.SetChecked, m.Select),
    "double-click": (m.Click,),
    "right-click": (m.Click,),
    "triple-click": (m.Click,),
    "hover": (m.Hover,),
    "fill": (m.Fill,),
    "select": (m.Select, m.Click, m.SetChecked),
    "check": (m.SetChecked, m.Click),
    "uncheck": (m.SetChecked, m.Click),
    "press": (m.Press, m.Click),
    "upload": (m.Upload,),
    "drag": (m.Drag,),
    "remember": (m.Remember,),
}


def _is_part_of_the_other(one: str, other: str) -> bool:
    return has_words(one, other) or has_words(other, one)


def _manner(click: m.Click) -> tuple[object, ...]:
    return click.double, click.right, click.triple, click.holding, click.at


class Proposals:
    def __init__(self, page: Page, ask: Ask) -> None:
        self.page = page
        self.ask = ask
        self.step = ask.step
        self.sentence = (ask.step.expectation or "") if ask.goal == "check" else ask.step.action_intent
        self.said = " ".join([*ask.before, *ask.step.texts()])

    def node(self, ref: int) -> Node:
        if not 0 <= ref < len(self.page.snapshot.nodes):
            raise Refused("This needs the ref of an element of the latest page.")
        return self.page.snapshot.nodes[ref]

    def _template(self, text: str) -> str:
        """A placeholder that the step does not hold could read any secret into the page."""
        allowed = {found.written for found in placeholders([*self.step.texts(), "{{unique}}"])}
        allowed |= {found.written for found in placeholders(self.ask.before) if found.kind == "variable"}
        if self.step.action == "login" and self.ask.goal == "act":
            allowed |= {credential(self.ask.role or "", field) for field in ("username", "password")}
        for found in placeholders([text]):
            if found.written not in allowed:
                raise Refused(f"{found.written} is not a placeholder of this step.")
        return text

    def steady(self, text: str) -> str:
        written = {str(value) for word in read(self.said).words if (value := number(word)) is not None}
        written |= {"1"} if {"only", "just"} & set(read(self.sentence).words) else set()
        for digits in re.findall(r"\d+(?:[.,]\d+)*", PLACEHOLDER.sub("", text)):
            # The zeros of "2:00" and "5.00" only say how the page writes a number.
            plain = re.sub(r"[.,]0+$", "", digits) if re.search(r"[.,]0{1,2}$", digits) else digits
            is_padding = not digits.strip("0") and f":{digits}" in text
            if (
                plain not in written
                and not is_padding
                and not re.search(rf"(?<!\d){re.escape(digits)}(?!\d)", self.said)
            ):
                raise Refused(f'"{digits}" is not in the step, and may differ in the next run. Leave it out.')
        return self._template(text)

    def item_of(self, node: Node) -> tuple[Listing, Node] | None:
        members = {member: listing for listing in reversed(listings(self.page)) for member in listing.members}
        return next(((members[one], one) for one in reversed(around(node)) if one in members), None)

    def position(self, node: Node) -> m.Hop | None:
        """Where the step names the place of the item that holds the node, that place is what is recorded."""
        if held := self.item_of(node):
            listing, item = held
            for nth in (nth for word in read(self.sentence).words if (nth := ordinal(word)) is not None):
                if listing.items[nth:][:1] == [item]:
                    return listing.hop(nth=nth)
        return None

    def _pick(self, ref: int) -> m.Pick:
        node = self.node(ref)
        hop = self.position(node)
        return m.Pick((hop, m.Hop((ref,)))) if hop else m.Pick.of(ref)

    def action(self, call: Act) -> m.Action:
        answer = m.DialogAnswer(not call.dismiss, self._template(call.answer) or None)
        return replace(self._action(call), dialog=answer if answer != m.DialogAnswer() else None)

    def _action(self, call: Act) -> m.Action:
        value = self._template(call.value)
        match call.do:
            case "exact":
                return exact_action(self.page, self.ask, value)
            case "navigate":
                return m.Navigate(self.steady(value))
            case "back" | "forward" | "reload":
                return m.History(call.do)
            case "remember" if not self.step.save_as:
                raise Refused("This step has nothing to remember.")
            case "remember":
                return m.Remember(
                    self.step.save_as or "", self._pick(call.ref), self.steady(value) if "*" in value else ""
                )
            case "wait":
                return m.Settle()
            case "scroll":
                return m.Scroll(self.steady(value))
            case "press":
                try:
                    return m.Press(key_name(value), None if call.ref == NO_REF else self._pick(call.ref))
                except Declined as error:
                    raise Refused(str(error)) from None
            case "fill":
                self._may_type(self.node(call.ref), value)
                return m.Fill(self._pick(call.ref), value)
            case "select" if self.step.action == "select" and self.step.body:
                option, *others = map(str, self.step.body)
                return m.Select(self._pick(call.ref), option, tuple(others))
            case "select":
                return m.Select(self._pick(call.ref), value)
            case "check" | "uncheck":
                return m.SetChecked(self._pick(call.ref), call.do == "check")
            case "upload" if not value or not has_words(self.sentence, value):
                raise Refused("Only a file that the step names can be uploaded.")
            case "upload":
                return m.Upload(self._pick(call.ref), value)
            case "drag":
                return m.Drag(self._pick(call.ref), self._pick(call.onto))
            case "hover":
                return m.Hover(self._pick(call.ref))
        return m.Click(self._pick(call.ref), double=call.do == "double-click")

    def _may_type(self, field: Node, value: str) -> None:
        if "editable" not in field.flags:
            raise Refused(f"The {field.describe()} takes no text.")
        if credential(self.ask.role or "", "password") in value and field.attributes.get("type") != "password":
            raise Refused("The password goes only into a password field.")

    def within_step(self, moves: Sequence[m.Move]) -> None:
        """A step that names one action gets that action, and at most what opens the way to it."""
        step = self.step
        if step.action not in _MOVES:
            return
        for move in moves:
            # A list may have to be searched for the step's own words, and then left.
            searches = isinstance(move, m.Fill) and fold(move.value) in fold(self.sentence)
            works_its_control = step.action in ("click", "select") and (searches or isinstance(move, m.Press))
            if not (
                works_its_control or isinstance(move, (*_MOVES[step.action], m.Click, m.Hover, m.Settle, m.Scroll))
            ):
                raise Refused(f"This step is one {step.action}, and nothing else.")
            if isinstance(move, m.Fill) and step.action == "fill" and move.value != step.value:
                raise Refused("Type the step's value exactly.")
            if isinstance(move, m.Select) and step.value and not _is_part_of_the_other(move.option, step.value):
                raise Refused("Select the step's own option.")
            if (
                isinstance(move, m.SetChecked)
                and step.action.endswith("check")
                and move.checked != (step.action == "check")
            ):
                raise Refused(f"The step says {step.action}.")
        if sum(isinstance(move, m.Click) for move in moves) > _MOST_OPENING_CLICKS + 1:
            raise Refused(f"This step is one {step.action}. If it cannot be done here, give up.")

    def complete(self, moves: Sequence[m.Move], notes: Sequence[str]) -> None:
        """Nothing passes by being left out: a step does something, and uses each text that it quotes."""
        step = self.step
        moves = [move for move in moves if not isinstance(move, m.Settle)]
        if not any(isinstance(move, _MOVES.get(step.action, m.BaseAction)) for move in moves):
            raise Refused("The step's action has not been done. Do it, or give up.")
        if step.action.endswith("click") and step.action in KNOWN_ACTIONS:
            wanted = click_of(step, m.Pick(()))
            clicks = [one for one in moves if isinstance(one, m.Click)]
            if not wanted.is_plain and not any(_manner(one) == _manner(wanted) for one in clicks):
                example = replace(step, target="#7", field=None).action_intent
                raise Refused(f"No click is like the step's. Act with exact: {example}")
        if (
            step.action == "hover"
            and step.at
            and not any(isinstance(one, m.Hover) and one.at == position_in(step.at) for one in moves)
        ):
            raise Refused(f"No hover is at the step's place. Act with exact: hover #7 at {step.at}")
        if step.action == "select" and step.body and not any(isinstance(one, m.Select) for one in moves):
            raise Refused("Act with select on the field, which chooses all the step's options.")
        quoted = [] if step.action in KNOWN_ACTIONS else [*read(step.action).quotations, *filter(None, [step.value])]
        for text in quoted:
            # One that the page has may only say where to act.
            if fold(text) not in fold(" ".join(notes)) and not self.page.knows(text):
                raise Refused(f'No action has used "{text}" yet.')
