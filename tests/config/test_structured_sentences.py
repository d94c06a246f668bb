"""Sentences that are read when the config loads."""

import pytest
from support import flow, shown
from support.suite_files import load, refused, write

from qagent.config.read.sentences import reaches_beyond_page, structured
from qagent.core.flow import Step
from qagent.script.hashing import flow_hash
from qagent.script.store import Store


@pytest.fixture(autouse=True)
def _empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("sentence", "step"),
    [
        ('Remember "Paid as agreed" AS state', {"action": "remember", "target": '"Paid as agreed"', "as": "state"}),
        ("request get /api/me", {"action": "request", "target": "GET /api/me"}),
        (
            'request POST /a with {"note": "x, expect y"} with the header \'A: b: c\' as made, expect status is 201',
            {"action": "request", "target": "POST /a", "value": {"note": "x, expect y"}, "headers": {"A": "b: c"}}
            | {"as": "made", "expect": "status is 201"},
        ),
        ("request GET /a, expect id is 1", {"action": "request", "target": "GET /a", "expect": "id is 1"}),
        ('run the command `node "a b.js"` as seed', {"action": "run", "target": 'node "a b.js"', "as": "seed"}),
        (
            'evaluate "my cart.mjs" with [1] as n',
            {"action": "evaluate", "target": "my cart.mjs", "value": [1], "as": "n"},
        ),
        ("evaluate js/cart.js", {"action": "evaluate", "target": "js/cart.js"}),
        ("mock /a after 1 second and as dropped", {"action": "mock", "target": "/a", "delay": 1, "drop": True}),
        ("log in as Admin", {"action": "login", "role": "admin"}),
        ('as admin, optionally click "OK"', {"action": 'click "OK"', "role": "admin", "optional": True}),
        ('use "pay" with a "x" and b \'y\'', {"use": "pay", "with": {"a": "x", "b": "y"}}),
        (
            "click Ada's row, expect 'a, expect b' is shown",
            {"action": "click Ada's row", "expect": "'a, expect b' is shown"},
        ),
        ('run "Nightly report"', None),
        ('run the command "Format" from the palette', None),
        ("request a new password", None),
        ("evaluate the formula", None),
        ("evaluate data.json", None),
        ("remember me as a returning user", None),
        ("log in as Ada", None),
        ("as a visitor, open the menu", None),
        ('use "Express delivery"', None),
        ("type `a, expect b` into Note", None),
    ],
)
def test_what_a_sentence_is_read_as(sentence, step):
    assert structured(sentence, roles=["admin"], blocks=["pay"]) == step


@pytest.mark.parametrize(
    "keys",
    [
        {"status": 500},
        {"value": '{"a": "b"}', "status": 200},
        {"value": ""},
        {"value": {"items": [1, "with status 404"]}, "headers": {"ETag": '"7"', "X-A": "b"}, "delay": 0.25},
        {"drop": True, "delay": 2, "role": "admin", "expect": '"Offline" is shown'},
    ],
)
@pytest.mark.parametrize("target", ["GET /api/orders?a=1,2", "/api/*"])
def test_the_intent_of_a_mock_reads_back(target, keys):
    [step] = load(flow("a", {"action": "mock", "target": target} | keys)).flows[0].steps
    assert load(flow("a", step.intent)).flows[0].steps == (step,)


def test_sentences_are_validated_and_the_hash_is_of_what_is_written():
    written = ["run the command `node seed.js {{unique}}` as seed", {"action": "log in as admin", "timeout": 9}]
    [one] = load(flow("a", *written)).flows
    assert one.steps == (
        Step("run", command=("node", "seed.js", "{{unique}}"), save_as="seed"),
        Step("login", role="admin", timeout=9),
    )
    assert one.written == written


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("remember the total as my-total", '"as" cannot be "my-total"'),
        ("request POST /a with {oops}", "neither JSON nor quoted text"),
        ("request POST /a with " + "[" * 2000, "neither JSON nor quoted text"),
        ("mock /a with status 500 with status 404", "Write: mock [METHOD] URL"),
        ("mock /a with status 99", "too small"),
        ("evaluate gone.js", 'there is no file "gone.js"'),
        ("evaluate cart.ts", "ends in .js or .mjs"),
        ("run the command `a | b`", "needs a shell"),
        ('use the block "pya"', 'no block is named "pya"'),
        ("as clerk, log in as admin", "two roles"),
        ({"action": "log in as admin", "role": "clerk"}, "say different things"),
    ],
)
def test_a_faulty_sentence_is_refused(step, message):
    assert message in (error := refused(flow("a", step))) and 'flow "a", step 1' in error


def test_editing_a_block_that_a_sentence_uses_makes_the_script_stale():
    def digest(text):
        config = load(flow("a", 'use "look"'), blocks={"look": [shown(text)]})
        return flow_hash(config.flows[0]), Store(config).inputs_digest(config.flows[0])

    assert digest("One") == digest("One") != digest("Two")


def test_a_step_that_a_stored_digest_covers_keeps_its_expectation_in_its_sentence():
    sentence = "click Delete, expect 'Gone' is shown"
    [one] = load(flow("a", sentence, after=[sentence])).flows
    assert (one.steps, one.after) == ((Step("click Delete", expect="'Gone' is shown"),), (Step(sentence),))


def test_an_evaluated_file_is_relative_to_the_config():
    write("js/cart.js", "() => 1")
    assert load(flow("a", "evaluate js/cart.js as n")).flows[0].steps == (Step("evaluate", "js/cart.js", save_as="n"),)


@pytest.mark.parametrize("prefix", ["", "  ", "Optionally ", "as anyone, ", "optionally as x,\t"])
@pytest.mark.parametrize(
    "sentence",
    [
        "RUN the\ncommand `id`",
        "request GET /a",
        "request GET /a or so",
        "evaluate a.js",
        "mock /a as dropped",
        'use "b"',
    ],
)
def test_what_reaches_beyond_the_page(prefix, sentence):
    assert reaches_beyond_page(prefix + sentence) and reaches_beyond_page({"action": prefix + sentence})
    assert not reaches_beyond_page(f"{prefix}click {sentence}")
