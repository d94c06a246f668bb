"""The wordings in docs/flows.md, docs/hard-pages.md and docs/teams.md of the release, each on an ordinary page."""

from dataclasses import dataclass

from support import click, fill, shown, verify

# A control with `data-n` tells the server when it is used, so that no check of QAgent's has to vouch for an action.
TELLS = """<script>
async function tell(what) {
  await fetch('/used', {method: 'POST', body: new URLSearchParams({page: location.pathname, what})});
  (document.querySelector('dialog[open]') ?? document.body).append(' Noted');
}
addEventListener('submit', (event) => event.preventDefault());
addEventListener('click', (event) => {
  const control = event.composedPath().find((one) => one.dataset?.n);
  if (!control || control.matches('input, textarea, select, [contenteditable]')) return;
  event.preventDefault();
  tell(control.dataset.n);
});
addEventListener('input', (event) => {
  const [field] = event.composedPath();
  const value = field.type === 'checkbox' ? field.checked : (field.files?.[0].name ?? field.value ?? field.innerText);
  if (field.dataset.n) tell(`${field.dataset.n}=${value}`);
});
</script>"""


@dataclass
class Case:
    steps: list
    page: str
    # The text of the page that is replaced to make the last step false, and what with.
    untrue: tuple[str, str] | None = None
    # What the page tells the server.
    used: str | None = None
    verdict: str = "passed"
    # The page is JSON, for a request.
    api: bool = False


def uses(page, used, *steps):
    return Case([*steps, shown("Noted")], page + TELLS, used=used)


def clicks(page, targets):
    return {f"click {target}": uses(page, used, click(target)) for target, used in targets.items()}


def checks(page, sentences, before=()):
    return {sentence: Case([*before, verify(sentence)], page, untrue) for sentence, untrue in sentences.items()}


def declined(page, step):
    return Case([step], page + TELLS, verdict="error")


def member(name, town, status):
    return f"""<tr><td><input type=checkbox data-n='pick {name}'><td>{name}<td>{town}<td>{status}
        <td><button data-n='remove {name}'>Remove</button></tr>"""


ADA, BOB, CLEO = member("Ada", "Leeds", "Active"), member("Bob", "York", "Active"), member("Cleo 11", "Hull", "Lapsed")
MEMBERS = f"""<title>Members | Harbour Club</title><h1>Members</h1><p>Welcome back, Eve</p>
    <table><thead><tr><th><th>Name<th>Town<th>Status<th>Actions<tbody>{ADA}{BOB}{CLEO}</table>"""
PROFILE = """<header><a href=/ data-n=home>Harbour Club</a> <a href=/basket data-n=basket>Basket (3)</a>
    <input type=search placeholder='Search members' data-n=search>
    <button data-n=gear><svg class=icon-gear width=16 height=16><circle cx=8 cy=8 r=6 /></svg></button></header>
    <main><h1>Profile</h1><div role=tablist><button role=tab aria-selected=true data-n=details>Details</button>
    <button role=tab aria-selected=false data-n=history>History</button></div>
    <form><p><label>Email <input type=email value=ada@example.test data-n=email></label>
    <p><label>Nickname <input data-n=nickname></label><p><label>Notes <textarea data-n=notes></textarea></label>
    <p><label for=country>Country</label>
    <select id=country data-n=country><option>France<option selected>Ireland<option>Spain</select>
    <p><label><input type=checkbox checked data-n=newsletter> Newsletter</label>
    <p><button data-n=save>Save</button> <button data-n=another>Save and add another</button>
    <button data-n=continue>Save and continue editing</button> <button type=button data-n=duplicate>Duplicate</button>
    <button disabled>Publish</button></form><a href=/help data-n=help>Help</a></main>"""
ORDER = """<h1>Your order</h1><dl><dt>Order status<dd>Confirmed<dt>Delivery<dd>$4.00<dt>Total<dd>$24.00</dl>
    <section><h2>Billing</h2><p>Confirmed by card</p><button data-n=billing>Edit</button></section>
    <section><h2>Shipping</h2><p>Packed today</p><button data-n=shipping>Edit</button></section>
    <ul><li>New Quay<li><s>Old Quay</s></ul>"""
BRAKES = """<tr><td><a href=/jobs/41 data-n='number 41'>41</a><td><a href=/jobs/41 data-n=brakes>Front brakes squeal</a>
    <td>Repair<td>Waiting<td>£18.00<td>March</tr>"""
CHAIN = """<tr><td><a href=/jobs/42 data-n='number 42'>42</a><td>Chain skips uphill
    <td>Repair<td>Ready<td>£30.50<td>June</tr>"""
JOBS = f"""<nav><a href=/jobs data-n=jobs>Jobs</a> <a href=/parts data-n=parts>Parts</a></nav><h1>Jobs</h1>
    <table><thead><tr><th>Number<th><a href=?sort=title data-n=title>Title</a><th>Kind<th>Stage<th>Cost<th>Opened
    <tbody>{BRAKES}{CHAIN}</table>
    <nav aria-label=Pagination><a href=?page=1 data-n=1>1</a> <a href=?page=2 data-n=2>2</a></nav>"""
BOATS = """<h1>Boats</h1><table><thead><tr><th>Boat<th>Berth<tbody><tr data-n=heron><td><a href=/1>Heron</a><td>North
    <tr data-n=skiff><td><a href=/2>Skiff</a><td>South</table>"""
RESULTS = f"<h1>Search</h1><p>10 results</p><ul>{''.join(f'<li>Knot {letter}' for letter in 'ABCDEFGHIJ')}</ul>"
ADDED = """<h1>Members</h1><button onclick="note.hidden = false">Add</button>
    <p id=note hidden role=status class='alert alert-success'>Ada was added successfully.</p>"""
REFUSED = ("role=status class='alert alert-success'>Ada was added successfully", "role=alert class=error>That failed")
CLOSING = """<h1>Desk</h1><dialog id=box><p>Tides have changed</p><button onclick="box.close()">Close</button></dialog>
    <script>box.showModal()</script>"""
LOADING = """<h1>Tides</h1><div id=wheel class=spinner role=progressbar aria-label=Loading>Loading</div>
    <script>setTimeout(() => wheel.replaceWith('High water at noon'), 1000)</script>"""
TWO_FORMS = """<h1>Account</h1><form><label>Phone <input></label><button data-n=phone>Save</button></form>
    <form><label>Motto <input></label><button data-n=motto>Save</button></form>"""
MODAL = """<h1>Desk</h1><button data-n=behind>Save</button><dialog id=box><button data-n=inside>Save</button></dialog>
    <script>box.showModal()</script>"""
ON_HOVER = """<style>li button { visibility: hidden } li:hover button { visibility: visible }</style><h1>Crew</h1>
    <ul><li>Ada <button data-n=ada>Remove</button><li>Bob <button data-n=bob>Remove</button></ul>"""
RADIOS = """<h1>Jersey</h1><fieldset><legend>Size</legend><label><input type=radio name=s value=s data-n=size> Small
    </label><label><input type=radio name=s value=l data-n=size> Large</label></fieldset>"""
DROPDOWN = """<h1>Jersey</h1><span id=caption>Size</span>
    <div id=size role=combobox tabindex=0 aria-labelledby=caption aria-controls=sizes aria-expanded=false
    onclick="sizes.hidden = false; this.ariaExpanded = true">Choose</div>
    <ul id=sizes role=listbox hidden
    onclick="size.textContent = event.target.textContent; size.ariaExpanded = false; this.hidden = true">
    <li role=option data-n=small>Small<li role=option data-n=large>Large</ul>"""
SIZE = {"action": "select", "field": "Size", "value": "Large"}
SAVING = "<h1>Desk</h1><button onclick=\"fetch('/saves', {method: 'POST'})\">Save</button>"

FLOWS = {
    **clicks(
        PROFILE,
        {
            "Save": "save",
            '"Save and add another"': "another",
            "Basket": "basket",
            "the Save button": "save",
            "the History tab": "history",
            "the link to Help": "help",
            "the gear icon in the header": "gear",
            "the button that duplicates it": "duplicate",
            "the button that saves and continues": "continue",
            "Save and continue": "continue",
        },
    ),
    **{
        f"fill {target}": uses(PROFILE, f"{name}=a@b.test", fill(target, "a@b.test"))
        for target, name in {
            "Email": "email",
            "Notes": "notes",
            "the nickname field": "nickname",
            "the search box": "search",
        }.items()
    },
    **{
        sentence: uses(PROFILE, used, sentence)
        for sentence, used in {
            "click the Save button": "save",
            'type "Ahoy" into Nickname': "nickname=Ahoy",
            'select "France" from Country': "country=France",
            "uncheck Newsletter": "newsletter=false",
        }.items()
    },
    **clicks(
        MEMBERS,
        {
            "Remove on the first member": "remove Ada",
            "Remove in the row for Bob": "remove Bob",
            "Remove next to Ada": "remove Ada",
            "the checkbox in the row for Cleo 11": "pick Cleo 11=true",
        },
    ),
    **clicks(
        ORDER,
        {
            "the second Edit button": "shipping",
            "Edit in the Billing section": "billing",
            "Edit under Shipping": "shipping",
        },
    ),
    **clicks(
        JOBS,
        {
            "page 2 in the pagination": "2",
            "the list of parts": "parts",
            "the job about the brakes": "brakes",
            "the number in the row for Chain skips uphill": "number 42",
            "the heading of the title column": "title",
        },
    ),
    **clicks(BOATS, {"the last row": "skiff"}),
    "Delete is not Delete all": declined("<h1>Mail</h1><button data-n=all>Delete all</button>", click("Delete")),
    "no clear winner": declined(ORDER, click("Edit")),
    "the button of the form that is being filled": uses(TWO_FORMS, "motto", fill("Motto", "Onward"), click("Save")),
    "only a modal's controls count": uses(MODAL, "inside", click("Save")),
    "a control that appears on hover": uses(ON_HOVER, "bob", click("Remove in the row for Bob")),
    "select among radio buttons": uses(RADIOS, "size=l", SIZE),
    "select in a custom dropdown": uses(DROPDOWN, "large", SIZE),
    **checks(
        RESULTS,
        {
            '"10 results" is shown': ("10 results", "110 results"),
            '"10 RESULTS" is shown': ("<p>", "<p hidden>"),
            '"0 results" is not shown': ("10 results", "0 results"),
            "there are 10 results": (RESULTS, RESULTS.replace("10", "9").replace("<li>Knot J", "")),
            '"Secret plans" is not shown': ("Knot C", "Secret plans"),
        },
    ),
    **checks(
        MEMBERS,
        {
            'I can see "Welcome back"': ("<p>Welcome back, Eve</p>", "<input aria-label=Note value='Welcome back'>"),
            "the heading is Members": ("<h1>Members</h1>", "<h1>Guests</h1><p>Members</p>"),
            "Ada is listed but Dan is not": ("Bob", "Dan"),
            "Ada and Bob are in the table": (BOB, ""),
            "the table has a member called Bob": ("Bob", "Bobby"),
            "the table has 3 rows": (BOB, ""),
            "at least two members are listed": (BOB + CLEO, ""),
            'the row for Ada shows "Leeds"': (ADA + BOB, ADA.replace("Leeds", "Ely") + BOB.replace("York", "Leeds")),
            "the row for Cleo 11 has the status Lapsed": (
                BOB + CLEO,
                BOB.replace("Active", "Lapsed") + CLEO.replace("Lapsed", "Active"),
            ),
            'the row for Ada does not show "York"': ("Leeds", "York"),
            "the first member is Ada": (ADA + BOB, BOB + ADA),
            "Ada is listed before Bob": (ADA + BOB, BOB + ADA),
            "the members page is visible with a welcome message": ("<p>Welcome back, Eve</p>", ""),
            'the page title contains "Harbour Club"': ("| Harbour Club</title>", "</title><p>Harbour Club</p>"),
        },
    ),
    **checks(
        ORDER,
        {
            '"Confirmed" is shown in the Billing section': ("Confirmed by card", "Waiting for the card"),
            "order status shows 'Confirmed'": ("<dd>Confirmed", "<dd>Cancelled"),
            "the total is $24.00": ("$4.00<dt>Total<dd>$24.00", "$24.00<dt>Total<dd>$44.00"),
            "Old Quay is crossed out": ("New Quay<li><s>Old Quay</s>", "<s>New Quay</s><li>Old Quay"),
        },
    ),
    **checks(
        JOBS,
        {
            "the job about the chain is ready": (
                BRAKES + CHAIN,
                BRAKES.replace("Waiting", "Ready") + CHAIN.replace("Ready", "Waiting"),
            ),
            "the chain job costs £30.50": ("£30.50", "£130.50"),
            "the brakes job was opened in March": (
                BRAKES + CHAIN,
                BRAKES.replace("March", "May") + CHAIN.replace("June", "March"),
            ),
            "every row has the kind Repair": ("Repair<td>Ready", "Service<td>Ready"),
            "the table has a Stage column": ("<th>Stage", "<th>Progress"),
            "the brakes job and the chain job are the only results": (
                CHAIN,
                CHAIN + CHAIN.replace("Chain skips uphill", "Bell is loose").replace("42", "43"),
            ),
            "the brakes job is at the top of the list": (BRAKES + CHAIN, CHAIN + BRAKES),
        },
    ),
    **checks(
        PROFILE,
        {
            '"Email" has the value "ada@example.test"': ("ada@", "nada@"),
            "Country is Ireland": ("<option selected>", "<option>"),
            "the Notes field is empty": ("</textarea>", "Call back</textarea>"),
            'the hint in the search box reads "Search members"': ("Search members", "Search boats"),
            '"Newsletter" is checked': ("checkbox checked", "checkbox"),
            "the Publish button is disabled": ("<button disabled>", "<button>"),
            "the Details tab is selected": ("aria-selected=true", "aria-selected=false"),
            'the "Help" link is visible': ("<a href=/help", "<a hidden href=/help"),
            "there is no Archive button": (">Duplicate", ">Archive"),
        },
    ),
    **checks(
        ADDED,
        {
            'the page says "was added successfully"': REFUSED,
            "a success message appears": REFUSED,
            "no error message is shown": REFUSED,
            "a message says that Ada was added": ("Ada was", "Bob was"),
        },
        before=[click("Add")],
    ),
    **checks(
        f"{MEMBERS}<script>onclick = ({{target}}) => target.closest('tr').remove()</script>",
        {"Bob is no longer listed": (".remove()", "")},
        before=[click("Remove in the row for Bob")],
    ),
    **checks(CLOSING, {"the dialog is closed": ("box.close()", "")}, before=[click("Close")]),
    **checks(
        "<h1>Members</h1><p class=counter>2 of 13 selected</p>",
        {"the counter says 2 of the 13 are selected": ("2 of", "3 of")},
    ),
    **checks(
        "<h1>Desk</h1><script>history.replaceState(null, '', '/desk')</script>",
        {'the URL contains "/desk"': ("/desk", "/hall"), "I am on /desk": ("/desk", "/hall?next=/desk")},
    ),
    "wait for the spinner to disappear": Case(
        [{"action": "wait", "for": "spinner to disappear", "timeout": 5}], LOADING, ("wheel.replaceWith", "String")
    ),
    "wait 2 seconds": Case([{"action": "wait", "for": "2 seconds"}, shown("High water at noon")], LOADING),
    "an absence is not met by a blank page": Case([verify('"Secret plans" is not shown')], RESULTS, (RESULTS, " ")),
    "an absence waits for a short timer": Case(
        [click("Look"), verify('"Secret plans" is not shown')],
        """<h1>Safe</h1><button onclick="setTimeout(() => this.after(' Nothing'), 300)">Look</button>""",
        ("Nothing", "Secret plans"),
    ),
    "a server error fails the flow": Case([click("Save"), shown("Desk")], SAVING, ("/saves", "/crashes")),
    "other errors are only reported": Case(
        [shown("Desk")], "<h1>Desk</h1><script>fetch('/lost'); console.error('Odd'); throw new Error('Odder')</script>"
    ),
    "judged, with no model": declined(
        "<h1>Sales</h1><canvas></canvas>",
        verify("the chart has a bar for each month, and March's is the tallest", judge="model"),
    ),
}

DIALOGS = """<h1>Boat</h1><button onclick="tell(confirm('Discard it?'))">Discard</button>
    <button onclick="tell(prompt('Name?'))">Rename</button><button onclick="alert('All saved')">Save</button>
    <button onclick="void 0">Check</button>"""
SALES = "<h1>Sales</h1><a download=sales.csv href='data:text/csv,Ada,1200'>Export</a> <a href=#later>Later</a>"
PARCELS = """<h1>Parcels</h1><div id=list style='height: 200px; overflow: auto'>
    <ul id=rows style='height: 1600px; position: relative; margin: 0'></ul></div><script>
    (list.onscroll = () => {
      const first = Math.floor(list.scrollTop / 40);
      const drawn = Array.from({length: 6}, (_, at) => first + at).filter((at) => at < 40);
      rows.innerHTML = drawn.map((at) => `<li style='position: absolute; top: ${at * 40}px; height: 40px'>
        Parcel ${40 - at} <button data-n=${40 - at}>Track</button>`).join('');
    })()</script>"""
DATE = "<h1>Booking</h1><label>Day <input type=date data-n=day></label>"
BANNER = "<button data-n=banner>Accept cookies</button>"
SHADOW = "<h1>Desk</h1><div><template shadowrootmode={}><button data-n=save>Save</button></template></div>"
KEYS = """<h1>Search</h1><label>Boat <input onkeyup="this.value === 'Heron' && tell('keys')"></label>"""
LATE = "<h1>Desk</h1><button id=save>Save</button><script async src=/late.js></script>"
POLLING = """<h1>Desk</h1><p id=clock></p><button data-n=save>Save</button>
    <script>setInterval(() => { fetch('/'); clock.textContent = Date.now() }, 200)</script>"""

HARD_PAGES = {
    "a frame": Case(
        [click("Save"), shown("Kept")],
        "<h1>Desk</h1><iframe srcdoc=\"<button onclick='this.after(` Kept`)'>Save</button>\"></iframe>",
        ("Kept", "Lost"),
    ),
    "an open shadow root": uses(SHADOW.format("open"), "save", click("Save")),
    "a closed shadow root": declined(SHADOW.format("closed"), click("Save")),
    "a hidden file input": uses(
        "<h1>Charts</h1><label>Chart <input type=file hidden data-n=chart></label>",
        "chart=chart.txt",
        {"action": "upload", "field": "Chart", "value": "chart.txt"},
    ),
    "a rich-text editor": uses(
        "<h1>Log</h1><div contenteditable role=textbox aria-label=Entry data-n=entry style='height: 4em'></div>",
        "entry=Calm",
        fill("Entry", "Calm"),
    ),
    "a new tab": Case(
        [click("Guide"), shown("Tie a bowline")],
        "<h1>Desk</h1><a href=/guide target=_blank>Guide</a>",
        ("/guide", "/"),
    ),
    "a pop-up that closes": uses(
        "<h1>Desk</h1><button onclick=\"open('/consent', '', 'popup')\">Connect</button>",
        "allowed",
        *(click("Connect"), click("Allow")),
    ),
    "a label that is not English": uses(
        "<h1>Büro</h1><button data-n=ok>Übernehmen</button>", "ok", click('"Übernehmen"')
    ),
    "a native dialog is accepted": uses(DIALOGS, "true", click("Discard")),
    "dismiss the dialog": uses(DIALOGS, "false", click("Discard"), "dismiss the dialog"),
    "answer a prompt": uses(DIALOGS, "Nemo", 'click Rename and answer the prompt with "Nemo"'),
    **checks(DIALOGS, {"an alert says 'All saved'": ("All saved", "None saved")}, before=[click("Save")]),
    **checks(
        DIALOGS.replace("tell", "String"),
        {"a confirm asks 'Discard it?'": ("Discard it", "Keep it")},
        [click("Discard")],
    ),
    **checks(DIALOGS, {"no alert appears": ("void 0", "alert('Leak')")}, before=[click("Check")]),
    **checks(
        SALES,
        {
            "'sales.csv' is downloaded and contains '1200'": ("1200", "12000"),
            "a CSV file is downloaded": ("sales.csv href='data:text/csv", "sales.txt href='data:text/plain"),
            "the downloaded file does not contain 'Bob'": ("Ada", "Bob"),
            "'sal*.csv' is downloaded": ("Ada,1200", ""),
        },
        before=[click("Export")],
    ),
    **checks(SALES, {"no file is downloaded": ("href=#later", "download=a.txt href=data:,a")}, before=[click("Later")]),
    "scroll to 'Parcel 7'": Case(["scroll to 'Parcel 7'", shown("Parcel 7")], PARCELS, ("Parcel $", "Crate $")),
    "scroll to the bottom": Case(["scroll to the bottom", shown("Parcel 1")], PARCELS),
    "a click on a named row scrolls": uses(PARCELS, "7", click("Track in the row for Parcel 7")),
    **checks(PARCELS, {'"Parcel 0" is not shown': ("Parcel ${40 - at}", "Parcel ${39 - at}")}),
    **{f"the date {day}": uses(DATE, "day=2027-03-04", fill("Day", day)) for day in ("4 March 2027", "2027-03-04")},
    "the date 03/04/2027": declined(DATE, fill("Day", "03/04/2027")),
    "an optional click": uses(f"<h1>Desk</h1>{BANNER}", "banner", click("Accept cookies", optional=True)),
    "an optional click with no occasion": Case(
        [click("Accept cookies", optional=True), shown("Desk")], "<h1>Desk</h1>"
    ),
    "a field that listens to keys": uses(KEYS, "keys", fill("Boat", "Heron")),
    "a button that is wired late": uses(LATE, "save", click("Save")),
    "a request that never ends and is ignored": uses(
        "<h1>Desk</h1><button data-n=save onclick=\"fetch('/endless', {method: 'POST'})\">Save</button>",
        "save",
        click("Save"),
    ),
    "polling and a clock": uses(POLLING, "save", click("Save")),
}

CART = """<h1>Cart</h1><canvas data-testid=chart data-n=chart></canvas><p class=total data-n=total>$24.00</p>
    <p><b class=pin>A</b> <b class=pin>B</b> <b class=pin>C</b><div id=cart>Sold out</div>"""
RECEIPT = """<h1>Receipt</h1><p>Your order K-204 is confirmed</p><dl><dt>Order number<dd id=number>K-204</dl>
    <label>Reference <input value=K-204></label><p>Parcel for K-204"""
REPLY = """{"id": 7, "order": {"state": "paid"}, "total": 24, "note": "Many thanks, all OK",
    "items": [{"name": "Rope"}, {"name": "Oar"}]}"""


def requests(page, conditions):
    return {
        f"request: {condition}": Case(
            [{"action": "request", "expect": condition, "timeout": 2}], page, untrue, api=True
        )
        for condition, untrue in conditions.items()
    }


TEAMS = {
    **clicks(CART, {"css=.total": "total", "testid=chart": "chart"}),
    **checks(
        CART,
        {
            "testid=chart is visible": ("<canvas", "<canvas hidden"),
            'css=.total shows "$24.00"': ("$24.00</p>", "$42.00</p>$24.00"),
            "css=.pin matches 3 elements": ("<b class=pin>C", "<b>C"),
            '"Sold out" is shown in css=#cart': ("Sold out</div>", "In stock</div>Sold out"),
        },
    ),
    **{
        f"remember {target}": Case(
            [{"action": "remember", "target": target, "as": "order"}, shown("Parcel for {{order}}")],
            RECEIPT,
            ("Parcel for K-204", "Parcel for K-205"),
        )
        for target in ("order number", "the Reference field", "css=#number", "Your order * is confirmed")
    },
    "remember one of two": Case(
        [{"action": "remember", "target": "Your order * is confirmed", "as": "order"}],
        RECEIPT,
        ("<dl>", "<p>Your order K-9 is confirmed</p><dl>"),
    ),
    **requests(
        REPLY,
        {
            'order.state is "paid"': ("paid", "unpaid"),
            "total is not 0": ("24", "0"),
            "total is at least 10": ("24", "9"),
            'items.0.name is "Rope"': ("Rope", "Oar"),
            'note contains "thanks"': ("thanks", "Thanks"),
            'body contains "OK"': ("OK", "OKAY"),
            "items has 2 items": (', {"name": "Oar"}', ""),
            "id exists": ('"id"', '"key"'),
            "error does not exist": ('"id"', '"error"'),
            "total is not 5": ('"total"', '"sum"'),
        },
    ),
    **requests("[1]", {"it has at least 1 item": ("1", "")}),
    **requests('{"items": []}', {"items is empty": ("[]", "[1]")}),
    # A reply that says "gone" has the status 404.
    **requests('{"id": "gone"}', {"status is 404": ("gone", "here")}),
    **requests('{"state": "here"}', {"state exists": ("here", "gone")}),
}

CASES = FLOWS | HARD_PAGES | TEAMS
