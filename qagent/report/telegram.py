"""The `telegram` reporter: one message from a bot."""

import asyncio
import contextlib
import logging
import re
import warnings
from collections.abc import Iterator
from datetime import timedelta

from telegram import Bot
from telegram.constants import MessageLimit, ParseMode
from telegram.error import RetryAfter, TelegramError
from telegram.request import HTTPXRequest
from telegram.warnings import PTBDeprecationWarning

from qagent.config.address import is_web_url
from qagent.config.model import Config, ReporterSettings
from qagent.config.problems import quoted
from qagent.core.errors import QAgentError
from qagent.core.redaction import Redactor
from qagent.core.run import Run
from qagent.report.digest import (
    LONGEST_WAIT_SECONDS,
    MOST_RETRIES,
    Digest,
    clipped,
    digest,
    escaped,
    fitted,
    utf16_length,
)

_PUBLIC_API = "https://api.telegram.org"
_TOKEN = re.compile(r"[\w:-]+", re.ASCII)
_TOPIC = re.compile(r"[1-9][0-9]{0,17}")
_TIMEOUT_SECONDS = 30
_LONGEST_CAUSE = 200
# The token is part of every address, and these log addresses, or answers that may quote one.
_TELLING_LOGGERS = ("httpx", "httpcore.http11", "telegram.Bot", "telegram.request.BaseRequest")


def _verbatim(lines: list[str]) -> str:
    """Outside <code>, Telegram makes a mention of @name and a link of an address."""
    return "<code>" + escaped("\n".join(lines)) + "</code>"


def _message(summary: Digest) -> str:
    head = [f"<b>{escaped(summary.headline)}</b>", *map(escaped, summary.facts)]
    if summary.link:
        head.append(f'<a href="{escaped(summary.link)}">Open the CI run</a>')
    failures = [f"<b>✗ {escaped(failure.title)}</b>\n{_verbatim(failure.lines)}" for failure in summary.failures]
    return "\n\n".join(["\n".join(head), *failures, *([_verbatim(summary.notes)] if summary.notes else [])])


def _fits(summary: Digest) -> bool:
    text = _message(summary)
    # Tags past the limit of entities would be ignored.
    return utf16_length(text) <= MessageLimit.MAX_TEXT_LENGTH and text.count("</") <= MessageLimit.MESSAGE_ENTITIES


@contextlib.contextmanager
def _kept_from_logs(redactor: Redactor) -> Iterator[None]:
    def is_harmless(record: logging.LogRecord) -> bool:
        return not redactor.found_in(record.getMessage())

    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, _TELLING_LOGGERS):
            logger.addFilter(is_harmless)
            stack.callback(logger.removeFilter, is_harmless)
        yield


def _seconds_asked(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


async def _send(api: str, token: str, chat: str, topic: int | None, text: str) -> None:
    async with HTTPXRequest(read_timeout=_TIMEOUT_SECONDS, connect_timeout=_TIMEOUT_SECONDS) as request:
        bot = Bot(token, base_url=f"{api}/bot", request=request, get_updates_request=request)
        for retries_left in range(MOST_RETRIES, -1, -1):
            try:
                await bot.send_message(
                    chat, text, message_thread_id=topic, parse_mode=ParseMode.HTML, disable_web_page_preview=True
                )
                return
            except RetryAfter as error:
                if not retries_left or _seconds_asked(error) > LONGEST_WAIT_SECONDS:
                    raise
                await asyncio.sleep(_seconds_asked(error))


def report(run: Run, settings: ReporterSettings, config: Config) -> None:
    templates = (settings.bot_token, settings.chat_id, settings.topic_id, settings.base_url or _PUBLIC_API)
    token, chat, topic, api = (config.environment.fill(template or "").strip() for template in templates)
    if not _TOKEN.fullmatch(token):
        raise QAgentError('its "bot_token" is not a token. Copy it from BotFather, in the form 123456:ABC-def.')
    if not is_web_url(api):
        raise QAgentError('its "base_url" is not an http or https URL. Correct it, or remove it.')
    if topic and not _TOPIC.fullmatch(topic):
        raise QAgentError(
            f'its "topic_id" is {quoted(settings.topic_id or "")}, which is not a topic\'s number.'
            " Take it from the topic's link: 42 in https://t.me/c/1234567890/42."
        )
    redactor = Redactor({token: "telegram bot_token"})
    try:
        # The SDK warns of every 429 that its wait is to become a timedelta.
        with _kept_from_logs(redactor), warnings.catch_warnings(action="ignore", category=PTBDeprecationWarning):
            text = _message(fitted(digest(run), _fits))
            asyncio.run(_send(api.rstrip("/").removesuffix("/bot"), token, chat, int(topic) if topic else None, text))
    except TelegramError as error:
        cause = clipped(redactor.text(error.message), _LONGEST_CAUSE).rstrip(".")
        place, keys = (f"{chat}, topic {topic}", '"chat_id", "topic_id"') if topic else (chat, '"chat_id"')
        raise QAgentError(
            f"Telegram did not take the message for chat {place}: {cause}."
            f' Check "bot_token", {keys} and that the bot is in the chat, then run: qagent report telegram'
        ) from None
