"""A multiplex as the cascades see it: one graph whose vertices are the nodes' copies in each layer.

The copy of node i in layer k is number k·n + i. Its neighbours are stored in compressed rows, which
a counting sort fills in time linear in the edges.

The kernels of this folder allocate nothing, and work in arrays that Python hands them. That makes
them several times quicker to compile.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices, read_only
from daskmux.kernels.cascades.prefetch import AHEAD, prefetch
from daskmux.kernels.casts import as_id
from daskmux.kernels.jit import lean_kernel, subroutine

Ids = NDArray[np.uint32]
Flags = NDArray[np.bool_]

NONE = 2**32 - 1


class CopyGraph(NamedTuple):
    """A copy's neighbours are `neighbour[begin[copy]:begin[copy + 1]]`, its targets first."""

    n: int
    neighbour: Ids
    begin: Ids
    out_stop: Ids
    in_start: Ids
    """With `out_stop`, the border between targets and sources. In a layer where paths ignore
    direction, every neighbour is both."""
    one_way: Flags
    """For each layer, whether paths must follow the edges' direction."""


def build_graph(
    n: int, offsets: Indices, source: NDArray[Any], target: NDArray[Any], one_way: Flags
) -> CopyGraph:
    """From each layer's edges, `offsets` apart. Self loops are left out."""
    copies = len(one_way) * n
    neighbour, begin = np.empty(2 * len(source), np.uint32), np.zeros(copies + 1, np.uint32)
    out_stop, in_start = np.zeros((2, copies), np.uint32)
    graph = CopyGraph(n, neighbour, begin, out_stop, in_start, one_way)
    ends = (read_only(positions.view(np.uint32)) for positions in (source, target))
    _fill(graph, read_only(offsets.view(np.uint64)), *ends)
    return graph


def degrees_of(graph: CopyGraph) -> Ids:
    """The number of each copy's neighbours."""
    return graph.begin[1:] - graph.begin[:-1]


def rank_descending(keys: Ids, most: int) -> Ids:
    """The positions of whole numbers up to `most` from the largest down, ties in their order."""
    order = np.empty(len(keys), np.uint32)
    _counting_sort(keys, most, np.zeros(most + 2, np.uint32), order)
    return order


@subroutine
def prefetch_neighbours(graph: CopyGraph, base: int, nodes: Ids, place: int) -> None:
    """Ask for the lists of the nodes that come soon after `place`, in the layer from `base` on."""
    if place + 2 * AHEAD < len(nodes):
        prefetch(graph.begin, base + nodes[place + 2 * AHEAD])
        first = graph.begin[as_id(base + nodes[place + AHEAD])]
        prefetch(graph.neighbour, first)
        prefetch(graph.neighbour, first + 8)


@lean_kernel
def _fill(graph: CopyGraph, offsets: NDArray[np.uint64], source: Ids, target: Ids) -> None:
    n, neighbour, begin, outs, ins, one_way = graph
    for layer in range(len(one_way)):
        base = as_id(layer * n)
        for edge in range(offsets[layer], offsets[layer + 1]):
            if source[edge] != target[edge]:
                outs[base + source[edge]] += 1
                ins[base + target[edge]] += 1

    # From here on the counts are cursors, which move from both ends of a list until they meet.
    for copy in range(len(outs)):
        begin[copy + 1] = begin[copy] + outs[copy] + ins[copy]
        outs[copy], ins[copy] = begin[copy], begin[copy + 1]
    for layer in range(len(one_way)):
        base = as_id(layer * n)
        for edge in range(offsets[layer], offsets[layer + 1]):
            tail, head = base + source[edge], base + target[edge]
            if tail != head:
                neighbour[outs[tail]] = head
                outs[tail] += 1
                ins[head] -= 1
                neighbour[ins[head]] = tail
        if not one_way[layer]:
            for copy in range(layer * n, (layer + 1) * n):
                outs[copy], ins[copy] = begin[copy + 1], begin[copy]


@lean_kernel
def _counting_sort(keys: Ids, most: int, next_place: Ids, order: Ids) -> None:
    for position in range(len(keys)):
        next_place[most - keys[position] + 1] += 1
    for bucket in range(most):
        next_place[bucket + 1] += next_place[bucket]
    for position in range(len(keys)):
        bucket = as_id(most - keys[position])
        order[next_place[bucket]] = position
        next_place[bucket] += 1
