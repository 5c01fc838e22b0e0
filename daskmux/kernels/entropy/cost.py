"""The time and memory of each route to an entropy.

Each formula is a count of operations times a measured constant. Most need only the numbers of nodes
and edges; where memory could run out, the nodes are ordered to find the size of the dense core. The
constants are fixed, so that the route and the result never depend on the machine.
"""

from typing import Any, NamedTuple

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.components import split_components
from daskmux.kernels.entropy.dense import ALWAYS_DENSE, most_dense_nodes
from daskmux.kernels.entropy.layers import Layers, Mixtures, mixed_graph
from daskmux.kernels.entropy.ordering import Elimination, order_elimination

MODEST_MEMORY = 220_000_000
"""A dense matrix of this many bytes, 5,000 nodes, is not worth avoiding."""
USUAL_SHIFTS = 19


class Cost(NamedTuple):
    """Seconds on one core of a recent processor, and bytes at the peak."""

    seconds: float
    memory: int


def edge_counts(layers: Layers, mixtures: Mixtures) -> Indices:
    """The edges of each mixture, those that its members share counted again."""
    counts = layers.edge_starts[mixtures.members + 1] - layers.edge_starts[mixtures.members]
    return np.add.reduceat(counts, mixtures.starts[:-1])


def most_unexamined_nodes(n_edges: Indices) -> Indices:
    """The most nodes at which a mixture goes to the dense kernel without a look at its graph.

    Past them, the look is cheap beside the kernel, and may find components or repeated edges.
    """
    return np.minimum(most_dense_nodes(n_edges), np.cbrt(5e8 + 1e5 * n_edges).astype(np.int64))


def band_is_better(elimination: Elimination) -> bool:
    """Whether so little can be eliminated that one dense reduction beats a factor per shift."""
    band, sparse = _band_cost(len(elimination.order)), _sparse_cost(elimination)
    return band.seconds < sparse.seconds and band.memory <= max(MODEST_MEMORY, 1.25 * sparse.memory)


def rough_seconds(layers: Layers, mixtures: Mixtures) -> Floats:
    """The time of each entropy, guessed from its counts of nodes and edges alone."""
    n_active = np.count_nonzero(np.bincount(layers.nodes))
    absent = 1 - np.diff(layers.node_starts)[mixtures.members] / n_active
    nodes = n_active * (1 - np.multiply.reduceat(absent, mixtures.starts[:-1]))
    edges = edge_counts(layers, mixtures)
    dense = 1e-6 + 6e-10 * nodes**2 + 1.2e-11 * nodes**3 + 1e-9 * edges
    # The dense core of a random graph grows with its cycles per node.
    cycles = np.maximum(edges / nodes - 1, 0)
    factoring = _factoring_seconds(nodes * cycles / (cycles + 5))
    large = 2e-3 + 3e-7 * edges + np.minimum(factoring, _band_seconds(nodes))
    return np.asarray(np.where(nodes <= most_dense_nodes(edges), dense, large))


def entropy_cost(layers: Layers, mixtures: Mixtures) -> tuple[Floats, int]:
    """The seconds of each exact entropy, and the most bytes that any one needs.

    Where memory could matter, the nodes are ordered to find out, so ask about few mixtures: the
    cost of a sum of layers also bounds that of any part of it.
    """
    seconds, sizes = rough_seconds(layers, mixtures), _node_bounds(layers, mixtures)
    memory = _band_memory(sizes)
    for index in np.flatnonzero(memory > MODEST_MEMORY):
        seconds[index], memory[index] = _ordered_cost(
            mixed_graph(layers, *mixtures.terms(index))[1]
        )
    graphs = np.where(sizes > ALWAYS_DENSE, _graph_memory(layers, mixtures), 0)
    return seconds, int((memory + graphs).max()) + 12 * layers.n_nodes


def estimate_cost(layers: Layers, mixtures: Mixtures, probes: int) -> tuple[Floats, int]:
    """The same for estimates."""
    seconds = probes * (2e-4 + 5e-8 * edge_counts(layers, mixtures))
    return seconds, int(_graph_memory(layers, mixtures).max()) + 12 * layers.n_nodes


def _node_bounds(layers: Layers, mixtures: Mixtures) -> Indices:
    counts = np.add.reduceat(np.diff(layers.node_starts)[mixtures.members], mixtures.starts[:-1])
    return np.minimum(counts, layers.n_nodes)


def _graph_memory(layers: Layers, mixtures: Mixtures) -> Indices:
    return 120 * edge_counts(layers, mixtures) + 250 * _node_bounds(layers, mixtures)


def _ordered_cost(graph: Any) -> Cost:
    seconds, memory = 1e-7 * graph.nnz, MODEST_MEMORY
    for component in split_components(graph).large:
        elimination = order_elimination(component)
        banded = band_is_better(elimination)
        cost = _band_cost(component.shape[0]) if banded else _sparse_cost(elimination)
        seconds, memory = seconds + cost.seconds, max(memory, cost.memory)
    return Cost(seconds, memory)


def _band_cost(size: int) -> Cost:
    return Cost(_band_seconds(size), _band_memory(size))


def _band_memory(size: Any) -> Any:
    return 8 * size * (size + 400)


def _sparse_cost(elimination: Elimination) -> Cost:
    updates = float(np.square(np.diff(elimination.starts), dtype=float).sum()) / 2
    core = elimination.core_size
    seconds = _factoring_seconds(core) + 5e-9 * updates
    return Cost(seconds, 8 * core**2 + 110 * len(elimination.neighbours))


def _band_seconds(size: Any) -> Any:
    return 4 / 3 * size**3 / 7.5e10 + 2e-8 * size**2


def _factoring_seconds(size: Any) -> Any:
    return USUAL_SHIFTS * (size**3 / 3 / 8.5e10 + 1e-9 * size**2)
