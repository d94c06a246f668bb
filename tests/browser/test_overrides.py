"""A flow's own browser, and what its steps change of it, reach that flow and no other."""

import pytest
from support import click, flow, go, shown

DESK = """<meta name=viewport content="width=device-width"><h1>Desk</h1>
<button onclick=look()>Look</button><main></main>
<button onclick="navigator.geolocation.getCurrentPosition(at => say(`At ${at.coords.latitude}`))">Find me</button>
<script>
const say = (text) =>
  document.querySelector('main').append(Object.assign(document.createElement('p'), { textContent: text }));
const first = window.prepared;
async function look() {
  const facts = {
    width: innerWidth, touch: navigator.maxTouchPoints > 0, language: navigator.language, prepared: first,
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone, dark: matchMedia('(prefers-color-scheme: dark)').matches,
    camera: (await navigator.permissions.query({ name: 'camera' })).state === 'granted',
    future: new Date().getFullYear() === 2091, online: navigator.onLine,
    stock: await fetch('/api/stock').then((reply) => reply.text(), () => 'unknown'),
  };
  document.querySelector('main').replaceChildren();
  for (const [name, value] of Object.entries(facts)) say(`${name} ${value}`);
  if (facts.online) await fetch(`/seen?${new URLSearchParams({ ...facts, from: location.search.slice(1) })}`);
}
</script>"""
USUAL = {"width": 900, "touch": "false", "language": "en-GB", "zone": "Europe/London", "dark": "false"}
USUAL |= {"camera": "false", "future": "false", "online": "true", "stock": "real", "prepared": "yes"}
OWN = {
    "viewport": {"width": 500, "height": 400},
    "locale": "de-DE",
    "timezone": "Asia/Tokyo",
    "color_scheme": "dark",
    "geolocation": {"latitude": 57.5, "longitude": -4.2},
    "permissions": ["camera"],
}


def sees(**facts):
    return click("Look", expect=" and ".join(f'"{name} {value}" is shown' for name, value in (USUAL | facts).items()))


FLOWS = [
    flow(
        "staged",
        'mock GET /api/stock with "mocked"',
        "mock GET /api/never with status 500",
        'set the clock to "2091-03-04 09:00"',
        "resize the window to 600x400",
        go("/"),
        sees(stock="mocked", future="true", width=600),
        "go offline",
        sees(stock="unknown", future="true", width=600, online="false"),
        after=[go("/?after"), sees()],
    ),
    flow("child", sees(), "reload", sees(), depends_on="staged"),
    flow("resized", "resize the window to 600x400", sees(width=600)),
    flow("next", sees()),
    flow(
        "own",
        sees(width=500, language="de-DE", zone="Asia/Tokyo", dark="true", camera="true"),
        click("Find me", expect='"At 57.5" is shown'),
        browser=OWN,
    ),
    flow("anywhere", go("/?anywhere"), click("Look"), shown("stock real"), tags=["copied"]),
]


@pytest.fixture(scope="module")
def compiled(module_project, module_server):
    module_server.page("/", DESK)
    module_server.page("/api/stock", "real", headers={"Content-Type": "text/plain"})
    module_server.page("/seen", "", status=204)
    (module_project.folder / "prepare.js").write_text("window.prepared = 'yes';", encoding="utf-8")
    usual = {"viewport": {"width": 900, "height": 600}, "locale": "en-GB", "timezone": "Europe/London"}
    module_project.write(
        FLOWS,
        browser=usual | {"init_script": "prepare.js"},
        matrix=[{"name": "phone", "tags": ["copied"], "browser": {"device": "Pixel 7"}}],
        execution={"concurrency": 1},
    )
    result = module_project.run("compile")
    assert result.exit_code == 0
    return result


@pytest.mark.parametrize("way", ["replay", "spec"])
def test_settings_and_overrides_hold_in_their_flow_and_end_with_it(compiled, module_project, module_server, way):
    module_server.requests.clear()
    result = module_project.run("test") if way == "replay" else module_project.run_specs("--workers=1")
    assert result.exit_code == 0
    seen = [request.query for request in module_server.requests_to("/seen")]
    assert {(one["width"], one["touch"]) for one in seen if one.get("from") == "anywhere"} == {
        ("900", "false"),
        ("412", "true"),
    }
    [after] = [one for one in seen if one.get("from") == "after"]
    assert after == USUAL | {"width": "900", "from": "after"}


def test_a_mock_that_no_request_met_is_warned_of(compiled):
    warnings = [line for line in compiled.output.splitlines() if "no request met" in line]
    assert warnings == ["Warning: staged: no request met the mock of GET /api/never"]
