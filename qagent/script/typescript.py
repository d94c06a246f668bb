"""Prints lowered calls as TypeScript. All escaping happens in `_escaped`, so that text stays text."""

import re
from typing import Any

from qagent.core.template import Placeholder, split
from qagent.script.lower import Assertion, Call, Chain, Query, Seen, Words

_SHORT_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def _escaped(text: str, quote: str) -> str:
    def escape(char: str) -> str:
        if char in _SHORT_ESCAPES:
            return _SHORT_ESCAPES[char]
        if char == quote:
            return "\\" + char
        return char if char.isprintable() else f"\\u{{{ord(char):x}}}"

    escaped = "".join(map(escape, text))
    return escaped.replace("${", "\\${") if quote == "`" else escaped


def string(text: str) -> str:
    quote = '"' if "'" in text and '"' not in text else "'"
    return quote + _escaped(text, quote) + quote


def comment(text: str) -> str:
    return "// " + "".join(char if char.isprintable() else " " for char in text)


def _lookup(placeholder: Placeholder) -> str:
    if placeholder.kind == "variable":
        name = placeholder.name
        return f"flow.values.{name}" if _IDENTIFIER.fullmatch(name) else f"flow.values[{string(name)}]"
    if placeholder.kind == "env" and placeholder.name.startswith("QAGENT_AUTH_") and placeholder.default is None:
        return f"flow.credential({string(placeholder.name)})"
    default = "" if placeholder.default is None else f", {string(placeholder.default)}"
    return f"{'secret' if placeholder.kind == 'secret' else 'env'}({string(placeholder.name)}{default})"


def _template(template: str) -> str:
    parts: list[str | Placeholder] = []
    for part in split(template):
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    if len(parts) <= 1:
        only = parts[0] if parts else ""
        return string(only) if isinstance(only, str) else _lookup(only)
    return "`" + "".join(_escaped(p, "`") if isinstance(p, str) else f"${{{_lookup(p)}}}" for p in parts) + "`"


def camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)


def expression(value: Any) -> str:
    match value:
        case str():
            return _template(value)
        case bool():
            return str(value).lower()
        case Words():
            return f"words({_template(value.text)})"
        case Seen():
            return f"seen({expression(value.query)})"
        case Chain():
            return "page" + "".join(map(_query, value.queries))
        case list():
            return f"[{', '.join(map(expression, value))}]"
        case dict():
            keys = {key: key if _IDENTIFIER.fullmatch(key) else string(key) for key in value}
            # Written any other way, this key sets the object's prototype.
            keys["__proto__"] = "['__proto__']"
            return "{ " + ", ".join(f"{keys[key]}: {expression(item)}" for key, item in value.items()) + " }"
    return "null" if value is None else repr(value)


def _arguments(args: tuple[Any, ...], options: dict[str, Any]) -> str:
    named = {camel(name): value for name, value in options.items()}
    return ", ".join(map(expression, (*args, named) if named else args))


def _query(query: Query) -> str:
    return f".{camel(query.method)}({_arguments(query.args, query.options)})"


def code(lowered: Call | Assertion) -> str:
    """The call without its `await`, as reports quote it."""
    if isinstance(lowered, Assertion):
        subject = expression(lowered.subject) if lowered.subject else "page"
        return f"expect({subject}).{lowered.matcher}({_arguments(lowered.args, lowered.options)})"
    if isinstance(lowered.receiver, Chain):
        return expression(lowered.receiver) + _query(lowered.query)
    return ("page.keyboard" if lowered.receiver == "keyboard" else lowered.receiver) + _query(lowered.query)


def statement(lowered: Call | Assertion) -> str:
    if isinstance(lowered, Call) and lowered.opens_page:
        return f"await flow.opens(() => {code(lowered)});"
    return f"await {code(lowered)};"
