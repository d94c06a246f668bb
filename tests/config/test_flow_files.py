"""Flows in YAML, Markdown and Gherkin."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, flow, shown
from support.suite_files import load, refused, write

from qagent.config.edit.flows import Edit, apply_edits, written_flow
from qagent.config.load import load_config
from qagent.core.errors import QAgentError
from qagent.core.flow import Step


@pytest.fixture(autouse=True)
def _empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def included(name, text):
    write(name, text)
    return load(include=[name])


def test_the_examples_of_the_manual_load():
    page = (ROOT / "docs/flow-files.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"(?:`([\w./-]+)`|JSON):\n\n```\w+\n(.*?)```", page, re.DOTALL):
        write(name or "qagent.json", text)
    config = load_config(Path("qagent.json"))
    assert [one.name for one in config.flows] == [
        *(
            "Empty cart",
            "Add a lamp",
            "Sign up [Ada]",
            "Sign up [Grace]",
            "Find a product [lamp]",
            "Find a product [mug]",
        )
    ]
    assert config.warnings == () and config.flows[1].steps[-1].body == {"sku": "007", "count": 2}
    write("cart.js", "() => 1")
    sentences = re.findall(r"^\| ``?(.+?)``? \|", page.partition("## Sentences")[2], re.MULTILINE)
    [one] = load(flow("all", *sentences), include=["flows/products.yaml"]).flows[:1]
    assert len(sentences) == 11 and not {step.action for step in one.steps} & set(sentences)
    matrix = (ROOT / "docs/config.md").read_text(encoding="utf-8").partition("## A flow's browser")[2]
    write("qagent.json", matrix.split("```")[1].removeprefix("json"))
    assert [one.name for one in load_config(Path("qagent.json")).flows] == ["Menu", "Menu [phone]"]


def test_yaml_values_are_what_they_look_like():
    text = """flows:
- name: 2024
  role:
  steps:
  - {action: fill, field: no, value: 007, optional: true, timeout: 1.5}  # a note
  - {action: mock, target: /a, status: 500, value: {n: 2, on: true, zip: 01234, id: "3", gone: null}}
"""
    [one] = included("a.yml", text).flows
    assert (one.name, one.role, one.steps[0]) == (
        "2024",
        None,
        Step("fill", field="no", value="007", optional=True, timeout=1.5),
    )
    assert (one.steps[1].status, one.steps[1].body) == (
        500,
        {"n": 2, "on": True, "zip": "01234", "id": "3", "gone": None},
    )


def test_markdown_keeps_a_sentences_own_marks():
    text = """---
title: Shop
---
# Shop
- an introduction

## Pay
**Role:** admin
Tags: a, b

- [x] click **Save** <!-- twice? -->
- type "2*3*4 **b**" into
  "first\\_name"
### Then
1. run the command `node a\\_b.js`

| Card | Note |
|---|---|
| visa | `a*b` |

## Notes
Nothing to do.
"""
    config = included("a.md", "\ufeff" + text.replace("\n", "\r\n"))
    [one] = config.flows
    assert (one.name, one.role, one.tags) == ("Pay [visa]", "admin", ("a", "b"))
    assert [step.intent for step in one.steps] == [
        "click Save",
        'type "2*3*4 **b**" into "first_name"',
        "run node a_b.js",
    ]
    assert 'a.md:21: "Notes" has no list of steps' in config.warnings[0]


def test_a_released_test_plan_loads_as_it_is():
    config = load(include=[str(ROOT / "tests/release/1.0.0/explored/qagent-explore/test_plan.md")])
    assert ([one.name for one in config.flows], config.warnings) == (["open-tides", "open-slipway"], ())
    assert config.flows[0].steps[0] == Step("navigate", "/yard")


def test_gherkin_with_backgrounds_rules_tags_and_outlines():
    text = """@shop
Feature: Shop
  Background:
    Given I am on "/cart"
  @rule
  Rule: Paying
    Background:
      * I click Pay
    Scenario Outline: Pay as <who>
      Given I am logged in as <who>
      And mock POST /pay with status <HTTP code>
      Then Upload complete is shown
      And I click "Close"
      But I see "<who>"
      When I press Enter
      Examples:
        | who   | HTTP code |
        | admin | 500       |
      @slow
      Examples:
        | who   | HTTP code |
        | clerk | 402       |
"""
    first, second = included("a.feature", text.replace("I click", "I\N{NO-BREAK SPACE}click")).flows
    assert (first.name, first.tags, second.tags) == ("Pay as admin", ("shop", "rule"), ("shop", "rule", "slow"))
    assert second.steps == (
        Step("navigate", "/cart"),
        Step("click Pay"),
        Step("login", role="clerk"),
        Step("mock", "POST /pay", status=402),
        Step("verify", expect="Upload complete is shown"),
        Step('click "Close"'),
        Step("verify", expect='I see "clerk"'),
        Step("press Enter"),
    )


SCENARIO = "Feature: F\n  Scenario: S\n    When I click A\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "flows:\n- name: a\n  steps:\n  - login\n  rol: x", 'a.yaml:2: flow "a": unknown key "rol"'),
        ("a.yaml", "flows:\n- name: a\n  steps:\n  - wait\n  - clik", 'a.yaml:5: flow "a", step 2: unknown action'),
        ("a.yaml", 'flows:\n- name: a\n  steps:\n  - type "a: b" into C', "a.yaml:4: YAML reads the colon"),
        ("a.yaml", 'flows:\n- name: a\n  steps:\n  - click "No # 1"', "a.yaml:4: a # would make"),
        ("a.yaml", "flows:\n- name: a\n  name: b", 'a.yaml:3: the key "name" is repeated'),
        ("a.yaml", "flows: &a [*a]", "a.yaml:1: this is nested too deep"),
        ("a.yaml", "# nothing yet", 'a.yaml:1: an included YAML file has "flows:"'),
        ("a.yaml", "app: {}", 'a.yaml:1: unknown key "app"'),
        ("a.md", "# Only prose", "a.md:1: there is no flow here"),
        ("a.md", "## a\n- click A\n  - click B", "a.md:3: a step is one sentence"),
        ("a.md", "## a\n- click A\n- type {{nmae}}", 'a.md:3: flow "a", step 2: unknown variable'),
        ("a.md", "## a\nRole: amdin\n- click A", 'a.md:1: flow "a": unknown role'),
        ("a.md", "## a\n- click A\n\n## a\n- click B", 'a.md:4: flow "a": a.md:1 has a flow of this name too'),
        ("a.md", "## a\n• click A", "a.md:2: Markdown reads this as prose"),
        ("a.md", "## Flows that worked\n### a\n1. run the command \\`id\\`", "a.md:3: an explorer's plan may only act"),
        ("a.md", "## a\n- click A\n-click B", "a.md:3: Markdown reads this as prose"),
        ("a.md", "## a\n- click A\n\x1b[32m- click B", "a.md:3: a control character"),
        ("a.feature", SCENARIO + "      | a |\n", "a.feature:4: no step reads a data table"),
        ("a.feature", SCENARIO + '      """\n      a\n      """\n', "a.feature:4: no step reads a doc string"),
        ("a.feature", SCENARIO + "    Thne B\n", "a.feature:4: Gherkin does not allow this here"),
        ("a.feature", SCENARIO.replace("When", "when"), "a.feature:3: Gherkin reads this as a description"),
        ("a.feature", SCENARIO + "  Scenario: T\n", "a.feature:4: this scenario has no steps"),
        ("a.feature", SCENARIO + "    Examples:\n      | a |\n", "a.feature:4: these Examples have no rows"),
        ("a.feature", "", "a.feature:1: there is no scenario"),
    ],
)
def test_errors_give_file_and_line(name, text, message):
    write(name, text)
    assert message in refused(include=[name])


@pytest.mark.no_browser
@pytest.mark.parametrize("arguments", [["qagent.yaml"], []])
def test_a_yaml_config_is_told_how_to_be_included(project, arguments):
    write(project.folder / "qagent.yaml", "flows: []")
    result = project.run("test", *arguments)
    assert result.exit_code == 2 and "is YAML" in result.output and '"include": ["qagent.yaml"]' in result.output


def test_a_json_config_imports_no_other_parser():
    load(flow("a", "log in as admin", examples=[{"a": 1}]))
    code = (
        "import sys, pathlib, qagent.config.load as m; m.load_config(pathlib.Path('qagent.json')); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "qagent.config.load" in modules and not {"yaml", "gherkin", "markdown_it"} & set(modules)


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.md", "## S\n- wait\n- click A\n", '- click "B"'),
        ("a.feature", SCENARIO, 'When click "B"'),
        ("a.yaml", "flows:\n- name: S\n  steps: [click A]", '- {"action": "click", "target": "\\"B\\""}'),
    ],
)
def test_an_edit_is_shown_and_never_written(name, text, line):
    config = included(name, text)
    before = written_flow(config, "S")
    after = before | {"steps": [*before["steps"][:-1], {"action": "click", "target": '"B"'}]}
    with pytest.raises(QAgentError) as caught:
        apply_edits(config, [Edit(before, after)])
    assert f"{name}:3: replace it with: {line}" in str(caught.value)
    apply_edits(config, [Edit(None, flow("new", shown("Home"), depends_on="S"))])
    assert Path(name).read_text() == text and len(json.loads(config.path.read_bytes())["flows"]) == 1


def test_each_format_runs(project, server):
    server.page("/cart", "<h1>Cart</h1><label>Note <input oninput='out.textContent = value'></label><p id=out></p>")
    write(project.folder / "a.md", '## md\n1. go to "/cart"\n2. fill "Note" with "Hi", expect "Hi" is shown')
    write(project.folder / "a.yaml", "flows:\n- name: yaml\n  steps: ['go to /cart', 'verify \"Gone\" is shown']")
    outline = 'Feature: F\nScenario Outline: g\nGiven I am on "/cart"\nWhen I type "<a>" into "Note"\nThen I see "<a>"'
    write(project.folder / "a.feature", outline + '\nExamples:\n|a|\n|Tea|\n|a 5" nail|')
    project.write([], include=["a.*"], reporters=[{"type": "console"}, {"type": "github"}])
    result = project.run("test")
    assert result.statuses == {"md": "passed", "yaml": "failed", "g [Tea]": "passed", 'g [a 5" nail]': "passed"}, result
    assert result.exit_code == 1
