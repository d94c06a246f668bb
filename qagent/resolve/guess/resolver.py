"""The guesser. It is frozen: a rule that misreads is mended or removed, and none is added."""

from dataclasses import replace

from qagent.core.flow import KNOWN_ACTIONS
from qagent.core.resolver import Answer, Ask, Declined
from qagent.language import vocabulary as v
from qagent.language.say import say
from qagent.language.words import has_words, read
from qagent.resolve.acting import Acting, Found
from qagent.resolve.exact.checks import refuse_the_unseen
from qagent.resolve.exact.naming import Naming
from qagent.resolve.exact.sentences import as_known_action
from qagent.resolve.guess.expectations import expect
from qagent.resolve.guess.remember import remember
from qagent.resolve.guess.targets import Finder
from qagent.resolve.page import Page
from qagent.resolve.scoring import Use


class GuessedTargets:
    def __init__(self, page: Page) -> None:
        self.page = page

    def search(self, text: str, use: Use) -> list[Found]:
        return Finder(self.page, "point" if use == "drop" else use).search(read(text))

    def find(self, text: str, use: Use) -> Found:
        return Finder(self.page, "point" if use == "drop" else use).find(read(text))

    def remember(self, what: str, name: str) -> Answer:
        return remember(self.page, what, name)


def guess(page: Page, ask: Ask) -> Answer:
    """Each reading is marked, with the exact sentences that it comes to."""
    step = ask.step
    if ask.goal == "act" and step.action not in KNOWN_ACTIONS:
        step = as_known_action(step)
    if step.expectation and (ask.goal == "check" or step.action == "wait"):
        refuse_the_unseen(page, read(step.expectation))
        answer = expect(page, step.expectation, ask.done, waits=step.action == "wait")
    elif step.action == "login":
        raise Declined("a login is not guessed")
    else:
        answer = Acting(page, step, ask.done, GuessedTargets(page)).answer()
    naming = Naming(page)
    reading = " and ".join(say(move, naming) for move in answer.moves)
    unused = [word for word in read(step.subject or "").words if word in v.FILLERS and not has_words(reading, word)]
    return replace(answer, interpreted=reading + "".join(f', with "{word}" left out' for word in unused))
