"""The cascade in which a node fails when it is outside its layer's largest component.

The layers are visited in turn, and each keeps the component that is then its largest (Buldyrev et
al., Nature 464, 1025, 2010). After a small loss, the repair of the layer's spanning trees shows
what is cut off, and that suffices if the root keeps a majority. Otherwise the layer is searched.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.failures import (
    Dependencies,
    Failures,
    enqueue,
    enqueue_all,
    enqueue_dependents,
)
from daskmux.kernels.cascades.graph import CopyGraph, Ids
from daskmux.kernels.cascades.largest import BoundedSearch, find_largest, new_bounded_search
from daskmux.kernels.cascades.trees import (
    SpanningTrees,
    choose_root,
    detach,
    new_trees,
    plant,
    repair,
)
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import subroutine

NO_ROOT = -1


class Giants(NamedTuple):
    """The living copies of each layer."""

    size: Indices
    root: Indices
    """Of the layer's spanning trees, or NO_ROOT if it has none."""
    n_lost: Indices
    """How many copies each layer has lost since its last visit."""
    lost: Ids
    """Those copies, from the place of the layer's first copy on, if the layer has trees."""
    trees: SpanningTrees
    bounded: BoundedSearch


def new_giants(graph: CopyGraph) -> Giants:
    """Room for the giants of a graph. `start_anew` fills it."""
    size, root, n_lost = np.zeros((3, len(graph.one_way)), np.int64)
    lost = np.empty(len(graph.out_stop), np.uint32)
    return Giants(size, root, n_lost, lost, new_trees(graph), new_bounded_search(graph))


@subroutine
def start_anew(graph: CopyGraph, failures: Failures, giants: Giants) -> None:
    """Count the living copies, and let the next cascade search every layer."""
    for layer in range(len(giants.size)):
        size = 0
        for copy in range(as_id(layer * graph.n), as_id((layer + 1) * graph.n)):
            size += failures.alive[copy]
        giants.size[layer], giants.root[layer], giants.n_lost[layer] = size, NO_ROOT, graph.n


@subroutine
def cascade(
    graph: CopyGraph,
    dependencies: Dependencies,
    failures: Failures,
    giants: Giants,
    tail: int,
    attacks: int,
) -> int:
    """Follow the rule from the first `tail` failures in the queue. Give its length at the end."""
    layers, n_lost = len(giants.size), giants.n_lost
    head, step, layer, unchanged = 0, as_int(attacks == 0), as_int(0), 0
    # The copies that a visit removes are no loss that calls for another visit.
    end_of_visit = 0
    while unchanged < layers:
        while head < tail:
            end_of_step = tail
            for place in range(head, end_of_step):
                copy = failures.queue[place]
                failures.failed_after[copy], failures.step[copy] = attacks, step
                own = copy // as_id(graph.n)
                giants.size[own] -= 1
                if place >= end_of_visit:
                    if giants.root[own] != NO_ROOT:
                        giants.lost[own * graph.n + n_lost[own]] = copy
                    n_lost[own] += 1
                tail = enqueue_dependents(dependencies, failures, tail, copy)
            head, step, unchanged = end_of_step, step + 1, 0
        if n_lost[layer] and giants.size[layer]:
            tail = end_of_visit = _visit(graph, failures, giants, layer, tail)
        n_lost[layer] = 0
        unchanged = 0 if head < tail else unchanged + 1
        layer = layer + 1 if layer + 1 < layers else 0
    return tail


@subroutine
def _visit(graph: CopyGraph, failures: Failures, giants: Giants, layer: int, tail: int) -> int:
    """Let the copies outside the layer's largest component fail."""
    alive, trees, base = failures.alive, giants.trees, layer * graph.n
    size, root, n_lost = giants.size[layer], giants.root[layer], giants.n_lost[layer]
    loss_is_small = n_lost <= size // 8 + 8
    if loss_is_small and root != NO_ROOT and alive[root]:
        n_cut = repair(graph, trees, alive, giants.lost[base : base + n_lost])
        if 2 * n_cut < size:
            return enqueue_all(failures, tail, trees.cut_off[:n_cut])

    candidates, count = giants.bounded.candidates, as_int(0)
    for copy in range(as_id(base), as_id(base + graph.n)):
        candidates[as_id(count)] = copy
        count += alive[copy]
    first, stop = find_largest(graph, giants.bounded, count)
    largest = giants.bounded.search.found[first:stop]
    # Only the living can fail, so the largest component counts as dead for this moment.
    for copy in largest:
        alive[copy] = False
    for copy in candidates[:count]:
        tail = enqueue(failures.queue, tail, alive, copy, np.True_)
    for copy in largest:
        alive[copy] = True

    # A large loss is usually followed by another, which would undo new trees at once.
    giants.root[layer] = NO_ROOT
    if loss_is_small:
        for copy in range(as_id(base), as_id(base + graph.n)):
            detach(trees, as_id(copy))
        giants.root[layer] = choose_root(largest)
        plant(graph, trees, alive, as_id(giants.root[layer]))
    return tail
