"""The named orders against NetworkX, and the search for the worst one against the optimum."""

import networkx as nx
import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.robustness import centralities
from daskmux.analyses.robustness.orders import NAMED_ORDERS
from tests.analyses.robustness.reference import graphs_of, least_area, random_multiplex

SCORES = {
    "betweenness": nx.betweenness_centrality,
    "core": nx.core_number,
    "pagerank": lambda graph: nx.pagerank(graph, weight=None, tol=1e-13, max_iter=1000),
}


@pytest.mark.parametrize("attack", SCORES)
@pytest.mark.parametrize("seed", range(6))
def test_nodes_fall_by_their_largest_score(attack, seed):
    net = random_multiplex(seed)
    layers = net.layers[:1] if seed == 5 else None
    scores = [SCORES[attack](graph) for graph in graphs_of(net)[: 1 if layers else None]]
    order = dm.replay(net, attack=attack, attacked_layers=layers).order
    assert layers or sorted(order) == sorted(net.nodes)
    assert (np.diff([max(score[node] for score in scores) for node in order]) < 1e-9).all()


def test_ties_fall_at_random():
    ring = dm.Multiplex.from_matrices([nx.to_numpy_array(nx.cycle_graph(9))])
    for attack in (*SCORES, "influence", "local"):
        assert len({dm.replay(ring, run, attack=attack).order[0] for run in range(12)}) > 3


def test_sampled_betweenness_is_near_the_exact():
    source, target = np.array(nx.barabasi_albert_graph(400, 2, seed=0).edges).T
    layer, rng = centralities.Steps(400, source, target).both_ways(), np.random.default_rng(0)
    exact, sampled = (centralities.betweenness(layer, rng, most) for most in (400, 150))
    hubs = np.argsort(exact)[-5:]
    np.testing.assert_allclose(sampled[hubs].sum(), exact[hubs].sum(), rtol=0.1)


def influence(graph, node):
    hops = nx.single_source_shortest_path_length(graph, node, cutoff=2)
    return (graph.degree[node] - 1) * sum(graph.degree[far] - 1 for far in hops if hops[far] == 2)


@pytest.mark.parametrize("seed", range(6))
def test_influence_is_ranked_anew(seed):
    net = random_multiplex(seed)
    graphs = [graph.to_undirected() for graph in graphs_of(net)]
    for node in dm.replay(net, attack="influence").order:
        worth = {other: max(influence(graph, other) for graph in graphs) for other in graphs[0]}
        assert worth[node] == max(worth.values())
        for graph in graphs:
            graph.remove_node(node)
    assert not graphs[0]


@pytest.mark.parametrize("seed", range(6))
def test_a_local_failure_spreads_by_hops(seed):
    net = random_multiplex(seed, degree=1)
    graph = nx.compose_all(graphs_of(net)).to_undirected()
    order = list(dm.replay(net, attack="local").order)
    while order:
        hops = nx.single_source_shortest_path_length(graph, order[0])
        assert [hops[node] for node in order[: len(hops)]] == sorted(hops.values())
        order = order[len(hops) :]


def test_a_spatial_failure_spreads_across_the_date_line():
    net = dm.Multiplex.from_matrices([1 - np.eye(4)])
    placed = net.with_node_data({"lon": [179, -178, 170, 0], "lat": [0, 0, 0, 0]})
    orders = {dm.replay(placed, run, attack="spatial").order for run in range(20)}
    assert orders == {(0, 1, 2, 3), (1, 0, 2, 3), (2, 0, 1, 3), (3, 2, 1, 0)}
    with pytest.raises(dm.InputError, match="needs node data"):
        dm.robustness(net, attack="spatial")
    with pytest.raises(dm.InputError, match="which these lack: 2"):
        dm.robustness(net.with_node_data({"x": [0, 1, np.nan, 3], "y": [0] * 4}), attack="spatial")


@pytest.mark.parametrize("cascade", ["isolation", "mutual", "giant", "union"])
def test_worst_beats_every_order_and_spares_the_protected(cascade):
    net = dm.GeometricModel(n=14, mean_degree=4).sample()
    others = [name for name, order in NAMED_ORDERS.items() if "nodes" in order.removes]
    rule = {"cascade": cascade, "protected": [0]}
    sweep = {"attack": [name for name in others if name != "spatial"]}
    area = dm.robustness(net, **rule, sweep=sweep, runs=1).area_mean
    assert area.sel(attack="worst") == area.min()
    if cascade == "isolation":
        found = dm.replay(net, **rule, attack="worst")
        assert sorted(found.order) == list(range(1, 14))
        assert found.area == area.min() == dm.replay(net, attack=found.order).area


@pytest.mark.slow
def test_worst_finds_the_optimum_of_a_tiny_network():
    net = dm.GeometricModel(n=10, mean_degree=3).sample()
    result = dm.robustness(net, attack="worst", cascade="mutual", connectivity="weak", runs=4)
    assert result.area.min() == pytest.approx(least_area(net, "mutual", "weak"))
    assert "The most damaging order is that of run" in repr(dm.summarize(result))
