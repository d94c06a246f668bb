"""A picture that a flow saw in place of its baseline, as a proposal to make it the baseline."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from qagent.config.model import Config
from qagent.core.errors import QAgentError
from qagent.core.files import write_atomically
from qagent.core.run import Run
from qagent.learn.proposals import Diff, Proposal


class PictureFile(Struct, frozen=True):
    # From the config's folder.
    path: str
    digest: str


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else ""


def baseline_proposals(config: Config, run: Run) -> list[Proposal]:
    proposals = []
    for flow in run.flows:
        if flow.status != "passed" and (step := flow.problem) and (pictures := step.pictures):
            old, new = (PictureFile(path, _digest(config.folder / path)) for path in (pictures.baseline, pictures.seen))
            proposals.append(
                Proposal(
                    id=hashlib.sha256(f"{old.path} {new.digest}".encode()).hexdigest()[:8],
                    type="update-baseline",
                    flow=flow.name,
                    reason=f"{step.seen}. If that is meant, {new.path} takes the place of {old.path}",
                    result="failed",
                    diff=Diff(msgspec.to_builtins(old), msgspec.to_builtins(new)),
                )
            )
    return proposals


def apply_baseline(config: Config, proposal: Proposal) -> str:
    """Return the baseline's path."""
    try:
        old, new = (msgspec.convert(side, PictureFile) for side in (proposal.diff.before, proposal.diff.after))
    except msgspec.ValidationError:
        raise QAgentError("its diff does not name two pictures.") from None
    baseline, seen = ((config.folder / one.path).resolve() for one in (old, new))
    if baseline.suffix != ".png" or not baseline.is_relative_to(config.scripts_folder.resolve()):
        raise QAgentError(f"{old.path} is not a baseline.")
    if _digest(baseline) != old.digest:
        raise QAgentError(f"{old.path} has changed since. Run the flow again.")
    if not seen.is_relative_to(config.reports_folder.resolve()) or not new.digest or _digest(seen) != new.digest:
        raise QAgentError(f"{new.path} is gone. Run the flow again, or: qagent compile --force")
    write_atomically(baseline, seen.read_bytes())
    return old.path
