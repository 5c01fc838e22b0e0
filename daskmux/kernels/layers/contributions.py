"""The parts of nodes and of edges in the squared Jensen-Shannon distance of two layers.

With the mixture m = (ρ₁ + ρ₂)/2, the squared distance is the trace of f(m) − (f(ρ₁) + f(ρ₂))/2, for
f(ρ) = −ρ log₂ ρ. A node's part is its entry on that diagonal, which is never negative because f is
operator concave. A density is also a sum of w·b bᵀ over its edges, where b is 1 and −1 at the two
ends. So each entropy is a sum of −w·bᵀ (log₂ ρ) b over edges, which gives an edge's part.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from daskmux.kernels.arrays import Floats, Indices


def component_labels(n: int, low: NDArray[Any], high: NDArray[Any]) -> Indices:
    graph = sparse.csr_array((np.ones(len(low)), (low, high)), shape=(n, n))
    return np.asarray(connected_components(graph, directed=False)[1])


def entropy_parts(
    n: int, low: NDArray[Any], high: NDArray[Any], weight: Floats
) -> tuple[Floats, Floats]:
    """One density's entropy, split by node and by edge. `weight` adds up to 1/2, and may hold 0."""
    by_node, by_edge = np.zeros(n), np.zeros(len(weight))
    present = np.flatnonzero(weight)
    component = component_labels(n, low[present], high[present])[low[present]]
    order = np.argsort(component, kind="stable")
    for edges in np.split(present[order], np.flatnonzero(np.diff(component[order])) + 1):
        nodes, ends = np.unique([low[edges], high[edges]], return_inverse=True)
        i, j = ends.reshape(2, -1)
        density = np.zeros((len(nodes), len(nodes)))
        density[i, j] = density[j, i] = -weight[edges]
        np.fill_diagonal(density, -density.sum(axis=1))
        values, vectors = np.linalg.eigh(density)
        logs = np.log2(values, out=np.zeros(len(nodes)), where=values > 0)
        by_node[nodes] = -np.square(vectors) @ (values * logs)
        log_density = (vectors * logs) @ vectors.T
        along_edge = log_density[i, i] + log_density[j, j] - 2 * log_density[i, j]
        by_edge[edges] = -weight[edges] * along_edge
    return by_node, by_edge
