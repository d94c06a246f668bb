"""Sentences about what the browser shows outside the page: its own dialogs, and downloads."""

import re

from msgspec.structs import replace

from qagent.core import moves as m
from qagent.core.flow import Step
from qagent.language.grammar import parse
from qagent.language.words import Phrase, read

_NATIVE = "native|browser|browser's|javascript|js?"
_DIALOG = f"the|a|an? {_NATIVE} alert|confirm|confirmation|prompt|dialog|popup|pop-up dialog|box|message?"
_DISMISSING = (f"dismiss|cancel|decline|reject {_DIALOG}", f"click|press|choose cancel in|on {_DIALOG}")
_ACCEPTING = (f"accept|confirm|ok {_DIALOG}", f"click|press|choose ok in|on {_DIALOG}")
_ANSWERING = (f"answer|fill|accept {_DIALOG} with {{text}}", f"type|enter|answer {{text}} in|into|to {_DIALOG}")
_RAISED = (
    f"{_DIALOG} ~ <says>|<shows>|asks|ask {{text}}",
    f"{_DIALOG} with|saying|asking {{text}} IS <shown>",
    f"{_DIALOG} with|saying|asking {{text}} <appears>?",
    f"{_DIALOG} IS <shown>",
    f"{_DIALOG} ~ <appears>",
)
_FILE = "the|a|an? downloaded|exported? file|download"
_DOWNLOADED = (
    f"{_FILE} <called>? {{name}} IS downloaded",
    f"{_FILE} IS downloaded",
    "a|an|the {ending=csv|pdf|json|zip|xlsx|xml|txt|png} file? IS downloaded",
    "{name} IS downloaded",
    "a|the download ~ starts|start|begins",
    "the downloaded file IS <called> {name}",
)
_CONTAINING = "the downloaded_file|download ~ <shows> {text}"
_JOINED = re.compile(r",?\s+(?:and then|and|then)\s+|,\s+", re.IGNORECASE)


def dialog_answer(step: Step | None) -> m.DialogAnswer | None:
    """For a step that says nothing but how to answer a dialog."""
    phrase = read(
        re.sub(r"""["'“‘](ok|cancel)["'”’](?= [io]n )""", r"\1", step.action_intent if step else "", flags=re.I)
    )
    if any(parse(pattern, phrase) for pattern in _DISMISSING):
        return m.DialogAnswer(accept=False)
    if any(parse(pattern, phrase) for pattern in _ACCEPTING):
        return m.DialogAnswer()
    found = next(filter(None, (parse(pattern, phrase) for pattern in _ANSWERING)), None)
    return m.DialogAnswer(text=found["text"].text) if found and found["text"].quoted else None


def with_answer_apart(step: Step) -> list[Step]:
    """ "Click Delete and cancel the dialog" is two steps."""
    for joint in _JOINED.finditer(step.action):
        if dialog_answer(answering := Step(step.action[joint.end() :])):
            return [replace(step, action=step.action[: joint.start()]), answering]
    return [step]


def about_a_dialog(clause: Phrase, *, raised: bool) -> m.NativeDialog | None:
    """With none `raised`, a dialog or an alert is one of the page's own, unless the clause denies it."""
    none = clause.words[:1] == ("no",)
    for found in filter(None, (parse(pattern, clause[none:]) for pattern in _RAISED)):
        text, negated = found.get("text"), found.negated != none
        # After a confirm, "the dialog is not shown" says that it has closed.
        never = none or bool(text) or "shown" not in clause.words
        if (not text or text.quoted) and (never if negated else raised):
            return m.NativeDialog(text.text if text else "", negated=negated)
    return None


def about_a_download(clause: Phrase) -> m.Downloaded | None:
    both = parse("{file} and ~ <shows> {text}", clause) or parse("{file} and it <shows> {text}", clause)
    if both and both["text"].quoted and (file := about_a_download(both["file"])) and not file.negated:
        return replace(file, text=both["text"].text, negated=both.negated)
    if (found := parse(_CONTAINING, clause)) and found["text"].quoted:
        return m.Downloaded(text=found["text"].text, negated=found.negated)
    none = clause.words[:1] == ("no",)
    for found in filter(None, (parse(pattern, clause[none:]) for pattern in _DOWNLOADED)):
        name, ending = found.get("name"), found.get("ending")
        if not name or name.quoted or (len(name) == 1 and "." in name.text):
            named = name.text if name else f"*.{ending.words[0]}" if ending else ""
            return m.Downloaded(named, negated=found.negated != none)
    return None
