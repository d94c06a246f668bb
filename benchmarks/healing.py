"""Changes saved real pages in seeded ways, and counts the right heals, the wrong heals and the declines.

python benchmarks/healing.py [--seed N] [--changes N] [--save DIR | --replay DIR]
"""

import argparse
import asyncio
import gzip
import json
import pickle
import random
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from healing_changes import OPPOSITE, SAME, SCRIPT, UNRELATED

from qagent.browser.connect.launch import Launcher
from qagent.browser.observe import observe
from qagent.browser.session import Session
from qagent.browser.site import Site
from qagent.config.load import load_config
from qagent.core.fingerprint import Fingerprint
from qagent.core.moves import Pick
from qagent.core.snapshot import Node, Snapshot
from qagent.heal.fingerprints import take
from qagent.heal.search import NoHeal, find_again
from qagent.resolve.page import Page, is_field, is_tick

PAGES = {path.name.split(".")[0]: path for path in sorted((Path(__file__).parent / "pages").glob("*.html.gz"))}
# In the order in which two are combined: a swapped tag would hide a control from the changes before it.
SINGLE = ("relabel", "reorder", "move", "wrap", "swap tag", "rename")
KINDS = (*SINGLE, "combined", "remove")
LEAST_RIGHT, MOST_WRONG = 0.95, 0.002


class Case(NamedTuple):
    kind: str
    description: str
    prints: tuple[Fingerprint, ...]
    after: Snapshot
    # The refs that are right: the target, and the links that lead to its address.
    truth: frozenset[int]
    remains: bool
    # Kept so that a replay takes the fingerprint afresh, with the code of the day.
    before: Snapshot
    ref: int


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = PAGES.get(self.path.strip("/"))
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(gzip.decompress(path.read_bytes()) if path else b"<p>Healing benchmark")

    def log_message(self, *_):
        pass


def label_of(node: Node) -> str:
    return (node.name or node.attributes.get("placeholder", "")).lower().strip(" :*")


def draw(kind: str, node: Node, rng: random.Random) -> dict | None:
    """A change of this kind, or none if there are no words to make it with."""
    old, steps, other = label_of(node), [kind], None
    if kind == "combined":
        steps = sorted(rng.sample(SINGLE, 2), key=SINGLE.index)
    elif kind == "remove":
        steps = [rng.choice(["remove", "remove row", "replace", "opposite"])]
        if steps == ["opposite"]:
            if old not in OPPOSITE:
                return None
            steps, other = ["replace"], rng.choice(OPPOSITE[old])
        else:
            other = rng.choice(UNRELATED["tick" if is_tick(node) else "field" if is_field(node) else "other"])
    # A link to a record is named by its data, and has no label of the designer's to change.
    if {"relabel", "replace"} & set(steps) and old not in SAME and (kind != "remove" or old not in OPPOSITE):
        return None
    labels = {"old": old, "same": rng.choice(SAME.get(old, [""])), "other": other}
    return {"steps": steps, "labels": labels, "seed": rng.getrandbits(32)}


async def change_page(session: Session, name: str, each: int, rng: random.Random) -> list[Case]:
    await session.goto(f"/{name}")
    await session.page.evaluate(SCRIPT)
    first = await observe(session, since=0)
    before, page = first.snapshot, Page(first.snapshot)
    indexes = {place: index for index, place in enumerate(await session.page.evaluate("bench.places()"))}
    targets = [node for node in before.flagged("control") if not node.flags & {"covered", "disabled"}]
    targets = [node for node in targets if node.tag != "option"]
    cases: list[Case] = []
    for kind in KINDS:
        wanted = len(cases) + each
        for _ in range(each * 60):
            if len(cases) == wanted:
                break
            node = rng.choice(targets)
            if not (change := draw(kind, node, rng)):
                continue
            change["index"] = indexes[first.places[node.ref]]
            if not (done := await session.page.evaluate("change => bench.change(change)", change)):
                continue
            seen = await observe(session, since=0)
            after, place = seen.snapshot, await session.page.evaluate("bench.place()")
            truth = {one.ref for one in after.nodes if one.role == "link" and node.does_the_same_as(one)}
            if place is not None:
                # A change that puts the target out of a user's reach is a bug, and no redesign.
                if place < 0 or after.nodes[seen.places.index(place)].flags & {"hidden", "covered"}:
                    continue
                truth.add(seen.places.index(place))
            description = f"{name}: {node.describe()}: {done}"
            prints = take(page, Pick.of(node.ref))
            cases.append(Case(kind, description, prints, after, frozenset(truth), place is not None, before, node.ref))
        else:
            if len(cases) < wanted:
                raise SystemExit(f"{name} has too few controls for the change: {kind}")
    return cases


async def generate(seed: int, changes: int) -> list[Case]:
    each = -(-changes // (len(PAGES) * len(KINDS)))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        path = Path(folder) / "qagent.json"
        path.write_text(json.dumps({"app": {"url": f"http://127.0.0.1:{server.server_port}"}, "flows": []}))
        config, cases = load_config(path), []
        try:
            async with Launcher(config) as launcher:
                session = Session(Site(config), await launcher.take(), discovering=True)
                await session.switch_to("")
                for name in PAGES:
                    cases += await change_page(session, name, each, random.Random(f"{seed} {name}"))
        finally:
            server.shutdown()
    return cases


def score(cases: list[Case], *, list_misses: bool) -> bool:
    tallies: dict[str, Counter] = defaultdict(Counter)
    for number, case in enumerate(cases):
        try:
            found = find_again(Page(case.after), case.prints)
        except NoHeal as declined:
            outcome, why = "declined", str(declined)
        else:
            ref = found.pick.hops[-1].refs[0]
            outcome = "right" if ref in case.truth else "wrong"
            why = f"{case.after.nodes[ref].describe()}, {found.why}"
        if list_misses and (outcome == "wrong" or (outcome == "declined" and case.remains)):
            print(f"{outcome} #{number} {case.description} -> {why}")
        for kind in (case.kind, "all"):
            tallies[kind].update({"changes": 1, outcome: 1, "remains": int(case.remains)})
            tallies[kind]["found"] += case.remains and outcome == "right"
    columns = ("changes", "right", "wrong", "declined")
    print(f"{'':10}{''.join(f'{column:>10}' for column in columns)}{'right/remain':>14}{'wrong/all':>11}")
    for kind in (*KINDS, "all"):
        tally = tallies[kind]
        right = f"{tally['found'] / tally['remains']:.1%}" if tally["remains"] else "-"
        counts = "".join(f"{tally[column]:>10}" for column in columns)
        print(f"{kind:10}{counts}{right:>14}{tally['wrong'] / tally['changes']:>11.2%}")
    print(f"Goals: right on {LEAST_RIGHT:.0%} where the target remains, wrong on at most {MOST_WRONG:.1%} of all.")
    total = tallies["all"]
    return total["found"] >= LEAST_RIGHT * total["remains"] and total["wrong"] <= MOST_WRONG * total["changes"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--changes", type=int, default=1000, help="at least this many")
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--save", type=Path, metavar="DIR", help="keep the cases for --replay")
    group.add_argument("--replay", type=Path, metavar="DIR", help="score saved cases again, and list the misses")
    arguments = parser.parse_args()
    # A snapshot is pickled by recursion, through its parents and children.
    sys.setrecursionlimit(20_000)
    if arguments.replay:
        cases = [Case(*row) for row in pickle.loads((arguments.replay / "cases.pickle").read_bytes())]
        pages = {before: Page(before) for before in {case.before for case in cases}}
        cases = [case._replace(prints=take(pages[case.before], Pick.of(case.ref))) for case in cases]
    else:
        cases = asyncio.run(generate(arguments.seed, arguments.changes))
    if arguments.save:
        arguments.save.mkdir(parents=True, exist_ok=True)
        (arguments.save / "cases.pickle").write_bytes(pickle.dumps([tuple(case) for case in cases]))
    return 0 if score(cases, list_misses=bool(arguments.replay)) else 1


if __name__ == "__main__":
    sys.exit(main())
