"""The cascade in which a node fails when it has no edge left in a layer.

Failures only add up, so one pass over the attack finds when each copy fails. The rule is that of
Wu, Di and Fan, Front. Phys. 9, 755567 (2021).
"""

import numpy as np

from daskmux.kernels.cascades.failures import (
    Dependencies,
    Failures,
    enqueue,
    enqueue_all,
    enqueue_attacked,
    enqueue_dependents,
    no_failures,
)
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids, degrees_of, prefetch_neighbours
from daskmux.kernels.cascades.targets import Attack, Ranking, pop_target, ranking_of
from daskmux.kernels.casts import as_int
from daskmux.kernels.jit import lean_kernel


def fail_copies(
    graph: CopyGraph,
    dependencies: Dependencies,
    coupled: Flags,
    attack: Attack,
    isolated_fail: bool,
) -> tuple[Ids, Failures]:
    """Attack the nodes one at a time. Give the order that was taken, and the failures."""
    failures = no_failures(dependencies, coupled, len(attack.order))
    ranking, degree = ranking_of(graph, attack, dependencies.present), degrees_of(graph)
    doomed = dependencies.unsupported
    if isolated_fail:
        doomed = np.concatenate([doomed, (degree == 0).nonzero()[0].astype(np.uint32)])
    attack = attack._replace(order=attack.order.copy())
    _fail_copies(graph, dependencies, failures, attack, ranking, degree, doomed, isolated_fail)
    return attack.order, failures


@lean_kernel
def _fail_copies(
    graph: CopyGraph,
    dependencies: Dependencies,
    failures: Failures,
    attack: Attack,
    ranking: Ranking | None,
    degree: Ids,
    doomed: Ids,
    isolated_fail: bool,
) -> None:
    order, edge_worth, adaptive = attack
    alive, _, _, queue, failed_after, step_of = failures
    head, tail, step = 0, enqueue_all(failures, as_int(0), doomed), 1
    for attacks in range(len(order) + 1):
        if attacks:
            if ranking is not None:
                left = len(order) - attacks + 1
                order[attacks - 1] = pop_target(ranking, left, edge_worth, degree, alive)
            elif isolated_fail:
                for layer in range(len(edge_worth)):
                    prefetch_neighbours(graph, layer * graph.n, order, attacks)
            tail, step = enqueue_attacked(failures, tail, edge_worth, order[attacks - 1]), 0
        end_of_step = tail
        while head < tail:
            if head == end_of_step:
                step, end_of_step = step + 1, tail
            copy, head = queue[head], head + 1
            failed_after[copy], step_of[copy] = attacks, step
            tail = enqueue_dependents(dependencies, failures, tail, copy)
            if isolated_fail or adaptive:
                for slot in range(graph.begin[copy], graph.begin[copy + 1]):
                    other = graph.neighbour[slot]
                    degree[other] -= 1
                    tail = enqueue(queue, tail, alive, other, isolated_fail & (degree[other] == 0))
