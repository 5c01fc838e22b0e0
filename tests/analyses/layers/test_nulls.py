"""Each null model keeps what it says, and draws everything else with equal chance."""

from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.stats import chisquare

import daskmux as dm
from daskmux.analyses.layers.nulls import NULLS


def network(layers, n, directed, weight=None):
    layer, source, target = np.array([(k, *e) for k, edges in enumerate(layers) for e in edges]).T
    return dm.Multiplex.from_edges(
        layer, source, target, weight, nodes=n, layers=len(layers), directed=directed
    )


def edge_sets(net):
    spans = map(net.span, range(len(net.layers)))
    return tuple(
        frozenset(zip(net.source[span].tolist(), net.target[span].tolist(), strict=True))
        for span in spans
    )


def stack(net):
    return np.array([net.adjacency(label).toarray() for label in net.layers])


def assert_uniform(model, wanted, key=edge_sets):
    counts = Counter(key(model.sample(run=run)) for run in range(20 * len(wanted)))
    assert set(counts) == set(wanted)
    assert chisquare(list(counts.values())).pvalue > 0.001


def weighted(densities, directed):
    random = np.random.default_rng(0)
    joined = random.random((len(densities), 25, 25)) < np.array(densities)[:, None, None]
    matrices = np.triu(joined * random.uniform(1, 9, joined.shape), -25 if directed else 0)
    if not directed:
        matrices += np.triu(matrices, 1).transpose(0, 2, 1)
    return dm.Multiplex.from_matrices(matrices, directed=directed)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("densities", [[0.1, 0, 0.3, 0.9], [0.9, 0.8, 1]])
def test_each_null_keeps_what_it_says(directed, densities):
    net = weighted(densities, directed)
    before, off_diagonal = stack(net), 1 - np.eye(25)
    nodes, edges, layers = (stack(dm.Reshuffled(net, by).sample(3)) for by in NULLS[1:])
    for after in (nodes, edges, layers):
        assert ((after > 0) != (before > 0)).mean() > 0.03
    spectra = [np.linalg.svd(matrices, compute_uv=False) for matrices in (nodes, before)]
    np.testing.assert_allclose(*spectra, atol=1e-9)
    for axis in (1, 2):
        np.testing.assert_array_equal((edges > 0).sum(axis), (before > 0).sum(axis))
    np.testing.assert_array_equal(*(np.sort(m.reshape(len(m), -1)) for m in (edges, before)))
    totals = (before * off_diagonal).sum((1, 2), keepdims=True) / (1 if directed else 2)
    scaled = before * off_diagonal / np.maximum(totals, 1e-9)
    np.testing.assert_allclose(np.sort(layers * off_diagonal, 0), np.sort(scaled, 0))
    np.testing.assert_array_equal((layers > 0).sum((1, 2)), (before > 0).sum((1, 2)))


def test_targets_move_by_one_permutation_in_all_layers():
    layers = [[(0, 1), (0, 2), (1, 2)], [(2, 0), (1, 0)]]
    wanted = [
        tuple(frozenset((i, to[j]) for i, j in edges if i != to[j]) for edges in layers)
        for to in permutations(range(3))
    ]
    assert_uniform(dm.Reshuffled(network(layers, 3, True)), wanted)


def test_nodes_move_in_each_layer_on_their_own():
    paths = [frozenset(edges) for edges in combinations(combinations(range(3), 2), 2)]
    net = network([[(0, 1), (1, 2)]] * 2, 4, False)
    assert_uniform(dm.Reshuffled(net, "nodes"), list(product(paths, paths)))


@pytest.mark.parametrize(
    ("edges", "directed"),
    [
        ([(0, 1), (1, 2), (2, 0)], True),
        ([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)], True),
        ([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3), (2, 0), (3, 1), (1, 0)], True),
        ([(0, 1), (0, 2), (0, 3), (1, 2), (4, 5)], False),
        ([(0, 1), (1, 2), (2, 3), (3, 4), (0, 4), (0, 2), (1, 3)], False),
    ],
)
def test_rewiring_reaches_every_graph_with_the_degrees(edges, directed):
    def degrees(graph):
        ends = np.array(graph).T
        return np.sort(ends, axis=1 if directed else None).tolist()

    n = int(np.max(edges)) + 1
    pairs = (permutations if directed else combinations)(range(n), 2)
    wanted = [
        (frozenset(graph),)
        for graph in combinations(pairs, len(edges))
        if degrees(graph) == degrees(edges)
    ]
    assert len(wanted) > 1
    assert_uniform(dm.Reshuffled(network([edges], n, directed), "edges"), wanted)


@pytest.mark.parametrize("layers", [["ab", "bc", "d"], ["abc", "abd", "cd"]])
def test_dealing_reaches_every_choice_of_layers(layers):
    pairs = {"a": (0, 1), "b": (1, 2), "c": (2, 3), "d": (0, 3)}
    wanted = [
        tuple(frozenset(map(pairs.get, layer)) for layer in choice)
        for choice in product(*(combinations(pairs, len(layer)) for layer in layers))
        if sorted(sum(choice, ())) == sorted("".join(layers))
    ]
    net = network([[pairs[name] for name in layer] for layer in layers], 4, False)
    assert_uniform(dm.Reshuffled(net, "layers"), wanted)


def test_complete_layers_exchange_their_weights():
    net = network([[(0, 1), (1, 2)]] * 2, 3, False, np.array([1, 3, 3.5, 0.5]) * 2.0**1022)
    wanted = list(product([0.25, 0.875], [0.75, 0.125]))
    assert_uniform(
        dm.Reshuffled(net, "layers"), wanted, lambda null: tuple(null.weight[:2].round(9))
    )


@pytest.mark.parametrize("by", NULLS)
def test_a_sample_depends_on_its_seed_and_run_and_keeps_the_rest(by):
    net = weighted([0.2, 0.3], True).couple().with_node_data({"age": range(25)})
    model = dm.Reshuffled(net, by)
    assert model.sample(1, 2) == model.sample(1, 2) != model.sample(2, 1)
    assert model.sample().interlayer.equals(net.interlayer)
    assert model.sample().node_data.equals(net.node_data)


@pytest.mark.parametrize(
    ("given", "by", "cause"),
    [
        (weighted([0.2], False), "targets", "needs directed layers"),
        (weighted([0.2], True), "luck", "by must be"),
        (network([[(0, 1), (1, 2)]], 3, None), "edges", "depends on direction"),
        ("net.edges", "nodes", "Only a Multiplex"),
    ],
)
def test_refusals(given, by, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.Reshuffled(given, by)
