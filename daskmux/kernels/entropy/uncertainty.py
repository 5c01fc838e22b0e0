"""How the noise of estimated entropies carries over to distances, trees and q.

Samples have one row per probe. All entropies share their probes, so a difference is taken probe by
probe, and its standard error comes from the spread of the rows. For the tree, the rows are drawn
again with replacement and the tree is built anew: Efron's bootstrap, Annals of Statistics 7, 1
(1979).
"""

from collections.abc import Callable

import numpy as np

from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.distance import all_pairs, divergences, known_distances
from daskmux.kernels.entropy.layers import Layers
from daskmux.kernels.streams import stream

RESAMPLES = 200


def standard_error(samples: Floats) -> Floats:
    """The standard error of the mean of each column."""
    return np.asarray(samples.std(axis=0, ddof=1) / np.sqrt(len(samples)))


def divergence_samples(layers: Layers, alone: Floats, mixed: Floats) -> Floats:
    """Samples of the squared distances. Those known to be 0 or 1 have no noise."""
    first, second = all_pairs(layers.n_layers)
    known = known_distances(layers, first, second)
    return np.where(np.isnan(known), divergences(alone, mixed, first, second), known)


def distance_errors(squares: Floats) -> Floats:
    """The standard error of each distance. Near 0, it is the root of the square's."""
    error, distance = standard_error(squares), np.sqrt(np.clip(squares.mean(axis=0), 0, 1))
    return np.asarray(error / np.maximum(np.maximum(2 * distance, np.sqrt(error)), 1e-300))


def quality_samples(tree: Floats, alone: Floats, merged: Floats) -> Floats:
    """Jackknife values of q, which is a ratio: they vary as samples of it would."""
    count = len(alone)
    without_one = [(terms.sum(axis=0) - terms) / (count - 1) for terms in (alone, merged)]
    return (1 - count) * trees.quality(tree, *without_one)


def tree_agreement(tree: Floats, squares: Floats, build: Callable[[Floats], Floats]) -> Floats:
    """For each step, the share of bootstrap samples of the probes that give the same groups."""
    random = stream(0, "tree agreement")
    keys = random.integers(2**63, size=len(tree) + 1, dtype=np.uint64)
    observed, count = _partition_keys(tree, keys), len(squares)
    agreeing = np.zeros(len(observed))
    for draws in random.multinomial(count, np.full(count, 1 / count), RESAMPLES):
        resampled = build(np.sqrt(np.clip(draws @ squares / count, 0, 1)))
        agreeing += _partition_keys(resampled, keys) == observed
    return agreeing / RESAMPLES


def _partition_keys(tree: Floats, keys: np.ndarray) -> np.ndarray:
    """A hash of the partition at each step: of the products of the keys that share a group."""
    sums = keys.tolist()
    products = [0]
    for left, right in tree[:, :2].astype(int).tolist():
        sums.append(sums[left] + sums[right])
        products.append(products[-1] + sums[left] * sums[right])
    return np.array(products, dtype=object)
