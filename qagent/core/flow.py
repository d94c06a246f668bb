"""Flows and steps, as a person wrote them. Their texts are templates: see `qagent.core.template`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

KNOWN_ACTIONS = frozenset(
    {"login", "navigate", "click", "double-click", "hover", "fill", "select", "check", "uncheck", "press"}
    | {"upload", "drag", "wait", "verify"}
)


class Step(Struct, frozen=True, omit_defaults=True, rename={"wait_for": "for"}):
    """`action` is one of `KNOWN_ACTIONS`, or else a sentence."""

    action: str
    target: str | None = None
    to: str | None = None
    field: str | None = None
    value: str | None = None
    key: str | None = None
    expect: str | None = None
    wait_for: str | None = None
    timeout: float | None = None
    optional: bool = False
    role: str | None = None

    @property
    def subject(self) -> str | None:
        """What the action is aimed at, whichever key names it."""
        return self.field or self.target

    @property
    def expectation(self) -> str | None:
        """The sentence that must be true when the step ends."""
        if self.action == "wait":
            return " and ".join(filter(None, (self.wait_for or self.target, self.expect))) or None
        return self.expect or (self.target if self.action == "verify" else None)

    @property
    def intent(self) -> str:
        """The one description of the step, for progress, reports and specs."""
        if self.action == "verify":
            words = f"verify {self.expectation}"
        elif self.action == "wait":
            words = f"wait for {self.expectation or 'the page to settle'}"
        else:
            parts = [
                self.action,
                self.key,
                f"in {self.subject}" if self.key and self.subject else self.subject,
                self.to and f"to {self.to}",
                self.value is not None and f'with "{self.value}"',
            ]
            words = " ".join(part for part in parts if part) + (f", expect {self.expect}" if self.expect else "")
        return f"as {self.role}, {words}" if self.role else words

    def texts(self) -> Iterator[str]:
        """Every text that may hold a placeholder."""
        fields = (self.action, self.target, self.to, self.field, self.value, self.key, self.expect, self.wait_for)
        return (text for text in fields if text)


class Flow(Struct, frozen=True):
    name: str
    steps: tuple[Step, ...]
    # The steps exactly as the file has them, which is what the hash covers.
    written: list[Any]
    file: Path | None = None
    role: str | None = None
    depends_on: str | None = None
    description: str = ""
    tags: tuple[str, ...] = ()
    source: Literal["config", "inferred"] = "config"
    reasoning: str = ""

    @property
    def starting_role(self) -> str | None:
        """Whose context the flow starts in. A visitor who logs in midway keeps the page and the cookies so far."""
        first = next((step for step in self.steps if step.role), None)
        logs_in = first and first.action == "login" and (not self.role or first is self.steps[0])
        return first.role if first and logs_in else self.role
