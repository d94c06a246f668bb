"""Steps that give data: requests, commands and scripts. `runtime/spec/api-steps.ts` is its twin."""

import asyncio
import json
import re
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error

from qagent.browser.commands import run_command
from qagent.browser.errors import as_step_problem, is_navigating
from qagent.browser.session import Session
from qagent.browser.values import QUOTED, first_broken, flattened, parsed
from qagent.core.errors import Hindered, HungUp, StepError, StepFailed
from qagent.core.files import SHARED
from qagent.script.hashing import stringify

_RETRY_SECONDS = 0.2
_EXPORT = re.compile(SHARED["export"], re.MULTILINE)
_LARGEST_REPLY = SHARED["largestReply"]


def save(session: Session, name: str, data: Any) -> None:
    values = dict(flattened(data, name))
    values.pop("", None)
    values.pop("unique", None)
    session.site.conceal_among(values)
    names = {path.partition(".")[0] for path in values}
    kept = {path: text for path, text in session.values.items() if path.partition(".")[0] not in names}
    session.values = kept | values


def _broken(
    session: Session, data: Any, text: str, conditions: Sequence[dict[str, Any]], what: str, status: int | None = None
) -> StepFailed | None:
    values = dict(flattened(data)) | {":body": text} | ({":status": str(status)} if status else {})
    session.site.conceal_among(values)
    found = first_broken(values, conditions, what, session.site.redactor.text)
    return StepFailed(*found) if found else None


async def run(session: Session, argv: Sequence[str], name: str, conditions: Sequence[dict[str, Any]] = ()) -> None:
    """With conditions, the command is run again until they hold."""
    deadline = time.monotonic() + session.timeout
    while True:
        output = (await run_command(session.site.config, argv, session.timeout)).strip()
        # Many commands log before they print their result.
        whole, last = parsed(output), parsed(output.rpartition("\n")[2])
        data = last if isinstance(whole, str) and isinstance(last, dict | list) else whole
        if not (fault := conditions and _broken(session, data, output, conditions, "the output")):
            break
        if time.monotonic() > deadline:
            raise fault
        await asyncio.sleep(_RETRY_SECONDS)
    if name or isinstance(data, dict):
        save(session, name, data)


async def evaluate(session: Session, file: str, options: dict[str, Any]) -> None:
    """It runs once, since a second run of a function that changes something could make its conditions true."""
    code = SHARED["evaluation"].replace("CODE", _EXPORT.sub("", session.site.script(file)))
    try:
        result = await session.page.evaluate(code, options.get("argument"))
    except Error as error:
        if is_navigating(error) and not (options.get("expect") or options.get("save_as")):
            return
        problem = as_step_problem(error)
        raise StepError(f"{file} could not be run: {str(problem).removeprefix('the browser refused: ')}") from None
    if "thrown" in result:
        raise StepFailed(
            f"{file} to give a result", f"it threw {session.site.redactor.text(result['thrown'])[:QUOTED]}"
        )
    data = json.loads(result["json"])
    text = data if isinstance(data, str) else stringify(data)
    if fault := _broken(session, data, text, options.get("expect", ()), "the result"):
        raise fault
    if name := options.get("save_as"):
        save(session, name, data)


def _fault(session: Session, status: int, text: str, conditions: Sequence[dict[str, Any]]) -> StepFailed | None:
    broken = _broken(session, parsed(text), text, conditions, "the reply", status)
    if all(one["path"] != ":status" for one in conditions) and not 200 <= status < 300:
        return StepFailed("a status of 2xx", f"it is {status}: {session.site.redactor.text(text)[:QUOTED]}")
    return broken


async def request(session: Session, method: str, link: str, options: dict[str, Any]) -> tuple[int, str]:
    """Redirects are not followed: one to a login page would answer 200, and one elsewhere would take the headers."""
    site = session.site
    url = site.address(link)
    own = site.config.browser.headers if urlsplit(url).netloc == urlsplit(site.url).netloc else {}
    headers = {name: session.fill(value) for name, value in own.items()}
    headers |= {"content-type": "application/json"} if "json" in options else {}
    headers = {name.lower(): value for name, value in (headers | options.get("headers", {})).items()}
    data = json.dumps(options["json"]).encode() if "json" in options else options.get("text", "").encode() or None
    deadline = time.monotonic() + session.timeout
    while True:
        try:
            reply = await session.page.context.request.fetch(
                url, method=method, headers=headers, data=data, max_redirects=0, timeout=session.timeout * 1000
            )
            body = await reply.body()
            await reply.dispose()
        except Error as error:
            cause = error.message.partition("\n")[0].partition(": ")[2]
            kind = HungUp if "hang up" in cause or "ECONNRESET" in cause else Hindered
            fault: StepFailed | None = kind(f"an answer to {method} {link}", cause, wrong_value=True)
        else:
            if len(body) > _LARGEST_REPLY:
                raise StepError(f"the reply has {len(body):,} bytes, and QAgent reads at most {_LARGEST_REPLY:,}")
            text = body.decode(errors="replace")
            fault = _fault(session, reply.status, text, options.get("expect", ()))
        if not fault:
            break
        if method != "GET" or time.monotonic() > deadline:
            raise fault
        await asyncio.sleep(_RETRY_SECONDS)
    if name := options.get("save_as"):
        save(session, name, parsed(text))
    return reply.status, text
