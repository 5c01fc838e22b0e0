"""What the loss of each single node costs the largest components, cascade included.

Each layer's largest component is spanned by trees. A node is taken out, the trees are repaired to
see what it cuts off, and then all that fell is put back. That costs only as much as what falls.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.failures import (
    Counts,
    Dependencies,
    Failures,
    enqueue,
    enqueue_attacked,
    enqueue_dependents,
)
from daskmux.kernels.cascades.graph import NONE, CopyGraph, Flags, Ids
from daskmux.kernels.cascades.trees import SpanningTrees, new_trees, plant, repair, restore
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import lean_kernel, subroutine


class Settled(NamedTuple):
    """A network after the cascade that runs before any attack."""

    graph: CopyGraph
    dependencies: Dependencies
    failures: Failures
    inside: Flags
    """The copies in their layer's largest component."""
    isolated_fail: bool
    cut_off_fail: bool


class Tally(NamedTuple):
    """The copies that have left their layer's largest component."""

    root: Ids
    lost: Ids
    """By layer, in the order of leaving."""
    n_lost: Indices
    n_repaired: Indices
    """By layer: how many of those are out of the trees."""


def copies_lost(settled: Settled, nodes: Ids) -> Counts:
    """By node and layer, the copies that leave the root's component: all, if the root does."""
    graph, layers = settled.graph, len(settled.graph.one_way)
    failures = deepcopy(settled.failures)
    living_ends = np.append(0, failures.alive[graph.neighbour[: graph.begin[-1]]].cumsum())
    degree = np.diff(living_ends[graph.begin]).astype(np.uint32)
    hubs = ((degree + 1) * settled.inside).reshape(layers, -1).argmax(axis=1)
    hubs += np.arange(layers) * graph.n
    root = np.where(settled.inside[hubs], hubs, NONE).astype(np.uint32)
    tally = Tally(root, np.empty((layers, graph.n), np.uint32), *np.zeros((2, layers), np.int64))

    state = settled._replace(failures=failures, inside=settled.inside.copy())
    found, in_all_layers = np.empty((len(nodes), layers), np.int32), np.ones(layers, np.int64)
    spreads = settled.failures.spreads
    _try_each(state, new_trees(graph), tally, degree, spreads, in_all_layers, nodes, found)
    return found


@lean_kernel
def _try_each(
    state: Settled,
    trees: SpanningTrees,
    tally: Tally,
    degree: Ids,
    spreads: Flags,
    in_all_layers: Indices,
    nodes: Ids,
    found: Counts,
) -> None:
    for root in tally.root:
        if root != NONE:
            plant(state.graph, trees, state.inside, root)
    for row in range(len(nodes)):
        tail = enqueue_attacked(state.failures, as_int(0), in_all_layers, nodes[row])
        tail = _cascade(state, trees, tally, degree, tail)
        for layer, root in enumerate(tally.root):
            has_root = root == NONE or state.inside[root]
            found[row, layer] = tally.n_lost[layer] if has_root else state.graph.n
        _undo(state, trees, tally, degree, spreads, tail)


@subroutine
def _cascade(state: Settled, trees: SpanningTrees, tally: Tally, degree: Ids, tail: int) -> int:
    graph, dependencies, failures, inside, isolated_fail, cut_off_fail = state
    queue, alive, head = failures.queue, failures.alive, 0
    while head < tail:
        while head < tail:
            copy, head = queue[head], head + 1
            tail = enqueue_dependents(dependencies, failures, tail, copy)
            if isolated_fail:
                for other in graph.neighbour[graph.begin[copy] : graph.begin[copy + 1]]:
                    degree[other] -= 1
                    tail = enqueue(queue, tail, alive, other, degree[other] == 0)
            if inside[copy]:
                _leave(tally, inside, copy)
        for layer, root in enumerate(tally.root):
            lost = tally.lost[layer][tally.n_repaired[layer] : tally.n_lost[layer]]
            if len(lost) and inside[root]:
                for copy in trees.cut_off[: repair(graph, trees, inside, lost)]:
                    _leave(tally, inside, copy)
                    tail = enqueue(queue, tail, alive, copy, cut_off_fail)
                tally.n_repaired[layer] = tally.n_lost[layer]
    return tail


@subroutine
def _leave(tally: Tally, inside: Flags, copy: int) -> None:
    layer = copy // tally.lost.shape[1]
    inside[copy], tally.lost[layer, tally.n_lost[layer]] = False, copy
    tally.n_lost[layer] += 1


@subroutine
def _undo(
    state: Settled, trees: SpanningTrees, tally: Tally, degree: Ids, spreads: Flags, tail: int
) -> None:
    graph, dependencies, failures, inside, isolated_fail, _ = state
    for copy in failures.queue[:tail]:
        node = copy % as_id(graph.n)
        failures.alive[copy], failures.spreads[node] = True, spreads[node]
        if len(failures.supports):
            for slot in range(dependencies.begin[copy], dependencies.begin[copy + 1]):
                failures.supports[dependencies.dependent[slot]] += 1
        if isolated_fail:
            for other in graph.neighbour[graph.begin[copy] : graph.begin[copy + 1]]:
                degree[other] += 1
    for layer in range(len(tally.root)):
        for copy in tally.lost[layer][: tally.n_lost[layer]]:
            inside[copy] = True
        if tally.n_repaired[layer]:
            restore(graph, trees, inside, tally.lost[layer][: tally.n_repaired[layer]])
        tally.n_lost[layer] = tally.n_repaired[layer] = 0
