"""Trees in which only neighbouring segments of layers merge, the closest first.

A heap holds the distance of every two neighbours. A merge makes two new pairs of neighbours, and
the entries that it outdates are dropped when they come up. This is the constrained clustering of
Grimm (Computers & Geosciences 13, 13, 1987). A later merge can lie lower than an earlier one.
"""

import heapq
from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import squareform

from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats

SegmentDistance = Callable[[range, range], float]


def neighbour_tree(
    n_layers: int,
    distance: SegmentDistance,
    on_merge: Callable[[range, range], None] | None = None,
) -> Floats:
    """SciPy's linkage matrix. Of tied pairs, the one with the fewest layers merges, then the first.

    The earlier segment stands on the left, so the tree's leaves are in the layers' own order.
    """
    starting_at = {layer: range(layer, layer + 1) for layer in range(n_layers)}
    ending_at = {segment.stop: segment for segment in starting_at.values()}
    branch = list(range(n_layers))
    heap: list[tuple[float, int, int, int, int]] = []

    def offer(border: int) -> None:
        if 0 < border < n_layers:
            left, right = ending_at[border], starting_at[border]
            height = float(trees.rounded(np.asarray(distance(left, right))))
            heapq.heappush(heap, (height, len(left) + len(right), left.start, border, right.stop))

    for border in range(n_layers):
        offer(border)
    tree: list[tuple[int, int, float, int]] = []
    while heap:
        height, size, start, border, stop = heapq.heappop(heap)
        left, right = range(start, border), range(border, stop)
        if starting_at.get(start) != left or starting_at.get(border) != right:
            continue
        if on_merge:
            on_merge(left, right)
        tree.append((branch[start], branch[border], height, size))
        branch[start] = n_layers + len(tree) - 1
        del starting_at[border], ending_at[border]
        starting_at[start] = ending_at[stop] = range(start, stop)
        offer(start)
        offer(stop)
    return np.array(tree, dtype=np.float64).reshape(-1, 4)


def ordered_tree(condensed: Floats, linkage: str) -> Floats:
    """Like `trees.build_tree`, by the formulas of Lance and Williams that SciPy has."""
    matrix = squareform(trees.rounded(condensed))
    size = np.ones(len(matrix))

    def update(left: range, right: range) -> None:
        a, b = left.start, right.start
        matrix[a] = matrix[:, a] = _merged_row(linkage, matrix, size, a, b)
        size[a] += size[b]

    return neighbour_tree(len(matrix), lambda left, right: matrix[left.start, right.start], update)


def _merged_row(linkage: str, matrix: Floats, size: Floats, a: int, b: int) -> Floats:
    first, second, apart = matrix[a], matrix[b], matrix[a, b]
    if linkage == "single":
        return np.asarray(np.minimum(first, second))
    if linkage == "complete":
        return np.asarray(np.maximum(first, second))
    share = 0.5 if linkage in ("weighted", "median") else size[a] / (size[a] + size[b])
    if linkage in ("average", "weighted"):
        return np.asarray(share * first + (1 - share) * second)
    if linkage == "ward":
        squares = (size + size[a]) * first**2 + (size + size[b]) * second**2 - size * apart**2
        squares /= size + size[a] + size[b]
    else:
        squares = share * first**2 + (1 - share) * second**2 - share * (1 - share) * apart**2
    return np.asarray(np.sqrt(np.maximum(squares, 0)))
