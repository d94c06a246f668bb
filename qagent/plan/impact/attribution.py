"""Attributes one changed file of the app. Each rule gives matches, none when no flow reaches the file, or None."""

import re
from collections.abc import Iterator, Sequence

from qagent.core.touched import mark
from qagent.plan.impact.edits import FileEdit
from qagent.plan.impact.evidence import Evidence, Flows, Match, Served, is_idle
from qagent.plan.impact.markup import TEMPLATES, regions
from qagent.plan.impact.server import has_neighbours, never_imported, used_in_server

# Fewer texts and names than this do not tell one template from another.
_TELLING = 3
_MOST_COMPARED = 40
# A folder from which this many files were requested is served file by file, and is no bundler's input.
_NEIGHBOURS = 3
_RULE = re.compile(r"(?<![^{};])([^{};]*)\{[^{}]*\}")


def _script(edit: FileEdit, served: Served) -> Iterator[Match]:
    measured = 0
    for source, flows in served.sources.items():
        if source.idle and source.digest in edit.digests and edit.blocks is not None:
            measured |= flows
            if ran := next((block for block in edit.blocks if not is_idle(source, block.lines)), None):
                yield Match(flows, edit.line_in(ran.lines), f"ran this part of {served.path}")
    yield Match(served.flows & ~measured, edit.first_line, f"loaded {served.path}")


def _may_swallow_rules(edit: FileEdit) -> bool:
    """A bracket, a quote or a comment that is left open takes the rules after it along."""

    def balance(text: str) -> list[int]:
        pairs = [("(", ")"), ("[", "]"), ("{", "}"), ("/*", "*/")]
        return [text.count(left) - text.count(right) for left, right in pairs] + [text.count(one) % 2 for one in "'\""]

    return any(balance("".join(hunk.removed)) != balance("".join(hunk.added)) for hunk in edit.hunks)


def _selectors(text: str, spans: Sequence[range]) -> list[tuple[int, str]] | None:
    """Those of the rules on these lines. None when one of the lines holds something else."""
    text = re.sub(r"/\*.*?\*/", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    wanted = {line for span in spans for line in span}
    rest = _RULE.sub(lambda rule: "\n" * rule[0].count("\n"), text).split("\n")
    if any(rest[line - 1].strip() for line in wanted if 0 < line <= len(rest)):
        return None
    found, position, line = [], 0, 1
    for rule in _RULE.finditer(text):
        start = rule.end() - len(rule[0].lstrip())
        line += text.count("\n", position, start)
        position = start
        if changed := wanted.intersection(range(line, line + text.count("\n", start, rule.end()) + 1)):
            found.append((min(changed), " ".join(rule[1].split())))
    return found


def _style(edit: FileEdit, served: Served, evidence: Evidence) -> Iterator[Match]:
    old = _selectors(edit.old_text, [range(one.old_start, one.old_start + len(one.removed)) for one in edit.hunks])
    new = _selectors(edit.new_text, [range(one.new_start, one.new_start + len(one.added)) for one in edit.hunks])
    if old is None or new is None or not old + new or _may_swallow_rules(edit):
        yield Match(served.flows, edit.first_line, f"loaded {served.path}")
        return
    for line, selectors in new + old:
        # What stands in brackets may be a negation or a choice, and an escape hides where a name ends.
        for selector in re.sub(r"\(.*\)|\[.*\]|.*\\.*", " ", selectors).split(","):
            flows = served.flows
            for name in filter(mark, re.findall(r"[.#]([\w-]+)", selector)):
                flows &= evidence.saw(name)
            yield Match(flows, line, f"met elements that {selectors[:80]} may style")


def _as_served(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    found = evidence.served_as(edit.path)
    if not found and (top := evidence.at_top(edit.path)) and top.sources:
        # The name alone is too little: a server has an index.js too.
        found = [top] if any(source.digest in edit.digests for source in top.sources) else []
    if edit.suffix in TEMPLATES:
        # A template that is named like a route may be part of other pages as well.
        is_plain = (edit.old_text or not edit.file.old_path) and not re.search(r"\{[{%]|<[%?]", edit.old_text)
        found = [one for one in found if one.path == "/" + edit.path and is_plain]
    matches: list[Match] = []
    for served in found:
        if edit.in_place and served.sources:
            matches += _script(edit, served)
        elif edit.in_place and edit.suffix == ".css":
            matches += _style(edit, served, evidence)
        else:
            matches.append(Match(served.flows, edit.first_line, f"loaded {served.path}"))
    return matches if found else None


def _as_template(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    if edit.suffix not in TEMPLATES or not edit.in_place:
        return None
    parts = [(region, region.texts()[:_MOST_COMPARED]) for region in regions(edit.old_text)]
    surest = max((texts for region, texts in parts if region.certain), key=len, default=[])
    if len(surest) < _TELLING:
        return None
    lines = {line for hunk in edit.hunks for line in edit.span(hunk.old_start, hunk.removed)}
    # Another template may replace the surest region and keep the changed one.
    changed = [texts for region, texts in parts if texts and any(region.start <= line <= region.end for line in lines)]
    matches = []
    for texts in (surest, *changed):
        flows = evidence.saw_at_least((len(texts) + 1) // 2, texts)
        seen = [f'"{" ".join(text.split())[:40]}"' for text in texts if evidence.saw(text) & flows]
        matches.append(Match(flows, edit.first_line, f"met its markup, such as {', '.join(seen[:3])}"))
    return matches


def _as_never_loaded(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    is_asset = edit.suffix in (".js", ".css")
    return [] if is_asset and edit.in_place and evidence.neighbours(edit.path) >= _NEIGHBOURS else None


def _as_unread_template(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    """The server opens other templates in this part of the repository, and never opened this one."""
    is_template = edit.suffix in TEMPLATES and edit.in_place and "{%" in edit.old_text
    return [] if is_template and has_neighbours(edit, evidence) else None


def _as_not_served(edit: FileEdit, evidence: Evidence, unseen: Flows) -> list[Match] | None:
    if (matches := _as_template(edit, evidence)) is not None:
        return [*matches, Match(unseen, edit.first_line, "sends requests or runs commands, which may use it")]
    return _as_never_loaded(edit, evidence)


def attribute(edit: FileEdit, evidence: Evidence, unseen: Flows) -> list[Match] | None:
    """`unseen` are the flows that also reach the app outside the browser, where no markup is recorded."""
    served = _as_served(edit, evidence)
    in_server = used_in_server(edit, evidence)
    if in_server is None and served is None:
        in_server = never_imported(edit, evidence)
    if in_server is None and served is None:
        in_server = _as_unread_template(edit, evidence)
    if in_server is None:
        return _as_not_served(edit, evidence, unseen) if served is None else served
    unfollowed = Match(
        evidence.recorded & ~evidence.followed, edit.first_line, "what it runs in the server is not known"
    )
    return [*(served or ()), *in_server, unfollowed]
