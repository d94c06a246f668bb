"""The Python functions of the manual."""

import asyncio
import re

import pytest
from support import ROOT, flow, shown

import qagent


def test_the_manuals_example_compiles_and_runs(project, server, monkeypatch, capsys):
    project.write([flow("home", shown("Home"), tags=["smoke"]), flow("other", shown("Home"))])
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(project.folder)

    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})

    assert capsys.readouterr().out == "home passed\n"
    config = qagent.load_config(project.config_path)
    assert qagent.compile_flows(config).exit_code == 0

    async def inside_a_loop():
        return qagent.run_flows(config, "other", strict=True)

    server.page("/", "<h1>Away</h1>")
    assert asyncio.run(inside_a_loop()).exit_code == 1
    with pytest.raises(qagent.QAgentError, match="other"):
        qagent.run_flows(config, ["othre"])
