"""Placeholders in text: `${VAR}`, `${VAR:-default}`, `{{name}}`, and a whole string `secret:KEY`.

Flows and scripts hold templates, and values are filled in only at the moment of use.
`{{}}` stands for nothing. It is how `literal` breaks up page text that looks like a placeholder.
"""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

PLACEHOLDER = re.compile(
    r"\Asecret:(?P<secret>\S+)\Z"
    r"|\$\{(?P<env>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}"
    r"|\{\{\s*(?P<variable>[A-Za-z_][\w.-]*|)\s*\}\}"
)
# The keys of a role whose values a script reads from the environment.
CREDENTIALS = ("username", "password", "cookie", "totp")
_LOOKALIKE = re.compile(r"\A(?=secret:)|(?<=[{$])(?=\{)")


class Placeholder(NamedTuple):
    kind: Literal["env", "secret", "variable"]
    name: str
    default: str | None
    written: str


def split(template: str) -> list[str | Placeholder]:
    """Cut a template into plain text and placeholders."""
    parts: list[str | Placeholder] = []
    position = 0
    for match in PLACEHOLDER.finditer(template):
        parts.append(template[position : match.start()])
        position = match.end()
        if match["secret"]:
            parts.append(Placeholder("secret", match["secret"], None, match[0]))
        elif match["env"]:
            parts.append(Placeholder("env", match["env"], match["default"], match[0]))
        elif match["variable"]:
            parts.append(Placeholder("variable", match["variable"], None, match[0]))
    return [part for part in [*parts, template[position:]] if part != ""]


def placeholders(templates: Iterable[str]) -> list[Placeholder]:
    found = (part for template in templates for part in split(template) if isinstance(part, Placeholder))
    return list(dict.fromkeys(found))


def fill(template: str, value_of: Callable[[Placeholder], str]) -> str:
    return "".join(part if isinstance(part, str) else value_of(part) for part in split(template))


def literal(text: str) -> str:
    """Return the template that stands for exactly this text."""
    return _LOOKALIKE.sub("{{}}", text)


def credential_name(role: str, field: str) -> str:
    """The variable from which a spec reads one of a role's `CREDENTIALS`."""
    return f"QAGENT_AUTH_{re.sub(r'[^A-Za-z0-9]', '_', role).upper()}_{field.upper()}"


def credential(role: str, field: str) -> str:
    """The template that a script holds in place of one of a role's `CREDENTIALS`."""
    return f"${{{credential_name(role, field)}}}"
