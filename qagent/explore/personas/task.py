"""One thing for a persona to try."""

from msgspec import Struct

from qagent.explore.forms import Style


class Task(Struct, frozen=True):
    persona: str
    scenario: str
    # The key of the place that it starts from.
    place: str
    # A control's or a form's key, or an address.
    subject: str = ""
    style: Style = "sound"
    # What a step would call the link that is followed.
    label: str = ""


def edits(task: Task) -> bool:
    return task.scenario in ("submit", "rename") and task.subject.startswith("edit ")
