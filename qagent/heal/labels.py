"""Whether a new label can stand for an old one."""

import re

from rapidfuzz import fuzz

from qagent.core.template import PLACEHOLDER
from qagent.language.words import bare, senses, terms

# What a control does. Labels from two of these are two controls, whatever else they share.
_DEEDS = (
    "save submit apply confirm ok okay send store run go yes accept finish",
    "cancel close dismiss discard back no decline reject",
    "delete erase clear reset",
    "add", "edit rename", "search filter", "login", "logout", "signup", "next continue forward", "previous",
    "publish", "archive", "import upload", "export download", "copy duplicate", "move", "share", "print", "preview",
    "pay buy checkout", "approve", "restore undo", "help",
)  # fmt: skip
_OPPOSITES = (
    "enable disable", "on off", "show hide", "open close", "start stop", "play pause", "expand collapse", "up down",
    "add delete", "delete restore", "clear restore", "login logout", "login signup", "next previous",
    "accept decline", "accept reject", "approve reject",
    "allow deny", "allow block", "yes no", "import export", "upload download", "ascending descending", "join leave",
    "increase decrease", "more less", "more fewer", "first last", "public private", "include exclude", "undo redo",
    "save cancel", "save discard", "save delete", "submit reset", "confirm cancel", "ok cancel", "newer older",
    "forward back", "grant revoke", "from to", "min max", "minimum maximum", "start end", "old new", "light dark",
)  # fmt: skip
_UNDOING = ("un", "dis", "de", "in", "non", "not")
# What a program writes when it has no value, no translation, or a template that it did not fill.
_BROKEN = re.compile(
    r"\b(undefined|null|NaN|Invalid Date)\b|\[object \w+\]|^\W*[A-Za-z][\w-]*([._:][A-Za-z][\w-]*)+\W*$"
    r"|\{+\s*[\w.]+\s*\}|%\(?\w*\)?[sd]\b|\ufffd"
)
_NUMBERS = re.compile(r"\{\{.*?\}\}|\d+")


def _words(label: str) -> frozenset[str]:
    return senses(terms(label)) | {word for word in bare(label).split() if word in ("on", "off", "from", "to")}


def _deeds(words: frozenset[str]) -> set[int]:
    return {index for index, group in enumerate(_DEEDS) if words & _words(group)}


def _without_counts(label: str) -> str:
    return bare(re.sub(r"[(\[]\s*\d+[^)\]]*[)\]]", "", label))


def are_opposite(old: str, new: str) -> bool:
    ours, theirs = _words(old), _words(new)
    lost, gained = ours - theirs, theirs - ours
    for first, second in ((_words(one) for one in pair.split()) for pair in _OPPOSITES):
        if (first <= lost and second <= gained) or (second <= lost and first <= gained):
            return True
    plain = [set(re.findall(r"\w+", bare(label))) for label in (old, new)]
    undone = any(
        prefix + word in plain[1 - side] - plain[side] for side in (0, 1) for word in plain[side] for prefix in _UNDOING
    )
    return undone or bool((lost | gained) & {"not", "never", "without"})


def _differ_in_extent(old: str, new: str, *, in_numbers_only: bool = False) -> bool:
    numbers = [_NUMBERS.findall(_without_counts(label)) for label in (old, new)]
    wider = bool((_words(old) ^ _words(new)) & {"all", "everi", "everyth", "anoth"})
    return (all(numbers) and numbers[0] != numbers[1]) or (wider and not in_numbers_only)


def do_different_things(old: str, new: str, *, same_id: bool) -> bool:
    """On the very same control, a word such as "all" is taken for wording, unless the control destroys."""
    ours, theirs = _deeds(_words(old)), _deeds(_words(new))
    undoes = bool((theirs - ours) & _deeds(_words("cancel delete")))
    another = bool(ours and theirs - ours) and (not ours & theirs or "and" in _words(new) or undoes)
    destroys = bool(old and (theirs - ours) & _deeds(_words("delete")))
    is_harmless = same_id and not theirs & _deeds(_words("delete cancel pay approve"))
    return another or destroys or _differ_in_extent(old, new, in_numbers_only=is_harmless)


def is_broken(old: str, new: str) -> bool:
    """Either may hold the flow's own placeholders."""
    return bool(_BROKEN.search(PLACEHOLDER.sub("", new))) and not _BROKEN.search(PLACEHOLDER.sub("", old))


def both_commit(old: str, new: str, *, alone: bool) -> bool:
    """On the button that sends a form, "Save" and "Create" are one deed.

    A form that has only that button can do one thing, so there any wording will do that names no other deed.
    """
    if not alone:
        return all(len(label.split()) == 1 and _words(label) & _words("save submit add") for label in (old, new))
    ours, theirs = _deeds(_words(old)), _deeds(_words(new))
    plain = _deeds(_words("save add edit next"))
    harmless = plain | (_deeds(_words("login signup search")) if ours <= plain else set())
    return bool(theirs) and theirs - ours <= harmless and not _differ_in_extent(old, new)


def likeness(old: str, new: str) -> float:
    if _without_counts(old) == _without_counts(new):
        return 1
    ours, theirs = _words(old), _words(new)
    if not ours or not theirs:
        return 0
    shared = 0.9 * len(ours & theirs) / (len(ours) * len(theirs)) ** 0.5
    same_deed = 0.6 if _deeds(ours) and _deeds(ours) == _deeds(theirs) else 0
    spelt = fuzz.ratio(bare(old), bare(new)) / 100
    return max(shared, same_deed, spelt * 0.9 if spelt > 0.75 else 0)
