"""The Jensen-Shannon distance between layers.

Its square is the entropy of the mean of two densities, less the mean of their entropies. Two cases
need no entropy, and so carry no rounding error: equal densities are at distance 0, and layers with
no node in common at distance 1.

Source: De Domenico, Nicosia, Arenas and Latora, Nature Communications 6, 6864 (2015).
"""

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, even_pairs
from daskmux.kernels.jit import kernel

SAME_DENSITY = 1e-12


def pairs_at(n_layers: int, positions: NDArray[np.integer]) -> tuple[Indices, Indices]:
    """The two layers at each of these positions of SciPy's condensed matrix."""
    rows = np.arange(n_layers)
    row_starts = rows * (2 * n_layers - rows - 1) // 2
    first = np.searchsorted(row_starts, positions, side="right") - 1
    return first, positions - row_starts[first] + first + 1


def all_pairs(n_layers: int) -> tuple[Indices, Indices]:
    """Every pair of layers, in condensed order."""
    return pairs_at(n_layers, np.arange(n_layers * (n_layers - 1) // 2))


def known_distances(layers: Layers, first: Indices, second: Indices) -> Floats:
    """0 for equal densities, 1 for layers with no node in common, and NaN for all other pairs."""
    known = np.empty(len(first))
    _compare_layers(layers.read_only(), np.array(first), np.array(second), known)
    return known


def divergences(entropy: Floats, mixed: Floats, first: Indices, second: Indices) -> Floats:
    """Squared distances, from the entropies of the layers and of the pairs' even mixtures."""
    return mixed - (entropy[..., first] + entropy[..., second]) / 2


def distances_from(known: Floats, divergence: Floats) -> Floats:
    """The known distances, and the root of the divergence elsewhere."""
    return np.where(np.isnan(known), np.sqrt(np.clip(divergence, 0, 1)), known)


def pair_distances(layers: Layers, entropy: Floats, first: Indices, second: Indices) -> Floats:
    """The distance of each pair, given the entropy of every layer."""
    known = known_distances(layers, first, second)
    wanted, mixed = np.isnan(known), np.zeros(len(known))
    mixed[wanted] = entropies(layers, even_pairs(first[wanted], second[wanted]))
    return distances_from(known, divergences(entropy, mixed, first, second))


@kernel
def _compare_layers(layers: Layers, first: Indices, second: Indices, known: Floats) -> None:
    edge_starts, node_starts, nodes = layers.edge_starts, layers.node_starts, layers.nodes
    for pair in range(len(known)):
        a, b = first[pair], second[pair]
        in_a, in_b = node_starts[a], node_starts[b]
        while in_a < node_starts[a + 1] and in_b < node_starts[b + 1]:
            node_a, node_b = nodes[in_a], nodes[in_b]
            if node_a == node_b:
                break
            in_a += node_a < node_b
            in_b += node_b < node_a
        else:
            known[pair] = 1.0
            continue

        n_edges = edge_starts[a + 1] - edge_starts[a]
        same = n_edges == edge_starts[b + 1] - edge_starts[b]
        for edge in range(n_edges if same else 0):
            in_a, in_b = edge_starts[a] + edge, edge_starts[b] + edge
            weight = layers.weight[in_a]
            if (
                layers.low[in_a] != layers.low[in_b]
                or layers.high[in_a] != layers.high[in_b]
                or abs(weight - layers.weight[in_b]) > SAME_DENSITY * weight
            ):
                same = False
                break
        known[pair] = 0.0 if same else np.nan
