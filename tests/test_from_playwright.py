"""The examples of docs/from-playwright.md, and of the pages that it leads to, pass with no guesser and no model."""

import json
import re

import pytest
from support import ROOT, flow, go

SHOP = """<html lang=en><title>Shop</title><style>@media (min-width: 500px) { .narrow { display: none } }</style><main>
<h1>Shop</h1><p>Free delivery</p><p class=narrow>Narrow</p><p id=season></p>
<p>Reference: ST-204</p><p>Likes: <b id=likes>41</b></p>
<button data-testid=like onclick="likes.textContent++; localStorage.liked = 'yes'">Like</button>
<button oncontextmenu="say('Menu'); return false"
  onclick="say(event.shiftKey ? 'Range' : event.offsetX > this.clientWidth * 0.7 ? 'East' : 'West')">Map</button>
<button onclick="navigator.clipboard.writeText('SPRING')">Copy</button><button disabled>Refund</button>
<p><a class=help href=/help style="color:#005a00">Help</a></p>
<table><tr><th>Item<th>Price<th>Action
<tr><td>Lamp<td>$18.00<td><button onclick="this.closest('tr').remove()">Remove</button>
<tr><td>Mug<td>$9.00<td><button onclick="this.closest('tr').remove()">Remove</button>
<tr><td>Rug<td>$4.50<td><button onclick="this.closest('tr').remove()">Remove</button></table>
<p><label for=quantity>Quantity</label><input id=quantity><small id=fault></small></p>
<p><label>Note <input value=Gift></label><label><input type=checkbox> Express</label></p>
<p><label>Colours <select multiple><option>Red<option>Green<option>Blue</select></label>
<label>Logo <input type=file></label></p>
<button onclick="fault.textContent = 'Required'">Check</button><button onclick=order()>Order</button>
<p id=said></p><p style="margin-top:1500px">The end</p></main>
<script>
const say = (text) => { said.textContent = text; };
window.cart = ['Lamp', 'Mug', 'Rug'];
season.textContent = `Season ${new Date().getFullYear()}`;
setTimeout(() => say('Still there?'), 30 * 60 * 1000);
async function order() {
  say('Sending');
  const body = JSON.stringify({ quantity: quantity.value });
  const reply = await fetch('/api/orders', { method: 'POST', body }).catch(() => {});
  say(!reply ? 'No connection' : reply.ok ? `Order ${(await reply.json()).id} placed` : 'Could not order');
}
</script>"""
PAGES = {
    name: (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    for name in ("from-playwright", "network", "browser-state", "pictures")
}


def blocks(language):
    return [block for page in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)]


def rows():
    """The steps of each row of the tables whose last column is QAgent's."""
    for table in re.findall(r"\| QAgent \|\n\|[-|]+\n((?:\|.*\n)+)", PAGES["from-playwright"]):
        for row in table.splitlines():
            yield [step.strip("`") for step in row.split("|")[-2].strip().split("<br>")]


FLOWS = [
    *map(json.loads, blocks("json")),
    *(flow(f"row {number}", go("/shop"), *steps) for number, steps in enumerate(rows(), 1)),
]


@pytest.fixture(scope="module")
def results(module_project, module_server):
    module_server.page("/shop", SHOP, headers={"Set-Cookie": "visit=1"})
    module_server.page("/help", "<h1>Help</h1>")
    module_server.page("/api/orders", '{"id": 7}', method="POST", status=201, headers={"Content-Type": "text/json"})
    [cart] = blocks("js")
    for name, text in {"cart.js": cart, "count.js": "console.log('{\"rows\": 2}')", "logo.txt": "Logo"}.items():
        (module_project.folder / name).write_text(text, encoding="utf-8")
    module_project.write(FLOWS)
    # Only `compile` writes a baseline, and it walks each flow twice.
    pictured = [one["name"] for one in FLOWS if "looks like" in json.dumps(one)]
    assert module_project.run("compile", *pictured).exit_code == 0
    return module_project.run("test")


@pytest.mark.parametrize("name", [one["name"] for one in FLOWS])
def test_an_example_passes(results, name):
    result = results.flow(name)
    assert result["status"] == "passed", results.problem(name)
    assert [step["interpreted"] for step in result["steps"] if step["interpreted"]] == []


def test_the_picture_is_where_its_page_says(results, module_project):
    assert list(module_project.scripts.glob("shop-front.pictures/front.chromium-*.png"))
