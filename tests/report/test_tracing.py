"""Spans, through the real OpenTelemetry SDK, decoded at a loopback collector."""

import json
import time
from dataclasses import dataclass

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status
from support import QAGENT, Reply, Server, fill, flow, shown, verify
from support.model_api import KEY, Fail, ModelApi, Say, call

from qagent.cli.common import Invocation
from qagent.core.errors import QAgentError

PATH = "/api/public/otel/v1/traces"
BASIC = "cGstbGYtMTpzay1sZi1zZWNyZXQ="
PASSWORD = "tide-Pool-77"


@dataclass
class Span:
    name: str
    parent: str | None
    attributes: dict
    # The message of an error status.
    error: str | None


class Collector(Server):
    def __init__(self):
        super().__init__()
        self.settings = {"endpoint": f"{self.url}/api/public/otel"}
        self.page(PATH, "", method="POST", headers={"Content-Type": "application/x-protobuf"})

    @property
    def spans(self):
        batches = (ExportTraceServiceRequest.FromString(one.body) for one in self.requests_to(PATH, "POST"))
        scopes = (scope for batch in batches for resource in batch.resource_spans for scope in resource.scope_spans)
        spans = sorted((span for scope in scopes for span in scope.spans), key=lambda one: one.start_time_unix_nano)
        assert len({span.trace_id for span in spans}) == 1
        assert all(span.start_time_unix_nano <= span.end_time_unix_nano for span in spans)
        names = {span.span_id: span.name for span in spans} | {b"": None}
        return [
            Span(
                span.name,
                names[span.parent_span_id],
                {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in span.attributes},
                span.status.message if span.status.code == Status.STATUS_CODE_ERROR else None,
            )
            for span in spans
        ]

    def named(self, start):
        return [span for span in self.spans if span.name.startswith(start)]


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


def greeted(_):
    return Say([call("check", all=[{"kind": "text", "text": "Home"}])], text=f"I was sent {KEY}")


def test_a_compilation_is_one_trace_with_its_model_calls_and_no_secret(project, server, collector):
    server.page("/", "<h1>Home</h1><label>Code <input></label>")
    telemetry = collector.settings | {"headers": {"Authorization": "Basic ${LANGFUSE_AUTH}"}, "content": True}
    with ModelApi(greeted) as api:
        steps = fill("Code", "secret:CODE"), verify("the visitor feels welcome")
        project.write([flow("greet", *steps)], model=api.settings(name="small"), telemetry=telemetry)
        result = project.run("compile", env={"LANGFUSE_AUTH": BASIC, "CODE": PASSWORD})

    assert result.exit_code == 0
    [root], [greet], steps = collector.named("qagent"), collector.named("flow"), collector.named("step")
    assert (root.name, root.parent, root.attributes["qagent.status"]) == ("qagent compile", None, "passed")
    assert (greet.name, greet.parent, greet.error) == ("flow greet", root.name, None)
    assert [step.attributes["qagent.status"] for step in steps] == ["unreported"] * 2 + ["passed"] * 2
    chats = collector.named("chat small")
    assert len(chats) == len(api.asked) + len(api.read_backs)
    assert {chat.parent for chat in chats} == {steps[1].name}
    first = chats[0].attributes
    assert (first["gen_ai.operation.name"], first["gen_ai.provider.name"]) == ("chat", "anthropic")
    assert first["gen_ai.usage.input_tokens"] == api.asked[0].input_tokens
    assert json.loads(first["gen_ai.input.messages"])[0]["parts"][0]["content"] == api.asked[0].text
    assert [part["type"] for part in json.loads(first["gen_ai.output.messages"])[0]["parts"]] == ["text", "tool_call"]
    assert {one.headers["Authorization"] for one in collector.requests} == {f"Basic {BASIC}"}
    sent = b"".join(one.body for one in collector.requests) + result.output.encode()
    assert [secret for secret in (KEY, PASSWORD, BASIC) if secret.encode() in sent] == []


def test_what_did_not_pass_is_an_error_and_content_is_left_out(project, collector):
    flows = [
        flow("sound", shown("Home")),
        flow("broken", shown("Home"), shown("Invoice"), shown("Never")),
        flow("child", shown("Home"), depends_on="broken"),
        flow("unasked", verify("the visitor feels welcome")),
    ]
    with ModelApi(lambda _: Fail(401, f"{KEY} is wrong")) as api:
        project.write(flows, model=api.settings(name="small"), telemetry={})
        (project.folder / ".env").write_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={collector.settings['endpoint']}\n")
        result = project.run("test")

    assert result.exit_code == 1
    spans = collector.named("flow")
    assert {span.attributes["test.case.name"]: span.attributes["qagent.status"] for span in spans} == result.statuses
    assert {span.name for span in spans if span.error} == {"flow broken", "flow unasked"}
    steps = [span for span in collector.named("step") if span.parent == "flow broken"]
    assert [(span.attributes["qagent.status"], bool(span.error)) for span in steps] == [
        ("passed", False),
        ("failed", True),
    ]
    assert "1 failed" in collector.named("qagent test")[0].error
    [chat] = collector.named("chat")
    assert "the key was refused" in chat.error
    assert KEY not in chat.error
    assert not {"gen_ai.input.messages", "gen_ai.system_instructions"} & set(chat.attributes)


def test_an_exploration_is_traced(project, server, collector):
    server.page("/", "<h1>Home</h1><a href='/plans'>Plans</a>")
    server.page("/plans", "<h1>Oops</h1>", status=500)
    project.write([], telemetry=collector.settings)

    project.run("explore", "--steps", "2")

    assert {span.parent for span in collector.named("action")} == {"qagent explore"}
    assert collector.named("finding")[0].error
    assert collector.named("qagent explore")[0].error


def test_an_explorations_trace_agrees_with_its_exit_code(project, server, collector):
    server.page("/", "<h1>Home</h1><p>Total: NaN</p>")
    project.write([], telemetry=collector.settings)

    assert project.run("explore", "--steps", "1").exit_code == 0

    assert (bool(collector.named("finding")[0].error), bool(collector.named("qagent explore")[0].error)) == (
        True,
        False,
    )


def test_a_collector_that_is_down_is_one_warning(project, collector):
    collector.stop()
    project.write([flow("sound", shown("Home"))], telemetry=collector.settings)

    result = project.run("test")

    assert result.exit_code == 0
    [line] = [line for line in result.output.splitlines() if "127.0.0.1" in line or "xport" in line]
    assert line.startswith("Warning: the trace was not sent in full")


@pytest.fixture
def trace(tmp_path, collector):
    def trace(**settings):
        config = {"app": {"url": collector.url}, "telemetry": collector.settings | settings, "flows": []}
        (path := tmp_path / "qagent.json").write_text(json.dumps(config))
        with Invocation.load(path, None).tracing("test"):
            pass

    return trace


@pytest.mark.parametrize(
    ("reply", "said"),
    [(Reply(status=401), 'answered 401. Check "telemetry.headers"'), (Reply(delay=60), "is down, busy or slow")],
)
def test_a_collector_that_refuses_or_hangs_is_given_up(reply, said, trace, collector, capsys, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0.5" if reply.delay else "30")
    collector.handle(PATH, lambda _: reply, method="POST")
    began = time.monotonic()
    trace()
    assert time.monotonic() - began < 20
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"endpoint": "collector:4318"}, "is not an http or https URL"),
        ({"headers": {"Authorization": "secret:NEVER_SET"}}, "set NEVER_SET in the environment"),
        ({"headers": {"Authorization": "Basic one\ntwo"}}, "such as a line break"),
    ],
)
def test_a_wrong_setting_is_named(settings, said, trace):
    with pytest.raises(QAgentError, match=said):
        trace(**settings)


@pytest.mark.no_browser
def test_a_missing_extra_is_named(project, collector):
    project.write([flow("sound", shown("Home"))], telemetry=collector.settings)
    absent = "import sys; sys.modules['opentelemetry.sdk'] = None; from qagent.cli import main; main()"

    done = project.execute([QAGENT[0], "-c", absent, "test"], project.folder)

    assert done.returncode == 2
    assert done.stdout == 'Error: "telemetry" needs more packages. Run: pip install "qagent-flows[otel]"\n'
