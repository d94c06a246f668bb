"""What discovery asks of a resolver, and what it may answer."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from qagent.core.flow import Step
from qagent.core.moves import Move
from qagent.core.snapshot import Node, Snapshot


@dataclass(frozen=True)
class Ask:
    step: Step
    # A step is resolved in up to two parts: what it does, then what it expects.
    goal: Literal["act", "check"]
    snapshot: Snapshot
    # The role whose credentials a login uses.
    role: str | None = None
    # What has been performed for this part so far.
    done: tuple[Move, ...] = ()
    # The page before each earlier action, newest first. It tells what a thing that is now gone looked like.
    earlier: tuple[Snapshot, ...] = ()
    # Each of `done` in words.
    notes: tuple[str, ...] = ()
    # The steps of the walk before this one.
    before: tuple[str, ...] = ()
    # This resolver has not been asked about this part yet.
    first: bool = True
    # Why the last answer could not be performed.
    problem: str | None = None
    # The role has a secret for one-time codes.
    has_totp: bool = False
    # The last action raised a native dialog.
    dialog_raised: bool = False
    # Takes a picture of the page, with its secrets masked.
    screenshot: Callable[[], Awaitable[bytes]] | None = None


@dataclass(frozen=True)
class Answer:
    moves: tuple[Move, ...]
    # False asks for a new look at the page once the moves are performed.
    finished: bool = True
    interpreted: str | None = None
    # Each move in words, for the resolver's next look and for the person who reads the script.
    notes: tuple[str, ...] = ()
    # The exact sentence of each move that a model chose.
    exact: tuple[str, ...] = ()
    # Places in `Ask.done` of what the script can do without.
    detours: frozenset[int] = frozenset()
    by_model: bool = False


class Declined(Exception):
    """The resolver cannot place the step without guessing."""

    # Another reading by rule could only misread it.
    is_final = False

    def __init__(self, reason: str, *, wording: str = "", page_may_help: bool = False):
        super().__init__(reason)
        self.reason = reason
        # The form that such a step takes, where the page has nothing to do with it.
        self.wording = wording
        # The sentence was understood, and its element may yet appear.
        self.page_may_help = page_may_help

    def __str__(self) -> str:
        return f"{self.reason}.{f' Write {self.wording}' if self.wording else ''}"


class Ambiguous(Declined):
    def __init__(self, reason: str, fitting: Sequence[Node] = ()) -> None:
        super().__init__(reason, page_may_help=True)
        self.fitting = fitting


class BadValue(Declined):
    """The sentence is plain, and a time, a pattern or a name in it is not."""

    is_final = True


class Unsupported(Declined):
    """The step is about something that no check can see, so no other resolver may take it for something else."""

    def __str__(self) -> str:
        return f"QAgent cannot check such a thing: {self.reason}."


class Resolver(Protocol):
    # Its actions are tries: it sees only settled pages, and is told of one that cannot be performed.
    tentative: bool

    async def resolve(self, ask: Ask) -> Answer:
        """Return the next moves, or raise `Declined`."""
        ...
