"""Where in CI a run took place."""

import os

_PAGE_VARIABLES = ("CI_PIPELINE_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL", "BUILD_URL")


def ci_url() -> str | None:
    server, repository, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    github = f"{server}/{repository}/actions/runs/{run}" if server and repository and run else ""
    pages = (github, *(os.environ.get(name, "") for name in _PAGE_VARIABLES))
    return next((page for page in pages if page.startswith(("http://", "https://"))), None)
