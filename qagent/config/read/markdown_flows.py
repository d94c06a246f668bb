"""Flows in Markdown: a `##` heading names one, and its list items are the steps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from qagent.config.problems import quoted, shown_path
from qagent.config.read.flow_file import FlowFile, error_at, table_row
from qagent.config.read.sentences import reaches_beyond_page
from qagent.core.flow import QUOTATION

# The explorer's test plan has its flows one level down, under this heading, and then a list of pages.
EXPLORED_HEADING = "Flows that worked"

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=\w+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_SETTING = re.compile(r"(role|tags|depends on|examples): *(\S.*)", re.IGNORECASE)
_ESCAPE = r"\\(?P<escaped>[\\`*_\[\]<>|&~!#])"
_LITERAL = re.compile(rf"{_ESCAPE}|(?P<ticks>`+)(?P<code>.+?)(?P=ticks)")
# Only outside quotes, and only around whole words: "2*3*4" and **/api/** are not emphasis.
_MARKUP = re.compile(
    rf"\\.|{QUOTATION}|<!--.*?-->|<(?P<url>https?://[^\s>]+)>"
    r"|(?<!\S)(?P<mark>\*\*?|__?)(?P<emphasized>[\w\"'`“](?:.*?[^\s\\])??)(?P=mark)(?![^\s.,;:])"
)
_LIKE_A_STEP = re.compile(r"\s*(?:[•◦▪–]|(?:-|\d+\.|##+)[^\W\d])")
_CHECKBOX = re.compile(r"\A\[[ xX]\] +")
# How the plans of release 1.0 word two actions.
_NAVIGATE = re.compile(r"navigate (?P<target>(?:/|https?://)\S*)")
_SELECT = re.compile(r'select (?P<field>".+) with "(?P<value>.*)"')


@dataclass
class _Section:
    level: int
    title: str
    line: int
    nodes: list[SyntaxTreeNode] = field(default_factory=list)


def read_markdown(text: str, path: Path) -> FlowFile:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    root = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text))
    is_explored = any(node.tag == "h2" and _words(node) == EXPLORED_HEADING for node in root.children)
    level, file = 3 if is_explored else 2, FlowFile()
    for section in _sections(root, level):
        if section.level == level:
            _add_flow(file, section, path, is_explored=is_explored)
        elif (
            file.data["flows"] and not (is_explored and section.title == "Pages") and any(map(_is_list, section.nodes))
        ):
            file.warnings.append(
                f"{shown_path(path)}:{section.line}: the list under this is no flow. Write {'#' * level} for one."
            )
    if not file.data["flows"] and not is_explored:
        raise error_at(
            path, 1, "there is no flow here. Write a heading such as ## Sign up, and a list of steps under it."
        )
    return file


def _sections(root: SyntaxTreeNode, level: int) -> list[_Section]:
    sections = [_Section(0, "", 1)]
    for node in root.children:
        if node.type == "heading" and int(node.tag[1]) <= level:
            sections.append(_Section(int(node.tag[1]), _words(node), _line(node)))
        else:
            sections[-1].nodes.append(node)
    return sections


def _add_flow(file: FlowFile, section: _Section, path: Path, *, is_explored: bool) -> None:
    items = [item for node in section.nodes if _is_list(node) for item in node.children]
    steps = [(_line(item), _step(item, path)) for item in items]
    _refuse_lookalikes(section, path)
    settings = list(_settings(section, path))
    if not steps:
        file.warnings.append(
            f"{shown_path(path)}:{section.line}: {quoted(section.title)} has no list of steps, so it is not a flow."
        )
        return
    for line, step in steps if is_explored else ():
        if reaches_beyond_page(step):
            raise error_at(path, line, "an explorer's plan may only act on the page. Move this flow to your own file.")
    rows = [row for node in section.nodes if node.type == "table" for row in _rows(node, path)]
    keys = [key for _, key, _ in settings] + ["examples"] * bool(rows)
    for line, key, _ in settings:
        if keys.count(key) > 1:
            raise error_at(path, line, f"this flow has its {key} twice. Keep one.")
    flow = {"name": section.title} | {key: value for _, key, value in settings}
    location = file.add(flow, section.line, steps=steps, examples=rows)
    file.lines |= {(*location, key): line for line, key, _ in settings}


def _refuse_lookalikes(section: _Section, path: Path) -> None:
    """Such a line would be left out as prose, or become the end of the step above it."""
    for node in (inner for outer in section.nodes for inner in outer.walk() if inner.type == "paragraph"):
        for line, text in enumerate(node.children[0].content.split("\n"), _line(node)):
            if _LIKE_A_STEP.match(text):
                raise error_at(
                    path, line, 'Markdown reads this as prose. Start a step with "- ", and a name with "## ".'
                )


def _settings(section: _Section, path: Path) -> Iterator[tuple[int, str, Any]]:
    for node in section.nodes:
        lines = node.children[0].content.splitlines() if node.type == "paragraph" else []
        for line, text in enumerate(lines, _line(node)):
            if found := _SETTING.fullmatch(_plain(text)):
                key, value = found[1].lower().replace(" ", "_"), found[2].strip("`")
                yield line, key, re.split(r"\s*,\s*", value) if key == "tags" else value
        hidden = node.type == "code_block" and re.match(r"\s*(?:[-*+]|\d+[.)]) ", node.content)
        if hidden or (
            node.type == "html_block" and re.search(r"(?m)\A(?!\s*<!--)(?s:.*)^(?:[-*+]|\d+[.)]) ", node.content)
        ):
            raise error_at(
                path, _line(node), "Markdown sees no list here. Put an empty line before it, with no indent."
            )


def _step(item: SyntaxTreeNode, path: Path) -> str | dict[str, str]:
    parts = [node for node in item.children if not (node.type == "html_block" and node.content.startswith("<!--"))]
    if len(parts) != 1 or parts[0].type != "paragraph":
        raise error_at(
            path,
            _line(parts[-1] if parts else item),
            "a step is one sentence, with nothing nested under it. Give this an item of its own, or remove it.",
        )
    sentence = _CHECKBOX.sub("", _words(parts[0]))
    found = _NAVIGATE.fullmatch(sentence) or _SELECT.fullmatch(sentence)
    return {"action": sentence.split()[0]} | found.groupdict() if found and ", expect " not in sentence else sentence


def _rows(table: SyntaxTreeNode, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    rows = [(_line(row), list(map(_words, row.children))) for part in table.children for row in part.children]
    if len(rows) == 1:
        raise error_at(path, rows[0][0], "this table of examples has no rows. Add one, or remove the table.")
    for line, cells in rows[1:]:
        yield line, table_row(path, line, rows[0][1], [re.sub(r"\A`(.*)`\Z", r"\1", cell) for cell in cells])


def _is_list(node: SyntaxTreeNode) -> bool:
    return node.type in ("bullet_list", "ordered_list")


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def _words(node: SyntaxTreeNode) -> str:
    return _plain(re.sub(r"\s*\n\s*", " ", node.children[0].content))


def _plain(source: str) -> str:
    """From the source and not from its rendering, which would take a sentence's backticks, stars and backslashes."""

    def unmarked(found: re.Match[str]) -> str:
        return found["url"] or found["emphasized"] or ("" if found[0].startswith("<!--") else found[0])

    def unescaped(found: re.Match[str]) -> str:
        return found["escaped"] or found[0]

    return _LITERAL.sub(unescaped, _MARKUP.sub(unmarked, source)).strip()
