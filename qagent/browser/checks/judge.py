"""Repeats a check in the page until it has a verdict. `runtime/spec/matchers.ts` is its twin."""

import asyncio
import time
from typing import Any

from playwright.async_api import Error, Frame, Locator, Page

from qagent.browser.errors import is_navigating
from qagent.browser.session import Session
from qagent.browser.storage import cookie_values
from qagent.core.errors import ElementNotFound, Hindered, StepError, StepFailed
from qagent.core.files import SHARED


async def _frame_report(frame: Frame, call: dict[str, Any] | None = None) -> Any:
    visible = frame.url and (not frame.parent_frame or await (await frame.frame_element()).is_visible())
    return visible and await frame.evaluate("call => window.__qagent?.frameReport(call)", call)


async def shown_text(page: Page) -> str:
    """All that a user can read, in frames and shadow roots too."""
    reports = await asyncio.gather(*map(_frame_report, page.frames))
    return "\n".join(line for report in filter(None, reports) for line in report["text"].splitlines() if line.strip())


async def _box(element: Locator) -> dict[str, float] | None:
    shown = element.filter(visible=True)
    box = await shown.bounding_box() if await shown.count() == 1 else None
    if not box:
        return None
    return {"left": box["x"], "top": box["y"], "right": box["x"] + box["width"], "bottom": box["y"] + box["height"]}


async def _outside(session: Session, subject: Locator | None, call: dict[str, Any]) -> dict[str, Any]:
    """The call, with what its claim needs and the page cannot know."""
    claim = dict(call["args"][0]) if call["matcher"] == "toMeet" else {}
    natives: dict[str, Any] = {}
    match claim.get("subject", call["matcher"]):
        case "alert" | "download" | "toBeFreeOf":
            natives = session.events.record()
        case "cookie":
            natives = {"cookies": await cookie_values(session.page, claim.get("name"))}
        case "clipboard":
            natives = {"clipboard": session.log.clipboard}
        case "console":
            natives = {"console": session.log.console(session.watch.ignored)}
        case "request":
            natives = await session.log.requests(claim)
    if subject and (other := claim.pop("beside", None)):
        return call | {"args": [claim], "natives": {"boxes": [await _box(subject), await _box(other)]}}
    return call | {"natives": natives}


async def _look(session: Session, subject: Locator | None, call: dict[str, Any]) -> dict[str, Any]:
    page = session.page
    try:
        call = await _outside(session, subject, call)
        if subject:
            verdict = await subject.evaluate_all("(all, call) => window.__qagent?.judge(all, call)", call)
        else:
            reports = await asyncio.gather(*(_frame_report(f, call) for f in page.frames if f.parent_frame))
            framed = call | {"frames": list(filter(None, reports))}
            verdict = await page.evaluate("call => window.__qagent?.judge(null, call)", framed)
    except Error as error:
        # A pop-up may close itself, and the check is then about the page that opened it.
        if not is_navigating(error) and (subject or not await session.has_left(page, error)):
            raise
        return {"loading": True, "restless": True, "unread": True} | {
            "expected": "the page to stay",
            "seen": "it keeps navigating",
        }
    return verdict or {"unread": True, "expected": "a page", "seen": "there is none"}


async def judge(
    session: Session, subject: Locator | None, matcher: str, args: list[Any], *, patience: float = 0
) -> dict[str, Any]:
    """Return the verdict that holds, or raise `StepFailed`. The time for `expect` does not run while the page loads."""
    options = args[-1] if args and isinstance(args[-1], dict) else {}
    timeouts = session.timeouts
    limit = options.get("timeout", 0) / 1000 or timeouts.step
    patience = patience or (limit if "timeout" in options or "waits" in options else timeouts.expect)
    began = loaded_at = time.monotonic()
    glimpsed = False
    # Its evidence is gathered before the look at the page, so it must hold once more when the page is at rest.
    is_confirmed = options.get("subject") not in SHARED["gatheredOutside"]
    while True:
        verdict = await _look(session, subject, {"matcher": matcher, "args": args, "frames": [], "glimpsed": glimpsed})
        session.assert_sound(verdict)
        is_in_time = time.monotonic() < began + limit
        glimpsed = bool(verdict.get("glimpsed") or (glimpsed and verdict.get("unread")))
        if verdict.get("glimpsed") and is_in_time:
            continue
        loads_code = (verdict.get("atRest") or not verdict.get("passed")) and await session.scripts.waited_for()
        if verdict.get("passed"):
            if loads_code and is_in_time:
                continue
            if is_confirmed:
                return verdict
            is_confirmed = True
            continue
        if verdict.get("loading") or loads_code:
            loaded_at = time.monotonic()
        if verdict.get("final") or time.monotonic() > min(loaded_at + patience, began + limit):
            if verdict.get("unable"):
                raise StepError(f"could not check for {verdict['expected']}: {verdict['seen']}")
            kind = ElementNotFound if verdict.get("lost") else Hindered if verdict.get("restless") else StepFailed
            compared = not (verdict.get("unread") or verdict.get("elsewhere")) and matcher not in (
                "toBeSignedIn",
                "toReach",
            )
            raise kind(verdict["expected"], verdict["seen"], wrong_value=compared)
