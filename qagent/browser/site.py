"""What all the sessions of a command share: the app's address and limits, and the secrets to keep."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from qagent.config.model import Config
from qagent.config.read.json_text import read_text
from qagent.config.sensitive import sounds_secret
from qagent.core.errors import OffLimits, QAgentError, StepError
from qagent.core.redaction import DISTINCTIVE_LENGTH, Redactor
from qagent.script.page_code import page_code, wildcard_source

if TYPE_CHECKING:
    from qagent.models.protocol import Model

_SHORTEST_SECRET = 4


def _plain_words(config: Config) -> set[str]:
    plain = [config.app.url, *config.auth, *(account.username or "" for account in config.auth.values())]
    plain += [step.subject or step.expectation or "" for flow in config.flows for step in flow.steps]
    return set(re.findall(r"\w+", " ".join(plain)))


def _worth_hiding(secrets: Mapping[str, str], words: set[str]) -> dict[str, str]:
    """A short secret that the config also has in plain sight, such as "admin", would only garble reports."""
    return {
        secret: name.strip("[]")
        for secret, name in secrets.items()
        if len(secret) >= DISTINCTIVE_LENGTH or (len(secret) >= _SHORTEST_SECRET and secret not in words)
    }


def redactor_for(config: Config) -> Redactor:
    return Redactor(_worth_hiding(config.environment.secrets(), _plain_words(config)))


class Site:
    def __init__(self, config: Config, models: "Callable[[], Sequence[Model]]" = tuple) -> None:
        self.config = config
        # Called only for a step that a model judges.
        self.models = models
        self.url = config.app_url
        # While compiling: the baselines that were taken, until their flow's script is stored.
        self.new_baselines: dict[Path, bytes] | None = None
        self.replaces_baselines = False
        self.redactor = redactor_for(config)
        hostname = urlsplit(self.url).hostname or ""
        own = f"[{hostname}]" if ":" in hostname else hostname
        hosts = [own, *map(config.environment.fill, config.app.allowed_hosts)]
        self._hosts = f"^({'|'.join(map(wildcard_source, hosts))})(:\\d+)?$"
        self._ignored = [wildcard_source(config.environment.fill(pattern)) for pattern in config.checks.ignore]

    @cached_property
    def _words(self) -> set[str]:
        return _plain_words(self.config)

    def conceal(self, secrets: Mapping[str, str]) -> None:
        """Keep secrets that turned up during the run, each by its name."""
        if secrets:
            self.redactor.add(_worth_hiding(secrets, self._words))

    def conceal_among(self, values: Mapping[str, str]) -> None:
        """Keep those values of some flattened JSON whose names sound secret."""
        secrets = {text: path for path, text in values.items() if sounds_secret(path.rpartition(".")[2])}
        self.conceal({text: path for text, path in secrets.items() if text not in ("true", "false", "null")})

    def script(self, file: str) -> str:
        """One of the team's JavaScript files."""
        try:
            return read_text(self.config.folder / file)
        except QAgentError as error:
            raise StepError(str(error)) from None

    def allows(self, url: str) -> bool:
        parts = urlsplit(url.replace("\\", "/"))
        host = parts.netloc.rpartition("@")[2]
        return parts.scheme in ("http", "https") and bool(re.match(self._hosts, host, re.IGNORECASE))

    def address(self, link: str) -> str:
        """Resolve a link against the app's URL, and refuse one that leaves the allowed hosts."""
        url = urljoin(self.url, link)
        if not self.allows(url):
            raise OffLimits(urlsplit(url).hostname or url)
        return url

    def ignores(self, text: str, also: Iterable[str] = ()) -> bool:
        own = (wildcard_source(self.config.environment.fill(pattern)) for pattern in also)
        return any(re.search(pattern, text) for pattern in (*self._ignored, *own))

    def init_script(self, *, discovering: bool) -> str:
        step_ms = self.config.timeouts.step * 1000
        settings = {"hosts": self._hosts, "ignore": self._ignored, "stepMs": step_ms, "discovering": discovering}
        return f"({page_code(observing=True)})({json.dumps(settings)})"
