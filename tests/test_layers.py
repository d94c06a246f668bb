"""A package imports only from the rows below its own."""

import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import pytest
from support import flow, shown

import qagent
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep

ROWS = [
    {"cli"},
    {"mcp", "studio"},
    {"explore"},
    {"author", "plan", "learn", "merge", "prove", "report"},
    {"run"},
    {"heal"},
    {"resolve", "browser"},
    {"language"},
    {"knowledge"},
    {"models", "script"},
    {"config", "demo"},
    {"core"},
]
MOST_FILES = 24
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


def file_of(module):
    """The file that holds a module, or a name that is imported from one."""
    parts = module.split(".")[1:]
    paths = (ROOT.joinpath(*parts[:size]).with_suffix(".py") for size in (len(parts), len(parts) - 1) if size > 0)
    return next((path for path in paths if path.is_file()), None)


def test_no_files_import_each_other_in_a_circle():
    imports = {
        path: {file for module in imported_modules(path) if module.startswith("qagent.") and (file := file_of(module))}
        for path in ROOT.rglob("*.py")
    }
    assert any(imports.values())
    graphlib.TopologicalSorter(imports).prepare()


def test_the_exact_reader_owes_nothing_to_the_guesser_or_a_model():
    modules = {module for path in (ROOT / "resolve/exact").rglob("*.py") for module in imported_modules(path)}
    assert [one for one in modules if one.startswith(("qagent.resolve.guess", "qagent.resolve.model"))] == []


def test_a_class_name_means_one_thing():
    trees = (ast.parse(path.read_bytes()) for path in ROOT.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_no_folder_is_crowded():
    folders = Counter(path.parent for path in ROOT.rglob("*.*") if path.suffix in (".py", ".js", ".ts"))
    assert [folder for folder, count in folders.items() if count > MOST_FILES] == []


def test_replay_imports_no_resolver_and_no_sdk(project):
    project.write([flow("home", shown("Home"))])
    project.store({"home": [ScriptStep("look", (Shows("Home"),))]})

    result = project.run("test", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert result.statuses == {"home": "passed"}
    imported = re.findall(r"^import time:.*\| +([\w.]+)$", result.output, re.MULTILINE)
    assert "qagent.run.replay" in imported
    libraries = "yaml|anthropic|openai|mcp|git|slack_sdk|telegram|rapidfuzz|jinja2|unidiff|wcmatch"
    unwanted = rf"(qagent\.(resolve|heal|language|models|knowledge)|{libraries})\b"
    assert [module for module in imported if re.match(unwanted, module)] == []
