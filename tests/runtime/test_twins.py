"""One file of vectors, each its arguments and then the answer, through Python and through JavaScript."""

import json
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import flow, shown

from qagent.browser.commands import on_windows
from qagent.browser.connect.reuse import is_challenge
from qagent.browser.signing_in import code_generator, tokens_in
from qagent.browser.values import holds
from qagent.config.sensitive import sounds_secret
from qagent.config.sources import Variables
from qagent.core.files import RUNTIME
from qagent.core.redaction import Redactor
from qagent.core.whole_words import word_edges
from qagent.language.words import has_words
from qagent.script.page_code import words_pattern

VECTORS = json.loads(Path(__file__).with_name("twins.json").read_bytes())
VECTORS["locator"] = VECTORS["prose"]


def dotenv(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".env").write_bytes(text.encode())
        return Variables(Path(folder)).from_file


PYTHON = {
    "prose": has_words,
    # The browser runs this pattern, and its character classes are ASCII.
    "locator": lambda text, wanted: bool(re.search(words_pattern(wanted).pattern, text, re.ASCII | re.IGNORECASE)),
    "data": lambda text, wanted: holds({"a": text}, "a", "contains", wanted, False),
    "secretName": sounds_secret,
    "challenge": lambda status, headers: is_challenge(SimpleNamespace(status=status, headers=headers)),
    "tokens": tokens_in,
    "dotenv": dotenv,
    "codeAt59s": lambda secret: code_generator(secret).at(59),
    "redacted": lambda secret, text: Redactor({secret: "secret"}).text(text),
}
# Playwright Test loads the TypeScript. This asks for no page, so no browser starts.
SPEC = """
import { test } from '@playwright/test';
import { readFileSync, writeFileSync } from 'node:fs';
import { words } from './support';
import { onWindows, send } from './support/api-steps';
import { parseEnv } from './support/dotenv';
import { soundsSecret } from './support/env';
import { patternOf } from './support/redaction';
import { codeGenerator, tokensIn } from './support/signing-in';
import { isChallenge } from './support/site';
import { holds } from './support/values';

test('vectors', async () => {
  const { vectors, edges, script } = JSON.parse(readFileSync('given.json', 'utf8'));
  const twins = {
    prose: new Function('WORD_EDGES', `${script}; return hasWords`)(edges),
    locator: (text, wanted) => words(wanted).test(text),
    data: (a, value) => holds({ a }, { path: 'a', relation: 'contains', value }),
    secretName: soundsSecret,
    challenge: isChallenge,
    tokens: tokensIn,
    dotenv: parseEnv,
    codeAt59s: (secret) => codeGenerator(secret).now(59_000),
    redacted: (secret, text) => text.replace(patternOf(secret), '[secret]'),
  };
  const answers = {};
  for (const [name, rows] of Object.entries(vectors)) {
    answers[name] = rows.map((row) => row.slice(0, -1)).map((given) => [...given, twins[name](...given)]);
  }
  const reply = { status: () => 200, body: async () => Buffer.alloc(5_000_001), dispose: async () => {} };
  answers.largeReply = await send({ fetch: async () => reply }, 'GET', '/', {}, 0).then(() => 'read', String);
  const start = async (word) => onWindows(['npm', word], { PATH: 'nowhere;bin' });
  answers.batch = [await start('run'), await start('a&b').catch(String)];
  writeFileSync('answers.json', JSON.stringify(answers));
});
"""


@pytest.fixture(scope="module")
def javascript(module_project):
    project = module_project
    project.write([flow("home", shown("Home"))])
    project.store({})
    script = (RUNTIME / "page/model/text.js").read_text(encoding="utf-8")
    given = {"vectors": VECTORS, "edges": word_edges("prose", "javascript"), "script": script}
    (project.scripts / "given.json").write_text(json.dumps(given))
    (project.scripts / "vectors.spec.ts").write_text(SPEC)
    (project.scripts / "bin").mkdir()
    (project.scripts / "bin/npm.cmd").touch()
    result = project.run_specs()
    assert result.exit_code == 0, result.output
    return json.loads((project.scripts / "answers.json").read_bytes())


@pytest.mark.parametrize("name", VECTORS)
def test_python_gives_the_answers(name):
    assert [[*given, PYTHON[name](*given)] for *given, _ in VECTORS[name]] == VECTORS[name]


@pytest.mark.parametrize("name", VECTORS)
def test_javascript_gives_the_answers(name, javascript):
    assert javascript[name] == VECTORS[name]


def test_a_spec_refuses_a_reply_that_is_too_large(javascript):
    assert javascript["largeReply"] == "CouldNotTest: The reply has 5,000,001 bytes, and QAgent reads at most 5,000,000"


def test_a_placeholder_ends_as_a_word_does():
    assert has_words("Note {{unique}}.", "note {{unique}}")
    assert not has_words("Note {{unique}}-copy", "note {{unique}}")


def test_on_windows_a_batch_file_is_found_and_gets_nothing_that_its_shell_would_obey(javascript, module_project):
    found, refused = javascript["batch"]
    assert found == ["bin/npm.cmd", "run"]
    assert "batch file" in refused
    variables = {"Path": f"nowhere;{module_project.scripts / 'bin'}"}
    assert on_windows(["npm", "run"], variables) == [str(module_project.scripts / "bin/npm.cmd"), "run"]
    with pytest.raises(ValueError, match="batch file"):
        on_windows(["npm", "a&b"], variables)
