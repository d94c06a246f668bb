"""On saved pages of real apps, each control, record and region has a locator that lasts."""

import gzip
import random
import re

import msgspec
import pytest
from support import ROOT
from support.live_steps import Walker
from support.snapshots import APP_PAGES, OFFLINE

from qagent.browser.candidates import Wording
from qagent.browser.locate import Locating, Unlocatable
from qagent.browser.observe import observe
from qagent.browser.perform import locator_for
from qagent.core.locators import Part
from qagent.core.moves import Pick
from qagent.script.lower import lower_locator

PAGES = APP_PAGES | {path.name.split(".")[0]: path for path in sorted(ROOT.glob("tests/support/real_pages/*.html.gz"))}
SAMPLE = {"control": 8, "record": 3, "region": 2}
SMALL_PAGES = {
    "first-of-another-class": """<ul><li class=on>Any<li>Oak<li>Ash<li>Elm<li>Yew</ul>
        <ul><li class=on>Both</ul><ul><li>Felled</ul>""",
    "twins": "<ul><li><b>Pruned</b> <a href=/1>Oak</a><li><b>Pruned</b> <a href=/2>Oak</a><li><b>Pruned</b> Ash</ul>",
    "dash": "<ul><li><a href=/oak>Oak</a><li><a href=/ash>Ash</a><li><a href=/none>-</a></ul>",
    "two-lines": "<ul><li>Gate<br>north<li>Gate<br>south<li>Gate<br>west</ul>",
    "header-above-field": """<table><tr><th>Tree<th align=left>Girth
        <tr height=120><td width=400>Oak<td valign=top><input><tr height=120><td>Ash<td valign=top><input></table>""",
}
LIST_ABOVE_TABLE = """<ul><li>Felled<li>Pruned<li>Standing</ul>
    <table><tr><th>Tree<th>State<tr><td>Oak<td>Pruned<tr><td>Ash<td>Standing</table>"""
UNSTEADY = {
    "a class or an XPath": r"^css (?!#?[\w\\:-]+(\[(name|value|type)=[^=]+\])*$)",
    "an icon's glyph": r"[\ue000-\uf8ff\U000f0000-\U0010ffff]|^\w+ [^\w-]+$",
    "a count": r"[(\[]\d+[)\]]|(?<![\w.#-])\d+ [a-z]+s\b",
    "a time": r"\d:\d\d|\d{4}[-/]\d\d[-/]\d\d|\d/\d+/\d|\d, \d{4}|\bago\b",
}

# A saved page has no scripts, so each load gives an element the same number.
NUMBER = """() => {
  const all = (root) => [...(root?.querySelectorAll('*') ?? [])].flatMap((one) => [one, ...all(one.shadowRoot)]);
  (window.numbered = all(document)).forEach((one, at) => (one.number = at));
}"""
NUMBERS_BY_PLACE = "Object.fromEntries(__qagent.placesOf(numbered).map((place, at) => [place, at]))"
# A text that no other record has becomes another text. What the records share, such as "Edit", stays.
ADD_ROWS = """lists => {
  const textsIn = (root) => {
    const [walk, found] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
    while (walk.nextNode()) found.push(walk.currentNode);
    return found;
  };
  const other = (text) => text.replace(/\\p{L}+/gu, (word) => `Zq${word.slice(1)}`).replace(/\\d+/g, '9$&');
  for (const [copied, ...all] of lists.map((list) => list.map((at) => numbered[at]))) {
    const rest = all.filter((one) => one !== copied && !copied.contains(one) && !one.contains(copied));
    const shared = new Set(rest.flatMap(textsIn).map((text) => text.data.trim()));
    const copy = copied.cloneNode(true);
    for (const text of textsIn(copy)) {
      const stays = rest.length ? shared.has(text.data.trim()) : text.parentElement.closest('button');
      if (!stays) text.data = other(text.data);
    }
    // The copy of a record that has a twin must still read differently.
    const first = textsIn(copy).find((text) => /\\p{L}/u.test(text.data));
    if (first && copy.textContent === copied.textContent) first.data = other(first.data);
    for (const one of [copy, ...copy.querySelectorAll('*')]) {
      for (const name of ['id', 'for', 'name', 'value', 'href', 'title', 'alt', 'aria-label', 'aria-labelledby']) {
        const value = one.getAttribute(name);
        const has = (row) => [row, ...row.querySelectorAll(`[${name}]`)].some((it) => it.getAttribute(name) === value);
        if (value && !rest.some(has)) one.setAttribute(name, other(value));
      }
    }
    all[0].before(copy);
    if (getComputedStyle(copy).position !== 'absolute') continue;
    const [from, to] = [copy, all[0]].map((one) => one.getBoundingClientRect());
    copy.style.translate = `0 ${to.top - from.top}px`;
    for (const one of all) one.style.translate = `0 ${from.height}px`;
    const { style, offsetHeight } = copy.parentElement;
    style.height = style.maxHeight = `${offsetHeight + from.height}px`;
  }
}"""


@pytest.fixture(scope="module")
def walker(module_server, module_project):
    for name, path in PAGES.items():
        module_server.page(f"/{name}", gzip.decompress(path.read_bytes()).decode(), headers=OFFLINE)
    for name, html in SMALL_PAGES.items():
        module_server.page(f"/{name}", html)
    module_server.page("/list-above-table", LIST_ABOVE_TABLE)
    with Walker(module_project) as walker:
        walker.walk("/")
        yield walker


def things_in(snapshot):
    in_frames = {node for frame in snapshot.nodes if frame.tag == "iframe" for node in frame.descendants()}
    kinds = {
        "control": snapshot.flagged("clickable"),
        "record": snapshot.records,
        "region": [one.parts[0] for one in snapshot.regions],
    }
    return {kind: [one for one in things if one not in in_frames] for kind, things in kinds.items()}


def grows(snapshot, collection):
    """A list of one or two inside a record is that record's layout."""
    fewest = 3 if snapshot.record_around(collection.container) else 1
    return not collection.aside and len(collection.records) >= fewest


def written(locator):
    return msgspec.json.encode(locator).decode()


def unsteady_in(locator):
    texts = [f"{part.by} {text}" for part in locator for text in (part.value, part.name, part.column) if text]
    return [what for what, pattern in UNSTEADY.items() if any(re.search(pattern, text) for text in texts)]


async def faults_of(session, name, sample):
    chance, faults, located = random.Random(name), [], {}

    async def load():
        await session.goto(f"/{name}")
        await session.page.evaluate(NUMBER)

    async def find_all(when):
        for node, locator in list(located.items()):
            found = await locator_for(session, lower_locator(locator)).evaluate_all(
                "all => all.map((one) => one.number ?? -1)"
            )
            # A query by text gives the innermost element that has all of the text.
            same = [[number(one)] for one in node.subtree() if one is node or one.text == node.text != ""]
            if found not in (same if locator[-1].by == "text" else same[:1]):
                faults.append(f"{when}, {node.describe()} is {number(node)}, and {written(locator)} finds {found}")
                del located[node]

    await load()
    observation = await observe(session, since=0)
    snapshot, numbers = observation.snapshot, await session.page.evaluate(NUMBERS_BY_PLACE)

    def number(node):
        return numbers[str(observation.places[node.ref])]

    locating = Locating(session, observation)
    for kind, things in things_in(snapshot).items():
        for node in chance.sample(things, min(len(things), sample[kind])) if sample else things:
            try:
                located[node] = await locating.locator(Pick.of(node.ref), Wording(""))
            except Unlocatable:
                faults.append(f"{node.describe()}, which is {number(node)}, has no locator")
    assert located
    faults += [f"{written(locator)} holds {what}" for locator in located.values() for what in unsteady_in(locator)]
    await find_all("at once")
    await load()
    await find_all("after a reload")
    lists = [[number(record.node) for record in one.records] for one in snapshot.collections if grows(snapshot, one)]
    await session.page.evaluate(ADD_ROWS, [[random.Random(name).choice(rows), *rows] for rows in lists])
    await find_all("below a new row")
    return faults


@pytest.mark.parametrize(
    "sample", [pytest.param(SAMPLE, id="some"), pytest.param({}, id="all", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("name", PAGES)
def test_a_locator_finds_just_its_element_after_a_reload_and_below_a_new_row(walker, name, sample):
    faults = walker.run(faults_of(walker.session, name, sample))
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("name", SMALL_PAGES)
def test_rows_that_are_hard_to_tell_apart_keep_their_locators(walker, name):
    assert walker.run(faults_of(walker.session, name, {})) == []


async def found_after(session, change):
    """What the locator of the list's "Pruned" finds once the page has changed."""
    await session.goto("/list-above-table")
    seen = await observe(session, since=0)
    (look,) = (one.look for one in seen.snapshot.collections if one.kind == "list")
    await session.page.evaluate(change)
    locator = lower_locator((Part("record", "Pruned", look=look),))
    return await locator_for(session, locator).evaluate_all("all => all.map((one) => one.localName)")


@pytest.mark.parametrize(
    ("change", "tags"),
    [
        pytest.param("document.querySelector('ul').hidden = true", [], id="not shown"),
        pytest.param("document.querySelector('ul').className = 'restyled'", ["li"], id="restyled"),
    ],
)
def test_a_table_row_does_not_stand_in_for_a_lists_item(walker, change, tags):
    assert walker.run(found_after(walker.session, change)) == tags
