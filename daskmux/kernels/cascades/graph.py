"""A multiplex as the cascades see it: one graph whose vertices are the nodes' copies in each layer.

The copy of node i in layer k is number k·n + i.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import inline, kernel

Ids = NDArray[np.uint32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

NONE = 2**32 - 1


class Graph(NamedTuple):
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
    edge_worth: Longs
    """For each layer, what an edge adds to a degree: 2 if undirected, as it leads in and out."""


@inline
def copies_of(graph: Graph, layer: int) -> range:
    return range(np.uint64(layer * graph.n), np.uint64((layer + 1) * graph.n))


@kernel
def build_graph(
    n: int, offsets: Longs, source: Ids, target: Ids, directed: Flags, strong: bool
) -> Graph:
    """From each layer's edges, `offsets` apart. Self loops are left out."""
    layers = len(directed)
    outs, ins = np.zeros(layers * n, np.uint32), np.zeros(layers * n, np.uint32)
    for layer in range(layers):
        base = as_id(layer * n)
        for edge in range(np.uint64(offsets[layer]), np.uint64(offsets[layer + 1])):
            if source[edge] != target[edge]:
                outs[base + source[edge]] += 1
                ins[base + target[edge]] += 1

    # From here on the counts are cursors, which move from both ends of a list until they meet.
    begin = np.zeros(layers * n + 1, np.uint32)
    for copy in range(layers * n):
        begin[copy + 1] = begin[copy] + outs[copy] + ins[copy]
        outs[copy], ins[copy] = begin[copy], begin[copy + 1]
    neighbour = np.empty(begin[-1], np.uint32)
    one_way, edge_worth = np.empty(layers, np.bool_), np.empty(layers, np.int64)
    for layer in range(layers):
        base = as_id(layer * n)
        for edge in range(np.uint64(offsets[layer]), np.uint64(offsets[layer + 1])):
            tail, head = base + source[edge], base + target[edge]
            if tail != head:
                neighbour[outs[tail]] = head
                outs[tail] += 1
                ins[head] -= 1
                neighbour[ins[head]] = tail
        one_way[layer], edge_worth[layer] = strong and directed[layer], 2 - directed[layer]
        if not one_way[layer]:
            for copy in range(layer * n, (layer + 1) * n):
                outs[copy], ins[copy] = begin[copy + 1], begin[copy]
    return Graph(n, neighbour, begin, outs, ins, one_way, edge_worth)


@kernel
def rank_descending(keys: Ids) -> Ids:
    """The positions of small whole numbers from the largest down, ties in the order given."""
    largest = 0
    for key in keys:
        largest = max(largest, as_int(key))
    place = np.zeros(largest + 2, np.uint32)
    for key in keys:
        place[largest - key + 1] += 1
    for bucket in range(largest):
        place[bucket + 1] += place[bucket]
    order = np.empty(len(keys), np.uint32)
    for position in range(len(keys)):
        bucket = as_id(largest - keys[position])
        order[place[bucket]] = position
        place[bucket] += 1
    return order
