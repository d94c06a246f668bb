"""Today's commands go on in a browser from where the release left off."""

import json

import pytest
from released_app import JSON, serve
from released_files import FEES, FIXTURES, read, read_lines, selecting, unpack
from support import Reply, Server

pytestmark = pytest.mark.browser


def released(project, server, layer, variant="working"):
    serve(server, variant)
    unpack(project, layer).install_playwright_test()
    return project


def explore(project, *arguments):
    return project.run("explore", f"{project.url}/yard", "--role", "", *arguments)


@pytest.mark.parametrize("record", ["latest.json", "qagent-report-*.json"])
def test_what_failed_in_a_run_is_run_again(project, server, record):
    [path] = released(project, server, "runs").reports.glob(record)
    result = project.run("test", "--last-failed", str(path))
    assert result.statuses == dict.fromkeys(["roll", FEES, "locker", "join", "leave"], "passed") | {"vague": "error"}


def test_durations_decide_the_shards(project, server):
    result = released(project, server, "durations").run("test", "--strict", "--shard", "1/2")
    assert result.statuses == {"locker": "passed"}


def test_a_proposed_heal_mends_its_script(project, server):
    released(project, server, "proposals", "relabelled").run("test", "--apply-proposals")
    assert project.run("test", "--strict", "--flow", FEES).statuses == {FEES: "passed"}


def test_a_flow_that_exploring_proposed_comes_with_its_script(project, server):
    names = [one["flow"] for one in read(FIXTURES / "explored/qagent-proposed.json")["proposals"]]
    released(project, server, "explored").run("test", "--apply-proposals")
    assert project.run("test", "--strict", *selecting(names)).statuses == dict.fromkeys(names, "passed")


def test_rejected_proposals_do_not_come_back(project, server):
    def proposed():
        project.run("test", "--heal", *selecting([FEES, "export", "bell"]))
        path = project.folder / "qagent-proposed.json"
        return {one["type"] for one in read(path)["proposals"]} if path.exists() else set()

    released(project, server, "rejections", "relabelled")
    assert proposed() == set()
    (project.folder / "qagent-rejected.json").unlink()
    assert proposed() == {"update-script", "update-flow", "new-flow"}


def test_known_findings_are_tried_again_and_the_tape_grows(project, server):
    tape = released(project, server, "explored").folder / "qagent-explore/action_tape.jsonl"
    earlier = read_lines(tape)
    ids = [finding["id"] for finding in read(project.folder / "exported.json")["findings"]]
    result = explore(project, "--regression")
    assert (result.exit_code, [name in result.output for name in ids]) == (1, [True, True])
    lines = read_lines(tape)
    assert lines[: len(earlier)] == earlier
    assert lines[len(earlier)].keys() >= earlier[0].keys()

    project.write(**read(project.config_path), explore={"accepted": ids})
    assert explore(project, "--regression").exit_code == 0


def test_a_reproduction_fails_until_its_bug_is_mended(project, server):
    project.scripts = released(project, server, "explored").folder / "qagent-explore"
    # Exploring brings the support files beside the reproductions up to date.
    explore(project, "--regression")
    for path in (FIXTURES / "explored/qagent-explore").glob("*.spec.ts"):
        (project.scripts / path.name).write_bytes(path.read_bytes())
    server.page("/yard/crane", "<h1>Crane</h1>")
    flows = project.run_specs().run["flows"]
    assert sorted(flow["status"] for flow in flows) == ["failed", "passed"]
    assert any("High water: undefined" in (flow["observation"] or "") for flow in flows)


def test_a_stopped_exploration_is_resumed(project, server):
    result = explore(released(project, server, "stopped"), "--scope", "/yard", "--resume", "--steps", "4")
    assert (result.exit_code, "/yard/crane answered 500" in result.output) == (1, True)


def test_a_mission_goes_on_and_its_transcript_has_the_same_fields(project, server):
    transcripts = set(released(project, server, "missions").reports.glob("transcript-*.jsonl"))
    earlier = {path: read_lines(path) for path in transcripts}
    answer = {
        **{"id": "msg_1", "type": "message", "role": "assistant", "model": "stand-in", "stop_reason": "end_turn"},
        **{"content": [{"type": "text", "text": "Let me think."}], "usage": {"input_tokens": 1, "output_tokens": 1}},
    }
    with Server() as model:
        model.handle("/v1/messages", lambda _: Reply(json.dumps(answer), headers=JSON), method="POST")
        settings = {"name": "stand-in", "base_url": model.url, "api_key": "not-a-real-key", "transcript": True}
        project.write(**read(project.config_path), model=settings | {"budget": {"run_calls": 2}})
        explore(project, "--missions", "qagent-explore/missions.yaml")

    asked = model.requests[0].body.decode()
    for remembered in ("Check when the slipway is free", "Count the ways out of the yard", "It is free all day"):
        assert remembered in asked
    [today] = set(project.reports.glob("transcript-*.jsonl")) - transcripts
    fields = {line["type"]: line.keys() for line in read_lines(today)}
    assert all(line.keys() <= fields[line["type"]] for lines in earlier.values() for line in lines)
    assert {path: read_lines(path) for path in transcripts} == earlier
