"""A flow that is found while exploring belongs to the branch, until `qagent merge`."""

import asyncio

import pytest

from qagent.config.load import load_config
from qagent.core.git import feature_branch
from qagent.mcp.tools import Tools


def git(project, *arguments):
    done = project.execute(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments], project.folder)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def repository(project):
    project.write([])
    git(project, "init", "-qb", "main")
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")
    return project


def test_a_flow_explored_on_a_feature_branch_is_merged(repository, server):
    server.page("/", "<h1>Coupons</h1>")
    git(repository, "switch", "-qc", "coupons")

    async def explore():
        tools = Tools(repository.config_path, None, headed=False)
        await tools.explore_step('verify "Coupons" is shown')
        await tools.explore_end("see coupons")

    def origins():
        return [(flow.scope, flow.branch) for flow in load_config(repository.config_path).flows]

    asyncio.run(explore())
    assert origins() == [("feature", "coupons")]
    assert "Plan for merging coupons into main" in repository.run("merge", "main", "--yes").output
    assert origins() == [("general", None)]


@pytest.mark.no_browser
def test_the_default_branch_is_no_feature(repository):
    assert feature_branch(repository.folder) is None
    git(repository, "switch", "-qc", "trunk")
    assert feature_branch(repository.folder) == "trunk"
    git(repository, "update-ref", "refs/remotes/origin/trunk", "HEAD")
    git(repository, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert feature_branch(repository.folder) is None
