"""A step that a model judges."""

import pytest
from support import flow, shown, verify
from support.model_api import Fail, ModelApi, call, in_order

PASSWORD = "tide-Pool-77"
CHART = f"""<h1>Sales</h1><p>Key: {PASSWORD}</p><canvas id=chart></canvas>
<iframe srcdoc="Framed answer"></iframe><iframe hidden srcdoc="Draft"></iframe>
<div><template shadowrootmode=open>Shadowed answer</template></div>
<script>chart.getContext('2d').fillRect(9, 9, 30, 90)</script>"""
# By the claim: what the model says of it, and what becomes of its flow.
CLAIMS = {
    "one bar": (call("verdict", seen="A black bar", holds="yes"), "passed"),
    "two bars": (call("verdict", seen="Only one", holds="no"), "failed"),
    "small print": (call("verdict", seen="Too small", holds="cannot tell"), "error"),
    "a mumble": ("Looks fine to me.", "error"),
    "both ways": ([call("verdict", seen="", holds=holds) for holds in ("yes", "no")], "error"),
}
FLOWS = [flow(claim, verify(claim, judge="model")) for claim in CLAIMS]
AUTH = {"ada": {"username": "ada", "password": PASSWORD}}


@pytest.fixture(scope="module")
def api(module_project, module_server):
    module_server.page("/", CHART)
    with ModelApi(lambda asked: CLAIMS[asked.text.partition("\n")[0].removeprefix("Claim: ")][0]) as api:
        reporters = [{"type": kind} for kind in ("html", "junit", "github")]
        module_project.write(FLOWS, model=api.settings(), auth=AUTH, reporters=reporters)
        assert module_project.run("compile", "one bar").exit_code == 0
        yield api


def test_only_a_plain_yes_passes_and_every_report_says_who_judged(api, module_project):
    summary = module_project.folder / "summary.md"
    result = module_project.run("test", env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)})

    assert result.statuses == {claim: status for claim, (_, status) in CLAIMS.items()}
    [step] = result.flow("one bar")["steps"]
    assert (result.flow("one bar")["mode"], step["judge"], "A black bar" in step["observation"]) == (
        "script",
        "model",
        True,
    )
    assert all(asked.has_image and "Sales" in asked.text and PASSWORD not in asked.text for asked in api.asked)
    assert [text in api.asked[-1].text for text in ("Framed answer", "Shadowed answer", "Draft")] == [True, True, False]
    # The chats get the same summary as GitHub.
    files = [summary, *module_project.reports.glob("*.html"), *module_project.reports.glob("*.xml")]
    reports = [result.output, *(path.read_text(encoding="utf-8") for path in files)]
    assert ["judged by a model" in report for report in reports] == [True] * 4


def test_a_model_that_takes_no_images_is_not_asked_without_one(api, module_project, monkeypatch):
    monkeypatch.setattr(api, "answer", in_order(Fail(400, "image input is not supported"), CLAIMS["one bar"][0]))
    result = module_project.run("test", "--flow", "one bar")
    assert (result.exit_code, "takes no images" in result.output) == (2, True)


def test_a_page_of_photographs_is_sent_small_enough(project, server):
    noise = """<canvas id=photo width=1250 height=2400></canvas><script>
        const pen = photo.getContext('2d'), pixels = pen.createImageData(1250, 2400)
        pixels.data.forEach((_, at) => pixels.data[at] = at % 4 == 3 ? 255 : Math.random() * 256)
        pen.putImageData(pixels, 0, 0)</script>"""
    server.page("/", noise)
    with ModelApi(in_order(CLAIMS["one bar"][0])) as api:
        project.write(FLOWS[:1], model=api.settings("bedrock"), timeouts={"step": 60})
        assert project.run("test").statuses == {"one bar": "passed"}
    assert api.asked[-1].body["messages"][0]["content"][0]["source"]["media_type"] == "image/jpeg"


def test_judge_belongs_to_verify_alone(project):
    project.write([flow("a", {"action": "click", "target": "Go", "judge": "model"}, shown("Home", judge="person"))])
    output = project.run("test").output
    assert ('click would ignore "judge"' in output, "step 2, judge" in output) == (True, True)
