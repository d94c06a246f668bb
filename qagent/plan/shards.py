"""Deals flows out to machines. Every machine must come to the same split, so only committed files are read."""

import re
from collections.abc import Mapping, Sequence
from statistics import median

import msgspec
from msgspec import Struct

from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.config.read.json_text import parse_json, read_text
from qagent.core.chains import Chains, FlowPath
from qagent.core.errors import QAgentError
from qagent.core.files import write_atomically
from qagent.core.flow import Flow
from qagent.core.run import Run, Shard

DURATIONS_NAME = "qagent-durations.json"
DURATIONS_FORMAT = 1
_MOST_SHARDS = 1_000


class _Version(Struct):
    format: int


class _Durations(_Version):
    seconds: dict[str, float]


def parse_shard(text: str) -> Shard:
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= _MOST_SHARDS:
        raise QAgentError(f'--shard is "{text}". Give I/N, such as 2/3, with I from 1 to N and N up to {_MOST_SHARDS}.')
    return Shard(int(found[1]), int(found[2]))


def _durations(config: Config) -> dict[str, float]:
    path = config.folder / DURATIONS_NAME
    if not path.is_file():
        return {}
    data, _ = parse_json(read_text(path), path)
    try:
        if (version := msgspec.convert(data, _Version).format) > DURATIONS_FORMAT:
            raise QAgentError(f"{shown_path(path)} is in format {version}, which is newer than this QAgent reads.")
        return msgspec.convert(data, _Durations).seconds
    except msgspec.ValidationError as error:
        advice = "Delete it, and run: qagent report --save-durations"
        raise QAgentError(f"{shown_path(path)} is damaged ({error}). {advice}") from None


def save_durations(config: Config, run: Run) -> int:
    """A flow that did not pass in this run keeps the time that it had. Returns how many flows have one."""
    measured = {flow.name: max(0.1, round(flow.duration, 1)) for flow in run.flows if flow.status == "passed"}
    known = _durations(config) | measured
    seconds = {flow.name: known[flow.name] for flow in config.flows if flow.name in known}
    content = msgspec.json.format(msgspec.json.encode(_Durations(DURATIONS_FORMAT, seconds)), indent=2)
    write_atomically(config.folder / DURATIONS_NAME, content + b"\n")
    return len(seconds)


def _weights(flows: Sequence[Flow], seconds: Mapping[str, float]) -> dict[str, float]:
    rates = [seconds[flow.name] / len(flow.steps) for flow in flows if flow.name in seconds]
    per_step = median(rates) if rates else 1
    return {flow.name: seconds.get(flow.name, per_step * len(flow.steps)) for flow in flows}


def _inseparable(paths: Sequence[FlowPath]) -> list[list[FlowPath]]:
    """Paths that share a root or a lock, directly or through others."""
    leaders: dict[tuple[str, str], tuple[str, str]] = {}

    def leader(key: tuple[str, str]) -> tuple[str, str]:
        while leaders.setdefault(key, key) != key:
            key = leaders[key]
        return key

    for path in paths:
        for lock in (flow.lock for flow in path if flow.lock):
            leaders[leader(("root", path[0].name))] = leader(("lock", lock))
    groups: dict[tuple[str, str], list[FlowPath]] = {}
    for path in paths:
        groups.setdefault(leader(("root", path[0].name)), []).append(path)
    return list(groups.values())


def dealt_to(shard: Shard, config: Config, flows: Sequence[Flow]) -> set[str]:
    """The names of the shard's flows. The longest group goes first, each time to the shard with the least so far."""
    weights = _weights(config.flows, _durations(config))

    def weight(group: Sequence[FlowPath]) -> float:
        return sum(weights[flow.name] for path in group for flow in path)

    loads, names = [0.0] * shard.of, set[str]()
    for group in sorted(_inseparable(Chains(config.flows).paths(flows)), key=weight, reverse=True):
        lightest = loads.index(min(loads))
        loads[lightest] += weight(group)
        if lightest + 1 == shard.number:
            names.update(flow.name for path in group for flow in path)
    return names
