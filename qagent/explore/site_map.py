"""The app's map. A place is a route and the controls on it, so 500 rows of one table are one place."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, urljoin, urlsplit

from msgspec import Struct

from qagent.core.snapshot import Node
from qagent.explore.findings import Trail
from qagent.language.words import has_words
from qagent.resolve.listings import content_listings
from qagent.resolve.page import Page, around, dialog_of, form_of, is_field, is_tick, markup, outermost
from qagent.resolve.scoring import names
from qagent.script.hashing import digest

_ROWS_SAMPLED = 2
_NAMESAKES_TRIED = 4
_MOST_PLAIN_BUTTONS = 8
_TOP_BAR = 64
_LARGEST_ICON = 300
# What an earlier episode typed. A step that names it would work only on this run's data.
EARLIER_PROBE = re.compile(r"(Café |probe-?|longer note |onclick=0>|🙂 )[a-z0-9]{8}\b|\b[a-z0-9]{8} long long")
_ID = re.compile(r"(?!v\d+$).*(\d|\{\{).*")


def route_of(url: str) -> str:
    """The path with a `:id` for each part that may be one, and the names of the query's keys."""
    parts = urlsplit(url)
    inner = f"/#{parts.fragment.partition('?')[0]}" if parts.fragment.startswith(("/", "!/")) else ""
    path = "/".join(_ID.sub(":id", part) for part in (parts.path + inner).split("/"))
    keys = sorted({key for key, _ in parse_qsl(parts.query, keep_blank_values=True)})
    return path + ("?" + "&".join(keys) if keys else "")


def path_of(route: str) -> str:
    return route.partition("?")[0]


def title_of(page: Page) -> str:
    """The heading that is the page's own, and not the site's."""
    headings = [one for one in page.headings if not page.in_frame(one)]
    main = [one for one in reversed(headings) if one.attributes.get("level") == "1"]
    in_tab = [one for one in main if page.snapshot.title.startswith(one.text)]
    return next((one.text for one in (*in_tab, *main, *headings)), page.snapshot.title)[:80]


def screen_of(page: Page) -> str:
    """What a form or a button is told apart by. The views of one list, such as its filters, are one screen."""
    path, _, inner = path_of(route_of(page.snapshot.url)).partition("/#")
    heading = next((one.text for one in page.headings if one.attributes.get("level") == "1"), inner)
    # Below a hash, the heading says more than the route. A record's own heading would say too much.
    return f"{path.rstrip('/')} {inner if ':id' in path + inner else heading}"


def area_of(route: str, home: str) -> str:
    """The first part of the route below the app's own."""
    return re.split(r"[/?]", route.removeprefix(home.rstrip("/")).lstrip("/#"))[0]


def label_of(node: Node) -> str:
    return next((name.strip(" :*") for name, _ in names(node) if name.strip(" :*")), "")[:80]


def link_of(node: Node, page_url: str) -> str | None:
    """Where a link leads, unless it stays within the page or only runs a script."""
    href = node.attributes.get("href", "")
    if node.tag != "a" or not href or (href.startswith("#") and not href.startswith(("#/", "#!/"))):
        return None
    try:
        address = urljoin(page_url, href)
        return address if urlsplit(address).scheme in ("", "http", "https") else None
    except ValueError:
        return None


@dataclass(frozen=True)
class Control:
    # The same for this control on every visit, and for its like in the other rows.
    key: str
    node: Node
    link: str | None
    in_row: bool
    # Part of the navigation, and so the same on many routes.
    shared: bool


def _belongs_to_a_form(node: Node, rows: dict[Node, int]) -> bool:
    """Only a scenario that knows the whole form may tick its boxes or send it. A row's own box only selects the row."""
    form = form_of(node)
    if form and is_tick(node):
        return not any(one in rows or one.role == "columnheader" for one in around(node))
    sends = form and "submits" in node.flags
    return bool(form and sends and any(one.shown and (is_field(one) or is_tick(one)) for one in form.descendants()))


def own_first(records: Iterable[Node]) -> list[Node]:
    """The app's own records, before those that the explorer added."""
    return sorted(records, key=lambda one: bool(EARLIER_PROBE.search(one.text)))


def _is_pressable(node: Node, rows: dict[Node, int]) -> bool:
    if "clickable" not in node.flags or "disabled" in node.flags or node.tag in ("label", "option"):
        return False
    if node.attributes.get("type") == "file":
        return False
    if is_field(node):
        return is_picker(node) and not (form_of(node) or dialog_of(node))
    if "control" in node.flags:
        # A row's buttons often fade in under the pointer.
        return bool(node.shown or "faded" in node.flags) and not _belongs_to_a_form(node, rows)
    inside = any("control" in one.flags for one in node.ancestors())
    wrapping = any("control" in one.flags for one in node.descendants())
    is_a_backdrop = not node.text and min(node.box.width, node.box.height) > _LARGEST_ICON
    return node.shown and not inside and not is_a_backdrop and (not wrapping or node in rows)


def heads_a_column(node: Node) -> bool:
    return not is_tick(node) and not is_field(node) and any(one.role == "columnheader" for one in around(node)[:5])


def is_picker(node: Node) -> bool:
    """A dropdown that the page draws itself. A text field with suggestions is none."""
    is_a_search = has_words(f"{node.name} {node.attributes.get('placeholder', '')}", "search")
    is_drawn = "editable" not in node.flags or (bool(node.flags & {"boxed", "widget"}) and not is_a_search)
    return node.role == "combobox" and node.tag != "select" and is_drawn


def popped_up(page: Page) -> list[Node]:
    """The open menus and lists of options, which are often drawn outside the dialog that they belong to."""
    lists = [one.container for one in page.snapshot.collections if one.kind == "options"]
    # A list of no size may speak to screen readers, with the options that a person sees drawn beside it.
    unseen = (one.parent for one in page.snapshot.nodes if one.role == "listbox" and not one.shown and one.parent)
    drawn = (one for one in unseen if not any("control" in part.flags and part.shown for part in one.descendants()))
    marked = (*page.snapshot.with_role("menu", "listbox"), *lists)
    candidates = (one for one in (*marked, *drawn) if one.shown and one.text)
    return outermost(one for one in candidates if any("floating" in up.flags for up in around(one)[:5]))


def _is_shared(page: Page, node: Node) -> bool:
    """A bar across the top is often not marked as one. Its icons are then the way to the navigation."""
    is_an_icon = "control" not in node.flags or not node.text
    at_the_top = page.front is page.root and 0 <= node.box.y <= _TOP_BAR - node.box.height
    return page.in_frame(node) or (is_an_icon and at_the_top)


@lru_cache(maxsize=16)
def controls_of(page: Page) -> list[Control]:
    """What can be clicked, with the controls of a list's later rows left out. Their links are kept."""
    rows = {member: place for one in content_listings(page) for place, member in enumerate(own_first(one.members))}
    found = []
    for node in page.front.subtree():
        if _is_pressable(node, rows):
            row = next((one for one in around(node) if one in rows), None)
            link = link_of(node, page.snapshot.url)
            reachable = "covered" not in node.flags or is_tick(node)
            if link or (reachable and (not row or rows[row] < _ROWS_SAMPLED)):
                found.append((node, link, row))
    repeated = Counter(label_of(node) for node, _, row in found if row)
    looks = Counter((markup(node), node.tag) for node, _, _ in found if "control" not in node.flags)
    controls: dict[str, Control] = {}
    namesakes: Counter[tuple[str, Node | None]] = Counter()
    for node, link, row in found:
        label = label_of(node)
        is_data = row and repeated[label] == 1 and node.role != "button" and not node.role.startswith("menuitem")
        # Plain boxes that take clicks in numbers are the nodes of a tree, or tags.
        is_data = is_data or ("control" not in node.flags and looks[markup(node), node.tag] > _MOST_PLAIN_BUTTONS)
        name = " ".join(sorted(markup(node))) if is_data or not label else label
        key = link or re.sub(r"\(.*\)|\S*(\d|\{\{)\S*", "#", f"{node.role or node.tag} {name}")
        # Icons that the markup does not tell apart, or an "Add" in each section. Numbers are more of the same.
        if not link and not (is_data and label) and not re.search(r"\d", label):
            namesakes[key, row] += 1
            key += f" {nth}" if 1 < (nth := namesakes[key, row]) <= _NAMESAKES_TRIED else ""
        controls.setdefault(key, Control(key, node, link, bool(row), _is_shared(page, node)))
    return list(controls.values())


class Place(Struct):
    route: str
    # A digest of its controls and fields.
    shape: str
    title: str
    # How it is reached. The first step opens an address.
    trail: Trail
    # How many links and actions lie between it and the start.
    depth: int
    visits: int = 0

    @property
    def key(self) -> str:
        return f"{self.route} {self.shape}"


def shape_of(page: Page, controls: list[Control], changed_links: frozenset[str]) -> str:
    parts = {one.key if not one.link else "" if one.in_row else route_of(one.link) for one in controls}
    parts |= {node.attributes.get("name", node.tag) for node in page.front.subtree() if is_field(node) and node.shown}
    parts |= {f"changed {route_of(link)}" for link in changed_links}
    return digest(re.sub(r"\d+", "", "\n".join(sorted(parts))))[:6]
