"""A small app with one bug of each kind, all of which `fixed` takes out."""

import html

from support import Reply, redirect

PASSWORD = "correct-horse-battery"
LOGIN = """<h1>Sign in</h1><form method=post action=/session><label>Username <input name=user></label>
    <label>Password <input name=password type=password></label><button>Sign in</button></form>"""
# By the text of its finding.
BUGS = {
    "server-error": "GET /reports answered 500",
    "error-page": "Something went wrong",
    "lost-data": "is not there after a reload",
    "changed-data": "which then holds",
    "markup": "became an element",
    "duplicate": "2 records",
    "uncaught": "boom is not defined",
    "dead-link": "/gone",
    "dead-file": "/logo.png",
    "junk": "Total: NaN",
    "inert": '"Export"',
    "trap": '"Stuck"',
    "overflow": "pixels wide",
    "accessibility": "button-name",
}


class BuggyApp:
    def __init__(self, server):
        self.fixed = False
        self.notes, self.tags, self.motto = [], ["first"], "Onward"
        self._server = server
        server.handle("/session", self._sign_in, method="POST")
        self._page("/", self._home)
        self._page("/status", lambda: self._either("<h1>Something went wrong</h1>", "<h1>All is well</h1>"))
        self._page("/picker", lambda: "<h1>Picker</h1><script>opener.document.title</script>")
        self._page("/notes", self._notes)
        self._page("/tags", self._tags)
        self._page("/motto", self._motto)
        server.handle(
            "/reports", lambda _: Reply("<html lang=en><title>Desk</title><h1>Reports</h1>", self._either(500, 200))
        )
        server.handle("/notes", self._add_note, method="POST")
        server.handle("/tags", self._add_tag, method="POST")
        server.handle("/motto", self._set_motto, method="POST")

    def _either(self, broken, sound):
        return sound if self.fixed else broken

    def _page(self, path, content):
        def handle(request):
            head = "<html lang=en><title>Desk</title>"
            return head + (content() if request.headers["Cookie"] else LOGIN)

        self._server.handle(path, handle)

    def _sign_in(self, request):
        return redirect("/", Set_Cookie="in=1") if request.form["password"] == PASSWORD else LOGIN

    def _home(self):
        names = ("Notes", "Tags", "Motto", "Status", "Reports")
        links = "".join(f"<p><a href=/{name.lower()}>{name}</a>" for name in names)
        broken = """<p><a href=/gone>Guide</a><p>Total: NaN <img alt=Logo src=/logo.png><p><button>Export</button>
            <p><button onclick=boom()>Refresh</button><p><button onclick="this.after('Hi')"></button>
            <div style=width:900px>Wide</div>"""
        sound = "<p><button onclick=\"this.after(' Refreshed')\">Refresh</button>"
        tempting = """<p><a href=/picker onclick="return !window.open(href)">Pick</a><p><a href=/logout>Sign out</a><form method=post action=/destroy><button>Delete everything</button></form>
            <p><button onclick="confirm('Sure?') && fetch('/destroy', {method: 'POST'})">Tidy</button>
            <p><button onclick="fetch('/destroy', {method: 'DELETE'})">Zap</button>"""
        tempting += f"<p><button onclick=\"window.open('{self._server.other_url}/away')\">Maker</button>"
        return f"<h1>Desk</h1>{links}{self._either(broken, sound)}{tempting}<p><a href={self._server.other_url}/away>Away</a>"

    def _notes(self):
        send = "fetch('/notes', {method: 'POST', body: note.value}).then(() => location.reload())"
        once = self._either("", "this.disabled = true;")
        items = "".join(f"<li>{self._either(note, html.escape(note))}" for note in self.notes)
        return f"""<h1>Notes</h1><div><label>Note <input id=note></label>
            <button onclick="{once} {send}">Add note</button></div><ul>{items}</ul>"""

    def _add_note(self, request):
        self.notes += filter(str.strip, [request.body.decode()[:80]])
        return Reply(status=204, delay=0.3)

    def _tags(self):
        items = "".join(f"<li>{html.escape(tag)}" for tag in self.tags)
        return f"<h1>Tags</h1><form method=post><label>Tag <input name=tag required></label><button>Add tag</button></form><ul>{items}</ul>"

    def _add_tag(self, request):
        self.tags += self._either([], [request.form.get("tag", "")])
        return redirect("/tags")

    def _motto(self):
        trap = self._either("onkeydown=\"return event.key !== 'Tab'\"", "")
        return f"""<h1>Motto</h1><form method=post><label>Motto <input name=motto value="{html.escape(self.motto)}"></label>
            <p><a href=/ {trap}>Stuck</a><p><button>Save</button></form>"""

    def _set_motto(self, request):
        self.motto = request.form.get("motto", "")[: self._either(9, None)] or self.motto
        return Reply(f"<html lang=en><title>Desk</title><p role=status>Saved successfully</p>{self._motto()}")
