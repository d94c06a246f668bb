"""`qagent prove`."""

from collections.abc import Sequence

from qagent.cli.common import Invocation, say
from qagent.cli.stopping import run_until_stopped
from qagent.core.errors import ExitCode
from qagent.core.events import Event, Notice
from qagent.core.flow import Flow
from qagent.prove.prover import Proof, prove_flows


def _describe(proof: Proof) -> str:
    total = proof.killed + len(proof.survivors)
    if proof.obstacle:
        return f"! {proof.flow} cannot be proven: {proof.obstacle}"
    if not total:
        return f"- {proof.flow} has no action or request to break"
    if not proof.survivors:
        return f"✓ {proof.flow} (caught {total} of {total})"
    lines = [f"✗ {proof.flow} still passes with the app broken (caught {proof.killed} of {total})"]
    for survivor in proof.survivors:
        lines.append(f"    step {survivor.step} ({survivor.intent}): {survivor.mutation}")
        lines.append(f"        To catch it: {survivor.advice}")
    return "\n".join(lines)


def prove_and_score(invocation: Invocation, flows: Sequence[Flow], least: float) -> ExitCode:
    proofs: list[Proof] = []

    def notify(event: Event) -> None:
        if isinstance(event, Notice) and not invocation.quiet:
            say(event.text)

    def report(proof: Proof) -> None:
        proofs.append(proof)
        if not invocation.quiet or proof.survivors or proof.obstacle:
            say(_describe(proof))

    options = invocation.options(notify)
    run = run_until_stopped(prove_flows(invocation.config, flows, options, report))
    for line in (*(f"Warning: {one}" for one in run.warnings), *(f"Error: {one}" for one in run.errors)):
        say(line)
    killed = sum(proof.killed for proof in proofs)
    total = killed + sum(len(proof.survivors) for proof in proofs)
    unproven = sum(bool(proof.obstacle) for proof in proofs)
    if not total:
        say("No score: no mutation was tried.")
        return ExitCode.UNTESTED
    below = 100 * killed < least * total
    # Rounded down, so that 100% means all.
    notes = [f"Score: {1000 * killed // total / 10:g}% ({killed} of {total} mutations caught)"]
    notes += [f"below --min {least:g}"] if below else []
    notes += [f"{unproven} of {len(proofs)} flows could not be proven"] if unproven else []
    say(", ".join(notes))
    if below:
        return ExitCode.FAILED
    return ExitCode.UNTESTED if unproven or run.errors else ExitCode.PASSED
