"""The survivors of the giant cascade after each number of attacks.

Nodes are attacked one at a time, and failures accumulate. The rule itself starts from the intact
network for each number of attacks. Both give the same survivors if these outnumber, in every
layer, any component of the other copies that the attack leaves: the survivors' component was then
the largest at each visit. Only where that check fails does a cascade start from the intact network.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.failures import (
    Counts,
    Dependencies,
    Failures,
    enqueue_all,
    enqueue_attacked,
    enqueue_dependents,
    no_failures,
)
from daskmux.kernels.cascades.giant import Giants, cascade, new_giants, start_anew
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids, degrees_of
from daskmux.kernels.cascades.largest import find_largest, tighten_bounds
from daskmux.kernels.cascades.targets import Attack, Ranking, pop_target, ranking_of
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.jit import lean_kernel, subroutine

# What to do after a number of attacks: nothing, or check, and if that fails, mark it as
# FAILED_CHECK, restart or stop.
NO_CHECK, CHECK, RESTART, STOP, FAILED_CHECK = range(5)
NO_COUNTS = np.empty(0, np.int64)


class GiantCurve(NamedTuple):
    order: Ids
    failures: Failures
    survivors: Counts
    """By layer and by the number of attacks."""
    failed_checks: Indices
    stop: int
    """The first number of attacks for which `survivors` is not filled in."""


def giant_curve(
    graph: CopyGraph,
    dependencies: Dependencies,
    coupled: Flags,
    attack: Attack,
    first: int = 0,
    restarts: Indices = NO_COUNTS,
    checked: Indices = NO_COUNTS,
    stop_at_restart: bool = False,
) -> GiantCurve:
    """Attack `first` nodes at once, and the rest one at a time.

    After the numbers of attacks in `restarts`, the survivors are those of a cascade from the intact
    network. After those in `checked` they are too, unless the number is among `failed_checks`.
    """
    n_attacks = len(attack.order)
    failures, remaining = (no_failures(dependencies, coupled, n_attacks) for _ in range(2))
    checks = np.zeros(n_attacks + 1, np.int8)
    checks[checked], checks[restarts] = CHECK, STOP if stop_at_restart else RESTART
    survivors = np.zeros((len(graph.one_way), n_attacks + 1), np.int32)
    ranking, degree = ranking_of(graph, attack, dependencies.present), degrees_of(graph)
    attack = attack._replace(order=attack.order.copy())
    state = failures, remaining, new_giants(graph)
    stop = _attack(graph, dependencies, *state, attack, ranking, degree, first, checks, survivors)
    return GiantCurve(
        attack.order, failures, survivors, np.flatnonzero(checks == FAILED_CHECK), stop
    )


@lean_kernel
def _attack(
    graph: CopyGraph,
    dependencies: Dependencies,
    failures: Failures,
    remaining: Failures,
    giants: Giants,
    attack: Attack,
    ranking: Ranking | None,
    degree: Ids,
    first: int,
    checks: NDArray[np.int8],
    survivors: Counts,
) -> int:
    """`remaining` is what the attack and the dependencies alone leave, with no layer visited."""
    order, edge_worth, _ = attack
    start_anew(graph, failures, giants)
    tail = enqueue_all(failures, as_int(0), dependencies.unsupported)
    direct_head, direct_tail = 0, enqueue_all(remaining, as_int(0), dependencies.unsupported)
    for attacks in range(len(order) + 1):
        if attacks:
            if ranking is not None:
                left = len(order) - attacks + 1
                order[attacks - 1] = pop_target(ranking, left, edge_worth, degree, failures.alive)
            tail = enqueue_attacked(failures, tail, edge_worth, order[attacks - 1])
            direct_tail = enqueue_attacked(remaining, direct_tail, edge_worth, order[attacks - 1])
        if attacks < first:
            continue
        if tail or attacks == first:
            tail = cascade(graph, dependencies, failures, giants, tail, attacks)
        if ranking is not None:
            for copy in failures.queue[:tail]:
                for slot in range(graph.begin[copy], graph.begin[copy + 1]):
                    degree[graph.neighbour[slot]] -= 1
        tail = as_int(0)

        if checks[attacks] != NO_CHECK and attacks > first:
            while direct_head < direct_tail:
                copy, direct_head = remaining.queue[direct_head], direct_head + 1
                direct_tail = enqueue_dependents(dependencies, remaining, direct_tail, copy)
            if not _outnumber_the_rest(graph, giants, failures.alive, remaining.alive):
                if checks[attacks] == STOP:
                    return attacks
                if checks[attacks] == RESTART:
                    _copy_state(remaining, failures)
                    start_anew(graph, failures, giants)
                    cascade(graph, dependencies, failures, giants, tail, attacks)
                else:
                    checks[attacks] = FAILED_CHECK
        for layer in range(len(giants.size)):
            survivors[layer, attacks] = giants.size[layer]
    return len(order) + 1


@subroutine
def _outnumber_the_rest(graph: CopyGraph, giants: Giants, alive: Flags, remaining: Flags) -> bool:
    bounded = giants.bounded
    tighten_bounds(graph, bounded, remaining)
    for layer in range(len(giants.size)):
        size, count = giants.size[layer], as_int(0)
        for copy in range(as_id(layer * graph.n), as_id((layer + 1) * graph.n)):
            bounded.candidates[as_id(count)] = copy
            count += remaining[copy] & ~alive[copy] & (bounded.size_bound[copy] >= size)
        if count >= max(size, 1):
            if size < 2:
                return False
            first, stop = find_largest(graph, bounded, count)
            if stop - first >= size:
                return False
    return True


@subroutine
def _copy_state(source: Failures, target: Failures) -> None:
    for copy in range(len(source.alive)):
        target.alive[copy] = source.alive[copy]
    for node in range(len(source.spreads)):
        target.spreads[node] = source.spreads[node]
    for copy in range(len(source.supports)):
        target.supports[copy] = source.supports[copy]
