"""Small pages of the kinds that trip browser tests, each with the steps that must pass on it."""

from support import NODE_MODULES, Reply, click, fill, shown, verify

SAY = "<script>const say = (text) => document.body.append(Object.assign(document.createElement('p'), {textContent: text}))</script>"
LIBRARIES = {
    "react": "react/umd/react.production.min.js",
    "react-dom": "react-dom/umd/react-dom.production.min.js",
    "mui": "@mui/material/umd/material-ui.production.min.js",
    "react-window": "react-window/dist/index-prod.umd.js",
    "quill": "quill/dist/quill.js",
}


def scripts(*names):
    return "".join(f"<script src=/lib/{name}></script>" for name in names)


def select(field, value):
    return {"action": "select", "field": field, "value": value}


def shadow(html):
    return f"<div><template shadowrootmode=open>{html}</template></div>"


def react(component, *libraries):
    start = "const h = React.createElement; ReactDOM.createRoot(root).render(h(App))"
    return f"<div id=root></div>{scripts('react', 'react-dom', *libraries)}<script>{component}; {start}</script>"


MATERIAL = react(
    """function App() {
  const M = MaterialUI, [form, setForm] = React.useState({size: '', tier: 'Basic', city: '', name: ''});
  const [menu, setMenu] = React.useState(null), set = (key, value) => setForm((old) => ({...old, [key]: value}));
  const on = (key) => ({value: form[key], onChange: (event) => set(key, event.target.value)});
  return h('main', null, h('h1', null, 'Order'), h(M.TextField, {label: 'Name', ...on('name')}),
    h(M.TextField, {select: true, label: 'Size', sx: {width: 120}, ...on('size')},
      ['Small', 'Large'].map((one) => h(M.MenuItem, {key: one, value: one}, one))),
    h('label', null, 'Tier', h('select', on('tier'), ['Basic', 'Gold'].map((one) => h('option', {key: one}, one)))),
    h(M.Autocomplete, {options: ['Leeds', 'Lima', 'Lima Norte'], onChange: (_, city) => set('city', city),
      renderInput: (props) => h(M.TextField, {...props, label: 'City'})}),
    h(M.FormControlLabel, {label: 'Gift', control: h(M.Switch, {onChange: (_, gift) => set('gift', gift && 'gift')})}),
    h(M.Button, {onClick: (event) => setMenu(event.currentTarget)}, 'More'),
    h(M.Menu, {open: !!menu, anchorEl: menu},
      h(M.MenuItem, {onClick: () => (setMenu(null), set('sent', 'sent'))}, 'Send')),
    h('p', null, 'Order: ' + ['name', 'size', 'tier', 'city', 'gift', 'sent'].map((key) => form[key]).join(' ')));
}""",
    "mui",
)
VIRTUAL = react(
    """function App() {
  const [opened, open] = React.useState('none');
  const row = ({index, style}) => h('li', {style}, h('span', null, `Parcel ${index}`), ' ',
    h('button', {onClick: () => open(index)}, 'Open'));
  return h('main', null, h('h1', null, 'Parcels'), h('p', null, `Opened: ${opened}`), h(ReactWindow.FixedSizeList,
    {height: 500, width: 400, itemCount: 120, itemSize: 30, innerElementType: 'ul'}, row));
}""",
    "react-window",
)
ENDLESS = """<h1>Feed</h1><ul id=feed></ul><div id=end style="height:9px"></div><script>
new IntersectionObserver(async ([{isIntersecting}]) => {
  if (!isIntersecting) return;
  await fetch('/slow');
  for (let n = 0; n < 10; n++) feed.insertAdjacentHTML('beforeend',
    `<li style="height:100px"><button onclick="say('Liked ' + this.textContent)">Post ${feed.children.length + 1}</button>`);
}).observe(end)</script>"""
# Timers run while no frame is drawn, as on a busy machine. An interval ends it, since QAgent would wait for a timeout.
STALLED = """<h1>Stalled</h1><ul id=feed></ul><div id=end style="height:9px"></div><script>
const stall = (work) => document.startViewTransition(() => (fetch('/slow').then(work), new Promise((end) => setInterval(end, 900))));
const grow = ([{isIntersecting}]) => isIntersecting && feed.insertAdjacentHTML('beforeend',
  `<li style="height:2000px">Batch ${feed.children.length + 1}`)</script>
<button onclick="stall(() => requestAnimationFrame(() => say('Refused')))">Send</button>
<button onclick="stall(() => new IntersectionObserver(grow).observe(end))">Load</button>"""
DIALOGS = """<h1>Draft</h1><button onclick="say(confirm('Discard it?') ? 'Discarded' : 'Kept')">Discard</button>
<button onclick="say('Named ' + prompt('Name?', 'old'))">Rename</button><button onclick="alert('All saved')">Save</button>"""
DOWNLOADS = """<h1>Files</h1><a href=/report>Export</a> <a href=/report target=_blank>In a tab</a>
<a download=note.txt href="data:text/plain,">Empty</a> <button onclick=0>Nothing</button>"""
FRAMES = """<h1>Frames</h1><iframe title=Outer src=/outer width=500></iframe>""" + shadow(
    "<button onclick=\"say('Shadow pressed')\">Shaded</button><iframe title=Hosted src=/hosted></iframe>"
)
DRAGGING = """<h1>Board</h1><p draggable=true ondragstart="event.dataTransfer.setData('text', 'Card')">Card</p>
<section aria-label=Done style="height:80px" ondragover="event.preventDefault()"
  ondrop="say('Dropped ' + event.dataTransfer.getData('text'))"><h2>Done</h2></section>
<p onpointerdown="window.held = 1" style="user-select:none">Token</p>
<p onpointermove="window.held &&= held + 1" onpointerup="held > 1 && say('Token landed')">Tray</p>
<input type=file hidden id=file onchange="say('Got ' + this.files[0].name)"><button onclick=file.click()>Attach</button>"""
TYPING = f"""<h1>Typing</h1>{scripts("quill")}<div id=editor></div><label>Due <input type=date id=due></label>
<label>Code <input id=code></label><label>Filter <input id=filter></label><button id=save>Save</button><script>
const quill = new Quill('#editor');
quill.root.ariaLabel = 'Story';
let pressed = '', filtered = '';
code.addEventListener('keydown', (event) => event.key.length === 1 && (pressed += event.key));
document.addEventListener('keyup', (event) => event.target === filter && (filtered = filter.value));
save.onclick = () => say(['Saved', quill.getText().trim(), due.value, pressed, filtered].join(' '));</script>"""
CONTROLS = """<h1>Notes</h1><style>li button {visibility: hidden} li:hover button {visibility: visible}</style>
<button aria-label=Refresh onclick="say('Refreshed')"><svg width=16 height=16></svg></button>
<button onclick="say('Binned')"><i class="icon icon-trash" style="display:inline-block;width:16px;height:16px"></i></button>
<ul><li>Tea <button onclick="say('Tea pinned')">Pin</button><li>Jam <button onclick="say('Jam pinned')">Pin</button></ul>
<label>Handle <input oninput="setTimeout(async () => (await fetch('/slow'), join.disabled = false), 300)"></label>
<button id=join disabled onclick="say('Joined')">Join</button>"""
RESTLESS = """<h1>Live</h1><p id=clock></p><button onclick="old.remove(); say('Ticket ' + Math.random() + ' opened')">New</button>
<p id=old>No tickets</p><button id=cart onclick="say('In the cart')"></button><script>
setInterval(() => (fetch('/slow'), clock.textContent = new Date().toISOString()), 100);
cart.textContent = `Cart (${Date.now() % 997})`; new EventSource('/never'); fetch('/never')</script>"""
TOAST = """<h1>Toast</h1><button onclick="fetch('/slow', {method: 'POST'}).then(() => {
  const toast = Object.assign(document.createElement('div'), {className: 'toast success', textContent: 'Changes saved'});
  document.body.append(toast); setTimeout(() => toast.remove(), 800) })">Save</button>"""
BANNER = """<div role=dialog style="position:fixed;inset:0;background:#fff">We use cookies
<button onclick=this.parentNode.remove()>Accept all</button></div>"""
BEHIND_BANNER = "<h1>Shop</h1><button onclick=\"say('Bought')\">Order</button>"
LANGUAGES = """<h1>Sprachen</h1><label>Straße <input id=street></label>
<button style="text-transform:uppercase" onclick="say('Änderungen für ' + street.value + ' gespeichert')">Größe&nbsp;ändern</button>
<label>名前 <input id=who></label><button onclick="say(who.value + 'さんを保存しました')">保存</button><button>保存して閉じる</button>
<div dir=rtl><button onclick="say('تم الحفظ بنجاح')">حفظ</button></div>
<button onclick="say('It’s “done”: 1\u00a0000\u00a0€')">Don’t ask</button>"""

PAGES = {
    "frames": FRAMES,
    "windows": """<h1>Club</h1><button onclick="open('/provider', 'p', 'width=400,height=400')">Use Passport</button>
        <a href=/hosted target=_blank>Terms</a><script>onmessage = (event) => say('Welcome ' + event.data)</script>""",
    "dialogs": DIALOGS,
    "downloads": DOWNLOADS,
    "dragging": DRAGGING,
    "typing": TYPING,
    "material": MATERIAL,
    "virtual": VIRTUAL,
    "endless": ENDLESS,
    "stalled": STALLED,
    "controls": CONTROLS,
    "late handlers": "<button id=b>Start</button><script>setTimeout(() => (b.onclick = () => say('Started')), 1900)</script>",
    "restless": RESTLESS,
    "toast": TOAST,
    "languages": LANGUAGES,
}
# By page, the steps that pass on it.
TRUE = {
    "frames": [
        fill("Card", "4242"),
        click("Pay", expect="'Paid with 4242' is shown"),
        click("Shaded", expect="'Shadow pressed' is shown"),
        click("Agree", expect="'Agreed' is shown"),
    ],
    "windows": [
        click("Use Passport"),
        fill("Member", "Ada"),
        click("Allow", expect="'Welcome Ada' is shown"),
        click("Terms"),
        click("Agree", expect="'Agreed' is shown"),
    ],
    "dialogs": [
        click("Discard", expect="a confirm asks 'Discard it?'"),
        "dismiss the dialog",
        shown("Kept"),
        click("Discard", expect="'Discarded' is shown"),
        'click Rename and answer the prompt with "Nemo"',
        shown("Named Nemo"),
        click("Save", expect="an alert says 'All saved'"),
    ],
    "downloads": [
        click("Export", expect="'sales.csv' is downloaded and contains '1200'"),
        click("In a tab", expect="a CSV file is downloaded"),
        verify("the downloaded file does not contain 'Bob'"),
        click("Nothing", expect="no file is downloaded"),
        {"action": "navigate", "target": "/report", "expect": "a download starts"},
    ],
    "dragging": [
        {"action": "drag", "target": "Card", "to": "Done", "expect": "'Dropped Card' is shown"},
        {"action": "drag", "target": "Token", "to": "Tray", "expect": "'Token landed' is shown"},
        {"action": "upload", "target": "Attach", "value": "qagent.json", "expect": "'Got qagent.json' is shown"},
    ],
    "typing": [
        fill("Story", "Once"),
        fill("Due", "4 March 2027"),
        fill("Code", "a1b2"),
        fill("Filter", "tea"),
        click("Save", expect="'Saved Once 2027-03-04 a1b2 tea' is shown"),
    ],
    "material": [
        fill("Name", "Ada"),
        select("Size", "Large"),
        select("Tier", "Gold"),
        select("City", "Lima"),
        {"action": "check", "target": "Gift"},
        click("More"),
        click("Send", expect="'Order: Ada Large Gold Lima gift sent' is shown"),
    ],
    "virtual": [
        click("Open in the row for Parcel 90", expect="'Opened: 90' is shown"),
        "scroll to 'Parcel 7'",
        verify("'Parcel 7' is shown and 'Parcel 500' is not shown"),
    ],
    "endless": ["scroll to the bottom", shown("Post 20"), click("Post 45", expect="'Liked Post 45' is shown")],
    "stalled": [click("Load"), "scroll to the bottom", shown("Batch 2")],
    "controls": [
        click("Refresh", expect="'Refreshed' is shown"),
        click("the trash icon", expect="'Binned' is shown"),
        click("Pin in the row for Jam", expect="'Jam pinned' is shown"),
        fill("Handle", "ada"),
        click("Join", expect="'Joined' is shown"),
    ],
    "late handlers": [click("Start", expect="'Started' is shown")],
    "restless": [
        click("New", expect="'opened' is shown and 'No tickets' is not shown"),
        click("Cart", expect="'In the cart'"),
    ],
    "toast": [click("Save"), verify("a success message appears"), click("Save", expect="'Changes saved' is shown")],
    "languages": [
        fill("„Straße“", "Weg"),
        click('"GRÖSSE ÄNDERN"', expect="„Änderungen für Weg gespeichert“ is shown"),
        fill("「名前」", "花子"),
        click("「保存」", expect="「花子さんを保存しました」 is shown"),
        click('"حفظ"', expect='"تم الحفظ" is shown'),
        click("Don't ask", expect='“It\'s "done": 1 000 €” is shown'),
    ],
}
# Each ends in a step that must not pass.
UNTRUE = [
    ("frames", [click("Pay", expect="no error message is shown")]),
    ("dialogs", [click("Save", expect="no alert appears")]),
    ("dialogs", [click("Save", expect="an alert says 'All lost'")]),
    ("downloads", [click("Export", expect="the downloaded file contains '120'")]),
    ("downloads", [click("Empty", expect="'note.txt' is downloaded")]),
    ("downloads", [click("Export", expect="a download starts"), click("Nothing", expect="a download starts")]),
    ("virtual", [verify("'Parcel 90' is not shown")]),
    ("virtual", [verify("Parcel 90 is not listed")]),
    ("virtual", [verify("at most 30 items are listed")]),
    ("stalled", [click("Send", expect="'Refused' is not shown")]),
    ("typing", [fill("Due", "03/04/2027")]),
]


def path_of(page):
    return "/" + page.replace(" ", "-")


def serve(server):
    for name, html in PAGES.items():
        server.page(path_of(name), SAY + html)
    lasting = {"Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "max-age=999"}
    for name, file in LIBRARIES.items():
        server.page(f"/lib/{name}", (NODE_MODULES / file).read_text(encoding="utf-8"), headers=lasting)
    server.page("/outer", f"<iframe title=Payment src={server.other_url}/inner width=450 height=120></iframe>")
    server.page(
        "/inner",
        f"""{SAY}<label>Card <input id=card></label><p role=alert id=fault></p><button
        onclick="card.value ? say('Paid with ' + card.value) : fault.textContent = 'Card is invalid'">Pay</button>""",
    )
    server.page("/hosted", f"{SAY}<button onclick=\"say('Agreed')\">Agree</button>")
    server.page(
        "/provider",
        "<label>Member <input id=m></label><button onclick=\"opener.postMessage(m.value, '*'); window.close()\">Allow</button>",
    )
    csv = {"Content-Type": "text/csv", "Content-Disposition": "attachment; filename=sales.csv"}
    server.page("/report", "name,total,year\nAda,1200,2026\n", headers=csv)
    for method in ("GET", "POST"):
        server.handle("/slow", lambda _: Reply("ok", delay=0.15), method=method)
    server.page("/never", "", delay=600)
