"""Flows that stand for several: rows of examples, and copies for other browsers."""

import pytest
from support import fill, flow, shown
from support.suite_files import load, refused, write

from qagent.config import limits
from qagent.config.selection import select_flows
from qagent.core.flow import Emulation, Geolocation, Viewport
from qagent.script.hashing import flow_hash
from qagent.script.store import Store

PHONE = {"name": "phone", "tags": ["mobile"], "browser": {"device": "Pixel 7"}}


@pytest.fixture(autouse=True)
def _empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(flows):
    return [one.name for one in flows]


@pytest.mark.parametrize(
    "text",
    [
        'First name,Note\nAda,"1,50"\nBo,"a ""b""\nc"\n',
        '\ufeffFirst name;Note;\r\nAda;1,50;\r\n;;\r\nBo;"a ""b""\r\nc";\r\n;;\r\n\r\n',
        'sep=\t\n"first_name"\t NOTE\nAda\t1,50\nBo\t"a ""b""\nc"',
    ],
)
def test_a_csv_file_as_a_spreadsheet_saves_it(text):
    write("a.csv", text)
    config = load(flow("Join", fill("Name", "{{First name}}: {{note}}"), examples="a.csv"))
    assert {one.name: one.steps[0].value for one in config.flows} == {
        "Join [Ada]": "Ada: 1,50",
        "Join [Bo]": 'Bo: a "b"\nc',
    }


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ("a,b\n1,2,3", "a.csv:2: cell 3 has no column name"),
        ("a,b\n1,2\n\n3", "a.csv:4: this row has 1 of"),
        ('a,b\n1,"2', "a.csv:2: this row cannot be read"),
        ("a,a\n1,2", 'a.csv:1: the header has the column "a" twice'),
        ("a,b\n", "a.csv:1: there are no examples"),
        ("b\n1", "unknown variable {{a}}"),
        ([], "examples: write a list of objects"),
        ([{"a": 1}, {"b": 1}], 'examples[1]: only some rows have "a" and "b"'),
        ([{"a": [1]}], "examples[0]: write an object of texts"),
        ([{"a": "secret:PIN"}], "inside a longer text"),
        ([{"a": n} for n in range(limits.MAX_FLOWS + 1)], "more than the limit of 5000 flows"),
    ],
)
def test_faulty_examples_are_refused(examples, message):
    if isinstance(examples, str):
        write("a.csv", examples)
    assert message in refused(flow("f", shown("{{a}}"), examples="a.csv" if isinstance(examples, str) else examples))


def test_a_mistake_is_reported_once_and_limits_count_rows():
    assert "problems" not in refused(flow("f", "clik", examples=[{"a": 1}, {"a": 2}]))
    assert 'there is no file "gone.csv"' in refused(flow("f", "wait", examples="gone.csv"))
    assert 'Did you mean "first_name"' in refused(flow("f", shown("{{Frist name}}"), examples=[{"First name": 1}]))
    assert "steps are over the limit" in refused(flow("f", *["wait"] * 500, examples=[{"a": n} for n in range(101)]))


@pytest.mark.parametrize(
    ("cell", "typed"),
    [
        ("{{other}} ${HOME}", "${{other}} ${HOME}"),
        ("{HOME}", "${HOME}"),
        ("a{{unique}}", "$au1"),
        ("${TOWN}", "$Oslo"),
        ("secret:SHOP_TOKEN", "$hush"),
    ],
)
def test_a_cell_stays_text(monkeypatch, cell, typed):
    monkeypatch.setenv("TOWN", "Oslo")
    monkeypatch.setenv("SHOP_TOKEN", "hush")
    steps = [fill("A", "${{a}}"), {"use": "b", "with": {"p": "${{a}}"}}]
    config = load(flow("f", *steps, examples=[{"a": cell, "other": "x"}]), blocks={"b": [fill("A", "{{p}}")]})
    assert [config.environment.fill(step.value, {"unique": "u1"}) for step in config.flows[0].steps] == [typed] * 2
    assert ("hush" in config.environment.secrets()) == cell.startswith("secret:")


def test_a_cell_adds_no_argument_quote_or_action():
    steps = ["run the command `seed {{a}}`", 'type "{{a}}" into Note', "{{b}}"]
    [one] = load(flow("f", *steps, examples=[{"a": 'x", expect y', "b": "run the command 'id'"}])).flows
    assert one.steps[0].command == ("seed", 'x", expect y')
    assert one.steps[1].with_claim_apart().expect is None
    assert (one.steps[2].action, one.steps[2].command) == ("run the command 'id'", ())


def test_rows_have_steady_names_children_and_hashes():
    def loaded(town):
        rows = [("ada", town), ("bo", "Rome"), ("bo", "Lima")]
        examples = [{"password": "pw", "name": name, "town": town} for name, town in rows]
        return load(
            flow("Join", shown("{{town}}"), examples=examples), flow("Pay", shown("{{name}}"), depends_on="Join")
        )

    def digests(config):
        return {one.name: (flow_hash(one), Store(config).inputs_digest(one)) for one in config.flows}

    config = loaded("Oslo")
    assert names(select_flows(config, ["Join"])) == ["Join [ada]", "Join [bo, Rome]", "Join [bo, Lima]"]
    [child] = select_flows(config, ["Pay [ada]"])
    assert (child.depends_on, child.steps[0].expect) == ("Join [ada]", "'ada' is shown")
    assert dict(digests(config).items() - digests(loaded("Bern")).items()).keys() == {"Join [ada]", "Pay [ada]"}


def test_the_matrix_copies_tagged_flows_with_their_parents():
    own = {"locale": "de-DE", "viewport": {"width": 500}, "geolocation": {"latitude": 1, "longitude": -2.5}}
    flows = [flow("a", "wait", browser=own), flow("b", "wait", depends_on="a", tags=["mobile"]), flow("c", "wait")]
    config = load(*flows, matrix=[PHONE, {"name": "dark", "browser": {"color_scheme": "dark"}}])
    by_name = {one.name: one for one in config.flows}
    assert list(by_name) == ["a", "b", "c", "a [phone]", "b [phone]", "a [dark]", "b [dark]", "c [dark]"]
    assert by_name["b"].browser == Emulation(locale="de-DE", viewport=Viewport(500), geolocation=Geolocation(1, -2.5))
    assert by_name["b [phone]"].browser == Emulation(device="Pixel 7", locale="de-DE", geolocation=Geolocation(1, -2.5))
    assert by_name["b [phone]"].depends_on == "a [phone]"
    assert (names(select_flows(config, ["a"])), names(select_flows(config, tags=["phone"]))) == (
        ["a"],
        ["a [phone]", "b [phone]"],
    )


@pytest.mark.parametrize(
    ("browser", "settings", "message"),
    [
        ({"device": "Pixl 7"}, {}, 'flow "a", browser.device: Playwright knows no "Pixl 7". The nearest are: Pixel 7'),
        ({"permissions": ["notification"]}, {}, 'Did you mean "notifications"?'),
        ({"timezone": "Berlin"}, {}, 'unknown time zone "Berlin". Did you mean "Europe/Berlin"?'),
        ({"geolocation": {"latitude": 91, "longitude": 0}}, {}, "latitude: 91 is too large"),
        ({"headers": {}}, {}, 'unknown key "headers"'),
        ({"engine": "webkit"}, {"browser": {"headers": {"A": "b"}}}, '"webkit" cannot be used with browser.headers'),
        ({"engine": "firefox"}, {"browser": {"provider": "chrome-devtools", "url": "${CDP}"}}, "chrome-devtools"),
        ({}, {"browser": {"init_script": "gone.js"}}, 'browser.init_script: there is no file "gone.js"'),
        ({}, {"matrix": [PHONE | {"tags": ["mobil"]}]}, 'no flow has the tag "mobil". Did you mean "mobile"?'),
        ({}, {"matrix": [PHONE, PHONE]}, 'another entry is named "phone"'),
        ({}, {"matrix": [PHONE | {"browser": {"timezone": "Mars"}}]}, "matrix[0].browser.timezone: unknown time zone"),
    ],
)
def test_a_browser_that_cannot_be_had_is_refused(browser, settings, message):
    assert message in refused(flow("a", "wait", tags=["mobile"], browser=browser), **settings)


def test_a_child_has_no_other_browser_and_a_copy_no_taken_name():
    parent = flow("a", "wait", tags=["mobile"], browser={"locale": "de"})
    assert load(parent, flow("b", "wait", depends_on="a", browser={"locale": "de"})).flows[1].browser.locale == "de"
    assert 'in the page of "a"' in refused(parent, flow("b", "wait", depends_on="a", browser={"locale": "fr"}))
    assert 'a second flow "a [phone]"' in refused(parent, flow("a [phone]", "wait"), matrix=[PHONE])
    many = flow("a", "wait", tags=["mobile"], examples=[{"n": n} for n in range(2501)])
    assert "there are 5002 flows" in refused(many, matrix=[PHONE])
