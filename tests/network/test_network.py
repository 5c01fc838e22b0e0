import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse

import daskmux as dm
from tests.io.reference import awkward_network, edges


def build(rows, **options):
    layer, source, target, weight = zip(*rows, strict=True)
    options = {"nodes": "abcd", "layers": ["x", "y", "z"][: max(layer) + 1], **options}
    return dm.Multiplex.from_edges(layer, source, target, weight, **options)


# The last size leaves no room for the row numbers beside the keys.
@pytest.mark.parametrize("n_nodes", [3, 300, 2**21 + 1])
@pytest.mark.parametrize("directed", [True, False])
def test_rows_in_any_order_add_up_like_a_counter(n_nodes, directed):
    rng, n_rows = np.random.default_rng(1), 140_000
    layer, weight = rng.integers(0, 5, n_rows), rng.integers(0, 4, n_rows)
    ends = rng.choice(rng.integers(0, n_nodes, 200), (2, n_rows))
    if not directed:  # One orientation for each pair, but not always the sorted one.
        ends = np.where(ends.sum(axis=0) % 2, np.sort(ends, axis=0), np.sort(ends, axis=0)[::-1])
    expected = Counter()
    for k, a, b, w in zip(*(column.tolist() for column in (layer, *ends, weight)), strict=True):
        expected[(k, a, b) if directed else (k, min(a, b), max(a, b))] += w
    net = dm.Multiplex.from_edges(layer, *ends, weight, nodes=n_nodes, layers=5, directed=directed)
    found = list(zip(*(column.tolist() for column in net.rows()), strict=True))
    assert found == sorted((*key, w) for key, w in expected.items() if w)


def test_the_order_of_repeats_does_not_change_a_bit():
    weights = np.random.default_rng(0).random(50) * 10.0 ** np.arange(-25, 25)
    orders = (np.random.default_rng(seed).permutation(weights) for seed in range(20))
    assert len({build([(0, 0, 1, w) for w in order]).weight[0] for order in orders}) == 1


def test_an_undirected_edge_listed_both_ways_counts_once_or_is_refused():
    net = build([(0, 0, 1, 2), (0, 1, 0, 2 + 1e-9), (0, 2, 1, 3), (0, 3, 3, 1)], directed=False)
    assert edges(net) == {("x", "a", "b"): 2, ("x", "b", "c"): 3, ("x", "d", "d"): 1}
    expected = [[0, 2, 0, 0], [2, 0, 3, 0], [0, 3, 0, 0], [0, 0, 0, 1]]
    assert net.adjacency("x").toarray().tolist() == expected
    with pytest.raises(dm.InputError, match=r"'b' to 'a' in layer 'x' weighs 3 one way and 2 "):
        build([(0, 0, 1, 2), (0, 1, 0, 3)], directed=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": "aacd"}, "'a' is named more than once"),
        ({"nodes": "a"}, "position must be"),
        ({"directed": "yes"}, "directed must be"),
        ({"directed": [True, True]}, "one per layer"),
        ({"negative": "keep"}, "negative must be one of"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(dm.InputError, match=message):
        build([(0, 0, 1, 1)], **options)


def test_select():
    net = build([(0, 0, 1, 1), (0, 1, 2, 2), (1, 1, 0, 3), (1, 2, 2, 4), (2, 3, 0, 5)])
    shared = net.select(layers=["y", "x"], nodes="shared")
    assert (shared.layers, shared.nodes) == (("y", "x"), ("a", "b", "c"))  # c by its self loop
    assert net.select(layers="z", nodes="active").nodes == ("a", "d")
    picked = net.select(nodes=["b", "a"])
    assert (picked.nodes, edges(picked)) == (("b", "a"), {("x", "a", "b"): 1, ("y", "b", "a"): 3})
    assert edges(net.without_loops()).keys() == edges(net).keys() - {("y", "c", "c")}
    with pytest.raises(dm.InputError, match="no layer 'w'"):
        net.select(layers=["w"])


def test_aggregate_adds_adjacencies_of_any_direction():
    net = awkward_network()
    groups = xr.DataArray([0, 1, 0], {"layer": list(net.layers[:3])})
    merged, (a, b, c, _) = net.aggregate(groups), map(net.adjacency, net.layers)
    assert (merged.layers, merged.directed) == (("trade, 2010 + #3", '-"aid"'), (True, None))
    assert (merged.adjacency(merged.layers[0]) != a + c).nnz == 0
    assert np.allclose(net.aggregate().adjacency("aggregate").toarray(), (a + b + c).toarray())
    assert net.aggregate(["p", "q", "q", "p"]).layers == ("p", "q")
    with pytest.raises(dm.InputError, match="'#3' is in no group"):
        net.aggregate(groups[:2])


def test_threshold_keeps_the_strongest_and_all_that_tie():
    matrix = np.corrcoef(np.random.default_rng(0).random((30, 50)))
    net = dm.Multiplex.from_matrices([matrix], negative="abs")
    strongest = np.sort(abs(matrix[np.triu_indices(30, 1)]))[::-1]
    assert np.allclose(np.sort(net.threshold(density=0.2).weight)[::-1], strongest[:87])
    assert len(net.threshold(weight=0.1).weight) == (strongest >= 0.1).sum()
    tied = build([(0, 0, 1, 2), (0, 1, 2, 2), (0, 2, 3, 1)], directed=True)
    assert tied.threshold(density=1 / 12).weight.tolist() == [2, 2]


@pytest.mark.parametrize(("pairs", "clear"), [(0, False), (1, True), (9, True), (10, False)])
def test_unstated_direction_is_asked_for_when_the_edges_look_undirected(pairs, clear):
    ends = [(0, k + 1) for k in range(11)] + [(k + 1, 0) for k in range(pairs)] + [(0, 0)]
    net = build([(0, *pair, 1) for pair in ends], nodes=12)
    if clear:
        assert net.with_known_direction().directed == (True,)
    else:
        with pytest.raises(dm.InputError, match="--directed or --undirected"):
            net.with_known_direction()


STACK = np.random.default_rng(0).random((2, 4, 4)).round(1)


@pytest.mark.parametrize(
    "given",
    [
        STACK,
        np.moveaxis(STACK, 0, 2),
        list(STACK),
        {0: sparse.csr_array(STACK[0]), 1: sparse.coo_matrix(STACK[1])},
        [matrix.tolist() for matrix in STACK],
        xr.DataArray(np.moveaxis(STACK, 0, 1), dims=("from", "layer", "to")),
    ],
)
def test_matrices_in_every_form(given):
    for net in (dm.Multiplex.from_matrices(given, directed=True), dm.read(given, directed=True)):
        assert (net.nodes, net.layers, net.directed) == ((0, 1, 2, 3), (0, 1), (True, True))
        assert np.array_equal([net.adjacency(k).toarray() for k in (0, 1)], STACK)


def test_labelled_matrices_are_matched_by_label():
    one = pd.DataFrame([[0, 1], [2, 0]], index=["a", "b"], columns=["a", "b"])
    two = pd.DataFrame([[3, 0], [0, 4]], index=["c", "a"], columns=["a", "c"])
    net = dm.Multiplex.from_matrices({"x": one, "y": two})
    assert edges(net) == {
        ("x", "a", "b"): 1,
        ("x", "b", "a"): 2,
        ("y", "c", "a"): 3,
        ("y", "a", "c"): 4,
    }


def test_symmetric_matrices_are_undirected_unless_told_otherwise():
    matrix = np.array([[np.inf, 2], [2, np.nan]])
    assert edges(dm.Multiplex.from_matrices([matrix])) == {(0, 0, 1): 2}
    assert edges(dm.Multiplex.from_matrices([matrix], directed=True)) == {
        (0, 0, 1): 2,
        (0, 1, 0): 2,
    }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([np.ones((2, 3))], "square"),
        ([np.ones((2, 2)), np.ones((3, 3))], "3 rows, but there are 2 nodes"),
        ([[[0, np.nan], [1, 0]]], "from 0 to 1 in layer 0: the weight nan"),
        ([[[0, 1], [-2, 0]]], "from 1 to 0 in layer 0: the weight -2 is negative"),
        ([np.ones((2, 2), complex)], "real numbers"),
        ({}, "0 matrices"),
        (7, "Expected matrices"),
    ],
)
def test_bad_matrices(given, message):
    with pytest.raises(dm.InputError, match=message):
        dm.Multiplex.from_matrices(given)


def test_it_cannot_change_and_survives_a_store_or_a_pickle():
    net = awkward_network()
    for copy in (
        dm.Multiplex.from_arrays({**net.to_arrays(), "x": 1}),
        pickle.loads(pickle.dumps(net)),
    ):
        assert copy == net != net.without_loops()
        with pytest.raises(ValueError, match="read-only"):
            copy.weight[0] = 1
    matrix = net.adjacency("#3")
    matrix.data[:] = 0
    assert net == awkward_network()


def test_labels_stay_text_when_shown():
    net = build([(0, 0, 1, 1)], layers=["<script>\x1b[2J"])
    assert "&lt;script&gt;" in net._repr_html_()
    assert "<script>" not in net._repr_html_()
    assert "\x1b" not in repr(net)
    assert "1 layer, 4 nodes and 1 edge" in repr(net)
