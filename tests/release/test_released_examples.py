"""The JSON examples of the released docs, against an office that works and one that does not."""

import json
import sys
from collections import Counter

import pytest
from released_app import JSON, PASSWORD, SIGN_IN
from released_files import FIXTURES, read
from support import Reply, fill, flow, go, redirect, shown

pytestmark = pytest.mark.browser

EXAMPLES = read(FIXTURES / "examples.json")
SIGNING_UP = [go("/join"), fill("Email", "new-{{unique}}@example.test"), "click Join", go("/"), "login"]
ORDER = {"action": "request", "target": "POST /api/orders", "value": {"item": "Oar"}, "headers": {"X-Till": "2"}}
# What the docs say in sentences.
DESCRIBED = [
    flow("sign up", *SIGNING_UP, shown("new-{{unique}}@example.test"), role="newcomer"),
    flow(
        "order",
        *("login", ORDER | {"as": "order"}, shown("{{order.by}}")),
        go("/echo?text={{order.lines.0.item}}+{{order.lines.length}}+{{order.till}}"),
        shown("Oar 1 2"),
        role="employee",
    ),
    flow(
        "seed",
        {"action": "run", "target": ["${PYTHON}", "seed.py", "a; b"], "as": "made"},
        *(go("/echo?text={{made.id}}"), shown("a--b")),
    ),
]
FLOWS = [*EXAMPLES, *DESCRIBED]
NAMES = [one["name"] for one in FLOWS]
SEED = "import json, re, sys\nprint('Seeding')\nprint(json.dumps({'id': re.sub(r'\\W', '-', sys.argv[1])}))\n"
MEMBERS = """<h1>Members</h1><a href=/out>Sign out</a><p id=note role=status class=success hidden>Member removed</p>
    <table><tr><th>Name<th>Actions<tr><td>Ada<td><button>Remove</button><tr><td>Bob<td><button>Remove</button></table>
    <script>onclick = ({target}) => { note.hidden = false; target.closest('tr').remove() }</script>"""


class Office:
    """While `broken`, the last check of each example is false."""

    def __init__(self, server):
        self.broken, self.claims, self.mails, self.users = False, {}, {}, {"admin", "employee", "manager"}
        self.server = server
        for route, handler in {
            "GET /": self.home,
            "POST /session": self.sign_in,
            "GET /claims": lambda request: self.rows(request.query["of"]),
            "POST /claims": self.claim,
            "GET /members": lambda _: MEMBERS.replace(".remove()", "") if self.broken else MEMBERS,
            "GET /checkout": self.checkout,
            "GET /card": lambda _: "<label>Card number <input></label>",
            "POST /pay": self.pay,
            "GET /api/email": self.mailbox,
            "GET /echo": lambda request: f"<h1>Note</h1><p>{'Nothing' if self.broken else request.query['text']}",
            "GET /join": lambda _: (
                "<form method=post><label>Email <input name=user></label><button>Join</button></form>"
            ),
            "POST /join": self.join,
            "POST /api/orders": self.order,
        }.items():
            method, path = route.split()
            server.handle(path, handler, method=method)
        answer = server.reply_to
        server.reply_to = lambda request: self.document(request) if "/documents/" in request.path else answer(request)
        self.documents = Counter()

    def user(self, request):
        return request.headers.get("Cookie", "").removeprefix("user=")

    def sign_in(self, request):
        known = request.form["user"] in self.users and request.form["password"] == PASSWORD
        return redirect("/", Set_Cookie=f"user={request.form['user']}") if known else SIGN_IN

    def join(self, request):
        if not self.broken:
            self.users.add(request.form["user"])
        return "<h1>Welcome</h1>"

    def rows(self, user):
        buttons = "<button value=Approved>Approve</button> <button value=Rejected>Reject</button>" * (user == "manager")
        rows = "".join(f"<tr><td>{name}<td>{state}<td>{buttons}" for name, state in list(self.claims.items()))
        return Reply(rows, headers={"Content-Type": "text/plain"})

    def home(self, request):
        if (user := self.user(request)) not in self.users:
            return SIGN_IN
        return f"""<h1>Expenses</h1><p>{user} <a href=/out>Sign out</a></p>
            <form id=adding><label>Purpose <input id=purpose></label><button>Submit</button></form>
            <table><thead><tr><th>Claim<th>Status<th>Actions<tbody id=rows>{self.rows(user).body}</table><script>
            let drawn = rows.innerHTML;
            async function draw() {{
              const now = await (await fetch('/claims?of={user}')).text();
              if (now !== drawn) rows.innerHTML = drawn = now;
            }}
            const send = (name, state) =>
              fetch('/claims', {{method: 'POST', body: new URLSearchParams({{name, state}})}});
            adding.onsubmit = () => (send(purpose.value, 'Pending').then(draw), false);
            rows.onclick = ({{target}}) => send(target.closest('tr').cells[0].textContent, target.value).then(draw);
            {"setInterval(draw, 1000)" if user == "employee" else ""}</script>"""

    def claim(self, request):
        self.claims[request.form["name"]] = "Pending" if self.broken else request.form["state"]
        return Reply(status=204)

    def checkout(self, _):
        return f"""<h1>Checkout</h1><form method=post action=/pay><label>Email <input name=email></label>
            <iframe src={self.server.other_url}/card></iframe><button>Pay</button></form>"""

    def pay(self, request):
        number = f"K{len(self.mails) + 100}"
        link = f"{self.server.url}/echo?text=Order+{number}"
        self.mails[request.form["email"]] = [{"subject": f"Your order {number}", "text": f"See {link} for more"}]
        return f"<h1>Thank you</h1><dl><dt>Order number<dd>{number}</dl>"

    def mailbox(self, request):
        return Reply(json.dumps(self.mails.get(request.query["to.address"], [])), headers=JSON)

    def order(self, request):
        order = {"by": self.user(request), "lines": [json.loads(request.body)], "till": request.headers["X-Till"]}
        return Reply(json.dumps(order), 201, JSON)

    def document(self, request):
        self.documents[request.method] += 1
        outcome = "Locked" if self.broken else "Archived"
        return Reply(f"<h1>Report</h1><button onclick=\"this.after(' {outcome}')\">Archive</button>")


@pytest.fixture(scope="module")
def office(module_project, module_server):
    roles = {role: {"username": role, "password": "secret:PASSWORD"} for role in ("admin", "employee", "manager")}
    roles["newcomer"] = {"username": "new-{{unique}}@example.test", "password": "secret:PASSWORD"}
    settings = {"app": {"allowed_hosts": ["localhost"]}, "execution": {"concurrency": 4}}
    module_project.write(FLOWS, auth=roles, **settings)
    (module_project.folder / "seed.py").write_text(SEED)
    module_project.env = {"PASSWORD": PASSWORD, "TEST_CARD": "0000 1111 2222 3333", "PYTHON": sys.executable}
    module_project.env["MAIL_URL"] = module_server.other_url
    office = Office(module_server)
    assert module_project.run("compile").exit_code == 0
    return office


def test_the_examples_compile_and_replay(office, module_project):
    office.broken = False
    office.claims.clear()
    assert module_project.run("test", "--strict").statuses == dict.fromkeys(NAMES, "passed")
    # A parent runs once for each child.
    assert sorted(state for name, state in office.claims.items() if "Hotel" in name) == ["Approved", "Rejected"]


def test_they_fail_where_the_app_is_wrong_and_still_clean_up(office, module_project):
    office.broken = True
    office.documents.clear()
    assert module_project.run("test", "--strict").statuses == dict.fromkeys(NAMES, "failed") | {"submit": "passed"}
    assert office.documents["DELETE"] == 1


def test_a_failing_command_or_after_step_is_an_error_and_a_token_is_redacted(project, server):
    server.page("/api/key", '{"token": "made-up-4f9a2c71"}', headers=JSON)
    token = flow("token", {"action": "request", "target": "/api/key", "as": "key"}, go("/key"), shown("Key: none"))
    server.page("/key", "<h1>Key: made-up-4f9a2c71</h1>")
    fails = {"action": "run", "target": [sys.executable, "-c", "raise SystemExit(3)"]}
    gone = {"action": "request", "target": "DELETE /gone"}
    project.write([flow("command", fails, shown("Home")), flow("after", shown("Home"), after=[gone]), token])
    result = project.run("test")
    assert result.statuses == {"command": "error", "after": "error", "token": "failed"}
    assert "4f9a2c71" not in result.output + json.dumps(result.run)
