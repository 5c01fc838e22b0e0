"""The attack by collective influence at distance 2 (Morone and Makse, Nature 524, 65, 2015).

A node's influence is (k - 1) times the sum of k - 1 over the nodes two steps away, k being a
degree. Removals only lower it, so the nodes wait in a heap under their last known influence, and
only the one at the top is measured again.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices
from daskmux.kernels.jit import kernel, subroutine
from daskmux.kernels.orders.rows import Ids, Rows


@kernel
def by_influence(rows: Rows, n: int, ties: Ids) -> Ids:
    """The nodes in `ties` by their largest influence, then degree, then place in `ties`.

    `rows` holds the layers one after another, each as a simple graph with its edges at both ends.
    """
    degree = (rows.begin[1:] - rows.begin[:-1]).astype(np.int32)
    # Each list keeps its living neighbours first, so that `degree` also tells where they end.
    living = Rows(rows.begin, rows.neighbour.copy())
    seen, visit = np.zeros(len(degree), np.int64), 0
    heap = [(-np.inf, 0, place) for place in range(len(ties))]
    order, count = np.empty_like(ties), 0
    while heap:
        known = heapq.heappop(heap)
        node, influence, most_edges, visit = ties[known[2]], 0.0, 0, visit + 1
        for copy in range(node, len(degree), n):
            influence = max(influence, _influence(living, degree, seen, visit, copy))
            most_edges = max(most_edges, degree[copy])
        current = -influence, -most_edges, known[2]
        if heap and current > heap[0]:
            heapq.heappush(heap, current)
            continue
        order[count], count = node, count + 1
        for copy in range(node, len(degree), n):
            _remove(living, degree, copy)
    return order


@subroutine
def _influence(
    living: Rows, degree: NDArray[np.int32], seen: Indices, visit: int, copy: int
) -> float:
    if degree[copy] < 2:
        return 0.0
    begin, neighbour = living
    near, total = neighbour[begin[copy] : begin[copy] + degree[copy]], 0
    seen[copy] = visit
    for other in near:
        seen[other] = visit
    for other in near:
        for far in neighbour[begin[other] : begin[other] + degree[other]]:
            total += (seen[far] != visit) * (degree[far] - 1)
            seen[far] = visit
    return float(total) * float(degree[copy] - 1)


@subroutine
def _remove(living: Rows, degree: NDArray[np.int32], copy: int) -> None:
    begin, neighbour = living
    for other in neighbour[begin[copy] : begin[copy] + degree[copy]]:
        slot = begin[other]
        while neighbour[slot] != copy:
            slot += 1
        degree[other] -= 1
        neighbour[slot] = neighbour[begin[other] + degree[other]]
