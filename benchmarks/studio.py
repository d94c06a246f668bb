"""How soon the studio answers a typed step on the demo shop, and whether a flow recorded on each corpus app compiles.

python benchmarks/studio.py [typing] [APP...] [--shots FOLDER]
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from served import PASSWORD, clean_environment, served

from qagent.demo.shop import Shop

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.studio import Writer, eyes, studio

TYPED = (
    'click the "Add to cart" button in the row for "Teapot"',
    '"Added Teapot" is shown',
    'type "kettle" into Search',
    "press Enter",
    '"Copper Kettle" is shown',
    'verify "Teapot" is not shown',
    "click the Cart link",
    'the URL is "/cart"',
    '"Teapot" is listed',
    'go to "/"',
)


def take_an_offer(writer: Writer) -> None:
    """The first, as a writer in a hurry would."""
    writer.choose(writer.page.locator("#offers button").first.inner_text())


def make_unique(writer: Writer, text: str) -> None:
    step = writer.page.locator("#steps li", has_text=f'type "{text}"')
    step.hover()
    with writer.doing("unique"):
        step.get_by_role("button", name="unique").click()


def log_in(writer: Writer) -> None:
    writer.click("#id_username")
    writer.page.keyboard.type("admin", delay=30)
    writer.page.keyboard.press("Tab")
    writer.page.keyboard.type(f"{PASSWORD}\n", delay=30)


def todomvc(writer: Writer) -> None:
    writer.click("#new-todo")
    writer.page.keyboard.type("Buy milk\n", delay=30)
    take_an_offer(writer)
    writer.click("#new-todo")
    writer.page.keyboard.type("Walk the dog\n", delay=30)
    writer.click("li:has-text('Walk the dog') .toggle")
    take_an_offer(writer)
    writer.point("li:has-text('Buy milk') label")
    writer.click("li:has-text('Buy milk') .destroy")
    take_an_offer(writer)


def django_admin(writer: Writer) -> None:
    log_in(writer)
    writer.click("tr.model-group .addlink")
    writer.click("#id_name")
    writer.page.keyboard.type("Pilots", delay=30)
    writer.click("[name=_save]")
    take_an_offer(writer)
    make_unique(writer, "Pilots")


def verdaccio(writer: Writer) -> None:
    writer.click("role=combobox")
    writer.page.keyboard.type("tide", delay=30)
    writer.click("role=option >> text=tide-chart")
    take_an_offer(writer)
    writer.click("role=tab[name=/Dependencies/i]")
    take_an_offer(writer)


def wagtail(writer: Writer) -> None:
    log_in(writer)
    writer.click("role=link[name='Snippets']")
    writer.click("role=link[name='Authors']")
    writer.click("role=link[name='Add author']")
    writer.click("#id_name")
    writer.page.keyboard.type("Ada Quill", delay=30)
    writer.click("role=button[name='Save']")
    take_an_offer(writer)
    make_unique(writer, "Ada Quill")


RECORDINGS: dict[str, Callable[[Writer], None]] = {
    "todomvc": todomvc,
    "django-admin": django_admin,
    "verdaccio": verdaccio,
    "wagtail": wagtail,
}


def record(app: str, shots: Path | None) -> bool:
    with served(app) as running:
        config, (port, browser) = running.folder / "qagent.json", eyes()
        config.write_text(json.dumps(json.loads(config.read_bytes()) | {"browser": browser}, indent=2))
        with studio(running.folder, port, running.env) as writer:
            writer.create("recorded")
            writer.record()
            RECORDINGS[app](writer)
            if shots:
                writer.page.screenshot(path=shots / f"{app}.png")
            steps, said = writer.steps, writer.save()
    print("\n  ".join([f"{app}: {said}", *steps]), flush=True)
    return said.startswith("Saved and compiled") and "css=" not in "".join(steps)


def time_typing() -> None:
    """From the key press to the verdict on the studio's page. The first round warms up."""
    seconds = []
    with Shop() as shop, tempfile.TemporaryDirectory() as folder:
        port, browser = eyes()
        config = {"app": {"name": "Demo shop", "url": shop.url}, "browser": browser, "flows": []}
        Path(folder, "qagent.json").write_text(json.dumps(config))
        with studio(folder, port, clean_environment()) as writer:
            for round_number in range(4):
                writer.create(f"round {round_number}")
                for step in TYPED:
                    writer.page.get_by_label("Next step").fill(step)
                    writer.page.wait_for_timeout(700)
                    began = time.perf_counter()
                    with writer.doing("type"):
                        writer.page.keyboard.press("Enter")
                    seconds.append(time.perf_counter() - began)
                    writer.shows("Passed", "#verdict")
    steady = sorted(seconds[len(TYPED) :])
    print(
        f"typed steps: median {statistics.median(steady):.2f} s, slowest {steady[-1]:.2f} s of {len(steady)};", end=" "
    )
    print(f"the very first took {seconds[0]:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["typing", *RECORDINGS])
    parser.add_argument("--shots", type=Path, help="keep a screenshot of each recording here")
    given = parser.parse_args()
    if "typing" in given.parts:
        time_typing()
    compiled = [record(app, given.shots) for app in given.parts if app != "typing"]
    sys.exit(not all(compiled))
