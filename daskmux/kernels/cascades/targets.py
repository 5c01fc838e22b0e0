"""Which node to attack next, by the largest of its degrees in the layers.

An adaptive attack keeps the nodes in a binary heap. Degrees only fall, so a key is corrected only
when it comes to the top.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids, degrees_of, rank_descending
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import lean_kernel, subroutine

LOW_BITS = 31
LOW_MASK = 2**LOW_BITS - 1


class Attack(NamedTuple):
    """The nodes to remove."""

    order: Ids
    """In an adaptive attack it only breaks ties."""
    edge_worth: Indices
    """For each layer, what an edge adds to a degree: 1 if directed, 2 if undirected, as it leads
    in and out, and 0 if the layer is not attacked."""
    adaptive: bool


class Ranking(NamedTuple):
    """The nodes that an adaptive attack has yet to remove."""

    heap: Indices
    """Each key is a bound on a node's worth, with its place in `ties` packed into the low bits."""
    ties: Ids


def by_degree(graph: CopyGraph, edge_worth: Indices, ties: Ids) -> Ids:
    """The nodes by falling degree in the intact layers. Equal ones keep their order in `ties`."""
    degrees = degrees_of(graph).reshape(len(edge_worth), graph.n)
    worth = (degrees * edge_worth.astype(np.uint32)[:, None]).max(axis=0).take(ties)
    return ties.take(rank_descending(worth, int(worth.max(initial=0))))


def ranking_of(graph: CopyGraph, attack: Attack, present: Flags) -> Ranking | None:
    """None for an attack in a fixed order, for which Numba then compiles no heap."""
    if not attack.adaptive:
        return None
    ranking = Ranking(np.empty(len(attack.order), np.int64), attack.order)
    _rank(ranking, attack.edge_worth, degrees_of(graph), present)
    return ranking


@subroutine
def pop_target(ranking: Ranking, size: int, edge_worth: Indices, degree: Ids, alive: Flags) -> int:
    """Take the node of most worth from the first `size` entries of the heap."""
    heap, ties = ranking
    while True:
        tie = heap[0] & LOW_MASK
        node = ties[LOW_MASK - tie]
        key = _worth(node, edge_worth, degree, alive) << LOW_BITS | tie
        if key == heap[0]:
            sink(heap, size - 1, as_int(0), heap[size - 1])
            return as_id(node)
        sink(heap, size, as_int(0), key)


@subroutine
def sink(heap: Indices, size: int, hole: int, key: int) -> None:
    """Put a key at or below a hole in a heap whose largest key is first."""
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        if child + 1 < size:
            child += heap[child + 1] > heap[child]
        if heap[child] <= key:
            break
        heap[hole], hole = heap[child], child
    heap[hole] = key


@lean_kernel
def _rank(ranking: Ranking, edge_worth: Indices, degree: Ids, alive: Flags) -> None:
    heap, ties = ranking
    for place in range(len(ties) - 1, -1, -1):
        worth = _worth(ties[place], edge_worth, degree, alive)
        sink(heap, len(ties), place, worth << LOW_BITS | LOW_MASK - place)


@subroutine
def _worth(node: int, edge_worth: Indices, degree: Ids, alive: Flags) -> int:
    """One more than the largest degree of the node's living copies under attack, or else 0."""
    worth, n = 0, as_id(len(alive)) // as_id(len(edge_worth))
    for layer in range(len(edge_worth)):
        copy = as_id(layer * n + node)
        counts = alive[copy] & (edge_worth[layer] > 0)
        worth = max(worth, counts * (1 + edge_worth[layer] * degree[copy]))
    return worth
