"""What the explorer makes of pages whose markup does not say what their parts are for."""

import json

import pytest
from support import redirect
from support.live_steps import Walker

from qagent.explore.forms import forms_of
from qagent.explore.site_map import controls_of, popped_up
from qagent.resolve.page import Page

HEAD = "<html lang=en><title>App</title>"
ROWS = "".join(f"<tr><td>{name}<td>{state}" for name, state in (("Oak", "Old"), ("Ash", "Young"), ("Yew", "Old")))
TABLE = f"<table><thead><tr><th {{}}>Name<th>Age</thead><tbody id=rows>{ROWS}</table>"
SORTING = """<h1>Trees</h1><button>Planted 2030/03/04 10:30</button>TABLE<script>
function sort() {
  const way = location.search === '?way=asc' ? 'desc' : 'asc';
  history.replaceState(null, '', `?way=${way}`);
  const sorted = [...rows.children].sort((one, other) => one.textContent.localeCompare(other.textContent));
  rows.append(...(way === 'desc' && WORKS ? sorted.reverse() : sorted));
}</script>""".replace("TABLE", TABLE.format("style=cursor:pointer onclick=sort()"))
CHOOSING = """<h1>Trees</h1>
<div role=combobox aria-label=Order tabindex=0 id=box onclick="list.hidden = false">Newest</div>
<div id=list hidden style="position:absolute;left:300px;top:50px"><div>
<div role=listbox style="width:0;height:0;overflow:hidden"><div role=option>Z to A</div></div>
<div onclick="choose(event.target.textContent)"><p style=cursor:pointer>Z to A<p style=cursor:pointer>Oldest</div>
</div></div>TABLE<script>
function choose(order) {
  [box.textContent, list.hidden] = [order, true];
  if (WORKS) rows.append(...[...rows.children].sort((one, other) => other.textContent.localeCompare(one.textContent)));
}</script>""".replace("TABLE", TABLE.format(""))
DRAFT = """<h1>Labels</h1><ul id=labels><li>Red<li>Blue</ul>
<form onsubmit="event.preventDefault(); fetch('/check', { method: 'POST' }); add(this)">
<label>Label <input name=n></label><button>Add</button></form><p><button disabled>Save</button>
<script>
function add(form) { labels.appendChild(document.createElement('li')).append(form.n.value); form.reset() }
</script>"""


def explored(project, *arguments):
    project.write([], timeouts={"expect": 1})
    project.install_playwright_test()
    project.run("explore", *arguments)
    project.run("explore", "--export-model", "map.json")
    found = json.loads((project.folder / "map.json").read_bytes())["findings"]
    return {(one["id"].rpartition("-")[0], one["route"].partition("?")[0]) for one in found}


def test_an_order_is_checked_and_a_date_or_a_draft_is_not_blamed(project, server):
    pages = {"/draft": DRAFT}
    for name, html in {"sorting": SORTING, "choosing": CHOOSING}.items():
        pages |= {f"/{name}": html.replace("WORKS", "true"), f"/bad-{name}": html.replace("WORKS", "false")}
    for path, html in pages.items():
        server.page(path, HEAD + html)
    server.page("/check", "{}", method="POST")

    found = explored(project, "--steps", "45", *(f"--scope={path}" for path in pages))

    assert {one for one in found if one[0] != "accessibility"} == {
        ("wrong-order", "/bad-sorting"),
        ("wrong-order", "/bad-choosing"),
    }
    tape = (project.folder / "qagent-explore/action_tape.jsonl").read_text(encoding="utf-8")
    assert (r"click \"Planted" in tape, bool(server.requests_to("/check", "POST"))) == (True, True)


def test_a_link_that_its_script_completes_and_a_box_that_only_selects_are_not_blamed(project, server):
    completed = "<a href=/archive onclick='location = href + `-all`; return false'>Archive</a>"
    server.page("/", f"{HEAD}<h1>Trees</h1>{completed} <a href=/gone>Shrubs</a> <a href=/planting>Planting</a>")
    server.page("/archive-all", f"{HEAD}<h1>Archive</h1>")
    server.page("/planting", f"{HEAD}<h1>Planting</h1><form method=post action=/plant><button>Plant</button></form>")
    server.handle("/plant", lambda _: redirect("/planted"), method="POST")
    server.page("/planted", f"{HEAD}<h1>Planted</h1><label><input type=checkbox> Oak</label>")

    found = explored(project, "--steps", "60")

    assert {one for one in found if one[0] != "accessibility"} == {("dead-link", "/")}
    report = (project.folder / "qagent-explore/report.md").read_text(encoding="utf-8")
    assert ("leads to /gone" in report, "leads to /archive" in report) == (True, False)
    assert r"check \"Oak" in (project.folder / "qagent-explore/action_tape.jsonl").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("holder", "entry"),
    [
        ("<table><tr><th>Name<th>Kind{}</table>", "<tr><td><a href=/trees/{0}>{0}</a><td>A tree"),
        ("<p>{}</p>", "There is the {0} (<a href=/trees/{0}>Details</a>). "),
    ],
    ids=["table", "no list"],
)
def test_a_catalogue_leaves_time_for_the_rest(project, server, holder, entry):
    names = ("ash", "beech", "elm", "fir", "lime", "oak", "pine", "yew")
    catalogue = holder.format("".join(map(entry.format, names)))
    server.page("/", f"{HEAD}<h1>Trees</h1>{catalogue}<a href='/about?all'>About</a>")
    for path in ("/about", *(f"/trees/{name}" for name in names)):
        server.page(path, f"{HEAD}<h1>A tree</h1>")
    project.write([], execution={"strategy": "sequential"})
    project.install_playwright_test()

    project.run("explore", "--steps", "8")

    tape = (project.folder / "qagent-explore/action_tape.jsonl").read_text(encoding="utf-8")
    assert (sum(f"navigate /trees/{name}" in tape for name in names), "navigate /about" in tape) == (3, True)


@pytest.fixture(scope="module")
def page_of(module_project, module_server):
    with Walker(module_project) as walker:

        def page(html):
            module_server.page("/page", HEAD + html)
            return Page(walker.snapshot("/page"))

        yield page


@pytest.mark.parametrize(
    ("html", "purpose"),
    [
        (
            "<dialog open><h2>New plan</h2><label>Name <input value='Plan 5'></label><button>Save</button>",
            "create",
        ),
        ("<dialog open><h2>Plan</h2><label>Name <input value='Plan 5'></label><button>Save</button>", "edit"),
        ("<div><svg role=img aria-label=search width=16 height=16></svg><input aria-label=Names></div>", "search"),
        ("<div><svg role=img aria-label=person width=16 height=16></svg><input aria-label=Names></div>", "create"),
    ],
)
def test_a_form_is_known_by_what_is_around_it(page_of, html, purpose):
    assert [form.purpose for form in forms_of(page_of(html), "")] == [purpose]


def test_a_read_only_field_is_not_typed_into_and_still_marks_the_own_account(page_of):
    fields = "<label>Username <input readonly value=ada></label><label>Motto <input></label>"
    page = page_of(f"<form>{fields}<button>Save</button></form>")
    assert [[field.name for field in form.fields] for form in forms_of(page, "bob")] == [["Motto"]]
    assert forms_of(page, "ada") == []


def test_an_icon_at_the_top_is_part_of_the_navigation(page_of):
    icon = "<button aria-label={} style='display:block;width:30px;height:30px;margin-top:{}px'></button>"
    page = page_of(icon.format("Menu", 0) + icon.format("Refresh", 200))
    assert {one.key: one.shared for one in controls_of(page)} == {"button Menu": True, "button Refresh": False}


def test_a_closed_dropdown_in_a_floating_panel_is_no_popup(page_of):
    closed = "<div><div role=combobox tabindex=0>Oak</div><div role=listbox hidden><p role=option>Ash</div></div>"
    assert popped_up(page_of(f"<div style=position:fixed>{closed}</div>")) == []
