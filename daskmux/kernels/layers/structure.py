"""Triangles, shortest paths and PageRank of a graph, which is given as a CSR matrix.

Triangles are counted along edges that point to the node of higher degree (Schank and Wagner, 2005).
Breadth-first searches run 64 at a time, one in each bit of a word (Then et al., VLDB 8, 449, 2014).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.jit import kernel

DAMPING = 0.85


def transitivity(symmetric: Any) -> float:
    """The share of the paths of two edges that a third edge closes. NaN if there is none."""
    degree = np.diff(symmetric.indptr).astype(np.int64)
    paths = float(degree @ (degree - 1) / 2)
    return 3 * _count_triangles(*_adjacency_lists(symmetric)) / paths if paths else np.nan


def mean_path_length(graph: Any, sources: Indices) -> float:
    """The mean length of the shortest paths from these nodes to all that they can reach."""
    n_paths, total = _search(*_adjacency_lists(graph), sources.astype(np.int64))
    return total / n_paths if n_paths else np.nan


def pagerank(size: int, source: NDArray[Any], target: NDArray[Any], weight: Floats) -> Floats:
    """By power iteration, to 1e-10 in sum. A walker at a dead end jumps to any node."""
    # Dividing by each node's largest weight first keeps the sums of huge ones finite.
    largest = np.zeros(size)
    np.maximum.at(largest, source, weight)
    weight = weight / largest[source]
    weight *= DAMPING / np.bincount(source, weight, size)[source]
    step = sparse.csr_array((weight, (target, source)), shape=(size, size))
    rank, change = np.full(size, 1 / size), 1.0
    while change > 1e-11:
        walked = step @ rank
        walked += (1 - walked.sum()) / size
        rank, change = walked, np.abs(walked - rank).sum()
    return rank


def _adjacency_lists(graph: Any) -> tuple[Indices, NDArray[np.uint32]]:
    return graph.indptr.astype(np.int64), graph.indices.astype(np.uint32)


@kernel
def _count_triangles(starts: Indices, neighbours: NDArray[np.uint32]) -> int:
    """Each node's list is first cut down to its neighbours of higher degree, in place."""
    n = len(starts) - 1
    stops = starts.copy()
    for node in range(n):
        degree = starts[node + 1] - starts[node]
        for other in neighbours[starts[node] : starts[node + 1]]:
            other_degree = starts[other + 1] - starts[other]
            if other_degree > degree or (other_degree == degree and other > node):
                neighbours[stops[node]] = other
                stops[node] += 1
    marked_by, count = np.zeros(n, np.uint32), 0
    for node in range(n):
        for other in neighbours[starts[node] : stops[node]]:
            marked_by[other] = node + 1
        for other in neighbours[starts[node] : stops[node]]:
            for third in neighbours[starts[other] : stops[other]]:
                count += marked_by[third] == node + 1
    return count


@kernel
def _search(starts: Indices, neighbours: NDArray[np.uint32], sources: Indices) -> tuple[int, int]:
    """The number of shortest paths from the sources, and their total length."""
    n = len(starts) - 1
    seen, arriving = np.zeros(n, np.int64), np.zeros(n, np.int64)
    frontier, searches, reached = (
        np.empty(n, np.int64),
        np.empty(n, np.int64),
        np.empty(n, np.int64),
    )
    n_paths = total = 0
    for first in range(0, len(sources), 64):
        seen[:] = 0
        size, length = min(64, len(sources) - first), 0
        for k in range(size):
            frontier[k] = sources[first + k]
            searches[k] = seen[frontier[k]] = 1 << k
        while size:
            n_reached, length = 0, length + 1
            for k in range(size):
                for other in neighbours[starts[frontier[k]] : starts[frontier[k] + 1]]:
                    new = searches[k] & ~seen[other]
                    if new:
                        if not arriving[other]:
                            reached[n_reached] = other
                            n_reached += 1
                        arriving[other] |= new
                        seen[other] |= new
            size = n_reached
            for k in range(size):
                frontier[k] = reached[k]
                searches[k] = bits = arriving[reached[k]]
                arriving[reached[k]] = count = 0
                while bits:
                    bits &= bits - 1
                    count += 1
                n_paths += count
                total += count * length
    return n_paths, total
