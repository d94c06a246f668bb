"""What discovery raises. Apart from it, so that a replay can tell these without importing a resolver."""

from qagent.core.errors import NotPlaced


class CheckNotRead(NotPlaced):
    """Every resolver declined a step's expectation. Its action, if it has one, was done."""
