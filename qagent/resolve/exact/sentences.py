"""Reads a sentence that is one known action, and the keys and dates in a step."""

import contextlib
import re
from datetime import datetime

from msgspec.structs import replace

from qagent.core.flow import Step
from qagent.core.resolver import Declined
from qagent.core.template import placeholders
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.words import read

_DATE_FORMS = ("%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
# Plain sentences that are one known action. The slots are the keys of a step.
SENTENCES = (
    ("login", "log_in|login|sign_in|log_on"),
    ("reload", "reload|refresh the? page?"),
    ("back", "go|navigate back"),
    ("forward", "go|navigate forward"),
    ("wait", "wait for|until {expect}"),
    ("navigate", "go_to|navigate_to|visit|open {target}"),
    ("double-click", "double-click|double_click on? {target}"),
    ("click", "click|tap on? {target}"),
    ("hover", "hover over|on? {target}"),
    ("fill", "type|enter|write {value} in|into {target}"),
    ("fill", "fill in|out? {target} with {value}"),
    ("fill", "set {target} to {value}"),
    ("search", "search for {value}"),
    ("select", "select|choose|pick {value} from|in|as {target}"),
    ("check", "check|tick {target}"),
    ("uncheck", "uncheck|untick {target}"),
    ("press", "press|hit the? {key} key? in {target}"),
    ("press", "press|hit the? {key} key?"),
    ("upload", "upload|attach {value} to|in|with|using {target}"),
    ("drag", "drag {target} to|onto|into {to}"),
    ("scroll", "scroll down? to the bottom|end of_the_page|of_the_list?"),
    ("scroll", "scroll down"),
    ("scroll", "scroll down? until {value} IS <shown>"),
    ("scroll", "scroll down? until {value} <appears>"),
    ("scroll", "scroll down? to {value}"),
)


def as_known_action(step: Step) -> Step:
    """Read a sentence such as "click the Save button" as the step that it is."""
    sentence = read(step.action)
    several = any(word in ("and", "then", ",", ";") for word in sentence.words)
    for action, pattern in SENTENCES:
        found = parse(pattern, sentence)
        if not found or (several and action != "wait"):
            continue
        slots = found.slots
        # "Enter a valid email in the form" names no value.
        if (value := slots.get("value")) and not value.quoted and (value.words[0] in v.ARTICLES or not value.has_name):
            continue
        given = {key: phrase.written for key, phrase in slots.items()}
        given |= {key: slots[key].text for key in ("value", "key") if key in slots}
        if not any(getattr(step, key) for key in given if key != "expect") and not (step.subject and "target" in given):
            return replace(step, action=action, **given)
    raise Declined(
        "this sentence takes several actions or real paraphrase, which needs a model",
        wording='one step for each action, such as {"action": "click", "target": "Save"}',
    )


def key_name(written: str) -> str:
    parts = [part.strip() for part in re.split(r"(?<=.)\+|(?<=\w\w)-(?=\w)", written)]
    names = [v.KEYS.get(part.lower().replace(" ", "").removesuffix("key"), part) for part in parts]
    if not all(
        len(name) == 1 or name in v.KEYS.values() or re.fullmatch(r"F\d\d?|Key[A-Z]|Digit\d", name) for name in names
    ):
        raise Declined(f'"{written}" is not a key', wording='"Enter", "Escape", "Tab" or "Control+a"')
    # With a modifier, "A" would mean Shift too.
    return "+".join(name.lower() if len(name) == 1 and len(names) > 1 else name for name in names)


def iso_date(written: str) -> str:
    """A date field takes only this form, whichever one it shows."""
    if not written or placeholders([written]):
        return written
    readings = set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            readings.add(datetime.strptime(written.replace(",", "").strip(), form).date().isoformat())
    if len(readings) != 1:
        raise Declined(f'"{written}" is not plainly one date', wording='year, month and day, as in "2027-03-04"')
    return readings.pop()
