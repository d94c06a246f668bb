"""Chooses how a role logs in."""

from msgspec.structs import replace

from qagent.browser.candidates import Wording
from qagent.browser.session import Session
from qagent.config.model import Account
from qagent.core import moves as m, template
from qagent.core.errors import StepError
from qagent.core.flow import Step
from qagent.core.snapshot import Snapshot
from qagent.core.template import CREDENTIALS, credential
from qagent.language.words import has_words

_MOST_EVIDENCE = 3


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


def _all_text(page: Snapshot) -> str:
    return "\n".join([page.root.text, *(node.name for node in page.flagged("control"))])


def _only_on(page: Snapshot, other: Snapshot | None) -> tuple[str, ...]:
    """Steady texts that the other page lacks. Those of controls come first, and those of data and messages never."""
    ours, theirs = _all_text(page), _all_text(other) if other else ""
    found = []
    for node in sorted(page.nodes, key=lambda node: "control" not in node.flags):
        text = node.name if node.role in ("button", "link", "menuitem") else node.own_text
        held = page.record_around(node)
        lasts = not (held and not held[0].aside) and not any(
            one.flags & {"message", "dialog"} or one.tag == "iframe" for one in (node, *node.ancestors())
        )
        if (
            node.shown
            and lasts
            and len(text) > 1
            # Neither a placeholder, nor a secret's stand-in.
            and not {"{", "["} & set(text)
            and Wording("").steady(text) == (text, False)
            and has_words(ours, text)
            and not has_words(theirs, text)
        ):
            found.append(text)
        if len(set(found)) == _MOST_EVIDENCE:
            break
    return tuple(dict.fromkeys(found))


def with_evidence(before: Snapshot, after: Snapshot) -> m.SignedIn:
    """A cookie or a saved login is taken by any page without a word, so a replay has to see what it brought."""
    shows = _only_on(after, before)
    lacks = () if shows else _only_on(before, after)
    # An app's first page may be the same for everybody. It must then at least stay the page that it was.
    return m.SignedIn(shows or (() if lacks else _only_on(after, None)), lacks)
