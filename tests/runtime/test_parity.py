"""Every action and check gives the same verdict in QAgent's replay and in a standalone spec."""

import struct
import sys
import zlib
from base64 import b64encode
from dataclasses import dataclass, field
from typing import get_args

import pytest
from msgspec.structs import replace
from support import Reply, flow, shown

from qagent.core import moves as m
from qagent.core.checks import KnownPage
from qagent.core.script import ScriptStep
from qagent.core.template import literal


def at(*parts):
    return m.Element(parts)


def css(selector, **filters):
    return at(m.Part("css", selector, **filters))


def role(kind, name=None, **filters):
    return at(m.Part("role", kind, name, **filters))


def says(text):
    return f"document.body.append(Object.assign(document.createElement('p'), {{textContent: {text}}}))"


DONE = says("'Done'")
IS_DONE = m.Shows("Done")
GO = role("button", "Go")
BUTTON = f'<button onclick="{DONE}">Go</button>'
NAME = at(m.Part("label", "Name"))
FIELD = f'<label>Name <input oninput="{says("this.value")}"></label>'
BOX = role("checkbox")
AWKWARD = 'it\'s "a" `b` \\n ${C} {{d}} é/(.*)'
PASSWORD = "correct-horse-battery"


@dataclass
class Case:
    """The same moves, on a page where they pass and on one where they fail for a `reason` that both ways give."""

    moves: list
    good: object = None
    bad: object = None
    reason: str = ""
    # QAgent tells a step that could not be tested from one that failed. Playwright Test does not.
    verdict: str = "failed"
    step: dict = field(default_factory=dict)
    # The bad page makes an action wait for all the time that it has.
    hangs: bool = False
    # Playwright's own words for the reason, where they are not QAgent's.
    spec_reason: str = ""


def has_cookie(request):
    return "Done" if request.headers["Cookie"] == "a=1; b=x=y" else "No cookie"


def challenge(request):
    return "Done" if request.headers["Authorization"] else Reply("Who?", 401, {"WWW-Authenticate": "Basic"})


def when_reloaded(then):
    return f"<script>if (performance.getEntriesByType('navigation')[0].type === 'reload') {then}</script>"


def asks(*conditions):
    return [m.Remember("here", css("#here")), m.Request("GET", "{{here}}", conditions=conditions, name="reply")]


def api(body, status=200):
    def page(request):
        wants_page = "text/html" in request.headers["Accept"]
        return (
            f"<p id=here>{request.path}</p>Done"
            if wants_page
            else Reply(body, status, {"Content-Type": "application/json"})
        )

    return page


def prints(text):
    return m.RunCommand((sys.executable, "-c", "import sys; print(sys.argv[1]); sys.exit(sys.argv[1] == 'no')", text))


def boats(*rows):
    cells = "".join(f"<tr><td>{name}<td>{crew}" for name, crew in rows)
    return f"<table><thead><tr><th>Boat<th>Crew<tbody>{cells}</table>"


def on(event, text="'Done'"):
    return f'<button on{event}="event.preventDefault(); {says(text)}">Go</button>'


def element(target, *tests, **more):
    return m.Assert(m.Subject("element"), tuple(m.Test(*one) for one in tests), target=target, **more)


def kept(kind, name=None, *tests, **more):
    return m.Assert(m.Subject(kind, name), tuple(m.Test(*one) for one in tests), **more)


def sends(body, times=1):
    request = f"fetch('/echo?page=2', {{method: 'POST', body: {body}}}).then(r => r.text());"
    return f'<button onclick="{request * times}">Go</button>'


def fetches(path):
    answer = f"fetch('{path}', {{method: 'POST'}}).then(r => r.text(), () => 'Lost')"
    return f'<button onclick="{answer}.then(t => {says("t")})">Go</button>'


def picture(*colours):
    return (
        "<body style=margin:0>"
        + "".join(
            f"<div id=p{at} style='height:20px;width:20px;background:{one}'></div>" for at, one in enumerate(colours)
        )
        + "Here"
    )


def png(red, green, blue):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head, rows = struct.pack(">IIBBBBB", 20, 20, 8, 2, 0, 0, 0), (b"\0" + bytes([red, green, blue]) * 20) * 20
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


SOME, NO = m.Quantifier("some"), m.Quantifier("no")
NOW = "new Date().getFullYear() + ' ' + new Date().getHours() + ':' + new Date().getMinutes()"
SOUND = "<html lang=en><title>Boats</title><p>Here"
TAGS = f'<select multiple onchange="{says("[...selectedOptions].map(o => o.text)")}"><option>A<option>B<option>C'
TABLE = role("table")
CASES = {
    "every cell compares": Case(
        [m.Assert(m.Subject("records", column="Crew"), (m.Test("atLeast", "2"),), m.Quantifier("every"), target=TABLE)],
        boats(("Tern", 2), ("Skua", 11)),
        boats(("Tern", 2), ("Skua", 1)),
        '"1"',
    ),
    "a cell is a text": Case(
        [m.Assert(m.Subject("records", "Tern", column="Crew"), (m.Test("is", "Ready"),), target=TABLE)],
        boats(("Tern", "Ready"), ("Skua", "Not ready")),
        boats(("Tern", "Not ready"), ("Skua", "Ready")),
        "Not ready",
    ),
    "sorted": Case(
        [m.Assert(m.Subject("records", column="Crew"), (m.Test("sorted", "ascending"),), target=TABLE)],
        boats(("Tern", 9), ("Skua", 10)),
        boats(("Tern", 10), ("Skua", 9)),
        "ascending",
    ),
    "fill is read back": Case(
        [m.Fill(NAME, "Tern")],
        "<label>Name <input onfocus=\"this.value ||= 'Boat '\"></label>",
        "<label>Name <input oninput=\"this.value = 'Skua'\"></label>",
        "Skua",
    ),
    "select from a custom list": Case(
        [m.Select(role("combobox"), "Skua"), m.Shows("Chose Skua")],
        "<div role=combobox tabindex=0 aria-label=Boat onclick='list.hidden = false'>None</div>"
        "<div role=listbox id=list hidden><div role=option>Tern</div><div role=option>Skua</div></div><script>"
        "list.onclick = ({target}) => { list.hidden = true; list.previousSibling.textContent = target.textContent;"
        + says("'Chose ' + target.textContent")
        + "}</script>",
    ),
    "remember": Case(
        [m.Remember("code", pattern="Code: *"), m.Shows("Got {{code}}")],
        "<p>Code: A 1.</p><p>Got A 1</p>",
        "<p>Code: A</p><p>Code: B</p>",
        "there are",
    ),
    "request": Case(
        [
            *asks(
                m.ReplyCondition("a.0", "is", "1.0"),
                m.ReplyCondition("a.length", "at least", "1"),
                m.ReplyCondition("b", "contains", "Do"),
            ),
            m.Shows("{{reply.c}}"),
        ],
        api('{"a": [1], "b": "Do it", "c": "Done"}'),
        api('{"a": [1], "b": "Done", "c": "Done"}'),
        "b contains Do",
        hangs=True,
    ),
    "request for a missing field": Case(
        asks(m.ReplyCondition("a", "is", "1", True)), bad=api("{}"), reason="has none", hangs=True
    ),
    "request that is refused": Case(asks(), bad=api("{}", 403), reason="2xx", hangs=True),
    "run": Case([prints('{"word": "Done"}'), m.Shows("{{word}}")], "Done", "Here", "Done"),
    "run that fails": Case([prints("no")], bad="Here", reason="exited with 1", verdict="error"),
    "an unknown variable": Case([m.Shows("{{gone}}", negated=True)], bad="Here", reason="no value", verdict="error"),
    "navigate": Case([m.Navigate("/"), m.Shows("Home")], "Here"),
    "navigate to a server error": Case([m.Navigate("/broken")], bad="Here", reason="answered 500"),
    "navigate off the app": Case([m.Navigate("${OTHER_URL}")], bad="Here", reason="allowed_hosts", verdict="error"),
    "back and forward": Case(
        [m.Navigate("/"), m.History("back"), IS_DONE, m.History("forward"), m.Shows("Home")], "Done", "Here", "Done"
    ),
    "reload": Case([m.History("reload"), IS_DONE], "Here" + when_reloaded(DONE)),
    "click": Case(
        [m.Click(GO), IS_DONE],
        BUTTON,
        "<button>Go on</button>",
        reason="getByRole('button', { name: 'Go', exact: true }), but none appeared",
        spec_reason="waiting for getByRole('button', { name: 'Go', exact: true })",
        hangs=True,
    ),
    "click one of two": Case([m.Click(GO)], bad=BUTTON * 2, reason="2"),
    "click to a server error": Case(
        [m.Click(GO)], bad="<button onclick=\"fetch('/broken', {method: 'POST'})\">Go</button>", reason="answered 500"
    ),
    "click to a page that never comes": Case(
        [m.Click(GO)],
        bad="<form action=/slow method=post><button>Go</button></form>",
        reason="the next page to load",
        spec_reason="waiting for scheduled navigations",
        hangs=True,
    ),
    "double-click": Case([m.Click(GO, double=True), IS_DONE], BUTTON.replace("onclick", "ondblclick")),
    "click to a new tab": Case(
        [m.Click(role("link"), opens_page=True), m.Shows("Home")],
        "<a href='/' target='_blank'>Open</a>",
        "<a href='#'>Open</a>",
        reason="the action did not end",
        spec_reason='waiting for event "page"',
        hangs=True,
    ),
    "click when patient": Case(
        [m.Click(GO), m.Click(role("link"), patient=True), m.Shows("Home")],
        "<a href='#'>Open</a><button onclick=\"setTimeout(() => document.links[0].href = '/', 300)\">Go</button>",
    ),
    "dismiss a dialog": Case(
        [m.Click(GO, dialog=m.DialogAnswer(accept=False)), m.NativeDialog("Sure", "dismissed"), IS_DONE],
        f"<button onclick=\"confirm('Sure?') || {DONE}\">Go</button>",
        BUTTON,
        "native dialog",
    ),
    "download": Case(
        [m.Click(role("link")), m.Downloaded("*.txt", "Done")],
        "<a download=a.txt href='data:,Done'>Get</a>",
        "<a download=a.txt href='data:,Undone'>Get</a>",
        "Undone",
    ),
    "scroll": Case(
        [m.Scroll("Done")], f"<p style=height:999px>Top<script>onscroll = () => {DONE}</script>", "Here", "scroll"
    ),
    "one-time code": Case(
        [m.EnterCode(NAME, "otpauth://totp/a?secret=JBSWY3DPEHPK3PXP&period=1", GO, submits=True), IS_DONE],
        f'<label>Name <input id=a></label><button onclick="a.value.length == 6 && (a.remove(), {DONE})">Go</button>',
        f"{FIELD}<button>Go</button>",
        "refused",
    ),
    "resize": Case(
        [m.Resize(375, 667), m.FreeOf("overflow", "p")], "<p>Narrow", "<p style=width:900px>Wide", "pixels wide"
    ),
    "tab through": Case(
        [m.TabThrough(), m.FreeOf("trap", "'Go'")],
        "<button>Go</button><input>",
        "<button onkeydown='return false'>Go</button><input>",
        "leads on",
    ),
    "saved login": Case([m.UseState("state.json"), m.Shows("Home")], "Here"),
    "saved login that is missing": Case([m.UseState("gone.json")], bad="Here", reason="qagent auth", verdict="error"),
    "HTTP authentication": Case([m.UseHttpAuth("ada", "${PASSWORD}"), IS_DONE], challenge, "Here", "Done"),
    "accept a dialog": Case([m.Click(GO), IS_DONE], f"<button onclick=\"confirm('Sure?') && {DONE}\">Go</button>"),
    "hover": Case(
        [m.Hover(GO), IS_DONE],
        BUTTON.replace("onclick", "onmouseenter"),
        "Here",
        reason="getByRole('button', { name: 'Go', exact: true }), but none appeared",
        spec_reason="waiting for getByRole('button', { name: 'Go', exact: true })",
        hangs=True,
    ),
    "fill": Case(
        [m.Fill(NAME, literal(AWKWARD) + " {{unique}}"), m.Shows("{{unique}}"), m.Shows(literal(AWKWARD))],
        FIELD,
        "<label>Name <input disabled></label>",
        reason="element is not enabled",
        hangs=True,
    ),
    "fill a secret": Case(
        [m.Fill(css("input"), "secret:PASSWORD", secret=True), m.Holds("secret:PASSWORD", target=css("input"))], FIELD
    ),
    "fill a secret in another host's frame": Case(
        [m.Fill(at(m.Part("css", "iframe", frame=True), m.Part("css", "input")), "secret:PASSWORD", secret=True)],
        bad=lambda r: f"<iframe src='//{r.headers['Host'].replace('127.0.0.1', 'localhost')}/field'></iframe>",
        reason="allowed_hosts",
        verdict="error",
    ),
    "select": Case(
        [m.Select(role("combobox"), "Large"), m.Holds("Large", target=role("combobox"))],
        "<select><option>Small<option value=l>Large</select>",
        "<select><option>Small</select>",
        reason="it lacks the option",
        hangs=True,
    ),
    "check and uncheck": Case(
        [
            *(m.SetChecked(BOX, True), m.SetChecked(BOX, True), m.InState("checked", target=BOX)),
            *(m.SetChecked(BOX, False), m.InState("checked", target=BOX, negated=True)),
        ],
        "<input type=checkbox>",
        "<input type=checkbox onclick='return false'>",
        "to be checked",
    ),
    "press": Case(
        [m.Press("a", NAME), m.Press("Shift+B"), m.Holds("aB", target=NAME)],
        FIELD,
        "Here",
        reason="getByLabel('Name', { exact: true }), but none appeared",
        spec_reason="waiting for getByLabel('Name', { exact: true })",
        hangs=True,
    ),
    "upload": Case(
        [m.Upload(css("input"), "note.txt"), m.Shows("note.txt"), m.Upload(GO, "other.txt"), m.Shows("other.txt")],
        f'<input type=file onchange="{says("this.files[0].name")}">'
        '<button onclick="previousSibling.click()">Go</button>',
    ),
    "upload no file": Case(
        [m.Upload(css("input"), "lost.txt")], bad="<input type=file>", reason="lost.txt", verdict="error"
    ),
    "drag": Case(
        [m.Drag(css("#card"), css("#bin")), IS_DONE],
        f'<p id=card draggable=true>Card<p id=bin ondragover="return false" ondrop="{DONE}">Bin',
        "<p id=card draggable=true>Card",
        reason="locator('#bin'), but none appeared",
        spec_reason="waiting for locator('#bin')",
        hangs=True,
    ),
    "settle": Case(
        [m.Click(GO), m.Settle()],
        BUTTON,
        "<button onclick=\"fetch('/slow', {method: 'POST'})\">Go</button>",
        "come to rest",
        hangs=True,
    ),
    "use cookies": Case([m.UseCookies("a=1; b=x=y"), m.History("reload"), IS_DONE], has_cookie),
    "use no cookies": Case([m.UseCookies("${NO_COOKIE:-}")], bad="Here", reason="cookie", verdict="error"),
    "switch role": Case(
        [m.Click(GO), m.SwitchRole("guest"), m.Shows("Home"), m.SwitchRole(""), IS_DONE],
        BUTTON,
        "<button>Go</button>",
        "Done",
    ),
    "shows": Case([m.Shows("0 results")], "<p>0 results", "<p>10 results", "10 results"),
    "shows with options": Case(
        [
            m.Shows("Paid", "exact", target=role("row", showing="Ada"), column="State"),
            m.Shows("Ada", among="items"),
            m.Shows("Bo", target=role("row"), many=True),
            m.Shows("Paid", "stated"),
        ],
        "<table><tr><th>Who<th>State<tr><td>Ada<td>Paid<tr><td>Bo<td>Open</table>",
        "<table><tr><th>Who<th>State<tr><td>Ada<td>Open<tr><td>Bo<td>Paid</table>",
        "Open",
    ),
    "every row shows": Case(
        [m.Shows("State", among="columns"), m.Shows("Paid", column="State", every=True, target=css("tr:has(td)"))],
        "<table><tr><th>Who<th>State<tr><td>Ada<td>Paid<tr><td>Bo<td>Paid</table>",
        "<table><tr><th>Who<th>State<tr><td>Ada<td>Paid<tr><td>Paid<td>Open</table>",
        "1 of 2",
    ),
    "shows in a frame": Case([m.Shows("Home")], "<iframe src='/'></iframe>"),
    "lacks": Case([m.Shows("Ada", negated=True, anchor="Team")], "<h1>Team</h1>", "<h1>Team</h1>Ada", "it is shown"),
    "lacks on another page": Case([m.Shows("Ada", negated=True, anchor="Team")], bad="<h1>Oops</h1>", reason="Team"),
    "message": Case(
        [m.Message("success", ("saved",)), m.Message("error", negated=True, anchor="saved")],
        "<p role=status style=color:green>Order saved",
        "<p role=alert>Order could not be saved",
        "could not be saved",
    ),
    "no error, where the error is all link": Case(
        [m.Message("error", negated=True, anchor="Pay")],
        "<h1>Pay</h1>",
        "<h1>Pay</h1><div class='toast error'><a href=#more><p>Payment failed</p><p>See details</p></a></div>",
        "Payment failed",
    ),
    "visible": Case(
        [m.Visible(target=css("#a")), m.Visible(target=css("#b"), negated=True, anchor="One")],
        "<p id=a>One<p id=b hidden>Two",
        "<p id=a>One<p id=b>Two",
        "to be gone",
    ),
    "widget": Case(
        [m.Visible("spinner", negated=True, anchor="Here"), m.Visible("dialog")],
        "<dialog open>Here</dialog>",
        "Here",
        "a dialog",
    ),
    "count": Case(
        [m.Count(1, target=role("list"), inside=True), m.Count(2, 2, target=role("listitem"))],
        "<ul><li>One<li>Two</ul>",
        "<ul><li>One<li>Two<li>Three</ul>",
        "there are 3",
    ),
    "order": Case([m.Order(("One", "Two"))], "<p>One<p>Two", "<p>Two<p>One", "in this order"),
    "holds": Case(
        [m.Holds("Ada", partly=True, target=css("input")), m.Holds("Ada", negated=True, target=css("input"))],
        "<input value='Ada King'>",
        "<input value='Ada'>",
        "other than",
    ),
    "state": Case(
        [m.InState("enabled", every=True, target=role("button"))],
        "<button>A</button><button>B</button>",
        "<button>A</button><button disabled>B</button>",
        "1 of 2",
    ),
    "address": Case(
        [m.Address("url", "/case"), m.Address("title", "Cart", "is")],
        "<title>Cart</title>Here",
        "<title>Cart help</title>Here",
        "Cart help",
    ),
    "signed in": Case([m.SignedIn()], "<a href='/'>Sign out</a>", "Password <input type=password>", "signed in"),
    "every kind of locator": Case(
        [
            m.Shows("1", target=at(m.Part("testid", "box"), m.Part("text", "Chapter 1", loose=True))),
            m.Visible(target=at(m.Part("placeholder", "Find"))),
            m.Visible(target=at(m.Part("alt", "Logo"))),
            m.Visible(target=at(m.Part("title", literal(AWKWARD), loose=True))),
            m.Visible(target=role("button", "Cart", loose=True)),
            m.Shows("11", target=css("p", showing="Chapter 11", showing_loose=True)),
            *(m.Shows(text, target=css("li", visible=True, nth=nth)) for nth, text in ((0, "A"), (1, "B"), (-1, "C"))),
            m.Shows("Home", target=at(m.Part("css", "iframe", frame=True), m.Part("role", "heading"))),
        ],
        "<div data-testid=box><p>Chapter 1: Go<p>Chapter 11: Stop</div><input placeholder=Find><img alt=Logo src=/>"
        f'<b title="{AWKWARD.replace(chr(34), "&quot;")}">Tip</b><button>Cart (2)</button><button>Carts</button>'
        "<ul><li hidden>Z<li>A<li>B<li>C</ul><iframe src='/'></iframe>",
    ),
    "optional action with no occasion": Case([m.Click(GO), IS_DONE], "Here", step={"optional": True}),
    "optional action": Case([m.Click(GO), IS_DONE], BUTTON, "<button>Go</button>", "Done", step={"optional": True}),
    "optional key that was pressed": Case([m.Press("a"), IS_DONE], "Done", "Here", "Done", step={"optional": True}),
    "a text that a refetch takes away": Case(
        [m.Click(GO), IS_DONE],
        BUTTON,
        BUTTON.replace('">', '; setTimeout(() => fetch(`/field`).then(() => document.body.lastChild.remove()), 300)">'),
        "Done",
    ),
    "a message before a redirect": Case(
        [m.Click(GO), IS_DONE],
        """<p role=status id=note></p><button onclick="note.append('Done');
            setTimeout(() => setTimeout(() => (location = '/field'), 1200), 1400)">Go</button>""",
    ),
    "code that is imported": Case(
        [m.Click(GO), IS_DONE], "<form><button>Go</button></form><script>import('/wiring.js')</script>"
    ),
    "an absence under another greeting": Case(
        [m.Assert(tests=(m.Test("has", "Ada"),), negated=True, anchor="Morning", page=KnownPage("/case/*", ("Team",)))],
        "<h1>Evening</h1><p>Team",
        "<h1>Sorry</h1>",
        "Morning",
    ),
    "right click": Case([m.Click(GO, right=True), IS_DONE], on("contextmenu"), BUTTON, "Done"),
    "triple click": Case([m.Click(GO, triple=True), m.Shows("3")], on("click", "event.detail"), BUTTON, '"3"'),
    "click with a key, at a place": Case(
        [m.Click(GO, holding="Shift", at="90% 5px"), m.Shows("true true"), m.Hover(GO, "1px 1px")],
        on("click", "event.shiftKey + ' ' + (event.offsetX > offsetWidth / 2)"),
        on("click", "event.altKey + ' ' + (event.offsetX > offsetWidth / 2)"),
        "false true",
    ),
    "focus": Case(
        [m.Focus(NAME), m.TypeText("ab"), m.Shows("ab")], FIELD, "<label>Name <input disabled></label>", "focus"
    ),
    "append": Case(
        [m.TypeText(" two", NAME), m.Holds("One two", target=NAME)],
        "<label>Name <input value=One></label>",
        "<label>Name <input value=One onkeypress='return false'></label>",
        'it holds "One"',
    ),
    "copy and paste": Case(
        [m.Click(GO), kept("clipboard", None, ("is", "A-1")), m.History("reload"), m.Paste(NAME), m.Shows("A-1")],
        FIELD + "<button onclick=\"navigator.clipboard.writeText('A-1')\">Go</button>",
        BUTTON,
        "it is empty",
    ),
    "several options": Case(
        [m.Select(css("select"), "A", ("C",)), m.Shows("A,C")], TAGS, TAGS.replace(" multiple", ""), "only one"
    ),
    "scroll by": Case(
        [m.ScrollBy(0, 300, css("div")), element(css("b"), ("state", "in view"))],
        "<div style=height:50px;overflow:auto><p style=height:290px>Top</p><b>End</b></div>",
        "<div style=height:50px;overflow:auto><p style=height:900px>Top</p><b>End</b></div>",
        "not in view",
    ),
    "mock": Case(
        [m.Mock("POST", "/bro*", 503, text="Done"), m.Click(GO), IS_DONE], fetches("/broken"), fetches("/echo"), "Done"
    ),
    "mock that drops": Case([m.Mock("", "/echo", drop=True), m.Click(GO), m.Shows("Lost")], fetches("/echo")),
    "mock that delays": Case(
        [m.Mock("", "/echo", delay=3), m.Click(GO), m.InState("enabled", target=GO, negated=True)],
        "<button onclick=\"disabled = 1; fetch('/echo', {method: 'POST'}).then(() => disabled = 0)\">Go</button>",
    ),
    "offline": Case(
        [m.SetOffline(True), m.Click(GO), m.Shows("Lost"), m.SetOffline(False), m.Click(GO), m.Shows("Tern")],
        fetches("/echo"),
        BUTTON,
        "Lost",
    ),
    "request sent": Case(
        [
            m.Click(GO),
            kept(
                "request",
                "POST /echo",
                quantifier=SOME,
                conditions=tuple(
                    m.ReplyCondition(path, "is", value)
                    for path, value in {"size": "3", "page": "2", ":status": "200", ":answer.boat": "Tern"}.items()
                ),
            ),
        ],
        sends("new URLSearchParams({size: 3})"),
        sends("JSON.stringify({size: 1})"),
        "for size is 3, it is 1",
    ),
    "request sent once": Case(
        [m.Click(GO), kept("request", "POST /echo", quantifier=m.Quantifier("count", 1, 1))],
        sends("''"),
        sends("''", 2),
        "2 times",
    ),
    "request sent again": Case(
        [m.Click(GO), kept("request", "/echo", quantifier=SOME)] * 2,
        sends("''"),
        sends("''").replace('">', 'onclick = null">'),
        "it was not",
    ),
    "clock": Case(
        [m.SetClock("2031-03-04T09:00:00"), m.History("reload"), m.AdvanceClock(1860), m.Shows("2031 9:30")],
        *(f"Here<script>setTimeout(() => {says(NOW)}, {minutes} * 60000)</script>" for minutes in (30, 32)),
        "9:30",
    ),
    "stored": Case(
        [
            *(m.SetStored(kind, "a", "B") for kind in ("cookie", "localStorage", "sessionStorage")),
            m.History("reload"),
            *(kept(kind, "a", ("is", "B")) for kind in ("cookie", "localStorage", "sessionStorage")),
            m.SetStored("cookie", "a"),
            kept("cookie", "a", quantifier=NO),
        ],
        "Here",
        "Here" + when_reloaded("sessionStorage.a = 'b'"),
        'it holds "b"',
    ),
    "console": Case(
        [m.Assert(m.Subject("console", tone="error"), quantifier=NO, anchor="")],
        "Here<script>console.warn('Old')</script>",
        "Here<script>missing()</script>",
        "missing is not defined",
    ),
    "attribute and style": Case(
        [
            element(css("a"), ("is", "/help"), of="attribute", named="href"),
            element(css("a"), ("is", "#f00"), of="style", named="color"),
        ],
        "<a href=/help style=color:red>Help</a>",
        "<a href=/help style=color:blue>Help</a>",
        "rgb(0, 0, 255)",
    ),
    "position": Case(
        [element(css("i"), ("state", "left of"), onto=css("b"))],
        "<i>A</i> <b>B</b>",
        "<b>B</b> <i>A</i>",
        "not left of",
    ),
    "a field's error": Case(
        [element(NAME, ("has", "Required"), of="error")],
        f"<div>{FIELD}<p class=error>Required</div><div><input></div>",
        f"<div>{FIELD}</div><div><input><p class=error>Required</div>",
        "it has none",
    ),
    "an image has loaded": Case(
        [element(css("img"), ("state", "loaded"))],
        f"<img alt=Crest src='data:image/png;base64,{b64encode(png(0, 0, 0)).decode()}'>",
        "<img alt=Crest src=/field>",
        "not loaded",
    ),
    "one row more": Case(
        [
            m.Remember("rows", role("list"), reads=m.Assert(m.Subject("records"), of="count")),
            m.Click(GO),
            m.Assert(m.Subject("records"), (m.Test("is", "{{rows}} + 1", sum=True),), of="count", target=role("list")),
        ],
        *(
            f"<ul><li>A<li>B</ul><button onclick=\"previousSibling.innerHTML += '{more}'\">Go</button>"
            for more in ("<li>C", "<li>C<li>C")
        ),
        "it is 4",
    ),
    "accessible": Case([m.Accessible()], SOUND, SOUND + "<input>", "(label)"),
    "looks like": Case(
        [m.LooksLike("red", (css("#p1"),), target=css("#p0"), file="red")],
        picture("red", "blue"),
        picture("blue"),
        "400 pixels",
    ),
    "no baseline": Case([m.LooksLike("gone", file="gone")], bad="Here", reason="qagent compile", verdict="error"),
    "evaluate": Case(
        [
            m.Evaluate("count.js", "p", (m.ReplyCondition("count", "more than", "1"),), "found"),
            m.Shows("{{found.count}}"),
        ],
        "<p>1<p>2",
        "<p>1",
        "count more than 1",
    ),
    "run until its output holds": Case(
        [
            m.Remember("n", css("p")),
            replace(prints('{"rows": {{n}}}'), conditions=(m.ReplyCondition("rows", "is", "2"),)),
        ],
        "<p>2",
        "<p>3",
        "it is 3",
        hangs=True,
    ),
    "optional check": Case([IS_DONE], "Here", step={"optional": True}),
    "optional step off the app": Case(
        [m.Navigate("${OTHER_URL}")], bad="Here", reason="allowed_hosts", verdict="error", step={"optional": True}
    ),
    "judged, with no model": Case([m.Judged("it is there")], bad="Here", reason="model", verdict="error"),
    "wait": Case([IS_DONE], f"Here<script>setTimeout(() => {DONE}, 1600)</script>", step={"waits": True}),
}
RUNS = {
    f"{name} {outcome}": (case, page)
    for name, case in CASES.items()
    for outcome, page in (("passes", case.good), ("fails", case.bad))
    if page
}
# Playwright Test starts a new worker and browser after each failure, unless it was told to expect that one.
EXPECTING_FAILURES = """
import base from './playwright.config';
const baseURL = ({}, use, info) => (info.fail(info.title.endsWith(' fails')), use(undefined));
// A spec has the flow's time, whatever Playwright Test would give it.
export default { ...base, workers: 2, timeout: 1500, use: { ...base.use, baseURL } };
"""


@pytest.fixture(scope="module")
def both_ways(module_project, module_server):
    project, server = module_project, module_server
    server.page("/broken", "", method="POST", status=500)
    server.page("/broken", "Oops", status=500)
    server.page("/slow", "", method="POST", delay=60)
    server.page("/field", "<input>")
    server.page("/echo", '{"boat": "Tern"}', method="POST", headers={"Content-Type": "application/json"})
    wiring = f"document.forms[0].onsubmit = () => ({DONE}, false)"
    server.page("/wiring.js", wiring, headers={"Content-Type": "text/javascript"}, delay=1)
    scripts = {}
    for number, (name, (case, page)) in enumerate(RUNS.items()):
        server.handle(f"/case/{number}", page if callable(page) else lambda _, page=page: page)
        # On a busy machine, an action before the one that hangs can take over a second.
        timeout = (4 if len(case.moves) > 1 else 1) if case.hangs and page is case.bad else None
        scripts[name] = [
            ScriptStep("open", (m.Navigate(f"/case/{number}"),)),
            ScriptStep("try", tuple(case.moves), timeout=timeout, **case.step),
        ]
    for name in ("note.txt", "other.txt"):
        (project.folder / name).write_text("A note")
    (project.folder / "state.json").write_text('{"cookies": [], "origins": []}')
    project.env = {"PASSWORD": PASSWORD, "OTHER_URL": server.other_url}
    project.write([flow(name, shown("Home")) for name in RUNS], execution={"concurrency": 4})
    project.store(scripts)
    project.install_playwright_test()
    (project.folder / "count.js").write_text(
        "// A note.\nexport default (of) => ({ count: document.querySelectorAll(of).length });\n"
    )
    (project.scripts / f"red.chromium-{sys.platform}.png").write_bytes(png(255, 0, 0))
    (project.scripts / "parity.config.ts").write_text(EXPECTING_FAILURES)
    return project.run("test", "--strict"), project.run_specs("--config=parity.config.ts")


def test_the_cases_cover_every_action_and_check_passing_and_failing():
    for side in ("good", "bad"):
        covered = {type(move) for case in CASES.values() if getattr(case, side) for move in case.moves}
        # No spec can pass what a model judges.
        assert covered == set(get_args(m.Move)) - ({m.Judged} if side == "good" else set())


def test_every_failing_case_has_a_reason():
    assert [name for name, case in CASES.items() if case.bad and not case.reason] == []


@pytest.mark.parametrize("name", RUNS)
def test_replay_and_the_spec_agree(both_ways, name):
    replay, spec = both_ways
    case, _ = RUNS[name]
    verdicts = ("passed", "passed") if name.endswith("passes") else (case.verdict, "failed")
    assert (replay.statuses[name], spec.statuses[name]) == verdicts, (replay.flow(name), spec.flow(name))
    if name.endswith("fails"):
        assert replay.problem(name)["intent"] == "try"
        assert case.reason in replay.problem(name)["observation"]
        assert spec.flow(name)["steps"][0]["status"] == "passed"
        assert (case.spec_reason or case.reason) in spec.flow(name)["observation"]
