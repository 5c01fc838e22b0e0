"""The largest component among some copies of a layer, without searching those that cannot win.

Attacks only shrink components. So the size of a copy's component among the spared copies, at any
earlier step, bounds that of every component which it can still be in.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.graph import NONE, Flags, Graph, Ids, Longs, copies_of
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import kernel

# Bounds are measured anew once the contests since have cost this many times the last measuring.
PATIENCE = 12


class Contest(NamedTuple):
    entrants: Ids
    """The copies to choose among, in rising order, as the caller puts them here."""
    size_bound: Ids
    credit: Longs
    """By layer: how many more copies may be searched before the bounds are tightened."""
    search: Search


@kernel
def new_contest(graph: Graph) -> Contest:
    n, copies, credit = graph.n, len(graph.out_stop), np.zeros(len(graph.one_way), np.int64)
    credit[:] = 3 * n
    size_bound = np.full(copies, n, np.uint32)
    return Contest(np.empty(n + 1, np.uint32), size_bound, credit, new_search(copies, n))


@kernel
def tighten_bounds(graph: Graph, contest: Contest, spared: Flags) -> None:
    _, size_bound, credit, search = contest
    for layer in range(len(credit)):
        if credit[layer] >= 0:
            continue
        count = as_int(0)
        for copy in copies_of(graph, layer):
            search.members[as_id(count)] = copy
            count += spared[copy] & (size_bound[copy] > 1)
        credit[layer] = PATIENCE * count
        parts = find_components(search, count, graph.begin, graph.out_stop, graph.neighbour)
        for part in range(parts):
            for place in range(search.bounds[part], search.bounds[part + 1]):
                size_bound[search.found[place]] = search.bounds[part + 1] - search.bounds[part]


@kernel
def winner(graph: Graph, contest: Contest, layer: int, count: int) -> Ids:
    """The largest component of `count` entrants; of equal ones, that with the lowest node."""
    entrants, size_bound, members = (
        contest.entrants[:count],
        contest.size_bound,
        contest.search.members,
    )
    floor, searched, best = 2, as_int(0), entrants[:1]
    for copy in entrants:
        floor = max(floor, size_bound[copy])
    # First the most promising copies, then all that could match the best of those.
    for _ in range(2):
        size = as_int(0)
        for copy in entrants:
            members[as_id(size)] = copy
            size += size_bound[copy] >= floor
        if size > searched:
            best, searched = _largest(graph, contest.search, size), size
            contest.credit[layer] -= size
        floor = max(len(best), 2)
    return best if len(best) > 1 else entrants[:1]


@kernel
def _largest(graph: Graph, search: Search, count: int) -> Ids:
    found, bounds = search.found, search.bounds
    first, stop, lowest = 0, 0, NONE
    for part in range(find_components(search, count, graph.begin, graph.out_stop, graph.neighbour)):
        size = as_int(bounds[part + 1]) - bounds[part]
        if size >= stop - first:
            least = NONE
            for place in range(bounds[part], bounds[part + 1]):
                least = min(least, found[place])
            if size > stop - first or least < lowest:
                first, stop, lowest = bounds[part], bounds[part + 1], least
    return found[first:stop]
