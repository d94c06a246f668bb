"""The studio, used through its page."""

import http.client
import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support import click, flow, shown, verify
from support.studio import eyes, studio

PASSWORD = "correct-horse-battery"
BOATS = """<title>Boats</title><h1>Boats</h1><p role=status id=note></p>
<form onsubmit="return false"><label>Name <input id=boat></label> <label>Password <input type=password></label>
<label>Kind <select><option>Yawl<option>Sloop</select></label> <label><input type=checkbox> Insured</label></form>
<table><thead><tr><th>Boat<th>Crew<th><tbody id=rows>
<tr><td>Tern<td>4<td><button>Edit</button><tr><td>Skua<td>9<td><button>Edit</button></table>
<p>Total: $24.00</p><p id=odd></p><iframe src=/frame></iframe><script>
odd.textContent = '<img src=x onerror=alert(1)>';
rows.onclick = ({target}) => { note.textContent = 'Editing ' + target.closest('tr').cells[0].textContent; };
boat.onkeydown = ({key}) => {
  if (key == 'Enter') rows.insertRow().innerHTML = `<td>${boat.value}<td>1<td><button>Edit</button>`;
};
</script>"""


@pytest.fixture
def start(project, server):
    server.page("/", BOATS)
    server.page("/frame", "<button onclick=\"textContent = 'Rung'\">Ring</button>")
    port, browser = eyes()

    def started(*flows, **settings):
        # Only the studio's own browser can have the port, and compiling starts another.
        project.write(list(flows), browser=browser, **settings)
        return studio(project.folder, port, project.env)

    return started


def flows_of(project):
    return {one["name"]: one["steps"] for one in json.loads(project.config_path.read_bytes())["flows"]}


def test_a_recorded_flow_is_saved_and_compiles(project, start):
    with start(flow("other", shown("Boats"))) as writer:
        before = project.config_path.read_text()
        writer.create("add a boat")
        writer.record()
        writer.click("[type=password]")
        writer.page.keyboard.type(PASSWORD)
        writer.click("select")
        writer.choose('select "Sloop" from the "Kind" dropdown')
        writer.click("[type=checkbox]")
        writer.click("#boat")
        writer.page.keyboard.type("Puffin\n")
        writer.choose('verify "Puffin" is listed')
        writer.click("tr:has-text('Skua') button")
        writer.choose('verify a message shows "Editing Skua"')
        writer.click("iframe >> internal:control=enter-frame >> button")
        writer.page.get_by_role("button", name='type "Puffin"').focus()
        with writer.doing("unique"):
            writer.button("Make the value of step 4 unique").click()
        writer.has_steps(
            'type "${QAGENT_PASSWORD}" into the "Password" field',
            'select "Sloop" from the "Kind" dropdown',
            'check the "Insured" checkbox',
            'type "Puffin {{unique}}" into the "Name" field',
            'press Enter in the "Name" field',
            'verify "Puffin {{unique}}" is listed',
            'click the "Edit" button in the row for "Skua"',
            'verify a message shows "Editing Skua"',
            'click the "Ring" button',
        )
        assert writer.save() == "Saved and compiled. QAGENT_PASSWORD is in .env."
        assert PASSWORD not in writer.page.content() + writer.stop()

    saved = project.config_path.read_text()
    end_of_other = before.rindex("\n  ]")
    assert saved.startswith(before[:end_of_other])
    assert saved.endswith(before[end_of_other:])
    assert PASSWORD not in saved + "".join(project.script_files().values())
    assert ".env" in (project.folder / ".gitignore").read_text()
    assert project.run("test", "--strict", "--flow", "add a boat").statuses == {"add a boat": "passed"}


def test_picking_typing_and_editing(project, start):
    with start() as writer:
        page = writer.page
        writer.create("look")
        page.keyboard.press("Alt+p")
        writer.click("td:text-is('9')")
        writer.choose('verify the "Crew" of the row for "Skua" is "9"')
        writer.button("Pick").click()
        writer.click("#odd")
        writer.shows("<img src=x onerror=alert(1)>", "#picked")
        assert page.locator("#picked img").count() == 0

        page.get_by_label("Next step").press_sequentially("click edit tern")
        expect(page.get_by_role("option").first).to_have_text('click the "Edit" button in the row for "Tern"')
        page.keyboard.press("ArrowDown")
        with writer.doing("type"):
            page.keyboard.press("Enter")
        writer.shows("Passed", "#verdict")
        writer.shows('button "Edit"', "#verdict")
        writer.type("Total is $25.00")
        writer.shows('"$24.00"', "#verdict.failed")
        writer.type("click {{nothing}}")
        writer.shows("unknown variable", "#notice")
        writer.type("Total is $24.00")
        first, second = (
            'verify the "Crew" of the row for "Skua" is "9"',
            'click the "Edit" button in the row for "Tern"',
        )
        writer.has_steps(first, second, "verify Total is $24.00")

        writer.button("verify Total is $24.00").press("Alt+ArrowUp")
        writer.has_steps(first, "verify Total is $24.00", second)
        writer.button(first).press("Delete")
        writer.has_steps("verify Total is $24.00", second)
        writer.button("verify Total is $24.00").press("Enter")
        page.get_by_label("Text of step 1").fill("verify Total is $1.00")
        page.keyboard.press("Enter")
        writer.button("Run from the start").click()
        writer.shows('"$24.00"', "#steps .failed .why")
        assert "verify Total is $1.00" in writer.stop().partition("This flow was not saved")[2]
    assert flows_of(project) == {}


def test_an_outside_edit_is_taken_in_and_nothing_is_lost(project, start):
    with start(flow("one", shown("Boats"), shown("Tern")), flow("two", shown("Boats"))) as writer:
        writer.open("one")
        writer.button("Run on").click()
        expect(writer.page.locator("#steps li.passed")).to_have_count(2, timeout=30_000)
        writer.type("Total is $24.00")
        text = project.config_path.read_text()
        project.config_path.write_text(text[:40])
        writer.shows("qagent.json", "#problem")
        project.config_path.write_text(text.replace("Boats", "Skua", 1).replace("Boats", "Whale"))
        writer.has_steps("verify 'Skua' is shown", "verify 'Tern' is shown", "verify Total is $24.00")
        two = writer.page.locator("#flows li", has_text="two").get_by_role("img")
        expect(two).to_have_accessible_name("Failed", timeout=60_000)
        assert writer.save() == "Saved and compiled."
    assert flows_of(project) == {
        "one": [shown("Skua"), shown("Tern"), "verify Total is $24.00"],
        "two": [shown("Whale")],
    }


def test_a_failed_flow_opens_at_its_step_and_a_heal_is_reviewed(project, server, start):
    flows = [
        flow("ring", click("Ring the bell"), shown("Rung")),
        flow("count", click("Insured"), verify("Total is $24.00")),
    ]
    page = "<button onclick=\"this.after('Rung')\">Ring the bell</button>"
    server.page("/", BOATS + page)
    opened = start(*flows)
    assert project.run("compile").exit_code == 0
    server.page("/", BOATS.replace("24.00", "30.00") + page.replace("the bell", "the bell now"))
    assert project.run("test", "--heal").statuses == {"ring": "passed", "count": "failed"}

    with opened as writer:
        writer.open("count")
        expect(writer.page.locator("#steps li.passed")).to_have_count(1)
        writer.shows("$30.00", "#steps li.failed.next")
        writer.button("Review 1 proposal").click()
        expect(writer.page.locator("dialog del").first).to_have_text("- Ring the bell")
        expect(writer.page.locator("dialog ins").first).to_have_text("+ Ring the bell now")
        writer.button("Accept").click()
        writer.shows("Healed ring", "#decided")
    assert project.run("test", "--strict", "--flow", "ring").statuses == {"ring": "passed"}


def test_it_answers_only_its_own_page_and_shows_no_secret(project, server, start):
    project.env = {"API_TOKEN": PASSWORD}
    opened = start(flow("key", {"action": "fill", "field": "Name", "value": "secret:API_TOKEN"}, shown("Boats")))
    server.page("/", f"<h1>Boats</h1><p id=key style='font-size:60px'>{PASSWORD}</p>")
    with opened as writer:
        address = urlsplit(writer.url)

        def status(path=address.path, method="GET", **headers):
            connection = http.client.HTTPConnection(address.netloc)
            connection.request(method, path, '{"do": "stop"}' if method == "POST" else None, headers)
            return connection.getresponse().status

        assert (status(), status(f"{address.path}do", "POST")) == (200, 200)
        assert {status("/"), status("/wrong/"), status("/wrong/events"), status(Host="studio.example:80")} == {403}
        assert status(f"{address.path}do", "POST", Origin=server.url) == 403

        writer.open("key")
        writer.button("Pick").click()
        writer.click("#key")
        writer.shows("API_TOKEN", "#picked")
        assert PASSWORD not in writer.page.content()
        box = writer.app.locator("#key").bounding_box()
        colours = writer.page.evaluate(
            """(y) => {
              const pen = new OffscreenCanvas(1280, 720).getContext('2d');
              pen.drawImage(document.getElementById('picture'), 0, 0);
              return [...pen.getImageData(20, y, 400, 1).data].filter((_, at) => at % 4 == 0);
            }""",
            box["y"] + box["height"] / 2,
        )
        assert min(colours) > 200, "the text is under a mask of one bright colour"
