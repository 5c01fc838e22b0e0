"""Which node to attack next, by the largest of its degrees in the layers."""

import numpy as np

from daskmux.kernels.cascades.graph import Flags, Graph, Ids, Longs, rank_descending
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import inline, kernel

TIE_BITS = 31
LAST_TIE = 2**TIE_BITS - 1


@kernel
def intact_degrees(graph: Graph) -> Ids:
    degree = np.empty(len(graph.out_stop), np.uint32)
    for copy in range(len(degree)):
        degree[copy] = graph.begin[copy + 1] - graph.begin[copy]
    return degree


@kernel
def by_degree(graph: Graph, ties: Ids) -> Ids:
    """The nodes by falling degree in the intact layers. Equal ones keep their order in `ties`."""
    degree, alive = intact_degrees(graph), np.ones(len(graph.out_stop), np.bool_)
    worth = np.empty(graph.n, np.uint32)
    for place in range(graph.n):
        worth[place] = _worth(ties[place], graph.n, graph.edge_worth, degree, alive)
    order = rank_descending(worth)
    for place in range(graph.n):
        order[place] = ties[order[place]]
    return order


@kernel
def new_heap(graph: Graph, ties: Ids) -> Longs:
    """Every node, keyed by a bound on its worth and then by its place in `ties`."""
    degree, alive = intact_degrees(graph), np.ones(len(graph.out_stop), np.bool_)
    heap = np.empty(graph.n, np.int64)
    for place in range(graph.n - 1, -1, -1):
        worth = _worth(ties[place], graph.n, graph.edge_worth, degree, alive)
        _sink(heap, graph.n, place, worth << TIE_BITS | LAST_TIE - place)
    return heap


@kernel
def pop_target(
    heap: Longs, size: int, ties: Ids, edge_worth: Longs, degree: Ids, alive: Flags
) -> int:
    """Take the node of most worth from the first `size` entries of the heap.

    Degrees only fall, so a key needs mending only when it comes to the top.
    """
    while True:
        tie = heap[0] & LAST_TIE
        node = ties[LAST_TIE - tie]
        key = _worth(node, len(ties), edge_worth, degree, alive) << TIE_BITS | tie
        if key == heap[0]:
            _sink(heap, size - 1, 0, heap[size - 1])
            return as_int(node)
        _sink(heap, size, 0, key)


@inline
def _worth(node: int, n: int, edge_worth: Longs, degree: Ids, alive: Flags) -> int:
    """One more than the largest degree of the node's living copies, or 0 if it has none."""
    worth = 0
    for layer in range(len(edge_worth)):
        copy = as_id(layer * n + node)
        worth = max(worth, alive[copy] * (1 + edge_worth[layer] * degree[copy]))
    return worth


@inline
def _sink(heap: Longs, size: int, hole: int, key: int) -> None:
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += heap[min(child + 1, size - 1)] > heap[child]
        if heap[child] <= key:
            break
        heap[hole], hole = heap[child], child
    heap[hole] = key
