import difflib
import json
import time

import pytest
from support import Reply, click, flow, go, shown

from qagent.browser.record.coverage import Coverage
from qagent.config.load import load_config
from qagent.core.changes import ChangedFile, Changes, Hunk, Reason
from qagent.core.moves import Shows
from qagent.core.script import ScriptStep
from qagent.core.touched import TOUCHED_FORMAT, Source, Touched, mark
from qagent.plan.impact.assess import assess
from qagent.plan.impact.globs import Globs
from qagent.script.store import Store, script_digest

SCRIPT = """function pay() {
  sessionStorage.paid = 'yes';
  location.href = '/receipt/' + Date.now() % 1;
}
function refund() {
  sessionStorage.paid = 'no';
}
"""
STYLE = ".receipt {\n  color: green;\n}\n.banner {\n  color: red;\n}\n"
RECEIPT = '<main id="thanks" class="receipt"><h1>Order placed</h1>\n{% if gift %}<p>Wrapped</p>{% endif %}</main>\n'
HEAD = '<link rel="stylesheet" href="/static/css/shop.css"><script src="/static/js/shop.js"></script>'
SECRET = "correct-horse-staple"


def edited(project, path, old, before, after):
    sides = old.split("\n"), old.replace(before, after).split("\n")
    hunks = tuple(
        Hunk(i + (j > i), tuple(sides[0][i:j]), k + (m > k), tuple(sides[1][k:m]))
        for kind, i, j, k, m in difflib.SequenceMatcher(None, *sides).get_opcodes()
        if kind != "equal"
    )
    return ChangedFile(project.folder, path, path, hunks, lambda: old)


def impact_of(project, *files):
    return assess(load_config(project.config_path), Changes("main", list(files)))


def stored(project, flows, touched=lambda name: {}):
    """Scripts and recordings with no browser."""
    project.write(flows)
    project.store({one["name"]: [ScriptStep("look", (Shows(text="Home"),))] for one in flows})
    store = Store(load_config(project.config_path))
    for one in store.config.flows:
        digest = script_digest(store.standing(one).script)
        store.save_touched(one, Touched(TOUCHED_FORMAT, digest, **touched(one.name)))
    return store


@pytest.fixture(scope="module")
def shop(module_project, module_server):
    server, project = module_server, module_project
    server.page("/", f'{HEAD}<h1>Basket</h1><button onclick="pay()">Pay</button><img src="/seen/{SECRET}">')
    server.page("/receipt/0", f'{HEAD}<main id="thanks" class="receipt"><h1>Order placed</h1></main><p>{SECRET}</p>')
    server.handle("/static/js/shop.js", lambda _: Reply(SCRIPT, headers={"Content-Type": "text/javascript"}))
    server.handle("/static/css/shop.css", lambda _: Reply(STYLE, headers={"Content-Type": "text/css"}))
    flows = [flow("pay", click("Pay"), shown("Order placed")), flow("look", go("/?{{unique}}"), shown("Basket"))]
    project.write(flows, auth={"admin": {"username": "ann", "password": "secret:SHOP_PASSWORD"}})
    project.env["SHOP_PASSWORD"] = SECRET
    assert project.run("compile").exit_code == 0
    return project


def test_a_recording_holds_nothing_of_one_run(shop, module_server):
    text = shop.script_files()["pay.touched.json"]
    touched = json.loads(text)
    assert touched["routes"] == ["/", "/receipt/*"]
    assert mark("Order placed") in touched["marks"]
    assert not [word for word in (SECRET, mark(SECRET), "127.0.0.1", f":{module_server.server_port}") if word in text]


def test_compiling_again_leaves_no_diff(shop):
    before = shop.script_files()
    assert shop.run("compile", "--force").exit_code == 0
    assert shop.script_files() == before


@pytest.mark.parametrize(
    ("path", "old", "before", "after", "outcome"),
    [
        ("web/js/shop.js", SCRIPT, "'yes'", "'y'", {"pay"}),
        ("web/js/shop.js", SCRIPT, "'no'", "'n'", "uncovered"),
        ("web/js/shop.js", SCRIPT, "'no';", "('no';", {"pay", "look"}),
        ("web/js/shop.js", SCRIPT + "refund();\n", "'no'", "'n'", {"pay", "look"}),
        ("web/js/shop.js", SCRIPT, "function pay", "// Pays.\nfunction pay", set()),
        ("web/js/shop.js", SCRIPT, "function refund", "function basket", {"pay", "look"}),
        ("web/js/shop.js", SCRIPT, "sessionStorage.paid = 'no';", "let a; let a;", {"pay", "look"}),
        ("RECEIPT.md", "# Order placed\n\nOne\n", "One", "Two", {"pay"}),
        ("server/shop.js", "listen(80);\n", "80", "81", "unattributed"),
        ("web/css/shop.css", STYLE, "green", "blue", {"pay"}),
        ("web/css/shop.css", STYLE, "red", "blue", "uncovered"),
        ("web/css/shop.css", STYLE, ".banner", "h1", {"pay", "look"}),
        ("templates/receipt.html", RECEIPT, "if gift", "if not gift", {"pay"}),
        (
            "templates/gift.html",
            '{% if gift %}<p id="a" class="b c">Wrapped</p>{% endif %}',
            "if g",
            "if x",
            "unattributed",
        ),
        ("templates/help.html", '<p id="help" class="prose">Ask us</p>', "Ask", "Call", "uncovered"),
        ("views.py", 'title = "Order placed"\n', "placed", "sent", "unattributed"),
        ("views.py", "total = 1\n", "1", "2", "unattributed"),
        ("views.py", 'page = """\n# Order\n"""\n', "Order", "Bill", "unattributed"),
        ("requirements.txt", "a==1\n", "1", "2", "unattributed"),
        ("content/post.md", "One\n", "One", "Two", "unattributed"),
        ("docs/guide.md", "One\n", "One", "Two", set()),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_attribution(shop, path, old, before, after, outcome):
    impact = impact_of(shop, edited(shop, path, old, before, after))
    assert set(impact.reasons) == (outcome if isinstance(outcome, set) else set())
    assert impact.uncovered == [path] * (outcome == "uncovered")
    assert impact.unattributed == [path] * (outcome == "unattributed")


@pytest.mark.no_browser
def test_paths_reach_children(project):
    flows = [flow("a", go("/"), paths=["src/**/*.py"]), flow("b", go("/"), depends_on="a"), flow("c", go("/"))]
    stored(project, flows)
    impact = impact_of(project, edited(project, "src/cart.py", "x\ny\n", "y", "z"))
    assert impact.reasons == {
        "a": [Reason("src/cart.py", 2, "paths: src/**/*.py")],
        "b": [Reason("src/cart.py", 2, 'continues from "a"')],
    }
    assert not impact.unattributed


@pytest.mark.no_browser
def test_a_flow_without_evidence_is_always_affected(project):
    store = stored(project, [flow(name, go("/")) for name in "abcd"])
    (project.scripts / "a.touched.json").write_text("{")
    (project.scripts / "b.script.json").unlink()
    (project.scripts / "c.touched.json").rename(project.scripts / "gone.touched.json")
    assert list(impact_of(project).reasons) == ["a", "b", "c"]
    assert [path.name for path in store.orphans()] == ["gone.touched.json"]


@pytest.mark.no_browser
def test_own_files(project):
    stored(project, [flow("a", go("/one")), flow("b", go("/two"))])
    config = project.config_path.read_text()

    def affected(path, old, before, after):
        return list(impact_of(project, edited(project, path, old, before, after)).reasons)

    assert affected("qagent.json", config.replace("/one", "/old"), "/old", "/one") == ["a"]
    assert affected("qagent.json", config.replace("http:", "https:"), "https:", "http:") == ["a", "b"]
    assert affected("qagent-scripts/b.script.json", "x", "x", "y") == ["b"]
    assert affected("qagent-reports/latest.json", "x", "x", "y") == []


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("src/cart", "src/cart/a.py", True),
        ("src/cart", "src/carts/a.py", False),
        ("src/*.py", "src/a/b.py", False),
        ("*.py", "src/a/b.py", True),
        ("app/[id]/*.{ts,tsx}", "app/[id]/page.tsx", True),
        ("app/[id]", "app/i/page.tsx", False),
        ("src/**.ts", "src/a/b.ts", True),
        ("src/**/*.ts", "src/b.ts", True),
        ("src/*", "src/.env", True),
        ("*.{ts}", "src/b.ts", True),
    ],
)
def test_globs(glob, path, matches):
    assert list(Globs([glob]).matching(path)) == [glob] * matches


def test_a_source_map_carries_coverage_to_the_source():
    coverage = Coverage("a();b();")
    spans = [{"startOffset": 0, "endOffset": 8, "count": 1}, {"startOffset": 4, "endOffset": 8, "count": 0}]
    coverage.add([{"ranges": spans}])
    source_map = {"sources": ["webpack://shop/./src/a.ts"], "sourcesContent": ["a();\n\nb();"], "mappings": "AAAA,IAEA"}
    assert coverage.mapped(json.dumps(source_map))["/src/a.ts"].idle == {3}


@pytest.mark.no_browser
def test_many_files_that_every_flow_loads_stay_cheap(project):
    sources = {f"/js/{number}.js": Source() for number in range(50)}
    stored(project, [flow(f"f{n}", go("/"), paths=[f"src/p{n}/**"]) for n in range(30)], lambda _: {"sources": sources})
    files = [edited(project, f"app{n}/js/{n % 50}.js", "a();", "a", "b") for n in range(5000)]
    began = time.process_time()
    impact = impact_of(project, *files)
    assert time.process_time() - began < 2
    assert {len(reasons) for reasons in impact.reasons.values()} == {5}
