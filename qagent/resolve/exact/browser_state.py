"""The words for what the browser keeps, and the sentences that change the browser and owe nothing to the page."""

import contextlib
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Literal

from qagent.core import moves as m
from qagent.core.checks import NO, SOME, THE
from qagent.core.resolver import BadValue
from qagent.core.template import placeholders
from qagent.language.amounts import bounds_in
from qagent.language.grammar import Parse, parse
from qagent.language.words import Phrase, number

Kept = Literal["cookie", "localStorage", "sessionStorage"]
_ITEM = "item|key|entry?"
_KEPT: tuple[tuple[Kept, str, str], ...] = (
    ("cookie", "cookie", "cookies"),
    ("localStorage", f"local_storage|localstorage {_ITEM}", "local_storage|localstorage items?"),
    ("sessionStorage", f"session_storage|sessionstorage {_ITEM}", "session_storage|sessionstorage items?"),
)
_LOGGED = "{level=error|errors|warning|warnings|message|messages}"
_SECONDS = {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_LONGEST_ADVANCE = 3650 * 86400
_LARGEST_WINDOW = 16384


def _kept(phrase: Phrase) -> tuple[Kept, str | None] | None:
    """With no name, all of its kind."""
    for kind, one, many in _KEPT:
        found = parse(f"the|a|no? {one} <called>? {{name}}", phrase) or parse(f"the|a|no? {{name}} {one}", phrase)
        if found and found["name"].quoted:
            return kind, found["name"].text
        if parse(f"the|all|no? {many}", phrase):
            return kind, None
    return None


def logged(phrase: Phrase, where: str = "") -> m.Assert | None:
    """For "no errors" or "2 warnings", with `where` as the word before the level."""
    counted = bounds_in(phrase)
    found = parse(f"no|a|an|any|some? {where} {_LOGGED}", counted.noun if counted else phrase)
    if not found:
        return None
    tones: dict[str, m.Tone] = {"error": "error", "warning": "warning"}
    none_or_some = NO if phrase.words[0] == "no" else SOME
    quantifier = m.Quantifier("count", counted.least, counted.most) if counted else none_or_some
    return m.Assert(m.Subject("console", tone=tones.get(found["level"].words[0].rstrip("s"))), quantifier=quantifier)


def stored_in(phrase: Phrase) -> Iterator[m.Assert]:
    if kept := _kept(phrase):
        yield m.Assert(m.Subject(*kept), quantifier=NO if phrase.words[0] == "no" else THE if kept[1] else SOME)
    elif parse("the? clipboard", phrase):
        yield m.Assert(m.Subject("clipboard"))
    elif parse("the? browser? console", phrase):
        yield m.Assert(m.Subject("console"))
    elif check := logged(phrase, "console"):
        yield check


def _time(found: Parse) -> m.SetClock:
    text = found["time"].text
    if placeholders([text]):
        return m.SetClock(text)
    with contextlib.suppress(ValueError):
        return m.SetClock(datetime.fromisoformat(text).isoformat())
    raise BadValue(f'"{text}" is not plainly one time', wording='year, month, day and time, as in "2031-03-04 09:00"')


def _advance(found: Parse) -> m.AdvanceClock:
    words = [word for word in found["duration"].words if word not in ("and", ",")]
    amounts = [
        float(one) if re.fullmatch(r"\d+\.\d+", one) else 1 if one in ("a", "an") else number(one) for one in words[::2]
    ]
    units = [_SECONDS.get(one.removesuffix("s")) for one in words[1::2]]
    seconds = sum((amount or 0) * (unit or 0) for amount, unit in zip(amounts, units, strict=False))
    if len(amounts) != len(units) or None in (*amounts, *units) or not 0 < seconds <= _LONGEST_ADVANCE:
        raise BadValue(
            f'"{found["duration"].text}" is not a time of up to ten years', wording='"1 hour and 30 minutes"'
        )
    return m.AdvanceClock(seconds)


def _resize(found: Parse) -> m.Resize | None:
    size = re.fullmatch(r"(\d+)\s*(?:x|×|by)\s*(\d+)(?: pixels)?", found["size"].text)
    if size and not all(0 < int(side) <= _LARGEST_WINDOW for side in size.groups()):
        raise BadValue(f"a side of the window is from 1 to {_LARGEST_WINDOW} pixels")
    return m.Resize(int(size[1]), int(size[2])) if size else None


def _set(found: Parse) -> m.SetStored | None:
    value = found["value"]
    if not value.quoted and (len(value) > 1 or not value.has_name):
        return None
    if parse("the? clipboard", found["thing"]):
        return m.SetStored("clipboard", value=value.text)
    kept = _kept(found["thing"])
    return m.SetStored(*kept, value.text) if kept and kept[1] else None


def _delete(found: Parse) -> m.SetStored | None:
    if parse("the? clipboard", found["thing"]):
        return m.SetStored("clipboard")
    kept = _kept(found["thing"])
    # "Delete the "Oatmeal" cookie" may well be about a shop's page.
    return m.SetStored(*kept) if kept and not (kept[0] == "cookie" and found["thing"].words[-1] == "cookie") else None


SETUP_SENTENCES: tuple[tuple[str, Callable[[Parse], m.Action | None]], ...] = (
    ("go offline", lambda _: m.SetOffline(True)),
    ("go back? online", lambda _: m.SetOffline(False)),
    ("set the clock to {time}", _time),
    ("advance the clock by {duration}", _advance),
    ("resize the? window|viewport|browser to {size}", _resize),
    ("set {thing} to {value}", _set),
    ("delete|remove|clear {thing}", _delete),
)


def setup_in(sentence: Phrase) -> m.Action | None:
    moves = (build(found) for pattern, build in SETUP_SENTENCES if (found := parse(pattern, sentence)))
    return next(filter(None, moves), None)
