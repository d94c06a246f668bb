"""OpenAI's Responses API, the only one on which its recent models both reason and call tools."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec

from qagent.models import failures
from qagent.models.failures import ProviderError
from qagent.models.openai_client import as_object, data_url, parsed, request
from qagent.models.protocol import Reply, Tool, ToolCall, Turn
from qagent.models.provider import (
    MAX_OUTPUT_TOKENS,
    NOTHING_SAID,
    NOTHING_USABLE,
    ProviderEndpoint,
    ProviderReply,
    results_for,
)

Data = dict[str, Any]


class _Part(msgspec.Struct):
    type: str
    text: str = ""


class _Item(msgspec.Struct):
    type: str
    content: list[_Part] | None = None
    call_id: str = ""
    name: str = ""
    arguments: Any = None


class _InputDetails(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: _InputDetails | None = None


class _Incomplete(msgspec.Struct):
    reason: str | None = None


class _Error(msgspec.Struct):
    message: str = ""


class _Response(msgspec.Struct):
    """The SDK does not validate a response, and a gateway may send anything."""

    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    error: _Error | None = None
    usage: _Usage | None = None


class ResponsesConversation:
    def __init__(self, endpoint: ProviderEndpoint, name: str, system: str, tools: Sequence[Tool]) -> None:
        self._endpoint = endpoint
        # The app's pages are not left with the provider, so reasoning comes encrypted and is sent back.
        self._fixed: Data = {"model": name, "max_output_tokens": MAX_OUTPUT_TOKENS, "store": False}
        if system.strip():
            self._fixed["instructions"] = system
        if tools:
            # A strict tool has no optional arguments.
            self._fixed["tools"] = [{"type": "function", "strict": False} | asdict(tool) for tool in tools]
        self._history: list[Data] = []
        self._open_calls: list[str] = []

    async def ask(self, turn: Turn) -> ProviderReply:
        items: list[Any] = [*self._history, *self._items(turn)]
        data = await request(self._endpoint, lambda client: client.responses.create(input=items, **self._fixed))
        try:
            response = msgspec.convert(data, _Response)
        except msgspec.ValidationError:
            raise ProviderError(failures.UNREADABLE) from None
        if response.error:
            raise ProviderError("the provider failed. Try again later", response.error.message)
        answer = _answer(response)
        if not answer.problem:
            self._history = [*items, *_to_send_back(data["output"], answer.reply)]
            self._open_calls = [call.id for call in answer.reply.calls]
        return answer

    def _items(self, turn: Turn) -> list[Data]:
        items: list[Data] = [
            {"type": "function_call_output", "call_id": call_id, "output": result}
            for call_id, result in results_for(self._open_calls, turn).items()
        ]
        parts = [{"type": "input_image", "image_url": data_url(turn.image), "detail": "auto"}] if turn.image else []
        if turn.text.strip() or not (items or parts):
            parts.append({"type": "input_text", "text": turn.text if turn.text.strip() else NOTHING_SAID})
        return [*items, {"role": "user", "content": parts}] if parts else items


def _answer(response: _Response) -> ProviderReply:
    usage, cut_off = response.usage or _Usage(), response.status == "incomplete"
    parts = [part for item in response.output if item.type == "message" for part in item.content or ()]
    calls = tuple(
        ToolCall(item.call_id, item.name, parsed(item.arguments))
        for item in response.output
        if item.type == "function_call"
    )
    reason = (response.incomplete_details or _Incomplete()).reason
    problem = failures.REFUSED if reason == "content_filter" or any(part.type == "refusal" for part in parts) else None
    if not cut_off and len({call.id for call in calls if call.id}) < len(calls):
        problem = problem or failures.UNREADABLE
    return ProviderReply(
        Reply(() if cut_off else calls, "".join(part.text for part in parts), cut_off),
        input_tokens=usage.input_tokens or 0,
        cached_tokens=(usage.input_tokens_details or _InputDetails()).cached_tokens or 0,
        output_tokens=usage.output_tokens or 0,
        problem=problem,
    )


def _to_send_back(output: list[Data], reply: Reply) -> list[Data]:
    """Half a reply is left out whole, since reasoning is refused without the item that followed it."""
    if reply.cut_off or not (reply.calls or reply.text.strip()):
        return [{"role": "assistant", "content": NOTHING_USABLE}]
    arguments = {call.id: as_object(call) for call in reply.calls}
    items = [
        item | {"arguments": arguments[item["call_id"]]} if item["type"] == "function_call" else item for item in output
    ]
    if all(item.get("encrypted_content") for item in items if item["type"] == "reasoning"):
        return items
    # Nothing is stored, so reasoning that came as a bare id cannot be looked up, nor can the items tied to it.
    return [{key: item[key] for key in item if key != "id"} for item in items if item["type"] != "reasoning"]
