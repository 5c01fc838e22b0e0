"""Descriptions, against NetworkX."""

import networkx as nx
import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.layers import describe

N = 80


@pytest.fixture(scope="module")
def net():
    rng = np.random.default_rng(0)
    matrices = [(rng.random((N, N)) < p) * rng.uniform(1, 9, (N, N)) for p in (0.01, 0.08) * 2]
    matrices[2:] = [np.triu(matrix) + np.triu(matrix, 1).T for matrix in matrices[2:]]
    for matrix in matrices:
        matrix[-2:], matrix[:, -2:], matrix[-1, -1] = 0, 0, 1
    return dm.Multiplex.from_matrices(matrices, directed=[True, True, False, False])


def graph_of(matrix, directed):
    graph = nx.from_scipy_sparse_array(matrix, create_using=nx.DiGraph if directed else nx.Graph)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


def test_layers_and_nodes_equal_networkx(net):
    result, degrees = dm.describe(net), np.zeros((4, N))
    for layer, directed in enumerate(net.directed):
        graph = graph_of(net.adjacency(layer), directed)
        arcs, plain = graph.to_directed(), graph.to_undirected()
        lengths = [d for _, row in nx.shortest_path_length(graph) for d in row.values() if d]
        wanted = {
            "n_nodes": len(graph),
            "n_sources": len({source for source, _ in arcs.edges}),
            "n_targets": len({target for _, target in arcs.edges}),
            "n_edges": graph.size(),
            "total_weight": graph.size("weight"),
            "density": nx.density(graph),
            "n_components": nx.number_connected_components(plain),
            "largest_component": max(map(len, nx.connected_components(plain))),
            "clustering": nx.transitivity(plain),
            "reciprocity": nx.reciprocity(arcs),
            "path_length": np.mean(lengths),
        }
        assert {name: float(result[name][layer]) for name in wanted} == pytest.approx(wanted)
        degrees[layer, list(graph)] = [degree for _, degree in graph.degree]
    np.testing.assert_array_equal(result.degree, degrees)
    np.testing.assert_array_equal(result.overlap, degrees.sum(0))
    np.testing.assert_array_equal(result.activity, (degrees > 0).sum(0))
    shares = degrees[:, :-2] / degrees[:, :-2].sum(0)
    wanted = [*(4 / 3 * (1 - (shares**2).sum(0))), np.nan, np.nan]
    np.testing.assert_allclose(result.participation, wanted)


@pytest.mark.parametrize("coupling", [0, 2.5])
def test_versatility_is_pagerank_on_the_supra_adjacency(net, coupling):
    coupled = net.couple(coupling)
    graph = nx.from_scipy_sparse_array(coupled.supra_adjacency(), create_using=nx.DiGraph)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    rank = np.array(list(nx.pagerank(graph, tol=1e-14, max_iter=500).values()))
    wanted = rank.reshape(4, N).sum(0)
    np.testing.assert_allclose(dm.describe(coupled).versatility, wanted, atol=1e-10)


def test_a_large_layers_path_length_is_an_estimate_and_says_so(monkeypatch):
    net = dm.planted_multiplex(1000, groups=1, copies=1)
    exact = dm.describe(net)
    monkeypatch.setattr(describe, "MOST_EXACT_NODES", 500)
    estimate = dm.describe(net)
    assert 0 < abs(estimate.path_length / exact.path_length - 1) < 0.02
    assert "estimates" in str(dm.summarize(estimate)) and "estimates" not in str(
        dm.summarize(exact)
    )


def test_an_empty_layer_has_counts_of_0_and_no_ratios():
    result = dm.describe(dm.Multiplex.from_matrices([np.zeros((3, 3)), 1e308 * (1 - np.eye(3))]))
    assert result.n_nodes.values.tolist() == [0, 3] and result.n_components[0] == 0
    assert (
        result[["density", "clustering", "path_length"]].isel(layer=0).to_dataarray().isnull().all()
    )
    np.testing.assert_allclose(result.versatility, 1 / 3)
    assert dm.summarize(result).headline == "2 layers, 3 nodes and 3 edges"


@pytest.mark.parametrize("dim", ["layer", "node"])
def test_one_selected_layer_or_node_is_summarized(dim):
    result = dm.describe(dm.planted_multiplex(30))
    assert str(dm.summarize(result.isel({dim: 1}))) == str(dm.summarize(result.isel({dim: [1]})))
    with pytest.raises(dm.InputError, match="at least one"):
        dm.summarize(result.isel({dim: slice(0)}))
