"""The cascade in which a node fails when it is outside its layer's largest component.

The rule depends on the path: at each visit to a layer, whichever component is then the largest
wins. A `Core` gives the same survivors far sooner whenever no rival could have won on the way, so
it is tried first, and the rule is followed to the letter only where that cannot be shown.
"""

import numpy as np

from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.core import Core, new_core, plant, remove_node, settle
from daskmux.kernels.cascades.graph import NONE, Flags, Graph, Ids, Longs
from daskmux.kernels.cascades.targets import new_heap, pop_target
from daskmux.kernels.jit import kernel


@kernel
def giant_sizes(graph: Graph, order: Ids, coupled: Flags, attacked: Longs) -> Longs:
    """The survivors, summed over layers, of each number of attacks on the intact network."""
    n, copies = graph.n, len(graph.out_stop)
    search, core = new_search(copies, n), new_core(graph, coupled)
    spared, survivors = np.ones(copies, np.bool_), np.zeros(len(attacked), np.int64)
    for step in range(len(attacked)):
        for node in order[attacked[step - 1] if step else 0 : attacked[step]]:
            spared[node::n] = False
            remove_node(core, np.int64(node))
        settle(graph, core)
        if not _is_unrivalled(graph, search, core, spared, n - attacked[step]):
            for copy in range(copies):
                core.inside[copy] = spared[copy]
            _cascade(graph, search, core)
        for size in core.size:
            survivors[step] += size
    return survivors


@kernel
def adaptive_giant_sizes(graph: Graph, ties: Ids, coupled: Flags) -> tuple[Ids, Longs]:
    """An adaptive attack's order, and the survivors after each of its attacks, from none on."""
    n, copies, neighbour, begin = graph.n, len(graph.out_stop), graph.neighbour, graph.begin
    search, core = new_search(copies, n), new_core(graph, coupled)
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
            _cascade(graph, search, core)
            _count_degrees(graph, core.inside, degree)
        for layer in range(len(before)):
            before[layer] = core.size[layer]
            survivors[attacks] += core.size[layer]
    return order, survivors


@kernel
def _is_unrivalled(graph: Graph, search: Search, core: Core, spared: Flags, n_spared: int) -> bool:
    """Whether the core, in every layer, is larger than any component of the copies outside it."""
    for size in core.size:
        if size < 2:
            return False
    for layer in range(len(core.size)):
        if 2 * core.size[layer] <= n_spared:
            count = np.int64(0)
            for copy in range(layer * graph.n, (layer + 1) * graph.n):
                search.members[count] = copy
                count += spared[copy] & ~core.inside[copy]
            if len(_winner(graph, search, count)) >= core.size[layer]:
                return False
    return True


@kernel
def _cascade(graph: Graph, search: Search, core: Core) -> None:
    """Follow the rule from the copies in `core.inside`, and plant the core on the survivors."""
    n, layers, inside = graph.n, len(graph.one_way), core.inside
    has_lost, layer, unsettled = np.ones(layers, np.bool_), 0, layers
    while unsettled:
        if has_lost[layer]:
            count = np.int64(0)
            for copy in range(layer * n, (layer + 1) * n):
                search.members[count] = copy
                count += inside[copy]
                inside[copy] = False
            for copy in _winner(graph, search, count):
                inside[copy] = True
            for copy in search.members[:count]:
                node = copy - layer * n
                if core.coupled[node] and not inside[copy]:
                    for other in range(layers):
                        unsettled += inside[other * n + node] & ~has_lost[other]
                        has_lost[other] |= inside[other * n + node]
                        inside[other * n + node] = False
            has_lost[layer], unsettled = False, unsettled - 1
        layer = (layer + 1) % layers
    plant(graph, core)


@kernel
def _winner(graph: Graph, search: Search, count: int) -> Ids:
    """The largest component of the search's members; of equal ones, that with the lowest node."""
    found, bounds = search.found, search.bounds
    first, stop, lowest = 0, 0, NONE
    for part in range(find_components(search, count, graph.begin, graph.out_stop, graph.neighbour)):
        size = np.int64(bounds[part + 1]) - bounds[part]
        if size >= stop - first:
            least = NONE
            for place in range(bounds[part], bounds[part + 1]):
                least = min(least, found[place])
            if size > stop - first or least < lowest:
                first, stop, lowest = bounds[part], bounds[part + 1], least
    return found[first:stop]


@kernel
def _count_degrees(graph: Graph, inside: Flags, degree: Ids) -> None:
    for copy in range(len(inside)):
        if inside[copy]:
            degree[copy] = 0
            for slot in range(graph.begin[copy], graph.begin[copy + 1]):
                degree[copy] += inside[graph.neighbour[slot]]
