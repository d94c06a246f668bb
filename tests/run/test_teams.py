"""The examples of docs/teams.md, compiled once and then run in replay and as standalone specs."""

import itertools
import json
import re
import smtplib
import socket
import subprocess
import sys
import time
from email.message import EmailMessage

import pytest
from support import NODE_MODULES, ROOT, Reply, click, fill, flow, go, redirect, shown, verify

CARD = "4242-4242-4242-4242"
MANUAL = (ROOT / "docs/teams.md").read_text(encoding="utf-8")
EXAMPLES = [one for block in re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL) for one in json.loads(block)]
OTHERS = [
    flow(
        "sign-up",
        go("/join"),
        fill("Email", "new-{{unique}}"),
        click("Join"),
        "login",
        shown("Hello new-{{unique}}"),
        role="newcomer",
    ),
    flow(
        "note",
        go("/odd"),
        {"action": "remember", "target": "Ticket * is open", "as": "ticket"},
        verify("testid=chart is visible"),
    ),
    flow(
        "child of note",
        click("css=canvas", expect='css=#out shows "T-7; $(x)"'),
        verify('"{{ticket}}" is shown in css=#out'),
        depends_on="note",
    ),
    flow(
        "api",
        "login",
        {
            "action": "request",
            "target": "POST /echo",
            "value": {"n": 2, "text": '{{unique}}"'},
            "as": "reply",
            "expect": 'status is 201 and n is 2 and who is "user=employee" and error does not exist',
        },
        role="employee",
    ),
]
SEED = """
import json, sys, urllib.request, os
print("Seeding")
request = urllib.request.Request(os.environ["QAGENT_APP_URL"] + "/documents", sys.argv[1].encode())
print(urllib.request.urlopen(request).read().decode())
"""
LOGIN = """<h1>Sign in</h1><form method="post" action="/session"><label>Username <input name="user"></label>
<label>Password <input name="password" type="password"></label><button>Sign in</button></form>"""
CLAIMS = """<h1>Hello {user}</h1><a href="/out">Sign out</a>
<form method="post" action="/claims"><label>Purpose <input name="purpose"></label><button>Submit</button></form>
<table><tbody>{rows}</tbody></table><script>
let last;
setInterval(async () => {{
  const rows = await (await fetch('/rows')).text();
  if (last && rows !== last) document.querySelector('tbody').innerHTML = rows;
  last = rows;
}}, 300);
</script>"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def mail(tmp_path_factory):
    smtp, web = free_port(), free_port()
    options = ["--smtp", smtp, "--web", web, "--ip", "127.0.0.1", "--web-ip", "127.0.0.1", "--silent"]
    command = [
        "node",
        NODE_MODULES / "maildev/dist/bin/maildev.js",
        *options,
        "--mail-directory",
        tmp_path_factory.mktemp("mail"),
    ]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", web)) == 0:
                    break
            time.sleep(0.1)
        assert process.poll() is None, "MailDev did not start: python3 bootstrap.py test"
        yield smtp, f"http://127.0.0.1:{web}"
        process.kill()


class Office:
    """Orders, expense claims and documents."""

    def __init__(self, server, smtp):
        self.server, self.smtp = server, smtp
        self.numbers = itertools.count(1041)
        self.claims, self.documents, self.users = {}, {}, {"employee", "manager"}
        self.broken = False
        server.page("/card", """<label>Card number <input oninput="parent.postMessage(this.value, '*')"></label>""")
        server.page(
            "/checkout",
            f"""<h1>Checkout</h1><form method="post" action="/pay"><label>Email <input name="email"></label>
            <input type="hidden" name="card"><iframe src="{server.other_url}/card"></iframe><button>Pay</button></form>
            <script>onmessage = ({{ data }}) => (document.forms[0].card.value = data)</script>""",
        )
        server.page(
            "/join", '<form method="post" action="/join"><label>Email <input name="email"></label><button>Join</button>'
        )
        server.page(
            "/odd",
            """<h1>Desk</h1><p>Ticket T-7; $(x) is open</p><p id="out"></p>
            <canvas data-testid="chart" onclick="out.textContent = 'T-7; $(x)'"></canvas>""",
        )
        server.handle("/", self.home)
        server.handle("/rows", self.rows)
        server.handle("/order", lambda sent: f"<h1>Order {'0' if self.broken else sent.query['n']}</h1>")
        for path in ("pay", "join", "session", "claims", "decide", "documents", "echo"):
            server.handle(f"/{path}", getattr(self, f"post_{path}"), method="POST")

    def home(self, sent):
        user = sent.headers.get("Cookie", "").removeprefix("user=")
        return CLAIMS.format(user=user, rows=self.rows(sent)) if user in self.users else LOGIN

    def rows(self, sent):
        buttons = (
            '<button name="to" value="Approved">Approve</button> <button name="to" value="Rejected">Reject</button>'
        )
        form = (
            '<form method="post" action="/decide"><input type="hidden" name="purpose" value="{}">' + buttons + "</form>"
        )
        decides = sent.headers.get("Cookie") == "user=manager"
        return "".join(
            f"<tr><td>{purpose}<td>{state}<td>{form.format(purpose) * decides}"
            for purpose, state in list(self.claims.items())
        )

    def post_pay(self, sent):
        if sent.form["card"] != CARD:
            return "<h1>Declined</h1>"
        number, message = f"A-{next(self.numbers)}", EmailMessage()
        message["From"], message["To"], message["Subject"] = "shop@example.test", sent.form["email"], f"Order {number}"
        message.set_content(f"Thank you. See {self.server.url}/order?n={number}.")
        with smtplib.SMTP("127.0.0.1", self.smtp) as smtp:
            smtp.send_message(message)
        return f"<h1>Thank you</h1><p>Your order number is {number}, and a mail is on its way.</p>"

    def post_join(self, sent):
        self.users.add(sent.form["email"])
        return redirect("/")

    def post_session(self, sent):
        return redirect("/", Set_Cookie=f"user={sent.form['user']}")

    def post_claims(self, sent):
        self.claims[sent.form["purpose"]] = "Pending"
        return redirect("/")

    def post_decide(self, sent):
        if not self.broken:
            self.claims[sent.form["purpose"]] = sent.form["to"]
        return redirect("/")

    def post_documents(self, sent):
        path = f"/documents/{(number := next(self.numbers))}"
        self.documents[number] = sent.body.decode()
        outcome = "Oops" if self.broken else "Archived"
        self.server.page(path, f"<h1>Document</h1><button onclick=\"this.after('{outcome}')\">Archive</button> ")
        self.server.handle(path, lambda _: self.documents.pop(number), method="DELETE")
        return Reply(json.dumps({"id": number}), headers={"Content-Type": "application/json"})

    def post_echo(self, sent):
        reply = json.loads(sent.body) | {"who": sent.headers["Cookie"]} | ({"error": "x"} if self.broken else {})
        return Reply(json.dumps(reply), 201, {"Content-Type": "application/json"})


@pytest.fixture(scope="module")
def office(module_project, module_server, mail):
    project, office = module_project, Office(module_server, mail[0])
    names = {"employee": "employee", "manager": "manager", "newcomer": "new-{{unique}}"}
    auth = {role: {"username": name, "password": "tide-Pool-77"} for role, name in names.items()}
    project.write([*EXAMPLES, *OTHERS], app={"allowed_hosts": ["localhost"]}, auth=auth)
    (project.folder / "seed.py").write_text(SEED)
    project.env = {"TEST_CARD": CARD, "MAIL_URL": mail[1], "PYTHON": sys.executable}
    for role, account in auth.items():
        project.env |= {f"QAGENT_AUTH_{role.upper()}_{key.upper()}": value for key, value in account.items()}
    compiled = project.run("compile")
    assert compiled.exit_code == 0, compiled
    return office


def run(project, way, *names):
    if way == "replay":
        return project.run("test", "--strict", *(f"--flow={name}" for name in names))
    return project.run_specs(*(f"{name}.spec" for name in names))


@pytest.mark.parametrize("way", ["replay", "spec"])
def test_every_example_passes(module_project, office, way):
    office.broken = False
    result = run(module_project, way)
    assert result.statuses == {one["name"]: "passed" for one in (*EXAMPLES, *OTHERS)}, result
    assert office.documents == {}


def test_no_value_of_one_run_is_frozen_into_a_script(module_project, office):
    assert not re.search(rf"A-10\d\d|{CARD}|127\.0\.0\.1", "".join(module_project.script_files().values()))


@pytest.mark.parametrize("way", ["replay", "spec"])
def test_a_broken_app_fails_them_and_after_still_cleans_up(module_project, office, way):
    office.broken = True
    deletions = sum(request.method == "DELETE" for request in office.server.requests)
    result = run(module_project, way, "checkout", "archive", "api")
    assert result.statuses == {"checkout": "failed", "archive": "failed", "api": "failed"}, result
    assert sum(request.method == "DELETE" for request in office.server.requests) == deletions + 1
    assert office.documents == {}


def test_an_after_step_that_fails_is_an_error_and_the_next_still_runs(project, server):
    server.page("/tidy", "<h1>Tidy</h1><button onclick=\"fetch('/tidied', {method: 'POST'})\">Sweep</button>")
    after = [{"action": "request", "target": "DELETE /nothing"}, go("/tidy"), click("Sweep")]
    project.write([flow("home", shown("Home"), after=after)])
    result = project.run("test")
    assert (result.exit_code, result.problem("home")["id"], len(server.requests_to("/tidied", "POST"))) == (2, "a1", 1)
