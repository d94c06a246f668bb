"""Turns a mission's calls into moves, and refuses those that the guard would not let a persona make."""

from dataclasses import dataclass, field

from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.core.resolver import Ask
from qagent.core.template import literal, placeholders
from qagent.explore.episode import Episode, named, visit
from qagent.explore.missions.prompt import Conclude, Expect, KeepNote, MakeRemark, PlanScenarios, SearchMemory
from qagent.explore.site_map import link_of
from qagent.language.say import quote, say
from qagent.models.tools import Arguments
from qagent.resolve.exact.naming import Naming, use_of
from qagent.resolve.model.conditions import checks_of
from qagent.resolve.model.hard_rules import hold_to
from qagent.resolve.model.proposals import Proposals
from qagent.resolve.model.tools import NO_REF, Act, Refused
from qagent.resolve.page import around
from qagent.resolve.scoring import Use


@dataclass
class Decision:
    # Of the page as it stands, and so checked before the acts.
    expectations: list[tuple[Expect, list[m.Check]]] = field(default_factory=list)
    acts: list[tuple[Step, m.Action]] = field(default_factory=list)
    scenarios: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    outcome: str | None = None


def _words_for(call: Act, move: m.Action, proposals: Proposals) -> Step:
    naming = Naming(proposals.page)

    def name(ref: int, use: Use) -> str:
        node = proposals.node(ref)
        return naming.of_element(node, use) or named(node)

    target = None if call.ref == NO_REF else name(call.ref, use_of(move))
    match move:
        case m.Navigate(url=url):
            return visit(url).words
        case m.Fill() | m.Select():
            return Step(call.do, field=target, value=call.value)
        case m.Press(key=key):
            return Step("press", field=target, key=key)
        case m.Drag():
            return Step("drag", target=target, to=name(call.onto, "drop"))
        case m.Scroll(text=text):
            return Step(f'scroll to "{text}"' if text else "scroll to the bottom")
        case m.History() | m.Settle():
            return Step(f"go {call.do}" if call.do in ("back", "forward") else call.do)
    return Step(call.do, target=target)


def _action(episode: Episode, call: Act) -> tuple[Step, m.Action]:
    guard, snapshot = episode.setup.guard, episode.page.snapshot
    if call.do in ("upload", "remember", "exact"):
        raise Refused(f"A mission cannot {'use ' * (call.do == 'exact')}{call.do}.")
    proposals = Proposals(episode.page, Ask(Step("explore"), "act", snapshot, before=(literal(call.value),)))
    move = proposals.action(call)
    node = None if call.ref == NO_REF else proposals.node(call.ref)
    links = (link_of(one, episode.url) for one in around(node)) if node and isinstance(move, m.Click) else ()
    link = move.url if isinstance(move, m.Navigate) else next(filter(None, links), None)
    if link is not None and not guard.covers(link):
        raise Refused(f"That leads out of the mission's scope, which is {', '.join(guard.scope)}")
    if not guard.permits(move, snapshot):
        raise Refused("That looks like it would log out, delete or pay.")
    if node and node.attributes.get("type") == "password":
        raise Refused("Passwords are left alone.")
    only_reads = link or isinstance(move, m.Hover | m.History | m.Settle | m.Scroll | m.Navigate)
    if not (guard.may_write or only_reads or (node and isinstance(move, m.Click) and guard.may_press(node))):
        raise Refused("This app may only be read: follow links, and open tabs.")
    return _words_for(call, move, proposals), move


def _checks(episode: Episode, call: Expect) -> list[m.Check]:
    """Held to the sentence, so that the report says what was checked."""
    if any(found.written != "{{unique}}" for found in placeholders([call.sentence])):
        raise Refused("The only placeholder is {{unique}}.")
    proposals = Proposals(episode.page, Ask(Step("verify", expect=call.sentence), "check", episode.page.snapshot))
    checks = [check for condition in call.all for check in checks_of(proposals, condition)]
    hold_to(call.sentence, checks, [say(check, Naming(episode.page)) for check in checks])
    return [*checks]


async def decide(episode: Episode, calls: list[Arguments]) -> Decision:
    """Raises `Refused`, before anything is done."""
    decision = Decision()
    for call in calls:
        if isinstance(call, Act):
            decision.acts.append(_action(episode, call))
        elif isinstance(call, Expect):
            if decision.acts:
                raise Refused("Expect in your next reply, on the page that the actions lead to.")
            try:
                decision.expectations.append((call, _checks(episode, call)))
            except Refused as refusal:
                raise Refused(f"Of the expectation {quote(call.sentence)}: {refusal}") from None
        elif isinstance(call, PlanScenarios):
            decision.scenarios += filter(str.strip, call.scenarios)
        elif isinstance(call, KeepNote):
            decision.notes.append(call.text)
        elif isinstance(call, SearchMemory):
            decision.queries.append(call.query)
        elif isinstance(call, MakeRemark):
            decision.remarks.append(call.text)
        elif isinstance(call, Conclude):
            decision.outcome = call.outcome
    return decision
