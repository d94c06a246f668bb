"""How a move names its element: by nodes of a snapshot while it is resolved, and by a locator once it is stored."""

from typing import Literal

from msgspec import Struct

from qagent.core.fingerprint import Fingerprint


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Part(Data, frozen=True):
    """One link of a locator: a query inside the link before it, and the filters that narrow it."""

    # Playwright's own queries, and then those of the page model, which `runtime/page/locators.js` answers.
    by: Literal[
        "role", "label", "text", "placeholder", "alt", "title", "testid", "css",
        "collection", "record", "cell", "region", "caption", "near",
    ]  # fmt: skip
    value: str
    name: str | None = None
    # Match the name, label or text by whole words, where the rest of it may change between runs.
    loose: bool = False
    showing: str | None = None
    showing_loose: bool = False
    visible: bool = False
    nth: int | None = None
    # The match is an iframe, and the next link looks inside it.
    frame: bool = False
    # One that a collection has, or that a record's key stands under.
    column: str | None = None
    # A digest of what a collection's records are made of, by which one card is still told from any other box.
    look: str | None = None


Locator = tuple[Part, ...]


class Element(Data, tag="element", frozen=True):
    locator: Locator
    # One for each hop of the pick that it was made from.
    prints: tuple[Fingerprint, ...] = ()


class Hop(Data, frozen=True):
    """Nodes of the snapshot: one, or a family of alike ones that a position or a text may narrow."""

    refs: tuple[int, ...]
    family: bool = False
    nth: int | None = None
    showing: str | None = None
    # The ref of a collection's container. The hop is its records if it is a family, and else the collection itself.
    collection: int | None = None
    # Where `showing` stands in a record, and whether it is only some of the words there.
    column: str | None = None
    loose: bool = False
    # The title of the region that the refs make up.
    region: str | None = None


class Pick(Data, tag="pick", frozen=True):
    """What a resolver points at, outermost first. Discovery turns it into an `Element`, and no script holds one."""

    hops: tuple[Hop, ...]

    @classmethod
    def of(cls, ref: int) -> "Pick":
        return cls((Hop((ref,)),))


Target = Element | Pick
