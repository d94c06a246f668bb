"""Has Schemathesis make the requests for an OpenAPI description. QAgent sends them itself, so that they replay."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hypothesis
import requests
import schemathesis
from hypothesis.configuration import set_hypothesis_home_dir
from schemathesis import GenerationMode

from qagent.core.errors import QAgentError
from qagent.core.files import user_cache
from qagent.core.template import literal
from qagent.explore.api.schemas import MARK, Json, Schemas

_RANDOM_CASES = 10
_MOST_CASES = 150
# Schemathesis needs some address to build a request on. None is sent there.
_NOWHERE = "http://api.invalid"
_OWN_HEADERS = ("user-agent", "accept-encoding", "connection", "content-length", "cookie", "x-schemathesis-testcaseid")
# A server may rightly read "1" as 1, or ignore a key that it does not know. It may not let these by.
_PLAINLY_INVALID = re.compile(
    r"(value|string|array)_(above|below)_.*|object_missing_required_property|invalid_enum_value"
)


def as_template(text: str) -> str:
    return literal(text).replace(MARK, "{{unique}}")


@dataclass(frozen=True)
class Probe:
    """One request, less the base address. Its texts are templates."""

    path: str
    query: str
    headers: dict[str, str]
    body: str | None
    valid: bool
    # What is special about it, and the parameter or key that is.
    about: str = ""
    subject: str = ""
    aims_at_path: bool = False
    must_be_refused: bool = False
    # What a read-back should show, by path.
    stored: dict[str, Any] = field(default_factory=dict)


def _drawn(strategy: Any, most: int) -> list[Any]:
    cases: list[Any] = []
    quiet = {"database": None, "deadline": None, "suppress_health_check": list(hypothesis.HealthCheck)}
    seeded = hypothesis.settings(max_examples=most, derandomize=True, phases=[hypothesis.Phase.generate], **quiet)  # type: ignore[arg-type]

    @seeded
    @hypothesis.given(strategy)
    def keep(case: Any) -> None:
        cases.append(case)

    keep()
    return cases


class Operation:
    def __init__(self, theirs: Any, schemas: Schemas) -> None:
        self._theirs, self._schemas = theirs, schemas
        self.method: str = theirs.method.upper()
        self.path: str = theirs.path
        self.label = f"{self.method} {self.path}"
        raw = theirs.definition.raw
        in_body = (one for one in map(schemas.plain, raw.get("parameters", ())) if one.get("in") == "body")
        self._body = schemas.of_content(raw.get("requestBody") or next(in_body, None))
        self._reply = schemas.of_content(raw.get("responses", {}).get("200"))
        self._probes: list[Probe] | None = None

    def replies_with(self, path: str) -> bool:
        return self._schemas.declares(self._reply, path)

    def _probe(self, case: Any, usual: Any) -> Probe:
        valid, details = case.meta.generation.mode == GenerationMode.POSITIVE, case.meta.phase.data
        scenario = getattr(getattr(details, "scenario", None), "value", "")
        place = getattr(getattr(details, "parameter_location", None), "value", "")
        about = getattr(details, "description", None) or "valid input"
        keys = re.findall(r"/properties/([^/]+)", getattr(details, "location", None) or "")
        subject = ".".join(keys) if place == "body" else getattr(details, "parameter", None) or ""
        about = f"{subject}: {about}" if subject and subject not in about else about
        # An update must differ from what the record was made with.
        word, drawn = "Café" if self.method == "POST" else "Thé", case.body
        marked = case.body = self._schemas.marked(drawn, usual, self._body, word)
        try:
            sent = requests.Request(**case.as_transport_kwargs(base_url=_NOWHERE)).prepare()
        finally:
            case.body = drawn
        body = sent.body.decode() if isinstance(sent.body, bytes) else sent.body
        headers = {name: str(value) for name, value in sent.headers.items() if name.lower() not in _OWN_HEADERS}
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise ValueError("no browser would send this header")
        path, _, query = (sent.url or "").removeprefix(_NOWHERE).partition("?")
        return Probe(
            literal(path), literal(query), {name: literal(value) for name, value in headers.items()},
            as_template(str(body)) if body else None, valid, about, subject,
            aims_at_path=place == "path" and not valid,
            must_be_refused=place == "body" and bool(_PLAINLY_INVALID.fullmatch(scenario)),
            stored=dict(self._schemas.comparable(marked, self._body)) if valid else {},
        )  # fmt: skip

    def probes(self) -> list[Probe]:
        """The description's examples, then boundary and random cases, then malformed ones. Raises `QAgentError`."""
        if self._probes is not None:
            return self._probes
        theirs = self._theirs
        try:
            modes, settings = list(GenerationMode), theirs.schema.config.generation
            covering = list(
                theirs.schema.iter_coverage_cases(theirs, generation_modes=modes, generation_config=settings)
            )
            examples = [case for one in theirs.get_strategies_from_examples() for case in _drawn(one, 1)]
            random = _drawn(theirs.as_strategy(), _RANDOM_CASES)
        except Exception as error:
            raise QAgentError(f"Schemathesis made no request for {self.label}: {str(error).strip()[:200]}") from None
        usual = next((case.body for case in covering if case.meta.generation.mode == GenerationMode.POSITIVE), None)
        found: dict[str, Probe] = {}
        # A random case goes once with unique texts, so that what it shows can be replayed, and once as it is.
        marked = [(one, one.body) for one in (*examples, *random)]
        cases = [*marked[: len(examples)], *((one, usual) for one in covering), *marked[len(examples) :]]
        for case, like in (*cases, *((one, None) for one in random)):
            # It also tries methods that the description does not have, and one of those might delete.
            with contextlib.suppress(ValueError, TypeError, schemathesis.errors.SchemathesisError):
                if case.method.upper() == self.method:
                    probe = self._probe(case, like)
                    found.setdefault(json.dumps([probe.path, probe.query, probe.headers, probe.body]), probe)
        probes = sorted(found.values(), key=lambda one: not one.valid)
        self._probes = probes[:: -(-len(probes) // _MOST_CASES) or 1]
        return self._probes


@dataclass(frozen=True)
class Description:
    base_path: str
    operations: list[Operation]
    # Why some operations could not be read.
    problems: list[str]


def _references(data: Any) -> Iterator[str]:
    if isinstance(data, dict) and isinstance(data.get("$ref"), str):
        yield data["$ref"]
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _references(item)


def describe(text: str, name: str, file: Path | None) -> Description:
    """Only a description in a file may refer to other files, and none to an address."""
    set_hypothesis_home_dir(user_cache() / "hypothesis")
    settings = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    try:
        schema = schemathesis.openapi.from_file(text, config=settings)
    except schemathesis.errors.LoaderError as error:
        cause = " ".join([error.message, *error.extras[:4]])
        raise QAgentError(f"{name} is not an OpenAPI description: {' '.join(cause.split())}") from None
    document: Json = schema.raw_schema
    for reference in _references(document):
        if not reference.startswith("#") and (not file or "//" in reference):
            raise QAgentError(f"{name} refers to {reference}, which QAgent does not fetch. Bundle it into one file.")
    schema.location = file.as_uri() if file else None
    schemas, operations, problems = Schemas(document), [], []
    try:
        for result in schema.get_all_operations():
            if hasattr(result, "ok"):
                operations.append(Operation(result.ok(), schemas))
            else:
                fault = result.err()
                problems.append(f"{str(fault.method).upper()} {fault.path}: {str(fault).strip().splitlines()[0]}")
        return Description(schema.base_path.rstrip("/"), operations, problems)
    except (schemathesis.errors.SchemathesisError, AttributeError, TypeError) as error:
        raise QAgentError(f"{name} is not a valid OpenAPI description: {str(error).strip()[:300]}") from None
