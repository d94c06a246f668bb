"""`qagent doctor`."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from qagent.browser.connect.find import executable_of
from qagent.browser.connect.launch import Launcher
from qagent.browser.site import Site
from qagent.cli.common import Invocation
from qagent.config.address import is_local
from qagent.config.load import config_for_url
from qagent.config.model import Config
from qagent.core.errors import ExitCode, QAgentError, StepError
from qagent.models.choose import is_gemini_on_vertex
from qagent.models.protocol import Tool, Turn
from qagent.report.telemetry.scope import trace_scope
from qagent.run.app import probe
from qagent.run.edited_specs import playwright_test_command
from qagent.run.needs import require_values
from qagent.run.options import Resolvers
from qagent.script.store import Store


def _browser(config: Config) -> str:
    async def described() -> str:
        engine = config.browser.engine
        async with Launcher(config) as launcher, launcher.worker() as worker:
            where = launcher.endpoint.name if launcher.endpoint else executable_of(engine) or "Playwright's own"
            return f"{engine.title()} {worker.browser.version} ({where})"

    return asyncio.run(described())


def _profile(config: Config) -> str:
    async def opened() -> None:
        async with Launcher(config) as launcher, launcher.worker() as worker:
            await (await worker.new_context()).close()

    asyncio.run(opened())
    where = executable_of(config.browser.engine, profile=True) or "Playwright's own browser"
    return f"it opens in {where}"


def _secrets(config: Config) -> str:
    require_values(config, config.flows, reporting=True)
    return "every one that the flows use is set"


def _app(config: Config) -> str:
    site = Site(config)
    url = site.redactor.text(site.url)
    if not (cause := probe(site)):
        return f"{url} answers"
    if config.app.start and is_local(site.url):
        return f"{url} is down, and app.start will be run"
    raise QAgentError(f"{url} is down: {cause}. Start it, or correct app.url.")


def _scripts(config: Config) -> str:
    store = Store(config)
    standings = [store.standing(flow) for flow in config.flows]
    for standing in standings:
        if standing.state == "damaged":
            raise QAgentError(standing.reason)
        if standing.edited:
            playwright_test_command(store.folder)
    states = Counter(standing.state for standing in standings)
    advice = ". Run: qagent compile" if set(states) - {"current"} else ""
    return (", ".join(f"{number} {state}" for state, number in states.items()) or "no flows yet") + advice


def _model(config: Config) -> str:
    models = Resolvers(config).models()
    if not models:
        advice = "" if config.model.wanted is False else ". To turn it on, set ANTHROPIC_API_KEY"
        return f"off, so only the built-in resolver is used{advice}"
    # With a tool, so that an endpoint which takes none says so now.
    ready = Tool("ready", "Say that you are ready.", {"type": "object", "properties": {}})
    for model in models:
        asyncio.run(model.converse("", [ready]).send(Turn("Call the tool.")))
    where = ", on Vertex AI with Google's default credentials" if is_gemini_on_vertex(config) else ""
    return f"{' and '.join(model.name for model in models)} answered{where}"


def _telemetry(config: Config) -> str:
    warnings: list[str] = []
    with trace_scope(config, "doctor", warnings.append) as scope:
        scope.begin()
    if warnings:
        raise QAgentError(warnings[0])
    return "the collector took a span"


def _knowledge(config: Config) -> str:
    knowledge = Resolvers(config).knowledge

    async def started() -> int:
        try:
            return sum([len(await server.tools()) for server in knowledge.servers])
        finally:
            await knowledge.close()

    counts = {"notes": knowledge.notes, "specialists": knowledge.specialists, "skills": knowledge.skills}
    return ", ".join(f"{name} {len(found)}" for name, found in counts.items()) + f", MCP tools {asyncio.run(started())}"


def examine(path: Path | None, url: str | None) -> ExitCode:
    checks: dict[str, Callable[[Config], str]] = {"browser": _browser}
    sound = True
    try:
        config = Invocation.load(path, url).config
        print(f"✓ config: {config.path}", *(f"  Warning: {warning}" for warning in config.warnings), sep="\n")
        checks |= {"profile": _profile} if config.browser.profile else {}
        checks |= {"secrets": _secrets, "app": _app, "scripts": _scripts, "model": _model}
        checks |= {"knowledge": _knowledge} if config.knowledge or config.skills.run_scripts else {}
        checks |= {"telemetry": _telemetry} if config.telemetry else {}
    except QAgentError as error:
        print(f"✗ config: {error}")
        config, sound = config_for_url("http://localhost", Path.cwd()), False
    for name, check in checks.items():
        try:
            print(f"✓ {name}: {check(config)}")
        except (QAgentError, StepError) as error:
            print(f"✗ {name}: {error}")
            sound = False
    return ExitCode.PASSED if sound else ExitCode.UNTESTED
