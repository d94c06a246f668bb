import os

import pytest
from support import Project, Server


def pytest_configure(config):
    # Each file stays on one worker, so that the commands of its module fixtures run once.
    if config.getoption("dist") == "load":
        config.option.dist = "loadfile"
    # Here, and not in a fixture, so that it holds for fixtures of every scope and for the commands that they start.
    for name in list(os.environ):
        outside = name.startswith(("ANTHROPIC_", "OPENAI_", "QAGENT_")) or name in ("CI", "FORCE_COLOR")
        if outside and name != "QAGENT_BROWSER_PATH":
            del os.environ[name]


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path, server.url)


@pytest.fixture(scope="module")
def module_server():
    with Server() as server:
        yield server


@pytest.fixture(scope="module")
def module_project(tmp_path_factory, module_server):
    """For a module whose tests all read the results of one command."""
    return Project(tmp_path_factory.mktemp("project"), module_server.url)
