"""What a browser would refuse only once it is open: a device, a time zone, an engine or a script that is not there."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from qagent.config.environment import Environment
from qagent.config.problems import Location, Problem, quoted, suggestion
from qagent.core.errors import QAgentError

Data = dict[str, Any]

# Offsets and old abbreviations, which browsers take although the IANA database lacks them.
_OTHER_ZONES = re.compile(
    r"(?:GMT)?[+-]\d\d?(?::?\d\d)?|ACT|AET|AGT|ART|AST|BET|BST|CAT|CNT|CST|CTT|EAT|ECT|IET|IST|JST|MIT|NET|NST|PLT|PNT"
    r"|PRT|PST|SST|VST"
)


@cache
def _devices() -> list[str]:
    """From Playwright's type declarations, since asking its driver would cost most of a second."""
    spec = find_spec("playwright")
    with suppress(OSError):
        types = Path((spec and spec.origin) or "").parent / "driver/package/types/types.d.ts"
        return re.findall(r'^ +"([^"]+)": DeviceDescriptor;', types.read_text(encoding="utf-8"), re.MULTILINE)
    # The launcher checks the name too.
    return []


def _zone_problems(name: str) -> Iterator[str]:
    import zoneinfo

    if not _OTHER_ZONES.fullmatch(name) and name not in (zones := zoneinfo.available_timezones()):
        cities = sorted(zone for zone in zones if zone.lower().endswith("/" + name.lower().replace(" ", "_")))
        nearest = suggestion(cities[0] if cities else name, sorted(zones), "time zones")
        yield f"unknown time zone {quoted(name)}. {nearest}"


class BrowserRules:
    """A text whose variable has no value yet is left for the run to judge."""

    def __init__(self, document: Data, folder: Path, environment: Environment, *, check_files: bool) -> None:
        self._document, self._folder, self._environment = document, folder, environment
        self._check_files = check_files
        self._judged: dict[str, list[tuple[str, str]]] = {}

    def problems(self, broken: set[Location]) -> Iterator[Problem]:
        """Of the config's `browser` and `matrix`."""
        if ("browser",) not in broken:
            browser = self._document.get("browser", {})
            # Its own engine is judged when it is started, since a command may need no browser.
            yield from self.emulation_problems(("browser",), browser | {"engine": "chromium"})
            for message in self.script_problems(browser["init_script"]) if "init_script" in browser else ():
                yield Problem(("browser", "init_script"), message)
        if ("matrix",) in broken:
            return
        flows = [] if ("flows",) in broken else self._document.get("flows", [])
        tags = list(dict.fromkeys(tag for flow in flows for tag in flow.get("tags", ())))
        names = [entry["name"] for entry in self._document.get("matrix", ())]
        for index, entry in enumerate(self._document.get("matrix", ())):
            yield from self.emulation_problems(("matrix", index, "browser"), entry["browser"])
            if names.index(entry["name"]) != index:
                yield Problem(("matrix", index, "name"), f"another entry is named {quoted(entry['name'])}. Rename one.")
            if flows and "tags" in entry and set(tags).isdisjoint(entry["tags"]):
                tag = entry["tags"][0]
                yield Problem(
                    ("matrix", index, "tags"), f"no flow has the tag {quoted(tag)}. {suggestion(tag, tags, 'tags')}"
                )

    def emulation_problems(self, location: Location, browser: Data) -> Iterator[Problem]:
        if (key := str(browser)) not in self._judged:
            self._judged[key] = list(self._emulation_messages(browser))
        return (Problem((*location, name), message) for name, message in self._judged[key])

    def script_problems(self, written: str) -> Iterator[str]:
        if not (name := self._filled(written)):
            return
        if not name.lower().endswith((".js", ".mjs")):
            yield f"{quoted(written)} is not a JavaScript file. Name one that ends in .js or .mjs."
        elif self._check_files and not os.path.isfile(self._folder / name):  # noqa: PTH113 (Path.is_file may raise)
            yield f"there is no file {quoted(written)}. Write its path relative to the config."

    def _emulation_messages(self, browser: Data) -> Iterator[tuple[str, str]]:
        if (device := self._filled(browser.get("device"))) and _devices() and device not in _devices():
            nearest = ", ".join(get_close_matches(device, _devices(), 3, 0.3) or ["Pixel 7", "iPhone 15"])
            yield "device", f"Playwright knows no {quoted(device)}. The nearest are: {nearest}"
        if zone := self._filled(browser.get("timezone")):
            yield from (("timezone", message) for message in _zone_problems(zone))
        if (engine := browser.get("engine", "chromium")) != "chromium" and (obstacle := self._needs_chromium()):
            yield "engine", f'{quoted(engine)} cannot be used with {obstacle}. Write "chromium", or change that.'

    def _needs_chromium(self) -> str | None:
        settings = self._document.get("browser")
        if not isinstance(settings, dict):
            return None
        provider, url = settings.get("provider"), self._filled(str(settings.get("url", "")))
        if provider == "chrome-devtools" and settings.get("url"):
            return 'the provider "chrome-devtools"'
        # Any other http address may be a Playwright server's, which only asking it can tell.
        if provider == "playwright-remote" and re.match(r"https?://(?:[^/]*@|.*/wd/hub/?\Z)", url):
            return "a Selenium Grid in browser.url"
        return "browser.headers, which only Chromium keeps to the app's host" if settings.get("headers") else None

    def _filled(self, text: str | None) -> str:
        with suppress(QAgentError):
            return self._environment.fill(text or "")
        return ""
