import json
import re
import runpy
import shutil

import pytest
from support import ROOT

from qagent.demo.shop import Shop

PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_current():
    writer = runpy.run_path(str(ROOT / "docs/write_cli_reference.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["reference"](), "run docs/write_cli_reference.py"


def test_the_tables_of_wordings_are_the_grammars():
    writer = runpy.run_path(str(ROOT / "docs/write_reference.py"))
    manual = writer["MANUAL"].read_text(encoding="utf-8")
    assert manual == writer["with_tables"](manual), "run docs/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_examples_committed_scripts_are_current(project):
    shutil.copyfile(ROOT / "qagent.json.example", project.config_path)
    shutil.copytree(ROOT / "qagent-scripts", project.scripts, ignore=shutil.ignore_patterns("node_modules"))
    committed = project.script_files()
    assert project.run("compile").output.startswith("Every script is current")
    assert project.script_files() == committed, "run: qagent compile --config qagent.json.example"


def test_the_tutorials_flow_passes_and_catches_its_bug(project):
    tutorial = (ROOT / "docs/README.md").read_text(encoding="utf-8")
    with Shop() as shop:
        project.write([json.loads(tutorial.partition("```json")[2].partition("```")[0])], app={"url": shop.url})
        assert project.run("compile").exit_code == 0
        shop.bugs = {re.search(r"--bug (\S+)", tutorial)[1]}
        assert "Total" in project.run("test").problem("buy a teapot")["intent"]
