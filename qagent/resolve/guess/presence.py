"""Expectations that something is shown, listed or gone."""

from dataclasses import dataclass, replace

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.amounts import amount_in
from qagent.language.grammar import parse
from qagent.language.nouns import noun
from qagent.language.words import Phrase, bare, fold, has_words, read, senses, terms
from qagent.resolve.exact.places import is_plain_noun
from qagent.resolve.exact.subjects import Subjects
from qagent.resolve.guess.claims import Area, Claim, at_least, claim, find_place, unplaced
from qagent.resolve.guess.counts import counted
from qagent.resolve.guess.messages import message_kind, message_shown, message_with_text, quoted_message, reported
from qagent.resolve.guess.targets import Finder
from qagent.resolve.listings import content_listings, find_item, find_item_about, find_listing, listing_with
from qagent.resolve.page import Page, around, in_message
from qagent.resolve.regions import find_regions

_CONTROLS = ("button", "link", "icon", "field", "editor", "tick", "dropdown", "tab", "file")
_PAGE_NOUNS = frozenset({"page", "screen", "view"})


def text_named(page: Page, thing: Phrase) -> tuple[str, m.Match] | None:
    """The words that a phrase stands for, when it can only be the page's own words."""
    if thing.quoted:
        return thing.text, "words"
    called = parse("{kind} <called> {name}", thing)
    if (
        called
        and not called["kind"].has_name
        and len(called["kind"]) < 4
        and not set(called["kind"].words) & v.NEGATORS
    ):
        return called["name"].text, "exact"
    plain = thing.after(v.ARTICLES)
    if len(plain) == 2 and len(plain.quotations) == 1 and is_plain_noun(plain[1:] if plain[:1].quoted else plain[:1]):
        return plain.quotations[0], "words"
    given = parse("{label} as {value}", plain)
    if given and len(given["label"]) == 1 and not plain[:1].has_name and not given["value"].text.isdecimal():
        return text_named(page, given["value"]) if given["value"].has_name else None
    if thing.quotations or not plain:
        return None
    for phrase in (thing, plain):
        written_as_name = phrase.has_name or phrase.text[0].isupper() or not phrase.text.isalpha()
        if written_as_name and (phrase is plain or phrase.words[0] in v.ARTICLES) and page.knows(phrase.text):
            return phrase.text, "words"
    if any(fold(node.value or "") == fold(plain.text) for one in (page, *page.earlier) for node in one.nodes):
        return plain.text, "words"
    named = [plain.is_name(token) or token.text[:1].isupper() for token in plain.tokens]
    if plain.has_name and all(named):
        return plain.text, "words"
    # "Version 2.1" may be just "2.1" on the page. A bare number could be anything's.
    if len(plain) > 1 and all(named[1:]) and plain.words[0] not in v.QUALIFIERS and not plain[1:].text.isdecimal():
        return plain[1:].text, "words"
    return None


def on_page(page: Page, name: Phrase, *, negated: bool = False) -> Claim | None:
    """The page called so: by a heading, else by its address."""
    name = name.after(v.ARTICLES).before(_PAGE_NOUNS)
    wanted = senses(terms(name.text))
    if not wanted:
        return None
    for one in (page, *page.earlier) if negated else (page,):
        titles = [node.text for node in one.headings if not one.in_frame(node) and senses(terms(node.text)) == wanted]
        if titles:
            check = m.Shows(titles[0], "words" if negated else "exact", "headings", negated=negated)
            return claim(check)
        if len(name) == 1 and bare(name.text) in fold(one.snapshot.url).partition("?")[0].split("/"):
            check_address = m.Address("url", f"/{bare(name.text)}", negated=negated, anchor=None if negated else "")
            return claim(check_address)
        main = [node.text for node in one.headings if node.attributes.get("level") == "1" and not one.in_frame(node)]
        if (
            len(main) == 1
            and not negated
            and wanted <= senses(terms(main[0]))
            and not any(map(str.isdigit, main[0]))
            and not set(read(main[0]).words) & v.NEGATORS
        ):
            return claim(m.Shows(main[0], "exact", "headings"))
    return None


@dataclass(frozen=True)
class Presence:
    page: Page
    negated: bool = False
    place: Phrase | None = None
    # The sentence speaks of a list, and not just of the page.
    listed: bool = False

    def of(self, thing: Phrase) -> Claim:
        page = self.page
        thing = thing.after({"both"})
        verbatim = not thing.quotations and len(thing) > 1 and page.showing(thing.text)
        if not (verbatim or self.negated) and (but := parse("{shown} ,? but_not {absent}", thing)):
            return self.of(but["shown"]) + replace(self, negated=True).of(but["absent"])
        parts = thing.split({"and", ",", "or", "nor"} if self.negated else {"and", ","})
        if len(parts) > 1 and not verbatim and not message_with_text(thing):
            return sum((self.of(part) for part in parts[1:]), self.of(parts[0]))
        if not (verbatim or self.negated) and (
            nobody := parse("nobody|no_one|no-one|nothing <called>|from|by|with {name}", thing)
        ):
            if not nobody["name"].has_name:
                raise unplaced(thing.text)
            return replace(self, negated=True).of(nobody["name"])
        if thing.words[:1] == ("no",) and len(thing) > 1 and not verbatim and not self.negated:
            return self._none_of(thing)
        if (amount := amount_in(thing)) and not (verbatim and not self.listed and not self.place):
            return counted(page, amount, self.place, listed=self.listed, negated=self.negated)
        if verbatim and amount:
            return self._text(thing.text, "words")
        return self._of_a_kind(thing) or self._named(thing) or self._described(thing)

    def _none_of(self, thing: Phrase) -> Claim:
        absent = replace(self, negated=True)
        if found := absent._of_a_kind(thing[1:]):
            return found
        # A page would write "No Data" with a capital, so a small "no" before a name is the writer's.
        before_a_name = thing.tokens[0].text == "no" and thing.tokens[0].start > 0 and thing[1:2].has_name
        if thing.quotations or before_a_name or parse("{kind} <called> {name}", thing):
            return absent.of(thing[1:])
        if amount := amount_in(thing):
            return counted(self.page, amount, self.place, listed=True, negated=False)
        raise Declined(
            f'"{thing.text}" could be a text or a denial', wording="'\"No data\" is shown', or '\"Data\" is not shown'"
        )

    def _scope(self) -> Area | None:
        return find_place(self.page, self.place) if self.place else Area.of(self.page.root)

    def _scoped(self, found: Claim) -> Claim:
        """Put checks of the whole page into the clause's place."""
        scope = self._scope()
        if not self.place or (scope and not scope.target) or (not scope and self.negated):
            return found
        if not scope or scope.many:
            return replace(found, unplaced=unplaced(self.place.text))
        checks = [m.retarget(one, scope.target) if not m.target_of(one) else one for one in found.checks]
        return replace(found, checks=tuple(checks))

    def _of_a_kind(self, thing: Phrase) -> Claim | None:
        """Messages, dialogs, spinners, controls and headings."""
        page, negated = self.page, self.negated
        if said := message_with_text(thing):
            tone, content = said
            if content.quoted or (content.has_name and page.showing(content.text)):
                return self._scoped(quoted_message(page, tone, content.text, negated=negated))
            if not negated:
                return self._scoped(reported(page, Area.of(page.root), content, in_messages=True, tone=tone))
        if kind := message_kind(thing):
            return self._scoped(message_shown(page, *kind, negated=negated))
        if thing.quoted or (thing.has_name and not thing.quotations and page.showing(thing.after(v.ARTICLES).text)):
            return None
        widget = noun(thing.after({"any"}), v.WIDGETS)
        if widget.kind:
            return self._widget(thing, v.WIDGETS[widget.kind_word], widget.name)
        head = next((head for head, _, _ in thing.cuts({"for", "to", "that", "in", "on", "next"})), thing)
        control = noun(head.after({"any"}), v.CONTROL_KINDS)
        if control.kind_word in _PAGE_NOUNS:
            return None
        if control.kind == "column" and control.name and head is thing:
            return self._column(control.name)
        if control.kind == "heading" and control.name and head is thing:
            return self._scoped(claim(m.Shows(control.name.text, among="headings", negated=negated)))
        return (
            self._control(thing, control.name if head is thing else None)
            if control.kind in (*_CONTROLS, "picture")
            else None
        )

    def _column(self, name: Phrase) -> Claim:
        seen = [one for page in (self.page, *self.page.earlier) for one in page.snapshot.with_role("columnheader")]
        # A column that was never there by this name may be there by another.
        if not any(has_words(one.text, name.text) for one in seen) and not (name.has_name and seen):
            raise unplaced(f"the {name.text} column")
        scope = self._scope()
        if not scope:
            raise unplaced(self.place.text if self.place else name.text)
        target = m.Pick.of(scope.listing.container.ref) if scope.listing else scope.target
        return claim(m.Shows(name.text, among="columns", target=target, negated=self.negated))

    def _widget(self, thing: Phrase, widget: m.Widget, name: Phrase) -> Claim:
        any_one = self._scoped(claim(m.Visible(widget, negated=self.negated)))
        if not name or widget == "spinner":
            return any_one
        listing = find_listing(self.page, thing) if widget == "table" else None
        found = [listing.container] if listing else find_regions(self.page, thing)
        if len(found) == 1:
            return self._visible(thing, found[0], m.Pick.of(found[0].ref))
        if self.page.snapshot.flagged(widget) or self.page.snapshot.with_role(widget):
            raise unplaced(thing.text)
        return any_one if self.negated else replace(any_one, unplaced=unplaced(thing.text))

    def _visible(self, thing: Phrase, node: Node, target: m.Pick) -> Claim:
        """The locator may not hold the name that the step gives, so that is checked beside it."""
        names = [] if self.negated else [text for text in thing.quotations if has_words(node.text, text)]
        shown: list[m.Check] = [m.Shows(text, target=target) for text in names] or [
            m.Visible(target=target, negated=self.negated)
        ]
        return claim(*shown)

    def _control(self, thing: Phrase, name: Phrase | None) -> Claim:
        page, negated = self.page, self.negated
        scope = self._scope()
        found = [one for one in Finder(page, "any").search(thing) if one.node.shown]
        found = [one for one in found if not scope or any(node.contains(one.node) for node in scope.nodes)]
        exact = bool(name and (name.has_name or name.text[0].isupper()))
        found = [one for one in found if one.literal or not exact]
        if found and name and (label := found[0].node.name) and bare(label) == bare(name.text):
            return self._scoped(claim(m.Shows(name.text, "exact", "controls", negated=negated)))
        if len(found) == 1 and scope:
            return self._visible(thing, found[0].node, found[0].pick)
        for earlier in page.earlier if negated and not found else ():
            if len(before := Finder(earlier, "any").search(thing)) == 1 and (label := before[0].node.name):
                steady = " ".join(word for word in label.split() if not any(map(str.isdigit, word)))
                if steady and has_words(label, steady):
                    check = m.Shows(steady, among="controls", negated=True)
                    return self._scoped(claim(check))
        if (name and exact and not found and not page.showing(name.text)) or (
            name and exact and not negated and not found
        ):
            return self._scoped(claim(m.Shows(name.text, "words" if negated else "exact", "controls", negated=negated)))
        if name and exact and negated and not found and not Finder(page, "any").search(name):
            return self._scoped(claim(m.Shows(name.text, "exact", "controls", negated=True)))
        raise unplaced(thing.text)

    def _named(self, thing: Phrase) -> Claim | None:
        page = self.page
        item = find_item(page, thing)
        if item and item.key and not page.showing(thing.after(v.ARTICLES).text):
            if not (item.nodes or page.knows(item.key) or thing.has_name):
                return None
            return replace(self, listed=True)._text(
                item.key, "exact" if parse("{kind} <called> {name}", thing) else "words"
            )
        named = text_named(page, thing)
        if not named and (self.place or self.listed) and thing.words[0] not in v.ARTICLES:
            alone = any(
                bare(node.text) == bare(thing.text) for one in (page, *page.earlier) for node in one.showing(thing.text)
            )
            # A name that was never on the page, as the exact reader takes it.
            never_there = self.negated and Subjects(page).text_in(thing)
            named = (thing.text, "words") if alone or never_there else None
        if thing.words[-1] in _PAGE_NOUNS or not named:
            return None
        places = page.showing(named[0])
        # An unquoted "Dashboard" is the page, and a link to it in the navigation does not show that it is open.
        if not thing.has_name and not self.listed and not self.place and places and all(map(self._is_signpost, places)):
            return None
        return self._text(*named)

    def _is_signpost(self, node: Node) -> bool:
        return any(one.role in ("link", "tab", "button", "menuitem") for one in around(node)) and not any(
            member.contains(node) for one in content_listings(self.page) for member in one.members
        )

    def _text(self, text: str, match: m.Match) -> Claim:
        page, negated = self.page, self.negated
        scope = self._scope()
        in_a_list = self.listed and not self.place
        if scope and not in_a_list:
            return claim(scope.shows(text, match, negated=negated))
        says_list = in_a_list or any(word in v.LISTING_KINDS for word in (self.place.words if self.place else ()))
        places = page.showing(text)
        main, own = find_listing(page), listing_with(page, text)
        listing = (main or (own if own and not own.frame else None)) if in_a_list else None
        if negated and not places:
            return claim(m.Shows(text, match, negated=True))
        if listing and (not own or own is listing or own.frame or listing.showing(text)):
            return claim(Area.items_of(listing).shows(text, match, negated=negated))
        # It stands only in a sentence, such as 'Nothing matches "x"', on a page that has no list.
        in_passing = all(in_message(node) or bare(text) not in map(bare, _block(node).lines) for node in places)
        cards_before = any(one.kind == "cards" for earlier in page.earlier if (one := listing_with(earlier, text)))
        reason = unplaced(self.place.text if self.place else "the list")
        is_a_label = bool(self.place and self.place.has_name)
        if (
            says_list
            and not is_a_label
            and in_passing
            and not content_listings(page)
            and not (negated and cards_before)
        ):
            return Claim((m.Shows(text, match, "items", negated=negated),), unplaced=None if negated else reason)
        if negated:
            raise reason
        return at_least(page, text, reason)

    def _described(self, thing: Phrase) -> Claim:
        page, negated = self.page, self.negated
        # That an item is in its list does not show that it is open, or closed.
        item = find_item_about(page, thing, any_noun=negated) if self.listed or self.place else None
        if item and item.key:
            return replace(self, listed=True)._text(item.key, "words")
        if set(thing.words) & v.QUALIFIERS:
            raise unplaced(thing.text)
        # Whatever else it may be, a thing that starts with a name is not there while that name is not.
        first = thing.after(v.ARTICLES).tokens[:1]
        if first and thing.is_name(first[0]) and thing.words[-1] not in _PAGE_NOUNS and not page.showing(first[0].text):
            name = first[0].text
            return claim(m.Shows(name, negated=True)) if negated else at_least(page, name, unplaced(thing.text))
        if self.place or self.listed:
            raise unplaced(thing.text)
        plural = thing.words[-1].endswith("s") or thing.words[-1] in v.LISTING_KINDS
        if plural and not negated and (listing := find_listing(page, thing)):
            return claim(m.Count(1, target=m.Pick((listing.hop(),))))
        if found := on_page(page, thing, negated=negated):
            return found
        regions = [] if thing.words[-1] in _PAGE_NOUNS else find_regions(page, thing)
        # Headings side by side are over columns, and are no section.
        regions = [one for one in regions if any(inner.role != "heading" for inner in one.children) or one.own_text]
        if len(regions) == 1 and not page.in_frame(regions[0].parent or page.root):
            return self._visible(thing, regions[0], m.Pick.of(regions[0].ref))
        raise Declined(f'nothing on the page is plainly "{thing.text}"', page_may_help=not negated)


def _block(node: Node) -> Node:
    return next(one for one in around(node) if "inline" not in one.flags or not one.parent)
