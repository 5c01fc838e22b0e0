"""One attack under a network's rule: the sizes after every removal, and their thresholds."""

import numpy as np

from daskmux.analyses.robustness import thresholds
from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.analyses.robustness.thresholds import Thresholds
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.cascades import rules as cascades
from daskmux.kernels.cascades.failures import Counts
from daskmux.kernels.cascades.rules import Collapse, Scenario

NO_COUNTS = np.empty(0, np.int64)


def collapse_of(
    net: AttackedNetwork, scenario: Scenario, counts: Indices = NO_COUNTS
) -> tuple[Collapse, Counts]:
    """The sizes after every number of attacks, and the largest ones after those in `counts`."""
    attack = scenario.attack
    if not net.rule.accumulates and not attack.adaptive and len(attack.order):
        return cascades.giant(scenario, net.n_targets, counts)
    match net.rule.cascade:
        case "isolation":
            collapse = cascades.isolation(scenario)
        case "mutual":
            collapse = cascades.mutual(scenario)
        case "union":
            collapse = cascades.union(scenario, net.paths)
        case _:
            collapse = cascades.cumulative_giant(scenario)
    return collapse, collapse.largest.take(counts, axis=1)


def averaged(net: AttackedNetwork, sizes: Counts) -> Floats:
    """The mean over the layers that have nodes, each scaled to N nodes."""
    if len(sizes) == 1:
        mean: Floats = sizes[0] * net.weights[0]
    else:
        mean = (sizes * net.weights[:, None]).sum(axis=0) / np.count_nonzero(net.weights)
    return mean


def thresholds_of(net: AttackedNetwork, largest: Floats, second: Floats | None) -> Thresholds:
    """From the averaged sizes after every number of attacks."""
    n, targets, has_giant = net.edges.n, net.n_targets, bool(largest[0] > net.giant_size)
    pc = thresholds.last_giant(largest, net.giant_size, targets)
    pc_jump, jump = thresholds.largest_jump(largest, targets)
    return Thresholds(
        pc=pc,
        pc_peak=thresholds.second_peak(second, 2 * net.weights.max(), targets),
        pc_jump=pc_jump if has_giant and not np.isnan(pc) else np.nan,
        jump=jump / n,
        delta_n=thresholds.delta_n(largest) if has_giant else np.nan,
        area=thresholds.summed_size(largest) / n / targets,
        no_giant=not has_giant,
        n_nodes=n,
    )
