"""The tree that merges the two closest layers, and then measures the merged layer afresh.

The distance is a metric, so a merged layer is no closer to another than the triangle inequality
allows. Only a pair whose bound could make it the closest is measured.
"""

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.distance import pair_distances
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, prepare_layers, single_layers
from daskmux.kernels.trees import rounded

SLACK = 2e-4
"""How far the errors of three distances near 0 could bend a triangle."""
BATCH = 4


def recomputed_tree(layers: Layers, entropy: Floats, distance: Floats) -> Floats:
    """SciPy's linkage matrix, from all distances. Of tied pairs, the first merges."""
    groups = _Groups(layers, entropy, distance)
    n_layers = layers.n_layers
    branch, size = np.arange(n_layers), np.ones(n_layers)
    tree = np.empty((n_layers - 1, 4))
    for merge in range(n_layers - 1):
        kept, gone = groups.closest_pair()
        size[kept] += size[gone]
        tree[merge] = *sorted(branch[[kept, gone]]), groups.bound[kept, gone], size[kept]
        branch[kept] = n_layers + merge
        if merge < n_layers - 2:
            groups.merge(kept, gone)
    return tree


class _Groups:
    """The current layers, each in the place of its first member, and bounds on their distances."""

    def __init__(self, layers: Layers, entropy: Floats, distance: Floats) -> None:
        self.layers = [_layer_at(layers, index) for index in range(layers.n_layers)]
        self.entropy = np.array(entropy)
        self.bound = rounded(distance)
        np.fill_diagonal(self.bound, np.inf)
        self.measured = np.ones(self.bound.shape, dtype=bool)
        self.row_bound = self.bound.min(axis=1)

    def closest_pair(self) -> tuple[int, int]:
        while True:
            row = int(self.row_bound.argmin())
            column = int(self.bound[row].argmin())
            if self.bound[row, column] > self.row_bound[row]:
                self.row_bound[row] = self.bound[row, column]
            elif self.measured[row, column]:
                return row, column
            else:
                self._measure_nearest(max(row, column, key=self._n_unmeasured))

    def merge(self, kept: int, gone: int) -> None:
        merged = _added(self.layers[kept], self.layers[gone])
        entropy = entropies(merged, single_layers([0]))[0]
        moved = self._distances(merged, entropy, np.array([kept, gone])) + SLACK
        bound = np.maximum(self.bound[kept] - moved[0], self.bound[gone] - moved[1])
        self.layers[kept], self.entropy[kept] = merged, entropy
        self.bound[kept] = self.bound[:, kept] = bound
        self.bound[gone] = self.bound[:, gone] = self.row_bound[gone] = np.inf
        self.measured[kept] = self.measured[:, kept] = np.isinf(bound)
        self.measured[gone] = self.measured[:, gone] = True
        self.row_bound = np.minimum(self.row_bound, bound)
        self.row_bound[kept] = bound.min()

    def _n_unmeasured(self, row: int) -> int:
        return int(np.count_nonzero(~self.measured[row]))

    def _measure_nearest(self, row: int) -> None:
        others = np.flatnonzero(~self.measured[row])
        others = others[np.argsort(self.bound[row, others], kind="stable")[:BATCH]]
        distance = rounded(self._distances(self.layers[row], self.entropy[row], others))
        self.bound[row, others] = self.bound[others, row] = distance
        self.measured[row, others] = self.measured[others, row] = True

    def _distances(self, layer: Layers, entropy: float, others: Indices) -> Floats:
        together = _stacked([layer, *(self.layers[other] for other in others)])
        second = np.arange(1, len(others) + 1)
        return pair_distances(together, np.r_[entropy, self.entropy[others]], 0 * second, second)


def _layer_at(layers: Layers, index: int) -> Layers:
    edge_starts, node_starts = layers.edge_starts[index:][:2], layers.node_starts[index:][:2]
    edges, nodes = slice(*edge_starts), slice(*node_starts)
    return Layers(
        layers.n_nodes,
        layers.kept[index : index + 1],
        layers.log_trace[index : index + 1],
        edge_starts - edge_starts[0],
        layers.low[edges],
        layers.high[edges],
        layers.weight[edges],
        node_starts - node_starts[0],
        layers.nodes[nodes],
        layers.degree[nodes],
    )


def _stacked(singles: list[Layers]) -> Layers:
    columns = [np.concatenate(column) for column in zip(*(one[1:] for one in singles), strict=True)]
    return Layers(singles[0].n_nodes, *columns)._replace(
        edge_starts=np.cumsum([0, *(len(one.weight) for one in singles)]),
        node_starts=np.cumsum([0, *(len(one.nodes) for one in singles)]),
    )


def _added(one: Layers, other: Layers) -> Layers:
    both = _stacked([one, other])
    log_unit = both.log_trace.max()
    weight = both.weight * np.repeat(np.exp(both.log_trace - log_unit), np.diff(both.edge_starts))
    merged = prepare_layers(both.n_nodes, both.edge_starts[::2], both.low, both.high, weight)
    return merged._replace(log_trace=merged.log_trace + log_unit)
