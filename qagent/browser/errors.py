"""What Playwright's errors mean. It has one class for nearly all of them, so their text has to tell."""

import contextlib
import re

from playwright.async_api import Error, Page, TimeoutError

from qagent.core.errors import EnvironmentFault, Hindered, StepError, StepFailed

_NAVIGATING = re.compile("context was destroyed|navigat|detached|find context", re.IGNORECASE)
_CRASHED = re.compile("crashed|has been closed|Connection closed", re.IGNORECASE)


def is_navigating(error: Error) -> bool:
    return bool(_NAVIGATING.search(error.message))


async def has_closed(page: Page, error: Error) -> bool:
    """Whether the error comes of the page's closing, which Playwright may announce only after it."""
    if "has been closed" in error.message and not page.is_closed():
        with contextlib.suppress(Error):
            await page.wait_for_event("close", timeout=1000)
    return page.is_closed()


def as_step_problem(error: Error) -> StepError | StepFailed:
    """What a Playwright error that is about no element means for the step."""
    cause = error.message.partition("\n")[0].partition(": ")[2] or error.message
    if isinstance(error, TimeoutError) or "net::ERR_" in cause:
        return Hindered("the page to load", cause)
    if _CRASHED.search(cause):
        return EnvironmentFault(f"the browser crashed or was closed: {cause}")
    return StepError(f"the browser refused: {cause}")
