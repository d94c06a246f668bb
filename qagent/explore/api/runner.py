"""Tests an API: finds its description, tries each operation, and says what was left out."""

import asyncio
import time
from collections import defaultdict
from urllib.parse import urljoin

from qagent.browser.connect.reuse import origin_of
from qagent.browser.site import Site
from qagent.config.problems import shown_path
from qagent.config.read.json_text import read_text
from qagent.core import moves as m
from qagent.core.errors import QAgentError
from qagent.explore.api.cases import Description, describe
from qagent.explore.api.client import Client, send
from qagent.explore.api.trial import Trial
from qagent.explore.episode import STEP_ERRORS, Episode, open_episode
from qagent.explore.finding_store import FindingStore
from qagent.explore.personas.explorer import Budget
from qagent.plan.planner import listed

_PERSONA = "API"
_USUAL_PLACES = ("/openapi.json", "/openapi.yaml", "/swagger.json", "/v3/api-docs", "/api/openapi.json", "/api/schema/")


def _headers_for(site: Site, link: str) -> dict[str, str]:
    """They are the API's credentials, which a description that is kept elsewhere has no claim to."""
    api, fill = site.config.api, site.config.environment.fill
    there, own = (origin_of(urljoin(site.url, fill(one).strip())) for one in (link, api.url or ""))
    return api.headers if there == own else {}


async def _description(episode: Episode) -> Description:
    config = episode.session.site.config
    written = config.api.openapi
    given = config.environment.fill(written or "").strip()
    if given and "://" not in given and ((file := config.folder / given).exists() or not given.startswith("/")):
        return await asyncio.to_thread(describe, read_text(file), shown_path(file), file)
    home = episode.setup.guard.home
    usual = [home] if home.endswith((".json", ".yaml", ".yml")) else _USUAL_PLACES
    for link in [written] if written else usual:
        try:
            status, text = await send(episode, m.Request("GET", link, headers=_headers_for(episode.session.site, link)))
        except STEP_ERRORS as error:
            raise QAgentError(episode.told(f"The API's description could not be fetched: {error}")) from None
        # A single-page app answers every path with itself.
        if status == 200 and (written or not text.lstrip().startswith("<")):
            return await asyncio.to_thread(describe, text.lstrip("\ufeff"), link, None)
    where = f"{written} answers {status}" if written else f"There is no description at {', '.join(usual)}"
    raise QAgentError(f'{where}. Name the file or the address in the config: "api": {{"openapi": "…"}}')


async def explore_api(finding_store: FindingStore, budget: Budget) -> None:
    results, deadline = finding_store.results, time.monotonic() + budget.seconds
    # By the way in which they fell short.
    short: dict[str, list[str]] = defaultdict(list)
    trials = []
    async with finding_store.context.launcher.worker() as worker:
        async with open_episode(finding_store.setup, worker, _PERSONA) as episode:
            description = await _description(episode)
        results.errors += [f"The description of this operation is not valid. {one}" for one in description.problems]
        client = Client(description, finding_store.setup.guard)
        for operation in description.operations:
            if operation not in client.operations:
                short["Left out, as unsafe or out of scope"].append(operation.label)
                continue
            if time.monotonic() > deadline or results.actions >= budget.actions or finding_store.context.halted:
                short["Not reached within the limits"].append(operation.label)
                continue
            async with open_episode(finding_store.setup, worker, _PERSONA) as episode:
                trials.append(trial := Trial(episode, client, operation))
                try:
                    if not await trial.run(deadline):
                        short["Cut short by the limits"].append(operation.label)
                except (*STEP_ERRORS, QAgentError) as error:
                    results.errors.append(
                        finding_store.redact(f"{operation.label} could not be tested in full: {error}")
                    )
                    await finding_store.note_if_down()
            results.actions += episode.actions
            if not trial.accepted:
                short["No request succeeded, or no record could be made for it"].append(operation.label)
            elif trial.wrote and not trial.read_back:
                short["Not read back, for want of a GET or of a value to compare"].append(operation.label)
            for suspect in trial.suspects:
                await finding_store.weigh(worker, suspect)
    results.tally.append(f"{len(trials)} of {len(description.operations)} operations in {results.actions} requests.")
    results.warnings += [f"{why}: {listed(labels)}" for why, labels in short.items()]
    if not any(trial.accepted for trial in trials):
        results.errors.append('The API accepted no request. Check "api.url", "api.headers" and --role')
