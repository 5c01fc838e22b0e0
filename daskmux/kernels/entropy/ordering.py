"""A minimum-degree order of elimination, which stops where the rest is as good as dense.

Eliminating a node joins its neighbours into a clique. The cliques are never written out as edges:
an eliminated node points to the latest clique that took its own in. Degrees are kept as lower
bounds and counted only when a node comes up, so hubs cost next to nothing.

Source: George and Liu, SIAM Review 31, 1 (1989), on minimum degree with a quotient graph.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices
from daskmux.kernels.jit import inline, kernel

Nodes = NDArray[np.int32]

DENSE_SHARE = 0.2
"""A node joined to this share of the rest is cheaper to leave to LAPACK."""
SMALLEST_CORE = 64
MOST_FILL = 2**25
"""With this many edges among the rest, mostly new ones, going on only delays a refusal."""


class Elimination(NamedTuple):
    """The nodes in order, the dense core last, and the neighbours of each one before the core."""

    order: Nodes
    starts: Indices
    neighbours: Nodes

    @property
    def core_size(self) -> int:
        return len(self.order) - (len(self.starts) - 1)


def order_elimination(graph: Any) -> Elimination:
    """Order the nodes of a symmetric CSR adjacency."""
    size = graph.shape[0]
    degree = np.diff(graph.indptr).astype(np.int32)
    clique_of = np.full(size, -1, dtype=np.int32)
    starts = np.zeros(size + 1, dtype=np.int64)
    # One ring per degree; the entries from `size` on are the rings' heads.
    rings = np.repeat(np.arange(2 * size + 1, dtype=np.int32), 2).reshape(-1, 2)
    order = np.empty(size, dtype=np.int32)
    count, neighbours = _eliminate(
        graph.indptr.astype(np.int64),
        graph.indices.astype(np.int32),
        degree,
        rings,
        clique_of,
        order,
        starts,
    )
    order[count:] = np.flatnonzero(clique_of < 0)
    return Elimination(order, starts[: count + 1], neighbours[: starts[count]])


@kernel
def _eliminate(
    edge_starts: Indices,
    ends: Nodes,
    bound: Nodes,
    rings: Nodes,
    clique_of: Nodes,
    order: Nodes,
    starts: Indices,
) -> tuple[int, Nodes]:
    size = len(bound)
    members = np.empty(len(ends) + size, np.int32)
    seen = np.zeros(size, np.int64)
    touched = np.empty(size, np.int32)
    for node in range(size):
        _move(rings, node, size + bound[node])
    filled_degree = 32 + 2 * len(ends) // size
    count = least = visit = 0
    while count < size:
        while rings[size + least, 1] == size + least:
            least += 1
        left = size - count
        hopeless = least > filled_degree and least * left > MOST_FILL
        if hopeless or (left >= SMALLEST_CORE and least > DENSE_SHARE * left):
            break
        node = rings[size + least, 1]
        if starts[count] + left >= len(members):
            members = np.concatenate((members, members))

        # Collect the node's neighbours: the direct ones, and those in the cliques that it is in.
        visit += 1
        seen[node] = visit
        end, n_touched = starts[count], 0
        for edge in range(edge_starts[node], edge_starts[node + 1]):
            other = ends[edge]
            if clique_of[other] < 0:
                members[end] = other
                end += seen[other] != visit
                seen[other] = visit
                continue
            other = _latest_clique(clique_of, order, other)
            if seen[other] != visit:
                seen[other] = visit
                touched[n_touched] = other
                n_touched += 1
                for entry in range(starts[clique_of[other]], starts[clique_of[other] + 1]):
                    member = np.uint32(members[np.uint64(entry)])
                    members[np.uint64(end)] = member
                    end += seen[member] != visit
                    seen[member] = visit
        degree = end - starts[count]
        if degree > least:
            bound[node] = degree
            _move(rings, node, size + degree)
            continue

        _unlink(rings, node)
        order[count], clique_of[node] = node, count
        for entry in range(n_touched):
            clique_of[touched[entry]] = count
        for entry in range(starts[count], end):
            other = members[entry]
            bound[other] = max(bound[other], degree) - 1
            _move(rings, other, size + bound[other])
        least = max(degree - 1, 0)
        count += 1
        starts[count] = end
    return count, members


@inline
def _latest_clique(clique_of: Nodes, order: Nodes, node: int) -> int:
    """The eliminated node whose clique now holds this one's. The path is halved on the way."""
    while order[clique_of[node]] != node:
        clique_of[node] = clique_of[order[clique_of[node]]]
        node = order[clique_of[node]]
    return node


@inline
def _unlink(rings: Nodes, node: int) -> None:
    before, after = rings[node, 0], rings[node, 1]
    rings[before, 1], rings[after, 0] = after, before


@inline
def _move(rings: Nodes, node: int, head: int) -> None:
    _unlink(rings, node)
    after = rings[head, 1]
    rings[node, 0], rings[node, 1] = head, after
    rings[head, 1] = rings[after, 0] = node
