"""The examples of docs/flows.md work with no guesser."""

import re

import pytest
from support import ROOT, click, verify
from support.live_steps import Walker

from qagent.resolve.builtin import BuiltinResolver
from qagent.resolve.exact.checks import PRODUCTIONS

DESK = """<title>Club</title><h1>Members</h1><p>Welcome back</p><a href=#>Basket (3)</a>
<table><tr><th><th>Name<th>Status<th>City<th>Visits<th>
<tr><td><input type=checkbox><td>Ada<td>Active<td>Leeds<td>12<td><button>Remove</button>
<tr><td><input type=checkbox><td>Bob<td>Lapsed<td>York<td>9<td><button>Remove</button>
<tr><td><input type=checkbox><td>Cleo 11<td>Lapsed<td>Bath<td>1<td><button>Remove</button></table>
<section><h2>Billing</h2><p>Confirmed</p><p>Total: $24.00</p><button>Edit</button></section>
<section><h2>Shipping</h2><button>Edit</button></section>
<label>Email <input value=ada@example.test></label>
<label>Nickname <input aria-errormessage=e aria-invalid=true></label><p id=e>Too short</p><label>Notes <input></label>
<label>Country <select><option>France<option selected>Ireland</select></label>
<label><input type=checkbox checked> Newsletter</label>
<button>Save</button><button>Save and add another</button><button disabled>Publish</button>
<img alt=Crest src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">

<div role=tablist><button role=tab>History</button></div><footer><a href=#>Help</a></footer>"""
DIALOG = "<h1>Members</h1><button>Save</button><dialog open><button>Save</button></dialog>"
MANUAL = (ROOT / "docs/flows.md").read_text(encoding="utf-8")
TARGETS = re.findall(r"`(.+?)`", MANUAL.partition("## Targets")[2].partition("<!-- kinds -->")[0])


@pytest.fixture(scope="module")
def exactly(module_project, module_server):
    module_server.page("/desk", DESK)
    module_server.page("/dialog", DIALOG)
    with Walker(module_project) as walker:
        yield lambda step, path="/desk": walker.walk(path, step, resolvers=[BuiltinResolver(guessing=False)])


@pytest.mark.parametrize("sentence", [example for production in PRODUCTIONS for example in production.examples])
def test_an_expectation_passes(exactly, sentence):
    outcome = exactly(verify(sentence))
    assert outcome.verdict == "passed", outcome.message


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_is_found(exactly, target):
    outcome = exactly(click(target), "/dialog" if "dialog" in target else "/desk")
    assert outcome.verdict == "passed", outcome.message
