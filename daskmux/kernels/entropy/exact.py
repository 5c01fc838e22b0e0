"""The exact entropy of any sum of layers, by the route that suits it.

A small matrix goes to `dense`. A large one is split into components, and the entropy of each large
component is a weighted sum of log-determinants (see `quadrature`). Those come from `sparse` if many
nodes can be eliminated cheaply, and otherwise from `band`.
"""

from typing import Any

import numpy as np

from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.band import band_log_determinants
from daskmux.kernels.entropy.components import split_components
from daskmux.kernels.entropy.cost import band_is_better, edge_counts, most_unexamined_nodes
from daskmux.kernels.entropy.dense import dense_entropies
from daskmux.kernels.entropy.layers import Layers, Mixtures, mixed_graph, single_layers
from daskmux.kernels.entropy.ordering import order_elimination
from daskmux.kernels.entropy.quadrature import log_determinant_rule
from daskmux.kernels.entropy.sparse import sparse_log_determinants


def entropies(layers: Layers, mixtures: Mixtures, part: int = 0, n_parts: int = 1) -> Floats:
    """The entropy of each mixture, in bits. Small ones run in one call, without the GIL.

    To share large entropies among tasks, ask each task for one `part`: the parts add up.
    """
    most_nodes = most_unexamined_nodes(edge_counts(layers, mixtures))
    result = dense_entropies(layers, mixtures, most_nodes)
    large = np.flatnonzero(np.isnan(result))
    if part > 0:
        result[:] = 0
    for index in large:
        graph = mixed_graph(layers, *mixtures.terms(index))[1]
        result[index] = _entropy_by_components(graph, part, n_parts)
    return result


def _entropy_by_components(graph: Any, part: int, n_parts: int) -> float:
    small, large = split_components(graph)
    entropy = sum(_connected_entropy(component, part, n_parts) for component in large)
    if part == 0 and small.n_layers:
        each = single_layers(np.arange(small.n_layers))
        own = dense_entropies(small, each, np.diff(small.node_starts))
        log_trace = small.log_trace - np.log(2)
        entropy += np.exp(log_trace) @ (own - log_trace / np.log(2))
    return float(entropy)


def _connected_entropy(graph: Any, part: int, n_parts: int) -> float:
    """-Σ λ log₂ λ over the spectrum of one component's Laplacian, whose trace may be below 1."""
    degree = graph.sum(axis=1)
    # Gershgorin's bound on the largest eigenvalue, after scaling by the degrees.
    largest = degree.max()
    graph.data /= largest
    degree /= largest
    bound = min((degree + graph @ degree / np.maximum(degree, 1e-150)).max(), 2.0)
    graph.data /= bound
    degree /= bound
    unit = largest * bound

    rule = log_determinant_rule(degree.mean())
    elimination = order_elimination(graph)
    if not band_is_better(elimination):
        mine = slice(part, None, n_parts)
        terms = sparse_log_determinants(graph, degree, elimination, rule.shifts[mine])
        scaled = rule.weights[mine] @ terms
    elif part == 0:
        scaled = rule.weights @ band_log_determinants(graph, degree, rule.shifts)
    else:
        return 0.0
    if part == 0:
        scaled += (rule.linear - np.log2(unit)) * degree.sum()
        scaled += rule.square * (degree @ degree + graph.data @ graph.data)
    return float(unit * scaled)
