"""What the tools return: text and images for a host agent to read."""

import base64
from collections.abc import Iterator, Sequence

from mcp.types import ContentBlock, ImageContent, TextContent

from qagent.browser.site import redactor_for
from qagent.config.model import Config
from qagent.core.run import FlowResult, Run
from qagent.models.protocol import Turn
from qagent.report.wording import counts, plain, quarantine
from qagent.script.store import Store

Content = list[ContentBlock]


def text(*lines: str) -> Content:
    return [TextContent(type="text", text=plain("\n".join(lines)))]


def image(png: bytes) -> Content:
    return [ImageContent(type="image", data=base64.b64encode(png).decode(), mime_type="image/png")]


def turns(config: Config, said: Sequence[Turn]) -> Content:
    # A page's secrets are placeholders by now, but a step's sentence may spell one out.
    redact = redactor_for(config).distinctive
    content: Content = []
    for turn in said:
        if parts := [part for part in (*turn.results.values(), turn.text) if part]:
            content += text(*map(redact, parts))
        if turn.image:
            content += image(turn.image)
    return content


def listing(config: Config) -> Content:
    store = Store(config)
    lines = [f"The flows of {config.path} ({len(config.flows)}), each with the state of its script:"]
    for flow in config.flows:
        standing = store.standing(flow)
        notes = [
            standing.state + (f" ({standing.reason})" if standing.reason else ""),
            standing.edited and "its spec was edited or has no script",
            flow.role and f"role {flow.role}",
            flow.depends_on and f"continues {flow.depends_on}",
            flow.tags and f"tags {', '.join(flow.tags)}",
            flow.lock and f"lock {flow.lock}",
            flow.quarantine and f"in quarantine ({flow.quarantine})",
        ]
        lines.append(f"{flow.name}: " + "; ".join(note for note in notes if isinstance(note, str) and note))
    lines += [f"Orphaned: {store.folder.name}/{path.name}" for path in store.orphans()]
    lines += [f"Warning: {warning}" for warning in config.warnings]
    return text(*map(redactor_for(config).text, lines))


def _flow_lines(flow: FlowResult, *, every_step: bool) -> Iterator[str]:
    yield f"{flow.name}: {flow.status}" + (f" ({flow.observation})" if flow.observation else "")
    if standing := quarantine(flow):
        yield f"  {standing}"
    for step in flow.steps:
        details = {"Observed": step.observation, "Read as": step.interpreted, "Screenshot": step.screenshot}
        if every_step or any(details.values()):
            yield f"  {step.id} {step.status}: {step.intent}"
        yield from (f"    {label}: {detail}" for label, detail in details.items() if detail)
    if flow.trace:
        yield f"  Trace: {flow.trace}"


def results(heading: str, run: Run) -> Content:
    lines = [line for flow in run.flows for line in _flow_lines(flow, every_step=False)]
    lines += [f"Error: {error}" for error in run.errors]
    return text(f"{heading}: {counts(run)}.", *lines, *(f"Warning: {warning}" for warning in run.warnings))


def every_step(flow: FlowResult) -> Content:
    return text(*_flow_lines(flow, every_step=True))
