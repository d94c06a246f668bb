"""Change values in the text of a valid JSON document, and leave every other character where it is."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\ufeff \t\r\n,:]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


class _Item(NamedTuple):
    """A value. In an object, `start` is where its key starts."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def canonical(value: object) -> str:
    """Equal for equal JSON. Python's own comparison takes true for 1."""
    return json.dumps(value, sort_keys=True)


def spliced(text: str, key: str, changed: Mapping[int, object | None], added: Sequence[object]) -> str:
    """Edit the list at `key` of the top object: replace or remove (None) its items by index, and append others."""
    return _Source(text).with_list(key, changed, added)


def item_texts(text: str, key: str) -> list[str]:
    """The items of the list at `key` of the top object, as they are spelled."""
    return [text[item.start : item.end] for item in _Source(text).listed(key)[1]]


def inserted(text: str, key: str, place: int, texts: Sequence[str]) -> str:
    """Put items that are spelled already into the list at `key`, before the one at `place`."""
    return _Source(text).with_texts(key, place, texts) if texts else text


def value_lines(text: str, depth: int) -> dict[tuple[str | int, ...], int]:
    """The line on which each value starts, by the keys and indexes (at most `depth`) that lead to it.

    Empty for a text that is not JSON.
    """
    breaks = [found.start() for found in re.finditer("\n", text)]
    try:
        return {path: bisect_left(breaks, start) + 1 for path, start in _Source(text).starts(depth)}
    except json.JSONDecodeError:
        return {}


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        indent = _FIRST_INDENT.search(text)
        self.unit = indent[1] if indent else "  "

    def with_list(self, key: str, changed: Mapping[int, object | None], added: Sequence[object]) -> str:
        top = self._item(0, keyed=False)
        members = self._items(top)
        pieces: list[tuple[int | None, str]] = []
        for index, member in enumerate(members):
            piece = self.text[member.start : member.end]
            if member.key == key:
                piece = self.text[member.start : member.value_start] + self._edited_list(member, changed, added)
            pieces.append((index, piece))
        if key not in top.value:
            pieces.append((None, self._new_member(key, list(added), members)))
        return self.text[: top.start] + self._joined(top, members, pieces) + self.text[top.end :]

    def listed(self, key: str) -> tuple[_Item | None, list[_Item]]:
        members = self._items(self._item(0, keyed=False))
        owner = next((member for member in members if member.key == key and member.value), None)
        return owner, self._items(owner) if owner else []

    def starts(self, depth: int, owner: _Item | None = None) -> Iterator[tuple[tuple[str | int, ...], int]]:
        owner = owner or self._item(0, keyed=False)
        yield (), owner.start
        if depth and isinstance(owner.value, dict | list):
            for index, item in enumerate(self._items(owner)):
                name = index if item.key is None else item.key
                yield from (((name, *path), start) for path, start in self.starts(depth - 1, item))

    def with_texts(self, key: str, place: int, texts: Sequence[str]) -> str:
        owner, items = self.listed(key)
        if owner is None:
            # An empty list has no layout to follow, so a stand-in makes one.
            return spliced(inserted(spliced(self.text, key, {}, [0]), key, 1, texts), key, {0: None}, [])
        pieces: list[tuple[int | None, str]] = list(enumerate(self.text[item.start : item.end] for item in items))
        pieces[place:place] = [(None, text) for text in texts]
        return self.text[: owner.value_start] + self._joined(owner, items, pieces) + self.text[owner.end :]

    def _edited_list(self, owner: _Item, changed: Mapping[int, object | None], added: Sequence[object]) -> str:
        if not owner.value:
            return self._printed(list(added), owner.start, spread="\n" in self.text.strip())
        items = self._items(owner)
        pieces: list[tuple[int | None, str]] = []
        for index, item in enumerate(items):
            if index not in changed:
                pieces.append((index, self.text[item.start : item.end]))
            elif changed[index] is not None:
                pieces.append((index, self._rewritten(item, changed[index])))
        pieces += [(None, self._like(value, items)) for value in added]
        return self._joined(owner, items, pieces)

    def _rewritten(self, old: _Item, new: object) -> str:
        if canonical(old.value) == canonical(new):
            return self.text[old.value_start : old.end]
        if old.value and isinstance(old.value, dict) and isinstance(new, dict):
            return self._rewritten_object(old, new)
        if old.value and isinstance(old.value, list) and isinstance(new, list):
            return self._rewritten_list(old, new)
        return self._printed(new, old.start, spread=self._is_spread(old))

    def _rewritten_object(self, old: _Item, new: dict[str, Any]) -> str:
        members = self._items(old)
        index_of = {member.key: index for index, member in enumerate(members)}
        # Keys that stay keep their order, and a new one takes the place that it has in `new`.
        staying = iter([key for key in old.value if key in new])
        pieces: list[tuple[int | None, str]] = []
        for key in [next(staying) if key in old.value else key for key in new]:
            if key in index_of:
                member = members[index_of[key]]
                label = self.text[member.start : member.value_start]
                pieces.append((index_of[key], label + self._rewritten(member, new[key])))
            else:
                pieces.append((None, self._new_member(key, new[key], members)))
        return self._joined(old, members, pieces)

    def _rewritten_list(self, old: _Item, new: list[Any]) -> str:
        items = self._items(old)
        before, after = list(map(canonical, old.value)), list(map(canonical, new))
        pieces: list[tuple[int | None, str]] = []
        for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            for index, place in enumerate(range(new_start, new_end), start):
                in_place = index if index < end else None
                if after[place] in before:
                    # A step that only moved keeps its spelling too.
                    same = in_place is not None and before[index] == after[place]
                    item = items[index if same else before.index(after[place])]
                    pieces.append((in_place, self.text[item.start : item.end]))
                elif in_place is not None:
                    pieces.append((index, self._rewritten(items[index], new[place])))
                else:
                    pieces.append((None, self._like(new[place], items)))
        return self._joined(old, items, pieces)

    def _joined(self, owner: _Item, items: list[_Item], pieces: list[tuple[int | None, str]]) -> str:
        """A piece that stands for an old item, by its index, keeps the gap that was before that item."""
        if not pieces:
            return self.text[owner.value_start] + self.text[owner.end - 1]
        opening = self.text[owner.value_start : items[0].start]
        gaps = {index: self.text[items[index - 1].end : items[index].start] for index in range(1, len(items))}
        usual = gaps.get(len(items) - 1, "," + (opening[1:] if "\n" in opening else " "))
        rest = (gaps.get(index or 0, usual) + piece for index, piece in pieces[1:])
        return opening + pieces[0][1] + "".join(rest) + self.text[items[-1].end : owner.end]

    def _new_member(self, key: str, value: object, members: list[_Item]) -> str:
        last = members[-1]
        on_own_line = not self._line_before(last.start).strip()
        return f"{json.dumps(key, ensure_ascii=False)}: {self._printed(value, last.start, spread=on_own_line)}"

    def _like(self, value: object, siblings: list[_Item]) -> str:
        return self._printed(value, siblings[-1].start, spread=any(map(self._is_spread, siblings)))

    def _printed(self, value: object, at: int, *, spread: bool) -> str:
        line = self._line_before(at)
        margin = line[: len(line) - len(line.lstrip(" \t"))]
        printed = json.dumps(value, ensure_ascii=False, indent=self.unit if spread else None)
        return printed.replace("\n", self.newline + margin)

    def _is_spread(self, item: _Item) -> bool:
        return "\n" in self.text[item.value_start : item.end]

    def _line_before(self, position: int) -> str:
        return self.text[self.text.rfind("\n", 0, position) + 1 : position]

    def _items(self, owner: _Item) -> list[_Item]:
        items: list[_Item] = []
        for _ in owner.value:
            position = items[-1].end if items else owner.value_start + 1
            items.append(self._item(position, keyed=isinstance(owner.value, dict)))
        return items

    def _item(self, position: int, *, keyed: bool) -> _Item:
        start = value_start = self._next_token(position)
        key = None
        if keyed:
            key, key_end = _DECODER.raw_decode(self.text, start)
            value_start = self._next_token(key_end)
        value, end = _DECODER.raw_decode(self.text, value_start)
        return _Item(key, value, start, value_start, end)

    def _next_token(self, position: int) -> int:
        between = _BETWEEN.match(self.text, position)
        return between.end() if between else position
