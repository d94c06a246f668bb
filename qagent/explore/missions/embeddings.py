"""Loads the model that `explore.embeddings` names. It runs locally, so no text is sent anywhere."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from qagent.config.model import Config
from qagent.config.problems import quoted
from qagent.core.errors import QAgentError
from qagent.core.files import with_home

# Gives each text a vector of length 1.
Embed = Callable[[Sequence[str]], list[list[float]]]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
_POOLING = "1_Pooling/config.json"


def _weights_in(folder: Path) -> str | None:
    has_tokenizer = all((folder / name).is_file() for name in _TOKENIZER)
    return next((name for name in _WEIGHTS if has_tokenizer and (folder / name).is_file()), None)


def _downloaded(name: str) -> Path:
    """A copy that is here already is used with no request."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    cached = try_to_load_from_cache(name, _TOKENIZER[0])
    if isinstance(cached, str) and _weights_in(Path(cached).parent):
        return Path(cached).parent
    disable_progress_bars()
    wanted = [*_WEIGHTS, *_TOKENIZER, _POOLING, "config.json", "special_tokens_map.json"]
    return Path(snapshot_download(name, allow_patterns=wanted))


@cache
def _loaded(folder: Path) -> Embed:
    """Once for a folder, since fastembed registers a model for the life of the process."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if not (weights := _weights_in(folder)):
        raise FileNotFoundError(f"it needs {' or '.join(_WEIGHTS)}, with {' and '.join(_TOKENIZER)}")
    stated = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
    pooling = PoolingType.CLS if stated.get("pooling_mode_cls_token") else PoolingType.MEAN
    name = str(folder)
    # The source and the size are required, and unused for a model that is given by its path.
    TextEmbedding.add_custom_model(name, pooling, True, ModelSource(hf=name), dim=0, model_file=weights)
    model = TextEmbedding(name, cache_dir=name, specific_model_path=name)

    def embed(texts: Sequence[str]) -> list[list[float]]:
        return [vector.tolist() for vector in model.embed(texts)]

    # Some models load, and fail only when they are run.
    embed(["trial"])
    return embed


def load_embeddings(config: Config) -> Embed | None:
    """None when the setting is off."""
    # A switch that may also be a text is loaded as a text.
    setting = config.environment.fill(str(config.explore.embeddings)).strip()
    if setting.lower() in ("false", ""):
        return None
    if not find_spec("fastembed"):
        raise QAgentError("explore.embeddings needs fastembed. Install it with: pip install 'qagent-flows[embeddings]'")
    name = DEFAULT_MODEL if setting.lower() == "true" else setting
    folder = config.folder / with_home(name)
    try:
        if not folder.is_dir() and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
            raise FileNotFoundError("there is no such folder")
        return _loaded(folder if folder.is_dir() else _downloaded(name))
    # The hub, the tokenizer and the ONNX runtime share no narrower class of errors.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise QAgentError(
            f"explore.embeddings: the model {quoted(name)} cannot be loaded: {cause}. Give a folder with an ONNX model,"
            f" or the name of one that Hugging Face can be reached for, such as {DEFAULT_MODEL}"
        ) from None
