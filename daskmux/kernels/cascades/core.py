"""One component per layer, kept up to date while its nodes fail.

Each layer's component hangs in two trees at one root: along the edges and against them. A copy
belongs for as long as it hangs in both. A failure costs only the mending of the branches below it.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.cascades.graph import NONE, Flags, Graph, Ids, Longs
from daskmux.kernels.casts import as_int
from daskmux.kernels.jit import inline, kernel

LOOSE = 2**62
CLOCK, FALLEN = 0, 1


class Core(NamedTuple):
    inside: Flags
    size: Longs
    """The number of copies inside, by layer."""
    coupled: Flags
    parent: Ids
    hung_at: Longs
    """By tree and copy: when it was hung, always after its parent; or LOOSE."""
    fallen: Ids
    """The copies that have left since the last `settle`, and then those that it removed."""
    counters: Longs
    lists: Ids


@kernel
def new_core(graph: Graph, coupled: Flags) -> Core:
    copies, trees = len(graph.out_stop), 1
    for one_way in graph.one_way:
        trees = max(trees, 1 + one_way)
    return Core(
        np.zeros(copies, np.bool_),
        np.zeros(len(graph.one_way), np.int64),
        coupled,
        np.zeros((trees, copies), np.uint32),
        np.zeros((trees, copies), np.int64),
        np.zeros(copies, np.uint32),
        np.zeros(2, np.int64),
        np.zeros((2, copies), np.uint32),
    )


@kernel
def plant(graph: Graph, core: Core) -> None:
    """Grow new trees over `core.inside`, which must be one component in each layer."""
    n, inside, roots, n_roots = graph.n, core.inside, core.lists[0], as_int(0)
    for layer in range(len(core.size)):
        size, least = 0, NONE + 1
        for node in range(n):
            # A scrambled choice of root outlasts half the component, whatever the attack's order.
            lot = (node + 1) * 2654435761 & NONE
            if inside[layer * n + node]:
                size += 1
                if lot < least:
                    least, roots[n_roots] = lot, layer * n + node
        core.size[layer] = size
        n_roots += size > 0
    for tree in range(len(core.parent)):
        core.hung_at[tree, :] = LOOSE
        for place in range(n_roots):
            core.parent[tree, roots[place]], core.hung_at[tree, roots[place]] = roots[place], 0
            core.lists[1, place] = roots[place]
        _grow(graph, core, tree, n_roots)
    core.counters[FALLEN] = 0


@kernel
def remove_node(core: Core, node: int) -> None:
    """Take a node out of every layer. The trees are not right again until `settle`."""
    for layer in range(len(core.size)):
        _remove_copy(core, layer, layer * len(core.coupled) + node)


@kernel
def settle(graph: Graph, core: Core) -> int:
    """Remove all that has lost its root. Give how many of `core.fallen` have left in all."""
    trees = len(core.parent)
    mended, tree = np.zeros(trees, np.int64), as_int(0)
    while mended[tree] < core.counters[FALLEN]:
        loose = _loosen(graph, core, tree, core.fallen[mended[tree] : core.counters[FALLEN]])
        mended[tree] = core.counters[FALLEN]
        _rehang(graph, core, tree, loose)
        for copy in loose:
            if core.hung_at[tree, copy] == LOOSE and core.inside[copy]:
                layer, node = divmod(as_int(copy), graph.n)
                if core.coupled[node]:
                    remove_node(core, node)
                else:
                    _remove_copy(core, layer, copy)
        tree = (tree + 1) % trees
    fallen, core.counters[FALLEN] = core.counters[FALLEN], 0
    return fallen  # type: ignore[no-any-return]


@inline
def _remove_copy(core: Core, layer: int, copy: int) -> None:
    if core.inside[copy]:
        core.inside[copy] = False
        core.size[layer] -= 1
        core.hung_at[0, copy] = core.hung_at[-1, copy] = LOOSE
        core.fallen[core.counters[FALLEN]] = copy
        core.counters[FALLEN] += 1


@inline
def _spans(graph: Graph, tree: int) -> tuple[Ids, Ids]:
    """Where the neighbours begin and end that a copy can have as children in this tree."""
    return (graph.in_start, graph.begin[1:]) if tree else (graph.begin, graph.out_stop)


@kernel
def _loosen(graph: Graph, core: Core, tree: int, fallen: Ids) -> Ids:
    """Move each orphan to a parent older than itself, which cannot be below it. Give the rest."""
    neighbour, parent, hung_at = graph.neighbour, core.parent[tree], core.hung_at[tree]
    (first, stop), (back_first, back_stop) = _spans(graph, tree), _spans(graph, 1 - tree)
    queue, head, tail = core.lists[0], 0, len(fallen)
    for place in range(tail):
        queue[place] = fallen[place]
    while head < tail:
        copy, head = queue[head], head + 1
        for slot in range(first[copy], stop[copy]):
            child = neighbour[slot]
            if (parent[child] == copy) & (hung_at[child] != LOOSE):
                for back in range(back_first[child], back_stop[child]):
                    if hung_at[neighbour[back]] < hung_at[child]:
                        parent[child] = neighbour[back]
                        break
                else:
                    hung_at[child], queue[tail], tail = LOOSE, child, tail + 1
    loose: Ids = queue[len(fallen) : tail]
    return loose


@kernel
def _rehang(graph: Graph, core: Core, tree: int, loose: Ids) -> None:
    neighbour, parent, hung_at = graph.neighbour, core.parent[tree], core.hung_at[tree]
    back_first, back_stop = _spans(graph, 1 - tree)
    hung, clock = as_int(0), core.counters[CLOCK]
    for copy in loose:
        for back in range(back_first[copy], back_stop[copy]):
            if hung_at[neighbour[back]] <= clock:
                parent[copy], hung_at[copy] = neighbour[back], clock + 1 + hung
                core.lists[1, hung], hung = copy, hung + 1
                break
    _grow(graph, core, tree, hung)


@kernel
def _grow(graph: Graph, core: Core, tree: int, tail: int) -> None:
    """Hang every loose copy inside that the first `tail` of `core.lists[1]` lead to."""
    neighbour, parent, hung_at = graph.neighbour, core.parent[tree], core.hung_at[tree]
    first, stop = _spans(graph, tree)
    queue, inside, head, clock = core.lists[1], core.inside, 0, core.counters[CLOCK]
    while head < tail:
        copy, head = queue[head], head + 1
        for slot in range(first[copy], stop[copy]):
            child = neighbour[slot]
            if (hung_at[child] == LOOSE) & inside[child]:
                queue[tail], tail = child, tail + 1
                parent[child], hung_at[child] = copy, clock + tail
    core.counters[CLOCK] = clock + tail
