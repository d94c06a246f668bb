"""Widgets are worked by their visible label, and what they then hold is read back."""

import pytest
from support import click, fill, verify
from support.live_steps import Walker

SAY = """<!doctype html><h1>Bakery</h1><script>const say = (text) => (out.textContent = text)</script>
<style>.box { border: 1px solid; width: 260px; min-height: 24px } .box input { border: 0; width: 90px }
.popup { position: absolute; width: 260px; background: #fff; max-height: 200px; overflow: auto }
.unseen { position: absolute; width: 1px; height: 1px; clip: rect(0 0 0 0) }</style>"""
SELECT = """<div>Flour</div><div class=box id=field role=combobox tabindex=0 aria-expanded=false>Choose</div>
<div class=popup id=popup hidden></div><script>
const show = (open) => { popup.hidden = !open; field.ariaExpanded = open };
field.onclick = () => { show(true); draw() };
const take = (text) => { field.textContent = text; show(false); say(`Milling ${text}`) };
const option = (text, style = '') => `<div role=option style="${style}" onclick="take('${text}')">${text}</div>`;
</script>"""

PAGES = {
    "custom select": f"""{SELECT}<script>
        const draw = () => (popup.innerHTML = option('Dark rye') + option('Rye') + option('Spelt'))</script>""",
    "stuck select": f"""{SELECT}<script>
        const draw = () => (popup.innerHTML = `<div role=option onclick="take('Spelt')">Rye</div>`)</script>""",
    "virtual select": f"""{SELECT}<script>
        popup.innerHTML = '<div id=room style="height: 1000px; position: relative"></div>';
        const draw = (popup.onscroll = () => (room.innerHTML = Array.from({{ length: 11 }}, (_, at) =>
          at + ~~(popup.scrollTop / 20)).filter((at) => at < 50)
          .map((at) => option(`Blend ${{at}}`, `position: absolute; top: ${{at * 20}}px`)).join('')))</script>""",
    "tree select": f"""{SELECT}<script>
        const leaves = `<div role=treeitem onclick="take('Emmer')">Emmer</div>`;
        const unfold = (branch) => {{ branch.ariaExpanded = true; branch.insertAdjacentHTML('afterend', leaves) }};
        const draw = () => (popup.innerHTML = `<div role=tree><div role=treeitem aria-expanded=false>
          <i style="display: inline-block; width: 14px; height: 14px; background: #555; cursor: pointer"
            onclick="unfold(this.parentNode)"></i> Old grains</div><div role=treeitem>Maize</div></div>`)</script>""",
    "searched select": """<label for=field>Flour</label>
        <div class=box><span id=chosen></span><input id=field role=combobox aria-expanded=false></div>
        <div class=popup id=popup role=listbox></div><script>
        field.oninput = () => {
          field.ariaExpanded = true;
          popup.innerHTML = ['Buckwheat groats', 'Buckwheat', 'Barley'].filter((one) => one.startsWith(field.value))
            .map((one) => `<div role=option>${one}</div>`).join('');
        };
        popup.onclick = ({ target }) => {
          say(`Milling ${(chosen.textContent = target.textContent)}`);
          field.value = popup.innerHTML = '';
          field.ariaExpanded = false;
        }</script>""",
    "native select": """<label>Loaf <select><option value=s>400 g<option value=large>800 g</select></label>""",
    "date": """<div id=title>Collection day</div><div class=box role=group aria-labelledby=title><span id=parts></span>
        </div><script>
        parts.innerHTML = [['Day', 31, 'DD'], ['Month', 12, 'MM'], ['Year', 9999, 'YYYY']].map(([name, most, blank]) =>
          `<span role=spinbutton tabindex=0 aria-label=${name} aria-valuemax=${most}>${blank}</span>`).join('.');
        parts.onkeydown = ({ target, key }) => {
          target.ariaValueNow = Number((target.textContent = target.textContent.replace(/\\D/g, '') + key));
          say(`Ready ${[...parts.children].map((part) => part.ariaValueNow).join(' of ')}`);
        }</script>""",
    "slider": """<div id=title>Oven heat</div><div class=box><div id=thumb role=slider tabindex=0 aria-labelledby=title
        aria-valuenow=180 style="width: 20px; height: 24px; background: #555"></div></div><script>
        thumb.onkeydown = ({ key }) => {
          thumb.ariaValueNow = Math.min(250, Number(thumb.ariaValueNow) + (/Up|Right/.test(key) ? 10 : -10));
          say(`Baking at ${thumb.ariaValueNow}`);
        }</script>""",
    "ticks": """<label class=box style="display: block"><input class=unseen type=radio name=cut checked>Whole</label>
        <label class=box style="display: block"><input class=unseen type=radio name=cut>Sliced</label>
        <label><input type=checkbox role=switch hidden>
        <i style="display: inline-block; width: 30px; height: 14px; background: #555"></i> Gift wrap</label>
        <label><input type=checkbox class=unseen onclick="return false">Delivery</label>""",
    "editable code": """<div class=box role=textbox aria-label=Formula contenteditable id=editor></div><script>
        editor.editContext = new EditContext();
        editor.editContext.ontextupdate = () => { editor.textContent = editor.editContext.text }</script>""",
    "code": """<div>Formula</div><div class=box style="position: relative; height: 80px" onclick="keys.focus()">
        <textarea id=keys aria-label=Formula style="position: absolute; width: 1px; height: 1px; opacity: 0"></textarea>
        <pre id=lines style="margin: 0">water(60)</pre></div>
        <button onclick="say(`Mixed ${lines.textContent}`)">Mix</button>
        <script>let all = false;
        const put = (text) => { lines.textContent = (all ? '' : lines.textContent) + text; all = false };
        keys.onkeydown = (event) => {
          if (event.key === 'a' && (event.ctrlKey || event.metaKey)) all = true;
          if (event.key === 'Backspace') put('');
        };
        keys.oninput = () => { put(keys.value.replace('(', '()')); keys.value = '' };
        keys.onpaste = (event) => { event.preventDefault(); put(event.clipboardData.getData('text/plain')) }
        </script>""",
    "rich text": """<label for=plain>Method</label><textarea id=plain hidden></textarea>
        <div><iframe id=editor srcdoc="<body contenteditable><p>Knead well</p>"></iframe></div>
        <button onclick="say(`Kept [${editor.contentDocument.body.innerText.trim()}]`)">Keep</button>""",
    "tags": """<label for=field>Toppings</label><div class=box><input id=field></div><script>
        field.onkeydown = ({ key }) => {
          if (key !== 'Enter') return;
          field.insertAdjacentHTML('beforebegin', `<span>${field.value}<button aria-label=Remove>x</button></span>`);
          say(`Topped with ${field.value}`);
          field.value = '';
        }</script>""",
    "card": """<div class=box><input aria-label=Errand>
        <ul><li>Buy yeast <button aria-label=Remove>x</button></ul></div>""",
    "drop zone": """<div class=box ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); say(`Got ${event.dataTransfer.files[0].name}`)">
        Drop a recipe here, as text of up to 2 MB</div>""",
    "board": """<div style="display: flex" ondragover="event.preventDefault()"
        ondrop="event.target.closest('.box').append(loaf)">
        <div class=box style="height: 200px"><h2>Proving</h2><div id=loaf draggable=true>Bloomer</div></div>
        <div class=box><h2>Baked</h2></div></div>""",
    "card link": """<div id=deck></div><script>
        deck.innerHTML = ['Brioche', 'Pretzel'].map((name) => `<div class=box style="position: relative"><p>${name}</p>
          <a href=# aria-label=More style="position: absolute; inset: 0" onclick="say('About ${name}')"></a></div>`)
          .join('')</script>""",
    "focus": """<label>Batch <input onfocus="this.value ||= 'LOT'; this.setSelectionRange(3, 3)"></label>
        <label>Baker <input oninput="this.value = 'Nobody'"></label>""",
}


def select(field, option):
    return {"action": "select", "field": field, "value": option}


def check(target):
    return {"action": "check", "target": target}


def upload(field):
    return {"action": "upload", "field": field, "value": "scones.txt"}


def holds(field, value):
    return f"'{field}' has the value '{value}'"


DRAG = {"action": "drag", "target": "Bloomer", "to": "the Baked section"}
# The page, the steps, what is then true, and what is not.
CASES = [
    ("custom select", [select("Flour", "Rye")], holds("Flour", "Rye"), holds("Flour", "Dark rye")),
    ("virtual select", [select("Flour", "Blend 43")], "'Milling Blend 43' is shown", holds("Flour", "Blend 4")),
    ("tree select", [select("Flour", "Emmer")], "'Milling Emmer' is shown", holds("Flour", "Old grains")),
    ("searched select", [select("Flour", "Buckwheat")], holds("Flour", "Buckwheat"), "the Flour field is empty"),
    ("native select", [select("Loaf", "large")], holds("Loaf", "800 g"), holds("Loaf", "400 g")),
    (
        "date",
        [fill("Collection day", "2031-05-09")],
        "'Ready 9 of 5 of 2031' is shown",
        "the Collection day field is empty",
    ),
    ("slider", [fill("Oven heat", "220")], "'Baking at 220' is shown", holds("Oven heat", "180")),
    ("ticks", [check("Sliced")], "'Sliced' is checked", "'Whole' is checked"),
    ("ticks", [check("Gift wrap")], "'Gift wrap' is checked", "'Gift wrap' is not checked"),
    ("code", [fill("Formula", "salt(2)"), click("Mix")], "'Mixed salt(2)' is shown", holds("Formula", "water(60)")),
    ("code", [fill("Formula", "25")], holds("Formula", "25"), "the Formula field is empty"),
    ("editable code", [fill("Formula", "salt")], holds("Formula", "salt"), "the Formula field is empty"),
    ("rich text", [fill("Method", "Fold"), click("Keep")], "'Kept [Fold]' is shown", "the Method field is empty"),
    ("tags", [select("Toppings", "Poppy")], "'Topped with Poppy' is shown", "the Toppings field is empty"),
    ("card", [], "the Errand field is empty", holds("Errand", "Buy yeast")),
    (
        "drop zone",
        [upload("Drop a recipe here, as text of up to 2 MB")],
        "'Got scones.txt' is shown",
        "'Got buns.txt' is shown",
    ),
    ("drop zone", [upload("Drop a recipe")], "'Got scones.txt' is shown", "'Got' is not shown"),
    ("board", [DRAG], "'Bloomer' is shown in the Baked section", "'Bloomer' is shown in the Proving section"),
    ("card link", [click("Pretzel")], "'About Pretzel' is shown", "'About Brioche' is shown"),
    ("focus", [fill("Batch", "Monday")], holds("Batch", "Monday"), "'Batch' contains 'LOT'"),
]
NOT_TAKEN = [
    ("custom select", select("Flour", "Oat"), "lacks the option"),
    ("virtual select", select("Flour", "Blend 50"), "lacks the option"),
    ("native select", select("Loaf", "huge"), "lacks the option"),
    ("stuck select", select("Flour", "Rye"), 'holds "Spelt"'),
    ("slider", fill("Oven heat", "300"), 'holds "250"'),
    ("ticks", check("Delivery"), "checked"),
    ("focus", fill("Baker", "Noor"), 'holds "Nobody"'),
]


def path_of(page):
    return "/" + page.replace(" ", "-")


@pytest.fixture(scope="module")
def walker(module_server, module_project):
    (module_project.folder / "scones.txt").write_text("Rub in the butter.")
    for name, html in PAGES.items():
        module_server.page(path_of(name), f"{SAY}<p id=out></p>{html}")
    with Walker(module_project) as walker:
        yield walker


@pytest.mark.parametrize(("page", "steps", "true", "untrue"), CASES, ids=[one[0] for one in CASES])
def test_a_widget_is_worked_by_its_label(walker, page, steps, true, untrue):
    outcome = walker.walk(path_of(page), *steps, verify(true), verify(untrue))
    assert (outcome.verdict, len(outcome.steps)) == ("failed", len(steps) + 1), outcome.message


@pytest.mark.parametrize(("page", "step", "reason"), NOT_TAKEN, ids=[one[0] for one in NOT_TAKEN])
def test_a_step_fails_when_its_control_does_not_take_the_value(walker, page, step, reason):
    outcome = walker.walk(path_of(page), step)
    assert outcome.verdict == "failed", outcome.message
    assert reason in outcome.message
