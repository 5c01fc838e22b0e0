import numpy as np
import pytest

import daskmux as dm
from tests.analyses.reduction import reference
from tests.network.systems import random_system


def dense_supra_entropy(net, weighted=True):
    matrix = net.supra_adjacency().toarray()
    np.fill_diagonal(matrix, 0)
    symmetric = matrix + matrix.T
    return reference.entropy(reference.density(symmetric if weighted else 1.0 * (symmetric > 0)))


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize(("n_nodes", "directed"), [(8, True), (30, False), (300, True)])
def test_it_equals_lapack(n_nodes, directed, weighted):
    net = random_system(0, n_nodes, directed).couple(0.7)
    result = dm.entropy(net, supra=True, weighted=weighted)
    assert abs(result.supra_entropy - dense_supra_entropy(net, weighted)) < 1e-8
    assert result.entropy.equals(dm.entropy(net.layers_only(), weighted=weighted).entropy)


@pytest.mark.parametrize("ordered", [True, False])
def test_equal_layers_have_the_closed_form(ordered):
    layer = np.triu(np.random.default_rng(0).random((20, 20)), 1)
    own = np.linalg.eigvalsh(np.diag((layer + layer.T).sum(axis=1)) - layer - layer.T)
    across = 2 - 2 * np.cos(np.pi * np.arange(4) / 4) if ordered else np.array([0, 4, 4, 4])
    spectrum = np.add.outer(own, 2 * 0.3 * across).ravel()
    net = dm.Multiplex.from_matrices([layer] * 4, directed=True).couple(0.3, ordered)
    expected = reference.spectrum_entropy(spectrum / spectrum.sum())
    assert abs(dm.entropy(net, supra=True).supra_entropy - expected) < 1e-8


def test_an_estimate_in_a_store_is_within_its_error(tmp_path):
    net = random_system(1, 200).couple()
    result = dm.entropy(net, supra=True, method="estimate", store=tmp_path / "s.zarr")
    error = abs(result.supra_entropy - dense_supra_entropy(net))
    assert error < 4 * result.supra_entropy_error < 0.1
    assert "supra-entropy" in dm.summarize(tmp_path / "s.zarr").headline
    assert dm.Job(tmp_path / "s.zarr").resume().result().equals(result)


def test_it_asks_for_a_direction_only_where_that_matters():
    net = dm.Multiplex.from_edges([0, 0, 1], [0, 1, 0], [1, 2, 2], nodes=3, layers=2)
    assert "No edge joins two layers" in repr(dm.summarize(dm.entropy(net, supra=True)))
    assert "Left aside: 2 edges between layers" in repr(dm.summarize(dm.entropy(net.couple())))
    with pytest.raises(dm.InputError, match="--directed or --undirected"):
        dm.entropy(net.couple(), supra=True)
