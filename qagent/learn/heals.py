"""Heals as proposals: one for each change to the page, however many flows it broke."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from qagent.config.edit.flows import Edit, apply_edits, by_hand, written_flow
from qagent.config.load import load_config
from qagent.config.model import Config
from qagent.config.read.sentences import reaches_beyond_page
from qagent.core.errors import QAgentError
from qagent.core.flow import Flow
from qagent.core.moves import Element
from qagent.core.script import Script
from qagent.language.words import bare
from qagent.learn.proposals import Diff, Proposal
from qagent.run.healer import ELEMENT_KEYS, written
from qagent.script.hashing import digest, flow_hash, stringify
from qagent.script.store import Store, script_digest


class Spot(Struct, frozen=True):
    """One element of one script, before or after."""

    flow: str
    step: int
    move: int
    key: str
    element: Element


class HealedElement(Struct, frozen=True):
    label: str
    locator: str
    spots: list[Spot]


def _label(element: Element) -> str:
    return element.prints[-1].label if element.prints and not element.prints[-1].family else ""


def _differences(old: Script, new: Script) -> Iterator[tuple[Spot, Spot]]:
    for step, (old_step, new_step) in enumerate(zip(old.steps, new.steps, strict=True)):
        for move, pair in enumerate(zip(old_step.moves, new_step.moves, strict=True)):
            for key in ELEMENT_KEYS:
                before, after = (getattr(one, key, None) for one in pair)
                if before and after and before != after:
                    yield Spot(old.flow, step, move, key, before), Spot(old.flow, step, move, key, after)


def _change(old: HealedElement, new: HealedElement) -> tuple[str, str]:
    return (old.label, new.label) if bare(old.label) != bare(new.label) else (old.locator, new.locator)


def _proposal(old: HealedElement, new: HealedElement) -> Proposal:
    change, flows = _change(old, new), list(dict.fromkeys(spot.flow for spot in old.spots))
    return Proposal(
        id=digest(stringify([*change, flows]))[:8],
        type="update-script",
        flow=flows[0],
        reason=f"{change[0]} is now {change[1]}, in: {', '.join(flows)}",
        result="passed",
        diff=Diff(*msgspec.to_builtins([old, new])),
    )


def _by_change(config: Config, pairs: Iterable[tuple[HealedElement, HealedElement]]) -> list[Proposal]:
    groups: dict[tuple[str, str], list[tuple[HealedElement, HealedElement]]] = defaultdict(list)
    for old, new in pairs:
        groups[_change(old, new)].append((old, new))
    places = {flow.name: place for place, flow in enumerate(config.flows)}

    def together(sides: Sequence[HealedElement]) -> HealedElement:
        spots = sorted((spot for side in sides for spot in side.spots), key=lambda spot: places.get(spot.flow, 0))
        return replace(sides[0], spots=spots)

    return [_proposal(*map(together, zip(*group, strict=True))) for group in groups.values()]


def _sides(proposal: Proposal) -> tuple[HealedElement, HealedElement]:
    try:
        old, new = (msgspec.convert(side, HealedElement) for side in (proposal.diff.before, proposal.diff.after))
    except ValueError as error:
        raise QAgentError(f"its diff is not a heal ({error}).") from None
    if not old.spots or len(old.spots) != len(new.spots):
        raise QAgentError("its diff is not a heal (its two sides do not match).")
    return old, new


def heal_proposals(config: Config, healed: Mapping[str, Script]) -> list[Proposal]:
    def sides(before: Spot, after: Spot) -> tuple[HealedElement, HealedElement]:
        bare_spot = replace(before, element=Element(before.element.locator))
        old = HealedElement(_label(before.element), written(before.element), [bare_spot])
        return old, HealedElement(_label(after.element), written(after.element), [after])

    store = Store(config)
    olds = {flow.name: store.standing(flow).script for flow in config.flows if flow.name in healed}
    changes = (pair for name, old in olds.items() if old for pair in _differences(old, healed[name]))
    return _by_change(config, starmap(sides, changes))


def joined_heals(proposals: Sequence[Proposal], config: Config) -> list[Proposal]:
    """The proposals that one machine would have made, from those of several."""
    return _by_change(config, map(_sides, proposals))


def _relabelled(config: Config, flow: Flow, steps: set[int], old: str, new: str) -> Edit | None:
    """Only in what an action is aimed at. An expectation stays as it was written."""
    if (
        flow.declared_as
        or not bare(old)
        or bare(old) == bare(new)
        or any(isinstance(step, dict) and "use" in step for step in flow.written)
    ):
        return None
    before = written_flow(config, flow.name)
    pattern = re.compile(rf"(?<!\w){re.escape(old.strip(' :*'))}(?!\w)", re.IGNORECASE)

    def reworded(step: Any) -> Any:
        if not isinstance(step, dict) or str(step.get("action")).lower() in ("verify", "wait", "navigate"):
            return step
        keys = [key for key in ("target", "field", "to") if isinstance(step.get(key), str)]
        changed = step | {key: pattern.sub(lambda _: new.strip(" :*"), step[key], count=1) for key in keys}
        # The label is the page's, and "evaluate" with a file's name as its target would run that file.
        return step if reaches_beyond_page(changed) else changed

    after = before | {"steps": [reworded(step) if at in steps else step for at, step in enumerate(before["steps"])]}
    return Edit(before, after) if after != before else None


def _with_element(script: Script, before: Spot, after: Spot) -> Script:
    try:
        step = script.steps[before.step]
        move = step.moves[before.move]
    except IndexError:
        move = None
    held = getattr(move, before.key, None) if before.key in ELEMENT_KEYS else None
    if not move or not isinstance(held, Element) or held.locator != before.element.locator:
        raise QAgentError(f'the script of "{before.flow}" has changed since the heal. Run with --heal again.')
    moves = (*step.moves[: before.move], replace(move, **{before.key: after.element}), *step.moves[before.move + 1 :])
    return replace(
        script, steps=(*script.steps[: before.step], replace(step, moves=moves), *script.steps[before.step + 1 :])
    )


def apply_heal(config: Config, proposal: Proposal) -> tuple[list[str], list[str]]:
    """Write the new locators, and the new label into the steps. Scripts that were current stay current.

    Returns the names of the flows, and what is left to change in files that QAgent does not rewrite.
    """
    old, new = _sides(proposal)
    pairs = list(zip(old.spots, new.spots, strict=True))
    store = Store(config)
    names = list(dict.fromkeys(spot.flow for spot in old.spots))
    standings = {flow.name: store.standing(flow) for flow in config.flows}
    scripts = {name: one.script for name, one in standings.items() if one.script and not one.edited}
    if lacking := [name for name in names if name not in scripts]:
        raise QAgentError(f'"{lacking[0]}" no longer has a script of QAgent\'s own.')
    touched = {name: store.touched(store.chains.by_name[name], script) for name, script in scripts.items()}
    for before, after in pairs:
        scripts[before.flow] = _with_element(scripts[before.flow], before, after)
    current = {name for name, one in standings.items() if one.state == "current"}
    edits = [
        _relabelled(
            config,
            store.chains.by_name[name],
            {spot.step for spot in old.spots if spot.flow == name},
            old.label,
            new.label,
        )
        for name in names
        # A copy for the matrix has the same written steps, and may still need the old label.
        if name in current and all(flow.name in names for flow in config.flows if flow.declared_as == name)
    ]
    advice = [(edit, by_hand(config, edit)) for edit in edits if edit]
    if writable := [edit for edit, left in advice if not left]:
        apply_edits(config, writable)
    was, store = store.chains.by_name, Store(load_config(config.path))
    for root in {name: store.chains.lineage(store.chains.by_name[name])[0] for name in names}.values():
        family = [flow for flow in store.chains.family(root) if flow.name in scripts]
        for flow in (flow for flow in family if flow.name in current):
            script = scripts[flow.name]
            versions = zip(script.steps, was[flow.name].steps, flow.steps, strict=True)
            steps = tuple(step if then == now else replace(step, intent=now.intent) for step, then, now in versions)
            scripts[flow.name] = replace(
                script, steps=steps, hash=flow_hash(flow), inputs_digest=store.inputs_digest(flow)
            )
        store.save(root, scripts)
        for flow in family:
            if recording := touched[flow.name]:
                store.save_touched(flow, replace(recording, script=script_digest(scripts[flow.name])))
    return names, [left for _, left in advice if left]
