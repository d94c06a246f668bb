"""Finds the part of a page that a phrase names: "the header", "the Billing section", "the bar at the bottom"."""

from collections.abc import Callable
from itertools import takewhile

from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.nouns import Noun, nouns
from qagent.language.words import Phrase, senses, terms
from qagent.resolve.page import Page, caption, innermost, is_field, markup, outermost

Test = Callable[[Node], bool]


def _marked(words: str) -> Test:
    wanted = senses(terms(words))
    return lambda node: "control" not in node.flags and bool(markup(node) & wanted)


def _role(*roles: str) -> Test:
    return lambda node: node.role in roles


def _is_tall(node: Node) -> bool:
    return node.box.height > node.box.width and node.box.width < 500


def _is_top_strip(node: Node) -> bool:
    return node.box.y < 40 and node.box.height < 160 and node.box.width > 600 and bool(node.text)


def _pops_up(node: Node) -> bool:
    return {"floating", "new"} <= node.flags and bool(node.text)


def _is_an_open_menu(node: Node) -> bool:
    return node.role in ("menu", "listbox") and "expanded" in node.flags


# For each kind of region, the signs of it, surest first.
_SIGNS: dict[str, tuple[Test, ...]] = {
    "header": (
        _role("banner"),
        lambda node: node.box.y < 40 and (node.tag == "header" or _marked("header navbar topbar masthead")(node)),
        _is_top_strip,
    ),
    "footer": (_role("contentinfo"), lambda node: node.tag == "footer", _marked("footer")),
    "sidebar": (
        lambda node: _is_tall(node) and (node.role in ("complementary", "navigation") or _marked("sidebar side")(node)),
        _role("complementary"),
        lambda node: _is_tall(node) and node.box.height > 200 and len(node.lines) > 2 and node.box.width > 120,
    ),
    "navigation": (_role("navigation"), _marked("nav navbar breadcrumb menu")),
    "dialog": (lambda node: "dialog" in node.flags, _pops_up),
    "menu": (_is_an_open_menu, _role("menu", "listbox"), _pops_up, _role("navigation", "menubar"), _marked("menu")),
    "table head": (lambda node: node.role == "row" and any(one.role == "columnheader" for one in node.children),),
    "toolbar": (_role("toolbar"), _marked("toolbar")),
    "pagination": (lambda node: _marked("pagination")(node) or bool(senses(terms(node.name)) & senses(["pagin"])),),
    "form": (_role("form"),),
    "message": (lambda node: "message" in node.flags,),
}


def _by_name(page: Page, candidates: list[Node], name: Phrase, *, by_text: bool) -> list[Node]:
    wanted = senses(terms(name.text))
    titles = {node: senses(terms(caption(node))) for node in candidates}
    tests: list[Test] = [lambda node: wanted == titles[node], lambda node: wanted <= titles[node]]
    if not name.quoted:
        tests.append(lambda node: wanted <= markup(node) | titles[node] | (node.flags & set(v.TONES.values())))
    if by_text:
        tests.append(lambda node: wanted <= senses(terms(node.text)))
    return next((found for test in tests if wanted and (found := list(filter(test, candidates)))), [])


def _whole_section(page: Page, node: Node) -> Node:
    """A title's wrapper has the same caption as its section, and none of its content."""
    while node.parent and node.parent is not page.root and node.text == caption(node) and node.parent.text:
        if (
            node.role in ("region", "group")
            or node.tag in ("section", "details")
            or any(map(is_field, node.descendants()))
        ):
            break
        node = node.parent
    return node


def _after_heading(page: Page, name: Phrase) -> list[Node]:
    """The one block between a heading and the next, where no element wraps each section."""
    for heading in page.headings if name else ():
        siblings = [one for one in heading.parent.children if one.text] if heading.parent else []
        if terms(heading.text) == terms(name.text) and sum(one.role == "heading" for one in siblings) > 1:
            section = list(takewhile(lambda one: one.role != "heading", siblings[siblings.index(heading) + 1 :]))
            return section if len(section) == 1 else []
    return []


def _of_kind(page: Page, thing: Noun) -> list[Node]:
    nodes = page.nodes[1:]
    if thing.kind in _SIGNS:
        for sign in _SIGNS[thing.kind]:
            found = list(filter(sign, nodes))
            if (
                found := _by_name(page, found, thing.name, by_text=thing.kind in ("dialog", "form"))
                if thing.name
                else found
            ):
                return outermost(found)
        return []
    blocks = [
        node for node in nodes if (node.children or node.role == "region") and not node.flags & {"control", "inline"}
    ]
    blocks = [node for node in blocks if node.role not in ("heading", "main")]
    found = (
        _by_name(page, blocks, thing.name, by_text=False)
        if thing.name
        else list(filter(_marked(thing.kind_word), blocks))
    )
    return _after_heading(page, thing.name) or list(
        dict.fromkeys(_whole_section(page, node) for node in innermost(found))
    )


def _open_tab(page: Page, name: Phrase) -> list[Node]:
    """What the selected tab of this name shows."""
    tab = next(
        (
            one
            for one in page.snapshot.with_role("tab")
            if "selected" in one.flags and terms(one.name) == terms(name.text)
        ),
        None,
    )
    for node in list(tab.ancestors())[:5] if tab else ():
        following = node.parent.children[node.parent.children.index(node) + 1 :] if node.parent else []
        if panel := next((one for one in following if one.text), None):
            return [panel]
    return []


def _at_edge(page: Page, edge: str) -> list[Node]:
    """Bars that are pinned over the page."""
    bars = [
        node for node in page.nodes if "floating" in node.flags and node.text and node.box.width > 4 * node.box.height
    ]
    bars = [node for node in bars if any("control" in inner.flags and inner.shown for inner in node.descendants())]
    return outermost(node for node in bars if (node.box.y < 100) == (edge == "top"))


def is_whole_page(phrase: Phrase) -> bool:
    return " ".join(phrase.after(v.ARTICLES).words) in v.WHOLE_PAGE


def find_regions(page: Page, phrase: Phrase) -> list[Node]:
    phrase = phrase.after(v.ARTICLES)
    if is_whole_page(phrase):
        return [page.root]
    if placed := parse("bar|toolbar at|on the {edge=top|bottom}", phrase) or parse("{edge=bottom} bar|toolbar", phrase):
        return _at_edge(page, placed["edge"].words[0])
    if plain := parse("{region} that|which appears|opens|pops_up|appeared|opened", phrase):
        phrase = plain["region"]
    for thing in nouns(phrase, v.REGION_KINDS):
        if (thing.name or thing.kind) and (found := _of_kind(page, thing)):
            return found if thing.nth is None else found[thing.nth :][:1]
    return _open_tab(page, phrase.before({"tab"}))
