"""When the edges of a growing directed graph come to lie on a cycle.

Divide and conquer over time: one search of the graph as it stands at a middle time tells, for every
edge, whether it is on a cycle by then. Those that are go to the earlier half. The others go to the
later half, with each component shrunk to one vertex. An edge so takes part in O(log T) searches.
The method is Tarjan's, Inf. Process. Lett. 17, 37 (1983).
"""

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.graph import NONE, Ids
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import lean_kernel, subroutine

SOURCE, TARGET, TIME = 0, 1, 2
# Early edges are few and late ones mostly fall inside a giant component, so the cut comes early.
EARLY_SHARE = 0.4
MOST_DEPTH = 128


def delay_until_on_cycle(edges: Ids, n: int, times: int) -> Ids:
    """Turn edges sorted by time into others whose weak components are their strong ones.

    The rows of `edges` are overwritten.
    """
    first, stop = np.zeros((2, n), np.uint32)
    count = _delay(
        edges,
        times,
        new_search(n, n),
        first,
        stop,
        np.empty(len(edges), np.uint32),
        np.arange(n, dtype=np.uint32),
        np.empty((len(edges) + 1, 3), np.uint32),
        np.empty((MOST_DEPTH, 4), np.int64),
    )
    return edges[:count]


@lean_kernel
def _delay(
    edges: Ids,
    never: int,
    search: Search,
    first: Ids,
    stop: Ids,
    neighbour: Ids,
    leader: Ids,
    spare: Ids,
    later: Indices,
) -> int:
    # The edges from `begin` to `end` join a cycle between the times `earliest` and `latest`. The
    # later halves wait on a stack.
    begin, end, earliest, latest = as_int(0), len(edges), as_int(0), never
    depth, done = 0, 0
    while True:
        if begin < end:
            # A cycle can close only as one of these edges arrives.
            earliest = max(earliest, as_int(edges[begin, TIME]))
            if latest < never:
                latest = min(latest, max(earliest, as_int(edges[end - 1, TIME])))
        if begin < end and earliest < latest:
            middle, there = _middle_time(edges, begin, end, earliest, latest), begin
            while there < end and edges[there, TIME] <= middle:
                there += 1
            size = _choose_leaders(edges, begin, there, search, first, stop, neighbour, leader)
            early, late = _divide(edges, begin, there, end, leader, spare)
            for place in range(size):
                leader[search.members[place]] = search.members[place]
            end = begin + early
            later[depth, 0], later[depth, 1] = end, end + late
            later[depth, 2], later[depth, 3] = middle + 1, latest
            depth, latest = depth + 1, middle
            continue
        if earliest < never:
            for edge in range(begin, end):
                edges[done, SOURCE], edges[done, TARGET] = edges[edge, SOURCE], edges[edge, TARGET]
                edges[done, TIME], done = earliest, done + 1
        if depth == 0:
            return done
        depth -= 1
        begin, end = later[depth, 0], later[depth, 1]
        earliest, latest = later[depth, 2], later[depth, 3]


@subroutine
def _middle_time(edges: Ids, begin: int, end: int, earliest: int, latest: int) -> int:
    """The time by which a share of the edges that come from `earliest` on have arrived."""
    while begin < end and edges[begin, TIME] < earliest:
        begin += 1
    if begin == end:
        return latest - 1
    return min(as_int(edges[begin + int(EARLY_SHARE * (end - begin)), TIME]), latest - 1)


@subroutine
def _choose_leaders(
    edges: Ids,
    begin: int,
    end: int,
    search: Search,
    first: Ids,
    stop: Ids,
    neighbour: Ids,
    leader: Ids,
) -> int:
    """Point each vertex at one member of its strong component. Give the number searched."""
    members, size = search.members, as_id(0)
    for edge in range(as_id(begin), as_id(end)):
        source = edges[edge, SOURCE]
        members[size] = source
        size = as_id(size + (stop[source] == 0))
        stop[source] += 1
    filled = 0
    for place in range(size):
        filled += stop[members[place]]
        first[members[place]] = stop[members[place]] = filled
    for edge in range(as_id(begin), as_id(end)):
        source = edges[edge, SOURCE]
        first[source] -= 1
        neighbour[first[source]] = edges[edge, TARGET]

    for component in range(find_components(search, as_int(size), first, stop, neighbour)):
        head = search.found[search.bounds[component]]
        for place in range(search.bounds[component], search.bounds[component + 1]):
            leader[search.found[place]], stop[search.found[place]] = head, 0
    return as_int(size)


@subroutine
def _divide(
    edges: Ids, begin: int, searched: int, end: int, leader: Ids, spare: Ids
) -> tuple[int, int]:
    """Move the edges on a cycle to the front, and after them those still to be settled.

    A late node's edges come together and mostly lead to one giant, so repeats are dropped.
    """
    early, late, last_source, last_target = as_id(begin), as_id(0), NONE, NONE
    for edge in range(as_id(begin), as_id(end)):
        source, target, time = edges[edge, SOURCE], edges[edge, TARGET], edges[edge, TIME]
        edges[early, SOURCE], edges[early, TARGET], edges[early, TIME] = source, target, time
        source, target = leader[source], leader[target]
        spare[late, SOURCE], spare[late, TARGET], spare[late, TIME] = source, target, time
        is_new = (source != last_source) | (target != last_target)
        early = as_id(early + ((source == target) & (edge < searched)))
        late = as_id(late + ((source != target) & is_new))
        last_source, last_target = source, target
    for edge in range(late):
        for column in range(3):
            edges[early + edge, column] = spare[edge, column]
    return as_int(early) - begin, as_int(late)
