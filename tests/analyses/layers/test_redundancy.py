"""Redundant layers, against the dense definition and multiplexes whose groups are known."""

import json

import numpy as np
import pytest
import xarray as xr
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

import daskmux as dm
from tests.analyses.layers import battery
from tests.analyses.reduction import graphs, networks, reference


def dense_shares(net):
    residuals, peaks = [], []
    for w in reference.symmetric_layers(net):
        x = np.sqrt(w.toarray())
        heaviest = np.sort(x[np.triu(x) > 0])[::-1]
        x = np.minimum(x / heaviest[min(4, (len(heaviest) - 1) // 2)], 1)
        expected = np.outer(x.sum(0), x.sum(0)) * (1 - np.eye(len(x)))
        residual = x - np.minimum(expected * x.sum() / expected.sum(), 1)
        residuals.append(residual.ravel() / np.linalg.norm(residual))
        on_edge = np.abs(residuals[-1][x.ravel() > 0]).max()
        peaks.append(np.sqrt(2) * max(on_edge, 1 / np.linalg.norm(x)))
    cosine, chance = np.inner(residuals, residuals), 2 * np.outer(peaks, peaks)
    shares = np.where(cosine > chance, (cosine - chance) / (1 - chance), 0)
    np.fill_diagonal(shares, 1)
    return shares


def test_against_the_definition():
    rng = np.random.default_rng(0)
    originals = [battery.weighted(rng, battery.random_layer(rng, 30, k), 2) for k in (1, 5, 20)]
    layers = [battery.noisy(rng, one, noise) for one in originals for noise in np.arange(12) / 20]
    net = dm.Multiplex.from_matrices([battery.weighted(rng, x, 0.1) for x in layers], directed=True)
    result, shares = dm.redundancy(net, threshold=0.6), dense_shares(net)
    np.testing.assert_allclose(1 - result.distance, shares, atol=1e-12)
    tree = hierarchy.linkage(squareform(1 - shares, checks=False), "average")
    assert adjusted_rand_score(result.group, hierarchy.fcluster(tree, 0.4, "distance")) == 1
    assert 3 < result.n_groups < 30
    for number in range(int(result.n_groups)):
        members = np.flatnonzero(result.group == number)
        others = (shares - np.eye(36))[np.ix_(members, members)].sum(1)
        assert result.representative[number] == members[others.round(9).argmax()]
        mean = others.mean() / (len(members) - 1) if len(members) > 1 else np.nan
        np.testing.assert_allclose(result.shared[number], mean)


def test_against_the_definition_where_hubs_are_expected_to_exceed_an_edge():
    rng = np.random.default_rng(0)
    hubs = np.repeat([12.0, 1.0], [5, 35])
    originals = [battery.random_layer(rng, 40, k, hubs) for k in (3, 6, 12)]
    layers = [x for one in [*originals, battery.random_layer(rng, 40, 39)] for x in (one, one)]
    layers = [battery.noisy(rng, layer, 0.1) for layer in layers]
    net = dm.Multiplex.from_matrices(layers, directed=True)
    np.testing.assert_allclose(1 - dm.redundancy(net).distance, dense_shares(net), atol=1e-12)


def test_trade_with_a_few_large_importers_has_no_group_that_degrees_explain(data):
    net = dm.read(data / "fao_2015" / "fao_trade_multiplex.edges", directed=True)
    large = net.select(layers=np.array(net.layers)[np.diff(net.offsets) > 30])
    rewired = dm.Reshuffled(large, by="edges").sample()
    assert dm.redundancy(rewired, weighted=False).n_groups == len(large.layers)


@pytest.mark.parametrize("kind", battery.KINDS)
def test_known_groups_are_found_and_no_others(kind):
    for n, noise in [(60, 0.1), (120, 0.2)]:
        net, truth = battery.draw(kind, n, noise, seed=0)
        np.testing.assert_array_equal(dm.redundancy(net).group, truth)


def test_equal_layers_are_one_group_even_where_degrees_explain_them():
    shapes = [graphs.beside(graphs.path(k), graphs.path(8 - k) * 0) for k in (2, 3)]
    shapes += [graphs.clique(8), graphs.star(8)]
    net = graphs.multiplex(*(shape * scale for scale in (1, 3e200) for shape in shapes))
    assert dm.redundancy(net, threshold=1).group.values.tolist() == [0, 1, 2, 3] * 2


def test_two_shared_edges_are_chance():
    common = [(0, 1), (2, 3)]
    net = networks.from_edge_lists(common, [*common, (4, 5)], [*common, (6, 7)])
    summary = dm.summarize(dm.redundancy(net))
    assert summary.headline == "None of the 3 layers is redundant"


def test_weights_count_unless_they_are_ignored():
    rng = np.random.default_rng(0)
    complete = [graphs.reweighted(graphs.clique(20), 2, rng) for _ in range(3)]
    assert dm.redundancy(graphs.multiplex(*complete)).n_groups == 3
    assert dm.redundancy(graphs.multiplex(*complete), weighted=False).n_groups == 1


def test_fao_has_families_of_products_that_vanish_when_it_is_scrambled(data):
    net = dm.read(data / "fao" / "fao_trade_multiplex.edges")
    group = dm.redundancy(net).group
    fruit = group.sel(layer=["Apricots", "Cherries", "Peaches_and_nectarines", "Plums_and_sloes"])
    assert len(set(fruit.values)) == 1 and group.max() > 320
    scrambled = dm.Reshuffled(net, by="layers").sample()
    assert dm.redundancy(scrambled, weighted=False).n_groups == 364


def test_its_tree_serves_the_later_steps(cli, tmp_path):
    dm.write(net := dm.planted_multiplex(60), "net.mpx")
    facts = json.loads(cli("redundancy", "net.mpx", "--out", "r.zarr", "--json").stdout)
    assert [group["representative"][0] for group in facts["redundant_groups"]] == ["A", "B", "C"]
    result, reduction = dm.open("r.zarr"), dm.reduce(net)
    np.testing.assert_array_equal(reduction.redundant_group, result.group)
    assert net.aggregate(result.group).layers[0] == "A1 + A2 + A3 + A4"
    xr.testing.assert_equal(dm.cut("r.zarr", by="silhouette").group, result.group)
    assert cli("cut", "r.zarr", "--n-groups", 2).stdout.startswith("12 layers in 2 groups")
    assert "has no q" in cli("cut", "r.zarr", "--by", "q").stderr
    assert dm.compare(result, dm.cut(reduction, n_groups=3)).adjusted_rand == 1
    cli("export", "r.zarr", "tables")
    assert len(dm.read(tmp_path / "tables" / "reduced.edges").layers) == 3
    order = [0, 4, 2, 3, 1, *range(5, 12)]
    with pytest.raises(dm.InputError, match="sliced or reordered"):
        dm.summarize(result.isel(layer=order, other_layer=order))


@pytest.mark.parametrize("weighted", [True, False])
def test_information_kept_is_holevos_quantity(weighted):
    net = networks.independent([0.1, 0.2, 0.3, 0.6, 0.9], 15, weighted=True)
    result, layers = dm.reduce(net, weighted=weighted), reference.symmetric_layers(net, weighted)

    def information(groups):
        merged = [sum(layers[k] for k in group) for group in groups]
        entropies = [reference.entropy(reference.density(w)) for w in merged]
        mean = np.average(entropies, weights=[w.sum() for w in merged])
        return reference.entropy(reference.density(sum(layers))) - mean

    wanted = np.array(list(map(information, reference.partitions(result.linkage.values))))
    np.testing.assert_allclose(result.information_kept, wanted / wanted[0], atol=1e-9)


def test_merging_exact_copies_keeps_all_information():
    two = dm.reduce(dm.planted_multiplex(30, groups=2, copies=2, noise=0))
    np.testing.assert_allclose(two.information_kept, [1, 1, 1, 0], atol=1e-9)
    one = dm.reduce(dm.planted_multiplex(30, groups=1, noise=0))
    np.testing.assert_array_equal(one.information_kept, 1)


@pytest.mark.slow
def test_workers_and_stores_give_the_same_bits(client, tmp_path):
    net = dm.planted_multiplex(60).couple()
    analyses = [
        dm.redundancy,
        dm.similarity,
        dm.describe,
        lambda *a, **k: dm.explain(*a, "A1", **k),
    ]
    for number, analysis in enumerate(analyses):
        stored = analysis(net, client=client, store=tmp_path / f"{number}.zarr")
        xr.testing.assert_identical(stored.load(), analysis(net))


@pytest.mark.parametrize(
    ("layers", "options", "cause"),
    [
        ([graphs.path(3), graphs.path(3) * 0], {}, "at least two layers"),
        ([graphs.path(3)] * 2, {"threshold": 50}, "threshold must be from 0 to 1"),
        ([graphs.path(3)] * 2, {"ordered": "yes"}, "True or False"),
    ],
)
def test_refusals(layers, options, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.redundancy(graphs.multiplex(*layers), **options)
