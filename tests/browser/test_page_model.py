"""Checks are judged on what a person sees, whatever the page is made of."""

import pytest
from support import click, fill, shown, verify
from support.live_steps import Walker

SAY = "<!doctype html><h1>Orchard</h1><p id=out></p><script>const say = (text) => (out.textContent = text)</script>"
GRID = """<style>[role=row] { display: flex; height: 30px } [role=row] > * { width: 120px; flex: none }</style>
<script>const row = (cells, style = '', role = 'gridcell') =>
  `<div role=row style="${style}">${cells.map((text) => `<div role=${role}>${text}</div>`).join('')}</div>`</script>"""

PAGES = {
    "pinned": f"""{GRID}<div role=grid id=grid></div><script>
        grid.innerHTML = row(['Tree', 'Plot', 'Crop'], '', 'columnheader') + `<div style="display: flex">
          <div>${{['Quince', 'Medlar', 'Damson'].map((name) => row([name])).join('')}}</div>
          <div>${{row(['North', 'Light']) + row(['South', 'Heavy']) + row(['East', 'Poor'])}}</div></div>`</script>""",
    "sorted": f"""{GRID}<div role=grid id=grid style="position: relative; height: 130px"></div><script>
        const at = (place, ...cells) => row(cells, `position: absolute; top: 0; translate: 0 ${{place * 30}}px`);
        grid.innerHTML = row(['Tree', 'Plot'], '', 'columnheader') +
          at(3, 'Quince', 'North') + at(1, 'Damson', 'East') + at(2, 'Medlar', 'South')</script>""",
    "layout": """<table><tr><td>Growers' club<td>Spring issue<tr><td><a href=/>Start</a><td>
        <table><tr><th>Tree<th>Plot<tr><td>Quince<td>North<tr><td>Medlar<td>South</table>
        <tr><td>Printed in Kent<td>Free to members</table>""",
    "cards": """<div id=deck></div><script>
        deck.innerHTML = [['Quince', 'Ripe'], ['Medlar', 'Green'], ['Damson', 'Green']].map(([name, state]) =>
          `<div class=x1><div>${name}</div><div>${state}</div><button onclick="say('Picked ${name}')">Pick</button>
          </div>`).join('')</script>""",
    "dropdown": """<button aria-haspopup=listbox onclick="menu.hidden = false">Rootstock</button>
        <div role=listbox id=menu hidden onclick="say(`Grafted on ${event.target.textContent}`)">
        <div role=option>Dwarf</div><div role=option>Vigorous</div></div>""",
    "rows in view": f"""{GRID}<div role=grid><div id=head></div>
        <div id=pane style="height: 240px; overflow: auto"><div id=room style="height: 1200px; position: relative">
        </div></div></div><script>
        head.innerHTML = row(['Crate', 'Action'], '', 'columnheader');
        (pane.onscroll = () => (room.innerHTML = Array.from({{ length: 9 }}, (_, at) => at + ~~(pane.scrollTop / 30))
          .filter((at) => at < 40)
          .map((at) => row([`Crate ${{at}}`, `<button onclick="say('Sent ${{at}}')">Send</button>`],
            `position: absolute; top: ${{at * 30}}px`)).join('')))()</script>""",
    "columns in view": f"""{GRID}<div role=grid id=pane style="width: 360px; overflow: auto"></div><script>
        const rows = [[...'ABCDEFGH'].map((name) => `Week ${{name}}`), [...Array(7).fill('Dry'), 'Hail']];
        (pane.onscroll = () => {{
          const from = ~~(pane.scrollLeft / 120);
          const style = `box-sizing: border-box; width: 960px; padding-left: ${{from * 120}}px`;
          pane.innerHTML = rows.map((cells, at) =>
            row(cells.slice(from, from + 4), style, at ? 'gridcell' : 'columnheader')).join('');
        }})()</script>""",
    "frame": """<iframe title=Ledger srcdoc="<table><tr><th>Tree<th>Plot<th>Action
        <tr><td>Quince<td>North<td><button onclick='parent.out.append(`Felled Quince`)'>Fell</button>
        <tr><td>Medlar<td>South<td><button onclick='parent.out.append(`Felled Medlar`)'>Fell</button></table>">
        </iframe>""",
    "shadow": """<div><template shadowrootmode=open><ul>
        <li><span><template shadowrootmode=open><b>Quince</b> <slot></slot></template><i>Ripe</i></span>
        <li><span><template shadowrootmode=open><b>Medlar</b> <slot></slot></template><i>Green</i></span>
        </ul></template></div>""",
    "covered": """<div style="position: relative"><p>Frost warning</p>
        <div style="position: absolute; inset: 0; background: #eee">Members only</div></div>
        <div style="position: relative"><p>Rain later</p>
        <div style="position: absolute; inset: 0; background: #0002"></div></div>""",
    "scrolled out": """<div style="position: relative; height: 100px"><div style="height: 40px; overflow: auto">
        <div style="height: 60px">Early crop</div><div>Late crop</div></div>
        <div style="position: absolute; inset: 40px 0 0; background: #eee">Prices by weight</div></div>""",
    "drawer": """<button onclick="drawer.style.translate = 0">Basket</button>
        <div id=drawer style="position: fixed; top: 0; right: 0; width: 200px; translate: 100%">Two jars</div>""",
    "card back": """<style>#card > * { position: absolute; inset: 0; backface-visibility: hidden }</style>
        <button onclick="card.style.transform = 'rotateY(180deg)'">Turn</button>
        <div id=card style="position: relative; height: 60px; transform-style: preserve-3d">
        <div>Which pear?</div><div style="transform: rotateY(180deg)">Comice</div></div>""",
    "camouflage": """<div style="background: #253"><p style="color: #253">Wasps about</p>
        <p style="color: #fff">Bees about</p></div>""",
    "split": """<div style="display: flex"><div>£</div><div>7.50</div></div>
        <p><b>Black</b>thorn</p><div>Crab</div><div>apple</div>""",
    "panes": """<div style="display: flex"><div style="overflow: auto; margin-top: 20px">Last pruned</div>
        <div><div>Remarks</div><input value=Canker></div></div>""",
    "labels": """<table><tr><td>Variety<td><input id=a><tr><td>Grower<td><input id=b></table>
        <div style="display: grid; grid-template-columns: 200px 200px"><div>Row</div><div>Post</div>
        <input id=c><input id=d></div><p><input type=checkbox> Netted <input type=checkbox checked> Staked</p>
        <button onclick="say([a, b, c, d].map((one) => one.value || 'none').join(' then '))">Note</button>""",
}

# The page, the steps that lead up to the checks, what is then true, and what is not.
CASES = [
    ("pinned", [], "the table has 3 rows", "the table has 6 rows"),
    ("pinned", [], "the row for Medlar shows 'Heavy'", "the row for Medlar shows 'Light'"),
    ("sorted", [], "the first row shows 'Damson'", "the first row shows 'Quince'"),
    ("sorted", [], "Medlar is listed before Quince", "Quince is listed before Medlar"),
    ("layout", [], "the table has 2 rows", "the table has 3 rows"),
    ("layout", [], "the row for Quince does not show 'South'", "the row for Quince shows 'South'"),
    ("cards", [], "there are 3 cards", "there are 4 cards"),
    ("cards", [], "the Quince card shows 'Ripe'", "the Medlar card shows 'Ripe'"),
    ("cards", [click("Pick on the Medlar card")], "'Picked Medlar' is shown", "'Picked Quince' is shown"),
    ("dropdown", [], "'Vigorous' is not shown", "'Vigorous' is shown"),
    ("dropdown", [click("Rootstock")], "there are 2 options", "there are 3 options"),
    ("dropdown", [click("Rootstock"), click("Dwarf")], "'Grafted on Dwarf' is shown", "'Dwarf' is not shown"),
    ("rows in view", [], "'Crate 40' is not shown", "'Crate 38' is not shown"),
    ("rows in view", [click("Send in the row for 'Crate 31'")], "'Sent 31' is shown", "'Sent 3' is shown"),
    ("columns in view", [], "'Hail' is shown", "'Hail' is not shown"),
    ("frame", [], "the row for Medlar shows 'South'", "the row for Medlar shows 'North'"),
    ("frame", [click("Fell in the row for Medlar")], "'Felled Medlar' is shown", "'Felled Quince' is shown"),
    ("shadow", [], "the list has 2 items", "the list has 1 item"),
    ("shadow", [], "the Quince item shows 'Ripe'", "the Quince item shows 'Green'"),
    ("covered", [], "'Rain later' is shown", "'Frost warning' is shown"),
    ("scrolled out", [], "'Late crop' is shown", "'Late crop' is not shown"),
    ("drawer", [], "'Two jars' is not shown", "'Two jars' is shown"),
    ("drawer", [click("Basket")], "'Two jars' is shown", "'Two jars' is not shown"),
    ("card back", [], "'Which pear?' is shown", "'Comice' is shown"),
    ("card back", [click("Turn")], "'Comice' is shown", "'Which pear?' is shown"),
    ("camouflage", [], "'Bees about' is shown", "'Wasps about' is shown"),
    ("split", [], "'£7.50' is shown", "'£7' is shown"),
    ("split", [], "'Blackthorn' is shown", "'Crabapple' is shown"),
    ("panes", [], "'Remarks' has the value 'Canker'", "the Remarks field is empty"),
    ("labels", [], "'Staked' is checked", "'Netted' is checked"),
    ("labels", [fill("Grower", "Ines")], "'Grower' has the value 'Ines'", "'Variety' has the value 'Ines'"),
]


def path_of(page):
    return "/" + page.replace(" ", "-")


@pytest.fixture(scope="module")
def walker(module_server, module_project):
    for name, html in PAGES.items():
        module_server.page(path_of(name), SAY + html)
    with Walker(module_project) as walker:
        yield walker


@pytest.mark.parametrize(("page", "steps", "true", "untrue"), CASES, ids=[f"{one[0]}: {one[2]}" for one in CASES])
def test_what_a_person_sees_passes_and_the_rest_fails(walker, page, steps, true, untrue):
    outcome = walker.walk(path_of(page), *steps, verify(true), verify(untrue))
    assert (outcome.verdict, len(outcome.steps)) == ("failed", len(steps) + 1), outcome.message


def test_a_field_is_labelled_by_the_text_to_its_left_or_above_it(walker):
    fills = [fill(label, value) for label, value in (("Variety", "Cox"), ("Row", "Two"), ("Post", "Nine"))]
    outcome = walker.walk("/labels", *fills, click("Note"), shown("Cox then none then Two then Nine"))
    assert outcome.verdict == "passed", outcome.message


def test_the_snapshot_has_the_records_that_checks_count(walker):
    [grid] = walker.snapshot("/pinned").collections
    assert [{name: cell.text for name, cell in record.cells.items()} for record in grid.records] == [
        {"Tree": "Quince", "Plot": "North", "Crop": "Light"},
        {"Tree": "Medlar", "Plot": "South", "Crop": "Heavy"},
        {"Tree": "Damson", "Plot": "East", "Crop": "Poor"},
    ]
