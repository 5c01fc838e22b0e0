"""The cascade in which a node fails when it is outside its layer's largest component.

The rule depends on the path: at each visit to a layer, whichever component is then the largest
wins. A `Core` gives the same survivors far sooner whenever no rival could have won on the way, so
it is tried first, and the rule is followed to the letter only where that cannot be shown.
"""

import numpy as np

from daskmux.kernels.cascades.contest import Contest, new_contest, tighten_bounds, winner
from daskmux.kernels.cascades.core import Core, new_core, plant, remove_node, settle
from daskmux.kernels.cascades.graph import Flags, Graph, Ids, Longs, copies_of
from daskmux.kernels.cascades.targets import new_heap, pop_target
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import kernel


@kernel
def giant_sizes(graph: Graph, order: Ids, coupled: Flags, attacked: Longs) -> Longs:
    """The survivors, summed over layers, of each number of attacks on the intact network."""
    n, copies = graph.n, len(graph.out_stop)
    contest, core = new_contest(graph), new_core(graph, coupled)
    spared, survivors = np.ones(copies, np.bool_), np.zeros(len(attacked), np.int64)
    for step in range(len(attacked)):
        for node in order[attacked[step - 1] if step else 0 : attacked[step]]:
            spared[node::n] = False
            remove_node(core, as_int(node))
        settle(graph, core)
        tighten_bounds(graph, contest, spared)
        if not _is_unrivalled(graph, contest, core, spared, n - attacked[step]):
            inside = core.inside
            for copy in range(copies):
                inside[copy] = spared[copy]
            _cascade(graph, contest, core)
        for size in core.size:
            survivors[step] += size
    return survivors


@kernel
def adaptive_giant_sizes(graph: Graph, ties: Ids, coupled: Flags) -> tuple[Ids, Longs]:
    """An adaptive attack's order, and the survivors after each of its attacks, from none on."""
    n, copies, neighbour, begin = graph.n, len(graph.out_stop), graph.neighbour, graph.begin
    contest, core = new_contest(graph), new_core(graph, coupled)
    heap, degree = new_heap(graph, ties), np.zeros(copies, np.uint32)
    order, survivors = np.empty(n, np.uint32), np.zeros(n + 1, np.int64)
    core.inside[:] = True
    before, is_sure = core.size.copy(), False
    for attacks in range(n + 1):
        if attacks:
            node = pop_target(heap, n - attacks + 1, ties, graph.edge_worth, degree, core.inside)
            order[attacks - 1] = node
            if survivors[attacks - 1] == 0:
                continue
            remove_node(core, node)
            fallen, is_sure = core.fallen[: settle(graph, core)], True
            for layer in range(len(before)):
                is_sure &= before[layer] == 0 or 2 * core.size[layer] > before[layer]
            for copy in fallen:
                core.inside[copy] = not is_sure and copy % n != node
                for slot in range(begin[copy], begin[copy + 1]):
                    degree[neighbour[slot]] -= 1
        if not is_sure:
            _cascade(graph, contest, core)
            _count_degrees(graph, core.inside, degree)
        for layer in range(len(before)):
            before[layer] = core.size[layer]
            survivors[attacks] += core.size[layer]
    return order, survivors


@kernel
def _is_unrivalled(
    graph: Graph, contest: Contest, core: Core, spared: Flags, n_spared: int
) -> bool:
    """Whether the core, in every layer, is larger than any component of the copies outside it."""
    for size in core.size:
        if size < 2:
            return False
    entrants, size_bound, inside = contest.entrants, contest.size_bound, core.inside
    for layer in range(len(core.size)):
        size, count = core.size[layer], as_int(0)
        if 2 * size > n_spared:
            continue
        for copy in copies_of(graph, layer):
            entrants[as_id(count)] = copy
            count += spared[copy] & ~inside[copy] & (size_bound[copy] >= size)
        if count >= size and len(winner(graph, contest, layer, count)) >= size:
            return False
    return True


@kernel
def _cascade(graph: Graph, contest: Contest, core: Core) -> None:
    """Follow the rule from the copies in `core.inside`, and plant the core on the survivors."""
    n, layers, inside, entrants = graph.n, len(graph.one_way), core.inside, contest.entrants
    has_lost, layer, unsettled = np.ones(layers, np.bool_), as_int(0), layers
    while unsettled:
        if has_lost[layer]:
            count = as_int(0)
            for copy in copies_of(graph, layer):
                entrants[as_id(count)] = copy
                count += inside[copy]
            inside[layer * n : (layer + 1) * n] = False
            for copy in winner(graph, contest, layer, count):
                inside[copy] = True
            n_spreading = as_id(0)
            for copy in entrants[:count]:
                entrants[n_spreading] = node = as_id(copy - layer * n)
                n_spreading = as_id(n_spreading + (core.coupled[node] & ~inside[copy]))
            for other in range(layers if n_spreading else 0):
                theirs, loses = inside[other * n :], False
                for node in entrants[:n_spreading]:
                    loses, theirs[node] = loses | theirs[node], False
                unsettled += loses & ~has_lost[other]
                has_lost[other] |= loses
            has_lost[layer], unsettled = False, unsettled - 1
        layer = (layer + 1) % layers
    plant(graph, core)


@kernel
def _count_degrees(graph: Graph, inside: Flags, degree: Ids) -> None:
    for copy in range(len(inside)):
        if inside[copy]:
            degree[copy] = 0
            for slot in range(graph.begin[copy], graph.begin[copy + 1]):
                degree[copy] += inside[graph.neighbour[slot]]
