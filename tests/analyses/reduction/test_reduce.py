"""Whole reductions, against published data and the plain definition."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

import daskmux as dm
from daskmux.analyses.reduction import batches as entropy_batches
from daskmux.analyses.reduction.reduce import plan
from daskmux.kernels import trees
from daskmux.runtime.plan import Spec
from daskmux.runtime.results import parameters_of
from tests.analyses.reduction import graphs, reference

slow = pytest.mark.slow


def mixed_layers(seed, count, n=24, decades=6):
    """Random graphs, stars, single edges, disconnected graphs and rescaled duplicates."""
    rng = np.random.default_rng(seed)
    makers = [
        lambda: graphs.random_graph(n, rng.uniform(1, 8), rng),
        lambda: graphs.star(rng.integers(3, n)),
        lambda: graphs.path(2),
        lambda: graphs.beside(graphs.clique(4), graphs.path(5), graphs.star(6)),
    ]
    layers = [graphs.reweighted(graphs.clique(n), 1, rng)]
    while len(layers) < count:
        kind = rng.integers(len(makers) + 1)
        if kind == len(makers):
            layers.append(layers[rng.integers(len(layers))].T * rng.uniform(0.1, 10))
        else:
            layers.append(graphs.shuffled(graphs.reweighted(makers[kind](), decades, rng), n, rng))
    return graphs.multiplex(*layers)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("fao_2015", 1e-11),
        *((name, 1e-8) for name in ("rattus", "celegans_genetic", "arabidopsis")),
        *((name, 1e-8) for name in ("bos", "candida", "pierreauger")),
        pytest.param("fao", 1e-11, marks=slow),
        pytest.param("sacchcere", 1e-8, marks=slow),
    ],
)
def test_public_data(name, tolerance, data, expected):
    result, wanted = dm.reduce(dm.read(next((data / name).glob("*_multiplex.*")))), expected(name)
    squares = squareform(result["distance"].values) ** 2
    np.testing.assert_allclose(result["entropy"], wanted["entropy"], 0, tolerance)
    np.testing.assert_allclose(squares, np.square(wanted["distance"]), 0, tolerance)
    np.testing.assert_allclose(result["q"], wanted["q"], 0, max(tolerance, 1e-9))
    assert result["n_groups"] == wanted["n_groups"]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 7), st.booleans(), st.sampled_from(trees.LINKAGES))
def test_against_the_definition(seed, count, weighted, linkage):
    net = mixed_layers(seed, count)
    result = dm.reduce(net, weighted=weighted, linkage=linkage)
    layers = [layer.toarray() for layer in reference.symmetric_layers(net, weighted)]
    squares, tree, q = reference.reduction(layers, linkage)
    np.testing.assert_allclose(squareform(result["distance"].values) ** 2, squares, 0, 1e-11)
    np.testing.assert_allclose(result["linkage"], tree, 0, 1e-7)
    np.testing.assert_allclose(result["q"], q, 0, 1e-9)
    step = max(np.flatnonzero(q > q.max() - 1e-8))
    groups = sorted(sorted(group) for group in list(reference.partitions(tree))[step])
    assert [np.flatnonzero(result["group"] == g).tolist() for g in range(count - step)] == groups
    assert result["n_groups"] == count - step
    assert result["reducibility"] == step / (count - 1)


@pytest.mark.parametrize("seed", range(6))
def test_recompute_against_the_definition(seed):
    net = mixed_layers(seed, 14, n=16, decades=2)
    result = dm.reduce(net, linkage="recompute")
    layers = [layer.toarray() for layer in reference.symmetric_layers(net)]
    tree = reference.recomputed_tree(layers)
    np.testing.assert_allclose(result["linkage"], tree, 0, 1e-7)
    q = [reference.quality(layers, groups) for groups in reference.partitions(tree)]
    np.testing.assert_allclose(result["q"], q, 0, 1e-9)


@pytest.mark.parametrize("linkage", trees.LINKAGES)
def test_silhouettes_match_scikit_learn(linkage):
    points = np.random.default_rng(3).integers(5, size=(25, 2))
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    tree = trees.build_tree(squareform(distance), linkage)
    cuts = [trees.groups_at(tree, step) for step in range(1, 24)]
    wanted = [silhouette_score(distance, cut, metric="precomputed") for cut in cuts]
    np.testing.assert_allclose(
        trees.silhouettes(tree, distance), [np.nan, *wanted, np.nan], 0, 1e-12
    )


@pytest.mark.parametrize("n", [10, 500])
@pytest.mark.parametrize("method", ["exact", "estimate"])
def test_equal_and_disjoint_layers_have_exact_distances(n, method):
    flow = graphs.reweighted(graphs.path(n), 4, np.random.default_rng(4))
    left, right = graphs.beside(flow, flow * 0), graphs.beside(flow * 0, flow)
    result = dm.reduce(graphs.multiplex(left, left.T * 0.3, right), method=method)
    assert squareform(result["distance"].values).tolist() == [0, 1, 1]
    assert dm.summarize(result).values["layers_at_distance_0"] == [[0, 1]]


def test_an_undirected_edge_weighs_as_both_directions():
    ends = {"source": [0, 1, 0, 2], "target": [1, 2, 3, 3]}
    net = dm.Multiplex.from_edges([0, 0, 1, 1], **ends, nodes=4, layers=2, directed=[False, True])
    _, _, q = reference.reduction(reference.symmetric_layers(net))
    np.testing.assert_allclose(dm.reduce(net)["q"], q, 0, 1e-11)


def test_the_least_rewired_layers_merge_first():
    result = dm.reduce(dm.rewired_multiplex(300, layers=10))
    assert result["linkage"][0, :2].values.tolist() == [0, 1]
    assert (np.diff(result["distance"].sel(layer="0%")) > 0).all()


@pytest.mark.parametrize(
    "options", [{}, {"linkage": "recompute"}, {"method": "estimate", "probes": 16}]
)
def test_threads_workers_and_stores_give_the_same_bits(options, client, tmp_path):
    net = dm.planted_multiplex(500, groups=2, copies=2)
    threads = dm.reduce(net, **options)
    xr.testing.assert_identical(dm.reduce(net, client=client, **options), threads)
    stored = dm.reduce(net, client=client, store=tmp_path / "result.zarr", **options)
    xr.testing.assert_identical(stored.load(), threads)


def test_entropies_split_over_many_tasks_add_up(monkeypatch):
    net = dm.planted_multiplex(1500, groups=2, copies=2)
    whole = dm.reduce(net)
    monkeypatch.setattr(entropy_batches, "PART_SECONDS", 2e-2)
    monkeypatch.setattr(entropy_batches, "SHORTEST_BATCH_SECONDS", 5e-3)
    split = dm.reduce(net)
    sizes = plan(Spec("reduce", parameters_of(split), net.to_arrays())).sizes
    assert sizes["pair_terms_term"] > 1 < sizes["pair_terms_batch"]
    xr.testing.assert_allclose(split, whole, rtol=0, atol=1e-11)


@pytest.mark.parametrize(
    ("layers", "options", "cause"),
    [
        ([graphs.path(3), graphs.path(3) * 0], {}, "at least two layers"),
        ([graphs.path(2), graphs.path(2).T * 3], {}, "same single edge"),
        ([graphs.path(3), np.diag([1e20, 0], 1)], {}, "nearly all the weight"),
        ([graphs.path(3)] * 2, {"linkage": "nearest"}, "linkage must be one of"),
        ([graphs.path(3)] * 2, {"weighted": "no"}, "True or False"),
        ([graphs.path(3)] * 2, {"method": "estimate", "probes": 2}, "probes must be"),
        ([graphs.path(3)] * 2, {"method": "estimate", "linkage": "recompute"}, "another linkage"),
    ],
)
def test_refusals(layers, options, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.reduce(graphs.multiplex(*layers), **options)
