"""Saves what a person needs to see of a flow that has ended: screenshots, a film and a trace."""

import asyncio
import contextlib
from pathlib import Path

from playwright.async_api import Error

from qagent.browser.evidence import save_screenshot, save_trace, stop_loading
from qagent.browser.film import Film
from qagent.browser.session import Session
from qagent.core.errors import PictureDiffers, StepFailed
from qagent.core.files import write_atomically
from qagent.core.run import FlowResult, Pictures, StepResult
from qagent.run.context import RunContext
from qagent.run.flow_run import FlowRun

EVIDENCE_SECONDS = 10


def _shown(context: RunContext, path: Path) -> str:
    return path.relative_to(context.config.folder).as_posix()


def _pictures(context: RunContext, name: str, problem: PictureDiffers) -> Pictures:
    paths = {kind: context.evidence_path("screenshots", f"{name}-{kind}.png") for kind in problem.pictures}
    for kind, path in paths.items():
        write_atomically(path, problem.pictures[kind])
    return Pictures(_shown(context, problem.baseline), **{kind: _shown(context, path) for kind, path in paths.items()})


async def _keep_film(context: RunContext, result: FlowResult, film: Film) -> None:
    if result.status == "passed":
        await film.end(None)
        return
    await film.follow()
    if await film.end(path := context.evidence_path("videos", f"{result.id}.{film.ending}")):
        result.video = _shown(context, path)
    else:
        result.warnings.append(f"no video was kept: {film.obstacle or 'its page had closed'}")


async def keep_evidence(
    context: RunContext, session: Session, flow_run: FlowRun, step: StepResult, film: Film | None
) -> None:
    result, checks = flow_run.result, context.config.checks
    passed = result.status == "passed"
    # A crashed or frozen page has none to give, and that changes no verdict.
    with contextlib.suppress(Error, TimeoutError, OSError):
        if isinstance(flow_run.problem, PictureDiffers):
            step.pictures = _pictures(context, f"{result.id}-{step.id}", flow_run.problem)
        async with asyncio.timeout(EVIDENCE_SECONDS * (2 if film else 1)):
            if not passed:
                await stop_loading(session)
            if film:
                await _keep_film(context, result, film)
            if checks.screenshot_on_pass if passed else checks.screenshot_on_fail:
                path = context.evidence_path("screenshots", f"{result.id}-{step.id}.png")
                spot = flow_run.problem.spot if isinstance(flow_run.problem, StepFailed) else None
                await save_screenshot(session, path, spot)
                step.screenshot = _shown(context, path)
            if not passed:
                path = context.evidence_path("traces", f"{result.id}.zip")
                performed = [one.intent for one in result.steps if one.status not in ("skipped", "issue")]
                await save_trace(session, path, performed)
                result.trace = _shown(context, path)
