"""Flows and steps, as a person wrote them. Their texts are templates: see `qagent.core.template`."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

KNOWN_ACTIONS = frozenset(
    {"login", "navigate", "click", "double-click", "hover", "fill", "select", "check", "uncheck", "press"}
    | {"upload", "drag", "wait", "verify", "remember", "request", "run"}
    | {"right-click", "triple-click", "mock", "evaluate"}
)
POSITION = r"(\d+(?:\.\d+)?(?:%|px)?)[, ]+(\d+(?:\.\d+)?(?:%|px)?)"
# A regular expression as JavaScript writes it.
SLASHED = r"/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\])+/[imsu]*"
# The marks that open and close a quotation.
QUOTES = {'"': '"', "`": "`", "“": "”", "'": "'", "‘": "’"}
# An apostrophe in a word is no such mark.
QUOTATION = r""""[^"]*"|`[^`]*`|“[^”]*”|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*+'|(?<!\w)‘(?:[^’]|(?<=\w)’(?=\w))*+’"""

_CLAIM = re.compile(
    r"(?:^|,?\s+(?:and then|and|then)\s+|[,;.]\s+)"
    r"(?:(?:verify|assert|ensure|expect|make sure)(?: that)?|(?:check|confirm|see) (?:that|whether|if)"
    r"|check(?= it | there ))\s+(?=\S)",
    re.IGNORECASE,
)


def outside_quotes(pattern: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    """The first match that is not within a quotation. Only its place is of use."""
    return pattern.search(re.sub(QUOTATION, lambda found: '"' * len(found[0]), sentence))


def in_quotes(text: str, besides: str = "") -> str:
    """Between the first marks that neither it nor `besides` holds."""
    opening = next((mark for mark, closing in QUOTES.items() if closing not in text + besides), '"')
    return f"{opening}{text}{QUOTES[opening]}"


def texts_in(data: object) -> Iterator[str]:
    """Every string value of some JSON."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping | list | tuple):
        for item in data.values() if isinstance(data, Mapping) else data:
            yield from texts_in(item)


class Step(Struct, frozen=True, omit_defaults=True, rename={"wait_for": "for", "save_as": "as"}):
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
    save_as: str | None = None
    judge: Literal["model"] | None = None
    # What the config writes as the `target` of `run`: the program and its arguments.
    command: tuple[str, ...] = ()
    # What the config writes as the `value`, when that is an object or a list: a JSON body, or several options.
    body: Any = None
    headers: dict[str, str] = {}
    # Where in its element a click or a hover is aimed, such as "90% 50%".
    at: str | None = None
    # How a mock answers: with this status, after so many seconds, or with a dropped connection.
    status: int | None = None
    delay: float | None = None
    drop: bool = False
    # For people only.
    description: str | None = None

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
    def action_intent(self) -> str:
        held = self.key if self.action.endswith("click") else None
        pressed = None if held else self.key
        parts = [
            self.action,
            *self.command,
            pressed,
            f"in {self.subject}" if pressed and self.subject else self.subject,
            self.to and f"to {self.to}",
            self.at and f"at {self.at}",
            held and f"holding {held}",
            self.value is not None and f'with "{self.value}"',
            *(self._data_in_words() if self.action != "request" else ()),
            self.save_as and f"as {self.save_as}",
        ]
        return " ".join(part for part in parts if part)

    def _data_in_words(self) -> Iterator[str]:
        """An edited step is told from its old self by its intent, so that has to hold all of it."""
        if self.body is not None:
            yield f"with {json.dumps(self.body, ensure_ascii=False)}"
        if self.status:
            yield f"with status {self.status}"
        yield from (f'with the header "{name}: {value}"' for name, value in self.headers.items())
        if self.drop:
            yield "as dropped"
        if self.delay:
            yield f"after {self.delay:g} seconds"

    @property
    def intent(self) -> str:
        """The one description of the step, for progress, reports and specs."""
        if self.action == "verify":
            words = f"verify {self.expectation}" + (" (judged by a model)" if self.judge else "")
        elif self.action == "wait":
            words = f"wait for {self.expectation or 'the page to settle'}"
        else:
            words = self.action_intent + (f", expect {self.expect}" if self.expect else "")
        return f"as {self.role}, {words}" if self.role else words

    def with_claim_apart(self) -> "Step":
        """ "Add a group and check that it is listed" has an expectation in it, which must not be left to the action."""
        claim = outside_quotes(_CLAIM, self.action)
        if not claim:
            return self
        expect = " and ".join(filter(None, (self.action[claim.end() :], self.expect)))
        return replace(self, action=self.action[: claim.start()] or "verify", expect=expect)

    def texts(self) -> Iterator[str]:
        """Every text that may hold a placeholder."""
        fields = (self.action, self.target, self.to, self.field, self.value, self.key, self.expect, self.wait_for)
        return (text for text in (*fields, *self.command, *self.headers.values(), *texts_in(self.body)) if text)


class Viewport(Struct, frozen=True):
    width: int = 1280
    height: int = 720


class Geolocation(Struct, frozen=True):
    latitude: float
    longitude: float
    accuracy: float = 0


class Emulation(Struct, frozen=True, omit_defaults=True):
    """What a flow's own `browser` changes of the config's."""

    engine: Literal["chromium", "firefox", "webkit"] | None = None
    device: str | None = None
    viewport: Viewport | None = None
    locale: str | None = None
    timezone: str | None = None
    color_scheme: Literal["light", "dark"] | None = None
    geolocation: Geolocation | None = None
    permissions: tuple[str, ...] | None = None


class Flow(Struct, frozen=True):
    name: str
    # With each block that it uses in its place.
    steps: tuple[Step, ...]
    # The steps as the file has them, which is what the hash covers. A row of examples adds its cells.
    written: list[Any]
    file: Path | None = None
    role: str | None = None
    depends_on: str | None = None
    description: str = ""
    tags: tuple[str, ...] = ()
    # Steps that run whatever became of the flow, once its children have ended too.
    after: tuple[Step, ...] = ()
    # Patterns of observed errors, besides `checks.ignore`.
    ignore: tuple[str, ...] = ()
    lock: str | None = None
    fresh_login: bool = False
    # A flow with a parent goes on in that one's browser, and has its settings here.
    browser: Emulation = Emulation()
    # Why the flow does not gate.
    quarantine: str | None = None
    # Globs of the source files whose change affects it.
    paths: tuple[str, ...] = ()
    scope: Literal["general", "feature"] = "general"
    branch: str | None = None
    discovered_by: str | None = None
    discovered_at: str | None = None
    source: Literal["config", "inferred"] = "config"
    reasoning: str = ""
    # For a row of examples or a copy for the matrix, which no file holds: the name of the flow that it was made from.
    declared_as: str | None = None
    matrix_entry: str | None = None
    # The CSV files that its row was read from.
    example_files: tuple[Path, ...] = ()

    @property
    def starting_role(self) -> str | None:
        """Whose context the flow starts in. A visitor who logs in midway keeps the page and the cookies so far."""
        first = next((step for step in self.steps if step.role), None)
        logs_in = first and first.action == "login" and (not self.role or first is self.steps[0])
        return first.role if first and logs_in else self.role
