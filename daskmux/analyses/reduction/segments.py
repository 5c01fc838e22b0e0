"""Segments of ordered layers: trees that compare them by their edges, and their silhouettes."""

from functools import cache

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, Mixtures, merged_groups
from daskmux.kernels.layers.ordered import neighbour_tree
from daskmux.kernels.layers.residuals import Residuals

SAMPLED_LAYERS = 8
"""So many layers stand for a longer segment, which makes the cost of a merge constant."""


def spread_over(segment: range, count: int = SAMPLED_LAYERS) -> Indices:
    """The middle layers of `count` equal parts of a segment, or all if it has no more."""
    count = min(count, len(segment))
    return segment.start + np.arange(1, 2 * count, 2) * len(segment) // (2 * count)


def neighbour_distances(residuals: Residuals, n_layers: int) -> Floats:
    """1 minus what each layer shares with the one before. The first has NaN."""
    distances = np.full(n_layers, np.nan)
    for start in range(0, n_layers - 1, SAMPLED_LAYERS):
        block = np.arange(start, min(start + SAMPLED_LAYERS + 1, n_layers))
        distances[block[1:]] = 1 - residuals.shared(block).diagonal(1)
    return distances


def redundancy_tree(residuals: Residuals, n_layers: int) -> Floats:
    """Average linkage of neighbours, on 1 minus what two layers share."""

    def distance(left: range, right: range) -> float:
        first, second = spread_over(left), spread_over(right)
        shared = residuals.shared(np.concatenate([first, second]))
        return float(1 - shared[: len(first), len(first) :].mean())

    return neighbour_tree(n_layers, distance)


def recomputed_tree(layers: Layers, entropy: Floats, distances: Floats) -> Floats:
    """Neighbours are as far apart as the Jensen-Shannon distance of their merged layers."""

    def merged(*segments: range) -> Mixtures:
        return merged_groups(layers, [np.array(segment) for segment in segments])

    @cache
    def entropy_of(segment: range) -> float:
        if len(segment) == 1:
            return float(entropy[segment.start])
        return float(entropies(layers, merged(segment))[0])

    def distance(left: range, right: range) -> float:
        if len(left) == len(right) == 1:
            return float(distances[left.start, right.start])
        starts, members, shares = merged(left, right)
        (mixed,) = entropies(layers, Mixtures(starts[[0, 2]], members, shares / 2))
        return float(np.clip(mixed - (entropy_of(left) + entropy_of(right)) / 2, 0, 1) ** 0.5)

    return neighbour_tree(layers.n_layers, distance)


def silhouettes(tree: Floats, distances: Floats) -> Floats:
    """Like `trees.silhouettes`, but a layer is compared only with the segments beside its own.

    A distant segment of the same state lies as near as its own, which would make every score 0.
    """
    n_layers = len(distances)
    layers, scores = np.arange(n_layers), np.full(n_layers, np.nan)
    sums_before = np.pad(distances, ((0, 0), (1, 0))).cumsum(axis=1)
    first_layer, borders = layers.tolist(), np.arange(n_layers + 1)
    for step, children in enumerate(tree[:-1, :2].astype(int).tolist(), 1):
        start, border = sorted(first_layer[child] for child in children)
        first_layer.append(start)
        borders = borders[borders != border]
        sizes = np.diff(borders)
        own = np.repeat(np.arange(len(sizes)), sizes)
        # The first and the last segment have one neighbour, which stands for both.
        before = np.where(own > 0, own - 1, own + 1)
        after = np.where(own < len(sizes) - 1, own + 1, own - 1)
        three = np.array([own, before, after])
        sums = sums_before[layers, borders[three + 1]] - sums_before[layers, borders[three]]
        inner = sums[0] / np.maximum(sizes[own] - 1, 1)
        outer = (sums[1:] / sizes[three[1:]]).min(axis=0)
        counts = (sizes[own] > 1) & (inner != outer)
        scores[step] = ((outer - inner)[counts] / np.maximum(outer, inner)[counts]).sum() / n_layers
    return scores
