"""Finds a check that tells a mutant's pages from the baseline's."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from qagent.core.snapshot import Snapshot
from qagent.language.words import has_words

Pages = Mapping[int, Snapshot]
# Quotes would end the quotation, and brackets mark a redacted secret. The rest are dates, times and ids.
_UNFIT = re.compile(r"""['"‘’“”\[\]]|\{\{\}\}|\d[:/-]\d|\d{4}|\bago\b|\d[a-z]+\d""", re.IGNORECASE)
_LENGTHS = range(3, 81)


def _best(lines: Iterable[str], redact: Callable[[str], str]) -> str | None:
    """A text with `{{unique}}` is best, since no earlier run can have left it there."""
    fit = [line for line in lines if len(line) in _LENGTHS and not _UNFIT.search(line) and redact(line) == line]
    return min(fit, key=lambda line: ("{{unique}}" not in line, bool(re.search(r"\d", line))), default=None)


def _expectation(index: int, baselines: Sequence[Pages], mutant: Pages, redact: Callable[[str], str]) -> str | None:
    sound, broken = [pages[index] for pages in baselines], mutant[index]
    steady = [line for line in sound[0].root.lines if all(line in page.root.lines for page in sound)]
    if text := _best((line for line in steady if not has_words(broken.root.text, line)), redact):
        return f"'{text}' is shown"
    # Only what every baseline showed earlier, since the rest may be left over from other runs.
    earlier = [{line for at, page in pages.items() if at < index for line in page.root.lines} for pages in baselines]
    stayed = [line for line in broken.root.lines if all(line in lines for lines in earlier)]
    text = _best((line for line in stayed if not any(has_words(page.root.text, line) for page in sound)), redact)
    return text and f"'{text}' is not shown"


def advise(first: int, steps: int, baselines: Sequence[Pages], mutant: Pages, redact: Callable[[str], str]) -> str:
    """`first` is the index of the mutated step. Two baselines show which texts change from run to run."""
    for index in range(first, steps + 1):
        if not all(index in pages for pages in (*baselines, mutant)):
            continue
        if not (expectation := _expectation(index, baselines, mutant, redact)):
            continue
        check = json.dumps({"action": "verify", "expect": expectation}, ensure_ascii=False)
        if index < steps:
            return f"after step {index + 1}, add {check}"
        url, *others = {pages[index].url for pages in (*baselines, mutant)}
        if not others and redact(url) == url and "[" not in url:
            return f"after step {steps}, add {json.dumps({'action': 'navigate', 'target': url})}, {check}"
    return (
        "no steady text tells the pages apart. Check the step's effect where the app shows it, with {{unique}} in"
        " what the flow types, or remove the step if it is not needed"
    )
