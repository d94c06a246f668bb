"""Scripts with every move, locator, field and choice of format 1. It imports the release, and not today's code."""

from inspect import get_annotations
from typing import Literal, get_args, get_origin

import msgspec
from support import flow, go, verify

from qagent.config.load import load_config
from qagent.core import moves as m
from qagent.core.script import Script, ScriptStep


def at(*parts):
    return m.Element(parts)


def one(by, value, name=None, **filters):
    return at(m.Part(by, value, name, **filters))


def css(selector, **filters):
    return one("css", selector, **filters)


def button(name):
    return one("role", "button", name)


def field(label):
    return one("label", label)


def state(name, target, **keys):
    return m.InState(name, target=target, **keys)


def prints(text, name=None):
    return m.RunCommand(("${PYTHON:-python3}", "-c", "import sys; print(sys.argv[1])", text), name)


ROWS = css("tbody tr")
BOAT = [
    m.Condition("name", "is", "Heron"),
    m.Condition("name", "is", "Gull", negated=True),
    m.Condition(":body", "contains", "Bob"),
    m.Condition("crew.1", "exists"),
    m.Condition("faults", "is empty"),
    m.Condition("length", "at least", "7"),
    m.Condition("crew.length", "at most", "2"),
]
# By page, then by step.
MOVES = {
    "text": {
        "whole words": [m.Shows("0 results")],
        "stated": [m.Shows("settled", "stated")],
        "exact": [m.Shows("Open", "exact", target=css("#hours"))],
        "among items": [m.Shows("Rope", among="items")],
        "among controls": [m.Shows("Print", among="controls")],
        "among headings": [m.Shows("Stock", among="headings")],
        "among placeholders": [m.Shows("Find", among="placeholders")],
        "absent": [m.Shows("Anchor", negated=True, anchor="Stock")],
        "absent on the right page": [m.Shows("Sails", negated=True, anchor="Chandlery")],
    },
    "tables": {
        "among columns": [m.Shows("Berth", among="columns")],
        "under a column": [m.Shows("Paid", column="State", target=one("role", "row", showing="Ada"))],
        "in one of many": [m.Shows("Bob", many=True, target=ROWS)],
        "in every one": [m.Shows("Sail", column="Kind", every=True, target=ROWS)],
        "exactly": [m.Count(2, 2, target=css("#numbers li"))],
        "at least inside": [m.Count(2, inside=True, target=css("#colours"))],
        "at most": [m.Count(0, 1, target=css("#birds li"), anchor="Berths")],
        "in order": [m.Order(("Spring", "Autumn"))],
    },
    "notices": {
        "success": [m.Click(button("Order")), m.Message("success", ("saved",), denies=False)],
        "error": [m.Message("error", ("charged",), denies=True)],
        "warning": [m.Message("warning")],
        "no message": [m.Message(words=("expired",), negated=True, anchor="Orders")],
        "element": [m.Visible(target=css("#flag"))],
        "no element": [m.Visible(target=css("#secret"), negated=True, anchor="Orders")],
        "widgets": [m.Visible("menu"), m.Visible("table"), m.Visible("form")],
        "no spinner": [m.Visible("spinner", negated=True, anchor="Orders", passing=True)],
        "no dialog": [m.Visible("dialog", negated=True, anchor="Orders")],
    },
    "states": {
        "checked": [state("checked", field("News"))],
        "all enabled": [state("enabled", css("#pair button"), every=True)],
        "selected": [state("selected", one("role", "tab"))],
        "not expanded": [state("expanded", button("More"), negated=True)],
        **{name: [state(name, field("Town"))] for name in ("focused", "editable", "required", "invalid")},
        "styled": [
            state(name, one("text", text))
            for name, text in (("struck", "Gone"), ("bold", "Heavy"), ("italic", "Slanted"))
        ],
    },
    "values": {
        "value": [m.Holds("Leeds", target=field("Town"))],
        "part of a value": [m.Holds("Ada", partly=True, target=field("Name"))],
        "another value": [m.Holds("Red", negated=True, target=field("Colour"))],
        "title": [m.Address("title", "Club desk", "is")],
        "address": [m.Address("url", "/desk"), m.Address("url", "#front", "ends")],
        "signed in": [m.SignedIn()],
        "native dialog": [
            m.Click(button("Leave"), dialog=m.DialogAnswer(accept=False)),
            m.NativeDialog("Cast off", "dismissed"),
            m.Shows("Stayed"),
        ],
        "prompt": [
            m.Click(button("Rename"), dialog=m.DialogAnswer(text="Nemo")),
            m.NativeDialog(answered="accepted"),
            m.Shows("Named Nemo"),
        ],
        "download": [m.Click(one("role", "link", "Get")), m.Downloaded("*.txt", "Leeds")],
        "no download": [m.Click(one("role", "link", "Stay")), m.Downloaded(negated=True, anchor="Desk")],
    },
    "locators": {
        "test id and loose text": [
            m.Shows("Go", target=at(m.Part("testid", "box"), m.Part("text", "Chapter 1", loose=True)))
        ],
        "placeholder": [m.Visible(target=one("placeholder", "Find"))],
        "alt": [m.Visible(target=one("alt", "Logo"))],
        "title": [m.Visible(target=one("title", "Tip"))],
        "loose name": [m.Visible(target=one("role", "button", "Cart", loose=True))],
        "showing": [m.Shows("rows", target=css(".crew", showing="Ada"))],
        "showing loosely": [m.Shows("Stop", target=css(".card", showing="Chapter 11", showing_loose=True))],
        "position": [
            m.Shows(text, target=css("li", visible=True, nth=nth))
            for nth, text in ((0, "Ash"), (1, "Birch"), (-1, "Cedar"))
        ],
        "frame": [m.Shows("Inner", target=at(m.Part("css", "iframe", frame=True), m.Part("role", "heading")))],
    },
    "defects": {
        "server-error": [m.FreeOf("server-error", "GET /yard/crane")],
        "uncaught": [m.FreeOf("uncaught", "Adrift")],
        "dead-link": [m.FreeOf("dead-link", "/lost")],
        "dead-file": [m.FreeOf("dead-file", "/static/lost.js")],
        "junk": [m.FreeOf("junk", "undefined in p")],
        "error-page": [m.FreeOf("error-page", "/moves/defects")],
        "overflow": [m.Resize(375, 667), m.FreeOf("overflow", "p")],
        "trap": [m.TabThrough(), m.FreeOf("trap", "'Sound'")],
        "after a click": [m.Click(button("Sound")), m.FreeOf("inert"), m.FreeOf("markup"), m.FreeOf("duplicate")],
    },
    "axe": {"accessibility": [m.FreeOf("accessibility", "html-has-lang")]},
    "actions": {
        "click": [m.Click(button("Once"), wired_late=True, patient=True), m.Shows("Clicked")],
        "hover": [m.Hover(button("Near")), m.Shows("Hovered")],
        "select": [m.Select(one("role", "combobox"), "Large"), m.Shows("Chosen")],
        "drag": [m.Drag(css("#card"), css("#bin")), m.Shows("Dropped")],
        "double-click": [m.Click(button("Twice"), double=True), m.Shows("Doubled")],
        "fill and press": [
            *(m.Fill(field("Plain"), "{{unique}}"), m.Press("a", field("Plain")), m.Press("Shift+B")),
            m.Holds("{{unique}}aB", target=field("Plain")),
        ],
        "type": [
            *(m.Fill(field("Keyed"), "ab", keys="all"), m.Shows("Keyed a")),
            *(m.Fill(field("Last"), "ab", keys="last"), m.Shows("Last ab")),
        ],
        "fill a secret": [
            m.Fill(field("Hidden"), "secret:CLUB_PASSWORD", secret=True),
            m.Holds("secret:CLUB_PASSWORD", target=field("Hidden")),
        ],
        "check and uncheck": [
            *(m.SetChecked(field("Agree"), True), state("checked", field("Agree"))),
            *(m.SetChecked(field("Agree"), False), state("checked", field("Agree"), negated=True)),
        ],
        "upload": [m.Upload(field("Chart"), "chart.txt"), m.Shows("chart.txt")],
        "one-time code": [m.EnterCode(field("Code"), "secret:CLUB_TOTP", button("Send"), True), m.Shows("Code taken")],
        "scroll": [m.Scroll("Keel"), m.Scroll(), m.Settle(), m.Shows("Scrolled")],
        "new tab": [m.Click(one("role", "link", "Fees"), opens_page=True), m.Shows("Mooring fees")],
    },
    "outside": {
        "remember": [
            *(m.Remember("ticket", pattern="Ticket * is yours"), m.Remember("skipper", css("#skipper"))),
            m.Shows("Got {{ticket}} for {{skipper}}"),
        ],
        "request and run": [
            m.Request("GET", "/api/boat", conditions=tuple(BOAT), name="boat"),
            *(prints('{"kind": "Dinghy"}'), prints('{"kind": "Skiff"}', "other")),
            m.Shows("{{boat.name}} {{kind}} {{other.kind}}"),
        ],
        "request with a body": [
            m.Request(
                *("POST", "/api/echo"),
                **body,
                headers={"X-Club": "Harbour"},
                conditions=(m.Condition(":status", "is", "201"), *(m.Condition(":body", "contains", w) for w in words)),
            )
            for body, words in (({"json": {"knot": "bowline"}}, ("Harbour", "bowline")), ({"text": "reef"}, ("reef",)))
        ],
        "history": [
            *(m.Navigate("/sums"), m.History("back"), m.Shows("Office")),
            *(m.History("forward"), m.Shows("Mooring fees")),
        ],
        "cookies": [m.Navigate("/cookies"), m.UseCookies("flag=blue"), m.History("reload"), m.Shows("flag=blue")],
        "HTTP authentication": [m.Navigate("/vault"), m.UseHttpAuth("ada", "secret:CLUB_PASSWORD"), m.Shows("Vault")],
        "another role": [m.SwitchRole("staff"), m.UseState(".auth/staff.json"), m.Shows("Harbour Club")],
        "optional": [m.Click(button("Close the tour"))],
    },
}
STEP_KEYS = {
    "optional": {"optional": True},
    "scroll": {"waits": True, "timeout": 20},
    "exact": {"interpreted": "the hours read Open", "by_model": True},
}
JUDGED = "the flag is at half mast"


def write_every_move(project):
    flows = [flow(page, go(f"/moves/{page}?visit={{{{unique}}}}"), *map(verify, MOVES[page])) for page in MOVES]
    flows = [one | {"tags": ["moves"]} for one in flows] + [flow("judged", verify(JUDGED, judge="model"))]
    (project.folder / "qa/moves.json").write_bytes(msgspec.json.format(msgspec.json.encode({"flows": flows})) + b"\n")
    (project.folder / "chart.txt").write_text("Soundings in metres\n")
    written = {one.name: one.steps for one in load_config(project.config_path).flows}
    scripts = {
        page: [ScriptStep(written[page][0].intent, (m.Navigate(written[page][0].target),))]
        + [ScriptStep(name, tuple(moves), **STEP_KEYS.get(name, {})) for name, moves in steps.items()]
        for page, steps in MOVES.items()
    }
    project.store(scripts | {"judged": [ScriptStep(JUDGED, (m.Judged(JUDGED),))]})
    texts = [path.read_text() for path in project.scripts.glob("*.script.json")]
    used = set(_used([msgspec.json.decode(text, type=Script) for text in texts]))
    assert not (unused := set(_possible(Script, set())) - used), unused


def _owner(kind, name):
    return next(base.__name__ for base in kind.__mro__ if name in get_annotations(base))


def _used(value):
    if isinstance(value, list | tuple):
        for item in value:
            yield from _used(item)
    elif isinstance(value, msgspec.Struct):
        yield type(value).__name__
        for part in msgspec.structs.fields(value):
            held, owner = getattr(value, part.name), _owner(type(value), part.name)
            yield from [(owner, part.name)] if held != part.default and held != {} else []
            yield from [(owner, part.name, held)] if isinstance(held, str) else []
            yield from _used(held)


def _possible(kind, seen, place=()):
    if get_origin(kind) is Literal:
        yield from ((*place, choice) for choice in get_args(kind))
    elif get_args(kind):
        for inner in get_args(kind):
            yield from _possible(inner, seen, place)
    # No script holds a pick.
    elif isinstance(kind, type) and issubclass(kind, msgspec.Struct) and kind not in {m.Pick, *seen}:
        seen.add(kind)
        yield kind.__name__
        for part in msgspec.structs.fields(kind):
            yield (_owner(kind, part.name), part.name)
            yield from _possible(part.type, seen, (_owner(kind, part.name), part.name))
