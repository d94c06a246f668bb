"""Stand in for a model by relaying each request to a folder, where a person or another model answers it.

    python benchmarks/relay.py serve FOLDER        # prints the address for the config's model.base_url
    python benchmarks/relay.py waiting FOLDER      # print the requests that have no answer yet
    python benchmarks/relay.py sizes FOLDER...     # calls, and input tokens a call

Request N is FOLDER/N.txt, and N.png if it has a screenshot. Answer it with FOLDER/N.json, a list of [tool, arguments].
Read-backs go to FOLDER/read-backs, to be answered by somebody who has not seen the pages.
"""

import base64
import itertools
import json
import statistics
import sys
import time
import zlib
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from support.model_api import Call, ModelApi


def serve(folder: Path) -> None:
    numbers = itertools.count(len(list(folder.rglob("*.txt"))) + 1)

    def answer(asked, folder=folder):
        stem = folder / str(next(numbers))
        rules = folder / f"rules-{next(iter(asked.tools), 'none')}-{zlib.crc32(asked.system.encode()):x}.md"
        rules.write_text(f"{asked.system}\n\n{json.dumps(asked.tools)}\n", encoding="utf-8")
        for block in asked.body["messages"][-1]["content"] if asked.has_image else ():
            if block["type"] == "image":
                stem.with_suffix(".png").write_bytes(base64.b64decode(block["source"]["data"]))
        stem.with_suffix(".request").write_text(json.dumps(asked.body, ensure_ascii=False), encoding="utf-8")
        task = next((line for line in asked.first_text.splitlines() if line.startswith(("DO:", "CHECK:", "TRY:"))), "")
        text = f"(goes on from: {task})\n{asked.newest}" if asked.turn else asked.newest
        stem.with_suffix(".txt").write_text(f"(see {rules.name})\n{text}", encoding="utf-8")
        while True:
            try:
                return [Call(*call) for call in json.loads(stem.with_suffix(".json").read_bytes())]
            except (OSError, ValueError):
                time.sleep(0.2)

    with ModelApi(answer) as api:
        api.read_back = partial(answer, folder=folder / "read-backs")
        print(api.url, flush=True)
        while True:
            time.sleep(3600)


def waiting(folder: Path) -> None:
    for request in sorted(folder.glob("*.txt"), key=lambda path: int(path.stem)):
        if not request.with_suffix(".json").exists():
            print(f"===== {request}\n{request.read_text(encoding='utf-8')}")


def sizes(folders: list[Path]) -> None:
    """Counted with an open byte-pair tokenizer (pip install 'tokenizers<1'), since Claude's is not published."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")

    def texts(data: object) -> list[str]:
        if isinstance(data, dict):
            whole = "input_schema" in data or data.get("type") == "tool_use"
            return [json.dumps(data)] if whole else texts([data.get(key) for key in ("text", "content")])
        return [text for item in data for text in texts(item)] if isinstance(data, list) else [data] if data else []

    bodies = [json.loads(path.read_bytes()) for folder in folders for path in folder.rglob("*.request")]
    parts = ([body["system"], body["tools"], body["messages"]] for body in bodies)
    counts = sorted(len(tokenizer.encode("\n".join(texts(part))).ids) for part in parts)
    print(f"{len(counts)} calls; input tokens: median {statistics.median(counts):.0f}, most {counts[-1]}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve", folder]:
            Path(folder, "read-backs").mkdir(parents=True, exist_ok=True)
            serve(Path(folder))
        case ["waiting", folder]:
            waiting(Path(folder))
        case ["sizes", *folders] if folders:
            sizes([Path(folder) for folder in folders])
        case _:
            sys.exit(__doc__)
