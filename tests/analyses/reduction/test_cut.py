import json

import numpy as np
import pytest
import xarray as xr
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import daskmux as dm
from daskmux.analyses.reduction import batches as entropy_batches
from tests.analyses.reduction import networks


@pytest.fixture(scope="module")
def net():
    return dm.planted_multiplex(60, noise=0.2)


@pytest.fixture(scope="module")
def reduction(net):
    return dm.reduce(net)


@pytest.mark.parametrize("n_groups", [1, 2, 5, 12])
def test_a_number_of_groups_equals_scipy(reduction, n_groups, monkeypatch):
    monkeypatch.delattr(entropy_batches, "entropies")
    result = dm.cut(reduction, n_groups=n_groups)
    expected = hierarchy.fcluster(reduction.linkage, n_groups, "maxclust")
    assert adjusted_rand_score(result.group, expected) == 1
    assert result.n_groups == n_groups
    assert result.reducibility == (12 - n_groups) / 11


def test_a_distance_equals_scipy(reduction):
    for height in (0, *reduction.linkage.values[:, 2], 0.3, 10):
        expected = hierarchy.fcluster(reduction.linkage, height, "distance")
        assert adjusted_rand_score(dm.cut(reduction, distance=height).group, expected) == 1


def test_a_low_merge_does_not_jump_a_higher_one():
    net = networks.independent([0.3] * 3, 10)
    tree = dm.reduce(net, linkage="centroid", distance=0.5 * (1 - np.eye(3)))
    assert tree.linkage[1, 2] < 0.45 < tree.linkage[0, 2]
    assert dm.cut(tree, distance=0.45).n_groups == 3


def test_the_silhouette_finds_planted_groups_and_the_result_is_a_reduction(net, reduction):
    result = dm.cut(reduction, by="silhouette")
    np.testing.assert_array_equal(result.group, np.repeat([0, 1, 2], 4))
    assert net.aggregate(result.group).layers[0] == "A1 + A2 + A3 + A4"
    assert dm.summarize(result).headline.startswith("12 → 3 layers")
    xr.testing.assert_equal(dm.cut(result, by="q"), reduction)
    xr.testing.assert_equal(dm.reduce(net, distance=result), reduction)
    xr.testing.assert_equal(dm.cut(reduction, n_groups=result.n_groups), result)
    tested = dm.cut(dm.stability(net, runs=1, null_runs=0), n_groups=3)
    xr.testing.assert_equal(tested.drop_vars("branch_support"), result)


def test_what_a_reduction_says_of_its_input_is_kept():
    flows = np.random.default_rng(0).random((4, 30, 30)) < [[[0.2]], [[0]], [[0.3]], [[0.4]]]
    estimate = dm.reduce(dm.Multiplex.from_matrices(flows, directed=True), method="estimate")
    text = str(dm.summarize(result := dm.cut(estimate, n_groups=2)))
    xr.testing.assert_identical(result.q_error, estimate.q_error)
    assert "estimate" in text and "no edge: 1" in text and "Direction is ignored" in text


def test_the_command_writes_a_store_only_when_asked(net, cli, tmp_path):
    dm.reduce(net, store="tree.zarr")
    assert json.loads(cli("cut", "tree.zarr", "--n-groups", 2, "--json").stdout)["n_groups"] == 2
    assert [path.name for path in tmp_path.iterdir()] == ["tree.zarr"]
    assert cli("cut", "tree.zarr", "--by", "silhouette", "--out", "cut.zarr").exit_code == 0
    xr.testing.assert_equal(dm.open("cut.zarr"), dm.cut(dm.open("tree.zarr"), n_groups=3))
    assert dm.Multiplex.from_arrays(dm.Job("cut.zarr").spec.inputs) == net
    assert dm.Job("cut.zarr").resume().result().n_groups == 3
    assert cli("cut", "tree.zarr", "--n-groups", 2, "--out", "tree.zarr").exit_code == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say where to cut"),
        ({"n_groups": 13}, "from 1 to 12"),
        ({"n_groups": 2.5}, "whole number"),
        ({"distance": -1}, "at least 0"),
        ({"distance": np.nan}, "finite"),
        ({"n_groups": 2, "distance": 0.5}, "one way at a time"),
        ({"by": "eye"}, "by must be"),
    ],
)
def test_bad_rules_are_refused(reduction, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.cut(reduction, **options)


def test_bad_results_are_refused(net, reduction):
    for result, message in [
        (net, "got Multiplex"),
        (dm.entropy(net), "got entropy"),
        (reduction.isel(layer=slice(5)), "sliced or reordered"),
        (reduction.sortby("entropy"), "sliced or reordered"),
        (dm.reduce(net.select(layers=["A1", "B1"])), "at least three layers"),
    ]:
        with pytest.raises(dm.InputError, match=message):
            dm.cut(result, by="silhouette")
