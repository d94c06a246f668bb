"""Gets to a place from the page that the last episode left. To load a single-page app costs as much as many clicks.

The episode's trail is the place's own all the same, and a suspect counts only if that trail replays from a new load.
"""

import contextlib
from collections.abc import Callable
from urllib.parse import urlsplit

from qagent.browser.locate import Unlocatable
from qagent.core import moves as m
from qagent.core.errors import StepFailed
from qagent.explore.episode import Episode, Halt, visit
from qagent.explore.site_map import Place, controls_of, path_of, popped_up, route_of, shape_of
from qagent.resolve.page import Page

# As the browser's back button does, which every router listens to.
_GO_IN_PAGE = """(address) => {
  history.pushState(history.state, '', address);
  dispatchEvent(new PopStateEvent('popstate', { state: history.state }));
}"""
_LEAST_SHARE_OF_CONTROLS = 0.8
_MISSES_ALLOWED = 2

Fits = Callable[[Page], object]


def _page_of(address: str) -> tuple[str, str]:
    parts = urlsplit(address)
    return parts.path, parts.fragment.partition("?")[0]


def _own_controls(page: Page) -> frozenset[str]:
    return frozenset(one.key for one in controls_of(page) if not one.in_row and not one.shared)


def _has_an_overlay(page: Page) -> bool:
    return page.front is not page.root or bool(popped_up(page))


def _routes_in_page(episode: Episode) -> bool:
    return episode.session.intact and episode.setup.habits.routed_in_page > -_MISSES_ALLOWED


async def _without_overlay(episode: Episode) -> bool:
    if _has_an_overlay(episode.page):
        await episode.session.page.keyboard.press("Escape")
        await episode.observe()
    return not _has_an_overlay(episode.page)


async def _go_in_page(episode: Episode, address: str) -> bool:
    """Whether the page's own router drew what the address opens with."""
    session, habits = episode.session, episode.setup.habits
    if (known := habits.landings.get(address)) is None or not _routes_in_page(episode):
        return False
    shown = await session.page.evaluate("document.body.textContent")
    session.arriving = True
    await session.page.evaluate(_GO_IN_PAGE, session.site.address(address))
    page = await episode.observe()
    drew = shown != await session.page.evaluate("document.body.textContent") and not _has_an_overlay(page)
    drew = drew and len(known & _own_controls(page)) >= _LEAST_SHARE_OF_CONTROLS * len(known)
    habits.routed_in_page += 1 if drew else -1
    session.disturbed = False
    return drew


async def _goes_on(episode: Episode, place: Place, fits: Fits) -> bool:
    session, (opening, *steps) = episode.session, place.trail
    address = opening.words.target or ""
    episode.role = episode.setup.role
    is_at_hand = not session.disturbed and path_of(place.route) == path_of(route_of(session.page.url))
    if is_at_hand:
        page = await episode.observe()
        if steps and shape_of(page, controls_of(page), frozenset()) == place.shape and fits(page):
            return True
    if _page_of(address) == _page_of(session.page.url):
        # A router draws nothing anew for the address that it is at.
        is_at_the_start = is_at_hand and await _without_overlay(episode)
    else:
        is_at_the_start = await _go_in_page(episode, address)
    if not is_at_the_start:
        return False
    if steps:
        episode.trail = (opening,)
        if not await episode.can_replay(steps, episode.role):
            return False
        await episode.observe()
    return bool(fits(episode.page))


def _note_landing(episode: Episode) -> None:
    if len(episode.trail) == 1:
        episode.setup.habits.landings.setdefault(episode.trail[0].words.target or "", _own_controls(episode.page))


async def reach(episode: Episode, place: Place, fits: Fits = bool) -> None:
    """`fits` says whether a page has what the scenario needs."""
    with contextlib.suppress(StepFailed, Unlocatable):
        if episode.session.intact and await _goes_on(episode, place, fits):
            episode.trail = place.trail
            episode.visited.append((episode.page, episode.trail))
            # Whatever went wrong on the way here was seen when the place was found.
            episode.session.events.forget()
            return await episode.show()
    await episode.arrive(place.trail)
    _note_landing(episode)
    return None


async def _clicks_through(episode: Episode, address: str) -> bool:
    session = episode.session
    await episode.observe()
    if not await _without_overlay(episode):
        return False
    link = next((one.node for one in controls_of(episode.page) if one.link == address), None)
    if not link or "covered" in link.flags or _page_of(address) == _page_of(episode.url):
        return False
    episode.role, tab = episode.setup.role, session.page
    await episode.do(visit(address).words, m.Click(m.Pick.of(link.ref)), looking=False)
    episode.setup.habits.routed_in_page += -1 if session.document else 1
    session.disturbed = False
    return session.page is tab and _page_of(address) == _page_of((await episode.observe()).snapshot.url)


async def open_link(episode: Episode, address: str) -> None:
    """By a click, if the page has the link and the app draws its pages itself."""
    with contextlib.suppress(StepFailed, Unlocatable, Halt):
        if _routes_in_page(episode) and await _clicks_through(episode, address):
            episode.trail = (visit(address),)
    if episode.trail == (visit(address),):
        await episode.look(observed=True)
    else:
        await episode.arrive((visit(address),))
    _note_landing(episode)
