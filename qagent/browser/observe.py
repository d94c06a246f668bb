"""Takes a snapshot of the page, through its frames."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from playwright.async_api import Error, Frame

from qagent.browser.connect.reuse import origin_of
from qagent.browser.errors import is_navigating
from qagent.browser.evidence import note_session_cookies
from qagent.browser.session import Session
from qagent.core.errors import StepError
from qagent.core.redaction import DISTINCTIVE_LENGTH
from qagent.core.snapshot import Box, Collection, LabelledValue, Node, Record, Region, Snapshot
from qagent.core.template import literal, placeholders

# As one string, since Playwright's own serialisation of a large object is many times slower.
_TAKE = """async (options) => {
  if (options.inFrame) await window.__qagent?.rest({ degree: 'settled', ms: 5000 });
  return JSON.stringify(window.__qagent?.snapshot(options) ?? { nodes: [] });
}"""
_PLACE = "element => window.__qagent.placesOf([element])[0]"


@dataclass
class Observation:
    snapshot: Snapshot
    # For each node, its place in the snapshot that its own frame keeps.
    places: list[int]
    # The page went on changing on a timer after its requests had ended.
    timers_mattered: bool
    # The document's HTTP status.
    status: int


def _masker(session: Session, step_texts: Iterable[str]) -> Callable[[str], str]:
    """Turn page text into a template, so that nothing built from it holds a secret or a value of this run alone."""
    names = {session.values["unique"]: "{{unique}}"}
    names |= {
        session.fill(found.written): found.written for found in placeholders(step_texts) if found.kind != "secret"
    }
    names.pop("", None)
    spelled = [
        re.escape(value) if len(value) >= DISTINCTIVE_LENGTH else rf"(?<!\w){re.escape(value)}(?!\w)" for value in names
    ]
    redactor = session.site.redactor

    def any_of(choices: Iterable[str]) -> re.Pattern[str]:
        return re.compile(f"({'|'.join(sorted(choices, key=len, reverse=True))})")

    usual = any_of(spelled)

    @cache
    def mask(text: str) -> str:
        # A value may be part of a secret, as a name is of a password, and must not cut that in two.
        secrets = redactor.found_in(text)
        pieces = (any_of([*spelled, *map(re.escape, secrets)]) if secrets else usual).split(text)
        return "".join(
            names[piece] if index % 2 and piece in names else literal(redactor.distinctive(piece) if secrets else piece)
            for index, piece in enumerate(pieces)
        )

    return mask


async def _read(frame: Frame, options: dict[str, Any], taken: Mapping[Frame, dict[str, Any]]) -> dict[str, Any]:
    """`taken` has the snapshots that frames took of themselves."""
    data = taken.get(frame) or json.loads(await frame.evaluate(_TAKE, options | {"inFrame": bool(frame.parent_frame)}))
    if "tooLarge" in data:
        raise StepError(f"the page has {data['tooLarge']:,} rendered elements, and QAgent reads at most 100,000")
    data["frames"] = {}
    for child in frame.child_frames:
        if child.url and not child.is_detached():
            place = await (await child.frame_element()).evaluate(_PLACE)
            if place >= 0 and "hidden" not in data["nodes"][place]["flags"]:
                data["frames"][place] = await _read(child, options, taken)
    return data


def _collection(raw: dict[str, Any], nodes: dict[int, Node], mask: Callable[[str], str]) -> Collection:
    return Collection(
        raw["kind"],
        nodes[raw["container"]],
        [Record(nodes[at], {mask(name): nodes[cell] for name, cell in cells}) for at, cells in raw["records"]],
        tuple(map(mask, raw["columns"])),
        tuple(nodes[at] for at in raw["fillers"]),
        mask(raw["title"]),
        raw["look"],
        raw["aside"],
        raw["virtual"],
    )


def _assemble(page: dict[str, Any], mask: Callable[[str], str], origin: str) -> Observation:
    nodes: list[Node] = []
    places: list[int] = []
    snapshot = Snapshot(mask(page.get("url", "").removeprefix(origin)), mask(page.get("title", "")), nodes)

    def add_frame(frame: dict[str, Any], holder: Node | None) -> Node:
        by_place: dict[int, Node] = {}

        def add(place: int, parent: Node | None) -> Node:
            raw = frame["nodes"][place]
            node = by_place[place] = Node(
                ref=len(nodes),
                tag=raw["tag"],
                role=raw["role"] and literal(raw["role"]),
                name=mask(raw["name"]),
                value=raw.get("value") and mask(raw["value"]),
                # An editor that fills a frame has the label that stands beside the frame.
                label=holder.label if holder and not place else mask(raw.get("label", "")),
                attributes={name: mask(value.removeprefix(origin)) for name, value in raw["attributes"].items()},
                flags=frozenset(raw["flags"]),
                box=Box(*raw["box"]),
                options=tuple(map(mask, raw.get("options", ()))),
                parent=parent,
            )
            nodes.append(node)
            places.append(place)
            node.content = [mask(item) if isinstance(item, str) else add(item, node) for item in raw["content"]]
            if (inner := frame["frames"].get(place)) and inner["nodes"]:
                node.content = [add_frame(inner, node)]
            return node

        root = add(0, holder)
        frame["assembled"] = by_place
        snapshot.collections += (_collection(raw, by_place, mask) for raw in frame["collections"])
        snapshot.regions += (
            Region(mask(title), tuple(by_place[at] for at in parts)) for title, parts in frame["regions"]
        )
        snapshot.values += (LabelledValue(mask(label), mask(text), by_place[at]) for label, text, at in frame["values"])
        return root

    if page["nodes"]:
        add_frame(page, None)
    else:
        nodes.append(Node(0, "body"))
    snapshot.gone = {mask(text): tone for tone, text in page.get("gone", ())}
    return Observation(snapshot, places or [-1], page.get("timersMattered", False), page.get("status", 0))


def _options(session: Session, since: int | None) -> dict[str, Any]:
    return {"testId": session.site.config.browser.test_id_attribute or "data-testid", "since": since}


async def observe_as_it_was(session: Session, frame: Frame, data: dict[str, Any]) -> tuple[Snapshot, dict[int, Node]]:
    """From the snapshot that a frame took of itself. Also gives that frame's nodes by their places in it."""
    try:
        page = await _read(frame.page.main_frame, _options(session, None), {frame: data})
    except (Error, LookupError):
        # What the person did has led to another page since.
        page = data | {"frames": {}}
        data = page
    observation = _assemble(page, _masker(session, ()), origin_of(session.site.url))
    return observation.snapshot, data["assembled"]


async def node_at(session: Session, observation: Observation, x: float, y: float) -> Node:
    """What is drawn at a point of the window, among the nodes of the latest observation."""
    frame, holder = session.page.main_frame, observation.snapshot.root
    while True:
        found = await frame.evaluate("at => window.__qagent?.placeAt(at)", [x, y]) or {"place": 0}
        own = (one for one in holder.subtree() if _frame_root(one) is holder)
        node = next((one for one in own if observation.places[one.ref] == found["place"]), holder)
        inner = [
            child
            for child in frame.child_frames
            if node.role == "iframe"
            and node.children
            and await (await child.frame_element()).evaluate(_PLACE) == found["place"]
        ]
        if not inner:
            return node
        frame, holder, (x, y) = inner[0], node.children[0], found["inner"]


def _frame_root(node: Node) -> Node:
    return next(one for one in (node, *node.ancestors()) if not one.parent or one.parent.role == "iframe")


async def observe(session: Session, *, since: int, step_texts: Iterable[str] = ()) -> Observation:
    """`since` counts the actions so far: a node is flagged `new` if it came after the last of them."""
    options = _options(session, since)
    for _ in range(10):
        current = session.page
        try:
            page = await _read(current.main_frame, options, {})
        except Error as error:
            if not is_navigating(error) and not await session.has_left(current, error):
                raise
            await session.settled()
        else:
            await note_session_cookies(session)
            return _assemble(page, _masker(session, step_texts), origin_of(session.site.url))
    raise StepError("the page kept navigating, and could not be read")
