"""Sends an API's requests as `request` steps, so that they are in the action log and can be replayed."""

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.errors import HungUp
from qagent.core.flow import Step
from qagent.core.outcome import HttpReply
from qagent.core.script import ScriptStep
from qagent.core.template import literal
from qagent.explore.api.cases import Description, Operation, Probe
from qagent.explore.episode import Episode
from qagent.explore.findings import LoggedAction
from qagent.explore.guard import Guard

# The status that stands for a connection which was dropped.
NO_ANSWER = 599
_ANY_STATUS = (m.ReplyCondition(":status", "at least", "100"),)
_LONGEST_QUOTE = 120
# A GET is repeated until its check holds, so a bug makes it last this long.
_SECONDS_FOR_A_CHECK = 3
_SECONDS_FOR_A_PROBE = 10


def as_logged(request: m.Request, expect: str | None = None, seconds: float = _SECONDS_FOR_A_CHECK) -> LoggedAction:
    body = request.text and request.text[:_LONGEST_QUOTE] + "…" * (len(request.text) > _LONGEST_QUOTE)
    words = Step("request", target=f"{request.method} {request.url}", value=body, expect=expect, save_as=request.name)
    return LoggedAction(
        words, ScriptStep(words.intent, (request,), timeout=seconds if request.method == "GET" else None)
    )


async def send(episode: Episode, request: m.Request) -> tuple[int, str]:
    """Returns the status and the body. The trail gets the request as one that has to succeed."""
    before = episode.trail
    try:
        reply = await episode.replay(
            [as_logged(replace(request, conditions=_ANY_STATUS), None, _SECONDS_FOR_A_PROBE)], episode.setup.role
        )
    except HungUp:
        reply = HttpReply(NO_ANSWER, "")
    episode.trail = (*before, as_logged(request))
    assert isinstance(reply, HttpReply)
    return reply


class Client:
    def __init__(self, description: Description, guard: Guard) -> None:
        settings = guard.site.config.api
        self._headers = settings.headers
        self._base = (settings.url or literal(description.base_path)).rstrip("/")
        base = guard.site.config.environment.fill(self._base)
        # Those that the guard allows.
        self.operations = [one for one in description.operations if guard.may_send(one.method, base + one.path)]

    def find(self, method: str, path: str) -> Operation | None:
        wanted = method, path.rstrip("/")
        return next((one for one in self.operations if (one.method, one.path.rstrip("/")) == wanted), None)

    def request(self, method: str, path: str, probe: Probe | None = None, save_as: str | None = None) -> m.Request:
        if not probe:
            return m.Request(method, self._base + path, headers=self._headers)
        own = set(map(str.lower, self._headers))
        headers = {name: text for name, text in probe.headers.items() if name.lower() not in own} | self._headers
        url = self._base + path + (f"?{probe.query}" if probe.query else "")
        return m.Request(method, url, text=probe.body, headers=headers, name=save_as)
