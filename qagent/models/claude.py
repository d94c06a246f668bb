"""Claude over the Messages API: direct, at any base URL, on Bedrock or on Vertex."""

import base64
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import anthropic
import msgspec
from anthropic.types import Message

from qagent.models import failures
from qagent.models.failures import ProviderError, ProviderUnusable
from qagent.models.protocol import Reply, Tool, ToolCall, Turn
from qagent.models.provider import (
    MAX_OUTPUT_TOKENS,
    NO_KEY,
    NOTHING_SAID,
    NOTHING_USABLE,
    ProviderEndpoint,
    ProviderReply,
    media_type,
    results_for,
)

Data = dict[str, Any]
Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex

_CACHED: Data = {"cache_control": {"type": "ephemeral"}}
_PROBLEMS = {"refusal": failures.REFUSED, "model_context_window_exceeded": failures.TOO_LONG}
# After these, the reply's tool calls must not be run.
_UNFINISHED = ("max_tokens", "schema_enforcement_failed")
# What finds a cloud's credentials when no key is given.
_CREDENTIAL_MODULES = {"bedrock": "boto3", "vertex": "google.auth"}
# On Bedrock, Claude 4.6 and earlier refuse the SDK's API version. An ARN may stand for one of them.
_SINCE_CLAUDE_4_7 = re.compile(r"claude-[a-z]+-(4-[7-9]|[5-9]|\d\d)\b")
_OLD_BEDROCK_VERSION = "bedrock-2023-05-31"
_SETUP = {
    "anthropic": 'Set ANTHROPIC_API_KEY or "model.api_key"',
    "bedrock": 'Check "model.region" and the AWS credentials',
    "vertex": 'Check "model.region", "model.project" and the Google Cloud credentials',
}


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Message(msgspec.Struct):
    """The SDK does not validate a response, and a gateway may send anything."""

    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


class ClaudeConversation:
    """The history is only ever added to: a change under a thinking block is refused."""

    def __init__(self, endpoint: ProviderEndpoint, name: str, system: str, tools: Sequence[Tool]) -> None:
        if not endpoint.api_key and endpoint.provider in _CREDENTIAL_MODULES:
            try:
                import_module(_CREDENTIAL_MODULES[endpoint.provider])
            except ImportError:
                raise failures.missing_extra(endpoint.provider) from None
        self._endpoint = endpoint
        # New models refuse a temperature and a forced tool choice, and older ones refuse an effort.
        self._fixed: Data = {"model": name, "max_tokens": MAX_OUTPUT_TOKENS}
        if endpoint.provider == "bedrock" and not _SINCE_CLAUDE_4_7.search(name):
            self._fixed["extra_body"] = {"anthropic_version": _OLD_BEDROCK_VERSION}
        if system.strip():
            self._fixed["system"] = _cached([_text(system)])
        if tools:
            self._fixed["tools"] = _cached(
                [{"name": one.name, "description": one.description, "input_schema": one.parameters} for one in tools]
            )
        self._history: list[Data] = []
        self._open_calls: list[str] = []

    async def ask(self, turn: Turn) -> ProviderReply:
        said = self._blocks(turn)
        # Writing to the cache costs extra, so a conversation is cached only once it proves to go on.
        newest = {"role": "user", "content": _cached(said) if self._history else said}
        data = await self._create([*self._history, newest])
        try:
            message = msgspec.convert(data, _Message)
        except msgspec.ValidationError:
            raise ProviderError(failures.UNREADABLE) from None
        answer = _answer(message)
        if not answer.problem:
            content = _to_send_back(data["content"], answer.reply)
            self._history += [{"role": "user", "content": said}, {"role": "assistant", "content": content}]
            self._open_calls = [call.id for call in answer.reply.calls]
        return answer

    def _blocks(self, turn: Turn) -> list[Data]:
        blocks: list[Data] = [
            {"type": "tool_result", "tool_use_id": call_id, "content": result}
            for call_id, result in results_for(self._open_calls, turn).items()
        ]
        if turn.image:
            source = {"media_type": media_type(turn.image), "data": base64.b64encode(turn.image).decode()}
            blocks.append({"type": "image", "source": {"type": "base64"} | source})
        if turn.text.strip():
            blocks.append(_text(turn.text))
        return blocks or [_text(NOTHING_SAID)]

    async def _create(self, messages: list[Any]) -> Any:
        try:
            # A client for each call: its connections belong to one event loop, and nothing is left open at exit.
            async with _client(self._endpoint) as client:
                message = await client.messages.create(messages=messages, **self._fixed)
        except anthropic.APIStatusError as error:
            raise failures.for_status(error.response, error.body) from None
        except anthropic.APITimeoutError:
            raise failures.timed_out(self._endpoint.timeout) from None
        except anthropic.APIConnectionError as error:
            raise failures.unreachable(error.request.url) from None
        except (anthropic.APIError, *failures.DECODING_ERRORS):
            raise ProviderError(failures.UNREADABLE) from None
        except Exception as error:
            # A missing key, region or project comes as a TypeError, a ValueError, or an error of a cloud's library.
            advice = _SETUP[self._endpoint.provider]
            raise ProviderUnusable(f"its client could not be set up. {advice}", str(error)) from None
        return message.to_dict(warnings=False) if isinstance(message, Message) else None


def _client(endpoint: ProviderEndpoint) -> Client:
    hooks = {"response": [failures.wait_at_most(endpoint.timeout)]}
    options: Data = {
        "base_url": endpoint.base_url,
        "timeout": endpoint.timeout,
        "http_client": anthropic.DefaultAsyncHttpxClient(event_hooks=hooks),
    }
    if endpoint.provider == "bedrock":
        return anthropic.AsyncAnthropicBedrock(api_key=endpoint.api_key, aws_region=endpoint.region, **options)
    if endpoint.provider == "vertex":
        return anthropic.AsyncAnthropicVertex(
            access_token=endpoint.api_key,
            region=endpoint.region or anthropic.not_given,
            project_id=endpoint.project or anthropic.not_given,
            **options,
        )
    key = endpoint.api_key or (NO_KEY if endpoint.base_url else None)
    # The SDK reads the workspace only for credentials that it finds itself, and some of those take no header.
    if key and endpoint.workspace:
        options["default_headers"] = {"anthropic-workspace-id": endpoint.workspace}
    return anthropic.AsyncAnthropic(api_key=key, **options)


def _text(text: str) -> Data:
    return {"type": "text", "text": text}


def _cached(blocks: list[Data]) -> list[Data]:
    return [*blocks[:-1], blocks[-1] | _CACHED]


def _answer(message: _Message) -> ProviderReply:
    cut_off = message.stop_reason in _UNFINISHED
    calls = tuple(ToolCall(one.id, one.name, one.input) for one in message.content if one.type == "tool_use")
    text = "".join(one.text for one in message.content if one.type == "text")
    problem = _PROBLEMS.get(message.stop_reason or "")
    if not cut_off and len({call.id for call in calls if call.id}) < len(calls):
        problem = problem or failures.UNREADABLE
    usage = message.usage or _Usage()
    cached = usage.cache_read_input_tokens or 0
    return ProviderReply(
        Reply(() if cut_off else calls, text, cut_off),
        input_tokens=(usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0) + cached,
        cached_tokens=cached,
        output_tokens=usage.output_tokens or 0,
        problem=problem,
    )


def _to_send_back(blocks: list[Data], reply: Reply) -> list[Data]:
    """The reply as it came, less what the API would refuse. Half a reply is left out whole, with its thinking."""
    if reply.cut_off or not (reply.calls or reply.text.strip()):
        return [_text(NOTHING_USABLE)]
    return [
        block | {"input": {}} if block["type"] == "tool_use" and not isinstance(block.get("input"), dict) else block
        for block in blocks
        if block["type"] != "text" or block.get("text", "").strip()
    ]
