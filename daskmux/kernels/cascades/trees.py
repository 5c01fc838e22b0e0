"""A strong component of one layer, kept up to date while its copies fail.

The component is spanned by two trees from one root: one along the edges and one against them. A
copy belongs for as long as it is in both. A failure costs only the repair of the branches below
it. The idea is that of Roditty and Zwick, SIAM J. Comput. 37, 1455 (2008).
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.graph import NONE, CopyGraph, Flags, Ids
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import subroutine

DETACHED = 2**62


class SpanningTrees(NamedTuple):
    """The trees of all layers. A layer whose paths ignore direction has only the first."""

    parent: Ids
    attached_at: Indices
    """By tree and copy: when it was attached, always after its parent; or DETACHED."""
    clock: Indices
    cut_off: Ids
    """Where `repair` leaves its answer."""
    orphans: Ids
    frontier: Ids


def new_trees(graph: CopyGraph) -> SpanningTrees:
    """Trees that hold no copy."""
    shape = (2 if graph.one_way.any() else 1, len(graph.out_stop))
    parent, attached_at = np.zeros(shape, np.uint32), np.full(shape, DETACHED)
    lists = np.empty((3, graph.n), np.uint32)
    return SpanningTrees(parent, attached_at, np.zeros(1, np.int64), *lists)


@subroutine
def choose_root(members: Ids) -> int:
    """A scrambled choice, which on average outlasts half the members, whatever the attack."""
    root, least = members[0], NONE + 1
    for member in members:
        lot = (as_int(member) + 1) * 2654435761 & NONE
        if lot < least:
            root, least = member, lot
    return root  # type: ignore[no-any-return]


@subroutine
def plant(graph: CopyGraph, trees: SpanningTrees, alive: Flags, root: int) -> None:
    """Span the living copies of the root's layer, which must be detached and one component."""
    for tree in range(1 + graph.one_way[root // graph.n]):
        trees.parent[tree, root], trees.attached_at[tree, root] = root, 0
        trees.frontier[0] = root
        _grow(graph, trees, alive, tree, as_int(1))


@subroutine
def detach(trees: SpanningTrees, copy: int) -> None:
    """Take a copy out of both trees, without a repair."""
    trees.attached_at[0, copy] = trees.attached_at[-1, copy] = DETACHED


@subroutine
def repair(graph: CopyGraph, trees: SpanningTrees, alive: Flags, lost: Ids) -> int:
    """Take out the copies that one layer has lost, and then those that they cut off from the root.

    Gives the number of the latter, which are listed in `trees.cut_off`.
    """
    attached_at, n_cut = trees.attached_at, 0
    for copy in lost:
        detach(trees, copy)
    for tree in range(1 + graph.one_way[lost[0] // graph.n]):
        orphans = trees.orphans[len(lost) : _find_orphans(graph, trees, tree, lost)]
        _reattach(graph, trees, alive, tree, orphans)
        for copy in orphans:
            is_listed = tree == 1 and attached_at[0, copy] == DETACHED
            if attached_at[tree, copy] == DETACHED and not is_listed:
                trees.cut_off[n_cut], n_cut = copy, n_cut + 1
    for copy in trees.cut_off[:n_cut]:
        detach(trees, copy)
    return n_cut


@subroutine
def restore(graph: CopyGraph, trees: SpanningTrees, alive: Flags, lost: Ids) -> None:
    """Put back copies of one layer that `repair` took out, and that belong again."""
    for tree in range(1 + graph.one_way[lost[0] // graph.n]):
        _reattach(graph, trees, alive, tree, lost)


@subroutine
def _children_span(graph: CopyGraph, tree: int, copy: int) -> tuple[int, int]:
    """Where the neighbours begin and end that a copy can have as children in this tree."""
    if tree:
        return graph.in_start[copy], graph.begin[copy + 1]
    return graph.begin[copy], graph.out_stop[copy]


@subroutine
def _find_orphans(graph: CopyGraph, trees: SpanningTrees, tree: int, lost: Ids) -> int:
    """Move each child of a lost copy to a parent older than itself, which cannot be below it.

    A child with no such parent is detached, and its own children are treated alike. Those are
    listed in `trees.orphans` after the lost copies. Gives the end of that list.
    """
    neighbour, parent, attached_at = graph.neighbour, trees.parent[tree], trees.attached_at[tree]
    queue, head, tail = trees.orphans, 0, len(lost)
    for place in range(tail):
        queue[place] = lost[place]
    while head < tail:
        copy, head = queue[head], head + 1
        first, stop = _children_span(graph, tree, copy)
        for slot in range(first, stop):
            child = neighbour[slot]
            if (parent[child] == copy) & (attached_at[child] != DETACHED):
                back_first, back_stop = _children_span(graph, 1 - tree, child)
                for back in range(back_first, back_stop):
                    if attached_at[neighbour[back]] < attached_at[child]:
                        parent[child] = neighbour[back]
                        break
                else:
                    attached_at[child], queue[tail], tail = DETACHED, child, tail + 1
    return tail


@subroutine
def _reattach(
    graph: CopyGraph, trees: SpanningTrees, alive: Flags, tree: int, orphans: Ids
) -> None:
    neighbour, parent, attached_at = graph.neighbour, trees.parent[tree], trees.attached_at[tree]
    count, clock = as_int(0), trees.clock[0]
    for copy in orphans:
        first, stop = _children_span(graph, 1 - tree, copy)
        for back in range(first, stop):
            if attached_at[neighbour[back]] <= clock:
                parent[copy], attached_at[copy] = neighbour[back], clock + 1 + count
                trees.frontier[count], count = copy, count + 1
                break
    _grow(graph, trees, alive, tree, count)


@subroutine
def _grow(graph: CopyGraph, trees: SpanningTrees, alive: Flags, tree: int, tail: int) -> None:
    """Attach every living copy that the first `tail` of `trees.frontier` lead to."""
    neighbour, parent, attached_at = graph.neighbour, trees.parent[tree], trees.attached_at[tree]
    queue, head, clock = trees.frontier, 0, trees.clock[0]
    while head < tail:
        copy, head = queue[head], head + 1
        first, stop = _children_span(graph, tree, copy)
        for slot in range(first, stop):
            child = neighbour[slot]
            if (attached_at[child] == DETACHED) & alive[child]:
                queue[as_id(tail)], tail = child, tail + 1
                parent[child], attached_at[child] = copy, clock + tail
    trees.clock[0] = clock + tail
