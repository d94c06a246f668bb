"""Editing flows changes those flows and no other byte."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from qagent.config.edit.flows import Edit, apply_edits, written_flow
from qagent.config.load import load_config
from qagent.core.errors import QAgentError

APP = '"app": {"url": "${URL:-http://localhost:3000}"}'
PRICE = '{ "action":"fill","field":"Pr\\u0069ce",  "value":19.90 }'
A = {"name": "a", "steps": ["open it"]}
B = {"name": "b", "steps": ["close it"]}


def config_of(folder, text):
    (folder / "qagent.json").write_bytes(text.encode())
    return load_config(folder / "qagent.json")


def with_flows(folder, *flows, more=""):
    return config_of(folder, f'{{{APP}, {more}"flows": {json.dumps(flows)}}}')


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    words=st.lists(st.text('ab é"\\[]},:', max_size=6), min_size=1, max_size=4),
    newline=st.sampled_from(["\n", "\r\n", ""]),
    indent=st.sampled_from(["  ", "    ", "\t", ""]),
    mark=st.sampled_from(["", "\ufeff"]),
    kind=st.sampled_from(["add", "remove", "replace"]),
    data=st.data(),
)
def test_an_edit_keeps_the_rest_of_the_file(words, newline, indent, mark, kind, data):
    line = newline + indent * 2
    texts = [
        f'{{"name" :"f{index}",{line}{indent}"steps": [{PRICE},{json.dumps("open " + word + "x")}]}}'
        for index, word in enumerate(words)
    ]
    head = f'{mark}{{{newline}{indent}{APP},{newline}{indent}"flows": [{line}'
    tail = f'{newline}{indent}] ,"timeouts":{{"step":3e1}}{newline}}}{newline}'
    gap = "," + line
    index = data.draw(st.integers(0, len(texts) - 1))
    with tempfile.TemporaryDirectory() as folder:
        config = config_of(Path(folder), head + gap.join(texts) + tail)
        before = written_flow(config, f"f{index}")
        after = before | {"steps": ["wait a moment", *before["steps"]], "scope": "feature"}
        edit = {"add": Edit(None, A), "remove": Edit(before, None), "replace": Edit(before, after)}[kind]
        apply_edits(config, [edit])
        result = config.path.read_bytes().decode()
        load_config(config.path)

    flows = [json.loads(text) for text in texts]
    if kind == "add":
        flows.append(A)
        assert result.startswith(head + gap.join(texts))
    elif kind == "remove":
        del flows[index], texts[index]
        assert not texts or result == head + gap.join(texts) + tail
    else:
        flows[index] = after
        assert result.startswith(head + gap.join([*texts[:index], f'{{"name" :"f{index}"']))
        assert result.endswith(gap.join(["}", *texts[index + 1 :]]) + tail)
        assert result.count(PRICE) == len(texts)
    assert result.endswith(tail.lstrip())
    assert json.loads(result.removeprefix(mark))["flows"] == flows
    assert "\n" not in result.replace(newline, "")


@pytest.mark.parametrize("start", [{}, {"flows": []}, {"flows": [A]}])
@pytest.mark.parametrize("indent", [2, "\t"])
def test_new_text_follows_the_layout_of_the_file(tmp_path, start, indent):
    def printed(keys):
        return json.dumps({"app": {"url": "http://localhost"}} | keys, indent=indent).replace("\n", "\r\n")

    config = config_of(tmp_path, printed(start))
    longer = B | {"steps": [{"action": "click", "target": "Save"}], "tags": ["x"]}
    apply_edits(config, [Edit(None, B), Edit(B, longer)])
    assert config.path.read_bytes().decode() == printed({"flows": [*start.get("flows", []), longer]})


def test_an_included_flow_is_edited_in_its_file_through_a_link_and_with_its_mode(tmp_path):
    real = tmp_path / "real.txt"
    real.write_text(json.dumps({"flows": [B]}))
    real.chmod(0o640)
    (tmp_path / "more.json").symlink_to(real)
    config = with_flows(tmp_path, A, more='"include": ["more.json"], ')
    main = config.path.read_bytes()
    apply_edits(config, [Edit(B, B | {"depends_on": "a"})])
    assert json.loads(real.read_text()) == {"flows": [B | {"depends_on": "a"}]}
    assert (real.stat().st_mode & 0o777, config.path.read_bytes()) == (0o640, main)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["more.json", "qagent.json", "real.txt"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (Edit(A | {"steps": ["other"]}, A), "was changed or removed"),
        (Edit(None, A), "would not be valid"),
        (Edit(A, None), "would not be valid"),
        (Edit(A, A | {"stepz": []}), "would not be valid"),
    ],
)
def test_a_refused_edit_writes_nothing(tmp_path, edit, message):
    config = with_flows(tmp_path, A, B | {"depends_on": "a"})
    text = config.path.read_bytes()
    with pytest.raises(QAgentError, match=message):
        apply_edits(config, [Edit(None, B | {"name": "c"}), edit])
    assert config.path.read_bytes() == text
