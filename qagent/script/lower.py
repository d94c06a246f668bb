"""The one meaning of each action and check, as calls that replay executes and a spec prints. Texts are templates."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, assert_never

from msgspec import to_builtins

from qagent.core import moves as m
from qagent.core.script import ScriptStep


@dataclass(frozen=True)
class Words:
    """A pattern that matches this text as whole words."""

    text: str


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
    """A check: a matcher of `runtime/page/checks.js`, on a locator or on the whole page."""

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


def _queries(part: m.Part) -> list[Query]:
    if part.by == "role":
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
    if part.nth is not None:
        queries.append({0: Query("first"), -1: Query("last")}.get(part.nth, Query("nth", (part.nth,))))
    if part.frame:
        queries.append(Query("content_frame"))
    return queries


def lower_locator(locator: m.Locator) -> Chain:
    return Chain(tuple(query for part in locator for query in _queries(part)))


def chain_of(target: m.Target) -> Chain:
    if not isinstance(target, m.Element):
        raise TypeError("only discovery can turn a pick into a locator")
    return lower_locator(target.locator)


def _request_options(request: m.Request) -> dict[str, Any]:
    options = {
        "json": request.json,
        "text": request.text,
        "headers": request.headers or None,
        "expect": [to_builtins(condition) for condition in request.conditions] or None,
        "save_as": request.name,
    }
    return {name: value for name, value in options.items() if value is not None}


def _call(action: m.Action) -> Call:
    match action:
        case m.Navigate(url=url):
            return Call("flow", Query("goto", (url,)))
        case m.History(go=go):
            return Call("page", Query("reload" if go == "reload" else f"go_{go}"))
        case m.Click(target=target, double=double):
            return Call(chain_of(target), Query("dblclick" if double else "click"))
        case m.Hover(target=target):
            return Call(chain_of(target), Query("hover"))
        case m.Fill(target=target, value=value, secret=secret, keys=keys):
            if secret or keys:
                return Call(
                    "flow", Query("fill_secret" if secret else "type", (chain_of(target), value, *filter(None, [keys])))
                )
            return Call(chain_of(target), Query("fill", (value,)))
        case m.Select(target=target, option=option):
            return Call(chain_of(target), Query("select_option", options={"label": option}))
        case m.SetChecked(target=target, checked=checked):
            return Call("flow", Query("check" if checked else "uncheck", (chain_of(target),)))
        case m.Press(key=key, target=target):
            return Call(chain_of(target) if target else "keyboard", Query("press", (key,)))
        case m.Upload(target=target, file=file):
            return Call("flow", Query("upload", (chain_of(target), file)))
        case m.Drag(target=target, onto=onto):
            return Call(chain_of(target), Query("drag_to", (chain_of(onto),), {"steps": 5}))
        case m.Settle():
            return Call("flow", Query("wait"))
        case m.Scroll(text=text):
            return Call("flow", Query("scroll_to", (text,)))
        case m.Resize(width=width, height=height):
            return Call("page", Query("set_viewport_size", ({"width": width, "height": height},)))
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
        case m.Remember(name=name, target=target, pattern=pattern):
            return Call("flow", Query("remember", (name, chain_of(target) if target else None, pattern)))
        case m.Request():
            return Call("flow", Query("request", (action.method, action.url), _request_options(action)))
        case m.RunCommand(argv=argv, name=name):
            return Call("flow", Query("run", (list(argv), name) if name else (list(argv),)))
    assert_never(action)


def _assertion(check: m.Check) -> tuple[str, tuple[Any, ...], dict[str, Any]]:
    negated = check.negated or None
    match check:
        case m.Shows():
            kind = None if check.match == "words" else check.match
            options: dict[str, Any] = {"match": kind, "among": check.among, "column": check.column}
            options |= {"many": check.many or None, "every": check.every or None}
            return "toLack" if negated else "toShow", (check.text,), options
        case m.Message():
            options = {"tone": check.tone, "words": list(check.words) or None, "denies": check.denies}
            return "toLackMessage" if negated else "toShowMessage", (), options
        case m.Visible(widget=None):
            return "toBeGone" if negated else "toBeShown", (), {}
        case m.Visible():
            return "toLackAny" if negated else "toShowAny", (check.widget,), {}
        case m.Count(least=least, most=most):
            bounds = {"least": least} if most is None else {"least": least, "most": most}
            return "toNumber", (least if least == most else bounds,), {"inside": check.inside or None}
        case m.Order():
            return "toShowInOrder", (list(check.texts),), {}
        case m.Holds():
            return "toHold", (check.value,), {"partly": check.partly or None, "negated": negated}
        case m.InState():
            return "toBeInState", (check.state,), {"negated": negated, "every": check.every or None}
        case m.Address():
            return "toBeAt", (check.part, check.text), {"relation": check.relation, "negated": negated}
        case m.SignedIn():
            return "toBeSignedIn", (), {}
        case m.NativeDialog():
            return "toRaiseDialog", (check.text,), {"answered": check.answered, "negated": negated}
        case m.Downloaded():
            return "toDownload", (check.name,), {"text": check.text, "negated": negated}
        case m.FreeOf():
            return "toBeFreeOf", (check.defect,), {"subject": check.subject or None, "unique": "{{unique}}"}
        case m.Judged():
            raise TypeError("no matcher stands for a model")
    assert_never(check)


def lower_check(check: m.Check, step: ScriptStep | None = None) -> Assertion:
    matcher, args, options = _assertion(check)
    options |= {"anchor": check.anchor, "passing": check.passing or None}
    if step:
        options |= {"timeout": step.timeout and round(step.timeout * 1000), "waits": step.waits or None}
    given = {name: value for name, value in options.items() if value is not None}
    return Assertion(chain_of(check.target) if check.target else None, matcher, args, given)


def lower(move: m.Move, step: ScriptStep) -> list[Call | Assertion]:
    """All that one move does. An action first waits for the one before it to end."""
    if isinstance(move, m.FreeOf):
        # The faults that it is told of are those up to the call, so the page has to be at rest before that.
        return [Call("flow", Query("load_axe" if move.defect == "accessibility" else "wait")), lower_check(move, step)]
    if isinstance(move, m.Judged):
        return [Call("flow", Query("wait")), Call("flow", Query("ask_model", (move.claim,)), self_timed=True)]
    if isinstance(move, m.BaseCheck):
        return [lower_check(move, step)]
    call = replace(_call(move), opens_page=move.opens_page)
    # Before a saved login the app may have sent the page to another host, which is not the flow's doing.
    if isinstance(move, m.Settle | m.UseState):
        return [call]
    before = [Query("settled" if move.patient else "ready")]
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
