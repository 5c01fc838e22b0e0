"""When the edges of a growing directed graph come to lie on a cycle.

Divide and conquer over time: one search of the graph as it stands at a middle time tells, for every
edge, whether it is on a cycle by then. Those that are go to the earlier half. The others go to the
later half, with each component shrunk to one vertex. An edge so takes part in O(log T) searches.
"""

import numpy as np

from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.graph import NONE, Ids, Longs
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import kernel

SOURCE, TARGET, TIME = 0, 1, 2
# Early edges are few and late ones mostly fall inside a giant component, so the cut comes early.
EARLY_SHARE = 0.4


@kernel
def delay_until_on_cycle(edges: Ids, n: int, steps: int) -> Ids:
    """Turn edges sorted by time into others whose weak components are their strong ones.

    The rows of `edges` are used up.
    """
    work_by = np.zeros(steps + 1, np.int64)
    for edge in range(len(edges)):
        work_by[edges[edge, TIME]] += 1
    for time in range(steps):
        work_by[time + 1] += work_by[time] + 1
    search, spare = new_search(n, n), np.empty((len(edges) + 1, 3), np.uint32)
    lists, neighbour = np.zeros((3, n), np.uint32), np.empty(len(edges), np.uint32)
    first, stop, leader = lists[0], lists[1], lists[2]
    for node in range(n):
        leader[node] = node

    # Each problem is a span of edges, and the times between which they join a cycle. The time
    # `steps` stands for never.
    problems, done = [(0, len(edges), 0, steps)], 0
    while problems:
        begin, end, earliest, latest = problems.pop()
        if begin < end:
            earliest = max(earliest, as_int(edges[begin, TIME]))
        if begin == end or earliest == steps:
            continue
        if earliest == latest:
            for edge in range(begin, end):
                edges[done, SOURCE], edges[done, TARGET] = edges[edge, SOURCE], edges[edge, TARGET]
                edges[done, TIME], done = earliest, done + 1
            continue
        middle, there = _middle_time(work_by, earliest, latest), begin
        while there < end and edges[there, TIME] <= middle:
            there += 1
        size = _choose_leaders(edges[begin:there], search, first, stop, neighbour, leader)
        early, late = _divide(edges[begin:end], there - begin, leader, spare)
        for place in range(size):
            leader[search.members[place]] = search.members[place]
        problems.append((begin + early, begin + early + late, middle + 1, latest))
        problems.append((begin, begin + early, earliest, middle))
    return edges[:done]


@kernel
def _middle_time(work_by: Longs, earliest: int, latest: int) -> int:
    wanted = work_by[earliest] + EARLY_SHARE * (work_by[latest] - work_by[earliest])
    while earliest < latest - 1:
        time = (earliest + latest) // 2
        earliest, latest = (time, latest) if work_by[time] <= wanted else (earliest, time)
    return earliest


@kernel
def _choose_leaders(
    edges: Ids, search: Search, first: Ids, stop: Ids, neighbour: Ids, leader: Ids
) -> int:
    """Point each vertex at one member of its strong component. Give the number searched."""
    members, size = search.members, as_id(0)
    for edge in range(len(edges)):
        source = edges[edge, SOURCE]
        members[size] = source
        size = as_id(size + (stop[source] == 0))
        stop[source] += 1
    filled = 0
    for place in range(size):
        filled += stop[members[place]]
        first[members[place]] = stop[members[place]] = filled
    for edge in range(len(edges)):
        source = edges[edge, SOURCE]
        first[source] -= 1
        neighbour[first[source]] = edges[edge, TARGET]

    for component in range(find_components(search, as_int(size), first, stop, neighbour)):
        head = search.found[search.bounds[component]]
        for place in range(search.bounds[component], search.bounds[component + 1]):
            leader[search.found[place]], stop[search.found[place]] = head, 0
    return as_int(size)


@kernel
def _divide(edges: Ids, searched: int, leader: Ids, spare: Ids) -> tuple[int, int]:
    """Move the edges on a cycle to the front, and after them those still to be settled.

    A late node's edges come together and mostly lead to one giant, so repeats are dropped.
    """
    early, late, last_source, last_target = as_id(0), as_id(0), NONE, NONE
    for edge in range(len(edges)):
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
    return as_int(early), as_int(late)
