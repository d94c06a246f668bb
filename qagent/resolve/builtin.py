"""The resolver that needs no key and no network. It acts only on a clear reading, and declines the rest."""

from qagent.core.flow import KNOWN_ACTIONS
from qagent.core.resolver import Answer, Ask
from qagent.resolve.exact.login import Login
from qagent.resolve.exact.sentences import as_known_action
from qagent.resolve.guess.actions import Acting
from qagent.resolve.guess.expectations import expect
from qagent.resolve.page import Page


class BuiltinResolver:
    tentative = False

    async def resolve(self, ask: Ask) -> Answer:
        page = Page(ask.snapshot, ask.earlier, dialog_raised=ask.dialog_raised)
        step = ask.step
        if ask.goal == "act" and step.action not in KNOWN_ACTIONS:
            step = as_known_action(step)
        if step.expectation and (ask.goal == "check" or step.action == "wait"):
            return expect(page, step.expectation, ask.done, waits=step.action == "wait")
        if step.action == "login":
            return Login(page, ask.role or "", ask.done, has_totp=ask.has_totp).answer()
        return Acting(page, step, ask.done).answer()
