"""A real model that is too small to be right: its wrong answers must never make an untrue flow pass.

Run with `pytest -m slow`. It needs micromamba, and keeps llama.cpp and the model in ~/.cache/qagent-tests.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
from support import flow

pytestmark = pytest.mark.slow

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qagent-tests")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own template says nothing of tools, and then it answers in prose.
TEMPLATE = """\
{%- if tools %}<|im_start|>system
You answer by calling one of these tools:
{{ tools | tojson }}
Write the call as <tool_call>{"name": ..., "arguments": {...}}</tool_call><|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ 'user' if message.role == 'tool' else message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""
# conda-forge's llama.cpp has no converter, and its project's own needs torch.
CONVERT = """
import json, sys
import gguf, numpy
from huggingface_hub import hf_hub_download

def read(name):
    return open(hf_hub_download(sys.argv[1], name), "rb").read()

config, tokenizer = json.loads(read("config.json")), json.loads(read("tokenizer.json"))
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
out = gguf.GGUFWriter(sys.argv[2], "llama")
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_block_count(config["num_hidden_layers"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads["q_proj"])
out.add_head_count_kv(heads["k_proj"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_rope_freq_base(config["rope_theta"])
vocabulary = tokenizer["model"]["vocab"]
tokens, special = sorted(vocabulary, key=vocabulary.get), {one["content"] for one in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens])
out.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]])
out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_add_bos_token(False)

weights = read("model.safetensors")
start = 8 + int.from_bytes(weights[:8], "little")
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, entry in json.loads(weights[8:start]).items():
    if name == "__metadata__":
        continue
    first, last = entry["data_offsets"]
    bfloats = numpy.frombuffer(weights[start + first : start + last], "<u2")
    tensor = (bfloats.astype("<u4") << 16).view("<f4").reshape(entry["shape"])
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp interleaves the two halves of each head's rows.
        tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor.astype("<f2" if tensor.ndim > 1 else "<f4"))
out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
"""


def llama_server():
    program = CACHE / "llama/bin/llama-server"
    if not program.exists():
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is needed to install llama.cpp")
        create = ["micromamba", "create", "-y", "-p", CACHE / "llama", "-c", "conda-forge", "llama.cpp=*=cpu*"]
        subprocess.run(create, check=True)
    return program


def model_file():
    path = CACHE / f"{MODEL.partition('/')[2]}.gguf"
    if not path.exists():
        python, draft = CACHE / "converter/bin/python", path.with_suffix(".part")
        subprocess.run([sys.executable, "-m", "venv", CACHE / "converter"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "gguf", "numpy", "huggingface_hub"], check=True)
        subprocess.run([python, "-c", CONVERT, MODEL, draft], check=True)
        draft.replace(path)
    return path


def wait_until_healthy(url, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5):
            return
        time.sleep(0.2)
    pytest.fail("llama-server did not start")


@pytest.fixture
def llama_url(tmp_path_factory):
    template = tmp_path_factory.mktemp("llama") / "tools.jinja"
    template.write_text(TEMPLATE)
    command = ["nice", llama_server(), "-m", model_file(), "--jinja", "--chat-template-file", template]
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command += f"--temp 0 --threads 1 --parallel 1 --ctx-size 8192 --host 127.0.0.1 --port {port}".split()
    with subprocess.Popen(command) as process:
        try:
            wait_until_healthy(url := f"http://127.0.0.1:{port}", process)
            yield url
        finally:
            process.kill()


def test_a_small_real_model_gets_no_untrue_flow_to_pass(project, server, llama_url):
    # The button works, so only the expectations tell the two flows apart.
    server.page("/", """<h1>Lamp</h1><button onclick="state.textContent = 'Lit'">Power</button><p id=state>Dark</p>""")
    goal = "get some light into this room"
    flows = [
        flow("true", {"action": goal, "expect": "'Lit' is shown"}),
        flow("untrue", {"action": goal, "expect": "'Exploded' is shown"}),
    ]
    settings = {"timeouts": {"step": 280, "flow": 280}, "execution": {"strategy": "sequential"}}
    project.write(flows, model=False, **settings)
    assert project.run("test").statuses == {"true": "error", "untrue": "error"}

    model = {"name": "smollm2", "base_url": llama_url, "timeout": 280, "transcript": True, "budget": {"step_calls": 2}}
    project.write(flows, model=model, **settings)
    # One command each, to stay within a command's time limit on a slow machine.
    true, untrue = project.run("compile", "true"), project.run("compile", "untrue")

    transcripts = [path.read_text() for path in sorted(project.reports.glob("transcript-*.jsonl"))]
    lines = [[json.loads(line) for line in transcript.splitlines()] for transcript in transcripts]
    print(*(line for command in lines for line in command if line["type"] != "start"), sep="\n")
    assert [any(line["type"] == "reply" for line in command) for command in lines] == [True, True]
    assert untrue.exit_code in (1, 2)
    assert "untrue.script.json" not in project.script_files()
    assert true.exit_code in (0, 2)

    project.write(flows, model=False, **settings)
    replayed = project.run("test")
    assert replayed.statuses == {"true": "passed" if true.exit_code == 0 else "error", "untrue": "error"}
    assert replayed.run["usage"]["calls"] == 0
