"""Splits a template into regions that are rendered whole or not at all, each with its literal texts and names."""

import html
import re
from dataclasses import dataclass, field

from qagent.core.touched import mark

TEMPLATES = frozenset(
    [".html", ".htm", ".j2", ".jinja", ".jinja2", ".njk", ".twig", ".liquid", ".hbs", ".handlebars", ".mustache"]
)
_TAG = re.compile(r"\{#.*?#\}|<!--.*?-->|\{%.*?%\}|\{\{.*?\}\}\}?", re.DOTALL)
_WORD = re.compile(r"\{%[-+]?\s*(\w+)|\{\{~?\s*([#^/]|else\b)")
# Logic in a syntax that is not read here, or markup that a script renders later.
_OTHER_TEMPLATE_SYNTAX = re.compile(
    r"<[%?]|<template\b|@(?:if|for|foreach)\b|\s(?:v-|x-|ng-|\*ng|th:)(?:if|for|each|repeat)", re.I
)
_ATTRIBUTE = re.compile(r"""\s(id|class|name|title|alt|placeholder|aria-label|data-(?:test|qa|cy)[\w-]*)="([^"]*)\"""")
_TEXT = re.compile(r">([^<>\0]+)<")
_CODE = re.compile(r"<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_BRANCHES = ("else", "elif", "elsif", "elseif", "empty", "when")
# These wrap their content without deciding whether it is rendered.
_WRAPPERS = ("block", "with", "spaceless", "autoescape")


@dataclass
class TemplateBlock:
    start: int
    end: int
    certain: bool
    source: list[str] = field(default_factory=list)

    def texts(self) -> list[str]:
        markup = _CODE.sub("\0", "\0".join(self.source))
        found = _TEXT.findall(markup)
        for name, value in _ATTRIBUTE.findall(markup):
            found += value.split() if name == "class" else [value]
        return list(
            {one: text for text in map(html.unescape, found) if "\0" not in text and (one := mark(text))}.values()
        )


def regions(template: str) -> list[TemplateBlock]:
    """None at all when the template's logic cannot be followed."""
    if _OTHER_TEMPLATE_SYNTAX.search(template):
        return []
    last = template.count("\n") + 2
    paired = set(re.findall(r"\{%[-+]?\s*end(\w+)", template)) | {"#", "^"}
    found = [TemplateBlock(0, last, certain=True)]
    inside = found[:]
    position, line = 0, 1
    for tag in _TAG.finditer(template):
        inside[-1].source.append(template[position : tag.start()])
        line += template.count("\n", position, tag.end())
        position = tag.end()
        word = (opening[1] or opening[2]) if (opening := _WORD.match(tag[0])) else ""
        if word in _BRANCHES or word.startswith(("end", "/")):
            if len(inside) == 1:
                return []
            inside.pop().end = line
        if word in _BRANCHES or word in paired:
            inside.append(TemplateBlock(line, last, inside[-1].certain and word in _WRAPPERS))
            found.append(inside[-1])
    inside[-1].source.append(template[position:])
    return found if len(inside) == 1 else []
