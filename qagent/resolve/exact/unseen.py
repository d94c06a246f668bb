"""What a step's words alone say of an element that is not on the page."""

from qagent.core import moves as m
from qagent.core.flow import KNOWN_ACTIONS, Step
from qagent.core.resolver import Declined
from qagent.language import vocabulary as v
from qagent.language.grammar import parse
from qagent.language.nouns import noun
from qagent.language.words import Phrase, read
from qagent.resolve.exact.selectors import element
from qagent.resolve.exact.sentences import as_known_action


def _target(step: Step) -> tuple[str, Phrase]:
    try:
        step = step if step.action in KNOWN_ACTIONS else as_known_action(step)
    except Declined:
        return "", read("")
    return step.action, read("" if element(step.subject or "") else step.subject or "")


def _label(phrase: Phrase) -> str | None:
    thing = noun(phrase, v.CONTROL_KINDS)
    name = thing.name
    plain = name.text[:1].isupper() and not name.quotations and not set(name.words) & {"in", "on", "next", "under"}
    return name.text if thing.nth is None and (name.quoted or plain) else None


def text_to_scroll_for(step: Step) -> str | None:
    """The name of the row that the step acts in, or else of its element."""
    action, phrase = _target(step)
    if action not in ("click", "double-click", "hover", "check", "uncheck"):
        return None
    row = parse("{head}? row_for|row_of|row_with|next_to|beside {name}", phrase)
    return _label(row["name"] if row else phrase)


def click_if_it_comes(step: Step) -> m.Click | None:
    """For an optional click that found nothing while its flow was compiled, such as on a consent banner."""
    action, phrase = _target(step)
    label = _label(phrase) if action == "click" and not step.expect else None
    return m.Click(m.Element((m.Part("text", label, visible=True),))) if label else None
