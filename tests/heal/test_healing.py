"""Healing changes how an element is found, never what is expected."""

import json

import pytest
from support import click, fill, flow, go, shown, verify
from support.model_api import ModelApi, call

DOES = """<script>
addEventListener('click', ({ target }) => target.matches('button, a') && (out.textContent = 'Done'));
</script><h1>Desk</h1><p id="out"></p>"""
ROWS = "<table><tr><td>Ada<td>{}<tr><td>Bob<td>{}</table>"
REMOVE = "<button>Remove</button>"
ARRIVES = "fetch('/slow').then(() => (main.innerHTML = `<button id=save>Save</button>`))"
LIST = '<ul id="{}"><li>{}</ul><ul class="tags"><li>Tea<li>Green</ul>'

# The page at compile time, the page after the change, and the steps.
SURVIVES = {
    "relabelled": (
        '<button name="keep">Save</button> <button>Help</button>',
        '<button name="keep">Submit</button> <button>Help</button>',
        click("Save"),
    ),
    "relabelled too": (
        '<button name="keep">Save</button> <button>Help</button>',
        '<button name="keep">Submit</button> <button>Help</button>',
        click("the Save button"),
    ),
    "another tag": (
        '<a href="#new">Add group</a>',
        "<form onsubmit='return false'><div><button>Add group</button></div></form>",
        click("Add group"),
    ),
    "Create for a form's Save": (
        "<form onsubmit='return false'><input aria-label=Name><button>Save</button></form>",
        "<form onsubmit='return false'><input aria-label=Name><footer><button>Create</button></footer></form>",
        click("Save"),
    ),
    "in its row": (
        ROWS.format(REMOVE, REMOVE),
        ROWS.format(*["<button>Delete</button>"] * 2),
        click("Remove in the row for Bob"),
    ),
}
FAILS = {
    "a removed button beside a similar one": (
        "<button>Save</button> <button>Save and continue</button>",
        "<button>Save</button>",
        click("Save and continue"),
    ),
    "the same button in the next row": (
        ROWS.format(REMOVE, REMOVE),
        ROWS.format("", REMOVE),
        click("Remove in the row for Ada"),
    ),
    "the next row in the place of its own": (
        ROWS.format(REMOVE, REMOVE),
        ROWS.format(REMOVE, REMOVE).replace("Ada", "Cleo"),
        click("Remove in the row for Ada"),
    ),
    "Disable for Enable": (
        '<button id="switch">Enable</button>',
        '<button id="switch">Disable</button>',
        click("Enable"),
    ),
    "Clear search for Search": ("<button>Search</button>", "<button>Clear search</button>", click("Search")),
    "Log out for Log in": ('<a id="door" href="#">Log in</a>', '<a id="door" href="#">Log out</a>', click("Log in")),
}
OTHERS = {
    "loading": (
        "<main id=main><button id=save>Save</button></main>",
        f"<main id=main><button>Save draft</button></main><script>{ARRIVES}</script>",
        [click("Save"), shown("Done")],
    ),
    "absence": (LIST.format("todo", "Rope"), LIST.format("tasks", "Rope"), [verify("Oar is not in the todo list")]),
    "absence from a lost list": (
        LIST.format("todo", "Rope"),
        LIST.format("tasks", "Oar"),
        [verify("Oar is not in the todo list")],
    ),
    "container": (LIST.format("todo", "Rope"), LIST.format("tasks", "Rope"), [verify("Rope is in the todo list")]),
    "container with another value": (
        LIST.format("todo", "Rope"),
        LIST.format("tasks", "Oar"),
        [verify("Rope is in the todo list")],
    ),
    "heal that does not stand": (
        '<input id="a" aria-label="Name">',
        '<input id="a" aria-label="Your name" oninput="out.textContent = \'Refused\'">',
        [fill("Name", "x"), verify('"Refused" is not shown')],
    ),
}
CASES = {name: (old, new, [step, shown("Done")]) for name, (old, new, step) in (SURVIVES | FAILS).items()} | OTHERS


@pytest.fixture(scope="module")
def healed(module_project, module_server):
    project, server = module_project, module_server
    server.page("/slow", "", delay=2)
    flows = [flow(name, go(f"/{number}"), *case[2]) for number, (name, case) in enumerate(CASES.items())]
    project.write(flows, checks={"screenshotOnFail": False})
    for side in (0, 1):
        for number, case in enumerate(CASES.values()):
            server.page(f"/{number}", DOES + case[side])
        if not side:
            compiled = project.run("compile")
            assert compiled.exit_code == 0, compiled
    project.write(flows, checks={"screenshotOnFail": False}, timeouts={"step": 4}, execution={"concurrency": 5})
    scripts = project.script_files()
    result = project.run("test", "--heal")
    assert project.script_files() == scripts
    return result


def heals(result, name):
    return [heal for step in result.flow(name)["steps"] for heal in step["heals"]]


@pytest.mark.parametrize("name", [*SURVIVES, "container"])
def test_a_redesign_is_survived_and_reported(healed, name):
    assert healed.statuses[name] == "passed", healed.flow(name)
    [heal] = heals(healed, name)
    assert heal["old"] != heal["new"]
    assert "same" in heal["why"]


@pytest.mark.parametrize("name", [*FAILS, "absence from a lost list"])
def test_a_missing_control_is_not_replaced_by_another(healed, name):
    assert (healed.statuses[name], heals(healed, name)) == ("failed", [])


@pytest.mark.parametrize("name", ["loading", "absence"])
def test_nothing_is_healed_on_a_loading_page_or_for_an_absence(healed, name):
    assert (healed.statuses[name], heals(healed, name)) == ("passed", [])


@pytest.mark.parametrize("name", ["container with another value", "heal that does not stand"])
def test_a_heal_does_not_change_what_is_expected(healed, name):
    assert (healed.statuses[name], len(heals(healed, name))) == ("failed", 1)


def test_one_relabelled_button_is_one_proposal_which_updates_scripts_and_steps(healed, module_project):
    project, names = module_project, ("--flow", "relabelled", "--flow", "relabelled too")
    proposals = json.loads((project.folder / "qagent-proposed.json").read_bytes())["proposals"]
    assert {one["type"] for one in proposals} == {"update-script"}
    assert [one["reason"] for one in proposals if "Submit" in one["reason"]] == [
        "Save is now Submit, in: relabelled, relabelled too"
    ]
    assert not any("does not stand" in one["reason"] for one in proposals)

    unhealed = project.run("test", *names)
    assert (unhealed.exit_code, heals(unhealed, "relabelled")[0]["used"]) == (1, False)

    assert project.run("test", "--apply-proposals").exit_code == 0
    steps = [one["steps"][1] for one in json.loads(project.config_path.read_bytes())["flows"][:2]]
    assert steps == [click("Submit"), click("the Submit button")]
    assert project.run("compile", "--check").exit_code == 0
    assert project.run("test", "--strict", *names, "--flow", "container").exit_code == 0


def test_a_model_is_asked_only_about_a_close_call(project, server):
    server.page("/", DOES + "<div><button>Save draft</button></div>")
    project.write([flow("save", click("Save draft"), shown("Done"))])
    assert project.run("compile").exit_code == 0
    server.page("/", DOES + "<div><button>Save draft now</button><button>Save draft here</button></div>")

    def choose(asked):
        return call("choose", ref=int(asked.text.partition("Candidates: ")[2].split()[0]))

    with ModelApi(choose) as api:
        project.write([flow("save", click("Save draft"), shown("Done"))], model=api.settings(), healing=True)
        result = project.run("test")
    assert (result.exit_code, len(api.asked)) == (0, 1), result


def test_compile_warns_of_checks_that_held_before_the_actions(project, server):
    server.page("/", DOES + "<button>Save</button>")
    project.write([flow("idle", click("Save"), shown("Desk")), flow("sound", click("Save"), shown("Done"))])
    warnings = [line for line in project.run("compile").output.splitlines() if "true before its actions" in line]
    assert [line.split(":")[1].strip() for line in warnings] == ["idle"]
