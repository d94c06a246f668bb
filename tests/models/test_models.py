"""The providers' clients and the meter, through the real SDKs against a stand-in."""

import asyncio
import base64
import json
import re
import socket
import struct
import sys
import time
import urllib.request
import zlib

import pytest
from support.model_api import KEY, Call, Fail, ModelApi, Raw, Say, call, in_order

from qagent.config.load import load_config
from qagent.core.run import Usage
from qagent.models import dialects
from qagent.models.choose import FAST, STRONG, is_on, models_for
from qagent.models.protocol import ModelError, Tool, Turn

CLICK = Tool("click", "Click an element.", {"type": "object", "properties": {"ref": {"type": "string"}}})
each_api = pytest.mark.parametrize("provider", ["anthropic", "openai", "responses"], indirect=True)


def png(width=1):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(width + 1))) + chunk(b"IEND", b"")


@pytest.fixture
def api():
    with ModelApi() as api:
        yield api


@pytest.fixture
def provider(request, monkeypatch):
    """For "responses", the stand-in passes for OpenAI itself."""
    if request.param != "responses":
        return request.param
    monkeypatch.setattr(dialects, "_OPENAI_HOST", re.compile(r"127\.0\.0\.1|localhost"))
    return "openai"


@pytest.fixture
def usage():
    return Usage()


@pytest.fixture
def configured(tmp_path):
    def configured(model):
        path = tmp_path / "qagent.json"
        path.write_text(json.dumps({"app": {"url": "http://localhost"}, "model": model}))
        return load_config(path)

    return configured


@pytest.fixture
def models(configured, usage):
    return lambda settings: models_for(configured(settings), usage, lambda text: text.replace("hunter2", "[password]"))


def talk(model, system="You test."):
    """Each turn is sent in an event loop of its own."""
    conversation = model.converse(system, [CLICK])
    return lambda *parts, **named: asyncio.run(conversation.send(Turn(*parts, **named)))


def failure(model):
    with pytest.raises(ModelError) as caught:
        talk(model)("Go")
    assert KEY not in str(caught.value)
    return str(caught.value)


def test_a_key_or_a_block_turns_it_on_and_false_turns_it_off(configured, models, tmp_path, monkeypatch):
    assert [is_on(configured(model)) for model in (None, {}, True, False)] == [False, True, True, False]
    monkeypatch.setenv("ANTHROPIC_API_KEY", " ")
    assert models(None) == []
    (tmp_path / ".env").write_text(f"ANTHROPIC_AUTH_TOKEN={KEY}")
    assert [is_on(configured(model)) for model in (None, False)] == [True, False]


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({}, [FAST, STRONG]),
        ({"name": "a"}, ["a"]),
        ({"strong": "b"}, [FAST, "b"]),
        ({"name": "a", "strong": "a"}, ["a"]),
        ({"provider": "bedrock"}, [f"global.anthropic.{FAST}", f"global.anthropic.{STRONG}"]),
    ],
)
def test_the_models_named(models, settings, names):
    assert [model.name for model in models(settings)] == names


def test_the_key_and_the_address_may_come_from_dotenv(api, models, tmp_path):
    (tmp_path / ".env").write_text(f"ANTHROPIC_API_KEY={KEY}\nANTHROPIC_BASE_URL={api.url}")
    assert talk(models(None)[0])("Go").text == "OK"
    assert api.requests[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("provider", ["anthropic", "bedrock", "vertex", "openai", "responses"], indirect=True)
def test_a_conversation_with_tools_and_an_image(api, models, usage, provider):
    api.answer = in_order([call("click", ref="e1"), call("click", ref="e2")], call("click", ref="e3"), "Done")
    model = models(api.settings(provider))[0]
    send = talk(model)

    first = send("Go")
    second = send("Look", {first.calls[0].id: "Clicked", "unknown": "?"}, png())
    third = send(results={second.calls[0].id: ""})

    assert [(one.name, one.arguments) for one in first.calls] == [("click", {"ref": "e1"}), ("click", {"ref": "e2"})]
    assert (third.calls, third.text) == ((), "Done")
    assert [(one.text, one.results, one.has_image) for one in api.asked] == [
        ("Go", [], False),
        ("Look", ["Clicked", "Not run."], True),
        ("", ["(empty)"], False),
    ]
    assert {(one.model, one.system, *one.tools) for one in api.asked} == {(model.name, "You test.", "click")}
    assert (usage.calls, usage.input_tokens) == (3, sum(one.input_tokens for one in api.asked))
    assert usage.input_tokens + usage.output_tokens == first.tokens + second.tokens + third.tokens
    assert 0 < usage.cached_tokens < usage.input_tokens


@pytest.mark.parametrize("provider", ["anthropic", "bedrock"])
def test_a_workspace_is_named_to_anthropic_alone(api, models, tmp_path, monkeypatch, provider):
    talk(models(api.settings(provider))[0])("Go")
    (tmp_path / ".env").write_text("ANTHROPIC_WORKSPACE_ID=wrkspc_file")
    talk(models(api.settings(provider))[0])("Go")
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_process")
    talk(models(api.settings(provider))[0])("Go")
    sent = [request.headers.get("anthropic-workspace-id") for request in api.requests]
    assert sent == ([None, "wrkspc_file", "wrkspc_process"] if provider == "anthropic" else [None] * 3)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Fail(400, "anthropic-workspace-id is required when authenticating with"), "Set ANTHROPIC_WORKSPACE_ID"),
        (Fail(400, "You have reached your specified API usage limits."), "spend limit (400)"),
        (Fail(400, "You have reached your specified workspace API usage limits."), "spend limit (400)"),
        (Fail(400, "Your credit balance is too low to access the Anthropic API."), "add credit"),
        (Fail(429, "You have reached your API usage limits: your organization has"), "spend limit (429)"),
    ],
)
def test_a_spend_limit_or_a_missing_workspace_stops_every_model(api, models, answer, words):
    api.answer = in_order(answer)
    fast, strong = models(api.settings())
    assert words in failure(fast)
    assert (failure(strong), len(api.requests)) == (failure(fast), 1)


@pytest.mark.parametrize(
    ("name", "is_old"),
    [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", True),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", True),
        ("global.anthropic.claude-sonnet-4-6", True),
        ("arn:aws:bedrock:us-east-1:1:application-inference-profile/a1", True),
        ("global.anthropic.claude-opus-4-7", False),
        (f"global.anthropic.{FAST}", False),
    ],
)
def test_an_older_model_on_bedrock_gets_the_older_api_version(api, models, name, is_old):
    talk(models(api.settings("bedrock", name=name))[0])("Go")
    assert (api.asked[0].body["anthropic_version"] == "bedrock-2023-05-31") == is_old


def test_only_openai_itself_is_first_asked_on_the_responses_api():
    own = [None, "https://api.openai.com/v1", "https://eu.api.openai.com/v1"]
    others = ["http://localhost:11434/v1", "https://api.openai.com.example/v1"]
    assert list(map(dialects.first_dialect, own + others)) == ["/responses"] * 3 + ["max_tokens"] * 2


@pytest.mark.parametrize("provider", ["responses"], indirect=True)
def test_openai_stores_nothing_and_gets_its_reasoning_back(api, models, provider):
    bare = [{"type": "reasoning", "id": "rs"}, {"type": "function_call", "id": "fc", "call_id": "a", "name": "click"}]
    api.answer = in_order(call("click"), Raw(json.dumps({"output": bare})), "Done")
    send = talk(models(api.settings(provider))[0])
    assert [send("Go").text for _ in range(3)] == ["", "", "Done"]
    body = json.loads(api.requests[-1].body)
    assert (api.requests[-1].path, body["store"], body["tools"][0]["strict"]) == ("/v1/responses", False, False)
    assert [item["encrypted_content"] for item in body["input"] if item.get("type") == "reasoning"] == ["sealed"]


def test_a_gateway_is_asked_as_its_refusals_say_from_then_on(api, models):
    api.answer = in_order(
        Fail(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
        Fail(400, "To use function tools, use /v1/responses or set reasoning_effort to 'none'."),
        "OK",
    )
    [model] = models(api.settings("openai"))
    assert [talk(model)("Go").text for _ in range(2)] == ["OK", "OK"]
    limits = [key for asked in api.asked for key in asked.body if key.startswith("max_")]
    assert limits == ["max_tokens", "max_completion_tokens", "max_output_tokens", "max_output_tokens"]


def test_claude_gets_cache_breakpoints_and_its_thinking_back(api, models):
    send = talk(models(api.settings())[0])
    for _ in range(5):
        send("Go")
    body = api.asked[-1].body
    assert all("cache_control" in one[-1] for one in (body["tools"], body["system"], body["messages"][-1]["content"]))
    assert [message["content"][0]["type"] for message in body["messages"][1::2]] == ["thinking"] * 4


@each_api
def test_the_history_stays_valid_after_a_reply_of_no_use(api, models, provider):
    cut_off = Say([call("click", ref="e")], stop="max_tokens")
    api.answer = in_order(cut_off, Say(), Say([call("click")], " "), Call("click", '{"ref": '), Fail(400), "Done")
    send = talk(models(api.settings(provider))[0])

    cut, empty, _, malformed = send("Go"), send(), send("Again"), send()
    with pytest.raises(ModelError):
        send(results={malformed.calls[0].id: "That is not JSON"})

    assert (cut.cut_off, cut.calls, empty.cut_off, empty.calls) == (True, (), False, ())
    assert malformed.calls[0].arguments == '{"ref": '
    assert send("Half an emoji: \ud83d").text == "Done"


@each_api
def test_a_model_that_takes_no_images_is_asked_without_them(api, models, provider):
    api.answer = lambda asked: Fail(400, "image input is not supported") if asked.has_image else "OK"
    model = models(api.settings(provider))[0]
    assert [talk(model)("Go", image=png()).text for _ in range(2)] == ["OK", "OK"]
    assert [one.has_image for one in api.asked] == [True, False, False]
    assert "no screenshot" in api.asked[-1].text


def test_calls_with_no_id_or_no_arguments_and_no_usage(api, models):
    calls = [{"id": "", "function": {"name": "click", "arguments": ""}, "extra_content": {"signature": "s"}}] * 2
    api.answer = in_order(Raw(json.dumps({"choices": [{"message": {"tool_calls": calls}}]})), "Done")
    send = talk(models(api.settings("openai"))[0])
    first, second = send("Go").calls
    send(results={first.id: "one", second.id: "two"})
    assert (first.arguments, api.asked[1].results) == ({}, ["one", "two"])
    assert api.asked[1].body["messages"][2]["tool_calls"][0]["extra_content"] == {"signature": "s"}


@each_api
@pytest.mark.parametrize(
    ("answer", "requests", "words"),
    [
        (Fail(401, f"{'x' * 290} {KEY}"), 1, "key was refused (401)"),
        (Fail(404), 1, '"model.name"'),
        (Fail(429), 3, "rate limited"),
        (Fail(429, headers={"retry-after": "3600"}), 1, "Try again in 3600 s"),
        (Fail(529), 3, "overloaded"),
        (Fail(400, "prompt is too long: 300000 tokens"), 1, "context window"),
        (Fail(400, "Tools are not supported"), 1, "Tools are not supported"),
        (Say([call("click")], stop="refusal"), 1, "refused to answer"),
        (Raw("<h1>Sign in</h1>", "text/html"), 1, "format"),
        (Raw('{"content": ['), 1, "format"),
        (Raw('{"content": 1, "choices": []}'), 1, "format"),
        (Raw("[]"), 1, "format"),
    ],
)
def test_a_failure_names_its_cause(api, models, provider, answer, requests, words):
    api.answer = in_order(answer)
    message = failure(models(api.settings(provider))[0])
    assert words in message
    assert KEY[:8] not in message
    assert len(api.requests) == requests


def test_a_reply_that_overran_the_context_window_is_still_counted(api, models, usage):
    api.answer = in_order(Say(text="Th", stop="model_context_window_exceeded"))
    assert "context window" in failure(models(api.settings())[0])
    assert usage.calls == 1


@each_api
def test_retry_after_is_waited_for(api, models, usage, provider):
    times = []

    def answer(_):
        times.append(time.monotonic())
        return "OK" if times[1:] else Fail(429, headers={"retry-after": "0.6"})

    api.answer = answer
    assert talk(models(api.settings(provider))[0])("Go").text == "OK"
    assert (times[1] - times[0] >= 0.6, usage.calls) == (True, 1)


@each_api
def test_no_answer_and_no_connection(api, models, provider, monkeypatch):
    monkeypatch.setattr(f"{provider}._base_client.INITIAL_RETRY_DELAY", 0.001, raising=False)
    api.answer = in_order(Say(delay=30))
    assert '"model.timeout"' in failure(models(api.settings(provider, timeout=0.05))[0])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"no connection to {host}" in failure(models(api.settings(provider, base_url=f"http://{host}"))[0])


def test_a_refused_key_stops_every_model_and_an_unknown_name_only_one(api, models):
    api.answer = in_order(Fail(401))
    fast, strong = models(api.settings())
    assert failure(fast) == failure(fast) == failure(strong)
    assert len(api.requests) == 1

    api.answer = lambda asked: Fail(404) if asked.model == FAST else "OK"
    fast, strong = models(api.settings())
    assert failure(fast) == failure(fast)
    assert (talk(strong)("Go").text, len(api.requests)) == ("OK", 3)


@pytest.mark.parametrize(
    ("provider", "module"), [("openai", "openai"), ("bedrock", "boto3"), ("vertex", "google.auth")]
)
def test_a_missing_extra_is_named(api, models, monkeypatch, provider, module):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK", raising=False)
    assert f'pip install "qagent-flows[{provider}]"' in failure(models(api.settings(provider, api_key=None))[0])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"api_key": "secret:MODEL_KEY"}, "set MODEL_KEY"),
        ({"api_key": f"{KEY}\n{KEY}"}, "line break"),
        ({"base_url": "${MODEL_URL:-nowhere}"}, "not an http"),
        ({"provider": "vertex", "region": None}, '"model.region"'),
    ],
)
def test_a_wrong_setting_is_named_before_any_request(api, models, monkeypatch, settings, words):
    monkeypatch.delenv("CLOUD_ML_REGION", raising=False)
    assert words in failure(models(api.settings(**settings))[0])
    assert api.requests == []


def test_the_run_budget_holds_across_models_and_parallel_flows(api, models):
    fast, strong = models(api.settings(budget={"run_calls": 2}))

    async def at_once():
        sends = (model.converse("", []).send(Turn("Go")) for model in (fast, strong, fast, strong))
        return await asyncio.gather(*sends, return_exceptions=True)

    assert ["run_calls" in str(result) for result in asyncio.run(at_once())] == [False, False, True, True]
    assert "run_tokens" in failure(models(api.settings(budget={"run_tokens": 1}))[0])
    assert len(api.requests) == 2


def test_no_secret_is_sent_or_kept_in_the_transcript(api, models, tmp_path):
    api.answer = in_order(call("click", ref="hunter2"), Fail(401, f"Bad key {KEY}"))
    send = talk(models(api.settings(transcript=True))[0], "Never say hunter2.")
    reply = send(f"hunter2 {KEY}", image=png())
    assert b"hunter2" not in api.requests[0].body and KEY.encode() not in api.requests[0].body
    with pytest.raises(ModelError):
        send(results={reply.calls[0].id: "Typed hunter2"})
    assert api.asked[1].results == ["Typed [password]"]

    [transcript] = (tmp_path / "qagent-reports").glob("transcript-*.jsonl")
    text = transcript.read_text()
    lines = list(map(json.loads, text.splitlines()))
    assert [line["type"] for line in lines] == ["start", "turn", "reply", "turn", "error"]
    assert (lines[1]["format"], lines[1]["image_bytes"]) == (1, len(png()))
    assert [one for one in ("hunter2", KEY, base64.b64encode(png()).decode()) if one in text] == []


def test_no_sdk_is_imported_before_the_first_call_and_nothing_is_left_at_exit(api, project):
    project.write([], model=api.settings())
    code = """
import asyncio, pathlib, sys
from qagent.config.load import load_config
from qagent.core.run import Usage
from qagent.models.choose import models_for
from qagent.models.protocol import Turn
conversation = models_for(load_config(pathlib.Path("qagent.json")), Usage(), str)[0].converse("", [])
print({"anthropic", "openai", "httpx2"} & set(sys.modules))
for _ in range(2):
    print(asyncio.run(conversation.send(Turn("Go"))).text)
"""
    assert project.execute([sys.executable, "-W", "always", "-c", code], project.folder).stdout == "set()\nOK\nOK\n"
    assert not project.reports.exists()


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def image(content):
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(content).decode()}
    return {"type": "image", "source": source}


GO = {"type": "text", "text": "Go"}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "click", "input": {}}]}
THOUGHT = {"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "other"}, GO]}
CHAT_CALL = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "click", "arguments": "{}"}}]}


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("messages", {"messages": [user(GO), USE, user(GO)]}, "without tool_result"),
        ("messages", {"messages": [user({"type": "tool_result", "tool_use_id": "a"})]}, "unexpected"),
        ("messages", {"messages": [user()]}, "non-empty"),
        ("messages", {"tools": [{"name": "a", "input_schema": {"type": "object", "required": 1}}]}, "invalid"),
        ("messages", {"messages": [user(image(png(8001)))]}, "8000"),
        ("messages", {"messages": [user(image(b"picture"))]}, "process image"),
        ("messages", {"tool_choice": {"type": "any"}}, "forced"),
        ("messages", {"messages": [user(*[GO | {"cache_control": {"type": "ephemeral"}}] * 5)]}, "maximum of 4"),
        ("messages", {"messages": [user(GO), THOUGHT, user(GO)]}, "thinking"),
        ("chat/completions", {"messages": [user(GO), CHAT_CALL, user(GO)]}, "followed by"),
        ("chat/completions", {"messages": [{"role": "tool", "tool_call_id": "a", "content": "x"}]}, "unexpected"),
    ],
)
def test_the_stand_in_refuses_what_the_real_api_refuses(api, path, body, words):
    content = json.dumps({"model": "a", "max_tokens": 1, "messages": [user(GO)]} | body).encode()
    with pytest.raises(urllib.error.HTTPError, match="400"):
        urllib.request.urlopen(urllib.request.Request(f"{api.url}/v1/{path}", content, {"Authorization": KEY}))
    assert words in api.rejected.pop()
