"""The forms of a page, and what to type into them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from qagent.core.snapshot import Node
from qagent.explore.site_map import label_of
from qagent.language.words import senses, terms
from qagent.resolve.page import Page, is_tick, markup

Purpose = Literal["search", "create", "edit"]
Style = Literal["sound", "empty", "markup", "odd", "long", "boundary"]
UNIQUE = "{{unique}}"
_MOST_FIELDS = 12


def _senses(words: str) -> frozenset[str]:
    return senses(terms(words))


_SEARCHING = _senses("search filter query q")
_SENDING = _senses("save submit add send update apply continue post search go")
_TURNING_BACK = _senses("cancel back close reset clear another")
_ADDING = _senses("add")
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


def _searches(node: Node) -> bool:
    return node.role == "searchbox" or bool(_words(node) & _SEARCHING)


def _is_text(node: Node) -> bool:
    return "editable" in node.flags and node.attributes.get("type") not in ("range", "color", "week")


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
    def changeable(self) -> Node | None:
        """The field that an edit changes: one that has a value, if there is one."""
        plain = (one for one in self.texts if one.attributes.get("type", "text") == "text")
        free = [one for one in plain if sound_value(one).startswith("Café") and not _words(one) & _LEFT_ALONE]
        filled = (one for one in free if one.value)
        return next(filled, None) or next((one for one in free if one.role == "textbox" and not _searches(one)), None)


def sound_value(field: Node) -> str:
    kind = field.attributes.get("type", "")
    if kind == "number":
        return field.attributes.get("min") or "2"
    by_word = (value for words, value in _BY_WORD if words & _words(field))
    value = _BY_TYPE.get(kind) or next(by_word, f"Café {UNIQUE}")
    room = field.attributes.get("maxlength", "")
    return value if not room.isdecimal() or int(room) >= len(value) else UNIQUE if int(room) >= 8 else "1"


def value_for(field: Node, style: Style) -> str:
    """Fields that the browser itself would refuse stay sound, so that the odd value reaches the app."""
    sound = sound_value(field)
    if style == "empty":
        return ""
    if field.attributes.get("type") == "number" or sound == "2":
        return {"boundary": "-1", "long": "9" * 12, "odd": "0"}.get(style, sound)
    is_free = field.attributes.get("type", "text") in ("text", "search") and sound.startswith(("Café", "probe{"))
    # A name that must be one word would be refused for its markup, and keep the other fields from being saved.
    return _ODD_TEXT.get(style, sound) if is_free and (style != "markup" or sound.startswith("Café")) else sound


def _holder(field: Node) -> Node:
    near = list(field.ancestors())
    with_button = (one for one in near[:3] if one.parent and any(inner.role == "button" for inner in one.children))
    return next((one for one in near if one.tag == "form"), None) or next(with_button, field)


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
        usable = _is_text(node) or (node.tag == "select" and node.role == "combobox")
        if node.shown and "disabled" not in node.flags and (usable or (is_tick(node) and "required" in node.flags)):
            grouped[_holder(node)].append(node)
    forms = []
    for holder, fields in grouped.items():
        texts = list(filter(_is_text, fields))
        searching = bool(texts) and all(map(_searches, texts))
        fields = [one for one in fields if searching or not (_is_text(one) and _searches(one))][:_MOST_FIELDS]
        passwords = [one for one in fields if one.attributes.get("type") == "password"]
        filled = [one for one in fields if _is_text(one) and one.value]
        empty = [one for one in fields if _is_text(one) and not one.value and one not in passwords]
        if not texts or (passwords and (len(passwords) == 1 or filled or not empty)):
            continue
        if any(_words(one) & _PAYING or one.attributes.get("autocomplete", "").startswith("cc-") for one in fields):
            continue
        if username and any(one.value == username and _words(one) & (_LEFT_ALONE | _senses("email")) for one in fields):
            continue
        submit = _submit(holder)
        adds = bool((page.subject | _words(holder) | _words(submit or holder)) & _ADDING)
        first = next((one for one in fields if _is_text(one)), texts[0])
        purpose: Purpose = "search" if searching else "edit" if first.value else "create"
        key = re.sub(r"\d+", "#", " ".join(one.attributes.get("name") or label_of(one) for one in fields[:4]))
        forms.append(Form(f"{purpose} {key}", tuple(fields), submit, purpose, adds and purpose == "create"))
    return forms
