"""Chooses how a role logs in."""

from msgspec.structs import replace

from qagent.browser.session import Session
from qagent.config.model import Account
from qagent.core import moves as m
from qagent.core import template
from qagent.core.errors import StepError
from qagent.core.flow import Step
from qagent.core.template import CREDENTIALS, credential


def account_of(session: Session) -> Account:
    role = session.role
    if role not in session.site.config.auth:
        raise StepError(f'the role "{role}" has no entry in "auth"' if role else "login needs a role")
    return session.site.config.auth[role]


def without_a_form(session: Session) -> list[m.Move]:
    """The moves of a login that needs nothing from the page, if the role has one."""
    role, account = session.role, account_of(session)
    if account.cookie and session.site.config.environment.has_value(account.cookie):
        return [m.UseCookies(credential(role, "cookie")), m.Navigate(""), m.SignedIn()]
    if account.storage_state:
        return [m.UseState(account.storage_state), m.SignedIn()]
    if account.steps:
        return []
    if not account.password:
        raise StepError(f"auth.{role} has neither a password nor a cookie to log in with")
    if session.challenged_at:
        return [m.UseHttpAuth(credential(role, "username"), credential(role, "password")), m.SignedIn()]
    return []


def own_steps(session: Session) -> list[Step]:
    """Those of `auth.<role>.steps`, with the role's credentials as a script holds them."""

    def stand_in(found: template.Placeholder) -> str:
        is_credential = found.kind == "variable" and found.name in CREDENTIALS
        return credential(session.role, found.name) if is_credential else found.written

    def filled(text: str | None) -> str | None:
        return text and template.fill(text, stand_in)

    return [
        replace(step, action=filled(step.action), value=filled(step.value), expect=filled(step.expect))
        for step in account_of(session).steps
    ]
