"""The forms of a page, and what to type into them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from qagent.core.snapshot import Node
from qagent.explore.site_map import is_picker, label_of
from qagent.language.words import senses, terms
from qagent.resolve.page import Page, dialog_of, is_tick, markup

Purpose = Literal["search", "create", "edit"]
# `plain` is for a form that refused the sound values: one word of small letters in each field.
Style = Literal["sound", "plain", "empty", "markup", "odd", "long", "boundary"]
UNIQUE = "{{unique}}"
_MOST_FIELDS = 12
_MOST_CHANGED = 4
_FREE_TEXT = f"Café {UNIQUE}"
# For the fields after a form's first, so that one that is lost or cut is not taken for the other.
_LONGER_TEXT = f"Café & Tea, and a longer note {UNIQUE}"


def _senses(words: str) -> frozenset[str]:
    return senses(terms(words))


_SEARCHING = _senses("search filter query q")
_SENDING = _senses("save submit add send update apply continue post search go ok confirm done")
_TURNING_BACK = _senses("cancel back close reset clear another")
ADDING = _senses("add")
# What other things depend on, or what would cost money.
_LEFT_ALONE = _senses("username login host hostname domain port url slug path key token card cvc cvv iban")
_PAYING = _senses("cvc cvv iban cardnumber")
_BY_TYPE = {
    "email": f"probe-{UNIQUE}@example.test",
    "url": f"https://example.test/{UNIQUE}",
    "tel": "5550100",
    "date": "2030-03-04",
    "time": "10:30",
    "datetime-local": "2030-03-04T10:30",
    "month": "2030-03",
    "password": f"Pw-{UNIQUE}-7!",
}
_BY_WORD = (
    (_senses("email mail"), _BY_TYPE["email"]),
    (_senses("url website link"), _BY_TYPE["url"]),
    (_senses("phone mobile"), _BY_TYPE["tel"]),
    (_senses("date"), _BY_TYPE["date"]),
    (_senses("zip postcode postal"), "12345"),
    (_senses("quantity amount price age number"), "2"),
    (_senses("username login slug handle path code"), f"probe{UNIQUE}"),
)
_ODD_TEXT: dict[Style, str] = {
    "markup": f"<u onclick=0>{UNIQUE}</u>",
    "odd": f'O\'Hara "%s" \\ 日本 🙂 {UNIQUE}',
    "long": UNIQUE + " long" * 400,
    "boundary": " ",
}


def _words(node: Node) -> frozenset[str]:
    return _senses(label_of(node)) | markup(node)


def searches(node: Node) -> bool:
    """Some fields say so only by the icon in their box."""
    beside = node.parent.descendants() if node.parent and node.parent.box.height < 2 * node.box.height + 20 else ()
    has_an_icon = any(one.role == "img" and _words(one) & _SEARCHING for one in beside)
    return node.role == "searchbox" or bool(_words(node) & _SEARCHING) or has_an_icon


def _is_text(node: Node) -> bool:
    is_typed_into = "editable" in node.flags and not is_picker(node) and node.role != "slider"
    return is_typed_into and node.attributes.get("type") not in ("range", "color", "week")


def _is_fixed(node: Node) -> bool:
    """A read-only widget, such as a dropdown or a calendar, still takes a value."""
    return "readonly" in node.flags and "widget" not in node.flags


def is_code(node: Node) -> bool:
    return "widget" in node.flags and node.role == "textbox"


def is_free_text(value: str) -> bool:
    """An app may well tidy an address or a number, but not this."""
    return value in (_FREE_TEXT, _LONGER_TEXT)


@dataclass(frozen=True)
class Form:
    key: str
    fields: tuple[Node, ...]
    submit: Node | None
    purpose: Purpose
    # It says that it makes a record, which a list should then show.
    adds: bool

    @property
    def texts(self) -> list[Node]:
        return list(filter(_is_text, self.fields))

    @property
    def changeable(self) -> list[Node]:
        """The fields that an edit changes, those with a value first."""
        plain = (one for one in self.texts if one.attributes.get("type", "text") == "text" and not is_code(one))
        free = (one for one in plain if is_free_text(sound_value(one)) and not _words(one) & _LEFT_ALONE)
        own = [one for one in free if one.value or (one.role == "textbox" and not searches(one))]
        return sorted(own, key=lambda one: not one.value)[:_MOST_CHANGED]

    def value_for(self, field: Node, style: Style) -> str:
        value, room = _value_for(field, style), field.attributes.get("maxlength", "")
        has_room = not room.isdecimal() or int(room) >= len(_LONGER_TEXT)
        free = self.changeable if self.purpose == "edit" else [one for one in self.texts if sound_value(one) == value]
        # An edit has to change something, also in a record that this episode made.
        is_taken = field is not next(iter(free), field) or field.value == value
        return _LONGER_TEXT if value == _FREE_TEXT and is_taken and has_room else value


def sound_value(field: Node) -> str:
    kind = field.attributes.get("type", "")
    if kind == "number":
        return field.attributes.get("min") or "2"
    by_word = (value for words, value in _BY_WORD if words & _words(field))
    value = _BY_TYPE.get(kind) or next(by_word, _FREE_TEXT)
    room = field.attributes.get("maxlength", "")
    return value if not room.isdecimal() or int(room) >= len(value) else UNIQUE if int(room) >= 8 else "1"


def _value_for(field: Node, style: Style) -> str:
    """Fields that the browser itself would refuse stay sound, so that the odd value reaches the app."""
    sound = sound_value(field)
    if style == "empty":
        return ""
    if is_code(field):
        # It is a whole document in JSON and YAML, and an expression in most languages.
        return "2"
    if style == "plain":
        return f"probe{UNIQUE}" if is_free_text(sound) else sound
    if field.attributes.get("type") == "number" or sound == "2":
        return {"boundary": "-1", "long": "9" * 12, "odd": "0"}.get(style, sound)
    is_free = field.attributes.get("type", "text") in ("text", "search") and sound.startswith(("Café", "probe{"))
    # A name that must be one word would be refused for its markup, and keep the other fields from being saved.
    return _ODD_TEXT.get(style, sound) if is_free and (style != "markup" or sound.startswith("Café")) else sound


def _holder(field: Node) -> Node:
    """With no form element, the nearest box that also has a button to send it."""
    near = [one for one in field.ancestors() if one.parent]
    if form := next((one for one in near if one.tag == "form"), None):
        return form
    beside = next((one for one in near[:3] if any(inner.role == "button" for inner in one.children)), None)
    if searches(field):
        return beside or field
    # A box that holds a list is the page, and its "Add" button has nothing to do with a field that filters.
    boxes = takewhile(
        lambda one: one.role != "main" and not any(part.role == "row" for part in one.descendants()), near[:8]
    )
    return dialog_of(field) or next((one for one in boxes if _submit(one)), None) or beside or field


def _submit(holder: Node) -> Node | None:
    buttons = [one for one in holder.descendants() if one.role == "button" and one.shown and label_of(one)]
    buttons = [one for one in buttons if not _senses(label_of(one)) & _TURNING_BACK]
    sending = [one for one in buttons if _senses(label_of(one)) & _SENDING]
    submitting = [one for one in buttons if "submits" in one.flags]
    return next(iter([one for one in sending if one in submitting] or submitting or sending[-1:]), None)


def forms_of(page: Page, username: str) -> list[Form]:
    """Without those that log in, pay, set a password, or edit the explorer's own account."""
    grouped: dict[Node, list[Node]] = defaultdict(list)
    for node in page.front.subtree():
        usable = _is_text(node) or node.role == "combobox"
        if node.shown and "disabled" not in node.flags and (usable or (is_tick(node) and "required" in node.flags)):
            grouped[_holder(node)].append(node)
    forms = []
    for holder, shown in grouped.items():
        fields = [one for one in shown if not _is_fixed(one)]
        texts = list(filter(_is_text, fields))
        searching = bool(texts) and all(map(searches, texts))
        fields = [one for one in fields if searching or not (_is_text(one) and searches(one))][:_MOST_FIELDS]
        passwords = [one for one in fields if one.attributes.get("type") == "password"]
        filled = [one for one in fields if _is_text(one) and one.value]
        empty = [one for one in fields if _is_text(one) and not one.value and one not in passwords]
        if not texts or (passwords and (len(passwords) == 1 or filled or not empty)):
            continue
        if any(_words(one) & _PAYING or one.attributes.get("autocomplete", "").startswith("cc-") for one in fields):
            continue
        if username and any(one.value == username and _words(one) & (_LEFT_ALONE | _senses("email")) for one in shown):
            continue
        dialog = None if searching else dialog_of(fields[0])
        submit = _submit(holder) or (dialog and _submit(dialog))
        title = _senses(dialog.lines[0]) if dialog and dialog.lines else page.subject
        adds = bool((title | _words(holder) | _words(submit or holder)) & ADDING)
        first = next((one for one in fields if _is_text(one)), texts[0])
        # A dialog that says that it adds something may suggest a name for it.
        purpose: Purpose = (
            "search" if searching else "edit" if first.value and not (dialog and title & ADDING) else "create"
        )
        called = (one.attributes.get("name") or label_of(one) for one in fields[:4] if not is_picker(one))
        key = re.sub(r"\d+", "#", " ".join(called))
        forms.append(Form(f"{purpose} {key}", tuple(fields), submit, purpose, adds and purpose == "create"))
    return forms
