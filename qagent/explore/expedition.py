"""Sets an exploration up from a config and a brief, runs it, and leaves its files."""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec.structs import replace as changed

from qagent.config.address import is_local
from qagent.config.model import Config
from qagent.config.problems import quoted, suggestion
from qagent.core.errors import QAgentError
from qagent.core.events import Acted, Notice
from qagent.core.files import write_atomically
from qagent.core.flow import Step
from qagent.explore.axe import find_axe
from qagent.explore.camp import Camp, Haul
from qagent.explore.campaign import roam, run_missions, with_known_personas
from qagent.explore.explorer import Budget
from qagent.explore.findings import Deed
from qagent.explore.guard import Guard, as_scope
from qagent.explore.journeys import as_flow, proposals_from
from qagent.explore.memory import open_memory
from qagent.explore.missions import Mission
from qagent.explore.outing import MISHAPS, Base, outing
from qagent.explore.supervisor import Progress
from qagent.explore.write_up import Outcome, write_up
from qagent.learn.proposals import Proposal, now
from qagent.run.live import Live
from qagent.run.needs import require_values
from qagent.run.options import Options
from qagent.run.stage import Stage, open_stage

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
    missions: tuple[Mission, ...] = ()
    api: bool = False


def role_of(config: Config, brief: Brief) -> str:
    role = next(iter(config.auth), "") if brief.role is None else brief.role
    if role and role not in config.auth:
        raise QAgentError(f'There is no role {quoted(role)} under "auth". {suggestion(role, config.auth, "roles")}')
    require_values(changed(config, flows=(trial := as_flow("login", role, [Step("wait")]),)), [trial])
    return role


def own_folder(config: Config) -> Path:
    """Make it, and keep it out of git."""
    write_atomically(config.explore_folder / ".gitignore", "*\n")
    return config.explore_folder


@contextlib.contextmanager
def _tape(stage: Stage) -> Iterator[Callable[[dict[str, Any]], None]]:
    def note(entry: dict[str, Any]) -> None:
        entry = {key: stage.site.redactor.text(text) for key, text in entry.items()}
        print(json.dumps({"format": TAPE_FORMAT, "at": now()} | entry), file=file)
        stage.options.emit(Acted(entry["persona"], entry["step"], entry["outcome"]))

    with (stage.config.explore_folder / "action_tape.jsonl").open("a", encoding="utf-8", buffering=1) as file:
        yield note


async def _find_login(stage: Stage, base: Base) -> Deed:
    async with stage.launcher.seat() as seat, outing(base, seat, "new user", fresh=True) as trip:
        trip.session.logging_in = True
        try:
            await trip.session.switch_to(base.role)
            return Deed(
                Step("login"), await Live(trip.discovery, stage.options.minds.resolvers()).step(Step("login"), None)
            )
        except MISHAPS as error:
            raise QAgentError(stage.site.redactor.text(f"{base.role} could not log in: {error}")) from None


@contextlib.asynccontextmanager
async def open_base(config: Config, brief: Brief, options: Options) -> AsyncIterator[tuple[Stage, Base]]:
    role, usual = role_of(config, brief), config.timeouts
    config = changed(config, timeouts=changed(usual, expect=min(usual.expect, _LONGEST_CHECK), session=math.inf))
    config = changed(config, checks=changed(config.checks, screenshot_on_fail=False, screenshot_on_pass=False))
    own_folder(config)
    async with open_stage(config, options) as stage:
        if stage.halted:
            raise QAgentError(f"Nothing was explored: {stage.halted}")
        guard = Guard(stage.site, as_scope(brief.scope), brief.allow_writes or is_local(stage.site.url), brief.allowed)
        with _tape(stage) as tape:
            base = Base(guard, role, tape, options.emit if options.pictures else None)
            base.login = await _find_login(stage, base) if role else None
            yield stage, base


async def _explore(camp: Camp, brief: Brief) -> list[Proposal]:
    stage, base, haul = camp.stage, camp.base, camp.haul
    if not base.guard.may_write:
        haul.warnings.append("The host is not local, so the app was only read. To write to it: --allow-writes")
    base.axe = None if brief.api else await asyncio.to_thread(find_axe, stage.config)
    if not (base.axe or brief.api):
        haul.warnings.append("Accessibility was not checked, since axe-core was not found. Run: npm install axe-core")
    budget = replace(brief.budget, seconds=brief.budget.seconds * (1 - _SHARE_FOR_FLOWS))
    if brief.resume or brief.regression:
        await camp.retry_known()
    if brief.api:
        from qagent.explore.api import explore_api

        await explore_api(camp, brief.budget)
    elif brief.missions:
        untried = await run_missions(camp, brief.missions, budget)
        haul.errors += [f"These missions finished no scenario: {', '.join(untried)}"] if untried else []
    elif not brief.regression:
        await roam(camp, budget)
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
    if brief.api:
        if not find_spec("schemathesis"):
            raise QAgentError("--api needs Schemathesis. Install it with: pip install 'qagent-flows[api]'")
        config.environment.require([config.api.openapi or "", config.api.url or "", *config.api.headers.values()])
    brief = replace(brief, missions=tuple(with_known_personas(brief.missions, options.minds.shelf.specialists)))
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
            camp = Camp(stage, base, memory, haul)
            try:
                proposals = await _explore(camp, brief)
            except asyncio.CancelledError:
                ended(write_up(config, camp, earlier, proposals))
                raise
            finally:
                memory.note_run(role, haul.actions, progress, len(haul.confirmed))
            haul.errors += filter(None, [await stage.hooks.after()])
            ended(write_up(config, camp, earlier, proposals))
