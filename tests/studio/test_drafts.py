"""How edits in the studio and in the file come together."""

from hypothesis import given, settings, strategies as st

from qagent.author.drafts import merged_steps
from qagent.studio.editing import Editing


def test_a_step_that_both_changed_is_kept_twice():
    assert merged_steps(["a", "b", "c"], ["a", "ours", "c"], ["a", "theirs", "c"]) == (
        ["a", "theirs", "ours", "c"],
        True,
    )
    assert merged_steps(["a", "b"], ["a", "same"], ["a", "same"]) == (["a", "same"], False)
    assert merged_steps(["a", "b", "c"], ["b", "c"], ["a", "b", "c", "d"]) == (["b", "c", "d"], False)


def _edited(side):
    """Steps 0 to 5, each kept, deleted, changed or followed by a new one."""
    choices = [st.sampled_from([[at], [], [f"{side} {at}"], [at, f"{side} {at}"]]) for at in range(6)]
    return st.tuples(*choices).map(lambda parts: [step for part in parts for step in part])


@settings(derandomize=True, database=None)
@given(_edited("ours"), _edited("theirs"))
def test_no_edit_is_lost(ours, theirs):
    steps, _ = merged_steps(list(range(6)), ours, theirs)
    written = {step for step in ours + theirs if isinstance(step, str)}
    assert sorted(map(str, steps)) == sorted(map(str, written | (set(ours) & set(theirs))))


def test_unique_follows_a_text_into_later_steps_and_spares_labels():
    steps = ['type "ada@x.test" into the "Email" field', {"action": "fill", "field": "Name", "value": "Name"}]
    steps += ['verify "Mail to ada@x.test" is shown', 'click the "Name" field', {"action": "click", "target": "Name"}]
    editing = Editing(None, {"name": "a", "steps": steps})
    editing.make_unique(0)
    editing.make_unique(1)
    assert editing.draft["steps"] == [
        'type "ada-{{unique}}@x.test" into the "Email" field',
        {"action": "fill", "field": "Name", "value": "Name {{unique}}"},
        'verify "Mail to ada-{{unique}}@x.test" is shown',
        'click the "Name" field',
        {"action": "click", "target": "Name {{unique}}"},
    ]
