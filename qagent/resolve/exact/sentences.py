"""Reads a sentence that is one known action, and the keys and dates in a step."""

import contextlib
import re
from datetime import datetime

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.flow import POSITION, Step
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
    ("right-click", "right-click|right_click on? {target}"),
    ("triple-click", "triple-click|triple_click on? {target}"),
    ("click", "click|tap on? {target}"),
    ("hover", "hover over|on? {target}"),
    ("focus", "focus on? {target}"),
    ("clear", "clear {target}"),
    ("append", "append {value} to {target}"),
    ("type", "type {value} at the cursor"),
    ("paste", "paste in|into {target}"),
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
    ("scroll-by", "scroll {target}? {to=down|up|left|right} by {value} pixels|px?"),
    ("scroll", "scroll down? to the bottom|end of_the_page|of_the_list?"),
    ("scroll", "scroll down"),
    ("scroll", "scroll down? until {value} IS <shown>"),
    ("scroll", "scroll down? until {value} <appears>"),
    ("scroll", "scroll down? to {value}"),
)
_AIM = re.compile(
    r"(?:(?P<before>(?:shift|ctrl|control|alt|meta|cmd)(?:\+\w+)*)[-+ ](?=click))?"
    r"(?P<action>(?:(?:double|right|triple)[- ])?click\s.+?|hover\s.+?)"
    r"(?:\sat\s(?P<at>[\d.]+(?:%|px)[, ]+[\d.]+(?:%|px)))?"
    r"(?:\s(?:while\s)?holding\s(?:down\s)?(?:the\s)?(?P<key>[\w+]+)(?:\skey)?)?",
    re.IGNORECASE,
)


def _with_aim_apart(step: Step) -> Step:
    """For "click the map at 90% 50% holding Shift"."""
    found = _AIM.fullmatch(step.action)
    key = found and (found["before"] or found["key"])
    if not found or step.key or (key and not set(key.lower().split("+")) <= v.KEYS.keys()):
        return step
    return replace(step, action=found["action"], at=found["at"], key=key)


def as_known_action(step: Step) -> Step:
    """Read a sentence such as "click the Save button" as the step that it is."""
    if step.action.lower() in ("focus", "clear", "append", "paste") and step.subject:
        return replace(step, action=step.action.lower())
    step = _with_aim_apart(step)
    sentence = read(step.action)
    options = parse("select|choose|pick {options} from|in {target}", sentence)
    chosen = options["options"].split({"and", ","}) if options and not step.subject else []
    if options and len(chosen) > 1 and all(one.quoted for one in chosen) and "and" not in options["target"].words:
        return replace(step, action="select", target=options["target"].written, body=[one.text for one in chosen])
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


def position_in(written: str | None) -> str | None:
    """With a unit on each of its two parts."""
    found = re.fullmatch(POSITION, (written or "").strip())
    if written and not (found and all(float(one[:-1]) <= 100 for one in found.groups() if one.endswith("%"))):
        raise Declined(f'"{written}" is not a place in an element', wording='"90% 50%" or "10px 20px"')
    return " ".join(one if one.endswith(("%", "px")) else f"{one}px" for one in found.groups()) if found else None


def click_of(step: Step, target: m.Target) -> m.Click:
    kind = step.action.partition("-")[0]
    holding = key_name(step.key) if step.key else None
    return m.Click(
        target,
        kind == "double",
        right=kind == "right",
        triple=kind == "triple",
        holding=holding,
        at=position_in(step.at),
    )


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
