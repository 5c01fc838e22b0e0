"""How much two layers share beyond what their degrees explain.

A layer becomes X = √W, entry by entry, and its residual is R = X − min(u uᵀ, 1) off the diagonal.
The vector u is proportional to the row sums of X, and scaled so that X − u uᵀ adds up to 0. The
cosine of two residuals over all pairs of nodes expands into sums over edges and over nodes, so no
dense matrix is needed. Three rules keep a few pairs from deciding it:

- A layer's heaviest edges count no more than its fifth heaviest, which becomes 1.
- No pair is expected to have more than that. Otherwise the shortfall between two hubs, which is
  the same in every layer with those hubs, would count as shared. Such pairs are few, so their
  excess over 1 is added to X, as further edges.
- The cosine c that two shared edges could give by themselves is taken for chance, as in Cohen's
  kappa: the share is (cosine − c) / (1 − c), and at least 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, Indices, read_only
from daskmux.kernels.jit import fast_kernel, kernel

CAPPED_EDGES = 5
CHANCE_EDGES = 2
_TABLE_CELLS = 2**21
_MOST_COLUMNS = 32


class _Tables(NamedTuple):
    """X on each layer's edges, whose repeats add, and u on its nodes. Each pair has one number."""

    edge_starts: Indices
    low: NDArray[np.uint32]
    high: NDArray[np.uint32]
    pair: NDArray[np.uint32]
    x: Floats
    node_starts: Indices
    nodes: NDArray[np.uint32]
    u: Floats


class Residuals:
    """The residuals of all layers. It has scratch space, so each thread needs its own."""

    def __init__(self, layers: Any, twin: Indices) -> None:
        """`layers` are the entropy kernels' `Layers`. Equal layers have one number in `twin`."""
        x, u = np.sqrt(layers.weight), np.empty(len(layers.nodes))
        starts, low, high = map(read_only, (layers.edge_starts, layers.low, layers.high))
        node_starts, nodes = map(read_only, (layers.node_starts, layers.nodes))
        square, rounding, largest, energy = _fill_residuals(
            starts, low, high, x, node_starts, nodes, u, layers.n_nodes
        )
        layer, hub_low, hub_high, expected = _hub_pairs(layers, u)
        square -= 2 * np.bincount(layer, expected**2 - 1, layers.n_layers)
        # Degrees explain all of a single edge or a complete graph, but for rounding.
        self._norm = np.sqrt(np.where(square > rounding, square, np.inf))
        self._peak = np.maximum(np.sqrt(2) * largest / self._norm, 1 / np.sqrt(energy))

        after_layer = starts[layer + 1]
        low, high = np.insert(low, after_layer, hub_low), np.insert(high, after_layer, hub_high)
        x = np.insert(x, after_layer, expected - 1)
        starts = starts + np.searchsorted(layer, np.arange(layers.n_layers + 1))
        keys = low.astype(np.int64) * layers.n_nodes + high
        distinct = np.sort(keys)
        distinct = distinct[np.concatenate([[True], distinct[1:] != distinct[:-1]])]
        edges = (starts, low, high, np.searchsorted(distinct, keys).astype(np.uint32), x)
        self._tables = _Tables(*map(read_only, (*edges, node_starts, nodes, u)))
        self._twin = twin
        self._node_rows = np.zeros(layers.n_nodes, np.uint32)
        self._pair_rows = np.zeros(len(distinct), np.uint32)

    def shared(self, which: Indices) -> Floats:
        """The symmetric matrix of what these layers share, from 0 to 1."""
        most_edges = int(
            (self._tables.edge_starts[which + 1] - self._tables.edge_starts[which]).max()
        )
        width = max(1, min(int((_TABLE_CELLS / most_edges) ** 0.5), _MOST_COLUMNS))
        matrix = np.empty((len(which), len(which)))
        for start in range(0, len(which), width):
            columns = which[start : start + width]
            block = _half_products(self._tables, which, columns, self._node_rows, self._pair_rows)
            matrix[:, start : start + width] = block
        _halves_to_shares(matrix, self._norm[which], self._peak[which], self._twin[which])
        return matrix


def _hub_pairs(layers: Any, u: Floats) -> tuple[Indices, Indices, Indices, Floats]:
    """The layer, the two nodes and the product of u, wherever that is above 1. Sorted by layer."""
    layer = np.repeat(np.arange(layers.n_layers), np.diff(layers.node_starts))
    hubs = np.flatnonzero(u * np.maximum.reduceat(u, layers.node_starts[:-1])[layer] > 1)
    hubs = hubs[np.lexsort((-u[hubs], layer[hubs]))]
    layer, node, u = layer[hubs], layers.nodes[hubs], u[hubs]
    # A hub's partners are the first of its layer, down to 1/u. Complex numbers sort by their real
    # part first, so one search serves all layers.
    start = np.searchsorted(layer, layer)
    stop = np.minimum(np.searchsorted(layer - 1j * u, layer - 1j / u), np.arange(len(u)))
    count = stop - start
    one = np.repeat(np.arange(len(u)), count)
    other = np.arange(len(one)) + np.repeat(stop - np.cumsum(count), count)
    low, high = np.minimum(node[one], node[other]), np.maximum(node[one], node[other])
    return layer[one], low, high, u[one] * u[other]


@kernel
def _fill_residuals(
    edge_starts: Indices,
    low: NDArray[np.uint32],
    high: NDArray[np.uint32],
    x: Floats,
    node_starts: Indices,
    nodes: NDArray[np.uint32],
    u: Floats,
    n_nodes: int,
) -> Floats:
    """Cap `x`, fill in `u`, and give four rows with a value for each layer.

    They are the sum of R² plus that of (u uᵀ)² − 1 over the pairs of hubs; a bound on its rounding
    error; the largest |R| on an edge; and the sum of X² over the edges.
    """
    sums = np.empty((4, len(edge_starts) - 1))
    heaviest, by_node = np.empty(CAPPED_EDGES), np.zeros(n_nodes)
    for layer in range(sums.shape[1]):
        edges = range(edge_starts[layer], edge_starts[layer + 1])
        entries = range(node_starts[layer], node_starts[layer + 1])
        heaviest[:] = 0.0
        for edge in edges:
            value = x[edge]
            for rank in range(CAPPED_EDGES):
                heaviest[rank], value = max(heaviest[rank], value), min(heaviest[rank], value)
        # A layer of under ten edges is capped at its median.
        cap = heaviest[min(CAPPED_EDGES - 1, (len(edges) - 1) // 2)]
        total = squares = 0.0
        for edge in edges:
            x[edge] = min(x[edge], cap) / cap
            by_node[low[edge]] += x[edge]
            by_node[high[edge]] += x[edge]
            total += 2 * x[edge]
        for at in entries:
            squares += by_node[nodes[at]] ** 2
        scale = np.sqrt(total / (total**2 - squares))
        fourths = 0.0
        for at in entries:
            by_node[nodes[at]] *= scale
            u[at] = by_node[nodes[at]]
            fourths += u[at] ** 4
        whole = square = (scale**2 * squares) ** 2 - fourths
        largest = energy = 0.0
        for edge in edges:
            expected = min(by_node[low[edge]] * by_node[high[edge]], 1.0)
            square += 2 * x[edge] * (x[edge] - 2 * expected)
            largest = max(largest, abs(x[edge] - expected))
            energy += x[edge] ** 2
        for at in entries:
            by_node[nodes[at]] = 0.0
        sums[0, layer], sums[1, layer] = square, 1e-9 * whole
        sums[2, layer], sums[3, layer] = largest, energy
    return sums


@fast_kernel
def _half_products(
    tables: _Tables,
    rows: Indices,
    columns: Indices,
    node_rows: NDArray[np.uint32],
    pair_rows: NDArray[np.uint32],
) -> Floats:
    """H[a, b], where H[a, b] + H[b, a] is the inner product of two layers' residuals.

    The columns' X and u go into dense tables, in which row 0 stands for all that they lack.
    `node_rows` and `pair_rows` point into those, and are all 0 before and after.
    """
    width, n_pairs, n_nodes = len(columns), 0, 0
    for layer in columns:
        for edge in range(tables.edge_starts[layer], tables.edge_starts[layer + 1]):
            if not pair_rows[tables.pair[edge]]:
                n_pairs += 1
                pair_rows[tables.pair[edge]] = n_pairs
        for at in range(tables.node_starts[layer], tables.node_starts[layer + 1]):
            if not node_rows[tables.nodes[at]]:
                n_nodes += 1
                node_rows[tables.nodes[at]] = n_nodes
    x, u = np.zeros((n_pairs + 1, width)), np.zeros((n_nodes + 1, width))
    for column, layer in enumerate(columns):
        for edge in range(tables.edge_starts[layer], tables.edge_starts[layer + 1]):
            x[pair_rows[tables.pair[edge]], column] += tables.x[edge]
        for at in range(tables.node_starts[layer], tables.node_starts[layer + 1]):
            u[node_rows[tables.nodes[at]], column] = tables.u[at]

    half, dots = np.zeros((len(rows), width)), np.zeros((len(rows), width))
    for row, layer in enumerate(rows):
        for edge in range(tables.edge_starts[layer], tables.edge_starts[layer + 1]):
            low, high = node_rows[tables.low[edge]], node_rows[tables.high[edge]]
            if low and high:
                pair, value = pair_rows[tables.pair[edge]], tables.x[edge]
                for k in range(width):
                    half[row, k] += value * (x[pair, k] - 2 * u[low, k] * u[high, k])
        for at in range(tables.node_starts[layer], tables.node_starts[layer + 1]):
            node, value = node_rows[tables.nodes[at]], tables.u[at]
            if node:
                for k in range(width):
                    product = value * u[node, k]
                    dots[row, k] += product
                    half[row, k] -= 0.5 * product * product
        for k in range(width):
            half[row, k] += 0.5 * dots[row, k] * dots[row, k]

    for layer in columns:
        for edge in range(tables.edge_starts[layer], tables.edge_starts[layer + 1]):
            pair_rows[tables.pair[edge]] = 0
        for at in range(tables.node_starts[layer], tables.node_starts[layer + 1]):
            node_rows[tables.nodes[at]] = 0
    return half


@kernel
def _halves_to_shares(matrix: Floats, norm: Floats, peak: Floats, twin: Indices) -> None:
    for a in range(len(matrix)):
        for b in range(a + 1):
            cosine = min((matrix[a, b] + matrix[b, a]) / (norm[a] * norm[b]), 1.0)
            chance = CHANCE_EDGES * peak[a] * peak[b]
            share = (cosine - chance) / (1 - chance) if cosine > chance + 1e-9 else 0.0
            matrix[a, b] = matrix[b, a] = 1.0 if twin[a] == twin[b] else share
