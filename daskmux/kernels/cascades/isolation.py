"""The cascade in which a node fails when it has no edge left.

Failures only add up, so one pass finds when each copy fails. Played backwards, the attack adds
copies and merges components, and a union-find gives their sizes at every step.
"""

import numpy as np

from daskmux.kernels.cascades.graph import Flags, Graph, Ids, Longs, rank_descending
from daskmux.kernels.cascades.merges import delay_until_on_cycle
from daskmux.kernels.cascades.targets import intact_degrees, new_heap, pop_target
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import inline, kernel


@kernel
def fail_copies(
    graph: Graph, order: Ids, coupled: Flags, adaptive: bool, isolated_fail: bool
) -> tuple[Ids, Ids]:
    """Attack every node. Give the order taken, and after how many attacks each copy has failed.

    An adaptive attack goes by the degrees of the moment, and `order` only breaks its ties.
    """
    n, copies, neighbour, begin = graph.n, len(graph.out_stop), graph.neighbour, graph.begin
    degree, alive, spreads = intact_degrees(graph), np.ones(copies, np.bool_), coupled.copy()
    heap = new_heap(graph, order) if adaptive else np.empty(0, np.int64)
    taken, failed_after = order.copy(), np.empty(copies, np.uint32)
    queue, head, tail = np.empty(copies + 1, np.uint32), 0, 0
    for copy in range(copies):
        tail = _enqueue(queue, tail, alive, copy, isolated_fail and degree[copy] == 0)
    for attacks in range(n + 1):
        if attacks:
            if adaptive:
                left = n - attacks + 1
                taken[attacks - 1] = pop_target(heap, left, order, graph.edge_worth, degree, alive)
            tail = _enqueue_node(queue, tail, alive, spreads, taken[attacks - 1])
        while head < tail:
            copy, head = queue[head], head + 1
            failed_after[copy] = attacks
            if spreads[copy % as_id(n)]:
                tail = _enqueue_node(queue, tail, alive, spreads, copy % as_id(n))
            for slot in range(begin[copy], begin[copy + 1]):
                other = neighbour[slot]
                degree[other] -= 1
                tail = _enqueue(queue, tail, alive, other, isolated_fail & (degree[other] == 0))
    return taken, failed_after


@inline
def _enqueue(queue: Ids, tail: int, alive: Flags, copy: int, fails: bool) -> int:
    """Written without a branch, which the processor could not predict."""
    fails_now = fails & alive[copy]
    queue[as_id(tail)] = copy
    alive[copy] ^= fails_now
    return tail + fails_now  # type: ignore[no-any-return]


@inline
def _enqueue_node(queue: Ids, tail: int, alive: Flags, spreads: Flags, node: int) -> int:
    spreads[node] = False
    copy = as_int(node)
    while copy < len(alive):
        tail = _enqueue(queue, tail, alive, as_id(copy), True)
        copy += len(spreads)
    return tail


@kernel
def isolation_sizes(graph: Graph, failed_after: Ids, attacked: Longs) -> Longs:
    """The sizes of the largest and second components, summed over layers, by rising `attacked`."""
    n, steps = graph.n, len(attacked)
    steps_before, step = np.empty(n + 1, np.uint32), 0
    for attacks in range(n + 1):
        steps_before[attacks] = step
        if step < steps and attacked[step] == attacks:
            step += 1
    sizes, lifetime = np.zeros((2, steps), np.int64), np.empty(n, np.uint32)
    for layer in range(len(graph.one_way)):
        for node in range(n):
            lifetime[node] = steps_before[failed_after[layer * n + node]]
        edges, nodes_by = _edges_by_return(graph, layer, lifetime, steps)
        if graph.one_way[layer]:
            edges = delay_until_on_cycle(edges, n, steps)
        _add_sizes(edges, nodes_by, sizes)
    return sizes


@kernel
def _edges_by_return(graph: Graph, layer: int, lifetime: Ids, steps: int) -> tuple[Ids, Longs]:
    """Rows of source, target and time, as they come back when the steps are played backwards.

    The nodes are renumbered in the order of their return. Also gives how many return at each time.
    """
    n, base, neighbour, begin = graph.n, layer * graph.n, graph.neighbour, graph.begin
    returning, number = rank_descending(lifetime), np.empty(n, np.uint32)
    for place in range(n):
        number[returning[place]] = place
    edges = np.empty(((begin[base + n] - begin[base]) // 2 + 1, 3), np.uint32)
    count, nodes_by = as_id(0), np.zeros(steps, np.int64)
    for place in range(n):
        copy, time = base + returning[place], steps - lifetime[returning[place]]
        if time == steps:
            break
        nodes_by[time] += 1
        out_stop = graph.out_stop[copy]
        for slot in range(begin[copy], begin[copy + 1]):
            other, own = number[as_id(neighbour[slot] - base)], as_id(place)
            edges[count, 0] = own if slot < out_stop else other
            edges[count, 1] = other if slot < out_stop else own
            edges[count, 2] = time
            count = as_id(count + (other < own))
    return edges[:count], nodes_by


@kernel
def _add_sizes(edges: Ids, nodes_by: Longs, sizes: Longs) -> None:
    steps, n = len(nodes_by), 0
    for time in range(steps):
        n += nodes_by[time]
    parent, size = np.empty(n, np.uint32), np.ones(n, np.uint32)
    for node in range(n):
        parent[node] = node
    of_size, edge, largest, second = np.zeros(n + 2, np.int32), 0, 0, 0
    for time in range(steps):
        of_size[1] += nodes_by[time]
        largest, second = max(largest, min(nodes_by[time], 1)), max(second, 1)
        while edge < len(edges) and edges[edge, 2] == time:
            big, small = _root(parent, edges[edge, 0]), _root(parent, edges[edge, 1])
            edge += 1
            if big != small:
                if size[big] < size[small]:
                    big, small = small, big
                of_size[size[big]] -= 1
                of_size[size[small]] -= 1
                # If the largest grows, nothing passes the second; else this one or the largest may.
                passing = 0 if size[big] == largest else min(size[big] + size[small], largest)
                parent[small], size[big] = big, size[big] + size[small]
                of_size[size[big]] += 1
                largest, second = max(largest, as_int(size[big])), max(second, as_int(passing))
        while second and of_size[second] <= (second == largest):
            second -= 1
        sizes[0, steps - 1 - time] += largest
        sizes[1, steps - 1 - time] += second


@inline
def _root(parent: Ids, node: int) -> int:
    root = parent[node]
    while parent[root] != root:
        parent[node] = parent[root]
        node, root = root, parent[root]
    return root  # type: ignore[no-any-return]
