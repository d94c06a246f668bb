"""API steps: requests and commands. `runtime/spec/api-steps.ts` is its twin."""

import asyncio
import json
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error

from qagent.browser.commands import run_command
from qagent.browser.session import Session
from qagent.browser.values import flattened, holds, parsed
from qagent.config.sensitive import sounds_secret
from qagent.core.errors import Hindered, HungUp, StepError, StepFailed
from qagent.core.files import SHARED

_RETRY_SECONDS = 0.2
_LARGEST_REPLY = SHARED["largestReply"]
_QUOTED = 200


def _conceal(session: Session, values: dict[str, str]) -> None:
    secrets = {text: path for path, text in values.items() if sounds_secret(path.rpartition(".")[2])}
    session.site.conceal({text: path for text, path in secrets.items() if text not in ("true", "false", "null")})


def save(session: Session, name: str, data: Any) -> None:
    values = dict(flattened(data, name))
    values.pop("", None)
    values.pop("unique", None)
    _conceal(session, values)
    names = {path.partition(".")[0] for path in values}
    kept = {path: text for path, text in session.values.items() if path.partition(".")[0] not in names}
    session.values = kept | values


async def run(session: Session, argv: Sequence[str], name: str) -> None:
    output = (await run_command(session.site.config, argv, session.timeout)).strip()
    # Many commands log before they print their result.
    whole, last = parsed(output), parsed(output.rpartition("\n")[2])
    data = last if isinstance(whole, str) and isinstance(last, dict | list) else whole
    if name or isinstance(data, dict):
        save(session, name, data)


def _fault(session: Session, status: int, text: str, conditions: Sequence[dict[str, Any]]) -> StepFailed | None:
    values = dict(flattened(parsed(text))) | {":status": str(status), ":body": text}
    _conceal(session, values)
    redact = session.site.redactor.text
    if all(one["path"] != ":status" for one in conditions) and not 200 <= status < 300:
        return StepFailed("a status of 2xx", f"it is {status}: {redact(text)[:_QUOTED]}")
    for one in conditions:
        path, relation, wanted, negated = one["path"], one["relation"], one.get("value", ""), one.get("negated", False)
        if not holds(values, path, relation, wanted, negated):
            seen = (
                f"it is {redact(values[path])[:_QUOTED]}"
                if path in values
                else f"the reply has none: {redact(text)[:_QUOTED]}"
            )
            return StepFailed(f"{path.lstrip(':') or 'the reply'} {'not ' * negated}{relation} {wanted}".rstrip(), seen)
    return None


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
