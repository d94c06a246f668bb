"""Blocks and included files."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from support import click, fill, flow, shown
from support.suite_files import load, refused, write

from qagent.config import limits
from qagent.core.files import shipped
from qagent.core.flow import Step
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep

NAME = [fill("Name", "{{title}}"), click("Save")]


@pytest.fixture(autouse=True)
def _empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def use(name, /, **parameters):
    return {"use": name, "with": parameters}


def named(*names):
    return {"flows": [flow(name, shown("Home")) for name in names]}


def test_blocks_nest_and_the_written_steps_are_kept():
    blocks = {"outer": [use("name", title="Big {{size}}"), shown("{{size}}")], "name": NAME}
    steps = [use("outer", size=7) | {"role": "admin"}]
    config = load(flow("Add", *steps, after=[use("name", title="{{unique}}")]), blocks=blocks)
    (one,) = config.flows
    assert one.steps == (
        Step("fill", field="Name", value="Big 7", role="admin"),
        Step("click", "Save"),
        Step("verify", expect="'7' is shown"),
    )
    assert one.after[0] == Step("fill", field="Name", value="{{unique}}")
    assert (one.written, config.warnings) == (steps, ())


def test_a_parameter_is_filled_in_once_and_stays_one_argument():
    blocks = {
        "seed": [
            {"action": "run", "target": "seed {{a}} {{ b }}", "as": "{{name}}"},
            {"action": "request", "target": "POST /", "value": {"n": 1, "of": ["{{b}}"]}},
        ],
        "outer": [use("seed", a="{{x}}", b="it's; two", name="user")],
    }
    save = {"action": "remember", "target": "Total", "as": "b"}
    steps = load(flow("Seed", save, use("outer", x="{{b}}"), shown("{{user.id}}")), blocks=blocks).flows[0].steps
    assert steps[1] == Step("run", command=("seed", "{{b}}", "it's; two"), save_as="user")
    assert steps[2].body == {"n": 1, "of": ["it's; two"]}


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"use": "nam"}, 'step 1: no block is named "nam". Did you mean "name"?'),
        (use("name", titel="x"), 'does not use the parameter "titel". Did you mean "title"?'),
        (use("name", title="x", unique="y"), 'cannot be named "unique"'),
        (use("name", title=["x"]), "with.title: found a list"),
        (use("name"), 'step 1, block "name" in qagent.json, step 1: {{title}} is a missing parameter'),
        (use("name", title="x") | {"optional": True}, '"use" takes only "with" and "role"'),
        (use("name", title="x") | {"role": "admn"}, 'unknown role "admn"'),
        (use("own role") | {"role": "clerk"}, "has a role of its own"),
        (use("press", what=""), "step 1, target: the text is empty"),
        (use("ask", token="literal"), "goes into the specs"),
        (use("ask", token="secret:KEY"), "secret:KEY is not read"),
        (click("Save") | {"with": {}}, 'click would ignore "with"'),
    ],
)
def test_a_wrong_use_is_refused(step, message):
    blocks = {
        "name": NAME,
        "own role": [click("Save", role="admin")],
        "press": [click("{{what}}")],
        "ask": [{"action": "request", "target": "/", "headers": {"Authorization": "Bearer {{token}}"}}],
    }
    error = refused(flow("Add", step), blocks=blocks)
    assert error.startswith('qagent.json: flow "Add"')
    assert message in error


def test_a_cycle_is_shown_once():
    blocks = {"a": [use("b")], "b": [use("c")], "c": [use("a")], "self": [use("self")]}
    assert refused(flow("Add", use("a"), shown("{{saved}}")), blocks=blocks).splitlines()[1:] == [
        '  block "a": a cycle, "a" → "b" → "c" → "a". Remove one "use".',
        '  block "self": a cycle, "self" → "self". Remove one "use".',
    ]


def test_blocks_that_would_expand_too_far_are_refused():
    doubling = {"b0": ["wait"]} | {f"b{n}": [use(f"b{n - 1}")] * 2 for n in range(1, 31)}
    assert 'block "b9": it stands for 512 steps' in refused(flow("Add", use("b30")), blocks=doubling)
    small = dict(list(doubling.items())[:9])
    assert "512 steps are over the limit" in refused(flow("Add", use("b8"), after=[use("b8")]), blocks=small)
    assert "51200 steps are over" in refused(*(flow(f"F{n}", use("b8")) for n in range(200)), blocks=small)
    text = {"b0": [click("{{x}}")]} | {f"b{n}": [use(f"b{n - 1}", x="{{x}}{{x}}")] for n in range(1, 31)}
    assert "limit of 20 MB" in refused(flow("Add", use("b30", x="long")), blocks=text)
    deep = {"b0": ["wait"]} | {f"b{n}": [use(f"b{n - 1}")] for n in range(1, 2000)}
    assert "nested more than 32 deep" in refused(flow("Add", use("b1999")), blocks=deep)


def test_files_are_read_once_each_in_a_fixed_order(tmp_path):
    write("teams/b.json", named("b") | {"$schema": "x", "blocks": {"name": NAME}})
    write("teams/a/a.json", {"flows": [flow("a", use("name", title="x"), depends_on="b")]})
    write("teams/.#b.json", "an editor's lock")
    write("z.json", named("z"))
    config = load(flow("own", shown("Home")), include=["*.json", "teams\\**\\*.json", "teams/../teams/b.json"])
    files = {one.name: one.file.relative_to(tmp_path).as_posix() for one in config.flows}
    assert list(files.items()) == [
        ("own", "qagent.json"),
        ("z", "z.json"),
        ("a", "teams/a/a.json"),
        ("b", "teams/b.json"),
    ]


@pytest.mark.parametrize(
    ("content", "start"),
    [
        ("{\n,}", "team.json:2:1:"),
        ("", "team.json: the file is empty, and an included file is"),
        ([], "team.json: an included file is one object"),
        ({"flow": []}, 'team.json: unknown key "flow". Did you mean "flows"?'),
        ({"include": ["x"]}, "team.json: an included file cannot include others"),
        ({"flows": {}}, "team.json: flows: write a list"),
        ({"flows": [{"steps": ["wait"]}]}, 'team.json: flow 1: add "name"'),
        (named("own"), 'team.json: flow "own": qagent.json has a flow of this name too'),
        (named("a", "a"), 'team.json: flow "a": flows 1 and 2 have this name'),
        ({"blocks": {"name": NAME}}, 'team.json: block "name": qagent.json has a block of this name too'),
        ({"blocks": {"unused": ["click"]}}, 'team.json: block "unused", step 1: click needs'),
        ({"flows": [flow("a", use("name"))]}, 'team.json: flow "a", step 1, block "name" in qagent.json, step 1:'),
    ],
)
def test_an_error_names_the_included_file(content, start):
    write("team.json", content)
    assert refused(flow("own", shown("Home")), blocks={"name": NAME}, include=["team.json"]).startswith(start)


def test_problems_and_warnings_in_several_files_each_name_theirs():
    write("a.json", {"flows": [flow("a", use("bad")), flow("b", use("bad"), lok="x")]})
    write("b.json", {"blocks": {"bad": [{"action": "wait", "fro": "x"}]}})
    heading, *lines = refused(include="?.json").splitlines()
    assert heading == "qagent.json and the files that it includes have 2 problems:"
    assert [line.partition(": unknown")[0] for line in lines] == ['  b.json: block "bad", step 1', '  a.json: flow "b"']
    write("a.json", {"flows": [flow("a", "wait")]})
    assert load(include="a.json").warnings[0].startswith('a.json: flow "a": it checks nothing')


def test_a_pattern_must_match_a_file():
    Path("teams").mkdir()
    for pattern in ("teams", "teams/*.json", "", "a\0/*"):
        assert refused(include=[pattern]).startswith("qagent.json: include:")


def test_the_limits_cover_all_files_together():
    for name in "ab":
        write(f"flows/{name}.json", {"flows": [{}] * (limits.MAX_FLOWS // 2 + 1)})
        write(f"large/{name}.json", "{}" + " " * 3 * 2**20)
    assert "5002 flows are over the limit" in refused(include=["flows/*"])
    assert "together are larger than the limit" in refused(include=["large/*"])


def test_the_schema_for_included_files_leans_on_the_configs():
    main, included = (
        json.loads(shipped(f"schemas/qagent{part}.schema.json").read_bytes()) for part in ("", "-include")
    )
    registry = Registry().with_resource("qagent.schema.json", Resource.from_contents(main))
    validator = Draft202012Validator(included, registry=registry)
    assert validator.is_valid({"$schema": "x", "blocks": {"name": NAME}, "flows": [flow("a", use("name", title=1))]})
    assert not validator.is_valid({"flows": [flow("a", {"target": "Save"})]})


def test_editing_a_block_makes_just_its_users_stale(project):
    flows = [flow("direct", use("inner")), flow("nested", use("outer")), flow("bystander", use("other"))]
    blocks = {"inner": [shown("Home")], "outer": [use("inner")], "other": [shown("Home")]}
    project.write(flows, blocks=blocks)
    project.store({one["name"]: [ScriptStep("look", (Shows("Home"),))] for one in flows})
    project.write(flows, blocks=blocks | {"inner": [shown("Start")]})
    lines = project.run("compile", "--check").output.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("stale")] == ["direct", "nested"]
