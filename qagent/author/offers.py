"""The sentences that are offered to a writer: for an element, for what an action changed, and for a begun step."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rapidfuzz import fuzz

from qagent.author.inspect import message_words, plain_values, usual_action, worth_naming
from qagent.core.resolver import Declined
from qagent.core.snapshot import Collection, Node, Snapshot
from qagent.language.say import quote
from qagent.language.words import fold, has_words, read
from qagent.resolve.exact.checks import expect
from qagent.resolve.exact.elements import labels_of
from qagent.resolve.exact.naming import Naming
from qagent.resolve.page import Page, around, innermost, is_field, is_tick

# It stands where the writer has yet to put a value.
BLANK = "…"
_LONGEST_TEXT = 100
_MOST_OFFERS = 8
_MOST_OF_A_KIND = 2
_LEAST_LIKENESS = 70
_OPENINGS = (
    'go to "/"', "reload", "go back", "press Enter", "press Escape", f'verify "{BLANK}" is shown',
    f'verify the URL is "{BLANK}"', "verify no error message is shown", "verify the console has no errors",
    "verify the page has no accessibility violations", f'verify the page looks like "{BLANK}"',
    f'wait until "{BLANK}" is shown', "scroll to the bottom", "go offline", "mock GET /api/… with status 500",
    'set the clock to "2031-03-04 09:00"', "resize the window to 390 by 800",
)  # fmt: skip
_GRAMMAR = frozenset(
    {"click", "type", "fill", "select", "check", "uncheck", "verify", "hover", "the", "into", "in", "from", "on", "for"}
    | {"button", "link", "field", "row", "is", "with", "over"}
)


def control_around(node: Node) -> Node:
    """What a person means by pointing at a node: its control, else what is drawn as one, else itself."""
    chain = [node, *node.ancestors()]
    controls = (one for one in chain if "control" in one.flags)
    return next(controls, None) or next((one for one in chain if "clickable" in one.flags and one.parent), node)


def _fits(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_TEXT and "[redacted" not in text.lower() and "secret:" not in text


def _exact(page: Page, sentences: Iterable[str]) -> Iterator[str]:
    for sentence in dict.fromkeys(sentences):
        try:
            expect(page, sentence, waits=False)
        except Declined:
            continue
        yield f"verify {sentence}"


def actions_on(naming: Naming, node: Node) -> list[str]:
    """The usual one first."""
    action, use = usual_action(node)
    target = naming.of_element(node, use if action else "click")
    pointed = naming.of_element(node, "point")
    others = [f"{verb} {pointed}" for verb in ("hover over", "double-click", "right-click")] if pointed else []
    if not target:
        return others
    options = [one for one in node.options if one.strip() and one != node.value][:_MOST_OFFERS] or [BLANK]
    return {
        "check": [f"{'uncheck' if 'checked' in node.flags else 'check'} {target}"],
        "upload": [f'upload "{BLANK}" to {target}'],
        "fill": [f'type "{BLANK}" into {target}', f"clear {target}", f"press Enter in {target}"],
        "select": [f"select {quote(option)} from {target}" for option in options],
    }.get(action, [f"click {target}", *others])


def _of_a_control(naming: Naming, node: Node) -> Iterator[str]:
    action, use = usual_action(node)
    if not (target := naming.of_element(node, use)) or not (action or node.role in ("img", "heading")):
        return
    if is_tick(node):
        yield f"{target} is {'checked' if 'checked' in node.flags else 'unchecked'}"
    elif is_field(node) and node.value is not None and len(node.value) <= _LONGEST_TEXT:
        yield f"{target} has the value {quote(node.value)}" if node.value else f"{target} is empty"
    yield from [f"{target} has loaded"] if node.tag == "img" and "broken" not in node.flags else ()
    yield from (f"{target} is {state}" for state in ("disabled", "selected", "expanded") if state in node.flags)
    yield f"{target} is shown"
    yield from [f"{target} is enabled"] if node.role == "button" and "disabled" not in node.flags else ()


def _count(naming: Naming, collection: Collection) -> Iterator[str]:
    if (place := naming.exact_place(collection.container)) and not collection.virtual:
        yield f"{place} has {len(collection.records)} row{'s' * (len(collection.records) != 1)}"


def _of_a_record(naming: Naming, node: Node) -> Iterator[str]:
    held = naming.page.snapshot.record_around(node)
    if not held or held[0].aside or not (row := naming.exact_place(held[1].node)):
        return
    column, cell = next(((name, one) for name, one in held[1].cells.items() if one.contains(node)), ("", None))
    if cell and _fits(cell.text) and not has_words(row, cell.text):
        yield f"the {quote(column)} of {row} is {quote(cell.text)}"
    elif _fits(node.text) and not has_words(row, node.text) and "control" not in node.flags:
        yield f"{row} shows {quote(node.text)}"
    yield f"{row} is shown"
    yield from _count(naming, held[0])


def checks_on(naming: Naming, node: Node) -> list[str]:
    """Each says what the page shows now, the most particular first."""
    page = naming.page
    messages = [one for one in around(node) if "message" in one.flags][-1:]
    values = [one for one in plain_values(page.snapshot) if one.node.contains(node) and _fits(one.text)]
    text = node.lines[0] if node.lines and (node.own_text or len(node.lines) == 1) else ""
    sentences = [
        *(f"{message_words(one)} shows {quote(text)}" for one in messages if _fits(text)),
        *(f"the value of {quote(one.label.rstrip(' :'))} is {quote(one.text)}" for one in values),
        *_of_a_control(naming, control_around(node)),
        *_of_a_record(naming, node),
        *([f"{quote(text)} is shown"] if _fits(text) else []),
    ]
    return list(_exact(page, sentences))


def _address(before: Snapshot, after: Snapshot) -> Iterator[str]:
    """A part with a digit may be another in the next run."""
    old, new = (re.sub(r"\?[^#]*", "", one.url) for one in (before, after))
    steady = re.split(r"[^/]*(?:\d|\{\{)", new)[0]
    if old != new and steady == new:
        yield f"the URL is {quote(new)}"
    elif old != new and len(steady) > 1 and not old.startswith(steady):
        yield f"the URL starts with {quote(steady)}"


def _records(naming: Naming, before: Snapshot) -> Iterator[str]:
    def keys(collection: Collection) -> list[str]:
        texts = ([one.text for one in row.node.subtree() if one.own_text and one.shown] for row in collection.records)
        return [key for own in texts for key in islice((one for one in own if re.search(r"[^\W\d]{2}", one)), 1)]

    after = naming.page.snapshot
    for old in (one for one in before.collections if not one.aside):
        gone = [key for key in keys(old) if _fits(key) and not has_words(after.root.text, key)]
        yield from (f"{quote(key)} is not listed" for key in gone[:1] if before.url == after.url)
    for collection in (one for one in after.collections if not one.aside):
        came = [key for key in keys(collection) if _fits(key) and not has_words(before.root.text, key)]
        yield from (f"{quote(key)} is listed" for key in came[:1])
        same = [one for one in before.collections if one.look == collection.look]
        if same and len(same[0].records) != len(collection.records):
            yield from _count(naming, collection)


def checks_for_change(before: Snapshot, page: Page) -> list[str]:
    """Each holds now and did not hold before, so that a flow with one fails if its action does nothing."""
    naming, after = Naming(page), page.snapshot

    def is_new(text: str) -> bool:
        return _fits(text) and not has_words(before.root.text, text)

    def some(sentences: Iterable[str]) -> Iterator[str]:
        return islice(sentences, _MOST_OF_A_KIND)

    old_values = {(one.label, one.text) for one in before.values}
    messages = [one for one in innermost(after.flagged("message")) if one.lines and is_new(one.lines[0])]
    # A number is often an id or a time.
    lines = sorted(filter(is_new, page.front.lines[:300]), key=lambda line: bool(re.search(r"\d", line)))
    had_a_dialog, has_a_dialog = (bool(one.flagged("dialog")) for one in (before, after))
    sentences = [
        *some(f"{message_words(one)} shows {quote(one.lines[0])}" for one in messages),
        *some(f"{quote(text)} is shown" for text in after.gone if _fits(text)),
        *([f"the dialog is {'shown' if has_a_dialog else 'gone'}"] if had_a_dialog != has_a_dialog else []),
        *some(f"{quote(one.text)} is shown" for one in after.with_role("heading") if is_new(one.text)),
        *_address(before, after),
        *islice(_records(naming, before), 3),
        *some(
            f"the value of {quote(one.label.rstrip(' :'))} is {quote(one.text)}"
            for one in plain_values(after)
            if (one.label, one.text) not in old_values and _fits(one.text)
        ),
        *some(f"{quote(line)} is shown" for line in lines if not any(line in one.text for one in messages)),
    ]
    return list(islice(_exact(page, sentences), _MOST_OFFERS))


def completions(naming: Naming, begun: str) -> list[str]:
    """Whole steps that go on from what has been typed, about the elements whose labels it comes nearest."""
    phrase, typed = read(begun), fold(begun)
    verb = phrase.words[0] if phrase else ""
    value = next(iter(phrase.quotations), None) if verb in ("type", "select", "upload") else None
    words = [one.text.strip('"') for one in phrase.tokens if one.word not in _GRAMMAR and one.text != value]
    wanted = fold(" ".join(words))

    def likeness(labels: Iterable[str]) -> float:
        scores = (fuzz.partial_ratio(wanted, fold(one)) + fuzz.ratio(wanted, fold(one)) / 10 for one in labels)
        return max(scores, default=0) if wanted else 100

    def with_row(node: Node) -> list[str]:
        held = naming.page.snapshot.record_around(node)
        rows = held[1].node.lines[:2] if held and not held[0].aside else []
        return [f"{label}{more}" for label in labels_of(node)[:2] for more in ("", *(f" {one}" for one in rows))]

    checks = verb in ("verify", "wait")
    nodes = [one for one in naming.page.nodes if one.own_text] if checks else []
    kind = {"type": "fill", "fill": "fill", "select": "select", "check": "check", "uncheck": "check", "click": "click"}
    nodes += [one for one in worth_naming(naming) if usual_action(one)[0] == kind.get(verb, usual_action(one)[0])]
    scores = {node: likeness(with_row(node)) for node in nodes}
    found = [one for one in _OPENINGS if typed and fold(one).startswith(typed)]
    for node in sorted((one for one in scores if scores[one] >= _LEAST_LIKENESS), key=lambda one: -scores[one])[:12]:
        own = checks_on(naming, node)[:2] if checks else actions_on(naming, node)
        own = (
            [one for one in own if one.startswith(verb)][:3]
            if any(one.startswith(verb) for one in own) and verb
            else own[:1]
        )
        found += [one.replace(f'"{BLANK}"', quote(value)) if value is not None else one for one in own]
        if len(set(found)) >= _MOST_OFFERS:
            break
    return [one for one in dict.fromkeys(found) if one != begun][:_MOST_OFFERS]
