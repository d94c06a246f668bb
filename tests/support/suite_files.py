"""Write a config and its files into the current folder, and load them."""

import json
from pathlib import Path

import pytest

from qagent.config.load import load_config
from qagent.core.errors import QAgentError

AUTH = {"admin": {"cookie": ""}, "clerk": {"cookie": ""}}


def write(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes((data if isinstance(data, str) else json.dumps(data)).encode())


def load(*flows, **settings):
    write("qagent.json", {"app": {"url": "http://localhost:3000"}, "auth": AUTH, "flows": flows} | settings)
    return load_config(Path("qagent.json"))


def refused(*flows, **settings):
    with pytest.raises(QAgentError) as caught:
        load(*flows, **settings)
    return str(caught.value).replace("\\", "/")
