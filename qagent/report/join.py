"""Makes one run out of the runs of its shards."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict, replace

from qagent.config.model import Config
from qagent.config.problems import shown_path
from qagent.core.errors import QAgentError
from qagent.core.run import FlowResult, Pictures, Run, Shard, Usage, worst
from qagent.report.runs import LATEST, load_run, stamp

_EVIDENCE = {"screenshots": [".png"], "traces": [".zip"], "videos": [".mp4", ".webm"]}


class ShardRun(NamedTuple):
    """A shard's run, and the folder that it was found in."""

    folder: Path
    run: Run
    shard: Shard


def find_parts(places: Sequence[Path]) -> tuple[list[ShardRun], list[str]]:
    """The shards in these folders or below them, and what is wrong with records that could not be read."""
    parts: list[ShardRun] = []
    problems = []
    records = (path for place in places for path in ([place] if place.is_file() else sorted(place.rglob(LATEST))))
    for path in dict.fromkeys(path.resolve() for path in records):
        try:
            run = load_run(path)
        except QAgentError as error:
            problems.append(str(error))
            continue
        if run.shard and all(run != part.run for part in parts):
            parts.append(ShardRun(path.parent, run, run.shard))
    if not parts:
        where = ", ".join(map(shown_path, places))
        advice = "Name the qagent-reports folders that qagent test --shard I/N wrote."
        raise QAgentError(" ".join([f"There is no run of a shard in {where}.", *problems, advice]))
    return sorted(parts, key=lambda part: part.shard.number), problems


def _gaps(parts: Sequence[ShardRun]) -> Iterator[str]:
    counts = sorted({part.shard.of for part in parts})
    if len(counts) > 1:
        yield f"These shards are of different runs: the suite was split in {' and in '.join(map(str, counts))}."
    if len(commits := sorted({(part.run.commit or "none")[:8] for part in parts})) > 1:
        yield f"These shards ran on different commits: {', '.join(commits)}."
    for number in range(1, counts[-1] + 1):
        found = [shown_path(part.folder) for part in parts if part.shard.number == number]
        if not found:
            yield f"Shard {number}/{counts[-1]} left no run. See its job's log, and run it again."
        elif len(found) > 1:
            yield f"Shard {number} is there more than once ({', '.join(found)}). Keep only this run's."


def _bring_evidence(config: Config, part: ShardRun, prefix: str) -> None:
    """Only a file's name is taken from the record, so that a record cannot have any other file attached."""

    def brought(path: str | None, kind: str) -> str | None:
        source = part.folder / kind / Path(path or "").name
        if source.suffix not in _EVIDENCE[kind] or source.is_symlink() or not source.is_file():
            return None
        target = config.reports_folder / kind / f"{prefix}-shard-{part.shard.number}-{source.name}"
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        return target.relative_to(config.folder).as_posix()

    for flow in part.run.flows:
        flow.trace, flow.video = brought(flow.trace, "traces"), brought(flow.video, "videos")
        for attempt in flow.attempts:
            attempt.trace = brought(attempt.trace, "traces")
            attempt.screenshot = brought(attempt.screenshot, "screenshots")
        for step in flow.steps:
            step.screenshot = brought(step.screenshot, "screenshots")
            if old := step.pictures:
                expected, seen, marked = (
                    brought(one, "screenshots") for one in (old.expected, old.seen, old.difference)
                )
                step.pictures = Pictures(old.baseline, expected, seen, marked) if expected and seen else None


def joined(config: Config, parts: Sequence[ShardRun], problems: Sequence[str] = ()) -> Run:
    runs = [part.run for part in parts]
    starts = [datetime.fromisoformat(run.started_at) for run in runs]
    ended = max(start + timedelta(seconds=run.duration) for start, run in zip(starts, runs, strict=True))
    whole = replace(
        runs[0],
        started_at=min(starts).astimezone().isoformat(timespec="seconds"),
        duration=round((ended - min(starts)).total_seconds(), 3),
        usage=Usage(**{key: sum(getattr(run.usage, key) for run in runs) for key in asdict(Usage())}),
        warnings=list(dict.fromkeys(warning for run in runs for warning in run.warnings)),
        unaffected=all(run.unaffected for run in runs),
        shard=None,
    )
    results: dict[str, FlowResult] = {}
    for part in parts:
        _bring_evidence(config, part, stamp(whole))
        results |= {flow.name: worst([results.get(flow.name, flow), flow]) for flow in part.run.flows}
    selected = dict.fromkeys(name for part in parts for name in part.shard.selected)
    absent = {name: FlowResult("", name, status="error", observation="no shard reported it") for name in selected}
    whole.flows = [replace(one, id=f"flow-{number}") for number, one in enumerate((absent | results).values(), 1)]
    gaps = [*problems, *_gaps(parts)]
    whole.incomplete = bool(gaps or selected.keys() - results.keys())
    whole.errors = list(dict.fromkeys([*gaps, *(error for run in runs for error in run.errors)]))
    return whole
