"""Mutually connected components: classes of nodes that are each connected in every layer.

Classes only ever split, and each goes its own way afterwards. So one class at a time is followed
through the whole attack, by the spanning trees of one root. The nodes that are cut off from the
root are split into classes by searching the layers in turn, and wait on a stack to be followed.
The rule is that of Kleineberg et al., Phys. Rev. Lett. 118, 218301 (2017).
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids
from daskmux.kernels.cascades.percolation import Lifetimes
from daskmux.kernels.cascades.targets import LOW_BITS, LOW_MASK, sink
from daskmux.kernels.cascades.trees import (
    SpanningTrees,
    choose_root,
    detach,
    new_trees,
    plant,
    repair,
)
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import lean_kernel, subroutine

FIRST, END, LAYER, PASSED = range(4)


class Classes(NamedTuple):
    nodes: Ids
    parts: Ids
    """The stack. A row is a span of `nodes`, the layer to search it in next, and the number of
    layers in which it is known to be connected."""
    root: Ids
    """For each node, the root that it last shared a class with."""
    joined_until: Ids
    """The number of attacks after which it no longer did."""
    inside: Flags
    """The copies of the class that is being followed."""
    heap: Indices
    repaired: Indices
    """By layer: how many of the nodes that have just left are out of its trees."""
    leaving: Ids
    lost: Ids


def mutual_forest(graph: CopyGraph, attacked_after: Ids, n_attacks: int) -> Lifetimes:
    """A graph on the nodes whose components, at any time, are the mutual components."""
    n, layers = graph.n, len(graph.one_way)
    nodes, is_there = np.arange(n, dtype=np.uint32), attacked_after > 0
    classes = Classes(
        nodes=np.append(nodes[is_there], nodes[~is_there]),
        parts=np.empty((n // 2 + 1, 4), np.uint32),
        root=nodes.copy(),
        joined_until=np.zeros(n, np.uint32),
        inside=np.zeros(layers * n, bool),
        heap=np.empty(n, np.int64),
        repaired=np.zeros(layers, np.int64),
        leaving=np.empty(n, np.uint32),
        lost=np.empty(n, np.uint32),
    )
    search, trees = new_search(layers * n, n), new_trees(graph)
    _follow_all(graph, classes, search, trees, attacked_after, n_attacks, int(is_there.sum()))
    return Lifetimes(attacked_after, nodes, classes.root, classes.joined_until, one_way=False)


@lean_kernel
def _follow_all(
    graph: CopyGraph,
    classes: Classes,
    search: Search,
    trees: SpanningTrees,
    attacked_after: Ids,
    n_attacks: int,
    n_there: int,
) -> None:
    nodes, parts, layers, zero = classes.nodes, classes.parts, len(graph.one_way), as_int(0)
    depth = _push(parts, zero, zero, n_there, zero, zero)
    while depth:
        depth -= 1
        first, end = as_int(parts[depth, FIRST]), as_int(parts[depth, END])
        layer, passed = as_int(parts[depth, LAYER]), as_int(parts[depth, PASSED])
        if passed == layers:
            depth = _follow(graph, classes, trees, attacked_after, n_attacks, first, end, depth)
            continue
        for place in range(first, end):
            search.members[place - first] = layer * graph.n + nodes[place]
        count = find_components(search, end - first, graph.begin, graph.out_stop, graph.neighbour)
        for place in range(first, end):
            nodes[place] = search.found[place - first] - layer * graph.n
        passed = passed + 1 if count == 1 else 1
        for part in range(count):
            begins, ends = first + search.bounds[part], first + search.bounds[part + 1]
            depth = _push(parts, depth, begins, ends, (layer + 1) % layers, passed)


@subroutine
def _push(parts: Ids, depth: int, first: int, end: int, layer: int, passed: int) -> int:
    if end - first < 2:
        return depth
    parts[depth, FIRST], parts[depth, END] = first, end
    parts[depth, LAYER], parts[depth, PASSED] = layer, passed
    return depth + 1


@subroutine
def _follow(
    graph: CopyGraph,
    classes: Classes,
    trees: SpanningTrees,
    attacked_after: Ids,
    n_attacks: int,
    first: int,
    end: int,
    depth: int,
) -> int:
    """Attack one class until its root is gone, and push what it loses. Give the stack's depth."""
    nodes, heap, inside, leaving = classes.nodes, classes.heap, classes.inside, classes.leaving
    n, layers, size, zero = graph.n, len(graph.one_way), end - first, as_int(0)
    root = choose_root(nodes[first:end])
    for place in range(size - 1, -1, -1):
        node = nodes[first + place]
        # The next node to be attacked has the largest key.
        sink(heap, size, place, as_int(LOW_MASK - attacked_after[node]) << LOW_BITS | node)
        for layer in range(layers):
            inside[layer * n + node] = True
    for layer in range(layers):
        plant(graph, trees, inside, as_id(layer * n + root))

    while inside[root]:
        victim, size = as_id(heap[0] & LOW_MASK), size - 1
        sink(heap, size, zero, heap[size])
        if not inside[victim]:
            continue
        attacks, count = attacked_after[victim], _leave(classes, zero, victim)
        if victim == root or attacks > n_attacks:
            for key in heap[:size]:
                if inside[key & LOW_MASK]:
                    count = _leave(classes, count, as_id(key & LOW_MASK))
            for node in leaving[:count]:
                for layer in range(layers):
                    detach(trees, as_id(layer * n + node))
        else:
            count = _cut_off(graph, classes, trees)
        for node in leaving[:count]:
            if node != root:
                classes.root[node], classes.joined_until[node] = root, attacks
        if attacks <= n_attacks:
            # The heap lists the class now, so those cut off can take its places in `nodes`.
            for place in range(1, count):
                nodes[end - place] = leaving[place]
            depth, end = _push(classes.parts, depth, end - count + 1, end, zero, zero), end - count
    return depth


@subroutine
def _leave(classes: Classes, count: int, node: int) -> int:
    for layer in range(len(classes.repaired)):
        classes.inside[layer * len(classes.nodes) + node] = False
    classes.leaving[count] = node
    return count + 1


@subroutine
def _cut_off(graph: CopyGraph, classes: Classes, trees: SpanningTrees) -> int:
    """After one node has left, let all leave that lose the root. Give how many have left."""
    repaired, layer, count = classes.repaired, 0, as_int(1)
    for other in range(len(repaired)):
        repaired[other] = 0
    while repaired[layer] < count:
        base, lost = layer * graph.n, classes.lost[: count - repaired[layer]]
        for place in range(len(lost)):
            lost[place] = base + classes.leaving[repaired[layer] + place]
        for copy in trees.cut_off[: repair(graph, trees, classes.inside, lost)]:
            count = _leave(classes, count, as_id(copy - base))
        repaired[layer], layer = count, (layer + 1) % len(repaired)
    return count
