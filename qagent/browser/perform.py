"""Executes lowered calls: the same ones that a spec prints."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from playwright.async_api import Error, Locator, TimeoutError

from qagent.browser.actions import Actions
from qagent.browser.checks.judge import judge
from qagent.browser.checks.pictures import keep_baseline
from qagent.browser.errors import as_step_problem, is_navigating
from qagent.browser.session import Session, unfrozen
from qagent.core.errors import ElementNotFound, FailureSpot, Hindered, StepFailed
from qagent.core.moves import Assert, LooksLike, Move
from qagent.core.outcome import HttpReply, MoveResult, Opinion
from qagent.core.script import ScriptStep
from qagent.script import typescript
from qagent.script.lower import Assertion, Call, Chain, Query, Seen, Words, framing_of, lower, lower_check
from qagent.script.page_code import SELECTOR_ENGINE, words_pattern

_LOADING = re.compile(r"waiting for scheduled navigations to finish\s*\Z")
_OBSTACLE = re.compile(
    r"element is not \w+|intercepts pointer events|did not find some options|outside of the viewport"
)


def _value(session: Session, value: Any) -> Any:
    match value:
        case str():
            return session.fill(value)
        case Words():
            return words_pattern(session.fill(value.text))
        case Seen():
            return f"{SELECTOR_ENGINE}={json.dumps(_value(session, value.query))}"
        case Chain():
            return locator_for(session, value)
        case list() | tuple():
            return [_value(session, item) for item in value]
        case dict():
            return {key: _value(session, item) for key, item in value.items()}
    return value


def _invoke(session: Session, receiver: Any, query: Query) -> Any:
    member = getattr(receiver, query.method)
    return member(*_value(session, query.args), **_value(session, query.options)) if callable(member) else member


def locator_for(session: Session, chain: Chain) -> Locator:
    found: Any = session.page
    for query in chain.queries:
        found = _invoke(session, found, query)
    return found  # type: ignore[no-any-return]


def _chains(call: Call) -> list[Chain]:
    return [part for part in (call.receiver, *call.query.args) if isinstance(part, Chain)]


@contextlib.contextmanager
def _failing_at(spot: FailureSpot | None) -> Iterator[None]:
    try:
        yield
    except StepFailed as failure:
        failure.spot = spot
        raise


async def _explain(session: Session, call: Call, error: Error) -> Exception:
    chains = _chains(call)
    if not chains or not (isinstance(error, TimeoutError) or "strict mode violation" in error.message):
        return as_step_problem(error)
    if _LOADING.search(error.message):
        # The action was done, and a page that waits for its next document would not answer the count below.
        return Hindered("the next page to load", f"it had not after {session.timeout:g}s")
    for chain in reversed(chains):
        written = typescript.expression(chain).removeprefix("page.")
        if (count := await locator_for(session, chain).count()) != 1:
            seen = f"it matches {count}" if count else f"none appeared in {session.timeout:g}s"
            return ElementNotFound(f"one element for {written}", seen)
    obstacles = _OBSTACLE.findall(error.message)
    obstacle = obstacles[-1] if obstacles else "the action did not end"
    plainly = {
        "intercepts pointer events": "another element covers it",
        "did not find some options": "it lacks the option",
    }
    return Hindered(f"to {call.query.method.replace('_', ' ')} {written}", plainly.get(obstacle, obstacle))


async def _execute(session: Session, call: Call) -> Any:
    receiver: Any
    if isinstance(call.receiver, Chain):
        receiver = locator_for(session, call.receiver)
    elif call.receiver == "flow":
        receiver = Actions(session)
    else:
        receiver = session.page if call.receiver == "page" else session.page.keyboard
    page = session.page
    try:
        if call.opens_page:
            return await session.opens(lambda: _invoke(session, receiver, call.query))
        return await _invoke(session, receiver, call.query)
    except Error as error:
        # A pop-up may close on a click before Playwright has heard that the click is over.
        if "performing click action" in error.message and await session.has_left(page, error):
            return None
        session.assert_sound({})
        raise await _explain(session, call, error) from None


async def perform(session: Session, move: Move, step: ScriptStep) -> MoveResult:
    """Perform one action, or evaluate one check. Raises `StepFailed`, `StepError`, or Playwright's `Error`."""
    returned = None
    for lowered in lower(move, step):
        async with contextlib.nullcontext() if isinstance(lowered, Call) and lowered.self_timed else unfrozen(session):
            if isinstance(lowered, Assertion):
                subject = locator_for(session, lowered.subject) if lowered.subject else None
                args = _value(session, [*lowered.args, lowered.options] if lowered.options else lowered.args)
                with _failing_at(FailureSpot(subject, {"matcher": lowered.matcher, "args": args})):
                    await judge(session, subject, lowered.matcher, args)
            else:
                chains = _chains(lowered)
                with _failing_at(FailureSpot(locator_for(session, chains[0])) if chains else None):
                    returned = await _execute(session, lowered)
    return returned if isinstance(returned, HttpReply | Opinion) else None


async def take_baseline(session: Session, check: LooksLike) -> None:
    await keep_baseline(session, check.file, **_value(session, framing_of(check)))


async def why_it_cannot_fail(session: Session, check: Assert) -> str | None:
    """For a check that has just passed."""
    if check.onto:
        return None
    lowered = lower_check(check)
    claim = _value(session, lowered.options)
    try:
        if lowered.subject:
            subject = locator_for(session, lowered.subject)
            reason = await subject.evaluate_all("(all, claim) => window.__qagent?.whyItCannotFail(all, claim)", claim)
        else:
            reason = await session.page.evaluate("claim => window.__qagent?.whyItCannotFail(null, claim)", claim)
    except Error as error:
        if not is_navigating(error):
            raise
        return None
    return str(reason) if reason else None
