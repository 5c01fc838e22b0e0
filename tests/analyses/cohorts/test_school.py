"""The manual's recipes for layers in time, on two days of contacts in a school."""

import numpy as np
import pytest

import daskmux as dm

HOUR, WINDOW = 3600, 1200


@pytest.fixture(scope="module")
def school(data):
    return dm.read(data / "school/contacts.tsv.gz", time="Time", window=WINDOW, directed=False)


@pytest.fixture(scope="module")
def tree(school):
    return dm.reduce(school)


@pytest.mark.slow
def test_no_state_mixes_lunch_with_class_time(tree):
    states = dm.cut(tree, by="silhouette")
    at_lunch = np.isin(states.layer // HOUR % 24, [12, 13])
    assert states.n_groups == 3
    assert not set(states.group.values[at_lunch]) & set(states.group.values[~at_lunch])
    assert tree.n_groups == 53
    assert {"timeline", "distances", "entropy"} <= dm.plot.figures(states).keys()


@pytest.mark.slow
def test_each_lunch_begins_and_ends_at_a_change_point(school, tree):
    segments = dm.cut(dm.reduce(school, ordered=True, distance=tree), by="silhouette")
    changes = segments.layer.values[segments.change_point == 1]
    assert len(changes) == 4
    for hour in (12, 14, 24 + 12, 24 + 14):
        assert np.abs(changes - hour * HOUR).min() <= WINDOW
