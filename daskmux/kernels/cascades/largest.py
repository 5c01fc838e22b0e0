"""The largest component among some copies of a layer, without searching those that cannot be it.

Attacks only shrink components. So the size of a copy's component among the copies that an earlier
attack left bounds that of every component which it can still be in.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.graph import NONE, CopyGraph, Flags, Ids
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import subroutine

# Bounds are measured anew once the searches since have cost this many times the last measuring.
SEARCHES_PER_MEASURING = 12


class BoundedSearch(NamedTuple):
    candidates: Ids
    """The copies to choose among, in rising order, as the caller puts them here."""
    size_bound: Ids
    allowance: Indices
    """By layer: how many more copies may be searched before the bounds are measured anew."""
    search: Search


def new_bounded_search(graph: CopyGraph) -> BoundedSearch:
    """A search whose bounds exclude nothing yet."""
    n, copies = graph.n, len(graph.out_stop)
    size_bound, allowance = np.full(copies, n, np.uint32), np.full(len(graph.one_way), 3 * n)
    return BoundedSearch(np.empty(n + 1, np.uint32), size_bound, allowance, new_search(copies, n))


@subroutine
def tighten_bounds(graph: CopyGraph, bounded: BoundedSearch, remaining: Flags) -> None:
    """Measure the bounds that are due. Later searches must be among the `remaining` copies."""
    _, size_bound, allowance, search = bounded
    for layer in range(len(allowance)):
        if allowance[layer] >= 0:
            continue
        count = as_int(0)
        for copy in range(as_id(layer * graph.n), as_id((layer + 1) * graph.n)):
            search.members[as_id(count)] = copy
            count += remaining[copy] & (size_bound[copy] > 1)
        allowance[layer] = SEARCHES_PER_MEASURING * count
        parts = find_components(search, count, graph.begin, graph.out_stop, graph.neighbour)
        for part in range(parts):
            for place in range(search.bounds[part], search.bounds[part + 1]):
                size_bound[search.found[place]] = search.bounds[part + 1] - search.bounds[part]


@subroutine
def find_largest(graph: CopyGraph, bounded: BoundedSearch, count: int) -> tuple[int, int]:
    """The largest component of the first `count` candidates, as a span of `search.found`.

    Of equal ones it is that with the lowest node.
    """
    candidates, size_bound, search = bounded.candidates[:count], bounded.size_bound, bounded.search
    floor, searched, first, stop = 2, as_int(0), as_int(0), as_int(0)
    for copy in candidates:
        floor = max(floor, size_bound[copy])
    # First the most promising copies, then all that could match the best of those.
    for _ in range(2):
        size = as_int(0)
        for copy in candidates:
            search.members[as_id(size)] = copy
            size += size_bound[copy] >= floor
        if size > searched:
            (first, stop), searched = _search(graph, search, size), size
            bounded.allowance[candidates[0] // graph.n] -= size
        floor = max(stop - first, 2)
    if stop - first < 2:
        search.found[0] = candidates[0]
        return 0, 1
    return first, stop


@subroutine
def _search(graph: CopyGraph, search: Search, count: int) -> tuple[int, int]:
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
    return first, stop
