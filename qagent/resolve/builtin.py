"""The resolvers that need no key and no network. They act only on a clear reading, and decline the rest."""

from qagent.core.resolver import Answer, Ask, Declined, Unsupported
from qagent.resolve.advice import Advised
from qagent.resolve.exact.resolver import read_exactly
from qagent.resolve.page import Page


class BuiltinResolver:
    """The exact reader, and with `guessing`, the guesser for what that declines."""

    tentative = False

    def __init__(self, *, guessing: bool = True) -> None:
        self._guessing = guessing

    async def resolve(self, ask: Ask) -> Answer:
        page = Page(ask.snapshot, ask.earlier, dialog_raised=ask.dialog_raised)
        try:
            return read_exactly(page, ask)
        except Unsupported:
            raise
        except Declined as declined:
            # The exact reader understood it, and says what is wrong with its value.
            if not self._guessing or declined.is_final or (ask.step.action == "login" and ask.goal == "act"):
                raise Advised(declined, page, ask) from None
        from qagent.resolve.guess.resolver import guess

        try:
            return guess(page, ask)
        except Declined as declined:
            raise Advised(declined, page, ask) from None
