"""Tries one operation of an API with each of its probes, and reads back what it accepts."""

import asyncio
import re
import time

from msgspec.structs import replace

from qagent.browser.session import new_unique
from qagent.browser.values import flattened, parsed
from qagent.browser.watch import READING_METHODS
from qagent.core import moves as m
from qagent.core.template import literal
from qagent.explore.api.cases import Operation, Probe
from qagent.explore.api.client import NO_ANSWER, Client, as_logged, send
from qagent.explore.api.records import differences, id_in
from qagent.explore.episode import Episode
from qagent.explore.findings import Finding, Kind

_PARAMETER = re.compile(r"\{([^{}]+)\}")
_TRIES_TO_CREATE = 8
_BELOW_500 = m.ReplyCondition(":status", "at most", "499")
# By the kind of finding, what a sound API answers.
_STATUSES: dict[Kind, tuple[str, tuple[m.ReplyCondition, ...]]] = {
    "server-error": ("no server error", (_BELOW_500,)),
    "invalid-accepted": ("a 4xx", (m.ReplyCondition(":status", "at least", "400"), _BELOW_500)),
    "lost-data": ("the record is there", ()),
}


def _answers(status: int) -> str:
    return "drops the connection" if status == NO_ANSWER else f"answers {status}"


class Trial:
    def __init__(self, episode: Episode, client: Client, operation: Operation) -> None:
        self._episode, self._client, self._operation = episode, client, operation
        self.accepted = self.wrote = self.read_back = False
        self._suspects: list[Finding] = []
        # By the parameter or key that was at fault, if that is known.
        self._crashes: dict[str, Finding] = {}
        # The record as it was last read.
        self._record: dict[str, str] = {}

    @property
    def suspects(self) -> list[Finding]:
        """An operation that never works has one bug. A random case most likely meets what a pointed one has met."""
        crashes = [one for subject, one in self._crashes.items() if subject] or list(self._crashes.values())
        return [*crashes[: None if self.accepted else 1], *self._suspects]

    def _finding(
        self, kind: Kind, request: m.Request, subject: str, text: str, condition: m.ReplyCondition | None = None
    ) -> Finding:
        """About the last request, which is given the check that fails."""
        episode, operation = self._episode, self._operation
        expect, conditions = (f"{condition.path} is as it was sent", (condition,)) if condition else _STATUSES[kind]
        trail = (*episode.trail[:-1], as_logged(replace(request, conditions=conditions), expect))
        said = episode.told(f"{operation.label} {text}")
        key = f"{operation.label} {subject}"
        return Finding(kind, key, said, operation.path, episode.persona, episode.role, trail, essential=len(trail))

    async def _create(self, creator: Operation, path: str, parameter: str, name: str) -> str | None:
        """Returns the path of the new record's id in the reply."""
        before = self._episode.trail
        for probe in [one for one in await asyncio.to_thread(creator.probes) if one.valid][:_TRIES_TO_CREATE]:
            self._episode.trail = before
            status, text = await send(self._episode, self._client.request("POST", path, probe, name))
            if status < 300 and (found := id_in(parsed(text), parameter)):
                self._record = dict(flattened(parsed(text)))
                return found
        return None

    async def _own_path(self) -> str | None:
        """The operation's path, to records that are made for it here. None when one cannot be made."""
        whole, path, end = self._operation.path, "", 0
        for number, parameter in enumerate(_PARAMETER.finditer(whole), 1):
            path, end = path + literal(whole[end : parameter.start()]), parameter.end()
            if not (creator := self._client.find("POST", whole[: parameter.start()])):
                return None
            where = path.rstrip("/") + "/" * creator.path.endswith("/")
            if not (found := await self._create(creator, where, parameter[1], f"record{number}")):
                return None
            path += f"{{{{record{number}.{found}}}}}"
        return path + literal(whole[end:])

    def _reader(self, path: str, reply: str) -> tuple[Operation, str] | None:
        """The GET of what was just written to this path, and the path for it."""
        operation = self._operation
        for other in self._client.operations if operation.method == "POST" else ():
            below = re.fullmatch(rf"{re.escape(operation.path.rstrip('/'))}/{_PARAMETER.pattern}(/?)", other.path)
            if below and other.method == "GET" and (found := id_in(parsed(reply), below[1])):
                return other, f"{path.rstrip('/')}/{{{{written.{found}}}}}{below[2]}"
        same = self._client.find("GET", operation.path) if operation.method != "POST" else None
        return (same, path) if same else None

    async def _read_back(self, probe: Probe, reader: Operation, path: str) -> None:
        request = self._client.request("GET", path)
        status, text = await send(self._episode, request)
        if status in (404, 410) or status >= 500:
            said = f"accepts a record, and {reader.label} then {_answers(status)}"
            self._suspects.append(
                self._finding("server-error" if status >= 500 else "lost-data", request, "read", said)
            )
        elif status == 200:
            old = self._record if self._operation.method != "POST" else {}
            for kind, said, condition in differences(probe, reader, parsed(text), old, self._episode.session.fill):
                self._suspects.append(self._finding(kind, request, condition.path, f"accepts {said}", condition))
            self.read_back, self._record = True, dict(flattened(parsed(text)))

    async def _try(self, probe: Probe, path: str) -> None:
        self._episode.session.values["unique"] = new_unique()
        request = self._client.request(self._operation.method, path, probe, "written" if probe.stored else None)
        status, reply = await send(self._episode, request)
        self.accepted |= status < 400
        said = f"{_answers(status)} to: {probe.about}"
        if status >= 500:
            self._crashes.setdefault(probe.subject, self._finding("server-error", request, probe.subject, said))
        elif status < 300 and probe.must_be_refused:
            self._suspects.append(self._finding("invalid-accepted", request, probe.subject or probe.about, said))
        elif status < 300 and probe.valid and probe.body:
            self.wrote = True
            # 202 says that the write is yet to come.
            if probe.stored and status != 202 and (reader := self._reader(path, reply)):
                await self._read_back(probe, *reader)

    async def run(self, deadline: float) -> bool:
        """Returns whether there was time for every probe."""
        probes, own_path = await asyncio.to_thread(self._operation.probes), await self._own_path()
        made = self._episode.trail
        for probe in probes:
            if time.monotonic() > deadline:
                return False
            if own_path and not probe.aims_at_path:
                self._episode.trail = made
                await self._try(probe, own_path)
            # An id that Schemathesis makes up may be that of somebody's record, so it is only read.
            elif self._operation.method in READING_METHODS:
                self._episode.trail = ()
                await self._try(probe, probe.path)
        return True
