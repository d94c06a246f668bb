"""Which system text the host has to be shown with a question. It has one context for all the conversations."""

_ONE_AT_A_TIME = "Here a reply is always one call: wait for its result, and use only the latest page's refs."
_AS_BEFORE = "The rules for steps apply again, as they were given before."


class Rules:
    """One job's own. Its first question is about a step, so that one has the main rules."""

    def __init__(self) -> None:
        self._main: str | None = None
        self._last: str | None = None

    def to_show(self, system: str, *, anew: bool) -> list[str]:
        last, self._last = self._last, system
        if system == last and not anew:
            return []
        if system == self._main and not anew:
            return [_AS_BEFORE]
        self._main = self._main or system
        return [system, "", _ONE_AT_A_TIME] if system == self._main else [system]
