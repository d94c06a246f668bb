"""The app that the stored files of every release were written against. Add pages, and change none."""

from support import Reply, redirect

PASSWORD = "not-a-real-password"
ENV = {
    "CLUB_PASSWORD": PASSWORD,
    "CLUB_TOTP": "otpauth://totp/club?secret=MFRGGZDFMZTWQ2LK&period=2",
    "QAGENT_AUTH_ADMIN_USERNAME": "ada",
    "QAGENT_AUTH_ADMIN_PASSWORD": PASSWORD,
}
JSON = {"Content-Type": "application/json"}

SIGN_IN = """<h1>Sign in</h1><form method=post action=/session><label>Username <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
MEMBERS = """<title>Members</title><h1>Members</h1><p>Everyone who may borrow a boat</p><a href=/out>Sign out</a>
<form id=joining aria-label=Joining><label>Name <input id=newcomer name=name></label><button>Add</button></form>
<table><thead><tr><th>Member<th>Town<th>Actions<tbody id=roll>
<tr><td>Ada<td>Leeds<td><button>Remove</button> <button onclick="this.after(' Renewed')">Renew</button>
<tr><td>Bob<td>York<td><button>Remove</button></table>
<script>
joining.onsubmit = () => {
  roll.insertRow().innerHTML = `<td>${newcomer.value}<td>Hull<td><button>Remove</button>`;
  return false;
};
roll.onclick = ({target}) => target.textContent === 'Remove' && target.closest('tr').remove();
</script>"""
SUMS = """<h1>Mooring fees</h1><p>Summer and winter together</p><button id=add class=primary>Add up</button>
<p id=total></p><script src=/static/sums.js></script>"""
SUMS_JS = """function addUp() {
  document.getElementById('total').textContent = `Due: ${30 + 12} pounds`;
}

function neverCalled() {
  return 1;
}

document.getElementById('add').onclick = addUp;
"""
BY_HAND = """<h1>Welcome</h1><script>
document.cookie = 'pass=brass'; localStorage.locker = 'seven'; sessionStorage.shift = 'early';
indexedDB.open('club').onupgradeneeded = ({target}) => target.result.createObjectStore('keys').put('boathouse', 1);
</script>"""
LOCKER = """<h1>Locker</h1><a href=/out>Sign out</a><p id=kept></p><script>
indexedDB.open('club').onsuccess = ({target}) => {
  target.result.transaction('keys').objectStore('keys').get(1).onsuccess = ({target}) =>
    kept.textContent = [document.cookie.slice(5), localStorage.locker, sessionStorage.shift, target.result].join(' ');
};
</script>"""
EXPORT = """<h1>Export</h1><button onclick="setTimeout(() => this.after(' Ready'), 2500)">Start</button>"""
BELL = """<h1>Bell</h1><button>Polish</button><button onclick="fetch('/ring', {method: 'POST'})">Ring</button>"""
YARD = """<html lang=en><title>Yard</title><h1>Yard</h1>
<p><a href=/yard/crane>Crane</a><p><a href=/yard/tides>Tides</a><p><a href=/yard/slip>Slipway</a>"""

# Each page has the text that a fault replaces, and what with. The keys name the step that must then fail.
FAULTS = {
    "text": {
        "whole words": ("<p>0 results", "<p>10 results"),
        "stated": ("is settled", "is not settled"),
        "exact": ("<b>Open</b>", "<b>Open late</b>"),
        "among items": ("<li>Rope</li>", "</ul>Rope<ul>"),
        "among controls": ("<button>Print</button>", "Print"),
        "among headings": ("<h2>Stock</h2>", "<p>Stock</p>"),
        "among placeholders": ("placeholder=Find>", "> Find"),
        "absent": ("<li>Oar", "<li>Anchor<li>Oar"),
        "absent on the right page": ("Chandlery", "Somewhere else"),
    },
    "tables": {
        "among columns": ("<th>Berth", "<th>Place"),
        "under a column": ("<td>Paid<td>North", "<td>North<td>Paid"),
        "in one of many": ("<td>Bob", "<td>Bea"),
        "in every one": ("<td>Due<td>South<td>Sail", "<td>Due<td>South<td>Motor"),
        "exactly": ("<li>Two", "<li>Two<li>Three"),
        "at least inside": ("<li>Red<li>Green", "<li>Red"),
        "at most": ("<li>Gull", "<li>Gull<li>Tern"),
        "in order": ("<p>Spring<p>Autumn", "<p>Autumn<p>Spring"),
    },
    "notices": {
        "success": ("success>Order saved", "success>Order queued"),
        "error": ("was not charged", "was charged"),
        "warning": ("<p role=alert class=warning>Stock is low", ""),
        "no message": ("Stock is low", "Stock is low and the order expired"),
        "element": ("<p id=flag>", "<p id=flag hidden>"),
        "no element": ("<p id=secret hidden>", "<p id=secret>"),
        "widgets": ("<ul role=menu>", "<ul role=menu hidden>"),
        "no dialog": ("<dialog>", "<dialog open>"),
    },
    "states": {
        "checked": ("checkbox checked", "checkbox"),
        "all enabled": ("<button>Two", "<button disabled>Two"),
        "selected": ("aria-selected=true", "aria-selected=false"),
        "not expanded": ("aria-expanded=false", "aria-expanded=true"),
        "focused": ("town.focus()", ""),
        "editable": ("<input id=town", "<input readonly id=town"),
        "required": (" required", ""),
        "invalid": ("aria-invalid=true", ""),
        "styled": ("<s>Gone</s>", "Gone"),
    },
    "values": {
        "value": ("value=Leeds", "value='Leeds East'"),
        "part of a value": ("Ada King", "Bea King"),
        "another value": ("value=Blue", "value=Red"),
        "title": ("Club desk</title>", "Club desk two</title>"),
        "address": ("#front", "#back"),
        "signed in": ("<a href=/out>Sign out</a>", SIGN_IN),
        "native dialog": ("Cast off?", "Moor?"),
        "download": ("data:,Leeds", "data:,York"),
        "no download": ("<a href=#front>Stay", "<a download=more.txt href=data:,More>Stay"),
    },
    "locators": {
        "test id and loose text": ("Chapter 1: Go", "Chapter 1: Wait"),
        "placeholder": ("placeholder=Find", "placeholder=Finder"),
        "alt": ("alt=Logo", "alt=Logos"),
        "title": ("title=Tip", "title=Tips"),
        "loose name": ("Cart (2)", "Carton (2)"),
        "showing": ("<b>Ada</b> rows", "<b>Ada</b> sails"),
        "showing loosely": ("Chapter 11: Stop", "Chapter 11: Halt"),
        "position": ("<li>Ash<li>Birch", "<li>Birch<li>Ash"),
        "frame": ("<h2>Inner", "<h2>Outer"),
    },
    "defects": {
        "server-error": ("fetch('/api/boat')", "fetch('/yard/crane')"),
        "uncaught": ("let calm", "throw new Error('Adrift'); let calm"),
        "dead-link": ("href=/ ", "href=/lost "),
        "dead-file": ("/static/empty.js", "/static/lost.js"),
        "junk": ("Depth: 4", "Depth: undefined"),
        "error-page": ("<h1>Survey", "<h1>Something went wrong"),
        "overflow": ("<p>Depth", "<p style=width:900px>Depth"),
        "trap": ("<button ", "<button onkeydown='return false' "),
    },
    "actions": {
        "click": ("onclick=\"say('Clicked')\"", ""),
        "hover": ("onmouseenter", "title"),
        "select": ("say(this.value)", ""),
        "drag": ("say('Dropped')", ""),
    },
    "outside": {"remember": ("Got A7", "Got B8")},
}
SAY = """<script>
const say = (text) => document.body.append(Object.assign(document.createElement('p'), {textContent: text}));
</script>"""
MOVE_PAGES = {
    "text": """<h1>Chandlery</h1><p>0 results<p>The bill is settled<p id=hours><b>Open</b></p><h2>Stock</h2>
        <ul><li>Rope</li><li>Oar</ul><button>Print</button><input placeholder=Find>""",
    "tables": """<h1>Berths</h1><table><thead><tr><th>Who<th>State<th>Berth<th>Kind<tbody>
        <tr><td>Ada<td>Paid<td>North<td>Sail<tr><td>Bob<td>Due<td>South<td>Sail</table>
        <ul id=numbers><li>One<li>Two</ul><ul id=colours><li>Red<li>Green</ul><ul id=birds><li>Gull</ul>
        <p>Spring<p>Autumn""",
    "notices": """<h1>Orders</h1><button onclick="notes.hidden = false">Order</button><div id=notes hidden>
        <p role=status class=success>Order saved<p role=alert class=error>Your card was not charged
        <p role=alert class=warning>Stock is low</div><p id=flag>Flag<p id=secret hidden>Secret</p>
        <ul role=menu><li role=menuitem>Copy</ul><table><tr><th>Item<tr><td>Rope</table>
        <form aria-label=Note><input aria-label=Note></form><progress hidden class=spinner></progress>
        <dialog>Sure?</dialog>""",
    "states": """<h1>Settings</h1><label><input type=checkbox checked> News</label>
        <p id=pair><button>One</button><button>Two</button></p>
        <div role=tablist><button role=tab aria-selected=true>Details</button></div>
        <button aria-expanded=false>More</button><label>Town <input id=town required aria-invalid=true></label>
        <p><s>Gone</s><p><b>Heavy</b><p><i>Slanted</i><script>town.focus()</script>""",
    "values": """<title>Club desk</title><h1>Desk</h1><a href=/out>Sign out</a>
        <label>Town <input value=Leeds></label><label>Name <input value='Ada King'></label>
        <label>Colour <input value=Blue></label><script>history.replaceState(null, '', '/desk#front')</script>
        <button onclick="say(confirm('Cast off?') ? 'Gone' : 'Stayed')">Leave</button>
        <button onclick="say(`Named ${prompt('Name?')}`)">Rename</button>
        <a download=towns.txt href=data:,Leeds>Get</a> <a href=#front>Stay</a>""",
    "locators": """<h1>Library</h1><div data-testid=box><p>Chapter 1: Go</p></div>
        <div class=card><p>Chapter 1: Again</p></div><div class=card><p>Chapter 11: Stop</p></div>
        <input placeholder=Find><img alt=Logo width=20 height=20><b title=Tip>Hint</b>
        <button>Cart (2)</button><button>Carts</button>
        <div class=crew><b>Ada</b> rows</div><div class=crew><b>Ada King</b> steers</div>
        <ul><li hidden>Yew<li>Ash<li>Birch<li>Cedar</ul><iframe srcdoc='<h2>Inner</h2>'></iframe>""",
    "defects": """<html lang=en><title>Survey</title><h1>Survey</h1><p>Depth: 4</p><a href=/ >Home</a>
        <button onclick="say('Sounded')">Sound</button><input aria-label=Note><script src=/static/empty.js></script>
        <script>fetch('/api/boat'); let calm</script>""",
    "axe": "<html lang=en><title>Access</title><h1>Access</h1>",
    "actions": """<h1>Workshop</h1><button onclick="say('Clicked')">Once</button>
        <button ondblclick="say('Doubled')">Twice</button><button onmouseenter="say('Hovered')">Near</button>
        <label>Size <select onchange="say(this.value)"><option>Small<option value=Chosen>Large</select></label>
        <p id=card draggable=true>Card<p id=bin ondragover="return false" ondrop="say('Dropped')">Bin</p>
        <label>Plain <input></label><label>Keyed <input onkeyup="say(`Keyed ${this.value}`)"></label>
        <label>Last <input onkeyup="say(`Last ${this.value}`)"></label><label>Hidden <input type=password></label>
        <label><input type=checkbox> Agree</label>
        <label>Chart <input type=file onchange="say(this.files[0].name)"></label>
        <label>Code <input id=code></label>
        <button onclick="/^\\d{6}$/.test(code.value) && (code.parentNode.remove(), say('Code taken'))">Send</button>
        <a href=/sums target=_blank>Fees</a><div style=height:2000px></div><p>Keel</p>
        <script>onscroll = () => scrollY > 1000 && (onscroll = null, say('Scrolled'))</script>""",
    "outside": "<h1>Office</h1><p>Ticket A7 is yours<p id=skipper>Ada<p>Got A7 for Ada<p>Heron Dinghy Skiff",
}


def serve(server, variant="working"):
    """`variant` is "working", "broken", or "relabelled".

    Gives the fault that each visit to a page of `MOVE_PAGES` met. While broken, each visit meets the page's next one.
    """
    broken, met = variant == "broken", {}

    def home(request):
        cookie = request.headers.get("Cookie", "")
        return "<h1>Harbour Club</h1><a href=/out>Sign out</a>" if "user=" in cookie or "pass=" in cookie else SIGN_IN

    def sign_in(request):
        known = request.form == {"user": "ada", "password": PASSWORD}
        return redirect("/", Set_Cookie="user=ada") if known else f"<p role=alert>Wrong password</p>{SIGN_IN}"

    def move_page(request):
        name = request.path.removeprefix("/moves/")
        if not broken:
            return MOVE_PAGES[name] + SAY
        visits, faults = met.setdefault(name, {}), list(FAULTS[name])
        fault = visits.setdefault(request.query["visit"], faults[len(visits) % len(faults)])
        return MOVE_PAGES[name].replace(*FAULTS[name][fault]) + SAY

    def echo(request):
        return Reply(f"{request.headers['X-Club']} {request.body.decode()}", 201, {"Content-Type": "text/plain"})

    def guarded(request):
        return "<h1>Vault</h1>" if request.headers["Authorization"] else Reply("", 401, {"WWW-Authenticate": "Basic"})

    script = {"Content-Type": "text/javascript"}
    server.handle("/", home)
    server.handle("/session", sign_in, method="POST")
    server.page("/members", MEMBERS.replace("Hull", "Nowhere").replace("Leeds", "Bath") if broken else MEMBERS)
    server.page("/sums", SUMS.replace("Add up", "Add it all up") if variant == "relabelled" else SUMS)
    server.page("/static/sums.js", SUMS_JS.replace("+ 12", "- 12") if broken else SUMS_JS, headers=script)
    server.page("/static/empty.js", ";", headers=script)
    server.page("/by-hand", BY_HAND)
    server.page("/locker", LOCKER.replace("localStorage.locker", "'none'") if broken else LOCKER)
    server.page("/api/visitors", "", method="DELETE", status=204)
    server.page("/api/boat", '{"name": "Heron", "crew": ["Ada", "Bob"], "faults": [], "length": 7}', headers=JSON)
    server.handle("/api/echo", echo, method="POST")
    server.handle("/vault", guarded)
    server.handle("/cookies", lambda request: f"<h1>Cookies</h1><p>{request.headers['Cookie']}")
    server.page("/export", EXPORT)
    server.page("/bell", BELL)
    server.page("/ring", "", method="POST", status=500)
    server.page("/yard", YARD)
    server.page("/yard/crane", "<h1>Internal Server Error</h1>", status=500)
    server.page("/yard/tides", "<html lang=en><title>Tides</title><h1>Tides</h1><p>High water: undefined")
    server.page("/yard/slip", "<html lang=en><title>Slipway</title><h1>Slipway</h1><p>Free all day")
    for name in MOVE_PAGES:
        server.handle(f"/moves/{name}", move_page)
    return met
