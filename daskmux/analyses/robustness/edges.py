"""An attack on the edges under a network's rule."""

from functools import cache

import numpy as np

from daskmux.analyses.robustness.curves import averaged
from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.analyses.robustness.thresholds import DELTA_N_START
from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades import edges as cascades
from daskmux.kernels.cascades.edges import EdgeScenario
from daskmux.kernels.cascades.failures import Counts
from daskmux.kernels.cascades.rules import RESTARTS_AT, Collapse, attacked_at

STEEPEST_SPLITS = 40


def collapse_of_edges(
    net: AttackedNetwork, scenario: EdgeScenario, counts: Indices
) -> tuple[Collapse, Counts]:
    """The sizes after every number of attacks, and the largest ones after those in `counts`."""
    match net.rule.cascade:
        case "isolation":
            collapse = cascades.isolation(scenario)
        case "mutual":
            collapse = cascades.mutual(scenario)
        case "union":
            collapse = cascades.union(scenario, net.paths)
        case _:
            return _giant(net, scenario, counts)
    return collapse, collapse.largest.take(counts, axis=1)


def _giant(
    net: AttackedNetwork, scenario: EdgeScenario, counts: Indices
) -> tuple[Collapse, Counts]:
    """Each count needs a cascade of its own, so the curve runs straight between some of them.

    Those are even steps, halved where the curve passes a threshold and where it falls most.
    """

    @cache
    def survivors(attacks: int) -> Counts:
        return cascades.giant_survivors(scenario, attacks)

    known = np.unique(attacked_at(net.n_targets, RESTARTS_AT))
    sizes = np.column_stack([survivors(attacks) for attacks in known.tolist()])
    intact, splits_left = averaged(net, sizes)[0], STEEPEST_SPLITS
    levels = np.array([[net.giant_size], [DELTA_N_START * intact], [np.sqrt(intact) - 1e-7]])
    while (is_wide := np.diff(known) > 1).any():
        largest = averaged(net, sizes)
        passes = np.diff(largest > levels).any(axis=0) & is_wide
        if not passes.any() and (splits_left := splits_left - 1) < 0:
            break
        gap = np.argmax(passes if passes.any() else np.where(is_wide, -np.diff(largest), -np.inf))
        middle = int(known[gap] + known[gap + 1]) // 2
        known = np.insert(known, gap + 1, middle)
        sizes = np.insert(sizes, gap + 1, survivors(middle), axis=1)

    every = np.arange(net.n_targets + 1)
    curve = np.array([np.interp(every, known, row).round() for row in sizes], np.int32)
    on_grid = np.column_stack([survivors(attacks) for attacks in counts.tolist()])
    return Collapse(scenario.order, curve, None), on_grid
