"""Today's product has all that a user of the release could name or read. It may have more."""

import signal
import subprocess
import time

import pytest
from released_files import FIXTURES, read
from released_surface import WITHOUT_BROWSER, report_fields
from support import QAGENT, flow, go, shown

import qagent

SURFACE = read(FIXTURES / "surface.json")
PASSES, FAILS, VAGUE = flow("a", shown("Home")), flow("b", shown("Away")), flow("c", "do the usual")


def needed(line):
    return set(line.partition(" needs: ")[2].split(", ")) - {"nothing"}


def lost(kind, lines):
    lines = set(lines)
    needs = {line.partition(" needs: ")[0]: needed(line) for line in lines if " needs: " in line}

    def needs_no_more(line):
        name = line.partition(" needs: ")[0]
        return " needs: " in line and name in needs and needs[name] <= needed(line)

    return [line for line in SURFACE[kind] if line not in lines and not needs_no_more(line)]


@pytest.mark.no_browser
@pytest.mark.parametrize("listing", WITHOUT_BROWSER, ids=lambda listing: listing.__name__)
def test_nothing_is_lost(project, listing):
    assert lost(listing.__name__, listing(project)) == []


@pytest.mark.browser
def test_no_report_field_is_lost(project, server):
    assert lost("report_fields", report_fields(project, server)) == []


@pytest.mark.no_browser
@pytest.mark.parametrize(
    ("arguments", "settings", "code"),
    [
        (["--version"], {}, 0),
        (["plan"], {}, 0),
        (["compile", "--check"], {}, 1),
        (["test", "--no-such-flag"], {}, 2),
        (["test", "--flow", "unknown"], {}, 2),
        (["test", "--last-failed"], {}, 2),
        (["test"], {"no_such_key": 1}, 2),
        (["report"], {}, 2),
    ],
    ids=str,
)
def test_exit_codes_with_no_browser(project, arguments, settings, code):
    project.write([PASSES], **settings)
    assert project.run(*arguments).exit_code == code


@pytest.mark.browser
@pytest.mark.parametrize(
    ("arguments", "flows", "code"),
    [
        (["test"], [PASSES, FAILS | {"quarantine": "known"}], 0),
        (["test"], [FAILS, VAGUE], 1),
        (["test"], [PASSES, VAGUE], 2),
        (["test", "--strict"], [PASSES], 2),
        (["compile"], [FAILS], 1),
        (["compile"], [VAGUE], 2),
    ],
    ids=["quarantined", "failed", "not understood", "no script", "compiles false", "does not compile"],
)
def test_exit_codes_of_runs(project, arguments, flows, code):
    project.write(flows)
    assert project.run(*arguments).exit_code == code


@pytest.mark.browser
@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_exit_codes_of_a_stopped_run(project, server, stop, code):
    server.page("/slow", "<h1>Slow</h1>", delay=60)
    project.write([flow("slow", go("/slow"), shown("Slow"))])

    # A shell has its background jobs ignore an interrupt, and their children inherit that.
    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([*QAGENT, "test"], cwd=project.folder, preexec_fn=heed_interrupts) as process:
        while process.poll() is None and not server.requests_to("/slow"):
            time.sleep(0.05)
        process.send_signal(stop)
    assert process.returncode == code


@pytest.mark.browser
def test_the_functions_give_runs_with_the_fields_of_the_json(project):
    project.write([PASSES | {"tags": ["smoke"]}, FAILS])
    config = qagent.load_config(project.config_path, url=project.url)
    assert qagent.compile_flows(config, ["a"], force=True).exit_code == 0
    run = qagent.run_flows(config, tags=["smoke"], strict=True)
    assert (run.exit_code, [(one.name, one.status) for one in run.flows]) == (0, [("a", "passed")])
    for prefix, part in {
        "run.": run,
        "run.flows[].": run.flows[0],
        "run.flows[].steps[].": run.flows[0].steps[0],
    }.items():
        names = [line.removeprefix(prefix) for line in SURFACE["report_fields"] if line.startswith(prefix)]
        assert [name for name in names if name.isidentifier() and not hasattr(part, name)] == []
    with pytest.raises(qagent.QAgentError):
        qagent.run_flows(config, ["unknown"])
