"""Phrases that every reporter uses."""

import re

from qagent.core.run import FlowResult, Group, Run, Usage

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Up to the middle of a "::" that no word comes before, since spaces and invisible characters do not count.
_LINE_COMMAND = re.compile(r"^[^\w\n]*?:(?=:)", re.MULTILINE)
_GROUPS: dict[Group, str] = {
    "passed": "passed",
    "failed": "failed",
    "error": "could not be tested",
    "quarantined": "in quarantine",
    "advisory": "advisory, not passed",
    "skipped": "skipped",
}


def legible(text: str) -> str:
    """Without the characters that a terminal would obey, or that XML cannot hold."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def plain(text: str) -> str:
    """For printing: legible, and with a space in whatever GitHub Actions would obey as a command."""
    return _LINE_COMMAND.sub(r"\g<0> ", legible(text)).replace("##[", "## [")


def attempts(flow: FlowResult) -> str | None:
    tried = [attempt.status for attempt in flow.attempts if attempt.status != "skipped"]
    if len(tried) < 2 or flow.status == "skipped":
        return None
    return f"{tried.count('passed')} of {len(tried)} attempts passed"


def cause(flow: FlowResult) -> str | None:
    if flow.cause == "page-changed":
        if flow.problem and flow.problem.heals:
            return "the page changed: the element seems to be there in another form"
        return "the page probably changed: the element was not found, and the app showed no error"
    if flow.cause == "app":
        error = next(iter(flow.errors_before_problem), None)
        return f"the app misbehaved: {error.intent if error else 'it does not show what the step expects'}"
    return {
        "environment": "the environment failed, which says nothing about the flow",
        "flaky": "flaky: the same steps both passed and did not",
        None: None,
    }[flow.cause]


def heals(flow: FlowResult) -> list[str]:
    lines = []
    for step in flow.steps:
        for heal in step.heals:
            change = f"step {step.number}, {heal.old} → {heal.new} ({heal.why})."
            if not heal.used:
                lines.append(f"A heal is available: {change} Run again with --heal")
            elif flow.status == "passed":
                lines.append(f"Healed: {change}")
            else:
                lines.append(f"Healed: {change} The heal did not stand, since the flow did not pass")
    return lines


def model_readings(flow: FlowResult) -> list[str]:
    return [f"A model read step {step.number} as: {step.interpreted}" for step in flow.model_readings]


def not_healed(flow: FlowResult) -> str | None:
    return f"Not healed: {flow.problem.not_healed}" if flow.problem and flow.problem.not_healed else None


def stale(flow: FlowResult) -> str | None:
    return "Its old script ran, so it was not tested as it is written now. Run: qagent compile" if flow.stale else None


def quarantine(flow: FlowResult) -> str | None:
    if flow.advisory and flow.status in ("failed", "error"):
        return 'does not gate, since "inference" is "advisory"'
    if flow.quarantine and flow.status == "passed":
        return f"passes again, so its quarantine may be lifted: {flow.quarantine}"
    return flow.quarantine and f"in quarantine, so it does not gate: {flow.quarantine}"


def usage(used: Usage) -> str:
    tokens = f"{used.input_tokens:,} tokens in ({used.cached_tokens:,} cached), {used.output_tokens:,} out"
    return f"Model calls: {used.calls}, with {tokens}"


def counts(run: Run) -> str:
    numbers = []
    for group, label in _GROUPS.items():
        flows = [flow for flow in run.flows if flow.group == group]
        numbers += [(len(flows), label), (sum(flow.unsteady for flow in flows), "of them flaky")]
    numbers += [
        (sum(flow.stale for flow in run.flows), "on a stale script"),
        (sum(bool(flow.judged) for flow in run.flows), "with a step judged by a model"),
    ]
    return ", ".join(f"{number} {label}" for number, label in numbers if number) or "no flows ran"
