"""The cascades as their definitions read, one NetworkX graph per layer."""

import math

import networkx as nx
import numpy as np

import daskmux as dm
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness.settings import attack_spec
from daskmux.runtime.runner import execute


def attack_even_if_dead(net, **options):
    """`robustness` without its refusal of a network that has no giant component."""
    return execute(ROBUSTNESS.plan(attack_spec(ROBUSTNESS, net, options)))


def graphs_of(net):
    graphs = []
    for layer in net.layers:
        graph = nx.from_scipy_sparse_array(net.adjacency(layer), create_using=nx.DiGraph)
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        graphs.append(nx.relabel_nodes(graph, dict(enumerate(net.nodes))))
    return graphs


def components(graph, connectivity):
    return list(getattr(nx, f"{connectivity}ly_connected_components")(graph))


def run_cascade(graphs, cascade, connectivity, coupled, position):
    changed = cascade != "mutual"
    while changed:
        changed = False
        for graph in graphs:
            if cascade == "isolation":
                failing = set(nx.isolates(graph))
            else:
                parts = components(graph, connectivity)
                parts.sort(key=lambda part: (-len(part), min(map(position.get, part))))
                failing = set().union(*parts[1:])
            changed |= bool(failing)
            graph.remove_nodes_from(failing)
            for other in graphs:
                other.remove_nodes_from(failing & coupled)


def mutual_classes(graphs, nodes, connectivity):
    for graph in graphs:
        parts = components(graph.subgraph(nodes).copy(), connectivity) if len(nodes) > 1 else []
        if len(parts) > 1:
            return [found for part in parts for found in mutual_classes(graphs, part, connectivity)]
    return [nodes]


def measure(graphs, cascade, connectivity):
    def two_largest(parts):
        return sorted([*map(len, parts), 0, 0], reverse=True)[:2]

    if cascade == "mutual":
        return two_largest(mutual_classes(graphs, set(graphs[0]), connectivity))
    if cascade == "giant":
        return np.mean([len(graph) for graph in graphs]), np.nan
    return np.mean([two_largest(components(graph, connectivity)) for graph in graphs], axis=0)


def largest_degrees(graphs):
    worth = {}
    for graph in graphs:
        for node, degree in graph.degree:
            worth[node] = max(worth.get(node, 0), degree)
    return worth


def curves(net, cascade, connectivity, order, coupled, p, adaptive=False):
    """`largest` and `second` at each p. An adaptive order is checked, attack by attack."""
    n, intact = len(net.nodes), graphs_of(net)
    rule = cascade, connectivity, set(coupled), {node: at for at, node in enumerate(net.nodes)}
    counts = [math.floor((1 - kept) * n + 0.5 + 1e-9) for kept in p]
    sizes = {}
    for count in range(max(counts) + 1) if adaptive else set(counts):
        if not adaptive or count == 0:
            graphs = [graph.copy() for graph in intact]
        elif worth := largest_degrees(graphs):
            assert worth.get(order[count - 1]) == max(worth.values())
        for graph in graphs:
            graph.remove_nodes_from(order[:count])
        run_cascade(graphs, *rule)
        sizes[count] = measure(graphs, cascade, connectivity)
    return np.array([sizes[count] for count in counts]).T / n


def random_multiplex(seed, n=24, degree=3):
    """One to three weighted layers, directed or not, with self loops."""
    rng = np.random.default_rng(seed)
    directed = [bool((seed + layer) % 3) for layer in range(1 + (seed + 1) // 2 % 3)]
    weights = [(rng.random((n, n)) < degree / n) * rng.integers(1, 5, (n, n)) for _ in directed]
    matrices = [
        w if way else np.triu(w) + np.triu(w, 1).T for w, way in zip(weights, directed, strict=True)
    ]
    return dm.Multiplex.from_matrices(matrices, directed=directed)


def settled_sizes(graphs, cascade, connectivity, coupled):
    """`largest` and `second` in nodes, once the cascade has run on copies of the graphs."""
    if cascade == "union":
        return measure([nx.compose_all(graphs)], cascade, connectivity)
    graphs, position = [graph.copy() for graph in graphs], {node: node for node in graphs[0]}
    run_cascade(graphs, cascade, connectivity, set(coupled), position)
    return measure(graphs, cascade, connectivity)


def least_area(net, cascade, connectivity):
    """The least area of any order, by a dynamic programme over the sets of nodes that are left."""
    n, intact = len(net.nodes), graphs_of(net)
    least = np.zeros(2**n)
    for left in range(1, 2**n):
        nodes = [node for node in range(n) if left >> node & 1]
        graphs = [graph.subgraph(nodes) for graph in intact]
        size = settled_sizes(graphs, cascade, connectivity, nodes)[0]
        least[left] = size + min(least[left ^ 1 << node] for node in nodes)
    return (least[-1] - size / 2) / n**2
