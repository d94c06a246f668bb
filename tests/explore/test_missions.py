"""Missions, with all that a model may draw on: notes, a specialist, a skill, and a real MCP server."""

import json
import re
import socket
import subprocess
import sys

import pytest
from support import ROOT, flow, verify
from support.model_api import ModelApi, call

from qagent.config.load import load_config
from qagent.core.errors import QAgentError
from qagent.explore.missions.mission import Mission, read_missions
from qagent.knowledge.base import KnowledgeBase

TOKEN = "prices-key-99120"
SERVER = {"command": sys.executable, "args": [str(ROOT / "tests/support/price_server.py")]}
FILES = {
    "qa/cart.md": "---\nurl: /cart\n---\nThe total is the sum of the lines.",
    "qa/elsewhere.md": "---\nurl: [/orders*]\n---\nOrders are kept for a year.",
    "qa/auditor.md": "---\npersona: auditor\n---\nYou add everything up again.",
    "qa/sums/SKILL.md": "---\nname: sums\ndescription: How totals are rounded\n---\nRound half up.",
    ".mcp.json": json.dumps({"mcpServers": {"prices": SERVER | {"env": {"PRICES_TOKEN": "${PRICES_TOKEN}"}}}}),
    "missions.yaml": "missions:\n  - thread_id: totals\n    prompt: Check the cart's sums\n    persona: Auditor\n",
}
CART = """<html lang=en><title>Cart</title><h1>Cart</h1><p>Tea, $4.00</p>
<section aria-label=Total id=sum>$0.00</section>
<button onclick="sum.textContent = `$${(++this.value * PRICE).toFixed(2)}`">Add Tea</button>
<a href=/logout>Sign out</a>"""


def write(project, files):
    for name, text in files.items():
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (project.folder / name).write_text(text, encoding="utf-8")


def ref(asked, pattern):
    return int(re.search(rf"(\d+):? {pattern}", asked.first_text.partition("<page>")[2])[1])


def expecting(asked, total):
    condition = {"kind": "text", "text": total, "ref": ref(asked, 'region "Total')}
    return call(
        "expect", sentence=f'"{total}" is shown in the Total section', because="a tea costs $4.00", all=[condition]
    )


def tester(asked):
    task = asked.first_text
    if "\nPLAN\n" in task:
        return call("plan", scenarios=["Add one tea", "Look at the empty cart"])
    if 'link "Cart"' in task:
        return call("act", do="click", ref=ref(asked, 'link "Cart"'))
    if "TRY: Look at" in task:
        expect, add = expecting(asked, "$0.00"), call("act", do="click", ref=ref(asked, 'button "Add Tea"'))
        return [[add, expect], [expect, add, call("finish", outcome="It starts at nothing")]][asked.turn]
    if "FALSE" in task or ": true" in task:
        return call("finish", outcome="The sum was checked")
    if 'click the \\"Add Tea\\" button' in task:
        return expecting(asked, "$4.00")
    return [
        [
            call("prices__price_of", product="Tea"),
            call("read_skill", skill="sums"),
            call("read_skill", skill="sums", file="../cart.md"),
        ],
        call("act", do="click", ref=ref(asked, 'link "Sign out"')),
        call("act", do="click", ref=ref(asked, 'button "Add Tea"')),
    ][asked.turn]


tester.__test__ = False


@pytest.fixture(scope="module")
def api():
    with ModelApi(tester) as api:
        yield api


@pytest.fixture(scope="module")
def pursued(module_project, module_server, api):
    """The first run is stopped after one scenario, and the second goes on."""
    module_server.page("/", "<html lang=en><title>Shop</title><h1>Shop</h1><a href=/cart>Cart</a>")
    module_server.page("/cart", CART.replace("PRICE", "5"))
    write(module_project, FILES)
    module_project.write([], model=api.settings(name="tester"), knowledge=["qa", ".mcp.json"])
    module_project.install_playwright_test()
    module_project.env = {"PRICES_TOKEN": TOKEN}
    first = module_project.run("explore", "--missions", "missions.yaml", "--steps", "1")
    return first, module_project.run("explore", "--missions", "missions.yaml")


def test_a_wrong_sum_is_reported_with_a_check_that_replays(pursued, module_project, module_server, monkeypatch):
    assert re.search(r'Found unexpected-\w+ \(medium\): "\$4.00" is shown.*\$5.00', pursued[0].output)
    assert pursued[0].exit_code == 0
    monkeypatch.setattr(module_project, "scripts", module_project.folder / "qagent-explore")

    assert list(module_project.run_specs().statuses.values()) == ["failed"]
    module_server.page("/cart", CART.replace("PRICE", "4"))
    assert list(module_project.run_specs().statuses.values()) == ["passed"]


def test_the_same_id_goes_on_where_it_stopped(pursued, api, module_project):
    assert "scenarios tried 1, left 1" in pursued[0].output
    assert "scenarios tried 1, left 0" in pursued[1].output
    assert sum("\nPLAN\n" in asked.first_text for asked in api.asked) == 1
    assert "Add one tea => The sum was checked" in api.asked[-1].first_text
    [proposal] = json.loads((module_project.folder / "qagent-proposed.json").read_bytes())["proposals"]
    assert proposal["diff"]["after"]["steps"][-1]["expect"] == '"$0.00" is shown in the Total section'


def test_the_model_draws_on_what_the_team_gave_it(pursued, api):
    on_cart = ["\n/cart " in asked.first_text for asked in api.asked]
    assert ["sum of the lines" in asked.first_text for asked in api.asked] == on_cart
    assert all("add everything up again" in asked.first_text for asked in api.asked)
    assert not any("kept for a year" in asked.all_text or TOKEN in asked.all_text for asked in api.asked)
    [(price, skill, outside)] = [asked.results for asked in api.asked if len(asked.results) == 3]
    assert ("Tea costs $4.00" in price, "Round half up" in skill, "no such text file" in outside) == (True,) * 3
    assert "prices__drop_prices" not in api.asked[0].tools
    assert any("What worked on this page before" in asked.first_text for asked in api.asked[-2:])


def test_an_expectation_may_come_before_an_action_and_not_after(pursued, api, module_project):
    assert any("Expect in your next reply" in result for result in api.asked[-2].results + api.asked[-1].results)
    assert "0 confirmed" in pursued[1].output


def test_a_mission_keeps_to_the_guard(pursued, api, module_server):
    assert any("log out, delete or pay" in result for asked in api.asked for result in asked.results)
    assert module_server.requests_to("/logout") == []


def test_notes_are_given_for_compiling_too(project, server):
    server.page("/", "<h1>Desk</h1><button onclick=\"this.after('Filed')\">Stamp</button>")
    write(project, {"words.md": "To file a claim, press Stamp."})

    def answer(asked):
        label = re.search(r"press (\w+)", asked.first_text)[1]
        return [call("act", do="click", ref=ref(asked, f'button "{label}"')), call("finish")]

    with ModelApi(answer) as api:
        steps = ["file the claim", verify("'Filed' is shown")]
        project.write([flow("claim", *steps)], model=api.settings(name="one"), knowledge=["words.md"])
        assert project.run("compile").exit_code == 0


def test_with_no_model_the_personas_take_the_missions_scope(project, server):
    server.page("/a", "<html lang=en><title>A</title><h1>A</h1><a href=/a/1>One</a> <a href=/b>B</a>")
    server.page("/a/1", "Oops", status=500)
    write(project, {"missions.yml": "missions:\n- {thread_id: a, prompt: Look at A, scope: /a, persona: returning}"})
    project.write([])
    project.install_playwright_test()

    result = project.run("explore", "--missions", "missions.yml")

    assert (result.exit_code, "No model is on" in result.output, server.requests_to("/b")) == (1, True, [])


def test_a_specialist_gets_its_own_pages_and_a_model_that_fails_is_exit_2(project, server):
    server.page("/", "<html lang=en><title>A</title><h1>A</h1><a href=/logs/7>Logs</a>")
    server.page("/logs/7", "<html lang=en><title>Logs</title><h1>Logs</h1>")
    write(project, {"logs.md": "---\npersona: log reader\nurl: '*/logs/*'\n---\nYou read logs."})
    project.install_playwright_test()
    with ModelApi(lambda _: "I would rather not.") as api:
        project.write([], model=api.settings(name="one"), knowledge=["logs.md"])
        result = project.run("explore")

    assert ("You read logs" in api.asked[0].first_text, "\n/logs/7 " in api.asked[0].first_text) == (True, True)
    assert (result.exit_code, "was broken off" in result.output) == (2, True)


@pytest.mark.parametrize(("transport", "entry"), [("streamable-http", "http /mcp"), ("sse", "sse /sse")])
def test_doctor_reaches_a_server_by_its_url_and_says_when_it_is_gone(project, transport, entry):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kind, path = entry.split()
    write(
        project,
        {"mcp.json": json.dumps({"mcpServers": {"a": {"type": kind, "url": f"http://127.0.0.1:{port}{path}"}}})},
    )
    project.write([], knowledge=["mcp.json"])
    with subprocess.Popen([sys.executable, *SERVER["args"], transport, str(port)], stderr=subprocess.PIPE) as serving:
        next(line for line in serving.stderr if b"running on" in line)
        reached = project.run("doctor")
        serving.kill()

    assert "MCP tools 1" in reached.output
    assert 'the MCP server "a" cannot be used' in project.run("doctor").output


def test_missions_are_written_from_a_diff(project):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.test", *arguments], check=True, cwd=project.folder
        )

    project.write([])
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"], ["switch", "-qc", "coupons"]):
        git(*command)
    write(project, {"cart.py": "DISCOUNT = 5\n"})
    git("add", ".")
    git("commit", "-qm", "Add coupons: 5% off")
    written = project.folder / "qagent-explore/missions.yaml"

    assert project.run("explore", "--affected", "--dry-run").exit_code == 0
    [plain] = read_missions(written)
    assert ("Add coupons: 5% off" in plain.prompt, "cart.py" in plain.prompt) == (True, True)

    missions = [{"name": "Coupons", "prompt": "Try a coupon", "scope": ["/cart"]}]
    with ModelApi(lambda _: call("write_missions", missions=missions)) as api:
        project.write([], model=api.settings())
        project.run("explore", "--affected", "--dry-run")
    assert "DISCOUNT" in api.asked[0].text
    assert [(one.prompt, one.scope) for one in read_missions(written)] == [("Try a coupon", ["/cart"])]


def test_missions_are_written_from_a_pull_request_and_one_that_cannot_be_read_is_exit_2(project, server):
    pull = {"title": "Add coupons", "base": {"ref": "main"}}
    files = [{"filename": "cart.py", "status": "added", "patch": "@@ -0,0 +1 @@\n+DISCOUNT = 5"}]
    for path, reply in {"": pull, "/files": files, "/commits": []}.items():
        server.page(f"/api/v3/repos/a/b/pulls/1{path}", json.dumps(reply), headers={"Content-Type": "application/json"})
    project.write([])
    project.env = {"GITHUB_API_URL": "", "GITHUB_TOKEN": ""}

    assert (
        "Add coupons. It is in cart.py"
        in project.run("explore", "--pr", f"{server.url}/a/b/pull/1", "--dry-run").output
    )
    assert project.run("explore", "--pr", f"{server.url}/a/b/pull/2").exit_code == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.txt", "\ufeff# Today\r\n\r\n007: Open /a: twice \r\n"),
        ("m.md", "- 007 : Open /a: twice"),
        ("m.YML", "missions:\r\n- thread_id: 007\r\n  prompt: >\r\n    Open /a:\r\n    twice\r\n"),
    ],
)
def test_a_missions_file_is_read_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_missions(tmp_path / name) == [Mission("007", "Open /a: twice")]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("m.txt", "a: one\nsee https://example.test", r"m.txt:2: .* name: task"),
        ("m.txt", "a: one\na: two", 'two missions are called "a"'),
        ("m.yaml", "", "has 0 missions"),
        ("m.yaml", "missions:\n- thread_id: a\n  promt: b", 'mission 1: .* Did you mean "prompt"'),
        (
            "m.yaml",
            "missions:\n- thread_id: a\n  prompt: b\n  thread_id: c",
            'm.yaml:4: the key "thread_id" is repeated',
        ),
        ("m.yaml", "missions:\n- thread_id: a\n  prompt: b: c", "m.yaml:3: .* put quotes"),
        ("m.yaml", "missions:\n- thread_id: a\n  prompt: Open order #12", "m.yaml:3: a # would"),
        ("m.yaml", "version: 2\nmissions: []", "format 2"),
    ],
)
def test_a_bad_missions_file_is_refused_with_its_place(tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(QAgentError, match=said):
        read_missions(tmp_path / name)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"qa/a.md": "---\nurls: /a\n---\nText"}, 'Did you mean "url"'),
        ({"qa/a.md": "---\nurl: logs\n---\nText"}, "from its path on"),
        ({"qa/a.md": "url: /a\n\nText"}, "between two lines of ---"),
        ({"qa/a.md": "x" * 9000}, "may have 8,000"),
        ({"qa/a/SKILL.md": "Text"}, "needs a description"),
        ({"other.md": ""}, "which is missing"),
    ],
)
def test_bad_knowledge_is_refused(project, files, said):
    write(project, files)
    project.write([], knowledge=["qa"])
    with pytest.raises(QAgentError, match=said):
        KnowledgeBase(load_config(project.config_path))


def test_the_example_set_is_whole():
    folder = ROOT / "examples/observability"
    knowledge = KnowledgeBase(load_config(folder / "qagent.json"))
    missions = read_missions(folder / "missions.yaml")

    assert (
        {one.persona for one in missions}
        == set(knowledge.specialists)
        == {"logs", "traces", "metrics", "synthetics", "alerts"}
    )
    assert (len(knowledge.skills), len(knowledge.about("/alerts/7?tab=rules")), len(knowledge.about("/logs"))) == (
        1,
        5,
        4,
    )
