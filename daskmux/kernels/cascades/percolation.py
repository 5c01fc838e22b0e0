"""The two largest components of a graph after each number of attacks.

A vertex's or an edge's lifetime is the number of attacks after which it is gone. Played backwards,
an attack adds edges and merges components, and a union-find gives their sizes at every time
(Newman and Ziff, Phys. Rev. Lett. 85, 4104, 2000). Time 0 is the end of the attack.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.cascades.failures import Counts
from daskmux.kernels.cascades.graph import CopyGraph, Ids, prefetch_neighbours, rank_descending
from daskmux.kernels.cascades.merges import SOURCE, TARGET, TIME, delay_until_on_cycle
from daskmux.kernels.cascades.prefetch import AHEAD, prefetch
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import lean_kernel, subroutine


class Lifetimes(NamedTuple):
    """A graph that loses its vertices and edges. No edge outlives its ends."""

    of_vertices: Ids
    source: Ids
    target: Ids
    of_edges: Ids
    one_way: bool


def layer_sizes(graph: CopyGraph, failed_after: Ids, n_attacks: int) -> Counts:
    """The largest and second component, by layer and by the number of attacks from 0."""
    n, times = graph.n, n_attacks + 1
    sizes, number = np.empty((2, len(graph.one_way), times), np.int32), np.empty(n, np.uint32)
    for layer, lifetime in enumerate(failed_after.reshape(-1, n)):
        n_edges = int(graph.begin[(layer + 1) * n] - graph.begin[layer * n]) // 2
        edges, returning = np.empty((n_edges + 1, 3), np.uint32), rank_descending(lifetime, times)
        count = _edges_by_time(graph, layer * n, lifetime, returning, times, number, edges)
        _measure(edges[:count], lifetime, graph.one_way[layer], sizes[0, layer], sizes[1, layer])
    return sizes


def graph_sizes(graph: Lifetimes, n_attacks: int) -> Counts:
    """The same for one graph whose edges have lifetimes of their own."""
    times = n_attacks + 1
    order = rank_descending(graph.of_edges, times)[: np.count_nonzero(graph.of_edges)]
    edges = np.empty((len(order), 3), np.uint32)
    _gather(graph, order, times, edges)
    sizes = np.empty((2, 1, times), np.int32)
    _measure(edges, graph.of_vertices, graph.one_way, sizes[0, 0], sizes[1, 0])
    return sizes


def _measure(edges: Ids, lifetime: Ids, one_way: bool, largest: Counts, second: Counts) -> None:
    n, times = len(lifetime), len(largest)
    if one_way:
        edges = delay_until_on_cycle(edges, n, times)
    parent, size = np.arange(n, dtype=np.uint32), np.ones(n, np.uint32)
    of_lifetime = np.bincount(lifetime, minlength=times + 1).astype(np.int32)
    _merge(edges, of_lifetime, parent, size, np.zeros(n + 2, np.int32), largest, second)


@lean_kernel
def _edges_by_time(
    graph: CopyGraph, base: int, lifetime: Ids, returning: Ids, times: int, number: Ids, edges: Ids
) -> int:
    """Fill `edges` with a layer's, as they come back, and give their count.

    The nodes are renumbered in the order of their return, which keeps the early ones in the cache.
    """
    for place in range(graph.n):
        number[returning[place]] = place
    count, one_way = as_id(0), graph.one_way[base // graph.n]
    for place in range(graph.n):
        prefetch_neighbours(graph, base, returning, place)
        prefetch(lifetime, returning[min(place + AHEAD, graph.n - 1)])
        copy, time = base + returning[place], times - lifetime[returning[place]]
        if time == times:
            break
        out_stop = graph.out_stop[copy] if one_way else graph.begin[copy + 1]
        for slot in range(graph.begin[copy], graph.begin[copy + 1]):
            other, own = number[as_id(graph.neighbour[slot] - base)], as_id(place)
            edges[count, SOURCE] = own if slot < out_stop else other
            edges[count, TARGET] = other if slot < out_stop else own
            edges[count, TIME] = time
            count = as_id(count + (other < own))
    return count


@lean_kernel
def _gather(graph: Lifetimes, order: Ids, times: int, edges: Ids) -> None:
    for place, edge in enumerate(order):
        edges[place, SOURCE], edges[place, TARGET] = graph.source[edge], graph.target[edge]
        edges[place, TIME] = times - graph.of_edges[edge]


@lean_kernel
def _merge(
    edges: Ids,
    of_lifetime: Counts,
    parent: Ids,
    size: Ids,
    of_size: Counts,
    largest_after: Counts,
    second_after: Counts,
) -> None:
    times, edge, largest, second = len(largest_after), 0, 0, 0
    for time in range(times):
        of_size[1] += of_lifetime[times - time]
        if largest == 0 and of_size[1]:
            largest = 1
        if second == 0:
            second = 1
        while edge < len(edges) and edges[edge, TIME] == time:
            soon = as_id(min(edge + 2 * AHEAD, len(edges) - 1))
            prefetch(parent, edges[soon, SOURCE])
            prefetch(parent, edges[soon, TARGET])
            big, small = _root(parent, edges[edge, SOURCE]), _root(parent, edges[edge, TARGET])
            edge += 1
            if big == small:
                continue
            if size[big] < size[small]:
                big, small = small, big
            merged = as_int(size[big] + size[small])
            of_size[size[big]] -= 1
            of_size[size[small]] -= 1
            of_size[merged] += 1
            # Unless it is the largest that grows, this one or the largest may become the second.
            if size[big] != largest:
                second = max(second, min(merged, largest))
            parent[small], size[big], largest = big, merged, max(largest, merged)
        while second and of_size[second] <= (second == largest):
            second -= 1
        largest_after[times - 1 - time], second_after[times - 1 - time] = largest, second


@subroutine
def _root(parent: Ids, node: int) -> int:
    root = parent[node]
    while parent[root] != root:
        parent[node] = parent[root]
        node, root = root, parent[root]
    return root  # type: ignore[no-any-return]
