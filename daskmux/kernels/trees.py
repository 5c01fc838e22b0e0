"""The tree of layers, and what each of its cuts is worth.

A tree is SciPy's linkage matrix. Step s is the partition after s merges, so M layers have the
steps 0 to M - 1, with M - s groups each.
"""

import numpy as np
from scipy.cluster import hierarchy

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.jit import kernel

LINKAGES = ("ward", "average", "complete", "single", "weighted", "centroid", "median")
TIE = 1e-8
"""Scores this close count as equal."""


def rounded(distance: Floats) -> Floats:
    """Distances as a tree sees them. Real data has ties, which the last bit must not break."""
    return np.sqrt(np.round(np.square(distance), 9))


def build_tree(condensed: Floats, linkage: str) -> Floats:
    """The tree of a condensed distance matrix, by one of `LINKAGES`."""
    return np.asarray(hierarchy.linkage(rounded(condensed), linkage))


def branches(tree: Floats) -> list[Indices]:
    """The layers of the group that each merge makes."""
    groups = list(np.arange(len(tree) + 1)[:, None])
    for left, right in tree[:, :2].astype(int).tolist():
        groups.append(np.concatenate([groups[left], groups[right]]))
    return groups[len(tree) + 1 :]


def quality(tree: Floats, entropy: Floats, merged_entropy: Floats) -> Floats:
    """q at each step, from the entropies of the layers and of the branches, on the last axis."""
    every = np.concatenate([entropy, merged_entropy], axis=-1)
    replaced = every[..., tree[:, :2].astype(int)].sum(axis=-1)
    # Undoing merges from the aggregate makes the last q exactly 0.
    changes = np.concatenate([replaced - merged_entropy, every[..., -1:]], axis=-1)
    sums = np.cumsum(changes[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray(1 - sums / np.arange(len(tree) + 1, 0, -1) / every[..., -1:])


def best_step(score: Floats) -> int:
    """The step with the highest score and, among ties, the fewest groups. NaN never wins."""
    return int(np.flatnonzero(score >= np.nanmax(score) - TIE)[-1])


def groups_at(tree: Floats, step: int) -> Indices:
    """Each layer's group after `step` merges. Groups count from 0, as their first layers come."""
    n_layers = len(tree) + 1
    top = list(range(n_layers + step))
    for merge, (left, right) in reversed(list(enumerate(tree[:step, :2].astype(int).tolist()))):
        top[left] = top[right] = top[n_layers + merge]
    number: dict[int, int] = {}
    return np.array([number.setdefault(branch, len(number)) for branch in top[:n_layers]])


def silhouettes(tree: Floats, distance: Floats) -> Floats:
    """The mean silhouette at each step, from a square matrix; NaN at the first and the last.

    A layer that is alone in its group scores 0.
    """
    n_layers = len(distance)
    scores = np.full(n_layers, np.nan)
    _score_steps(tree[:, :2].astype(np.int64), np.array(distance, np.float64, order="C"), scores)
    return scores


@kernel
def _score_steps(merges: Indices, sums: Floats, scores: Floats) -> None:
    """`sums[g, i]` becomes the distance from layer i to all of the group that is kept in row g."""
    n_layers = len(scores)
    row_of, group = np.arange(2 * n_layers), np.arange(n_layers)
    size = np.ones(n_layers)
    nearest = np.arange(n_layers)
    # No other group is nearer than this. Merging two groups cannot bring them nearer than both.
    runner_up = np.full(n_layers, -1.0)
    for step in range(1, n_layers - 1):
        kept, gone = row_of[merges[step - 1, 0]], row_of[merges[step - 1, 1]]
        row_of[n_layers + step - 1] = kept
        size[kept], size[gone] = size[kept] + size[gone], 0.0
        score = 0.0
        for layer in range(n_layers):
            sums[kept, layer] += sums[gone, layer]
            own = group[layer] = kept if group[layer] == gone else group[layer]
            near = nearest[layer] = kept if nearest[layer] == gone else nearest[layer]
            if size[own] == 1:
                continue
            outer = sums[near, layer] / size[near]
            if near == own or outer > runner_up[layer]:
                outer = runner_up[layer] = np.inf
                for other in range(n_layers):
                    if size[other] > 0 and other != own:
                        mean = sums[other, layer] / size[other]
                        runner_up[layer] = min(runner_up[layer], max(mean, outer))
                        if mean < outer:
                            outer, nearest[layer] = mean, other
            inner = sums[own, layer] / (size[own] - 1)
            if inner != outer:
                score += (outer - inner) / max(outer, inner)
        scores[step] = score / n_layers
