"""What a model answered on real apps is still accepted at once, and still means the same."""

import asyncio
import json
import lzma
from pathlib import Path

import msgspec
import pytest
from support.snapshots import loads

from qagent.core.flow import Step
from qagent.core.resolver import Ask
from qagent.models.protocol import Reply, ToolCall
from qagent.resolve.model.resolver import ModelResolver

ANSWERED = {
    f"{path.name.partition('.')[0]} {number}": request
    for path in sorted(Path(__file__).with_name("answered").glob("*.xz"))
    for number, request in enumerate(json.loads(lzma.decompress(path.read_bytes())))
}


class Replying:
    """Gives its calls once."""

    name = "recorded"

    def __init__(self, calls):
        self._replies = [Reply(tuple(ToolCall(str(at), *call) for at, call in enumerate(calls)))]

    def converse(self, system, tools):
        return self

    async def send(self, turn):
        assert self._replies, turn.results
        return self._replies.pop()


@pytest.mark.parametrize("name", ANSWERED)
def test_an_answer_comes_to_its_exact_sentences(name):
    request = ANSWERED[name]
    agreeing = Replying([["read_back", {"differences": "", "same": True}]])
    resolver = ModelResolver(Replying(request["calls"]), readers=[agreeing])
    step, snapshot = msgspec.convert(request["step"], Step), loads(request["snapshot"], refreshable=False)
    answer = asyncio.run(resolver.resolve(Ask(step, request["goal"], snapshot, before=tuple(request["before"]))))
    assert list(answer.exact) == request["exact"]
