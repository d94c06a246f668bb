"""Turn a command that is written as one text into its arguments. No shell ever sees it."""

import re
import shlex

from qagent.config.problems import quoted
from qagent.core import template

# Holds a placeholder's place during the split. No argument of a process can contain it.
_MASK = "\0"
_QUOTED_OR_OPERATOR = re.compile(
    r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+"|(?P<operator>[|&;<>]+|\$\(|[()`\n])|\$(?P<variable>[A-Za-z_]\w*)""", re.DOTALL
)


def arguments(command: str | list[str]) -> list[str]:
    """Raises `ValueError` with the cause, which does not quote the command: it may hold a password."""
    if _MASK in "".join(command):
        raise ValueError("a command cannot hold \\u0000. Remove it.")
    words = _split(command.strip()) if isinstance(command, str) else command
    if not words or not words[0].strip():
        raise ValueError('the command names no program. Start with one, as in ["node", "seed.js"].')
    return words


def _split(text: str) -> list[str]:
    held = (found[0] for found in template.PLACEHOLDER.finditer(text))
    masked = template.PLACEHOLDER.sub(_MASK, text)
    try:
        words = shlex.split(masked)
    except ValueError:
        raise ValueError(
            "the command has an open quote, or ends in a backslash. Close it, or write the command as a list."
        ) from None
    for found in _QUOTED_OR_OPERATOR.finditer(masked):
        if found["operator"]:
            raise ValueError(
                f"{quoted(found['operator'])} needs a shell, and a command runs without one. "
                "Put the command in a script and run that, or quote the character if it is plain text."
            )
        if found["variable"]:
            raise ValueError("$NAME needs a shell, and a command runs without one. Write ${NAME}, or quote the $.")
    return [re.sub(_MASK, lambda _: next(held), word) for word in words]
