"""A model that writes exact sentences, for the moves that have no fields in its tools."""

import re

import pytest
from support import go, shown, verify
from support.live_steps import Walker
from support.model_api import ModelApi, call, in_order

from qagent.core import moves as m
from qagent.core.run import Usage
from qagent.models.choose import models_for
from qagent.resolve.builtin import BuiltinResolver
from qagent.resolve.model.resolver import ModelResolver

FILES = """<h1>Files</h1><p>This page sets a cookie for your visit</p><p id=said></p>
<button oncontextmenu="document.cookie = 'menu=open'; return false">Budget</button>
<script>fetch('/api/files').then(reply => said.textContent = reply.ok ? 'Ready' : 'Could not load')</script>"""
GIVE_UP = call("give_up", reason="there is no other way")


def acts(sentence):
    return [call("act", do="exact", value=sentence), call("finish")]


def checks(text, kind="exact"):
    return call("check", all=[{"kind": kind, "text": text}])


@pytest.fixture(scope="module")
def api():
    with ModelApi() as api:
        yield api


@pytest.fixture(scope="module")
def walk(module_project, module_server, api):
    module_server.page("/", FILES)
    module_server.page("/api/files", "[]")
    model = {"name": "small", "base_url": api.url, "api_key": "key-for-the-stand-in"}
    with Walker(module_project, model=model) as walker:
        [model] = models_for(walker.config, Usage(), walker.session.site.redactor.distinctive)

        def walk(answer, *steps):
            api.answer, api.asked[:] = answer, []
            resolvers = [BuiltinResolver(guessing=False), ModelResolver(model, budget=walker.config.model.budget)]
            outcome = walker.walk("/", *steps, resolvers=resolvers)
            walker.run(walker.session.begin_flow())
            return outcome

        yield walk


@pytest.mark.parametrize(("value", "verdict"), [("open", "passed"), ("shut", "failed")])
def test_an_action_and_a_check_are_read_from_its_sentences(walk, value, verdict):
    def answer(asked):
        if "CHECK:" in asked.first_text:
            return checks(f'the cookie "menu" is "{value}"')
        ref = re.search(r'(\d+):? button "Budget"', asked.all_text)[1]
        return acts(f"right-click #{ref}")

    outcome = walk(answer, "bring up the context menu of Budget", verify(f"a cookie records the menu as {value}"))
    assert outcome.verdict == verdict, outcome.message
    assert outcome.steps[0].by_model
    assert outcome.steps[0].exact == ('right-click the "Budget" button',)


def test_its_mock_answers_the_page(walk):
    answer = in_order(acts("mock GET /api/files with status 500"))
    outcome = walk(answer, "make the files service break down", go("/"), shown("Could not load"))
    assert outcome.verdict == "passed", outcome.message
    assert outcome.steps[0].moves == (m.Mock("GET", "/api/files", 500),)


@pytest.mark.parametrize(
    ("sentence", "refusal"),
    [
        ('mock GET /api/files with "Busy"', "takes only a status, a JSON body"),
        ('mock GET /api/files with status 302 with the header "Location: /"', "takes only a status, a JSON body"),
        ('mock GET /api/files with {"name": ', "neither JSON nor quoted text"),
        ("mock GET /api/files with status 42", "200 to 599"),
        ("mock GET /api/files", "needs"),
        ("evaluate files.js", "Refused"),
        ("request DELETE /api/files", "Refused"),
    ],
)
def test_an_action_beyond_its_reach_is_refused(walk, api, sentence, refusal):
    outcome = walk(in_order(acts(sentence), GIVE_UP), "make the files service break down")
    assert outcome.verdict == "declined"
    assert refusal in api.asked[-1].newest


def test_the_text_of_the_page_is_no_check_of_a_cookie(walk, api):
    answer = in_order(checks("a cookie for your visit", kind="text"), GIVE_UP)
    assert walk(answer, verify("a cookie for the visit has been stored")).verdict == "declined"
    assert '"cookie" is not something that a page shows' in api.asked[-1].newest
