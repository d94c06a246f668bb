"""`qagent init --ci`, the GitHub Action and the pre-commit hook."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from support import QAGENT, ROOT, Project, fill, flow, go, shown

WORKFLOW = ".github/workflows/qagent.yml"
SETTINGS = {
    "auth": {"admin": {"username": "${ADMIN_NAME}", "password": "${ADMIN_PIN}"}},
    "reporters": [{"type": "github"}, {"type": "slack", "webhook": "secret:slack-hook"}],
    "execution": {"retries": "${RETRIES:-1}"},
    "browser": {"engine": "firefox"},
    "model": {"provider": "openai", "name": "any"},
}


def read(path):
    return yaml.safe_load(path.read_text())


def git(folder, *arguments):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def named(job, name):
    return next(step for step in job["steps"] if step.get("name") == name)


def using(job, action):
    return next(step for step in job["steps"] if step.get("uses", "").startswith(f"actions/{action}@"))


def bash(project, script, folder, env):
    done = project.execute(["bash", "-eo", "pipefail", "-c", script], folder, env)
    print(done.stdout)
    return done


def on_path(folder, **programs):
    folder.mkdir(exist_ok=True)
    for name, script in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory, module_server):
    """A committed repository with both pipelines, whose config is in a subfolder and whose flow "price" fails."""
    root = tmp_path_factory.mktemp("repository")
    git(root, "init", "-b", "main")
    project = Project(root / "apps/my shop", module_server.url)
    project.folder.mkdir(parents=True)
    project.env = on_path(tmp_path_factory.mktemp("bin"), qagent=f'exec {shlex.join(QAGENT)} "$@"')
    module_server.page("/price", "<h1>Five euros</h1>")
    flows = [flow("home", go("/"), shown("Home")), flow("price", go("/price"), shown("Five euros"))]
    project.write(flows, inference=False)
    for command in (["compile"], ["init", "--ci", "github"], ["init", "--ci", "gitlab"]):
        assert project.run(*command).exit_code == 0
    shutil.rmtree(project.reports, ignore_errors=True)
    git(root, "add", ".")
    git(root, "commit", "-m", "Add flows")
    module_server.page("/price", "<h1>Six euros</h1>")
    return project


def checkout(suite, folder):
    git(suite.folder.parents[1], "clone", ".", str(folder))
    return folder


def verdicts(junit):
    cases = ElementTree.parse(junit).iter("testcase")
    return {case.get("name"): "failed" if case.find("failure") is not None else "passed" for case in cases}


def test_the_github_workflow_joins_its_shards_into_one_verdict(suite, tmp_path):
    shard, join = read(suite.folder.parents[1] / ".github/workflows/qagent-apps-my-shop.yml")["jobs"].values()
    numbers, run = shard["strategy"]["matrix"]["shard"], named(shard, "Run the flows")
    assert using(shard, "checkout")["with"]["fetch-depth"] == 0
    assert run["continue-on-error"] and join["if"] == using(shard, "upload-artifact")["if"] == "${{ !cancelled() }}"
    downloads = Path(using(join, "download-artifact")["with"]["path"].replace("${{ runner.temp }}", str(tmp_path)))
    for number in numbers:
        machine = checkout(suite, tmp_path / f"machine-{number}")
        bash(suite, run["run"], machine / run["working-directory"], {"QAGENT_SHARD": f"{number}/{len(numbers)}"})
        shutil.copytree(machine / using(shard, "upload-artifact")["with"]["path"], downloads / f"qagent-shard-{number}")

    machine, step = checkout(suite, tmp_path / "join"), named(join, "Join the shards")
    env = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    assert bash(suite, step["run"], machine / step["working-directory"], env).returncode == 1

    reports = machine / using(join, "upload-artifact")["with"]["path"].splitlines()[0]
    assert verdicts(reports / "junit.xml") == {"home": "passed", "price": "failed"}
    assert "price" in (reports / "report.html").read_text() and "price" in (tmp_path / "summary.md").read_text()
    assert list(machine.glob(using(join, "cache/save")["with"]["path"]))
    shutil.rmtree(downloads / "qagent-shard-1")
    assert bash(suite, step["run"], machine / step["working-directory"], env).returncode == 2


def test_the_gitlab_pipeline_joins_its_shards_into_one_verdict(suite, tmp_path):
    _, shard, join = read(suite.folder.parents[1] / ".gitlab-ci.yml").values()
    assert shard["allow_failure"] and shard["artifacts"]["when"] == join["when"] == "always"
    joining = checkout(suite, tmp_path / "join")
    script = "\n".join(line for line in shard["script"] if "playwright" not in line)
    for number in range(1, shard["parallel"] + 1):
        machine = checkout(suite, tmp_path / f"machine-{number}")
        git(machine, "update-ref", "-d", "refs/remotes/origin/main")
        env = {"CI_PROJECT_DIR": str(machine), "CI_NODE_INDEX": str(number), "CI_NODE_TOTAL": str(shard["parallel"])}
        bash(suite, script, machine, env | {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"})
        bash(suite, "\n".join(shard["after_script"]), machine, env)
        git(machine, "rev-parse", "--verify", "origin/main")
        for path in shard["artifacts"]["paths"]:
            shutil.copytree(machine / path, joining / path, dirs_exist_ok=True)

    assert bash(suite, "\n".join(join["script"]), joining, {"CI_PROJECT_DIR": str(joining)}).returncode == 1
    assert verdicts(joining / join["artifacts"]["reports"]["junit"]) == {"home": "passed", "price": "failed"}


def test_the_action_runs_a_shard_and_a_join_and_takes_its_inputs_as_text(suite, tmp_path):
    action = read(ROOT / "action.yml")
    assert not [step for step in action["runs"]["steps"] if "${{" in step.get("run", "")]
    step, output = named(action["runs"], "Run QAgent"), tmp_path / "output"

    def run(machine, **given):
        inputs = {name: one["default"] for name, one in action["inputs"].items()} | given
        env = {name: inputs[re.fullmatch(r"\${{ inputs\.(.+) }}", value)[1]] for name, value in step["env"].items()}
        folder = checkout(suite, tmp_path / machine) / "apps/my shop"
        return bash(suite, step["run"], folder, env | {"GITHUB_OUTPUT": str(output)}).returncode

    assert run("the $(shards)", shard="1/1", arguments="--flow\nhome\n") == 0
    assert run("join", join=str(tmp_path / "the $(shards)")) == 0
    assert run("unknown", arguments="--flow\nno such flow") == 2
    assert output.read_text().split() == ["exit-code=0", "exit-code=0", "exit-code=2"]


@pytest.mark.no_browser
@pytest.mark.parametrize("jobs_own", ["", "/the/app/lib"])
def test_the_actions_python_finds_its_library_and_the_app_does_not(project, tmp_path, jobs_own):
    """The stand-in starts only as a Python does that lies elsewhere than where it was built."""
    home, temp, made = tmp_path / "tool cache", tmp_path / "the $temp", tmp_path / "made"
    loader = f"""case ":$LD_LIBRARY_PATH:" in *":{home}/lib:"*) ;; *) echo "no libpython"; exit 127 ;; esac\n"""
    home.mkdir()
    on_path(home / "bin", python=loader + f'mkdir -p "$3" && cp -r "{made}" "$3/bin"')
    on_path(made, python=loader + f'exec "{sys.executable}" "$@"', pip=loader)
    (made / "playwright").write_text("import sys; print('Version', *sys.argv[2:], '1.2')")
    child = 'echo "$0 [$LD_LIBRARY_PATH]"; exit 3'
    (made / "qagent").write_text(f"import os, sys; os.execvp('sh', ['sh', '-c', {child!r}, sys.argv[1]])")
    env = {"RUNNER_TEMP": str(temp), "LD_LIBRARY_PATH": jobs_own, "QAGENT_INPUT_PYTHON": str(home / "bin/python")}
    env |= {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_PATH")} | {
        "QAGENT_INPUT_BROWSER": "webkit"
    }
    action = read(ROOT / "action.yml")["runs"]

    assert bash(project, named(action, "Install QAgent")["run"], tmp_path, env).returncode == 0

    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "playwright=1.2\n"
    assert "--with-deps webkit" in bash(project, named(action, "Install the browser")["run"], tmp_path, env).stdout
    later = bash(project, 'PATH="$(cat "$GITHUB_PATH"):$PATH"; qagent "a b"', tmp_path, env)
    assert (later.returncode, later.stdout) == (3, f"a b [{jobs_own}]\n")


@pytest.mark.no_browser
@pytest.mark.parametrize("file", ["action.yml", "templates/ci/github.yml.j2", "docs/ci.md"])
def test_every_action_runs_on_node_24(file):
    first = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
    used = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", (ROOT / file).read_text())
    assert used and [(name, major) for name, major in used if int(major) < first[name]] == []


def test_the_hook_fails_once_a_script_is_stale(suite, tmp_path):
    (hook,) = read(ROOT / ".pre-commit-hooks.yaml")
    folder = checkout(suite, tmp_path / "clone") / "apps/my shop"
    assert bash(suite, hook["entry"], folder, {}).returncode == 0
    (folder / "qagent.json").write_text((folder / "qagent.json").read_text().replace("Five", "Six"))
    assert bash(suite, hook["entry"], folder, {}).returncode == 1


def test_the_workflow_maps_what_the_config_names(project):
    project.write([flow("find", fill("Search", "${TERM_TO_FIND} ${GITHUB_SHA} {{unique}}"))], **SETTINGS)
    before = project.config_path.read_text()

    result = project.run("init", "--ci", "github")

    shard, join = read(project.folder / WORKFLOW)["jobs"].values()
    mapped = named(join, "Join the shards")["env"]
    variables = ("QAGENT_APP_URL", "TERM_TO_FIND", "ADMIN_NAME", "RETRIES")
    assert mapped == {name: f"${{{{ vars.{name} || secrets.{name} }}}}" for name in variables} | {
        "ADMIN_PIN": "${{ secrets.ADMIN_PIN }}",
        "slack-hook": "${{ secrets.SLACK_HOOK }}",
        "OPENAI_API_KEY": "${{ secrets.OPENAI_API_KEY }}",
    }
    assert mapped.items() < named(shard, "Run the flows")["env"].items()
    assert "secrets in CI: ADMIN_PIN, SLACK_HOOK" in result.output
    assert "report github" not in named(join, "Join the shards")["run"]
    assert named(shard, "Install the browser")["run"].split()[-1] == "firefox"
    assert project.config_path.read_text() == before


def test_no_file_is_overwritten(project):
    theirs = project.folder / ".gitlab-ci.yml"
    theirs.write_text("build: {script: make}\n")
    assert "- local: .gitlab/qagent.yml" in project.run("init", "--ci", "gitlab").output
    ours = project.folder / ".gitlab/qagent.yml"
    assert "qagent-shard" in read(ours)
    assert project.run("init", "localhost:1", "--ci", "github").exit_code == 2
    ours.write_text("edited")
    project.config_path.unlink()

    assert project.run("init", "--ci", "gitlab").exit_code == 2

    assert (theirs.read_text(), ours.read_text()) == ("build: {script: make}\n", "edited")
    assert not project.config_path.exists() and not (project.folder / WORKFLOW).exists()


def installed_from(folder, url):
    metadata = folder / "qagent_flows-1.0.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: qagent-flows\nVersion: 1.0.0\n")
    (metadata / "direct_url.json").write_text(json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}}))
    return {"PYTHONPATH": str(folder)}


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://t0ken@git.example.com:8443/qa.git", "git+https://git.example.com:8443/qa.git@abc"),
        ("ssh://git:t0ken@git.example.com/qa.git", "git+ssh://git@git.example.com/qa.git@abc"),
        ("file:///home/ada/qa", None),
    ],
)
def test_the_source_is_where_this_qagent_came_from(project, tmp_path_factory, url, source):
    result = project.run("init", "--ci", "gitlab", env=installed_from(tmp_path_factory.mktemp("site"), url))

    assert read(project.folder / ".gitlab-ci.yml")[".qagent"]["variables"].get("QAGENT_SOURCE") == source
    assert (source or "Set the CI variable QAGENT_SOURCE") in result.output


@pytest.mark.parametrize(("source", "said"), [("", "Set this CI variable"), ("qagent", "No such file")])
def test_the_pipeline_installs_no_bare_name(suite, tmp_path, source, said):
    (script,) = read(suite.folder.parents[1] / ".gitlab-ci.yml")[".qagent-apps-my-shop"]["before_script"]
    env = on_path(tmp_path / "bin", python="echo went on; exit 1") | {"QAGENT_SOURCE": source, "LC_ALL": "C"}

    done = bash(suite, script, tmp_path, env)

    assert done.returncode and said in done.stdout and "went on" not in done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_actionlint_accepts_the_workflow_and_the_manuals_use_of_the_action(project, tmp_path_factory):
    git(project.folder, "init")
    project.write([], **SETTINGS)
    inner = Project(project.folder / "my shop", project.url)
    inner.folder.mkdir()
    inner.env = installed_from(tmp_path_factory.mktemp("site"), "https://git.example.com/qa.git")
    assert [one.run("init", "--ci", "github").exit_code for one in (project, inner)] == [0, 0]
    (project.folder / "vendor/qagent").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", project.folder / "vendor/qagent")
    example = re.search(r"```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    (project.folder / ".github/workflows/action.yml").write_text(example)

    done = project.execute(["actionlint"], project.folder)

    assert (done.returncode, done.stdout) == (0, "")
