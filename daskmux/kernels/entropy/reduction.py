"""What a reduction costs, and its entropies for a task that runs a whole reduction.

A reduction of M layers needs M entropies of layers, M(M − 1)/2 of pairs and M − 1 of merges. No
sum of layers costs more than the sum of them all, so that one bounds the memory.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.cost import Cost, entropy_cost, estimate_cost, rough_seconds
from daskmux.kernels.entropy.distance import all_pairs, pair_distances, pairs_at
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import (
    Layers,
    Mixtures,
    even_pairs,
    merged_groups,
    single_layers,
)


class ReductionCost(NamedTuple):
    """Expected seconds on one core, and the cost of the aggregate, which no entropy passes."""

    layers: float
    longest_layer: float
    pairs: float
    longest_pair: float
    merges: float
    aggregate: Cost

    @property
    def seconds(self) -> float:
        return self.layers + self.pairs + self.merges


def layer_entropies(layers: Layers) -> Floats:
    """The entropy of each layer."""
    return entropies(layers, single_layers(np.arange(layers.n_layers)))


def condensed_distances(layers: Layers, entropy: Floats) -> Floats:
    """The distance of every pair, in SciPy's condensed order."""
    return pair_distances(layers, entropy, *all_pairs(layers.n_layers))


def reduction_cost(layers: Layers, probes: int | None = None) -> ReductionCost:
    """What reducing two or more layers will take: exactly, or as an estimate with `probes`."""
    n_layers = layers.n_layers
    everything = np.arange(n_layers)
    added = merged_groups(layers, [everything])
    (most,), memory = (
        estimate_cost(layers, added, probes) if probes else entropy_cost(layers, added)
    )

    def seconds_of(mixtures: Mixtures) -> Floats:
        if probes:
            return estimate_cost(layers, mixtures, probes)[0]
        return np.minimum(rough_seconds(layers, mixtures), float(most))

    alone = seconds_of(single_layers(everything))
    # A sample of ranks in cost, which always holds the dearest pair, stands for all pairs.
    by_cost, n_pairs = np.argsort(-alone, kind="stable"), n_layers * (n_layers - 1) // 2
    first, second = pairs_at(n_layers, np.linspace(0, n_pairs - 1, min(n_pairs, 20_000), dtype=int))
    pairs = seconds_of(even_pairs(by_cost[first], by_cost[second]))
    merges = (n_layers - 1) * np.sqrt(pairs.mean() * most)
    return ReductionCost(
        alone.sum(), alone.max(), n_pairs * pairs.mean(), pairs.max(), merges, Cost(most, memory)
    )
