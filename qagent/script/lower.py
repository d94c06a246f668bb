"""The one meaning of each action and check, as calls that replay executes and a spec prints. Texts are templates."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, assert_never

from msgspec import to_builtins

from qagent.core import moves as m
from qagent.core.checks import KnownPage
from qagent.core.script import ScriptStep
from qagent.core.shorthands import spelled_out


@dataclass(frozen=True)
class Words:
    """A pattern that matches this text as whole words."""

    text: str


@dataclass(frozen=True)
class Seen:
    """A selector that the page model answers."""

    query: dict[str, Any]


@dataclass(frozen=True)
class Query:
    method: str
    args: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Chain:
    """Queries that lead from the page to a Playwright locator."""

    queries: tuple[Query, ...]


@dataclass(frozen=True)
class Call:
    """An action. The receiver `flow` is `Session` in replay, and `Flow` in the specs' support file."""

    receiver: Chain | Literal["page", "keyboard", "flow"]
    query: Query
    opens_page: bool = False
    # It waits for something other than the page, which has a time limit of its own.
    self_timed: bool = False


@dataclass(frozen=True)
class Assertion:
    """A check: a matcher of `runtime/page/checks/checks.js`, on a locator or on the whole page."""

    subject: Chain | None
    matcher: str
    args: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)


_GETTERS = {
    "label": "get_by_label",
    "text": "get_by_text",
    "placeholder": "get_by_placeholder",
    "alt": "get_by_alt_text",
    "title": "get_by_title",
}


def _by_text(method: str, text: str, loose: bool) -> Query:
    return Query(method, (Words(text),)) if loose else Query(method, (text,), {"exact": True})


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value is not False}


def _seen(part: m.Part, panes: bool) -> Seen | None:
    """`panes` asks for every part of a record or a region that is drawn in several."""
    asked: dict[str, dict[str, Any]] = {
        "collection": {"collection": part.value, "title": part.name, "column": part.column, "look": part.look},
        "record": {"record": part.value, "column": part.column, "nth": part.nth, "look": part.look, "panes": panes},
        "cell": {"cell": part.value},
        "region": {"region": part.value, "panes": panes},
        "caption": {"label": part.value, "kind": part.name},
        "near": {"near": part.value, "kind": part.name},
    }
    return Seen(_given(asked[part.by] | {"loose": part.loose})) if part.by in asked else None


def _queries(part: m.Part, *, panes: bool) -> list[Query]:
    if seen := _seen(part, panes):
        queries = [Query("locator", (seen,))]
    elif part.by == "role":
        name: dict[str, Any] = {}
        if part.name is not None:
            name = {"name": Words(part.name)} if part.loose else {"name": part.name, "exact": True}
        queries = [Query("get_by_role", (part.value,), name)]
    elif part.by in _GETTERS:
        queries = [_by_text(_GETTERS[part.by], part.value, part.loose)]
    else:
        queries = [Query("get_by_test_id" if part.by == "testid" else "locator", (part.value,))]
    if part.showing is not None:
        shown = _by_text("get_by_text", part.showing, part.showing_loose)
        queries.append(Query("filter", options={"has": Chain((shown,))}))
    if part.visible:
        queries.append(Query("filter", options={"visible": True}))
    if part.nth is not None and part.by != "record":
        queries.append({0: Query("first"), -1: Query("last")}.get(part.nth, Query("nth", (part.nth,))))
    if part.frame:
        queries.append(Query("content_frame"))
    return queries


def lower_locator(locator: m.Locator, *, whole: bool = False) -> Chain:
    """With `whole`, a record or a region at its end is all its parts, and not only the first."""
    following = [*locator[1:], None]
    panes = (after.by != "cell" if after else whole for part, after in zip(locator, following, strict=True))
    return Chain(
        tuple(query for part, each in zip(locator, panes, strict=True) for query in _queries(part, panes=each))
    )


def chain_of(target: m.Target, *, whole: bool = False) -> Chain:
    if not isinstance(target, m.Element):
        raise TypeError("only discovery can turn a pick into a locator")
    return lower_locator(target.locator, whole=whole)


def _exchange(move: m.Request | m.Mock | m.RunCommand | m.Evaluate) -> dict[str, Any]:
    """What it sends, what must hold of its result, and under which name that is saved."""
    options = {
        "json": getattr(move, "json", None),
        "text": getattr(move, "text", None),
        "headers": getattr(move, "headers", None) or None,
        "argument": getattr(move, "argument", None),
        "expect": list(map(to_builtins, getattr(move, "conditions", ()))) or None,
        "save_as": move.name if isinstance(move, m.Request | m.Evaluate) else None,
    }
    return {name: value for name, value in options.items() if value is not None}


def _click(click: m.Click) -> Call:
    chain = chain_of(click.target)
    if not click.is_plain:
        times = 3 if click.triple else 2 if click.double else None
        options = _given({"right": click.right, "times": times, "holding": click.holding, "at": click.at})
        return Call("flow", Query("click", (chain,), options))
    if click.through:
        return Call("flow", Query("click_through", (chain, *([2] if click.double else []))))
    return Call(chain, Query("dblclick" if click.double else "click"))


def _call(action: m.Action) -> Call:
    match action:
        case m.Navigate(url=url):
            return Call("flow", Query("goto", (url,)))
        case m.History(go=go):
            return Call("page", Query("reload" if go == "reload" else f"go_{go}"))
        case m.Click():
            return _click(action)
        case m.Hover(target=target, at=at):
            chain = chain_of(target)
            return Call("flow", Query("hover", (chain, at))) if at else Call(chain, Query("hover"))
        case m.Focus(target=target):
            return Call("flow", Query("focus", (chain_of(target),)))
        case m.TypeText(text=text, target=target):
            return Call("flow", Query("append", (chain_of(target), text)) if target else Query("type_keys", (text,)))
        case m.Paste(target=target):
            return Call("flow", Query("paste", (chain_of(target),)))
        case m.Fill(target=target, value=value):
            options = _given({"keys": action.keys, "widget": action.widget, "secret": action.secret})
            return Call("flow", Query("fill", (chain_of(target), value), options))
        case m.Select(target=target, option=option, others=others):
            return Call("flow", Query("select", (chain_of(target), [option, *others] if others else option)))
        case m.SetChecked(target=target, checked=checked):
            return Call("flow", Query("check" if checked else "uncheck", (chain_of(target),)))
        case m.Press(key=key, target=target):
            return Call(chain_of(target) if target else "keyboard", Query("press", (key,)))
        case m.Upload(target=target, file=file):
            return Call("flow", Query("upload", (chain_of(target), file)))
        case m.Drag(target=target, onto=onto):
            return Call("flow", Query("drag", (chain_of(target), chain_of(onto))))
        case m.Settle():
            return Call("flow", Query("wait"))
        case m.Scroll(text=text):
            return Call("flow", Query("scroll_to", (text,)))
        case m.Resize(width=width, height=height):
            return Call("flow", Query("resize", (width, height)))
        case m.ScrollBy(x=x, y=y, target=target):
            return Call("flow", Query("scroll_by", (x, y, *([chain_of(target)] if target else []))))
        case m.Mock(method=method, url=url):
            answer = _given({"status": action.status, "delay": action.delay or None, "drop": action.drop})
            return Call("flow", Query("mock", (method, url), answer | _exchange(action)))
        case m.SetOffline(offline=offline):
            return Call("flow", Query("set_offline", (offline,)))
        case m.SetClock(time=time):
            return Call("flow", Query("set_clock", (time,)))
        case m.AdvanceClock(seconds=seconds):
            return Call("flow", Query("advance_clock", (seconds,)))
        case m.SetStored(kind=kind, name=name, value=value):
            return Call("flow", Query("store", (kind, name, value)))
        case m.Evaluate(file=file):
            return Call("flow", Query("evaluate", (file,), _exchange(action)))
        case m.TabThrough():
            return Call("flow", Query("tab_through"))
        case m.EnterCode(target=target, secret=secret, onto=onto, submits=submits):
            return Call("flow", Query("enter_code", (chain_of(target), secret, onto and chain_of(onto), submits)))
        case m.UseState(file=file):
            return Call("flow", Query("use_state", (file,)))
        case m.UseHttpAuth(username=username, password=password):
            return Call("flow", Query("use_http_auth", (username, password)))
        case m.UseCookies(header=header):
            return Call("flow", Query("use_cookies", (header,)))
        case m.SwitchRole(role=role):
            return Call("flow", Query("switch_to", (role,)))
        case m.Remember(name=name, target=target, reads=m.Assert() as reads):
            place = chain_of(target, whole=True) if target else None
            return Call("flow", Query("remember", (name, place, _given(_claim(reads)))))
        case m.Remember(name=name, target=target, pattern=pattern):
            return Call("flow", Query("remember", (name, chain_of(target) if target else None, pattern)))
        case m.Request():
            return Call("flow", Query("request", (action.method, action.url), _exchange(action)))
        case m.RunCommand(argv=argv, name=name):
            return Call(
                "flow",
                Query(
                    "run", (list(argv), name or "") if name or action.conditions else (list(argv),), _exchange(action)
                ),
            )
    assert_never(action)


def _claim(check: m.Assert) -> dict[str, Any]:
    """As `runtime/page/checks/subjects.js` types it."""
    subject, quantifier = check.subject, check.quantifier
    claim: dict[str, Any] = {
        "subject": None if subject.kind == "page" else subject.kind,
        "role": subject.role,
        "name": subject.name,
        "loose": subject.loose,
        "keyColumn": subject.key_column,
        "column": subject.column,
        "tone": subject.tone,
        "fresh": subject.fresh,
        "worded": subject.worded,
        "property": None if check.of == "text" else check.of,
        "named": check.named,
        "sum": any(test.sum for test in check.tests),
        "beside": check.onto and chain_of(check.onto),
        "conditions": list(map(to_builtins, check.conditions)) or None,
        "quantifier": quantifier.kind if quantifier.kind in ("some", "every", "no") else None,
        "nth": quantifier.nth if quantifier.kind == "nth" else None,
        "count": None,
        "not": check.negated,
    }
    if quantifier.kind == "count":
        least, most = quantifier.least, quantifier.most
        claim["count"] = least if least == most else _given({"least": least, "most": most})
    claim["state"] = "met" if check.conditions else None
    tests = {test.op: check.values(test.op) for test in check.tests}
    return claim | {op: values if len(values) > 1 or op == "order" else values[0] for op, values in tests.items()}


def _known(page: KnownPage | None) -> dict[str, Any] | None:
    fields = to_builtins(page or {})
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()} or None


def lower_check(check: m.Assert | m.Accessible | m.SignedIn | m.FreeOf, step: ScriptStep | None = None) -> Assertion:
    options: dict[str, Any] = {"anchor": check.anchor, "page": _known(check.page), "passing": check.passing}
    if step:
        options |= {"timeout": step.timeout and round(step.timeout * 1000), "waits": step.waits}
    subject = chain_of(check.target, whole=True) if check.target else None
    if isinstance(check, m.FreeOf):
        options |= {"subject": check.subject or None, "unique": "{{unique}}"}
        return Assertion(subject, "toBeFreeOf", (check.defect,), _given(options))
    if isinstance(check, m.Accessible):
        return Assertion(subject, "toBeAccessible", (), _given(options | {"anchor": None}))
    if isinstance(check, m.SignedIn):
        options |= {"shows": list(check.shows) or None, "lacks": list(check.lacks) or None}
        return Assertion(subject, "toBeSignedIn", (), _given(options))
    return Assertion(subject, "toMeet", (), _given(_claim(check) | options))


def framing_of(check: m.LooksLike) -> dict[str, Any]:
    place, masks = check.target and chain_of(check.target), [chain_of(one, whole=True) for one in check.masks]
    return _given({"place": place, "masks": masks or None, "tolerance": check.tolerance or None})


def lower(move: m.Move, step: ScriptStep) -> list[Call | Assertion]:
    """All that one move does. An action first waits for the one before it to end."""
    if isinstance(move, m.FreeOf):
        # The faults that it is told of are those up to the call, so the page has to be at rest before that.
        return [Call("flow", Query("load_axe" if move.defect == "accessibility" else "wait")), lower_check(move, step)]
    if isinstance(move, m.Accessible):
        return [Call("flow", Query("load_axe")), lower_check(move, step)]
    if isinstance(move, m.LooksLike):
        return [Call("flow", Query("wait")), Call("flow", Query("looks_like", (move.file,), framing_of(move)))]
    if isinstance(move, m.Judged):
        return [Call("flow", Query("wait")), Call("flow", Query("ask_model", (move.claim,)), self_timed=True)]
    if isinstance(move, m.Shorthand):
        return [lower_check(spelled_out(move), step)]
    if isinstance(move, m.BaseCheck):
        return [lower_check(move, step)]
    call = replace(_call(move), opens_page=move.opens_page)
    # Before a saved login the app may have sent the page to another host, which is not the flow's doing.
    if isinstance(move, m.Settle | m.UseState):
        return [call]
    # These end nothing that belongs to the last action, such as the requests that it set off.
    if isinstance(move, m.Setup | m.Evaluate):
        return [Call("flow", Query("wait")), call]
    before = [Query("settled" if move.patient or isinstance(move, m.AdvanceClock) else "ready")]
    if isinstance(move, m.Click) and move.wired_late:
        before.append(Query("wired", (chain_of(move.target),)))
    if move.dialog and move.dialog != m.DialogAnswer():
        before.append(Query("answer_dialogs", options=to_builtins(move.dialog)))
    return [*(Call("flow", query) for query in before), call]


def precondition(step: ScriptStep) -> Chain | None:
    """The element without which an optional step is left out."""
    first = next(iter(step.moves), None)
    target = m.target_of(first) if step.optional and isinstance(first, m.BaseAction) else None
    return chain_of(target) if target else None


def may_not_happen(step: ScriptStep) -> int:
    """How many of an optional step's moves may fail and leave it out. Once it has acted, it is like any other."""
    acts = (isinstance(move, m.BaseAction) and not isinstance(move, m.SwitchRole) for move in step.moves)
    return next((count for count, acting in enumerate(acts, 1) if acting), len(step.moves)) if step.optional else 0
