"""Seeded cases, each batch judged by one Node process."""

import json
import random
import struct
import subprocess

from qagent.config.load import load_config
from qagent.core.moves import Element, Fill, Part, Request, RunCommand, Shows
from qagent.core.script import SCRIPT_FORMAT, Script, ScriptStep
from qagent.core.template import literal
from qagent.script.hashing import flow_hash, stringify
from qagent.script.render import HEADER, render

PIECES = [*"'\"`\\/$*{}%#<>\n\r\t\0\x1b\x7f\x85\xa0\u2028\u2029\u202e\ufeff é日😀\U000e0001", "e\u0301", "a", "0"]
PIECES += ["${", "${X}", "{{", "{{unique}}", "{%", "*/", "//", "\\u", "secret:", "');", "`);", "__proto__", "env("]
KEYS = ["0", "1", "10", "2", "01", "-1", "1.5", "4294967294", "4294967295", "a", "", "é", "__proto__", "toJSON"]
NUMBERS = [0, -0.0, 1.0, 19.90, 1e21, 1e20, 1e-6, 1e-7, 2**53 + 1, -(2**63), 5e-324, 1.7976931348623157e308]

HASHES = """
const { createHash } = require('node:crypto');
const { flows } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const hash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 8);
console.log(JSON.stringify(flows.map(({ name, role, steps }) => hash(JSON.stringify({ name, role, steps })))));
"""
# Runs each spec against a stand-in for its imports, and lists every text that it passes to them.
TEXTS = """
const AsyncFunction = (async () => {}).constructor;
async function textsOf(spec) {
  const texts = [], bodies = [];
  const note = (value) => {
    if (typeof value === 'string') texts.push(value);
    else if (typeof value === 'function') value === any || bodies.push(value);
    else if (value && typeof value === 'object') Object.entries(value).flat().forEach(note);
  };
  const any = new Proxy(() => {}, {
    get: (_, key) => (key === 'then' ? undefined : key === 'unique' ? 'UNIQUE' : any),
    apply: (_, __, values) => (values.forEach(note), any),
  });
  const code = spec.replace(/^import (.*) from '.\\/support';$/m, 'const $1 = any;');
  await new AsyncFunction('any', code)(any);
  while (bodies.length) await bodies.shift()(any);
  return texts;
}
const specs = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
Promise.all(specs.map(textsOf)).then((all) => console.log(JSON.stringify(all)));
"""


def node(program, given):
    done = subprocess.run(["node", "-e", program], input=given.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def any_text(chance, pieces=PIECES):
    return "".join(chance.choices(pieces, k=chance.randint(1, 6)))


def any_json(chance, depth=3):
    kinds = [
        lambda: literal(any_text(chance)),
        lambda: chance.choice([*NUMBERS, True, False, None]),
        lambda: struct.unpack("d", struct.pack("Q", chance.getrandbits(62)))[0],
        lambda: chance.uniform(-1, 1) * 10 ** chance.randint(-9, 24),
        lambda: [any_json(chance, depth - 1) for _ in range(chance.randint(0, 3))],
        lambda: {key: any_json(chance, depth - 1) for key in chance.sample(KEYS, chance.randint(0, 5))},
    ]
    return chance.choice(kinds if depth else kinds[:4])()


def test_the_hash_of_any_flow_is_that_of_javascripts_stringify(tmp_path):
    chance = random.Random(1)
    printable = [piece for piece in PIECES if piece.isprintable()]

    def any_flow(number):
        request = {"action": "request", "target": "POST /a", "value": {"b": any_json(chance), "7": any_json(chance)}}
        fill = {"action": "Fill", "field": "Name", "value": chance.choice([literal(any_text(chance)), 19.90, 7, 1e21])}
        steps = [dict(chance.sample(list(step.items()), len(step))) for step in (request, fill)]
        keys = [("name", f"f{literal(any_text(chance, printable))}{number}"), ("steps", [*steps, "Open the menu"])]
        keys += [("role", "read-only")] * chance.randint(0, 1) + [("tags", ["left out"])]
        return dict(chance.sample(keys, len(keys)))

    config = {"app": {"url": "http://localhost"}, "auth": {"read-only": {}}, "flows": list(map(any_flow, range(300)))}
    text = json.dumps(config)
    (tmp_path / "qagent.json").write_text(text)

    assert list(map(flow_hash, load_config(tmp_path / "qagent.json").flows)) == node(HASHES, text)


def test_half_a_surrogate_pair_is_written_as_javascript_writes_it():
    program = "console.log(JSON.stringify(JSON.stringify(JSON.parse(require('node:fs').readFileSync(0, 'utf8')))))"
    assert stringify(["a\ud83d", "\ude00"]) == node(program, json.dumps(["a\ud83d", "\ude00"]))


def test_any_text_stays_text_in_a_spec_that_parses():
    chance = random.Random(2)
    specs, expected = [], []
    for _ in range(400):
        name, child, role, intent, label, typed, shown, argument, key, after = (any_text(chance) for _ in range(10))
        field = Element((Part("role", "textbox", name=literal(label)),))
        moves = (
            Fill(field, literal(typed) + "{{}}{{unique}}{{}}" + literal(typed)),
            Shows(literal(shown)),
            RunCommand(("echo", literal(argument))),
            Request("POST", "/a", json={key: "sent", "__proto__": "own"}),
        )
        steps = (ScriptStep(intent, moves, interpreted=any_text(chance) + "\nthrow 1"),)
        root = Script(SCRIPT_FORMAT, name, "0", "now", "", "", steps, role, after=(ScriptStep(after, moves[2:3]),))
        chained = name != child and chance.random() < 0.5
        specs.append(
            render([[root, *[Script(SCRIPT_FORMAT, child, "0", "now", "", "", steps, parent=name)] * chained]])
        )
        expected.append({name, role, intent, label, f"{typed}UNIQUE{typed}", shown, argument, key, after, "own"})
        assert json.loads(specs[-1].splitlines()[0].removeprefix(HEADER))["flow"] == name

    for spec, wanted, texts in zip(specs, expected, node(TEXTS, json.dumps(specs)), strict=True):
        assert wanted <= set(texts), spec
