"""Betweenness and core numbers.

Betweenness takes one breadth-first search from each source, and adds up the shares of shortest
paths on the way back (Brandes, J. Math. Sociol. 25, 163, 2001). Core numbers come from peeling off
the nodes of least degree (Seidman, Social Networks 5, 269, 1983).
"""

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.jit import lean_kernel
from daskmux.kernels.orders.rows import Ids, Rows


def betweenness(rows: Rows, sources: Indices) -> Floats:
    """For each node, the shortest paths from `sources` through it. Equal ones share their count."""
    n = len(rows.begin) - 1
    total, paths, share = np.zeros((3, n))
    hops, queue = np.full(n, -1, np.int32), np.empty(n, np.uint32)
    _add_paths(rows, sources, total, paths, share, hops, queue)
    return total


def core_numbers(rows: Rows) -> Indices:
    """Of a graph that lists each edge at both ends."""
    degree = np.diff(rows.begin)
    _peel(rows, degree, np.empty(len(degree), np.uint32))
    return degree


@lean_kernel
def _add_paths(
    rows: Rows,
    sources: Indices,
    total: Floats,
    paths: Floats,
    share: Floats,
    hops: NDArray[np.int32],
    queue: Ids,
) -> None:
    begin, neighbour = rows
    for source in sources:
        queue[0], hops[source], paths[source] = source, 0, 1
        head, tail = 0, 1
        while head < tail:
            node, head = queue[head], head + 1
            for other in neighbour[begin[node] : begin[node + 1]]:
                if hops[other] < 0:
                    hops[other], paths[other] = hops[node] + 1, 0
                    queue[tail], tail = other, tail + 1
                if hops[other] == hops[node] + 1:
                    paths[other] += paths[node]
        for place in range(tail - 1, 0, -1):
            node, onward = queue[place], 0.0
            for other in neighbour[begin[node] : begin[node + 1]]:
                if hops[other] == hops[node] + 1:
                    onward += share[other]
            total[node] += paths[node] * onward
            share[node] = 1 / paths[node] + onward
        for node in queue[:tail]:
            hops[node] = -1


@lean_kernel
def _peel(rows: Rows, degree: Indices, queue: Ids) -> None:
    """Lower each degree to the core number."""
    begin, neighbour = rows
    level, head, tail = 0, 0, 0
    while tail < len(degree):
        for node in range(len(degree)):
            if degree[node] == level:
                queue[tail], tail = node, tail + 1
        while head < tail:
            node, head = queue[head], head + 1
            for other in neighbour[begin[node] : begin[node + 1]]:
                if degree[other] > level:
                    degree[other] -= 1
                    if degree[other] == level:
                        queue[tail], tail = other, tail + 1
        level += 1
