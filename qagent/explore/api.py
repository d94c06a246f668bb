"""Tests an API: sends each operation's probes as `request` steps, and reads back what was written."""

import asyncio
import re
import time

from msgspec.structs import replace

from qagent.browser.session import new_unique
from qagent.browser.values import flattened, parsed
from qagent.browser.watch import READING_METHODS
from qagent.config.problems import shown_path
from qagent.config.reading import read_text
from qagent.core import moves as m
from qagent.core.errors import QAgentError
from qagent.core.flow import Step
from qagent.core.script import ScriptStep
from qagent.core.template import literal
from qagent.explore.api_cases import Description, Operation, Probe, describe
from qagent.explore.api_records import differences, id_in
from qagent.explore.camp import Camp
from qagent.explore.explorer import Budget
from qagent.explore.findings import Deed, Finding, Kind, Trail
from qagent.explore.outing import MISHAPS, Outing, outing
from qagent.plan.planner import listed

_PERSONA = "API"
_USUAL_PLACES = ("/openapi.json", "/openapi.yaml", "/swagger.json", "/v3/api-docs", "/api/openapi.json", "/api/schema/")
_PARAMETER = re.compile(r"\{([^{}]+)\}")
_ANY_STATUS = (m.Condition(":status", "at least", "100"),)
_NO_SERVER_ERROR = m.Condition(":status", "at most", "499")
_TRIES_TO_CREATE = 8
# A GET is repeated until its check holds, which a bug makes last this long.
_SECONDS_FOR_A_READ = 3


def _deed(request: m.Request, expect: str | None = None) -> Deed:
    body = request.text and request.text[:120] + "…" * (len(request.text) > 120)
    words = Step("request", target=f"{request.method} {request.url}", value=body, expect=expect, save_as=request.name)
    timeout = _SECONDS_FOR_A_READ if request.method == "GET" and expect else None
    return Deed(words, ScriptStep(words.intent, (request,), timeout=timeout))


class ApiTest:
    _description: Description

    def __init__(self, camp: Camp) -> None:
        self._camp, self._guard, self._settings = camp, camp.base.guard, camp.stage.config.api
        self._accepted: set[str] = set()
        self._unread: set[str] = set()

    def _request(self, method: str, path: str, probe: Probe | None = None, name: str | None = None) -> m.Request:
        own = self._settings.headers
        theirs = {
            key: text
            for key, text in (probe.headers if probe else {}).items()
            if key.lower() not in map(str.lower, own)
        }
        url = (self._settings.url or literal(self._description.base_path)).rstrip("/") + path
        url += f"?{probe.query}" if probe and probe.query else ""
        return m.Request(method, url, text=probe.body if probe else None, headers=theirs | own, name=name)

    async def _send(self, trip: Outing, request: m.Request) -> tuple[int, str]:
        """The trail gets the request as a reproduction needs it: one that has to succeed."""
        await trip.replay([_deed(replace(request, conditions=_ANY_STATUS))], self._camp.base.role)
        trip.trail = (*trip.trail[:-1], _deed(request))
        return trip.session.last_reply

    async def _describe(self, trip: Outing) -> Description:
        config, written = self._camp.stage.config, self._settings.openapi
        given = config.environment.fill(written or "").strip()
        if given and "://" not in given and ((file := config.folder / given).exists() or not given.startswith("/")):
            return await asyncio.to_thread(describe, read_text(file), shown_path(file), file)
        for link in [written] if written else _USUAL_PLACES:
            status, text = await self._send(trip, m.Request("GET", link, headers=self._settings.headers))
            # A single-page app answers every path with itself.
            if status == 200 and (written or not text.lstrip().startswith("<")):
                return await asyncio.to_thread(describe, text.lstrip("\ufeff"), link, None)
        where = f"{written} answers {status}" if written else f"There is no description at {', '.join(_USUAL_PLACES)}"
        raise QAgentError(f'{where}. Name the file or the address in the config: "api": {{"openapi": "…"}}')

    def _find(self, method: str, path: str) -> Operation | None:
        alike = (one for one in self._description.operations if one.path.rstrip("/") == path.rstrip("/"))
        return next((one for one in alike if one.method == method and self._is_allowed(one)), None)

    def _is_allowed(self, operation: Operation) -> bool:
        url = self._camp.stage.config.environment.fill(self._request("GET", literal(operation.path)).url)
        return self._guard.may_send(operation.method, url)

    async def _own_path(self, trip: Outing, operation: Operation) -> str | None:
        """The operation's path, to records that are made for it here. None when one cannot be made."""
        path, end = "", 0
        for number, parameter in enumerate(_PARAMETER.finditer(operation.path), 1):
            between, end = literal(operation.path[end : parameter.start()]), parameter.end()
            creator, before, found = self._find("POST", operation.path[: parameter.start()]), trip.trail, None
            probes = await asyncio.to_thread(creator.probes) if creator else []
            for probe in [one for one in probes if one.valid][:_TRIES_TO_CREATE]:
                assert creator
                trip.trail, where = before, path + between.rstrip("/") + "/" * creator.path.endswith("/")
                status, text = await self._send(trip, self._request("POST", where, probe, f"record{number}"))
                if found := status < 300 and id_in(parsed(text), parameter[1]):
                    break
            if not found:
                trip.trail = ()
                return None
            path += f"{between}{{{{record{number}.{found}}}}}"
        return path + literal(operation.path[end:])

    def _suspect(self, trip: Outing, kind: Kind, operation: Operation, subject: str, text: str, check: Deed) -> None:
        """`check` takes the place of the last request."""
        trail: Trail = (*trip.trail[:-1], check)
        said = self._camp.redact(f"{operation.label} {text}").replace(trip.session.values["unique"], "{{unique}}")
        key = f"{operation.label} {subject}"
        trip.suspects.append(Finding(kind, key, said, operation.path, _PERSONA, trip.role, trail, len(trail)))

    async def _read_back(
        self, trip: Outing, operation: Operation, probe: Probe, path: str, old: dict[str, str]
    ) -> None:
        reader = self._find("GET", operation.path) if operation.method != "POST" else None
        for other in self._description.operations if operation.method == "POST" else ():
            below = re.fullmatch(rf"{re.escape(operation.path.rstrip('/'))}/\{{([^{{}}]+)\}}(/?)", other.path)
            if below and other.method == "GET" and (found := id_in(parsed(trip.session.last_reply[1]), below[1])):
                reader, path = other, f"{path.rstrip('/')}/{{{{written.{found}}}}}{below[2]}"
                break
        if not reader or not self._is_allowed(reader):
            self._unread.add(operation.label)
            return
        request = self._request("GET", path)
        status, text = await self._send(trip, request)
        if status in (404, 410):
            said = f"accepts a record, and {reader.label} then answers {status}"
            self._suspect(trip, "lost-data", operation, "", said, _deed(request, "the record is there"))
        elif status >= 500:
            check = _deed(replace(request, conditions=(_NO_SERVER_ERROR,)), "no server error")
            self._suspect(
                trip, "server-error", reader, "", f"answers {status} for a record of {operation.label}", check
            )
        elif status == 200:
            for kind, said, condition in differences(probe, reader, parsed(text), old, trip.session.fill):
                check = _deed(replace(request, conditions=(condition,)), f"{condition.path} is as it was sent")
                self._suspect(trip, kind, operation, condition.path, f"accepts {said}", check)
            old |= dict(flattened(parsed(text)))

    async def _test(self, trip: Outing, operation: Operation, deadline: float) -> None:
        probes, own_path = await asyncio.to_thread(operation.probes), await self._own_path(trip, operation)
        prelude, old = trip.trail, dict(flattened(parsed(trip.session.last_reply[1])))
        for place, probe in enumerate(probes):
            # An id that Schemathesis makes up may be that of somebody's record.
            if operation.method not in READING_METHODS and (
                not own_path or (probe.aims_at_path and re.search(r"\d", probe.path))
            ):
                continue
            if time.monotonic() > deadline:
                return
            trip.session.values["unique"] = new_unique()
            path = own_path if own_path and not probe.aims_at_path else probe.path
            trip.trail = prelude if path == own_path else ()
            request = self._request(operation.method, path, probe, "written" if probe.stored else None)
            status, _ = await self._send(trip, request)
            if status < 400:
                self._accepted.add(operation.label)
            if status >= 500:
                check = _deed(replace(request, conditions=(_NO_SERVER_ERROR,)), "no server error")
                self._suspect(
                    trip, "server-error", operation, probe.subject, f"answers {status} to: {probe.about}", check
                )
                if not place:
                    return
            elif status < 300 and probe.must_be_refused:
                check = _deed(
                    replace(request, conditions=(m.Condition(":status", "at least", "400"), _NO_SERVER_ERROR)), "a 4xx"
                )
                self._suspect(
                    trip,
                    "invalid-accepted",
                    operation,
                    probe.subject or probe.about,
                    f"answers {status} to: {probe.about}",
                    check,
                )
            elif status < 300 and status != 202 and probe.stored:
                await self._read_back(trip, operation, probe, path, old if operation.method != "POST" else {})

    async def run(self, budget: Budget) -> None:
        camp, haul, deadline = self._camp, self._camp.haul, time.monotonic() + budget.seconds
        async with camp.stage.launcher.seat() as seat:
            async with outing(camp.base, seat, _PERSONA) as trip:
                try:
                    self._description = await self._describe(trip)
                except MISHAPS as error:
                    raise QAgentError(camp.redact(f"The API's description could not be fetched: {error}")) from None
            haul.errors += [
                f"The description of this operation is not valid. {one}" for one in self._description.problems
            ]
            operations = list(filter(self._is_allowed, self._description.operations))
            tried: list[str] = []
            for operation in operations:
                if time.monotonic() > deadline or haul.actions >= budget.actions or camp.stage.halted:
                    break
                tried.append(operation.label)
                async with outing(camp.base, seat, _PERSONA) as trip:
                    try:
                        await self._test(trip, operation, deadline)
                    except (*MISHAPS, QAgentError) as error:
                        haul.errors.append(camp.redact(f"{operation.label} could not be tested in full: {error}"))
                        await camp.note_if_down()
                haul.actions += trip.actions
                for suspect in trip.suspects:
                    await camp.weigh(seat, suspect)
        self._sum_up(operations, tried)

    def _sum_up(self, allowed: list[Operation], tried: list[str]) -> None:
        haul, every = self._camp.haul, self._description.operations
        haul.tally.append(f"{len(tried)} of {len(every)} operations in {haul.actions} requests.")
        short = {
            "Left out, as unsafe or out of scope": [one.label for one in every if one not in allowed],
            "Not reached within the limits": [one.label for one in allowed if one.label not in tried],
            "No request succeeded, or no record could be made for it": [
                one for one in tried if one not in self._accepted
            ],
            "Not read back, for want of a GET of the record": sorted(self._unread),
        }
        haul.warnings += [f"{why}: {listed(labels)}" for why, labels in short.items() if labels]
        if not self._accepted:
            haul.errors.append('The API accepted no request. Check "api.url", "api.headers" and --role')
