"""The `slack` reporter: one message, through an incoming webhook or from a bot that adds screenshots."""

import json
import logging
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry import HttpResponse, RetryHandler
from slack_sdk.http_retry.builtin_handlers import RateLimitErrorRetryHandler

from qagent.config.address import is_web_url
from qagent.config.model import Config, ReporterSettings
from qagent.core.errors import QAgentError
from qagent.core.run import Run
from qagent.report.digest import (
    LONGEST_WAIT_SECONDS,
    MOST_RETRIES,
    Digest,
    digest,
    escaped,
    fitted,
    screenshot_of,
    utf16_length,
)

_MOST_BLOCKS = 50
# Slack documents no limit for the blocks together, but refuses about 13,000 characters.
_LONGEST_MESSAGE = 12_000
_MOST_SCREENSHOTS = 3
_LONGEST_ERROR_CODE = 60
_SENDING_ERRORS = (SlackClientError, OSError, HTTPException, ValueError)

# The SDK logs addresses and answers, which may hold a secret. This logger has no parent to pass them to.
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)


class _BoundedRetry(RateLimitErrorRetryHandler):
    def _can_retry(self, *, response: HttpResponse | None = None, **_: Any) -> bool:
        if response is None or response.status_code != 429:
            return False
        asked = next((values[0] for name, values in response.headers.items() if name.lower() == "retry-after"), "1")
        return asked.isdecimal() and int(asked) <= LONGEST_WAIT_SECONDS


def _retries() -> list[RetryHandler]:
    return [_BoundedRetry(MOST_RETRIES)]


def _text(*lines: str) -> dict[str, Any]:
    """Slack's markup has no escape for `*` or `_`, so nothing from a run goes into it."""
    return {"type": "plain_text", "text": escaped("\n".join(lines)), "emoji": False}


def _blocks(summary: Digest) -> list[dict[str, Any]]:
    texts = [_text(*summary.facts)]
    if summary.link:
        texts.append({"type": "mrkdwn", "text": f"<{escaped(summary.link)}|Open the CI run>", "verbatim": True})
    texts += [_text(f"✗ {failure.title}", *failure.lines) for failure in summary.failures]
    if summary.notes:
        texts.append(_text(*summary.notes))
    return [{"type": "header", "text": _text(summary.headline)}, *({"type": "section", "text": one} for one in texts)]


def _fits(summary: Digest) -> bool:
    blocks = _blocks(summary)
    return len(blocks) <= _MOST_BLOCKS and utf16_length(json.dumps(blocks, ensure_ascii=False)) <= _LONGEST_MESSAGE


def _message(summary: Digest) -> dict[str, Any]:
    notification = escaped(f"{summary.headline}: {summary.facts[0]}")
    return {"text": notification, "blocks": _blocks(summary), "mrkdwn": False, "unfurl_links": False}


def _answer(status: int, code: object) -> str:
    """Only Slack's own error codes are repeated, since a proxy's error page may quote the address."""
    is_code = isinstance(code, str) and code.isidentifier() and code.islower() and len(code) <= _LONGEST_ERROR_CODE
    return f"it answered {status}" + (f" {code}" if is_code else "")


def _cause(error: Exception) -> str:
    if isinstance(error, SlackApiError) and isinstance(data := getattr(error.response, "data", None), dict):
        return _answer(error.response.status_code, data.get("error"))
    return str(getattr(error, "reason", error)) if isinstance(error, OSError) else type(error).__name__


def _post_to_webhook(webhook: str, summary: Digest) -> None:
    if not is_web_url(webhook):
        raise QAgentError('its "webhook" is not an http or https URL. Copy the URL from the Slack app\'s settings.')
    try:
        response = WebhookClient(webhook, logger=_SILENT, retry_handlers=_retries()).send_dict(_message(summary))
    except _SENDING_ERRORS as error:
        raise QAgentError(f'Slack was not reached: {_cause(error)}. Check "webhook" and the network.') from None
    # A mistyped address may lead to an ordinary page, whose status is 200 too.
    if (response.status_code, response.body.strip()) != (200, "ok"):
        raise QAgentError(
            f"Slack did not take the message: {_answer(response.status_code, response.body)}."
            ' Check "webhook", or send it again later: qagent report slack'
        )


def _post_as_bot(client: WebClient, channel: str, summary: Digest, config: Config) -> None:
    try:
        posted = client.chat_postMessage(channel=channel, **_message(summary))
    except _SENDING_ERRORS as error:
        raise QAgentError(
            f"Slack did not take the message for {channel}: {_cause(error)}."
            ' Check "bot_token", and that the bot is in the channel.'
        ) from None
    uploads = [
        {"file": str(path), "filename": path.name, "title": escaped(failure.title)}
        for failure in summary.failures
        if (path := next(filter(None, (screenshot_of(flow, config) for flow in failure.flows)), None))
    ]
    try:
        if uploads:
            # An upload needs the channel's id, while the config may have its name.
            client.files_upload_v2(
                file_uploads=uploads[:_MOST_SCREENSHOTS], channel=posted["channel"], thread_ts=posted["ts"]
            )
    except _SENDING_ERRORS as error:
        raise QAgentError(
            f"Slack took the message, but not its screenshots: {_cause(error)}. Give the bot the scope files:write."
        ) from None


def report(run: Run, settings: ReporterSettings, config: Config) -> None:
    def filled(template: str | None) -> str:
        return config.environment.fill(template or "").strip()

    summary = fitted(digest(run), _fits)
    if settings.bot_token is None:
        _post_to_webhook(filled(settings.webhook), summary)
        return
    base_url = filled(settings.base_url) if settings.base_url else WebClient.BASE_URL
    if not is_web_url(base_url):
        raise QAgentError('its "base_url" is not an http or https URL. Correct it, or remove it.')
    client = WebClient(filled(settings.bot_token), base_url, logger=_SILENT, retry_handlers=_retries())
    _post_as_bot(client, filled(settings.channel), summary, config)
