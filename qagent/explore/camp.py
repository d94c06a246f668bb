"""What the personas, the missions and the API tests of one run report to. It keeps a suspect only once it replays."""

from collections import Counter
from dataclasses import dataclass, field

from qagent.browser.seat import Seat
from qagent.core.events import Found, Mapped
from qagent.explore.atlas import Place, route_of
from qagent.explore.confirm import confirm, replayed
from qagent.explore.findings import Finding
from qagent.explore.memory import Memory
from qagent.explore.missions import Thread
from qagent.explore.outing import MISHAPS, Base
from qagent.explore.supervisor import Progress
from qagent.run.stage import Stage

_TRIES_TO_CONFIRM = 2


@dataclass
class Haul:
    """What an exploration has come to so far."""

    progress: Progress
    # By id, each with its picture.
    confirmed: dict[str, tuple[Finding, bytes]] = field(default_factory=dict)
    unconfirmed: dict[str, Finding] = field(default_factory=dict)
    fixed: list[Finding] = field(default_factory=list)
    # The routes on which each was met.
    sightings: dict[str, set[str]] = field(default_factory=dict)
    # By the id of each mission that a model pursued.
    threads: dict[str, Thread] = field(default_factory=dict)
    actions: int = 0
    # Sentences for the summary.
    tally: list[str] = field(default_factory=list)
    # What could not be tested.
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Camp:
    def __init__(self, stage: Stage, base: Base, memory: Memory, haul: Haul) -> None:
        self.stage, self.base, self.memory, self.haul = stage, base, memory, haul
        self.redact = stage.site.redactor.text
        self._attempts: Counter[str] = Counter()
        self._confirming: set[str] = set()

    def chart(self, progress: Progress, place: Place, source: str) -> None:
        """`source` is the route from which the place was reached."""
        progress.places[place.key] = place
        self.memory.note_page(place.route, place.title)
        self.stage.options.emit(Mapped(*map(self.redact, (place.route, place.title, source))))

    async def weigh(self, seat: Seat, suspect: Finding) -> bool:
        """Whether it is a new finding."""
        haul, known = self.haul, suspect.id
        haul.sightings.setdefault(known, set()).add(route_of(suspect.url))
        settled = known in haul.confirmed or known in self._confirming or self._attempts[known] >= _TRIES_TO_CONFIRM
        if settled or self.stage.halted:
            return False
        self._attempts[known] += 1
        haul.unconfirmed[known] = suspect
        self._confirming.add(known)
        try:
            outcome = await confirm(self.base, seat, suspect)
        finally:
            self._confirming.discard(known)
        if outcome:
            self._keep(*outcome)
        return bool(outcome)

    def _keep(self, finding: Finding, picture: bytes) -> None:
        self.haul.confirmed[finding.id] = finding, picture
        self.haul.unconfirmed.pop(finding.id, None)
        self.memory.note_finding(finding, route_of(finding.url))
        self.stage.options.emit(Found(finding.id, finding.severity, finding.text))

    async def note_if_down(self) -> None:
        self.stage.halted = self.stage.halted or await self.stage.app.why_down()

    async def retry_known(self) -> None:
        """One whose steps cannot be taken is not known to be fixed."""
        for finding in self.memory.findings():
            if finding.role not in ("", self.base.role):
                self.haul.warnings.append(f"{finding.id} was not tried. It needs --role {finding.role}")
                continue
            try:
                async with self.stage.launcher.seat() as seat:
                    sight = await replayed(self.base, seat, finding)
            except MISHAPS as error:
                self.haul.errors.append(self.redact(f"{finding.id} could not be tried: {error}"))
                continue
            if not sight:
                self.haul.fixed.append(finding)
                self.memory.note_finding(finding, route_of(finding.url), fixed=True)
            else:
                self._keep(finding, sight.picture)
