import asyncio
import json
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import Project, flow, go, shown

from qagent.config.load import load_config
from qagent.plan.changes.changelog import read_changes
from qagent.plan.impact.assess import assess
from qagent.run.server.activity import NotCollected, Repositories
from qagent.run.server.injected import InjectedCollector
from qagent.run.server.reported import read_report

PYTHON = (Path(__file__).parents[1] / "support/servers/shop.py").read_text()
NODE = """const { readFile } = require('node:fs/promises');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const PAID = 'Order paid';
let known;
function greeting() {
  return 'Shop';
}
function currency() {
  return 'euros';
}
async function price() {
  return '12 ' + (known ??= currency());
}
function weigh() {
  return 'heavy';
}
function refund() {
  return 'refunded';
}
async function page(path) {
  if (path === '/price') return price();
  if (path === '/post') {
    const weight = await new Promise((done) => new Worker(__filename).on('message', done));
    return `${weight} ${(known ??= currency())} ${await readFile('web/pages/post.html')}`;
  }
  return path === '/news' ? readFile('NEWS.md') : 'Home';
}
const title = greeting();
const answer = async ({ url }, reply) =>
  reply.setHeader('Content-Type', 'text/html').end(`<h1>${title}</h1><p>${await page(url)}</p>`);
if (isMainThread) require('node:http').createServer(answer).listen(process.argv[2], '127.0.0.1');
else parentPort.postMessage(weigh());
"""
# It writes its counts and clears them after each request, and gcovr deletes what it has read.
C = """#include <arpa/inet.h>
#include <gcov.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define PAID "Order paid"
static const char *greeting(void) {
  return "Shop";
}
static const char *currency(void) {
  return "euros";
}
static const char *price(void) {
  return "12";
}
const char *refund(void) {
  return "refunded";
}
int main(int count, char **words) {
  const char *title = greeting(), *known = 0;
  int server = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
  struct sockaddr_in address = {AF_INET, htons(atoi(words[1])), {htonl(INADDR_LOOPBACK)}};
  setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(server, (void *)&address, sizeof address) || listen(server, 8)) return 1;
  for (;;) {
    char request[4096] = "";
    int client = accept(server, 0, 0);
    if (read(client, request, sizeof request - 1) > 0) {
      if (!known && !strncmp(request, "GET /p", 6)) known = currency();
      const char *text = strncmp(request, "GET /price", 10) ? "heavy" : price();
      __gcov_dump(), __gcov_reset();
      dprintf(client, "HTTP/1.0 200 OK\\r\\nContent-Type: text/html\\r\\n\\r\\n%s %s %s",
              title, text, known ? known : "");
    }
    close(client);
  }
}
"""
FILES = {
    "NEWS.md": "Open 24 hours",
    "web/pages/post.html": "by sea",
    "web/pages/gift.html": "{% if gift %}wrapped{% endif %}",
}
FLOWS = [
    flow("price", go("/price"), shown("12 euros")),
    flow("post", go("/post"), shown("heavy euros")),
    flow("news", go("/news"), shown("Shop")),
]
ALL = {"price", "post", "news"}


def project_with(folder, files):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for name, text in (files | {".gitignore": "qagent-reports\nshop\n*.gc??\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run(["git", "init", "-qb", "main"], cwd=folder, check=True)
    return Project(folder, f"http://127.0.0.1:{port}"), port


def branch_off(project):
    git = "git add . && git -c user.name=A -c user.email=a@a.test commit -qm Start && git switch -qc change"
    subprocess.run(git, shell=True, cwd=project.folder, check=True)


def impact_of(project, name, before, after):
    path = project.folder / name
    old = path.read_text()
    assert before in old
    path.write_text(old.replace(before, after, 1))
    try:
        config = load_config(project.config_path)
        impact = assess(config, read_changes(config, "main"))
    finally:
        path.write_text(old)
    assert not impact.unattributed
    return impact


@pytest.fixture(scope="module", params=["python", "node"])
def shop(request, tmp_path_factory):
    is_python = request.param == "python"
    name, text, program = ("web/shop.py", PYTHON, sys.executable) if is_python else ("web/shop.js", NODE, "node")
    project, port = project_with(tmp_path_factory.mktemp("a shop"), FILES | {name: text})
    project.write(FLOWS, app={"start": f"{shlex.quote(program)} {name} {port}", "coverage": request.param})
    compiled = project.run("compile")
    assert compiled.exit_code == 0 and "not recorded" not in compiled.output
    branch_off(project)
    return project, name


@pytest.mark.browser
def test_a_change_in_the_server_selects_the_flows_that_reach_it(shop):
    project, server = shop
    changes = {
        "async code": (server, "12 ", "13 ", {"price"}),
        "a worker": (server, "heavy", "light", {"post"}),
        "a cached value": (server, "euros", "pounds", {"price", "post"}),
        "start-up": (server, "Shop", "Store", ALL),
        "a constant": (server, "Order paid", "Order settled", ALL),
        "an unused function": (server, "refunded", "returned", set()),
        "one that no longer parses": (server, "refund() {\n" if server.endswith("js") else "refund():\n", "(", ALL),
        "a template": ("web/pages/post.html", "sea", "air", {"post"}),
        "an unused template": ("web/pages/gift.html", "wrapped", "boxed", set()),
        "prose that is shown": ("NEWS.md", "24", "12", {"news"}),
    }
    selected = {what: set(impact_of(project, *change[:3]).reasons) for what, change in changes.items()}
    assert selected == {what: change[3] for what, change in changes.items()}


@pytest.mark.browser
def test_evidence_is_renewed_with_no_script_changed(project):
    project, port = project_with(project.folder, FILES | {"web/shop.py": PYTHON})
    project.write(FLOWS[:1], app={"start": f"{shlex.quote(sys.executable)} web/shop.py {port}", "coverage": "python"})
    assert project.run("compile").exit_code == 0
    recording = project.scripts / "price.touched.json"
    recording.write_text(json.dumps(json.loads(recording.read_text()) | {"recorded": "2020-01-01"}))
    branch_off(project)
    (project.folder / "web/shop.py").write_text(PYTHON.replace("refunded", "returned"))

    planned = project.run("plan").output
    assert "Changed server code that no flow reaches (1):\n  web/shop.py:30 (refund)" in planned
    assert "days old (2020-01-01)" in planned

    before = project.script_files()
    assert project.run("test", "--record-impact").exit_code == 0
    assert [name for name, text in project.script_files().items() if before[name] != text] == [recording.name]
    assert json.loads(recording.read_text())["recorded"] > "2020-01-01"


@pytest.mark.no_browser
def test_a_worker_that_is_signalled_as_it_leaves_still_reports(project, tmp_path_factory):
    pools = """import multiprocessing
for number in range(20):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply(eval, [f"open('{number}.txt').read()"])
"""
    pages = {f"{number}.txt": "" for number in range(20)}
    project_with(project.folder, pages | {"pools.py": pools})
    project.write(FLOWS, app={"coverage": "python"})
    config = load_config(project.config_path)
    repositories = Repositories(config)
    collector = InjectedCollector(config, repositories, tmp_path_factory.mktemp("reports"))
    assert project.execute([sys.executable, "pools.py"], project.folder, collector.variables()).returncode == 0
    assert set(repositories.sources(asyncio.run(collector.collect()))) == {*pages, "pools.py"}


def test_a_collector_that_fails_is_a_warning_and_attributes_nothing(project, server):
    server.page("/price", "12 euros")
    project_with(project.folder, {"web/shop.py": PYTHON})
    project.write(FLOWS[:1], app={"coverage": "python"})
    compiled = project.run("compile")
    assert compiled.exit_code == 0
    assert "the app was running already" in compiled.output
    branch_off(project)
    (project.folder / "web/shop.py").write_text(PYTHON.replace("refunded", "returned"))
    assert "Not attributed (1):\n  web/shop.py" in project.run("plan").output


@pytest.mark.skipif(not shutil.which("gcov"), reason="needs GCC")
def test_a_server_in_c_that_runs_on_its_own_reports_through_a_command(project):
    project, port = project_with(project.folder, {"shop.c": C})
    subprocess.run(["gcc", "--coverage", "shop.c", "-o", "shop"], cwd=project.folder, check=True)
    project.write(FLOWS, app={"coverage": {"command": [sys.executable, "-m", "gcovr", "--delete", "--lcov", "-"]}})
    with subprocess.Popen(["./shop", str(port)], cwd=project.folder) as app:
        try:
            compiled = project.run("compile")
        finally:
            app.terminate()
    assert compiled.exit_code == 0 and "not recorded" not in compiled.output
    branch_off(project)
    selected = {word: set(impact_of(project, "shop.c", word, "x").reasons) for word in ("12", "euros", "Shop", "paid")}
    assert selected == {"12": {"price"}, "euros": ALL, "Shop": ALL, "paid": ALL}


@pytest.mark.no_browser
@pytest.mark.parametrize(
    "report",
    [
        "\ufeffTN:\r\nSF:/srv/app/src/a.go\r\nDA:1,2\r\nDA:2,0,abc\r\nend_of_record\r\nSF:/lib/a.go\r\nDA:9,1\r\n",
        '<?xml version="1.0"?><coverage><class filename="a.go"><lines><line number="1" hits="2"/>'
        '<line number="2" hits="0"/></lines></class></coverage>',
    ],
    ids=["lcov", "cobertura"],
)
def test_a_report_may_name_files_by_another_folder(project, report):
    project_with(project.folder, {"src/a.go": "a\nb\n"})
    project.write(FLOWS)
    config = load_config(project.config_path)
    repositories = Repositories(config)
    sources = repositories.sources(read_report(report, config, repositories))
    assert {name: source.idle for name, source in sources.items()} == {"src/a.go": "2-2"}
    with pytest.raises(NotCollected, match="neither LCOV nor Cobertura"):
        read_report(report.replace("2", "two"), config, repositories)
