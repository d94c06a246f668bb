"""`qagent export`."""

import shlex

from qagent.cli.common import Invocation, say
from qagent.config.problems import shown_path
from qagent.config.selection import select_flows
from qagent.core.chains import Chains, FlowPath
from qagent.core.errors import ExitCode, QAgentError
from qagent.core.flow import Flow
from qagent.core.moves import Judged, LooksLike
from qagent.core.script import Script
from qagent.run.compile import misread_steps
from qagent.script.codeceptjs.folder import FOLDER_NAME, TEST_ENDING, write_project
from qagent.script.codeceptjs.scenarios import render_scenario, render_skipped
from qagent.script.store import Standing, Store

_ONLY_IN_QAGENT = {Judged: "is judged by a model", LooksLike: "compares a picture with its baseline"}


def _why_not(flow: Flow, standing: Standing) -> str | None:
    """Why a test that is written from its script could pass where the flow fails."""
    if standing.state == "damaged":
        return standing.reason
    if standing.edited:
        return "its spec was edited, and only a script can be exported"
    if standing.state != "current" or not standing.script or misread_steps(flow, standing.script):
        return f"its script is {'missing' if standing.state == 'missing' else 'stale'}. Run: qagent compile"
    for step in (*standing.script.steps, *standing.script.after):
        for move in step.moves:
            if type(move) in _ONLY_IN_QAGENT:
                return f'the step "{step.intent}" {_ONLY_IN_QAGENT[type(move)]}'
    return None


def _sorted_out(store: Store, flows: list[Flow]) -> tuple[dict[str, Script], dict[str, str]]:
    """By name, the scripts to export, and the reason for each other flow."""
    scripts: dict[str, Script] = {}
    reasons: dict[str, str] = {}
    for flow in sorted(flows, key=lambda one: len(store.chains.lineage(one))):
        standing = store.standing(flow)
        if flow.depends_on in reasons:
            reasons[flow.name] = f'it needs "{flow.depends_on}", which was left out'
        elif reason := _why_not(flow, standing):
            reasons[flow.name] = reason
        elif standing.script:
            scripts[flow.name] = standing.script
    return scripts, reasons


def _paths(chains: Chains, flows: list[Flow]) -> list[FlowPath]:
    """A flow that gates has a path with no quarantine on it, so that it still runs when those are left out."""
    gating = (flow for flow in flows if not any(one.quarantine for one in chains.lineage(flow)))
    return list({path[-1].name: path for path in (*chains.paths(flows), *chains.paths(gating))}.values())


def _file_name(store: Store, flow: Flow) -> str:
    stem = store.script_path(flow).name.removesuffix(".script.json")
    # CodeceptJS silently passes over any file with this in its name.
    return stem.replace("node_modules", "node+modules") + TEST_ENDING


def export_codeceptjs(invocation: Invocation, *, force: bool) -> ExitCode:
    config = invocation.config
    if config.browser.profile:
        raise QAgentError("The flows need browser.profile, which CodeceptJS would not open. Run them with: qagent test")
    store, flows = Store(config), select_flows(config)
    scripts, reasons = _sorted_out(store, flows)
    for name, reason in reasons.items():
        say(f"left out  {name}: {reason}")
    if not scripts:
        raise QAgentError("No flow can be exported, so nothing was written. The reasons are above.")

    tests = {_file_name(store, store.chains.by_name[name]): render_skipped(name, why) for name, why in reasons.items()}
    for path in _paths(store.chains, [flow for flow in flows if flow.name in scripts]):
        tags = [tag for flow in path for tag in (*flow.tags, *(["quarantine"] if flow.quarantine else []))]
        code = render_scenario([scripts[flow.name] for flow in path], list(dict.fromkeys(tags)))
        tests[_file_name(store, path[-1])] = code
    edited = write_project(config, tests, [_file_name(store, flow) for flow in flows], force=force)

    for file in edited:
        say(f"edited    {shown_path(file)} was not replaced. To replace it: qagent export codeceptjs --force")
    folder = shown_path(config.folder / FOLDER_NAME)
    say(f"Exported {len(scripts)} of {len(flows)} flows to {folder}. Set the variables of its .env.example, and run:")
    say(f"  cd {shlex.quote(folder)} && npm install && npx playwright install && npx codeceptjs run")
    return ExitCode.UNTESTED if reasons or edited else ExitCode.PASSED
