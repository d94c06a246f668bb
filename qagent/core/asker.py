"""Lets a model's calls be counted for the flow that makes them."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from qagent.core.run import Usage


class Asker(NamedTuple):
    """The flow on whose behalf models are asked."""

    usage: Usage
    # Told the name of each model before it is asked.
    waits_for: Callable[[str], None]


# Flows run as tasks of their own, and share their models.
ASKER: ContextVar[Asker | None] = ContextVar("asker", default=None)
