"""The resolver that takes a step only when every word of it is used, by the grammar or by the thing on the page."""

from qagent.core.flow import KNOWN_ACTIONS
from qagent.core.resolver import Answer, Ask
from qagent.resolve.acting import Acting
from qagent.resolve.exact.checks import expect
from qagent.resolve.exact.elements import Elements
from qagent.resolve.exact.login import Login
from qagent.resolve.exact.sentences import as_known_action
from qagent.resolve.page import Page


def read_exactly(page: Page, ask: Ask) -> Answer:
    step = ask.step
    if ask.goal == "act" and step.action not in KNOWN_ACTIONS:
        step = as_known_action(step)
    if step.expectation and (ask.goal == "check" or step.action == "wait"):
        return expect(page, step.expectation, waits=step.action == "wait")
    if step.action == "login":
        return Login(page, ask.role or "", ask.done, has_totp=ask.has_totp).answer()
    return Acting(page, step, ask.done, Elements(page)).answer()
