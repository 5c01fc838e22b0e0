"""Improve a part of an attack by playing it backwards.

Of the nodes that are next to come back, the one returns that makes the smallest components, which
a union-find tells. Nodes that hold much together so drift to the front of the attack (Braunstein
et al., PNAS 113, 12368, 2016; Liu et al., Sci. Rep. 8, 13513, 2018). Direction is ignored.
"""

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.casts import as_int
from daskmux.kernels.jit import lean_kernel, subroutine
from daskmux.kernels.orders.rows import Ids, Rows

ABSENT = -1


def reinserted(rows: Rows, order: Ids, span: range, choices: int, layer_weight: Floats) -> Ids:
    """The order with a span of it rearranged, choosing each time among so many nodes.

    `rows` holds the layers one after another, with each edge at both ends.
    """
    copies = len(rows.begin) - 1
    is_left = np.ones(copies // len(layer_weight), bool)
    is_left[order[: span.stop]] = False
    parent, size, seen = np.full(copies, ABSENT), np.ones(copies), np.zeros(copies, np.int64)
    order = order.copy()
    part = order[span.start : span.stop]
    _reinsert(rows, np.flatnonzero(is_left), part, choices, layer_weight, parent, size, seen)
    return order


@lean_kernel
def _reinsert(
    rows: Rows,
    left: Indices,
    part: Ids,
    choices: int,
    layer_weight: Floats,
    parent: Indices,
    size: Floats,
    seen: Indices,
) -> None:
    n, visit = len(parent) // len(layer_weight), 0
    for node in left:
        _insert(rows, layer_weight, parent, size, node)
    for last in range(len(part) - 1, 0, -1):
        best, least = last, np.inf
        for place in range(last, max(last - choices, -1), -1):
            cost, visit = 0.0, visit + 1
            for layer in range(len(layer_weight)):
                copy = layer * n + part[place]
                for slot in range(rows.begin[copy], rows.begin[copy + 1]):
                    if cost >= least or layer_weight[layer] == 0:
                        break
                    if parent[rows.neighbour[slot]] != ABSENT:
                        root = _root(parent, as_int(rows.neighbour[slot]))
                        cost += (seen[root] != visit) * layer_weight[layer] * size[root]
                        seen[root] = visit
            if cost < least:
                best, least = place, cost
        chosen = as_int(part[best])
        for place in range(best, last):
            part[place] = part[place + 1]
        part[last] = chosen
        _insert(rows, layer_weight, parent, size, chosen)


@subroutine
def _insert(rows: Rows, layer_weight: Floats, parent: Indices, size: Floats, node: int) -> None:
    for layer in range(len(layer_weight)):
        if layer_weight[layer] == 0:
            continue
        own = layer * (len(parent) // len(layer_weight)) + node
        parent[own] = own
        for other in rows.neighbour[rows.begin[own] : rows.begin[own + 1]]:
            if parent[other] == ABSENT:
                continue
            root = _root(parent, as_int(other))
            if root != own:
                if size[root] > size[own]:
                    root, own = own, root
                parent[root] = own
                size[own] += size[root]


@subroutine
def _root(parent: Indices, copy: int) -> int:
    while parent[copy] != copy:
        parent[copy] = parent[parent[copy]]
        copy = parent[copy]
    return copy
