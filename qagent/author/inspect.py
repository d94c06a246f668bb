"""What QAgent sees on a page, each thing with the words by which a step reaches it."""

from collections.abc import Iterator

from msgspec import Struct

from qagent.core.snapshot import Collection, LabelledValue, Node, Snapshot
from qagent.language.say import quote
from qagent.resolve.exact.elements import labels_of
from qagent.resolve.exact.naming import Naming
from qagent.resolve.page import Page, innermost, is_field, is_tick
from qagent.resolve.scoring import USABLE, Use

_STATES = ("checked", "disabled", "selected", "expanded", "required", "focused", "hidden")
_TONES = ("success", "error", "warning")


class SeenElement(Struct):
    role: str
    name: str
    target: str
    # The one that it is made for: click, fill, select, check or upload. Empty for a heading or an image.
    action: str
    value: str | None
    states: list[str]


class SeenCollection(Struct):
    kind: str
    target: str
    columns: tuple[str, ...]
    records: list[str]


class SeenValue(Struct):
    label: str
    text: str
    target: str


class SeenMessage(Struct):
    text: str
    tone: str | None
    target: str


class Inspection(Struct):
    url: str
    title: str
    elements: list[SeenElement]
    collections: list[SeenCollection]
    values: list[SeenValue]
    messages: list[SeenMessage]
    # How many controls no words reach.
    unnamed: int


def usual_action(node: Node) -> tuple[str, Use]:
    """What is done with such an element, and what the reader then looks among."""
    if is_tick(node):
        return "check", "tick"
    if node.attributes.get("type") == "file":
        return "upload", "upload"
    if "editable" in node.flags:
        return "fill", "fill"
    if is_field(node) and USABLE["select"](node):
        return "select", "select"
    return ("click", "click") if "clickable" in node.flags else ("", "any")


def worth_naming(naming: Naming) -> Iterator[Node]:
    """What can be acted on now, and the headings and images."""
    usable = {use: set(naming.elements.usable(use)) for use in ("tick", "upload", "fill", "select", "click", "any")}
    for node in naming.page.snapshot.nodes:
        action, use = usual_action(node)
        is_part_of_a_control = "control" not in node.flags and any("control" in one.flags for one in node.ancestors())
        is_wanted = (action and node.tag != "label") or (node.role in ("heading", "img") and node.name)
        if is_wanted and node in usable[use] and not is_part_of_a_control:
            yield node


def plain_values(snapshot: Snapshot) -> list[LabelledValue]:
    """Not the bold number of "1 item left", nor all that stands under a heading."""
    return [one for one in snapshot.values if any(map(str.isalpha, one.label)) and "\n" not in one.text]


def message_words(node: Node) -> str:
    tone = next((one for one in _TONES if one in node.flags), "")
    return f"{'an' if tone == 'error' else 'a'} {tone} message".replace("  ", " ")


def _collection(naming: Naming, collection: Collection) -> SeenCollection | None:
    target = naming.exact_place(collection.container)
    rows = [words for record in collection.records if (words := naming.exact_place(record.node))]
    return SeenCollection(collection.kind, target, collection.columns, rows) if target else None


def inspect(page: Page) -> Inspection:
    naming, snapshot = Naming(page), page.snapshot
    elements, unnamed = [], 0
    for node in worth_naming(naming):
        action, use = usual_action(node)
        if target := naming.of_element(node, use):
            states = [one for one in _STATES if one in node.flags]
            name = next(iter(labels_of(node)), "")
            elements.append(SeenElement(node.role or "text", name, target, action, node.value, states))
        else:
            unnamed += bool(action)
    lists = (_collection(naming, one) for one in snapshot.collections if not one.aside)
    values = list(dict.fromkeys((one.label.rstrip(" :"), one.text) for one in plain_values(snapshot)))
    labels = [label for label, _ in values]
    return Inspection(
        snapshot.url,
        snapshot.title,
        elements,
        list(filter(None, lists)),
        [
            SeenValue(label, text, f"the value of {quote(label)}")
            for label, text in values
            if labels.count(label) == 1 and naming.reads_as_a_value(label)
        ],
        [
            SeenMessage(one.text, next((tone for tone in _TONES if tone in one.flags), None), message_words(one))
            for one in innermost(snapshot.flagged("message"))
        ],
        unnamed,
    )


def _short(text: str) -> str:
    return quote(" ".join(text.split())[:100])


def as_lines(seen: Inspection) -> Iterator[str]:
    yield f"{seen.title} ({seen.url})" if seen.title else seen.url
    yield from ["", "Elements"] if seen.elements else ()
    for one in seen.elements:
        facts = [*([f"holds {_short(one.value)}"] if one.value else []), *one.states]
        yield f"  {one.action:<7}{one.target}" + (f"  ({', '.join(facts)})" if facts else "")
    yield from [f"  and {seen.unnamed} that no words reach: use css= or testid="] if seen.unnamed else ()
    yield from ["", "Collections"] if seen.collections else ()
    for collection in seen.collections:
        columns = f", with the columns {', '.join(map(quote, collection.columns))}" if collection.columns else ""
        yield f"  {collection.target}{columns}"
        yield from (f"    {words}" for words in collection.records)
    yield from ["", "Values"] if seen.values else ()
    yield from (f"  {one.target} is {_short(one.text)}" for one in seen.values)
    yield from ["", "Messages"] if seen.messages else ()
    yield from (f"  {one.target} shows {_short(one.text)}" for one in seen.messages)
