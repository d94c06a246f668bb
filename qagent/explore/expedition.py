"""Sets an exploration up from a config and a brief, runs it, and leaves its files."""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec.structs import replace as changed

from qagent.config.address import is_local
from qagent.config.model import Config
from qagent.config.problems import quoted, suggestion
from qagent.core.errors import QAgentError
from qagent.core.events import Notice
from qagent.core.flow import Step
from qagent.explore.atlas import route_of
from qagent.explore.axe import find_axe
from qagent.explore.explorer import Budget, Explorer, Haul
from qagent.explore.findings import Deed
from qagent.explore.guard import Guard
from qagent.explore.journeys import as_flow, proposals_from
from qagent.explore.memory import Memory, open_memory
from qagent.explore.outing import MISHAPS, Base, outing
from qagent.explore.supervisor import Progress
from qagent.explore.write_up import Outcome, write_up
from qagent.learn.proposals import Proposal, now
from qagent.plan.changelog import read_changes
from qagent.resolve.words import markup_terms
from qagent.run.live import Live
from qagent.run.needs import require_values
from qagent.run.stage import Options, Stage, open_stage

TAPE_FORMAT = 1
# Of the time, what is left for compiling the flows that were found.
_SHARE_FOR_FLOWS = 0.15
_LEAST_SECONDS_FOR_FLOWS = 20
_LONGEST_CHECK = 1.5


@dataclass(frozen=True)
class Brief:
    # With none, the config's first. Empty for a visitor who does not log in.
    role: str | None = None
    scope: tuple[str, ...] = ()
    budget: Budget = Budget()  # noqa: RUF009 (frozen)
    allow_writes: bool = False
    allowed: frozenset[str] = frozenset()
    resume: bool = False
    regression: bool = False


def role_of(config: Config, brief: Brief) -> str:
    role = next(iter(config.auth), "") if brief.role is None else brief.role
    if role and role not in config.auth:
        raise QAgentError(f'There is no role {quoted(role)} under "auth". {suggestion(role, config.auth, "roles")}')
    require_values(changed(config, flows=(trial := as_flow("login", role, [Step("wait")]),)), [trial])
    return role


@contextlib.contextmanager
def _tape(path: Path, redact: Callable[[str], str]) -> Iterator[Callable[[dict[str, Any]], None]]:
    with path.open("a", encoding="utf-8", buffering=1) as file:
        yield lambda entry: print(
            json.dumps({"format": TAPE_FORMAT, "at": now()} | {key: redact(text) for key, text in entry.items()}),
            file=file,
        )


async def _find_login(stage: Stage, base: Base) -> Deed:
    async with stage.launcher.seat() as seat, outing(base, seat, "new user", fresh=True) as trip:
        trip.session.logging_in = True
        try:
            await trip.session.switch_to(base.role)
            return Deed(Step("login"), await Live(trip.discovery, stage.options.resolvers()).step(Step("login"), None))
        except MISHAPS as error:
            raise QAgentError(stage.site.redactor.text(f"{base.role} could not log in: {error}")) from None


@contextlib.asynccontextmanager
async def open_base(config: Config, brief: Brief, options: Options) -> AsyncIterator[tuple[Stage, Base]]:
    role, usual = role_of(config, brief), config.timeouts
    config = changed(config, timeouts=changed(usual, expect=min(usual.expect, _LONGEST_CHECK), session=math.inf))
    config = changed(config, checks=changed(config.checks, screenshot_on_fail=False, screenshot_on_pass=False))
    config.explore_folder.mkdir(parents=True, exist_ok=True)
    (config.explore_folder / ".gitignore").write_text("*\n")
    async with open_stage(config, options) as stage:
        if stage.halted:
            raise QAgentError(f"Nothing was explored: {stage.halted}")
        scope = tuple("/" + path.lstrip("/") for path in brief.scope) or ("/",)
        guard = Guard(stage.site, scope, brief.allow_writes or is_local(stage.site.url), brief.allowed)
        with _tape(config.explore_folder / "action_tape.jsonl", stage.site.redactor.text) as tape:
            base = Base(guard, role, tape)
            base.login = await _find_login(stage, base) if role else None
            yield stage, base


def _risk(config: Config, memory: Memory) -> Callable[[str], float]:
    """A route counts for more when it has had bugs, or shares a word with the name of a changed file."""
    past = memory.risks()
    files = read_changes(config, explain=False).files
    touched = {term for file in files for term in markup_terms(" ".join(Path(file.path).with_suffix("").parts[-2:]))}
    known: dict[str, float] = {}

    def risk(link: str) -> float:
        if link not in known:
            known[link] = past.get(route_of(link), 1) * (2 if touched.intersection(markup_terms(link)) else 1)
        return known[link]

    return risk


async def _explore(stage: Stage, base: Base, brief: Brief, memory: Memory, haul: Haul) -> list[Proposal]:
    config = stage.config
    if not (axe := await asyncio.to_thread(find_axe, config)):
        haul.warnings.append("Accessibility was not checked, since axe-core was not found. Run: npm install axe-core")
    base.axe = axe
    if not base.guard.may_write:
        haul.warnings.append("The host is not local, so the app was only read. To fill in forms: --allow-writes")
    budget = replace(brief.budget, seconds=brief.budget.seconds * (1 - _SHARE_FOR_FLOWS))
    explorer = Explorer(stage, base, memory, haul, budget, _risk(config, memory))
    await (explorer.retry_known() if brief.regression else explorer.explore())
    if stage.halted:
        haul.errors.append(stage.halted)
    if stage.halted or not haul.progress.journeys:
        return []
    stage.options.emit(Notice("Compiling the journeys that worked"))
    await stage.launcher.drop_spare_pages()
    left = brief.budget.seconds - (time.monotonic() - stage.began)
    return await proposals_from(stage, haul.progress.journeys, max(left, _LEAST_SECONDS_FOR_FLOWS))


async def explore(config: Config, brief: Brief, options: Options, ended: Callable[[Outcome], None]) -> None:
    """`ended` is given the outcome also when the exploration is cancelled."""
    with open_memory(config.explore_folder) as memory:
        role = role_of(config, brief)
        progress = memory.checkpoint(role) if brief.resume else Progress()
        if not progress:
            raise QAgentError("There is no stopped exploration to resume. Leave out --resume.")
        earlier = {finding.id for finding in memory.findings()}
        if brief.regression and not earlier:
            raise QAgentError("There is no known finding to try again. Leave out --regression.")
        haul, proposals = Haul(progress), list[Proposal]()
        async with open_base(config, brief, options) as (stage, base):
            try:
                if brief.resume and earlier:
                    base.axe = find_axe(config)
                    await Explorer(stage, base, memory, haul, brief.budget, lambda _: 1).retry_known()
                proposals = await _explore(stage, base, brief, memory, haul)
            except asyncio.CancelledError:
                ended(write_up(config, base, haul, earlier, proposals, stage.started_at))
                raise
            finally:
                memory.note_run(role, haul.actions, progress, len(haul.confirmed))
            haul.errors += filter(None, [await stage.hooks.after()])
            ended(write_up(config, base, haul, earlier, proposals, stage.started_at))
