"""Trees from distances that the user brings."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import daskmux as dm
from tests.analyses.reduction import graphs, reference

NET = dm.planted_multiplex(40, groups=2, copies=3)
MATRIX = squareform(pdist(np.random.default_rng(0).random((6, 3))))
FRAME = pd.DataFrame(MATRIX, NET.layers, NET.layers)


def changed(row, column, value):
    matrix = MATRIX.copy()
    matrix[row, column] = value
    return matrix


@pytest.mark.parametrize("unit", [1e-7, 1, 1e6])
def test_a_matrix_in_any_unit_gives_scipys_tree_and_its_q(unit):
    result = dm.reduce(NET, distance=MATRIX * unit, linkage="average")
    tree = hierarchy.linkage(squareform(MATRIX * unit), "average")
    layers = reference.symmetric_layers(NET)
    q = [reference.quality(layers, groups) for groups in reference.partitions(tree)]
    np.testing.assert_allclose(result["linkage"], tree, 1e-7)
    np.testing.assert_allclose(result["q"], q, 0, 1e-9)


@pytest.mark.parametrize("form", [lambda frame: frame, xr.DataArray])
def test_labels_match_in_any_order(form):
    result = dm.reduce(NET, distance=form(FRAME.iloc[::-1, [2, 0, 1, 5, 4, 3]]))
    np.testing.assert_array_equal(result["distance"], MATRIX)


def test_an_earlier_result_costs_no_pair(monkeypatch):
    earlier, wanted = dm.reduce(NET), dm.reduce(NET, linkage="single")
    monkeypatch.delattr("daskmux.analyses.reduction.stages.even_pairs")
    xr.testing.assert_equal(dm.reduce(NET, distance=earlier, linkage="single"), wanted)


def test_the_row_of_an_empty_layer_may_hold_anything():
    net = graphs.multiplex(graphs.path(4), graphs.path(4) * 0, graphs.star(4))
    matrix = [[0, np.nan, 2], [np.nan] * 3, [2, np.nan, 0]]
    assert dm.reduce(net, distance=matrix)["distance"].values.tolist() == [[0, 2], [2, 0]]


@pytest.mark.parametrize(
    ("distance", "cause"),
    [
        (MATRIX[:5, :5], "5 × 5, but the network has 6"),
        (MATRIX[:5], r"square.*\(5, 6\)"),
        (squareform(MATRIX), "squareform"),
        (changed(0, 1, np.nan), "NaN.*'A1' to 'A2'"),
        (np.ma.masked_greater(MATRIX, 0.5), "NaN"),
        (changed(1, 2, 7), "symmetric; from 'A2' to 'A3' it is 7"),
        (-MATRIX, "negative"),
        (changed(3, 3, 1), "diagonal"),
        (FRAME.rename(index={"B2": "X"}), "lacks B2, and has the unknown X"),
        (FRAME.rename(columns={"B2": "B1"}), "repeats B1"),
        (MATRIX * 1j, "real numbers"),
        ("result.zarr", "no daskmux store"),
        ("edge_jacard", "must be one of redundancy, edge_jaccard"),
        (xr.Dataset(), "no distances"),
    ],
)
def test_refusals(distance, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.reduce(NET, distance=distance)
