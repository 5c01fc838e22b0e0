"""Trees in which only neighbours merge, and parts of a tree."""

import json

import numpy as np
import pytest
import xarray as xr
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import daskmux as dm
from daskmux.analyses.reduction import batches
from daskmux.kernels import trees
from daskmux.kernels.layers.ordered import ordered_tree
from tests.analyses.layers import battery
from tests.analyses.reduction import networks, reference


def merging_neighbours(n_layers, distance):
    """Measure all neighbours anew at every step."""
    segments, tree = [(k, [k]) for k in range(n_layers)], []
    while len(segments) > 1:
        gaps = [distance(segments[k][1], segments[k + 1][1]) for k in range(len(segments) - 1)]
        at = int(np.argmin(gaps))
        (left, first), (right, second) = segments[at : at + 2]
        segments[at : at + 2] = [(n_layers + len(tree), first + second)]
        tree.append([left, right, gaps[at], len(first + second)])
    return tree


def timeline(states):
    """A window for each letter: a noisy copy of that state's graph, or empty for a dash."""
    rng = np.random.default_rng(0)
    graphs = {state: battery.random_layer(rng, 40) for state in sorted(set(states))}
    return networks.from_upper([battery.noisy(rng, graphs[s], 0.1) * (s != "-") for s in states])


@pytest.mark.parametrize("linkage", trees.LINKAGES)
def test_the_order_of_scipys_own_leaves_gives_scipys_tree(linkage):
    points = np.random.default_rng(0).random((20, 3))
    points = points[hierarchy.leaves_list(hierarchy.linkage(points, linkage))]
    tree, wanted = ordered_tree(pdist(points), linkage), hierarchy.linkage(points, linkage)
    np.testing.assert_allclose(hierarchy.cophenet(tree), hierarchy.cophenet(wanted), atol=1e-6)


@pytest.mark.parametrize("linkage", ["average", "recompute"])
def test_reduce_merges_the_closest_neighbours(linkage):
    net = networks.independent([0.2, 0.7, 0.3, 0.3, 0.9, 0.1, 0.5], 12, weighted=True)
    result, layers = dm.reduce(net, ordered=True, linkage=linkage), reference.symmetric_layers(net)

    def distance(first, second):
        if linkage == "average":
            return result.distance.values[np.ix_(first, second)].mean()
        return reference.divergence(*(sum(layers[k] for k in s) for s in (first, second))) ** 0.5

    tree = merging_neighbours(7, distance)
    np.testing.assert_allclose(result.linkage, tree, atol=1e-7)
    q = [reference.quality(layers, groups) for groups in reference.partitions(np.array(tree))]
    np.testing.assert_allclose(result.q, q, atol=1e-9)


def test_ordered_redundancy_is_average_linkage_while_segments_are_short():
    net = timeline("aaabbbbaa")
    distance = dm.redundancy(net).distance.values
    result = dm.redundancy(net, ordered=True)
    np.testing.assert_allclose(result.neighbour_distance, [np.nan, *distance.diagonal(1)])
    tree = merging_neighbours(9, lambda first, second: distance[np.ix_(first, second)].mean())
    np.testing.assert_allclose(result.linkage[:6], tree[:6], atol=1e-7)


def test_change_points_skip_empty_windows_and_states_recur_without_order(cli):
    net = timeline("a" * 40 + "--" + "a" * 3 + "bb-b" + "-aa")
    result = dm.redundancy(net, ordered=True, store="time.zarr")
    assert "distance" not in result and dm.redundancy(net).n_groups == 2
    assert dm.summarize("time.zarr").values["change_points"] == [45, 50]
    assert (result.shared > 0.7).all()
    assert result.group[result.representative].values.tolist() == [0, 1, 2]
    assert (
        len(json.loads(cli("cut", "time.zarr", "--n-groups", 2, "--json").stdout)["change_points"])
        == 1
    )
    assert "has no silhouette" in cli("cut", "time.zarr", "--by", "silhouette").stderr
    reduction = dm.cut(dm.reduce(net, ordered=True), n_groups=3)
    xr.testing.assert_equal(reduction.change_point, result.change_point)
    np.testing.assert_array_equal(reduction.redundant_group, result.group)
    assert dm.compare(reduction, result).adjusted_rand == 1
    assert dm.subtree(result, group=1).layer.values.tolist() == [45, 46, 48]


def test_an_ordered_estimate_resamples_ordered_trees():
    result = dm.reduce(timeline("aabbbaa"), ordered=True, method="estimate")
    assert result.tree_agreement[4] > 0.95
    assert dm.cut(result, n_groups=3).group.values.tolist() == [0, 0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    "options", [{}, {"ordered": True}, {"distance": "redundancy", "linkage": "single"}]
)
def test_a_part_equals_the_reduction_of_its_layers(options, monkeypatch):
    net = dm.planted_multiplex(40, noise=0.3)
    whole = dm.cut(dm.reduce(net, **options), n_groups=3)
    chosen = [["B1", "B2", "B3", "B4"], ["A1", "A3", "B2", "C1", "C4"]]
    wanted = [dm.reduce(net.select(layers=layers), **options) for layers in chosen]
    monkeypatch.delattr(batches, "entropies")
    parts = dm.subtree(whole, group=1), dm.subtree(whole, layers=chosen[1][::-1])
    for part, reduction in zip(parts, wanted, strict=True):
        names = ["distance", "linkage", "entropy", "silhouette"]
        xr.testing.assert_allclose(part[names], reduction[names])
    assert parts[1].group.values.tolist() == [0, 0, 1, 2, 2]
    assert dm.cut(parts[0], n_groups=2).n_groups == 2
    assert squareform(parts[0].distance).max() == dm.summarize(parts[0]).tables[0].rows[0][2]


def test_a_part_of_a_store_keeps_its_part_of_the_network(cli):
    dm.reduce(dm.planted_multiplex(40), store="tree.zarr", linkage="recompute")
    layers = [word for k in range(1, 5) for word in ("--layer", f"B{k}")]
    assert cli("subtree", "tree.zarr", *layers, "--out", "b.zarr").stdout.startswith("4 layers")
    assert dm.Job("b.zarr").spec.inputs["layers"].tolist() == ["B1", "B2", "B3", "B4"]
    for options, cause in [
        (["--layer", "A1", "--layer", "B1"], "no branch"),
        (["--layer", "A1"], "at least two layers"),
        (["--layer", "Z9"], "no layer 'Z9'"),
        (["--group", 99], "group must be from 0"),
        ([], "either group or layers"),
    ]:
        assert cause in cli("subtree", "tree.zarr", *options).stderr


def test_a_silhouette_compares_with_the_neighbouring_segments_only():
    states = dm.planted_multiplex(60, groups=2, copies=6, noise=0.2)
    days = ["A1", "A2", "A3", "B1", "B2", "B3", "A4", "A5", "A6", "B4", "B5", "B6"]
    result = dm.reduce(states.select(layers=days), ordered=True)
    distance = result.distance.values
    for step in range(1, 11):
        group, scores = trees.groups_at(result.linkage.values, step), np.zeros(12)
        for layer in np.flatnonzero(np.bincount(group)[group] > 1):
            inner = distance[layer, (group == group[layer]) & (np.arange(12) != layer)].mean()
            beside = {group[layer] - 1, group[layer] + 1} & set(group)
            outer = min(distance[layer, group == other].mean() for other in beside)
            scores[layer] = (outer - inner) / max(outer, inner)
        assert result.silhouette[step] == pytest.approx(scores.mean())
    assert np.flatnonzero(dm.cut(result, by="silhouette").change_point).tolist() == [3, 6, 9]
