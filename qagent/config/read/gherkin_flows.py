"""Flows in Gherkin: a scenario is a flow, and an outline is a flow with examples."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gherkin.errors import CompositeParserException, ParserException
from gherkin.parser import Parser

from qagent.config.read.flow_file import FlowFile, TableRow, error_at, table_row
from qagent.config.read.sentences import reaches_beyond_page
from qagent.core.errors import QAgentError

Node = Mapping[str, Any]

_VERBS = (
    r"(?:double|right|triple)[- ]click|click|tap|hover|fill|type|enter|select|choose|pick|check|uncheck|tick|untick"
    r"|press|upload|attach|drag|scroll|wait|verify|remember|go|navigate|visit|open|reload|refresh|search|set|clear"
    r"|append|focus|resize|advance|accept|dismiss|close|submit|switch|log (?:in|out)|sign (?:in|out)|optionally"
)
# "Then search results are shown" starts with a verb too, so without "I" more is needed.
_PLAINLY_AN_ACTION = re.compile(
    rf"I (?:{_VERBS})\b|(?:{_VERBS}) (?:[\"'`“]|(?:the|on|to|for|until|that|as)\s)|(?-i:click|verify|optionally) "
    r"|(?:reload|go back|go forward)\Z",
    re.IGNORECASE,
)
_I = re.compile(r"\AI\s+(?!(?:am|have|see|should|can|cannot|do)\b)", re.IGNORECASE)
_ON_A_PAGE = re.compile(r"I(?: am|['’]m) (?:on|at) (?P<page>.+)", re.IGNORECASE)
_ADDRESS = re.compile(r"[\"'`“]?((?:/|https?://|\$\{|\{\{)(?:\{\{.*?\}\}|[^\s\"'`”])*)[\"'`”]?")
_LOGGED_IN = re.compile(r"\AI(?: am|['’]m) (?:logged|signed) in(?= as |\Z)", re.IGNORECASE)
_LIKE_A_STEP = re.compile(r"\s*(?:given|when|then|and|but)\b", re.IGNORECASE)


def read_gherkin(text: str, path: Path) -> FlowFile:
    try:
        document: Node = Parser().parse(text)
    except CompositeParserException as error:
        raise _syntax_error(error.errors[0], path) from None
    except ParserException as error:
        raise _syntax_error(error, path) from None
    file = FlowFile()
    for node in _described(document.get("feature", {})):
        _refuse_steps_in_description(node, text, path)
    for scenario, background, tags in _scenarios(document.get("feature", {}), [], []):
        _add_flow(file, path, scenario, background, tags)
    if not file.data["flows"]:
        raise error_at(path, 1, 'there is no scenario here. Write "Feature: Shop", and under it "Scenario: Sign up".')
    return file


def _syntax_error(error: ParserException, path: Path) -> QAgentError:
    cause = re.sub(r"\A\(\d+:\d+\): ", "", str(error))
    # The parser quotes the line, which may hold a password, and lists its own names for tokens.
    if "expected:" in cause:
        cause = 'Gherkin does not allow this here. Start with "Feature:", "Scenario:", Given, When, Then, And or #'
    return error_at(path, error.location["line"], f"{cause}.")


def _tags(node: Node) -> list[str]:
    return [tag["name"].removeprefix("@") for tag in node.get("tags", ())]


def _scenarios(holder: Node, background: list[Node], tags: list[str]) -> Iterator[tuple[Node, list[Node], list[str]]]:
    """`holder` is a feature or a rule."""
    tags = tags + _tags(holder)
    for child in holder.get("children", ()):
        if "background" in child:
            background = background + child["background"]["steps"]
        elif "rule" in child:
            yield from _scenarios(child["rule"], background, tags)
        else:
            yield child["scenario"], background, tags + _tags(child["scenario"])


def _described(holder: Node) -> Iterator[Node]:
    for child in holder.get("children", ()):
        yield from _described(child["rule"]) if "rule" in child else child.values()


def _refuse_steps_in_description(node: Node, text: str, path: Path) -> None:
    """The parser takes a misspelt first step for a description, which would leave it out."""
    for words in filter(_LIKE_A_STEP.match, node["description"].splitlines()):
        lines = enumerate(text.split("\n")[node["location"]["line"] :], node["location"]["line"] + 1)
        line = next((number for number, one in lines if one.strip() == words.strip()), node["location"]["line"])
        raise error_at(
            path, line, "Gherkin reads this as a description. Start a step with Given, When or Then and a plain space."
        )


def _add_flow(file: FlowFile, path: Path, scenario: Node, background: list[Node], tags: list[str]) -> None:
    line = scenario["location"]["line"]
    if not scenario["steps"]:
        raise error_at(path, line, "this scenario has no steps. Add some that start with Given, When or Then.")
    rows = [row for examples in scenario["examples"] for row in _rows(examples, path)]
    columns = {name for _, row in rows for name in row}

    def with_variables(text: str) -> str:
        return re.sub(r"<([^<>]+)>", lambda found: f"{{{{{found[1]}}}}}" if found[1] in columns else found[0], text)

    steps: list[tuple[int, Any]] = []
    for written, in_outline in ((background, False), (scenario["steps"], True)):
        is_outcome = False
        for step in written:
            if argument := step.get("dataTable") or step.get("docString"):
                kind = "data table" if "dataTable" in step else "doc string"
                raise error_at(
                    path,
                    argument["location"]["line"],
                    f"no step reads a {kind}. Put its values in the sentences, or in the Examples of an outline.",
                )
            if step["keywordType"] in ("Context", "Action", "Outcome"):
                is_outcome = step["keywordType"] == "Outcome"
            text = with_variables(step["text"]) if in_outline else step["text"]
            steps.append((step["location"]["line"], _step(text, is_outcome=is_outcome)))
    flow: dict[str, Any] = {"name": with_variables(scenario["name"])}
    file.add(flow | ({"tags": list(dict.fromkeys(tags))} if tags else {}), line, steps=steps, examples=[*rows])


def _rows(examples: Node, path: Path) -> Iterator[tuple[int, TableRow]]:
    if not examples["tableBody"]:
        raise error_at(path, examples["location"]["line"], "these Examples have no rows. Add a header and a row.")
    header = [cell["value"] for cell in examples["tableHeader"]["cells"]]
    for written in examples["tableBody"]:
        line = written["location"]["line"]
        row = table_row(path, line, header, [cell["value"] for cell in written["cells"]])
        row.tags = tuple(_tags(examples))
        yield line, row


def _step(text: str, *, is_outcome: bool) -> str | dict[str, str]:
    sentence = _I.sub("", text)
    if is_outcome and not (_PLAINLY_AN_ACTION.match(text) or reaches_beyond_page(sentence)):
        return {"action": "verify", "expect": text}
    if found := _ON_A_PAGE.fullmatch(text):
        address = _ADDRESS.fullmatch(found["page"])
        return {"action": "navigate", "target": address[1]} if address else f"go to {found['page']}"
    return _LOGGED_IN.sub("log in", sentence)
