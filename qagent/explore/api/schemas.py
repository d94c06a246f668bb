"""Reads the JSON Schemas of an OpenAPI description, as far as a read-back needs them."""

from collections.abc import Iterator
from typing import Any

from qagent.config.sensitive import sounds_secret
from qagent.language.words import markup_terms

Json = dict[str, Any]
# As long as the `{{unique}}` that it becomes, so that a text keeps its length.
MARK = "qagentuq"
_DEEPEST = 8
_LARGEST_EXACT = 2**53
# A server may well set these itself.
_SERVERS_OWN = frozenset(markup_terms("id uuid version revision slug at timestamp created updated"))


class Schemas:
    def __init__(self, document: Json) -> None:
        self._document = document

    def plain(self, schema: Any, depth: int = 0) -> Json:
        """With its reference followed, its allOf merged, and the null of an optional value left out."""
        if not isinstance(schema, dict) or depth > _DEEPEST:
            return {}
        if isinstance(reference := schema.get("$ref"), str):
            found: Any = self._document if reference.startswith("#/") else {}
            for key in reference.split("/")[1:]:
                found = found.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
            return self.plain(found, depth + 1)
        choices = [self.plain(one, depth + 1) for one in (*schema.get("anyOf", ()), *schema.get("oneOf", ()))]
        choices = [one for one in choices if one.get("type") != "null"]
        merged = dict(schema)
        for part in (*(self.plain(one, depth + 1) for one in schema.get("allOf", ())), *choices[: len(choices) == 1]):
            merged = part | merged | {"properties": part.get("properties", {}) | merged.get("properties", {})}
        return merged

    def of_content(self, holder: Any) -> Json:
        """Of a request body or a response, in OpenAPI 3 or in Swagger 2."""
        holder = self.plain(holder)
        return self.plain(next(iter(holder.get("content", {}).values()), holder).get("schema"))

    def properties(self, schema: Json) -> dict[str, Json]:
        return {name: self.plain(one) for name, one in schema.get("properties", {}).items()}

    def declares(self, schema: Json, path: str) -> bool:
        for name in path.split("."):
            if name not in (known := self.properties(schema)) or known[name].get("writeOnly"):
                return False
            schema = known[name]
        return True

    def marked(self, value: Any, usual: Any, schema: Json, word: str) -> Any:
        """Make free texts unique, so that no write clashes with another, and each can be known again.

        A text that differs from the `usual` one is what its case is about, and keeps its length.
        """
        if isinstance(value, dict):
            known, usual = self.properties(schema), usual if isinstance(usual, dict) else {}
            return {key: self.marked(one, usual.get(key), known.get(key, {}), word) for key, one in value.items()}
        is_text = isinstance(value, str) and "string" in schema.get("type", "")
        if not is_text or schema.keys() & {"enum", "const", "pattern"} or schema.get("format") not in (None, "email"):
            return value
        if value != usual:
            return MARK + value[len(MARK) :] if len(value) >= len(MARK) and "format" not in schema else value
        texts = [f"{MARK}@example.com"] if "format" in schema else [f"{word} {MARK}", MARK.ljust(len(value), "0")]
        fits = (one for one in texts if schema.get("minLength", 0) <= len(one) <= schema.get("maxLength", len(one)))
        return next(fits, value)

    def comparable(self, sent: Any, schema: Json, above: str = "") -> Iterator[tuple[str, Any]]:
        """By path, the values that a server has no reason to tidy, round, hide or replace."""
        for name, rule in self.properties(schema).items() if isinstance(sent, dict) else ():
            value, path = sent.get(name), f"{above}{name}"
            if rule.get("writeOnly") or rule.get("readOnly") or sounds_secret(name):
                continue
            if isinstance(value, dict):
                yield from self.comparable(value, rule, f"{path}.")
            elif isinstance(value, str):
                plain = MARK in value and value.isprintable() and value == " ".join(value.split())
                yield from [(path, value)] * ((plain or value in rule.get("enum", ())) and name != "slug")
            elif _SERVERS_OWN.intersection(markup_terms(name)[-1:]):
                continue
            elif isinstance(value, list):
                yield from [(path, value)] * any(value)
            elif isinstance(value, int | float) and abs(value) < _LARGEST_EXACT:
                # A float may be stored with fewer digits, or as cents.
                exact = isinstance(value, int) and rule.get("type") != "number"
                yield from [(path, value)] * (exact or (abs(value) < 10_000 and round(value, 2) == value))
