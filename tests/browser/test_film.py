"""`qagent test --video`."""

from base64 import b64encode

from support import click, fill, flow, go, shown
from support.live_steps import Walker

PLAY = """async (film) => {
  const video = Object.assign(document.createElement('video'), { muted: true, src: `data:video/mp4;base64,${film}` });
  await video.play();
  return [video.videoWidth, video.videoHeight, video.duration > 0];
}"""


def test_a_film_is_kept_of_a_failed_flow_unless_its_page_showed_a_secret(project, server):
    server.page("/", "<h1>Yard</h1><label>Code <input></label><a href=/dock>Dock</a>")
    server.page("/dock", "<h1>Dock</h1>")
    token = "k7Qx92mVd41LpZs08RtYw3Bn"
    server.page("/key", f"<p>{token}</p><a href=/dock>Dock</a>", headers={"Set-Cookie": f"session={token}"})
    flows = [
        flow("passes", click("Dock"), shown("Dock")),
        flow("fails", click("Dock"), shown("Harbour")),
        flow("typed", fill("Code", "secret:YARD_PASSWORD"), click("Dock"), shown("Harbour")),
        flow("cookie", go("/key"), click("Dock"), shown("Harbour")),
    ]
    project.write(flows, browser={"viewport": {"width": 400, "height": 300}})
    result = project.run("test", "--video", env={"YARD_PASSWORD": "tide-Pool-77"})
    assert result.statuses == {"passes": "passed", "fails": "failed", "typed": "failed", "cookie": "failed"}
    assert [one["name"] for one in result.run["flows"] if one["video"]] == ["fails"]
    for name in ("typed", "cookie"):
        assert "no video was kept: the page showed a secret" in result.flow(name)["warnings"]
    [film] = project.reports.rglob("*.mp4")
    assert film == project.folder / result.flow("fails")["video"]

    with Walker(project) as walker:
        walker.walk("/")
        assert walker.run(walker.session.page.evaluate(PLAY, b64encode(film.read_bytes()).decode())) == [400, 300, True]
