"""Who may write a baseline, and what a picture that differs leaves behind."""

import json
import struct
import sys

from support import fill, flow, go, shown, verify

PASSWORD = "tide-Pool-77"
YARD = """<h1>Yard</h1><div style="width:200px;height:100px;background:{colour}"></div>
<section><h2>Tide</h2><p>{tide}</p></section><label>Code <input></label>"""
SMALL = {"viewport": {"width": 400, "height": 400}}


def draw(server, path, colour="navy", tide="Low"):
    server.page(path, YARD.format(colour=colour, tide=tide))


def baselines(project):
    return {path: path.read_bytes() for path in project.scripts.rglob("*.png")}


def test_only_compile_writes_a_baseline_and_only_force_or_a_person_replaces_it(project, server):
    draw(server, "/")
    looks = flow("looks", verify('the page looks like "yard"'))
    project.write([looks, flow("false", verify('the page looks like "never"'), shown("Dock"))], browser=SMALL)
    result = project.run("test", "--flow", "looks")
    assert (result.exit_code, result.statuses) == (2, {"looks": "error"})
    assert "there is no baseline" in result.output
    assert not baselines(project)

    assert project.run("compile").exit_code == 1
    [(path, navy)] = baselines(project).items()
    assert path.name.endswith(f"yard.chromium-{sys.platform}.png")

    project.write([looks], browser=SMALL)
    draw(server, "/", "gold")
    assert project.run("compile", "looks").exit_code == 1
    result = project.run("test")
    assert (result.exit_code, path.read_bytes()) == (1, navy)
    step = result.problem("looks")
    assert "20000 pixels differ" in step["seen"]
    pictures = {kind: (project.folder / file).read_bytes() for kind, file in step["pictures"].items()}
    assert pictures["expected"] == pictures["baseline"] == navy
    assert len({navy, pictures["seen"], pictures["difference"]}) == 3
    assert {struct.unpack(">II", picture[16:24]) for picture in pictures.values()} == {(400, 400)}

    [proposal] = json.loads((project.folder / "qagent-proposed.json").read_bytes())["proposals"]
    assert proposal["type"] == "update-baseline"
    assert project.run("test", "--apply-proposals").exit_code == 0
    assert path.read_bytes() == pictures["seen"]

    draw(server, "/")
    assert project.run("compile", "--force").exit_code == 0
    assert path.read_bytes() == navy

    foreign = path.rename(path.with_name(path.name.replace(sys.platform, "other")))
    draw(server, "/", "gold")
    assert project.run("compile").exit_code == 0
    assert (path.read_bytes(), foreign.read_bytes()) == (pictures["seen"], navy)


def test_masks_parts_and_tolerance_hold_in_replay_and_in_the_spec(project, server):
    sentences = {
        "whole": ("/tide", 'the page looks like "a"'),
        "masked": ("/tide", 'the page looks like "a" except for the Tide section'),
        "beside-the-mask": ("/colour", 'the page looks like "a" except for the Tide section'),
        "within": ("/tide", 'the page looks like "a" within 2%'),
        "beyond": ("/colour", 'the page looks like "a" within 2%'),
        "part": ("/colour", 'the Tide section looks like "a"'),
    }
    flows = [flow(name, go(path), verify(sentence)) for name, (path, sentence) in sentences.items()]
    flows += [flow("secret", go("/"), fill("Code", "secret:YARD_PASSWORD"), verify('the page looks like "a"'))]
    project.write(flows, browser=SMALL)
    project.env["YARD_PASSWORD"] = PASSWORD
    for path in ("/", "/tide", "/colour"):
        draw(server, path)
    assert project.run("compile").exit_code == 0
    before = baselines(project)
    assert len(before) == len(flows)

    draw(server, "/tide", tide="High")
    draw(server, "/colour", "gold")
    project.env["YARD_PASSWORD"] = "another-Pool-88"
    expected = {one["name"]: "passed" for one in flows} | dict.fromkeys(
        ("whole", "beside-the-mask", "beyond"), "failed"
    )
    assert project.run("test").statuses == expected
    assert project.run_specs().statuses == expected
    assert baselines(project) == before
