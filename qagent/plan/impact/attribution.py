"""Attributes one changed file of the app. Each rule gives matches, none when no flow reaches the file, or None."""

import re
from collections.abc import Iterator, Sequence

from qagent.core.touched import Source, mark
from qagent.plan.impact.edits import STRING, FileEdit
from qagent.plan.impact.evidence import Evidence, Match, Served
from qagent.plan.impact.markup import TEMPLATES, regions

# Fewer texts and names than this do not tell one template from another.
_TELLING = 3
_MOST_COMPARED = 40
# A folder from which this many files were requested is served file by file, and is no bundler's input.
_NEIGHBOURS = 3
_RULE = re.compile(r"(?<![^{};])([^{};]*)\{[^{}]*\}")
_PHRASE = re.compile(r"[A-Z][a-z]*(?: [^\W\d_]+,?)+[.!?:]?")


def _is_idle(source: Source, lines: range) -> bool:
    spans = (span.partition("-") for span in source.idle.split())
    return any(int(first) <= lines[0] and lines[-1] <= int(last) for first, _, last in spans)


def _script(edit: FileEdit, served: Served) -> Iterator[Match]:
    measured = 0
    for source, flows in served.sources.items():
        if source.idle and source.digest in edit.digests and not edit.may_not_parse:
            measured |= flows
            if ran := next(
                (one for one in edit.hunks if not _is_idle(source, edit.span(one.old_start, one.removed))), None
            ):
                yield Match(flows, max(ran.new_start, 1), f"ran this part of {served.path}")
    yield Match(served.flows & ~measured, edit.first_line, f"loaded {served.path}")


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
    if old is None or new is None or not old + new or edit.may_not_parse:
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
        found = [one for one in found if one.path == "/" + edit.path and not re.search(r"\{[{%]|<[%?]", edit.old_text)]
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


def _as_wording(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    """Nothing changed but phrases in quotes, and each was seen on a page."""
    matches = []
    for hunk in edit.hunks if edit.in_place else ():
        old, new = "\n".join(hunk.removed), "\n".join(hunk.added)
        if STRING.sub('""', old) != STRING.sub('""', new) or re.search(
            r"[=!]=|\b(?:if|case|in)\b", STRING.sub("", old)
        ):
            return None
        for before, after in zip(STRING.findall(old), STRING.findall(new), strict=True):
            if before != after:
                flows = evidence.saw(before[1:-1])
                if not flows or not _PHRASE.fullmatch(before[1:-1]):
                    return None
                matches.append(Match(flows, hunk.new_start, f"saw {before}"))
    return matches or None


def _as_never_loaded(edit: FileEdit, evidence: Evidence) -> list[Match] | None:
    is_asset = edit.suffix in (".js", ".css")
    return [] if is_asset and edit.in_place and evidence.neighbours(edit.path) >= _NEIGHBOURS else None


def attribute(edit: FileEdit, evidence: Evidence, unseen: int) -> list[Match] | None:
    """`unseen` are the flows that also reach the app outside the browser, where no markup is recorded."""
    if (matches := _as_served(edit, evidence)) is not None:
        return matches
    for rule in (_as_template, _as_wording):
        if (matches := rule(edit, evidence)) is not None:
            return [*matches, Match(unseen, edit.first_line, "sends requests or runs commands, which may use it")]
    return _as_never_loaded(edit, evidence)
