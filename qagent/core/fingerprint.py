"""What an element was and what stood around it, kept so that it can be found again."""

from msgspec import Struct


class Fingerprint(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tag: str
    role: str = ""
    # Empty for an element whose own words are what a check tests.
    label: str = ""
    type: str = ""
    # id, name, value, testid, href, title, placeholder, alt.
    attributes: dict[str, str] = {}
    # The words of its classes and its icon.
    markup: str = ""
    form: str = ""
    # The texts just before and after it.
    neighbours: tuple[str, str] = ("", "")
    # The title of the nearest part of the page that has one.
    section: str = ""
    # The text that tells its row from the others, when it is in one.
    row: str = ""
    path: str = ""
    # Its index among the like elements near it, and how many there are.
    order: tuple[int, int] = (0, 1)
    centre: tuple[int, int] = (0, 0)
    # Short digests of what identified the other elements that could have served.
    others: str = ""
    # It stands for the items of a list, which a position or a text may narrow.
    family: bool = False
    nth: int | None = None
    showing: str | None = None
