"""The saved snapshots are what a browser gives today."""

import pytest
from support.snapshots import APP_PAGES, FOLDER, OWN_PAGES, REFRESH, dumps, saved, take


def reading(snapshot):
    """Without boxes, which depend on the machine's fonts."""
    return [(one.tag, one.role, one.name, one.value, one.attributes, one.flags, one.text) for one in snapshot.nodes]


@pytest.mark.parametrize("name", [*OWN_PAGES, *APP_PAGES])
def test_every_page_is_saved_and_loading_it_loses_nothing(name):
    assert dumps(saved(name)) == (FOLDER / f"{name}.json").read_text(encoding="utf-8")


@pytest.mark.browser
def test_a_saved_snapshot_reads_as_a_live_one(tmp_path):
    for name, live in list(take(OWN_PAGES, tmp_path)):
        assert reading(saved(name)) == reading(live), REFRESH
