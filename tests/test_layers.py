"""A package imports only from the rows below its own."""

import ast
import re
from pathlib import Path

import pytest
from support import flow, shown

import qagent
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep

ROWS = [
    {"cli"},
    {"mcp"},
    {"explore"},
    {"plan", "learn", "report"},
    {"run"},
    {"resolve", "browser"},
    {"knowledge"},
    {"models", "script"},
    {"config", "demo"},
    {"core"},
]
ROOT = Path(qagent.__file__).parent
PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/__init__.py"))


def imported_modules(path):
    """Also those imported inside a function, or only for type checking."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = path.relative_to(ROOT.parent).parts[: -node.level] if node.level else ()
            yield from (".".join(filter(None, (*above, node.module, alias.name))) for alias in node.names)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_from_lower_rows(package):
    [row] = [index for index, names in enumerate(ROWS) if package in names]
    forbidden = set().union(*ROWS[: row + 1]) - {package}
    wrong = [
        f"{path.relative_to(ROOT)} imports {module}"
        for path in (ROOT / package).rglob("*.py")
        for module in imported_modules(path)
        if module.startswith("qagent.") and module.split(".")[1] in forbidden
    ]
    assert wrong == []


def test_replay_imports_no_resolver_and_no_sdk(project):
    project.write([flow("home", shown("Home"))])
    project.store({"home": [ScriptStep("look", (Shows("Home"),))]})

    result = project.run("test", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert result.statuses == {"home": "passed"}
    imported = re.findall(r"^import time:.*\| +([\w.]+)$", result.output, re.MULTILINE)
    assert "qagent.run.replay" in imported
    libraries = "yaml|anthropic|openai|mcp|git|slack_sdk|telegram|rapidfuzz|jinja2"
    unwanted = rf"(qagent\.(resolve|models|knowledge)|{libraries})\b"
    assert [module for module in imported if re.match(unwanted, module)] == []
