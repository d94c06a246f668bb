"""`qagent merge` in real repositories, followed by the git merge that it prepares."""

import pytest
from support import flow

from qagent.config.load import load_config
from qagent.core.moves import Navigate
from qagent.core.script import ScriptStep
from qagent.core.touched import TOUCHED_FORMAT, Touched
from qagent.script.store import Store, script_digest

HOME = flow("home", "open home")


def found(name, *steps, **keys):
    return flow(name, *steps, branch="feature", scope="feature", **keys)


def git(project, *arguments):
    done = project.execute(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments], project.folder)
    assert done.returncode == 0, done.stdout
    return done.stdout


def commit(project, flows=None, **settings):
    if flows:
        project.write(flows, **settings)
        # A script goes to the last word of its step, so other words can compile to the same moves.
        steps = {one["name"]: one["steps"][0] for one in flows}
        project.store({name: [ScriptStep(text, (Navigate("/" + text.split()[-1]),))] for name, text in steps.items()})
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Change", "--allow-empty")


def branch(project, ours, theirs=(), base=(HOME,), **settings):
    git(project, "init", "-qb", "main")
    commit(project, list(base))
    git(project, "branch", "feature")
    commit(project, [*base, *theirs])
    git(project, "switch", "-q", "feature")
    commit(project, [*base, *ours], **settings)


def merged(project, *options):
    """Each flow on the target after the git merge, with its parent and the state of its script."""
    load_config(project.config_path)
    commit(project)
    git(project, "switch", "-q", "main")
    git(project, "merge", "--no-edit", *options, "feature")
    store = Store(load_config(project.config_path))
    assert not store.orphans()
    assert not any(one.branch for one in store.config.flows)
    return {one.name: (one.depends_on, store.standing(one).state) for one in store.config.flows}


def stored(project, name):
    store = Store(load_config(project.config_path))
    one = store.chains.by_name[name]
    return store, one, store.standing(one).script


ROOT = (None, "current")


def test_yes_drops_duplicates_and_git_merges_the_rest_cleanly(project):
    ours = [found("cart", "open basket"), found("start", "visit home"), found("pay", "open pay", depends_on="start")]
    branch(project, [*ours, found("new", "open new")], [flow("cart", "open cart")])
    (project.scripts / "start.touched.json").write_text("{}")
    result = project.run("merge", "--yes")
    assert result.exit_code == 0
    assert "uncommitted" in result.output and "same compiled actions" in result.output
    assert merged(project) == {"home": ROOT, "cart": ROOT, "new": ROOT, "pay": ("home", "current")}
    assert "basket" not in project.config_path.read_text() and "feature" not in project.config_path.read_text()
    assert "start.touched.json" not in project.script_files()


def test_a_child_follows_a_parent_that_only_the_target_has(project):
    branch(
        project, [found("bag", "open cart"), found("pay", "open pay", depends_on="bag")], [flow("cart", "open cart")]
    )
    assert "qagent compile for: pay" in project.run("merge", "main", "--yes").output
    assert merged(project) == {"home": ROOT, "cart": ROOT, "pay": ("cart", "missing")}


def test_keep_both_renames_and_drop_takes_the_children(project):
    ours = [found("cart", "open bag"), found("old", "open old"), found("older", "open older", depends_on="old")]
    branch(project, [*ours, flow("pay", "open pay", depends_on="cart")], [flow("cart", "open cart")])
    store, cart, script = stored(project, "cart")
    store.save_touched(cart, Touched(TOUCHED_FORMAT, script_digest(script), routes=("/bag",)))
    assert project.run_at_terminal("merge", typed="keep both\nkeep\ndrop\nyes\n").exit_code == 0
    assert merged(project) == {"home": ROOT, "cart": ROOT, "cart-2": ROOT, "pay": ("cart-2", "current")}
    store, cart, script = stored(project, "cart-2")
    assert store.touched(cart, script).routes == ("/bag",)


def test_a_replacement_takes_over_the_children(project):
    branch(project, [found("start", "visit home")], base=[HOME, flow("pay", "open pay", depends_on="home")])
    assert project.run_at_terminal("merge", typed="replace\n\n\n").exit_code == 0
    assert merged(project) == {"start": ROOT, "pay": ("start", "current")}


def test_replacing_a_newer_flow_of_the_target_names_the_conflict(project):
    branch(project, [found("cart", "open bag")], [flow("cart", "open cart"), flow("more", "open more")])
    assert "Keep this branch's side" in project.run_at_terminal("merge", typed="replace\n\n\n").output
    assert merged(project, "-Xtheirs") == {"home": ROOT, "cart": ROOT, "more": ROOT}
    assert "open bag" in project.config_path.read_text()


@pytest.mark.parametrize(("options", "exit_code"), [(["--dry-run"], 0), ([], 2)])
def test_a_plan_alone_changes_nothing(project, options, exit_code):
    dated = [flow(name, f"open {name}", discovered_at=f"{year}-01-01") for name, year in (("new", 2999), ("old", 2001))]
    branch(project, dated, trigger="manual")
    result = project.run("merge", *options)
    assert result.exit_code == exit_code
    assert 'keep "new"' in result.output and '"old"' not in result.output and 'outside "flows"' in result.output
    assert not git(project, "status", "--porcelain")


def test_places_that_cannot_merge_say_why(project, tmp_path_factory):
    def refusal(*arguments):
        result = project.run("merge", "--yes", *arguments)
        assert result.exit_code == 2
        return result.output

    project.write([HOME])
    assert "not in a git repository" in refusal()
    branch(project, [found("new", "open new")])
    assert "target branch itself" in refusal("feature")
    clone = tmp_path_factory.mktemp("clone")
    git(project, "clone", "-q", "--depth=1", "--no-single-branch", project.folder.as_uri(), str(clone))
    assert "--unshallow" in refusal("main", "--config", str(clone))


@pytest.mark.no_browser
def test_other_formats_examples_and_the_matrix_go_through_a_merge(project):
    yaml = "flows:\n- name: old\n  examples: rows.csv\n  steps: ['open {{page}}', evaluate a.js]\n"
    new = "- name: new\n  branch: feature\n  steps: [open new]\n"
    for name, text in {"a.yaml": yaml, "rows.csv": "page\nshop\n", "a.js": "() => 1"}.items():
        (project.folder / name).write_text(text)
    settings = {"include": ["a.yaml"], "matrix": [{"name": "dark", "browser": {"color_scheme": "dark"}}]}
    git(project, "init", "-qb", "main")
    commit(project, [HOME], **settings)
    git(project, "branch", "feature")
    commit(project, [HOME, flow("cart", "open cart")], **settings)
    git(project, "switch", "-q", "feature")
    (project.folder / "a.yaml").write_text(yaml + new)
    rows = found("rows", "open {{page}}", examples="rows.csv")
    project.write([HOME, found("cart", "open bag"), found("start", "open home"), rows], **settings)
    commit(project)

    result = project.run_at_terminal("merge", typed="keep both\nkeep\nskip\nyes\n")

    assert result.exit_code == 0, result
    assert "a.yaml:6: remove branch" in result.output and 'flow "rows" has a row for each example' in result.output
    assert (project.folder / "a.yaml").read_text() == yaml + new
    names = {one.name for one in load_config(project.config_path).flows}
    assert {"cart-2", "cart-2 [dark]", "rows [shop]"} <= names and "start [dark]" not in names
