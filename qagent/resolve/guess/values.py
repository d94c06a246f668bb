"""Expectations about what a field, a row or a labelled spot holds."""

import re

from qagent.core import moves as m
from qagent.core.resolver import Declined
from qagent.core.snapshot import Node
from qagent.language import vocabulary as v
from qagent.language.words import Phrase, bare, fold, has_words, number, read, senses, terms
from qagent.resolve.acting import Found
from qagent.resolve.guess.claims import Area, Claim, at_least, claim, unplaced
from qagent.resolve.guess.presence import text_named
from qagent.resolve.guess.targets import Finder
from qagent.resolve.listings import Item, find_item, key_in, listing_with
from qagent.resolve.page import Page, around, innermost, is_field, markup
from qagent.resolve.regions import find_regions

_LONGEST_VALUE = 300


def find_field(page: Page, label: Phrase) -> Found | None:
    finder = Finder(page, "value")
    found = [one for one in finder.search(label) if one.literal or not label.has_name]
    # Fields under a heading of their column often have no label but their markup.
    if not found and page.showing(label.text) and label.text.replace(" ", "").isalpha():
        found = [one for one in finder.search(read(label.text.lower())) if not one.node.name]
    return found[0] if len(found) == 1 else None


def literal_value(page: Page, value: Phrase) -> str:
    """The words of a value. "Valid" or "higher than before" describe one, and are not one."""
    if value.quoted:
        return value.text
    if len(value) == 1 and (amount := number(value.words[0])) is not None and not value.text[0].isdigit():
        return str(amount)
    written_as_name = all(value.is_name(token) or token.word in ("of", "and", "&", "-") for token in value.tokens)
    if (written_as_name and not value.quotations) or page.knows(value.text):
        return value.text
    raise Declined(f'"{value.text}" describes a value, and does not give one', page_may_help=True)


def _value_after(mark: Node) -> Node | None:
    """What stands next to a label: the definition of a term, the next cell, the rest of the line."""
    for node in around(mark)[:4]:
        if not node.parent or node.text != mark.text:
            break
        if node.parent.own_text:
            return node.parent
        following = node.parent.children[node.parent.children.index(node) + 1 :]
        if value := next((one for one in following if one.text), None):
            # Headings side by side are over columns.
            return None if value.role == node.role == "heading" and value.tag == node.tag else value
    return None


def _in_wide_row(node: Node) -> bool:
    """In a row of several columns the next cell is another column, and not the value of this one."""
    return any(one.role == "row" and len(one.children) > 2 for one in node.ancestors())


def find_labelled(page: Page, label: Phrase) -> Node | None:
    if found := _labelled_in(page, page.front, label):
        return found
    for name, _, place in label.cuts({"in", "on"}):
        if len(regions := find_regions(page, place)) == 1:
            return _labelled_in(page, regions[0], name)
    return None


def _labelled_in(page: Page, region: Node, label: Phrase) -> Node | None:
    wanted = senses(terms(label.text))
    written = [node for node in region.subtree() if node.own_text and node.shown and wanted]
    written = [
        node
        for node in written
        if not any(one.role in ("link", "button", "tab", "columnheader") for one in around(node))
    ]
    written = [node for node in written if not _in_wide_row(node)]
    holders = [_value_after(node) for node in written if senses(terms(node.text)) == wanted]
    holders += [
        node
        for node in written
        if (head := re.match(r"[^:]+(?=:.*\S)", node.text)) and senses(terms(head[0])) == wanted
    ]
    found = [node for node in dict.fromkeys(holders) if node and len(node.text) < _LONGEST_VALUE]
    if not found and wanted and not label.quoted:
        marked = [
            node
            for node in region.subtree()
            if node.shown and wanted <= markup(node) and 0 < len(node.text) < 80 and len(node.lines) < 3
        ]
        found = innermost(node for node in marked if "control" not in node.flags)
    return found[0] if len(found) == 1 and not any(map(is_field, found[0].subtree())) else None


def labelled_is(page: Page, label: Phrase, holder: Node, value: Phrase, *, negated: bool) -> Claim:
    """ "Is" means all of the value: "Partly paid" is not "Paid"."""
    text = literal_value(page, value)
    place, held = Area.of(holder), page.snapshot.record_around(holder)
    if held and has_words(held[1].node.text, text) and not has_words(holder.text, text):
        raise Declined(f'"{text}" stands near "{label.text}", and not plainly as its value')
    is_anothers = any(bare(one.text) == bare(text) and one.node is not holder for one in page.snapshot.values)
    if is_anothers and text.islower() and not value.quoted and not has_words(holder.text, text):
        raise Declined(f'"{text}" is the value of another label than "{label.text}"')
    head = re.match(r"[^:]+:\s*", holder.text)
    beside = holder.text[head.end() :] if head and senses(terms(head[0])) == senses(terms(label.text)) else holder.text
    alone = any(bare(line) == bare(text) for line in (*holder.lines, *(one.text for one in holder.subtree())))
    one_number = re.fullmatch(r"\W*[\d.,]+\W*", text) and len(re.findall(r"\d[\d.,]*", beside)) == 1
    if one_number and not negated and not any(map(str.isalpha, holder.text)):
        return claim(m.Assert(m.Subject("element"), (m.Test("is", text),), target=place.target))
    if negated or one_number:
        return claim(place.shows(text, negated=negated))
    if beside != holder.text and head and (bare(beside) == bare(text) or not has_words(beside, text)):
        return claim(place.shows(head[0] + text))
    if has_words(beside, text) and not alone:
        raise Declined(
            f'"{label.text}" shows "{beside[:80]}", which is more than "{text}"', wording=f'{label.text} shows "{text}"'
        )
    return claim(place.shows(text, "exact"))


def item_named(page: Page, phrase: Phrase) -> Item | None:
    """ "The row for Ada", "the first row", "the item" where there is one, or just "Ada" where she is in a list."""
    if item := find_item(page, phrase):
        return item
    named = text_named(page, phrase)
    listing = named and listing_with(page, named[0])
    return Item(listing, key=named[0]) if named and listing and not listing.frame else None


def column_value(item: Item, content: Phrase) -> tuple[str, str] | None:
    """From "the status live" or "Ada as its author": the value, and the column that it must stand in."""
    content = content.after(v.ARTICLES)
    for cut in range(len(content) - 1, 0, -1):
        for label, value in ((content[:cut], content[cut:]), (content[-cut:], content[:-cut])):
            column = column_named(item, label)
            # What a record is called by is no more to be said of it.
            if item.listing and item.key and column == key_in(item.listing.collection, item.key).column:
                continue
            value = value.after({"of", "as", "is", "by"}).before(v.ARTICLES | {"in", "as", "under"})
            rows = item.listing.items if item.listing else []
            is_a_value = all(map(value.is_name, value.tokens)) or any(has_words(row.text, value.text) for row in rows)
            if column and value and (value.quoted or (is_a_value and not set(value.words) & v.QUALIFIERS)):
                return value.text, column
    return None


def column_named(item: Item, label: Phrase) -> str | None:
    columns = item.listing.columns if item.listing else []
    readings = (terms(label.text), terms(label.before({"number", "address"}).text))
    return next((one for wanted in readings for one in columns if wanted and terms(one) == wanted), None)


def _cell(page: Page, item: Item, content: Phrase) -> tuple[str, str | None]:
    content = content if page.showing(content.text) else content.after(v.ARTICLES)
    if content.text.endswith(("'s", "’s")) and not page.knows(content.text):
        return content.text[:-2], None
    columns = item.listing.columns if item.listing else []
    if placed := column_value(item, content):
        return placed
    if not content.quoted and column_named(item, content):
        raise Declined(f'"{content.text}" is a column, and the step does not say what is under it')
    if content.quoted or any(has_words(node.text, content.text) for node in item.nodes) or page.knows(content.text):
        return content.text, None
    names = [index for index, token in enumerate(content.tokens) if content.is_name(token)]
    run = content[names[0] : names[-1] + 1] if names else content[:0]
    rest = [word for index, word in enumerate(content.words) if index not in names]
    labelled = rest and any(has_words(node.text, rest[0]) for node in item.nodes)
    if (
        len(run) != len(names)
        or not run
        or len(rest) > (0 if columns else 1)
        or set(rest) & (v.QUALIFIERS | v.STOP_WORDS)
    ):
        raise Declined(f'"{content.text}" is not plainly a text of the row', wording='the row for Ada shows "Active"')
    return (content.text if labelled or (rest and run.text.isdecimal()) else run.text), None


def item_shows(
    page: Page, item: Item, content: Phrase, *, negated: bool, exact: bool = False, is_called: bool = False
) -> Claim:
    """With `is_called`, the content says which item it is, and so has to stand where the items' keys do."""
    if item.key and not item.nodes:
        # "The newer one" describes its row, and does not quote it.
        if item.key.isalpha() and item.key.islower() and not page.knows(item.key):
            raise unplaced(f"the row for {item.key}")
        return at_least(page, item.key, unplaced(f"the row for {item.key}"))
    if not item.listing or (item.key and len(item.nodes) > 1):
        raise Declined(f'{len(item.nodes)} rows show "{item.key}"', wording="a text that only one of them shows")
    target = m.Pick((item.hop,))
    checks: list[m.Check] = []
    # A missing row would satisfy a denial, so the row itself is checked first.
    if item.only or negated:
        checks.append(m.Count(1, 1, target=target))
    whole = content.quoted or page.knows(content.text)
    for part in [content] if whole else content.split({"and", ","}) or [content]:
        text, column = _cell(page, item, part)
        match: m.Match = "exact" if exact else "words" if part.quoted or negated else "stated"
        if is_called and not column and not negated and (key := key_in(item.listing.collection, text)).records:
            column, match = key.column, match if key.loose else "exact"
        checks.append(m.Shows(text, match, column=column, target=target, negated=negated))
    return claim(*checks)


def field_holds(page: Page, field: Found, value: Phrase, *, negated: bool, partly: bool = False) -> Claim:
    is_an_option = not value.quoted and fold(value.text) in map(fold, field.node.options)
    text = value.text if is_an_option else literal_value(page, value)
    # An unquoted value is not held to its capitals.
    if not value.quoted and fold(text) == fold(field.node.value or ""):
        text = field.node.value or ""
    check = m.Holds(text, partly, target=field.pick, negated=negated)
    return claim(check)
