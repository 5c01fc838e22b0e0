import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

import daskmux as dm
from daskmux.kernels.partitions.agreement import adjusted_rand, changed_group
from tests.analyses.reduction import networks


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), min_size=2, max_size=30))
def test_the_index_equals_scikit_learn(pairs):
    first, second = np.array(pairs).T
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


@pytest.mark.parametrize(
    ("first", "second", "moved"),
    [
        ([0, 0, 1, 1], [7, 7, 3, 3], []),
        ([0, 0, 0, 1, 1, 1], [1, 1, 0, 0, 0, 0], [2]),
        ([0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 4]),
        ([0, 0, 0, 1, 2], [0, 0, 0, 0, 1], [3]),
    ],
)
def test_the_fewest_layers_count_as_changed(first, second, moved):
    assert np.flatnonzero(changed_group(np.array(first), np.array(second))).tolist() == moved


def test_layers_are_matched_by_label(cli):
    net, other = (dm.planted_multiplex(40, noise=0.2, seed=seed) for seed in (0, 1))
    matrices = {label: other.adjacency(label) for label in other.layers[:0:-1]}
    matrices |= {"B1": other.adjacency("C1"), "new": other.adjacency("A1")}
    first = dm.cut(dm.reduce(net), n_groups=3, store="first.zarr")
    second = dm.cut(
        dm.reduce(dm.Multiplex.from_matrices(matrices)), n_groups=3, store="second.zarr"
    )
    result = dm.compare(first, second)

    shared = [
        one.sel(layer=[*net.layers[1:]], other_layer=[*net.layers[1:]]) for one in (first, second)
    ]
    distances = [squareform(one.distance.values) for one in shared]
    assert result.adjusted_rand == pytest.approx(adjusted_rand_score(*(s.group for s in shared)))
    assert result.distance_correlation == pytest.approx(np.corrcoef(distances)[0, 1])
    facts = json.loads(cli("compare", "first.zarr", "second.zarr", "--json").stdout)
    assert facts["adjusted_rand"] == result.adjusted_rand
    assert facts["changed"] == ["B1"]
    assert (facts["only_in_first"], facts["only_in_second"]) == (["A1"], ["new"])
    assert dm.compare(first, first.sortby("entropy")).distance_correlation == pytest.approx(1)


def test_ids_match_whether_they_were_read_as_numbers_or_text():
    matrices = np.random.default_rng(0).random((3, 8, 8))
    numbers, text = (networks.from_upper(matrices, layers=ids) for ids in ([1, 2, 3], "123"))
    assert dm.compare(dm.reduce(numbers), dm.exhaustive(text)).layer.values.tolist() == [1, 2, 3]


def test_equal_distances_have_no_correlation():
    apart = dm.reduce(networks.from_edge_lists([(0, 1)], [(2, 3)], [(4, 5)]))
    result = dm.compare(apart, apart)
    assert result.adjusted_rand == 1 and np.isnan(result.distance_correlation)
    assert "all equal" in str(dm.summarize(result))


def test_refusals():
    net = dm.planted_multiplex(30)
    first, second = (dm.reduce(net.select(layers=["A1", other])) for other in ("B1", "C1"))
    with pytest.raises(dm.InputError, match="these share 1"):
        dm.compare(first, second)
    with pytest.raises(dm.InputError, match="the second is entropy"):
        dm.compare(first, dm.entropy(net))
    with pytest.raises(dm.InputError, match="no daskmux store"):
        dm.compare("first.zarr", second)
