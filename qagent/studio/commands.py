"""What the studio's page can ask for."""

from msgspec import Struct

from qagent.studio.screen import Input


class _Command(Struct, tag_field="do", tag=lambda name: name.lower(), forbid_unknown_fields=True):
    pass


class Open(_Command):
    name: str


class Create(_Command):
    name: str
    role: str | None = None


class Type(_Command):
    text: str
    # It is added without being taken.
    untried: bool = False


class Rewrite(_Command):
    place: int
    text: str


class Delete(_Command):
    place: int


class Reorder(_Command):
    place: int
    to: int


class Unique(_Command):
    place: int


class RunTo(_Command):
    """Until the browser stands after this many steps."""

    count: int
    afresh: bool = False


class Recording(_Command):
    on: bool


class Point(_Command):
    x: float
    y: float


class Use(_Command):
    inputs: list[Input]


class Complete(_Command):
    text: str


class Save(_Command):
    pass


class Revert(_Command):
    pass


class Stop(_Command):
    pass


class Decide(_Command):
    id: str
    accept: bool


Command = (Open | Create | Type | Rewrite | Delete | Reorder | Unique | RunTo) | (
    Recording | Point | Use | Complete | Save | Revert | Stop | Decide
)
