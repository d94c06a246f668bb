"""The jobs that `qagent init --ci gitlab` writes join the project's pipelines, and start none of their own."""

import pytest
import yaml

from qagent.cli.pipelines import pipeline_path, write_pipeline
from qagent.config.load import load_config

pytestmark = pytest.mark.no_browser

EVENT = '$CI_PIPELINE_SOURCE == "merge_request_event"'
OURS = [{"if": f"{EVENT} || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"}]
PLAIN = "build: {script: make}\n"


def job(*rules, name="unit"):
    return yaml.safe_dump({name: {"script": "make", "rules": list(rules)}})


def written(project, theirs):
    """The rules that both jobs end up with, and what was said."""
    if theirs is not None:
        (project.folder / ".gitlab-ci.yml").write_text(theirs)
    project.write([])
    path = pipeline_path(project.folder, "gitlab")
    said = "\n".join(write_pipeline(load_config(project.config_path), "gitlab"))
    shared, shard, join = yaml.safe_load(path.read_text()).values()
    assert (shared | shard).get("rules") == (shared | join).get("rules")
    return (shared | shard).get("rules"), said


@pytest.mark.parametrize(
    "theirs",
    [
        None,
        "",
        PLAIN,
        PLAIN + f"# rules: [if: {EVENT}]\n",
        PLAIN + job({"if": EVENT}, name=".unused"),
        PLAIN + job({"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"}, {"if": "$CI_COMMIT_TAG"}),
        job({"if": EVENT, "when": "never"}, {"when": "always"}),
        job({"if": "$CI_PIPELINE_SOURCE != 'merge_request_event' && $NIGHTLY"}),
        "unit: {script: make, only: [main], except: [merge_requests]}\n",
        "workflow: {rules: [if: $CI_COMMIT_BRANCH]}\n" + job({"if": EVENT}),
        "workflow: {rules: [if: $CI_MERGE_REQUEST_IID]}\ninclude: {project: a/b, file: c.yml}\n" + PLAIN,
        job({"if": EVENT}, name=".base") + "unit: {extends: .base, rules: [if: $CI_COMMIT_TAG]}\n",
    ],
)
def test_no_rules_unless_the_projects_jobs_start_merge_request_pipelines(project, theirs):
    rules, said = written(project, theirs)
    assert rules is None and "add this" not in said


@pytest.mark.parametrize(
    "theirs",
    [
        job({"if": EVENT}),
        job(*OURS),
        job({"if": "$CI_COMMIT_TAG", "when": "never"}, {"if": "($CI_MERGE_REQUEST_IID || $A) && $CI_MERGE_REQUEST_ID"}),
        job({"changes": ["docs/*"]}, {"when": "on_success"}),
        "unit: {script: make, only: [merge_requests]}\n",
        "unit: {script: make, only: {refs: [merge_requests]}}\n",
        job({"if": EVENT}, name=".base") + ".middle: {extends: .base}\nunit: {extends: [.middle]}\n",
        job({"if": EVENT}, name=".base") + "unit: {script: make, rules: [!reference [.base, rules]]}\n",
        ".base: &base {rules: [if: $CI_MERGE_REQUEST_ID]}\nunit: {<<: *base, script: make}\n",
        "spec: {inputs: {}}\n---\n" + job({"if": EVENT}),
        "include: /ci/jobs/unit.yml\n",
        "include: [local: 'ci/**.yml']\n",
    ],
)
def test_merge_request_rules_where_the_projects_jobs_have_them(project, theirs):
    (project.folder / "ci/jobs").mkdir(parents=True)
    (project.folder / "ci/jobs/unit.yml").write_text("include: .gitlab-ci.yml\n" + job({"if": EVENT}))
    assert written(project, theirs)[0] == OURS


@pytest.mark.parametrize(
    ("theirs", "doubt"),
    [
        (PLAIN + job({"if": EVENT, "changes": ["docs/*"]}), 'the job "unit"'),
        (job({"if": "$CI_MERGE_REQUEST_TITLE =~ /^(Draft|WIP)/", "when": "never"}, {"if": EVENT}), 'the job "unit"'),
        ("unit: {script: make, only: {refs: [merge_requests], changes: [a]}}\n", 'the job "unit"'),
        ("include: {project: a/b, file: c.yml}\n", "includes a/b"),
        ("include: gone.yml\n", "includes gone.yml"),
        ("build:\n  script: [make\n", ".gitlab-ci.yml:3"),
        ("- make\n", ".gitlab-ci.yml"),
        ("unit: {extends: unit}\n", ".gitlab-ci.yml"),
        ("unit: {rules: [5]}\n", ".gitlab-ci.yml"),
    ],
)
def test_in_doubt_no_pipeline_is_started_and_the_rule_to_add_is_printed(project, theirs, doubt):
    rules, said = written(project, theirs)
    assert rules is None and doubt in said and OURS[0]["if"] in said
